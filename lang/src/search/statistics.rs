//! Counts of what a search did.

use std::cmp::Reverse;
use std::fmt::Write;

use super::{Counts, Span, Tally};
use crate::runtime::tracer::Detail;
use crate::wording::printable_line;
use crate::world::Buffers;
use crate::{Machine, Program, Settings, Status, Task};

/// How many places a list has.
pub(super) const LISTED_PLACES: usize = 5;

/// Plays a run again, and only counts.
pub fn count(traced: &Program, settings: Settings, input: &[u8]) -> (Status, Tally) {
    let mut machine = Machine::new(traced, Task::Execute, settings);
    machine.runtime.tracer.detail = Detail::Counts;
    (machine.run_slice(&mut Buffers::unheard(input), u64::MAX), machine.runtime.tracer.tally)
}

/// Plays a run again, and says how often it forked and where it failed.
pub fn statistics(traced: &Program, settings: Settings, input: &[u8]) -> String {
    let (status, tally) = count(traced, settings, input);
    let (forks, choices) = (tally.total(|it| it.forks), tally.total(|it| it.choices));
    let (failures, depth) = (tally.total(Counts::failed), tally.depth);
    let mut text =
        format!("forks:    {forks}\nchoices:  {choices}\nfailures: {failures}\ndepth:    {depth}\n");
    let (worked_out, recalled) = (tally.total(|it| it.calls), tally.total(|it| it.recalls));
    if worked_out > 0 {
        let _ = writeln!(text, "remembered calls: {worked_out} worked out, {recalled} recalled");
    }
    let mut places = Vec::from_iter(tally.places().map(|(span, counts)| (span, counts.failed())));
    places.sort_by_key(|&(span, times)| (Reverse(times), span));
    if failures > 0 {
        text += "most threads failed at:\n";
    }
    for (span, times) in places.into_iter().take(LISTED_PLACES).filter(|&(_, times)| times > 0) {
        text += &row(traced, &times.to_string(), span);
    }
    if let Status::LimitReached(..) | Status::MemoryRefused(_) = status {
        text += "(these counts stop where a limit was reached)\n";
    }
    text
}

/// A line of a list, with an amount, a place and its code.
pub(super) fn row(program: &Program, amount: &str, span: Span) -> String {
    let (file, line) = program.line_of(span);
    printable_line(&format!("{amount:>10}  {file}:{line}  {}", program.excerpt(span))) + "\n"
}
