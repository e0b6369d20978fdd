//! Named chunks: the code of each, and the chunks that it uses.

mod check;
mod expand;

use std::collections::HashMap;
use std::ops::Range;

use crate::diagnostic::Findings;
use crate::listing::Listing;
use crate::written::{self, FILE_PREFIX, LineKind, MAIN_NAME, Mention, Stray};
use crate::{Code, Strings};

/// The index of the chunk that holds the code outside all others.
const MAIN: usize = 0;

/// What a `<<file: path>>=` chunk asks to have written.
#[derive(Debug)]
#[non_exhaustive]
pub struct OutputFile {
    /// The path as the document spells it. Check it before writing there: it may lead anywhere.
    pub path: String,
    /// Where the chunk is first defined.
    pub place: Range<usize>,
    /// The content.
    pub code: Code,
}

/// Every chunk that a document defines or names. All ranges here are of the listing's code.
#[derive(Debug)]
pub struct Chunks {
    all: Vec<Chunk>,
    by_name: HashMap<String, usize>,
}

#[derive(Debug, Default)]
struct Chunk {
    name: String,
    /// The first `<<name>>=`.
    header: Option<Range<usize>>,
    parts: Vec<Part>,
    used: bool,
}

#[derive(Debug)]
enum Part {
    Code(Range<usize>),
    /// See [`written::Line::is_spacer`].
    Spacer(Range<usize>),
    Use(Use),
}

/// `<<name>>`, as a line or within one.
#[derive(Debug)]
struct Use {
    chunk: usize,
    /// What stands before it on its line.
    indentation: Range<usize>,
    is_whole_line: bool,
    place: Range<usize>,
    /// Set by the check, so that what is left to expand has no cycles.
    closes_cycle: bool,
}

impl Chunks {
    pub fn gather(listing: &Listing, strings: &Strings, findings: &mut Findings) -> Self {
        let mut chunks = Self { all: Vec::new(), by_name: HashMap::new() };
        chunks.index_of(MAIN_NAME.to_owned());
        let mut strays = Vec::new();
        match listing.run_starts.is_empty() {
            true => chunks.all[MAIN].add_code(0..listing.code.text().len()),
            false => chunks.gather_lines(listing, strings, &mut strays),
        }
        chunks.report_strays(strays, listing, findings);
        chunks.report_undefined(listing, findings);
        chunks.report_empty(listing, findings);
        chunks.break_cycles(listing, findings);
        chunks
    }

    fn gather_lines(
        &mut self,
        listing: &Listing,
        strings: &Strings,
        strays: &mut Vec<(Range<usize>, Stray)>,
    ) {
        let mut last_defined = MAIN;
        let mut lines = written::lines(listing, strings).peekable();
        while let Some(line) = lines.next() {
            let is_spacer = line.is_spacer(lines.peek());
            let (start, end, text) = (line.code.start, line.code.end + 1, &listing.code.text()[line.code]);
            let content_start = start + text.len() - text.trim_start().len();
            let place = content_start..content_start + text.trim().len();
            let owner = if line.header.is_some() { last_defined } else { MAIN };
            strays.extend(line.strays);
            match line.kind {
                LineKind::Header(name) => {
                    last_defined = self.index_of(name.0);
                    self.all[last_defined].header.get_or_insert(place);
                }
                LineKind::Use(name) => self.add_use(owner, name.0, start, place, true),
                LineKind::Escaped => {
                    self.all[owner].add_code(start..content_start);
                    self.all[owner].add_code(content_start + 1..end);
                }
                LineKind::Code if is_spacer => self.all[owner].parts.push(Part::Spacer(start..end)),
                LineKind::Code => {
                    let mut taken = start;
                    for Mention { code, chunk } in line.mentions {
                        self.all[owner].add_code(taken..code.start);
                        taken = if chunk.is_some() { code.end } else { code.start + "@".len() };
                        if let Some(name) = chunk {
                            self.add_use(owner, name.0, start, code, false);
                        }
                    }
                    self.all[owner].add_code(taken..end);
                }
            }
        }
    }

    /// `start` is where the use's line starts.
    fn add_use(
        &mut self,
        owner: usize,
        name: String,
        start: usize,
        place: Range<usize>,
        is_whole_line: bool,
    ) {
        let (chunk, indentation) = (self.index_of(name), start..place.start);
        self.all[chunk].used = true;
        let used = Use { chunk, indentation, is_whole_line, place, closes_cycle: false };
        self.all[owner].parts.push(Part::Use(used));
    }

    fn index_of(&mut self, name: String) -> usize {
        *self.by_name.entry(name).or_insert_with_key(|name| {
            self.all.push(Chunk { name: name.clone(), ..Chunk::default() });
            self.all.len() - 1
        })
    }
}

impl Chunk {
    fn add_code(&mut self, code: Range<usize>) {
        match self.parts.last_mut() {
            _ if code.is_empty() => {}
            Some(Part::Code(last)) if last.end == code.start => last.end = code.end,
            _ => self.parts.push(Part::Code(code)),
        }
    }

    /// Where in the document it is first defined.
    fn place(&self, listing: &Listing) -> Range<usize> {
        listing.code.range_in_document(self.header.clone().unwrap_or_default())
    }

    fn path(&self) -> Option<&str> {
        self.name.strip_prefix(FILE_PREFIX).map(str::trim_start)
    }
}
