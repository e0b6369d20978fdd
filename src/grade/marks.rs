//! Puts one submission to every test, and turns the verdicts into marks.

use std::sync::Arc;

use astarte_kit::judge::{Verdict, Work};

use super::intake::{Opened, Submission, Unopened, listed};
use crate::exercise::{self, Exercise, Test};

/// A submission and its marks: one row of the gradebook.
pub struct Marked<'a> {
    pub submission: Submission,
    pub file: Option<GradedFile>,
    pub marks: Marks<'a>,
}

/// The file that is graded.
pub struct GradedFile {
    pub shown: String,
    pub own_name: std::path::PathBuf,
    pub has_company: bool,
    pub rivals: usize,
}

pub struct Marks<'a> {
    /// One for each test, in the exercise's order.
    pub results: Vec<TestResult<'a>>,
    /// What holds for all the tests: why nothing ran, or the compiler's errors or warnings.
    pub message: String,
    /// The first error in a few words, if the program does not compile.
    first_error: Option<String>,
}

pub struct TestResult<'a> {
    pub test: &'a Test,
    pub mark: Mark,
    /// For a hidden test, this is for the instructor's eyes alone.
    pub explanation: String,
    pub checker_trouble: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Judged(Verdict),
    /// Not passed, but worth full points, since the whole program works.
    Waived,
    /// There was no program to run.
    Unreadable,
}

const NOT_GRADED: Mark = Mark::Judged(Verdict::NotGraded);

impl<'a> Marked<'a> {
    pub fn new(exercise: &'a Exercise, mut submission: Submission) -> Self {
        let (file, marks) = match submission.open(exercise) {
            Ok(Opened { files, mut programs }) => {
                let main = programs.remove(0);
                if main.is_repeat {
                    submission
                        .notes
                        .push(format!("The zip has {} more than once. The last was graded.", main.shown));
                }
                let others: Vec<String> =
                    programs.iter().map(|it| crate::files::with_slashes(&it.own_name)).collect();
                if !others.is_empty() {
                    submission
                        .notes
                        .push(format!("Also handed in, and used only if imported: {}.", listed(&others)));
                }
                let rivals = programs.iter().filter(|it| it.has_execute).count();
                let main = GradedFile {
                    shown: main.shown,
                    own_name: main.own_name,
                    has_company: !others.is_empty(),
                    rivals,
                };
                let marks = match exercise.compile(files, main.own_name.clone()) {
                    Ok(work) => Marks::earned_by(&work, exercise),
                    Err(trouble) => Marks::all(NOT_GRADED, format!("Nothing was run: {trouble}."), exercise),
                };
                (Some(main), marks)
            }
            Err(Unopened::Unreadable(why)) => (None, Marks::all(Mark::Unreadable, why, exercise)),
            Err(Unopened::Ours(why)) => (None, Marks::all(NOT_GRADED, why, exercise)),
        };
        Self { submission, file, marks }
    }

    /// What the instructor should look at by hand. It may name hidden tests.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.submission.notes.clone();
        let stalled =
            self.marks.results.iter().filter(|it| it.mark == NOT_GRADED && !it.explanation.is_empty());
        let stalled: Vec<String> =
            stalled.map(|it| format!("{}: {}", it.test.name, it.explanation.trim_end())).collect();
        if stalled.is_empty() && matches!(self.marks.status(), Status::Unreadable | Status::NotGraded) {
            notes.push(self.marks.message.clone());
        }
        notes.extend(self.marks.first_error.iter().map(|error| format!("It does not compile: {error}.")));
        notes.extend(stalled);
        notes
    }
}

/// How far a submission got.
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Graded,
    Unreadable,
    /// Through no fault of the student's, it has no score.
    NotGraded,
}

impl<'a> Marks<'a> {
    pub fn earned_by(work: &Arc<Work>, exercise: &'a Exercise) -> Self {
        let run = |test: &'a Test| {
            let outcome = test.run(work);
            let mark = Mark::Judged(outcome.verdict);
            TestResult {
                test,
                mark,
                explanation: outcome.explanation,
                checker_trouble: outcome.checker_trouble,
            }
        };
        let mut results: Vec<TestResult> = exercise.tests.iter().map(run).collect();

        // Tests of single definitions assume names and types, which a working program is free to change.
        let mut of_output = results.iter().filter(|result| result.test.is_of_output()).peekable();
        if of_output.peek().is_some() && of_output.all(TestResult::earns_points) {
            for result in results.iter_mut().filter(|result| !result.earns_points()) {
                (result.mark, result.explanation) = (Mark::Waived, String::new());
            }
        }
        Self { results, message: work.messages(), first_error: work.first_error().map(str::to_owned) }
    }

    pub fn status(&self) -> Status {
        let has = |mark| self.results.iter().any(|result| result.mark == mark);
        if has(NOT_GRADED) {
            Status::NotGraded
        } else if has(Mark::Unreadable) {
            Status::Unreadable
        } else {
            Status::Graded
        }
    }

    pub fn does_not_compile(&self) -> bool {
        self.first_error.is_some()
    }

    pub fn score(&self) -> Option<f64> {
        score(&self.results)
    }

    pub fn max_score(&self) -> f64 {
        exercise::total(self.results.iter().map(|result| result.test.points))
    }

    pub fn are_full(&self) -> bool {
        self.score() == Some(self.max_score())
    }

    fn all(mark: Mark, message: String, exercise: &'a Exercise) -> Self {
        let result = |test| TestResult { test, mark, explanation: String::new(), checker_trouble: None };
        Self { results: exercise.tests.iter().map(result).collect(), message, first_error: None }
    }
}

/// The sum of the scores, if every test has one.
pub fn score<'a>(results: impl IntoIterator<Item = &'a TestResult<'a>>) -> Option<f64> {
    results.into_iter().map(TestResult::score).collect::<Option<Vec<_>>>().map(exercise::total)
}

impl TestResult<'_> {
    pub fn earns_points(&self) -> bool {
        matches!(self.mark, Mark::Judged(Verdict::Passed) | Mark::Waived)
    }

    /// `None`, and never zero, when the fault is ours.
    pub fn score(&self) -> Option<f64> {
        (self.mark != NOT_GRADED).then_some(if self.earns_points() { self.test.points } else { 0.0 })
    }
}

impl Mark {
    /// Its name in JSON and CSV.
    pub fn code(self) -> &'static str {
        match self {
            Self::Judged(Verdict::Passed) => "passed",
            Self::Judged(Verdict::WrongAnswer) => "wrong_answer",
            Self::Judged(Verdict::CompileError) => "compile_error",
            Self::Judged(Verdict::Failure) => "failure",
            Self::Judged(Verdict::Fault) => "fault",
            Self::Judged(Verdict::StepLimit) => "step_limit",
            Self::Judged(Verdict::MemoryLimit) => "memory_limit",
            Self::Judged(Verdict::OutputLimit) => "output_limit",
            Self::Judged(Verdict::NotGraded) => "not_graded",
            Self::Waived => "waived",
            Self::Unreadable => "unreadable",
        }
    }

    pub fn words(self) -> String {
        self.code().replace('_', " ")
    }
}

impl Status {
    /// Its name in JSON and CSV.
    pub fn code(self) -> &'static str {
        match self {
            Self::Graded => "graded",
            Self::Unreadable => "unreadable",
            Self::NotGraded => "not_graded",
        }
    }
}
