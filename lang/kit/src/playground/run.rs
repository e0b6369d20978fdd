//! One run of a page's program, a slice at a time.

use serde::Serialize;

use super::program::{self, Assembly, Message};
use astarte_lang::driver::{Examples, drive};
use astarte_lang::search::explain_failure;
use astarte_lang::world::Buffers;
use astarte_lang::{Diagnostic, Limits, Machine, Options, Settings, Sources, Status, Task};

/// Some hundredths of a second, so that output shows as it comes.
const STEPS_PER_SLICE: u64 = 4_000_000;

const HELP_AT_LIMIT: &str = "Look for a loop or a recursion that never ends. If the program does need more \
                             than a page allows, save it in a file and use `astarte run`.";

pub struct Run {
    sources: Sources,
    assembly: Assembly,
    settings: Settings,
    /// The run of the `Execute`s, until they have finished. The examples follow.
    main: Option<Machine>,
    console: Buffers,
    /// All the input so far, with which a run that fails is played again.
    input: String,
    examples: Examples,
    examples_held: usize,
}

/// What came of a slice.
#[derive(Serialize)]
pub struct Slice {
    pub state: State,
    output: String,
    /// Why it stopped short.
    message: Option<Message>,
    examples_held: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Paused,
    NeedsInput,
    Finished,
    Stopped,
}

impl State {
    pub fn goes_on(self) -> bool {
        matches!(self, Self::Paused | Self::NeedsInput)
    }
}

impl Run {
    /// What the compiler has to say, and the run unless that is an error.
    pub fn start(
        page: &program::Program,
        arguments: Vec<String>,
        limits: Limits,
    ) -> (Vec<Message>, Option<Self>) {
        let assembly = page.assemble();
        let compilation = assembly.compile(&Options::default());
        let messages = assembly.messages(&compilation);
        let settings = Settings::new(limits, arguments);
        let run = compilation.program.map(|program| Self {
            sources: compilation.sources,
            assembly,
            main: Some(Machine::new(&program, Task::Execute, settings.clone())),
            console: Buffers { awaits_more: true, ..Buffers::default() },
            input: String::new(),
            examples: Examples::new(&program, settings.clone()),
            examples_held: 0,
            settings,
        });
        (messages, run)
    }

    pub fn resume(&mut self, input: &str, ends_input: bool) -> Slice {
        if self.console.awaits_more {
            self.input += input;
            self.console.input.extend(input.bytes());
            self.console.awaits_more = !ends_input;
        }
        let status = match &mut self.main {
            Some(machine) => Some(drive(machine, &mut self.console, STEPS_PER_SLICE, |_, _| false)),
            None => self.examples.drive_next(&mut Buffers::unheard(&[]), STEPS_PER_SLICE, |_, _| false),
        };
        let (state, why) = match status {
            None => (State::Finished, None),
            Some(Status::Finished) => {
                self.examples_held += usize::from(self.main.take().is_none());
                (if self.examples.are_done() { State::Finished } else { State::Paused }, None)
            }
            Some(Status::Paused) => (State::Paused, None),
            Some(Status::NeedsInput) => (State::NeedsInput, None),
            Some(Status::LimitReached(_, why)) => (State::Stopped, Some(why.help(HELP_AT_LIMIT))),
            Some(Status::Failed(why) | Status::Faulted(why)) if self.main.is_some() => {
                (State::Stopped, Some(self.explained(why)))
            }
            Some(status) => (State::Stopped, status.why().cloned()),
        };
        let message = why.map(|why| self.assembly.message(&self.sources, &why));
        let output = std::mem::take(&mut self.console.output);
        Slice { state, output, message, examples_held: self.examples_held }
    }

    /// Adds what playing the run again shows, as `astarte run` does.
    fn explained(&self, failure: Diagnostic) -> Diagnostic {
        let Some(traced) = self.assembly.compile(&Options::traced()).program else { return failure };
        explain_failure(&traced, Task::Execute, self.settings.clone(), self.input.as_bytes(), failure)
    }
}
