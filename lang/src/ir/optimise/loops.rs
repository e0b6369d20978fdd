//! Turns a function's tail call of itself into a jump, where the call has left no thread waiting.
//!
//! With a thread waiting the frame must stay as it is, so the next round needs one of its own.

use crate::ir::effects::{Waiting, waiting_at_exits};
use crate::ir::{Block, Callee, Exit, Function, FunctionId, Operand, Transfer};

/// Needs an arranged function. True if it changed anything.
pub fn make(id: FunctionId, function: &mut Function, functions: &[Function]) -> bool {
    let head = function.blocks.len();
    let waiting = waiting_at_exits(function, functions);
    let mut changed = false;
    for (block, waiting) in function.blocks.iter_mut().zip(waiting) {
        if block.exit.transfer == Transfer::TailCall(Callee::Known(id)) && waiting == Waiting::None {
            block.exit.transfer = Transfer::Jump(head);
            changed = true;
        }
    }
    if changed {
        let parameters: Vec<_> =
            (0..function.blocks[0].parameters.len()).map(|_| function.new_variable()).collect();
        let operands = parameters.iter().map(|&it| Operand::Variable(it)).collect();
        let exit = Exit::jump(head, operands, function.blocks[0].exit.site);
        let old_start =
            std::mem::replace(&mut function.blocks[0], Block { parameters, statements: Vec::new(), exit });
        function.new_block(old_start);
    }
    changed
}
