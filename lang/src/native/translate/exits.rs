//! Leaving native code: to the interpreter, or for one call of the runtime.

use super::registers::in_frame;
use super::{Flow, Here, Translator};
use crate::builtin::Primitive;
use crate::bytecode::{Address, Operands, Slot};
use crate::native::assembler::{
    Assembler, CHOICE, Condition, FRAME, FUEL, GATES_ARGUMENT, HEAP, HEAP_TOP, Label, Operation, REALS,
    Register, STATE, Source, TEMP, WORDS,
};
use crate::native::held::Held;
use crate::native::run;
use crate::native::state::{FAILED, State, TRAPPED, state};

/// A place at which native code gives up, before an instruction of which it has done nothing.
pub struct Exit {
    pub address: Address,
    /// The `Load`s from this one on have still to be done.
    pub first_load: Address,
    pub held: Held,
}

/// Writes the function that Rust calls, and gives the code to which an exit jumps with its number in [`TEMP`].
pub fn gate(asm: &mut Assembler) -> Label {
    let [exiting, entering, leaving] = [(); 3].map(|()| asm.label());
    let all = || Register::all_in(WORDS | REALS).chain([CHOICE, HEAP, HEAP_TOP, FRAME, FUEL]);
    asm.open_gate(size_of::<State>());
    for offset in (0..size_of::<State>()).step_by(8) {
        asm.store(STATE.at(offset), GATES_ARGUMENT.at(offset));
    }
    asm.call_rust(run::start as *const () as usize);
    asm.jump(entering);

    asm.bind(exiting);
    asm.store(state!(exit), TEMP);
    all().for_each(|register| save(asm, register));
    asm.call_rust(run::resume as *const () as usize);
    asm.bind(entering);
    asm.branch(TEMP, Condition::Equal, 0, leaving);
    all().for_each(|register| restore(asm, register));
    asm.jump_to(TEMP);

    asm.bind(leaving);
    asm.close_gate(size_of::<State>());
    exiting
}

fn save(asm: &mut Assembler, register: Register) {
    asm.store(state!(registers[usize::from(register.0)]), register);
}

fn restore(asm: &mut Assembler, register: Register) {
    asm.copy(register, state!(registers[usize::from(register.0)]));
}

impl Translator<'_> {
    /// A label that hands this instruction to the interpreter. The slots must then be where they are now.
    pub(super) fn exit(&mut self) -> Label {
        let Here { at, first_load, held } = self.here;
        let is_same =
            |it: &Exit| it.address == at && it.held.among(it.held.unsaved).eq(held.among(held.unsaved));
        if let Some(&label) = self.stubs.last().filter(|_| self.exits.last().is_some_and(is_same)) {
            return label;
        }
        let label = self.asm.label();
        self.exits.push(Exit { address: at, first_load, held });
        self.stubs.push(label);
        label
    }

    pub(super) fn exit_if(&mut self, left: Register, condition: Condition, right: impl Into<Source>) {
        let exit = self.exit();
        self.asm.branch(left, condition, right, exit);
    }

    pub(super) fn leave_to_interpreter(&mut self) -> Flow {
        let exit = self.exit();
        self.asm.jump(exit);
        Flow::Leaves
    }

    /// Takes a step, or exits if there is no fuel.
    pub(super) fn step(&mut self) {
        let empty = self.later(Self::exit_for_want_of_fuel);
        self.asm.take_fuel(false, empty);
    }

    /// Gives back the step that there was no fuel for.
    pub(super) fn exit_for_want_of_fuel(&mut self) {
        self.asm.compute(Operation::Add, FUEL, FUEL, 1);
        self.leave_to_interpreter();
    }

    pub(super) fn write_stubs(&mut self) {
        let first = self.exits.len() - self.stubs.len();
        for (number, label) in (first as i64..).zip(self.stubs.drain(..)) {
            self.asm.bind(label);
            self.asm.copy(TEMP, number);
            self.asm.jump(self.exiting);
        }
    }

    pub(super) fn primitive(&mut self, primitive: Primitive, to: Slot, operands: &[Slot]) {
        let operands = Vec::from_iter(operands.iter().map(|&slot| self.place_of(slot)));
        self.save(u64::MAX);
        self.here.held.free(u64::MAX);
        self.carry_out(primitive, &operands);
        if primitive.can_fail() {
            let failing = self.later(Self::backtrack_from_here);
            self.asm.branch(TEMP, Condition::Equal, FAILED.signed(), failing);
        }
        let result = self.target(to);
        self.asm.copy(result, TEMP);
        self.set(to, result);
    }

    /// The tracer reads the operands from the frame, and only those that it needs.
    pub(super) fn watch(&mut self, watch: u32, to: Slot, operands: Operands) {
        for &slot in self.code.slots(operands) {
            if let Some(constant) = self.constant(slot) {
                self.asm.store(in_frame(slot), constant.signed());
            }
        }
        self.save(u64::MAX);
        [FRAME, CHOICE].into_iter().for_each(|register| save(&mut self.asm, register));
        self.here.held.free(u64::MAX);
        let numbers = [watch, operands.start, operands.count, self.here.at].map(|it| i64::from(it).into());
        self.call_runtime(run::watch as *const (), &numbers, 0);
        let result = self.target(to);
        self.asm.copy(result, TEMP);
        self.set(to, result);
    }

    /// Leaves the result in [`TEMP`].
    pub(super) fn carry_out(&mut self, primitive: Primitive, operands: &[Source]) {
        let changed = if primitive.may_allocate() { HEAP.bit() | HEAP_TOP.bit() } else { 0 };
        self.call_runtime(primitive.select::<run::CarryOut>(), operands, changed);
    }

    /// Calls a function of `run.rs`, and leaves its result in [`TEMP`]. It may change the fuel and the registers
    /// in `changed`. Those that hold slots are kept, and other busy ones are lost.
    pub(super) fn call_runtime(&mut self, function: *const (), operands: &[Source], changed: u64) {
        for (index, &operand) in operands.iter().enumerate() {
            self.asm.store(state!(operands[index]), operand);
        }
        let kept = self.here.held.used | FUEL.bit();
        Register::all_in(kept | HEAP_TOP.bit()).for_each(|register| save(&mut self.asm, register));
        self.asm.call_rust(function as usize);
        Register::all_in(kept | changed).for_each(|register| restore(&mut self.asm, register));
        self.exit_if(TEMP, Condition::Equal, TRAPPED.signed());
    }
}
