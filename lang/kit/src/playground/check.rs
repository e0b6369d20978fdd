//! Puts a page's program to the public tests of its exercise, one request for each.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use serde::Deserialize;

use super::program::{Program, Texts, files};
use crate::judge::{Checker, Kind, Outcome, Test, Verdict, Work};
use astarte_lang::Limits;

const TOO_COSTLY: &str = "This test allows more than a page does, and your program has used all that a page \
                          allows. Look for a loop that never ends. If there is none, it may still pass when it \
                          is graded.\n";

/// All that is the same for each test of one Check.
#[derive(Deserialize, PartialEq)]
pub struct Attempt {
    program: Program,
    /// Its name, and its files.
    checker: Option<(String, Texts)>,
    forbid: Vec<String>,
}

/// An attempt that has been compiled. It is kept from one test to the next, since compiling takes longer than
/// most tests.
pub struct Check {
    pub attempt: Attempt,
    work: Work,
    checker: OnceLock<Result<Checker, String>>,
}

impl Check {
    pub fn new(attempt: Attempt) -> Self {
        let assembly = attempt.program.assemble();
        let ban = assembly.ban(attempt.forbid.clone());
        Self {
            attempt,
            work: Work::compile_in(assembly.files, &assembly.main, ban),
            checker: OnceLock::new(),
        }
    }

    /// `most` is what the page allows, whatever the test does.
    pub fn judge(&self, mut test: Test, most: Limits) -> Result<Outcome, String> {
        let checker = self.attempt.checker.as_ref().filter(|_| matches!(test.kind, Kind::Output(_)));
        let checker = checker.map(|(main, texts)| {
            self.checker.get_or_init(|| Checker::compile(files(texts), main.as_ref())).as_ref()
        });
        let asked = test.limits;
        test.limits = Limits {
            steps: asked.steps.into_iter().chain(most.steps).min(),
            memory: asked.memory.min(most.memory),
            output: asked.output.or(most.output),
        };
        let outcome = self.work.judge(&test, checker.transpose()?, &AtomicBool::new(false));
        // The grader would have gone on, so the page cannot say what it would find.
        let was_cut_short = match outcome.verdict {
            Verdict::StepLimit => test.limits.steps != asked.steps,
            Verdict::MemoryLimit => test.limits.memory != asked.memory,
            Verdict::OutputLimit => test.limits.output != asked.output,
            _ => false,
        };
        Ok(if was_cut_short { Outcome::new(Verdict::NotGraded, TOO_COSTLY.into()) } else { outcome })
    }
}
