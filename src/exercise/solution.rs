//! What is learnt by running the solution: that the tests are right, their step limits, and their outputs.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use astarte_kit::judge::{Comparison, Kind, Outcome, Verdict, Work};
use astarte_lang::Tangled;
use astarte_lang::analysis::Purpose;
use astarte_tangle::Format;
use serde::{Deserialize, Serialize};

use super::test::{Expected, default_output_limit};
use super::{Audience, Exercise, Test, disk, handout, load, manifest};
use crate::system::files::{self, same_file};

/// By default a program may take this many times the solution's steps.
const STEP_FACTOR: u64 = 20;
/// On a small input, a fair program can take many times the steps of the solution.
const STEP_FLOOR: u64 = 5_000_000;
/// The most that the solution may print into a file of expected output.
const MOST_EXPECTED_BYTES: u64 = 16 << 20;

/// What the grader compares a student's code with.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Code {
    /// The master's code, in which comments still delimit the solution's regions.
    pub solution: Option<String>,
    pub handout: String,
    /// The handout's whole document.
    pub handout_text: String,
}

impl Code {
    fn new(solution: Option<String>, name: &str, handout: &[u8]) -> Self {
        let tangled = Tangled::new(name, handout);
        let handout = tangled.code().map_or("", |code| code.text()).to_owned();
        Self { solution, handout, handout_text: tangled.text().to_owned() }
    }
}

impl Exercise {
    /// Checks that the solution passes every test, and sets each open step limit from its steps.
    /// A mistake in a test is the instructor's, and this keeps it from becoming a student's mark.
    pub fn calibrate(&mut self) -> Result<(), String> {
        if !self.has_solution() {
            // In a student's folder, the document is the student's work by now.
            if self.manifest.generated_for == Some(Audience::Gradescope) {
                let handout = disk::read(&self.folder.join(self.document()))?;
                self.code = Code::new(self.manifest.solution_code.clone(), self.document(), &handout);
            }
            return Ok(());
        }
        let solution = self.compile_solution()?;
        let handout = handout::cut(&self.read_solution()?, Format::of_path(self.document().as_ref()));
        let code = solution.tangled().and_then(Tangled::code).map(|code| code.text().to_owned());
        self.code = Code::new(code, self.document(), &handout.unwrap_or_default());
        self.check_borrowed_names(&solution)?;
        let mut tests = std::mem::take(&mut self.tests);
        tests.iter_mut().try_for_each(|test| self.calibrate_test(test, &solution))?;
        self.tests = tests;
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
            files::join_under(&exercise.folder.join("."), file).map_err(|error| {
                format!("the test {:?} would write its output to {file:?}, and only the exercise's folder may be written: {error}", test.name)
            })?;
            let file = exercise.folder.join(file);
            if sources.iter().any(|source| same_file(source, &file)) {
                return Err(format!(
                    "the test {:?} would write its output over {}",
                    test.name,
                    file.display()
                ));
            }
            let output = exercise.output_of(&solution, test)?;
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
        let answers = self.manifest.answers.iter().filter_map(|answer| answer.file.as_deref());
        let named =
            [manifest::FILE_NAME, self.document()].into_iter().chain(inputs).chain(answers).map(Path::new);
        named.chain(self.supplied_files().map(|(path, _)| path)).map(|path| self.folder.join(path)).collect()
    }

    /// Its [sources](Self::sources) and its files of expected output, which only `--regenerate` may replace.
    pub fn all_files(&self) -> Vec<PathBuf> {
        let expected = self.tests.iter().filter_map(|test| test.entry.expected_file.as_deref());
        self.sources().into_iter().chain(expected.map(|file| self.folder.join(file))).collect()
    }

    fn compile_solution(&self) -> Result<Arc<Work>, String> {
        let solution = self.compile_document(&self.read_solution()?)?;
        if !solution.compiles() {
            let errors = solution.compiled().messages;
            return Err(format!(
                "the solution does not compile with only the library and the `given` files:\n{errors}"
            ));
        }
        Ok(solution)
    }

    fn check_borrowed_names(&self, solution: &Work) -> Result<(), String> {
        let outline = LazyCell::new(|| solution.outline());
        let is_defined = |name| {
            outline.constructs.iter().any(|it| it.purpose == Purpose::Define && it.names.contains(name))
        };
        let mut borrowed =
            self.tests.iter().flat_map(|test| test.borrowed().iter().map(move |name| (test, name)));
        borrowed.find(|(_, name)| !is_defined(name)).map_or(Ok(()), |(test, name)| {
            Err(format!(
                "the test {:?} borrows `{name}`, which the solution does not define at its top level",
                test.name
            ))
        })
    }

    fn calibrate_test(&self, test: &mut Test, solution: &Arc<Work>) -> Result<(), String> {
        let Some(mut judged) = test.judged.clone() else { return Ok(()) };
        // With no `expected`, only the solution can say how long a right answer is.
        let is_open_ended = matches!(&judged.kind, Kind::Output(it) if it.comparison == Comparison::Checker)
            && test.entry.limits.or(self.manifest.limits).output_bytes.is_none();
        if is_open_ended {
            judged.limits.output = Some(MOST_EXPECTED_BYTES);
        }
        let outcome = self.judge(solution, judged.clone(), test.clock);
        if outcome.verdict != Verdict::Passed {
            return Err(not_passed(test, &outcome));
        }
        if is_open_ended {
            judged.limits.output = Some(default_output_limit(outcome.output.len()));
        }
        if let Kind::Expression(expression) = &mut judged.kind {
            expression.library_names = Some(solution.library_names(expression));
        }
        judged.limits.steps.get_or_insert(outcome.steps.saturating_mul(STEP_FACTOR).max(STEP_FLOOR));
        (test.judged, test.solution_steps) = (Some(judged), outcome.steps);
        Ok(())
    }

    fn output_of(&self, solution: &Arc<Work>, test: &Test) -> Result<String, String> {
        let Some(mut judged) = test.judged.clone() else { return Ok(String::new()) };
        judged.limits.output = Some(MOST_EXPECTED_BYTES);
        if let Kind::Output(output) = &mut judged.kind {
            // A checker could not decide without the expected output, which is yet to be written.
            output.comparison = Comparison::Exact;
        }
        let outcome = self.judge(solution, judged, test.clock);
        match outcome.verdict {
            Verdict::Passed | Verdict::WrongAnswer => Ok(outcome.output),
            _ => Err(not_passed(test, &outcome)),
        }
    }
}

fn not_passed(test: &Test, outcome: &Outcome) -> String {
    let is_stale = outcome.verdict == Verdict::WrongAnswer && test.entry.expected_file.is_some();
    let advice = if is_stale { "If the solution is right, run `astarte assign --regenerate`." } else { "" };
    let trouble = outcome.checker_trouble.as_deref().filter(|_| outcome.verdict == Verdict::NotGraded);
    format!(
        "the solution does not pass the test {:?}\n{}{}{advice}",
        test.name,
        outcome.explanation,
        trouble.unwrap_or_default()
    )
}
