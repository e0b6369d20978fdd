//! Writes the samples of a page, and holds each output that it shows against a run.

use std::collections::HashMap;
use std::path::Path;

use astarte_lang::{Diagnostic, analysis};
use ego_tree::NodeId;
use scraper::Html;

use super::html::escape;
use super::listing::Listings;
use super::sample::{self, Block, Files, Promise};
use super::{Report, Setting, Source};

pub struct Blocks<'a> {
    pub path: &'a Path,
    /// The document, if its own outputs are to be checked.
    pub program: Option<&'a [u8]>,
    pub source: &'a Source,
    pub setting: &'a dyn Setting,
    pub report: &'a mut Report,
}

impl Blocks<'_> {
    /// What to write in place of each block.
    pub fn write(&mut self, page: &Html) -> HashMap<NodeId, String> {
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
        let Some((_, document)) = Source::read(&path, code.as_bytes(), self.report) else { return html };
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
        panel("output", &run.output) + &panel("errors", &errors)
    }
}

fn panel(kind: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    format!("<pre class=\"panel {kind}\"><samp>{}</samp></pre>\n", escape(text.trim_end()))
}
