//! The machine's state as the dispatch loop holds it: in registers, and with no bounds checks.
//!
//! This is the interpreter's only unsafe code. It rests on what `bytecode` guarantees of the code
//! that it makes from a well-typed program, and on the loop asking for room before it makes a frame,
//! an object or a choice point. With debug assertions, as in the tests, every access is checked.
#![allow(unsafe_code)]

use crate::bytecode::{Address, Bytecode, Instruction, Operands, Slot};
use crate::runtime::choices::{Choice, TrailEntry};
use crate::runtime::{Position, Runtime};
use crate::value::Value;

/// Why the loop has stopped at an instruction, of which it has done nothing.
#[derive(Clone, Copy)]
pub enum Stop {
    /// Only the slow path can carry it out: it is a built-in operation, or has met a big number.
    Slow,
    /// It needs this many words of heap, or with 0 room for a frame, a choice point or a note of an assignment.
    Room(u32),
    OutOfFuel,
}

/// While one exists, nothing else touches the heap, the stack or the choice points, so none moves.
pub struct Cursor<'run> {
    runtime: &'run mut Runtime,
    code: &'run Bytecode,
    instructions: *const Instruction,
    current: *const Instruction,
    stack: *mut Value,
    /// The last place at which any frame fits.
    last_frame: usize,
    frame: *mut Value,
    heap: *mut Value,
    heap_top: usize,
    heap_end: usize,
    oldest_choice: *mut Choice,
    newest_choice: *mut Choice,
    last_choice: *mut Choice,
    pub fuel: i64,
    stop: &'run mut Stop,
}

impl<'run> Cursor<'run> {
    #[inline(always)]
    pub fn open(
        runtime: &'run mut Runtime,
        code: &'run Bytecode,
        position: Position,
        stop: &'run mut Stop,
    ) -> Self {
        let (instructions, stack) = (code.instructions.as_ptr(), runtime.stack.as_mut_ptr());
        let oldest_choice = runtime.choices.as_mut_ptr();
        assert!(
            !runtime.choices.is_empty()
                && position.frame as usize + code.room_for_frame() <= runtime.stack.len()
        );
        Self {
            code,
            stop,
            instructions,
            current: instructions.wrapping_add(position.address as usize),
            stack,
            last_frame: runtime.stack.len() - code.room_for_frame(),
            frame: stack.wrapping_add(position.frame as usize),
            heap: runtime.heap.words.as_mut_ptr(),
            heap_top: runtime.heap.top(),
            heap_end: runtime.thresholds.heap.min(runtime.heap.words.capacity()),
            oldest_choice,
            newest_choice: oldest_choice.wrapping_add(runtime.choices.len() - 1),
            last_choice: oldest_choice
                .wrapping_add(runtime.thresholds.choices.clamp(1, runtime.choices.capacity()) - 1),
            fuel: runtime.meter.fuel,
            // Hidden from LLVM, which would keep its fields in registers and have none left for the
            // table of jumps.
            runtime: std::hint::black_box(runtime),
        }
    }

    /// Writes the state back, and says where the machine stands.
    #[inline(always)]
    pub fn close(self) -> Position {
        let (position, choice_count) = (self.position(), self.choice_count());
        self.runtime.meter.fuel = self.fuel;
        // SAFETY: both lengths are within capacity, and all below them has been written.
        unsafe {
            self.runtime.heap.words.set_len(self.heap_top);
            self.runtime.choices.set_len(choice_count);
        }
        position
    }

    /// None, which stops the loop for the reason `otherwise`, unless `condition` holds.
    #[inline(always)]
    pub fn require(&mut self, condition: bool, otherwise: Stop) -> Option<()> {
        require(condition).or_else(|| {
            *self.stop = otherwise;
            None
        })
    }

    // Code

    #[inline(always)]
    pub fn instruction(&self) -> &'run Instruction {
        debug_assert!((self.position().address as usize) < self.code.instructions.len());
        // SAFETY: jumps lead to instructions, and each routine ends with one that does not go on.
        unsafe { &*self.current }
    }

    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.current = self.current.wrapping_add(count);
    }

    #[inline(always)]
    pub fn jump(&mut self, to: Address) {
        self.current = self.instructions.wrapping_add(to as usize);
    }

    #[inline(always)]
    pub fn go_to(&mut self, position: Position) {
        self.jump(position.address);
        self.frame = self.stack.wrapping_add(position.frame as usize);
    }

    /// Goes where [`Position::from_link`] says, with no need to work out the current frame's number.
    #[inline(always)]
    pub fn go_back(&mut self) {
        let link = self.get(0).0;
        self.jump(link as Address);
        self.frame = self.frame.wrapping_sub((link >> 32) as usize);
    }

    #[inline(always)]
    pub fn position(&self) -> Position {
        // SAFETY: the frame lies in the stack, and the instruction in the code.
        let (frame, address) = unsafe {
            (
                self.frame.offset_from_unsigned(self.stack),
                self.current.offset_from_unsigned(self.instructions),
            )
        };
        Position { frame: frame as u32, address: address as Address }
    }

    #[inline(always)]
    pub fn slots(&self, operands: Operands) -> &'run [Slot] {
        let range = operands.start as usize..operands.start as usize + operands.count as usize;
        debug_assert!(range.end <= self.code.operands.len());
        // SAFETY: every `Operands` was made by appending its slots.
        unsafe { self.code.operands.get_unchecked(range) }
    }

    /// The slot of the `Receive` at which a call has resumed.
    #[inline(always)]
    pub fn receiver(&self) -> Slot {
        match *self.instruction() {
            Instruction::Receive { to } => to,
            // SAFETY: one follows every call, and only calls store a way back.
            _ => unsafe { std::hint::unreachable_unchecked() },
        }
    }

    #[inline(always)]
    pub fn start_of(&self, function: u32) -> Address {
        self.code.starts[function as usize]
    }

    // Frames

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Value {
        debug_assert!(((self.position().frame + slot) as usize) < self.runtime.stack.len());
        // SAFETY: slots lie inside their frame, and the frame inside the stack.
        unsafe { self.frame.add(slot as usize).read() }
    }

    #[inline(always)]
    pub fn set(&mut self, slot: Slot, value: Value) {
        debug_assert!(((self.position().frame + slot) as usize) < self.runtime.stack.len());
        // SAFETY: as in `get`.
        unsafe { self.frame.add(slot as usize).write(value) }
    }

    /// Fills the start of a new frame, if there is room for one.
    #[inline(always)]
    pub fn make_frame(&mut self, start: u32, link: Value, arguments: &[Slot]) -> Option<()> {
        self.require(start as usize <= self.last_frame, Stop::Room(0))?;
        debug_assert!(arguments.len() < self.code.largest_frame);
        // SAFETY: the largest frame fits at `start`, and a callee's frame holds its parameters.
        unsafe { self.write_block(self.stack.add(start as usize), link, arguments) };
        Some(())
    }

    /// Makes these the parameters of the current frame.
    #[inline(always)]
    pub fn reuse_frame(&mut self, arguments: &[Slot], frame_size: u32) {
        debug_assert!(arguments.len() < self.code.largest_frame);
        // SAFETY: there is room for a second frame above each.
        unsafe { self.write_block(self.frame.add(frame_size as usize), Value::ZERO, arguments) };
        each_of_few(arguments.len(), |index| {
            self.set(1 + index as Slot, self.get(frame_size + 1 + index as Slot))
        });
    }

    /// Writes `first`, and then the values of `slots`.
    ///
    /// # Safety
    /// There must be room for them at `block`.
    #[inline(always)]
    unsafe fn write_block(&self, block: *mut Value, first: Value, slots: &[Slot]) {
        // SAFETY: the caller's promise.
        let write = |index: usize, value| unsafe { block.add(index).write(value) };
        write(0, first);
        each_of_few(slots.len(), |index| write(index + 1, self.get(slots[index])));
    }

    // The heap

    /// The word at `offset` from where `pointer` points, which is no box.
    #[inline(always)]
    pub fn word(&self, pointer: Value, offset: usize) -> Value {
        debug_assert!(
            (pointer.is_cell() || pointer.is_object()) && pointer.address() + offset < self.heap_top
        );
        // SAFETY: a well-typed program only loads what a cell or object has, and neither failure nor
        // the collector frees what a live slot points to.
        unsafe { self.heap.add((pointer.0 >> 3) as usize + offset).read() }
    }

    #[inline(always)]
    pub fn content(&self, holder: Value) -> Value {
        debug_assert!(holder.is_box() && holder.address() < self.heap_top);
        // SAFETY: as in `word`.
        unsafe { self.heap.add(holder.address()).read() }
    }

    #[inline(always)]
    pub fn set_word(&mut self, address: usize, value: Value) {
        debug_assert!(address < self.heap_top);
        // SAFETY: as in `word`, and the trail has only boxes that failure has not freed yet.
        unsafe { self.heap.add(address).write(value) }
    }

    #[inline(always)]
    pub fn floor(&self) -> usize {
        self.runtime.floor
    }

    /// The address of two new words, if there is room.
    #[inline(always)]
    pub fn allocate_pair(&mut self, words: [Value; 2]) -> Option<usize> {
        let address = self.allocate(2)?;
        // SAFETY: they have just been allocated.
        unsafe { self.heap.add(address).cast::<[Value; 2]>().write(words) };
        Some(address)
    }

    #[inline(always)]
    pub fn allocate_object(&mut self, header: Value, fields: &[Slot]) -> Option<Value> {
        let address = self.allocate(1 + fields.len())?;
        // SAFETY: the words have just been allocated.
        unsafe { self.write_block(self.heap.add(address), header, fields) };
        Some(Value::object_at(address))
    }

    #[inline(always)]
    fn allocate(&mut self, words: usize) -> Option<usize> {
        self.require(self.heap_top + words < self.heap_end, Stop::Room(words as u32))?;
        self.heap_top += words;
        Some(self.heap_top - words)
    }

    #[inline(always)]
    pub fn heap_top(&self) -> usize {
        self.heap_top
    }

    /// Frees the heap down to `top`, or to the floor.
    #[inline(always)]
    pub fn free_to(&mut self, top: usize) {
        debug_assert!(top.max(self.runtime.floor) <= self.heap_top);
        self.heap_top = top.max(self.runtime.floor);
    }

    /// Keeps failure and the collector from freeing what `value` points to, which is about to take the
    /// place of `earlier` at `address`.
    #[inline(always)]
    pub fn protect(&mut self, address: usize, earlier: Value, value: Value) -> Option<()> {
        if self.runtime.generations.must_note(address, earlier, value) {
            let has_room = self.runtime.note_change(address);
            self.require(has_room, Stop::Room(0))?;
        }
        if value.is_pointer() && value.address() >= self.runtime.floor {
            self.runtime.floor = self.heap_top;
        }
        Some(())
    }

    // Choice points

    #[inline(always)]
    pub fn newest_choice(&mut self) -> &mut Choice {
        // SAFETY: an entry starts with a choice point that no instruction drops.
        unsafe { &mut *self.newest_choice }
    }

    #[inline(always)]
    pub fn choice(&mut self, index: usize) -> &mut Choice {
        assert!(index < self.choice_count());
        // SAFETY: it has just been checked.
        unsafe { &mut *self.oldest_choice.add(index) }
    }

    #[inline(always)]
    pub fn choice_count(&self) -> usize {
        // SAFETY: both point into the one vector.
        unsafe { self.newest_choice.offset_from_unsigned(self.oldest_choice) + 1 }
    }

    #[inline(always)]
    pub fn push_choice(&mut self, choice: Choice) -> Option<()> {
        self.require(self.newest_choice < self.last_choice, Stop::Room(0))?;
        self.newest_choice = self.newest_choice.wrapping_add(1);
        // SAFETY: `last_choice` is within the vector's capacity.
        unsafe { self.newest_choice.write(choice) };
        Some(())
    }

    #[inline(always)]
    pub fn drop_choice(&mut self) {
        debug_assert!(self.choice_count() > 1);
        self.newest_choice = self.newest_choice.wrapping_sub(1);
    }

    #[inline(always)]
    pub fn keep_choices(&mut self, count: usize) {
        debug_assert!((1..=self.choice_count()).contains(&count));
        self.newest_choice = self.oldest_choice.wrapping_add(count - 1);
    }

    // The rest of the runtime, which stays where it is

    #[inline(always)]
    pub fn trail(&mut self) -> &mut Vec<TrailEntry> {
        &mut self.runtime.trail
    }

    #[inline(always)]
    pub fn trail_has_room(&self) -> bool {
        let trail = &self.runtime.trail;
        trail.len() < self.runtime.thresholds.trail && trail.len() != trail.capacity()
    }

    #[inline(always)]
    pub fn globals(&mut self) -> &mut [Value] {
        &mut self.runtime.globals
    }

    #[inline(always)]
    pub fn note_failure(&mut self) {
        self.runtime.last_failure = self.position();
    }
}

/// None, which stops the loop and leaves the instruction to the slow path, unless `condition` holds.
#[inline(always)]
pub fn require(condition: bool) -> Option<()> {
    if !condition {
        std::hint::cold_path();
        return None;
    }
    Some(())
}

/// A `for` loop that is quickest for four rounds or fewer. LLVM would vectorise it, which pays only for many.
#[inline(always)]
fn each_of_few(count: usize, mut body: impl FnMut(usize)) {
    for index in 0..4 {
        if index >= count {
            return;
        }
        body(index);
    }
    (4..count).for_each(|index| body(std::hint::black_box(index)));
}
