//! Arithmetic on bare Reals.

use super::Translator;
use super::heap::field;
use crate::bytecode::{EXACT_SIZE, Slot};
use crate::native::assembler::Condition::{NotBelow, NotEqual};
use crate::native::assembler::Operation::{self, Add, And, RotateRight, ShiftSigned, Subtract};
use crate::native::assembler::{Label, RealOperation, Register, TEMP};
use crate::value::{Kind, OBJECT, REAL, REAL_BIAS, REAL_ROTATION, Value};

impl Translator<'_> {
    pub(super) fn load_real(&mut self, to: Slot, real: f64) {
        let result = self.real_target(to);
        self.asm.copy(result, real.to_bits() as i64);
        self.set(to, result);
    }

    pub(super) fn on_reals(&mut self, operation: RealOperation, to: Slot, [left, right]: [Slot; 2]) {
        let (left, right, result) = (self.real(left), self.real(right), self.real_target(to));
        self.asm.compute_reals(operation, result, left, right);
        self.set_finite(to, result);
    }

    pub(super) fn square_root(&mut self, to: Slot, from: Slot) {
        let (real, result) = (self.real(from), self.real_target(to));
        self.asm.square_root(result, real);
        self.set_finite(to, result);
    }

    /// Flips or clears the sign, by an operation on the Real's bits.
    pub(super) fn on_sign(&mut self, operation: Operation, bits: i64, to: Slot, from: Slot) {
        let (real, result) = (self.real(from), self.real_target(to));
        self.asm.copy(TEMP, real);
        self.asm.compute(operation, TEMP, TEMP, bits);
        self.asm.copy(result, TEMP);
        self.set(to, result);
    }

    fn set_finite(&mut self, to: Slot, real: Register) {
        let exit = self.exit();
        self.asm.branch_unless_finite(real, exit);
        self.set(to, real);
    }

    // To and from Integers

    pub(super) fn divide(&mut self, to: Slot, [left, right]: [Slot; 2]) {
        let (result, other) = (self.exact(to, left), self.exact(0, right));
        self.asm.compute_reals(RealOperation::Divide, result, result, other);
        // No Integer is a negative zero, and adding zero makes -0.0 into 0.0.
        self.asm.copy(other, 0);
        self.asm.compute_reals(RealOperation::Add, result, result, other);
        self.set_finite(to, result);
    }

    /// An Integer as a Real, in a register for `to`.
    pub(super) fn exact(&mut self, to: Slot, from: Slot) -> Register {
        let (word, result) = (self.small(from), self.real_target(to));
        self.exit_unless_exact(word, 2 * EXACT_SIZE);
        self.asm.compute(ShiftSigned, TEMP, word, 1);
        self.asm.integer_to_real(result, TEMP);
        result
    }

    fn exit_unless_exact(&mut self, word: Register, size: i64) {
        self.asm.compute(Add, TEMP, word, size - 1);
        self.exit_if(TEMP, NotBelow, 2 * size - 1);
    }

    pub(super) fn floor(&mut self, to: Slot, from: Slot) {
        let (real, back, result) = (self.real(from), self.real_target(0), self.target(to));
        let is_floor = self.asm.label();
        self.asm.truncate(result, real);
        self.exit_unless_exact(result, EXACT_SIZE);
        self.asm.integer_to_real(back, result);
        self.asm.branch_on_reals(real, back, false, is_floor);
        self.asm.compute(Subtract, result, result, 1);
        self.asm.bind(is_floor);
        self.asm.compute(Add, result, result, result);
        self.set_small(to, result);
    }

    // To and from values

    /// Does what [`Value::real`] does, and makes an object of a Real that does not fit.
    pub(super) fn wrap(&mut self, to: Slot, from: Slot) {
        let (real, result, done) = (self.real(from), self.target(to), self.asm.label());
        let allocating = self.later(move |this| {
            this.allocate(result, &[Value::header(Kind::Real, 0, 1).signed().into(), real.into()], OBJECT);
            this.asm.jump(done);
        });
        self.asm.copy(result, real);
        self.asm.compute(Add, result, result, REAL_BIAS as i64);
        self.asm.compute(RotateRight, result, result, i64::from(u64::BITS - REAL_ROTATION));
        self.branch_unless_in_word(result, allocating);
        self.asm.bind(done);
        self.set(to, result);
    }

    pub(super) fn unwrap(&mut self, to: Slot, from: Slot) {
        let (word, result, done) = (self.word(from), self.real_target(to), self.asm.label());
        let on_heap = self.later(move |this| {
            this.asm.copy(result, field(word, 0));
            this.asm.jump(done);
        });
        self.branch_unless_in_word(word, on_heap);
        self.asm.compute(RotateRight, TEMP, word, i64::from(REAL_ROTATION));
        self.asm.compute(Subtract, TEMP, TEMP, REAL_BIAS as i64);
        self.asm.copy(result, TEMP);
        self.asm.bind(done);
        self.set(to, result);
    }

    fn branch_unless_in_word(&mut self, word: Register, to: Label) {
        self.asm.compute(And, TEMP, word, 0b111);
        self.asm.branch(TEMP, NotEqual, REAL as i64, to);
    }
}
