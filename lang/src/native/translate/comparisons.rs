//! Conditional jumps. Each takes `wanted`, the answer at which it jumps.

use super::heap::{OBJECT_BIT, header};
use super::{Flow, Translator};
use crate::bytecode::{Address, Slot, SlotSet};
use crate::native::assembler::Condition::{self, Equal, IsApart, Less, NotBelow, NotEqual, Overlaps};
use crate::native::assembler::Operation::{Add, And, Or, RotateRight, ShiftRight, ShiftSigned, Subtract};
use crate::native::assembler::{Label, Register, Source, TEMP};
use crate::native::run;
use crate::value::{IMMEDIATE, Kind, Value, View};

/// The number of a variant must lie in the lower half of its header.
pub const MOST_VARIANTS: usize = 1 << 24;

impl Translator<'_> {
    fn branch(&mut self, left: Register, condition: Condition, right: impl Into<Source>, to: Address) {
        let way = self.way_to(to);
        self.asm.branch(left, condition, right, way);
    }

    /// Words are enough unless both values are on the heap.
    pub(super) fn branch_if_equal(&mut self, [left, right]: [Slot; 2], wanted: bool, to: Address) {
        let is_flat =
            |slot| self.is_known_small(slot) || self.constant(slot).is_some_and(|it| !it.is_pointer());
        if is_flat(left) || is_flat(right) {
            let (left, right) = (self.word(left), self.word_or_constant(right));
            return self.branch(left, Equal.is(wanted), right, to);
        }
        let (left, right) = (self.word(left), self.word(right));
        let [way, by_words, next] = [self.way_to(to), self.asm.label(), self.asm.label()];
        let on_heap = self.later(move |this| {
            this.branch_if_pointer(right, false, by_words);
            this.ask(run::are_equal as *const (), [left, right], wanted, [way, next]);
        });
        self.branch_if_pointer(left, true, on_heap);
        self.asm.bind(by_words);
        self.asm.branch(left, Equal.is(wanted), right, way);
        self.asm.bind(next);
    }

    /// Words are enough for two small Integers, and for two immediates.
    pub(super) fn branch_if_less(&mut self, [left, right]: [Slot; 2], wanted: bool, to: Address) {
        let is_char = |slot| self.constant(slot).is_some_and(|it| matches!(it.view(), View::Char(_)));
        if is_char(left) || is_char(right) {
            let (left, right) = (self.word(left), self.word_or_constant(right));
            return self.branch(left, Less.is(wanted), right, to);
        } else if self.is_known_small(left) || self.is_known_small(right) {
            let (word, other) = (self.small(left), self.small_or_constant(right));
            let [otherwise, if_less] =
                [SlotSet::NONE, SlotSet::of(left)].map(|it| self.here.held.has_successor | it);
            self.here.held.has_successor = if wanted { if_less } else { otherwise };
            self.branch(word, Less.is(wanted), other, to);
            return self.here.held.has_successor = if wanted { otherwise } else { if_less };
        }
        let (left, right) = (self.word(left), self.word(right));
        let [way, by_words, next] = [self.way_to(to), self.asm.label(), self.asm.label()];
        let tagged = self.later(move |this| {
            let by_runtime = this.asm.label();
            for word in [left, right] {
                this.asm.compute(And, TEMP, word, 0b111);
                this.asm.branch(TEMP, NotEqual, IMMEDIATE as i64, by_runtime);
            }
            this.asm.jump(by_words);
            this.asm.bind(by_runtime);
            this.ask(run::is_less as *const (), [left, right], wanted, [way, next]);
        });
        self.asm.compute(Or, TEMP, left, right);
        self.asm.branch(TEMP, Overlaps, 1, tagged);
        self.asm.bind(by_words);
        self.asm.branch(left, Less.is(wanted), right, way);
        self.asm.bind(next);
    }

    /// Lets the runtime compare two values, and goes to `way` if its answer is as wanted, and else to `next`.
    fn ask(&mut self, comparison: *const (), sides: [Register; 2], wanted: bool, [way, next]: [Label; 2]) {
        self.call_runtime(comparison, &sides.map(Source::from), 0);
        self.asm.branch(TEMP, Equal.is(wanted), Value::TRUE.signed(), way);
        self.asm.jump(next);
    }

    pub(super) fn branch_if_real_less(&mut self, [left, right]: [Slot; 2], wanted: bool, to: Address) {
        let (left, right) = (self.real(left), self.real(right));
        let way = self.way_to(to);
        self.asm.branch_on_reals(left, right, wanted, way);
    }

    pub(super) fn branch_if_same(&mut self, left: Slot, constant: i32, wanted: bool, to: Address) {
        let word = self.word(left);
        self.branch(word, Equal.is(wanted), i64::from(constant), to);
    }

    pub(super) fn branch_if_below(&mut self, left: Slot, constant: i32, wanted: bool, to: Address) {
        let word = self.small(left);
        self.branch(word, Less.is(wanted), i64::from(constant), to);
    }

    pub(super) fn branch_if_variant(&mut self, value: Slot, number: u32, wanted: bool, to: Address) {
        let value = self.word(value);
        let (way, next) = (self.way_to(to), self.asm.label());
        self.asm.branch(value, IsApart, OBJECT_BIT, if wanted { next } else { way });
        self.asm.load_half(TEMP, header(value));
        self.asm.branch(TEMP, Equal.is(wanted), Value::header(Kind::Variant, number, 0).signed(), way);
        self.asm.bind(next);
    }

    pub(super) fn switch(
        &mut self,
        value: Slot,
        lowest: i32,
        targets: &[Address],
        otherwise: Address,
    ) -> Flow {
        let (value, keyed) = (self.word(value), self.asm.label());
        let asm = &mut self.asm;
        asm.compute(ShiftSigned, TEMP, value, 1);
        asm.branch(value, IsApart, 1, keyed);
        asm.compute(ShiftRight, TEMP, value, 8);
        asm.branch(value, IsApart, OBJECT_BIT, keyed);
        // The header of a big Integer leaves bits behind, which the rotation puts far beyond every case.
        asm.load_half(TEMP, header(value));
        asm.compute(Subtract, TEMP, TEMP, Value::header(Kind::Variant, 0, 0).signed());
        asm.compute(RotateRight, TEMP, TEMP, 8);
        asm.bind(keyed);
        asm.compute(Add, TEMP, TEMP, -i64::from(lowest));
        self.branch(TEMP, NotBelow, targets.len() as i64, otherwise);
        self.look_up_code(self.code.instructions.len() + self.code.starts.len() + self.cases.len());
        self.asm.jump_to(TEMP);
        for &target in targets {
            let way = self.way_to(target);
            self.cases.push(way);
        }
        Flow::Leaves
    }
}
