//! `astarte test`: runs programs' `Example`s.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use astarte_lang::driver::Examples;
use astarte_lang::wording::{printable_line, reason};
use astarte_lang::world::{Buffers, Streams};
use astarte_lang::{Options, Program, Settings, Sources, compile_from};
use walkdir::WalkDir;

use crate::system::host::{Disk, StandardStreams};
use crate::system::interrupt::STEPS_BETWEEN_LOOKS;
use crate::system::terminal::{self, Exit};
use crate::writing::limits::LimitArgs;
use crate::writing::watch;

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
        process: StandardStreams::default(),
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
    process: StandardStreams,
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
        let compilation = compile_from(&mut Disk::default(), path, &Options::default());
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

    /// Says how many pass. They have no input, and their output is dropped.
    fn examples(&mut self, program: &Program, sources: &Sources) -> usize {
        let (mut examples, mut passed) = (Examples::new(program, self.settings.clone()), 0);
        while let Some(status) =
            examples.drive_next(&mut Buffers::unheard(&[]), STEPS_BETWEEN_LOOKS, |machine, _| {
                terminal::end_if_interrupted(machine, sources);
                true
            })
        {
            status.why().map_or_else(|| passed += 1, |why| terminal::report(sources, why));
            self.exit = self.exit.max(Exit::from(&status));
        }
        passed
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
