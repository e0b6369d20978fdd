//! Choice points and the trail: forking, assigning and failing.

use super::{Machine, Position};
use crate::bytecode::Bytecode;
use crate::value::{Kind, Value};

/// A waiting thread: where it resumes, and how high everything stood. Nothing is copied for it.
#[derive(Clone, Copy)]
pub struct Choice {
    pub resume: Position,
    /// What is left to try, for the instructions that fork over a list or a range.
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

impl Machine {
    #[inline(always)]
    pub(super) fn push_choice(&mut self, resume: Position, frame_end: u32, remaining: [Value; 2]) {
        self.choices_made += 1;
        self.choices.push(Choice {
            resume,
            remaining,
            stamp: Value::index(self.choices_made),
            heap_top: self.heap.top() as u32,
            trail_top: self.trail.len() as u32,
            stack_top: self.choices.last().map_or(frame_end, |older| older.stack_top.max(frame_end)),
        });
    }

    /// Puts back what has changed since the newest choice point was made, and says where it resumes.
    #[inline(always)]
    pub(super) fn undo_to_newest_choice(&mut self) -> Position {
        let &mut Choice { resume, heap_top, trail_top, .. } = self.newest_choice();
        while self.trail.len() > trail_top as usize
            && let Some(TrailEntry { target, old_content }) = self.trail.pop()
        {
            self.heap.words[target.address() + CONTENT..][..2].copy_from_slice(&[old_content, Value::ZERO]);
        }
        self.heap.words.truncate(self.floor.max(heap_top as usize));
        resume
    }

    /// Even a box younger than the choice point is trailed: it may get out through a shared box.
    #[inline(always)]
    pub(super) fn assign(&mut self, target: Value, content: Value) {
        let address = target.address();
        if self.heap.header(target).is_kind(Kind::NonsharedBox) {
            let stamp = self.newest_choice().stamp;
            if std::mem::replace(&mut self.heap.words[address + STAMP], stamp) != stamp {
                self.trail.push(TrailEntry { target, old_content: self.heap.words[address + CONTENT] });
            }
        } else if content.is_pointer() && content.address() >= self.floor {
            self.floor = self.heap.top();
        }
        self.heap.words[address + CONTENT] = content;
    }

    /// Makes sure that failure never resumes at the choice point with index `mark`.
    pub(super) fn disarm(&mut self, mark: usize) {
        if mark + 1 == self.choices.len() {
            self.choices.pop();
        } else {
            self.choices[mark].resume.address = Bytecode::DISARMED;
        }
    }
}
