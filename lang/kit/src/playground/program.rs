//! Makes one file of the listings that a reader edits, and turns its places into theirs and back.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::message::Message;
use crate::judge::{Files, import_name};
use crate::sandbox::Sandbox;
use astarte_lang::rules::Ban;
use astarte_lang::{Compilation, Listing, Options, Place, Sources};

const MARK: &str = "%+ ";

/// The text of each file, by its path from the program's folder.
pub type Texts = BTreeMap<String, String>;

/// A program as a page holds it.
#[derive(Deserialize, PartialEq)]
pub struct Program {
    /// The code of each listing, without marks.
    pub listings: Vec<String>,
    /// What messages call each listing.
    #[serde(default)]
    pub names: Vec<String>,
    /// The files that it may import.
    pub imports: Texts,
    /// Whether its document is plain source, which has no chunks.
    #[serde(default)]
    pub is_plain: bool,
}

/// A program as the compiler takes it.
pub struct Assembly {
    pub files: Sandbox,
    pub main: PathBuf,
    /// The main file. One line parts each listing from the next.
    pub text: String,
    /// The number of each listing's first line.
    first_lines: Vec<usize>,
    /// How many characters were put before each line.
    margin: usize,
    imports: Vec<PathBuf>,
}

/// Lines and characters of a listing, all from 0.
#[derive(Deserialize, Serialize, PartialEq)]
pub struct Stretch {
    listing: usize,
    start: (usize, usize),
    end: (usize, usize),
}

impl Program {
    pub(super) fn assemble(&self) -> Assembly {
        // Only a document has chunks, and only its lines need marks.
        let mut lines = self.listings.iter().flat_map(|listing| listing.lines());
        let has_chunks =
            !self.is_plain && lines.any(|line| line.trim_start().trim_start_matches('@').starts_with("<<"));
        let (ending, mark) = if has_chunks { ("txt", MARK) } else { ("ast", "") };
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
        let files = files(&self.imports);
        let imports = Vec::from_iter(files.keys().cloned());
        let mut stem = String::from("program");
        while imports.iter().any(|path| import_name(path).as_os_str() == &*stem) {
            stem.insert_str(0, "my-");
        }
        let main = PathBuf::from(format!("{stem}.{ending}"));
        let names = self.names.iter().cloned().chain(std::iter::repeat(String::new()));
        let listings = first_lines.iter().zip(names).map(|(&first_line, name)| Listing { first_line, name });
        let files = Sandbox::in_page(files, &main, &text, listings.collect());
        Assembly { files, main, text, first_lines, margin: mark.len(), imports }
    }
}

impl Assembly {
    pub fn compile(&self, options: &Options) -> Compilation {
        self.files.compile(&self.main, options)
    }

    /// Keeps the listings from using these names of the library. The imported files may.
    pub fn ban(&self, names: Vec<String>) -> Ban {
        Ban { names, exempt: self.imports.clone() }
    }

    /// The errors and warnings, found with as little work as can be, since a page asks at each pause in typing.
    pub fn inspect(&self, forbid: Vec<String>) -> Vec<Message> {
        let mut options = Options::default();
        (options.unoptimised, options.skips_examples, options.ban) = (true, true, self.ban(forbid));
        self.messages(&self.compile(&options))
    }

    pub fn messages(&self, compilation: &Compilation) -> Vec<Message> {
        compilation.diagnostics.iter().map(|it| Message::new(self, &compilation.sources, it)).collect()
    }

    /// None for a place in another file.
    pub fn stretch(&self, sources: &Sources, place: &Place) -> Option<Stretch> {
        if self.main.as_os_str() != sources.name(place.file) {
            return None;
        }
        let [start, end] = [place.range.start, place.range.end].map(|at| sources.line_column(place.file, at));
        let listing = self.listing_at(start.0)?;
        let within = |(line, column): (usize, usize)| {
            (line.saturating_sub(self.first_lines[listing]), column.saturating_sub(1 + self.margin))
        };
        Some(Stretch { listing, start: within(start), end: within(end) })
    }

    pub fn listing_at(&self, line: usize) -> Option<usize> {
        self.first_lines.partition_point(|&first| first <= line).checked_sub(1)
    }

    /// The byte of the main file at which a stretch starts.
    pub fn offset(&self, Stretch { listing, start: (line, column), .. }: &Stretch) -> Option<usize> {
        let mut lines = self.text.split_inclusive('\n');
        let earlier = self.first_lines.get(*listing)?.checked_add(*line)? - 1;
        let line_start: usize = lines.by_ref().take(earlier).map(str::len).sum();
        let (within, _) = lines.next()?.char_indices().nth(column.checked_add(self.margin)?)?;
        Some(line_start + within)
    }
}

pub fn files(texts: &Texts) -> Files {
    // The byte order mark overrules a charset that a page declares, since these are decoded already.
    texts.iter().map(|(path, text)| (path.into(), format!("\u{feff}{text}").into_bytes().into())).collect()
}
