//! `astarte run`: compiles a program and runs it.

use std::path::PathBuf;

use astarte_lang::driver::drive;
use astarte_lang::search::{self, Trace, Tracing};
use astarte_lang::{
    Diagnostic, Machine, Options, Program, Settings, Sources, Stats, Status, Task, compile_from, dump_ir,
};

use crate::system::host::{Disk, StandardStreams};
use crate::system::interrupt::{self, STEPS_BETWEEN_LOOKS};
use crate::system::terminal::{self, Exit};
use crate::writing::limits::LimitArgs;
use crate::writing::watch;

const EXAMPLES: &str = "\
Examples:
  astarte run queens.ast.html
  astarte run queens.ast.html --trace --trace-lines 100
  astarte run fib.ast --max-steps 1000000 -- 20";

/// Run a program
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,

    /// Afterwards, say what the run took, where its steps went, and where most threads failed
    #[arg(long)]
    stats: bool,

    /// Tell of every choice, failure and restored box, on standard error
    #[arg(long)]
    trace: bool,

    /// Trace only down to this many choices
    #[arg(long, value_name = "CHOICES")]
    trace_depth: Option<usize>,

    /// Trace only this many lines
    #[arg(long, value_name = "LINES")]
    trace_lines: Option<u64>,

    /// Leave the optimiser out: the same results, in more steps
    #[arg(long)]
    no_optimise: bool,

    /// Print the intermediate form instead of running it
    #[arg(long, hide = true)]
    dump_ir: bool,

    /// Print the bytecode instead of running it
    #[arg(long, hide = true)]
    dump_bytecode: bool,

    /// Collect garbage at every chance
    #[arg(long, hide = true)]
    stress_collector: bool,

    /// Do it again whenever a file that it reads changes
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    limits: LimitArgs,
}

/// Which program to run, and how. `tree` takes these too.
#[derive(clap::Args)]
pub struct ProgramArgs {
    /// The program: HTML, Markdown, plain text with marks, or plain source (.ast)
    pub file: PathBuf,

    /// What the program gets as `commandLine`
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,

    /// Run every thread of each Execute, not just the first that gets to its end
    #[arg(long)]
    all: bool,
}

impl ProgramArgs {
    pub fn settings(&self, limits: LimitArgs) -> Settings {
        let mut settings = limits.settings();
        (settings.arguments, settings.all_threads) = (self.arguments.clone(), self.all);
        settings
    }

    pub fn warn_unless_it_executes(&self, program: &Program) {
        if !program.has_execute() {
            let file = self.file.display();
            let warning = Diagnostic::warning(format!("{file} has no `Execute`, so there is nothing to run"))
                .help("Put statements between `Execute` and `%Execute`, or try its examples with `astarte test`.");
            terminal::report(program.sources(), &warning);
        }
    }
}

impl Args {
    fn is_traced(&self) -> bool {
        self.trace || self.trace_depth.is_some() || self.trace_lines.is_some()
    }
}

pub fn run(args: Args) -> Exit {
    if args.watch {
        return watch::run(|| vec![args.program.file.clone()]);
    }
    let mut options = Options::default();
    options.unoptimised = args.no_optimise;
    options.tracing = if args.is_traced() { Tracing::Steps } else { Tracing::Off };
    options.skips_examples = true;
    let compilation = compile_from(&mut Disk::default(), &args.program.file, &options);
    terminal::report_all(&compilation);
    match &compilation.program {
        None => Exit::BadInput,
        Some(_)
            if args.dump_ir
                && let Some(text) = dump_ir(&mut Disk::default(), &args.program.file, &options) =>
        {
            terminal::finish(terminal::print(&text))
        }
        Some(program) if args.dump_bytecode => terminal::finish(terminal::print(&program.listing())),
        Some(program) => execute(program, &compilation.sources, args),
    }
}

fn execute(program: &Program, sources: &Sources, args: Args) -> Exit {
    args.program.warn_unless_it_executes(program);
    let mut settings = args.program.settings(args.limits);
    settings.stress_collector = args.stress_collector;

    let mut machine = Machine::new(program, Task::Execute, settings.clone());
    if args.stats {
        search::start_profile(&mut machine);
    }
    let mut streams = StandardStreams::default();
    let explained = |why: Diagnostic, streams: &StandardStreams| {
        let fuller = replay(&args, Tracing::Calls, streams, |traced, input| {
            search::explain_failure(traced, Task::Execute, settings.clone(), input, why.clone())
        });
        fuller.unwrap_or(why)
    };
    let status = run_to_end(&mut machine, &mut streams, sources, &args);
    let costs = args.stats.then(|| (machine.stats().steps, costs(&machine)));
    // Playing the run again may need all its memory.
    drop(machine);
    let status = match status {
        Status::OutputFailed(error) => return terminal::output_failed(&error),
        Status::Failed(why) => Status::Failed(explained(why, &streams)),
        Status::Faulted(why) => Status::Faulted(explained(why, &streams)),
        status => status,
    };
    let exit = Exit::from(&status);
    if let Some(why) = status.why() {
        streams.end_line_on_screen();
        terminal::report(sources, why);
    }
    if let Some((steps, costs)) = costs {
        streams.end_line_on_screen();
        terminal::say(costs.trim_end());
        // Played again with watches, a run that ended by itself takes a few more steps, but ends too.
        settings.limits.steps = (exit == Exit::LimitReached).then_some(steps);
        let counts = replay(&args, Tracing::Threads, &streams, |traced, input| {
            search::statistics(traced, settings, input)
        });
        let counts =
            counts.as_deref().unwrap_or("(the search was not counted: the run cannot be played again)");
        terminal::say(counts.trim_end());
    }
    exit
}

fn costs(machine: &Machine) -> String {
    let Stats { steps, memory, .. } = machine.stats();
    format!(
        "steps:    {steps}\nmemory:   {} KiB\n{}",
        memory.div_ceil(1024),
        search::where_steps_went(machine)
    )
}

/// Shows the output as it comes, and the trace if one is wanted.
fn run_to_end(
    machine: &mut Machine,
    streams: &mut StandardStreams,
    sources: &Sources,
    args: &Args,
) -> Status {
    let mut trace = args.is_traced().then(|| Trace::new(args.trace_depth, args.trace_lines));
    let mut flushed = Ok(());
    loop {
        // One step at a time keeps a trace in order with the program's output.
        let was_tracing = trace.as_ref().is_some_and(|trace| !trace.has_ended());
        let slice = if was_tracing { 1 } else { STEPS_BETWEEN_LOOKS };
        let status = drive(machine, streams, slice, |machine, streams| {
            // A long search shows what it has found so far.
            flushed = streams.flush();
            for line in trace.as_mut().map(|trace| trace.lines(machine)).unwrap_or_default().lines() {
                streams.end_line_on_screen();
                terminal::say(line);
            }
            // A run that is too slow to wait for is the one that most needs a profile.
            if args.stats && interrupt::is_pressed() {
                streams.end_line_on_screen();
                terminal::say(costs(machine).trim_end());
            }
            terminal::end_if_interrupted(machine, sources);
            flushed.is_ok() && was_tracing == trace.as_ref().is_some_and(|trace| !trace.has_ended())
        });
        match std::mem::replace(&mut flushed, Ok(())) {
            Err(error) if status.why().is_none() => return Status::OutputFailed(error),
            _ if status.can_go_on() => {}
            _ => return status,
        }
    }
}

/// Lets `look` play the run again, traced, unless its input was too long to keep or it no longer compiles.
fn replay<T>(
    args: &Args,
    tracing: Tracing,
    streams: &StandardStreams,
    look: impl FnOnce(&Program, &[u8]) -> T,
) -> Option<T> {
    let traced = compile_from(&mut Disk::default(), &args.program.file, &Options::traced(tracing)).program?;
    Some(look(&traced, streams.input_so_far()?))
}
