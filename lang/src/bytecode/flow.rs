//! What each instruction reads and sets, and from that which slots are still needed where.
//!
//! A variable's lifetime also covers the ways through a function that never read it. Were the collector to go by that
//! alone, a deep recursion would keep every argument that only its other cases use.

use std::ops::{BitAnd, BitOr, Sub};

use super::{Address, Bytecode, Instruction, Slot};

/// A set of the slots below [`SlotSet::END`]. Few frames have more, and those go by their lifetimes alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SlotSet(u128);

impl SlotSet {
    pub const END: Slot = u128::BITS;
    pub const NONE: SlotSet = SlotSet(0);

    /// The set of `slot` alone, or the empty one if no set can have it.
    pub fn of(slot: Slot) -> Self {
        Self(1_u128.checked_shl(slot).unwrap_or(0))
    }

    pub fn has(self, slot: Slot) -> bool {
        self & Self::of(slot) != Self::NONE
    }

    #[cfg_attr(not(feature = "native"), allow(dead_code))]
    pub fn slots(mut self) -> impl Iterator<Item = Slot> {
        std::iter::from_fn(move || {
            let lowest = (self != Self::NONE).then(|| self.0.trailing_zeros())?;
            self.0 &= self.0 - 1;
            Some(lowest)
        })
    }

    pub fn may_have(self, slot: Slot) -> bool {
        slot >= Self::END || self.has(slot)
    }
}

impl BitOr for SlotSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for SlotSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for SlotSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// What an instruction does with the frame.
#[derive(Clone, Copy, Default)]
pub struct Access {
    pub reads: SlotSet,
    pub sets: SlotSet,
}

impl Bytecode {
    /// Of a superinstruction, this takes only the instruction that it has replaced.
    #[rustfmt::skip]
    pub fn access(&self, at: Address) -> Access {
        use Instruction::*;
        let all = |slots: &[Slot]| slots.iter().fold(SlotSet::NONE, |set, &it| set | SlotSet::of(it));
        let access = |sets: &[Slot], reads: &[Slot]| Access { reads: all(reads), sets: all(sets) };
        match self.instructions[at as usize] {
            Load { to, .. } | LoadGlobal { to, .. } | LoadReal { to, .. } | Receive { to } | Height { to }
            | NextMember { to } | NextSuffix { to } | NextCell { to } | NextInRange { to } => access(&[to], &[]),

            Move { to, from } | AddConstant { to, left: from, .. } | MultiplyConstant { to, left: from, .. }
            | Abs { to, from } | Negate { to, from } | BitCount { to, from } | Wrap { to, from } | Unwrap { to, from }
            | RealNegate { to, from } | RealAbs { to, from } | Sqrt { to, from } | ToReal { to, from }
            | Floor { to, from } | Rank { to, from } | ArrayLength { to, from } | Head { to, list: from }
            | Tail { to, list: from } | Field { to, object: from, .. } | TwoFields { to: [to, _], object: from, .. }
            | NewBox { to, content: from, .. } | Content { to, holder: from } | EachMember { to, list: from, .. }
            | EachSuffix { to, list: from, .. } | EachCell { to, list: from, .. } => access(&[to], &[from]),

            Add { to, left, right } | Subtract { to, left, right } | Multiply { to, left, right }
            | Div { to, left, right } | Mod { to, left, right } | BitAnd { to, left, right }
            | BitOr { to, left, right } | BitXor { to, left, right } | ShiftLeft { to, left, right }
            | ShiftRight { to, left, right } | RealAdd { to, left, right } | RealSubtract { to, left, right }
            | RealMultiply { to, left, right } | RealDivide { to, left, right } | Divide { to, left, right }
            | Cons { to, head: left, tail: right } | Index { to, collection: left, index: right }
            | AfterPrefix { to, list: left, prefix: right }
            | EachInRange { to, first: left, last: right, .. } => access(&[to], &[left, right]),

            MatrixMember { to, matrix, row, column } => access(&[to], &[matrix, row, column]),
            Primitive { to, operands, .. } | Make { to, fields: operands, .. } | Watch { to, operands, .. } => {
                access(&[to], self.slots(operands))
            }

            StoreGlobal { from, .. } | SplitList { list: from, .. } | JumpIfSame { left: from, .. }
            | JumpUnlessSame { left: from, .. } | JumpIfBelow { left: from, .. } | JumpUnlessBelow { left: from, .. }
            | JumpIfVariant { value: from, .. } | JumpUnlessVariant { value: from, .. } | Switch { value: from, .. }
            | Return { from } | Cut { height: from } | Disarm { height: from } => access(&[], &[from]),

            Assign { target: left, content: right } | SetTail { cell: left, tail: right }
            | JumpIfEqual { left, right, .. } | JumpUnlessEqual { left, right, .. } | JumpIfLess { left, right, .. }
            | JumpUnlessLess { left, right, .. } | JumpIfRealLess { left, right, .. }
            | JumpUnlessRealLess { left, right, .. } | CallClosure { closure: left, argument: right, .. }
            | TailCallClosure { closure: left, argument: right, .. } => access(&[], &[left, right]),

            Call { arguments, .. } | TailCall { arguments, .. } | Fault { about: arguments, .. } => {
                access(&[], self.slots(arguments))
            }
            Jump { .. } | Repeat { .. } | Choice { .. } | DropChoice | Fail | Backtrack | PassOn | Halt
            | Exhausted => Access::default(),
        }
    }
}

/// For each instruction, the slots that it or a later one may read before they are set. Instructions must not have
/// been fused yet.
pub fn needed_slots(code: &Bytecode) -> Vec<SlotSet> {
    let mut needed = vec![SlotSet::NONE; code.instructions.len()];
    let mut end = code.instructions.len() as Address;
    for routine in code.routines.iter().rev() {
        let addresses = routine.start..std::mem::replace(&mut end, routine.start);
        let has_loop =
            addresses.clone().any(|at| matches!(code.instructions[at as usize], Instruction::Repeat { .. }));
        // What a loop's head needs gets to the loop's end only in the next sweep.
        loop {
            let mut has_changed = false;
            for at in addresses.clone().rev() {
                let Access { reads, sets } = code.access(at);
                let later = successors(code.instructions[at as usize], at).into_iter().flatten();
                let found =
                    (later.fold(SlotSet::NONE, |all, next| all | needed[next as usize]) - sets) | reads;
                has_changed |= std::mem::replace(&mut needed[at as usize], found) != found;
            }
            if !(has_loop && has_changed) {
                break;
            }
        }
    }
    needed
}

/// Where a thread can go on in the same frame, at once or after a failure.
fn successors(mut instruction: Instruction, at: Address) -> [Option<Address>; 2] {
    use Instruction::*;
    match instruction {
        Jump { to } | Repeat { to } => [Some(to), None],
        EachMember { .. } | EachSuffix { .. } | EachCell { .. } | EachInRange { .. } => {
            [Some(at + 1), Some(at + 2)]
        }
        TailCall { .. } | TailCallClosure { .. } | Return { .. } | Fail | Fault { .. } | Halt => [None; 2],
        _ => [Some(at + 1), instruction.target_mut().copied()],
    }
}
