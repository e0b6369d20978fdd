//! Turns the watches of a traced program into one stream of events.
//!
//! A thread's place in the search is stored in the program's own frames, as a tuple made at each
//! fork. So backtracking brings it back, and the tracer needs no stack of its own.

mod boxes;
mod event;

pub use event::{Change, Event, EventKind, Results};
use event::{Group, Layout, Node};

use super::trap::{Outcome, Trap};
use super::{Position, Runtime};
use crate::bytecode::Address;
use crate::ir::{Entry, Purpose, Return, Watch, Way};
use crate::source::Span;
use crate::value::{Kind, ShapeId, Value, hash_table};

/// How much of a value an event shows, in bytes.
const LONGEST_VALUE: usize = 60;
/// How much of what one statement prints is kept, in bytes.
const LONGEST_OUTPUT: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Tracer {
    /// What has happened since they were last taken. Nothing, unless the program is traced.
    pub events: Vec<Event>,
    pub detail: Detail,
    /// The `Execute`, `Example` or top-level value that is running.
    entry: Span,
    thread: Thread,
    node_count: usize,
    /// Counts watches, so that a fork's first way can be told from a return to it.
    time: u64,
    /// Whether a thread has ended, and no other has been seen to run since.
    has_failed: bool,
    /// The time of the fork that failure last went back to.
    resumed_time: u64,
    /// Whether a remembered call has just given a result with no choice made. Its end is then no backtracking to show.
    has_only_result: bool,
    /// What the statement that is printing has printed.
    output: String,
    pub(super) boxes: boxes::Boxes,
    pub backtracking: Backtracking,
    /// When a nonshared box was last assigned.
    assigned_time: u64,
}

/// What the program has done at least once. What a probe's own code does is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Backtracking {
    /// It went back to a fork, and took another way. A `Try` is no fork, nor is the trying of cases.
    pub fork: bool,
    /// It undid an assignment to a nonshared box.
    pub restore: bool,
}

impl Backtracking {
    pub fn covers(self, wanted: Self) -> bool {
        self.fork >= wanted.fork && self.restore >= wanted.restore
    }
}

/// How much the events tell. Texts and boxes take most of the time.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Detail {
    Counts,
    Texts,
    #[default]
    Boxes,
}

#[derive(Clone, Copy, Default)]
struct Thread {
    node: Node,
    depth: usize,
    is_trying_case: bool,
    /// Whether the library has forked for a result that it has not given yet.
    library_has_forked: bool,
}

impl Runtime {
    #[inline(never)]
    pub fn watch(&mut self, watch: &Watch, operands: &[Value], at: Position) -> Outcome {
        if let Watch::Fork = watch {
            self.reserve(7)?;
        }
        self.tracer.time += 1;
        let own = self
            .code()
            .data
            .sites
            .chain(self.code().origins[at.address as usize].site)
            .next()
            .unwrap_or_default()
            .span;
        let is_hidden = self.tracer.thread.is_trying_case || self.program.is_library(own.file);
        match *watch {
            Watch::Fork => return Ok(self.place_in_search()),
            Watch::Resume(to) => self.resume(operands[0], to, own, at),
            Watch::BeginCase => self.tracer.thread.is_trying_case = true,
            Watch::TakeCase => self.tracer.thread = self.unpack(operands[0]).0,
            Watch::Assigned => {
                if self.heap.header(operands[0]).is_kind(Kind::NonsharedBox) && !self.is_in_probe(at) {
                    self.tracer.assigned_time = self.tracer.time;
                }
                self.note_assignment(operands[0], at)
            }
            Watch::TableChanged => {
                if !hash_table::is_shared(&self.heap, operands[0]) && !self.is_in_probe(at) {
                    self.tracer.assigned_time = self.tracer.time;
                }
            }
            Watch::Printed if self.tracer.output.is_empty() => {}
            Watch::Printed => {
                let text = std::mem::take(&mut self.tracer.output);
                self.report(self.user_span(at), EventKind::Printed(text));
            }
            Watch::Chose(_) if is_hidden => self.tracer.thread.library_has_forked = true,
            _ if is_hidden => {}
            Watch::LibraryResult(_) if !self.tracer.thread.library_has_forked => {}
            // What a procedure such as `Label` has chosen is not its result.
            Watch::LibraryResult(way) if operands == [Value::UNIT] => self.choose(way, None, own),
            Watch::Chose(way) | Watch::LibraryResult(way) => self.choose(way, operands.first().copied(), own),
            Watch::Failing(ref names) => {
                let shown = names.iter().zip(operands).filter(|_| self.tracer.detail > Detail::Counts);
                let values = shown.filter_map(|(name, &value)| self.name_and_value(name, value)).collect();
                self.end_thread(own, EventKind::Failed { values, time: self.tracer.time });
            }
            Watch::Gathered if self.unpack(operands[1]).0.node == self.tracer.thread.node => {
                self.tracer.has_only_result = true
            }
            Watch::Recalled { function, is_new } => self.note_recall(function, operands, is_new, own),
            Watch::Collected | Watch::Gathered => {
                self.end_thread(own, EventKind::Succeeded(Some(self.glimpse(operands[0]))))
            }
            Watch::Bound => self.name_boxes(operands[0], own),
        }
        Ok(Value::UNIT)
    }

    pub fn trace_start(&mut self, entry: Entry<Address>) {
        // The library's own top-level values are no part of the program's search.
        if self.code().data.is_traced && !self.program.is_library(entry.span.file) {
            self.tracer.thread = Thread { node: self.tracer.node_count, ..Thread::default() };
            self.tracer.node_count += 1;
            (self.tracer.entry, self.tracer.has_failed) = (entry.span, false);
            self.record(entry.span, EventKind::Started { is_value: entry.purpose == Purpose::Value });
        }
    }

    pub fn trace_trap(&mut self, trap: &Trap, entry: Entry<Address>) {
        match trap {
            _ if !self.code().data.is_traced => {}
            Trap::Halted if entry.purpose == Purpose::Execute => {
                self.end_thread(entry.span, EventKind::Succeeded(None))
            }
            Trap::Exhausted => self.note_failure(),
            _ => {}
        }
    }

    pub(super) fn trace_output(&mut self, text: &str) {
        if self.code().data.is_traced
            && self.tracer.detail > Detail::Counts
            && self.tracer.output.len() < LONGEST_OUTPUT
        {
            self.tracer.output += text;
        }
    }

    /// Reports the latest failure, unless a watch has.
    fn note_failure(&mut self) {
        if !self.tracer.has_failed {
            let span = self.user_span(self.last_failure);
            self.end_thread(span, EventKind::Failed { values: Vec::new(), time: self.tracer.time });
        }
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

    /// A name and its value, as a failed test shows them. Nothing for a value that has no useful text.
    fn name_and_value(&self, name: &str, value: Value) -> Option<(String, String)> {
        let (name, value) = match self.heap.kind(value) {
            Some(Kind::SharedBox | Kind::NonsharedBox) => (format!("!{name}"), self.heap.field(value, 0)),
            _ => (name.to_owned(), value),
        };
        let is_opaque = self.show(value, ShapeId::UNKNOWN, LONGEST_VALUE, u64::MAX).is_opaque;
        (!is_opaque).then(|| (name, self.glimpse(value)))
    }

    fn place_in_search(&mut self) -> Value {
        let Thread { node, depth, is_trying_case, library_has_forked } = self.tracer.thread;
        let numbers =
            [node, depth, usize::from(is_trying_case), usize::from(library_has_forked)].map(Value::index);
        self.heap.object(Kind::Tuple, 0, numbers.into_iter().chain([Value(self.tracer.time << 1)]))
    }

    /// A thread as it was at a fork, and the time of the fork.
    fn unpack(&self, place: Value) -> (Thread, u64) {
        let [node, depth, is_trying_case, library_has_forked] =
            [0, 1, 2, 3].map(|it| self.heap.field(place, it).as_index());
        let thread = Thread {
            node,
            depth,
            is_trying_case: is_trying_case == 1,
            library_has_forked: library_has_forked == 1,
        };
        (thread, self.heap.field(place, 4).0 >> 1)
    }

    fn resume(&mut self, place: Value, to: Return, span: Span, at: Position) {
        let (thread, fork_time) = self.unpack(place);
        let is_first_way = to == Return::NextWay && fork_time + 1 == self.tracer.time;
        self.tracer.backtracking.restore |= self.tracer.assigned_time > fork_time;
        if is_first_way || to == Return::NextCase || thread.is_trying_case {
            self.tracer.thread = thread;
            return;
        }
        if std::mem::take(&mut self.tracer.has_only_result) {
            (self.tracer.thread, self.tracer.resumed_time) = (thread, fork_time);
            return self.review_boxes(span);
        }
        self.tracer.backtracking.fork |= to == Return::NextWay && !self.is_in_probe(at);
        self.note_failure();
        (self.tracer.thread, self.tracer.resumed_time) = (thread, fork_time);
        if to != Return::NextWay && !self.program.is_library(span.file) {
            self.start_node(span, |parent| EventKind::WentOn { parent, after: to, fork_time });
        }
    }

    fn choose(&mut self, way: Way, value: Option<Value>, span: Span) {
        let text = match (way, value) {
            _ if self.tracer.detail == Detail::Counts => String::new(),
            (Way::Value(Some(target)), Some(value)) => {
                format!("{} = {}", without_marks(&self.program.excerpt(target)), self.glimpse(value))
            }
            (Way::Split, Some(rest)) => format!("the split before {}", self.glimpse(rest)),
            (_, Some(value)) => self.glimpse(value),
            (_, None) => self.program.excerpt(span),
        };
        if !self.tracer.has_failed {
            self.record(span, EventKind::Forked);
        }
        self.start_node(span, |parent| EventKind::Chose { parent, text });
        self.tracer.thread.depth += 1;
        self.tracer.thread.library_has_forked = false;
    }

    fn note_recall(&mut self, function: u32, operands: &[Value], is_new: bool, span: Span) {
        let (key, list) = (operands[0], operands[1]);
        let call =
            if self.tracer.detail == Detail::Counts { String::new() } else { self.call_text(function, key) };
        let results = match Vec::from_iter(self.heap.members(list).take(2))[..] {
            [] => Results::None,
            [only] => Results::One(self.glimpse(only)),
            _ => Results::Several(self.glimpse(list)),
        };
        self.report(span, EventKind::Recalled { call, results, is_new });
    }

    fn start_node(&mut self, span: Span, event: impl FnOnce(Node) -> EventKind) {
        self.report(span, event(self.tracer.thread.node));
        self.tracer.thread.node = self.tracer.node_count;
        self.tracer.node_count += 1;
    }

    fn end_thread(&mut self, span: Span, kind: EventKind) {
        self.report(span, kind);
        self.tracer.has_failed = true;
    }

    /// Records that a running thread did something.
    fn report(&mut self, span: Span, kind: EventKind) {
        self.announce_resumption(span);
        self.record(span, kind);
    }

    /// A thread is only said to resume once it does something, since the library may go back
    /// several forks to find one that has a way left.
    fn announce_resumption(&mut self, span: Span) {
        if std::mem::take(&mut self.tracer.has_failed) {
            self.record(span, EventKind::Resumed { node: self.tracer.thread.node });
            self.review_boxes(span);
        }
    }

    fn record(&mut self, span: Span, kind: EventKind) {
        self.tracer.events.push(Event { depth: self.tracer.thread.depth, span, kind });
    }

    fn glimpse(&self, value: Value) -> String {
        if self.tracer.detail == Detail::Counts {
            String::new()
        } else {
            self.cut_short(value, ShapeId::UNKNOWN, LONGEST_VALUE)
        }
    }
}

/// A pattern with `x` for each `?x`.
fn without_marks(pattern: &str) -> String {
    let is_mark = |at: usize| pattern[at + 1..].starts_with(char::is_alphabetic);
    pattern.char_indices().filter(|&(at, it)| it != '?' || !is_mark(at)).map(|(_, it)| it).collect()
}
