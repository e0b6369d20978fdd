//! Compares a value with a variant or tuple that the function makes, part by part. It is then seldom made at all.
//!
//! ```text
//! y = int(0)                       if x is not an int, no
//! if x == y, yes, else no          if its part == 0, yes, else no
//! ```

use rustc_hash::FxHashMap;

use crate::ir::{Block, Exit, Function, Operand, Operation, Statement, Test, Transfer};
use crate::value::Kind;

/// With more parts than this, the runtime's loop does as well.
const MOST_PARTS: usize = 8;

/// True if it changed anything.
pub fn split(function: &mut Function) -> bool {
    let made: FxHashMap<Operand, (Option<u32>, usize)> = (function.statements())
        .filter(|it| (1..=MOST_PARTS).contains(&it.operands.len()))
        .filter_map(|it| match it.operation {
            Operation::Make(Kind::Variant, number) => {
                Some((it.result.into(), (Some(number), it.operands.len())))
            }
            Operation::Make(Kind::Tuple, _) => Some((it.result.into(), (None, it.operands.len()))),
            _ => None,
        })
        .collect();
    let block_count = function.blocks.len();
    for id in 0..block_count {
        let Exit { transfer, ref operands, site } = function.blocks[id].exit;
        let (Transfer::Branch { test: Test::Equal, yes, no }, &[left, right]) = (transfer, &operands[..])
        else {
            continue;
        };
        let Some(&(variant, count)) = made.get(&left).or(made.get(&right)) else { continue };
        let branch =
            |test, operands, yes| Exit { transfer: Transfer::Branch { test, yes, no }, operands, site };
        let mut next = yes;
        for index in (0..count as u32).rev() {
            let statements = Vec::from([left, right].map(|whole| Statement {
                result: function.new_variable(),
                operation: Operation::Field(index),
                operands: vec![whole],
                site,
            }));
            let exit = branch(Test::Equal, statements.iter().map(|it| it.result.into()).collect(), next);
            next = function.new_block(Block { parameters: Vec::new(), statements, exit });
        }
        for (number, side) in variant.into_iter().flat_map(|number| [(number, left), (number, right)]) {
            let exit = branch(Test::IsVariant(number), vec![side], next);
            next = function.new_block(Block { exit, ..Block::default() });
        }
        function.blocks[id].exit = Exit::jump(next, Vec::new(), site);
    }
    function.blocks.len() > block_count
}
