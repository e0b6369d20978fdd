//! Calls and returns.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::{Flow, Register, TRUSTED, Translator};
use crate::bytecode::{Address, Slot};
use crate::native::state::State;
use crate::runtime::choices::Choice;
use crate::value::Value;

#[derive(Clone, Copy)]
pub enum Callee {
    At(Address),
    /// The closure that is the first argument.
    Closure,
}

impl Translator<'_> {
    pub(super) fn call(&mut self, callee: Callee, arguments: &[Slot], frame_size: u32) -> Flow {
        let (current, kept) = (self.frame_number(), self.kept_stack());
        let start = self.room_for_frame(current, kept, frame_size);
        let link = self.ins().ishl_imm_u(current, 32);
        let following = i64::from(self.at) + 1;
        let link = self.ins().iadd_imm_s(link, following);
        self.enter(callee, start, link, arguments)
    }

    pub(super) fn tail_call(&mut self, callee: Callee, arguments: &[Slot], frame_size: u32) -> Flow {
        let (current, kept) = (self.frame_number(), self.kept_stack());
        let above = self.room_for_frame(current, kept, frame_size);
        let is_free = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, kept, current);
        let (start, link) = (self.ins().select(is_free, current, above), self.get(0));
        self.enter(callee, start, link, arguments)
    }

    pub(super) fn give_back(&mut self, from: Slot) -> Flow {
        let (result, link, fuel) = (self.get(from), self.get(0), self.builder.use_var(self.fuel));
        let fuel = self.ins().iadd_imm_s(fuel, -1);
        self.builder.def_var(self.fuel, fuel);
        let caller = self.ins().ushr_imm_u(link, 32);
        self.use_frame(caller);
        let address = self.ins().band_imm_u(link, i64::from(u32::MAX));
        self.go_to(address, Some(result))
    }

    /// The current frame's place in the stack.
    pub(super) fn frame_number(&mut self) -> Register {
        let (frame, stack) = (self.builder.use_var(self.frame), self.state(offset_of!(State, stack)));
        let offset = self.ins().isub(frame, stack);
        self.ins().ushr_imm_u(offset, 3)
    }

    /// The end of the frames that choice points need.
    pub(super) fn kept_stack(&mut self) -> Register {
        let choice = self.newest_choice();
        self.load_half(choice, offset_of!(Choice, stack_top))
    }

    pub(super) fn use_frame(&mut self, number: Register) {
        let frame = self.frame_at(number);
        self.change_frame(frame, &[]);
    }

    fn frame_at(&mut self, number: Register) -> Register {
        let stack = self.state(offset_of!(State, stack));
        self.element(stack, number, size_of::<Value>())
    }

    /// Takes a call's step, and gives the place for a frame above the current one and those that are kept.
    fn room_for_frame(&mut self, current: Register, kept: Register, frame_size: u32) -> Register {
        let end = self.ins().iadd_imm_s(current, i64::from(frame_size));
        let (start, last) = (self.ins().umax(end, kept), self.state(offset_of!(State, last_frame)));
        self.require_that(IntCC::UnsignedLessThanOrEqual, start, last);
        self.step();
        start
    }

    fn enter(&mut self, callee: Callee, start: Register, link: Register, arguments: &[Slot]) -> Flow {
        let arguments: Vec<Register> = arguments.iter().map(|&slot| self.get(slot)).collect();
        let frame = self.frame_at(start);
        for (slot, &word) in [link].iter().chain(&arguments).enumerate() {
            self.store(frame, slot * size_of::<Value>(), word);
        }
        self.change_frame(frame, &arguments);
        match callee {
            // A recursion stays in the region, as a loop does.
            Callee::At(address)
                if self.code.routine_at(self.start).is_some_and(|own| own.start == address) =>
            {
                self.jump_back(address)
            }
            Callee::At(address) => self.go_to_region(address),
            Callee::Closure => {
                let (starts, function) = (self.state(offset_of!(State, starts)), self.tag(arguments[0]));
                let place = self.element(starts, function, size_of::<Address>());
                let address = self.load_half(place, 0);
                self.go_to(address, None)
            }
        }
    }

    /// Loads a `u32`.
    pub(super) fn load_half(&mut self, base: Register, offset: usize) -> Register {
        self.ins().uload32(TRUSTED, base, offset as i32)
    }
}
