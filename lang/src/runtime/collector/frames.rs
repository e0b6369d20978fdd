//! Finds the slots of the stack that hold what some thread will need.
//!
//! A frame may be shared by many waiting threads. It is visited once, with every address at which one of them can
//! come back to it. Callers lie below their callees, so going down the stack finds all of those in time.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::Marks;
use crate::bytecode::{Address, Bytecode, Slot};
use crate::runtime::trap::Outcome;
use crate::runtime::{Position, Runtime, refusal};

impl Runtime {
    /// Leaves in `Generations::slots` those that are needed, and point to what may move.
    pub(super) fn find_slots(&mut self, marks: &Marks) -> Outcome<()> {
        let (top, code, found) = (self.stack_top(), self.program.code(), &mut self.generations.slots);
        found.reset(top)?;
        refusal::try_out((self.choices.len() * size_of::<Position>()) as u64)?;
        let resumes = self.choices.iter().map(|choice| choice.resume);
        let mut waiting: BinaryHeap<Position> =
            resumes.chain(self.position).filter(|it| it.address > Bytecode::DISARMED).collect();

        let mut known: FxHashMap<Vec<Address>, Vec<Slot>> = FxHashMap::default();
        let (mut addresses, mut next) = (Vec::new(), waiting.pop());
        while let Some(Position { frame, address }) = next {
            addresses.clear();
            addresses.push(address);
            while let Some(same) = waiting.peek().filter(|it| it.frame == frame) {
                addresses.push(same.address);
                waiting.pop();
            }
            addresses.dedup();
            let slots = match known.get(&addresses) {
                Some(slots) => slots,
                None => known.entry(addresses.clone()).or_insert(code.values_needed_at(&addresses)),
            };
            for slot in slots.iter().map(|&slot| (frame + slot) as usize) {
                if marks.may_move(self.stack[slot]) {
                    found.add(slot);
                }
            }
            // The caller is nearly always next, and then need not wait.
            next = match (frame > 0).then(|| Position::from_link(frame, self.stack[frame as usize])) {
                Some(caller) if waiting.peek().is_none_or(|&it| it <= caller) => Some(caller),
                caller => {
                    waiting.extend(caller);
                    waiting.pop()
                }
            };
        }
        Ok(())
    }
}
