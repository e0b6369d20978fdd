//! Where a document's marked lines stand, and what stands between them.

use std::ops::Range;

use crate::listing::Spelling;
use crate::written::Written;
use crate::{Document, Format, text};

pub struct Source<'a> {
    pub document: &'a Document,
    pub written: Written<'a>,
    /// Each line of code in the document's text, from its mark if it has one.
    pub places: Vec<Range<usize>>,
    /// The line end that the document has first.
    pub line_end: &'static str,
}

impl<'a> Source<'a> {
    pub fn of(document: &'a Document) -> Self {
        let text = document.text();
        let places = match document.format {
            Format::Source => text::lines(text, 0..text.len()).collect(),
            _ => document.listing.places.clone(),
        };
        let first_end = text.find(['\r', '\n']).map_or("", |at| &text[at..]);
        let line_end = ["\r\n", "\r"].into_iter().find(|it| first_end.starts_with(it)).unwrap_or("\n");
        Self { document, written: document.as_written(), places, line_end }
    }

    /// Whether it is all code, with no marks.
    pub fn is_plain(&self) -> bool {
        self.document.format == Format::Source
    }

    pub fn text(&self, range: Range<usize>) -> &'a str {
        &self.document.text()[range]
    }

    /// What parts a line from the one before it.
    pub fn gap_before(&self, line: usize) -> Range<usize> {
        self.places[line - 1].end..self.places[line].start
    }

    pub fn spelling(&self, line: usize) -> Spelling {
        self.document.listing.spellings.get(line).copied().unwrap_or(Spelling::AsTyped)
    }

    /// The tags within a line that are markup, not code.
    pub fn markup_in(&self, line: usize) -> &'a [Range<usize>] {
        let (all, place) = (self.written.markup, &self.places[line]);
        let [start, end] = [place.start, place.end].map(|at| all.partition_point(|tag| tag.start < at));
        &all[start..end]
    }

    /// All that is not code, in pieces.
    pub fn prose(&self) -> impl Iterator<Item = &'a str> {
        let starts = [0].into_iter().chain(self.places.iter().map(|place| place.end));
        let ends = self.places.iter().map(|place| place.start).chain([self.document.text().len()]);
        starts.zip(ends).map(|(start, end)| self.text(start..end))
    }
}
