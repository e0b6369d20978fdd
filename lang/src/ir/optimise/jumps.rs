//! Takes out jumps: blocks with one way in are merged, and empty ones are bypassed.

use super::Substitution;
use crate::ir::{Block, Function, Operand, Transfer, graph};

/// Appends each block that one jump leads to onto the block that jumps, and drops parameters that
/// always get the same value. Leaves unreachable blocks behind.
pub fn merge(function: &mut Function) {
    let predecessors = graph::predecessors(function);
    let mut substitution = Substitution::new(function);
    for (id, sources) in predecessors.iter().enumerate().skip(1) {
        for index in (0..function.blocks[id].parameters.len()).rev() {
            let parameter = function.blocks[id].parameters[index];
            let arguments = sources
                .iter()
                .map(|&source| substitution.resolve(function.blocks[source].exit.operands[index]));
            let mut others = arguments.filter(|&argument| argument != parameter.into());
            if let Some(only) = others.next().filter(|&first| others.all(|it| it == first)) {
                substitution.set(parameter, only);
                function.blocks[id].parameters.remove(index);
                for &source in sources {
                    function.blocks[source].exit.operands.remove(index);
                }
            }
        }
    }
    for id in 0..function.blocks.len() {
        while let Transfer::Jump(next) = function.blocks[id].exit.transfer
            && predecessors[next].len() == 1
        {
            let Block { statements, exit, .. } = std::mem::take(&mut function.blocks[next]);
            function.blocks[id].statements.extend(statements);
            function.blocks[id].exit = exit;
        }
    }
    substitution.apply(function.blocks.iter_mut().flat_map(Block::operands_mut));
}

/// Replaces a jump to a block that has only an exit with that exit. True if it changed anything.
///
/// This is what turns an inlined predicate's `true` and `false` into branches.
pub fn shorten(function: &mut Function) -> bool {
    let mut uses = vec![0_usize; function.variable_count as usize];
    let mut heads_loop = vec![false; function.blocks.len()];
    for (id, block) in function.blocks.iter().enumerate() {
        block.operands().filter_map(|it| it.variable()).for_each(|it| uses[it.index()] += 1);
        block.exit.transfer.successors().for_each(|next| heads_loop[next] |= next <= id);
    }
    let can_bypass: Vec<bool> = (function.blocks.iter().zip(&heads_loop))
        .map(|(block, &heads_loop)| {
            let is_small =
                block.statements.is_empty() && block.exit.operands.len() <= 4 && block.parameters.len() <= 4;
            let uses_in_exit =
                |parameter: Operand| block.exit.operands.iter().filter(|&&it| it == parameter).count();
            is_small
                && !heads_loop
                && !matches!(block.exit.transfer, Transfer::Choice { .. })
                && block.parameters.iter().all(|&it| uses[it.index()] == uses_in_exit(it.into()))
        })
        .collect();

    let mut changed = false;
    for id in (0..function.blocks.len()).rev() {
        let mut exit = std::mem::take(&mut function.blocks[id].exit);
        match &mut exit.transfer {
            &mut Transfer::Jump(next) if can_bypass[next] => {
                let target = &function.blocks[next];
                let arguments = std::mem::replace(&mut exit, target.exit.clone()).operands;
                for operand in &mut exit.operands {
                    if let Some(index) = target.parameters.iter().position(|&it| *operand == it.into()) {
                        *operand = arguments[index];
                    }
                }
                changed = true;
            }
            Transfer::Branch { yes, no, .. } => {
                for edge in [yes, no] {
                    let exit = &function.blocks[*edge].exit;
                    // Only a jump may lead to a loop's head, since that is where a round is counted.
                    if let Transfer::Jump(next) = exit.transfer
                        && can_bypass[*edge]
                        && exit.operands.is_empty()
                        && !heads_loop[next]
                    {
                        *edge = next;
                        changed = true;
                    }
                }
            }
            _ => {}
        }
        function.blocks[id].exit = exit;
    }
    changed
}
