//! Gives each variable a slot of the frame, by a linear scan.
//!
//! Blocks are laid out so that those which a block dominates follow it directly. A variable is
//! therefore set at every moment between its definition and its last use, and one interval tells
//! the allocator all that it needs.
//!
//! Failure can bring back any moment at which a thread forked. So a slot that is in use across a
//! fork is never given to another variable.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::Slot;
use crate::ir::effects::Effects;
use crate::ir::{Block, Function, Operand, Operation, Primitive, Transfer, Variable};

/// The moments at which a slot holds a value that may be read again, both included.
///
/// Moment `2n` is just before the function's `n`th statement or exit. Moment `2n + 1` is during it:
/// while its callee runs, or its choice point waits.
#[derive(Clone, Copy, Debug)]
pub struct Lifetime {
    pub slot: Slot,
    pub start: u32,
    pub end: u32,
    /// Whether it holds a bare Real, which is nothing to the collector.
    pub is_bare: bool,
}

pub struct Allocation {
    /// By variable. One that is never read ends before it starts.
    pub lifetimes: Vec<Lifetime>,
    /// The first slot that no variable has.
    pub first_spare: Slot,
}

/// Needs an arranged function.
pub fn allocate(function: &Function, functions: &[Function]) -> Allocation {
    let timeline = Timeline::of(function, functions);
    let mut lifetimes = timeline.lifetimes;
    let mut free: BTreeSet<Slot> = BTreeSet::new();
    let mut in_use: BinaryHeap<Reverse<(u32, Slot)>> = BinaryHeap::new();
    let mut first_spare = 1;
    for variable in timeline.definitions {
        let Lifetime { start, end, .. } = lifetimes[variable.index()];
        while let Some(&Reverse((_, slot))) = in_use.peek().filter(|Reverse((end, _))| *end < start) {
            in_use.pop();
            free.insert(slot);
        }
        let liked = timeline.partners[variable.index()].map(|partner| lifetimes[partner.index()].slot);
        let slot =
            liked.and_then(|slot| free.take(&slot)).or_else(|| free.pop_first()).unwrap_or_else(|| {
                first_spare += 1;
                first_spare - 1
            });
        lifetimes[variable.index()].slot = slot;
        let next_fork = timeline.forks.get(timeline.forks.partition_point(|&fork| fork < start));
        if next_fork.is_none_or(|&fork| fork > end) {
            in_use.push(Reverse((end.max(start), slot)));
        }
    }
    function.blocks.iter().for_each(|block| work_out_in_place(block, function, &mut lifetimes));
    Allocation { lifetimes, first_spare }
}

/// Where a block ends by adding to a loop's counter, the sum goes straight to the counter's slot.
fn work_out_in_place(
    Block { statements, exit, .. }: &Block,
    function: &Function,
    lifetimes: &mut [Lifetime],
) {
    let (Transfer::Jump(target), Some(last)) = (exit.transfer, statements.last()) else { return };
    let Lifetime { start, end, .. } = lifetimes[last.result.index()];
    let Some(place) = exit.operands.iter().position(|&it| it == last.result.into()) else { return };
    let counter = lifetimes[function.blocks[target].parameters[place].index()];
    let is_in_the_way = |(at, operand): (usize, &Operand)| {
        at != place
            && operand
                .variable()
                .is_some_and(|it| it == last.result || lifetimes[it.index()].slot == counter.slot)
    };
    if matches!(last.operation, Operation::Primitive(Primitive::Add | Primitive::Subtract))
        && start == end
        && counter.start < start
        && counter.start <= counter.end
        && !exit.operands.iter().enumerate().any(is_in_the_way)
    {
        lifetimes[last.result.index()].slot = counter.slot;
    }
}

struct Timeline {
    lifetimes: Vec<Lifetime>,
    /// Variables in the order of their starts.
    definitions: Vec<Variable>,
    /// For each variable, an earlier one that a jump moves it to or from. Sharing a slot saves the move.
    partners: Vec<Option<Variable>>,
    /// The moments at which a thread may be left waiting.
    forks: Vec<u32>,
    /// The first and last moments of the loops around the current moment, outermost first.
    loops: Vec<(u32, u32)>,
}

impl Timeline {
    fn of(function: &Function, functions: &[Function]) -> Self {
        let count = function.variable_count as usize;
        let mut timeline = Timeline {
            lifetimes: function
                .bare_variables()
                .into_iter()
                .map(|is_bare| Lifetime { slot: 0, start: u32::MAX, end: 0, is_bare })
                .collect(),
            definitions: Vec::new(),
            partners: vec![None; count],
            forks: Vec::new(),
            loops: Vec::new(),
        };
        // Counting from 2 lets an end of 0 mean "never read".
        let mut now = 2;
        for (block, loop_end) in function.blocks.iter().zip(loop_ends(function)) {
            while timeline.loops.pop_if(|(_, end)| *end < now).is_some() {}
            timeline.loops.extend(loop_end.map(|end| (now, end)));
            block.parameters.iter().for_each(|&parameter| timeline.define(parameter, now));
            for statement in &block.statements {
                timeline.read(&statement.operands, now);
                if Effects::of(statement.operation, functions).forks {
                    timeline.forks.push(now + 1);
                }
                now += 2;
                timeline.define(statement.result, now);
            }
            match block.exit.transfer {
                Transfer::Choice { .. } => timeline.forks.push(now + 1),
                _ => timeline.read(&block.exit.operands, now),
            }
            if let Transfer::Jump(target) = block.exit.transfer {
                let moves = block.exit.operands.iter().zip(&function.blocks[target].parameters);
                moves
                    .filter_map(|(from, &to)| Some((from.variable()?, to)))
                    .for_each(|(from, to)| timeline.pair(from, to));
            }
            now += 2;
        }
        timeline
    }

    fn define(&mut self, variable: Variable, now: u32) {
        self.lifetimes[variable.index()].start = now;
        self.definitions.push(variable);
    }

    fn read(&mut self, operands: &[Operand], now: u32) {
        for variable in operands.iter().filter_map(|operand| operand.variable()) {
            let lifetime = &mut self.lifetimes[variable.index()];
            // What is read in a loop and made outside it must last for every round.
            let outermost = self.loops.get(self.loops.partition_point(|&(start, _)| start <= lifetime.start));
            lifetime.end = lifetime.end.max(outermost.map_or(now, |&(_, end)| end));
        }
    }

    fn pair(&mut self, from: Variable, to: Variable) {
        let is_backward = self.lifetimes[to.index()].start < self.lifetimes[from.index()].start;
        let (earlier, later) = if is_backward { (to, from) } else { (from, to) };
        self.partners[later.index()].get_or_insert(earlier);
    }
}

/// For each block that heads a loop, the last moment of that loop and of any that starts inside it.
fn loop_ends(function: &Function) -> Vec<Option<u32>> {
    let mut last_blocks: Vec<Option<usize>> = vec![None; function.blocks.len()];
    let mut end_moments = Vec::with_capacity(function.blocks.len());
    let mut now = 2;
    for (id, block) in function.blocks.iter().enumerate() {
        now += 2 * (block.statements.len() as u32 + 1);
        end_moments.push(now - 1);
        block
            .exit
            .transfer
            .successors()
            .filter(|&next| next <= id)
            .for_each(|head| last_blocks[head] = Some(id));
    }
    let mut later_loops: Vec<(usize, usize)> = Vec::new();
    for (head, last) in last_blocks.iter_mut().enumerate().rev() {
        let Some(last) = last else { continue };
        while let Some((_, inner_last)) = later_loops.pop_if(|(inner_head, _)| inner_head <= last) {
            *last = inner_last.max(*last);
        }
        later_loops.push((head, *last));
    }
    last_blocks.into_iter().map(|last| Some(end_moments[last?])).collect()
}
