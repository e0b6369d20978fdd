//! Makes one file of the listings that a reader edits, and leads its places back to them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::judge::{Files, import_name};
use crate::sandbox::{Sandbox, Wording};
use astarte_lang::rules::Ban;
use astarte_lang::{Compilation, Diagnostic, Options, Place, Sources};

const MARK: &str = "%+ ";

const WORDING: Wording = Wording {
    taker: "a page",
    what_can_be_imported: "In a page, a program can import only the library and the files that came with it.",
};

/// The text of each file, by its path from the program's folder.
pub type Texts = BTreeMap<String, String>;

#[derive(Deserialize)]
pub struct Program {
    /// The code of each listing, without marks.
    listings: Vec<String>,
    imports: Texts,
    /// Whether its document is plain source, which has no chunks.
    #[serde(default)]
    is_plain: bool,
}

/// A program as the compiler takes it.
pub struct Assembly {
    pub files: Files,
    pub main: PathBuf,
    layout: Layout,
}

/// Where the listings stand in the main file.
struct Layout {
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
        let mut files = files(&self.imports);
        let mut stem = String::from("program");
        while files.keys().any(|path| import_name(path).as_os_str() == &*stem) {
            stem.insert_str(0, "my-");
        }
        let main = PathBuf::from(format!("{stem}.{ending}"));
        files.insert(main.clone(), text.into_bytes().into());
        Assembly { files, main, layout: Layout { first_lines, margin: mark.len() } }
    }
}

impl Assembly {
    pub fn compile(&self, options: &Options) -> Compilation {
        Sandbox::new(self.files.clone()).compile_as(&WORDING, &self.main, options)
    }

    /// Keeps the listings from using these names of the library. The imported files may.
    pub fn ban(&self, names: Vec<String>) -> Ban {
        Ban { names, exempt: self.files.keys().filter(|path| **path != self.main).cloned().collect() }
    }

    /// The errors and warnings, found with as little work as can be, since a page asks at each pause in typing.
    pub fn inspect(&self, forbid: Vec<String>) -> Vec<Message> {
        let mut options = Options::default();
        (options.unoptimised, options.skips_examples, options.ban) = (true, true, self.ban(forbid));
        self.messages(&self.compile(&options))
    }

    pub fn messages(&self, compilation: &Compilation) -> Vec<Message> {
        compilation.diagnostics.iter().map(|it| self.message(&compilation.sources, it)).collect()
    }

    pub fn message(&self, sources: &Sources, diagnostic: &Diagnostic) -> Message {
        let place = diagnostic.labels.iter().find_map(|label| self.stretch(sources, &label.place));
        Message { is_error: diagnostic.is_error(), text: sources.render(diagnostic, false), place }
    }

    fn stretch(&self, sources: &Sources, place: &Place) -> Option<Stretch> {
        if self.main.as_os_str() != sources.name(place.file) {
            return None;
        }
        let Layout { first_lines, margin } = &self.layout;
        let [start, end] = [place.range.start, place.range.end].map(|at| sources.line_column(place.file, at));
        let listing = first_lines.partition_point(|&first| first <= start.0).checked_sub(1)?;
        let within = |(line, column): (usize, usize)| {
            (line.saturating_sub(first_lines[listing]), column.saturating_sub(1 + margin))
        };
        Some(Stretch { listing, start: within(start), end: within(end) })
    }
}

pub fn files(texts: &Texts) -> Files {
    // The byte order mark overrules a charset that a page declares, since these are decoded already.
    texts.iter().map(|(path, text)| (path.into(), format!("\u{feff}{text}").into_bytes().into())).collect()
}
