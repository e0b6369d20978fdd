//! Makes one file of the listings that a reader edits, and leads its places back to them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::judge::Files;
use astarte_lang::{Diagnostic, Place, Sources};

const MARK: &str = "%+ ";

/// The text of each file, by its path from the program's folder.
pub type Texts = BTreeMap<String, String>;

#[derive(Deserialize)]
pub struct Program {
    /// The code of each listing, without marks.
    listings: Vec<String>,
    imports: Texts,
}

/// A program as the compiler takes it.
pub struct Assembly {
    pub files: Files,
    pub main: &'static Path,
    pub layout: Layout,
}

/// Where the listings stand in the main file.
pub struct Layout {
    main: &'static str,
    /// The number of each one's first line. One line parts it from the next.
    first_lines: Vec<usize>,
    /// How many characters were put before each line.
    margin: usize,
}

/// A diagnostic, as a page shows it.
#[derive(Serialize)]
pub struct Message {
    is_error: bool,
    text: String,
    /// Its first place in a listing.
    place: Option<Stretch>,
}

/// Lines and characters of a listing, all from 0.
#[derive(Serialize)]
struct Stretch {
    listing: usize,
    start: (usize, usize),
    end: (usize, usize),
}

impl Program {
    pub fn assemble(&self) -> Assembly {
        // Only a document has chunks. Other code goes without marks, which would show in its messages.
        let mut lines = self.listings.iter().flat_map(|listing| listing.lines());
        let has_chunks = lines.any(|line| line.trim_start().starts_with("<<"));
        let (main, mark) = if has_chunks { ("program.txt", MARK) } else { ("program.ast", "") };
        let (mut text, mut first_lines, mut next_line) = (String::new(), Vec::new(), 1);
        for listing in &self.listings {
            text.extend((next_line > 1).then_some('\n'));
            first_lines.push(next_line);
            for line in listing.replace("\r\n", "\n").split(['\n', '\r']) {
                text.extend([mark, line, "\n"]);
                next_line += 1;
            }
            next_line += 1;
        }
        let mut files = files(&self.imports);
        files.insert(main.into(), text.into_bytes().into());
        Assembly { files, main: main.as_ref(), layout: Layout { main, first_lines, margin: mark.len() } }
    }
}

impl Layout {
    pub fn message(&self, sources: &Sources, diagnostic: &Diagnostic) -> Message {
        let place = diagnostic.labels.iter().find_map(|label| self.stretch(sources, &label.place));
        Message { is_error: diagnostic.is_error(), text: sources.render(diagnostic, false), place }
    }

    fn stretch(&self, sources: &Sources, place: &Place) -> Option<Stretch> {
        if sources.name(place.file) != self.main {
            return None;
        }
        let [start, end] = [place.range.start, place.range.end].map(|at| sources.line_column(place.file, at));
        let listing = self.first_lines.partition_point(|&first| first <= start.0).checked_sub(1)?;
        let within = |(line, column): (usize, usize)| {
            (line.saturating_sub(self.first_lines[listing]), column.saturating_sub(1 + self.margin))
        };
        Some(Stretch { listing, start: within(start), end: within(end) })
    }
}

pub fn files(texts: &Texts) -> Files {
    // The byte order mark overrules a charset that a page declares, since these are decoded already.
    texts.iter().map(|(path, text)| (path.into(), format!("\u{feff}{text}").into_bytes().into())).collect()
}
