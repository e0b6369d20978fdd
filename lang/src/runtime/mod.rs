//! The state of a run, and all that an engine needs besides a way to carry out instructions: the
//! collector, choice points, the meter, built-in operations, and the messages of a run that stops.
//!
//! An engine runs from a [`Position`] until it meets a [`Trap`]. Nothing here knows which engine that is.

mod builtins;
pub mod choices;
mod collector;
pub mod compare;
mod hash;
mod inheritance;
mod input;
mod memory;
mod meter;
pub mod places;
pub mod profile;
pub mod refusal;
pub mod settings;
mod show;
mod stops;
#[doc(hidden)]
pub mod tracer;
pub mod trap;
mod whereabouts;

use crate::bytecode::{Address, Bytecode};
use crate::program::Program;
use crate::value::{Heap, Value, hash_table};
pub use builtins::{floor_div, floor_mod};
use choices::{Choice, TrailEntry};
use settings::Settings;

#[derive(Clone)]
pub struct Runtime {
    pub program: Program,
    pub settings: Settings,
    /// Where the engine stopped. None between two entries of the program.
    pub position: Option<Position>,
    pub last_failure: Position,

    pub heap: Heap,
    /// Failure frees no heap below this, since something that outlives failure may point there.
    pub floor: usize,
    pub generations: collector::Generations,
    pub globals: Vec<Value>,
    /// Frames, each above its caller's. One that has returned stays while a choice point needs it.
    pub stack: Vec<Value>,
    pub choices: Vec<Choice>,
    pub trail: Vec<TrailEntry>,
    /// The calls of remembered functions that are under way, oldest first.
    open_calls: Vec<builtins::OpenCall>,

    pub thresholds: memory::Thresholds,
    pub meter: meter::Meter,
    pub input: input::Reader,
    pub tracer: tracer::Tracer,
    pub profile: Option<profile::Profile>,
    /// A comparison's stack. It is empty, and kept only for its memory.
    spare_comparisons: Vec<compare::Later>,
    /// Why the latest attempt to read input or a number failed.
    why_unread: String,
    output_bytes: u64,
    peak_memory: u64,
}

/// An instruction, and the frame in which it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub frame: u32,
    pub address: Address,
}

impl Position {
    pub fn following(self) -> Self {
        Self { address: self.address + 1, ..self }
    }

    /// The word in slot 0 of `frame` that says to return here. It has the distance between the two frames, which
    /// for most calls is known before the run.
    pub fn as_link(self, frame: u32) -> Value {
        Value(u64::from(frame - self.frame) << 32 | u64::from(self.address))
    }

    pub fn from_link(frame: u32, link: Value) -> Self {
        Self { frame: frame - (link.0 >> 32) as u32, address: link.0 as u32 }
    }
}

impl Runtime {
    pub fn new(program: &Program, settings: Settings) -> Self {
        let code = program.code();
        let (mut heap, mut globals) =
            (code.data.constants.clone(), vec![Value::ABSENT; code.data.globals.len()]);
        // A top-level value may call any function, so these tables are there before the first is made.
        for global in code.data.memos.iter().filter_map(|memo| memo.global) {
            globals[global as usize] = hash_table::new(&mut heap, true);
        }
        Self {
            program: program.clone(),
            settings,
            position: None,
            last_failure: Position::default(),
            heap,
            floor: code.data.constants.top(),
            generations: collector::Generations::above(code.data.constants.top()),
            globals,
            stack: vec![Value::ZERO; code.room_for_frame()],
            choices: Vec::new(),
            trail: Vec::new(),
            open_calls: Vec::new(),
            thresholds: memory::Thresholds::default(),
            meter: meter::Meter::default(),
            input: input::Reader::default(),
            tracer: tracer::Tracer::new(program),
            profile: None,
            spare_comparisons: Vec::new(),
            why_unread: String::new(),
            output_bytes: 0,
            peak_memory: 0,
        }
    }

    pub fn code(&self) -> &Bytecode {
        self.program.code()
    }
}
