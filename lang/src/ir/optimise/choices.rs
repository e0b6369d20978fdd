//! Replaces a choice point with plain jumps where everything up to its cut is plain code.
//!
//! That is the case for nearly every `when` guard, and for many a `Try`.

use rustc_hash::FxHashSet;

use crate::ir::effects::Effects;
use crate::ir::{BlockId, Function, Operand, Operation, Transfer};

/// The most blocks that are searched for one choice point.
const LARGEST_REGION: usize = 200;

/// Needs an arranged function. True if it changed anything.
pub fn remove(function: &mut Function, functions: &[Function]) -> bool {
    let mut changed = false;
    // Inner choices come later, and removing them makes the outer ones plain.
    for id in (0..function.blocks.len()).rev() {
        let exit = &function.blocks[id].exit;
        let (Transfer::Choice { first, alternative }, &[mark]) = (exit.transfer, &exit.operands[..]) else {
            continue;
        };
        let Some(Region { failures, cuts }) = plain_region(function, first, mark, functions) else {
            continue;
        };
        for block in failures {
            function.blocks[block].exit.transfer = Transfer::Jump(alternative);
        }
        for (block, index) in cuts {
            function.blocks[block].statements.remove(index);
        }
        let exit = &mut function.blocks[id].exit;
        exit.transfer = Transfer::Jump(first);
        exit.operands.clear();
        changed = true;
    }
    changed
}

/// The ways out of the code that runs while a choice point is the newest.
#[derive(Default)]
struct Region {
    failures: Vec<BlockId>,
    cuts: Vec<(BlockId, usize)>,
}

fn plain_region(
    function: &Function,
    first: BlockId,
    mark: Operand,
    functions: &[Function],
) -> Option<Region> {
    let mut region = Region::default();
    let mut seen = FxHashSet::from_iter([first]);
    let mut waiting = vec![first];
    while let Some(id) = waiting.pop() {
        let block = &function.blocks[id];
        let cut = block.statements.iter().position(|it| {
            matches!(it.operation, Operation::Cut | Operation::Disarm) && it.operands == [mark]
        });
        let inside = &block.statements[..cut.unwrap_or(block.statements.len())];
        if seen.len() > LARGEST_REGION
            || inside.iter().any(|it| Effects::of(it.operation, functions) != Effects::NONE)
        {
            return None;
        }
        match (cut, block.exit.transfer) {
            (Some(index), _) => region.cuts.push((id, index)),
            (None, Transfer::Fail) => region.failures.push(id),
            (None, Transfer::Fault(_)) => {}
            (None, transfer @ (Transfer::Jump(_) | Transfer::Branch { .. })) => {
                waiting.extend(transfer.successors().filter(|&next| seen.insert(next)));
            }
            (None, _) => return None,
        }
    }
    Some(region)
}
