//! The machine. It knows nothing of syntax or names, and reaches the world only through a [`Host`].

mod builtins;
mod choices;
mod collector;
mod compare;
mod cursor;
mod dispatch;
mod input;
mod memory;
mod meter;
mod prompt;
mod settings;
mod show;
mod slow;
mod stops;
#[doc(hidden)]
mod tracer;
mod trap;
mod whereabouts;

use std::collections::VecDeque;
use std::io;

use crate::bytecode::{Address, Bytecode};
use crate::ir::{Entry, Purpose};
use crate::value::{Heap, Value};
use crate::{Diagnostic, Host, Program};
use choices::{Choice, TrailEntry};
pub use settings::{Limit, Limits, Settings, Stats};
pub use tracer::{Change, Detail, Event, EventKind};
use trap::Trap;

/// One run of a [`Program`], which can be carried out a slice at a time.
#[derive(Clone)]
pub struct Machine {
    program: Program,
    settings: Settings,
    /// The entries still to run. The first is under way if `position` is there.
    agenda: VecDeque<Entry<Address>>,
    position: Option<Position>,
    /// Whether a thread has reached the end of the current entry.
    has_succeeded: bool,
    last_failure: Position,

    heap: Heap,
    /// Failure frees no heap below this, since something that outlives failure may point there.
    floor: usize,
    globals: Vec<Value>,
    /// Frames, each above its caller's. One that has returned stays while a choice point needs it.
    stack: Vec<Value>,
    choices: Vec<Choice>,
    trail: Vec<TrailEntry>,
    /// How many choice points have been made, which gives each a stamp of its own.
    choices_made: u64,

    thresholds: memory::Thresholds,
    /// The other half of the collector's space, kept while it is small.
    spare_heap: Vec<Value>,
    meter: meter::Meter,
    input: input::Reader,
    /// Why the latest attempt to read input or a number failed.
    refusal: String,
    output_bytes: u64,
    peak_memory: u64,
    tracer: tracer::Tracer,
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

/// Why [`Machine::run`] returned.
#[derive(Debug)]
#[non_exhaustive]
pub enum Status {
    /// The task is done.
    Finished,
    /// Every thread failed, or the `Example` is false.
    Failed(Diagnostic),
    /// The program has a bug, such as a division by zero.
    Faulted(Diagnostic),
    /// One of the [`Limits`] stopped the run.
    LimitReached(Limit, Diagnostic),
    /// The host could not take the output.
    OutputFailed(io::Error),
    /// The host has no input yet. Run again when it has.
    NeedsInput,
    /// The budget is spent. Run again to go on.
    Paused,
}

/// An instruction, and the frame in which it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    frame: u32,
    address: Address,
}

impl Position {
    fn following(self) -> Self {
        Self { address: self.address + 1, ..self }
    }

    /// The word in slot 0 of a frame, which says where to return.
    fn as_link(self) -> Value {
        Value(u64::from(self.frame) << 32 | u64::from(self.address))
    }

    fn from_link(link: Value) -> Self {
        Self { frame: (link.0 >> 32) as u32, address: link.0 as u32 }
    }
}

impl Machine {
    /// A machine that has not run yet.
    pub fn new(program: &Program, task: Task, settings: Settings) -> Self {
        let code = program.code();
        let mut machine = Self {
            program: program.clone(),
            settings,
            agenda: code.entries.iter().copied().filter(|entry| entry.purpose == Purpose::Value).collect(),
            position: None,
            has_succeeded: false,
            last_failure: Position::default(),
            heap: code.data.constants.clone(),
            floor: 0,
            globals: vec![Value::ABSENT; code.data.globals.len()],
            stack: vec![Value::ZERO; code.largest_frame],
            choices: Vec::new(),
            trail: Vec::new(),
            choices_made: 0,
            thresholds: memory::Thresholds::default(),
            spare_heap: Vec::new(),
            meter: meter::Meter::default(),
            input: input::Reader::default(),
            refusal: String::new(),
            output_bytes: 0,
            peak_memory: 0,
            tracer: tracer::Tracer::default(),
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
    pub fn run(&mut self, host: &mut dyn Host, budget: u64) -> Status {
        self.meter.start_slice(budget, self.settings.limits.steps);
        while let Some(&entry) = self.agenda.front() {
            let position = self.position.unwrap_or_else(|| self.begin(entry));
            let trap = match self.run_to_trap(position, host) {
                Trap::Room(words) => match self.make_room(words) {
                    Ok(()) => continue,
                    Err(trap) => trap,
                },
                trap => trap,
            };
            self.trace_trap(&trap, entry);
            match trap {
                Trap::Halted if self.settings.all_threads && entry.purpose == Purpose::Execute => {
                    self.has_succeeded = true;
                    self.position = Some(Position { frame: 0, address: Bytecode::BACKTRACK });
                    if self.settings.pauses_at_results {
                        return Status::Paused;
                    }
                }
                Trap::Halted => self.finish_entry(),
                Trap::Exhausted if self.has_succeeded => self.finish_entry(),
                Trap::OutOfFuel if self.meter.steps_left() > 0 => return Status::Paused,
                Trap::NeedsInput => return Status::NeedsInput,
                trap => return self.stop(trap, entry),
            }
        }
        Status::Finished
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        Stats { steps: self.meter.steps(), memory: self.peak_memory.max(self.memory_in_use()) }
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    fn code(&self) -> &Bytecode {
        self.program.code()
    }

    fn schedule(&mut self, task: Task) {
        let with = |purpose| self.program.code().entries.iter().filter(move |entry| entry.purpose == purpose);
        match task {
            Task::Execute => self.agenda.extend(with(Purpose::Execute)),
            Task::Example(index) => self.agenda.extend(with(Purpose::Example).nth(index)),
            Task::Prepare => {}
        }
    }

    fn begin(&mut self, entry: Entry<Address>) -> Position {
        self.trace_start(entry);
        self.has_succeeded = false;
        self.push_choice(Position { frame: 0, address: Bytecode::EXHAUSTED }, 0, [Value::ZERO; 2]);
        Position { frame: 0, address: entry.code }
    }

    /// Takes the entry's thread for good.
    fn finish_entry(&mut self) {
        self.agenda.pop_front();
        self.position = None;
        self.choices.clear();
        self.trail.clear();
    }
}
