//! What happens in a search, in the program's own terms.

use crate::ir::Return;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Event {
    /// How many choices have led to it.
    pub depth: usize,
    /// Always in the user's code.
    pub span: Span,
    pub kind: EventKind,
}

/// A stretch of one thread between two choices. They are numbered in the order in which they start.
pub type Node = usize;

/// Texts are empty if the tracer was told to leave them out.
#[derive(Clone, Debug)]
pub enum EventKind {
    /// An `Execute` or a top-level value starts, as a new node with no parent.
    Started {
        is_value: bool,
    },
    /// A fork is reached, whose first way follows.
    Forked,
    /// A new node: one way of a fork.
    Chose {
        parent: Node,
        text: String,
    },
    /// A new node: a `Try`'s `else`, or what follows a `[: :]`. It deals with every failure
    /// since `fork_time`.
    WentOn {
        parent: Node,
        after: Return,
        fork_time: u64,
    },
    Failed {
        values: Vec<(String, String)>,
        time: u64,
    },
    /// A waiting thread takes over, where `node` forked.
    Resumed {
        node: Node,
    },
    /// The thread got to the end of its `Execute`, or gave this result to a `[: :]`.
    Succeeded(Option<String>),
    Printed(String),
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Assigned,
    /// Backtracking put a nonshared box's content back.
    Restored,
    /// Backtracking left a shared box as it was.
    Kept,
}

/// Boxes that go by one name.
#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub layout: Layout,
    pub columns: usize,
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
