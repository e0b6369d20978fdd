//! Reading and setting slots. What is set goes to the frame at once, and stays in a register too.

use std::collections::BTreeMap;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_frontend::Variable;

use super::bounds::Bounds;
use super::{Register, TRUSTED, Translator};
use crate::bytecode::Slot;
use crate::value::Value;

/// The slots whose words are in registers, and what more is known of each.
#[derive(Clone, Default)]
pub struct Facts(BTreeMap<Slot, Known>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    Word,
    /// It is a small Integer.
    Small(Bounds),
    /// It is a bare Real, and its register is one for Reals.
    Real,
}

impl Facts {
    pub fn keep_common(&mut self, other: &Facts) {
        self.0.retain(|slot, known| {
            let theirs = other.0.get(slot);
            let is_kept = theirs.is_some_and(|&theirs| (theirs == Known::Real) == (*known == Known::Real));
            *known = match (*known, theirs) {
                (Known::Small(ours), Some(&Known::Small(theirs))) => Known::Small(ours.either(theirs)),
                (Known::Real, _) => Known::Real,
                _ => Known::Word,
            };
            is_kept
        });
    }

    /// What a loop may assume of these slots. A later round may take an Integer past its bounds.
    pub fn for_loop(&self, slots: impl Iterator<Item = Slot>) -> Facts {
        let widened = |known| if let Known::Small(_) = known { Known::Small(Bounds::ANY) } else { known };
        Facts(slots.filter_map(|slot| Some((slot, widened(*self.0.get(&slot)?)))).collect())
    }

    /// None unless the slot is known to hold a small Integer.
    pub fn bounds(&self, slot: Slot) -> Option<Bounds> {
        if let Some(&Known::Small(bounds)) = self.0.get(&slot) { Some(bounds) } else { None }
    }

    pub fn narrow(&mut self, slot: Slot, limits: Bounds) {
        if let Some(Known::Small(bounds)) = self.0.get_mut(&slot) {
            *bounds = bounds.both(limits);
        }
    }
}

impl Translator<'_> {
    pub(super) fn get(&mut self, slot: Slot) -> Register {
        if self.facts.0.get(&slot).is_none_or(|&known| known == Known::Real) {
            let frame = self.builder.use_var(self.frame);
            let word = self.load(frame, slot as usize * size_of::<Value>());
            self.know(slot, word, Known::Word);
        }
        let [word, _] = self.variables(slot);
        self.builder.use_var(word)
    }

    pub(super) fn set(&mut self, slot: Slot, word: Register) {
        self.set_as(slot, word, Known::Word);
    }

    pub(super) fn set_small(&mut self, slot: Slot, word: Register) {
        self.set_within(slot, word, Bounds::ANY);
    }

    pub(super) fn set_within(&mut self, slot: Slot, word: Register, bounds: Bounds) {
        self.set_as(slot, word, Known::Small(bounds));
    }

    pub(super) fn set_real(&mut self, slot: Slot, real: Register) {
        self.set_as(slot, real, Known::Real);
    }

    pub(super) fn set_constant(&mut self, slot: Slot, value: Value) {
        let word = self.constant(value.signed());
        let small = Known::Small(Bounds::exactly(value.signed()));
        self.set_as(slot, word, if value.is_small() { small } else { Known::Word });
    }

    pub(super) fn copy(&mut self, to: Slot, from: Slot) {
        if self.facts.0.get(&from) == Some(&Known::Real) {
            let real = self.real(from);
            return self.set_real(to, real);
        }
        let word = self.get(from);
        self.set_as(to, word, self.facts.0[&from]);
    }

    pub(super) fn is_known_small(&self, slot: Slot) -> bool {
        self.facts.bounds(slot).is_some()
    }

    /// The word of an Integer, which is the Integer doubled. The interpreter takes over if it is big.
    pub(super) fn small(&mut self, slot: Slot) -> Register {
        let word = self.get(slot);
        if !self.is_known_small(slot) {
            self.facts.0.insert(slot, Known::Small(Bounds::ANY));
            let is_big = self.ins().band_imm_s(word, 1);
            self.refuse(is_big);
        }
        word
    }

    pub(super) fn real(&mut self, slot: Slot) -> Register {
        if self.facts.0.get(&slot) != Some(&Known::Real) {
            let frame = self.builder.use_var(self.frame);
            let real = self.ins().load(F64, TRUSTED, frame, (slot as usize * size_of::<Value>()) as i32);
            self.know(slot, real, Known::Real);
        }
        let [_, variable] = self.variables(slot);
        self.builder.use_var(variable)
    }

    /// Loads and checks whatever `assumed` has that is not known yet.
    pub(super) fn establish(&mut self, assumed: &Facts) {
        for (&slot, known) in &assumed.0 {
            match known {
                Known::Word => self.get(slot),
                Known::Small(_) => self.small(slot),
                Known::Real => self.real(slot),
            };
        }
    }

    /// Makes `frame` the current one. Its slots from 1 on have just been given `arguments`.
    pub(super) fn change_frame(&mut self, frame: Register, arguments: &[Register]) {
        self.builder.def_var(self.frame, frame);
        self.facts = Facts::default();
        (1..).zip(arguments).for_each(|(slot, &word)| self.know(slot, word, Known::Word));
    }

    fn set_as(&mut self, slot: Slot, word: Register, known: Known) {
        let frame = self.builder.use_var(self.frame);
        self.store(frame, slot as usize * size_of::<Value>(), word);
        self.know(slot, word, known);
    }

    fn know(&mut self, slot: Slot, word: Register, known: Known) {
        let variable = self.variables(slot)[usize::from(known == Known::Real)];
        self.builder.def_var(variable, word);
        self.facts.0.insert(slot, known);
    }

    fn variables(&mut self, slot: Slot) -> [Variable; 2] {
        *self.variables.entry(slot).or_insert_with(|| [I64, F64].map(|of| self.builder.declare_var(of)))
    }
}
