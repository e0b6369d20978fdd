//! Gives out registers. A slot goes to the frame only when its register is wanted, or at a call or a fork.
//!
//! Taking a register may store another's slot. So an instruction takes all that it needs before its first jump, and
//! each way through it then finds the slots in the same places.

use super::Translator;
use crate::bytecode::{Instruction, Slot, SlotSet};
use crate::native::assembler::{Condition, FRAME, Place, REALS, Register, Source, WORDS};
use crate::value::Value;

/// How many instructions are looked through for the slot that is needed last.
const LOOK_AHEAD: usize = 24;

pub fn in_frame(slot: Slot) -> Place {
    FRAME.at(slot as usize * size_of::<Value>())
}

impl Translator<'_> {
    // Reading

    pub(super) fn constant(&self, slot: Slot) -> Option<Value> {
        let loads = &self.code.instructions[self.here.first_load as usize..self.here.at as usize];
        match loads.get(slot.checked_sub(self.routine.first_spare)? as usize)? {
            Instruction::Load { value, .. } => Some(value.value()),
            _ => None,
        }
    }

    /// Where the slot's word is now.
    pub(super) fn place_of(&self, slot: Slot) -> Source {
        match (self.constant(slot), self.here.held.register_of(slot)) {
            (Some(constant), _) => constant.signed().into(),
            (_, Some(register)) => register.into(),
            _ => in_frame(slot).into(),
        }
    }

    pub(super) fn word(&mut self, slot: Slot) -> Register {
        self.in_register(slot, WORDS)
    }

    /// A bare Real.
    pub(super) fn real(&mut self, slot: Slot) -> Register {
        self.in_register(slot, REALS)
    }

    pub(super) fn word_or_constant(&mut self, slot: Slot) -> Source {
        self.constant(slot).map_or_else(|| self.word(slot).into(), |it| it.signed().into())
    }

    pub(super) fn is_known_small(&self, slot: Slot) -> bool {
        self.constant(slot).map_or(self.here.held.small.has(slot), Value::is_small)
    }

    /// The word of an Integer, which is the Integer doubled. The interpreter takes over if it is big.
    pub(super) fn small(&mut self, slot: Slot) -> Register {
        let word = self.word(slot);
        if !self.is_known_small(slot) {
            self.exit_if(word, Condition::Overlaps, 1);
            self.know_small(slot);
        }
        word
    }

    pub(super) fn small_or_constant(&mut self, slot: Slot) -> Source {
        self.constant(slot)
            .filter(|it| it.is_small())
            .map_or_else(|| self.small(slot).into(), |it| it.signed().into())
    }

    fn in_register(&mut self, slot: Slot, kind: u64) -> Register {
        if let Some(register) = self.here.held.register_of(slot).filter(|it| it.bit() & kind != 0) {
            self.busy |= register.bit();
            return register;
        }
        let register = self.take(kind, slot);
        self.asm.copy(register, self.place_of(slot));
        if slot < SlotSet::END && self.constant(slot).is_none() {
            self.here.held.put(register, slot, self.here.held.is_unsaved(slot));
        }
        register
    }

    // Taking

    /// A register for the new word of `to`, which is none that the instruction has read.
    pub(super) fn target(&mut self, to: Slot) -> Register {
        self.take(WORDS, to)
    }

    pub(super) fn real_target(&mut self, to: Slot) -> Register {
        self.take(REALS, to)
    }

    /// The same, but it is the register of `from` if nothing later needs that. Nothing may exit once it is written.
    pub(super) fn target_over(&mut self, to: Slot, from: Slot, register: Register) -> Register {
        let is_last_use = from == to || !self.code.needed[self.here.at as usize + 1].has(from);
        let has_better = self.liked(to).is_some_and(|it| it.bit() & (self.here.held.used | self.busy) == 0);
        if is_last_use && !has_better { register } else { self.target(to) }
    }

    /// A register for the instruction's own use.
    pub(super) fn temporary(&mut self) -> Register {
        self.take(WORDS, 0)
    }

    fn take(&mut self, kind: u64, slot: Slot) -> Register {
        let (open, used) = (kind & !self.busy, self.here.held.used);
        // Each slot that is where the loop's head has it is one move fewer in every round.
        let (liked, heads) = (self.liked(slot).map_or(0, Register::bit), self.head().map_or(0, |it| it.used));
        let best =
            [liked, !heads, u64::MAX].into_iter().find_map(|it| Register::all_in(it & open & !used).next());
        let register = best.unwrap_or_else(|| self.needed_last(open));
        self.clear(register);
        register
    }

    /// Takes this very register.
    pub(super) fn clear(&mut self, register: Register) {
        self.save(register.bit());
        self.here.held.free(register.bit());
        self.busy |= register.bit();
    }

    fn liked(&self, slot: Slot) -> Option<Register> {
        self.head()?.register_of(slot)
    }

    fn needed_last(&self, mut registers: u64) -> Register {
        for at in (self.here.at..self.code.instructions.len() as u32).take(LOOK_AHEAD) {
            let others = registers & !self.here.held.registers_of(self.code.access(at).reads);
            if others == 0 {
                break;
            }
            registers = others;
        }
        let saved = Register::all_in(registers & !self.here.held.unsaved);
        saved.chain(Register::all_in(registers)).next().expect("no instruction uses every register")
    }

    // Setting

    pub(super) fn set(&mut self, slot: Slot, register: Register) {
        let held = &mut self.here.held;
        (held.small, held.has_successor) =
            (held.small - SlotSet::of(slot), held.has_successor - SlotSet::of(slot));
        if slot < SlotSet::END {
            self.here.held.put(register, slot, true);
        } else {
            self.asm.store(in_frame(slot), register);
        }
    }

    pub(super) fn set_small(&mut self, slot: Slot, register: Register) {
        self.set(slot, register);
        self.know_small(slot);
    }

    fn know_small(&mut self, slot: Slot) {
        self.here.held.small = self.here.held.small | SlotSet::of(slot);
    }

    /// The word may be a bare Real.
    pub(super) fn move_slot(&mut self, to: Slot, from: Slot) {
        let is_real = self.here.held.register_of(from).or(self.liked(to)).is_some_and(Register::is_real);
        let (kind, is_small) = (if is_real { REALS } else { WORDS }, self.is_known_small(from));
        let source = self.in_register(from, kind);
        let is_last_use = !self.code.needed[self.here.at as usize + 1].has(from);
        let target = if is_last_use { source } else { self.take(kind, to) };
        self.asm.copy(target, source);
        if is_small { self.set_small(to, target) } else { self.set(to, target) }
    }

    /// Makes sure that the frame has the slots of these registers.
    pub(super) fn save(&mut self, registers: u64) {
        let held = &mut self.here.held;
        held.among(registers & held.unsaved)
            .for_each(|(register, slot)| self.asm.store(in_frame(slot), register));
        held.unsaved &= !registers;
    }

    /// Makes sure that the frame has what a thread needs to go on at `address`.
    pub(super) fn save_for(&mut self, address: u32) {
        self.save(self.here.held.registers_of(self.code.needed[address as usize]));
    }
}
