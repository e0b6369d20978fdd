//! Keeps a Real bare across a jump, and so from one round of a loop to the next.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Block, Function, Operand, Operation, Statement, Transfer, Variable};

/// Makes bare each block parameter that some jump wraps and some statement unwraps. Folding then removes
/// both. True if it changed anything.
pub fn unwrap_parameters(function: &mut Function) -> bool {
    let chosen = worth_unwrapping(function);
    if chosen.is_empty() {
        return false;
    }
    let is_chosen: Vec<Vec<bool>> = function
        .blocks
        .iter()
        .map(|block| block.parameters.iter().map(|it| chosen.contains(it)).collect())
        .collect();
    for id in 0..function.blocks.len() {
        let Block { parameters, statements: written, mut exit } = std::mem::take(&mut function.blocks[id]);
        let mut statements = Vec::new();
        let mut convert = |statements: &mut Vec<Statement>, operation, operand: &mut Operand, site| {
            let result = function.new_variable();
            let operands = vec![std::mem::replace(operand, result.into())];
            statements.push(Statement { result, operation, operands, site });
        };
        // Each use wraps it for itself, so that a use after a loop costs its rounds nothing.
        let is_bare = |operand: &&mut Operand| operand.variable().is_some_and(|it| chosen.contains(&it));
        for mut statement in written {
            for operand in statement.operands.iter_mut().filter(is_bare) {
                convert(&mut statements, Operation::Wrap, operand, statement.site);
            }
            statements.push(statement);
        }
        for operand in exit.operands.iter_mut().filter(is_bare) {
            convert(&mut statements, Operation::Wrap, operand, exit.site);
        }
        if let Transfer::Jump(target) = exit.transfer {
            for (operand, _) in
                exit.operands.iter_mut().zip(&is_chosen[target]).filter(|(_, is_chosen)| **is_chosen)
            {
                convert(&mut statements, Operation::Unwrap, operand, exit.site);
            }
        }
        function.blocks[id] = Block { parameters, statements, exit };
    }
    true
}

fn worth_unwrapping(function: &Function) -> FxHashSet<Variable> {
    let of = |operation| function.statements().filter(move |it| it.operation == operation);
    let wrapped: FxHashSet<Operand> = of(Operation::Wrap).map(|it| it.result.into()).collect();
    let unwrapped: FxHashSet<Operand> = of(Operation::Unwrap).map(|it| it.operands[0]).collect();
    let passed = function.blocks.iter().filter_map(|block| match block.exit.transfer {
        Transfer::Jump(target) => Some(block.exit.operands.iter().zip(&function.blocks[target].parameters)),
        _ => None,
    });
    let is_worth = |&(operand, &parameter): &(&Operand, &Variable)| {
        wrapped.contains(operand) && unwrapped.contains(&parameter.into())
    };
    passed.flatten().filter(is_worth).map(|(_, &parameter)| parameter).collect()
}

/// In a function with a loop, unwraps each of its parameters that is a Real once, at the start.
pub fn unwrap_early(function: &mut Function) -> bool {
    let has_loop = function
        .blocks
        .iter()
        .enumerate()
        .any(|(id, block)| block.exit.transfer.successors().any(|next| next <= id));
    let unwraps = function.statements().filter(|it| has_loop && it.operation == Operation::Unwrap);
    let sites: FxHashMap<Operand, _> = unwraps.map(|it| (it.operands[0], it.site)).collect();
    let count = function.blocks[0].statements.len();
    for parameter in function.blocks[0].parameters.clone() {
        if let Some(&site) = sites.get(&parameter.into()) {
            let (result, operands) = (function.new_variable(), vec![parameter.into()]);
            function.blocks[0]
                .statements
                .insert(0, Statement { result, operation: Operation::Unwrap, operands, site });
        }
    }
    function.blocks[0].statements.len() > count
}
