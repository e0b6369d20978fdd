//! Makes fewer choice points.

use rustc_hash::FxHashSet;

use crate::ir::effects::Effects;
use crate::ir::{Block, BlockId, Exit, Function, Operand, Operation, Transfer, graph};

/// The most blocks that are searched for one choice point.
const LARGEST_REGION: usize = 200;

/// Replaces a choice point with jumps where everything up to its cut is plain code, as in nearly
/// every `when` guard and many a `Try`. Needs an arranged function. True if it changed anything.
pub fn remove(function: &mut Function, functions: &[Function]) -> bool {
    let mut changed = false;
    // Inner choices come later, and removing them makes the outer ones plain.
    for id in (0..function.blocks.len()).rev() {
        let exit = &function.blocks[id].exit;
        let (Transfer::Choice { first, alternative }, &[height]) = (exit.transfer, &exit.operands[..]) else {
            continue;
        };
        let region = plain_region(function, first, height, functions);
        let Some(Region { failures, cuts }) = region.filter(|_| !is_watched(&function.blocks[alternative]))
        else {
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
    height: Operand,
    functions: &[Function],
) -> Option<Region> {
    let mut region = Region::default();
    let mut seen = FxHashSet::from_iter([first]);
    let mut waiting = vec![first];
    while let Some(id) = waiting.pop() {
        let block = &function.blocks[id];
        let cut = block.statements.iter().position(|it| {
            matches!(it.operation, Operation::Cut | Operation::Disarm) && it.operands == [height]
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

/// Moves each choice point past the plain tests that follow it, so that one which fails costs a
/// jump and no choice point. True if it changed anything.
pub fn postpone(function: &mut Function, functions: &[Function]) -> bool {
    let mut has_one_way_in: Vec<bool> =
        graph::predecessors(function).iter().map(|it| it.len() == 1).collect();
    let block_count = function.blocks.len();
    let mut id = 0;
    // The loop goes on to the blocks that it adds, and so moves a choice past several tests.
    while id < function.blocks.len() {
        if let Transfer::Choice { first, alternative } = function.blocks[id].exit.transfer
            && has_one_way_in[first]
            && !is_watched(&function.blocks[alternative])
            && function.blocks[first].statements.iter().all(|it| is_plain(it.operation, functions))
            && let Transfer::Branch { test, yes, no } = function.blocks[first].exit.transfer
            && let Some(failing) = [no, yes].into_iter().find(|&it| only_fails(&function.blocks[it]))
        {
            let choice = std::mem::take(&mut function.blocks[id].exit);
            let jump_to = |target| Exit::jump(target, Vec::new(), choice.site);
            function.blocks[id].exit = jump_to(first);
            let resumed = function.new_block(Block { exit: jump_to(alternative), ..Block::default() });
            let transfer =
                Transfer::Choice { first: if failing == no { yes } else { no }, alternative: resumed };
            let forking = function.new_block(Block { exit: Exit { transfer, ..choice }, ..Block::default() });
            has_one_way_in.extend([true; 2]);
            let (yes, no) = if failing == no { (forking, alternative) } else { (alternative, forking) };
            function.blocks[first].exit.transfer = Transfer::Branch { test, yes, no };
        }
        id += 1;
    }
    function.blocks.len() > block_count
}

/// Whether the operation does the same whatever choice points there are.
pub fn is_plain(operation: Operation, functions: &[Function]) -> bool {
    Effects::of(operation, functions) == Effects::NONE
        && !matches!(operation, Operation::Height | Operation::Cut | Operation::Disarm)
}

/// The tracer asks where the thread failed when it comes to such an alternative, so the thread must really fail.
fn is_watched(alternative: &Block) -> bool {
    alternative.statements.first().is_some_and(|it| matches!(it.operation, Operation::Watch(_)))
}

pub fn only_fails(block: &Block) -> bool {
    block.statements.is_empty() && block.exit.transfer == Transfer::Fail
}
