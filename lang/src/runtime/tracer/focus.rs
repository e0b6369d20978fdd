//! How much the tracer tells, and of which parts of a search.

use super::{EventKind, Tracer};
use crate::limits::MAX_TREE_STEPS_IN_A_ROW;
use crate::runtime::Runtime;
use crate::source::Span;

/// How much the events tell. Texts and boxes take most of the time.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Detail {
    /// There are no events, only the tally.
    Counts,
    /// The events have no texts.
    Shape,
    Texts,
    #[default]
    Boxes,
}

/// The parts of a search to tell in full, which an earlier run of it has picked. The rest runs at the speed of counting.
#[derive(Clone)]
pub struct Focus {
    /// The times of the choices, and of the ends of the collections and remembered calls, that are still to come.
    /// The earliest is last.
    nodes: Vec<u64>,
    /// How many events there have been since the latest of these, or since the end of a thread.
    in_a_row: u64,
}

impl Focus {
    pub fn on(mut nodes: Vec<u64>) -> Self {
        nodes.sort_unstable_by_key(|&time| std::cmp::Reverse(time));
        Self { nodes, in_a_row: 0 }
    }
}

impl Tracer {
    #[inline(always)]
    pub(super) fn tells(&self) -> bool {
        self.detail > Detail::Counts
    }

    /// Whether to tell of a node of the tree that is made now.
    pub(super) fn wants_node(&mut self) -> bool {
        let Some(Focus { nodes, .. }) = &mut self.focus else { return true };
        while nodes.pop_if(|time| *time < self.time).is_some() {}
        nodes.last() == Some(&self.time)
    }

    pub(super) fn is_in_focus(&self) -> bool {
        self.focus.as_ref().is_none_or(|it| self.thread.is_in_focus && it.in_a_row <= MAX_TREE_STEPS_IN_A_ROW)
    }

    /// Counts one more event, and says whether to tell it.
    pub(super) fn admits_event(&mut self) -> bool {
        if let Some(focus) = self.focus.as_mut().filter(|_| self.thread.is_in_focus) {
            focus.in_a_row += 1;
        }
        self.is_in_focus()
    }

    pub(super) fn wants_texts(&self) -> bool {
        self.detail > Detail::Shape && self.is_in_focus()
    }

    pub(super) fn wants_scope(&self) -> bool {
        self.focus.is_some() && self.is_in_focus()
    }

    pub(super) fn follows_boxes(&self) -> bool {
        self.detail == Detail::Boxes && self.is_in_focus()
    }
}

impl Runtime {
    /// Before an event that is told however many came before it.
    pub(super) fn wake(&mut self, span: Span) {
        if let Some(focus) = self.tracer.focus.as_mut().filter(|_| self.tracer.thread.is_in_focus) {
            let skipped = std::mem::take(&mut focus.in_a_row).saturating_sub(MAX_TREE_STEPS_IN_A_ROW);
            if skipped > 0 {
                self.record(span, EventKind::Skipped(skipped));
            }
        }
    }
}
