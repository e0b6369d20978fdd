//! Picks the nodes of a large search that its page keeps: how it starts, the ways to the first and the last threads
//! with each ending, and its largest parts. Whatever else lies side by side becomes one node, with the same totals.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::node::{Kind, Node, size_of_subtree};

/// How many nodes in a hundred go to the start of the search, to the ways to its endings, and to the other choices
/// along those ways.
const FOR_THE_START: usize = 30;
const FOR_ENDINGS: usize = 30;
const FOR_WRONG_TURNS: usize = 15;

/// Keeps `most` of the nodes, besides those that are `open`, whose indices it brings up to date. Gives the least work
/// that a node needed to be kept for its size.
pub fn prune(nodes: &mut Vec<Node>, open: &mut [usize], most: usize) -> u64 {
    let (is_kept, least_work) = pick(nodes, open, most);
    let (mut pruned, mut index) = (Vec::<Node>::new(), 0);
    while let Some(node) = nodes.get(index) {
        if open.get(node.level) == Some(&index) {
            open[node.level] = pruned.len();
        }
        let taken = &nodes[index..][..if is_kept[index] { 1 } else { size_of_subtree(nodes, index) }];
        match pruned.last_mut() {
            _ if is_kept[index] => pruned.push(node.clone()),
            Some(rest) if rest.kind == Kind::Rest && rest.level == node.level => rest.absorb(taken),
            _ => pruned.push(Node::standing_for(taken)),
        }
        index += taken.len();
    }
    *nodes = pruned;
    least_work
}

fn pick(nodes: &[Node], open: &[usize], most: usize) -> (Vec<bool>, u64) {
    let mut picker = Picker { parents: parents(nodes), is_kept: vec![false; nodes.len()], room: most };
    open.iter().for_each(|&index| picker.is_kept[index] = true);

    // Top-level values come first in the run, but last here: they seldom are the search.
    let first_execute = nodes.iter().position(|it| it.kind == Kind::Entry && it.level == 1);
    let first_execute = first_execute.unwrap_or(nodes.len());
    let all = (first_execute..nodes.len()).chain(0..first_execute).filter(|&it| nodes[it].kind != Kind::Rest);
    let share = |hundredths: usize| most.saturating_mul(hundredths) / 100;

    picker.keep(all.clone().filter(|&index| nodes[index].level == 1), share(FOR_THE_START));
    picker.keep(all.clone(), share(FOR_THE_START));
    picker.keep(by_turns(nodes, all.clone()), share(FOR_ENDINGS));
    let wrong_turns = Vec::from_iter(all.clone().filter(|&index| picker.is_kept[picker.parents[index]]));
    picker.keep(wrong_turns.into_iter(), share(FOR_WRONG_TURNS));
    let mut largest_first = Vec::from_iter(all);
    largest_first.sort_by_key(|&index| Reverse(nodes[index].work()));
    let left_out = picker.keep(largest_first.into_iter(), most);
    (picker.is_kept, left_out.map_or(0, |index| nodes[index].work() + 1))
}

/// The first and the last thread with each ending, then the second and the last but one, and so on. The rarest
/// ending has the first turn.
fn by_turns(nodes: &[Node], indices: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    let mut by_ending: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for index in indices {
        nodes[index].endings.iter().for_each(|it| by_ending.entry(it.0).or_default().push(index));
    }
    let mut turns = Vec::from_iter(by_ending.values().flat_map(|same| {
        same.iter().enumerate().map(|(rank, &index)| (rank.min(same.len() - 1 - rank), same.len(), index))
    }));
    turns.sort_unstable();
    turns.into_iter().map(|(.., index)| index)
}

struct Picker {
    parents: Vec<usize>,
    is_kept: Vec<bool>,
    /// How many more may be kept.
    room: usize,
}

impl Picker {
    /// Keeps each of `wanted` with the nodes above it, until that would make more than `share`. Gives the one
    /// that would.
    fn keep(&mut self, wanted: impl Iterator<Item = usize>, share: usize) -> Option<usize> {
        let least_room = self.room.saturating_sub(share);
        for index in wanted {
            let path = std::iter::successors(Some(index), |&it| Some(self.parents[it]));
            let new: Vec<usize> = path.take_while(|&it| !self.is_kept[it]).collect();
            if new.len() > self.room - least_room {
                return Some(index);
            }
            self.room -= new.len();
            new.into_iter().for_each(|it| self.is_kept[it] = true);
        }
        None
    }
}

/// The first node is its own parent.
fn parents(nodes: &[Node]) -> Vec<usize> {
    let mut path = Vec::new();
    let parent = |(index, node): (usize, &Node)| {
        path.truncate(node.level);
        let parent = path.last().copied().unwrap_or(index);
        path.push(index);
        parent
    };
    nodes.iter().enumerate().map(parent).collect()
}
