//! Writes the samples of a page, and holds each output that it shows against a run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use astarte_lang::{Diagnostic, analysis};
use ego_tree::NodeId;
use scraper::Html;

use super::listing::Listings;
use super::sample::{self, Block, Files, Promise};
use super::{Markup, Report, Runnable, Setting, Source, panel};

pub struct Blocks<'a> {
    pub path: &'a Path,
    /// The document, if its own outputs are to be checked.
    pub program: Option<&'a [u8]>,
    pub source: &'a Source,
    pub setting: &'a dyn Setting,
    pub report: &'a mut Report,
}

#[derive(Default)]
pub struct WrittenBlocks {
    /// What to write in place of each block.
    pub html: HashMap<NodeId, String>,
    /// The samples that are whole programs.
    pub samples: Vec<Runnable>,
    /// What the document's own program prints.
    pub markup: Option<Markup>,
}

impl Blocks<'_> {
    pub fn write(&mut self, page: &Html) -> WrittenBlocks {
        let mut written = WrittenBlocks::default();
        let mut blocks = sample::blocks(page).into_iter().peekable();
        let mut samples = 0;
        while let Some((first, block)) = blocks.next() {
            let (mut last, mut html) = (first, String::new());
            let (mut sample, mut input, mut shown, mut markup) = (None, None, None, None);
            let mut imports = Vec::new();
            match block {
                Block::Sample { code, promise } => {
                    samples += 1;
                    (html, imports) = self.sample(&code, samples);
                    sample = promise.map(|promise| (code, promise));
                }
                Block::Input(text) => input = Some(text),
                Block::Output(text, tag) => (shown, markup) = (Some(text), tag),
            }
            let number = if sample.is_some() { samples } else { 0 };
            if sample.is_some()
                && let Some((id, Block::Input(text))) =
                    blocks.next_if(|(_, it)| matches!(it, Block::Input(_)))
            {
                written.html.insert(std::mem::replace(&mut last, id), std::mem::take(&mut html));
                input = Some(text);
            }
            html.extend(input.as_deref().map(|input| panel::text(number, "input", input)));
            if (sample.is_some() || input.is_some())
                && let Some((id, Block::Output(text, tag))) =
                    blocks.next_if(|(_, it)| matches!(it, Block::Output(..)))
            {
                written.html.insert(std::mem::replace(&mut last, id), std::mem::take(&mut html));
                (shown, markup) = (Some(text), tag);
            }
            match &sample {
                Some((code, _)) => {
                    let listings = vec![code.strip_suffix('\n').unwrap_or(code).to_owned()];
                    written.samples.push(Runnable { number, listings, imports, markup });
                }
                None => written.markup = written.markup.or(markup),
            }
            html += &self.outcome(number, sample, &input.unwrap_or_default(), shown, markup);
            written.html.insert(last, html);
        }
        written
    }

    /// Its listing, and the files that it imports.
    fn sample(&mut self, code: &str, number: usize) -> (String, Vec<PathBuf>) {
        let path = self.path.with_file_name(sample::FILE_NAME);
        let mut html = String::new();
        let Some((_, document)) = Source::read(&path, code.as_bytes(), self.report) else {
            return Default::default();
        };
        let mut files = Files::new(self.setting, &path, code.as_bytes());
        let analysis = analysis::analyse(&mut files, &path);
        // The types of a fragment or of a mistake would mislead.
        let is_sound = !analysis.diagnostics.iter().any(Diagnostic::is_error);
        let mut listings = Listings::new(document.as_written(), is_sound.then_some(&analysis), number);
        listings.write(0..listings.code.lines.len(), self.setting, &mut html);
        (html, files.imports)
    }

    /// The panels of output and errors, for a sample or else for the document's program.
    fn outcome(
        &mut self,
        number: usize,
        sample: Option<(String, Promise)>,
        input: &str,
        shown: Option<String>,
        markup: Option<Markup>,
    ) -> String {
        let sample_path = self.path.with_file_name(sample::FILE_NAME);
        let (path, content, promise) = match (&sample, self.program, &shown) {
            (Some((code, promise)), ..) => (&*sample_path, code.as_bytes(), *promise),
            (None, Some(program), Some(_)) => (self.path, program, Promise::Runs),
            _ => return shown.map(|shown| panel::output(number, markup, &shown)).unwrap_or_default(),
        };
        let run = sample::run(&mut Files::new(self.setting, path, content), input, markup);
        let quoted = sample.as_ref().map(|(code, _)| code).or(shown.as_ref()).map_or("", |it| it.trim());
        // Markup is long and is not for reading, so an empty block leaves it to the run.
        let promised = shown.as_deref().filter(|shown| markup.is_none() || !shown.trim().is_empty());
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
        }
        let errors: String = run.errors.iter().map(|error| run.sources.render(error, false)).collect();
        panel::output(number, markup, &run.output) + &panel::text(number, "errors", &errors)
    }
}
