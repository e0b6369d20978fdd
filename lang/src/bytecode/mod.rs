//! The machine's code, and its making from the intermediate form.
//!
//! The machine trusts what is made here: every slot lies inside its frame, every jump inside the
//! code, and every slot that the collector is told of holds a valid value.

mod emit;
mod fuse;
mod instruction;
mod listing;
mod moves;
mod slots;
mod switches;

pub use emit::generate;
pub use instruction::{Address, EXACT_SIZE, Instruction, NEAR_MEMBERS, Operands, Slot};
pub use slots::Lifetime;

use crate::ir::{Data, Entry, Primitive, SiteId};

#[derive(Debug)]
pub struct Bytecode {
    pub instructions: Vec<Instruction>,
    /// For each instruction.
    pub origins: Vec<Origin>,
    /// What [`Operands`] point into.
    pub operands: Vec<Slot>,
    /// In the order of their code.
    pub routines: Vec<Routine>,
    /// Where each function starts, by its number.
    pub starts: Vec<Address>,
    pub entries: Vec<Entry<Address>>,
    pub largest_frame: usize,
    pub data: Data,
}

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub site: SiteId,
    /// Its place in its routine, in the terms of [`Lifetime`].
    pub moment: u32,
}

#[derive(Debug)]
pub struct Routine {
    pub name: String,
    pub start: Address,
    pub frame_size: u32,
    pub lifetimes: Vec<Lifetime>,
}

impl Bytecode {
    /// Where the first choice point of every entry resumes.
    pub const EXHAUSTED: Address = 0;
    /// Where the machine goes on when something outside the dispatch loop fails.
    pub const BACKTRACK: Address = 1;
    /// Where a choice point resumes that was dropped while newer ones still waited.
    pub const DISARMED: Address = 2;

    pub fn routine_at(&self, address: Address) -> Option<&Routine> {
        self.routines[..self.routines.partition_point(|routine| routine.start <= address)].last()
    }

    /// The variables that are needed at any of `addresses`, which lie in one routine, latest first.
    pub fn live_at(&self, addresses: &[Address]) -> impl Iterator<Item = &Lifetime> {
        let moments: Vec<u32> =
            addresses.iter().rev().map(|&address| self.origins[address as usize].moment).collect();
        let lifetimes = self.routine_at(addresses[0]).into_iter().flat_map(|routine| &routine.lifetimes);
        lifetimes.filter(move |it| {
            moments
                .get(moments.partition_point(|&moment| moment < it.start))
                .is_some_and(|&moment| moment <= it.end)
        })
    }

    /// The built-in operation at `address`, if one stands there that has no instruction of its own.
    pub fn primitive_at(&self, address: Address) -> Option<Primitive> {
        match self.instructions[address as usize] {
            Instruction::Primitive { primitive, .. } => Some(primitive),
            _ => None,
        }
    }

    pub fn slots(&self, operands: Operands) -> &[Slot] {
        &self.operands[operands.start as usize..][..operands.count as usize]
    }
}
