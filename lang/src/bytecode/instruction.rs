//! The machine's instructions.

use crate::builtin::Primitive;
use crate::value::Value;

/// A place in the current frame. Slot 0 holds the way back to the caller, and parameters follow it.
pub type Slot = u32;

/// The index of an instruction.
pub type Address = u32;

/// How many of a list's members `Index` reaches by itself.
pub const NEAR_MEMBERS: usize = 32;
/// An Integer of less than this size is exact as a Real, and so is a Real's `Floor` as a small Integer.
pub const EXACT_SIZE: i64 = 1 << f64::MANTISSA_DIGITS;

/// A run of slots, or of a table's addresses, in [`Bytecode::operands`](super::Bytecode::operands).
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    pub start: u32,
    pub count: u32,
}

/// A word in two halves, so that instructions need no padding.
#[derive(Clone, Copy)]
pub struct Word([u32; 2]);

/// A Real, likewise.
#[derive(Clone, Copy)]
pub struct Bits(Word);

/// Arithmetic takes Integers unless its name says otherwise, and is fast on small ones. Comparisons take any type.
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

    /// These work on bare Reals: slots that hold a Real's 64 bits, and no value.
    LoadReal { to: Slot, real: Bits },
    Wrap { to: Slot, from: Slot },
    Unwrap { to: Slot, from: Slot },
    RealAdd { to: Slot, left: Slot, right: Slot },
    RealSubtract { to: Slot, left: Slot, right: Slot },
    RealMultiply { to: Slot, left: Slot, right: Slot },
    RealDivide { to: Slot, left: Slot, right: Slot },
    RealNegate { to: Slot, from: Slot },
    RealAbs { to: Slot, from: Slot },
    Sqrt { to: Slot, from: Slot },
    /// `/`, of two Integers.
    Divide { to: Slot, left: Slot, right: Slot },
    ToReal { to: Slot, from: Slot },
    Floor { to: Slot, from: Slot },

    Rank { to: Slot, from: Slot },
    ArrayLength { to: Slot, from: Slot },
    /// Any other built-in operation.
    Primitive { primitive: Primitive, to: Slot, operands: Operands },

    Cons { to: Slot, head: Slot, tail: Slot },
    Head { to: Slot, list: Slot },
    Tail { to: Slot, list: Slot },
    Make { to: Slot, header: Word, fields: Operands },
    Field { to: Slot, object: Slot, index: u32 },
    /// `#`, which is fast on an array, and up to [`NEAR_MEMBERS`] places into a list.
    Index { to: Slot, collection: Slot, index: Slot },
    MatrixMember { to: Slot, matrix: Slot, row: Slot, column: Slot },
    /// What follows the prefix, or `ABSENT`, which is fast if the first members differ.
    AfterPrefix { to: Slot, list: Slot, prefix: Slot },
    NewBox { to: Slot, content: Slot, is_shared: bool, tag: u32 },
    Content { to: Slot, holder: Slot },
    /// Trails a nonshared box, or protects what goes into a shared one.
    Assign { target: Slot, content: Slot },
    /// Adds to a list that is being built from the front.
    SetTail { cell: Slot, tail: Slot },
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
    JumpIfRealLess { left: Slot, right: Slot, to: Address },
    JumpUnlessRealLess { left: Slot, right: Slot, to: Address },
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
    /// Stores the height of the stack of choice points.
    Height { to: Slot },
    /// Drops the choice points above the height.
    Cut { height: Slot },
    /// Drops the lowest choice point above the height, or makes it resume at `PassOn`.
    Disarm { height: Slot },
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
    pub fn target_mut(&mut self) -> Option<&mut Address> {
        use Instruction::*;
        match self {
            Jump { to }
            | Repeat { to }
            | JumpIfEqual { to, .. }
            | JumpUnlessEqual { to, .. }
            | JumpIfLess { to, .. }
            | JumpUnlessLess { to, .. }
            | JumpIfRealLess { to, .. }
            | JumpUnlessRealLess { to, .. }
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

impl Bits {
    pub fn new(bits: u64) -> Self {
        Self(Word::new(Value(bits)))
    }

    pub fn real(self) -> f64 {
        f64::from_bits(self.0.value().0)
    }
}

impl std::fmt::Debug for Bits {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.real().fmt(out)
    }
}
