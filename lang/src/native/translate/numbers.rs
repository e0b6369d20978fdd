//! Arithmetic and comparisons.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData};
use cranelift_frontend::FuncInstBuilder;

use super::{Register, Translator};
use crate::bytecode::{EXACT_SIZE, Slot};
use crate::native::state::SLOW;
use crate::value::{IMMEDIATE, Kind, OBJECT, REAL, REAL_BIAS, REAL_ROTATION, Value};

/// An operand of an instruction on Integers.
#[derive(Clone, Copy)]
pub enum Integer {
    In(Slot),
    Word(i32),
}

impl Translator<'_> {
    /// For an operation on two words that cannot overflow.
    pub(super) fn on_words(
        &mut self,
        to: Slot,
        [left, right]: [Slot; 2],
        operation: fn(FuncInstBuilder, Register, Register) -> Register,
    ) {
        let (left, right) = (self.small(left), self.small(right));
        let result = operation(self.ins(), left, right);
        self.set_small(to, result);
    }

    pub(super) fn add(&mut self, to: Slot, left: Slot, right: Integer) {
        let (left, addend) = (self.small(left), self.integer(right));
        let result = match right {
            // A comparison is cheaper than the processor's flag, as Cranelift reads that.
            Integer::Word(word) => {
                let sum = self.ins().iadd(left, addend);
                let comparison =
                    if word < 0 { IntCC::SignedLessThan } else { IntCC::SignedGreaterThanOrEqual };
                self.require_that(comparison, sum, left);
                sum
            }
            Integer::In(_) => self.checked(|ins| ins.sadd_overflow(left, addend)),
        };
        self.set_small(to, result);
    }

    pub(super) fn subtract(&mut self, to: Slot, left: Integer, right: Slot) {
        let (left, right) = (self.integer(left), self.small(right));
        let result = self.checked(|ins| ins.ssub_overflow(left, right));
        self.set_small(to, result);
    }

    pub(super) fn multiply(&mut self, to: Slot, left: Slot, right: Integer) {
        let (left, right) = (self.small(left), self.integer(right));
        let factor = self.ins().sshr_imm_u(right, 1);
        let result = self.checked(|ins| ins.smul_overflow(left, factor));
        self.set_small(to, result);
    }

    /// The interpreter takes a divisor that is not positive.
    pub(super) fn div_or_mod(&mut self, to: Slot, [left, right]: [Slot; 2], is_div: bool) {
        let (dividend, divisor) = (self.small(left), self.small(right));
        let is_positive = self.ins().icmp_imm_s(IntCC::SignedGreaterThan, divisor, 0);
        self.require(is_positive);
        // For a negative n, n div d is the complement of (the complement of n) div d.
        let sign = self.ins().sshr_imm_u(dividend, 63);
        let size = self.ins().bxor(dividend, sign);
        let quotient = self.ins().udiv(size, divisor);
        let quotient = self.ins().bxor(quotient, sign);
        let result = if is_div {
            self.ins().ishl_imm_u(quotient, 1)
        } else {
            let whole = self.ins().imul(quotient, divisor);
            self.ins().isub(dividend, whole)
        };
        self.set_small(to, result);
    }

    pub(super) fn abs(&mut self, to: Slot, from: Slot) {
        let word = self.small(from);
        let size = self.ins().iabs(word);
        self.require_natural(size);
        self.set_small(to, size);
    }

    pub(super) fn bit_count(&mut self, to: Slot, from: Slot) {
        let word = self.small(from);
        self.require_natural(word);
        let count = self.ins().popcnt(word);
        self.set_count(to, count);
    }

    pub(super) fn shift(&mut self, to: Slot, [left, right]: [Slot; 2], goes_left: bool) {
        let (word, places) = (self.small(left), self.small(right));
        let places = self.ins().sshr_imm_u(places, 1);
        let is_in_word = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, places, i64::from(i64::BITS));
        self.require(is_in_word);
        let result = if goes_left {
            let shifted = self.ins().ishl(word, places);
            let back = self.ins().sshr(shifted, places);
            self.require_that(IntCC::Equal, back, word);
            shifted
        } else {
            let shifted = self.ins().sshr(word, places);
            self.ins().band_imm_s(shifted, !1)
        };
        self.set_small(to, result);
    }

    /// Sets a slot to an Integer that surely fits.
    pub(super) fn set_count(&mut self, to: Slot, count: Register) {
        let word = self.ins().ishl_imm_u(count, 1);
        self.set_small(to, word);
    }

    fn integer(&mut self, operand: Integer) -> Register {
        match operand {
            Integer::In(slot) => self.small(slot),
            Integer::Word(word) => self.constant(word.into()),
        }
    }

    fn checked(&mut self, operation: impl FnOnce(FuncInstBuilder) -> (Register, Register)) -> Register {
        let (result, overflows) = operation(self.ins());
        self.refuse(overflows);
        result
    }

    fn require_natural(&mut self, word: Register) {
        let is_natural = self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, word, 0);
        self.require(is_natural);
    }

    // Reals

    pub(super) fn on_reals(
        &mut self,
        to: Slot,
        [left, right]: [Slot; 2],
        operation: fn(FuncInstBuilder, Register, Register) -> Register,
    ) {
        let (left, right) = (self.real(left), self.real(right));
        let result = operation(self.ins(), left, right);
        self.set_finite(to, result);
    }

    pub(super) fn on_real(
        &mut self,
        to: Slot,
        from: Slot,
        operation: fn(FuncInstBuilder, Register) -> Register,
    ) {
        let real = self.real(from);
        let result = operation(self.ins(), real);
        self.set_finite(to, result);
    }

    pub(super) fn divide(&mut self, to: Slot, [left, right]: [Slot; 2]) {
        let (dividend, divisor, zero) = (self.exact(left), self.exact(right), self.ins().f64const(0.0));
        let quotient = self.ins().fdiv(dividend, divisor);
        // No Integer is a negative zero.
        let quotient = self.ins().fadd(quotient, zero);
        self.set_finite(to, quotient);
    }

    pub(super) fn floor(&mut self, to: Slot, from: Slot) {
        let real = self.real(from);
        self.require_size_below(real, EXACT_SIZE as f64);
        let whole = self.ins().fcvt_to_sint_sat(I64, real);
        let back = self.ins().fcvt_from_sint(F64, whole);
        let is_above = self.ins().fcmp(FloatCC::GreaterThan, back, real);
        let excess = self.ins().uextend(I64, is_above);
        let floor = self.ins().isub(whole, excess);
        self.set_count(to, floor);
    }

    /// An Integer as a Real. The interpreter takes one that may not be exact.
    pub(super) fn exact(&mut self, slot: Slot) -> Register {
        let word = self.small(slot);
        let integer = self.ins().sshr_imm_u(word, 1);
        let real = self.ins().fcvt_from_sint(F64, integer);
        self.require_size_below(real, EXACT_SIZE as f64);
        real
    }

    /// Only a finite Real less itself is a number.
    fn set_finite(&mut self, to: Slot, real: Register) {
        let difference = self.ins().fsub(real, real);
        let is_finite = self.ins().fcmp(FloatCC::Ordered, difference, difference);
        self.require(is_finite);
        self.set_real(to, real);
    }

    /// Does what [`Value::real`] does, and makes an object of a Real that does not fit.
    pub(super) fn wrap(&mut self, to: Slot, from: Slot) {
        let real = self.real(from);
        let bits = self.ins().bitcast(I64, MemFlagsData::new(), real);
        let biased = self.ins().iadd_imm_s(bits, REAL_BIAS as i64);
        let rotated = self.ins().rotl_imm_u(biased, i64::from(REAL_ROTATION));
        let fits = self.has_tag(rotated, REAL);
        let word = self.usually(
            fits,
            I64,
            |_| rotated,
            |this| {
                let header = this.constant(Value::header(Kind::Real, 0, 1).signed());
                this.allocate(&[header, bits], OBJECT)
            },
        );
        self.set(to, word);
    }

    pub(super) fn unwrap(&mut self, to: Slot, from: Slot) {
        let word = self.get(from);
        let is_in_word = self.has_tag(word, REAL);
        let bits = self.usually(is_in_word, I64, |this| this.bits_of_real(word), |this| this.field(word, 0));
        let real = self.ins().bitcast(F64, MemFlagsData::new(), bits);
        self.set_real(to, real);
    }

    fn bits_of_real(&mut self, word: Register) -> Register {
        let biased = self.ins().rotr_imm_u(word, i64::from(REAL_ROTATION));
        self.ins().iadd_imm_s(biased, -(REAL_BIAS as i64))
    }

    fn require_size_below(&mut self, real: Register, bound: f64) {
        let (size, bound) = (self.ins().fabs(real), self.ins().f64const(bound));
        let is_below = self.ins().fcmp(FloatCC::LessThan, size, bound);
        self.require(is_below);
    }

    // Comparisons

    /// Words are enough unless the value is on the heap.
    pub(super) fn equal(&mut self, left: Slot, right: Slot) -> Register {
        let (word, other) = (self.get(left), self.get(right));
        if !self.is_known_small(left) {
            let is_pointer = self.is_pointer(word);
            self.stop_unless(is_pointer, false, SLOW);
        }
        self.ins().icmp(IntCC::Equal, word, other)
    }

    pub(super) fn less(&mut self, left: Slot, right: Slot) -> Register {
        // The two have one type.
        if self.is_known_small(left) || self.is_known_small(right) {
            let (left, right) = (self.small(left), self.small(right));
            return self.ins().icmp(IntCC::SignedLessThan, left, right);
        }
        let (left, right) = (self.get(left), self.get(right));
        let either = self.ins().bor(left, right);
        let tags = self.ins().band_imm_s(either, 1);
        let are_small = self.ins().icmp_imm_s(IntCC::Equal, tags, 0);
        let by_words = |this: &mut Self| this.ins().icmp(IntCC::SignedLessThan, left, right);
        self.usually(are_small, I8, by_words, |this| {
            for word in [left, right] {
                let is_pointer = this.is_pointer(word);
                this.stop_unless(is_pointer, false, SLOW);
            }
            let are_immediate = this.has_tag(left, IMMEDIATE);
            this.usually(are_immediate, I8, by_words, |this| {
                let [left, right] = [left, right].map(|word| {
                    let bits = this.bits_of_real(word);
                    this.ins().bitcast(F64, MemFlagsData::new(), bits)
                });
                this.ins().fcmp(FloatCC::LessThan, left, right)
            })
        })
    }

    pub(super) fn real_less(&mut self, left: Slot, right: Slot) -> Register {
        let (left, right) = (self.real(left), self.real(right));
        self.ins().fcmp(FloatCC::LessThan, left, right)
    }

    pub(super) fn same(&mut self, slot: Slot, constant: i64) -> Register {
        let word = self.get(slot);
        self.ins().icmp_imm_s(IntCC::Equal, word, constant)
    }

    pub(super) fn below(&mut self, slot: Slot, constant: i32) -> Register {
        let word = self.small(slot);
        self.ins().icmp_imm_s(IntCC::SignedLessThan, word, i64::from(constant))
    }
}
