//! Showing a search: a trace, statistics, and why nothing was found.
//!
//! Each reads the events of a program that was compiled with [`Options::traced`](crate::Options).
//! A run depends on nothing but its input, so it can be played again to be looked at.

mod backtracking;
mod explanation;
mod statistics;
mod trace;
mod wording;

pub use backtracking::{Backtracking, backtracking};
pub use explanation::explain_failure;
pub use statistics::statistics;
pub use trace::Trace;
pub use wording::{describe, excerpt};

use crate::driver::drive;
pub use crate::ir::Return;
pub use crate::runtime::tracer::{Change, Event, EventKind, Holder, Results, Values};
use crate::runtime::tracer::{Detail, Focus};
pub use crate::source::Span;
use crate::world::{Buffers, Streams};
use crate::{Machine, Program, Settings, Status, Task};

/// Events are taken after this many steps, so that they do not pile up.
const STEPS_PER_BATCH: u64 = 1000;

/// Runs a traced program, and shows `observe` every event, with no texts.
pub fn survey(
    traced: &Program,
    settings: Settings,
    streams: &mut impl Streams,
    mut observe: impl FnMut(Event),
) -> Status {
    let mut machine = Machine::new(traced, Task::Execute, settings);
    machine.runtime.tracer.detail = Detail::Counts;
    drive(&mut machine, streams, STEPS_PER_BATCH, |machine, _| {
        machine.runtime.tracer.events.drain(..).for_each(&mut observe);
        true
    })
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

/// Runs a traced program again on the input that it had, and shows `observe` every event.
fn replay(
    traced: &Program,
    task: Task,
    settings: Settings,
    input: &[u8],
    detail: Detail,
    mut observe: impl FnMut(Event),
) -> Option<Status> {
    let mut machine = Machine::new(traced, task, settings);
    machine.runtime.tracer.detail = detail;
    follow(&mut machine, &mut Buffers::unheard(input), |event| {
        observe(event);
        true
    })
}
