//! Classes of word, for highlighting. They come from the compiler's own lexer.

use std::ops::Range;

use crate::syntax::lexer;
use crate::syntax::token::Token;

/// For completing what is typed.
#[rustfmt::skip]
pub const RESERVED_WORDS: [&str; 37] = [
    "Abbrev", "Assign", "Assume", "Choose", "Define", "Example", "Execute", "Expect", "Extract", "For", "If",
    "Import", "Let", "Match", "Package", "Species", "Stream", "Try", "Unique", "Var", "While", "all", "and",
    "by", "case", "do", "else", "export", "false", "from", "implementation", "matching", "not", "or", "then",
    "true", "when",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A reserved word, or a closer such as `%If`.
    Keyword,
    /// A name in any of its spellings: `x`, `P`, `?x`, `_f_`.
    Name,
    TypeVariable,
    Number,
    Boolean,
    /// A string or a character.
    Text,
    Comment,
    /// A sign that makes a thread fail, or gathers threads: `{ }`, `<false>`, `[: :]`.
    Search,
    /// Any other operator or punctuation.
    Sign,
    Invalid,
}

impl Class {
    /// Its class in a page's style sheet, if it has a look of its own.
    pub fn style(self) -> Option<&'static str> {
        match self {
            Self::Keyword => Some("keyword"),
            Self::Number | Self::Boolean => Some("literal"),
            Self::Text => Some("string"),
            Self::Comment => Some("comment"),
            Self::TypeVariable => Some("type"),
            Self::Search => Some("search"),
            Self::Name | Self::Sign | Self::Invalid => None,
        }
    }
}

/// Each word of `code`, with its bytes. No word spans lines, so one line can be given at a time.
pub fn words(code: &str) -> impl Iterator<Item = (Class, Range<usize>)> {
    let words: Vec<_> = lexer::words(code).collect();
    // For each brace that is open, the class of its pair. Those of `Var{shared}` and `s{pc := 1}` are no test.
    let mut braces = Vec::new();
    (0..words.len()).map(move |at| {
        let token = |at: usize| words.get(at).map_or(Token::End, |word| word.0);
        let class = match token(at) {
            Token::OpenCurly => {
                braces.push(match (token(at.wrapping_sub(1)), token(at + 2)) {
                    (Token::Var | Token::Define | Token::Let, _) => Class::Keyword,
                    (_, Token::Becomes) => Class::Sign,
                    _ => Class::Search,
                });
                braces[braces.len() - 1]
            }
            Token::CloseCurly => braces.pop().unwrap_or(Class::Search),
            _ if braces.last() == Some(&Class::Keyword) => Class::Keyword,
            other => class(other),
        };
        (class, words[at].1.clone())
    })
}

/// Whether `text` is one name and nothing else, with no `?` before it.
pub fn is_plain_name(text: &str) -> bool {
    matches!(lexer::words(text).next(), Some((Token::Name | Token::CapitalName, word)) if word == (0..text.len()))
}

fn class(token: Token) -> Class {
    use Token::*;
    match token {
        True | False => Class::Boolean,
        _ if token.is_reserved_word() => Class::Keyword,
        Closer => Class::Keyword,
        Name | CapitalName | Binder | InfixName => Class::Name,
        TypeVariable => Class::TypeVariable,
        Integer | Real => Class::Number,
        Char | Text | LineText => Class::Text,
        Comment => Class::Comment,
        OpenCollect | CloseCollect | Fail => Class::Search,
        Invalid | Underscored | ForeignOperator | CurlyText | CurlyChar | UnclosedText => Class::Invalid,
        _ => Class::Sign,
    }
}

/// What a line that is being typed ends in.
pub enum Ending<'line> {
    /// The start of the name of a package, after `Import`.
    Package(&'line str),
    /// The start of a word, which may be empty.
    Word(&'line str),
}

impl<'line> Ending<'line> {
    pub fn of(typed: &'line str) -> Self {
        let stem = typed.trim_end_matches(|it: char| it.is_alphanumeric() || "_'".contains(it));
        match typed.rsplit_once('"') {
            Some((before, path)) if before.trim_end().ends_with("Import") => Self::Package(path),
            _ => Self::Word(typed[stem.len()..].trim_start_matches('_')),
        }
    }
}
