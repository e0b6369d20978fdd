//! Runs a program on the machine, in slices of a chosen length.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use astarte_lang::driver::drive;
use astarte_lang::search::{self, Counts, Span, Tracing};
use astarte_lang::world::Buffers;
use astarte_lang::{
    Diagnostic, Engine, Limits, Machine, MemoryHost, Options, Program, Settings, Stats, Task,
};

use crate::support::{self, End, Mode};

/// A program that is compiled once and run many times.
pub struct Runner<'code> {
    code: &'code str,
    mode: Mode,
    program: Program,
}

/// All that must not depend on the slices, or on the engine.
#[derive(Debug, PartialEq)]
pub struct Run {
    pub end: End,
    /// Where and why it stopped, unless it finished.
    pub why: Option<Diagnostic>,
    pub output: String,
    pub stats: Stats,
}

impl<'code> Runner<'code> {
    /// One for each mode. Compiling takes most of the test's time, so modes share it where they can.
    pub fn in_every_mode(code: &'code str) -> impl Iterator<Item = Self> {
        [true, false].into_iter().flat_map(move |optimised| {
            let (compilation, _) = support::compile_code(code, Mode { optimised, ..Mode::USUAL });
            let program = support::program(&compilation);
            [false, true].map(|stressed| Self {
                code,
                mode: Mode { optimised, stressed, ..Mode::USUAL },
                program: program.clone(),
            })
        })
    }

    pub fn native(&self) -> Self {
        Self { mode: self.mode.native(), program: self.program.clone(), ..*self }
    }

    pub fn run(&self, step_limit: Option<u64>, budget: u64) -> Run {
        let settings = self.mode.settings(Limits { steps: step_limit, ..Limits::default() });
        let mut machine = Machine::new(&self.program, Task::Execute, settings);
        let mut streams = Buffers::default();
        let status = drive(&mut machine, &mut streams, budget, |_, _| true);
        let (end, why) = (End::of(&status), status.why().cloned());
        Run { end, why, output: streams.output, stats: machine.stats() }
    }
}

/// How a traced run ends, and at each place its forks, its choices and the threads that ended there.
pub fn count(code: &str, tracing: Tracing, engine: Engine) -> (End, BTreeMap<Span, Counts>) {
    let (mut host, mut settings) = (MemoryHost::default(), Settings::default());
    host.add_file("p.ast", code);
    settings.engine = engine;
    let compilation = astarte_lang::compile(&mut host, "p.ast".as_ref(), &Options::traced(tracing));
    let (status, tally) = search::count(support::program(&compilation), settings, &[]);
    let places = tally.places().map(|(span, counts)| (span, Counts { passed: 0, caught: 0, ..counts }));
    (End::of(&status), places.filter(|(_, counts)| *counts != Counts::default()).collect())
}

/// What a person needs to repeat a run.
impl Display for Runner<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?}\n{}", self.mode, self.code)
    }
}
