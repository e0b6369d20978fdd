//! The little patterns in which the tables of habits are written, such as `len ( ~expr )`.
//!
//! A shape is pieces with spaces between them, and fits within one line. A piece with no `~` is matched as
//! it stands, and `len|size` or `!=|<>` is either of the two. The others are below, and may end in a digit to tell two apart.
//!
//! | Piece | Matches |
//! | --- | --- |
//! | `~name`, `~Name` | a name, without or with a capital |
//! | `~number`, `~text`, `~operator`, `~any` | one such word, or any |
//! | `~binder`, `~ticked` | a name after a `?` or a backquote, which is left out when it is written back |
//! | `~atom` | a name, literal or bracket, with any `!` or `$` before it and brackets close behind it |
//! | `~expr` | words and whole brackets, up to whatever ends an expression |
//! | `~list` | likewise, with commas |
//! | `~pattern` | likewise; when it is written back, each name gets a `?` |
//! | `~rest` | any words, or none |
//! | `~stop` | a full stop, semicolon or comma; or no word, before a closer, an `else` or the end of the line |
//! | `~start`, `~line`, `~end` | no word, where a statement starts, a line starts, or a line ends |
//! | `^memo` | no word, where `memo` does not stand |
//! | `~margin` | no word, where a line starts that is not indented |
//! | `~species`, `~body` | no word, inside a `Species`, or outside one |
//! | `~typed` | no word, where a [comma is checked](Line::is_typed) |
//! | `~tight`, `~gap` | no word, where there is no space, or some |
//!
//! In a template, `~~expr` has parentheses unless it is an atom, `~word` is which of `len|size` was there, and
//! `~all` is all that was matched. `~recased` and `~renamed` are the last name that was matched, or else the word,
//! with the other case of first letter.

use std::ops::Range;

use crate::syntax::lexer::words;
use crate::syntax::token::Token;
use crate::syntax::with_other_case;

/// How many ways of fitting one shape at one place are tried.
const MOST_TRIES: usize = 500;

pub struct Line<'code> {
    code: &'code str,
    /// With their bytes in `code`.
    pub words: Vec<(Token, Range<usize>)>,
    is_indented: bool,
}

/// Each piece with the words that it matched.
pub type Captures = Vec<(&'static str, Range<usize>)>;

impl<'code> Line<'code> {
    pub fn new(code: &'code str, line: Range<usize>) -> Self {
        let in_code = |range: Range<usize>| line.start + range.start..line.start + range.end;
        let mut found: Vec<(Token, Range<usize>)> = Vec::new();
        for (token, word) in words(&code[line.clone()]).filter(|(token, _)| *token != Token::Comment) {
            let word = in_code(word);
            // The lexer skips `===` as white space, so it is added here as a word for JavaScript's habits to
            // match.
            if let Some(gap) = found.last().map(|(_, last)| last.end..word.start)
                && code[gap.clone()].trim() == "==="
            {
                let start = gap.end - code[gap].trim_start().len();
                found.push((Token::ForeignOperator, start..start + "===".len()));
            }
            found.push((token, word.start..word.start + code[word].trim_end().len()));
        }
        Self { code, words: found, is_indented: code[line].starts_with([' ', '\t']) }
    }

    pub fn token(&self, at: usize) -> Token {
        self.words.get(at).map_or(Token::End, |word| word.0)
    }

    pub fn bytes(&self, words: Range<usize>) -> Range<usize> {
        if words.is_empty() { 0..0 } else { self.words[words.start].1.start..self.words[words.end - 1].1.end }
    }

    pub fn text(&self, words: Range<usize>) -> &'code str {
        &self.code[self.bytes(words)]
    }

    /// What each piece matches, if the shape fits from the word at `start`.
    pub fn fit(&self, shape: &[&'static str], start: usize) -> Option<Captures> {
        let mut captures = Vec::new();
        self.fit_rest(shape, start, &mut captures, &mut { MOST_TRIES }).then_some(captures)
    }

    fn fit_rest(
        &self,
        shape: &[&'static str],
        at: usize,
        captures: &mut Captures,
        tries: &mut usize,
    ) -> bool {
        let Some((piece, rest)) = shape.split_first() else { return true };
        self.ends(piece, at).into_iter().rev().any(|end| {
            *tries = tries.saturating_sub(1);
            captures.push((piece, at..end));
            *tries > 0 && self.fit_rest(rest, end, captures, tries) || captures.pop().is_none()
        })
    }

    /// Where the piece could end if it starts at `at`, nearest first.
    fn ends(&self, piece: &str, at: usize) -> Vec<usize> {
        use Token::*;
        let token = self.token(at);
        let one = |fits: bool| Vec::from_iter(fits.then_some(at + 1));
        let none = |fits: bool| Vec::from_iter(fits.then_some(at));
        match kind(piece) {
            None if let Some(word) = piece.strip_prefix('^').filter(|it| !it.is_empty()) => {
                none(self.literal_end(word, at).is_none())
            }
            None => Vec::from_iter(self.literal_end(piece, at)),
            Some("name") => one(token == Name),
            Some("Name") => one(token == CapitalName),
            Some("number") => one(token == Integer),
            Some("text") => one(token == Text),
            Some("binder") => one(token == Binder),
            Some("ticked") => one(token == TypeVariable),
            Some("operator") => one(token.is_infix()),
            Some("any") => one(token != End),
            Some("atom") => Vec::from_iter(self.atom_end(at)),
            Some("expr") => self.run_ends(at, &[]),
            Some("list" | "pattern") => self.run_ends(at, &[Comma]),
            Some("rest") => (at..=self.words.len()).collect(),
            Some("stop") => {
                [none(matches!(token, End | Closer | Else)), one(matches!(token, Stop | Semicolon | Comma))]
                    .concat()
            }
            Some("start") => none(self.starts_statement(at)),
            Some("line") => none(at == 0),
            Some("margin") => none(at == 0 && !self.is_indented),
            Some("species") => none(self.is_in_species(at)),
            Some("body") => none(!self.is_in_species(at)),
            Some("typed") => none(self.is_typed(at)),
            Some("end") => none(token == End),
            Some("tight") => none(self.is_tight(at)),
            Some("gap") => none(!self.is_tight(at)),
            Some(other) => unreachable!("a table has the unknown piece ~{other}"),
        }
    }

    fn literal_end(&self, piece: &str, at: usize) -> Option<usize> {
        let end_of = |choice: &str| {
            let mut ends =
                (at + 1..=self.words.len()).take_while(|&end| choice.starts_with(self.text(at..end)));
            ends.find(|&end| self.text(at..end) == choice)
        };
        // In `|>` and `||`, the bar is part of a sign.
        if piece.split('|').any(str::is_empty) {
            end_of(piece)
        } else {
            piece.split('|').filter_map(end_of).max()
        }
    }

    fn is_tight(&self, at: usize) -> bool {
        (1..self.words.len()).contains(&at) && self.words[at - 1].1.end == self.words[at].1.start
    }

    /// Whether the word before `at` follows a `Species` that has not been closed.
    fn is_in_species(&self, at: usize) -> bool {
        let before = &self.code[..self.words.get(at).or(self.words.last()).map_or(0, |(_, word)| word.start)];
        before.rsplit_once("Species").is_some_and(|(earlier, inside)| {
            !earlier.ends_with('%') && words(inside).all(|(token, _)| token != Token::Stop)
        })
    }

    /// Whether the types can judge a comma or an arrow put before `at`. They cannot straight inside `$(...)`, which takes
    /// any tuple or function.
    pub fn is_typed(&self, at: usize) -> bool {
        let mut depth = 0;
        let opener = (1..at).rfind(|&it| {
            depth += i32::from(self.token(it).is_closing_bracket())
                - i32::from(self.token(it).closing_bracket().is_some());
            depth < 0
        });
        opener.is_none_or(|it| [self.token(it - 1), self.token(it)] != [Token::Dollar, Token::OpenRound])
    }

    pub fn starts_statement(&self, at: usize) -> bool {
        use Token::*;
        at == 0
            || match self.token(at - 1) {
                Stop => !self.is_tight(at),
                // The braces of `Define{memo}` hold no test.
                CloseCurly => at < 4 || !self.token(at - 4).opens_declaration() || !self.is_tight(at - 3),
                Semicolon | Then | Else | Do | FatArrow | Bar | Closer => true,
                before => matches!(before, Execute | Try | Unique | OpenCollect),
            }
    }

    fn atom_end(&self, start: usize) -> Option<usize> {
        use Token::*;
        let at = (start..).find(|&at| !matches!(self.token(at), Bang | Dollar))?;
        let mut end = match self.token(at) {
            Name | Integer | Real | Char | Text | True | False => at + 1,
            OpenCurly => return None,
            _ => self.bracket_end(at)?,
        };
        while self.token(end) == OpenRound && self.is_tight(end) {
            end = self.bracket_end(end)?;
        }
        Some(end)
    }

    fn bracket_end(&self, start: usize) -> Option<usize> {
        self.token(start).closing_bracket()?;
        let mut depth = 0;
        (start + 1..=self.words.len()).find(|&end| {
            let token = self.token(end - 1);
            depth += i32::from(token.closing_bracket().is_some()) - i32::from(token.is_closing_bracket());
            depth == 0
        })
    }

    fn run_ends(&self, start: usize, also: &[Token]) -> Vec<usize> {
        use Token::*;
        let next = |&at: &usize| match self.token(at) {
            token if token.closing_bracket().is_some() => self.bracket_end(at),
            // A point with no space after it is another language's, as in `xs.length`.
            Stop => (self.is_tight(at + 1) && self.token(at + 1) == Name).then_some(at + 1),
            Name | Binder | Wildcard | Integer | Real | Char | Text | True | False => Some(at + 1),
            Not | Bang | Dollar | ForeignOperator => Some(at + 1),
            Invalid => (self.text(at..at + 1) == "_").then_some(at + 1),
            token => (token.is_infix() || also.contains(&token)).then_some(at + 1),
        };
        std::iter::successors(next(&start), next).collect()
    }

    /// The template with each `~piece` replaced by what was matched.
    pub fn fill(&self, template: &str, captures: &Captures) -> String {
        let mut parts = template.split('~');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        let (mut wants_atom, mut joins_at) = (false, None);
        for part in parts {
            let (piece, after) =
                part.split_at(part.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(part.len()));
            if !piece.is_empty() {
                let words = captured(piece, captures).unwrap_or_default();
                // Words that had no space between them get none.
                if joins_at == Some(words.start) && self.is_tight(words.start) {
                    filled.pop();
                }
                joins_at = (after == " ").then_some(words.end);
                filled += &self.written_back(piece, words, wants_atom);
            }
            filled += after;
            wants_atom = part.is_empty();
        }
        filled
    }

    fn written_back(&self, piece: &str, words: Range<usize>, wants_atom: bool) -> String {
        let text = self.text(words.clone());
        let is_atom = words.len() == 1 || self.bracket_end(words.start) == Some(words.end);
        match piece.trim_end_matches(char::is_numeric) {
            "pattern" => self.with_binders(words),
            "ticked" | "binder" => text[1..].to_owned(),
            "recased" | "renamed" => with_other_case(text),
            _ if wants_atom && !is_atom => format!("({text})"),
            _ => text.to_owned(),
        }
    }

    fn with_binders(&self, words: Range<usize>) -> String {
        let word = |at: usize| {
            let space = if at > words.start && !self.is_tight(at) { " " } else { "" };
            match self.text(at..at + 1) {
                "_" => format!("{space}?"),
                ":" => "::".to_owned(),
                name if self.token(at) == Token::Name => format!("{space}?{name}"),
                other => format!("{space}{other}"),
            }
        };
        words.clone().map(word).collect()
    }
}

/// The words that a template's `piece` stands for.
fn captured(piece: &str, captures: &Captures) -> Option<Range<usize>> {
    let word = || captures.iter().find(|it| is_word(it.0));
    let capture = match piece {
        "all" => return Some(extent(captures)),
        "word" => word(),
        "recased" | "renamed" => captures.iter().rfind(|it| it.0.eq_ignore_ascii_case("~name")).or(word()),
        _ => captures.iter().find(|it| it.0.strip_prefix('~') == Some(piece)),
    };
    capture.map(|it| it.1.clone())
}

/// The words that a whole shape has matched.
pub fn extent(captures: &Captures) -> Range<usize> {
    captures[0].1.start..captures[captures.len() - 1].1.end
}

/// Whether a piece is a name or keyword, or a choice of them.
pub fn is_word(piece: &str) -> bool {
    piece.starts_with(char::is_alphabetic)
}

fn kind(piece: &str) -> Option<&str> {
    piece.strip_prefix('~').filter(|it| is_word(it)).map(|it| it.trim_end_matches(char::is_numeric))
}
