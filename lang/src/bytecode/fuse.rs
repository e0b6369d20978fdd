//! Superinstructions: the first of a common run of instructions is replaced by one that does them all.
//!
//! The others stay where they are, so no address changes and a jump into the run still works.

use super::{Address, Instruction, Slot};
use crate::value::Value;

pub fn fuse(instructions: &mut [Instruction]) {
    use Instruction::*;
    let is_nil = |constant: i32| i64::from(constant) == Value::NIL.signed();
    for at in 0..instructions.len() {
        let next = at as Address + 1;
        let fused = match instructions[at..] {
            [JumpIfSame { left, constant, to }, ..] if is_nil(constant) => {
                split_list(instructions, left, next, to)
            }
            [JumpUnlessSame { left, constant, to }, ..] if is_nil(constant) => {
                split_list(instructions, left, to, next)
            }
            [Field { to, object, index }, Field { to: second, object: same, index: following }, ..]
                if same == object && to != object && following == index + 1 =>
            {
                Some(TwoFields { to: [to, second], object, index })
            }
            _ => None,
        };
        instructions[at] = fused.unwrap_or(instructions[at]);
    }
}

/// The instruction that a superinstruction at `at` has replaced. Any other is itself.
#[cfg_attr(not(feature = "native"), allow(dead_code))]
pub fn unfused(instruction: Instruction, at: Address) -> Instruction {
    use Instruction::*;
    let constant = Value::NIL.signed() as i32;
    match instruction {
        SplitList { list: left, if_cell, if_empty, .. } if if_empty == at + 1 => {
            JumpUnlessSame { left, constant, to: if_cell - 2 }
        }
        SplitList { list: left, if_empty, .. } => JumpIfSame { left, constant, to: if_empty },
        TwoFields { to: [to, _], object, index } => Field { to, object, index },
        other => other,
    }
}

fn split_list(
    instructions: &[Instruction],
    list: Slot,
    if_cell: Address,
    if_empty: Address,
) -> Option<Instruction> {
    match instructions[if_cell as usize..] {
        [Instruction::Head { to: head, list: one }, Instruction::Tail { to: tail, list: other }, ..]
            if one == list && other == list && head != list =>
        {
            Some(Instruction::SplitList { list, head, tail, if_cell: if_cell + 2, if_empty })
        }
        _ => None,
    }
}
