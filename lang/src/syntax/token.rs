//! The kinds of word that code is made of.

use logos::Logos;

/// One kind of word. Its text is found from its span.
///
/// `letter` only leaves out Unicode's blocks of punctuation and symbols, which keeps the generated
/// automaton small; the lexer then classifies a word by its first character.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[logos(skip r"[ \t\r\n\f\x0B\u{A0}\u{2000}-\u{200B}\u{202F}\u{3000}\u{FEFF}]+|===+|---+|%\+")]
#[logos(subpattern letter = r"[A-Za-z\u{AA}\u{B5}\u{BA}\u{C0}-\u{D6}\u{D8}-\u{F6}\u{F8}-\u{1FFF}\u{2100}-\u{214F}\u{2C00}-\u{2DFF}\u{3005}-\u{FDFF}\u{FE70}-\u{FEFC}\u{FF21}-\u{FFDC}\u{10000}-\u{1EFFF}\u{20000}-\u{3FFFF}]")]
#[logos(subpattern word = r"(?&letter)(_*((?&letter)|[0-9]))*('+|\?)?")]
#[rustfmt::skip]
pub enum Token {
    #[regex("(?&word)")] Name,
    /// A word with a capital first: a procedure or a type.
    CapitalName,
    #[regex(r"\?(?&word)")] Binder,
    #[regex("_(?&word)_")] InfixName,
    #[regex("`(?&word)")] TypeVariable,
    #[regex("%(?&word)")] Closer,

    #[regex("[0-9]+")] Integer,
    #[regex(r"[0-9]+\.[0-9]+([eE][+-]?[0-9]+)?")] Real,
    #[regex(r"'([^'\\\n]|\\[^\n])*'")] Char,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)] Text,
    #[regex(r#"%"[^\n]*"#, allow_greedy = true)] LineText,
    #[regex(r"%%[^\n]*", allow_greedy = true)] Comment,

    #[token("all")] All,
    #[token("and")] #[token("_and_", priority = 100)] And,
    #[token("by")] By,
    #[token("case")] Case,
    #[token("do")] Do,
    #[token("else")] Else,
    #[token("export")] Export,
    #[token("false")] False,
    #[token("from")] From,
    #[token("implementation")] Implementation,
    #[token("matching")] Matching,
    #[token("not")] Not,
    #[token("or")] #[token("_or_", priority = 100)] Or,
    #[token("then")] Then,
    #[token("true")] True,
    #[token("when")] When,

    #[token("Abbrev")] Abbrev,
    #[token("Assign")] Assign,
    #[token("Assume")] Assume,
    #[token("Choose")] Choose,
    #[token("Define")] Define,
    #[token("Example")] Example,
    #[token("Execute")] Execute,
    #[token("Expect")] Expect,
    #[token("Extract")] Extract,
    #[token("For")] For,
    #[token("If")] If,
    #[token("Import")] Import,
    #[token("Let")] Let,
    #[token("Match")] Match,
    #[token("Package")] Package,
    #[token("Species")] Species,
    #[token("Stream")] Stream,
    #[token("Try")] Try,
    #[token("Unique")] Unique,
    #[token("Var")] Var,
    #[token("While")] While,

    #[token("(")] OpenRound,
    #[token(")")] CloseRound,
    #[token("[")] OpenSquare,
    #[token("]")] CloseSquare,
    #[token("{")] OpenCurly,
    #[token("}")] CloseCurly,
    #[token("[:")] OpenCollect,
    #[token(":]")] CloseCollect,
    #[token("<:")] OpenShared,
    #[token(":>")] CloseShared,
    #[token("<:%")] OpenNonshared,
    #[token("%:>")] CloseNonshared,

    #[token("<false>")] Fail,
    #[token("?")] Wildcard,
    #[token(".")] Stop,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token("|")] Bar,
    #[token("=")] Equals,
    #[token(":=")] Becomes,
    #[token("=>")] FatArrow,
    #[token("->")] Arrow,

    #[token("#")] Hash,
    #[token("!")] #[token("@")] Bang,
    #[token("$")] Dollar,
    #[token("$$")] DollarDollar,
    #[token("^")] Caret,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("--")] MinusMinus,
    #[token("::")] ColonColon,
    #[token("++")] PlusPlus,
    #[token("==")] EqualsEquals,
    #[token("=/=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterEqual,

    /// An operator of another language, which is kept whole for the sake of its message.
    #[regex(r"!=|<>|/=|=< |&&|\|\||%|\*\*|≠|≤|≥|×|−")] ForeignOperator,
    /// A name of another language, which is kept whole for the same reason.
    #[regex(r"\??(?&letter)(_*((?&letter)|[0-9]))*_+")] Underscored,
    #[regex(r#"[“”„][^“”"\n]*[“”"]|"[^“”"\\\n]*”"#)] CurlyText,
    #[regex(r"[‘’][^‘’'\n]*[‘’']")] CurlyChar,
    #[regex(r#""([^"\\\n]|\\[^\n])*"#, priority = 1)] UnclosedText,

    /// Something that the lexer has already reported.
    Invalid,
    End,
}

impl Token {
    pub fn is_reserved_word(self) -> bool {
        use Token::*;
        self.opens_construct()
            || matches!(self, All | And | By | Case | Do | Else | Export | False | From | Implementation)
            || matches!(self, Matching | Not | Or | Then | True | When)
    }

    /// Whether this is a reserved word whose construct ends with a full stop or `%Word`.
    pub fn opens_construct(self) -> bool {
        self.opens_declaration() || self.opens_statement() || self.opens_block() || self == Token::Package
    }

    pub fn opens_declaration(self) -> bool {
        use Token::*;
        matches!(self, Define | Let | Var | Assume | Example | Import | Expect | Abbrev | Species | Execute)
    }

    fn opens_statement(self) -> bool {
        use Token::*;
        matches!(self, Define | Let | Var | Assume | Match | Assign | Extract | For | While)
    }

    pub fn opens_block(self) -> bool {
        use Token::*;
        matches!(self, If | Choose | Try | Stream | Unique)
    }

    /// Whether a statement or block can start here.
    pub fn starts_statement(self) -> bool {
        use Token::*;
        self.opens_statement() || self.opens_block() || matches!(self, CapitalName | OpenCurly | Fail)
    }

    pub fn is_infix(self) -> bool {
        use Token::*;
        matches!(
            self,
            InfixName | And | Or | Hash | DollarDollar | Caret | Star | Slash | Plus | Minus | MinusMinus
        ) || matches!(
            self,
            ColonColon | PlusPlus | EqualsEquals | NotEqual | Less | LessEqual | Greater | GreaterEqual
        )
    }

    /// Whether it only groups or separates other words.
    pub fn is_punctuation(self) -> bool {
        use Token::*;
        matches!(self, Stop | Comma | Semicolon | Colon | Bar | Equals | Closer | Then | Do)
            || self.closing_bracket().is_some()
            || self.is_closing_bracket()
    }

    /// The bracket that ends this one.
    pub fn closing_bracket(self) -> Option<(Token, &'static str)> {
        use Token::*;
        Some(match self {
            OpenRound => (CloseRound, ")"),
            OpenSquare => (CloseSquare, "]"),
            OpenCurly => (CloseCurly, "}"),
            OpenCollect => (CloseCollect, ":]"),
            OpenShared => (CloseShared, ":>"),
            OpenNonshared => (CloseNonshared, "%:>"),
            _ => return None,
        })
    }

    pub fn is_closing_bracket(self) -> bool {
        use Token::*;
        matches!(self, CloseRound | CloseSquare | CloseCurly | CloseCollect | CloseShared | CloseNonshared)
    }
}
