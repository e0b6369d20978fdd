//! What a run is given, how it ends, and what it uses.

use std::io;

use crate::Diagnostic;
use crate::limits::DEFAULT_MEMORY_BYTES;

/// How to run a program.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// What it may use.
    pub limits: Limits,
    /// Its `commandLine`.
    pub arguments: Vec<String>,
    /// Whether each `Execute` runs all its threads, instead of ending with the first to get through.
    pub all_threads: bool,
    /// Collect at every chance, to bring out a slot that the collector does not know of.
    #[doc(hidden)]
    pub stress_collector: bool,
    #[doc(hidden)]
    pub engine: Engine,
}

/// What carries out the instructions. A run is the same with each, but for its speed.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Interpreter,
    /// The program is compiled for the processor once it has run for a while, if this build and this machine allow it.
    Native,
    /// The same, but it is compiled at once, to test the compiler.
    EagerNative,
}

impl Settings {
    /// The usual settings, with these limits and this `commandLine`.
    #[doc(hidden)]
    pub fn new(limits: Limits, arguments: Vec<String>) -> Self {
        Self { limits, arguments, ..Self::default() }
    }
}

/// What a run may use. For one release, a run meets its limits at the same place on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Calls, returns, rounds of loops and failures. Built-in functions count by the size of their work.
    pub steps: Option<u64>,
    /// Bytes of live data, frames and waiting threads.
    pub memory: u64,
    /// Bytes printed.
    pub output: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: None, memory: DEFAULT_MEMORY_BYTES, output: None }
    }
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// [`Limits::steps`].
    Steps,
    /// [`Limits::memory`].
    Memory,
    /// [`Limits::output`].
    Output,
}

/// Why [`Machine::run`](crate::Machine::run) returned.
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
    /// The system refused memory that [`Limits::memory`] allows. On another machine the run may get further.
    MemoryRefused(Diagnostic),
    /// The host could not take the output.
    OutputFailed(io::Error),
    /// The host has no input yet. Run again when it has.
    NeedsInput,
    /// The budget is spent. Run again to go on.
    Paused,
}

impl Status {
    /// Whether there is more to run.
    #[doc(hidden)]
    pub fn can_go_on(&self) -> bool {
        matches!(self, Self::Paused | Self::NeedsInput)
    }

    /// The message of a run that failed, faulted, reached a limit or was refused memory.
    #[doc(hidden)]
    pub fn why(&self) -> Option<&Diagnostic> {
        match self {
            Self::Failed(why) | Self::Faulted(why) => Some(why),
            Self::LimitReached(_, why) | Self::MemoryRefused(why) => Some(why),
            _ => None,
        }
    }
}

/// What a run has used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// As [`Limits::steps`] counts them.
    pub steps: u64,
    /// The most bytes that were seen in use, garbage not yet collected among them.
    pub memory: u64,
}
