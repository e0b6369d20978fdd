//! Turns an `each` whose thread is tested at once into a loop, which makes a choice point only for a
//! member that passes.
//!
//! ```text
//! x = each(a _upto_ b)            if b < a, fail
//! {test x}                        round(x = a):
//! rest                              if not test x:  if x < b, round(x + 1), else fail
//!                                   if x < b, leave a thread waiting at round(x + 1)
//!                                   rest
//! ```
//!
//! The tests may be any plain code: nothing that it does needs undoing, so a jump is as good as a failure.

use rustc_hash::FxHashSet;

use super::choices::{is_plain, only_fails};
use crate::ir::{
    Block, BlockId, Exit, Function, Operand, Operation, Primitive, SiteId, Statement, Test, Transfer,
    Variable, graph,
};
use crate::value::Value;

/// The most blocks of tests that follow one `each`.
const LARGEST_REGION: usize = 64;
/// Each try arranges the function again, so a long one gets only so many.
const MOST_TRIES: usize = 24;

/// True if it changed anything.
pub fn make_loops(function: &mut Function, functions: &[Function]) -> bool {
    let mut tried = FxHashSet::default();
    while tried.len() < MOST_TRIES
        && let Some(each) = split_at_next_each(function, &tried)
    {
        tried.insert(each);
        graph::arrange(function);
        let ends_with_each = |block: &Block| block.statements.last().is_some_and(|it| it.result == each);
        if let Some(before) = function.blocks.iter().position(ends_with_each)
            && let Some(tests) = tests_after(function, before + 1, functions)
        {
            Loop::start(function, before).leave_from(&tests, functions);
            graph::arrange(function);
        }
    }
    !tried.is_empty()
}

/// Ends a block after the first `each` that has not been tried, and gives that one's result.
fn split_at_next_each(function: &mut Function, tried: &FxHashSet<Variable>) -> Option<Variable> {
    let is_new_each = |it: &Statement| {
        matches!(it.operation, Operation::EachInRange | Operation::EachMember) && !tried.contains(&it.result)
    };
    let mut blocks = function.blocks.iter().enumerate();
    let (id, index) =
        blocks.find_map(|(id, block)| Some((id, block.statements.iter().position(is_new_each)?)))?;
    split(function, id, index + 1);
    Some(function.blocks[id].statements[index].result)
}

/// Moves a block's statements from `index` on, and its exit, to a new block to which it jumps.
fn split(function: &mut Function, id: BlockId, index: usize) -> BlockId {
    let block = &mut function.blocks[id];
    let (statements, exit) = (block.statements.split_off(index), std::mem::take(&mut block.exit));
    let site = exit.site;
    let rest = function.new_block(Block { parameters: Vec::new(), statements, exit });
    function.blocks[id].exit = Exit::jump(rest, Vec::new(), site);
    rest
}

/// The blocks that can only be reached from the start of `first` through plain code, if a thread can fail there.
fn tests_after(function: &Function, first: BlockId, functions: &[Function]) -> Option<Vec<BlockId>> {
    let predecessors = graph::predecessors(function);
    let is_all_plain =
        |id: BlockId| function.blocks[id].statements.iter().all(|it| is_plain(it.operation, functions));
    let branches = |id: BlockId| {
        matches!(function.blocks[id].exit.transfer, Transfer::Jump(_) | Transfer::Branch { .. })
    };
    let mut tests: Vec<BlockId> = (first..function.blocks.len()).take(LARGEST_REGION).collect();
    loop {
        let passing: FxHashSet<BlockId> =
            tests.iter().copied().filter(|&id| is_all_plain(id) && branches(id)).collect();
        let count = tests.len();
        tests.retain(|&id| id == first || predecessors[id].iter().all(|it| passing.contains(it)));
        if tests.len() == count {
            let fails = |&id: &BlockId| {
                let transfer = function.blocks[id].exit.transfer;
                is_all_plain(id) && transfer == Transfer::Fail
                    || passing.contains(&id)
                        && transfer.successors().any(|next| only_fails(&function.blocks[next]))
            };
            return tests.iter().any(fails).then_some(tests);
        }
    }
}

struct Loop<'run> {
    function: &'run mut Function,
    /// A test whose answer `wanted` says that there are more members, with its operands.
    more: (Test, [Operand; 2], bool),
    /// The block that starts the next round.
    next: BlockId,
    site: SiteId,
}

impl<'run> Loop<'run> {
    /// Makes the block after `before`, which ends with an `each`, the head of a loop over its members.
    fn start(function: &'run mut Function, before: BlockId) -> Self {
        let (head, each) = (before + 1, function.blocks[before].statements.pop().expect("it ends with one"));
        let Statement { result: member, site, .. } = each;
        let statement = |result, operation, operands: &[Operand]| Statement {
            result,
            operation,
            operands: operands.to_vec(),
            site,
        };
        let invariant = take_invariant(&mut function.blocks[head], member);
        let (later, mut next) = (function.new_variable(), Block::default());
        let (empty, more) = if let [first, last] = each.operands[..] {
            function.blocks[head].parameters.push(member);
            next.statements.push(statement(
                later,
                Operation::Primitive(Primitive::Add),
                &[member.into(), Value::index(1).into()],
            ));
            ((Test::Less, [last, first]), (Test::Less, [member.into(), last], true))
        } else {
            let list = function.new_variable();
            let parts = [(member, Operation::Head), (later, Operation::Tail)];
            function.blocks[head].parameters.push(list);
            function.blocks[head]
                .statements
                .splice(0..0, parts.map(|(part, load)| statement(part, load, &[list.into()])));
            let nil = Value::NIL.into();
            ((Test::Equal, [each.operands[0], nil]), (Test::Equal, [later.into(), nil], false))
        };
        let next = function.new_block(Block { exit: Exit::jump(head, vec![later.into()], site), ..next });
        let exit = Exit::jump(head, vec![each.operands[0]], site);
        let no = function.new_block(Block { parameters: Vec::new(), statements: invariant, exit });
        let yes = function.new_block(Block { exit: Exit { site, ..Exit::default() }, ..Block::default() });
        function.blocks[before].exit =
            Exit { transfer: Transfer::Branch { test: empty.0, yes, no }, operands: empty.1.to_vec(), site };
        Self { function, more, next, site }
    }

    /// Sends each failure among `tests` to the next round, and leaves a thread waiting at each other way out.
    fn leave_from(mut self, tests: &[BlockId], functions: &[Function]) {
        for &id in tests {
            let block = &self.function.blocks[id];
            let end = block.statements.len();
            match (
                block.statements.iter().position(|it| !is_plain(it.operation, functions)),
                block.exit.transfer,
            ) {
                // It would drop the waiting thread at once.
                (Some(index), _) if block.statements[index].operation == Operation::Cut => {}
                (Some(index), _) => self.leave(id, index),
                (None, Transfer::Fault(_)) => {}
                (None, Transfer::Jump(target)) if tests.contains(&target) => {}
                (None, Transfer::Branch { test, yes, no }) => {
                    let [yes, no] =
                        [yes, no].map(|to| if tests.contains(&to) { to } else { self.way_out_to(to) });
                    self.function.blocks[id].exit.transfer = Transfer::Branch { test, yes, no };
                }
                (None, _) => self.leave(id, end),
            }
        }
    }

    fn way_out_to(&mut self, target: BlockId) -> BlockId {
        let block = &self.function.blocks[target];
        let exit =
            if only_fails(block) { block.exit.clone() } else { Exit::jump(target, Vec::new(), self.site) };
        let way = self.function.new_block(Block { exit, ..Block::default() });
        self.leave(way, 0);
        way
    }

    /// The thread leaves the tests at statement `index` of block `id`. For the last member it just goes on.
    fn leave(&mut self, id: BlockId, index: usize) {
        let (rest, site) = (split(self.function, id, index), self.site);
        let if_more = if only_fails(&self.function.blocks[rest]) {
            self.next
        } else {
            let alternative = self
                .function
                .new_block(Block { exit: Exit::jump(self.next, Vec::new(), site), ..Block::default() });
            let exit =
                Exit { transfer: Transfer::Choice { first: rest, alternative }, operands: Vec::new(), site };
            self.function.new_block(Block { exit, ..Block::default() })
        };
        let (test, operands, wanted) = self.more;
        let (yes, no) = if wanted { (if_more, rest) } else { (rest, if_more) };
        self.function.blocks[id].exit =
            Exit { transfer: Transfer::Branch { test, yes, no }, operands: operands.to_vec(), site };
    }
}

/// Takes the statements out of `head` that cannot fault, and give the same in every round.
fn take_invariant(head: &mut Block, member: Variable) -> Vec<Statement> {
    let mut varying = FxHashSet::from_iter([Operand::from(member)]);
    let is_invariant = |statement: &mut Statement| {
        use Primitive::{Add, ArrayLength, Multiply, Subtract};
        let is_safe = matches!(
            statement.operation,
            Operation::Field(_) | Operation::Primitive(Add | Subtract | Multiply | ArrayLength)
        );
        let is_invariant = is_safe && !statement.operands.iter().any(|it| varying.contains(it));
        varying.extend((!is_invariant).then_some(Operand::from(statement.result)));
        is_invariant
    };
    head.statements.extract_if(.., is_invariant).collect()
}
