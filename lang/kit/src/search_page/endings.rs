//! The ways in which a search's threads ended, in the order in which its page lists them.
//!
//! Nothing here says which threads are results, since only the program's author knows. The reader picks an ending, and
//! [`promise`] is the rule for the one that is picked at first. `book/src/tutorial/seeing.md` states it too.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use astarte_lang::search::{Ended, Ending, How, Tally};

use super::listing::Places;
use super::node::{Kind, Node, size_of_subtree};

#[derive(Serialize)]
pub struct Endings {
    endings: Vec<Listed>,
    /// Whether the first is picked.
    has_pick: bool,
    #[serde(skip)]
    indices: BTreeMap<Ending, usize>,
}

#[derive(Serialize)]
struct Listed {
    how: usize,
    place: usize,
    threads: u64,
}

impl Endings {
    pub fn new(tally: &Tally, nodes: &[Node], places: &mut Places) -> Self {
        let (mut all, main) = (Vec::from_iter(tally.endings()), ending_of_main_collection(nodes));
        let commonest_failure =
            all.iter().filter(|it| it.ending.how().is_failure()).map(|it| it.threads).max();
        let rank = |it: &Ended| promise(it, main, commonest_failure.unwrap_or(0));
        all.sort_by_key(|it| (rank(it).unwrap_or(u8::MAX), it.threads, Reverse(it.span)));
        let listed = |it: &Ended| Listed {
            how: it.ending.how() as usize,
            place: places.index(it.span),
            threads: it.threads,
        };
        Self {
            endings: all.iter().map(listed).collect(),
            has_pick: all.first().and_then(rank).is_some(),
            indices: all.iter().map(|it| it.ending).zip(0..).collect(),
        }
    }

    /// None if no thread of the surveyed run ended so.
    pub fn index_of(&self, ending: Ending) -> Option<usize> {
        self.indices.get(&ending).copied()
    }
}

/// The lower, the sooner it is picked. With None, it never is.
fn promise(ended: &Ended, main: Option<Ending>, commonest_failure: u64) -> Option<u8> {
    Some(match ended.ending.how() {
        How::Collected if Some(ended.ending) == main => 0,
        How::Finished => 1,
        How::FailedAfterPrinting if ended.is_outright => 2,
        How::Failed if ended.is_outright && ended.threads < commonest_failure => 3,
        How::FinishedWithNoChoice | How::MadeValue => 4,
        _ => return None,
    })
}

/// How a thread ends that gives a result to the outermost `[: :]` with most of the search's choices in it. Top-level
/// values are a part of the search only if nothing else makes a choice.
fn ending_of_main_collection(nodes: &[Node]) -> Option<Ending> {
    let preparation =
        nodes.get(1).filter(|it| it.kind == Kind::Preparation && it.totals.choices < nodes[0].totals.choices);
    let choices = nodes[0].totals.choices - preparation.map_or(0, |it| it.totals.choices);
    let first = 1 + preparation.map_or(0, |_| size_of_subtree(nodes, 1));
    let is_main = |it: &Node| it.kind == Kind::Collection && 2 * it.totals.choices > choices;
    let main = first + nodes[first..].iter().position(is_main)?;

    let (mut index, end) = (main, main + size_of_subtree(nodes, main));
    while index < end {
        let node = &nodes[index];
        if index > main && (node.gathers_results() || node.kind == Kind::Rest) {
            index += size_of_subtree(nodes, index);
        } else if let Some(&(ending, _)) = node.endings.iter().find(|it| !it.0.how().is_failure()) {
            return Some(ending);
        } else {
            index += 1;
        }
    }
    None
}
