//! A small assembly language that both processors can say in an instruction or two. `x64.rs` and `aarch64.rs` give
//! [`Assembler`] the same methods, and nothing outside this folder knows which it has.
//!
//! No method leaves flags for another, and none changes a register that it is not told to. Each file keeps a few
//! registers to itself, for operands that its processor cannot take as they are.

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x64.rs")]
mod processor;

pub use dynasmrt::DynamicLabel as Label;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler};
pub use processor::*;

/// The processor's own number for a register that holds a word, or [`FIRST_REAL`] more for one that holds a Real.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Register(pub u8);

pub const FIRST_REAL: u8 = 32;
/// The registers for Reals that the translator may use, with a bit for each.
pub const REALS: u64 = 0x3fff << FIRST_REAL;
pub const REGISTER_COUNT: usize = u64::BITS as usize - REALS.leading_zeros() as usize;

/// A place in memory: the sum of one or two registers and a constant.
#[derive(Clone, Copy)]
pub struct Place {
    base: Register,
    index: Option<Register>,
    offset: i32,
}

#[derive(Clone, Copy)]
pub enum Source {
    Register(Register),
    Constant(i64),
    Memory(Place),
}

/// An operation on two words. The last four take a number of places from 0 to 63.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    /// The greater, as unsigned numbers.
    Max,
    ShiftLeft,
    ShiftRight,
    /// To the right, keeping the sign.
    ShiftSigned,
    RotateRight,
}

#[derive(Clone, Copy)]
pub enum RealOperation {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// What may hold of two words. `Less` is for signed numbers, and `Below` for unsigned ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    NotLess,
    Below,
    NotBelow,
    /// Some bit is set in both.
    Overlaps,
    IsApart,
}

pub struct Assembler {
    code: VecAssembler<Relocation>,
    /// Whether a conditional jump may have to go further than a megabyte, which not every processor's can.
    pub reaches_far: bool,
}

impl Assembler {
    /// None if this processor lacks an instruction that is needed.
    pub fn new() -> Option<Self> {
        is_supported().then(|| Self { code: VecAssembler::new(0), reaches_far: false })
    }

    pub fn label(&mut self) -> Label {
        self.code.new_dynamic_label()
    }

    pub fn bind(&mut self, label: Label) {
        self.code.dynamic_label(label);
    }

    pub fn offset(&self) -> usize {
        self.code.offset().0
    }

    pub fn offset_of(&self, label: Label) -> Option<usize> {
        self.code.labels().resolve_dynamic(label).ok().map(|offset| offset.0)
    }

    /// Fills in the jumps. None if one cannot reach its label.
    pub fn finish(self) -> Option<Vec<u8>> {
        let bytes = self.code.finalize();
        // Any other error is the translator's mistake. The interpreter would take over, and hide it from the tests.
        debug_assert!(
            matches!(bytes, Ok(_) | Err(dynasmrt::DynasmError::ImpossibleRelocation(_))),
            "{bytes:?}"
        );
        bytes.ok()
    }
}

impl Register {
    pub fn is_real(self) -> bool {
        self.0 >= FIRST_REAL
    }

    pub fn bit(self) -> u64 {
        1 << self.0
    }

    /// The registers whose bits are set, lowest first.
    pub fn all_in(mut bits: u64) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || {
            let lowest = (bits != 0).then(|| Register(bits.trailing_zeros() as u8))?;
            bits ^= lowest.bit();
            Some(lowest)
        })
    }

    /// The place `offset` bytes after where this register points.
    pub fn at(self, offset: usize) -> Place {
        Place { base: self, index: None, offset: offset as i32 }
    }

    pub fn plus(self, index: Register, offset: i32) -> Place {
        Place { base: self, index: Some(index), offset }
    }

    fn number(self) -> u8 {
        self.0 % FIRST_REAL
    }
}

impl Condition {
    /// This one if `wanted`, and else its opposite.
    pub fn is(self, wanted: bool) -> Self {
        use Condition::*;
        match self {
            _ if wanted => self,
            Equal => NotEqual,
            NotEqual => Equal,
            Less => NotLess,
            NotLess => Less,
            Below => NotBelow,
            NotBelow => Below,
            Overlaps => IsApart,
            IsApart => Overlaps,
        }
    }
}

impl From<Register> for Source {
    fn from(register: Register) -> Self {
        Source::Register(register)
    }
}

impl From<i64> for Source {
    fn from(constant: i64) -> Self {
        Source::Constant(constant)
    }
}

impl From<Place> for Source {
    fn from(place: Place) -> Self {
        Source::Memory(place)
    }
}
