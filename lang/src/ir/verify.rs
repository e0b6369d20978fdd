//! Checks the rules of the intermediate form. The interpreter runs what is made from it with no
//! bounds checks, so a pass that breaks a rule must be caught here, and not by a crash far away.

use super::{
    Block, BlockId, Callee, Function, Operand, Operation, Primitive, Program, Test, Transfer, graph,
};
use crate::value::Kind;

/// With debug assertions, as in the tests, panics if `pass` has left `function` broken.
pub fn verify_after(pass: &str, function: &Function, program: &Program) {
    if cfg!(debug_assertions)
        && let Err(rule) = verify(function, program)
    {
        panic!("after {pass}, a function breaks the rule that {rule}:\n{function}");
    }
}

/// The rule that is broken.
type Verdict = Result<(), &'static str>;

fn verify(function: &Function, program: &Program) -> Verdict {
    let mut targets = function.blocks.iter().flat_map(|block| block.exit.transfer.successors());
    require(
        targets.all(|to| (1..function.blocks.len()).contains(&to)),
        "an exit leads to a block after the first",
    )?;
    // A pass may leave blocks that nothing reaches, and no rule holds for those.
    let mut function = function.clone();
    let dominators = graph::arrange(&mut function);
    verify_flow(&function, &dominators)?;
    for block in &function.blocks {
        block
            .statements
            .iter()
            .try_for_each(|it| verify_operation(it.operation, it.operands.len(), program))?;
        verify_exit(block.exit.transfer, block.exit.operands.len(), &function, program)?;
    }
    verify_bare_reals(&function)
}

/// The collector would take a bare Real anywhere else for a value.
fn verify_bare_reals(function: &Function) -> Verdict {
    let variables = function.bare_variables();
    let is_bare = |operand: &Operand| operand.variable().is_some_and(|it| variables[it.index()]);
    let all_are = |operands: &[Operand], wanted| operands.iter().all(|it| is_bare(it) == wanted);
    let fits = |Block { statements, exit, .. }: &Block| {
        statements
            .iter()
            .all(|it| all_are(&it.operands, matches!(it.operation, Operation::OnReals(_) | Operation::Wrap)))
            && match exit.transfer {
                Transfer::Jump(to) => (exit.operands.iter().map(is_bare))
                    .eq(function.blocks[to].parameters.iter().map(|it| variables[it.index()])),
                transfer => {
                    all_are(&exit.operands, matches!(transfer, Transfer::Branch { test: Test::RealLess, .. }))
                }
            }
    };
    require(function.blocks.iter().all(fits), "bare Reals go where they are expected, and nowhere else")
}

/// Where variables are set and used, and where exits lead.
fn verify_flow(function: &Function, dominators: &[BlockId]) -> Verdict {
    // In an arranged function, the blocks that one dominates follow it without a gap.
    let mut last_dominated: Vec<BlockId> = (0..dominators.len()).collect();
    for (block, &dominator) in dominators.iter().enumerate().rev() {
        last_dominated[dominator] = last_dominated[dominator].max(last_dominated[block]);
    }
    let dominates = |one: BlockId, other: BlockId| (one..=last_dominated[one]).contains(&other);
    let predecessors = graph::predecessors(function);

    let mut definitions: Vec<Option<(BlockId, Option<Operation>)>> =
        vec![None; function.variable_count as usize];
    for (id, block) in function.blocks.iter().enumerate() {
        let parameters = block.parameters.iter().map(|&it| (Some(it), None, &[][..], false));
        let statements = block.statements.iter().map(|it| {
            let takes_height = matches!(it.operation, Operation::Cut | Operation::Disarm);
            (Some(it.result), Some(it.operation), &it.operands[..], takes_height)
        });
        let is_choice = matches!(block.exit.transfer, Transfer::Choice { .. });
        let exit = (None, None, &block.exit.operands[..], is_choice);
        for (result, operation, operands, takes_height) in parameters.chain(statements).chain([exit]) {
            for operand in operands {
                let definition = operand.variable().and_then(|it| *definitions.get(it.index())?);
                let is_set = definition.is_some_and(|(at, _)| dominates(at, id));
                require(
                    is_set || matches!(operand, Operand::Constant(_)),
                    "a variable is set before its uses",
                )?;
                let is_height = matches!(definition, Some((_, Some(Operation::Height))));
                require(is_height || !takes_height, "choice points are dropped by a height")?;
            }
            if let Some(result) = result {
                let definition = definitions.get_mut(result.index()).ok_or("every variable is counted")?;
                require(definition.replace((id, operation)).is_none(), "a variable is set once")?;
            }
        }
        for to in block.exit.transfer.successors().filter(|&to| to <= id) {
            require(dominates(to, id), "a loop is entered only at its head")?;
        }
        if let Transfer::Choice { alternative, .. } = block.exit.transfer {
            require(predecessors[alternative] == [id], "an alternative has no other way in")?;
        }
    }
    Ok(())
}

fn verify_operation(operation: Operation, operands: usize, program: &Program) -> Verdict {
    use Operation::*;
    let data = &program.data;
    let fits = match operation {
        Height | Real(_) => operands == 0,
        Wrap | Unwrap | NewBox { .. } | LatestTail => operands == 1,
        Head | Tail | Field(_) | Content | EachMember | EachSuffix { .. } | Cut | Disarm => operands == 1,
        Cons | Assign | EachInRange | SetTail | Call(Callee::Closure(_)) => operands == 2,
        LoadGlobal(global) => operands == 0 && (global as usize) < data.globals.len(),
        StoreGlobal(global) => operands == 1 && (global as usize) < data.globals.len(),
        Watch(watch) => (watch as usize) < data.watches.len(),
        OnReals(_) => (1..=2).contains(&operands),
        Primitive(_) => operands <= self::Primitive::MAX_OPERANDS,
        Call(Callee::Known(id)) => takes(program, id.index(), operands),
        // A closure's code is called with the closure and one argument.
        Make(Kind::Closure, id) => takes(program, id as usize, 2),
        Make(Kind::Variant, number) => (number as usize) < data.variants.len(),
        Make(kind, _) => kind == Kind::Tuple,
    };
    require(fits, "an operation has the operands that it needs, and names what exists")
}

fn verify_exit(transfer: Transfer, operands: usize, function: &Function, program: &Program) -> Verdict {
    let passed = if let Transfer::Jump(_) = transfer { operands } else { 0 };
    let is_matched = transfer.successors().all(|to| function.blocks[to].parameters.len() == passed);
    require(is_matched, "a block's parameters are given by each jump to it")?;
    let fits = match transfer {
        Transfer::Jump(_) => true,
        Transfer::Fail | Transfer::Halt => operands == 0,
        Transfer::Return | Transfer::Branch { test: Test::IsVariant(_), .. } => operands == 1,
        Transfer::Branch { .. } => operands == 2,
        Transfer::Choice { .. } => operands <= 1,
        Transfer::Fault(complaint) => (complaint as usize) < program.data.complaints.len(),
        Transfer::TailCall(callee) => return verify_operation(Operation::Call(callee), operands, program),
    };
    require(fits, "an exit has the operands that it needs")
}

/// Whether the function takes this many arguments. One that the optimiser is working on has no blocks to ask.
fn takes(program: &Program, id: usize, arguments: usize) -> bool {
    let function = program.functions.get(id);
    function.is_some_and(|it| it.blocks.first().is_none_or(|start| start.parameters.len() == arguments))
}

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

#[cfg(test)]
mod tests {
    use super::super::{Exit, FunctionId, Statement, Variable};
    use super::*;

    /// Takes the head of its argument on one of two ways, and joins them again.
    fn sound() -> Function {
        let [list, head, joined] = [0, 1, 2].map(Variable);
        let block = |parameters: &[Variable], transfer, operands: &[Variable]| Block {
            parameters: parameters.to_vec(),
            statements: Vec::new(),
            exit: Exit {
                transfer,
                operands: operands.iter().map(|&it| it.into()).collect(),
                ..Exit::default()
            },
        };
        let mut blocks = vec![
            block(&[list], Transfer::Choice { first: 1, alternative: 2 }, &[]),
            block(&[], Transfer::Jump(3), &[head]),
            block(&[], Transfer::Jump(3), &[list]),
            block(&[joined], Transfer::Return, &[joined]),
        ];
        let (operation, operands) = (Operation::Head, vec![list.into()]);
        blocks[1].statements.push(Statement { result: head, operation, operands, site: Default::default() });
        Function { name: "sound".into(), blocks, variable_count: 3, ..Function::default() }
    }

    fn broken_rule(damage: impl FnOnce(&mut Vec<Block>)) -> &'static str {
        let (mut function, program) = (sound(), Program { functions: vec![sound()], ..Program::default() });
        damage(&mut function.blocks);
        verify(&function, &program).err().unwrap_or("none")
    }

    #[test]
    fn each_kind_of_damage_is_named() {
        let calls_itself = Transfer::TailCall(Callee::Known(FunctionId(0)));
        let rules = [
            broken_rule(|blocks| blocks[3].exit.transfer = calls_itself),
            broken_rule(|blocks| blocks[2].exit.transfer = Transfer::Jump(0)),
            broken_rule(|blocks| blocks[3].exit.operands[0] = Variable(1).into()),
            broken_rule(|blocks| blocks[1].statements[0].result = Variable(0)),
            broken_rule(|blocks| blocks[1].statements[0].result = Variable(3)),
            broken_rule(|blocks| blocks[1].statements[0].operation = Operation::Cut),
            broken_rule(|blocks| blocks[1].exit.transfer = Transfer::Jump(2)),
            broken_rule(|blocks| blocks[3].exit.transfer = Transfer::Jump(1)),
            broken_rule(|blocks| blocks[2].exit.operands.clear()),
            broken_rule(|blocks| blocks[3].exit.operands.clear()),
            broken_rule(|blocks| blocks[1].statements[0].operation = Operation::Unwrap),
            broken_rule(|blocks| blocks[3].exit = Exit { transfer: calls_itself, ..Exit::default() }),
        ];
        insta::assert_snapshot!(rules.join("\n"), @r"
        none
        an exit leads to a block after the first
        a variable is set before its uses
        a variable is set once
        every variable is counted
        choice points are dropped by a height
        an alternative has no other way in
        a loop is entered only at its head
        a block's parameters are given by each jump to it
        an exit has the operands that it needs
        bare Reals go where they are expected, and nowhere else
        an operation has the operands that it needs, and names what exists
        ");
    }

    #[test]
    fn a_function_is_printed_block_by_block() {
        insta::assert_snapshot!(sound(), @r"
        sound:
          b0(v0):
            choose b1 or b2
          b1():
            v1 = Head v0
            jump b3(v1)
          b2():
            jump b3(v0)
          b3(v2):
            return v2
        ");
    }
}
