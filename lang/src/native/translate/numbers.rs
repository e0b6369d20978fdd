//! Arithmetic on Integers, and comparisons.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData};
use cranelift_frontend::FuncInstBuilder;

use super::bounds::Bounds;
use super::{Register, Translator};
use crate::bytecode::{Address, Slot};
use crate::native::state::SLOW;
use crate::value::IMMEDIATE;

/// A product with a constant whose word is below this is checked by the size of its other operand. That check
/// leaves [`SPARE_DIGITS`] to spare, so several such products can be added with no other.
const SMALL_FACTOR: u32 = 1 << 20;
const SPARE_DIGITS: u32 = 4;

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
        let (augend, addend) = (self.small(left), self.integer(right));
        let (bounds, fits) = self.bounds(Integer::In(left)).sum(self.bounds(right));
        let result = match right {
            _ if fits => self.ins().iadd(augend, addend),
            // A comparison is cheaper than the processor's flag, as Cranelift reads that.
            Integer::Word(word) => {
                let sum = self.ins().iadd(augend, addend);
                let comparison =
                    if word < 0 { IntCC::SignedLessThan } else { IntCC::SignedGreaterThanOrEqual };
                self.require_that(comparison, sum, augend);
                sum
            }
            Integer::In(_) => self.checked(|ins| ins.sadd_overflow(augend, addend)),
        };
        self.set_within(to, result, bounds);
    }

    pub(super) fn subtract(&mut self, to: Slot, left: Integer, right: Slot) {
        let (a, b) = (self.integer(left), self.small(right));
        let (bounds, fits) = self.bounds(left).difference(self.bounds(Integer::In(right)));
        let result = if fits { self.ins().isub(a, b) } else { self.checked(|ins| ins.ssub_overflow(a, b)) };
        self.set_within(to, result, bounds);
    }

    pub(super) fn multiply(&mut self, to: Slot, left: Slot, right: Integer) {
        let (a, b) = (self.small(left), self.integer(right));
        if let Integer::Word(word) = right
            && word.unsigned_abs() < SMALL_FACTOR
        {
            self.require_digits(left, word.unsigned_abs().leading_zeros() + u32::BITS - SPARE_DIGITS);
        }
        let (bounds, fits) = self.bounds(Integer::In(left)).product(self.bounds(right));
        let b = self.ins().sshr_imm_u(b, 1);
        let result = if fits { self.ins().imul(a, b) } else { self.checked(|ins| ins.smul_overflow(a, b)) };
        self.set_within(to, result, bounds);
    }

    /// The interpreter takes over unless the slot's word has at most this many binary digits, beside its sign.
    fn require_digits(&mut self, slot: Slot, digits: u32) {
        let wanted = Bounds { least: -1 << digits, most: (1 << digits) - 2 };
        let (word, known) = (self.small(slot), self.bounds(Integer::In(slot)));
        if known.both(wanted) != known {
            let high = self.ins().sshr_imm_u(word, i64::from(digits));
            let high = self.ins().iadd_imm_s(high, 1);
            let is_within = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, high, 2);
            self.require(is_within);
            self.facts.narrow(slot, wanted);
        }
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
        let (result, bounds) = if is_div {
            (self.ins().ishl_imm_u(quotient, 1), self.bounds(Integer::In(left)))
        } else {
            let whole = self.ins().imul(quotient, divisor);
            (self.ins().isub(dividend, whole), self.bounds(Integer::In(right)))
        };
        self.set_within(to, result, bounds.either(Bounds::exactly(0)));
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

    /// Sets a slot to a Natural of at most 32 bits.
    pub(super) fn set_count(&mut self, to: Slot, count: Register) {
        let word = self.ins().ishl_imm_u(count, 1);
        self.set_within(to, word, Bounds::COUNT);
    }

    fn bounds(&self, operand: Integer) -> Bounds {
        match operand {
            Integer::In(slot) => self.facts.bounds(slot).unwrap_or(Bounds::ANY),
            Integer::Word(word) => Bounds::exactly(word.into()),
        }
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

    // Comparisons

    /// Words are enough unless the value is on the heap.
    pub(super) fn equal(&mut self, left: Slot, right: Slot) -> Register {
        let (word, other) = (self.get(left), self.get(right));
        // The two have one type.
        if self.is_known_small(right) {
            self.small(left);
        } else if !self.is_known_small(left) {
            let is_pointer = self.is_pointer(word);
            self.stop_unless(is_pointer, false, SLOW);
        }
        self.ins().icmp(IntCC::Equal, word, other)
    }

    /// Jumps if `left < right` is as `wanted`. Each way goes on with what the comparison has shown.
    pub(super) fn jump_by_order(&mut self, left: Slot, right: Integer, wanted: bool, to: Address) {
        if let Integer::In(right) = right
            && !(self.is_known_small(left) || self.is_known_small(right))
        {
            let is_less = self.less(left, right);
            return self.jump_if(is_less, wanted, to);
        }
        let (a, b) = (self.small(left), self.integer(right));
        let is_less = self.ins().icmp(IntCC::SignedLessThan, a, b);
        let [if_taken, otherwise] = [wanted, !wanted].map(|is_less| {
            let mut facts = self.facts.clone();
            let [first, second] = self.bounds(Integer::In(left)).compared(self.bounds(right), is_less);
            facts.narrow(left, first);
            if let Integer::In(right) = right {
                facts.narrow(right, second);
            }
            facts
        });
        self.facts = if_taken;
        self.jump_if(is_less, wanted, to);
        self.facts = otherwise;
    }

    /// For two values of any one type.
    fn less(&mut self, left: Slot, right: Slot) -> Register {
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

    pub(super) fn same(&mut self, slot: Slot, constant: i64) -> Register {
        let word = self.get(slot);
        self.ins().icmp_imm_s(IntCC::Equal, word, constant)
    }
}
