//! Puts one program to every test of an exercise.

use std::path::Path;

use astarte_kit::judge::Files;

use super::inquiry::Findings;
use super::scorecard::{Judgement, Ruling, Standing};
use super::worker::Worker;
use crate::exercise::Exercise;

pub struct Grader<'a> {
    pub exercise: &'a Exercise,
    worker: Worker<'a>,
}

impl<'a> Grader<'a> {
    pub fn new(exercise: &'a Exercise) -> Self {
        Self { exercise, worker: Worker::new(exercise) }
    }

    /// Runs the tests, and then looks into what they have found.
    pub fn examine(&mut self, files: Files, main: &Path) -> Judgement {
        let judgement = self.judge(files, main);
        if self.exercise.single_test || judgement.rulings.iter().any(|it| it.standing == Standing::NOT_GRADED)
        {
            return judgement;
        }
        match self.worker.inquire() {
            Ok(findings) => Judgement { findings, ..judgement },
            Err(trouble) => self.not_graded(format!("The search for slips {trouble}.")),
        }
    }

    /// Runs the tests on the program `main`. `files` are all that it may import besides the given ones.
    pub fn judge(&mut self, files: Files, main: &Path) -> Judgement {
        let compiled = match self.worker.compile(files, main, false) {
            Ok(compiled) => compiled,
            Err(trouble) => return self.not_graded(format!("Nothing was run: the compiler {trouble}.")),
        };
        let rulings = self.exercise.tests.iter().enumerate().map(|(index, test)| match test.is_manual() {
            true => Ruling::new(Standing::Waiting),
            false => self.worker.judge(index).into(),
        });
        Judgement { rulings: rulings.collect(), compiled, findings: Findings::default() }
    }

    fn not_graded(&self, why: String) -> Judgement {
        Judgement::all(Standing::NOT_GRADED, why, self.exercise)
    }
}
