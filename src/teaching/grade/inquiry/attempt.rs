//! A program and how it does in each test, which is found out only when someone asks.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::atomic::AtomicBool;

use astarte_kit::judge::{self, Checker, Outcome, Verdict, Work, waivers};
use astarte_lang::analysis::Outline;
use serde::{Deserialize, Serialize};

use super::solution::Solution;
use crate::exercise::{Code, Exercise, total};

/// An inquiry may take this many times the steps that all the tests allow.
const BUDGET_FACTOR: u64 = 3;

/// What a worker is told of the exercise.
#[derive(Deserialize, Serialize)]
pub struct Brief {
    pub tests: Vec<TestBrief>,
    pub code: Code,
    pub slip_cost: Option<f64>,
}

#[derive(Deserialize, Serialize)]
pub struct TestBrief {
    /// None if a person gives its points.
    pub judged: Option<judge::Test>,
    pub points: f64,
    pub is_hidden: bool,
    pub borrowed: Vec<String>,
    /// 0 in the copies that `assign` writes.
    pub solution_steps: u64,
}

/// What all the attempts at one exercise share.
pub struct Examiner {
    pub brief: Brief,
    checker: Option<Checker>,
    solution: OnceCell<Solution>,
    /// Once these are spent, each further test counts as not passed.
    steps_left: Cell<u64>,
}

pub struct Attempt {
    pub examiner: Rc<Examiner>,
    pub work: Work,
    outline: OnceCell<Outline>,
    outcomes: Vec<OnceCell<Outcome>>,
}

impl Brief {
    pub fn of(exercise: &Exercise) -> Self {
        let tests = exercise.tests.iter().map(|test| TestBrief {
            judged: test.judged.clone(),
            points: test.points,
            is_hidden: test.hidden,
            borrowed: test.borrowed().to_vec(),
            solution_steps: test.solution_steps,
        });
        Self { tests: tests.collect(), code: exercise.code.clone(), slip_cost: exercise.slip_cost() }
    }

    /// The tests that are run, each with its index.
    pub fn automatic(&self) -> impl Iterator<Item = (usize, &judge::Test)> {
        self.tests.iter().enumerate().filter_map(|(index, test)| Some((index, test.judged.as_ref()?)))
    }

    /// The indexes of the tests that are run. Those that allow fewest steps come first, and then the shortest.
    pub fn cheapest_first(&self) -> Vec<usize> {
        let mut tests = Vec::from_iter(self.automatic());
        tests.sort_by_key(|(_, test)| (test.limits.steps, expected_output(test).map(str::len)));
        tests.into_iter().map(|(index, _)| index).collect()
    }

    pub fn is_of_output(&self, test: usize) -> bool {
        self.tests[test].judged.as_ref().is_some_and(judge::Test::is_of_output)
    }
}

pub fn expected_output(test: &judge::Test) -> Option<&str> {
    if let judge::Kind::Output(output) = &test.kind { Some(&output.expected) } else { None }
}

impl Examiner {
    pub fn new(brief: Brief, checker: Option<Checker>) -> Rc<Self> {
        Rc::new(Self { brief, checker, solution: OnceCell::new(), steps_left: Cell::new(u64::MAX) })
    }

    pub fn attempt(self: &Rc<Self>, work: Work) -> Rc<Attempt> {
        let outcomes = vec![OnceCell::new(); self.brief.tests.len()];
        Rc::new(Attempt { examiner: Rc::clone(self), work, outline: OnceCell::new(), outcomes })
    }

    pub fn within_budget<T>(&self, inquiry: impl FnOnce() -> T) -> T {
        let limits = self.brief.automatic().filter_map(|(_, test)| test.limits.steps);
        self.steps_left.set(limits.fold(0, u64::saturating_add).saturating_mul(BUDGET_FACTOR));
        let found = inquiry();
        self.steps_left.set(u64::MAX);
        found
    }

    pub fn judge(&self, work: &Work, test: &judge::Test) -> Outcome {
        work.judge(test, self.checker.as_ref(), &AtomicBool::new(false))
    }
}

impl Attempt {
    /// The program's tangled code.
    pub fn code(&self) -> &str {
        self.work.tangled().and_then(|tangled| tangled.code()).map_or("", |code| code.text())
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| self.work.outline())
    }

    /// Any program has the given files beside it, so the first to ask lends them to the solution.
    pub fn solution(&self) -> &Solution {
        self.examiner.solution.get_or_init(|| Solution::new(&self.examiner.brief, &self.work))
    }

    pub fn outcome(&self, test: usize) -> &Outcome {
        self.outcomes[test].get_or_init(|| {
            let (brief, steps_left) = (&self.examiner.brief.tests[test], &self.examiner.steps_left);
            let outcome = match &brief.judged {
                Some(judged) if steps_left.get() > 0 => self.judge(judged, &brief.borrowed),
                _ => Outcome::new(Verdict::NotGraded, String::new()),
            };
            steps_left.update(|left| left.saturating_sub(outcome.steps));
            outcome
        })
    }

    /// Runs a test with the solution's definitions of the `borrowed` names in place of the program's.
    pub fn judge(&self, test: &judge::Test, borrowed: &[String]) -> Outcome {
        if borrowed.is_empty() {
            return self.examiner.judge(&self.work, test);
        }
        let solution = self.solution();
        let code = solution.grafted(&solution.definitions_of(borrowed), self.code(), self.outline());
        let outcome = self.examiner.judge(&self.work.with_code(&code), test);
        // Any other explanation may draw lines of the solution.
        let is_about_output = test.is_of_output() && outcome.verdict == Verdict::WrongAnswer;
        let rest = if is_about_output || outcome.verdict == Verdict::WrongMethod {
            &*outcome.explanation
        } else {
            ""
        };
        let explanation = match outcome.verdict {
            Verdict::Passed => String::new(),
            _ => format!(
                "This test runs with the solution's `{}` in place of yours.\n{rest}",
                borrowed.join("`, `")
            ),
        };
        Outcome { explanation, ..outcome }
    }

    /// What a test of the output expects. If only a checker knows, what the solution prints.
    pub fn expected_output(&self, test: usize) -> &str {
        let Some(judged) = &self.examiner.brief.tests[test].judged else { return "" };
        expected_output(judged).filter(|expected| !expected.is_empty()).unwrap_or_else(|| {
            let solution = self.solution();
            solution.outputs[test].get_or_init(|| self.examiner.judge(&solution.work, judged).output)
        })
    }

    pub fn verdict(&self, test: usize) -> Verdict {
        self.outcome(test).verdict
    }

    pub fn passes(&self, test: usize) -> bool {
        self.verdict(test) == Verdict::Passed
    }

    /// The tests that are neither passed nor waived, the cheapest first. This runs every test.
    pub fn lost_tests(&self) -> Vec<usize> {
        let brief = &self.examiner.brief;
        let results =
            brief.tests.iter().enumerate().map(|(index, test)| (test.judged.as_ref(), self.passes(index)));
        let is_waived = waivers(&Vec::from_iter(results));
        brief.cheapest_first().into_iter().filter(|&test| !self.passes(test) && !is_waived[test]).collect()
    }

    /// Whether it loses no test. This stops at the first that it surely loses, trying `likeliest` first.
    pub fn loses_nothing(&self, likeliest: &[usize]) -> bool {
        let brief = &self.examiner.brief;
        let can_be_waived =
            |&test: &usize| brief.tests[test].judged.as_ref().is_some_and(judge::Test::can_be_waived);
        let order = [likeliest, &brief.cheapest_first()].concat();
        order.into_iter().filter(|test| !can_be_waived(test)).all(|test| self.passes(test))
            && self.lost_tests().is_empty()
    }

    pub fn lost_points(&self) -> f64 {
        total(self.lost_tests().into_iter().map(|test| self.examiner.brief.tests[test].points))
    }

    /// What it earns from the tests that are run.
    pub fn score(&self) -> f64 {
        let brief = &self.examiner.brief;
        total(brief.automatic().map(|(test, _)| brief.tests[test].points).chain([-self.lost_points()]))
    }
}
