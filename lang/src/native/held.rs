//! What native code has in registers at one place.

use super::assembler::{REGISTER_COUNT, Register};
use crate::bytecode::{Slot, SlotSet};

/// A slot is in at most one register. Only those that a [`SlotSet`] can have are ever held.
#[derive(Clone, Copy)]
pub struct Held {
    /// A bit for each register that holds a slot.
    pub used: u64,
    /// Those of them whose slots have not been stored in the frame.
    pub unsaved: u64,
    /// The slots, held or not, that are known to be small Integers.
    pub small: SlotSet,
    /// Those of them that are known to be less than another, so that adding 1 cannot overflow.
    pub has_successor: SlotSet,
    slots: [u8; REGISTER_COUNT],
}

impl Held {
    pub const NOTHING: Held = Held {
        used: 0,
        unsaved: 0,
        small: SlotSet::NONE,
        has_successor: SlotSet::NONE,
        slots: [0; REGISTER_COUNT],
    };

    /// Each register among `registers` that is used, with its slot.
    pub fn among(&self, registers: u64) -> impl Iterator<Item = (Register, Slot)> + use<> {
        let slots = self.slots;
        Register::all_in(self.used & registers).map(move |it| (it, slots[usize::from(it.0)].into()))
    }

    pub fn all(&self) -> impl Iterator<Item = (Register, Slot)> + use<> {
        self.among(u64::MAX)
    }

    pub fn register_of(&self, slot: Slot) -> Option<Register> {
        Register::all_in(self.used).find(|it| Slot::from(self.slots[usize::from(it.0)]) == slot)
    }

    pub fn is_unsaved(&self, slot: Slot) -> bool {
        self.register_of(slot).is_some_and(|it| self.unsaved & it.bit() != 0)
    }

    /// The registers that hold any of `slots`.
    pub fn registers_of(&self, slots: SlotSet) -> u64 {
        let is_wanted = |it: &Register| slots.has(self.slots[usize::from(it.0)].into());
        Register::all_in(self.used).filter(is_wanted).map(Register::bit).sum()
    }

    /// Notes that `register` has `slot`, and no other does.
    pub fn put(&mut self, register: Register, slot: Slot, is_unsaved: bool) {
        self.free(register.bit() | self.register_of(slot).map_or(0, Register::bit));
        self.used |= register.bit();
        self.unsaved |= if is_unsaved { register.bit() } else { 0 };
        self.slots[usize::from(register.0)] = slot as u8;
    }

    pub fn free(&mut self, registers: u64) {
        self.used &= !registers;
        self.unsaved &= !registers;
    }

    /// Forgets all other slots.
    pub fn keeping(mut self, slots: SlotSet) -> Self {
        self.free(!self.registers_of(slots));
        Self { small: self.small & slots, has_successor: self.has_successor & slots, ..self }
    }
}
