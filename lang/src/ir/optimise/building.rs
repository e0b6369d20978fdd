//! Turns a function that puts members in front of a call of itself into a loop that builds the list from the front.
//!
//! ```text
//! map f []        = []                     start = last = a cell with no tail yet
//! map f (x :: xs) = f x :: map f xs        for each x: last's tail, and then last, becomes a cell with f x
//!                                          last's tail becomes [], and start's tail is the result
//! ```
//!
//! A long list then takes no stack. It is only right for a function that does not fork, since a second thread would
//! change the first one's cells. It is only done in the library, since a message lists the user's own calls.

use crate::ir::{Block, Callee, Exit, Function, FunctionId, Operand, Operation, SiteId, Statement, Transfer};
use crate::value::Value;

/// True if it changed anything. `function` must not fork.
pub fn make_loop(id: FunctionId, function: &mut Function) -> bool {
    let own = Callee::Known(id);
    // A tail call of another function would have to return here, and so take space.
    let calls_other =
        |block: &Block| matches!(block.exit.transfer, Transfer::TailCall(callee) if callee != own);
    if !function.blocks.iter().any(|it| cells_before_call(it, own).is_some())
        || function.blocks.iter().any(calls_other)
    {
        return false;
    }
    let (head, nil) = (function.blocks.len(), Operand::from(Value::NIL));
    let [start, last] = [(); 2].map(|()| function.new_variable());
    for id in 0..head {
        let mut block = std::mem::take(&mut function.blocks[id]);
        let (mut last, site) = (Operand::from(last), block.exit.site);
        if let Some(count) = cells_before_call(&block, own) {
            let cells = block.statements.split_off(block.statements.len() - count);
            let call = block.statements.pop().expect("the call comes before the cells");
            for Statement { operands, site, .. } in cells.into_iter().rev() {
                let cell = add(function, &mut block, Operation::Cons, &[operands[0], nil], site);
                add(
                    function,
                    &mut block,
                    Operation::SetTail,
                    &[std::mem::replace(&mut last, cell), cell],
                    site,
                );
            }
            block.exit = Exit::jump(head, [call.operands, vec![last]].concat(), call.site);
        } else if block.exit.transfer == Transfer::TailCall(own) {
            block.exit.transfer = Transfer::Jump(head);
            block.exit.operands.push(last);
        } else if block.exit.transfer == Transfer::Return {
            let rest = block.exit.operands[0];
            add(function, &mut block, Operation::SetTail, &[last, rest], site);
            block.exit.operands[0] = add(function, &mut block, Operation::LatestTail, &[start.into()], site);
        }
        function.blocks[id] = block;
    }

    let mut first_round = std::mem::take(&mut function.blocks[0]);
    let (parameters, site) = (
        Vec::from_iter(first_round.parameters.iter().map(|_| function.new_variable())),
        first_round.exit.site,
    );
    first_round.parameters.push(last);
    function.new_block(first_round);
    let exit = Exit::jump(head, parameters.iter().chain([&start]).map(|&it| it.into()).collect(), site);
    let statements =
        vec![Statement { result: start, operation: Operation::Cons, operands: vec![nil; 2], site }];
    function.blocks[0] = Block { parameters, statements, exit };
    true
}

/// How many cells the block puts in front of a call of `own`, if it ends by returning that list.
fn cells_before_call(block: &Block, own: Callee) -> Option<usize> {
    let mut list = *block.exit.operands.first().filter(|_| block.exit.transfer == Transfer::Return)?;
    for (count, statement) in block.statements.iter().rev().enumerate() {
        match (statement.operation, &statement.operands[..]) {
            _ if list != statement.result.into() => return None,
            (Operation::Cons, &[_, tail]) => list = tail,
            (Operation::Call(callee), _) if callee == own && count > 0 => {
                // A member cannot be made from what is not there yet.
                let later = &block.statements[block.statements.len() - count - 1..];
                let is_later = |member: Operand| later.iter().any(|it| member == it.result.into());
                return later[1..].iter().all(|cell| !is_later(cell.operands[0])).then_some(count);
            }
            _ => return None,
        }
    }
    None
}

fn add(
    function: &mut Function,
    block: &mut Block,
    operation: Operation,
    operands: &[Operand],
    site: SiteId,
) -> Operand {
    let result = function.new_variable();
    block.statements.push(Statement { result, operation, operands: operands.to_vec(), site });
    result.into()
}
