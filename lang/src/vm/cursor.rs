//! The dispatch loop's view of code, frames and heap, with no bounds checks.
//!
//! This is the only unsafe code in the project. It rests on what `bytecode` guarantees of the code
//! that it makes from a well-typed program, and on two rules that the loop keeps: a frame is only
//! entered with room for the largest frame above its start, and the stack is not resized while a
//! cursor exists. With debug assertions, as in the tests, every access is checked.
#![allow(unsafe_code)]

use super::choices::Choice;
use super::{Machine, Position};
use crate::bytecode::{Address, Bytecode, Instruction, Operands, Slot};
use crate::value::Value;

pub struct Cursor<'code> {
    code: &'code Bytecode,
    instructions: *const Instruction,
    next: *const Instruction,
    stack: *mut Value,
    stack_size: usize,
    frame: *mut Value,
}

impl<'code> Cursor<'code> {
    pub fn new(code: &'code Bytecode, stack: &mut [Value], position: Position) -> Self {
        let (instructions, stack_size, stack) = (code.instructions.as_ptr(), stack.len(), stack.as_mut_ptr());
        let mut cursor = Self { code, instructions, next: instructions, stack, stack_size, frame: stack };
        cursor.go_to(position);
        cursor
    }

    pub fn code(&self) -> &'code Bytecode {
        self.code
    }

    #[inline(always)]
    pub fn fetch(&mut self) -> &'code Instruction {
        debug_assert!((self.next_address() as usize) < self.code.instructions.len());
        // SAFETY: jumps lead to instructions, and each routine ends with one that does not go on.
        let instruction = unsafe { &*self.next };
        self.skip();
        instruction
    }

    #[inline(always)]
    pub fn skip(&mut self) {
        self.next = self.next.wrapping_add(1);
    }

    #[inline(always)]
    pub fn jump(&mut self, to: Address) {
        self.next = self.instructions.wrapping_add(to as usize);
    }

    #[inline(always)]
    pub fn go_to(&mut self, position: Position) {
        self.jump(position.address);
        self.frame = self.stack.wrapping_add(position.frame as usize);
    }

    #[inline(always)]
    pub fn frame(&self) -> u32 {
        // SAFETY: the frame lies in the stack.
        unsafe { self.frame.offset_from_unsigned(self.stack) as u32 }
    }

    #[inline(always)]
    fn next_address(&self) -> Address {
        // SAFETY: `next` lies in the instructions, or just after them.
        unsafe { self.next.offset_from_unsigned(self.instructions) as Address }
    }

    /// The position of the instruction after the one that was fetched.
    #[inline(always)]
    pub fn following(&self) -> Position {
        Position { frame: self.frame(), address: self.next_address() }
    }

    /// The position of the instruction that was fetched.
    #[inline(always)]
    pub fn current(&self) -> Position {
        Position { frame: self.frame(), address: self.next_address() - 1 }
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Value {
        debug_assert!(((self.frame() + slot) as usize) < self.stack_size);
        // SAFETY: slots lie inside their frame, and the frame inside the stack.
        unsafe { self.frame.add(slot as usize).read() }
    }

    #[inline(always)]
    pub fn set(&mut self, slot: Slot, value: Value) {
        debug_assert!(((self.frame() + slot) as usize) < self.stack_size);
        // SAFETY: as in `get`.
        unsafe { self.frame.add(slot as usize).write(value) }
    }

    /// Whether any frame fits at `start`.
    #[inline(always)]
    pub fn has_room_at(&self, start: u32) -> bool {
        start as usize + self.code.largest_frame <= self.stack_size
    }

    /// Sets a slot of the frame that is being made at `start`, where there is room.
    #[inline(always)]
    pub fn set_in(&mut self, start: u32, slot: Slot, value: Value) {
        debug_assert!(self.has_room_at(start) && (slot as usize) < self.code.largest_frame);
        // SAFETY: there is room for the largest frame, and a callee's frame holds its parameters.
        unsafe { self.stack.add(start as usize + slot as usize).write(value) }
    }

    #[inline(always)]
    pub fn slots(&self, operands: Operands) -> &'code [Slot] {
        let range = operands.start as usize..operands.start as usize + operands.count as usize;
        debug_assert!(range.end <= self.code.operands.len());
        // SAFETY: every `Operands` was made by appending its slots.
        unsafe { self.code.operands.get_unchecked(range) }
    }

    /// Fetches the `Receive` at which a call resumes, and gives its slot.
    #[inline(always)]
    pub fn receiver(&mut self) -> Slot {
        match *self.fetch() {
            Instruction::Receive { to } => to,
            // SAFETY: one follows every call, and only calls store a way back.
            _ => unsafe { std::hint::unreachable_unchecked() },
        }
    }
}

impl Machine {
    /// The word at `offset` from where `pointer` points.
    #[inline(always)]
    pub(super) fn word(&self, pointer: Value, offset: usize) -> Value {
        debug_assert!(pointer.is_pointer() && pointer.address() + offset < self.heap.top());
        // SAFETY: a well-typed program only loads what a cell or object has, and neither failure nor
        // the collector frees what a live slot points to.
        unsafe { *self.heap.words.get_unchecked(pointer.address() + offset) }
    }

    #[inline(always)]
    pub(super) fn newest_choice(&mut self) -> &mut Choice {
        debug_assert!(!self.choices.is_empty());
        // SAFETY: an entry starts with a choice point that no instruction drops.
        unsafe { self.choices.last_mut().unwrap_unchecked() }
    }
}
