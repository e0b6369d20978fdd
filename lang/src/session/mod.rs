//! A session at the prompt.
//!
//! Each entry is compiled as a package that sees the names of those before it, and all are compiled together. A
//! heap cannot be carried from one compilation to the next, but runs are deterministic. So an entry first
//! replays the earlier steps that it needs, with their output muted and with the input that they first read.
//! After `Let a = 1.` and `Let b = 2.`, the entry `a + 1` makes `a` again, and not `b`.
//!
//! An entry works on a copy of the history, so an error or Ctrl-C leaves the session as it was.

mod files;
mod plan;
mod replay;

use std::path::PathBuf;

use crate::bytecode::Address;
use crate::compile::on_large_stack;
use crate::driver::Examples;
use crate::ir::Entry;
use crate::load::PromptEntry;
use crate::world::{FileSystem, Streams};
use crate::{Diagnostic, Machine, Settings, Sources, Status, Task, syntax};
use files::Files;
use plan::Plan;
pub use plan::Typed;
use replay::{Record, Round};

/// Streams at which someone is waiting.
pub trait Console: Streams {
    /// Whether to stop the run. It is asked many times a second.
    fn is_interrupted(&mut self) -> bool;
}

pub struct Session {
    disk: Box<dyn FileSystem>,
    settings: Settings,
    history: History,
    search: Option<Search>,
}

/// What to tell the person.
pub struct Reply {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub outcome: Outcome,
}

pub enum Outcome {
    /// It does not compile.
    Refused,
    Defined {
        names: Vec<Typed>,
        examples_passed: usize,
    },
    Result {
        value: String,
        signature: String,
        may_have_more: bool,
    },
    /// The answer to [`Session::type_of`].
    Type(String),
    /// The answer to [`Session::next_result`] when no thread is left.
    NoMore,
    /// It failed, faulted, reached a limit or could not print.
    Stopped(Status),
    Interrupted,
}

/// All that has been accepted. An entry works on a copy, so one that goes wrong changes nothing.
#[derive(Clone, Default)]
struct History {
    file: Option<PathBuf>,
    entries: Vec<PromptEntry>,
    files: Files,
    /// How many files there were in the latest compilation. They come first in the next.
    file_count: usize,
    /// How each top-level value, `Execute` and expression ran, in the order in which they did.
    records: Vec<Record>,
    names: Vec<String>,
}

/// The latest expression.
struct Search {
    machine: Machine,
    sources: Sources,
    signature: String,
    record: Record,
    /// The history with this entry added. It is `None` if the entry cannot change a box, and so need never be
    /// replayed.
    history: Option<History>,
}

/// Whether `code` has no mistake but that it ends too soon, so that the prompt should read on.
pub fn is_unfinished(code: &str) -> bool {
    on_large_stack(|| syntax::is_unfinished(code))
}

impl Session {
    pub fn new(disk: Box<dyn FileSystem>, settings: Settings) -> Self {
        Self { disk, settings, history: History::default(), search: None }
    }

    /// Starts afresh with the names of `file`. If it does not compile, the session stays as it was.
    pub fn load(&mut self, console: &mut dyn Console, file: Option<PathBuf>) -> Reply {
        self.run(console, History { file, ..History::default() })
    }

    /// Takes declarations, or finds an expression's first result.
    pub fn enter(&mut self, console: &mut dyn Console, code: &str) -> Reply {
        self.run(console, self.history_with(code))
    }

    /// Backtracks into the latest expression.
    pub fn next_result(&mut self, console: &mut dyn Console) -> Reply {
        let search = self.search.take();
        let sources = search.as_ref().map(|it| it.sources.clone()).unwrap_or_default();
        let outcome = match search.map(|search| self.resume(console, search)) {
            None | Some(Outcome::Stopped(Status::Failed(_))) => Outcome::NoMore,
            Some(outcome) => outcome,
        };
        Reply { sources, diagnostics: Vec::new(), outcome }
    }

    /// Checks an entry, and runs nothing.
    pub fn type_of(&mut self, code: &str) -> Reply {
        let mut history = self.history_with(code);
        let (sources, diagnostics, plan) = plan::compile(&mut *self.disk, &mut history);
        let outcome = plan.map_or(Outcome::Refused, |plan| match plan.expression {
            Some((_, signature)) => Outcome::Type(signature),
            None => Outcome::Defined { names: plan.defined, examples_passed: 0 },
        });
        Reply { sources, diagnostics, outcome }
    }

    /// The names of the values and types that the next entry can use.
    pub fn names(&self) -> &[String] {
        &self.history.names
    }

    fn history_with(&self, code: &str) -> History {
        let mut history = self.history.clone();
        history.entries.push(PromptEntry { code: code.into(), parsed: None });
        history
    }

    fn run(&mut self, console: &mut dyn Console, mut history: History) -> Reply {
        self.search = None;
        let (sources, diagnostics, plan) = plan::compile(&mut *self.disk, &mut history);
        let outcome = plan.map_or(Outcome::Refused, |plan| {
            self.carry_out(console, history, plan).unwrap_or_else(|stopped| *stopped)
        });
        Reply { sources, diagnostics, outcome }
    }

    fn carry_out(
        &mut self,
        console: &mut dyn Console,
        mut history: History,
        plan: Plan,
    ) -> Result<Outcome, Box<Outcome>> {
        let mut machine = Machine::new(&plan.program, Task::Prepare, self.settings.clone());
        for &(step, record) in &plan.replayed {
            history.records[record].replay(&mut machine, step, console)?;
        }
        // A file is loaded even if one of its values cannot be made, since its functions are still of use.
        let is_load = history.entries.is_empty();
        if is_load {
            self.history = history.clone();
        }
        if let Some((step, signature)) = plan.expression {
            let record = Record::start_search(&mut machine, step);
            let history = plan.reaches_boxes.then_some(history);
            let sources = plan.program.sources().clone();
            return Ok(self.resume(console, Search { machine, sources, signature, record, history }));
        }
        for step in plan.new {
            let record = Record::run_once(&mut machine, step, console)?;
            let records = if is_load { &mut self.history.records } else { &mut history.records };
            records.push(record);
        }
        if !is_load {
            self.history = history;
        }
        let examples_passed = plan.examples.len();
        replay::run_examples(Examples::after(machine, plan.examples), console)?;
        Ok(Outcome::Defined { names: plan.defined, examples_passed })
    }

    fn resume(&mut self, console: &mut dyn Console, mut search: Search) -> Outcome {
        let outcome = match search.record.next_round(&mut search.machine, console) {
            Round::Result(value) => Outcome::Result {
                value,
                signature: search.signature.clone(),
                may_have_more: search.machine.has_waiting_threads(),
            },
            // Failure is an ordinary end of a search, so the entry is kept, with whatever it has put in shared
            // boxes.
            Round::Ended(status @ Status::Failed(_)) => Outcome::Stopped(status),
            Round::Ended(status) => return Outcome::Stopped(status),
            Round::Interrupted => return Outcome::Interrupted,
        };
        if let Some(history) = &search.history {
            self.history = history.clone();
            self.history.records.push(search.record.clone());
        }
        if matches!(outcome, Outcome::Result { may_have_more: true, .. }) {
            self.search = Some(search);
        }
        outcome
    }
}

/// Something to run: the making of a top-level value, an `Execute`, an `Example` or an expression.
type Step = Entry<Address>;
