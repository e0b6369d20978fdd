//! The files of a program: their text, their tangled code, and places in both.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use astarte_tangle::{Code, Document, Format, Strings};

use crate::library;

/// How the language's literals and comments look, which the tangler needs to tell code from markup.
const STRINGS: Strings =
    Strings::quoted_by(&['"']).escape('\\').character_quote('\'').line_comment("%%").line_string("%\"");

/// One of the files in a [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(crate) u32);

/// A place in the text of a document, as the person who edits it sees it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The document.
    pub file: FileId,
    /// Bytes of [`Sources::text`].
    pub range: Range<usize>,
}

/// An error or a warning, with its places in the documents.
pub type Diagnostic = astarte_tangle::Diagnostic<Place>;

/// A byte range of one file's tangled code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(hidden)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The least span that covers both. If `other` is in another file, this one.
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The empty span just before this one.
    pub fn at_start(self) -> Span {
        Span { end: self.start, ..self }
    }

    /// Whether `other` starts inside this span, or at its end.
    pub fn has_start_of(self, other: Span) -> bool {
        self.file == other.file && (self.start..=self.end).contains(&other.start)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Every file that has been read. A clone shares their content.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Arc<File>>,
    pub(crate) probe: Option<FileId>,
}

/// A file that has been decoded and tangled, and can go into any number of compilations. A clone shares its content.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Tangled {
    file: Arc<File>,
    diagnostics: Vec<astarte_tangle::Diagnostic>,
    is_expanded: bool,
}

#[derive(Debug)]
struct File {
    name: String,
    /// `None` if the file is not text.
    document: Option<Arc<Document>>,
    code: Code,
    /// What stands in for the code, in a copy that is only checked.
    edited: Option<String>,
    lines: LineIndex,
    is_library: bool,
    /// Empty unless a page shows the file. The reader then knows it by these, and not by its name.
    listings: Vec<Listing>,
}

/// The part of a file that one editor of a page holds.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Listing {
    /// Counted from 1.
    pub first_line: usize,
    /// Such as "Task 1". It may be empty.
    pub name: String,
}

impl Sources {
    /// What messages call the file.
    pub fn name(&self, file: FileId) -> &str {
        &self.file(file).name
    }

    /// The document's decoded text.
    pub fn text(&self, file: FileId) -> &str {
        self.file(file).document.as_deref().map_or("", Document::text)
    }

    /// The line and column of a byte of the text. Both count from 1, and columns count characters.
    pub fn line_column(&self, file: FileId, offset: usize) -> (usize, usize) {
        let (text, lines) = (self.text(file), &self.file(file).lines);
        let offset = text.floor_char_boundary(offset);
        let line = lines.starts.partition_point(|&start| start as usize <= offset);
        let line_start = lines.starts[line - 1] as usize;
        (line, 1 + lines.characters_before(text, offset) - lines.characters_before(text, line_start))
    }

    /// A line as a message cites it: `queens.ast:12`, or in a page "Task 1, line 12".
    #[doc(hidden)]
    pub fn cite(&self, file: FileId, line: usize, column: Option<usize>) -> String {
        match (self.listing_name(file, line), column) {
            (Some(""), _) => format!("line {line}"),
            (Some(listing), _) => format!("{listing}, line {line}"),
            (None, Some(column)) => format!("{}:{line}:{column}", self.name(file)),
            (None, None) => format!("{}:{line}", self.name(file)),
        }
    }

    /// None unless a page shows the file.
    #[doc(hidden)]
    pub fn listing_name(&self, file: FileId, line: usize) -> Option<&str> {
        Some(&self.file(file).listings.iter().rfind(|listing| listing.first_line <= line)?.name)
    }

    pub(crate) fn are_in_page(&self) -> bool {
        self.files.iter().any(|file| !file.listings.is_empty())
    }

    /// Reads a document whose code may be in any language, so that the caller can tangle it and
    /// [`render`](Self::render) what it has to say.
    #[doc(hidden)]
    pub fn add_document(&mut self, name: &str, bytes: &[u8]) -> (FileId, Result<Arc<Document>, Diagnostic>) {
        let document = read(Format::of_file(Path::new(name), bytes), bytes);
        let file = self.push(Arc::new(File::new(name, document.clone().ok(), Code::default())));
        (file, document.map_err(|error| self.locate(file, error)))
    }

    /// Puts a diagnostic of the tangler's in `file`. One about the whole file gets the file's name.
    #[doc(hidden)]
    pub fn locate(&self, file: FileId, mut diagnostic: astarte_tangle::Diagnostic) -> Diagnostic {
        if diagnostic.labels.is_empty() && self.file(file).listings.is_empty() {
            diagnostic.message = format!("{}: {}", self.name(file), diagnostic.message);
        }
        diagnostic.map_places(|range| Place { file, range })
    }

    /// Gives the file's id, and what the tangler had to say of it.
    pub(crate) fn add(&mut self, tangled: &Tangled) -> (FileId, Vec<Diagnostic>) {
        let file = self.push(Arc::clone(&tangled.file));
        (file, tangled.diagnostics.iter().map(|diagnostic| self.locate(file, diagnostic.clone())).collect())
    }

    pub(crate) fn add_library(&mut self, package: &library::Package) -> (FileId, Vec<Diagnostic>) {
        let mut tangled = Tangled::new(&package.file_name(), package.text.as_bytes());
        Arc::get_mut(&mut tangled.file).expect("it is not shared yet").is_library = true;
        self.add(&tangled)
    }

    /// The file of the [`Probe`](crate::Probe), whose lines the program's author has never seen.
    #[doc(hidden)]
    pub fn probe(&self) -> Option<FileId> {
        self.probe
    }

    pub(crate) fn is_library(&self, file: FileId) -> bool {
        self.file(file).is_library
    }

    #[doc(hidden)]
    pub fn code(&self, file: FileId) -> &str {
        let File { code, edited, .. } = self.file(file);
        edited.as_deref().unwrap_or(code.text())
    }

    /// Gives a file other code, which no longer maps to its document.
    pub(crate) fn edit(&mut self, file: FileId, code: String) {
        let edited = File { edited: Some(code), ..File::new(self.name(file), None, Code::default()) };
        self.files[file.0 as usize] = Arc::new(edited);
    }

    /// The word that opens the construct at `span`, which may stand in parentheses.
    pub(crate) fn keyword_of(&self, span: Span, keyword: &str) -> Span {
        let start = span.start + self.code(span.file)[span.range()].find(keyword).unwrap_or(0) as u32;
        Span { start, end: span.end.min(start + keyword.len() as u32), ..span }
    }

    pub(crate) fn place(&self, span: Span) -> Place {
        Place { file: span.file, range: self.file(span.file).code.range_in_document(span.range()) }
    }

    /// The place and decoded text of each unmarked line that touches a marked one in the same block.
    pub(crate) fn unmarked_neighbours(&self, file: FileId) -> Vec<(Place, String)> {
        let neighbours = self.file(file).document.iter().flat_map(|document| document.unmarked_neighbours());
        neighbours.map(|(range, text)| (Place { file, range: range.clone() }, text.clone())).collect()
    }

    /// The bytes of a line, counted from 1, without its end.
    pub(crate) fn line_range(&self, file: FileId, line: usize) -> Range<usize> {
        let (text, starts) = (self.text(file), &self.file(file).lines.starts);
        let start = starts[line - 1] as usize;
        let end = starts.get(line).map_or(text.len(), |&next| next as usize);
        start..start + text[start..end].trim_end_matches(['\r', '\n']).len()
    }

    fn file(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }

    fn push(&mut self, file: Arc<File>) -> FileId {
        self.files.push(file);
        FileId(self.files.len() as u32 - 1)
    }
}

impl Tangled {
    /// `name` is what messages show, and decides the format. A file that is no document has no code, and an error.
    pub fn new(name: &str, bytes: &[u8]) -> Self {
        Self::in_format(name, Format::of_file(Path::new(name), bytes), bytes)
    }

    /// As [`Self::new`], for a file that a page shows as `listings`.
    pub fn in_page(name: &str, bytes: &[u8], listings: Vec<Listing>) -> Self {
        let mut tangled = Self::new(name, bytes);
        Arc::get_mut(&mut tangled.file).expect("it is not shared yet").listings = listings;
        tangled
    }

    /// Code with no marks, whatever its name.
    pub(crate) fn plain(name: &str, code: &str) -> Self {
        Self::in_format(name, Format::Source, code.as_bytes())
    }

    fn in_format(name: &str, format: Format, bytes: &[u8]) -> Self {
        let document = read(format, bytes);
        let (code, diagnostics) = match &document {
            Ok(document) => match document.tangle() {
                Ok(code) => (Some(code), [document.diagnostics(), &document.unused_chunks()].concat()),
                Err(error) => (None, [document.diagnostics(), &[error]].concat()),
            },
            Err(error) => (Some(Code::default()), vec![error.clone()]),
        };
        let is_expanded = code.is_some();
        Self {
            file: Arc::new(File::new(name, document.ok(), code.unwrap_or_default())),
            diagnostics,
            is_expanded,
        }
    }

    pub fn document(&self) -> Option<&Document> {
        self.file.document.as_deref()
    }

    /// The document's decoded text.
    pub fn text(&self) -> &str {
        self.document().map_or("", Document::text)
    }

    /// None if its chunks could not be filled in.
    pub fn code(&self) -> Option<&Code> {
        self.is_expanded.then_some(&self.file.code)
    }
}

impl File {
    fn new(name: &str, document: Option<Arc<Document>>, code: Code) -> Self {
        let lines = LineIndex::of(document.as_deref().map_or("", Document::text));
        let (name, listings) = (name.to_owned(), Vec::new());
        Self { name, document, code, edited: None, lines, is_library: false, listings }
    }
}

fn read(format: Format, bytes: &[u8]) -> Result<Arc<Document>, astarte_tangle::Diagnostic> {
    Document::read(bytes, format, &STRINGS).map(Arc::new)
}

/// Finds lines and columns without reading a whole line, which may be the whole file.
#[derive(Debug)]
struct LineIndex {
    starts: Vec<u32>,
    /// How many characters start before each multiple of [`Self::STRIDE`].
    characters: Vec<u32>,
}

impl LineIndex {
    const STRIDE: usize = 256;

    fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends_line =
            |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let starts = (0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1);
        let characters = bytes.chunks(Self::STRIDE).scan(0, |total, chunk| {
            *total += count_characters(chunk) as u32;
            Some(*total)
        });
        Self {
            starts: [0].into_iter().chain(starts).collect(),
            characters: [0].into_iter().chain(characters).collect(),
        }
    }

    fn characters_before(&self, text: &str, offset: usize) -> usize {
        let stride = offset / Self::STRIDE;
        self.characters[stride] as usize + count_characters(&text.as_bytes()[stride * Self::STRIDE..offset])
    }
}

/// Counts the bytes of UTF-8 that start a character.
fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}
