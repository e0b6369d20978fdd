//! Writes the samples of a page, and checks each output that it shows against a run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use astarte_lang::{Compilation, Diagnostic, analysis, tidy};
use ego_tree::NodeId;
use maud::{Markup, html};
use scraper::Html;

use super::listing::Listings;
use super::sample::{self, Block, Files, Promise, Run};
use super::{OutputFormat, Outputs, Report, Runnable, Setting, Source, panel, playground};

pub struct Blocks<'a> {
    pub path: &'a Path,
    /// The document, if it is a program that compiles.
    pub program: Option<&'a [u8]>,
    pub outputs: Outputs,
    pub source: &'a Source,
    pub setting: &'a dyn Setting,
    pub report: &'a mut Report,
    pub own: OwnRuns,
}

/// The document's own program is compiled once, and run once for each input, however many outputs it shows.
#[derive(Default)]
pub struct OwnRuns {
    compilation: Option<Compilation>,
    by_input: HashMap<(String, Option<&'static str>), Rc<Run>>,
}

#[derive(Default)]
pub struct WrittenBlocks {
    /// What to write in place of each block.
    pub html: HashMap<NodeId, Markup>,
    /// The ids of the elements in `html`.
    pub ids: Vec<String>,
    /// The samples that are whole programs.
    pub samples: Vec<Runnable>,
    /// The format that the document's own program prints.
    pub format: Option<OutputFormat>,
}

impl Blocks<'_> {
    pub fn write(&mut self, page: &Html) -> WrittenBlocks {
        let mut written = WrittenBlocks::default();
        let mut blocks = sample::blocks(page).into_iter().peekable();
        let mut samples = 0;
        while let Some((first, block)) = blocks.next() {
            let (mut last, mut html) = (first, Markup::default());
            let (mut sample, mut input, mut shown, mut format) = (None, None, None, None);
            let mut imports = Vec::new();
            match block {
                Block::Sample { code, promise } => {
                    samples += 1;
                    (html, imports) = self.sample(&code, samples, &mut written.ids);
                    sample = promise.map(|promise| (code, promise));
                }
                Block::Input(text) => input = Some(text),
                Block::Output(text, tag) => (shown, format) = (Some(text), tag),
            }
            let number = if sample.is_some() { samples } else { 0 };
            if sample.is_some()
                && let Some((id, Block::Input(text))) =
                    blocks.next_if(|(_, it)| matches!(it, Block::Input(_)))
            {
                written.html.insert(std::mem::replace(&mut last, id), std::mem::take(&mut html));
                input = Some(text);
            }
            html = html! { (html) (panel::text(number, "input", input.as_deref().unwrap_or_default())) };
            if (sample.is_some() || input.is_some())
                && let Some((id, Block::Output(text, tag))) =
                    blocks.next_if(|(_, it)| matches!(it, Block::Output(..)))
            {
                written.html.insert(std::mem::replace(&mut last, id), std::mem::take(&mut html));
                (shown, format) = (Some(text), tag);
            }
            match &sample {
                Some((code, _)) => {
                    let listings = vec![code.strip_suffix('\n').unwrap_or(code).to_owned()];
                    written.samples.push(Runnable {
                        number,
                        listings,
                        imports: imports.clone(),
                        format,
                        ..Runnable::default()
                    });
                }
                None => written.format = written.format.or(format),
            }
            let outcome = self.outcome(number, sample, &imports, &input.unwrap_or_default(), shown, format);
            written.html.insert(last, html! { (html) (outcome) });
        }
        written
    }

    /// A sample's listing, and the files that it imports. The listing's ids are added to `ids`.
    fn sample(&mut self, code: &str, number: usize, ids: &mut Vec<String>) -> (Markup, Vec<PathBuf>) {
        let path = self.path.with_file_name(sample::FILE_NAME);
        let Some((_, document)) = Source::read(&path, code.as_bytes(), self.report) else {
            return Default::default();
        };
        let mut files = Files::new(self.setting, &path, code.as_bytes());
        let analysis = analysis::analyse(&mut files, &path);
        // The types of a fragment or of a mistake would mislead.
        let is_sound = !analysis.diagnostics.iter().any(Diagnostic::is_error);
        let mut listings = Listings::new(document.as_written(), is_sound.then_some(&analysis), number);
        let html = listings.write(0..listings.code.lines.len(), self.setting);
        ids.extend(listings.ids);
        (html, files.imports)
    }

    fn run_own(&mut self, program: &[u8], input: &str, format: Option<OutputFormat>) -> Rc<Run> {
        let compile = || sample::compile(Files::new(self.setting, self.path, program));
        let compilation = self.own.compilation.get_or_insert_with(compile);
        let run = self.own.by_input.entry((input.to_owned(), format.map(OutputFormat::name)));
        run.or_insert_with(|| Rc::new(sample::run(compilation, input, format))).clone()
    }

    /// The panels of output and errors, for a sample or else for the document's program.
    fn outcome(
        &mut self,
        number: usize,
        sample: Option<(String, Promise)>,
        imports: &[PathBuf],
        input: &str,
        shown: Option<String>,
        format: Option<OutputFormat>,
    ) -> Markup {
        let (run, promise) = match (&sample, self.program, &shown) {
            (Some((code, promise)), ..) => {
                let files =
                    Files::new(self.setting, &self.path.with_file_name(sample::FILE_NAME), code.as_bytes());
                (Rc::new(sample::run(&sample::compile(files), input, format)), *promise)
            }
            (None, Some(program), Some(_)) if self.outputs == Outputs::Check => {
                (self.run_own(program, input, format), Promise::Runs)
            }
            // An empty drawing asks to be filled in, even by a program that may not get to its end.
            (None, Some(program), Some(shown)) if format.is_some() && shown.trim().is_empty() => {
                return panel::output(number, format, &self.run_own(program, input, format).output);
            }
            _ => return shown.map(|shown| panel::output(number, format, &shown)).unwrap_or_default(),
        };
        let quoted = sample.as_ref().map(|(code, _)| code).or(shown.as_ref()).map_or("", |it| it.trim());
        // HTML and SVG are too long to quote, so an empty block of either accepts any output.
        let promised = shown.as_deref().filter(|shown| format.is_none() || !shown.trim().is_empty());
        let difference = promised.and_then(|shown| sample::difference(shown, &run.output));
        let mistake = match (promise, run.errors.is_empty(), difference) {
            (Promise::Runs, false, _) => {
                run.errors.iter().for_each(|error| self.report.add(&run.sources, error.clone()));
                Some(
                    Diagnostic::error("because of that, a program in this page does not get to its end")
                        .help("Mend it. If a sample is meant to go wrong, tag it `fails` in place of `run`."),
                )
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
            self.report.add_at(self.source, quoted, "this block", mistake);
            // After an error no page is written.
            return Markup::default();
        }
        let errors = sample.filter(|_| promise == Promise::Fails).map(|(code, _)| {
            let read =
                |it: &PathBuf| Some((tidy(it), self.setting.read(&self.path.with_file_name(it)).ok()?));
            playground::errors_of(&code, &Vec::from_iter(imports.iter().filter_map(read)), input, format)
        });
        html! { (panel::output(number, format, &run.output)) (panel::errors(number, &errors.unwrap_or_default())) }
    }
}
