//! Turns the verdicts on a program into marks.

use std::path::PathBuf;

use astarte_kit::judge::{Compiled, Outcome, Verdict};
use serde::{Deserialize, Serialize};

use super::grader::{Graded, GradedFile};
use super::intake::{Student, Submission};
use crate::exercise::{self, Exercise, Test};

/// A submission and its marks: one row of the gradebook.
pub struct Marked<'a> {
    pub student: Student,
    pub late: bool,
    /// The path on the command line, if that is this submission and no other.
    pub argument: Option<PathBuf>,
    pub file: Option<GradedFile>,
    pub marks: Marks<'a>,
    /// About the files, for the student too.
    pub file_notes: Vec<String>,
    pub remarks: Vec<String>,
}

/// What the compiler and each test made of one program.
#[derive(Clone, Deserialize, Serialize)]
pub struct Judgement {
    /// One for each test, in the exercise's order.
    pub rulings: Vec<Ruling>,
    /// Where nothing was compiled, its message says why.
    pub compiled: Compiled,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Ruling {
    pub mark: Mark,
    pub explanation: String,
    pub checker_trouble: Option<String>,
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
    /// The test's own verdict, which a waiver does not change. Of a hidden test, students see none of it.
    pub ruling: Ruling,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Mark {
    Judged(Verdict),
    /// Not passed, but worth full points, since every test of the output is passed.
    Waived,
    /// There was no program to run.
    Unreadable,
    /// A manual test that nobody has marked yet.
    Waiting,
}

/// How far a submission got.
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Graded,
    Unreadable,
    /// Through no fault of the student's, it has no score.
    NotGraded,
}

impl<'a> Marked<'a> {
    pub fn new(exercise: &'a Exercise, submission: Submission, graded: Graded) -> Self {
        let Submission { student, late, argument, notes, .. } = submission;
        let (marks, file_notes) = (Marks::new(exercise, &graded.judgement), [notes, graded.notes].concat());
        Self { student, late, argument, file: graded.file, marks, file_notes, remarks: graded.remarks }
    }

    /// What the instructor should look at by hand. It may name hidden tests.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.file_notes.clone();
        let stalled = self
            .marks
            .results
            .iter()
            .filter(|it| it.mark == Mark::NOT_GRADED && !it.explanation().is_empty());
        let stalled: Vec<String> =
            stalled.map(|it| format!("{}: {}", it.test.name, it.explanation().trim_end())).collect();
        if stalled.is_empty() && matches!(self.marks.status(), Status::Unreadable | Status::NotGraded) {
            notes.push(self.marks.message.clone());
        }
        notes.extend(self.marks.first_error.iter().map(|error| format!("It does not compile: {error}.")));
        [notes, stalled, self.remarks.clone()].concat()
    }
}

impl Judgement {
    /// The same mark for every test that is not manual.
    pub fn all(mark: Mark, why: String, exercise: &Exercise) -> Self {
        let ruling = |test: &Test| Ruling::new(if test.is_manual() { Mark::Waiting } else { mark });
        Self {
            rulings: exercise.tests.iter().map(ruling).collect(),
            compiled: Compiled { messages: why, ..Compiled::default() },
        }
    }
}

impl Ruling {
    pub fn new(mark: Mark) -> Self {
        Self { mark, explanation: String::new(), checker_trouble: None }
    }
}

impl From<Outcome> for Ruling {
    fn from(Outcome { verdict, explanation, checker_trouble, .. }: Outcome) -> Self {
        Self { mark: Mark::Judged(verdict), explanation, checker_trouble }
    }
}

impl<'a> Marks<'a> {
    pub fn new(exercise: &'a Exercise, judgement: &Judgement) -> Self {
        let result = |(test, ruling): (&'a Test, &Ruling)| TestResult {
            test,
            mark: ruling.mark,
            ruling: ruling.clone(),
        };
        let mut results: Vec<TestResult> =
            exercise.tests.iter().zip(&judgement.rulings).map(result).collect();

        // Tests of single definitions assume names and types, which a working program is free to change.
        let mut of_output = results.iter().filter(|result| result.test.is_of_output()).peekable();
        if of_output.peek().is_some() && of_output.all(TestResult::earns_points) {
            for result in
                results.iter_mut().filter(|result| result.test.can_be_waived && !result.earns_points())
            {
                result.mark = Mark::Waived;
            }
        }
        let Compiled { messages, first_error, .. } = judgement.compiled.clone();
        Self { results, message: messages, first_error }
    }

    pub fn status(&self) -> Status {
        if self.has(Mark::NOT_GRADED) {
            Status::NotGraded
        } else if self.has(Mark::Unreadable) {
            Status::Unreadable
        } else {
            Status::Graded
        }
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.results.iter().any(|result| result.mark == mark)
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
        self.score() >= Some(self.max_score())
    }

    /// Whether they are full, but for the tests that wait for a person.
    pub fn lose_nothing(&self) -> bool {
        self.results.iter().all(|it| it.mark == Mark::Waiting || it.score() == Some(it.test.points))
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
        (self.mark != Mark::NOT_GRADED).then_some(if self.earns_points() { self.test.points } else { 0.0 })
    }

    /// Why it lost its points.
    pub fn explanation(&self) -> &str {
        if self.mark == Mark::Waived { "" } else { &self.ruling.explanation }
    }
}

impl Mark {
    pub const NOT_GRADED: Self = Self::Judged(Verdict::NotGraded);

    /// Its name in JSON and CSV.
    pub fn code(self) -> &'static str {
        match self {
            Self::Judged(Verdict::Passed) => "passed",
            Self::Judged(Verdict::WrongAnswer) => "wrong_answer",
            Self::Judged(Verdict::WrongMethod) => "wrong_method",
            Self::Judged(Verdict::CompileError) => "compile_error",
            Self::Judged(Verdict::Failure) => "failure",
            Self::Judged(Verdict::Fault) => "fault",
            Self::Judged(Verdict::StepLimit) => "step_limit",
            Self::Judged(Verdict::MemoryLimit) => "memory_limit",
            Self::Judged(Verdict::OutputLimit) => "output_limit",
            Self::Judged(Verdict::NotGraded) => "not_graded",
            Self::Waived => "waived",
            Self::Unreadable => "unreadable",
            Self::Waiting => "waiting",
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
