//! What a page asks for, whether of WebAssembly or of `astarte book serve`: JSON in, JSON out.
//!
//! A request holds every file that its program may import. A run goes on only while the page asks
//! for its next slice, so a page that stops asking, or is closed, has stopped its run.

mod check;
mod document;
mod lookup;
mod message;
mod program;
mod run;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::judge;
use astarte_lang::analysis;
use astarte_lang::world::Buffers;
use astarte_lang::{Limits, Settings};
use check::{Attempt, Check};
use document::{Document, Edits, File};
use program::Stretch;
pub use program::{Program, Texts};
use run::Run;
pub use run::errors_of;

/// What one run in a page may use.
pub const LIMITS: Limits = Limits { steps: Some(2_000_000_000), memory: 128 << 20, output: Some(1 << 20) };

/// Stands in the WebAssembly module, so that the command takes only one that speaks as its pages do.
pub const STAMP: &str = concat!("[astarte playground ", env!("CARGO_PKG_VERSION"), ", protocol 4]");

/// How many unfinished runs are kept. A page has one at a time.
const MOST_RUNS: usize = 8;

/// The runs that are under way.
pub struct Playground {
    limits: Limits,
    /// By the names that their pages gave them, the longest idle first.
    runs: Mutex<VecDeque<(String, Run)>>,
    latest_check: Mutex<Option<Arc<Check>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    /// The words of each line, to highlight them.
    Words(Vec<String>),
    /// What the compiler says of a program, which may not use the names in `forbid`.
    Inspect { program: Program, forbid: Vec<String> },
    /// The names that can be typed at the caret.
    Complete { program: Program, caret: Stretch, forbid: Vec<String> },
    /// The type and description of the name at a place.
    Describe { program: Program, place: Stretch },
    /// All that the library offers.
    Library {},
    /// Compiles a program, to run its `Example`s and then its `Execute`s.
    Start {
        run: String,
        program: Program,
        arguments: Vec<String>,
        #[serde(default)]
        skips_examples: bool,
    },
    /// Runs a slice. With `ends_input`, `input` is the last.
    Resume { run: String, input: String, ends_input: bool },
    /// Frees a run that will not be resumed.
    Forget { run: String },
    /// Runs a program from its start on all of `input`, for the page of its search.
    Tree { program: Program, arguments: Vec<String>, input: String, ends_input: bool },
    /// Puts a program to one test of an exercise.
    Judge { attempt: Attempt, test: judge::Test },
    /// Which tests are waived. Each comes with whether it was passed, and is null if a person marks it.
    Waive(Vec<(Option<judge::Test>, bool)>),
    /// The bytes of a document with the edits in it. They tell their reader the way back to `page`, if that is given.
    Save { document: Document, edits: Edits, page: Option<String> },
    /// The edits in a file that was saved from a document.
    Open { document: Document, file: File },
}

impl Playground {
    /// No run and no test will go past `limits`.
    pub const fn new(limits: Limits) -> Self {
        Self { limits, runs: Mutex::new(VecDeque::new()), latest_check: Mutex::new(None) }
    }

    /// Answers one request. One that cannot be answered gets `{"refusal": why}`.
    pub fn answer(&self, request: &[u8]) -> String {
        let request = serde_json::from_slice(request).map_err(|error| format!("bad request: {error}"));
        let answer = request.and_then(|request| self.carry_out(request));
        answer.unwrap_or_else(|why| json!({ "refusal": why })).to_string()
    }

    fn carry_out(&self, request: Request) -> Result<Value, String> {
        Ok(match request {
            Request::Words(lines) => lines.iter().map(|line| words(line)).collect(),
            Request::Inspect { program, forbid } => json!(program.assemble().inspect(forbid)),
            Request::Complete { program, caret, forbid } => {
                json!(lookup::complete(&program.assemble(), &caret, &forbid))
            }
            Request::Describe { program, place } => json!(lookup::describe(&program.assemble(), &place)),
            Request::Library {} => lookup::library(),
            Request::Start { run: name, program, arguments, skips_examples } => {
                let (messages, run) =
                    Run::start(&program, Settings::new(self.limits, arguments), skips_examples);
                let answer = json!({ "messages": messages, "compiles": run.is_some() });
                self.take(&name);
                run.into_iter().for_each(|run| self.keep(name.clone(), run));
                answer
            }
            Request::Resume { run: name, input, ends_input } => {
                let mut run = self.take(&name).ok_or("this run has been forgotten, so start it again")?;
                let slice = run.resume(&input, ends_input);
                if slice.state.goes_on() {
                    self.keep(name, run);
                }
                json!(slice)
            }
            Request::Forget { run: name } => json!(self.take(&name).is_some()),
            Request::Tree { program, arguments, input, ends_input } => {
                let console = Buffers { awaits_more: !ends_input, ..Buffers::reading(input) };
                tree::tree(&program, arguments, console, self.limits)?
            }
            Request::Judge { attempt, test } => {
                let outcome = self.check_of(attempt).judge(test, self.limits)?;
                json!({ "verdict": outcome.verdict, "explanation": outcome.explanation })
            }
            Request::Waive(results) => {
                let results =
                    Vec::from_iter(results.iter().map(|(test, is_passed)| (test.as_ref(), *is_passed)));
                json!(judge::waivers(&results))
            }
            Request::Save { document, edits, page } => document.save(edits, page.as_deref())?,
            Request::Open { document, file } => document.open(&file)?,
        })
    }

    fn check_of(&self, attempt: Attempt) -> Arc<Check> {
        let latest = || self.latest_check.lock().unwrap_or_else(PoisonError::into_inner);
        let known = latest().clone().filter(|check| check.attempt == attempt);
        let check = known.unwrap_or_else(|| Arc::new(Check::new(attempt)));
        *latest() = Some(Arc::clone(&check));
        check
    }

    /// A run is out of the list while it runs, so that it holds up no other.
    fn take(&self, name: &str) -> Option<Run> {
        let mut runs = self.runs();
        let index = runs.iter().position(|(known, _)| known == name)?;
        runs.remove(index).map(|(_, run)| run)
    }

    fn keep(&self, name: String, run: Run) {
        let mut runs = self.runs();
        runs.push_back((name, run));
        if runs.len() > MOST_RUNS {
            runs.pop_front();
        }
    }

    fn runs(&self) -> MutexGuard<'_, VecDeque<(String, Run)>> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The line in pieces, each with its style.
fn words(line: &str) -> Value {
    let (mut pieces, mut end) = (Vec::new(), 0);
    for (class, word) in analysis::words(line) {
        if let Some(style) = class.style() {
            pieces.extend([("", &line[end..word.start]), (style, &line[word.clone()])]);
            end = word.end;
        }
    }
    pieces.push(("", &line[end..]));
    pieces.retain(|(_, text)| !text.is_empty());
    json!(pieces)
}
