//! Choice points and the trail, as every engine and the collector see them.
//!
//! Each assignment of a nonshared box goes on the trail, and the collector drops the entries that cannot matter.
//! Even a box that is younger than the newest choice point is trailed, since it can outlive the failure by getting
//! out through a `[: :]`.
//!
//! Failure normally frees all that the heap has gained since the choice point. But a shared box keeps what was
//! stored in it, so storing a pointer in one raises the heap's *floor*, below which failure frees nothing. A `[:
//! :]` gathers its results in a shared box.

use super::{Position, Runtime};
use crate::value::{ADDRESS, Value};

/// A choice point: where a waiting thread resumes, and how far to cut the heap and the trail back then.
#[derive(Clone, Copy)]
pub struct Choice {
    pub resume: Position,
    /// What is left to try: the rest of a list, or the latest and the last of a range.
    pub remaining: [Value; 2],
    pub heap_top: u32,
    pub trail_top: u32,
    /// The end of the frames that this and older choice points need.
    pub stack_top: u32,
}

/// What a nonshared box held before an assignment.
#[derive(Clone, Copy)]
pub struct TrailEntry {
    /// Where the box's content lies in the heap, in bytes.
    pub offset: u64,
    pub old_content: Value,
}

impl TrailEntry {
    #[inline(always)]
    pub fn new(target: Value, old_content: Value) -> Self {
        Self { offset: target.0 & ADDRESS, old_content }
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        (self.offset >> 3) as usize
    }
}

impl Runtime {
    /// Leaves a thread waiting at `resume`, whose frame ends at `frame_end`.
    pub fn push_choice(&mut self, resume: Position, frame_end: u32, remaining: [Value; 2]) {
        let stack_top = self.choices.last().map_or(frame_end, |older| older.stack_top.max(frame_end));
        let (heap_top, trail_top) = (self.heap.top() as u32, self.trail.len() as u32);
        self.choices.push(Choice { resume, remaining, heap_top, trail_top, stack_top });
    }

    /// What the instruction `Assign` does, for a built-in operation.
    #[inline]
    pub(super) fn assign(&mut self, target: Value, content: Value) {
        if target.is_shared() {
            return self.store(target.address(), content);
        }
        let old_content = std::mem::replace(&mut self.heap.words[target.address()], content);
        self.trail.push(TrailEntry::new(target, old_content));
    }

    /// Changes a word of the heap for good. Neither failure nor the collector then frees what it points to.
    #[inline]
    pub(super) fn store(&mut self, address: usize, value: Value) {
        if value.is_pointer() && value.address() >= self.floor {
            self.floor = self.heap.top();
        }
        let earlier = std::mem::replace(&mut self.heap.words[address], value);
        if self.generations.must_note(address, earlier, value) {
            self.generations.changed.push(address as u32);
        }
    }

    /// Notes that the old word at `address` is about to point to a young one. False if there is no room for that.
    #[inline(always)]
    pub fn note_change(&mut self, address: usize) -> bool {
        let changed = &mut self.generations.changed;
        let has_room = changed.len() < self.thresholds.changed && changed.len() != changed.capacity();
        if has_room {
            changed.push(address as u32);
        }
        has_room
    }

    /// Drops every waiting thread, so that what has been assigned stays.
    pub fn commit(&mut self) {
        self.position = None;
        self.choices.clear();
        // The trail will no longer say which old boxes hold young values.
        for address in self.trail.drain(..).map(TrailEntry::address) {
            if self.generations.must_note(address, Value::ZERO, self.heap.words[address]) {
                self.generations.changed.push(address as u32);
            }
        }
        self.open_calls.clear();
    }
}
