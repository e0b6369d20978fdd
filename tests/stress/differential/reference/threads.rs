//! Threads as continuations, and the ways to combine them.
//!
//! An expression calls its continuation once for each result; to fail is to return. Each thread has
//! its own copy of the nonshared boxes' contents, so nothing is ever undone.

use std::collections::BTreeMap;
use std::ops::Range;

use super::value::Value;

/// What this thread has assigned to nonshared boxes.
pub type Store<'tree> = BTreeMap<usize, Value<'tree>>;
/// `Err` drops the waiting threads.
pub type Threads = Result<(), Stop>;
pub type Then<'run, 'tree> = &'run mut dyn FnMut(Value<'tree>, &Store<'tree>) -> Threads;
/// One round of a loop, given its index and the value so far.
pub type Step<'run, 'tree> = &'run dyn Fn(usize, Value<'tree>, &Store<'tree>, Then<'_, 'tree>) -> Threads;

pub enum Stop {
    /// Goes only as far as the nearest [`first`].
    Found,
    Fault,
    TooMuchWork,
}

/// The first result of `threads`, if there is one.
pub fn first<'tree>(
    threads: impl FnOnce(Then<'_, 'tree>) -> Threads,
) -> Result<Option<(Value<'tree>, Store<'tree>)>, Stop> {
    let mut found = None;
    let end = threads(&mut |value, store| {
        found = Some((value, store.clone()));
        Err(Stop::Found)
    });
    match end {
        Ok(()) | Err(Stop::Found) => Ok(found),
        Err(stop) => Err(stop),
    }
}

/// The list of all the results of `threads`.
pub fn all<'tree>(threads: impl FnOnce(Then<'_, 'tree>) -> Threads) -> Result<Value<'tree>, Stop> {
    let mut results = Vec::new();
    threads(&mut |value, _| {
        results.push(value);
        Ok(())
    })?;
    Ok(Value::List(results))
}

/// Passes a value through `step` once for each of `rounds`.
pub fn repeat<'tree>(
    mut rounds: Range<usize>,
    value: Value<'tree>,
    store: &Store<'tree>,
    step: Step<'_, 'tree>,
    then: Then<'_, 'tree>,
) -> Threads {
    match rounds.next() {
        None => then(value, store),
        Some(round) => {
            step(round, value, store, &mut |value, store| repeat(rounds.clone(), value, store, step, then))
        }
    }
}

/// The list of what `step` gives for each index.
pub fn gather<'tree>(
    count: usize,
    store: &Store<'tree>,
    step: Step<'_, 'tree>,
    then: Then<'_, 'tree>,
) -> Threads {
    let append: Step = &|index, list, store, then| {
        step(index, list.clone(), store, &mut |member, store| {
            then(Value::List([list.members(), &[member]].concat()), store)
        })
    };
    repeat(0..count, Value::List(Vec::new()), store, append, then)
}
