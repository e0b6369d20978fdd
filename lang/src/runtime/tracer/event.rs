//! What happens in a search, in the program's own terms.

use super::Ending;
use crate::ir::Return;
use crate::source::Span;

/// Names, each with the text of its value.
pub type Values = Vec<(String, String)>;

#[derive(Clone, Debug)]
pub struct Event {
    /// How many choices have led to it.
    pub depth: usize,
    /// Its level in the search tree. That has a level for each `Execute`, choice, `[: :]` and remembered call,
    /// and two for a top-level value, since those all hang from one node.
    pub level: usize,
    /// It only grows, and is the same whenever the run is played.
    pub time: u64,
    /// Always in the user's code.
    pub span: Span,
    pub kind: EventKind,
    /// The local names that are in scope, if the tracer has a focus and the event is not the library's doing.
    pub scope: Option<Values>,
}

/// Texts are empty if the tracer was told to leave them out.
#[derive(Clone, Debug)]
pub enum EventKind {
    /// An `Execute` or a top-level value starts.
    Started {
        is_value: bool,
    },
    /// One way of a fork. What follows is one level deeper.
    Chose(String),
    /// The thread is over. `is_for_more` if the cause is a `{false}` after other statements, which is
    /// how a program that has dealt with one result asks for the next.
    Failed {
        ending: Ending,
        values: Values,
        is_for_more: bool,
    },
    /// A failure that took back no choice, so the same thread goes on.
    Caught {
        values: Values,
        by_try: bool,
    },
    /// Whatever was deeper than this level is over, as it is at a choice too. The span may be the library's.
    BackedUp,
    /// A waiting thread does its first deed since it took over.
    Resumed,
    /// The search goes on with a `Try`'s `else`, or after a `[: :]`. That deals with every failure since `fork_time`.
    WentOn {
        after: Return,
        fork_time: u64,
    },
    /// The thread got to the end of its `Execute` or top-level value, or gave this result to a `[: :]`.
    Succeeded {
        ending: Ending,
        result: Option<String>,
    },
    /// A `Unique` dropped this many waiting threads.
    Dropped(usize),
    Printed(String),
    /// What was printed outside the tracer's focus.
    PrintedUnseen(String),
    /// So many events were left out, because too many came in a row.
    Skipped(u64),
    /// Only with `Detail::Texts`: the thread changed a shared box or table that will outlast it.
    /// `is_count` if it only added or took a constant.
    Stored {
        is_count: bool,
    },
    /// A call of a remembered function has all its results: just gathered, or found in its table.
    Recalled {
        call: String,
        results: Results,
        is_new: bool,
    },
    /// Boxes get a name, and numbers from `first` on. If they have these numbers already, it is a new name.
    Named {
        first: usize,
        group: Group,
        contents: Vec<String>,
    },
    /// The boxes from this number on are gone.
    Forgotten(usize),
    Changed {
        number: usize,
        name: String,
        holder: Holder,
        /// For a hash table, the key at which it changed.
        key: Option<String>,
        /// A hash table has a line for each entry, with a tab after the key.
        content: String,
        change: Change,
    },
}

#[derive(Clone, Debug)]
pub enum Results {
    None,
    One(String),
    /// The text of their list.
    Several(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Assigned,
    /// A hash table's key now stands for this, or for nothing.
    Put(Option<String>),
    /// Backtracking took back one assignment to a nonshared box.
    Restored,
    /// Backtracking left a shared box as it was.
    Kept,
    /// It changed during events that were left out.
    Unseen,
}

/// What the tracer can follow as a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Box,
    HashTable,
    /// An unknown of "collect/constraint", which holds its candidates.
    Unknown,
}

/// Boxes that go by one name.
#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub layout: Layout,
    pub columns: usize,
    pub holder: Holder,
    pub is_shared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Single,
    Row,
    Rows,
    Matrix,
}

impl Group {
    /// How a program would write the box at `offset`.
    pub fn member_name(&self, offset: usize) -> String {
        let (name, row, column) = (&self.name, offset / self.columns + 1, offset % self.columns + 1);
        match self.layout {
            Layout::Single => name.clone(),
            Layout::Row => format!("{name}#{column}"),
            Layout::Rows => format!("{name}#{row}#{column}"),
            Layout::Matrix => format!("{name}#({row},{column})"),
        }
    }
}
