//! Turns the verdicts on a program into a score.

use astarte_kit::judge::{Compiled, Outcome, Verdict, waivers};
use serde::{Deserialize, Serialize};

use super::inquiry::Findings;
use crate::exercise::{self, Exercise, Test};

/// What the compiler and each test made of one program.
#[derive(Clone, Deserialize, Serialize)]
pub struct Judgement {
    /// One for each test, in the exercise's order.
    pub rulings: Vec<Ruling>,
    /// Where nothing was compiled, its message says why.
    pub compiled: Compiled,
    pub findings: Findings,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Ruling {
    pub standing: Standing,
    pub explanation: String,
    pub checker_trouble: Option<String>,
}

/// The points that one program earns, test by test.
pub struct Scorecard<'a> {
    /// One for each test, in the exercise's order.
    pub results: Vec<TestResult<'a>>,
    /// What holds for all the tests: why nothing ran, or the compiler's errors or warnings.
    pub message: String,
    /// The first error in a few words, if the program does not compile.
    pub first_error: Option<String>,
    /// Points that the instructor adds, or takes away.
    pub adjustment: f64,
    pub late_penalty: f64,
    pub findings: Findings,
    pub slip_cost: Option<f64>,
}

#[derive(Clone)]
pub struct TestResult<'a> {
    pub test: &'a Test,
    pub standing: Standing,
    /// The test's own verdict, which a waiver does not change. Of a hidden test, students see none of it.
    pub ruling: Ruling,
    /// Its points, if its standing is [`Standing::Given`].
    pub given: f64,
}

/// Where a submission stands with one test.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Standing {
    Judged(Verdict),
    /// Not passed, but worth full points, since every test of the output is passed.
    Waived,
    /// There was no program to run.
    Unreadable,
    /// A manual test that nobody has marked yet.
    Waiting,
    /// Its points come from a person, or from an earlier gradebook.
    Given,
}

/// How far a submission got.
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Graded,
    Unreadable,
    /// Through no fault of the student's, it has no score.
    NotGraded,
}

impl Judgement {
    /// The same standing for every test that is not manual.
    pub fn all(standing: Standing, why: String, exercise: &Exercise) -> Self {
        let ruling = |test: &Test| Ruling::new(if test.is_manual() { Standing::Waiting } else { standing });
        Self {
            rulings: exercise.tests.iter().map(ruling).collect(),
            compiled: Compiled { messages: why, ..Compiled::default() },
            findings: Findings::default(),
        }
    }
}

impl Ruling {
    pub fn new(standing: Standing) -> Self {
        Self { standing, explanation: String::new(), checker_trouble: None }
    }
}

impl From<Outcome> for Ruling {
    fn from(Outcome { verdict, explanation, checker_trouble, .. }: Outcome) -> Self {
        Self { standing: Standing::Judged(verdict), explanation, checker_trouble }
    }
}

impl<'a> Scorecard<'a> {
    pub fn new(exercise: &'a Exercise, judgement: &Judgement) -> Self {
        let result = |(test, ruling): (&'a Test, &Ruling)| TestResult {
            test,
            standing: ruling.standing,
            ruling: ruling.clone(),
            given: 0.0,
        };
        let mut results: Vec<TestResult> =
            exercise.tests.iter().zip(&judgement.rulings).map(result).collect();

        let passes = Vec::from_iter(results.iter().map(|it| (it.test.judged.as_ref(), it.earns_points())));
        for (result, _) in results.iter_mut().zip(waivers(&passes)).filter(|(_, is_waived)| *is_waived) {
            result.standing = Standing::Waived;
        }
        let Compiled { messages, first_error, .. } = judgement.compiled.clone();
        let (findings, slip_cost) = (judgement.findings.clone(), exercise.slip_cost());
        Self {
            results,
            message: messages,
            first_error,
            adjustment: 0.0,
            late_penalty: 0.0,
            findings,
            slip_cost,
        }
    }

    pub fn status(&self) -> Status {
        if self.has(Standing::NOT_GRADED) {
            Status::NotGraded
        } else if self.has(Standing::Unreadable) {
            Status::Unreadable
        } else {
            Status::Graded
        }
    }

    pub fn has(&self, standing: Standing) -> bool {
        self.results.iter().any(|result| result.standing == standing)
    }

    pub fn does_not_compile(&self) -> bool {
        self.first_error.is_some()
    }

    /// It may go over the maximum, but not below 0.
    pub fn score(&self) -> Option<f64> {
        Some(
            exercise::total([score(&self.results)?, self.won_back(), self.adjustment, -self.late_penalty])
                .max(0.0),
        )
    }

    /// The score before a person or the deadline has changed it.
    pub fn automatic_score(&self) -> Option<f64> {
        let automatic = self.results.iter().filter(|result| !result.test.is_manual());
        Some(exercise::total([score(automatic)?, self.won_back()]))
    }

    /// What the program earns with its slips mended, before they cost anything. None if it has none.
    pub fn mended_score(&self) -> Option<f64> {
        Some(exercise::total([score(&self.results)?, self.gain()]))
            .filter(|_| !self.findings.slips.is_empty())
    }

    /// Whether the mended program passes every test that is run.
    pub fn has_only_slips(&self) -> bool {
        self.findings.gain > 0.0 && self.findings.gain >= self.lost_in_tests()
    }

    /// What mending the slips adds to the score, after their cost.
    pub fn won_back(&self) -> f64 {
        let slips = self.findings.slips.len() as f64;
        self.slip_cost.map_or(0.0, |cost| exercise::total([self.gain(), -cost * slips]).max(0.0))
    }

    /// Mending cannot win the points of a test to which a person has given some.
    fn gain(&self) -> f64 {
        self.findings.gain.min(self.lost_in_tests())
    }

    fn lost_in_tests(&self) -> f64 {
        let lost =
            self.results.iter().filter(|it| matches!(it.standing, Standing::Judged(_)) && !it.earns_points());
        exercise::total(lost.map(|it| it.test.points))
    }

    pub fn max_score(&self) -> f64 {
        exercise::total(self.results.iter().map(|result| result.test.points))
    }

    pub fn are_full(&self) -> bool {
        self.score() >= Some(self.max_score())
    }

    /// Whether they are full, but for the tests that wait for a person.
    pub fn lose_nothing(&self) -> bool {
        self.results.iter().all(|it| it.standing == Standing::Waiting || it.score() == Some(it.test.points))
    }
}

/// The sum of the scores, if every test has one.
pub fn score<'a>(results: impl IntoIterator<Item = &'a TestResult<'a>>) -> Option<f64> {
    results.into_iter().map(TestResult::score).collect::<Option<Vec<_>>>().map(exercise::total)
}

impl TestResult<'_> {
    pub fn earns_points(&self) -> bool {
        matches!(self.standing, Standing::Judged(Verdict::Passed) | Standing::Waived)
            || self.standing == Standing::Given && self.given >= self.test.points
    }

    /// Its standing, for a person. An expression test that lacks a definition is no mistake in the program.
    pub fn words(&self) -> String {
        let is_misfit =
            self.standing == Standing::Judged(Verdict::CompileError) && !self.ruling.explanation.is_empty();
        if is_misfit { "does not fit".into() } else { self.standing.words() }
    }

    /// `None`, and never zero, when the fault is ours.
    pub fn score(&self) -> Option<f64> {
        (self.standing != Standing::NOT_GRADED).then_some(if self.earns_points() {
            self.test.points
        } else {
            self.given
        })
    }

    /// Why it lost its points.
    pub fn explanation(&self) -> &str {
        if self.standing == Standing::Waived { "" } else { &self.ruling.explanation }
    }
}

impl Standing {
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
            Self::Given => "marked",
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
