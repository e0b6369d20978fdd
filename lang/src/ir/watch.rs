//! The points at which a traced program reports on its search. Other programs have none.

use super::FunctionId;
use crate::source::Span;

/// How much a program reports. Each level has all that the one before has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd)]
pub enum Tracing {
    #[default]
    /// Nothing.
    Off,
    /// Just what it takes to count choices, and how threads end.
    Threads,
    /// Tests, assignments and the names in scope too, for a trace or a search page.
    Steps,
    /// The arguments of each call of the library too, for a fault there to show. Such a program is not optimised,
    /// since the calls must stay calls.
    Calls,
}

#[derive(Clone, Debug)]
pub struct WatchPoint {
    pub watch: Watch,
    pub span: Span,
    pub is_librarys: bool,
    /// Local names that are in scope there. Their values follow the watch's own operands.
    pub scope: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Watch {
    /// Before a choice point is made. It gives the number by which the tracer knows the fork. If it is for a case,
    /// that case's pattern and guard follow, which are no part of the search.
    Fork { is_for_case: bool },
    /// Wherever a thread may come back to a fork. Its operand is what `Fork` gave.
    Resume(Return),
    /// The case is taken. The operand is what `Fork` gave.
    TakeCase,
    /// One way of a fork has been taken.
    Chose(Way),
    /// `Resume` and `Chose` in one, for each member of an `each`. The second operand is the member.
    Member(Way),
    /// The library has guessed at an unknown. The operands are the box that shows it, and its new caption.
    Guessed,
    /// The user's code is about to call the library. It gives a note for `LibraryResult`.
    CallingLibrary,
    /// That call has given the second operand, which is a choice if the library forked for it. The first is the note.
    LibraryResult(Way),
    /// It stands straight after a call of the library, and keeps its operand alive for a fault there to show.
    /// That is a tuple of the arguments, which come as tuples of these widths, and then the values of these names.
    Called { function: FunctionId, widths: Vec<usize>, names: Vec<String> },
    /// A test was true.
    Passed,
    /// The thread is about to fail. The operands are the values of these names.
    /// `is_for_more` if it is at a `{false}` that follows other statements.
    Failing { names: Vec<String>, is_for_more: bool },
    /// A `Unique` is about to drop the choice points above its operand, a height.
    Dropping,
    /// A `[: :]` or a remembered call starts to gather results.
    Collecting,
    /// The first operand is a result for a `[: :]`, and the second what `Fork` gave at its start.
    Collected,
    /// Likewise, for a remembered call.
    Gathered,
    /// The operands are the key of a call of this remembered function, and the list of its results.
    Recalled { function: u32, is_new: bool },
    /// The operand has been given the site's name, by which any boxes in it are then known.
    Bound,
    /// The operand is a new shared box or hash table, or a list of them.
    Made,
    /// The operands are a box that has just been assigned, and what it held before.
    /// `is_count` if it is as in `Assign b := !b + 1`.
    Assigned { is_count: bool },
    /// The operands are those of a `Put` or a `Delete` that has just been done.
    TableChanged,
    /// Something has just been printed.
    Printed,
}

impl Watch {
    /// The least tracing that has it.
    pub fn level(&self) -> Tracing {
        use Watch::*;
        match self {
            Called { .. } | Made => Tracing::Calls,
            Passed | Failing { .. } | Dropping | Bound | Assigned { .. } | TableChanged => Tracing::Steps,
            _ => Tracing::Threads,
        }
    }

    /// Whether it tells only of the user's own code.
    pub fn is_only_the_users(&self) -> bool {
        use Watch::*;
        matches!(self, Passed | Failing { .. } | Dropping | Recalled { .. } | Bound | Made)
    }

    /// Whether it matters even in a case's pattern or guard.
    pub fn is_about_an_effect(&self) -> bool {
        use Watch::*;
        matches!(self, Called { .. } | Made | Assigned { .. } | TableChanged | Printed)
    }

    /// Whether it can be a step on the search page, which lists the names in scope.
    pub fn shows_scope(&self) -> bool {
        use Watch::*;
        match self {
            Resume(to) => matches!(to, Return::Else | Return::EndOfCollection),
            Fork { .. } | TakeCase | Passed | Collecting | Bound | Made => false,
            Guessed | CallingLibrary | Called { .. } => false,
            Chose(_) | Member(_) | LibraryResult(_) | Failing { .. } | Dropping => true,
            Collected | Gathered | Recalled { .. } | Assigned { .. } | TableChanged | Printed => true,
        }
    }
}

/// What a thread comes back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Return {
    /// Another way of a fork.
    NextWay,
    /// The next case, after a guard or a pattern that did not fit.
    NextCase,
    /// A `Try`'s `else`.
    Else,
    /// What follows a `[: :]`.
    EndOfCollection,
    /// The end of the gathering of a remembered call's results.
    EndOfCall,
}

#[derive(Clone, Copy, Debug)]
pub enum Way {
    /// A value, and the name or pattern that it is for.
    Value(Option<Span>),
    /// What is left of a list after a `++` pattern's front.
    Split,
    /// The code at the site.
    Branch,
    /// A case whose head looks like another's, and which is known by its number and its body.
    Case { number: usize, body: Span },
}
