//! Forking, assigning and failing, as the dispatch loop does them.

use super::cursor::{Cursor, Stop};
use crate::bytecode::{Address, Bytecode};
use crate::runtime::Position;
use crate::runtime::choices::{CONTENT, Choice, STAMP, TrailEntry};
use crate::value::{Kind, Value};

impl Cursor<'_> {
    /// Leaves a thread waiting at `address` in this frame, if there is room.
    #[inline(always)]
    pub fn fork(&mut self, address: Address, frame_size: u32, remaining: [Value; 2]) -> Option<()> {
        let frame = self.position().frame;
        let stack_top = self.newest_choice().stack_top.max(frame + frame_size);
        let tops = [self.heap_top() as u32, self.trail().len() as u32, stack_top];
        let choice = Choice::new(Position { frame, address }, remaining, self.count_choice(), tops);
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
            self.protect(target.address() + CONTENT, self.word(target, CONTENT), content)?;
        } else if self.word(target, STAMP) != stamp {
            let old_content = self.word(target, CONTENT);
            self.require(self.trail_has_room(), Stop::Room(0))?;
            self.trail().push(TrailEntry { target, old_content });
            self.set_word(target, STAMP, stamp);
        }
        self.set_word(target, CONTENT, content);
        Some(())
    }

    /// Makes sure that failure never resumes at the choice point with index `height`.
    #[inline(always)]
    pub fn disarm(&mut self, height: usize) {
        if height + 1 == self.choice_count() {
            self.drop_choice();
        } else {
            self.choice(height).resume.address = Bytecode::DISARMED;
        }
    }
}
