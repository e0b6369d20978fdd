//! Arithmetic on bare Reals.

use std::collections::BTreeMap;

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData};
use cranelift_frontend::FuncInstBuilder;

use super::{Register, Translator};
use crate::bytecode::{EXACT_SIZE, Instruction, Slot};
use crate::value::{Kind, OBJECT, REAL, REAL_BIAS, REAL_ROTATION, Value};

/// The most instructions that are taken as one formula.
const LONGEST_FORMULA: u32 = 32;

impl Translator<'_> {
    /// Does this and the following sums, differences and products as if they were one instruction. What is
    /// not finite stays so through all of them, so only the results that no other one uses are checked.
    pub(super) fn formula(&mut self) {
        use Instruction as I;
        let (mut results, mut unchecked) = (BTreeMap::new(), Vec::new());
        let mut last = self.at;
        for at in self.at..self.at + LONGEST_FORMULA {
            let (to, operands, operation): (_, _, fn(FuncInstBuilder, _, _) -> _) =
                match self.code.instructions[at as usize] {
                    _ if at > self.at && self.joins.contains_key(&at) => break,
                    I::RealAdd { to, left, right } => (to, [left, right], |ins, a, b| ins.fadd(a, b)),
                    I::RealSubtract { to, left, right } => (to, [left, right], |ins, a, b| ins.fsub(a, b)),
                    I::RealMultiply { to, left, right } => (to, [left, right], |ins, a, b| ins.fmul(a, b)),
                    I::LoadReal { to, real } => {
                        results.insert(to, self.ins().f64const(real.real()));
                        last = at;
                        continue;
                    }
                    _ => break,
                };
            let [a, b] = operands.map(|slot| results.get(&slot).copied().unwrap_or_else(|| self.real(slot)));
            let result = operation(self.ins(), a, b);
            unchecked.retain(|&it| it != a && it != b);
            unchecked.push(result);
            results.insert(to, result);
            last = at;
        }
        unchecked.into_iter().for_each(|real| self.require_finite(real));
        results.into_iter().for_each(|(slot, real)| self.set_real(slot, real));
        self.at = last;
    }

    pub(super) fn divide_reals(&mut self, to: Slot, [left, right]: [Slot; 2]) {
        let (left, right) = (self.real(left), self.real(right));
        let result = self.ins().fdiv(left, right);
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
        let word = self.ins().ishl_imm_u(floor, 1);
        self.set_small(to, word);
    }

    /// An Integer as a Real. The interpreter takes one that may not be exact.
    pub(super) fn exact(&mut self, slot: Slot) -> Register {
        let word = self.small(slot);
        let integer = self.ins().sshr_imm_u(word, 1);
        let real = self.ins().fcvt_from_sint(F64, integer);
        self.require_size_below(real, EXACT_SIZE as f64);
        real
    }

    fn set_finite(&mut self, to: Slot, real: Register) {
        self.require_finite(real);
        self.set_real(to, real);
    }

    /// Only a finite Real less itself is a number.
    fn require_finite(&mut self, real: Register) {
        let difference = self.ins().fsub(real, real);
        let is_finite = self.ins().fcmp(FloatCC::Ordered, difference, difference);
        self.require(is_finite);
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

    pub(super) fn bits_of_real(&mut self, word: Register) -> Register {
        let biased = self.ins().rotr_imm_u(word, i64::from(REAL_ROTATION));
        self.ins().iadd_imm_s(biased, -(REAL_BIAS as i64))
    }

    fn require_size_below(&mut self, real: Register, bound: f64) {
        let (size, bound) = (self.ins().fabs(real), self.ins().f64const(bound));
        let is_below = self.ins().fcmp(FloatCC::LessThan, size, bound);
        self.require(is_below);
    }

    pub(super) fn real_less(&mut self, left: Slot, right: Slot) -> Register {
        let (left, right) = (self.real(left), self.real(right));
        self.ins().fcmp(FloatCC::LessThan, left, right)
    }
}
