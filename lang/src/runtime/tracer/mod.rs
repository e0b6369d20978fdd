//! Follows a traced program by its watches. It keeps a [`Tally`], and unless that is all that is wanted, tells what
//! happens as one stream of events.
//!
//! A failure ends a thread only if it takes back a choice: one that a `Try` catches does not. The tracer learns
//! which it was at the `Resume` that follows. Forks inside the library are hidden, but for the guesses of `Label`.

mod boxes;
mod effects;
mod event;
mod focus;
mod shown;
mod tally;
mod telling;
mod texts;
mod threads;

pub use event::{Change, Event, EventKind, Holder, Results, Values};
pub use focus::{Detail, Focus};
pub use tally::{Counts, Ended, Ending, How, Tally};

use super::places::{PlaceId, Places};
use super::trap::Trap;
use super::{Position, Runtime};
use crate::bytecode::{Address, Slot};
use crate::ir::{Entry, Purpose, Return, Tracing, Watch, WatchPoint};
use crate::source::Span;
use crate::value::Value;
use crate::{FileId, Program};
use threads::{Fork, Thread};

#[derive(Clone, Default)]
pub struct Tracer {
    /// What has happened since they were last taken. Nothing, unless the program is traced.
    pub events: Vec<Event>,
    pub detail: Detail,
    pub focus: Option<Focus>,
    pub tally: Tally,
    pub backtracking: Backtracking,
    probe: Option<FileId>,
    /// The `Execute`, `Example` or top-level value that is running.
    entry: PlaceId,
    thread: Thread,
    /// The forks to which a thread may come back, by the heights of their choice points.
    forks: Vec<Fork>,
    /// Counts watches and entries.
    time: u64,
    /// The time of the latest choice, result or remembered call.
    latest_node: u64,
    /// A test that has failed. Only the next `Resume` shows whether that ends the thread.
    failing: Option<telling::Failing>,
    /// Whether a thread has ended, and the one that has taken over has done nothing yet.
    owes_resumption: bool,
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
    pub(super) fn new(program: &Program) -> Self {
        if program.code().data.tracing == Tracing::Off {
            return Self::default();
        }
        Self { tally: Tally::new(Places::of(program)), probe: program.sources().probe(), ..Self::default() }
    }

    /// The values that the collector must keep for the tracer.
    pub(super) fn roots(&mut self) -> impl Iterator<Item = &mut Value> {
        self.boxes.roots().chain(self.effects.roots())
    }
}

/// A watch that a thread has come to, and the slots of its operands.
#[derive(Clone, Copy)]
struct Watched<'code> {
    point: &'code WatchPoint,
    slots: &'code [Slot],
    at: Position,
}

impl Runtime {
    /// A search comes here for every thread, so the two commonest cases are inlined.
    #[inline(always)]
    pub fn watch(&mut self, point: &WatchPoint, slots: &[Slot], at: Position) -> Value {
        self.tracer.time += 1;
        match point.watch {
            Watch::Fork { is_for_case } => self.note_fork(is_for_case),
            Watch::Member(_) if self.count_next_member(Watched { point, slots, at }).is_some() => Value::UNIT,
            _ => self.watch_at_leisure(point, slots, at),
        }
    }

    #[inline(never)]
    fn watch_at_leisure(&mut self, point: &WatchPoint, slots: &[Slot], at: Position) -> Value {
        let watched = Watched { point, slots, at };
        if let Watch::CallingLibrary = point.watch {
            return self.note_library_call(at);
        }
        let earlier_events = self.tracer.events.len();
        self.act_on(watched);
        if self.tracer.wants_scope() && watched.point.watch.shows_scope() {
            self.add_scope(watched, earlier_events);
        }
        Value::UNIT
    }

    #[inline(always)]
    fn act_on(&mut self, watched: Watched) {
        let (Watched { point, at, .. }, own) = (watched, watched.point.span);
        let operand = |index| self.operand(watched, index);
        match point.watch {
            Watch::Fork { .. } | Watch::CallingLibrary | Watch::Called { .. } => {}
            Watch::Resume(to) => self.resume(watched, to),
            Watch::Member(_) => {
                self.resume(watched, Return::NextWay);
                self.note_way(watched);
            }
            Watch::Chose(_) => self.note_way(watched),
            Watch::TakeCase => self.take_case(operand(0)),
            Watch::Made => self.note_new_boxes(operand(0)),
            Watch::Assigned { is_count } => self.note_assignment(operand(0), operand(1), is_count, at),
            Watch::TableChanged => self.note_table_change(watched),
            Watch::Printed => self.note_output(at),
            _ if self.tracer.thread.is_trying_case => {}
            Watch::Collecting => self.tracer.thread.enter_collection(point.is_librarys),
            Watch::Collected | Watch::Gathered => self.note_result(watched),
            Watch::Guessed => self.choose(watched),
            Watch::LibraryResult(_) => self.note_library_result(watched),
            Watch::Passed => self.counts_at(at).passed += 1,
            Watch::Failing { ref names, is_for_more } => self.note_failing_test(watched, names, is_for_more),
            Watch::Dropping => self.tell_dropped_threads(operand(0).as_index(), own),
            Watch::Recalled { function, is_new } => self.note_recall(watched, function, is_new),
            Watch::Bound => self.name_boxes(operand(0), own),
        }
    }

    pub fn trace_start(&mut self, entry: Entry<Address>) {
        if self.code().data.tracing > Tracing::Off {
            let (tracer, is_value) = (&mut self.tracer, entry.purpose == Purpose::Value);
            tracer.time += 1;
            (tracer.thread, tracer.owes_resumption) = (Thread::first(is_value), false);
            tracer.entry = tracer.tally.places.of_entry(entry.span);
            if self.is_traced(entry) && self.tracer.tells() {
                self.wake(entry.span);
                self.record(entry.span, EventKind::Started { is_value });
            }
        }
    }

    pub fn trace_trap(&mut self, trap: &Trap, entry: Entry<Address>) {
        let how = match (trap, entry.purpose, self.tracer.thread.depth) {
            _ if !self.is_traced(entry) => return,
            (Trap::Exhausted, ..) => return self.note_failure(),
            (Trap::Halted, Purpose::Execute, 0) => How::FinishedWithNoChoice,
            (Trap::Halted, Purpose::Execute, _) => How::Finished,
            (Trap::Halted, Purpose::Value, 1..) => How::MadeValue,
            _ => return,
        };
        self.finish_thread(how);
    }

    /// The library's own top-level values are no part of the program's search.
    fn is_traced(&self, entry: Entry<Address>) -> bool {
        self.code().data.tracing > Tracing::Off && !self.program.is_library(entry.span.file)
    }

    #[inline(always)]
    fn operand(&self, watched: Watched, index: usize) -> Value {
        self.stack[(watched.at.frame + watched.slots[index]) as usize]
    }

    /// The watch's own operands, and then the values of the names in its scope.
    fn operands(&self, watched: Watched) -> [Vec<Value>; 2] {
        let own = watched.slots.len() - watched.point.scope.len();
        [0..own, own..watched.slots.len()]
            .map(|indices| indices.map(|it| self.operand(watched, it)).collect())
    }

    /// The innermost place in the user's code.
    #[inline(always)]
    fn place_at(&self, position: Position) -> PlaceId {
        self.tracer.tally.places.of_instruction(position).unwrap_or_else(|| self.place_of_caller(position))
    }

    /// A search of the library's may fail again and again at the end of a deep recursion. To go back through that each
    /// time would take quadratic time, so the call that started it is taken to be the place.
    #[inline(never)]
    fn place_of_caller(&self, position: Position) -> PlaceId {
        const MOST_FRAMES: usize = 16;
        let Tracer { tally, thread, entry, .. } = &self.tracer;
        let frames = self.callers(position).take(thread.library_call.map_or(usize::MAX, |_| MOST_FRAMES));
        let mut places = frames.filter_map(|it| tally.places.of_instruction(it));
        places.next().or(thread.library_call).unwrap_or(*entry)
    }

    fn span_of(&self, place: PlaceId) -> Span {
        self.tracer.tally.places.sites[place as usize].span
    }

    fn user_span(&self, position: Position) -> Span {
        self.span_of(self.place_at(position))
    }

    #[inline(always)]
    fn counts_at(&mut self, position: Position) -> &mut Counts {
        let place = self.place_at(position);
        &mut self.tracer.tally.counts[place as usize]
    }

    #[inline(always)]
    fn is_in_probe(&self, position: Position) -> bool {
        self.tracer.probe.is_some_and(|probe| self.user_span(position).file == probe)
    }
}
