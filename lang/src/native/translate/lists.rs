//! The built-in operations on lists that a search does at each node. Leaving native code would cost more than they do.
//!
//! Each takes the steps and makes the cells that `runtime/builtins` would.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;

use super::{Flow, Register, Translator};
use crate::builtin::Primitive;
use crate::bytecode::Slot;
use crate::native::state::{SLOW, State};
use crate::value::{CELL, Value};

const WORD: usize = size_of::<Value>();
const CELL_BYTES: i64 = 2 * WORD as i64;
/// A longer list is left to the slow path, which may make it old at once.
const LONGEST: i64 = 1024;

impl Translator<'_> {
    pub(super) fn primitive(&mut self, primitive: Primitive, to: Slot, operands: &[Slot]) -> Flow {
        use Primitive::*;
        match (primitive, operands) {
            (Length, &[list]) => {
                let list = self.get(list);
                let length = self.measure(list);
                self.pay(length, false);
                self.set_count(to, length);
            }
            (Reverse, &[list]) => self.give(to, |this| this.reverse(list)),
            (Row | Column, &[number, matrix]) => {
                self.give(to, |this| this.row_or_column(number, matrix, primitive == Row))
            }
            (DiagonalLeftRight | DiagonalRightLeft, &[row, column, matrix]) => {
                self.give(to, |this| this.diagonal([row, column], matrix, primitive == DiagonalLeftRight))
            }
            _ => return self.leave_to_slow_path(),
        }
        Flow::GoesOn
    }

    fn measure(&mut self, list: Register) -> Register {
        let zero = self.constant(0);
        let [_, length] = self.repeat_while(
            [list, zero],
            |this, [cell, _]| this.ins().icmp_imm_s(IntCC::NotEqual, cell, Value::NIL.signed()),
            |this, [cell, length]| {
                let is_short = this.ins().icmp_imm_s(IntCC::SignedLessThan, length, LONGEST);
                this.stop_unless(is_short, true, SLOW);
                [this.tail(cell), this.ins().iadd_imm_s(length, 1)]
            },
        );
        length
    }

    fn reverse(&mut self, list: Slot) -> Register {
        let (list, empty) = (self.get(list), self.constant(Value::NIL.signed()));
        let length = self.measure(list);
        let first = self.pay(length, true);
        let [.., reversed] = self.repeat_while(
            [list, first, empty],
            |this, [old, ..]| this.ins().icmp(IntCC::NotEqual, old, empty),
            |this, [old, new, reversed]| {
                let member = this.head(old);
                this.fill_cell(new, member, reversed);
                [this.tail(old), this.ins().iadd_imm_s(new, CELL_BYTES), new]
            },
        );
        reversed
    }

    fn row_or_column(&mut self, number: Slot, matrix: Slot, is_row: bool) -> Register {
        let (matrix, offset, one) = (self.get(matrix), self.offset(number), self.constant(1));
        let [rows, columns] = self.dimensions(matrix);
        self.require_that(IntCC::UnsignedLessThan, offset, if is_row { rows } else { columns });
        if is_row {
            let first = self.ins().imul(offset, columns);
            self.members_as_list(matrix, first, one, columns)
        } else {
            self.members_as_list(matrix, offset, columns, rows)
        }
    }

    fn diagonal(&mut self, [row, column]: [Slot; 2], matrix: Slot, goes_right: bool) -> Register {
        let (matrix, row, left) = (self.get(matrix), self.offset(row), self.offset(column));
        let [rows, columns] = self.dimensions(matrix);
        let through = self.place_in_matrix([row, left], [rows, columns]);
        let [rows_below, right] = [(rows, row), (columns, left)].map(|(size, offset)| {
            let rest = self.ins().isub(size, offset);
            self.ins().iadd_imm_s(rest, -1)
        });
        let (behind, ahead, slope) = if goes_right { (left, right, 1) } else { (right, left, -1) };
        let stride = self.ins().iadd_imm_s(columns, slope);
        let (above, below) = (self.ins().umin(row, behind), self.ins().umin(rows_below, ahead));
        let (back, others) = (self.ins().imul(above, stride), self.ins().iadd(above, below));
        let (first, count) = (self.ins().isub(through, back), self.ins().iadd_imm_s(others, 1));
        self.members_as_list(matrix, first, stride, count)
    }

    /// The list of `count` members of a matrix, `stride` apart.
    fn members_as_list(
        &mut self,
        matrix: Register,
        first: Register,
        stride: Register,
        count: Register,
    ) -> Register {
        let fewer = self.ins().iadd_imm_s(count, -1);
        let is_usual = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, fewer, LONGEST);
        self.stop_unless(is_usual, true, SLOW);
        let (list, source) = (self.pay(count, true), self.element(matrix, first, WORD));
        let last = self.element(list, fewer, 2 * WORD);
        let [_, source] = self.repeat_while(
            [list, source],
            |this, [cell, _]| this.ins().icmp(IntCC::NotEqual, cell, last),
            |this, [cell, source]| {
                let (member, next) = (this.first_member(source), this.ins().iadd_imm_s(cell, CELL_BYTES));
                this.fill_cell(cell, member, next);
                [next, this.element(source, stride, WORD)]
            },
        );
        let (member, empty) = (self.first_member(source), self.constant(Value::NIL.signed()));
        self.fill_cell(last, member, empty);
        list
    }

    /// Takes a step for the operation and one for each of `count` members, and perhaps room for as many cells.
    /// Gives a pointer to the first. Nothing may stop the instruction after this.
    fn pay(&mut self, count: Register, makes_cells: bool) -> Register {
        let (top, end) = (self.state(offset_of!(State, heap_top)), self.state(offset_of!(State, heap_end)));
        let new_top = if makes_cells { self.element(top, count, 2) } else { top };
        self.require_that(IntCC::UnsignedLessThan, new_top, end);
        let (fuel, steps) = (self.builder.use_var(self.fuel), self.ins().iadd_imm_s(count, 1));
        self.require_that(IntCC::SignedGreaterThanOrEqual, fuel, steps);
        self.take_steps(steps);
        self.set_state(offset_of!(State, heap_top), new_top);
        self.pointer(top, CELL)
    }

    fn fill_cell(&mut self, cell: Register, head: Register, tail: Register) {
        let heap = self.heap;
        let place = self.ins().iadd(heap, cell);
        let place = self.ins().iadd_imm_s(place, -(CELL as i64));
        self.store(place, 0, head);
        self.store(place, WORD, tail);
    }

    /// A loop over some words, which gives their last values. It may not read or set a slot.
    fn repeat_while<const COUNT: usize>(
        &mut self,
        initial: [Register; COUNT],
        goes_on: impl FnOnce(&mut Self, [Register; COUNT]) -> Register,
        round: impl FnOnce(&mut Self, [Register; COUNT]) -> [Register; COUNT],
    ) -> [Register; COUNT] {
        let [head, inside, after] = [(); 3].map(|()| self.builder.create_block());
        let current = initial.map(|_| self.builder.append_block_param(head, I64));
        self.ins().jump(head, &initial.map(Into::into));
        self.builder.switch_to_block(head);
        let condition = goes_on(self, current);
        self.ins().brif(condition, inside, &[], after, &[]);
        self.builder.switch_to_block(inside);
        let next = round(self, current);
        self.ins().jump(head, &next.map(Into::into));
        self.builder.switch_to_block(after);
        current
    }
}
