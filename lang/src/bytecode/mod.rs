//! The machine's code, and its making from the intermediate form.
//!
//! The machine trusts what is made here: every slot lies inside its frame, every jump inside the
//! code, and every slot that the collector is told of holds a valid value.

mod emit;
mod flow;
mod fuse;
mod instruction;
mod listing;
pub mod moves;
mod slots;
mod switches;

pub use emit::generate;
pub use flow::SlotSet;
#[cfg_attr(not(feature = "native"), allow(unused_imports))]
pub use fuse::unfused;
pub use instruction::{Address, EXACT_SIZE, Instruction, NEAR_MEMBERS, Operands, Slot};
pub use slots::Lifetime;

use crate::ir::{Data, Entry, Primitive, SiteId};

#[derive(Debug)]
pub struct Bytecode {
    pub instructions: Vec<Instruction>,
    /// For each instruction.
    pub origins: Vec<Origin>,
    /// For each instruction, the slots whose values it or a later one may read.
    pub needed: Vec<SlotSet>,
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
    /// Whether a waiting thread may need its frame, or one above. If not, the end of the frame is the top of the stack.
    #[cfg_attr(not(feature = "native"), allow(dead_code))]
    pub may_be_kept: bool,
}

#[derive(Debug)]
pub struct Routine {
    pub name: String,
    pub start: Address,
    pub frame_size: u32,
    /// The slots from this one on hold a constant for the next instruction, or help to exchange two others.
    #[cfg_attr(not(feature = "native"), allow(dead_code))]
    pub first_spare: Slot,
    /// Whether it may return with a thread waiting.
    #[cfg_attr(not(feature = "native"), allow(dead_code))]
    pub forks: bool,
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

    /// How much of the stack must lie above the start of a frame. A tail call gathers its arguments above its own.
    pub fn room_for_frame(&self) -> usize {
        2 * self.largest_frame
    }

    /// The slots whose values are needed at any of `addresses`, which lie in one routine, latest first.
    pub fn values_needed_at(&self, addresses: &[Address]) -> Vec<Slot> {
        let moments: Vec<u32> =
            addresses.iter().rev().map(|&address| self.origins[address as usize].moment).collect();
        let needed = addresses.iter().fold(SlotSet::NONE, |all, &it| all | self.needed[it as usize]);
        let is_needed = |it: &&Lifetime| {
            let next = moments.get(moments.partition_point(|&moment| moment < it.start));
            !it.is_bare && needed.may_have(it.slot) && next.is_some_and(|&moment| moment <= it.end)
        };
        let lifetimes = self.routine_at(addresses[0]).into_iter().flat_map(|routine| &routine.lifetimes);
        lifetimes.filter(is_needed).map(|it| it.slot).collect()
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
