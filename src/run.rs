//! `astarte run`: compiles a program and runs it.

use std::path::PathBuf;
use std::process::ExitCode;

use astarte_lang::{Diagnostic, Host, Machine, Options, Program, Settings, Sources, Status, Task, compile};

use crate::limits::LimitArgs;
use crate::terminal::{self, Exit, Terminal};

/// Output is flushed after this many steps, so that a long search shows what it has found.
const STEPS_BETWEEN_FLUSHES: u64 = 5_000_000;

const EXAMPLES: &str = "\
Examples:
  astarte run queens.ast.html
  astarte run fib.ast --max-steps 1000000 -- 20";

/// Run a program
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The program: HTML, Markdown, plain text with marks, or plain source (.ast)
    file: PathBuf,

    /// What the program gets as `commandLine`
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,

    /// Run every thread of each Execute, not just the first that gets to its end
    #[arg(long)]
    all: bool,

    /// Afterwards, say how many steps and how much memory the run took
    #[arg(long)]
    stats: bool,

    /// Leave the optimiser out: the same results, in more steps
    #[arg(long)]
    no_optimise: bool,

    /// Print the bytecode instead of running it
    #[arg(long, hide = true)]
    dump_bytecode: bool,

    /// Collect garbage at every chance
    #[arg(long, hide = true)]
    stress_collector: bool,

    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: Args) -> ExitCode {
    let mut host = Terminal::new();
    let mut options = Options::default();
    options.unoptimised = args.no_optimise;
    let compilation = compile(&mut host, &args.file, &options);
    terminal::report_all(&compilation);
    let exit = match &compilation.program {
        None => Exit::BadInput,
        Some(program) if args.dump_bytecode => {
            let printed = host.write_output(&program.listing()).and_then(|()| host.flush());
            printed.map_or_else(|error| terminal::output_failed(&error), |()| Exit::Fine)
        }
        Some(program) => execute(program, &compilation.sources, args, &mut host),
    };
    exit.into()
}

fn execute(program: &Program, sources: &Sources, args: Args, host: &mut Terminal) -> Exit {
    if !program.has_execute() {
        let warning = Diagnostic::warning(format!(
            "{} has no `Execute`, so there is nothing to run",
            args.file.display()
        ));
        terminal::report(
            sources,
            &warning.help(
                "Put statements between `Execute` and `%Execute`, or try its examples with `astarte test`.",
            ),
        );
    }
    let mut settings = Settings::default();
    settings.limits = args.limits.into();
    settings.arguments = args.arguments;
    settings.all_threads = args.all;
    settings.stress_collector = args.stress_collector;

    let mut machine = Machine::new(program, Task::Execute, settings);
    let (exit, diagnostic) = loop {
        let status = machine.run(host, STEPS_BETWEEN_FLUSHES);
        match (status, host.flush()) {
            (Status::Failed(why) | Status::Faulted(why), _) => break (Exit::Failed, Some(why)),
            (Status::LimitReached(_, why), _) => break (Exit::LimitReached, Some(why)),
            (Status::OutputFailed(error), _) | (_, Err(error)) => return terminal::output_failed(&error),
            (Status::Finished, _) => break (Exit::Fine, None),
            _ => {}
        }
    };
    if let Some(diagnostic) = diagnostic {
        host.end_line_on_screen();
        terminal::report(sources, &diagnostic);
    }
    if args.stats {
        let stats = machine.stats();
        host.end_line_on_screen();
        terminal::say(format!("steps:  {}\nmemory: {} KiB", stats.steps, stats.memory.div_ceil(1024)));
    }
    exit
}
