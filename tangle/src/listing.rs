//! The marked lines of a document, in the order written.
//!
//! Tangling has four steps. The bytes are decoded, and the reader for the document's format makes a `Listing`
//! of its marked lines. `chunks` then cuts that into chunks, and expands them. Only the readers know about
//! formats.

use std::ops::Range;

use crate::diagnostic::Findings;
use crate::strings::Within;
use crate::{Code, Diagnostic, Strings};

pub const MARK: &str = "%+";

#[derive(Debug, Default)]
pub struct Listing {
    /// Every marked line, without its mark.
    pub code: Code,
    /// Where in `code` each run of marked lines starts. Empty for plain source, which has no chunks.
    pub run_starts: Vec<usize>,
    pub neighbours: Vec<(Range<usize>, String)>,
    /// Where each marked line stands in the document, from its mark on.
    pub places: Vec<Range<usize>>,
    /// How the code is written in each of those places.
    pub spellings: Vec<Spelling>,
    /// The tags within those places that are markup, not code.
    pub markup: Vec<Range<usize>>,
    /// Where the marks start that would run if a reader could see them.
    pub hidden_marks: Vec<usize>,
}

/// How the characters of a marked line stand in the document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spelling {
    AsTyped,
    /// In HTML that keeps its spaces and line ends, as a `<pre>` does.
    Preformatted,
    /// In HTML whose white space a browser collapses.
    Flowed,
}

/// Makes a [`Listing`] out of the lines that a format's reader tells it of.
pub struct Reader<'a> {
    pub text: &'a str,
    pub strings: &'a Strings,
    pub findings: Findings,
    listing: Listing,
    in_run: bool,
    previous: Previous,
    previous_text: String,
    /// The start of what hid the last mark that was warned of.
    last_hider: Option<usize>,
}

/// The line before this one in the same block.
enum Previous {
    None,
    Marked,
    Unmarked(Range<usize>),
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, strings: &'a Strings, findings: Findings) -> Self {
        Self {
            text,
            strings,
            findings,
            listing: Listing::default(),
            in_run: false,
            previous: Previous::None,
            previous_text: String::new(),
            last_hider: None,
        }
    }

    pub fn finish(self) -> (Listing, Findings) {
        (self.listing, self.findings)
    }

    /// Starts a marked line. The caller appends its code and its line end.
    pub fn marked_line(&mut self, place: Range<usize>, spelling: Spelling) -> &mut Code {
        self.listing.places.push(place);
        self.listing.spellings.push(spelling);
        if let Previous::Unmarked(place) = std::mem::replace(&mut self.previous, Previous::Marked) {
            self.listing.neighbours.push((place, std::mem::take(&mut self.previous_text)));
        }
        if !std::mem::replace(&mut self.in_run, true) {
            self.listing.run_starts.push(self.listing.code.text().len());
        }
        &mut self.listing.code
    }

    /// Notes a tag that was dropped from a marked line.
    pub fn markup(&mut self, tag: Range<usize>) {
        self.listing.markup.push(tag);
    }

    /// Takes the line whose mark is at `line.start` as typed, but for one space after the mark.
    pub fn marked_line_as_typed(&mut self, line: Range<usize>) {
        self.marked_line(line.clone(), Spelling::AsTyped);
        let code = &self.text[line.start + MARK.len()..line.end];
        let code = code.strip_prefix(|c| c == ' ' || is_no_break_space(c)).unwrap_or(code);
        self.copy_line(line.end - code.len()..line.end);
    }

    /// Copies a line of code, with ordinary spaces for the no-break ones outside its literals.
    pub fn copy_line(&mut self, line: Range<usize>) {
        let code = &mut self.listing.code;
        let text = &self.text[line.clone()];
        let mut copied = 0;
        if !text.is_ascii() {
            let mut within = Within::Code;
            for (at, character) in text.char_indices() {
                let end = at + character.len_utf8();
                if is_no_break_space(character) && !within.is_literal() {
                    code.push_verbatim(&text[copied..at], line.start + copied);
                    code.push_space_for(character, line.start + at..line.start + end);
                    copied = end;
                }
                within = within.after(&text[..end], self.strings);
            }
        }
        code.push_verbatim(&text[copied..], line.start + copied);
        match self.text[line.end..].starts_with('\n') {
            true => code.push_verbatim("\n", line.end),
            false => code.push_replacement("\n", line.end..line.end),
        }
    }

    /// Notes a line without a mark, on which a reader sees `seen`.
    pub fn unmarked_line(&mut self, place: Range<usize>, seen: &str) {
        self.end_run();
        let seen = seen.trim_matches(is_blank);
        self.previous = match self.previous {
            _ if seen.is_empty() => Previous::None,
            Previous::Marked => {
                self.listing.neighbours.push((place, seen.replace(is_no_break_space, " ")));
                Previous::None
            }
            _ => {
                self.previous_text.clear();
                self.previous_text.extend(seen.chars().map(|c| if is_no_break_space(c) { ' ' } else { c }));
                Previous::Unmarked(place)
            }
        };
    }

    /// Notes an unmarked line that a reader sees as typed.
    pub fn unmarked_line_as_typed(&mut self, line: Range<usize>) {
        let text = self.text[line.clone()].trim_start_matches(is_blank);
        let start = line.end - text.len();
        let text = text.trim_end_matches(is_blank);
        self.unmarked_line(start..start + text.len(), text);
    }

    /// Ends the chunk being written, if any.
    pub fn end_run(&mut self) {
        self.in_run = false;
    }

    /// The lines before and after this do not touch.
    pub fn end_block(&mut self) {
        self.previous = Previous::None;
    }

    /// Warns of a mark that has `>` or a bullet before it, in a place where those are shown as typed.
    pub fn mark_behind_prefix(&mut self, mark: Range<usize>) {
        self.findings.warn(|| {
            Diagnostic::warning("this line does not run, because its mark is not the first thing on it")
                .label(mark, "the mark")
                .note("In a block of code, a reader sees `>`, `-` or `1.` as text, not as a quote or a list.")
                .help("Remove what stands before the mark.")
        });
    }

    /// Warns of the first marked line inside `hider`, such as "a comment", which starts at `opener`.
    pub fn hidden_mark(&mut self, mark: Range<usize>, hider: &str, opener: Range<usize>) {
        self.listing.hidden_marks.push(mark.start);
        if self.last_hider.replace(opener.start) == Some(opener.start) {
            return;
        }
        let opener = self.text.floor_char_boundary(opener.start)..self.text.ceil_char_boundary(opener.end);
        self.findings.warn(|| {
            Diagnostic::warning(format!("marked lines inside {hider} do not run"))
                .label(mark, "no reader sees this line")
                .label(opener, "hidden from here on")
                .help("Move the lines out to run them, or remove their marks.")
        });
    }
}

pub fn is_no_break_space(character: char) -> bool {
    matches!(character, '\u{a0}' | '\u{2007}' | '\u{202f}')
}

/// Whether a reader sees nothing: white space, or a character of no width.
pub fn is_blank(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}
