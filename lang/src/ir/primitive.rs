//! The operations that the machine provides in Rust.

/// A built-in operation. Those that the library offers by name get their types from its `Expect`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Primitive {
    Add, Subtract, Multiply, Divide, Power, Negate, Abs, Div, Mod, Gcd,
    Real, Floor, Ceiling, Round, Sqrt,
    Rank, Char, IsLetter, IsWhite, ToUpper, ToLower,
    /// `$`: a value and its shape.
    Text,
    /// `$$`: a value, a width and the value's shape.
    PaddedText,
    Fixed, StringToInteger, StringToReal,
    Length, Reverse, Join, Upto, Downto, Dup, Index,
    /// `#` with the row and the column apart.
    MatrixMember,
    /// The members of a list that come before one of its tails.
    Before,
    /// What follows a prefix in a list, or `ABSENT`.
    AfterPrefix,
    /// `Var b(n) all`: the size, the content, and whether the boxes are shared.
    Boxes,
    /// `Var b(n, m) all`, likewise.
    BoxGrid,
    Array, Elements, ArrayLength,
    Matrix, RowCount, ColumnCount, Row, Column, DiagonalLeftRight, DiagonalRightLeft,
    Insert, Remove, At, IsKey, ToList, TableSize,
    Write, Writeln, ReadLine, IsAtEnd, CommandLine,
    /// Takes an index of the program's extractions, and gives the tuple of what it read.
    Extract,
    Error,
}

impl Primitive {
    /// The most operands that one takes.
    pub const MAX_OPERANDS: usize = 4;

    /// The primitive that the library offers as `name`, and how many operands each argument makes.
    pub fn named(name: &str) -> Option<(Primitive, &'static [usize])> {
        use Primitive::*;
        Some(match name {
            "abs" => (Abs, &[1]),
            "div" => (Div, &[2]),
            "mod" => (Mod, &[2]),
            "gcd" => (Gcd, &[2]),
            "real" => (Real, &[1]),
            "floor" => (Floor, &[1]),
            "ceiling" => (Ceiling, &[1]),
            "round" => (Round, &[1]),
            "sqrt" => (Sqrt, &[1]),
            "rank" => (Rank, &[1]),
            "char" => (Char, &[1]),
            "letter?" => (IsLetter, &[1]),
            "white?" => (IsWhite, &[1]),
            "toUpper" => (ToUpper, &[1]),
            "toLower" => (ToLower, &[1]),
            "fixed" => (Fixed, &[1, 1]),
            "stringToInteger" => (StringToInteger, &[1]),
            "stringToReal" => (StringToReal, &[1]),
            "length" => (Length, &[1]),
            "reverse" => (Reverse, &[1]),
            "upto" => (Upto, &[2]),
            "downto" => (Downto, &[2]),
            "dup" => (Dup, &[1, 1]),
            "array" => (Array, &[1]),
            "elements" => (Elements, &[1]),
            "arrayLength" => (ArrayLength, &[1]),
            "matrix" => (Matrix, &[1]),
            "nrows" => (RowCount, &[1]),
            "ncols" => (ColumnCount, &[1]),
            "row" => (Row, &[1, 1]),
            "column" => (Column, &[1, 1]),
            "diagLR" => (DiagonalLeftRight, &[2, 1]),
            "diagRL" => (DiagonalRightLeft, &[2, 1]),
            "insert" => (Insert, &[3]),
            "remove" => (Remove, &[2]),
            "at" => (At, &[2]),
            "keyMember?" => (IsKey, &[2]),
            "toList" => (ToList, &[1]),
            "tableSize" => (TableSize, &[1]),
            "Write" => (Write, &[1]),
            "Writeln" => (Writeln, &[1]),
            "readLine" => (ReadLine, &[1]),
            "atEnd?" => (IsAtEnd, &[1]),
            "error" => (Error, &[1]),
            _ => return None,
        })
    }

    pub fn can_fail(self) -> bool {
        use Primitive::*;
        matches!(self, StringToInteger | StringToReal | At | ReadLine | Extract)
    }
}
