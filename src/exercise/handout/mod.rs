//! Cuts the solution regions out of a master document.
//!
//! It works on bytes, so that everything else keeps its encoding and its line ends. Anything that is
//! nearly a mark is an error: a region that went unnoticed would be handed to the class.

mod bytes;
mod cut;
mod marks;
mod near;
mod quotes;
#[cfg(test)]
mod tests;
mod words;

use std::fmt;
use std::ops::Range;

use astarte_tangle::{Document, Format, Strings};
use pulldown_cmark::{Event, Parser};

use bytes::{ascii_compatible, holds_any, is_line_end, line_number};
pub use cut::{cut, cut_and_wrap};
use marks::{Comment, Mark};

/// Why a document could not be cut.
#[derive(Debug, PartialEq)]
pub struct BadMark {
    pub line: usize,
    pub message: String,
}

impl BadMark {
    fn at(text: &[u8], offset: usize, message: impl Into<String>) -> Self {
        Self { line: line_number(text, offset), message: message.into() }
    }
}

impl fmt::Display for BadMark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "on line {}, {}", self.line, self.message)
    }
}

/// The document as students get it.
pub fn of(master: &[u8], format: Format) -> Result<Vec<u8>, BadMark> {
    let near = read(master, format).and_then(|document| near_mark(&document, format));
    let handout = match (cut(master), near) {
        (Ok(handout), None) => handout,
        (Err(bad), None) => return Err(bad),
        // The near mark is the likely reason why an earlier one has no partner.
        (Err(bad), Some(near)) if bad.line < near.line => {
            return Err(BadMark { message: format!("{}; {near}", bad.message), ..bad });
        }
        (_, Some(near)) => return Err(near),
    };
    // Tags or an editor's wrapping can hide a mark from all but the tangler.
    if let Some(document) = read(&handout, format)
        && let code = document.as_written().code
        && let Some(mark) = marks::all(code.text().as_bytes()).next()
    {
        let message = "a mark must be plain text on one line, with no tag inside it";
        let offset = code.range_in_document(mark.words).start;
        return Err(BadMark::at(document.text().as_bytes(), offset, message));
    }
    Ok(handout)
}

/// Whether a document that belongs to no exercise has a region, or a near mark. Its prose may also just
/// quote a mark.
pub fn is_master(bytes: &[u8], format: Format) -> bool {
    let Some(document) = read(bytes, format) else { return false };
    marks::all(document.as_written().code.text().as_bytes()).next().is_some()
        || has_mark_in_prose(document.text(), format)
        || near_mark(&document, format).is_some()
}

/// The line of a mark in a file that [is no master](is_master): in tangled code under another ending than
/// `.ast`, say, or in a sample.
pub fn stray_region(bytes: &[u8], format: Format) -> Option<usize> {
    let document = read(bytes, format)?;
    let text = quotes::blanked(&document, format, |tags| is_ignored(tags) || !tags.starts_with("astarte"));
    let opens_line = |mark: &Mark| {
        let last = text[..mark.words.start].iter().rfind(|byte| !b"%+ \t".contains(byte));
        last.is_none_or(|byte| is_line_end(byte) || *byte == b'>')
    };
    let mark = marks::all(&text).find(|mark| match mark.comment {
        Some(Comment::Code) => opens_line(mark),
        Some(Comment::Prose(_)) => true,
        None => false,
    })?;
    Some(line_number(document.text().as_bytes(), mark.words.start))
}

/// Whether there is a solution region in `file`, or part of one.
pub fn has_marks(file: &[u8]) -> bool {
    marks::all(&ascii_compatible(file)).next().is_some()
}

/// Whether a line of a master's code only says what the handout is to have.
pub fn is_direction(line: &str) -> bool {
    has_marks(line.as_bytes()) || line.trim_start().as_bytes().starts_with(marks::STARTER)
}

/// The first mark or near mark in a file that students get whole.
pub fn first_mark(file: &[u8]) -> Option<BadMark> {
    let text = &*ascii_compatible(file);
    let Some(mark) = marks::all(text).next() else { return Some(near::find(text)?.explain(text)) };
    let found = marks::quote(text, mark.words.clone());
    Some(BadMark::at(text, mark.words.start, format!("`{found}` marks a solution")))
}

fn has_mark_in_prose(text: &str, format: Format) -> bool {
    let in_comments =
        marks::all(text.as_bytes()).filter(|mark| matches!(mark.comment, Some(Comment::Prose(_))));
    let starts: Vec<usize> = in_comments.map(|mark| mark.words.start).collect();
    let is_marked_html = |(event, range): (Event, Range<usize>)| {
        matches!(event, Event::Html(_) | Event::InlineHtml(_)) && holds_any(&range, &starts)
    };
    format == Format::Html && !starts.is_empty()
        || format == Format::Markdown && Parser::new(text).into_offset_iter().any(is_marked_html)
}

fn near_mark(document: &Document, format: Format) -> Option<BadMark> {
    let mut text = quotes::blanked(document, format, is_ignored);
    let found = near::find(&text).or_else(|| {
        // Code, and a file of data, may well be XML.
        quotes::marked_lines(document).for_each(|line| text[line].fill(b' '));
        near::find_element(&text).filter(|_| matches!(format, Format::Html | Format::Markdown))
    });
    Some(found?.explain(document.text().as_bytes()))
}

fn is_ignored(fence_tags: &str) -> bool {
    fence_tags.to_ascii_lowercase().contains("ignore")
}

fn read(bytes: &[u8], format: Format) -> Option<Document> {
    Document::read(bytes, format, &Strings::NONE).ok()
}
