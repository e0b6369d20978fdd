//! Takes a program's entries in turn: it starts the engine on each, and decides what follows a trap.

use std::collections::VecDeque;

use crate::bytecode::{Address, Bytecode};
use crate::host::Host;
use crate::interpreter;
use crate::ir::{Entry, Purpose};
use crate::native::Native;
use crate::program::Program;
use crate::runtime::settings::{Engine, Settings, Stats, Status};
use crate::runtime::trap::Trap;
use crate::runtime::{Position, Runtime};
use crate::source::{Diagnostic, Span};
use crate::value::Value;
use crate::world::Streams;

/// One run of a [`Program`], which can be carried out a slice at a time.
#[derive(Clone)]
pub struct Machine {
    pub(crate) runtime: Runtime,
    native: Native,
    /// The entries still to run. The first is under way if the runtime has a position.
    agenda: VecDeque<Entry<Address>>,
    /// Whether a thread has reached the end of the current entry.
    has_succeeded: bool,
    /// With `all_threads`, whether to pause after each thread that gets through.
    pauses_at_results: bool,
}

/// What a [`Machine`] is to do, after it has made the program's top-level values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// Run each `Execute` in turn.
    Execute,
    /// Test the `Example` with this index, from 0. Past [`Program::example_count`] there is nothing to do.
    Example(usize),
    /// Nothing more. [`Machine::then`] goes on from there.
    Prepare,
}

impl Machine {
    /// A machine that has not run yet.
    pub fn new(program: &Program, task: Task, settings: Settings) -> Self {
        let mut machine = Self {
            runtime: Runtime::new(program, settings),
            native: Native::default(),
            agenda: program.entries(Purpose::Value).collect(),
            has_succeeded: false,
            pauses_at_results: false,
        };
        machine.schedule(task);
        machine
    }

    /// A copy of this machine, with `task` to do when it has finished its own.
    ///
    /// After [`Task::Prepare`], this starts each `Example` from the same state.
    pub fn then(&self, task: Task) -> Self {
        let mut copy = self.clone();
        copy.schedule(task);
        copy
    }

    /// Runs for about `budget` steps. Only after `NeedsInput` and `Paused` is there more to run;
    /// after any other status, a further call does nothing and gives `Finished`.
    ///
    /// How a run is cut into slices changes neither its output nor its number of steps.
    pub fn run(&mut self, mut host: &mut dyn Host, budget: u64) -> Status {
        self.run_slice(&mut host, budget)
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        Stats { steps: self.runtime.meter.steps(), memory: self.runtime.peak_memory() }
    }

    /// Whether the program has been compiled for the processor.
    #[doc(hidden)]
    pub fn is_native(&self) -> bool {
        self.native.is_compiled()
    }

    /// An error that points at where a paused run has got to.
    #[doc(hidden)]
    pub fn stopped_by(&self, cause: &str) -> Diagnostic {
        self.runtime.stopped_by(cause, self.agenda.front().map(|entry| entry.span))
    }

    pub(crate) fn run_slice(&mut self, streams: &mut dyn Streams, budget: u64) -> Status {
        self.runtime.meter.start_slice(budget, self.runtime.settings.limits.steps);
        while let Some(&entry) = self.agenda.front() {
            let position = self.runtime.position.unwrap_or_else(|| self.begin(entry));
            let trap = match self.run_engine(position, streams) {
                Trap::Room(words) => match self.runtime.make_room(words) {
                    Ok(()) => continue,
                    Err(trap) => trap,
                },
                trap => trap,
            };
            self.runtime.trace_trap(&trap, entry);
            match trap {
                Trap::Halted if self.runtime.settings.all_threads && entry.purpose == Purpose::Execute => {
                    self.has_succeeded = true;
                    self.runtime.position = Some(Position { frame: 0, address: Bytecode::BACKTRACK });
                    if self.pauses_at_results {
                        return Status::Paused;
                    }
                }
                Trap::Halted => self.finish_entry(),
                Trap::Exhausted if self.has_succeeded => self.finish_entry(),
                Trap::OutOfFuel if self.runtime.meter.steps_left() > 0 => return Status::Paused,
                Trap::NeedsInput => return Status::NeedsInput,
                trap => {
                    let status = self.runtime.stop(trap, entry);
                    self.abandon();
                    return status;
                }
            }
        }
        Status::Finished
    }

    /// Drops the waiting threads, and the entries that have not run.
    pub(crate) fn abandon(&mut self) {
        self.runtime.commit();
        self.agenda.clear();
    }

    /// Drops the waiting threads and unread input, and makes `entry` all that there is to run.
    ///
    /// If `keeps_threads`, the run pauses at each result of an `Execute` instead of ending.
    pub(crate) fn take_up(&mut self, entry: Entry<Address>, keeps_threads: bool) {
        self.abandon();
        self.runtime.input = Default::default();
        self.agenda.push_back(entry);
        (self.runtime.settings.all_threads, self.pauses_at_results) = (keeps_threads, keeps_threads);
    }

    /// If the run has paused at a result, takes the string that was stored under the name at `name`.
    pub(crate) fn take_result(&mut self, name: Span) -> Option<String> {
        if self.agenda.is_empty() || !std::mem::take(&mut self.has_succeeded) {
            return None;
        }
        let global = self.runtime.code().data.globals.iter().position(|&(_, span)| span == name)?;
        // Backtracking frees the string, so the collector must not find it here.
        let text = std::mem::replace(&mut self.runtime.globals[global], Value::ABSENT);
        Some(self.runtime.heap.characters(text).collect())
    }

    pub(crate) fn has_waiting_threads(&self) -> bool {
        // The first choice point only catches the last failure.
        self.runtime.choices.len() > 1
    }

    fn run_engine(&mut self, position: Position, streams: &mut dyn Streams) -> Trap {
        if self.runtime.profile.is_some() {
            interpreter::run_with_profile(&mut self.runtime, position, streams)
        } else if self.runtime.settings.engine == Engine::Interpreter {
            interpreter::run(&mut self.runtime, position, streams)
        } else {
            self.native.run(&mut self.runtime, position, streams)
        }
    }

    fn schedule(&mut self, task: Task) {
        let program = &self.runtime.program;
        match task {
            Task::Execute => self.agenda.extend(program.entries(Purpose::Execute)),
            Task::Example(index) => self.agenda.extend(program.entries(Purpose::Example).nth(index)),
            Task::Prepare => {}
        }
    }

    fn begin(&mut self, entry: Entry<Address>) -> Position {
        self.runtime.trace_start(entry);
        self.has_succeeded = false;
        self.runtime.push_choice(Position { frame: 0, address: Bytecode::EXHAUSTED }, 0, [Value::ZERO; 2]);
        Position { frame: 0, address: entry.code }
    }

    fn finish_entry(&mut self) {
        self.agenda.pop_front();
        self.runtime.commit();
    }
}
