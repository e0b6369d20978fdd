//! The points at which a traced program reports on its search. Other programs have none.

use crate::source::Span;

#[derive(Clone, Debug)]
pub enum Watch {
    /// Before a fork. It gives the thread's place in the search, which the frame keeps for `Resume`.
    Fork,
    /// Wherever a thread may come back to a fork. Its operand is what `Fork` gave.
    Resume(Return),
    /// One way of a fork has been taken. The operand, if there is one, is what was chosen.
    Chose(Way),
    /// A call of the library has given its operand, which is a choice if the library forked for it.
    LibraryResult(Way),
    /// A case's pattern or guard is being tried, which is no part of the search.
    BeginCase,
    /// The case is taken. The operand is what `Fork` gave.
    TakeCase,
    /// The thread is about to fail. The operands are the values of these names.
    Failing(Vec<String>),
    /// The first operand is a result for a `[: :]`, and the second what `Fork` gave at its start.
    Collected,
    /// Likewise, for a remembered call.
    Gathered,
    /// The operands are the key of a call of this remembered function, and the list of its results.
    Recalled { function: u32, is_new: bool },
    /// The operand has been given the site's name, by which any boxes in it are then known.
    Bound,
    /// The operand is a box that has just been assigned.
    Assigned,
    /// The operand is a hash table that has just been changed.
    TableChanged,
    /// Something has just been printed.
    Printed,
}

/// What a thread comes back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Return {
    NextWay,
    NextCase,
    Else,
    EndOfCollection,
}

#[derive(Clone, Copy, Debug)]
pub enum Way {
    /// A value, and the name or pattern that it is for.
    Value(Option<Span>),
    /// What is left of a list after a `++` pattern's front.
    Split,
    /// The code at the site.
    Branch,
}
