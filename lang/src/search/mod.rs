//! Showing a search: a trace, statistics, and why nothing was found.
//!
//! Each follows a program that was compiled with some [`Tracing`]. A run depends on nothing but its input, so it can
//! be played again to be looked at.

mod backtracking;
mod explanation;
mod profile;
mod statistics;
mod trace;
mod wording;

pub use backtracking::{Backtracking, backtracking};
pub use explanation::explain_failure;
pub use profile::{start_profile, where_steps_went};
pub use statistics::{count, statistics};
pub use trace::Trace;
pub use wording::{Sentence, describe, excerpt};

use crate::driver::drive;
pub use crate::ir::{Return, Tracing};
pub use crate::runtime::tracer::{
    Change, Counts, Ended, Ending, Event, EventKind, Holder, How, Results, Tally, Values,
};
use crate::runtime::tracer::{Detail, Focus};
pub use crate::source::Span;
use crate::world::{Buffers, Streams};
use crate::{Machine, Program, Settings, Status, Task};

/// Events are taken after this many steps, so that they do not pile up.
const STEPS_PER_BATCH: u64 = 1000;

/// Runs a traced program, and shows `observe` every event, with no texts. It pauses soon after `most_choices`.
/// Gives its steps too.
pub fn survey(
    traced: &Program,
    settings: Settings,
    streams: &mut impl Streams,
    most_choices: u64,
    mut observe: impl FnMut(&Event),
) -> (Status, Tally, u64) {
    let (mut machine, mut choices) = (Machine::new(traced, Task::Execute, settings), 0);
    machine.runtime.tracer.detail = Detail::Shape;
    let status = drive(&mut machine, streams, STEPS_PER_BATCH, |machine, _| {
        for event in &machine.runtime.tracer.events {
            choices += u64::from(matches!(event.kind, EventKind::Chose(_)));
            observe(event);
        }
        machine.runtime.tracer.events.clear();
        choices < most_choices
    });
    let steps = machine.stats().steps;
    (status, machine.runtime.tracer.tally, steps)
}

/// Plays a surveyed run again until `observe` has had enough, and tells all that happens in some of its nodes.
/// A choice is given by its time, and a collection or a remembered call by the time of its end.
pub fn revisit(
    traced: &Program,
    settings: Settings,
    input: &[u8],
    nodes: Vec<u64>,
    observe: impl FnMut(Event) -> bool,
) {
    let mut machine = Machine::new(traced, Task::Execute, settings);
    machine.runtime.tracer.focus = Some(Focus::on(nodes));
    follow(&mut machine, &mut Buffers::unheard(input), observe);
}

/// Runs until the machine stops, or with None until `observe` has had enough.
fn follow(
    machine: &mut Machine,
    streams: &mut impl Streams,
    mut observe: impl FnMut(Event) -> bool,
) -> Option<Status> {
    let mut wants_more = true;
    let status = drive(machine, streams, STEPS_PER_BATCH, |machine, _| {
        wants_more = machine.runtime.tracer.events.drain(..).all(&mut observe);
        wants_more
    });
    wants_more.then_some(status)
}
