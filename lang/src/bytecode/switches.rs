//! Indexes cases: a run of tests of one value against constants or variants gets a table of jumps.

use super::{Address, Bytecode, Instruction, Operands, Slot};
use crate::value::{Value, View};

/// Fewer tests than this are as quick one after another.
const FEWEST_TESTS: usize = 4;
/// A table may have this many places for each test.
const SPARSENESS: usize = 16;

/// Replaces the first test of each run. The others stay, for whatever else jumps to them.
pub fn add(code: &mut Bytecode) {
    let mut is_in_run = vec![false; code.instructions.len()];
    for start in 0..code.instructions.len() {
        let Some(value) = test_at(code, start as Address).map(|test| test.value) else { continue };
        let mut cases = Vec::new();
        let mut next = start as Address;
        while let Some(test) =
            test_at(code, next).filter(|test| test.value == value && !is_in_run[next as usize])
        {
            is_in_run[next as usize] = true;
            cases.push((test.key, test.if_same));
            next = test.otherwise;
        }
        let keys = cases.iter().map(|&(key, _)| key);
        let (Some(lowest), Some(highest)) = (keys.clone().min(), keys.max()) else { continue };
        let count = lowest.abs_diff(highest) as usize + 1;
        if cases.len() < FEWEST_TESTS || count > SPARSENESS * cases.len() {
            continue;
        }
        let table = Operands { start: code.operands.len() as u32, count: count as u32 };
        code.operands.resize(code.operands.len() + count, next);
        for (key, target) in cases.into_iter().rev() {
            code.operands[(table.start + key.abs_diff(lowest)) as usize] = target;
        }
        code.instructions[start] = Instruction::Switch { value, lowest, table, otherwise: next };
    }
}

struct Test {
    value: Slot,
    /// An Integer, a character's code or a variant's number.
    key: i32,
    if_same: Address,
    otherwise: Address,
}

fn test_at(code: &Bytecode, at: Address) -> Option<Test> {
    let key = |constant: i32| match Value(i64::from(constant) as u64).view() {
        View::Small(integer) => Some(integer as i32),
        View::Char(character) => Some(character as i32),
        View::Variant(number) => Some(number as i32),
        _ => None,
    };
    let (value, key, if_same, otherwise) = match code.instructions[at as usize] {
        Instruction::JumpIfSame { left, constant, to } => (left, key(constant)?, to, at + 1),
        Instruction::JumpUnlessSame { left, constant, to } => (left, key(constant)?, at + 1, to),
        Instruction::JumpIfVariant { value, number, to } => (value, number as i32, to, at + 1),
        Instruction::JumpUnlessVariant { value, number, to } => (value, number as i32, at + 1, to),
        _ => return None,
    };
    Some(Test { value, key, if_same, otherwise })
}
