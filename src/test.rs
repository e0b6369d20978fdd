//! `astarte test`: runs programs' `Example`s.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use astarte_lang::wording::{printable_line, reason};
use astarte_lang::{Host, Machine, MemoryHost, Options, Program, Settings, Sources, Status, Task, compile};
use walkdir::WalkDir;

use crate::host::ProcessHost;
use crate::limits::LimitArgs;
use crate::terminal::{self, Exit};
use crate::watch;

/// In a folder, these are the files that count as programs.
const ENDINGS: [&str; 6] = [".ast", ".ast.md", ".ast.markdown", ".ast.html", ".ast.htm", ".ast.txt"];

const EXAMPLES: &str = "\
Examples:
  astarte test queens.ast.html
  astarte test examples --max-steps 10000000";

/// Run the Examples of programs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Programs, or folders in which to look for .ast, .ast.md and .ast.html files
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    places: Vec<PathBuf>,

    /// Do it again whenever a file that it reads changes
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: Args) -> Exit {
    if args.watch {
        return watch::run(|| {
            args.places.iter().flat_map(|place| programs_at(place).unwrap_or_default()).collect()
        });
    }
    let mut tester = Tester {
        process: ProcessHost::new(),
        settings: args.limits.settings(),
        exit: Exit::Fine,
        passed: 0,
        failed: 0,
    };
    let outcome = args.places.iter().try_for_each(|place| tester.place(place));
    let total = format!("{} passed, {} failed", tester.passed, tester.failed);
    // With nothing to count, "0 failed" would read as good news after an error.
    let has_total = tester.passed + tester.failed > 0 || tester.exit == Exit::Fine;
    if let Err(error) = outcome.and_then(|()| if has_total { tester.print(&total) } else { Ok(()) }) {
        tester.exit = tester.exit.max(terminal::output_failed(&error));
    }
    tester.exit
}

/// Its methods fail only if standard output does.
struct Tester {
    process: ProcessHost,
    settings: Settings,
    exit: Exit,
    passed: usize,
    failed: usize,
}

impl Tester {
    fn place(&mut self, place: &Path) -> io::Result<()> {
        match programs_at(place) {
            Ok(programs) => programs.iter().try_for_each(|path| self.file(path)),
            Err(error) => {
                terminal::report_error(format!("cannot test {}: {}", place.display(), reason(&error)));
                self.exit = Exit::BadInput;
                Ok(())
            }
        }
    }

    fn file(&mut self, path: &Path) -> io::Result<()> {
        let compilation = compile(&mut self.process, path, &Options::default());
        terminal::report_all(&compilation);
        let summary = match &compilation.program {
            None => {
                self.exit = Exit::BadInput;
                "does not compile".to_owned()
            }
            Some(program) if program.example_count() == 0 => "no examples".to_owned(),
            Some(program) => {
                let (passed, all) = (self.examples(program, &compilation.sources), program.example_count());
                self.passed += passed;
                self.failed += all - passed;
                format!("{passed} of {all} passed")
            }
        };
        self.print(&printable_line(&format!("{}: {summary}", path.display())))
    }

    /// Says how many pass. Each starts from the same state, with no input and its output dropped.
    fn examples(&mut self, program: &Program, sources: &Sources) -> usize {
        let mut prepared = Machine::new(program, Task::Prepare, self.settings.clone());
        if !self.passes(&mut prepared, sources) {
            return 0;
        }
        (0..program.example_count())
            .filter(|&index| self.passes(&mut prepared.then(Task::Example(index)), sources))
            .count()
    }

    fn passes(&mut self, machine: &mut Machine, sources: &Sources) -> bool {
        let (exit, why) = loop {
            terminal::end_if_interrupted(machine, sources);
            // A new host for each slice, so that output does not pile up.
            match machine.run(&mut MemoryHost::default(), 1_000_000) {
                Status::Finished => return true,
                Status::Failed(why) | Status::Faulted(why) => break (Exit::Failed, why),
                Status::LimitReached(_, why) => break (Exit::LimitReached, why),
                _ => {}
            }
        };
        terminal::report(sources, &why);
        self.exit = self.exit.max(exit);
        false
    }

    fn print(&mut self, line: &str) -> io::Result<()> {
        self.process.write_output(&format!("{line}\n")).and_then(|()| self.process.flush())
    }
}

/// The file itself, or the programs under a folder, in order. Links to folders are not followed.
fn programs_at(place: &Path) -> io::Result<Vec<PathBuf>> {
    if !place.metadata()?.is_dir() {
        return Ok(vec![place.to_owned()]);
    }
    let name = |entry: &walkdir::DirEntry| entry.file_name().to_string_lossy().to_lowercase();
    let walk = WalkDir::new(place).min_depth(1).sort_by_file_name().into_iter();
    let mut programs = Vec::new();
    for entry in walk.filter_entry(|entry| !name(entry).starts_with('.')) {
        let entry = entry?;
        if ENDINGS.iter().any(|ending| name(&entry).ends_with(ending)) && entry.path().is_file() {
            programs.push(entry.into_path());
        }
    }
    if programs.is_empty() {
        Err(io::Error::new(ErrorKind::NotFound, "it has no .ast, .ast.md or .ast.html file"))
    } else {
        Ok(programs)
    }
}
