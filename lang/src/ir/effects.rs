//! Which code can fork, fail or assign. Plain code then pays nothing for backtracking.

use rustc_hash::FxHashMap;

use super::{Callee, Function, Operand, Operation, Transfer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// It may end with a thread waiting.
    pub forks: bool,
    pub fails: bool,
    /// It may assign a box or change a hash table, which backtracking would have to undo.
    pub assigns: bool,
}

impl Effects {
    pub const NONE: Effects = Effects { forks: false, fails: false, assigns: false };
    pub const ANY: Effects = Effects { forks: true, fails: true, assigns: true };

    pub fn of(operation: Operation, functions: &[Function]) -> Effects {
        match operation {
            Operation::Call(Callee::Known(id)) => functions[id.index()].effects,
            Operation::Call(Callee::Closure) => Effects::ANY,
            Operation::EachMember | Operation::EachInRange | Operation::EachSuffix { .. } => {
                Effects { assigns: false, ..Effects::ANY }
            }
            Operation::Assign => Effects { assigns: true, ..Effects::NONE },
            Operation::Primitive(primitive) => {
                Effects { forks: false, fails: primitive.can_fail(), assigns: primitive.assigns() }
            }
            _ => Effects::NONE,
        }
    }

    fn or(self, other: Effects) -> Effects {
        Effects {
            forks: self.forks || other.forks,
            fails: self.fails || other.fails,
            assigns: self.assigns || other.assigns,
        }
    }
}

impl Default for Effects {
    fn default() -> Self {
        Effects::ANY
    }
}

/// The newest waiting thread, as far as one call of a function has made any.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiting {
    None,
    /// The alternative of the choice with this mark.
    Alternative(Operand),
    Unknown,
}

/// What may be waiting at the exit of each block of an arranged function.
pub fn waiting_at_exits(function: &Function, functions: &[Function]) -> Vec<Waiting> {
    let mut at_entry: Vec<Option<Waiting>> = vec![None; function.blocks.len()];
    let mut at_mark: FxHashMap<Operand, Waiting> = FxHashMap::default();
    let mut at_exit = Vec::with_capacity(function.blocks.len());
    // Back edges need no second pass: a loop is only made where a round leaves nothing waiting.
    for (id, block) in function.blocks.iter().enumerate() {
        let mut waiting = at_entry[id].unwrap_or(Waiting::None);
        for statement in &block.statements {
            waiting = match (statement.operation, &statement.operands[..]) {
                (Operation::Mark, _) => *at_mark.entry(statement.result.into()).or_insert(waiting),
                (Operation::Cut, [mark]) => at_mark[mark],
                (Operation::Disarm, [mark]) if waiting == Waiting::Alternative(*mark) => at_mark[mark],
                (operation, _)
                    if operation == Operation::Disarm || Effects::of(operation, functions).forks =>
                {
                    Waiting::Unknown
                }
                _ => waiting,
            };
        }
        at_exit.push(waiting);
        for next in block.exit.transfer.successors() {
            let arriving = match block.exit.transfer {
                Transfer::Choice { first, .. } if next == first => {
                    block.exit.operands.first().map_or(Waiting::Unknown, |&mark| Waiting::Alternative(mark))
                }
                _ => waiting,
            };
            at_entry[next] = Some(if at_entry[next].is_none_or(|it| it == arriving) {
                arriving
            } else {
                Waiting::Unknown
            });
        }
    }
    at_exit
}

/// The effects of calling an arranged function, given those recorded for the ones that it calls.
pub fn of_function(function: &Function, functions: &[Function]) -> Effects {
    let inside =
        function.statements().map(|it| Effects { forks: false, ..Effects::of(it.operation, functions) });
    let exits = function.blocks.iter().zip(waiting_at_exits(function, functions)).map(|(block, waiting)| {
        let leaving = Effects { forks: waiting != Waiting::None, ..Effects::NONE };
        match block.exit.transfer {
            Transfer::Return => leaving,
            Transfer::TailCall(callee) => leaving.or(Effects::of(Operation::Call(callee), functions)),
            Transfer::Fail => Effects { fails: !matches!(waiting, Waiting::Alternative(_)), ..Effects::NONE },
            _ => Effects::NONE,
        }
    });
    inside.chain(exits).fold(Effects::NONE, Effects::or)
}
