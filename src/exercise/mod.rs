//! An exercise: a folder with a master document and `exercise.toml`.

mod answers;
mod disk;
mod export;
mod format_1;
pub mod handout;
mod load;
pub mod manifest;
pub mod secrets;
mod solution;
mod test;
mod watchdog;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use astarte_kit::judge::{self, Checker, Files, Outcome, Verdict, Work};
use astarte_lang::rules::Ban;

pub use manifest::Audience;
use manifest::Manifest;
pub use solution::Code;
pub use test::Test;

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
    /// Whether students may see the hidden tests, as they may once marks are out.
    pub shows_hidden: bool,
    /// Empty until the exercise has been calibrated.
    pub code: Code,
    checker_file: Option<(PathBuf, Arc<[u8]>)>,
    checker: Option<Checker>,
    manifest: Manifest,
}

impl Exercise {
    pub fn title(&self) -> &str {
        &self.manifest.title
    }

    /// The file name of the master document, and so of the handout.
    pub fn document(&self) -> &str {
        &self.manifest.document
    }

    /// What a file that holds the whole handout is called, but for its ending: `queens-handout`.
    pub fn handout_name(&self) -> String {
        let stem = Path::new(self.document()).file_stem().unwrap_or_default().to_string_lossy();
        format!("{}-handout", stem.strip_suffix(".ast").unwrap_or(&stem))
    }

    /// Whether a hidden test is manual, even if the hidden tests have been left out.
    pub fn has_hidden_question(&self) -> bool {
        self.manifest.tests.iter().any(|test| test.get_ref().hidden && test.get_ref().manual)
    }

    /// The inputs and outputs of the hidden tests, from the exercise's folder.
    pub fn hidden_files(&self) -> impl Iterator<Item = &Path> {
        self.manifest.hidden_files().map(Path::new)
    }

    /// Whether the document is the solution, as it is not in the copies that `assign` writes.
    pub fn has_solution(&self) -> bool {
        self.manifest.generated_for.is_none()
    }

    pub fn shows_solution(&self) -> bool {
        self.manifest.show_solution
    }

    /// The library's names that a student's code may not use.
    pub fn forbidden(&self) -> &[String] {
        &self.manifest.forbid
    }

    /// The points that late work loses.
    pub fn late_penalty(&self) -> f64 {
        self.manifest.late_penalty.unwrap_or(0.0)
    }

    /// The points that each mended slip costs. With none, mending changes no score.
    pub fn slip_cost(&self) -> Option<f64> {
        self.manifest.slip_cost
    }

    /// Text that changes whenever anything does on which a verdict or a remark depends.
    pub fn fingerprint(&self) -> String {
        let tests: Vec<_> = self
            .tests
            .iter()
            .map(|it| (&it.name, it.points, it.hidden, it.borrowed(), it.clock, &it.judged))
            .collect();
        let files = (Vec::from_iter(self.supplied_files()), self.read_solution().ok());
        serde_json::json!([
            env!("CARGO_PKG_VERSION"),
            tests,
            files,
            self.forbidden(),
            self.shows_solution(),
            self.slip_cost()
        ])
        .to_string()
    }

    /// The given files and the checker: what students get beside the document and the tests.
    pub fn supplied_files(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        let checker = self.checker_file.iter().map(|(path, bytes)| (path, bytes));
        self.given.iter().chain(checker).map(|(path, bytes)| (path.as_path(), &**bytes))
    }

    pub fn checker_path(&self) -> Option<&Path> {
        self.checker_file.as_ref().map(|(path, _)| path.as_path())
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

    /// A program's files, with the given ones beside it in place of any of its own that an `Import` of
    /// them would find; and what its own may not use.
    pub fn surround(&self, mut files: Files, main: &Path) -> (Files, Ban) {
        let folder = main.parent().unwrap_or(Path::new(""));
        let exempt: Vec<PathBuf> = self.given.keys().map(|path| folder.join(path)).collect();
        let given: Vec<PathBuf> = exempt.iter().map(|path| judge::import_name(path)).collect();
        files.retain(|path, _| path == main || !given.contains(&judge::import_name(path)));
        files.extend(exempt.iter().cloned().zip(self.given.values().cloned()));
        (files, Ban { names: self.forbidden().to_vec(), exempt })
    }

    /// How long compiling may take.
    pub fn longest_clock(&self) -> Duration {
        self.tests.iter().map(|test| test.clock).fold(test::DEFAULT_CLOCK, Duration::max)
    }

    /// Compiles `text`, which is the instructor's own, as the exercise's document.
    pub fn compile_document(&self, text: &[u8]) -> Result<Arc<Work>, String> {
        let main = PathBuf::from(self.document());
        let (files, ban) = self.surround(Files::from([(main.clone(), text.into())]), &main);
        watchdog::run(self.longest_clock(), move |_| Arc::new(Work::compile(files, &main, ban)))
            .map_err(|trouble| format!("the compiler {trouble}"))
    }

    /// Puts the instructor's own `work` to a test. A student's is judged in another process.
    fn judge(&self, work: &Arc<Work>, test: judge::Test, clock: Duration) -> Outcome {
        let (work, checker) = (Arc::clone(work), self.checker.clone());
        watchdog::run(clock, move |stop| work.judge(&test, checker.as_ref(), stop))
            .unwrap_or_else(|trouble| Outcome::new(Verdict::NotGraded, format!("The test {trouble}.\n")))
    }
}

/// Adds points, without the dust that tenths leave in binary.
pub fn total(points: impl IntoIterator<Item = f64>) -> f64 {
    (points.into_iter().fold(0.0, |sum, points| sum + points) * 1e6).round() / 1e6
}
