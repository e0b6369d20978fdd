//! The little that the tangler must know of a language: where its string literals are.

/// How string literals look in the language being tangled.
///
/// Inside one, a no-break space is kept, and what looks like an HTML tag or a chunk's name is code.
/// A literal ends with its line at the latest.
///
/// ```
/// # use astarte_tangle::{Document, Format, Strings};
/// const PYTHON: Strings = Strings::quoted_by(&['"', '\'']).escape('\\').line_comment("#");
///
/// let document = Document::read(b"<pre>%+ <b>print</b>('<b>')</pre>", Format::Html, &PYTHON)?;
/// assert_eq!(document.tangle()?.text(), "print('<b>')\n");
/// # Ok::<(), astarte_tangle::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Strings {
    quotes: &'static [char],
    escape: Option<char>,
    character_quote: Option<char>,
    line_comment: Option<&'static str>,
    line_string: Option<&'static str>,
}

impl Strings {
    /// A language without string literals.
    pub const NONE: Self = Self::quoted_by(&[]);

    /// Strings open with one of `quotes`, and close with the same one.
    pub const fn quoted_by(quotes: &'static [char]) -> Self {
        Self { quotes, escape: None, character_quote: None, line_comment: None, line_string: None }
    }

    /// Within a literal, the character after `escape` does not close it.
    #[must_use]
    pub const fn escape(self, escape: char) -> Self {
        Self { escape: Some(escape), ..self }
    }

    /// One character between two of `quote` is a literal, unless the first ends a name, as in `n'`.
    #[must_use]
    pub const fn character_quote(self, quote: char) -> Self {
        Self { character_quote: Some(quote), ..self }
    }

    /// From `opener` to the end of the line is a comment, where quotes open nothing.
    #[must_use]
    pub const fn line_comment(self, opener: &'static str) -> Self {
        Self { line_comment: Some(opener), ..self }
    }

    /// From `opener` to the end of the line is a string.
    #[must_use]
    pub const fn line_string(self, opener: &'static str) -> Self {
        Self { line_string: Some(opener), ..self }
    }
}

/// What a place in a line of code is inside of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Within {
    #[default]
    Code,
    Comment,
    String {
        quote: char,
        escaped: bool,
    },
    LineString,
    Character {
        escaped: bool,
    },
    AfterCharacter,
}

impl Within {
    pub fn is_literal(self) -> bool {
        matches!(self, Self::String { .. } | Self::LineString | Self::Character { .. })
    }

    pub fn is_string_or_comment(self) -> bool {
        matches!(self, Self::String { .. } | Self::LineString | Self::Comment)
    }

    /// The state after `line`, given that `self` is the state before its last character.
    pub fn after(self, line: &str, strings: &Strings) -> Self {
        let mut backwards = line.chars().rev();
        let Some(last) = backwards.next() else { return self };
        let opens = |opener: Option<&str>| opener.is_some_and(|opener| line.ends_with(opener));
        let is_escape = Some(last) == strings.escape;
        let is_character_quote = Some(last) == strings.character_quote;
        match self {
            Self::Comment | Self::LineString => self,
            Self::String { quote, escaped: false } if last == quote => Self::Code,
            Self::String { quote, escaped } => Self::String { quote, escaped: is_escape && !escaped },
            Self::Character { escaped: false } if is_escape => Self::Character { escaped: true },
            Self::Character { .. } => Self::AfterCharacter,
            Self::AfterCharacter if is_character_quote => Self::Code,
            _ if opens(strings.line_comment) => Self::Comment,
            _ if opens(strings.line_string) => Self::LineString,
            _ if strings.quotes.contains(&last) => Self::String { quote: last, escaped: false },
            _ if is_character_quote
                && !backwards.next().is_some_and(|c| c.is_alphanumeric() || c == '_' || c == last) =>
            {
                Self::Character { escaped: false }
            }
            _ => Self::Code,
        }
    }
}
