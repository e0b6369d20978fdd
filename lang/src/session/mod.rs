//! A session at the prompt.
//!
//! Each entry is compiled as a package that sees the names of those before it, and all are compiled together. Only
//! the new one is run: its machine starts with a copy of the values that the one before was left with.
//!
//! An entry works on a copy of the history, so an error or Ctrl-C leaves the session as it was.

mod files;
mod plan;
mod running;

use std::path::PathBuf;
use std::rc::Rc;

use crate::bytecode::Address;
use crate::compile::on_large_stack;
use crate::driver::Examples;
use crate::ir::{Entry, Purpose};
use crate::load::PromptEntry;
use crate::runtime::Runtime;
use crate::source::Span;
use crate::world::{FileSystem, Streams};
use crate::{Diagnostic, Machine, Settings, Sources, Status, Task, catalogue, syntax};
use files::Files;
use plan::Plan;
pub use plan::Typed;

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
    /// The answer to [`Session::type_of`], with the description of an entry that is one name.
    Type {
        signature: String,
        description: Option<String>,
    },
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
    /// The top-level values, and what their boxes hold.
    values: Option<Rc<Runtime>>,
    names: Vec<String>,
}

/// The latest expression.
struct Search {
    machine: Machine,
    sources: Sources,
    signature: String,
    span: Span,
    /// The history with this entry added. It is `None` if the entry leaves nothing behind.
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
        self.check(self.history_with(code))
    }

    /// The same for `code`, which stands for `name`. If the session lacks that and the library has it, this also gives
    /// the package.
    pub fn describe(&mut self, name: &str, code: &str) -> (Reply, Option<&'static str>) {
        let package = catalogue::offering(name).filter(|_| self.names().iter().all(|it| it != name));
        let mut history = self.history_with(code);
        let import = package.map(|it| PromptEntry { code: format!("Import \"{it}\".").into(), parsed: None });
        let last = history.entries.len() - 1;
        history.entries.splice(last..last, import);
        (self.check(history), package)
    }

    fn check(&mut self, mut history: History) -> Reply {
        let (sources, diagnostics, plan) = plan::compile(&mut *self.disk, &mut history);
        let outcome = plan.map_or(Outcome::Refused, |plan| match plan.expression {
            Some((_, signature)) => Outcome::Type { signature, description: plan.description },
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
        let runs = !plan.new.is_empty() || !plan.examples.is_empty();
        if let Some(values) = history.values.as_ref().filter(|_| runs) {
            machine.runtime.inherit(values);
        }
        if let Some((step, signature)) = plan.expression {
            // The values of a package that the entry imports come before it.
            let imported = &plan.new[..plan.new.len() - 1];
            imported.iter().try_for_each(|&step| running::run_once(&mut machine, step, console))?;
            // It is compiled as a value, but is run as an `Execute`, since only that can go on after a first result.
            machine.take_up(Step { purpose: Purpose::Execute, ..step }, true);
            let history = plan.leaves_trace.then_some(history);
            let sources = plan.program.sources().clone();
            return Ok(self.resume(console, Search { machine, sources, signature, span: step.span, history }));
        }
        let made = plan.new.iter().try_for_each(|&step| running::run_once(&mut machine, step, console));
        // A file is loaded even if one of its values cannot be made, since its functions are still of use.
        if made.is_ok() || history.entries.is_empty() {
            history.values =
                (!plan.new.is_empty()).then(|| Rc::new(machine.runtime.legacy())).or(history.values);
            self.history = history;
        }
        made?;
        let examples_passed = plan.examples.len();
        running::run_examples(Examples::after(machine, plan.examples), console)?;
        Ok(Outcome::Defined { names: plan.defined, examples_passed })
    }

    fn resume(&mut self, console: &mut dyn Console, mut search: Search) -> Outcome {
        let outcome = match running::next_result(&mut search.machine, search.span, console).map_err(|it| *it)
        {
            Ok(value) => Outcome::Result {
                value,
                signature: search.signature.clone(),
                may_have_more: search.machine.has_waiting_threads(),
            },
            // Failure is an ordinary end of a search, so the entry is kept, with whatever it has put in shared
            // boxes.
            Err(failed @ Outcome::Stopped(Status::Failed(_))) => failed,
            Err(stopped) => return stopped,
        };
        if let Some(history) = &search.history {
            self.history =
                History { values: Some(Rc::new(search.machine.runtime.legacy())), ..history.clone() };
        }
        if matches!(outcome, Outcome::Result { may_have_more: true, .. }) {
            self.search = Some(search);
        }
        outcome
    }
}

/// Something to run: the making of a top-level value, an `Execute`, an `Example` or an expression.
type Step = Entry<Address>;
