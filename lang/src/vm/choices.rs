//! Choice points and the trail: forking, assigning and failing.

use super::Position;
use super::cursor::{Cursor, require};
use crate::bytecode::{Address, Bytecode};
use crate::value::{Kind, Value};

/// A waiting thread: where it resumes, and how high everything stood. Nothing is copied for it.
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
const CONTENT: usize = 1;
pub const STAMP: usize = 2;

impl Cursor<'_> {
    /// Leaves a thread waiting at `address` in this frame, if there is room.
    #[inline(always)]
    pub fn fork(&mut self, address: Address, frame_size: u32, remaining: [Value; 2]) -> Option<()> {
        let frame = self.position().frame;
        let choice = Choice {
            resume: Position { frame, address },
            remaining,
            stamp: self.new_stamp(),
            heap_top: self.heap_top() as u32,
            trail_top: self.trail().len() as u32,
            stack_top: self.newest_choice().stack_top.max(frame + frame_size),
        };
        self.push_choice(choice)
    }

    /// Puts back what has changed since the newest choice point was made, and resumes there.
    #[inline(always)]
    pub fn backtrack(&mut self) {
        let &mut Choice { resume, heap_top, trail_top, .. } = self.newest_choice();
        while self.trail().len() > trail_top as usize
            && let Some(TrailEntry { target, old_content }) = self.trail().pop()
        {
            self.set_word(target, CONTENT, old_content);
            self.set_word(target, STAMP, Value::ZERO);
        }
        self.free_to(heap_top as usize);
        self.go_to(resume);
    }

    /// Even a box younger than the choice point is trailed: it may get out through a shared box.
    #[inline(always)]
    pub fn assign(&mut self, target: Value, content: Value) -> Option<()> {
        let stamp = self.newest_choice().stamp;
        if self.word(target, 0).is_kind(Kind::SharedBox) {
            self.protect(content);
        } else if self.word(target, STAMP) != stamp {
            let old_content = self.word(target, CONTENT);
            require(self.trail_has_room())?;
            self.trail().push(TrailEntry { target, old_content });
            self.set_word(target, STAMP, stamp);
        }
        self.set_word(target, CONTENT, content);
        Some(())
    }

    /// Makes sure that failure never resumes at the choice point with index `mark`.
    #[inline(always)]
    pub fn disarm(&mut self, mark: usize) {
        if mark + 1 == self.choice_count() {
            self.drop_choice();
        } else {
            self.choice(mark).resume.address = Bytecode::DISARMED;
        }
    }
}
