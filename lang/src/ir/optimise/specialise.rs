//! Makes calls of closures direct where it is known whose closure it is, so that they can be inlined.
//!
//! A function such as `map` gets a copy for each lambda that it is called with. The closure is
//! still passed, for the values that it captured.

use rustc_hash::FxHashMap;

use super::Optimiser;
use crate::ir::{Callee, Function, FunctionId, Operand, Operation, Transfer};
use crate::value::Kind;

/// The largest function that is copied.
const LARGEST: usize = 200;
/// How many copies may be in the making at once. A function can wrap its closure at every call.
const DEEPEST: usize = 4;

/// The parameter at `index` is a closure of `code`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KnownClosure {
    index: usize,
    code: FunctionId,
}

impl Optimiser<'_> {
    /// True if it changed a call.
    pub(super) fn specialise(&mut self, function: &mut Function, known: &[KnownClosure]) -> bool {
        let parameters = known.iter().map(|it| (function.blocks[0].parameters[it.index].into(), it.code));
        let made = function.statements().filter_map(|statement| match statement.operation {
            Operation::Make(Kind::Closure, code) => Some((statement.result.into(), FunctionId(code))),
            _ => None,
        });
        let closures: FxHashMap<Operand, FunctionId> = parameters.chain(made).collect();
        let mut changed = false;
        let mut improve = |callee: &mut Callee, operands: &[Operand]| {
            let better = match *callee {
                Callee::Closure(_) => closures.get(&operands[0]).copied(),
                Callee::Known(id) => {
                    let known = operands
                        .iter()
                        .enumerate()
                        .filter_map(|(index, it)| Some(KnownClosure { index, code: *closures.get(it)? }));
                    self.copy_for(id, known.collect())
                }
            };
            changed |= better.map(|id| *callee = Callee::Known(id)).is_some();
        };
        for block in &mut function.blocks {
            for statement in &mut block.statements {
                if let Operation::Call(callee) = &mut statement.operation {
                    improve(callee, &statement.operands);
                }
            }
            if let Transfer::TailCall(callee) = &mut block.exit.transfer {
                improve(callee, &block.exit.operands);
            }
        }
        changed
    }

    fn copy_for(&mut self, original: FunctionId, known: Vec<KnownClosure>) -> Option<FunctionId> {
        let function = &self.program.functions[original.index()];
        if known.is_empty() || !self.is_finished[original.index()] || function.blocks.len() > LARGEST {
            return None;
        }
        if let Some(&copy) = self.copies.get(&(original, known.clone())) {
            return Some(copy);
        }
        // This bound keeps the program's growth linear.
        let has_room = self.copies.len() < 2 * self.original_count + 64;
        let is_copy = original.index() >= self.original_count;
        if !has_room
            || is_copy
            || self.depth == DEEPEST
            || function.size() > LARGEST.min(self.growth_left)
            || !known.iter().any(|it| passes_to_call(function, it.index))
        {
            return None;
        }
        self.growth_left -= function.size();
        let copy = FunctionId(self.program.functions.len() as u32);
        self.program.functions.push(function.clone());
        self.is_finished.push(false);
        self.references.push(1);
        self.copies.insert((original, known.clone()), copy);
        self.depth += 1;
        self.function(copy, &known);
        self.depth -= 1;
        Some(copy)
    }
}

/// Whether the parameter at `index` is called, or given to something that may call it.
fn passes_to_call(function: &Function, index: usize) -> bool {
    let parameter = function.blocks[0].parameters[index].into();
    let calls =
        function.statements().filter(|it| matches!(it.operation, Operation::Call(_))).map(|it| &it.operands);
    let exits = function.blocks.iter().map(|block| &block.exit);
    let tail_calls = exits.filter(|it| matches!(it.transfer, Transfer::TailCall(_))).map(|it| &it.operands);
    calls.chain(tail_calls).any(|operands| operands.contains(&parameter))
}
