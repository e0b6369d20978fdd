//! Cuts the solution regions out of a master document, with the chunks that only they use.
//!
//! Everything else keeps its encoding and its line ends. Anything that is
//! nearly a delimiter is an error: a region that went unnoticed would be handed to the class.

mod bytes;
mod chunks;
mod cut;
mod delimiters;
mod near;
mod quotes;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;

use astarte_tangle::decode::decode;
use astarte_tangle::{Document, Format, Strings};
use pulldown_cmark::{Event, Parser};

use bytes::{holds_any, is_line_end, line_number};
pub use cut::{cut, cut_and_wrap};
use delimiters::{Comment, Delimiter};

/// Why a document could not be cut.
#[derive(Debug, PartialEq)]
pub struct BadDelimiter {
    pub line: usize,
    pub message: String,
}

impl BadDelimiter {
    fn at(text: &[u8], offset: usize, message: impl Into<String>) -> Self {
        Self { line: line_number(text, offset), message: message.into() }
    }
}

impl fmt::Display for BadDelimiter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "on line {}, {}", self.line, self.message)
    }
}

/// The document as students get it.
pub fn of(master: &[u8], format: Format) -> Result<Vec<u8>, BadDelimiter> {
    let near = read(master, format).and_then(|document| near_miss(&document, format));
    let handout = match (cut(master, format), near) {
        (Ok(handout), None) => handout,
        (Err(bad), None) => return Err(bad),
        // The near miss is the likely reason why an earlier one has no partner.
        (Err(bad), Some(near)) if bad.line < near.line => {
            return Err(BadDelimiter { message: format!("{}; {near}", bad.message), ..bad });
        }
        (_, Some(near)) => return Err(near),
    };
    // Tags or an editor's wrapping can hide a delimiter from all but the tangler.
    if let Some(document) = read(&handout, format)
        && let code = document.as_written().code
        && let Some(delimiter) = delimiters::all(code.text().as_bytes()).next()
    {
        let message = "a mark must be plain text on one line, with no tag inside it";
        let offset = code.range_in_document(delimiter.words).start;
        return Err(BadDelimiter::at(document.text().as_bytes(), offset, message));
    }
    Ok(handout)
}

/// Whether a document that belongs to no exercise has a region, or a near miss. Its prose may also just
/// quote a delimiter.
pub fn is_master(bytes: &[u8], format: Format) -> bool {
    let Some(document) = read(bytes, format) else { return false };
    delimiters::all(document.as_written().code.text().as_bytes()).next().is_some()
        || has_delimiter_in_prose(document.text(), format)
        || near_miss(&document, format).is_some()
}

/// The line of a delimiter in a file that [is no master](is_master): in tangled code under another ending than
/// `.ast`, say, or in a sample.
pub fn stray_region(bytes: &[u8], format: Format) -> Option<usize> {
    let document = read(bytes, format)?;
    let text = quotes::blanked(&document, format, |tags| is_ignored(tags) || !tags.starts_with("astarte"));
    let opens_line = |delimiter: &Delimiter| {
        let last = text[..delimiter.words.start].iter().rfind(|byte| !b"%+ \t".contains(byte));
        last.is_none_or(|byte| is_line_end(byte) || *byte == b'>')
    };
    let delimiter = delimiters::all(&text).find(|delimiter| match delimiter.comment {
        Some(Comment::Code) => opens_line(delimiter),
        Some(Comment::Prose(_)) => true,
        None => false,
    })?;
    Some(line_number(document.text().as_bytes(), delimiter.words.start))
}

/// Where each region lies in a master's tangled code, in which the chunks that it uses are filled in.
pub fn regions_in_code(code: &str) -> Vec<Range<usize>> {
    let found = Vec::from_iter(delimiters::all(code.as_bytes()));
    let pairs = found.windows(2).filter(|pair| pair[0].begins && !pair[1].begins);
    pairs.map(|pair| pair[0].words.start..pair[1].words.end).collect()
}

/// Whether there is a solution region in `file`, or part of one.
pub fn has_delimiters(file: &[u8]) -> bool {
    delimiters::all(decode(file, Format::Text).text.as_bytes()).next().is_some()
}

/// Whether a line of a master's code only says what the handout is to have.
pub fn is_direction(line: &str) -> bool {
    has_delimiters(line.as_bytes()) || line.trim_start().as_bytes().starts_with(delimiters::STARTER)
}

/// The first delimiter or near miss in a file that students get whole.
pub fn first_delimiter(file: &[u8]) -> Option<BadDelimiter> {
    let text = &decode(file, Format::Text).text.into_bytes();
    let Some(delimiter) = delimiters::all(text).next() else { return near::find(text, text, true) };
    let found = delimiters::quote(text, delimiter.words.clone());
    Some(BadDelimiter::at(text, delimiter.words.start, format!("`{found}` marks a solution")))
}

fn has_delimiter_in_prose(text: &str, format: Format) -> bool {
    let in_comments = delimiters::all(text.as_bytes())
        .filter(|delimiter| matches!(delimiter.comment, Some(Comment::Prose(_))));
    let starts: Vec<usize> = in_comments.map(|delimiter| delimiter.words.start).collect();
    let is_marked_html = |(event, range): (Event, Range<usize>)| {
        matches!(event, Event::Html(_) | Event::InlineHtml(_)) && holds_any(&range, &starts)
    };
    format == Format::Html && !starts.is_empty()
        || format == Format::Markdown && Parser::new(text).into_offset_iter().any(is_marked_html)
}

fn near_miss(document: &Document, format: Format) -> Option<BadDelimiter> {
    near::find(
        &quotes::blanked(document, format, is_ignored),
        document.text().as_bytes(),
        format == Format::Source,
    )
}

fn is_ignored(fence_tags: &str) -> bool {
    fence_tags.to_ascii_lowercase().contains("ignore")
}

fn read(bytes: &[u8], format: Format) -> Option<Document> {
    Document::read(bytes, format, &Strings::NONE).ok()
}
