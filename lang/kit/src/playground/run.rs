//! One run of a page's program, a slice at a time.
//!
//! Every `Example` is tried first. So a student hears about the task that is done even when the main program needs
//! input, or a task that is not.

use std::collections::VecDeque;

use serde::Serialize;

use super::message::Message;
use super::program::{self, Assembly};
use astarte_lang::driver::{Examples, drive};
use astarte_lang::search::{Tracing, explain_failure};
use astarte_lang::wording::printable;
use astarte_lang::world::Buffers;
use astarte_lang::{Diagnostic, Limits, Machine, Options, Place, Settings, Sources, Status, Task};

/// Some hundredths of a second, so that output shows as it comes.
const STEPS_PER_SLICE: u64 = 4_000_000;

/// How many characters of an example's first line stand for it.
const TITLE_LENGTH: usize = 80;

pub struct Run {
    sources: Sources,
    assembly: Assembly,
    settings: Settings,
    examples: Examples,
    /// Where the examples stand that have not ended.
    example_places: VecDeque<Place>,
    /// The run of the `Execute`s.
    main: Machine,
    console: Buffers,
    /// All the input so far, with which a run that fails is played again.
    input: String,
}

/// What came of a slice.
#[derive(Serialize)]
pub struct Slice {
    pub state: State,
    output: String,
    /// Why the main program stopped short.
    message: Option<Message>,
    /// The example that ended in this slice.
    example: Option<Example>,
}

#[derive(Serialize)]
struct Example {
    /// Such as "Task 1, line 12".
    place: String,
    code: String,
    /// None if it held.
    message: Option<Message>,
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

/// The text of the errors that Run gives for a program, when `input` is all its input.
pub fn errors_of(
    program: &program::Program,
    arguments: Vec<String>,
    mut input: &str,
    limits: Limits,
) -> String {
    let (mut messages, mut run) = Run::start(program, Settings::new(limits, arguments), false);
    while let Some(slice) = run.as_mut().map(|run| run.resume(std::mem::take(&mut input), true)) {
        run.take_if(|_| !slice.state.goes_on());
        messages.extend(slice.message.or(slice.example.and_then(|example| example.message)));
    }
    messages.into_iter().filter(|message| message.is_error).map(|message| message.text).collect()
}

impl Run {
    /// What the compiler has to say, and the run unless that is an error.
    pub fn start(
        page: &program::Program,
        settings: Settings,
        skips_examples: bool,
    ) -> (Vec<Message>, Option<Self>) {
        let assembly = page.assemble();
        let mut options = Options::default();
        options.skips_examples = skips_examples;
        let compilation = assembly.compile(&options);
        let messages = assembly.messages(&compilation);
        let run = compilation.program.map(|program| Self {
            sources: compilation.sources,
            assembly,
            examples: Examples::new(&program, settings.clone()),
            example_places: program.example_places().into(),
            main: Machine::new(&program, Task::Execute, settings.clone()),
            console: Buffers { awaits_more: true, ..Buffers::default() },
            input: String::new(),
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
        if let Some(status) =
            self.examples.drive_next(&mut Buffers::unheard(&[]), STEPS_PER_SLICE, |_, _| false)
        {
            let example = self.ended_example(status);
            return Slice { state: State::Paused, output: String::new(), message: None, example };
        }
        let (state, message) = match drive(&mut self.main, &mut self.console, STEPS_PER_SLICE, |_, _| false) {
            Status::Finished => (State::Finished, None),
            Status::Paused => (State::Paused, None),
            Status::NeedsInput => (State::NeedsInput, None),
            Status::Failed(why) | Status::Faulted(why) => {
                (State::Stopped, Some(Message::new(&self.assembly, &self.sources, &self.explained(why))))
            }
            status => (State::Stopped, self.message(status)),
        };
        Slice { state, output: std::mem::take(&mut self.console.output), message, example: None }
    }

    fn ended_example(&mut self, status: Status) -> Option<Example> {
        let Place { file, range } =
            self.example_places.pop_front_if(|_| !matches!(status, Status::Paused))?;
        let whole = self.sources.text(file)[range.clone()].trim();
        let start = String::from_iter(whole.chars().take_while(|&it| it != '\n').take(TITLE_LENGTH));
        Some(Example {
            place: self.sources.cite(file, self.sources.line_column(file, range.start).0, None),
            code: format!("{}{}", printable(&start), if start.len() < whole.len() { " …" } else { "" }),
            message: self.message(status),
        })
    }

    fn message(&self, status: Status) -> Option<Message> {
        Some(Message::new(&self.assembly, &self.sources, status.why()?))
    }

    /// Adds what playing the run again shows, as `astarte run` does.
    fn explained(&self, failure: Diagnostic) -> Diagnostic {
        let Some(traced) = self.assembly.compile(&Options::traced(Tracing::Calls)).program else {
            return failure;
        };
        explain_failure(&traced, Task::Execute, self.settings.clone(), self.input.as_bytes(), failure)
    }
}
