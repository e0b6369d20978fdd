//! Showing a search: a trace, statistics, and why nothing was found.
//!
//! Each reads the events of a program that was compiled with [`Options::traced`](crate::Options).
//! A run depends on nothing but its input, so it can be played again to be looked at.

mod explanation;
mod statistics;
mod trace;

use std::io;
use std::path::Path;

pub use explanation::explain_failure;
pub use statistics::statistics;
pub use trace::Trace;

pub use crate::source::Span;
pub use crate::vm::{Change, Event, EventKind};
use crate::{Host, Input, Machine, Status};

/// Events are taken after this many steps, so that they do not pile up.
const STEPS_PER_BATCH: u64 = 1000;

/// Runs until the machine stops, or with None until `observe` has had enough.
pub fn follow(
    machine: &mut Machine,
    host: &mut dyn Host,
    mut observe: impl FnMut(Event) -> bool,
) -> Option<Status> {
    loop {
        let status = machine.run(host, STEPS_PER_BATCH);
        if !machine.take_events().into_iter().all(&mut observe) {
            return None;
        }
        if !matches!(status, Status::Paused) {
            return Some(status);
        }
    }
}

/// A host with recorded input, and no output.
struct Replay<'run>(&'run [u8]);

impl Host for Replay<'_> {
    fn read_file(&mut self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn read_input(&mut self) -> Input {
        if self.0.is_empty() { Input::End } else { Input::Bytes(std::mem::take(&mut self.0).to_vec()) }
    }
}

/// "i = 1, j = 2".
fn list_values(values: &[(String, String)]) -> String {
    values.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

/// An event as a few words, or None for one that only serves the page.
pub fn describe(event: &Event, program: &crate::Program) -> Option<String> {
    use crate::ir::Return;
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
        EventKind::Changed { name, content, change, .. } => match change {
            Change::Assigned => format!("`{name}` set to `{content}`"),
            Change::Restored => format!("`{name}` restored to `{content}`"),
            Change::Kept => format!("`{name}` kept at `{content}`"),
        },
        EventKind::Forked | EventKind::Named { .. } | EventKind::Forgotten(_) => return None,
    })
}
