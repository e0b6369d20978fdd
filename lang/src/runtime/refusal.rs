//! Asks the system for memory in such a way that, if it refuses, the run ends with a message and a place.
//!
//! The system may refuse before the run's own limit is reached, so whatever grows with a program's data is asked
//! for through here. A refusal is a `Status` of its own, which a grader does not hold against the program. At a
//! refusal anywhere else, the command's allocator ends it with a message that has no place.

use std::cell::Cell;
use std::collections::TryReserveError;

use super::trap::{Outcome, Trap};

/// Less working space than this is not worth asking for twice.
const LEAST_TRIED_BYTES: u64 = 1 << 20;

thread_local! {
    static IS_EXPECTED: Cell<bool> = const { Cell::new(false) };
}

/// Whether the request that this thread is making can be refused without harm. An allocator that ends the
/// process at a refusal must let this one through.
pub fn refusal_is_expected() -> bool {
    IS_EXPECTED.get()
}

/// Makes one `try_reserve`.
#[cold]
pub fn ask(request: impl FnOnce() -> Result<(), TryReserveError>) -> Outcome<()> {
    IS_EXPECTED.set(true);
    let answer = request();
    IS_EXPECTED.set(false);
    answer.map_err(|_| Trap::MemoryRefused)
}

/// Makes room for `length` members in all, and no more.
pub fn make_capacity<T>(members: &mut Vec<T>, length: usize) -> Outcome<()> {
    let more = length.saturating_sub(members.len());
    if length <= members.capacity() { Ok(()) } else { ask(|| members.try_reserve_exact(more)) }
}

/// Makes room for a few more pushes.
#[inline]
pub fn make_room_to_push<T>(stack: &mut Vec<T>, count: usize) -> Outcome<()> {
    if stack.capacity() - stack.len() >= count { Ok(()) } else { ask(|| stack.try_reserve(count)) }
}

/// Tries whether this much is to be had, before code that cannot take a refusal asks for it.
#[inline]
pub fn try_out(bytes: u64) -> Outcome<()> {
    if bytes < LEAST_TRIED_BYTES {
        return Ok(());
    }
    // The compiler would drop a request whose memory is never used.
    let mut block = Vec::<u8>::new();
    ask(|| std::hint::black_box(&mut block).try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX)))
}
