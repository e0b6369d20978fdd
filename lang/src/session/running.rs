//! Runs the steps of an entry, and looks for Ctrl-C meanwhile.

use std::io;

use super::{Console, Outcome, Step};
use crate::driver::{Examples, drive};
use crate::source::Span;
use crate::world::Streams;
use crate::{Input, Machine, Status};

/// How many steps of the machine pass between looks at whether to stop.
const SLICE: u64 = 200_000;

/// Runs `step` until its first thread gets through.
pub fn run_once(machine: &mut Machine, step: Step, console: &mut dyn Console) -> Result<(), Box<Outcome>> {
    machine.take_up(step, false);
    finished(drive(machine, &mut Attended(console), SLICE, |_, it| !it.0.is_interrupted()))
}

/// Runs the examples up to the first that does not hold.
pub fn run_examples(mut examples: Examples, console: &mut dyn Console) -> Result<(), Box<Outcome>> {
    let mut streams = Attended(console);
    std::iter::from_fn(|| examples.drive_next(&mut streams, SLICE, |_, it| !it.0.is_interrupted()))
        .try_for_each(finished)
}

/// Runs to the next result of the expression at `span`, and gives its text.
pub fn next_result(
    machine: &mut Machine,
    span: Span,
    console: &mut dyn Console,
) -> Result<String, Box<Outcome>> {
    let mut result = None;
    let status = drive(machine, &mut Attended(console), SLICE, |machine, it| {
        result = machine.take_result(span);
        result.is_none() && !it.0.is_interrupted()
    });
    result.filter(|_| status.can_go_on()).ok_or_else(|| stopped(status))
}

fn finished(status: Status) -> Result<(), Box<Outcome>> {
    if let Status::Finished = status { Ok(()) } else { Err(stopped(status)) }
}

fn stopped(status: Status) -> Box<Outcome> {
    Box::new(if status.can_go_on() { Outcome::Interrupted } else { Outcome::Stopped(status) })
}

/// The driver needs streams of a known size.
struct Attended<'run>(&'run mut dyn Console);

impl Streams for Attended<'_> {
    fn write_output(&mut self, text: &str) -> io::Result<()> {
        self.0.write_output(text)
    }

    fn read_input(&mut self) -> Input {
        self.0.read_input()
    }
}
