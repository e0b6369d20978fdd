//! Makes an array or matrix of new boxes directly, where nothing else uses the lists that `Var` would make.

use rustc_hash::FxHashMap;

use super::Substitution;
use crate::ir::{Block, Function, Operand, Operation, Primitive, Variable};

pub fn fuse(function: &mut Function) {
    let mut conversions: FxHashMap<Operand, Variable> = (function.statements())
        .filter(|it| matches!(it.operation, Operation::Primitive(Primitive::Array | Primitive::Matrix)))
        .map(|it| (it.operands[0], it.result))
        .collect();
    if conversions.is_empty() {
        return;
    }
    let mut uses: FxHashMap<Operand, usize> = FxHashMap::default();
    function.blocks.iter().flat_map(Block::operands).for_each(|&it| *uses.entry(it).or_default() += 1);
    conversions.retain(|lists, _| uses[lists] == 1);
    let operations: FxHashMap<Variable, Operation> =
        function.statements().map(|it| (it.result, it.operation)).collect();

    let mut substitution = Substitution::new(function);
    for statement in function.blocks.iter_mut().flat_map(|block| &mut block.statements) {
        let Some(&converted) = conversions.get(&statement.result.into()) else { continue };
        use {Operation::Primitive as Built, Primitive::*};
        statement.operation = match (statement.operation, operations[&converted]) {
            (Built(Boxes), Built(Array)) => Built(BoxArray),
            (Built(BoxGrid), Built(Matrix)) => Built(BoxMatrix),
            _ => continue,
        };
        substitution.set(converted, statement.result.into());
    }
    for block in &mut function.blocks {
        block.statements.retain(|it| substitution.resolve(it.result.into()) == it.result.into());
        substitution.apply(block.operands_mut());
    }
}
