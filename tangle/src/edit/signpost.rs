//! The paragraph at the top of a student's saved file. That file looks like the page but has no buttons, so the
//! paragraph tells the way back.

use std::ops::Range;

use super::source::Source;
use super::{Template, answers, markup};
use crate::decode::is_plainly_unicode;
use crate::{Document, Format};

/// The page's name stands between these.
const OPENING: &str = "This is your saved work, to hand in. To go on with it, go back to the page ";
const CLOSING: &str = ", press Open there, and choose this file.";

impl Template<'_> {
    /// The `saved` bytes with a signpost to `page`. None if they hold no work, or if the signpost would change their code.
    pub fn with_signpost(&self, saved: &[u8], page: &str) -> Option<Vec<u8>> {
        let document = self.read_like(saved).ok().filter(|_| saved != self.bytes)?;
        let source = Source::of(&document);
        let page = answers::without_marks(&page.replace(char::is_control, " "));
        let page = match document.format {
            Format::Html => markup::escaped(&page, is_plainly_unicode(self.bytes, document.storage)),
            Format::Markdown => page.replace('\\', "\\\\").replace('<', "\\<"),
            Format::Source | Format::Text => page,
        };
        let ((before, after), end) = (frame(document.format), source.line_end);
        let mut text = document.text().to_owned();
        text.insert_str(top(&source), &[before, OPENING, &page, CLOSING, after, end, end].concat());
        let posted = document.storage.encode(&text);

        let code = |document: &Document| {
            let written = document.as_written();
            written.as_one_run(0..written.lines.len())
        };
        (source.is_plain() || code(&self.read_like(&posted).ok()?) == code(&document)).then_some(posted)
    }

    /// Reads a saved file as if it had no signpost.
    pub(super) fn read_saved(&self, bytes: &[u8]) -> Result<Document, String> {
        let document = self.read_like(bytes)?;
        let Some(signpost) = signpost_in(&document) else { return Ok(document) };
        let text = [&document.text()[..signpost.start], &document.text()[signpost.end..]].concat();
        // The byte order mark keeps the encoding from being guessed again.
        self.read_like(format!("\u{feff}{text}").as_bytes())
    }
}

/// Where the signpost stands, with the empty line after it.
pub fn signpost_in(document: &Document) -> Option<Range<usize>> {
    let (text, (before, after)) = (document.text(), frame(document.format));
    let start = text.find(&[before, OPENING].concat())?;
    let line = text[start..].split(['\r', '\n']).next()?;
    let mut rest = line.ends_with(&[CLOSING, after].concat()).then_some(&text[start + line.len()..])?;
    for _ in 0..2 {
        rest = without_line_end(rest);
    }
    Some(start..text.len() - rest.len())
}

/// What makes a paragraph of its words.
fn frame(format: Format) -> (&'static str, &'static str) {
    match format {
        Format::Html => ("<p style=\"padding: 0.5em; border: 2px solid\">", "</p>"),
        Format::Source => ("%% ", ""),
        Format::Markdown | Format::Text => ("", ""),
    }
}

/// The first place that a reader sees: past the head of a page, or the front matter of Markdown.
fn top(source: &Source) -> usize {
    let text = source.document.text();
    let head = text[..source.places.first().map_or(0, |place| place.start)].to_ascii_lowercase();
    let end_of = |opening: &str, closing: &str| {
        let start = head.find(opening)? + opening.len();
        Some(start + head[start..].find(closing)? + closing.len())
    };
    let end = match source.document.format {
        Format::Html => ["<body", "</head", "<!doctype"].into_iter().find_map(|tag| end_of(tag, ">")),
        Format::Markdown if head.starts_with("---") => end_of("---", "\n---"),
        _ => None,
    };
    end.map_or(0, |end| text.len() - without_line_end(&text[end..]).len())
}

fn without_line_end(text: &str) -> &str {
    ["\r\n", "\n", "\r"].into_iter().find_map(|end| text.strip_prefix(end)).unwrap_or(text)
}
