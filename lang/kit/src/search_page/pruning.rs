//! Picks the nodes of a large search that its page keeps: how it starts, the ways to its results, and its
//! largest parts. Whatever else lies side by side becomes one node, with the same totals.

use std::cmp::Reverse;

use super::shape::{Kind, Node, flag};

/// How many nodes in a hundred go to the start of the search, to the ways to its last and its first results,
/// and to the other choices along those ways.
const FOR_THE_START: usize = 30;
const FOR_LAST_RESULTS: usize = 10;
const FOR_FIRST_RESULTS: usize = 15;
const FOR_WRONG_TURNS: usize = 15;

/// Keeps `most` of the nodes, besides those that are `open`, whose indices it brings up to date.
pub fn prune(nodes: &mut Vec<Node>, open: &mut [usize], most: usize) {
    let is_kept = pick(nodes, open, most);
    let mut pruned: Vec<Node> = Vec::new();
    let mut dropped_level = usize::MAX;
    for (index, node) in nodes.iter().enumerate() {
        if node.level > dropped_level {
            continue;
        }
        dropped_level = if is_kept[index] { usize::MAX } else { node.level };
        if open.get(node.level) == Some(&index) {
            open[node.level] = pruned.len();
        }
        match pruned.last_mut() {
            _ if is_kept[index] => pruned.push(*node),
            Some(rest) if rest.kind == Kind::Rest && rest.level == node.level => {
                rest.totals.add(node.share());
                rest.end = node.end;
            }
            _ => pruned.push(Node { kind: Kind::Rest, flags: 0, totals: node.share(), ..*node }),
        }
    }
    *nodes = pruned;
}

fn pick(nodes: &[Node], open: &[usize], most: usize) -> Vec<bool> {
    let mut picker = Picker { parents: parents(nodes), is_kept: vec![false; nodes.len()], room: most };
    open.iter().for_each(|&index| picker.is_kept[index] = true);

    // Top-level values come first in the run, but last here: they seldom are the search.
    let first_execute = nodes.iter().position(|it| it.kind == Kind::Entry && it.level == 1);
    let first_execute = first_execute.unwrap_or(nodes.len());
    let are_whole = |index: &usize| nodes[*index].kind != Kind::Rest;
    let (search, preparation) =
        ((first_execute..nodes.len()).filter(are_whole), (0..first_execute).filter(are_whole));
    let all = search.clone().chain(preparation.clone());
    let latest_first = search.rev().chain(preparation.rev());
    let has = |flags: u8| move |index: &usize| nodes[*index].flags & flags != 0;
    let (is_result, has_effect) = (has(flag::RESULT), has(flag::PRINTED | flag::STORED));
    let share = |hundredths: usize| most.saturating_mul(hundredths) / 100;

    picker.keep(all.clone().filter(|&index| nodes[index].level == 1), share(FOR_THE_START));
    picker.keep(all.clone(), share(FOR_THE_START));
    let last_finds = latest_first.clone().filter(is_result).chain(latest_first.filter(has_effect));
    picker.keep(last_finds, share(FOR_LAST_RESULTS));
    picker
        .keep(all.clone().filter(is_result).chain(all.clone().filter(has_effect)), share(FOR_FIRST_RESULTS));
    let may_lead_on = |index: usize| nodes[index].totals.own_results > 0 || nodes[index].end == u64::MAX;
    let wrong_turns = all.clone().filter(|&index| {
        let parent = picker.parents[index];
        picker.is_kept[parent] && may_lead_on(parent)
    });
    picker.keep(Vec::from_iter(wrong_turns).into_iter(), share(FOR_WRONG_TURNS));
    let mut largest_first = Vec::from_iter(all);
    largest_first.sort_by_key(|&index| Reverse(nodes[index].totals.choices + nodes[index].totals.calls));
    picker.keep(largest_first.into_iter(), most);
    picker.is_kept
}

struct Picker {
    parents: Vec<usize>,
    is_kept: Vec<bool>,
    /// How many more may be kept.
    room: usize,
}

impl Picker {
    /// Keeps each of `wanted` with the nodes above it, until that would make more than `share`.
    fn keep(&mut self, wanted: impl Iterator<Item = usize>, share: usize) {
        let least_room = self.room.saturating_sub(share);
        for index in wanted {
            let path = std::iter::successors(Some(index), |&it| Some(self.parents[it]));
            let new: Vec<usize> = path.take_while(|&it| !self.is_kept[it]).collect();
            if new.len() > self.room - least_room {
                return;
            }
            self.room -= new.len();
            new.into_iter().for_each(|it| self.is_kept[it] = true);
        }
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
