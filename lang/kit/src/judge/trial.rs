//! One run of a compiled program for a test, and what playing it again shows.

use std::sync::atomic::{AtomicBool, Ordering};

use astarte_lang::search::{self, Backtracking};
use astarte_lang::{Diagnostic, Limit, Limits, Program, Settings, Status, Task};

use super::{Outcome, Requirement, Test, Verdict, messages};
use crate::sandbox;

/// Played again unoptimised, a run may need this many times its limit of memory.
const REPLAY_MEMORY_FACTOR: u64 = 4;

/// A traced run takes ten to twenty times as long as a plain one, so counting its ways stops here.
const MOST_STEPS_COUNTED: u64 = 3_000_000;

const NO_FORK: &str = "Its result does not come from a fork, such as `each`.\n";
const NO_RESTORE: &str = "It never undid an assignment to a nonshared box by failing.\n";

/// The other ways in which a test may need its program compiled. Most tests need none.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Build {
    Traced,
    /// Without the statements on which its result seems not to depend.
    WithoutIdle,
    TracedWithoutIdle,
}

#[derive(Clone)]
pub(super) struct Rebuilt {
    pub program: Option<Program>,
    /// Whether any statement was left out.
    pub lacks_something: bool,
}

pub(super) struct Trial<'run> {
    pub program: &'run Program,
    pub rebuild: &'run dyn Fn(Build) -> Rebuilt,
    pub task: Task,
    pub input: &'run str,
    pub test: &'run Test,
    /// Whether a failure is played again, to say more about it.
    pub explains: bool,
    pub stop: &'run AtomicBool,
}

impl Trial<'_> {
    /// Judges how the run ends. One that finishes counts as passed, until its output is looked at.
    /// `predicates` are the functions that the test calls, if it asks each for a Boolean.
    pub fn run(&self, predicates: &[String]) -> Outcome {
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
        let explain = |why: &Diagnostic| match verdict {
            Verdict::Failure
                if let Some(advice) = messages::failed_predicate(self.program, why, predicates) =>
            {
                advice
            }
            Verdict::Failure | Verdict::Fault
                if self.explains
                    && let Some(traced) = (self.rebuild)(Build::Traced).program =>
            {
                let (settings, input) = (replay_settings(self.test, None), self.input.as_bytes());
                let fuller = search::explain_failure(&traced, self.task, settings, input, why.clone());
                messages::rendered(self.program.sources(), fuller)
            }
            _ => messages::rendered(self.program.sources(), why.clone()),
        };
        let explanation = run.status.why().map(explain).unwrap_or_default();
        Outcome { steps: run.steps, output: run.output, ..Outcome::new(verdict, explanation) }
    }

    /// For a run whose answer is right, and which printed `output`: what the test requires and the run did not do.
    pub fn wrong_method(&self, output: &str) -> Option<(Verdict, String)> {
        let [fork, restore] =
            [Requirement::Fork, Requirement::Restore].map(|it| self.test.requires.contains(&it));
        if !fork && !restore {
            return None;
        }
        let (wanted, input) = (Backtracking { ways: fork.into(), restore }, self.input.as_bytes());
        let goes_on = || !self.stop.load(Ordering::Relaxed);
        // The run has ended once, so it needs no limit of steps.
        let done = self.what_counts(output).and_then(|traced| {
            search::backtracking(&traced, self.task, replay_settings(self.test, None), input, wanted, goes_on)
        });
        let Some(done) = done else {
            return Some((
                Verdict::NotGraded,
                "The run could not be played again to see if it backtracks.\n".into(),
            ));
        };
        let lacks = [(fork && done.ways == 0, NO_FORK), (restore && !done.restore, NO_RESTORE)];
        let lacks: String =
            lacks.into_iter().filter_map(|(is_lacking, words)| is_lacking.then_some(words)).collect();
        let opening = "The answer is right, but this test asks for it to be found by backtracking.";
        (!lacks.is_empty()).then(|| (Verdict::WrongMethod, format!("{opening}\n{lacks}")))
    }

    /// The traced program, without its idle statements if it does just the same without them.
    fn what_counts(&self, output: &str) -> Option<Program> {
        let does_the_same = |program: Program| {
            let run = sandbox::run(&program, self.task, self.input, Vec::new(), self.test.limits, self.stop);
            matches!(run.status, Status::Finished) && run.output == output
        };
        let lean = (self.rebuild)(Build::TracedWithoutIdle);
        match !lean.lacks_something || (self.rebuild)(Build::WithoutIdle).program.is_some_and(does_the_same) {
            true => lean.program,
            false => (self.rebuild)(Build::Traced).program,
        }
    }
}

pub(super) fn ways_taken(traced: &Program, task: Task, input: &str, test: &Test, enough: u64) -> Option<u64> {
    let (settings, wanted) =
        (replay_settings(test, Some(MOST_STEPS_COUNTED)), Backtracking { ways: enough, restore: false });
    Some(search::backtracking(traced, task, settings, input.as_bytes(), wanted, || true)?.ways.min(enough))
}

fn replay_settings(test: &Test, steps: Option<u64>) -> Settings {
    let memory = test.limits.memory.saturating_mul(REPLAY_MEMORY_FACTOR);
    Settings::new(Limits { steps, memory, output: None }, Vec::new())
}
