//! Drops statements and block parameters whose values nothing needs.

use crate::ir::{Block, BlockId, Function, Operand, Transfer, Variable, graph};

#[derive(Clone, Copy)]
enum Origin {
    Outside,
    Statement(BlockId, usize),
    Parameter(BlockId, usize),
}

pub fn remove(function: &mut Function) {
    let is_needed = needed(function);
    for id in 0..function.blocks.len() {
        if let Transfer::Jump(target) = function.blocks[id].exit.transfer {
            let mut operands = std::mem::take(&mut function.blocks[id].exit.operands);
            let mut parameters = function.blocks[target].parameters.iter();
            operands.retain(|_| parameters.next().is_some_and(|it| is_needed[it.index()]));
            function.blocks[id].exit.operands = operands;
        }
    }
    for (id, block) in function.blocks.iter_mut().enumerate() {
        block.parameters.retain(|it| id == 0 || is_needed[it.index()]);
        block.statements.retain(|it| is_needed[it.result.index()] || !it.operation.is_removable());
    }
}

/// Closes the gaps in the variables' numbers. Each caller that inlined the function would inherit them.
pub fn renumber_variables(function: &mut Function) {
    let mut is_set = vec![false; function.variable_count as usize];
    function.blocks.iter_mut().flat_map(Block::definitions_mut).for_each(|it| is_set[it.index()] = true);
    let (mut numbers, mut count) = (Vec::with_capacity(is_set.len()), 0);
    for is_set in is_set {
        numbers.push(count);
        count += u32::from(is_set);
    }
    function.blocks.iter_mut().for_each(|block| block.rename(|it| Variable(numbers[it.index()])));
    function.variable_count = count;
}

fn needed(function: &Function) -> Vec<bool> {
    let mut origins = vec![Origin::Outside; function.variable_count as usize];
    let mut waiting: Vec<Operand> = Vec::new();
    for (id, block) in function.blocks.iter().enumerate() {
        for (index, parameter) in block.parameters.iter().enumerate() {
            origins[parameter.index()] = Origin::Parameter(id, index);
        }
        for (index, statement) in block.statements.iter().enumerate() {
            match statement.operation.is_removable() {
                true => origins[statement.result.index()] = Origin::Statement(id, index),
                false => waiting.extend(&statement.operands),
            }
        }
        if !matches!(block.exit.transfer, Transfer::Jump(_)) {
            waiting.extend(&block.exit.operands);
        }
    }

    let predecessors = graph::predecessors(function);
    let mut is_needed = vec![false; origins.len()];
    while let Some(operand) = waiting.pop() {
        let Some(variable) = operand.variable().filter(|it| !is_needed[it.index()]) else { continue };
        is_needed[variable.index()] = true;
        match origins[variable.index()] {
            Origin::Outside => {}
            Origin::Statement(block, index) => {
                waiting.extend(&function.blocks[block].statements[index].operands)
            }
            Origin::Parameter(block, index) => {
                waiting.extend(predecessors[block].iter().map(|&it| function.blocks[it].exit.operands[index]))
            }
        }
    }
    is_needed
}
