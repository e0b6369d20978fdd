//! Turns the watches of a traced program into one stream of events.
//!
//! A failure ends a thread only if it takes back a choice: one that a `Try` catches does not. The tracer learns
//! which it was at the `Resume` that follows. Forks inside the library are hidden, but for the guesses of `Label`.

mod boxes;
mod effects;
mod event;
mod focus;
mod shown;
mod texts;
mod threads;

pub use event::{Change, Event, EventKind, Holder, Results, Values};
pub use focus::{Detail, Focus};

use super::trap::{Outcome, Trap};
use super::{Position, Runtime};
use crate::bytecode::Address;
use crate::ir::{Entry, Purpose, Watch, WatchPoint};
use crate::source::Span;
use crate::value::Value;
use threads::Thread;

#[derive(Clone, Default)]
pub struct Tracer {
    /// What has happened since they were last taken. Nothing, unless the program is traced.
    pub events: Vec<Event>,
    pub detail: Detail,
    pub focus: Option<Focus>,
    pub backtracking: Backtracking,
    /// The `Execute`, `Example` or top-level value that is running.
    entry: Span,
    thread: Thread,
    /// Counts watches and entries.
    time: u64,
    /// The time of the latest choice, result or remembered call.
    latest_node: u64,
    /// A test that has failed. Only the next `Resume` shows whether that ends the thread.
    failing: Option<Event>,
    /// Whether a thread has ended, and no other has been seen to run since.
    has_ended: bool,
    /// Whether a result has just been gathered with no choice made. The failure that follows is not worth a word.
    has_only_result: bool,
    boxes: boxes::Boxes,
    effects: effects::Effects,
}

/// How much the program has searched. What a probe's own code does is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Backtracking {
    /// How many ways it has taken at forks, first ones too. A `Try` is no fork, nor is the trying of cases.
    pub ways: u64,
    /// Whether it has undone an assignment to a nonshared box.
    pub restore: bool,
}

impl Backtracking {
    pub fn covers(self, wanted: Self) -> bool {
        self.ways >= wanted.ways && self.restore >= wanted.restore
    }
}

impl Tracer {
    /// The values that the collector must keep for the tracer.
    pub(super) fn roots(&mut self) -> impl Iterator<Item = &mut Value> {
        self.boxes.roots().chain(self.effects.roots())
    }
}

impl Runtime {
    #[inline(never)]
    pub fn watch(&mut self, point: &WatchPoint, operands: &[Value], at: Position) -> Outcome {
        if let Watch::Fork = point.watch {
            self.reserve(threads::PLACE_WORDS)?;
            self.tracer.time += 1;
            return Ok(self.place_in_search());
        }
        if let Watch::Called { .. } = point.watch {
            return Ok(Value::UNIT);
        }
        self.tracer.time += 1;
        let (operands, in_scope) = operands.split_at(operands.len() - point.scope.len());
        let earlier_events = self.tracer.events.len();
        self.act_on(&point.watch, operands, point.span, at);

        let has_event = self.tracer.failing.is_some()
            || self.tracer.events[earlier_events..].last().is_some_and(|it| it.span == point.span);
        if has_event && point.watch.shows_scope() && self.tracer.wants_scope() {
            let scope =
                (!self.program.is_library(point.span.file)).then(|| self.scope(&point.scope, in_scope));
            if let Some(event) = self.tracer.failing.as_mut().or(self.tracer.events.last_mut()) {
                event.scope = scope;
            }
        }
        Ok(Value::UNIT)
    }

    fn act_on(&mut self, watch: &Watch, operands: &[Value], own: Span, at: Position) {
        let is_library = self.program.is_library(own.file);
        match *watch {
            Watch::Fork | Watch::Called { .. } => {}
            Watch::Resume(to) => self.resume(operands[0], to, own, at),
            Watch::BeginCase => self.tracer.thread.is_trying_case = true,
            Watch::TakeCase => self.tracer.thread = self.unpack(operands[0]).0,
            Watch::Made => self.note_new_boxes(operands[0]),
            Watch::Assigned { is_count } => self.note_assignment(operands[0], operands[1], is_count, at),
            Watch::TableChanged => self.note_table_change(operands, own, at),
            Watch::Printed => self.note_output(at),
            _ if self.tracer.thread.is_trying_case => {}
            Watch::Collecting => self.tracer.thread.enter_collection(is_library),
            Watch::Collected | Watch::Gathered => {
                let shows_only_result = matches!(watch, Watch::Collected) && !is_library;
                self.note_result(operands[0], operands[1], shows_only_result, at)
            }
            Watch::Chose(_) if is_library => self.tracer.thread.library_fork = at.frame,
            _ if is_library => {}
            // A fork in an older frame is one that the library made before it called the user's code.
            Watch::LibraryResult(_) if self.tracer.thread.library_fork <= at.frame => {}
            Watch::Chose(way) | Watch::LibraryResult(way) => {
                // What a procedure has chosen is not its result.
                let is_procedure = matches!(watch, Watch::LibraryResult(_)) && operands == [Value::UNIT];
                let value = operands.first().copied().filter(|_| !is_procedure);
                self.choose(own, |this| this.way_text(way, value, own))
            }
            Watch::Passed => self.count(own, EventKind::Passed),
            Watch::Failing { ref names, is_for_more } => {
                self.announce_resumption(own);
                let values = self.tested_values(names, operands);
                self.tracer.failing = Some(self.event(own, EventKind::Failed { values, is_for_more }));
            }
            Watch::Dropping => self.note_dropped_threads(operands[0].as_index(), own),
            Watch::Recalled { function, is_new } => self.note_recall(function, operands, is_new, own),
            Watch::Bound => self.name_boxes(operands[0], own),
        }
    }

    pub fn trace_start(&mut self, entry: Entry<Address>) {
        if self.is_traced(entry) {
            let is_value = entry.purpose == Purpose::Value;
            self.tracer.time += 1;
            self.tracer.thread = Thread::first(self.tracer.time, is_value);
            (self.tracer.entry, self.tracer.has_ended) = (entry.span, false);
            self.wake(entry.span);
            self.record(entry.span, EventKind::Started { is_value });
        }
    }

    pub fn trace_trap(&mut self, trap: &Trap, entry: Entry<Address>) {
        let has_searched = entry.purpose == Purpose::Value && self.tracer.thread.depth > 0;
        match trap {
            _ if !self.is_traced(entry) => {}
            Trap::Halted if entry.purpose == Purpose::Execute || has_searched => {
                self.wake(entry.span);
                self.end_thread(entry.span, EventKind::Succeeded(None))
            }
            Trap::Exhausted => self.note_failure(),
            _ => {}
        }
    }

    /// The library's own top-level values are no part of the program's search.
    fn is_traced(&self, entry: Entry<Address>) -> bool {
        self.code().data.is_traced && !self.program.is_library(entry.span.file)
    }

    /// The innermost place in the user's code.
    fn user_span(&self, position: Position) -> Span {
        let code = self.code();
        let sites = self
            .callers(position)
            .flat_map(|it| code.data.sites.chain(code.origins[it.address as usize].site));
        sites
            .map(|site| site.span)
            .find(|span| !self.program.is_library(span.file))
            .unwrap_or(self.tracer.entry)
    }

    fn is_in_probe(&self, position: Position) -> bool {
        self.program.sources().probe().is_some_and(|probe| self.user_span(position).file == probe)
    }

    fn event(&self, span: Span, kind: EventKind) -> Event {
        let Thread { depth, level, .. } = self.tracer.thread;
        Event { depth, level, time: self.tracer.time, span, kind, scope: None }
    }

    /// Adds an event, whatever the focus.
    fn record(&mut self, span: Span, kind: EventKind) {
        self.tracer.events.push(self.event(span, kind));
    }

    /// Adds an event that serves only for counting, which a run with a focus has done already.
    fn count(&mut self, span: Span, kind: EventKind) {
        if self.tracer.focus.is_none() {
            self.record(span, kind);
        }
    }

    /// Adds something that the running thread did, unless that is out of focus.
    fn report(&mut self, span: Span, kind: EventKind) {
        self.announce_resumption(span);
        if self.tracer.admits_event() {
            self.record(span, kind);
        }
    }

    /// A thread is only said to resume once it does something, since the library may go back
    /// several forks to find one that has a way left.
    fn announce_resumption(&mut self, span: Span) {
        if std::mem::take(&mut self.tracer.has_ended) && self.tracer.is_in_focus() {
            self.record(span, EventKind::Resumed);
        }
        if self.tracer.follows_boxes() {
            self.review_boxes(span);
        }
    }
}
