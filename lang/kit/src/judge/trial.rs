//! One run of a compiled program for a test, and what playing it again shows.

use std::sync::atomic::{AtomicBool, Ordering};

use astarte_lang::search::{self, Backtracking};
use astarte_lang::{Limit, Limits, Program, Settings, Status, Task};

use super::{Outcome, Requirement, Test, Verdict, messages};
use crate::sandbox;

/// Played again unoptimised, a run may need this many times its limit of memory.
const REPLAY_MEMORY_FACTOR: u64 = 4;

const NO_FORK: &str = "It never went back to a fork, such as `each`, to take another way.\n";
const NO_RESTORE: &str = "It never undid an assignment to a nonshared box by failing.\n";

pub(super) struct Trial<'run> {
    pub program: &'run Program,
    /// Gives the same program, traced. Most tests never need it.
    pub traced: &'run dyn Fn() -> Option<Program>,
    pub task: Task,
    pub input: &'run str,
    pub test: &'run Test,
    pub stop: &'run AtomicBool,
}

impl Trial<'_> {
    /// Judges how the run ends. One that finishes counts as passed, until its output is looked at.
    pub fn run(&self) -> Outcome {
        let run = sandbox::run(self.program, self.task, self.input, Vec::new(), self.test.limits, self.stop);
        let verdict = match run.status {
            Status::Finished => Verdict::Passed,
            Status::Failed(_) => Verdict::Failure,
            Status::Faulted(_) => Verdict::Fault,
            Status::LimitReached(Limit::Steps, _) => Verdict::StepLimit,
            Status::LimitReached(Limit::Memory, _) => Verdict::MemoryLimit,
            Status::LimitReached(Limit::Output, _) => Verdict::OutputLimit,
            _ => Verdict::NotGraded,
        };
        let why = run.status.why().cloned().map(|why| {
            match matches!(verdict, Verdict::Failure | Verdict::Fault).then(self.traced).flatten() {
                Some(traced) => search::explain_failure(
                    &traced,
                    self.task,
                    self.replay_settings(),
                    self.input.as_bytes(),
                    why,
                ),
                None => why,
            }
        });
        let explanation = why.map(|why| messages::rendered(self.program.sources(), why)).unwrap_or_default();
        Outcome { steps: run.steps, output: run.output, ..Outcome::new(verdict, explanation) }
    }

    /// For a run whose answer is right: what the test requires and the run did not do, if anything.
    pub fn wrong_method(&self) -> Option<(Verdict, String)> {
        let [fork, restore] =
            [Requirement::Fork, Requirement::Restore].map(|it| self.test.requires.contains(&it));
        if !fork && !restore {
            return None;
        }
        let (wanted, input) = (Backtracking { fork, restore }, self.input.as_bytes());
        let goes_on = || !self.stop.load(Ordering::Relaxed);
        let done = (self.traced)().and_then(|it| {
            search::backtracking(&it, self.task, self.replay_settings(), input, wanted, goes_on)
        });
        let Some(done) = done else {
            return Some((
                Verdict::NotGraded,
                "The run could not be played again to see if it backtracks.\n".into(),
            ));
        };
        let lacks = [(fork && !done.fork, NO_FORK), (restore && !done.restore, NO_RESTORE)];
        let lacks: String =
            lacks.into_iter().filter_map(|(is_lacking, words)| is_lacking.then_some(words)).collect();
        let opening = "The answer is right, but this test asks for it to be found by backtracking.";
        (!lacks.is_empty()).then(|| (Verdict::WrongMethod, format!("{opening}\n{lacks}")))
    }

    /// The run has ended once, so it needs no limit of steps.
    fn replay_settings(&self) -> Settings {
        let memory = self.test.limits.memory.saturating_mul(REPLAY_MEMORY_FACTOR);
        Settings::new(Limits { steps: None, memory, output: None }, Vec::new())
    }
}
