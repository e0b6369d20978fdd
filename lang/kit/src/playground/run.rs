//! One run of a page's program, a slice at a time.

use serde::Serialize;

use super::program::{self, Layout, Message};
use crate::sandbox::{self, Wording};
use astarte_lang::driver::{Examples, drive};
use astarte_lang::world::Buffers;
use astarte_lang::{Limits, Machine, Options, Settings, Sources, Status, Task};

/// Some hundredths of a second, so that output shows as it comes.
const STEPS_PER_SLICE: u64 = 4_000_000;

pub const WORDING: Wording = Wording {
    taker: "a page",
    what_can_be_imported: "In a page, a program can import only the library and the files that came with it.",
};
const HELP_AT_LIMIT: &str = "Look for a loop or a recursion that never ends. If the program does need more \
                             than a page allows, save it in a file and use `astarte run`.";

pub struct Run {
    sources: Sources,
    layout: Layout,
    /// The run of the `Execute`s, until they have finished. The examples follow.
    main: Option<Machine>,
    console: Buffers,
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
        let program::Assembly { files, main, layout } = page.assemble();
        let compilation = sandbox::compile_as(&WORDING, &files, main, &Options::default());
        let sources = compilation.sources;
        let messages = compilation.diagnostics.iter().map(|it| layout.message(&sources, it)).collect();
        let run = compilation.program.map(|program| {
            let settings = Settings::new(limits, arguments);
            let main = Some(Machine::new(&program, Task::Execute, settings.clone()));
            let console = Buffers { awaits_more: true, ..Buffers::default() };
            Self {
                sources,
                layout,
                main,
                console,
                examples: Examples::new(&program, settings),
                examples_held: 0,
            }
        });
        (messages, run)
    }

    pub fn resume(&mut self, input: &str, ends_input: bool) -> Slice {
        if self.console.awaits_more {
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
            Some(status) => (State::Stopped, status.why().cloned()),
        };
        let message = why.map(|why| self.layout.message(&self.sources, &why));
        let output = std::mem::take(&mut self.console.output);
        Slice { state, output, message, examples_held: self.examples_held }
    }
}
