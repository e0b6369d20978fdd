//! Reads an exercise's folder, and refuses one that is unclear or would give a secret away.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use astarte_kit::judge::{self, Checker, Comparison, ExpressionTest, Files, Kind, OutputTest};
use astarte_lang::Limits;

use super::disk::{read, read_text};
use super::manifest::{self, Audience, Compare, FILE_NAME, Manifest, Mistake};
use super::{Exercise, Test, handout, watchdog};
use crate::files::{cannot_read, same_file};

pub(super) const DEFAULT_CLOCK: Duration = Duration::from_secs(60);
const DEFAULT_MEMORY_MIB: u64 = 64;
/// By default a program may print this many times what is expected, so that a wrong answer is seen whole.
const OUTPUT_FACTOR: u64 = 10;
const OUTPUT_FLOOR: u64 = 64 << 10;
const MOST_POINTS: f64 = 1e6;

impl Exercise {
    /// Reads the exercise at `path`, which is its folder or its `exercise.toml`.
    /// Step limits that the file leaves open stay open until [`Exercise::calibrate`].
    pub fn load(path: &Path) -> Result<Self, String> {
        load(path, Expected::Read)
    }
}

/// What to do about the files of expected output.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Expected {
    Read,
    /// They are about to be written.
    Ignore,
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
        let place = mistake.offset.and_then(|offset| text.get(..offset)).map(|before| {
            let line = before.rsplit('\n').next().unwrap_or_default();
            format!(":{}:{}", before.matches('\n').count() + 1, line.chars().count() + 1)
        });
        format!("{}{}: {}", file.display(), place.unwrap_or_default(), mistake.message)
    })
}

fn assemble(folder: &Path, manifest: Manifest, expected: Expected) -> Result<Exercise, Mistake> {
    if inside("document", &manifest.document)?.components().count() != 1 {
        return Err(format!("`document` must name a file beside {FILE_NAME}").into());
    }
    let given = manifest.given.iter().map(|name| supplied(folder, &manifest, "given", name));
    let given: Files = given.collect::<Result<_, _>>()?;
    let checker_file =
        manifest.checker.as_ref().map(|name| supplied(folder, &manifest, "checker", name)).transpose()?;
    let checker = checker_file.clone().map(|file| compile_checker(file, given.clone())).transpose()?;

    let loader = TestLoader { folder, manifest: &manifest, checker, expected };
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
        checker: checker_file,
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
    let mut secrets =
        [FILE_NAME, &manifest.document].into_iter().chain(manifest.hidden_files().map(String::as_str));
    if secrets.any(|secret| same_file(&path, &folder.join(secret))) || handout::has_marks(&bytes) {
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

struct TestLoader<'a> {
    folder: &'a Path,
    manifest: &'a Manifest,
    checker: Option<Checker>,
    expected: Expected,
}

impl TestLoader<'_> {
    fn load(&self, entry: &manifest::Test) -> Result<Test, String> {
        if entry.name.trim().is_empty() || entry.name.contains(char::is_control) {
            return Err("`name` must be one line of text".into());
        }
        if !(0.0..=MOST_POINTS).contains(&entry.points) {
            return Err(format!("`points` must be from 0 to {MOST_POINTS}, not {}", entry.points));
        }
        let kind = match &entry.expression {
            Some(expression) => Kind::Expression(self.expression_test(entry, expression)?),
            None => Kind::Output(self.output_test(entry)?),
        };
        let set = entry.limits.or(self.manifest.limits);
        if [set.steps, set.memory_mib, set.output_bytes, set.seconds].contains(&Some(0)) {
            return Err("a limit must be at least 1".into());
        }
        if set.steps.is_none() && self.manifest.generated_for.is_some() {
            return Err("`limits.steps` is needed, as there is no solution here to measure".into());
        }
        let expected_bytes = if let Kind::Output(test) = &kind { test.expected.len() as u64 } else { 0 };
        let limits = Limits {
            steps: set.steps,
            memory: set.memory_mib.unwrap_or(DEFAULT_MEMORY_MIB).saturating_mul(1 << 20),
            output: set.output_bytes.or(Some((expected_bytes * OUTPUT_FACTOR).max(OUTPUT_FLOOR))),
        };
        Ok(Test {
            name: entry.name.clone(),
            points: super::total([entry.points]),
            hidden: entry.hidden,
            hint: entry.hint.clone(),
            judged: judge::Test { kind, limits },
            clock: set.seconds.map_or(DEFAULT_CLOCK, Duration::from_secs),
            entry: entry.clone(),
        })
    }

    fn expression_test(&self, entry: &manifest::Test, expression: &str) -> Result<ExpressionTest, String> {
        let for_output = [
            ("input", entry.input.is_some()),
            ("input_file", entry.input_file.is_some()),
            ("expected", entry.expected.is_some()),
            ("expected_file", entry.expected_file.is_some()),
            ("compare", entry.compare.is_some()),
        ];
        if let Some((key, _)) = for_output.iter().find(|(_, is_set)| *is_set) {
            return Err(format!(
                "`{key}` does not go with `expression`, which must simply be true: \"f 2 == 4\""
            ));
        }
        Ok(ExpressionTest {
            setup: self.manifest.setup.clone().unwrap_or_default(),
            expression: expression.into(),
        })
    }

    fn output_test(&self, entry: &manifest::Test) -> Result<OutputTest, String> {
        let input = match (&entry.input, &entry.input_file) {
            (Some(_), Some(_)) => return Err("give `input` or `input_file`, not both".into()),
            (None, Some(file)) => read_text(&self.folder.join(file))?,
            (input, None) => input.clone().unwrap_or_default(),
        };
        let expected = match (&entry.expected, &entry.expected_file) {
            (Some(_), Some(_)) => return Err("give `expected` or `expected_file`, not both".into()),
            (None, None) => return Err("it needs `expected`, `expected_file` or `expression`".into()),
            (Some(expected), None) => expected.clone(),
            (None, Some(_)) if self.expected == Expected::Ignore => String::new(),
            (None, Some(file)) => read_text(&self.folder.join(file)).map_err(|error| {
                format!("{error}\n`astarte assign --regenerate` writes it from the solution")
            })?,
        };
        let comparison = match entry.compare.or(self.manifest.compare).unwrap_or(Compare::Lines) {
            Compare::Exact => Comparison::Exact,
            Compare::Lines => Comparison::Lines,
            Compare::Tokens => Comparison::Tokens,
            Compare::Blocks => {
                let manifest::Blocks { noun, opening_lines, ending_lines, separator } =
                    self.manifest.blocks.clone().unwrap_or_default();
                let noun = noun.unwrap_or_else(|| if separator.is_some() { "block" } else { "line" }.into());
                Comparison::Blocks(judge::Blocks { noun, opening_lines, ending_lines, separator })
            }
        };
        Ok(OutputTest { input, expected, comparison, checker: self.checker.clone() })
    }
}
