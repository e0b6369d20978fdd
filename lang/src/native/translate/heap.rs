//! Making values on the heap, and taking them apart. `value/mod.rs` explains the words.
//!
//! A pointer is eight times its address, plus its tag. So it is nearly an offset in bytes, and so is [`HEAP_TOP`].

use super::Translator;
use crate::builtin::Primitive;
use crate::bytecode::{Instruction, NEAR_MEMBERS, Slot, SlotSet};
use crate::native::assembler::Condition::{Below, Equal, IsApart, Less, NotBelow, NotEqual, Overlaps};
use crate::native::assembler::Operation::{Add, And, Multiply, Or, ShiftLeft, ShiftRight, Subtract};
use crate::native::assembler::{FUEL, HEAP, HEAP_TOP, Label, Place, Register, Source, TEMP};
use crate::native::state::state;
use crate::value::{ADDRESS, CELL, NEXT_BOX, OBJECT, OF_BOXES, Value};

const WORD: i32 = size_of::<Value>() as i32;
const NIL: i64 = Value::NIL.0 as i64;
/// Of the values that a variant or a collection can be, only an object has this bit.
pub const OBJECT_BIT: i64 = 0b010;
/// A header shifted so far is its length as a small Integer, if its tag is small.
const TO_LENGTH: i64 = 35;

pub fn head(cell: Register) -> Place {
    HEAP.plus(cell, -(CELL as i32))
}

pub fn tail(cell: Register) -> Place {
    HEAP.plus(cell, WORD - CELL as i32)
}

pub fn header(object: Register) -> Place {
    HEAP.plus(object, -(OBJECT as i32))
}

pub fn field(object: Register, index: u32) -> Place {
    HEAP.plus(object, (1 + index as i32) * WORD - OBJECT as i32)
}

impl Translator<'_> {
    pub(super) fn load(&mut self, to: Slot, whole: Slot, part: impl FnOnce(Register) -> Place) {
        let pointer = self.word(whole);
        let result = self.target_over(to, whole, pointer);
        self.asm.copy(result, part(pointer));
        self.set(to, result);
    }

    pub(super) fn content(&mut self, to: Slot, holder: Slot) {
        let pointer = self.word(holder);
        let result = self.target_over(to, holder, pointer);
        self.open_box(result, pointer);
        self.set(to, result);
    }

    fn open_box(&mut self, to: Register, holder: Register) {
        self.asm.compute(And, to, holder, ADDRESS as i64);
        self.asm.copy(to, HEAP.plus(to, 0));
    }

    /// Makes a cell or an object of `first`, if that is given, and the slots. `tag` is added to its offset.
    pub(super) fn make(&mut self, to: Slot, first: Option<Value>, slots: &[Slot], tag: u64) {
        let result = self.target(to);
        let first = first.map(|word| Source::Constant(word.signed()));
        let words = Vec::from_iter(first.into_iter().chain(slots.iter().map(|&it| self.place_of(it))));
        self.allocate(result, &words, tag);
        self.set(to, result);
    }

    pub(super) fn allocate(&mut self, result: Register, words: &[Source], tag: u64) {
        self.asm.compute(Add, TEMP, HEAP_TOP, i64::from(WORD) * words.len() as i64);
        self.exit_if(TEMP, NotBelow, state!(heap_end));
        (0..).zip(words).for_each(|(index, &word)| self.asm.store(HEAP.plus(HEAP_TOP, index * WORD), word));
        self.asm.compute(Add, result, HEAP_TOP, tag as i64);
        self.asm.copy(HEAP_TOP, TEMP);
    }

    pub(super) fn array_length(&mut self, to: Slot, array: Slot) {
        let pointer = self.word(array);
        let length = self.target_over(to, array, pointer);
        self.asm.copy(length, header(pointer));
        self.asm.compute(ShiftRight, length, length, TO_LENGTH);
        self.set_small(to, length);
    }

    // Members

    pub(super) fn index(&mut self, to: Slot, collection: Slot, index: Slot) {
        let content = self.next_opens(to);
        let (pointer, number) = (self.word(collection), self.small(index));
        let (result, done) = (self.target(content.unwrap_or(to)), self.asm.label());
        let in_list = self.later(move |this| {
            this.member_of_list(result, [pointer, number]);
            content.into_iter().for_each(|_| this.open_box(result, result));
            this.asm.jump(done);
        });
        self.asm.branch(pointer, IsApart, OBJECT_BIT, in_list);
        self.asm.copy(TEMP, header(pointer));
        self.asm.compute(ShiftRight, TEMP, TEMP, TO_LENGTH);
        self.asm.compute(Add, result, number, -2);
        self.exit_if(result, NotBelow, TEMP);
        self.member(pointer, 0, result, content.is_some(), done);
        self.set_member(to, content, result);
    }

    pub(super) fn matrix_member(&mut self, to: Slot, [matrix, row, column]: [Slot; 3]) {
        let content = self.next_opens(to);
        let (pointer, row, column) = (self.word(matrix), self.small(row), self.small(column));
        let (result, done) = (self.target(content.unwrap_or(to)), self.asm.label());
        self.asm.compute(Add, result, row, -2);
        self.exit_if(result, NotBelow, field(pointer, 0));
        self.asm.compute(Add, TEMP, column, -2);
        self.exit_if(TEMP, NotBelow, field(pointer, 1));
        self.asm.compute(ShiftRight, result, result, 1);
        self.asm.compute(Multiply, result, result, field(pointer, 1));
        self.asm.compute(Add, result, result, TEMP);
        self.member(pointer, 2, result, content.is_some(), done);
        self.set_member(to, content, result);
    }

    /// Where the content goes, if all that becomes of `to` is that the next instruction opens it.
    fn next_opens(&self, to: Slot) -> Option<Slot> {
        let next = self.here.at + 1;
        let Instruction::Content { to: content, holder } = self.code.instructions[next as usize] else {
            return None;
        };
        let is_last_use = content == to || !self.code.needed[next as usize + 1].may_have(to);
        (holder == to && to < SlotSet::END && is_last_use && !self.is_join(next)).then_some(content)
    }

    fn set_member(&mut self, to: Slot, content: Option<Slot>, result: Register) {
        self.set(content.unwrap_or(to), result);
        self.here.at += u32::from(content.is_some());
    }

    /// What `Heap::member` gives, or if it `opens`, what that box holds. `result` starts as the word of an
    /// Integer that counts from field `first`. It ends at `done`.
    fn member(&mut self, grid: Register, first: u32, result: Register, opens: bool, done: Label) {
        let (asm, of_boxes) = (&mut self.asm, i64::from(OF_BOXES) << 8);
        let other = asm.label();
        asm.copy(TEMP, header(grid));
        if opens {
            asm.add_scaled(result, grid, result, 4);
            asm.copy(result, field(result, first));
            asm.branch(TEMP, Overlaps, of_boxes, done);
            self.open_box(result, result);
        } else {
            asm.branch(TEMP, IsApart, of_boxes, other);
            // The lowest bit of the header's tag says whether the boxes are shared.
            asm.compute(ShiftRight, TEMP, TEMP, 8);
            asm.compute(ShiftLeft, TEMP, TEMP, 63);
            asm.compute(Or, TEMP, TEMP, grid);
            asm.compute(Add, result, result, Value::index(1 + first as usize).signed());
            asm.compute(Multiply, result, result, NEXT_BOX as i64 / 2);
            asm.compute(Add, result, result, TEMP);
            asm.jump(done);
            asm.bind(other);
            asm.add_scaled(result, grid, result, 4);
            asm.copy(result, field(result, first));
        }
        self.asm.bind(done);
    }

    fn member_of_list(&mut self, result: Register, [list, number]: [Register; 2]) {
        let [walking, found, near, done] = [(); 4].map(|()| self.asm.label());
        self.asm.compute(Add, TEMP, number, -2);
        self.asm.branch(TEMP, Below, Value::index(NEAR_MEMBERS).signed(), near);
        self.carry_out(Primitive::Index, &[list.into(), number.into()]);
        self.asm.copy(result, TEMP);
        self.asm.jump(done);

        self.asm.bind(near);
        self.asm.copy(result, list);
        self.exit_if(result, Equal, NIL);
        self.asm.branch(TEMP, Equal, 0, found);
        self.asm.bind(walking);
        self.asm.copy(result, tail(result));
        self.exit_if(result, Equal, NIL);
        self.asm.compute(Subtract, TEMP, TEMP, 2);
        self.asm.branch(TEMP, NotEqual, 0, walking);
        self.asm.bind(found);
        self.exit_if(FUEL, Less, 1);
        self.asm.compute(ShiftRight, TEMP, number, 1);
        self.asm.compute(Subtract, FUEL, FUEL, TEMP);
        self.asm.copy(result, head(result));
        self.asm.bind(done);
    }

    /// The runtime is called unless the two lists' first members are different words.
    pub(super) fn after_prefix(&mut self, to: Slot, list: Slot, prefix: Slot) {
        let (list, prefix, result, done) =
            (self.word(list), self.word(prefix), self.target(to), self.asm.label());
        let calling = self.later(move |this| {
            this.carry_out(Primitive::AfterPrefix, &[list.into(), prefix.into()]);
            this.asm.copy(result, TEMP);
            this.asm.jump(done);
        });
        [list, prefix].into_iter().for_each(|it| self.asm.branch(it, Equal, NIL, calling));
        self.asm.copy(result, head(list));
        self.asm.branch(result, Equal, head(prefix), calling);
        self.branch_if_pointer(result, true, calling);
        self.asm.copy(result, Value::ABSENT.signed());
        self.asm.bind(done);
        self.set(to, result);
    }

    pub(super) fn branch_if_pointer(&mut self, word: Register, wanted: bool, to: Label) {
        self.asm.compute(Add, TEMP, word, -1);
        self.asm.branch(TEMP, IsApart.is(wanted), 0b101, to);
    }
}
