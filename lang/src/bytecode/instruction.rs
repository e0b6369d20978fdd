//! The machine's instructions.

use crate::builtin::Primitive;
use crate::value::Value;

/// A place in the current frame. Slot 0 holds the way back to the caller, and parameters follow it.
pub type Slot = u32;

/// The index of an instruction.
pub type Address = u32;

/// A run of slots, or of a table's addresses, in [`Bytecode::operands`](super::Bytecode::operands).
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    pub start: u32,
    pub count: u32,
}

/// A word in two halves, so that instructions need no padding.
#[derive(Clone, Copy)]
pub struct Word([u32; 2]);

/// Arithmetic and comparisons take any values of the right type, and are fast on small Integers.
/// A `constant` is a whole [`Value`] that happens to fit 32 bits. An instruction reads all that it
/// needs before it writes, and one that traps has done nothing, so that it can be run again.
#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub enum Instruction {
    Move { to: Slot, from: Slot },
    Load { to: Slot, value: Word },
    /// A fault if the value has not been made yet.
    LoadGlobal { to: Slot, global: u32 },
    StoreGlobal { global: u32, from: Slot },

    Add { to: Slot, left: Slot, right: Slot },
    AddConstant { to: Slot, left: Slot, constant: i32 },
    Subtract { to: Slot, left: Slot, right: Slot },
    Multiply { to: Slot, left: Slot, right: Slot },
    MultiplyConstant { to: Slot, left: Slot, constant: i32 },
    Div { to: Slot, left: Slot, right: Slot },
    Mod { to: Slot, left: Slot, right: Slot },
    Abs { to: Slot, from: Slot },
    Negate { to: Slot, from: Slot },
    BitAnd { to: Slot, left: Slot, right: Slot },
    BitOr { to: Slot, left: Slot, right: Slot },
    BitXor { to: Slot, left: Slot, right: Slot },
    BitCount { to: Slot, from: Slot },
    ShiftLeft { to: Slot, left: Slot, right: Slot },
    ShiftRight { to: Slot, left: Slot, right: Slot },
    /// Any other built-in operation.
    Primitive { primitive: Primitive, to: Slot, operands: Operands },

    Cons { to: Slot, head: Slot, tail: Slot },
    Head { to: Slot, list: Slot },
    Tail { to: Slot, list: Slot },
    Make { to: Slot, header: Word, fields: Operands },
    /// Also a box's content, which is its field 0.
    Field { to: Slot, object: Slot, index: u32 },
    /// `#`, which is fast on an array.
    Index { to: Slot, collection: Slot, index: Slot },
    MatrixMember { to: Slot, matrix: Slot, row: Slot, column: Slot },
    /// What follows the prefix, or `ABSENT`, which is fast if the first members differ.
    AfterPrefix { to: Slot, list: Slot, prefix: Slot },
    /// Trails a nonshared box, or protects what goes into a shared one.
    Assign { target: Slot, content: Slot },
    /// A test for the empty list, a `Head` and a `Tail` in one.
    SplitList { list: Slot, head: Slot, tail: Slot, if_cell: Address, if_empty: Address },
    /// This `Field` and the next in one.
    TwoFields { to: [Slot; 2], object: Slot, index: u32 },

    Jump { to: Address },
    /// A jump backward, which counts as a step.
    Repeat { to: Address },
    JumpIfEqual { left: Slot, right: Slot, to: Address },
    JumpUnlessEqual { left: Slot, right: Slot, to: Address },
    JumpIfLess { left: Slot, right: Slot, to: Address },
    JumpUnlessLess { left: Slot, right: Slot, to: Address },
    /// These two compare words, which is enough when the constant is no pointer.
    JumpIfSame { left: Slot, constant: i32, to: Address },
    JumpUnlessSame { left: Slot, constant: i32, to: Address },
    JumpIfBelow { left: Slot, constant: i32, to: Address },
    JumpUnlessBelow { left: Slot, constant: i32, to: Address },
    JumpIfVariant { value: Slot, number: u32, to: Address },
    JumpUnlessVariant { value: Slot, number: u32, to: Address },
    /// Jumps by a table of addresses for the Integers, characters or variants from `lowest` on.
    Switch { value: Slot, lowest: i32, table: Operands, otherwise: Address },

    /// Makes a frame above this one and above every frame that a choice point needs. `frame_size`
    /// is always that of the current frame.
    Call { to: Address, arguments: Operands, frame_size: u32 },
    CallClosure { closure: Slot, argument: Slot, frame_size: u32 },
    /// Follows every call, and is never run: it tells `Return` where the result goes.
    Receive { to: Slot },
    /// Reuses this frame, unless a choice point needs it.
    TailCall { to: Address, arguments: Operands, frame_size: u32 },
    TailCallClosure { closure: Slot, argument: Slot, frame_size: u32 },
    Return { from: Slot },

    /// Makes a choice point that resumes at `alternative`, where a `DropChoice` stands.
    Choice { alternative: Address, frame_size: u32 },
    DropChoice,
    /// Each of these four gives its first result and skips the next instruction, at which its
    /// choice point resumes. That gives the later results, and drops the choice point at the last.
    EachMember { to: Slot, list: Slot, frame_size: u32 },
    EachSuffix { to: Slot, list: Slot, frame_size: u32 },
    /// Each suffix but the empty one, unless that is the only one.
    EachCell { to: Slot, list: Slot, frame_size: u32 },
    EachInRange { to: Slot, first: Slot, last: Slot, frame_size: u32 },
    NextMember { to: Slot },
    NextSuffix { to: Slot },
    NextCell { to: Slot },
    NextInRange { to: Slot },
    /// Stores the number of choice points.
    Mark { to: Slot },
    /// Drops the choice points made since the mark.
    Cut { mark: Slot },
    /// Drops the first choice point made since the mark, or makes it resume at `PassOn`.
    Disarm { mark: Slot },
    /// Undoes nonshared assignments, frees the heap, and resumes at the newest choice point.
    Fail,
    /// The same, for a failure that has been counted already.
    Backtrack,
    /// Drops the choice point, and fails further.
    PassOn,

    /// Tells the tracer what is happening. Only a traced program has any.
    Watch { watch: u32, to: Slot, operands: Operands },
    /// Stops with one of the program's complaints, about the operands.
    Fault { complaint: u32, about: Operands },
    /// A thread has reached the end of an entry.
    Halt,
    /// Every thread of an entry has failed.
    Exhausted,
}

impl Instruction {
    /// The address in a jump or choice, for filling in.
    pub(super) fn target_mut(&mut self) -> Option<&mut Address> {
        use Instruction::*;
        match self {
            Jump { to }
            | Repeat { to }
            | JumpIfEqual { to, .. }
            | JumpUnlessEqual { to, .. }
            | JumpIfLess { to, .. }
            | JumpUnlessLess { to, .. }
            | JumpIfSame { to, .. }
            | JumpUnlessSame { to, .. }
            | JumpIfBelow { to, .. }
            | JumpUnlessBelow { to, .. }
            | JumpIfVariant { to, .. }
            | JumpUnlessVariant { to, .. }
            | Choice { alternative: to, .. } => Some(to),
            _ => None,
        }
    }
}

impl Word {
    pub fn new(value: Value) -> Self {
        Self([value.0 as u32, (value.0 >> 32) as u32])
    }

    pub fn value(self) -> Value {
        Value(u64::from(self.0[0]) | u64::from(self.0[1]) << 32)
    }
}

impl std::fmt::Debug for Word {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.value() {
            header if header.is_header() => write!(out, "{:?}({})", header.kind(), header.tag()),
            pointer if pointer.is_pointer() => write!(out, "Constant"),
            immediate => write!(out, "{:?}", immediate.view()),
        }
    }
}
