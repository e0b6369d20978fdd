//! Running a step so that it can be run again to the same end.

use std::io;

use super::{Console, Outcome, Step};
use crate::driver::{Examples, drive};
use crate::ir::Purpose;
use crate::source::Span;
use crate::world::Streams;
use crate::{Input, Machine, Status};

/// How many steps of the machine pass between looks at whether to stop.
const SLICE: u64 = 200_000;

/// How a step ran.
#[derive(Clone, Default)]
pub struct Record {
    /// The step's span, which identifies it in every compilation of a session.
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
        round(machine, self.span, &mut Tape { console, side: Side::Recording(&mut self.input) })
    }

    /// Does again to `machine` what the step did.
    pub fn replay(
        &self,
        machine: &mut Machine,
        step: Step,
        console: &mut dyn Console,
    ) -> Result<(), Box<Outcome>> {
        self.start(machine, step);
        let mut player = Tape { console, side: Side::Playing(self.input.iter()) };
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
        // An expression is compiled as a value, but is run as an `Execute`, since only that can go on after a
        // first result.
        let purpose = if self.is_search { Purpose::Execute } else { step.purpose };
        machine.take_up(Step { purpose, ..step }, self.is_search);
    }
}

/// Runs the examples up to the first that does not hold.
pub fn run_examples(mut examples: Examples, console: &mut dyn Console) -> Result<(), Box<Outcome>> {
    let mut tape = Tape { console, side: Side::Recording(&mut Vec::new()) };
    while let Some(status) = examples.drive_next(&mut tape, SLICE, |_, tape| !tape.console.is_interrupted()) {
        match status {
            Status::Finished => {}
            status if status.can_go_on() => return Err(Box::new(Outcome::Interrupted)),
            status => return Err(Box::new(Outcome::Stopped(status))),
        }
    }
    Ok(())
}

/// Runs to the next result of the expression at `span`, or to the end.
fn round(machine: &mut Machine, span: Span, tape: &mut Tape) -> Round {
    let mut result = None;
    let status = drive(machine, tape, SLICE, |machine, tape| {
        result = machine.take_result(span);
        result.is_none() && !tape.console.is_interrupted()
    });
    if status.can_go_on() { result.map_or(Round::Interrupted, Round::Result) } else { Round::Ended(status) }
}

/// The console, with its input recorded or played back.
struct Tape<'run> {
    console: &'run mut dyn Console,
    side: Side<'run>,
}

enum Side<'run> {
    Recording(&'run mut Vec<Input>),
    /// The output has been seen already, so it is dropped.
    Playing(std::slice::Iter<'run, Input>),
}

impl Streams for Tape<'_> {
    fn write_output(&mut self, text: &str) -> io::Result<()> {
        if let Side::Recording(_) = self.side { self.console.write_output(text) } else { Ok(()) }
    }

    fn read_input(&mut self) -> Input {
        match &mut self.side {
            Side::Playing(recorded) => recorded.next().cloned().unwrap_or(Input::End),
            Side::Recording(recorded) => {
                let input = self.console.read_input();
                recorded.extend((input != Input::Pending).then(|| input.clone()));
                input
            }
        }
    }
}
