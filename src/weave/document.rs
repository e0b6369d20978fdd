//! Weaves one document, for a page of its own or for a book.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use astarte_lang::analysis::{self, Analysis, Definition};
use astarte_lang::{Diagnostic, library};
use astarte_tangle::Format;

use super::blocks::Blocks;
use super::layout::Layout;
use super::listing::Listings;
use super::sample::Files;
use super::writer::Writer;
use super::{Report, Runnable, Source, Term, prose, runnable};

/// What a document is woven among.
pub trait Setting {
    /// Reads a package that a program imports, or a style sheet.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// What to write for a link to the file at `path`, as the author spelt it, or why it is broken.
    /// An empty `path` is this page. `None` leaves the link as it is.
    fn address(
        &mut self,
        path: &str,
        fragment: Option<&str>,
        purpose: Purpose,
    ) -> Result<Option<String>, String>;

    /// A diagnostic with the weight that a broken link has here.
    fn broken(&self, message: &str) -> Diagnostic;

    /// The address of the page that shows a package, if there is one.
    fn page_of(&self, origin: Origin) -> Option<String>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A reader may follow it.
    Link,
    /// The page loads it: a picture, say.
    Part,
}

/// Where an imported name is defined.
pub enum Origin<'a> {
    Library(&'a str),
    File(&'a Path),
}

impl<'a> Origin<'a> {
    pub fn of(definition: &'a Definition, analysis: &'a Analysis) -> Self {
        match definition.package {
            Some(package) => Self::Library(package),
            None => Self::File(Path::new(analysis.sources.name(definition.place.file))),
        }
    }
}

/// What to make of the outputs shown for the document's own program. A sample's are always checked.
#[derive(Clone, Copy, PartialEq)]
pub enum Outputs {
    Check,
    /// The program may be unfinished, as a handout is. Its warnings are no news either.
    Trust,
}

/// A document as HTML, yet to be put in a page.
pub struct Woven {
    /// Its first heading, or else its `<title>`.
    pub title: Option<String>,
    pub has_main_heading: bool,
    pub language: Option<String>,
    /// The author's style sheets.
    pub styles: Vec<String>,
    /// The attributes of the author's `<body>`, written out.
    pub body_attributes: String,
    pub body: String,
    /// Every place that a link can lead to.
    pub ids: HashSet<String>,
    pub terms: Vec<Term>,
    pub has_code: bool,
    pub has_samples: bool,
    pub programs: Vec<Runnable>,
    pub source: Source,
}

/// Weaves the document `bytes`, which stands at `path`. `None` if it cannot even be read.
pub fn weave(
    path: &Path,
    bytes: &[u8],
    outputs: Outputs,
    setting: &mut dyn Setting,
    report: &mut Report,
) -> Option<Woven> {
    let (source, document) = Source::read(path, bytes, report)?;
    let code = document.as_written();
    let is_program = code.has_main_program();
    let package = library::with_document(bytes);
    let mut files = Files::new(setting, path, bytes);
    let analysis = is_program.then(|| match package {
        Some(package) => analysis::analyse_library(package),
        None => analysis::analyse(&mut files, path),
    });
    let imports = files.imports;
    match &analysis {
        Some(analysis) => {
            let is_own = |it: &Diagnostic| it.labels.first().map(|label| label.place.file) == analysis.main;
            let is_news = |it: &&Diagnostic| it.is_error() || outputs == Outputs::Check && is_own(it);
            let news = analysis.diagnostics.iter().filter(is_news);
            news.for_each(|diagnostic| report.add(&analysis.sources, diagnostic.clone()));
        }
        // Prose alone is no mistake here.
        None => {
            let news = document.diagnostics().iter().filter(|it| !code.lines.is_empty() || !it.is_error());
            news.for_each(|it| report.add(&source.sources, source.sources.locate(source.file, it.clone())));
        }
    }

    let page = prose::parse(document.text(), Format::of_path(path), &code);
    let page = page.map_err(|why| report.error(format!("{}: {why}", path.display()))).ok()?;
    let compiles = analysis.as_ref().is_some_and(|it| !it.diagnostics.iter().any(Diagnostic::is_error));
    let program = (compiles && outputs == Outputs::Check).then_some(bytes);
    let blocks = Blocks { path, program, source: &source, setting, report }.write(&page);
    let layout = Layout::of(&page, &code.lines);
    let mut programs = blocks.samples;
    if is_program && package.is_none() {
        let listings = layout.listings.iter().chain([&layout.left_over]).filter(|lines| !lines.is_empty());
        let listings = listings.map(|lines| runnable::as_one_run(&code, lines.clone())).collect();
        programs.push(Runnable { number: 0, listings, imports, markup: blocks.markup });
    }
    let listings = Listings::new(code, analysis.as_ref(), 0);
    let woven = Writer::new(path, source, listings, setting, report).write(&page, &layout, blocks.html);
    Some(Woven { programs, ..woven })
}
