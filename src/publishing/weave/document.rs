//! Weaves one document, for a page of its own or for a book.

use std::path::Path;

use astarte_lang::analysis::Analysis;
use astarte_lang::{Diagnostic, analysis, library};
use astarte_tangle::{Document, Format};

use super::blocks::{Blocks, OwnRuns};
use super::layout::Layout;
use super::listing::Listings;
use super::sample::Files;
use super::writer::{Woven, Writer};
use super::{Report, Runnable, Setting, Source, folds, include, prose};

/// A document that is to be woven.
#[derive(Clone, Copy)]
pub struct Manuscript<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
    /// If it is a handout whose solution a reader may ask for, its master.
    pub master: Option<&'a [u8]>,
    pub outputs: Outputs,
}

/// Whether the outputs shown for the document's own program are checked. A sample's always are.
#[derive(Clone, Copy, PartialEq)]
pub enum Outputs {
    Check,
    /// The program may be unfinished, as a handout is. Its warnings are not reported either.
    Trust,
}

/// `None` if the document cannot even be read.
pub fn weave(
    manuscript: Manuscript,
    setting: &mut dyn Setting,
    report: &mut Report,
) -> Option<(Woven, Source)> {
    let Manuscript { path, master, outputs, .. } = manuscript;
    let format = Format::of_path(path);
    let with_prose = master.and_then(|master| folds::handout_with_prose(master, format));
    let bytes = with_prose.as_deref().unwrap_or(manuscript.bytes);
    let (source, document) = Source::read(path, bytes, report)?;
    let code = document.as_written();
    let package = library::with_document(bytes);
    let mut files = Files::new(setting, path, bytes);
    let analysis = code.has_main_program().then(|| match package {
        Some(package) => analysis::analyse_library(package),
        None => analysis::analyse(&mut files, path),
    });
    let imports = files.imports;
    match &analysis {
        Some(analysis) => report_on_program(analysis, outputs == Outputs::Check && master.is_none(), report),
        None => report_on_prose(&document, !code.lines.is_empty(), &source, report),
    }

    let mut prose = prose::with_stand_ins(document.text(), &code);
    if format == Format::Markdown {
        prose = include::expand(&prose, path, &source, setting, report);
    }
    let page = prose::parse(prose, format);
    let page = page.map_err(|why| report.error(format!("{}: {why}", path.display()))).ok()?;
    let compiles = analysis.as_ref().is_some_and(|it| !it.diagnostics.iter().any(Diagnostic::is_error));
    let program = compiles.then_some(master.unwrap_or(bytes));
    let blocks = Blocks { path, program, outputs, source: &source, setting, report, own: OwnRuns::default() }
        .write(&page);
    let layout = Layout::of(&page, &code.lines);
    let lines = layout.listings.iter().chain([&layout.left_over]).filter(|lines| !lines.is_empty());
    let lines = Vec::from_iter(lines.cloned());
    let own = Runnable {
        number: 0,
        listings: lines.iter().map(|lines| code.as_one_run(lines.clone())).collect(),
        solved: master
            .map(|master| folds::solved_listings(&document, bytes, &lines, master))
            .unwrap_or_default(),
        lines,
        imports,
        format: blocks.format,
    };
    let mut listings = Listings::new(code, analysis.as_ref(), 0);
    listings.solutions = own.solutions().map(|(line, solved)| (line, folds::solution(solved))).collect();
    let mut woven = Writer::new(path, &source, listings, setting, report).write(&page, &layout, blocks.html);
    woven.ids.extend(blocks.ids);
    let mut programs = blocks.samples;
    programs.extend((analysis.is_some() && package.is_none()).then_some(own));
    Some((Woven { programs, ..woven }, source))
}

fn report_on_program(analysis: &Analysis, is_finished: bool, report: &mut Report) {
    let is_own = |it: &Diagnostic| it.labels.first().map(|label| label.place.file) == analysis.main;
    let news = analysis.diagnostics.iter().filter(|it| it.is_error() || is_finished && is_own(it));
    news.for_each(|diagnostic| report.add(&analysis.sources, diagnostic.clone()));
}

/// Prose alone is no mistake here.
fn report_on_prose(document: &Document, has_code: bool, source: &Source, report: &mut Report) {
    let news = document.diagnostics().iter().filter(|it| has_code || !it.is_error());
    news.for_each(|it| report.add(&source.sources, source.sources.locate(source.file, it.clone())));
}
