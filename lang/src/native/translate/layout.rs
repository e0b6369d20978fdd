//! Chooses which way of a branch comes next in memory, since a jump that is taken costs more than one that is not.
//!
//! A failure is always written out of the way. And where a jump leads to the last few instructions of a loop, those are
//! copied to where it stands. The usual round of a loop then has one jump, back to its head.

use super::{Flow, Here, Translator};
use crate::bytecode::{Address, Instruction, unfused};
use crate::native::assembler::Label;
use crate::native::held::Held;

/// The most instructions that are copied for one jump.
const LONGEST_COPY: u8 = 16;

/// A short way to the end of a round.
#[derive(Clone, Copy)]
pub struct Shortcut {
    /// The head of the loop. An inner loop's is later than an outer one's.
    head: Address,
    length: u8,
}

impl Translator<'_> {
    /// Finds the shortcut from each instruction of a routine.
    pub(super) fn find_shortcuts(&mut self, start: Address, end: Address) {
        use Instruction::*;
        for at in (start..end).rev() {
            let mut instruction = unfused(self.code.instructions[at as usize], at);
            let from = |next: Address| self.shortcuts[next as usize];
            let best = match instruction {
                _ if self.loops.contains_key(&at) => None,
                Repeat { to } => Some(Shortcut { head: to, length: 0 }),
                Jump { to } => from(to),
                _ if !goes_straight_on(instruction) => None,
                _ => instruction
                    .target_mut()
                    .and_then(|to| from(*to))
                    .into_iter()
                    .chain(from(at + 1))
                    .max_by_key(|it| it.head),
            };
            let longer = best.map(|it| Shortcut { length: it.length + 1, ..it });
            self.shortcuts[at as usize] = longer.filter(|it| it.length <= LONGEST_COPY);
        }
    }

    /// Translates the current instruction. It leaves `at` at the last one that it has dealt with.
    pub(super) fn lay_out(&mut self, mut instruction: Instruction) -> Flow {
        let at = self.here.at;
        let head_from = |next: Address| self.shortcuts[next as usize].map(|it| it.head);
        match instruction.target_mut().copied() {
            Some(to) if matches!(instruction, Instruction::Jump { .. }) && head_from(to).is_some() => {
                self.copy_from(to)
            }
            Some(to) if let Some(opposite) = opposite(instruction, at + 1) => {
                if to == at + 2 && self.fails_at(at + 1) {
                    self.instruction(opposite);
                    self.here.at += 1;
                    Flow::GoesOn
                } else if head_from(to) > head_from(at + 1) {
                    self.instruction(opposite);
                    self.copy_from(to)
                } else {
                    self.instruction(instruction)
                }
            }
            _ => self.instruction(instruction),
        }
    }

    /// Follows the shortcut from `next` to its end. What the copy jumps to is still to be translated.
    fn copy_from(&mut self, mut next: Address) -> Flow {
        let origin = self.here.at;
        loop {
            let held = self.here.held.keeping(self.code.needed[next as usize]);
            self.here = Here { at: next, first_load: next, held };
            if self.next_instruction() == Flow::Leaves {
                self.here.at = origin;
                return Flow::Leaves;
            }
            next = self.here.at + 1;
        }
    }

    pub(super) fn fails_at(&self, at: Address) -> bool {
        matches!(self.code.instructions[at as usize], Instruction::Fail) && !self.loops.contains_key(&at)
    }

    /// The code for the `Fail` at `at`, which needs no slot.
    pub(super) fn failure(&mut self, at: Address) -> Label {
        if let Some(&label) = self.failures.get(&at) {
            return label;
        }
        let here = std::mem::replace(&mut self.here, Here { at, first_load: at, held: Held::NOTHING });
        let label = self.later(Self::next_instruction);
        self.here = here;
        *self.failures.entry(at).or_insert(label)
    }
}

/// Whether the instruction is short, and never has another go on with it.
#[rustfmt::skip]
fn goes_straight_on(instruction: Instruction) -> bool {
    use Instruction::*;
    !matches!(
        instruction,
        Primitive { .. } | Make { .. } | Switch { .. } | Call { .. } | CallClosure { .. } | Receive { .. }
            | TailCall { .. } | TailCallClosure { .. } | Return { .. } | Choice { .. } | EachMember { .. }
            | EachSuffix { .. } | EachCell { .. } | EachInRange { .. } | Fail | Backtrack | PassOn | Watch { .. }
            | Fault { .. } | Halt | Exhausted
    )
}

/// The conditional jump to `to` that is taken just when this one is not.
fn opposite(instruction: Instruction, to: Address) -> Option<Instruction> {
    use Instruction::*;
    Some(match instruction {
        JumpIfEqual { left, right, .. } => JumpUnlessEqual { left, right, to },
        JumpUnlessEqual { left, right, .. } => JumpIfEqual { left, right, to },
        JumpIfLess { left, right, .. } => JumpUnlessLess { left, right, to },
        JumpUnlessLess { left, right, .. } => JumpIfLess { left, right, to },
        JumpIfRealLess { left, right, .. } => JumpUnlessRealLess { left, right, to },
        JumpUnlessRealLess { left, right, .. } => JumpIfRealLess { left, right, to },
        JumpIfSame { left, constant, .. } => JumpUnlessSame { left, constant, to },
        JumpUnlessSame { left, constant, .. } => JumpIfSame { left, constant, to },
        JumpIfBelow { left, constant, .. } => JumpUnlessBelow { left, constant, to },
        JumpUnlessBelow { left, constant, .. } => JumpIfBelow { left, constant, to },
        JumpIfVariant { value, number, .. } => JumpUnlessVariant { value, number, to },
        JumpUnlessVariant { value, number, .. } => JumpIfVariant { value, number, to },
        _ => return None,
    })
}
