//! Named chunks: which lines belong to which, and which chunk uses which.

mod check;
mod expand;

use std::collections::HashMap;
use std::ops::Range;

use crate::Code;
use crate::diagnostic::Findings;
use crate::listing::Listing;

/// The index of the chunk that holds the code outside all others.
const MAIN: usize = 0;
/// noweb's name for that chunk.
pub const MAIN_NAME: &str = "*";
const FILE_PREFIX: &str = "file:";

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
    /// Whole lines, with their ends.
    Lines(Range<usize>),
    Use(Use),
}

/// A line `<<name>>`.
#[derive(Debug)]
struct Use {
    chunk: usize,
    indentation: Range<usize>,
    place: Range<usize>,
    /// Set by the check, so that what is left to expand has no cycles.
    closes_cycle: bool,
}

impl Chunks {
    pub fn gather(listing: &Listing, findings: &mut Findings) -> Self {
        let mut chunks = Self { all: Vec::new(), by_name: HashMap::new() };
        chunks.index_of(MAIN_NAME);
        let code = listing.code.text();
        if listing.run_starts.is_empty() {
            chunks.all[MAIN].add_lines(0..code.len());
        }
        let run_ends = listing.run_starts.iter().skip(1).copied().chain([code.len()]);
        for (&start, end) in listing.run_starts.iter().zip(run_ends) {
            chunks.gather_run(&code[start..end], start);
        }
        chunks.report_undefined(listing, findings);
        chunks.report_empty(listing, findings);
        chunks.break_cycles(listing, findings);
        chunks
    }

    fn gather_run(&mut self, run: &str, mut start: usize) {
        let mut current = MAIN;
        for line in run.split_inclusive('\n') {
            let content = line.trim();
            let content_start = start + line.len() - line.trim_start().len();
            let place = content_start..content_start + content.len();
            let end = start + line.len();
            if let Some(name) = name_in_header(content) {
                current = self.index_of(name);
                self.all[current].header.get_or_insert(place);
            } else if let Some(name) = name_in_use(content) {
                let chunk = self.index_of(name);
                self.all[chunk].used = true;
                let used = Use { chunk, indentation: start..content_start, place, closes_cycle: false };
                self.all[current].parts.push(Part::Use(used));
            } else if is_escaped(content) {
                self.all[current].add_lines(start..content_start);
                self.all[current].add_lines(content_start + 1..end);
            } else {
                self.all[current].add_lines(start..end);
            }
            start = end;
        }
    }

    fn index_of(&mut self, name: &str) -> usize {
        *self.by_name.entry(normalise(name)).or_insert_with_key(|name| {
            self.all.push(Chunk { name: name.clone(), ..Chunk::default() });
            self.all.len() - 1
        })
    }
}

impl Chunk {
    fn add_lines(&mut self, lines: Range<usize>) {
        match self.parts.last_mut() {
            _ if lines.is_empty() => {}
            Some(Part::Lines(last)) if last.end == lines.start => last.end = lines.end,
            _ => self.parts.push(Part::Lines(lines)),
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

pub fn name_in_use(line: &str) -> Option<&str> {
    let name = line.strip_prefix("<<")?.strip_suffix(">>")?;
    (!name.trim().is_empty() && !name.contains("<<") && !name.contains(">>")).then_some(name)
}

pub fn name_in_header(line: &str) -> Option<&str> {
    name_in_use(line.strip_suffix('=')?.trim_end())
}

/// Whether the line is `@<<name>>` or `@<<name>>=`, which as in noweb is code once its `@` is gone.
pub fn is_escaped(line: &str) -> bool {
    line.strip_prefix('@').is_some_and(|rest| name_in_use(rest).or(name_in_header(rest)).is_some())
}

/// Spaces in a name count as a browser shows them, since editors wrap and pad them.
pub fn normalise(name: &str) -> String {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    match name.strip_prefix(FILE_PREFIX) {
        Some(path) => format!("{FILE_PREFIX} {}", path.trim_start()),
        None => name,
    }
}
