//! Weaves one document, for a page of its own or for a book.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;
use std::sync::Arc;

use astarte_lang::analysis::{self, Analysis, Definition};
use astarte_lang::{Diagnostic, FileId, Place, Sources};
use astarte_tangle::{Document, Format};
use ego_tree::NodeId;
use scraper::Html;

use super::html::escape;
use super::layout::Layout;
use super::listing::Listings;
use super::sample::{self, Block, Files, Promise};
use super::writer::Writer;
use super::{Report, Term, prose};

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
    pub source: Source,
}

/// A document's text, to point into.
#[derive(Clone)]
pub struct Source {
    pub sources: Sources,
    pub file: FileId,
}

impl Source {
    /// Labels the first place where the document has `quoted`, or else names the file.
    pub fn point_at(&self, mut diagnostic: Diagnostic, quoted: &str, label: &str) -> Diagnostic {
        let found = self.sources.text(self.file).find(quoted).filter(|_| !quoted.is_empty());
        let Some(start) = found else {
            diagnostic.message = format!("{}: {}: {label}", self.sources.name(self.file), diagnostic.message);
            return diagnostic;
        };
        diagnostic.label(Place { file: self.file, range: start..start + quoted.len() }, label)
    }
}

/// Weaves the document `bytes`, which stands at `path`. `None` if it cannot even be read.
pub fn weave(
    path: &Path,
    bytes: &[u8],
    outputs: Outputs,
    setting: &mut dyn Setting,
    report: &mut Report,
) -> Option<Woven> {
    let (source, document) = read(path, bytes, report)?;
    let code = document.as_written();
    let is_program = code.has_main_program();
    let analysis = is_program.then(|| match analysis::library_package(bytes) {
        Some(package) => analysis::analyse_library(package),
        None => analysis::analyse(&mut Files::new(setting, path, bytes), path),
    });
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

    let Some(page) = prose::parse(document.text(), Format::of_path(path), &code) else {
        let limit = prose::MAX_DEPTH;
        report.error(format!(
            "{}: the page nests more than the limit of {limit} elements deep",
            path.display()
        ));
        return None;
    };
    let program = (is_program && outputs == Outputs::Check).then_some(bytes);
    let blocks = Blocks { path, program, source: &source, setting, report }.write(&page);
    let layout = Layout::of(&page, &code.lines);
    let listings = Listings::new(code, analysis.as_ref(), 0);
    Some(Writer::new(path, source, listings, setting, report).write(&page, &layout, blocks))
}

fn read(path: &Path, bytes: &[u8], report: &mut Report) -> Option<(Source, Arc<Document>)> {
    let mut sources = Sources::default();
    let (file, document) = sources.add_document(&path.display().to_string(), bytes);
    let document = document.map_err(|error| report.add(&sources, error)).ok()?;
    Some((Source { sources, file }, document))
}

/// Writes the samples, and holds each output that is shown against a run.
struct Blocks<'a> {
    path: &'a Path,
    /// The document, if its own outputs are to be checked.
    program: Option<&'a [u8]>,
    source: &'a Source,
    setting: &'a dyn Setting,
    report: &'a mut Report,
}

impl Blocks<'_> {
    fn write(&mut self, page: &Html) -> HashMap<NodeId, String> {
        let mut written = HashMap::new();
        let mut blocks = sample::blocks(page).into_iter().peekable();
        let mut samples = 0;
        while let Some((first, block)) = blocks.next() {
            let (mut last, mut html) = (first, String::new());
            let (mut sample, mut input, mut shown) = (None, None, None);
            match block {
                Block::Sample { code, promise } => {
                    samples += 1;
                    html = self.sample(&code, samples);
                    sample = promise.map(|promise| (code, promise));
                }
                Block::Input(text) => input = Some(text),
                Block::Output(text) => shown = Some(text),
            }
            if sample.is_some()
                && let Some((id, Block::Input(text))) =
                    blocks.next_if(|(_, it)| matches!(it, Block::Input(_)))
            {
                written.insert(std::mem::replace(&mut last, id), std::mem::take(&mut html));
                input = Some(text);
            }
            html.extend(input.as_deref().map(|input| panel("input", input)));
            if (sample.is_some() || input.is_some())
                && let Some((id, Block::Output(text))) =
                    blocks.next_if(|(_, it)| matches!(it, Block::Output(_)))
            {
                written.insert(std::mem::replace(&mut last, id), std::mem::take(&mut html));
                shown = Some(text);
            }
            html += &self.outcome(sample, &input.unwrap_or_default(), shown);
            written.insert(last, html);
        }
        written
    }

    fn sample(&mut self, code: &str, number: usize) -> String {
        let path = self.path.with_file_name(sample::FILE_NAME);
        let mut html = String::new();
        let Some((_, document)) = read(&path, code.as_bytes(), self.report) else { return html };
        let analysis = analysis::analyse(&mut Files::new(self.setting, &path, code.as_bytes()), &path);
        // The types of a fragment or of a mistake would mislead.
        let is_sound = !analysis.diagnostics.iter().any(Diagnostic::is_error);
        let mut listings = Listings::new(document.as_written(), is_sound.then_some(&analysis), number);
        listings.write(0..listings.code.lines.len(), self.setting, &mut html);
        html
    }

    /// The panels of output and errors, for a sample or else for the document's program.
    fn outcome(&mut self, sample: Option<(String, Promise)>, input: &str, shown: Option<String>) -> String {
        let sample_path = self.path.with_file_name(sample::FILE_NAME);
        let (path, content, promise) = match (&sample, self.program, &shown) {
            (Some((code, promise)), ..) => (&*sample_path, code.as_bytes(), *promise),
            (None, Some(program), Some(_)) => (self.path, program, Promise::Runs),
            _ => return shown.map(|shown| panel("output", &shown)).unwrap_or_default(),
        };
        let run = sample::run(&mut Files::new(self.setting, path, content), input);
        let quoted = sample.as_ref().map(|(code, _)| code).or(shown.as_ref()).map_or("", |it| it.trim());
        let difference = shown.as_deref().and_then(|shown| sample::difference(shown, &run.output));
        let mistake =
            match (promise, run.errors.is_empty(), difference) {
                (Promise::Runs, false, _) => {
                    let reason = run.errors.lines().next().unwrap_or_default().trim_start_matches("error: ");
                    Some(Diagnostic::error("a program in this page does not get to its end")
                    .note(format!("It stops with this error: {reason}."))
                    .help("Mend it. If a sample is meant to go wrong, tag it `fails` in place of `run`."))
                }
                (Promise::Fails, true, _) => Some(
                    Diagnostic::error("this program is tagged `fails`, but it runs")
                        .help("Tag it `run`, or put the mistake back."),
                ),
                (.., difference) => difference.map(|difference| {
                    Diagnostic::error("the output that is shown is not what the program prints")
                        .note(difference)
                        .help("Bring the block up to date, or tag it `text` to show it unchecked.")
                }),
            };
        if let Some(mistake) = mistake {
            self.report.add(&self.source.sources, self.source.point_at(mistake, quoted, "here"));
        }
        panel("output", &run.output) + &panel("errors", &run.errors)
    }
}

fn panel(kind: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    format!("<pre class=\"panel {kind}\"><samp>{}</samp></pre>\n", escape(text.trim_end()))
}
