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
