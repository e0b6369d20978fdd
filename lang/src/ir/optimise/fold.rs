//! Works out what is already known: constants, the parts of values just made, and loads, sums and
//! tests that every path has done before. The last is what makes a decision tree of a list of cases.

use rustc_hash::FxHashMap;

use super::Substitution;
use crate::ir::{Block, BlockId, Function, Operand, Operation, Primitive, Statement, Test, Transfer, graph};
use crate::value::{Heap, Kind, Value};

/// Needs an arranged function. True if it decided a branch.
pub fn fold(
    function: &mut Function,
    dominators: &[BlockId],
    constants: &Heap,
    globals: &FxHashMap<u32, Operand>,
) -> bool {
    let predecessors = graph::predecessors(function);
    let mut dominated_until: Vec<BlockId> = (0..dominators.len()).collect();
    for block in (1..dominators.len()).rev() {
        dominated_until[dominators[block]] = dominated_until[dominators[block]].max(dominated_until[block]);
    }
    let mut folder = Folder {
        constants,
        globals,
        substitution: Substitution::new(function),
        made: FxHashMap::default(),
        fronts: FxHashMap::default(),
        wrapped: FxHashMap::default(),
        facts: FxHashMap::default(),
        dominated_until,
        current: 0,
    };
    let mut decided = false;
    for (id, sources) in predecessors.iter().enumerate() {
        folder.current = id;
        if let &[source] = &sources[..]
            && let exit = &function.blocks[source].exit
            && let Transfer::Branch { test, yes, .. } = exit.transfer
        {
            folder.learn(Question::Test(test), &exit.operands, Value::boolean(id == yes).into());
        }
        decided |= folder.block(&mut function.blocks[id]);
    }
    decided
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Result(Operation),
    Test(Test),
}

struct Folder<'run> {
    constants: &'run Heap,
    /// The top-level values that are known.
    globals: &'run FxHashMap<u32, Operand>,
    substitution: Substitution,
    /// How each list cell, tuple, variant and closure was made.
    made: FxHashMap<Operand, (Operation, Vec<Operand>)>,
    /// The list and the tail from which each front was copied.
    fronts: FxHashMap<Operand, [Operand; 2]>,
    /// The bare Real that each `Wrap` was given.
    wrapped: FxHashMap<Operand, Operand>,
    /// Answers, each with the last block in which it holds.
    facts: FxHashMap<(Question, Operand, Option<Operand>), (Operand, BlockId)>,
    dominated_until: Vec<BlockId>,
    current: BlockId,
}

impl Folder<'_> {
    fn block(&mut self, block: &mut Block) -> bool {
        block.statements.retain_mut(|statement| {
            self.substitution.apply(&mut statement.operands);
            let known = self.statement(statement);
            known.inspect(|&known| self.substitution.set(statement.result, known)).is_none()
        });
        let exit = &mut block.exit;
        self.substitution.apply(&mut exit.operands);
        let Transfer::Branch { test, yes, no } = exit.transfer else { return false };
        let Some(truth) = self.test(test, &exit.operands) else { return false };
        exit.transfer = Transfer::Jump(if truth { yes } else { no });
        exit.operands.clear();
        true
    }

    /// The statement's result, if it is known.
    fn statement(&mut self, statement: &mut Statement) -> Option<Operand> {
        use Primitive::{Add, ArrayLength, Div, Index, Mod, Multiply, Negate, Power, Subtract};
        let (operation, operands) = (statement.operation, &statement.operands[..]);
        match (operation, operands) {
            (Operation::Unwrap, &[Operand::Constant(value)]) => {
                statement.operation = Operation::Real(self.constants.real(value)?.to_bits());
                statement.operands.clear();
                None
            }
            (Operation::Unwrap, [wrapped]) if let Some(&bare) = self.wrapped.get(wrapped) => Some(bare),
            (Operation::Wrap, &[bare]) => {
                self.wrapped.insert(statement.result.into(), bare);
                None
            }
            (Operation::Cons | Operation::Make(Kind::Tuple | Kind::Variant | Kind::Closure, _), _) => {
                self.made.insert(statement.result.into(), (operation, operands.to_vec()));
                None
            }
            (Operation::LoadGlobal(global), _) if let Some(&known) = self.globals.get(&global) => Some(known),
            (Operation::Head | Operation::Tail | Operation::Field(_) | Operation::LoadGlobal(_), _) => {
                let known = operands.first().and_then(|&whole| self.part(operation, whole));
                known.or_else(|| self.done_before(statement))
            }
            (Operation::Primitive(Primitive::Before), &[list, tail, Operand::Constant(Value::NIL)]) => {
                self.fronts.insert(statement.result.into(), [list, tail]);
                None
            }
            // The front that a pattern has split off need not be copied once to be named, and again to be joined.
            (Operation::Primitive(Primitive::Join), &[front, rest]) => {
                let &[list, tail] = self.fronts.get(&front)?;
                statement.operands = vec![list, tail, rest];
                statement.operation = Operation::Primitive(Primitive::Before);
                None
            }
            (
                Operation::Primitive(primitive @ (Add | Subtract | Multiply | Power)),
                &[Operand::Constant(left), Operand::Constant(right)],
            ) => {
                let (left, right) = (left.as_small()?, right.as_small()?);
                let result = match primitive {
                    Add => left.checked_add(right),
                    Subtract => left.checked_sub(right),
                    Power => left.checked_pow(right.try_into().ok()?),
                    _ => left.checked_mul(right),
                };
                Value::small(result?).map(Operand::Constant)
            }
            (
                Operation::OnReals(_)
                | Operation::Unwrap
                | Operation::Primitive(Add | Subtract | Multiply | Div | Mod | Negate | Index | ArrayLength),
                _,
            ) => self.done_before(statement),
            _ => None,
        }
    }

    /// The result of the same operation on the same operands, if every path has done it.
    fn done_before(&mut self, Statement { result, operation, operands, .. }: &Statement) -> Option<Operand> {
        let known = self.recall(Question::Result(*operation), operands);
        self.learn(Question::Result(*operation), operands, (*result).into());
        known
    }

    /// A load may be from the wrong kind of value, in code that a test will turn out never to reach.
    fn part(&self, load: Operation, whole: Operand) -> Option<Operand> {
        match (load, whole) {
            (Operation::Head, Operand::Constant(cell)) => {
                cell.is_cell().then(|| self.constants.head(cell).into())
            }
            (Operation::Tail, Operand::Constant(cell)) => {
                cell.is_cell().then(|| self.constants.tail(cell).into())
            }
            (Operation::Field(index), Operand::Constant(tuple))
                if self.constants.kind(tuple) == Some(Kind::Tuple) =>
            {
                self.constants.fields(tuple).get(index as usize).map(|&it| it.into())
            }
            _ => match (load, self.made.get(&whole)?) {
                (Operation::Head, (Operation::Cons, parts)) => Some(parts[0]),
                (Operation::Tail, (Operation::Cons, parts)) => Some(parts[1]),
                (Operation::Field(index), (Operation::Make(..), parts)) => parts.get(index as usize).copied(),
                _ => None,
            },
        }
    }

    fn test(&self, test: Test, operands: &[Operand]) -> Option<bool> {
        let is_flat = |operand: &Operand| operand.constant().is_some_and(|it| !it.is_pointer());
        match (test, operands) {
            (Test::Equal, [left, right])
                if is_flat(left) && right.constant().is_some()
                    || is_flat(right) && left.constant().is_some() =>
            {
                Some(left == right)
            }
            (Test::Equal, [left, right]) if self.made.contains_key(left) && is_flat(right) => Some(false),
            (Test::Less, [Operand::Constant(left), Operand::Constant(right)]) if left.both_small(*right) => {
                Some(left.signed() < right.signed())
            }
            (Test::IsVariant(_), [value]) if is_flat(value) => Some(false),
            (Test::IsVariant(number), [value]) if let Some((made, _)) = self.made.get(value) => {
                Some(*made == Operation::Make(Kind::Variant, number))
            }
            _ => self.recall(Question::Test(test), operands).map(|answer| answer == Value::TRUE.into()),
        }
    }

    fn learn(&mut self, question: Question, operands: &[Operand], answer: Operand) {
        if self.recall(question, operands).is_none() {
            self.facts.insert(key(question, operands), (answer, self.dominated_until[self.current]));
        }
    }

    fn recall(&self, question: Question, operands: &[Operand]) -> Option<Operand> {
        self.facts
            .get(&key(question, operands))
            .filter(|&&(_, until)| self.current <= until)
            .map(|&(answer, _)| answer)
    }
}

fn key(question: Question, operands: &[Operand]) -> (Question, Operand, Option<Operand>) {
    (question, operands.first().copied().unwrap_or(Value::UNIT.into()), operands.get(1).copied())
}
