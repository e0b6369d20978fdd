//! Where several ways lead to one instruction, they must have the same slots in the same registers.
//!
//! At a forward join, the way that has the most in registers decides. At the head of a loop, the later ways are not
//! known yet, so the loop is looked through for the slots that it uses most.

use std::cmp::Reverse;

use super::registers::in_frame;
use super::{Flow, Translator};
use crate::bytecode::{Address, Instruction, Slot, SlotSet, moves};
use crate::native::assembler::{Condition, Label, REALS, Register, TEMP, WORDS};
use crate::native::held::Held;

/// This many registers of each kind are left for what a round of a loop works out.
const SPARE_REGISTERS: u32 = 2;

pub struct Loop {
    /// The last jump back to its head.
    end: Address,
    label: Label,
    /// What its head expects, once the translation has got there.
    held: Held,
}

/// How a loop uses the slots that its head needs.
struct Uses {
    counts: [u32; SlotSet::END as usize],
    set: SlotSet,
    integers: SlotSet,
    reals: SlotSet,
}

impl Translator<'_> {
    /// A label by which this instruction can jump to a later one, with the slots where they are now.
    pub(super) fn way_to(&mut self, to: Address) -> Label {
        if self.fails_at(to) {
            return self.failure(to);
        }
        let (label, held) = (self.asm.label(), self.here.held.keeping(self.code.needed[to as usize]));
        self.ways.entry(to).or_default().push((label, held));
        label
    }

    pub(super) fn jump(&mut self, to: Address) -> Flow {
        let label = self.way_to(to);
        self.asm.jump(label);
        Flow::Leaves
    }

    /// Whether anything jumps to `at`.
    pub(super) fn is_join(&self, at: Address) -> bool {
        self.ways.contains_key(&at) || self.loops.contains_key(&at)
    }

    /// Joins the ways to the current instruction, of which `flow` says whether the one before is one. False if
    /// there is none.
    pub(super) fn arrive(&mut self, flow: Flow) -> bool {
        use Instruction::*;
        let at = self.here.at;
        while self.open_loops.pop_if(|head| self.loops[head].end < at).is_some() {}
        self.here.held = match flow {
            Flow::GoesOn => self.here.held.keeping(self.code.needed[at as usize]),
            Flow::Leaves => Held::NOTHING,
        };
        let ways = self.ways.remove(&at);
        // A return or a failure comes by the table, with nothing in registers.
        let is_resumed = matches!(
            self.code.instructions[at as usize],
            Receive { .. }
                | DropChoice
                | NextMember { .. }
                | NextSuffix { .. }
                | NextCell { .. }
                | NextInRange { .. }
                | Exhausted
                | Backtrack
                | PassOn
        );
        let is_reached = flow == Flow::GoesOn || ways.is_some() || is_resumed;
        ways.into_iter().for_each(|ways| self.join(ways, flow));
        if self.loops.contains_key(&at) {
            self.start_loop();
        }
        is_reached || self.loops.contains_key(&at)
    }

    fn join(&mut self, mut ways: Vec<(Label, Held)>, flow: Flow) {
        let all =
            || ways.iter().map(|&(_, held)| held).chain((flow == Flow::GoesOn).then_some(self.here.held));
        let mut joined = all().max_by_key(|it| it.used.count_ones()).unwrap_or(Held::NOTHING);
        for held in all() {
            joined.small = joined.small & held.small;
            joined.has_successor = joined.has_successor & held.has_successor;
            let unsaved =
                held.among(held.unsaved).fold(SlotSet::NONE, |all, (_, slot)| all | SlotSet::of(slot));
            joined.unsaved |= joined.registers_of(unsaved);
        }
        let is_ready =
            |held: &Held| held.unsaved & !joined.used == 0 && joined.all().eq(held.among(joined.used));
        // If nothing runs into this instruction, there is room before it for one way's moves.
        let unready = ways.iter().rposition(|(_, held)| flow == Flow::Leaves && !is_ready(held));
        if let Some((label, held)) = unready.map(|index| ways.remove(index)) {
            self.asm.bind(label);
            self.here.held = held;
        }
        if flow == Flow::GoesOn || unready.is_some() {
            self.conform(&joined);
        }
        let start = self.asm.label();
        self.asm.bind(start);
        for (label, held) in ways {
            if is_ready(&held) {
                self.asm.bind(label);
            } else {
                let moving = move |this: &mut Self| {
                    this.conform(&joined);
                    this.asm.jump(start);
                };
                self.later.push((label, super::Here { held, ..self.here }, Box::new(moving)));
            }
        }
        self.here.held = joined;
    }

    /// Puts the slots where `wanted` has them. What is known to be small stays as it is.
    fn conform(&mut self, wanted: &Held) {
        let held = self.here.held;
        self.save(
            held.among(held.unsaved).filter(|&(_, slot)| !wanted.is_unsaved(slot)).map(|it| it.0.bit()).sum(),
        );
        self.move_together(wanted.all().filter_map(|(to, slot)| Some((to, held.register_of(slot)?))));
        for (to, slot) in wanted.all().filter(|&(_, slot)| held.register_of(slot).is_none()) {
            self.asm.copy(to, in_frame(slot));
        }
        self.here.held = *wanted;
        (self.here.held.small, self.here.held.has_successor) = (held.small, held.has_successor);
    }

    /// Each register gets what the one beside it held before any of these moves.
    pub(super) fn move_together(&mut self, pairs: impl Iterator<Item = (Register, Register)>) {
        let pairs = Vec::from_iter(
            pairs.filter(|(to, from)| to != from).map(|(to, from)| (to.0.into(), from.0.into())),
        );
        for (to, from) in moves::in_sequence(&pairs, TEMP.0.into()) {
            self.asm.copy(Register(to as u8), Register(from as u8));
        }
    }

    // Loops

    pub(super) fn find_loops(&mut self, start: Address, end: Address) {
        self.loops.clear();
        self.open_loops.clear();
        for at in start..end {
            if let Instruction::Repeat { to } = self.code.instructions[at as usize] {
                self.loops.insert(to, Loop { end: at, label: self.asm.label(), held: Held::NOTHING });
            }
        }
    }

    /// What the head of the innermost loop expects.
    pub(super) fn head(&self) -> Option<&Held> {
        Some(&self.loops[self.open_loops.last()?].held)
    }

    fn start_loop(&mut self) {
        let at = self.here.at;
        let held = self.plan_loop(self.uses(at, self.loops[&at].end));
        self.establish(&held);
        self.open_loops.push(at);
        let Some(it) = self.loops.get_mut(&at) else { return };
        it.held = held;
        if self.shortcuts[at as usize + 1].is_some() {
            self.asm.align_loop();
        }
        self.asm.bind(it.label);
    }

    pub(super) fn repeat(&mut self, head: Address) -> Flow {
        let Loop { label, held, .. } = self.loops[&head];
        self.establish(&held);
        self.asm.take_fuel(true, label);
        self.exit_for_want_of_fuel();
        Flow::Leaves
    }

    /// Makes true all that a loop's head expects.
    fn establish(&mut self, expected: &Held) {
        self.conform(expected);
        for (register, slot) in expected.all() {
            if expected.small.has(slot) && !self.here.held.small.has(slot) {
                self.exit_if(register, Condition::Overlaps, 1);
            }
        }
        self.here.held = *expected;
    }

    /// Those that the loop sets come first, since they would have to be stored as well as loaded.
    fn plan_loop(&self, uses: Uses) -> Held {
        let (now, mut plan) = (&self.here.held, Held::NOTHING);
        let mut slots = Vec::from_iter(self.code.needed[self.here.at as usize].slots());
        slots.retain(|&slot| uses.counts[slot as usize] > 0);
        slots.sort_by_key(|&slot| Reverse((uses.set.has(slot), uses.counts[slot as usize])));
        for kind in [WORDS, REALS] {
            let is_of_kind = |slot: &Slot| uses.reals.has(*slot) == (kind == REALS);
            let chosen =
                slots.iter().copied().filter(is_of_kind).take((kind.count_ones() - SPARE_REGISTERS) as usize);
            let current = |slot| now.register_of(slot).filter(|it| it.bit() & kind != 0);
            let (staying, coming): (Vec<Slot>, Vec<Slot>) = chosen.partition(|&slot| current(slot).is_some());
            for slot in staying.into_iter().chain(coming) {
                let register = current(slot).or(Register::all_in(kind & !plan.used).next());
                plan.put(register.expect("some are spare"), slot, uses.set.has(slot));
                plan.small = plan.small | ((uses.integers | now.small) & SlotSet::of(slot));
            }
        }
        plan
    }

    /// A slot that the loop has set may be another variable's from then on, so later uses of it do not count.
    #[rustfmt::skip]
    fn uses(&self, head: Address, end: Address) -> Uses {
        let none = SlotSet::NONE;
        let mut uses = Uses { counts: [0; _], set: none, integers: self.here.held.small, reals: none };
        let mut compared = Vec::new();
        for at in head..=end {
            use Instruction::*;
            let (access, own) = (self.code.access(at), self.code.needed[head as usize] - uses.set);
            let reads = access.reads & own;
            reads.slots().for_each(|slot| uses.counts[slot as usize] += 1);
            match self.code.instructions[at as usize] {
                Add { .. } | AddConstant { .. } | Subtract { .. } | Multiply { .. } | MultiplyConstant { .. }
                | Div { .. } | Mod { .. } | BitAnd { .. } | BitOr { .. } | BitXor { .. } | ShiftLeft { .. }
                | ShiftRight { .. } | JumpIfBelow { .. } | JumpUnlessBelow { .. } => uses.integers = uses.integers | reads,
                Index { index, .. } => uses.integers = uses.integers | (reads & SlotSet::of(index)),
                MatrixMember { matrix, .. } => uses.integers = uses.integers | (reads - SlotSet::of(matrix)),
                RealAdd { .. } | RealSubtract { .. } | RealMultiply { .. } | RealDivide { .. } | Wrap { .. }
                | JumpIfRealLess { .. } | JumpUnlessRealLess { .. } => uses.reals = uses.reals | reads,
                JumpIfLess { .. } | JumpUnlessLess { .. } => compared.push(reads),
                _ => {}
            }
            uses.set = uses.set | access.sets;
        }
        // What is compared with an Integer is one.
        for pair in compared {
            uses.integers = uses.integers | if pair & uses.integers == none { none } else { pair };
        }
        uses
    }
}
