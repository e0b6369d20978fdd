//! The program's lines, and what happened how often at each place in them.

use std::collections::BTreeMap;

use serde::Serialize;

use astarte_lang::search::{self, How, Span, Tally, excerpt};
use astarte_lang::{FileId, Program};

/// Of a file with more lines than this, only those near a place are listed.
const MOST_LINES: usize = 1000;
const NEAR_LINES: usize = 3;
/// How much of a line is listed, in bytes.
const LONGEST_LINE: usize = 400;

pub struct Places {
    numbers: BTreeMap<Span, usize>,
    counts: Vec<Counts>,
}

/// See [`astarte_lang::search::Counts`].
#[derive(Clone, Copy, Default, Serialize)]
struct Counts {
    forks: u64,
    choices: u64,
    passed: u64,
    failed: u64,
    caught: u64,
    collected: u64,
    calls: u64,
    recalls: u64,
}

#[derive(Default, Serialize)]
pub struct Listing<'run> {
    /// Each with the name of its document, and its number there.
    lines: Vec<(&'run str, usize, &'run str)>,
    places: Vec<Place>,
}

#[derive(Clone, Default, Serialize)]
struct Place {
    /// An index of the lines, and the part of that line, as JavaScript counts.
    line: usize,
    columns: [usize; 2],
    excerpt: String,
    #[serde(flatten)]
    counts: Counts,
}

impl Places {
    pub fn new(tally: &Tally) -> Self {
        let mut places = Self { numbers: BTreeMap::new(), counts: Vec::new() };
        for (span, it) in tally.places() {
            let search::Counts { forks, choices, passed, caught, calls, recalls, ended } = it;
            let collected = ended[How::Collected as usize] + ended[How::CollectedByCall as usize];
            let index = places.index(span);
            places.counts[index] =
                Counts { forks, choices, passed, failed: it.failed(), caught, collected, calls, recalls };
        }
        places
    }

    pub fn index(&mut self, span: Span) -> usize {
        *self.numbers.entry(span).or_insert_with(|| {
            self.counts.push(Counts::default());
            self.counts.len() - 1
        })
    }

    pub fn listing(self, program: &Program) -> Listing<'_> {
        let mut listing = Listing { lines: Vec::new(), places: vec![Place::default(); self.counts.len()] };
        let in_order = Vec::from_iter(self.numbers);
        for in_file in in_order.chunk_by(|a, b| a.0.file == b.0.file) {
            let file = in_file[0].0.file;
            let code = Lines::of(program, file);
            let mut next_line = 0;
            let near = if code.starts.len() > MOST_LINES { NEAR_LINES } else { MOST_LINES };
            for &(span, index) in in_file {
                let line = code.starts.partition_point(|&start| start <= span.start) - 1;
                let end = code.starts.len().min(line + near + 1);
                listing
                    .lines
                    .extend((next_line.max(line.saturating_sub(near))..end).map(|it| code.listed(it)));
                next_line = end;
                listing.places[index] = Place {
                    line: listing.lines.len() - (end - line),
                    columns: [span.start, span.end].map(|offset| code.column(line, offset)),
                    excerpt: excerpt(span, program),
                    counts: self.counts[index],
                };
            }
        }
        listing
    }
}

/// The lines of one file's tangled code.
struct Lines<'run> {
    program: &'run Program,
    file: FileId,
    starts: Vec<u32>,
}

impl<'run> Lines<'run> {
    fn of(program: &'run Program, file: FileId) -> Self {
        let ends = program.sources().code(file).trim_end().match_indices('\n').map(|(at, _)| at as u32 + 1);
        Self { program, file, starts: [0].into_iter().chain(ends).collect() }
    }

    fn text(&self, line: usize) -> &'run str {
        let rest = &self.program.sources().code(self.file)[self.starts[line] as usize..];
        rest[..rest.floor_char_boundary(LONGEST_LINE)].lines().next().unwrap_or_default()
    }

    fn listed(&self, line: usize) -> (&'run str, usize, &'run str) {
        // The indentation of a chunk's lines is that of its use, and stands somewhere else in the document.
        let text = self.text(line);
        let start = self.starts[line] + (text.len() - text.trim_start().len()) as u32;
        let (name, number) = self.program.line_of(Span { file: self.file, start, end: start });
        (name, number, text)
    }

    fn column(&self, line: usize, offset: u32) -> usize {
        let text = self.text(line);
        text[..text.floor_char_boundary((offset - self.starts[line]) as usize)].encode_utf16().count()
    }
}
