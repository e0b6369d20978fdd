//! A document's code in the order written, which is what a weaver shows.

use std::ops::Range;

use crate::Code;
use crate::chunks::{MAIN_NAME, is_escaped, name_in_header, name_in_use, normalise};
use crate::listing::Listing;

/// Every line of a document's code, with no chunk filled in.
pub struct Written<'a> {
    /// The lines without their marks, and the map back to the document.
    pub code: &'a Code,
    pub lines: Vec<Line>,
    /// The tags in marked lines that belong to the page. Without them it may not be well formed.
    pub markup: &'a [Range<usize>],
}

#[derive(Debug)]
pub struct Line {
    /// Its bytes in [`Written::code`], without the line end.
    pub code: Range<usize>,
    /// Its bytes in the document, from the mark on. `None` in plain source.
    pub place: Option<Range<usize>>,
    /// Whether it follows no marked line, and so is outside any chunk unless it starts one.
    pub starts_run: bool,
    pub kind: LineKind,
}

#[derive(Debug, PartialEq, Eq)]
pub enum LineKind {
    Code,
    /// Code, but for its first `@`.
    Escaped,
    /// `<<name>>=`.
    Header(ChunkName),
    /// `<<name>>`.
    Use(ChunkName),
}

/// Equal for all the spellings of one chunk's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChunkName(pub String);

impl ChunkName {
    pub fn is_main(&self) -> bool {
        self.0 == MAIN_NAME
    }
}

impl<'a> Written<'a> {
    /// Whether any code stands outside the named chunks.
    pub fn has_main_program(&self) -> bool {
        let mut in_main = true;
        self.lines.iter().any(|line| {
            in_main |= line.starts_run;
            match &line.kind {
                LineKind::Header(name) => {
                    in_main = name.is_main();
                    false
                }
                _ => in_main,
            }
        })
    }

    pub(crate) fn of(listing: &'a Listing) -> Self {
        let mut end = 0;
        let lines = listing.code.text().split_terminator('\n').enumerate().map(|(index, text)| {
            let start = end;
            end += text.len() + 1;
            let place = listing.places.get(index).cloned();
            Line {
                code: start..end - 1,
                starts_run: listing.run_starts.binary_search(&start).is_ok(),
                kind: if place.is_some() { kind_of(text.trim()) } else { LineKind::Code },
                place,
            }
        });
        Self { code: &listing.code, lines: lines.collect(), markup: &listing.markup }
    }
}

fn kind_of(line: &str) -> LineKind {
    match (name_in_header(line), name_in_use(line)) {
        (Some(name), _) => LineKind::Header(ChunkName(normalise(name))),
        (_, Some(name)) => LineKind::Use(ChunkName(normalise(name))),
        _ if is_escaped(line) => LineKind::Escaped,
        _ => LineKind::Code,
    }
}
