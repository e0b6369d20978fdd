//! Arithmetic on small Integers, whose words are the Integers doubled.

use super::Translator;
use crate::bytecode::Slot;
use crate::native::assembler::Condition::{Less, NotBelow, NotEqual};
use crate::native::assembler::Operation::{self, *};
use crate::native::assembler::{Register, Source, TEMP};

/// An operand of an instruction on Integers.
#[derive(Clone, Copy)]
pub enum Integer {
    In(Slot),
    Word(i32),
}

impl Translator<'_> {
    fn integer(&mut self, operand: Integer) -> Source {
        match operand {
            Integer::In(slot) => self.small_or_constant(slot),
            Integer::Word(word) => i64::from(word).into(),
        }
    }

    /// A sum or a difference.
    pub(super) fn add(&mut self, operation: Operation, to: Slot, left: Slot, right: Integer) {
        let (a, b) = (self.small(left), self.integer(right));
        let is_doubling = matches!(b, Source::Register(b) if b == a);
        let result = if is_doubling { self.target(to) } else { self.target_over(to, left, a) };
        if operation == Add && matches!(b, Source::Constant(2)) && self.here.held.has_successor.has(left) {
            self.asm.compute(Add, result, a, b);
            return self.set_small(to, result);
        }
        let overflow = match result == a {
            // The interpreter needs the operand back.
            true => self.later(move |this| {
                this.asm.compute(if operation == Add { Subtract } else { Add }, a, a, b);
                this.leave_to_interpreter();
            }),
            false => self.exit(),
        };
        self.asm.compute_checked(operation, result, a, b, overflow);
        self.set_small(to, result);
    }

    pub(super) fn multiply(&mut self, to: Slot, left: Slot, right: Integer) {
        let (a, b, result) = (self.small(left), self.integer(right), self.target(to));
        let overflow = self.exit();
        if let Source::Constant(word) = b {
            self.asm.compute_checked(Multiply, result, a, (word >> 1).into(), overflow);
        } else {
            self.asm.compute(ShiftSigned, result, a, 1);
            self.asm.compute_checked(Multiply, result, result, b, overflow);
        }
        self.set_small(to, result);
    }

    pub(super) fn negate(&mut self, to: Slot, from: Slot) {
        let (word, result) = (self.small(from), self.target(to));
        let overflow = self.exit();
        self.asm.copy(result, 0);
        self.asm.compute_checked(Subtract, result, result, word.into(), overflow);
        self.set_small(to, result);
    }

    pub(super) fn abs(&mut self, to: Slot, from: Slot) {
        let (word, result) = (self.small(from), self.target(to));
        let overflow = self.exit();
        self.asm.compute(ShiftSigned, TEMP, word, 63);
        self.asm.compute(Xor, result, word, TEMP);
        self.asm.compute_checked(Subtract, result, result, TEMP.into(), overflow);
        self.set_small(to, result);
    }

    /// The interpreter takes a divisor that is not positive.
    pub(super) fn div_or_mod(&mut self, to: Slot, [left, right]: [Slot; 2], is_div: bool) {
        let known =
            self.constant(right).filter(|it| it.is_small()).map(|it| it.signed()).filter(|&it| it > 0);
        let dividend = self.small(left);
        let divisor = known.map_or_else(|| self.small(right).into(), Source::from);
        let result = self.target(to);
        match known {
            Some(word) if word.count_ones() == 1 && is_div => {
                self.asm.compute(ShiftSigned, result, dividend, i64::from(word.ilog2() - 1));
                self.asm.compute(And, result, result, !1);
            }
            Some(word) if word.count_ones() == 1 => self.asm.compute(And, result, dividend, word - 1),
            _ => {
                self.quotient(dividend, divisor, result);
                if is_div {
                    self.asm.compute(Add, result, TEMP, TEMP);
                } else {
                    self.asm.compute(Multiply, TEMP, TEMP, divisor);
                    self.asm.compute(Subtract, result, dividend, TEMP);
                }
            }
        }
        self.set_small(to, result);
    }

    /// Leaves the quotient of two words in [`TEMP`], rounded down. For a negative n, n div d is the complement of
    /// (the complement of n) div d.
    fn quotient(&mut self, dividend: Register, divisor: Source, sign: Register) {
        self.asm.compute(ShiftSigned, sign, dividend, 63);
        self.asm.compute(Xor, TEMP, dividend, sign);
        match divisor {
            // Multiplying by a reciprocal that is rounded up at this precision is exact for every dividend of 63 bits.
            Source::Constant(word) => {
                let places = word.ilog2();
                self.asm.multiply_high(((1_u128 << (64 + places)) / word as u128 + 1) as u64);
                self.asm.compute(ShiftRight, TEMP, TEMP, i64::from(places));
            }
            Source::Register(word) => {
                self.exit_if(word, Less, 1);
                self.asm.divide(word);
            }
            Source::Memory(_) => unreachable!("an operand is loaded before it is used"),
        }
        self.asm.compute(Xor, TEMP, TEMP, sign);
    }

    pub(super) fn bitwise(&mut self, operation: Operation, to: Slot, [left, right]: [Slot; 2]) {
        let (a, b) = (self.small(left), self.small_or_constant(right));
        let result = self.target_over(to, left, a);
        self.asm.compute(operation, result, a, b);
        self.set_small(to, result);
    }

    pub(super) fn bit_count(&mut self, to: Slot, from: Slot) {
        let (word, result) = (self.small(from), self.target(to));
        self.exit_if(word, Less, 0);
        self.asm.count_ones(result, word);
        self.asm.compute(Add, result, result, result);
        self.set_small(to, result);
    }

    pub(super) fn shift(&mut self, to: Slot, [left, right]: [Slot; 2], goes_left: bool) {
        let most = i64::from(i64::BITS);
        let known = self.constant(right).and_then(|it| it.as_small()).filter(|it| (0..most).contains(it));
        let word = self.small(left);
        let places = known.map_or_else(|| self.places(right, most).into(), Source::from);
        let result = self.target(to);
        if goes_left {
            self.asm.compute(ShiftLeft, result, word, places);
            self.asm.compute(ShiftSigned, TEMP, result, places);
            self.exit_if(TEMP, NotEqual, word);
        } else {
            self.asm.compute(ShiftSigned, result, word, places);
            self.asm.compute(And, result, result, !1);
        }
        self.set_small(to, result);
    }

    /// The slot's Integer itself. The interpreter takes over unless it is from 0 up to `most`, without that.
    fn places(&mut self, slot: Slot, most: i64) -> Register {
        let (word, places) = (self.small(slot), self.temporary());
        self.exit_if(word, NotBelow, 2 * most);
        self.asm.compute(ShiftRight, places, word, 1);
        places
    }

    pub(super) fn rank(&mut self, to: Slot, from: Slot) {
        let character = self.word(from);
        let result = self.target_over(to, from, character);
        // The highest bit of a character's kind is 0, and so can be the Integer's tag.
        self.asm.compute(ShiftRight, result, character, 7);
        self.set_small(to, result);
    }
}
