//! Making values on the heap, and taking them apart. `value/mod.rs` explains the words.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, JumpTableData};

use super::bounds::Bounds;
use super::{Flow, Register, TRUSTED, Translator};
use crate::bytecode::{Address, NEAR_MEMBERS, Slot};
use crate::native::state::{SLOW, State};
use crate::value::{CELL, Kind, OBJECT, Value};

const WORD: usize = size_of::<Value>();

impl Translator<'_> {
    pub(super) fn has_tag(&mut self, word: Register, tag: u64) -> Register {
        let untagged = self.ins().iadd_imm_s(word, -(tag as i64));
        let low = self.ins().band_imm_s(untagged, 0b111);
        self.ins().icmp_imm_s(IntCC::Equal, low, 0)
    }

    pub(super) fn is_pointer(&mut self, word: Register) -> Register {
        let low = self.ins().band_imm_s(word, 0b101);
        self.ins().icmp_imm_s(IntCC::Equal, low, 1)
    }

    pub(super) fn is_kind(&mut self, object: Register, kind: Kind) -> Register {
        let header = self.header(object);
        let low = self.ins().ireduce(I8, header);
        self.ins().icmp_imm_u(IntCC::Equal, low, i64::from(Value::header(kind, 0, 0).0 as u8))
    }

    /// A pointer is eight times its address, plus its tag. So it is nearly the offset in bytes.
    fn word(&mut self, pointer: Register, tag: u64, index: usize) -> Register {
        let base = self.heap;
        let place = self.ins().iadd(base, pointer);
        self.ins().load(I64, TRUSTED, place, (index * WORD) as i32 - tag as i32)
    }

    /// Sets the word at `index` from an object's header.
    pub(super) fn set_word(&mut self, object: Register, index: usize, word: Register) {
        let base = self.heap;
        let place = self.ins().iadd(base, object);
        self.store(place, index * WORD - OBJECT as usize, word);
    }

    pub(super) fn head(&mut self, cell: Register) -> Register {
        self.word(cell, CELL, 0)
    }

    pub(super) fn tail(&mut self, cell: Register) -> Register {
        self.word(cell, CELL, 1)
    }

    pub(super) fn header(&mut self, object: Register) -> Register {
        self.word(object, OBJECT, 0)
    }

    pub(super) fn field(&mut self, object: Register, index: usize) -> Register {
        self.word(object, OBJECT, 1 + index)
    }

    /// What [`Value::tag`] gives for the object's header.
    pub(super) fn tag(&mut self, object: Register) -> Register {
        let header = self.header(object);
        let payload = self.ins().ushr_imm_u(header, 8);
        self.ins().band_imm_s(payload, 0x0fff_ffff)
    }

    /// What [`Value::length`] gives for the object's header.
    pub(super) fn length(&mut self, object: Register) -> Register {
        let header = self.header(object);
        self.ins().ushr_imm_u(header, 36)
    }

    /// A pointer with this tag to a copy of `words`.
    pub(super) fn allocate(&mut self, words: &[Register], tag: u64) -> Register {
        let (top, end) = (self.state(offset_of!(State, heap_top)), self.state(offset_of!(State, heap_end)));
        let new_top = self.ins().iadd_imm_s(top, words.len() as i64);
        self.require_that(IntCC::UnsignedLessThan, new_top, end);
        self.set_state(offset_of!(State, heap_top), new_top);
        let place = self.element(self.heap, top, WORD);
        words.iter().enumerate().for_each(|(index, &word)| self.store(place, index * WORD, word));
        self.pointer(top, tag)
    }

    pub(super) fn pointer(&mut self, address: Register, tag: u64) -> Register {
        let offset = self.ins().ishl_imm_u(address, 3);
        self.ins().iadd_imm_s(offset, tag as i64)
    }

    pub(super) fn global(&mut self, number: u32) -> Register {
        let globals = self.state(offset_of!(State, globals));
        self.ins().iadd_imm_s(globals, i64::from(number) * WORD as i64)
    }

    pub(super) fn member(&mut self, collection: Slot, index: Slot) -> Register {
        let (collection, offset) = (self.get(collection), self.offset(index));
        let [array, list, after] = [(); 3].map(|()| self.builder.create_block());
        let is_object = self.has_tag(collection, OBJECT);
        self.ins().brif(is_object, array, &[], list, &[]);

        self.builder.switch_to_block(array);
        let length = self.length(collection);
        self.require_that(IntCC::UnsignedLessThan, offset, length);
        let shifted = self.element(collection, offset, WORD);
        let member = self.field(shifted, 0);
        self.ins().jump(after, &[member.into()]);

        self.builder.switch_to_block(list);
        let member = self.member_of_list(collection, offset);
        self.ins().jump(after, &[member.into()]);
        self.builder.switch_to_block(after);
        self.facts.narrow(index, Bounds::COUNT);
        self.builder.append_block_param(after, I64)
    }

    fn member_of_list(&mut self, list: Register, offset: Register) -> Register {
        let is_near = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, offset, NEAR_MEMBERS as i64);
        self.stop_unless(is_near, true, SLOW);
        let [round, found] = [(); 2].map(|()| self.builder.create_block());
        let [cell, left] = [(); 2].map(|()| self.builder.append_block_param(round, I64));
        self.ins().jump(round, &[list.into(), offset.into()]);

        self.builder.switch_to_block(round);
        let is_empty = self.ins().icmp_imm_s(IntCC::Equal, cell, Value::NIL.signed());
        self.refuse(is_empty);
        let (rest, fewer) = (self.tail(cell), self.ins().iadd_imm_s(left, -1));
        self.ins().brif(left, round, &[rest.into(), fewer.into()], found, &[]);

        self.builder.switch_to_block(found);
        let steps = self.ins().iadd_imm_s(offset, 1);
        self.take_steps(steps);
        self.head(cell)
    }

    pub(super) fn matrix_member(&mut self, matrix: Slot, row: Slot, column: Slot) -> Register {
        let (matrix, cell) = (self.get(matrix), [self.offset(row), self.offset(column)]);
        let sizes = self.dimensions(matrix);
        let offset = self.place_in_matrix(cell, sizes);
        [row, column].into_iter().for_each(|index| self.facts.narrow(index, Bounds::COUNT));
        let shifted = self.element(matrix, offset, WORD);
        self.first_member(shifted)
    }

    /// A matrix's numbers of rows and of columns.
    pub(super) fn dimensions(&mut self, matrix: Register) -> [Register; 2] {
        [0, 1].map(|index| {
            let size = self.field(matrix, index);
            self.ins().ushr_imm_u(size, 1)
        })
    }

    /// How many members come before a cell. The interpreter takes one that is outside the matrix.
    pub(super) fn place_in_matrix(
        &mut self,
        [row, column]: [Register; 2],
        [rows, columns]: [Register; 2],
    ) -> Register {
        self.require_that(IntCC::UnsignedLessThan, row, rows);
        self.require_that(IntCC::UnsignedLessThan, column, columns);
        let above = self.ins().imul(row, columns);
        self.ins().iadd(above, column)
    }

    /// With some words added to the pointer, this gives a later member.
    pub(super) fn first_member(&mut self, matrix: Register) -> Register {
        self.field(matrix, 2)
    }

    /// An Integer that counts from 1, as one that counts from 0. A pair, for a matrix, goes to the interpreter.
    pub(super) fn offset(&mut self, index: Slot) -> Register {
        let word = self.small(index);
        let number = self.ins().sshr_imm_u(word, 1);
        self.ins().iadd_imm_s(number, -1)
    }

    /// The slow path takes over unless the two lists' first members are different words.
    pub(super) fn require_different_starts(&mut self, list: Slot, other: Slot) {
        let [first, other_first] = [list, other].map(|slot| {
            let list = self.get(slot);
            let is_empty = self.ins().icmp_imm_s(IntCC::Equal, list, Value::NIL.signed());
            self.stop_unless(is_empty, false, SLOW);
            self.head(list)
        });
        let (is_pointer, are_same) =
            (self.is_pointer(first), self.ins().icmp(IntCC::Equal, first, other_first));
        self.stop_unless(is_pointer, false, SLOW);
        self.stop_unless(are_same, false, SLOW);
    }

    pub(super) fn jump_by_variant(
        &mut self,
        value: Slot,
        number: u32,
        [if_same, otherwise]: [Address; 2],
    ) -> Flow {
        let value = self.get(value);
        let is_object = self.has_tag(value, OBJECT);
        self.jump_if(is_object, false, otherwise);
        let tag = self.tag(value);
        let is_same = self.ins().icmp_imm_s(IntCC::Equal, tag, i64::from(number));
        self.jump_if(is_same, false, otherwise);
        self.jump(if_same)
    }

    pub(super) fn switch(&mut self, value: Slot, lowest: i32, table: &[Address], otherwise: Address) -> Flow {
        let value = self.get(value);
        let [object, flat, keyed] = [(); 3].map(|()| self.builder.create_block());
        let (is_object, other) = (self.has_tag(value, OBJECT), self.join(otherwise));
        self.ins().brif(is_object, object, &[], flat, &[]);

        self.builder.switch_to_block(object);
        let (is_variant, number) = (self.is_kind(value, Kind::Variant), self.tag(value));
        self.ins().brif(is_variant, keyed, &[number.into()], other, &[]);

        self.builder.switch_to_block(flat);
        let is_immediate = self.ins().band_imm_s(value, 1);
        let (payload, integer) = (self.ins().ushr_imm_u(value, 8), self.ins().sshr_imm_u(value, 1));
        let key = self.ins().select(is_immediate, payload, integer);
        self.ins().jump(keyed, &[key.into()]);

        self.builder.switch_to_block(keyed);
        let key = self.builder.append_block_param(keyed, I64);
        let (index, end) =
            (self.ins().iadd_imm_s(key, -i64::from(lowest)), self.constant(table.len() as i64));
        let index = self.ins().umin(index, end);
        let index = self.ins().ireduce(I32, index);
        let mut call = |address| {
            let block = self.join(address);
            self.builder.func.dfg.block_call(block, &[])
        };
        let jumps = JumpTableData::new(call(otherwise), &Vec::from_iter(table.iter().map(|&it| call(it))));
        let jumps = self.builder.create_jump_table(jumps);
        self.ins().br_table(index, jumps);
        Flow::Leaves
    }
}
