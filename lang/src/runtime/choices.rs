//! Choice points and the trail, as every engine and the collector see them.
//!
//! The trail holds the old content of a nonshared box once for each choice point. That goes even for a box that is
//! younger than the choice point, since such a box can outlive the failure by getting out through a `[: :]`.
//!
//! Failure normally frees all that the heap has gained since the choice point. But a shared box keeps what was
//! stored in it, so storing a pointer in one raises the heap's *floor*, below which failure frees nothing. A `[:
//! :]` gathers its results in a shared box.

use super::{Position, Runtime};
use crate::value::{Kind, Value};

/// A choice point: where a waiting thread resumes, and how far to cut the heap and the trail back then.
#[derive(Clone, Copy)]
pub struct Choice {
    pub resume: Position,
    /// What is left to try: the rest of a list, or the latest and the last of a range.
    pub remaining: [Value; 2],
    /// Tells this choice point from every other, so that a box is trailed once for it.
    pub stamp: Value,
    pub heap_top: u32,
    pub trail_top: u32,
    /// The end of the frames that this and older choice points need.
    pub stack_top: u32,
}

/// What a nonshared box held when the choice point below this entry was made.
#[derive(Clone, Copy)]
pub struct TrailEntry {
    pub target: Value,
    pub old_content: Value,
}

/// The fields of a nonshared box, counted from its header.
pub const CONTENT: usize = 1;
pub const STAMP: usize = 2;

impl Choice {
    /// The `number`th choice point of a run. `tops` are those of the heap, the trail and the stack.
    #[inline(always)]
    pub fn new(resume: Position, remaining: [Value; 2], number: u64, tops: [u32; 3]) -> Self {
        let [heap_top, trail_top, stack_top] = tops;
        Self { resume, remaining, stamp: Value(number << 1), heap_top, trail_top, stack_top }
    }
}

impl Runtime {
    /// Leaves a thread waiting at `resume`, whose frame ends at `frame_end`.
    pub fn push_choice(&mut self, resume: Position, frame_end: u32, remaining: [Value; 2]) {
        self.choices_made += 1;
        let stack_top = self.choices.last().map_or(frame_end, |older| older.stack_top.max(frame_end));
        let tops = [self.heap.top() as u32, self.trail.len() as u32, stack_top];
        self.choices.push(Choice::new(resume, remaining, self.choices_made, tops));
    }

    /// What the instruction `Assign` does, for a built-in operation.
    #[inline]
    pub(super) fn assign(&mut self, target: Value, content: Value) {
        let (address, stamp) = (target.address(), self.choices.last().map_or(Value::ZERO, |it| it.stamp));
        if self.heap.header(target).is_kind(Kind::SharedBox) {
            return self.store(address + CONTENT, content);
        } else if std::mem::replace(&mut self.heap.words[address + STAMP], stamp) != stamp {
            self.trail.push(TrailEntry { target, old_content: self.heap.words[address + CONTENT] });
        }
        self.heap.words[address + CONTENT] = content;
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

    /// Drops every waiting thread, so that what has been assigned stays.
    pub fn commit(&mut self) {
        self.position = None;
        self.choices.clear();
        // The trail will no longer say which old boxes hold young values.
        for address in self.trail.drain(..).map(|entry| entry.target.address() + CONTENT) {
            if self.generations.must_note(address, Value::ZERO, self.heap.words[address]) {
                self.generations.changed.push(address as u32);
            }
        }
        self.open_calls.clear();
    }
}
