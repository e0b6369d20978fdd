//! What is learnt by running the solution: that the tests are right, their step limits, and their outputs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use astarte_kit::judge::{Kind, Outcome, Verdict, Work};

use super::load::{self, Expected};
use super::{Exercise, Test, disk, manifest};
use crate::files::same_file;

/// By default a program may take this many times the solution's steps.
const STEP_FACTOR: u64 = 20;
/// On a small input, a fair program can take many times the steps of the solution.
const STEP_FLOOR: u64 = 5_000_000;
/// The most that the solution may print into a file of expected output.
const MOST_EXPECTED_BYTES: u64 = 16 << 20;

impl Exercise {
    /// Checks that the solution passes every test, and sets each open step limit from its steps.
    /// A mistake in a test is the instructor's, and this keeps it from becoming a student's mark.
    pub fn calibrate(&mut self) -> Result<(), String> {
        if !self.has_solution() {
            return Ok(());
        }
        let solution = self.compile_solution()?;
        for test in &mut self.tests {
            let outcome = test.run(&solution);
            if outcome.verdict != Verdict::Passed {
                return Err(not_passed(test, &outcome));
            }
            test.judged.limits.steps.get_or_insert(outcome.steps.saturating_mul(STEP_FACTOR).max(STEP_FLOOR));
        }
        Ok(())
    }

    /// What the solution prints for each test of the exercise at `path` that has an `expected_file`.
    pub fn expected_outputs(path: &Path) -> Result<BTreeMap<PathBuf, String>, String> {
        let exercise = load::load(path, Expected::Ignore)?;
        let solution = exercise.compile_solution()?;
        let sources = exercise.sources();
        let mut outputs = BTreeMap::new();
        for test in &exercise.tests {
            let Some(file) = &test.entry.expected_file else { continue };
            let file = exercise.folder.join(file);
            if sources.iter().any(|source| same_file(source, &file)) {
                return Err(format!(
                    "the test {:?} would write its output over {}",
                    test.name,
                    file.display()
                ));
            }
            let output = output_of(&solution, test)?;
            if outputs.insert(file.clone(), output.clone()).is_some_and(|earlier| earlier != output) {
                return Err(format!("two tests with different outputs both name {}", file.display()));
            }
        }
        Ok(outputs)
    }

    /// The master document.
    pub fn read_solution(&self) -> Result<Vec<u8>, String> {
        if !self.has_solution() {
            return Err("this folder was written by `astarte assign`, and holds no solution".into());
        }
        disk::read(&self.folder.join(self.document()))
    }

    /// The files that the instructor wrote, which nothing may replace.
    pub fn sources(&self) -> Vec<PathBuf> {
        let inputs = self.tests.iter().filter_map(|test| test.entry.input_file.as_deref());
        let named = [manifest::FILE_NAME, self.document()].into_iter().chain(inputs).map(Path::new);
        named.chain(self.supplied_files().map(|(path, _)| path)).map(|path| self.folder.join(path)).collect()
    }

    fn compile_solution(&self) -> Result<Arc<Work>, String> {
        let solution = self.compile_document(&self.read_solution()?)?;
        if !solution.compiles() {
            let errors = solution.messages();
            return Err(format!(
                "the solution does not compile with only the library and the `given` files:\n{errors}"
            ));
        }
        Ok(solution)
    }
}

fn output_of(solution: &Arc<Work>, test: &Test) -> Result<String, String> {
    let mut judged = test.judged.clone();
    judged.limits.output = Some(MOST_EXPECTED_BYTES);
    if let Kind::Output(output) = &mut judged.kind {
        output.checker = None;
    }
    let outcome = test.run_as(judged, solution);
    match outcome.verdict {
        Verdict::Passed | Verdict::WrongAnswer => Ok(outcome.output),
        _ => Err(not_passed(test, &outcome)),
    }
}

fn not_passed(test: &Test, outcome: &Outcome) -> String {
    let is_stale = outcome.verdict == Verdict::WrongAnswer && test.entry.expected_file.is_some();
    let advice = if is_stale { "If the solution is right, run `astarte assign --regenerate`." } else { "" };
    format!("the solution does not pass the test {:?}\n{}{advice}", test.name, outcome.explanation)
}
