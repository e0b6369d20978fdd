//! How values are stored: each is one word, which may point into a [`Heap`].
//!
//! The low bits of a word say what it is:
//!
//! ```text
//! .....0  an Integer of 63 bits. Larger ones are objects, and no small one ever is
//! ...001  a list cell: the address of its head and tail, which have no header
//! ...011  an object: the address of its header, which its fields follow
//! ...101  an immediate: 5 bits of kind, then a payload such as a character's code. Kinds from 16 on
//!         are headers, which are never values: their payload is 28 bits of tag and 28 of length
//! ...111  a Real of a size from 2^-127 up to 2^129. Others, and zero, are objects
//! ```
//!
//! An address has 32 bits, and the bits above it are zero, but in a *box*. That has an object's tag, and points at the
//! word that is its content. The 28 bits above its address say how far back the header of that word's object is, and
//! the highest says that it is shared. So one object can hold any number of boxes, at one word each.
//!
//! Addresses are indices, so the heap can move, and a word is the same on every target.

pub mod hash_table;
mod heap;
mod number;
mod shape;
pub mod table;

use std::cmp::Ordering;

pub use heap::Heap;
pub use number::Number;
pub use shape::{Readable, Shape, ShapeId, Shapes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub u64);

/// What an object is, and so what its fields are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Tuple,
    /// The tag is the variant's number.
    Variant,
    /// The tag is the function's number, and the fields are what it captured.
    Closure,
    /// The contents of some boxes. No value points at its header. The tag is 1 if the library made them for itself.
    Boxes,
    /// The members. With [`OF_BOXES`] in the tag, the members are boxes, and the fields are their contents.
    Array,
    /// The number of rows, the number of columns, and then the members row by row, as in an array.
    Matrix,
    /// A node of a balanced tree: its size, left, key, value and right.
    Table,
    /// The contents of three boxes, as [`hash_table`] explains.
    HashTable,
    /// One word of raw bits, for a Real that does not fit a value.
    Real,
    /// Raw digits of 64 bits, lowest first. The tag is 1 if it is negative.
    BigInteger,
}

/// A value taken apart, for code that is not hot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Small(i64),
    Real(f64),
    Unit,
    Nil,
    Boolean(bool),
    Char(char),
    /// A variant with no parts.
    Variant(u32),
    EmptyTable,
    Input,
    Absent,
    Cell,
    Box,
    Object,
}

pub const CELL: u64 = 0b001;
pub const OBJECT: u64 = 0b011;
pub const IMMEDIATE: u64 = 0b101;
pub const REAL: u64 = 0b111;
const HEADER: u64 = 16 << 3 | IMMEDIATE;

/// The bits of a pointer that hold its address. Taken alone, they are its offset in the heap in bytes.
pub const ADDRESS: u64 = (u32::MAX as u64) << 3;
/// Added to a pointer to an object, or to a box in it, this gives the box in the next word.
pub const NEXT_BOX: u64 = 1 << 35 | 1 << 3;
pub const SHARED_BOX: u64 = 1 << 63;

/// Bits in the tag of an object whose fields are the contents of boxes.
pub const OF_BOXES: u32 = 0b10;
pub const SHARED: u32 = 0b01;

/// The exponent of a Real of a usual size starts with 0111 or 1000. Adding this to its bits makes both start
/// with 111, and rotating them by [`REAL_ROTATION`] brings those three to the end.
pub const REAL_BIAS: u64 = 0b0111 << 59;
pub const REAL_ROTATION: u32 = 4;

impl Value {
    pub const UNIT: Value = Value::immediate(0, 0);
    pub const NIL: Value = Value::immediate(1, 0);
    pub const FALSE: Value = Value::immediate(2, 0);
    pub const TRUE: Value = Value::immediate(2, 1);
    pub const EMPTY_TABLE: Value = Value::immediate(5, 0);
    pub const INPUT: Value = Value::immediate(6, 0);
    /// No value, which a program never sees: a global not yet made, a prefix not found, a deleted entry.
    pub const ABSENT: Value = Value::immediate(7, 0);
    pub const ZERO: Value = Value::index(0);

    /// The most fields in one object.
    pub const MAX_LENGTH: usize = (1 << 28) - 1;

    const fn immediate(kind: u64, payload: u64) -> Value {
        Value(payload << 8 | kind << 3 | IMMEDIATE)
    }

    pub fn small(integer: i64) -> Option<Value> {
        integer.checked_mul(2).map(|doubled| Value(doubled as u64))
    }

    /// None for a Real that does not fit a word.
    #[inline(always)]
    pub fn real(real: f64) -> Option<Value> {
        Some(Value(real.to_bits().wrapping_add(REAL_BIAS).rotate_left(REAL_ROTATION)))
            .filter(|it| it.0 & 7 == REAL)
    }

    /// The inverse of [`Value::real`].
    #[inline(always)]
    pub fn as_real(self) -> Option<f64> {
        (self.0 & 7 == REAL)
            .then(|| f64::from_bits(self.0.rotate_right(REAL_ROTATION).wrapping_sub(REAL_BIAS)))
    }

    /// The order of two values of one type, unless either is on the heap.
    #[inline(always)]
    pub fn order(self, other: Value) -> Option<Ordering> {
        if self.both_small(other) || self.0 & 7 == IMMEDIATE && other.0 & 7 == IMMEDIATE {
            return Some(self.signed().cmp(&other.signed()));
        }
        self.as_real()?.partial_cmp(&other.as_real()?)
    }

    /// A count or position, which always fits.
    pub const fn index(index: usize) -> Value {
        Value((index as u64) << 1)
    }

    pub fn boolean(truth: bool) -> Value {
        Value::immediate(2, u64::from(truth))
    }

    pub fn char(character: char) -> Value {
        Value::immediate(3, u64::from(character))
    }

    pub fn variant(number: u32) -> Value {
        Value::immediate(4, u64::from(number))
    }

    pub fn cell_at(address: usize) -> Value {
        Value((address as u64) << 3 | CELL)
    }

    pub fn object_at(address: usize) -> Value {
        Value((address as u64) << 3 | OBJECT)
    }

    pub const fn header(kind: Kind, tag: u32, length: usize) -> Value {
        Value((length as u64) << 36 | (tag as u64) << 8 | (kind as u64) << 3 | HEADER)
    }

    /// The box whose content is field `index` of this object.
    #[inline(always)]
    pub fn box_in(self, index: usize, is_shared: bool) -> Value {
        Value(self.0 + (index as u64 + 1) * NEXT_BOX + if is_shared { SHARED_BOX } else { 0 })
    }

    /// The tag of an object that stands for the boxes in its fields.
    pub fn tag_of_boxes(are_shared: bool) -> u32 {
        OF_BOXES | if are_shared { SHARED } else { 0 }
    }

    pub fn is_small(self) -> bool {
        self.0 & 1 == 0
    }

    pub fn both_small(self, other: Value) -> bool {
        (self.0 | other.0) & 1 == 0
    }

    pub fn is_cell(self) -> bool {
        self.0 & 7 == CELL
    }

    pub fn is_object(self) -> bool {
        self.0 & !ADDRESS == OBJECT
    }

    pub fn is_box(self) -> bool {
        self.0 & 7 == OBJECT && !self.is_object()
    }

    /// Whether a box is a shared one.
    pub fn is_shared(self) -> bool {
        self.0 & SHARED_BOX != 0
    }

    pub fn is_pointer(self) -> bool {
        self.0 & 0b101 == 1
    }

    pub fn is_header(self) -> bool {
        self.0 & (HEADER | 7) == HEADER
    }

    /// The word as a number. Small Integers add and compare like this, and so do immediates of one kind.
    pub fn signed(self) -> i64 {
        self.0 as i64
    }

    pub fn as_small(self) -> Option<i64> {
        self.is_small().then_some(self.signed() >> 1)
    }

    /// The inverse of [`Value::index`].
    pub fn as_index(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// An Integer that counts from 1, as an offset below `length`.
    #[inline]
    pub fn as_offset(self, length: usize) -> Option<usize> {
        usize::try_from(self.as_small()? - 1).ok().filter(|&offset| offset < length)
    }

    /// An immediate's payload.
    pub fn payload(self) -> u32 {
        (self.0 >> 8) as u32
    }

    pub fn as_char(self) -> char {
        char::from_u32(self.payload()).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    pub fn address(self) -> usize {
        (self.0 >> 3) as u32 as usize
    }

    /// The address of the cell or object that a pointer leads into.
    pub fn first_address(self) -> usize {
        self.address() - (self.0 << 1 >> 36) as usize
    }

    /// Whether this is a header of the given kind.
    pub fn is_kind(self, kind: Kind) -> bool {
        self.0 as u8 == Value::header(kind, 0, 0).0 as u8
    }

    /// Whether this is the header of an object whose fields are no values.
    #[inline(always)]
    pub fn has_raw_fields(self) -> bool {
        self.is_kind(Kind::Real) || self.is_kind(Kind::BigInteger)
    }

    /// A header's kind.
    pub fn kind(self) -> Kind {
        use Kind::*;
        const KINDS: [Kind; 10] =
            [Tuple, Variant, Closure, Boxes, Array, Matrix, Table, HashTable, Real, BigInteger];
        KINDS[(self.0 as usize >> 3) & 0b1111]
    }

    /// A header's tag.
    pub fn tag(self) -> u32 {
        (self.0 >> 8) as u32 & 0x0fff_ffff
    }

    /// A header's number of fields.
    pub fn length(self) -> usize {
        (self.0 >> 36) as usize
    }

    pub fn view(self) -> View {
        match (self.0 & 7, (self.0 & 0xff) >> 3) {
            _ if self.is_small() => View::Small(self.signed() >> 1),
            _ if let Some(real) = self.as_real() => View::Real(real),
            (CELL, _) => View::Cell,
            (OBJECT, _) if self.is_box() => View::Box,
            (OBJECT, _) => View::Object,
            (_, 0) => View::Unit,
            (_, 1) => View::Nil,
            (_, 2) => View::Boolean(self == Value::TRUE),
            (_, 3) => View::Char(self.as_char()),
            (_, 4) => View::Variant(self.payload()),
            (_, 5) => View::EmptyTable,
            (_, 6) => View::Input,
            _ => View::Absent,
        }
    }
}
