//! Which code can fork, fail or assign. Plain code then pays nothing for backtracking.

use rustc_hash::FxHashMap;

use super::{Callee, Function, Operand, Operation, Transfer};
use crate::value::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
            Operation::Call(Callee::Closure(effects)) => effects,
            Operation::EachMember | Operation::EachInRange | Operation::EachSuffix { .. } => {
                Effects { assigns: false, ..Effects::ANY }
            }
            // The tracer must see the choice points as they are written, so none may move across a watch.
            Operation::Assign | Operation::Watch(_) => Effects { assigns: true, ..Effects::NONE },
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
    /// The alternative of the choice that was made at this height.
    Alternative(Operand),
    Unknown,
}

/// What may be waiting at the exit of each block of an arranged function.
pub fn waiting_at_exits(function: &Function, functions: &[Function]) -> Vec<Waiting> {
    follow_waiting(function, functions, |_| {})
}

/// For each statement and exit of an arranged function, in order, whether a thread may be waiting before it.
pub fn may_be_waiting(function: &Function, functions: &[Function]) -> Vec<bool> {
    let mut answers = Vec::new();
    follow_waiting(function, functions, |waiting| answers.push(waiting != Waiting::None));
    answers
}

fn follow_waiting(
    function: &Function,
    functions: &[Function],
    mut visit: impl FnMut(Waiting),
) -> Vec<Waiting> {
    let mut at_entry: Vec<Option<Waiting>> = vec![None; function.blocks.len()];
    let mut at_height: FxHashMap<Operand, Waiting> = FxHashMap::default();
    let mut at_exit = Vec::with_capacity(function.blocks.len());
    // Back edges need no second pass: a loop is only made where a round leaves nothing waiting.
    for (id, block) in function.blocks.iter().enumerate() {
        let mut waiting = at_entry[id].unwrap_or(Waiting::None);
        for statement in &block.statements {
            visit(waiting);
            waiting = match (statement.operation, &statement.operands[..]) {
                (Operation::Height, _) => *at_height.entry(statement.result.into()).or_insert(waiting),
                (Operation::Cut, [height]) => at_height[height],
                (Operation::Disarm, [height]) if waiting == Waiting::Alternative(*height) => {
                    at_height[height]
                }
                (operation, _)
                    if operation == Operation::Disarm || Effects::of(operation, functions).forks =>
                {
                    Waiting::Unknown
                }
                _ => waiting,
            };
        }
        visit(waiting);
        at_exit.push(waiting);
        for next in block.exit.transfer.successors() {
            let arriving = match block.exit.transfer {
                Transfer::Choice { first, .. } if next == first => block
                    .exit
                    .operands
                    .first()
                    .map_or(Waiting::Unknown, |&height| Waiting::Alternative(height)),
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

/// Records the effects of the functions in `order`, which has callees first but for cycles. It supposes
/// that they have none, and adds those that they turn out to have until no more do. A call of a closure gets the
/// effects of all the closures that the program makes.
pub fn estimate(functions: &mut [Function], order: &[usize]) {
    /// An effect goes against the order once in each sweep. A program that needs more keeps [`Effects::ANY`].
    const MOST_SWEEPS: usize = 10;
    let statements = order.iter().flat_map(|&id| functions[id].statements());
    let closures = Vec::from_iter(statements.filter_map(|statement| match statement.operation {
        Operation::Make(Kind::Closure, code) => Some(code as usize),
        _ => None,
    }));
    order.iter().for_each(|&id| functions[id].effects = Effects::NONE);
    for _ in 0..MOST_SWEEPS {
        let of_closures = closures.iter().map(|&id| functions[id].effects).fold(Effects::NONE, Effects::or);
        let mut has_changed = false;
        for &id in order {
            record_in_calls(&mut functions[id], of_closures);
            let found = of_function(&functions[id], functions).or(functions[id].effects);
            has_changed |= std::mem::replace(&mut functions[id].effects, found) != found;
        }
        if !has_changed {
            return;
        }
    }
    for &id in order {
        record_in_calls(&mut functions[id], Effects::ANY);
        functions[id].effects = Effects::ANY;
    }
}

fn record_in_calls(function: &mut Function, of_closures: Effects) {
    for block in &mut function.blocks {
        for statement in &mut block.statements {
            if let Operation::Call(Callee::Closure(effects)) = &mut statement.operation {
                *effects = of_closures;
            }
        }
        if let Transfer::TailCall(Callee::Closure(effects)) = &mut block.exit.transfer {
            *effects = of_closures;
        }
    }
}
