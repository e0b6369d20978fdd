//! Counts through a list instead of making it, where all that happens to the list is that code goes along it.
//!
//! ```text
//! xs = upto(a, b)                       round(i = a):
//! round(rest = xs):                       if b < i, done
//!   if rest == [], done                   use i
//!   use head rest                         round(i + 1)
//!   round(tail rest)
//! ```
//!
//! That is what is left of `map f (1 _upto_ n)` or `someSatisfy p (row i m)`, once they have been inlined.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Substitution;
use crate::ir::{Function, Operand, Operation, Primitive, Statement, Test, Transfer, Variable};
use crate::value::Value;

/// A list of evenly spaced Integers, or of the fields of a grid that have those numbers.
#[derive(Clone, Copy)]
struct Range {
    first: Operand,
    last: Operand,
    stride: Operand,
    descends: bool,
    grid: Option<Operand>,
}

/// True if it changed anything.
pub fn count_instead(function: &mut Function) -> bool {
    let ranges = Vec::from_iter(function.statements().filter_map(|it| Some((it.result, range_made_by(it)?))));
    if ranges.is_empty() {
        return false;
    }
    let flow = Flow::of(function);
    let mut counters: FxHashMap<Operand, Range> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    for (list, range) in ranges {
        counters.extend(flow.tails(list, &mut seen).into_iter().flatten().map(|tail| (tail.into(), range)));
    }

    let mut substitution = Substitution::new(function);
    for block in &mut function.blocks {
        block.statements.retain_mut(|statement| {
            let same = rewrite(statement, &counters);
            same.inspect(|&same| substitution.set(statement.result, same)).is_none()
        });
        let exit = &mut block.exit;
        if let Transfer::Branch { yes, no, .. } = exit.transfer
            && let Some(range) = counters.get(&exit.operands[0])
        {
            exit.transfer = Transfer::Branch { test: Test::Less, yes, no };
            exit.operands = if range.descends {
                vec![exit.operands[0], range.last]
            } else {
                vec![range.last, exit.operands[0]]
            };
        }
    }
    substitution.apply(function.blocks.iter_mut().flat_map(|block| block.operands_mut()));
    !counters.is_empty()
}

fn range_made_by(statement: &Statement) -> Option<Range> {
    let one = Value::index(1).into();
    Some(match (statement.operation, &statement.operands[..]) {
        (Operation::Primitive(maker @ (Primitive::Upto | Primitive::Downto)), &[first, last]) => {
            Range { first, last, stride: one, descends: maker == Primitive::Downto, grid: None }
        }
        (Operation::Primitive(Primitive::Fields), &[grid, first, last, stride]) => {
            Range { first, last, stride, descends: false, grid: Some(grid) }
        }
        _ => return None,
    })
}

/// Makes a statement work on a counter, or gives what it then is the same as.
fn rewrite(statement: &mut Statement, counters: &FxHashMap<Operand, Range>) -> Option<Operand> {
    if range_made_by(statement).is_some() {
        return counters.get(&statement.result.into()).map(|range| range.first);
    }
    let counter = *statement.operands.first()?;
    let (primitive, operands) = match (statement.operation, counters.get(&counter)?) {
        (Operation::Head, Range { grid: None, .. }) => return Some(counter),
        (Operation::Head, &Range { grid: Some(grid), .. }) => (Primitive::Index, [grid, counter]),
        (_, &Range { descends: true, stride, .. }) => (Primitive::Subtract, [counter, stride]),
        (_, &Range { stride, .. }) => (Primitive::Add, [counter, stride]),
    };
    (statement.operation, statement.operands) = (Operation::Primitive(primitive), operands.to_vec());
    None
}

/// Where lists go.
#[derive(Default)]
struct Flow {
    /// For each variable, its tails and the parameters that it is passed to.
    leads_to: FxHashMap<Variable, Vec<Variable>>,
    /// For each parameter, what it is given.
    given: FxHashMap<Variable, Vec<Operand>>,
    /// The variables that are needed as they are.
    are_needed: FxHashSet<Variable>,
}

impl Flow {
    fn of(function: &Function) -> Self {
        let mut flow = Flow::default();
        let variables = |operands: &[Operand]| Vec::from_iter(operands.iter().filter_map(|it| it.variable()));
        for block in &function.blocks {
            for Statement { result, operation, operands, .. } in &block.statements {
                match (operation, operands.first()) {
                    (Operation::Head, _) => {}
                    (Operation::Tail, Some(&Operand::Variable(list))) => {
                        flow.leads_to.entry(list).or_default().push(*result)
                    }
                    _ => flow.are_needed.extend(variables(operands)),
                }
            }
            match (block.exit.transfer, &block.exit.operands[..]) {
                (Transfer::Branch { test: Test::Equal, .. }, [_, Operand::Constant(Value::NIL)]) => {}
                (Transfer::Jump(target), operands) => {
                    for (&operand, &parameter) in operands.iter().zip(&function.blocks[target].parameters) {
                        flow.given.entry(parameter).or_default().push(operand);
                        operand
                            .variable()
                            .into_iter()
                            .for_each(|it| flow.leads_to.entry(it).or_default().push(parameter));
                    }
                }
                (_, operands) => flow.are_needed.extend(variables(operands)),
            }
        }
        flow
    }

    /// The list and all the variables that hold its tails, if none holds anything else or is needed as a list. `seen`
    /// has the variables that other lists have led to.
    fn tails(&self, list: Variable, seen: &mut FxHashSet<Variable>) -> Option<FxHashSet<Variable>> {
        let (mut tails, mut waiting) = (FxHashSet::default(), vec![list]);
        while let Some(tail) = waiting.pop() {
            if tails.insert(tail) {
                if !seen.insert(tail) || self.are_needed.contains(&tail) {
                    return None;
                }
                waiting.extend(self.leads_to.get(&tail).into_iter().flatten());
            }
        }
        let mut sources = tails.iter().filter_map(|it| self.given.get(it)).flatten();
        sources.all(|it| it.variable().is_some_and(|it| tails.contains(&it))).then_some(tails)
    }
}
