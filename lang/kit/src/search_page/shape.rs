//! The tree of a whole run, and how the threads in each part of it ended, in bounded space.

use astarte_lang::search::{Ending, Event, EventKind, Return};

use super::node::{Kind, Node, Totals, flag};
use super::pruning::prune;

/// The tree is pruned whenever it has this many times the nodes that it may keep. Pruning leaves up to five
/// times as many, with the open ones and what stands for the rest.
const SLACK: usize = 6;
/// Of small nodes that lie side by side, about this many are spared from merging.
const LONGEST_ROW: usize = 64;

pub struct Shape {
    nodes: Vec<Node>,
    /// The nodes that are not over yet, by level. Their totals lack those of the ones after them here.
    open: Vec<usize>,
    /// How many threads have had each ending so far, by its number.
    threads: Vec<usize>,
    most_nodes: usize,
    /// A node with less work than this would not be kept for its size.
    least_work: u64,
}

impl Shape {
    pub fn new(most_nodes: usize) -> Self {
        Self {
            nodes: vec![Node::new(Kind::Run, 0, 0)],
            open: vec![0],
            threads: Vec::new(),
            most_nodes,
            least_work: 0,
        }
    }

    pub fn add(&mut self, event: &Event) {
        let &Event { level, time, .. } = event;
        match event.kind {
            EventKind::Started { .. } => {
                self.close_from(level, time);
                self.open_to(level - 1, Kind::Preparation, time);
                self.open_to(level, Kind::Entry, time);
            }
            EventKind::Chose(_) => {
                self.close_from(level + 1, time);
                self.open_to(level, Kind::Collection, time);
                self.open_to(level + 1, Kind::Choice, time).totals.choices += 1;
            }
            EventKind::BackedUp => self.close_from(level + 1, time),
            EventKind::Failed { ending, .. } => self.end_thread(ending),
            EventKind::Succeeded { ending, .. } => {
                self.open_to(level, Kind::Collection, time).flag(flag::GOT_THROUGH);
                self.end_thread(ending);
            }
            EventKind::WentOn { after: Return::EndOfCollection, .. } => self.close_from(level, time),
            EventKind::Recalled { is_new, .. } => {
                let node = self.open_to(level, Kind::Collection, time);
                node.totals.calls += 1;
                if node.kind == Kind::Collection {
                    node.kind = if is_new { Kind::Call } else { Kind::Recall };
                }
                self.close_from(level, time);
            }
            EventKind::Printed(_) => self.innermost().flag(flag::PRINTED),
            _ => {}
        }
        if self.nodes.len() > self.most_nodes.saturating_add(100).saturating_mul(SLACK) {
            self.least_work = prune(&mut self.nodes, &mut self.open, self.most_nodes);
        }
    }

    /// `is_complete` unless the run was stopped with threads still to run.
    pub fn finish(mut self, is_complete: bool) -> Vec<Node> {
        if !is_complete {
            self.innermost().flag(flag::UNFINISHED | flag::RARE);
        }
        self.close_from(1, u64::MAX);
        prune(&mut self.nodes, &mut self.open, self.most_nodes);
        self.nodes
    }

    fn innermost(&mut self) -> &mut Node {
        &mut self.nodes[self.open[self.open.len() - 1]]
    }

    fn end_thread(&mut self, ending: Ending) {
        if self.threads.len() <= ending.number() {
            self.threads.resize(ending.number() + 1, 0);
        }
        self.threads[ending.number()] += 1;
        let is_rare = self.threads[ending.number()] <= self.most_nodes;
        let node = self.innermost();
        node.add_ending(ending, 1);
        node.flag(if is_rare { flag::RARE } else { 0 });
    }

    /// Gives the open node at `level`. It and those above it are new, of this kind, if they were not there.
    /// A path that is too long to keep ends in one node that stands for all that is deeper.
    fn open_to(&mut self, level: usize, kind: Kind, time: u64) -> &mut Node {
        let deepest = self.most_nodes.saturating_add(3);
        while self.open.len() <= level.min(deepest) {
            let level = self.open.len();
            self.open.push(self.nodes.len());
            self.nodes.push(Node::new(if level == deepest { Kind::Rest } else { kind }, level, time));
        }
        let node = self.innermost();
        node.totals.height = node.totals.height.max(level.saturating_sub(node.level));
        node
    }

    /// Ends the open nodes at `level` and below.
    fn close_from(&mut self, level: usize, time: u64) {
        while self.open.len() > level
            && let Some(index) = self.open.pop()
        {
            let node = &mut self.nodes[index];
            node.end = time;
            if node.kind == Kind::Rest {
                node.totals.leaves = node.totals.calls + node.endings.iter().map(|it| it.1).sum::<u64>();
            }
            node.totals.leaves = node.totals.leaves.max(1);
            let (share, is_small) = (node.share(), node.work() < self.least_work);
            self.innermost().totals.add(Totals { height: share.height + 1, ..share });
            if is_small && share.flags & flag::RARE == 0 {
                self.merge_from(index);
            }
        }
    }

    /// Most of a long search is small parts with nothing rare in them. Merging each as it ends spares pruning the work.
    /// Its first node is spared if it can be, since it may turn out to be a wrong turn on the way to something rare.
    fn merge_from(&mut self, index: usize) {
        let (earlier, part) = self.nodes.split_at_mut(index);
        let level = part[0].level;
        let is_spared = |it: &Node| it.level == level || it.level == level + 1 && it.kind == Kind::Rest;
        match earlier {
            [.., rest] if rest.kind == Kind::Rest && rest.level == level => {
                rest.absorb(part);
                self.nodes.truncate(index);
            }
            _ if earlier.iter().rev().take(LONGEST_ROW).all(is_spared) => {
                part[0] = Node::standing_for(part);
                self.nodes.truncate(index + 1);
            }
            _ if part.len() > 2 => {
                part[1] = Node::standing_for(&part[1..]);
                self.nodes.truncate(index + 2);
            }
            _ => {}
        }
    }
}
