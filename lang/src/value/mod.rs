//! How values are stored: each is one word, which may point into a [`Heap`].
//!
//! The low bits of a word say what it is:
//!
//! ```text
//! .....0  an Integer of 63 bits. Larger ones are objects, and no small one ever is
//! ...001  a list cell: the address of its head and tail, which have no header
//! ...011  an object: the address of its header, which its fields follow
//! ...101  an immediate: 5 bits of kind, then a payload such as a character's code
//! ...111  a header: 5 bits of kind, 28 of tag, 28 of length. Never a value
//! ```
//!
//! Addresses are indices, so the heap can move, and a word is the same on every target.

pub mod hash_table;
mod heap;
mod number;
mod shape;
pub mod table;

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
    /// The content. The tag of either kind of box is 1 if the library made it for its own use.
    SharedBox,
    /// The content, and the stamp of the choice point for which it was last trailed.
    NonsharedBox,
    Array,
    /// The number of rows, the number of columns, and then the members row by row.
    Matrix,
    /// A node of a balanced tree: its size, left, key, value and right.
    Table,
    /// Three boxes, as [`hash_table`] explains.
    HashTable,
    /// One word of raw bits.
    Real,
    /// Raw digits of 64 bits, lowest first. The tag is 1 if it is negative.
    BigInteger,
    /// Only during a collection: the object has been copied, and this holds its new address.
    Moved,
}

/// A value taken apart, for code that is not hot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Small(i64),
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
    Object,
}

const CELL: u64 = 0b001;
const OBJECT: u64 = 0b011;
const IMMEDIATE: u64 = 0b101;
const HEADER: u64 = 0b111;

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

    pub fn moved_to(address: usize) -> Value {
        Value(Value::header(Kind::Moved, 0, 0).0 | (address as u64) << 8)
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
        self.0 & 7 == OBJECT
    }

    pub fn is_pointer(self) -> bool {
        self.0 & 0b101 == 1
    }

    pub fn is_header(self) -> bool {
        self.0 & 7 == HEADER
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
        (self.0 >> 3) as usize
    }

    /// The same kind of pointer, to another address.
    pub fn with_address(self, address: usize) -> Value {
        Value((address as u64) << 3 | self.0 & 7)
    }

    /// Whether this is a header of the given kind.
    pub fn is_kind(self, kind: Kind) -> bool {
        self.0 as u8 == Value::header(kind, 0, 0).0 as u8
    }

    /// A header's kind.
    pub fn kind(self) -> Kind {
        use Kind::*;
        const KINDS: [Kind; 12] = [
            Tuple,
            Variant,
            Closure,
            SharedBox,
            NonsharedBox,
            Array,
            Matrix,
            Table,
            HashTable,
            Real,
            BigInteger,
            Moved,
        ];
        KINDS[(self.0 as usize & 0xff) >> 3]
    }

    /// A header's tag.
    pub fn tag(self) -> u32 {
        (self.0 >> 8) as u32 & 0x0fff_ffff
    }

    /// A header's number of fields.
    pub fn length(self) -> usize {
        (self.0 >> 36) as usize
    }

    /// The inverse of [`Value::moved_to`].
    pub fn new_address(self) -> usize {
        (self.0 >> 8) as usize
    }

    pub fn view(self) -> View {
        match (self.0 & 7, (self.0 & 0xff) >> 3) {
            _ if self.is_small() => View::Small(self.signed() >> 1),
            (CELL, _) => View::Cell,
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
