//! Finds the delimiters that begin and end a solution region.

use std::ops::Range;

use super::bytes::{find, is_line_end};

/// Opens a line of a region that the handout keeps, as code.
pub const STARTER: &[u8] = b"%% STARTER:";

/// What an editor may write for a space.
const SPACES: [&[u8]; 6] = [b" ", b"\t", b"\xc2\xa0", b"&nbsp;", b"&#160;", b"&#xa0;"];

/// How much of a line a message quotes on each side of a delimiter.
const CONTEXT_BYTES: usize = 30;

pub struct Delimiter {
    pub begins: bool,
    pub words: Range<usize>,
    /// `None` if the words open no comment, which is a mistake.
    pub comment: Option<Comment>,
}

#[derive(Clone)]
pub enum Comment {
    Code,
    Prose(Range<usize>),
}

/// Finds the two words in capitals anywhere, and in any letter case where they open a comment.
pub fn all(text: &[u8]) -> impl Iterator<Item = Delimiter> {
    let word = move |at: usize, word: &[u8]| {
        text.get(at..at + word.len())
            .is_some_and(|found| found.eq_ignore_ascii_case(word))
            .then(|| at + word.len())
    };
    // Where the latest `-->` was found, so that no stretch is searched twice.
    let mut closer = Some(0);
    (0..text.len()).filter_map(move |start| {
        let (begins, first_end) =
            word(start, b"begin").map(|end| (true, end)).or(word(start, b"end").map(|end| (false, end)))?;
        let before = without_final_spaces(&text[..start]);
        let words = start..word(end_of_gap(text, first_end, before.ends_with(b"<!--")), b"solution")?;
        let is_prose = text[words.clone()].iter().any(u8::is_ascii_lowercase)
            || text[..start].last().is_some_and(u8::is_ascii_alphabetic);
        let comment = if before.ends_with(b"%%") {
            Some(Comment::Code)
        } else if let Some(before) = before.strip_suffix(b"<!--") {
            if closer.is_some_and(|at| at < words.end) {
                closer = find(&text[words.end..], b"-->").map(|at| words.end + at);
            }
            closer.map(|at| Comment::Prose(before.len()..at + 3))
        } else if is_prose {
            return None;
        } else {
            None
        };
        Some(Delimiter { begins, words, comment })
    })
}

/// The words at `place` with what is near them on their line, for a message.
pub fn quote(text: &[u8], place: Range<usize>) -> String {
    let is_in_line = |byte: &&u8| !is_line_end(byte);
    let before = text[..place.start].iter().rev().take(CONTEXT_BYTES).take_while(is_in_line).count();
    let after = text[place.end..].iter().take(CONTEXT_BYTES).take_while(is_in_line).count();
    let line = String::from_utf8_lossy(&text[place.start - before..place.end + after]);
    line.split_whitespace().skip_while(|&word| word == "%+").collect::<Vec<_>>().join(" ")
}

/// Where the gap between a delimiter's words ends. Only an HTML comment may be wrapped there.
fn end_of_gap(text: &[u8], mut at: usize, may_wrap: bool) -> usize {
    let others: &[&[u8]] = if may_wrap { &[b"_", b"-", b"\r", b"\n"] } else { &[b"_", b"-"] };
    while let Some(filler) = SPACES.iter().chain(others).find(|it| text[at..].starts_with(it)) {
        at += filler.len();
    }
    at
}

fn without_final_spaces(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = SPACES.iter().find_map(|space| text.trim_ascii_end().strip_suffix(*space)) {
        text = rest;
    }
    text.trim_ascii_end()
}
