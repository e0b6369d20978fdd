//! Reads an exercise's folder, and refuses one that is unclear or would give a secret away.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use astarte_kit::judge::{Checker, Files};

use super::disk::{read, read_text};
use super::manifest::{Audience, FILE_NAME, Manifest, Mistake};
use super::test::{DEFAULT_CLOCK, Expected, MOST_POINTS, TestLoader};
use super::{Exercise, handout, watchdog};
use crate::system::files::{cannot_read, place_in, same_file};

impl Exercise {
    /// Reads the exercise at `path`, which is its folder or its `exercise.toml`.
    /// Step limits that the file leaves open stay open until [`Exercise::calibrate`].
    pub fn load(path: &Path) -> Result<Self, String> {
        load(path, Expected::Read)
    }

    /// The exercise at `path` as a page has it: with only its public tests, and their limits set.
    pub fn load_public(path: &Path) -> Result<Self, String> {
        let mut exercise = Self::load(path)?;
        exercise.check_supplied_files()?;
        exercise.drop_hidden_tests();
        exercise.calibrate()?;
        Ok(exercise)
    }

    /// Refuses a given file or a checker with something like a `BEGIN SOLUTION` in it. That matters only when they are
    /// handed out, so it does not keep a class from being graded.
    pub fn check_supplied_files(&self) -> Result<(), String> {
        let first =
            self.supplied_files().find_map(|(path, bytes)| Some((path, handout::first_delimiter(bytes)?)));
        first.map_or(Ok(()), |(path, found)| {
            Err(format!("students get {} whole, and {found}", self.folder.join(path).display()))
        })
    }
}

pub(super) fn load(path: &Path, expected: Expected) -> Result<Exercise, String> {
    let is_manifest = path.extension().is_some_and(|ending| ending == "toml") && !path.is_dir();
    let file = if is_manifest { path.to_owned() } else { path.join(FILE_NAME) };
    path.metadata().map_err(|error| cannot_read(path, &error))?;
    if !file.is_file() {
        return Err(format!(
            "{} is not an exercise, which is a folder with {FILE_NAME} in it",
            path.display()
        ));
    }
    let text = read_text(&file)?;
    let folder = file.parent().unwrap_or(Path::new(""));
    Manifest::parse(&text).and_then(|manifest| assemble(folder, manifest, expected)).map_err(|mistake| {
        let place =
            mistake.offset.map_or(file.display().to_string(), |offset| place_in(&file, &text, offset));
        format!("{place}: {}", mistake.message)
    })
}

fn assemble(folder: &Path, manifest: Manifest, expected: Expected) -> Result<Exercise, Mistake> {
    if inside("document", &manifest.document)?.components().count() != 1 {
        return Err(format!("`document` must name a file beside {FILE_NAME}").into());
    }
    if let Some(unknown) = manifest.forbid.iter().find(|name| !astarte_lang::catalogue::has(name)) {
        return Err(format!("`forbid` names {unknown:?}, which the library does not have").into());
    }
    for (key, points) in [("late_penalty", manifest.late_penalty), ("slip_cost", manifest.slip_cost)] {
        if points.is_some_and(|points| !(0.0..=MOST_POINTS).contains(&points)) {
            return Err(format!("`{key}` must be from 0 to {MOST_POINTS} points").into());
        }
    }
    let given = manifest.given.iter().map(|name| supplied(folder, &manifest, "given", name));
    let given: Files = given.collect::<Result<_, _>>()?;
    let checker_file =
        manifest.checker.as_ref().map(|name| supplied(folder, &manifest, "checker", name)).transpose()?;
    let checker = checker_file.clone().map(|file| compile_checker(file, given.clone())).transpose()?;

    let loader = TestLoader { folder, manifest: &manifest, expected };
    let mut names = HashSet::new();
    let mut tests = Vec::new();
    for entry in &manifest.tests {
        let name = &entry.get_ref().name;
        let test = if names.insert(name) {
            loader.load(entry.get_ref())
        } else {
            Err("an earlier test has this name".into())
        };
        tests.push(test.map_err(|message| Mistake {
            offset: Some(entry.span().start),
            message: format!("in the test {name:?}: {message}"),
        })?);
    }
    if manifest.generated_for.is_none() && tests.iter().all(|test| test.points == 0.0) {
        return Err("there is no [[test]] that is worth any points".to_owned().into());
    }
    let public_only = manifest.generated_for == Some(Audience::Students);
    Ok(Exercise {
        folder: folder.to_owned(),
        tests,
        given,
        public_only,
        single_test: false,
        shows_hidden: false,
        checker_file,
        checker,
        code: super::Code::default(),
        manifest,
    })
}

/// Reads a file that students will get.
fn supplied(
    folder: &Path,
    manifest: &Manifest,
    key: &str,
    name: &str,
) -> Result<(PathBuf, Arc<[u8]>), String> {
    let relative = inside(key, name)?;
    let path = folder.join(&relative);
    let bytes = read(&path)?;
    let answers = manifest.answers.iter().flat_map(|answer| &answer.file);
    let mut secrets = [FILE_NAME, &manifest.document]
        .into_iter()
        .chain(manifest.hidden_files().chain(answers).map(String::as_str));
    if secrets.any(|secret| same_file(&path, &folder.join(secret))) || handout::has_delimiters(&bytes) {
        return Err(format!(
            "students get the `{key}` file {name:?} whole, and it holds a solution or a hidden test"
        ));
    }
    Ok((relative, bytes.into()))
}

/// A path that stays inside the exercise's folder, and so inside a copy of it.
fn inside(key: &str, name: &str) -> Result<PathBuf, String> {
    let path: PathBuf = Path::new(name).components().filter(|part| *part != Component::CurDir).collect();
    if path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_))) {
        Ok(path)
    } else {
        Err(format!("`{key}` must name a file inside the exercise's folder, and {name:?} does not"))
    }
}

fn compile_checker((path, bytes): (PathBuf, Arc<[u8]>), mut files: Files) -> Result<Checker, String> {
    files.insert(path.clone(), bytes);
    watchdog::run(DEFAULT_CLOCK, move |_| Checker::compile(files, &path))
        .map_err(|trouble| format!("compiling the checker {trouble}"))?
        .map_err(|errors| format!("the checker does not compile:\n{errors}"))
}
