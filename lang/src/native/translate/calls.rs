//! Calls and returns.
//!
//! The first arguments and the result go in registers. A return leaves the frame as it is, and the `Receive` at which it
//! arrives goes back to the caller's. Where no thread can be waiting, the distance between the two is a constant.
//!
//! The processor predicts returns from a stack of its own, which a function that returns twice would upset. So only
//! one that does not fork is reached by the processor's calls, and the others by jumps. Either kind may be reached in
//! the other way too, as a tail call does, which costs no more than a wrong prediction.

use std::mem::offset_of;

use super::registers::in_frame;
use super::{Flow, Translator};
use crate::bytecode::{Address, Routine, Slot, SlotSet};
use crate::native::assembler::Operation::{Add, Max, ShiftLeft, ShiftRight, Subtract};
use crate::native::assembler::{
    ACCEPTING_BYTES, Assembler, CHOICE, Condition, FRAME, FUEL, Label, Register, Source, TEMP, WORDS,
};
use crate::native::state::state;
use crate::runtime::choices::Choice;
use crate::value::Value;

const WORD: usize = size_of::<Value>();
/// How many arguments go in registers.
const IN_REGISTERS: Slot = 6;
/// Takes the result of a call.
const RESULT: Register = Register(WORDS.trailing_zeros() as u8);
/// Takes no argument, so it is free for the new frame.
const SPARE: Register = Register(WORDS.ilog2() as u8);
/// A link has the distance between two frames in its upper half, in words. This turns bytes into that.
const DISTANCE_SHIFT: i64 = 32 - 3;

#[derive(Clone, Copy)]
pub enum Callee {
    At(Address),
    /// The closure that is the first argument.
    Closure,
}

/// Where a routine starts, for the processor's calls and for jumps.
#[derive(Clone, Copy)]
pub struct Start {
    pub called: Label,
    jumped_to: Label,
    forks: bool,
}

impl Start {
    pub fn new(asm: &mut Assembler, routine: &Routine) -> Self {
        Self { called: asm.label(), jumped_to: asm.label(), forks: routine.forks }
    }
}

/// Each parameter that comes in a register, with that register.
fn parameters() -> impl Iterator<Item = (Slot, Register)> {
    (1..=IN_REGISTERS).zip(Register::all_in(WORDS))
}

impl Translator<'_> {
    pub(super) fn start_routine(&mut self) -> Flow {
        let start = self.starts[&self.routine.start];
        self.asm.align();
        self.asm.bind(start.called);
        self.asm.accept_call();
        self.asm.bind(start.jumped_to);
        // Those that are no parameters are not needed, and go at the first instruction.
        parameters().for_each(|(slot, register)| self.here.held.put(register, slot, true));
        Flow::GoesOn
    }

    pub(super) fn call(&mut self, callee: Callee, arguments: &[Slot], frame_size: u32) -> Flow {
        let (after, size) = (self.here.at + 1, frame_size as usize * WORD);
        self.save_for(after);
        let (base, offset) = if self.may_be_kept() {
            self.clear(SPARE);
            self.asm.compute(Add, SPARE, FRAME, size as i64);
            self.frame_above_kept(SPARE, after.into());
            (SPARE, 0)
        } else {
            self.asm.compute(Add, TEMP, FRAME, size as i64 - 1);
            self.exit_if(TEMP, Condition::NotBelow, state!(last_frame));
            self.step();
            self.asm.store(FRAME.at(size), i64::from(frame_size) << 32 | i64::from(after));
            (FRAME, size)
        };
        self.pass_in_memory(arguments, base, offset);
        self.pass_in_registers(callee, arguments);
        self.asm.compute(Add, FRAME, base, offset as i64);
        match callee {
            Callee::At(start) if self.starts[&start].forks => self.asm.jump(self.starts[&start].jumped_to),
            Callee::At(start) => self.asm.call(self.starts[&start].called),
            Callee::Closure => {
                self.find_closures_code();
                self.asm.call_to(TEMP);
            }
        }
        Flow::Leaves
    }

    pub(super) fn tail_call(&mut self, callee: Callee, arguments: &[Slot], frame_size: u32) -> Flow {
        let base = if self.may_be_kept() {
            self.clear(SPARE);
            self.frame_above_kept(FRAME, None);
            SPARE
        } else {
            self.step();
            FRAME
        };
        // The new frame may be this one, whose slots are still to be read.
        let staging = frame_size as usize * WORD;
        self.pass_in_memory(arguments, base, staging);
        self.pass_in_registers(callee, arguments);
        self.asm.copy(FRAME, base);
        for slot in IN_REGISTERS + 1..=arguments.len() as Slot {
            self.asm.store(in_frame(slot), FRAME.at(staging + slot as usize * WORD));
        }
        match callee {
            Callee::At(start) => self.asm.jump(self.starts[&start].jumped_to),
            Callee::Closure => {
                self.find_closures_code();
                self.asm.compute(Add, TEMP, TEMP, ACCEPTING_BYTES);
                self.asm.jump_to(TEMP);
            }
        }
        Flow::Leaves
    }

    /// Takes a call's step, and starts a frame at [`SPARE`] that is neither below `lowest` nor needed by a waiting
    /// thread. It will return to `address` in this frame, or else to where this one would.
    fn frame_above_kept(&mut self, lowest: Register, address: Option<Address>) {
        self.asm.load_half(TEMP, CHOICE.at(offset_of!(Choice, stack_top)));
        self.asm.add_scaled(TEMP, state!(stack), TEMP, WORD as u8);
        self.asm.compute(Max, SPARE, lowest, TEMP);
        self.asm.compute(Add, TEMP, SPARE, -1);
        self.exit_if(TEMP, Condition::NotBelow, state!(last_frame));
        self.step();
        self.asm.compute(Subtract, TEMP, SPARE, FRAME);
        self.asm.compute(ShiftLeft, TEMP, TEMP, DISTANCE_SHIFT);
        self.asm.compute(
            Add,
            TEMP,
            TEMP,
            address.map_or(in_frame(0).into(), |it| Source::Constant(it.into())),
        );
        self.asm.store(SPARE.at(0), TEMP);
    }

    fn pass_in_memory(&mut self, arguments: &[Slot], base: Register, offset: usize) {
        for (slot, &argument) in (1..).zip(arguments).skip(IN_REGISTERS as usize) {
            self.asm.store(base.at(offset + slot * WORD), self.place_of(argument));
        }
    }

    fn pass_in_registers(&mut self, callee: Callee, arguments: &[Slot]) {
        let wanted = match callee {
            Callee::At(start) => self.code.needed[start as usize],
            Callee::Closure => SlotSet::of(1) | SlotSet::of(2),
        };
        let passed = parameters().zip(arguments).filter(|((slot, _), _)| wanted.has(*slot));
        let sources = Vec::from_iter(passed.map(|((_, to), &from)| (to, self.place_of(from))));
        self.move_together(sources.iter().filter_map(|&(to, from)| match from {
            Source::Register(from) => Some((to, from)),
            _ => None,
        }));
        for (to, from) in sources.into_iter().filter(|(_, from)| !matches!(from, Source::Register(_))) {
            self.asm.copy(to, from);
        }
    }

    /// Leaves in [`TEMP`] where the first argument's function is called.
    fn find_closures_code(&mut self) {
        self.asm.copy(TEMP, super::heap::header(RESULT));
        self.asm.compute(ShiftLeft, TEMP, TEMP, 28);
        self.asm.compute(ShiftRight, TEMP, TEMP, 36);
        self.look_up_code(self.code.instructions.len());
    }

    /// Replaces [`TEMP`] with the entry of the table that is so many after entry `first`.
    pub(super) fn look_up_code(&mut self, first: usize) {
        self.asm.add_scaled(TEMP, state!(table), TEMP, WORD as u8);
        self.asm.copy(TEMP, TEMP.at(first * WORD));
    }

    pub(super) fn give_back(&mut self, from: Slot) -> Flow {
        self.asm.copy(RESULT, self.place_of(from));
        self.asm.compute(Subtract, FUEL, FUEL, 1);
        self.asm.load_half(TEMP, FRAME.at(0));
        self.look_up_code(0);
        if self.routine.forks {
            self.asm.jump_to(TEMP)
        } else {
            self.asm.return_to(TEMP)
        }
        Flow::Leaves
    }

    pub(super) fn receive(&mut self, to: Slot) {
        if self.may_be_kept() {
            self.asm.load_half(TEMP, FRAME.at(WORD / 2));
            self.asm.compute(ShiftLeft, TEMP, TEMP, 3);
            self.asm.compute(Subtract, FRAME, FRAME, TEMP);
        } else {
            self.asm.compute(Subtract, FRAME, FRAME, (self.routine.frame_size as usize * WORD) as i64);
        }
        self.set(to, RESULT);
    }
}
