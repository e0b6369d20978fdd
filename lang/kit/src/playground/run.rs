//! One run of a page's program, a slice at a time.

use std::io;
use std::path::Path;

use serde::Serialize;

use super::program::{self, Layout, Message};
use crate::sandbox::{self, Wording};
use astarte_lang::{Host, Input, Limits, Machine, Options, Program, Settings, Sources, Status, Task};

/// Some hundredths of a second, so that output shows as it comes.
const STEPS_PER_SLICE: u64 = 4_000_000;

pub const WORDING: Wording = Wording {
    taker: "a page",
    what_can_be_imported: "In a page, a program can import only the library and the files that came with it.",
};
const HELP_AT_LIMIT: &str = "Look for a loop or a recursion that never ends. If the program does need more \
                             than a page allows, save it in a file and use `astarte run`.";

pub struct Run {
    program: Program,
    sources: Sources,
    layout: Layout,
    settings: Settings,
    machine: Machine,
    /// The `Example` that is under way. They follow the `Execute`s.
    example: Option<usize>,
    console: Console,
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
            let machine = Machine::new(&program, Task::Execute, settings.clone());
            Self { program, sources, layout, settings, machine, example: None, console: Console::default() }
        });
        (messages, run)
    }

    pub fn resume(&mut self, input: &str, ends_input: bool) -> Slice {
        if !self.console.has_ended {
            self.console.input += input;
            self.console.has_ended = ends_input;
        }
        let status = self.machine.run(&mut self.console, STEPS_PER_SLICE);
        let output = std::mem::take(&mut self.console.output);
        let output = if self.example.is_none() { output } else { String::new() };
        let (state, why) = match status {
            Status::Paused => (State::Paused, None),
            Status::NeedsInput => (State::NeedsInput, None),
            Status::Finished => (self.go_to_next_example(), None),
            Status::Failed(why) | Status::Faulted(why) => (State::Stopped, Some(why)),
            Status::LimitReached(_, why) => (State::Stopped, Some(why.help(HELP_AT_LIMIT))),
            _ => (State::Stopped, None),
        };
        let message = why.map(|why| self.layout.message(&self.sources, &why));
        Slice { state, output, message, examples_held: self.example.unwrap_or(0) }
    }

    fn go_to_next_example(&mut self) -> State {
        let next = self.example.map_or(0, |index| index + 1);
        self.example = Some(next);
        if next == self.program.example_count() {
            return State::Finished;
        }
        self.console = Console { has_ended: true, ..Console::default() };
        self.machine = Machine::new(&self.program, Task::Example(next), self.settings.clone());
        State::Paused
    }
}

#[derive(Default)]
pub struct Console {
    pub input: String,
    pub has_ended: bool,
    pub output: String,
}

impl Host for Console {
    fn read_file(&mut self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn write_output(&mut self, text: &str) -> io::Result<()> {
        self.output += text;
        Ok(())
    }

    fn read_input(&mut self) -> Input {
        match std::mem::take(&mut self.input) {
            input if !input.is_empty() => Input::Bytes(input.into()),
            _ if self.has_ended => Input::End,
            _ => Input::Pending,
        }
    }
}
