//! What native code knows of the machine, and how it says why it has stopped.

use crate::runtime::choices::{Choice, TrailEntry};
use crate::value::Value;

/// The parts of a runtime that native code reads and changes, copied in and out around each run of it.
/// Every field is one word. Sizes of the heap count words.
#[repr(C)]
pub struct State {
    /// These two are kept in registers, and stored here only on the way in and out.
    pub frame: *mut Value,
    pub fuel: i64,
    /// The instruction at which it stopped.
    pub address: usize,
    /// What a call gave, if it stopped on the way back to the caller.
    pub result: Value,

    /// For each address, its region's code, or null.
    pub regions: *const usize,
    /// Where each function starts, for calling a closure.
    pub starts: *const u32,
    pub globals: *mut Value,
    pub stack: *mut Value,
    /// The last place in the stack at which any frame fits.
    pub last_frame: usize,

    pub heap: *mut Value,
    pub heap_top: usize,
    pub heap_end: usize,
    pub floor: usize,
    pub young: usize,

    pub oldest_choice: *mut Choice,
    pub newest_choice: *mut Choice,
    pub last_choice: *mut Choice,
    pub choices_made: u64,
    pub trail: *mut TrailEntry,
    pub trail_top: usize,
    pub trail_end: usize,
    /// Where a thread last failed. The frame is null if none has since native code started.
    pub failed_frame: *mut Value,
    pub failed_address: usize,
}

/// Why native code has stopped, before an instruction of which it has done nothing.
pub enum Exit {
    /// No region starts there. If that is a `Receive`, this is the result of its call.
    Uncompiled(Value),
    /// It is one that the interpreter's loop would leave to the slow path too.
    Slow,
    /// It needs something that only the interpreter knows about.
    Interpret,
}

/// What a region returns for each [`Exit`].
pub const UNCOMPILED: i64 = 0;
pub const SLOW: i64 = 1;
pub const INTERPRET: i64 = 2;
