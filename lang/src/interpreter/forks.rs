//! Forking, assigning and failing, as the dispatch loop does them.

use super::cursor::{Cursor, Stop};
use crate::bytecode::{Address, Bytecode};
use crate::runtime::Position;
use crate::runtime::choices::{Choice, TrailEntry};
use crate::value::Value;

impl Cursor<'_> {
    /// Leaves a thread waiting at `address` in this frame, if there is room.
    #[inline(always)]
    pub fn fork(&mut self, address: Address, frame_size: u32, remaining: [Value; 2]) -> Option<()> {
        let frame = self.position().frame;
        let stack_top = self.newest_choice().stack_top.max(frame + frame_size);
        let (heap_top, trail_top) = (self.heap_top() as u32, self.trail().len() as u32);
        self.push_choice(Choice {
            resume: Position { frame, address },
            remaining,
            heap_top,
            trail_top,
            stack_top,
        })
    }

    /// Puts back what has changed since the newest choice point was made, and resumes there.
    #[inline(always)]
    pub fn backtrack(&mut self) {
        let &mut Choice { resume, heap_top, trail_top, .. } = self.newest_choice();
        while self.trail().len() > trail_top as usize
            && let Some(entry) = self.trail().pop()
        {
            self.set_word(entry.address(), entry.old_content);
        }
        self.free_to(heap_top as usize);
        self.go_to(resume);
    }

    #[inline(always)]
    pub fn assign(&mut self, target: Value, content: Value) -> Option<()> {
        let old_content = self.content(target);
        if target.is_shared() {
            self.protect(target.address(), old_content, content)?;
        } else {
            self.require(self.trail_has_room(), Stop::Room(0))?;
            self.trail().push(TrailEntry::new(target, old_content));
        }
        self.set_word(target.address(), content);
        Some(())
    }

    /// Failure frees a cell that is above the floor together with its tail, so only one below needs more.
    #[inline(always)]
    pub fn set_tail(&mut self, cell: Value, tail: Value) -> Option<()> {
        if cell.address() < self.floor() {
            self.protect(cell.address() + 1, Value::NIL, tail)?;
        }
        self.set_word(cell.address() + 1, tail);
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
