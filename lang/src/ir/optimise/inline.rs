//! Puts the code of small functions, and of those called from one place, where they are called.

use super::Optimiser;
use crate::ir::{
    Block, BlockId, Callee, Exit, Function, FunctionId, Operand, Operation, SiteId, Statement, Transfer,
    Variable,
};

/// As [`Function::size`] counts.
const SMALL: usize = 60;
const LARGEST_AFTER_UNROLLING: usize = 40;
const LARGEST_UNROLLED: usize = 20;
const LARGEST_CALLED_ONCE: usize = 400;
/// A function that has grown to this size takes in no more.
const FULL: usize = 2000;

/// Where an inlined call goes on, unless it is in tail position.
#[derive(Clone, Copy)]
struct Continuation {
    block: BlockId,
    call: SiteId,
}

impl Optimiser<'_> {
    /// True if it inlined anything.
    pub(super) fn inline(&mut self, function: &mut Function) -> bool {
        self.inline_those(function, Self::inlined_size)
    }

    /// Inlines a small recursive function into itself, which spares most of its calls. True if it did.
    pub(super) fn unroll(&mut self, id: FunctionId, function: &mut Function) -> bool {
        // A function that calls a closure is copied for each, and would multiply that.
        let calls_closure =
            function.statements().any(|it| matches!(it.operation, Operation::Call(Callee::Closure(_))));
        let (size, effects) = (function.size(), self.program.functions[id.index()].effects);
        if size > LARGEST_UNROLLED
            || calls_closure
            || effects.forks
            || function.references().all(|it| it != id)
        {
            return false;
        }
        self.program.functions[id.index()] = Function { effects, ..function.clone() };
        let mut has_grown = false;
        while function.size() <= LARGEST_AFTER_UNROLLING
            && self.inline_those(function, |_, callee| (callee == id).then_some(size))
        {
            has_grown = true;
        }
        has_grown
    }

    /// `size_of` gives the size of each callee that is to be inlined.
    fn inline_those(
        &mut self,
        function: &mut Function,
        size_of: impl Fn(&Self, FunctionId) -> Option<usize>,
    ) -> bool {
        let size = function.size();
        let allowed = FULL.saturating_sub(size).min(self.growth_left);
        let mut room = allowed;
        let mut fits = |this: &Self, callee| {
            size_of(this, callee).and_then(|size| room.checked_sub(size)).map(|left| room = left).is_some()
        };
        let block_count = function.blocks.len();
        for id in 0..block_count {
            let Block { statements, exit, .. } = &mut function.blocks[id];
            let (statements, exit) = (std::mem::take(statements), std::mem::take(exit));
            let mut current = id;
            for statement in statements {
                match statement.operation {
                    Operation::Call(Callee::Known(callee)) if fits(self, callee) => {
                        let block = function
                            .new_block(Block { parameters: vec![statement.result], ..Block::default() });
                        let start =
                            self.copy(callee, function, Some(Continuation { block, call: statement.site }));
                        function.blocks[current].exit = Exit {
                            transfer: Transfer::Jump(start),
                            operands: statement.operands,
                            site: statement.site,
                        };
                        current = block;
                    }
                    _ => function.blocks[current].statements.push(statement),
                }
            }
            function.blocks[current].exit = match exit.transfer {
                Transfer::TailCall(Callee::Known(callee)) if fits(self, callee) => {
                    Exit { transfer: Transfer::Jump(self.copy(callee, function, None)), ..exit }
                }
                _ => exit,
            };
        }
        self.growth_left -= allowed - room;
        function.blocks.len() > block_count
    }

    /// The size of `id`, if it is worth inlining.
    fn inlined_size(&self, id: FunctionId) -> Option<usize> {
        let function = &self.program.functions[id.index()];
        let largest = if self.references[id.index()] == 1 { LARGEST_CALLED_ONCE } else { SMALL };
        if !self.is_finished[id.index()] || function.blocks.len() > largest {
            return None;
        }
        Some(function.size()).filter(|&size| size <= largest && function.references().all(|it| it != id))
    }

    /// Adds the blocks of `callee` to `function`, and gives the first.
    fn copy(
        &mut self,
        callee: FunctionId,
        function: &mut Function,
        continuation: Option<Continuation>,
    ) -> BlockId {
        let callee = &self.program.functions[callee.index()];
        let (first_block, first_variable) = (function.blocks.len(), function.variable_count);
        function.variable_count += callee.variable_count;
        for mut block in callee.blocks.iter().cloned() {
            block.rename(|variable| Variable(variable.0 + first_variable));
            block.exit.transfer.successors_mut().for_each(|next| *next += first_block);

            if let Some(Continuation { block: after, call }) = continuation {
                let sites = block
                    .statements
                    .iter_mut()
                    .map(|statement| &mut statement.site)
                    .chain([&mut block.exit.site]);
                sites.for_each(|site| *site = self.program.data.sites.inlined(*site, call));
                if let Transfer::TailCall(next) = block.exit.transfer {
                    let result = function.new_variable();
                    let operands =
                        std::mem::replace(&mut block.exit.operands, vec![Operand::Variable(result)]);
                    // A tail call shows in no list of calls, so this one must not either.
                    block.statements.push(Statement {
                        result,
                        operation: Operation::Call(next),
                        operands,
                        site: call,
                    });
                }
                if let Transfer::Return | Transfer::TailCall(_) = block.exit.transfer {
                    block.exit.transfer = Transfer::Jump(after);
                }
            }
            function.blocks.push(block);
        }
        first_block
    }
}
