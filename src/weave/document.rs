//! Weaves one document, for a page of its own or for a book.

use std::path::Path;

use astarte_lang::{Diagnostic, analysis, library};
use astarte_tangle::Format;

use super::blocks::Blocks;
use super::layout::Layout;
use super::listing::Listings;
use super::sample::Files;
use super::writer::{Woven, Writer};
use super::{Report, Runnable, Setting, Source, prose, runnable};

/// Whether the outputs shown for the document's own program are checked. A sample's always are.
#[derive(Clone, Copy, PartialEq)]
pub enum Outputs {
    Check,
    /// The program may be unfinished, as a handout is. Its warnings are not reported either.
    Trust,
}

/// Weaves the document `bytes`, which stands at `path`. `None` if it cannot even be read.
pub fn weave(
    path: &Path,
    bytes: &[u8],
    outputs: Outputs,
    setting: &mut dyn Setting,
    report: &mut Report,
) -> Option<(Woven, Source)> {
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
        programs.push(Runnable { number: 0, listings, imports, format: blocks.format });
    }
    let listings = Listings::new(code, analysis.as_ref(), 0);
    let mut woven = Writer::new(path, &source, listings, setting, report).write(&page, &layout, blocks.html);
    woven.ids.extend(blocks.ids);
    Some((Woven { programs, ..woven }, source))
}
