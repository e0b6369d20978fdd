//! The shape of a function's control flow. Nothing here recurses, since a function can be any length.

use super::{BlockId, Function};

/// Drops unreachable blocks, and numbers the rest so that only a loop's back edge goes to a block
/// that is not later, and the blocks that one dominates directly follow it.
///
/// Gives each block's immediate dominator.
pub fn arrange(function: &mut Function) -> Vec<BlockId> {
    let order = reverse_postorder(function);
    renumber(function, &order);
    let dominators = immediate_dominators(function);

    let mut sizes = vec![1; dominators.len()];
    (1..dominators.len()).rev().for_each(|block| sizes[dominators[block]] += sizes[block]);
    let mut places = vec![0; dominators.len()];
    let mut next_child_place = vec![1; dominators.len()];
    let mut order = vec![0; dominators.len()];
    for block in 1..dominators.len() {
        places[block] = next_child_place[dominators[block]];
        next_child_place[dominators[block]] += sizes[block];
        next_child_place[block] = places[block] + 1;
        order[places[block]] = block;
    }
    renumber(function, &order);
    order.iter().map(|&block| places[dominators[block]]).collect()
}

/// For each block, the blocks that lead to it, in order, once for each edge.
pub fn predecessors(function: &Function) -> Vec<Vec<BlockId>> {
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for (id, block) in function.blocks.iter().enumerate() {
        block.exit.transfer.successors().for_each(|next| predecessors[next].push(id));
    }
    predecessors
}

/// The nodes that `roots` lead to, each after those that it leads to, but for cycles.
pub fn postorder<Next: Iterator<Item = usize>>(
    node_count: usize,
    roots: impl IntoIterator<Item = usize>,
    successors: impl Fn(usize) -> Next,
) -> Vec<usize> {
    let mut seen = vec![false; node_count];
    let mut order = Vec::new();
    let mut path = Vec::new();
    for root in roots {
        if !std::mem::replace(&mut seen[root], true) {
            path.push((root, successors(root)));
        }
        while let Some((node, remaining)) = path.last_mut() {
            match remaining.next() {
                Some(next) if !std::mem::replace(&mut seen[next], true) => {
                    path.push((next, successors(next)))
                }
                Some(_) => {}
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    order
}

fn reverse_postorder(function: &Function) -> Vec<BlockId> {
    let mut order = postorder(function.blocks.len(), [0], |block| {
        function.blocks[block].exit.transfer.successors().rev()
    });
    order.reverse();
    order
}

fn renumber(function: &mut Function, order: &[BlockId]) {
    let mut places = vec![0; function.blocks.len()];
    order.iter().enumerate().for_each(|(place, &block)| places[block] = place);
    function.blocks = order.iter().map(|&block| std::mem::take(&mut function.blocks[block])).collect();
    for block in &mut function.blocks {
        block.exit.transfer.successors_mut().for_each(|next| *next = places[*next]);
    }
}

/// Needs blocks in reverse postorder. One pass is enough, because a loop is entered only at its head.
fn immediate_dominators(function: &Function) -> Vec<BlockId> {
    let mut dominators = vec![0; function.blocks.len()];
    for (block, predecessors) in predecessors(function).into_iter().enumerate().skip(1) {
        // Latest first, so that a long chain of tests with one way out is climbed only once.
        let forward = predecessors.into_iter().rev().filter(|&it| it < block);
        let common = forward.reduce(|mut one, mut other| {
            while one != other {
                if one > other { one = dominators[one] } else { other = dominators[other] }
            }
            one
        });
        dominators[block] = common.unwrap_or(0);
    }
    dominators
}
