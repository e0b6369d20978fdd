//! Puts one program to every test of an exercise.

use std::path::Path;

use astarte_kit::judge::{Files, Verdict};

use super::scorecard::{Judgement, Ruling, Scorecard, Standing};
use super::worker::Worker;
use crate::exercise::Exercise;

/// How many times its limit of steps a test gets, to see whether the answer is only slow.
const PATIENCE: u64 = 10;

pub struct Grader<'a> {
    pub exercise: &'a Exercise,
    worker: Worker<'a>,
}

impl<'a> Grader<'a> {
    pub fn new(exercise: &'a Exercise) -> Self {
        Self { exercise, worker: Worker::new(exercise) }
    }

    /// `main` is the program, and `files` are all that it may import besides the given ones.
    pub fn judge(&mut self, files: Files, main: &Path) -> Judgement {
        let compiled = match self.worker.compile(files, main) {
            Ok(compiled) => compiled,
            Err(trouble) => {
                let why = format!("Nothing was run: the compiler {trouble}.");
                return Judgement::all(Standing::NOT_GRADED, why, self.exercise);
            }
        };
        let rulings = self.exercise.tests.iter().map(|test| match &test.judged {
            Some(judged) => self.worker.judge(judged, test.clock).into(),
            None => Ruling::new(Standing::Waiting),
        });
        Judgement { rulings: rulings.collect(), compiled }
    }

    /// If steps are all that a program lacks, tries the least of those tests again with more.
    pub fn slow_answer(&mut self, files: Files, main: &Path, judgement: &Judgement) -> Option<String> {
        let scorecard = Scorecard::new(self.exercise, judgement);
        let mut of_output = scorecard.results.iter().filter(|it| it.test.is_of_output());
        if of_output.any(|it| !matches!(it.standing, Standing::Judged(Verdict::Passed | Verdict::StepLimit)))
        {
            return None;
        }
        let limited =
            scorecard.results.iter().filter(|it| it.standing == Standing::Judged(Verdict::StepLimit));
        let test = limited.map(|it| it.test).min_by_key(|test| test.solution_steps)?;
        let mut judged = test.judged.clone()?;
        let limit = judged.limits.steps?;
        judged.limits.steps = Some(limit.saturating_mul(PATIENCE));
        self.worker.compile(files, main).ok()?;
        let outcome = self.worker.judge(&judged, test.clock);
        (outcome.verdict == Verdict::Passed).then(|| {
            format!(
                "It is right but slow: the test {:?} allows {limit} steps, and it passes in {}.",
                test.name, outcome.steps
            )
        })
    }
}
