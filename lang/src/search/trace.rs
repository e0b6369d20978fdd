//! The search as lines of text, indented by depth.

use std::fmt::Write;

use super::describe;
use crate::Machine;
use crate::runtime::tracer::{Change, Detail, EventKind};
use crate::wording::printable_line;

/// Deeper lines are indented no further, and say their depth instead.
const DEEPEST_INDENT: usize = 30;

/// Turns a traced machine's events into lines, as it runs.
pub struct Trace {
    deepest: usize,
    lines_left: u64,
}

impl Trace {
    /// Leaves out what happens after more than `deepest` choices, and ends after `most_lines`.
    pub fn new(deepest: Option<usize>, most_lines: Option<u64>) -> Self {
        Self { deepest: deepest.unwrap_or(usize::MAX), lines_left: most_lines.unwrap_or(u64::MAX) }
    }

    /// Whether it has given all the lines that it may.
    pub fn has_ended(&self) -> bool {
        self.lines_left == 0
    }

    /// The lines for what has happened since the last call.
    pub fn lines(&mut self, machine: &mut Machine) -> String {
        let (events, program) =
            (std::mem::take(&mut machine.runtime.tracer.events), &machine.runtime.program);
        let mut lines = String::new();
        for event in events {
            // A choice, and the way back to it, count toward its own depth. Output is there to be seen already.
            let depth = event.depth
                + usize::from(matches!(
                    event.kind,
                    EventKind::Chose(_)
                        | EventKind::Resumed
                        | EventKind::Changed { change: Change::Restored | Change::Kept, .. }
                ));
            let is_shown =
                depth <= self.deepest && !self.has_ended() && !matches!(event.kind, EventKind::Printed(_));
            let Some(text) = is_shown.then(|| describe(&event, program)).flatten() else { continue };
            let indent = "  ".repeat(event.depth.min(DEEPEST_INDENT));
            let depth =
                if event.depth > DEEPEST_INDENT { format!("[{}] ", event.depth) } else { String::new() };
            let (path, line) = program.line_of(event.span);
            let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
            let _ = writeln!(lines, "{}", printable_line(&format!("{file}:{line:<4} {indent}{depth}{text}")));
            self.lines_left -= 1;
            if self.has_ended() {
                lines += "(the trace is cut here, and the run goes on)\n";
            }
        }
        if self.has_ended() {
            machine.runtime.tracer.detail = Detail::Counts;
        }
        lines
    }
}
