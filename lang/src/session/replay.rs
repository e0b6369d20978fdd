//! Running a step so that it can be run again to the same end.

use std::io;
use std::path::Path;

use super::{Console, Outcome, Step};
use crate::ir::Purpose;
use crate::source::Span;
use crate::{Host, Input, Machine, Status};

/// How many steps of the machine pass between looks at whether to stop.
const SLICE: u64 = 200_000;

/// How a step ran.
#[derive(Clone, Default)]
pub struct Record {
    /// The step's, which is the same in every compilation of a session.
    pub span: Span,
    is_search: bool,
    /// How many times it was run to a result or to its end.
    rounds: usize,
    input: Vec<Input>,
}

pub enum Round {
    Result(String),
    Ended(Status),
    Interrupted,
}

impl Record {
    /// Runs `step` until its first thread gets through.
    pub fn run_once(
        machine: &mut Machine,
        step: Step,
        console: &mut dyn Console,
    ) -> Result<Self, Box<Outcome>> {
        let mut record = Self { span: step.span, ..Self::default() };
        record.start(machine, step);
        match record.next_round(machine, console) {
            Round::Result(_) | Round::Ended(Status::Finished) => Ok(record),
            Round::Ended(status) => Err(Box::new(Outcome::Stopped(status))),
            Round::Interrupted => Err(Box::new(Outcome::Interrupted)),
        }
    }

    /// Gets ready to give an expression's results, one with each [`Self::next_round`].
    pub fn start_search(machine: &mut Machine, step: Step) -> Self {
        let record = Self { span: step.span, is_search: true, ..Self::default() };
        record.start(machine, step);
        record
    }

    pub fn next_round(&mut self, machine: &mut Machine, console: &mut dyn Console) -> Round {
        self.rounds += 1;
        round(machine, self.span, &mut Recorder { console, input: &mut self.input })
    }

    /// Does again to `machine` what the step did.
    pub fn replay(
        &self,
        machine: &mut Machine,
        step: Step,
        console: &mut dyn Console,
    ) -> Result<(), Box<Outcome>> {
        self.start(machine, step);
        let mut player = Player { console, input: self.input.iter() };
        for _ in 0..self.rounds {
            match round(machine, step.span, &mut player) {
                Round::Result(_) | Round::Ended(Status::Finished | Status::Failed(_)) => {}
                Round::Ended(status) => return Err(Box::new(Outcome::Stopped(status))),
                Round::Interrupted => return Err(Box::new(Outcome::Interrupted)),
            }
        }
        Ok(())
    }

    fn start(&self, machine: &mut Machine, step: Step) {
        // An expression is compiled as a value, but only an `Execute` goes on after its first result.
        let purpose = if self.is_search { Purpose::Execute } else { step.purpose };
        machine.take_up(Step { purpose, ..step }, self.is_search);
    }
}

fn round(machine: &mut Machine, span: Span, console: &mut dyn Console) -> Round {
    loop {
        match machine.run(console, SLICE) {
            Status::Paused | Status::NeedsInput => {}
            status => return Round::Ended(status),
        }
        if let Some(value) = machine.take_result(span) {
            return Round::Result(value);
        }
        if console.is_interrupted() {
            return Round::Interrupted;
        }
    }
}

/// Notes the input as it goes by.
struct Recorder<'run> {
    console: &'run mut dyn Console,
    input: &'run mut Vec<Input>,
}

impl Host for Recorder<'_> {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.console.read_file(path)
    }

    fn write_output(&mut self, text: &str) -> io::Result<()> {
        self.console.write_output(text)
    }

    fn read_input(&mut self) -> Input {
        let input = self.console.read_input();
        self.input.extend((input != Input::Pending).then(|| input.clone()));
        input
    }
}

impl Console for Recorder<'_> {
    fn is_interrupted(&mut self) -> bool {
        self.console.is_interrupted()
    }
}

/// Gives the noted input again, and drops the output.
struct Player<'run> {
    console: &'run mut dyn Console,
    input: std::slice::Iter<'run, Input>,
}

impl Host for Player<'_> {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.console.read_file(path)
    }

    fn read_input(&mut self) -> Input {
        self.input.next().cloned().unwrap_or(Input::End)
    }
}

impl Console for Player<'_> {
    fn is_interrupted(&mut self) -> bool {
        self.console.is_interrupted()
    }
}
