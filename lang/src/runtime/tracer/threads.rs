//! Follows the running thread: its choices, its end, and the fork at which the next takes over.
//!
//! A thread's place in the search is stored in the program's own frames, as a tuple made at each
//! fork. So backtracking brings it back, and the tracer needs no stack of its own.

use super::{Event, EventKind, Results};
use crate::bytecode::Bytecode;
use crate::ir::Return;
use crate::runtime::{Position, Runtime};
use crate::source::Span;
use crate::value::{Kind, Value};

/// The size of the tuple that [`Runtime::place_in_search`] makes.
pub const PLACE_WORDS: u64 = 7;

#[derive(Clone, Copy, Default)]
pub struct Thread {
    /// The time of its latest choice, which tells it from other threads.
    pub chosen: u64,
    pub depth: usize,
    pub level: usize,
    /// The frame in which the library has forked for a result that it has not given yet, or 0.
    pub library_fork: u32,
    pub is_trying_case: bool,
    pub is_in_focus: bool,
    /// Whether its latest level is a `[: :]` of the library's.
    is_in_library_collection: bool,
}

impl Thread {
    pub fn first(time: u64, is_value: bool) -> Self {
        Self { chosen: time, level: 1 + usize::from(is_value), is_in_focus: true, ..Self::default() }
    }

    /// Collections that the library nests are one to the user, who sees only the call.
    pub fn enter_collection(&mut self, is_library: bool) {
        self.level += usize::from(!(is_library && self.is_in_library_collection));
        self.is_in_library_collection = is_library;
    }
}

impl Runtime {
    pub(super) fn place_in_search(&mut self) -> Value {
        let it = self.tracer.thread;
        let flags = u64::from(it.is_trying_case)
            | u64::from(it.is_in_focus) << 1
            | u64::from(it.is_in_library_collection) << 2;
        let numbers =
            [it.chosen, it.depth as u64, it.level as u64, it.library_fork.into(), flags, self.tracer.time];
        self.heap.object(Kind::Tuple, 0, numbers.map(|number| Value(number << 1)))
    }

    /// A thread as it was at a fork, and the time of the fork.
    pub(super) fn unpack(&self, place: Value) -> (Thread, u64) {
        let [chosen, depth, level, library_fork, flags, time] =
            std::array::from_fn(|index| self.heap.field(place, index).0 >> 1);
        let thread = Thread {
            chosen,
            depth: depth as usize,
            level: level as usize,
            library_fork: library_fork as u32,
            is_trying_case: flags & 1 != 0,
            is_in_focus: flags & 2 != 0,
            is_in_library_collection: flags & 4 != 0,
        };
        (thread, time)
    }

    pub(super) fn choose(&mut self, span: Span, text: impl FnOnce(&Self) -> String) {
        if !self.tracer.has_ended {
            self.count(span, EventKind::Forked);
        }
        let is_wanted = self.tracer.wants_node();
        if is_wanted {
            self.wake(span);
            self.announce_resumption(span);
            let text = if self.tracer.wants_texts() { text(self) } else { String::new() };
            self.record(span, EventKind::Chose(text));
        }
        let Thread { depth, level, .. } = self.tracer.thread;
        let chosen = self.tracer.time;
        self.tracer.thread = Thread {
            chosen,
            depth: depth + 1,
            level: level + 1,
            is_in_focus: is_wanted,
            ..Thread::default()
        };
        (self.tracer.latest_node, self.tracer.has_ended) = (chosen, false);
        self.tracer.effects.forget_new_boxes(0);
    }

    pub(super) fn resume(&mut self, place: Value, to: Return, span: Span, at: Position) {
        let (thread, fork_time) = self.unpack(place);
        let is_way = to == Return::NextWay && !thread.is_trying_case && !self.is_in_probe(at);
        self.tracer.backtracking.ways += u64::from(is_way);
        if to == Return::NextWay && fork_time + 1 == self.tracer.time {
            return; // This is the fork's first way.
        }
        self.tracer.backtracking.restore |= self.tracer.effects.assigned_time > fork_time;
        self.tracer.effects.forget_new_boxes(fork_time);
        self.tracer.boxes.go_back_to(fork_time);
        if to == Return::NextCase || thread.is_trying_case {
            self.tracer.thread = thread;
            return;
        }

        let is_own = !self.program.is_library(span.file);
        let is_same_thread = !self.tracer.has_ended && thread.chosen == self.tracer.thread.chosen;
        let has_only_result = std::mem::take(&mut self.tracer.has_only_result);
        if !is_same_thread {
            self.note_failure();
        } else if !has_only_result {
            self.note_caught_failure(is_own.then_some(to));
        }
        self.tracer.thread = thread;
        // The end of a collection is still a part of it.
        if let Return::EndOfCollection | Return::EndOfCall = to {
            self.tracer.thread.enter_collection(!is_own);
        }
        if !is_same_thread {
            self.count(self.tracer.entry, EventKind::BackedUp);
        }
        match to {
            Return::Else | Return::EndOfCall if is_own => {
                if !is_same_thread {
                    self.report(span, EventKind::WentOn { after: to, fork_time });
                }
            }
            _ if self.tracer.thread.level > thread.level => {
                self.end_collection(fork_time, at);
                self.tracer.thread = thread;
            }
            _ => self.tracer.thread = thread,
        }
    }

    fn end_collection(&mut self, fork_time: u64, at: Position) {
        if self.tracer.latest_node > fork_time && self.tracer.wants_node() {
            let span = self.user_span(at);
            self.wake(span);
            self.report(span, EventKind::WentOn { after: Return::EndOfCollection, fork_time });
        }
        self.tracer.has_ended = false;
    }

    /// Reports that the running thread has failed, unless it had ended already.
    pub(super) fn note_failure(&mut self) {
        let failing = self.tracer.failing.take();
        if !std::mem::replace(&mut self.tracer.has_ended, true)
            && (self.tracer.thread.is_in_focus || self.tracer.focus.is_none())
        {
            let failure = failing.unwrap_or_else(|| self.latest_failure());
            self.wake(failure.span);
            self.tracer.events.push(Event { time: self.tracer.time, ..failure });
        }
    }

    /// `to` is None if it was the library that caught it. Its own failures are then none of the user's business.
    fn note_caught_failure(&mut self, to: Option<Return>) {
        let failing = self.tracer.failing.take();
        let is_told = failing.is_some() || to.is_some_and(|to| to != Return::NextWay);
        if !is_told || !self.tracer.admits_event() {
            return;
        }
        let mut failure = failing.unwrap_or_else(|| self.latest_failure());
        if let EventKind::Failed { values, .. } = failure.kind {
            failure.kind = EventKind::Caught { values, by_try: to == Some(Return::Else) };
        }
        self.tracer.events.push(failure);
    }

    /// A failure that no watch has announced.
    fn latest_failure(&self) -> Event {
        let failed = EventKind::Failed { values: Vec::new(), is_for_more: false };
        self.event(self.user_span(self.last_failure), failed)
    }

    /// `result` is for the collection or remembered call that started at `place`.
    pub(super) fn note_result(&mut self, result: Value, place: Value, shows_only_result: bool, at: Position) {
        let has_chosen = self.unpack(place).0.chosen != self.tracer.thread.chosen;
        if !has_chosen && !shows_only_result {
            self.tracer.has_only_result = true;
            return;
        }
        let span = self.user_span(at);
        if has_chosen {
            self.wake(span);
        }
        self.tracer.latest_node = self.tracer.time;
        self.end_thread(span, EventKind::Succeeded(Some(self.glimpse(result))));
    }

    pub(super) fn end_thread(&mut self, span: Span, kind: EventKind) {
        self.report(span, kind);
        self.tracer.has_ended = true;
    }

    pub(super) fn note_recall(&mut self, function: u32, operands: &[Value], is_new: bool, span: Span) {
        // A call that was worked out is still at the level of its gathering.
        self.tracer.thread.level += usize::from(!is_new);
        if self.tracer.wants_node() {
            self.wake(span);
            let (key, list) = (operands[0], operands[1]);
            let call = if self.tracer.wants_texts() { self.call_text(function, key) } else { String::new() };
            let results = match Vec::from_iter(self.heap.members(list).take(2))[..] {
                [] => Results::None,
                [only] => Results::One(self.glimpse(only)),
                _ => Results::Several(self.glimpse(list)),
            };
            self.report(span, EventKind::Recalled { call, results, is_new });
        }
        self.tracer.thread.level -= 1;
        self.tracer.latest_node = self.tracer.time;
    }

    /// The choice points from number `first` on are about to go.
    pub(super) fn note_dropped_threads(&mut self, first: usize, span: Span) {
        let waiting =
            self.choices[first..].iter().filter(|it| it.resume.address != Bytecode::DISARMED).count();
        if waiting > 0 {
            self.report(span, EventKind::Dropped(waiting));
        }
    }
}
