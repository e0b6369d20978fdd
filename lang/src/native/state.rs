//! What native code knows of the machine.

use super::assembler::REGISTER_COUNT;
use crate::builtin::Primitive;
use crate::runtime::choices::{Choice, TrailEntry};
use crate::value::{Kind, Value};

/// The parts of a runtime that native code reads and changes, copied in and out around each run of it. Places in the
/// heap count bytes from its start. The fields that are used most come first, where an instruction reaches them best.
#[repr(C, align(16))]
pub struct State {
    /// The addresses of native code: see [`Executable::table`](super::executable::Executable::table).
    pub table: *const usize,
    pub stack: *mut Value,
    /// The last place in the stack at which a frame may start.
    pub last_frame: *mut Value,
    pub heap_end: usize,
    pub floor: usize,
    pub last_choice: *mut Choice,
    pub trail: *mut TrailEntry,
    pub trail_top: *mut TrailEntry,
    pub trail_end: *mut TrailEntry,
    /// Where a thread last failed. The frame is null if none has since native code was entered.
    pub failed_frame: *mut Value,
    pub failed_address: usize,
    pub globals: *mut Value,

    /// What a function of the runtime is given.
    pub operands: [Value; Primitive::MAX_OPERANDS],

    pub young: usize,
    pub oldest_choice: *mut Choice,
    /// The number of the exit that has just been taken.
    pub exit: usize,
    /// The `Run` that native code is part of.
    pub run: *mut (),
    /// Each register, while Rust has the processor.
    pub registers: [u64; REGISTER_COUNT],
}

/// What a function of the runtime gives if it has met a trap, or has failed. A header is never a value.
pub const TRAPPED: Value = Value::header(Kind::Tuple, 0, 0);
pub const FAILED: Value = Value::header(Kind::Variant, 0, 0);

/// The place of one of the state's fields, for the assembler.
macro_rules! state {
    ($field:ident) => {
        $crate::native::assembler::STATE.at(std::mem::offset_of!($crate::native::state::State, $field))
    };
    ($field:ident[$index:expr]) => {
        $crate::native::assembler::STATE
            .at(std::mem::offset_of!($crate::native::state::State, $field) + 8 * $index)
    };
}
pub(super) use state;
