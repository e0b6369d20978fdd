//! What a thread does besides choosing: it prints, and changes boxes, hash tables and unknowns.

use std::collections::VecDeque;

use super::boxes::boxes_in;
use super::{Detail, EventKind, Watched};
use crate::ir::Tracing;
use crate::limits::MAX_TRACED_BOXES;
use crate::runtime::{Position, Runtime};
use crate::value::{Value, hash_table};

/// How much of what one statement prints is kept, in bytes.
const LONGEST_OUTPUT: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Effects {
    /// When a nonshared box was last assigned.
    pub assigned_time: u64,
    /// What the statement that is printing has printed.
    output: Option<String>,
    /// The shared boxes and tables that were made since the latest choice, and when. A plain `Var` is shared,
    /// but to change one of these leaves nothing behind for other threads.
    new_boxes: VecDeque<(Value, u64)>,
}

impl Effects {
    pub fn roots(&mut self) -> impl Iterator<Item = &mut Value> {
        self.new_boxes.iter_mut().map(|(value, _)| value)
    }

    pub fn forget_new_boxes(&mut self, since: u64) {
        while self.new_boxes.back().is_some_and(|&(_, time)| time > since) {
            self.new_boxes.pop_back();
        }
    }
}

impl Runtime {
    pub(in crate::runtime) fn trace_output(&mut self, text: &str) {
        if self.code().data.tracing > Tracing::Off && !text.is_empty() {
            let output = self.tracer.effects.output.get_or_insert_default();
            if self.tracer.detail > Detail::Shape && output.len() < LONGEST_OUTPUT {
                *output += text;
            }
        }
    }

    pub(super) fn note_output(&mut self, at: Position) {
        let Some(text) = self.tracer.effects.output.take() else { return };
        self.tracer.thread.has_printed = true;
        if !self.tracer.tells() {
            return;
        }
        let span = self.user_span(at);
        self.announce_resumption(span);
        let is_told = self.tracer.admits_event();
        self.record(span, if is_told { EventKind::Printed(text) } else { EventKind::PrintedUnseen(text) });
    }

    pub(super) fn note_new_boxes(&mut self, value: Value) {
        let members = boxes_in(self, value).map(|(_, _, members)| members).unwrap_or_default();
        let new_boxes = &mut self.tracer.effects.new_boxes;
        new_boxes.extend(members.into_iter().map(|it| (it, self.tracer.time)));
        new_boxes.drain(..new_boxes.len().saturating_sub(MAX_TRACED_BOXES));
    }

    pub(super) fn note_assignment(&mut self, target: Value, old: Value, is_count: bool, at: Position) {
        let is_librarys_own = self.heap.is_librarys_box(target);
        if !target.is_shared() {
            self.note_undoable_change(at);
        } else if !is_librarys_own {
            self.note_lasting_change(target, is_count, at);
        }
        if (!is_librarys_own || self.caption(old).is_some()) && self.tracer.admits_change() {
            let span = self.user_span(at);
            let name = (!is_librarys_own).then(|| self.program.excerpt(span));
            if let Some(number) = self.number_to_show(target, name, span) {
                self.show_assignment(number, old, span);
            }
        }
    }

    /// The operands are a hash table, a key, and its new value if it has one.
    pub(super) fn note_table_change(&mut self, watched: Watched) {
        let (table, is_library) = (self.operand(watched, 0), watched.point.is_librarys);
        let (own, at) = (watched.point.span, watched.at);
        if !hash_table::is_shared(&self.heap, table) {
            self.note_undoable_change(at);
        } else if !is_library {
            self.note_lasting_change(table, false, at);
        }
        if !is_library
            && self.tracer.admits_change()
            && let Some(number) = self.number_to_show(table, Some("a hash table".into()), own)
        {
            let [operands, _] = self.operands(watched);
            let (key, value) = (self.glimpse(operands[1]), operands.get(2).map(|&it| self.glimpse(it)));
            self.show_table_change(number, key, value, own);
        }
    }

    fn note_undoable_change(&mut self, at: Position) {
        if !self.is_in_probe(at) {
            self.tracer.effects.assigned_time = self.tracer.time;
        }
    }

    fn note_lasting_change(&mut self, target: Value, is_count: bool, at: Position) {
        let mut new_boxes = self.tracer.effects.new_boxes.iter().rev();
        if self.tracer.detail == Detail::Texts && !new_boxes.any(|&(it, _)| it == target) {
            self.record(self.user_span(at), EventKind::Stored { is_count });
        }
    }
}
