//! Makes events of what `threads` has found out. A run that only counts never comes here.

use super::{Ending, Event, EventKind, Results, Values, Watched};
use crate::bytecode::Bytecode;
use crate::ir::{Return, Watch};
use crate::runtime::Runtime;
use crate::source::Span;
use crate::value::Value;

/// What is known of a failing test only before it fails.
#[derive(Clone, Default)]
pub struct Failing {
    values: Values,
    scope: Option<Values>,
    is_for_more: bool,
}

impl Runtime {
    /// True if the choice is in focus.
    #[inline(never)]
    pub(super) fn tell_choice(&mut self, watched: Watched) -> bool {
        let is_wanted = self.tracer.wants_node();
        if is_wanted {
            let span = self.user_span(watched.at);
            self.wake(span);
            self.announce_resumption(span);
            let text = if self.tracer.wants_texts() { self.choice_text(watched) } else { String::new() };
            self.record(span, EventKind::Chose(text));
        }
        (self.tracer.latest_node, self.tracer.owes_resumption) = (self.tracer.time, false);
        self.tracer.effects.forget_new_boxes(0);
        is_wanted
    }

    /// The thread is what it was at the fork.
    #[inline(never)]
    pub(super) fn tell_return(&mut self, watched: Watched, to: Return, fork_time: u64, is_same_thread: bool) {
        let (thread, is_own, span) = (self.tracer.thread, !watched.point.is_librarys, watched.point.span);
        // The end of a collection is still a part of it.
        if let Return::EndOfCollection | Return::EndOfCall = to {
            self.tracer.thread.enter_collection(!is_own);
        }
        // A choice says as much itself.
        let choice_follows = is_own && matches!(watched.point.watch, Watch::Member(_));
        if !is_same_thread && !choice_follows && self.tracer.focus.is_none() {
            self.record(span, EventKind::BackedUp);
        }
        if is_own && matches!(to, Return::Else | Return::EndOfCall) {
            if !is_same_thread {
                self.report(span, EventKind::WentOn { after: to, fork_time });
            }
        } else if self.tracer.thread.level > thread.level {
            if self.tracer.latest_node > fork_time && self.tracer.wants_node() {
                let span = self.user_span(watched.at);
                self.wake(span);
                self.report(span, EventKind::WentOn { after: Return::EndOfCollection, fork_time });
            }
            self.tracer.owes_resumption = false;
        }
        self.tracer.thread = thread;
    }

    pub(super) fn note_failing_test(&mut self, watched: Watched, names: &[String], is_for_more: bool) {
        if self.tracer.tells() && self.tracer.thread.is_in_focus {
            self.announce_resumption(watched.point.span);
            let values = match self.tracer.wants_texts() {
                true => self.tested_values(names, &self.operands(watched)[0]),
                false => Values::new(),
            };
            self.tracer.failing = Some(Failing { values, scope: None, is_for_more });
        }
    }

    /// With no ending, the thread had ended before it failed.
    #[inline(never)]
    pub(super) fn tell_failure(&mut self, ending: Option<Ending>) {
        let Failing { values, scope, is_for_more } = self.tracer.failing.take().unwrap_or_default();
        (self.tracer.owes_resumption, self.tracer.has_only_result) = (true, false);
        if let Some(ending) = ending.filter(|_| self.tracer.thread.is_in_focus) {
            let span = self.span_of(ending.place() as u32);
            self.wake(span);
            self.tracer
                .events
                .push(Event { scope, ..self.event(span, EventKind::Failed { ending, values, is_for_more }) });
        }
    }

    #[inline(always)]
    pub(super) fn note_caught_failure(&mut self, watched: Watched, to: Return) {
        if self.tracer.tells() {
            self.tell_caught_failure((!watched.point.is_librarys).then_some(to));
        }
    }

    /// `to` is None if it was the library that caught it. Its own failures are then none of the user's business.
    #[inline(never)]
    fn tell_caught_failure(&mut self, to: Option<Return>) {
        let failing = self.tracer.failing.take();
        let is_told = failing.is_some() || to.is_some_and(|to| to != Return::NextWay);
        if std::mem::take(&mut self.tracer.has_only_result) || !is_told {
            return;
        }
        self.counts_at(self.last_failure).caught += 1;
        if self.tracer.admits_event() {
            let Failing { values, scope, .. } = failing.unwrap_or_default();
            let kind = EventKind::Caught { values, by_try: to == Some(Return::Else) };
            self.tracer.events.push(Event { scope, ..self.event(self.user_span(self.last_failure), kind) });
        }
    }

    /// A thread that has made no choice in its `[: :]` has no node of its own, and may be one of a long row.
    pub(super) fn tell_success(&mut self, ending: Ending, result: Option<Value>, has_own_node: bool) {
        let span = self.span_of(ending.place() as u32);
        if has_own_node {
            self.wake(span);
        }
        self.report(span, EventKind::Succeeded { ending, result: result.map(|it| self.glimpse(it)) });
        self.tracer.owes_resumption = true;
    }

    /// A call is a level of the tree, whether it is worked out or not.
    pub(super) fn tell_recall(&mut self, watched: Watched, function: u32, is_new: bool) {
        self.tracer.thread.level += 1;
        if self.tracer.wants_node() {
            self.wake(watched.point.span);
            let (key, list) = (self.operand(watched, 0), self.operand(watched, 1));
            let call = if self.tracer.wants_texts() { self.call_text(function, key) } else { String::new() };
            let mut members = self.heap.members(list);
            let results = match [members.next(), members.next()] {
                [None, _] => Results::None,
                [Some(only), None] => Results::One(self.glimpse(only)),
                _ => Results::Several(self.glimpse(list)),
            };
            drop(members);
            self.report(watched.point.span, EventKind::Recalled { call, results, is_new });
        }
        self.tracer.thread.level -= 1;
        self.tracer.latest_node = self.tracer.time;
    }

    /// The choice points from number `first` on are about to go.
    pub(super) fn tell_dropped_threads(&mut self, first: usize, span: Span) {
        let waiting =
            self.choices[first..].iter().filter(|it| it.resume.address != Bytecode::DISARMED).count();
        if waiting > 0 && self.tracer.tells() {
            self.report(span, EventKind::Dropped(waiting));
        }
    }

    /// Gives the names in scope to the event that the watch has made, if it has made one after the `earlier` ones.
    pub(super) fn add_scope(&mut self, watched: Watched, earlier: usize) {
        let Watched { point, .. } = watched;
        let has_event = self.tracer.events[earlier..].last().is_some_and(|it| it.span == point.span);
        if !point.is_librarys && (has_event || self.tracer.failing.is_some()) {
            let scope = Some(self.scope(&point.scope, &self.operands(watched)[1]));
            match (&mut self.tracer.failing, self.tracer.events.last_mut()) {
                (Some(failing), _) => failing.scope = scope,
                (None, event) => event.into_iter().for_each(|event| event.scope = scope.clone()),
            }
        }
    }

    fn event(&self, span: Span, kind: EventKind) -> Event {
        let (thread, time) = (self.tracer.thread, self.tracer.time);
        Event { depth: thread.depth, level: thread.level, time, span, kind, scope: None }
    }

    /// Adds an event, whatever the focus.
    pub(super) fn record(&mut self, span: Span, kind: EventKind) {
        self.tracer.events.push(self.event(span, kind));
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
    pub(super) fn announce_resumption(&mut self, span: Span) {
        if std::mem::take(&mut self.tracer.owes_resumption) && self.tracer.wants_texts() {
            self.record(span, EventKind::Resumed);
        }
        if self.tracer.follows_boxes() {
            self.review_boxes(span);
        }
    }
}
