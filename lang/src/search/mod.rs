//! Showing a search: a trace, statistics, and why nothing was found.
//!
//! Each reads the events of a program that was compiled with [`Options::traced`](crate::Options).
//! A run depends on nothing but its input, so it can be played again to be looked at.

mod backtracking;
mod explanation;
mod statistics;
mod trace;

pub use backtracking::{Backtracking, backtracking};
pub use explanation::explain_failure;
pub use statistics::statistics;
pub use trace::Trace;

use crate::driver::drive;
use crate::ir::Return;
use crate::runtime::tracer::Detail;
pub use crate::runtime::tracer::{Change, Event, EventKind, Results};
pub use crate::source::Span;
use crate::world::{Buffers, Streams};
use crate::{Machine, Program, Settings, Status, Task};

/// Events are taken after this many steps, so that they do not pile up.
const STEPS_PER_BATCH: u64 = 1000;

/// Runs until the machine stops, or with None until `observe` has had enough.
pub fn follow(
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

/// "i = 1, j = 2".
fn list_values(values: &[(String, String)]) -> String {
    values.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

/// An event as a few words, or None for one that only serves the page.
pub fn describe(event: &Event, program: &Program) -> Option<String> {
    Some(match &event.kind {
        EventKind::Started { .. } => format!("started `{}`", program.excerpt(event.span)),
        EventKind::Chose { text, .. } => format!("chose `{text}`"),
        EventKind::WentOn { after: Return::Else, .. } => {
            "no thread got through the `Try`, so its `else` runs".into()
        }
        EventKind::WentOn { .. } => "every result is collected".into(),
        EventKind::Failed { values, .. } if values.is_empty() => {
            format!("failed at `{}`", program.excerpt(event.span))
        }
        EventKind::Failed { values, .. } => {
            format!("failed at `{}`, where {}", program.excerpt(event.span), list_values(values))
        }
        EventKind::Resumed { .. } => "resumed".into(),
        EventKind::Succeeded(Some(result)) => format!("collected `{result}`"),
        EventKind::Succeeded(None) => "got to the end".into(),
        EventKind::Printed(text) => format!("printed {:?}", &text[..text.floor_char_boundary(60)]),
        EventKind::Recalled { call, results, is_new } => {
            let verb = if *is_new { "worked out" } else { "recalled" };
            match results {
                Results::None => format!("{verb} `{call}`, which has no result"),
                Results::One(result) => format!("{verb} `{call}`, which is `{result}`"),
                Results::Several(results) => format!("{verb} `{call}`, whose results are `{results}`"),
            }
        }
        EventKind::Changed { name, content, change, .. } => match change {
            Change::Assigned => format!("`{name}` set to `{content}`"),
            Change::Restored => format!("`{name}` restored to `{content}`"),
            Change::Kept => format!("`{name}` kept at `{content}`"),
        },
        EventKind::Forked | EventKind::Named { .. } | EventKind::Forgotten(_) => return None,
    })
}
