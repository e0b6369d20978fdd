//! The one table of what is built in. An `Expect` in the library gives each named entry its type, and
//! `runtime::builtins` carries each [`Primitive`] out.

use crate::value::Value;

/// What a name of the library stands for, if the library does not define it.
#[derive(Clone, Copy)]
pub enum Builtin {
    Each,
    Constant(Value),
    /// Whether the program is compiled for a tracer that shows values.
    IsTraced,
    /// Tells the tracer of a guess at an unknown.
    Guessed,
    /// A function that gives this field of its argument.
    Field(u32),
    /// With the number of operands that each curried argument makes: `[2, 1]` for `f (a, b) c`.
    Primitive(Primitive, &'static [usize]),
}

/// Something that is compiled once for each [`Primitive`]. A short one then costs no more than its own work.
pub trait ForEachPrimitive {
    type Output;

    fn for_number<const NUMBER: usize>() -> Self::Output;
}

macro_rules! builtins {
    (
        $($special:literal => $meaning:expr,)*
        primitives: $($(#[$doc:meta])* $primitive:ident $(= $name:literal $widths:tt)?,)*
    ) => {
        /// An operation that the runtime provides. Those with no name stand for operators and statements.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Primitive { $($(#[$doc])* $primitive,)* }

        impl Primitive {
            /// Each at its number.
            pub const ALL: &[Primitive] = &[$(Primitive::$primitive,)*];

            /// What `T` has for this one.
            pub fn select<T: ForEachPrimitive>(self) -> T::Output {
                match self {
                    $(Primitive::$primitive => T::for_number::<{ Primitive::$primitive as usize }>(),)*
                }
            }
        }

        impl Builtin {
            pub fn named(name: &str) -> Option<Self> {
                Some(match name {
                    $($special => $meaning,)*
                    $($($name => Self::Primitive(Primitive::$primitive, &$widths),)?)*
                    _ => return None,
                })
            }
        }
    };
}

builtins! {
    "each" => Self::Each,
    "bxStdin" => Self::Constant(Value::INPUT),
    "emptyTable" => Self::Constant(Value::EMPTY_TABLE),
    "traced?" => Self::IsTraced,
    "Guessed" => Self::Guessed,
    "nrows" => Self::Field(0),
    "ncols" => Self::Field(1),

    primitives:
    Add, Subtract, Multiply, Divide, Power, Negate,
    Abs = "abs" [1], Div = "div" [2], Mod = "mod" [2], Gcd = "gcd" [2], Sqrt = "sqrt" [1],
    Real = "real" [1], Floor = "floor" [1], Ceiling = "ceiling" [1], Round = "round" [1],
    Exp = "exp" [1], Ln = "ln" [1], Sin = "sin" [1], Cos = "cos" [1], Atan2 = "atan2" [2],
    BitAnd = "bitAnd" [2], BitOr = "bitOr" [2], BitXor = "bitXor" [2], BitCount = "bitCount" [1],
    ShiftLeft = "shiftLeft" [2], ShiftRight = "shiftRight" [2],

    Rank = "rank" [1], Char = "char" [1], IsLetter = "letter?" [1], IsWhite = "white?" [1],
    IsUpper = "upper?" [1], IsLower = "lower?" [1],
    ToUpper = "toUpper" [1], ToLower = "toLower" [1], Fixed = "fixed" [1, 1],
    StringToInteger = "stringToInteger" [1], StringToReal = "stringToReal" [1],
    /// `$`: a value and its shape.
    Text,
    /// `$$`: a value, a width and the value's shape.
    PaddedText,

    Join, Length = "length" [1], Reverse = "reverse" [1],
    Tally = "tally" [1],
    Upto = "upto" [2], Downto = "downto" [2], Dup = "dup" [1, 1],
    /// The members of a list that come before one of its tails, followed by a third list.
    Before,
    /// The first tail of a list that starts with a prefix, or `ABSENT`.
    Seek,
    /// What follows a prefix in a list, or `ABSENT`.
    AfterPrefix,
    /// `Var b(n) all`: the size, the content, and whether the boxes are shared.
    Boxes,
    /// `Var b(n, m) all`, likewise.
    BoxGrid,
    /// `array` of what [`Self::Boxes`] would give, and `matrix` of what [`Self::BoxGrid`] would.
    BoxArray,
    BoxMatrix,

    Index, Array = "array" [1], ArrayLength = "arrayLength" [1],
    Matrix = "matrix" [1],
    /// The list of an array's or a matrix's fields from one number up to another, so many apart.
    Fields = "fields" [4],
    /// The fault for a row or a column that is not there: its number, how many there are, and whether it is a row.
    NoSuchLine = "noSuchLine" [3],
    /// `#` with the row and the column apart.
    MatrixMember,

    Insert = "insert" [3], Remove = "remove" [2], At = "at" [2], IsKey = "keyMember?" [2],
    ToList = "toList" [1], TableSize = "tableSize" [1],

    SharedTable = "sharedTable" [0], NonsharedTable = "nonsharedTable" [0],
    Put = "Put" [3], Delete = "Delete" [2], Get = "get" [2], Has = "has?" [2],
    Entries = "entries" [1], EntryCount = "entryCount" [1],
    /// Takes a remembered function's table, a key and its number. Gives the list of results, or opens the
    /// call and gives `ABSENT`.
    Recall,
    /// Closes the newest open call with its results, latest first, and gives them in order.
    Remember,

    Write = "Write" [1], Writeln = "Writeln" [1],
    ReadLine = "readLine" [1], ReadAll = "readAll" [1], IsAtEnd = "atEnd?" [1],
    CommandLine = "commandLine" [], Error = "error" [1],
    /// Takes an index of the program's extractions, and gives the tuple of what it read.
    Extract,
}

impl Primitive {
    /// The most operands that one takes.
    pub const MAX_OPERANDS: usize = 4;

    pub fn can_fail(self) -> bool {
        use Primitive::*;
        matches!(self, StringToInteger | StringToReal | At | Get | ReadLine | Extract)
    }

    /// False for some that only look at their operands, and so can be called more cheaply.
    pub const fn may_allocate(self) -> bool {
        use Primitive::*;
        !matches!(
            self,
            Char | IsLetter
                | IsWhite
                | IsUpper
                | IsLower
                | ToUpper
                | ToLower
                | Length
                | Seek
                | AfterPrefix
                | Index
                | At
                | IsKey
                | TableSize
                | Get
                | Has
                | EntryCount
        )
    }

    /// Whether it may change something that backtracking puts back.
    pub const fn assigns(self) -> bool {
        matches!(self, Primitive::Put | Primitive::Delete)
    }
}
