//! An exercise: a folder with a master document and `exercise.toml`.

mod disk;
mod export;
pub mod handout;
mod load;
pub mod manifest;
mod solution;
mod watchdog;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use astarte_kit::judge::{self, Files, Outcome, Verdict, Work};

pub use manifest::Audience;
use manifest::Manifest;

/// An exercise whose files have been read and checked.
pub struct Exercise {
    pub folder: PathBuf,
    pub tests: Vec<Test>,
    /// The files that every submission may import.
    pub given: Files,
    /// Whether hidden tests, if there are any, have been left out.
    pub public_only: bool,
    /// Whether one test has been picked out of the rest.
    pub single_test: bool,
    checker: Option<(PathBuf, Arc<[u8]>)>,
    manifest: Manifest,
}

/// A test, and what it is worth.
pub struct Test {
    pub name: String,
    pub points: f64,
    pub hidden: bool,
    pub hint: Option<String>,
    pub judged: judge::Test,
    /// The last resort, should the other limits not end a run.
    clock: Duration,
    entry: manifest::Test,
}

impl Exercise {
    pub fn title(&self) -> &str {
        &self.manifest.title
    }

    /// The file name of the master document, and so of the handout.
    pub fn document(&self) -> &str {
        &self.manifest.document
    }

    /// Whether the document is the solution, as it is not in the copies that `assign` writes.
    pub fn has_solution(&self) -> bool {
        self.manifest.generated_for.is_none()
    }

    /// The given files and the checker: what students get beside the document and the tests.
    pub fn supplied_files(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        let checker = self.checker.iter().map(|(path, bytes)| (path, bytes));
        self.given.iter().chain(checker).map(|(path, bytes)| (path.as_path(), &**bytes))
    }

    pub fn checker_path(&self) -> Option<&Path> {
        self.checker.as_ref().map(|(path, _)| path.as_path())
    }

    pub fn max_score(&self) -> f64 {
        total(self.tests.iter().map(|test| test.points))
    }

    pub fn drop_hidden_tests(&mut self) {
        self.tests.retain(|test| !test.hidden);
        self.public_only = true;
    }

    pub fn keep_only_test(&mut self, name: &str) -> Result<(), String> {
        if self.tests.iter().all(|test| test.name != name) {
            let names: String = self.tests.iter().map(|test| format!("\n  {}", test.name)).collect();
            return Err(format!("no test is named {name:?}. The tests are:{names}"));
        }
        self.tests.retain(|test| test.name == name);
        self.single_test = true;
        Ok(())
    }

    /// Compiles a program, with the given files beside it in place of any of its own that an
    /// `Import` of them would find.
    pub fn compile(&self, mut files: Files, main: PathBuf) -> Result<Arc<Work>, String> {
        let folder = main.parent().unwrap_or(Path::new(""));
        let given: Vec<PathBuf> =
            self.given.keys().map(|path| judge::import_name(&folder.join(path))).collect();
        files.retain(|path, _| *path == main || !given.contains(&judge::import_name(path)));
        files.extend(self.given.iter().map(|(path, bytes)| (folder.join(path), bytes.clone())));
        let clock = self.tests.iter().map(|test| test.clock).fold(load::DEFAULT_CLOCK, Duration::max);
        watchdog::run(clock, move |_| Arc::new(Work::compile(files, &main)))
            .map_err(|trouble| format!("the compiler {trouble}"))
    }

    /// Compiles `text` as the exercise's document.
    pub fn compile_document(&self, text: &[u8]) -> Result<Arc<Work>, String> {
        let main = PathBuf::from(self.document());
        self.compile(Files::from([(main.clone(), text.into())]), main)
    }
}

impl Test {
    pub fn is_of_output(&self) -> bool {
        matches!(self.judged.kind, judge::Kind::Output(_))
    }

    /// Puts `work` to this test. If the judge itself breaks or stalls, the test is not graded.
    pub fn run(&self, work: &Arc<Work>) -> Outcome {
        self.run_as(self.judged.clone(), work)
    }

    fn run_as(&self, judged: judge::Test, work: &Arc<Work>) -> Outcome {
        let work = Arc::clone(work);
        watchdog::run(self.clock, move |stop| work.judge(&judged, stop))
            .unwrap_or_else(|trouble| Outcome::new(Verdict::NotGraded, format!("The test {trouble}.\n")))
    }
}

/// Adds points, without the dust that tenths leave in binary.
pub fn total(points: impl IntoIterator<Item = f64>) -> f64 {
    (points.into_iter().fold(0.0, |sum, points| sum + points) * 1e6).round() / 1e6
}
