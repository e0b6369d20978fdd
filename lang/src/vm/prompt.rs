//! Running one entry at a time, and its threads one result at a time, for the prompt.

use super::Machine;
use super::input::Reader;
use crate::bytecode::Address;
use crate::ir::Entry;
use crate::source::Span;
use crate::value::Value;

impl Machine {
    /// Drops the waiting threads and unread input, and makes `entry` all that there is to run.
    ///
    /// If `keeps_threads`, the run pauses at each result of an `Execute` instead of ending.
    pub(crate) fn take_up(&mut self, entry: Entry<Address>, keeps_threads: bool) {
        self.finish_entry();
        self.agenda = [entry].into();
        self.input = Reader::default();
        self.settings.all_threads = keeps_threads;
        self.settings.pauses_at_results = keeps_threads;
    }

    /// If the run has paused at a result, takes the string that was stored under the name at `name`.
    pub(crate) fn take_result(&mut self, name: Span) -> Option<String> {
        if !std::mem::take(&mut self.has_succeeded) {
            return None;
        }
        let global = self.code().data.globals.iter().position(|&(_, span)| span == name)?;
        // Backtracking frees the string, so the collector must not find it here.
        let text = std::mem::replace(&mut self.globals[global], Value::ABSENT);
        Some(self.heap.characters(text).collect())
    }

    pub(crate) fn has_waiting_threads(&self) -> bool {
        // The first choice point only catches the last failure.
        self.choices.len() > 1
    }
}
