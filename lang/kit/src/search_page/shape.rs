//! The tree of a whole run, and what came of each part of it, in bounded space.

use astarte_lang::search::{Event, EventKind, Return};

use super::pruning::prune;

/// The tree is pruned whenever it has this many times the nodes that it may keep. Pruning leaves up to five
/// times as many, with the open ones and what stands for the rest.
const SLACK: usize = 6;

/// A tree is a list of these, each followed by those below it.
#[derive(Clone, Copy)]
pub struct Node {
    pub kind: Kind,
    pub level: usize,
    /// The times of its first event and of the first after it.
    pub start: u64,
    pub end: u64,
    /// Bits of [`flag`]: what its own thread did.
    pub flags: u8,
    pub totals: Totals,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Run,
    /// It holds the top-level values.
    Preparation,
    /// An `Execute` or a top-level value.
    Entry,
    Choice,
    /// A `[: :]`, or a call of the library that has one.
    Collection,
    /// A remembered call that was worked out, and one that was not.
    Call,
    Recall,
    /// It stands for some nodes that are not kept, and which lie side by side.
    Rest,
}

pub mod flag {
    pub const FAILED: u8 = 1;
    pub const RESULT: u8 = 2;
    pub const PRINTED: u8 = 4;
    /// It changed a shared box or table, other than by counting.
    pub const STORED: u8 = 8;
    pub const COUNTED: u8 = 16;
    /// The run stopped inside it.
    pub const UNFINISHED: u8 = 32;
    /// What failure does not undo.
    pub const LASTING: u8 = PRINTED | STORED | COUNTED;
}

/// Of a node and all that is below it.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub choices: u64,
    pub calls: u64,
    pub failures: u64,
    pub results: u64,
    /// The results that are not for a collection or call further down. If one of those has results, the thread
    /// that asked for them may still come to nothing.
    pub own_results: u64,
    pub flags: u8,
    pub leaves: u64,
    /// How many levels it has under its first.
    pub height: usize,
}

impl Node {
    fn new(kind: Kind, level: usize, start: u64) -> Self {
        Self { kind, level, start, end: u64::MAX, flags: 0, totals: Totals::default() }
    }

    /// The time by which the tracer knows it, unless it is always told or never.
    pub fn time_of_its_step(&self) -> Option<u64> {
        match self.kind {
            Kind::Choice => Some(self.start),
            Kind::Collection | Kind::Call | Kind::Recall => Some(self.end),
            Kind::Run | Kind::Preparation | Kind::Entry | Kind::Rest => None,
        }
    }

    /// Its totals, as they count for the node above it.
    pub fn share(&self) -> Totals {
        let keeps_results = matches!(self.kind, Kind::Collection | Kind::Call);
        Totals { own_results: if keeps_results { 0 } else { self.totals.own_results }, ..self.totals }
    }

    /// As the page's script reads it.
    pub fn numbers(&self) -> [u64; 11] {
        let Totals { choices, calls, failures, results, own_results, flags, leaves, height } = self.totals;
        let [kind, level, height] = [self.kind as usize, self.level, height].map(|it| it as u64);
        [
            kind,
            level,
            self.flags.into(),
            flags.into(),
            choices,
            calls,
            failures,
            results,
            own_results,
            leaves,
            height,
        ]
    }

    fn flag(&mut self, flag: u8) {
        self.flags |= flag;
        self.totals.flags |= flag;
    }
}

impl Totals {
    pub fn add(&mut self, other: Totals) {
        self.choices += other.choices;
        self.calls += other.calls;
        self.failures += other.failures;
        self.results += other.results;
        self.own_results += other.own_results;
        self.flags |= other.flags;
        self.leaves += other.leaves;
        self.height = self.height.max(other.height);
    }
}

pub struct Shape {
    nodes: Vec<Node>,
    /// The nodes that are not over yet, by level. Their totals lack those of the ones after them here.
    open: Vec<usize>,
    /// How many of those are choices.
    open_choices: usize,
    most_nodes: usize,
}

impl Shape {
    pub fn new(most_nodes: usize) -> Self {
        Self { nodes: vec![Node::new(Kind::Run, 0, 0)], open: vec![0], open_choices: 0, most_nodes }
    }

    /// Whether the event ends a thread that has found something. One that prints its result or puts it in a
    /// shared box, and then fails to get the next, has.
    pub fn is_result(&self, event: &Event) -> bool {
        let flags = self.nodes[self.open[self.open.len() - 1]].flags;
        match event.kind {
            EventKind::Succeeded(Some(_)) => true,
            // With no choice made, there was no search.
            EventKind::Succeeded(None) => event.depth > 0,
            EventKind::Failed { is_for_more, .. } => {
                is_for_more && event.depth > 0 && flags & flag::LASTING != 0
            }
            _ => false,
        }
    }

    pub fn add(&mut self, event: &Event) {
        let &Event { level, time, .. } = event;
        match event.kind {
            _ if self.is_result(event) => {
                let open_choices = self.open_choices;
                let node = self.open_to(level, Kind::Collection, time);
                // A `Rest` may stand for a collection, to which the result then belongs.
                let is_own = node.kind != Kind::Rest || level - node.level < event.depth - open_choices;
                node.flag(flag::RESULT);
                node.totals.results += 1;
                node.totals.own_results += u64::from(is_own);
            }
            EventKind::Started { .. } => {
                self.close_from(level, time);
                self.open_to(level - 1, Kind::Preparation, time);
                self.open_to(level, Kind::Entry, time);
            }
            EventKind::Chose(_) => {
                self.open_to(level, Kind::Collection, time);
                let node = self.open_to(level + 1, Kind::Choice, time);
                node.totals.choices += 1;
                node.flags = 0;
            }
            EventKind::BackedUp => self.close_from(level + 1, time),
            EventKind::Failed { .. } => {
                let node = self.innermost();
                node.flag(flag::FAILED);
                node.totals.failures += 1;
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
            EventKind::Stored { is_count } => {
                self.innermost().flag(if is_count { flag::COUNTED } else { flag::STORED })
            }
            _ => {}
        }
        if self.nodes.len() > self.most_nodes.saturating_add(100).saturating_mul(SLACK) {
            prune(&mut self.nodes, &mut self.open, self.most_nodes);
        }
    }

    /// `is_complete` unless the run was stopped with threads still to run.
    pub fn finish(mut self, is_complete: bool) -> Vec<Node> {
        if !is_complete {
            self.innermost().flag(flag::UNFINISHED);
        }
        self.close_from(1, u64::MAX);
        prune(&mut self.nodes, &mut self.open, self.most_nodes);
        self.nodes
    }

    fn innermost(&mut self) -> &mut Node {
        &mut self.nodes[self.open[self.open.len() - 1]]
    }

    /// Gives the open node at `level`. It and those above it are new, of this kind, if they were not there.
    /// A path that is too long to keep ends in one node that stands for all that is deeper.
    fn open_to(&mut self, level: usize, kind: Kind, time: u64) -> &mut Node {
        let deepest = self.most_nodes.saturating_add(3);
        while self.open.len() <= level.min(deepest) {
            let level = self.open.len();
            self.open.push(self.nodes.len());
            let kind = if level == deepest { Kind::Rest } else { kind };
            self.open_choices += usize::from(kind == Kind::Choice);
            self.nodes.push(Node::new(kind, level, time));
        }
        let node = self.innermost();
        node.totals.height = node.totals.height.max(level.saturating_sub(node.level));
        node
    }

    /// Ends the open nodes at `level` and below.
    fn close_from(&mut self, level: usize, time: u64) {
        while self.open.len() > level {
            let node = self.innermost();
            node.end = time;
            node.totals.leaves = match node.kind {
                Kind::Rest => node.totals.failures + node.totals.results + node.totals.calls,
                _ => node.totals.leaves,
            }
            .max(1);
            let (share, is_choice) = (node.share(), node.kind == Kind::Choice);
            self.open_choices -= usize::from(is_choice);
            self.open.pop();
            self.innermost().totals.add(Totals { height: share.height + 1, ..share });
        }
    }
}
