//! One node of a search's tree.

use smallvec::SmallVec;

use astarte_lang::search::Ending;

/// A tree is a list of these, each followed by those below it.
#[derive(Clone)]
pub struct Node {
    pub kind: Kind,
    pub level: usize,
    /// The times of its first event and of the first after it.
    pub start: u64,
    pub end: u64,
    /// Bits of [`flag`]: what its own thread did.
    pub flags: u8,
    /// How its own thread ended, if it did. A `Rest` has the endings of all that it stands for.
    pub endings: Endings,
    pub totals: Totals,
}

/// Each with its number of threads.
pub type Endings = SmallVec<[(Ending, u64); 1]>;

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
    pub const PRINTED: u8 = 1;
    /// The run stopped inside it.
    pub const UNFINISHED: u8 = 2;
    /// It ended, and not by failing. This does not pass up through a collection or a call, since the thread that asked
    /// for the results may still come to nothing.
    pub const GOT_THROUGH: u8 = 4;
    /// Few enough threads had had its ending for the page to keep them all.
    pub const RARE: u8 = 8;
}

/// Of a node and all that is below it.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub choices: u64,
    pub calls: u64,
    pub flags: u8,
    pub leaves: u64,
    /// How many levels it has under its first.
    pub height: usize,
}

impl Node {
    pub fn new(kind: Kind, level: usize, start: u64) -> Self {
        Self {
            kind,
            level,
            start,
            end: u64::MAX,
            flags: 0,
            endings: Endings::new(),
            totals: Totals::default(),
        }
    }

    /// A `Rest` for nodes that lie side by side, which are followed by those below them.
    pub fn standing_for(nodes: &[Node]) -> Self {
        let mut rest = Self::new(Kind::Rest, nodes[0].level, nodes[0].start);
        rest.absorb(nodes);
        rest
    }

    /// Makes a `Rest` stand for these too.
    pub fn absorb(&mut self, nodes: &[Node]) {
        for node in nodes {
            node.endings.iter().for_each(|&(ending, threads)| self.add_ending(ending, threads));
            if node.level == self.level {
                self.totals.add(node.share());
                self.end = node.end;
            }
        }
    }

    pub fn add_ending(&mut self, ending: Ending, threads: u64) {
        match self.endings.iter_mut().find(|it| it.0 == ending) {
            Some(known) => known.1 += threads,
            None => self.endings.push((ending, threads)),
        }
    }

    pub fn flag(&mut self, flag: u8) {
        self.flags |= flag;
        self.totals.flags |= flag;
    }

    pub fn work(&self) -> u64 {
        self.totals.choices + self.totals.calls
    }

    /// The time by which the tracer knows it, unless it is always told or never.
    pub fn time_of_its_step(&self) -> Option<u64> {
        match self.kind {
            Kind::Choice => Some(self.start),
            Kind::Collection | Kind::Call | Kind::Recall => Some(self.end),
            Kind::Run | Kind::Preparation | Kind::Entry | Kind::Rest => None,
        }
    }

    pub fn gathers_results(&self) -> bool {
        matches!(self.kind, Kind::Collection | Kind::Call)
    }

    /// Its totals, as they count for the node above it.
    pub fn share(&self) -> Totals {
        let kept = if self.gathers_results() { flag::GOT_THROUGH } else { 0 };
        Totals { flags: self.totals.flags & !kept, ..self.totals }
    }

    /// As the page's script reads it.
    pub fn numbers(&self, index_of: impl Fn(Ending) -> usize) -> Vec<u64> {
        let Totals { choices, calls, flags, leaves, height } = self.totals;
        let [kind, level, height] = [self.kind as usize, self.level, height].map(|it| it as u64);
        let endings = self.endings.iter().flat_map(|&(ending, threads)| [index_of(ending) as u64, threads]);
        [kind, level, self.flags.into(), flags.into(), choices, calls, leaves, height]
            .into_iter()
            .chain(endings)
            .collect()
    }
}

impl Totals {
    pub fn add(&mut self, other: Totals) {
        self.choices += other.choices;
        self.calls += other.calls;
        self.flags |= other.flags;
        self.leaves += other.leaves;
        self.height = self.height.max(other.height);
    }
}

/// How many nodes the one at `index` makes with those below it.
pub fn size_of_subtree(nodes: &[Node], index: usize) -> usize {
    1 + nodes[index + 1..].iter().take_while(|it| it.level > nodes[index].level).count()
}
