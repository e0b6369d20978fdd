//! Compiling and running programs inside the test process.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::path::{Path, PathBuf};
use std::{fs, io};

use astarte_lang::driver::drive;
use astarte_lang::{
    Compilation, Engine, Host, Input, Limit, Limits, Machine, MemoryHost, Options, Program, Settings, Stats,
    Status, Task,
};

/// How to compile and run. No mode may change what a program does.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub optimised: bool,
    pub stressed: bool,
    pub engine: Engine,
}

impl Mode {
    pub const USUAL: Mode = Mode { optimised: true, stressed: false, engine: Engine::Interpreter };
    pub const ALL: [Mode; 4] = [
        Mode::USUAL,
        Mode { optimised: false, ..Mode::USUAL },
        Mode { stressed: true, ..Mode::USUAL },
        Mode { optimised: false, stressed: true, ..Mode::USUAL },
    ];

    pub fn settings(self, limits: Limits) -> Settings {
        let mut settings = Settings::new(limits, Vec::new());
        (settings.stress_collector, settings.engine) = (self.stressed, self.engine);
        settings
    }

    /// The same, with all code compiled for the processor as soon as it is reached.
    pub fn native(self) -> Mode {
        Mode { engine: Engine::EagerNative, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Finished,
    Failed,
    Faulted,
    Limit(Limit),
}

impl End {
    pub fn of(status: &Status) -> Self {
        match status {
            Status::Finished => Self::Finished,
            Status::Failed(_) => Self::Failed,
            Status::Faulted(_) => Self::Faulted,
            Status::LimitReached(limit, _) => Self::Limit(*limit),
            other => panic!("unexpected {other:?}"),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub end: End,
    pub message: Option<String>,
    pub stats: Stats,
}

/// Reads files from a program's folder, so that messages name them without this machine's paths,
/// and takes its input from the `.in` file beside it.
pub struct FolderHost {
    folder: PathBuf,
    pub streams: MemoryHost,
}

impl FolderHost {
    pub fn beside(program: &Path) -> Self {
        let mut streams = MemoryHost::default();
        streams.set_input(fs::read(sibling(program, "in")).unwrap_or_default());
        Self { folder: program.parent().unwrap().to_owned(), streams }
    }
}

impl Host for FolderHost {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(self.folder.join(path))
    }

    fn write_output(&mut self, text: &str) -> io::Result<()> {
        self.streams.write_output(text)
    }

    fn read_input(&mut self) -> Input {
        self.streams.read_input()
    }
}

/// The programs directly in a folder under `tests`.
pub fn programs(folder: &str) -> Vec<PathBuf> {
    let programs = programs_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder));
    assert!(!programs.is_empty(), "there are no programs in {folder}");
    programs
}

pub fn programs_in(folder: &Path) -> Vec<PathBuf> {
    let mut programs: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    programs.retain(|path| file_name(path).to_string_lossy().contains(".ast"));
    programs.sort();
    programs
}

pub fn file_name(path: &Path) -> &Path {
    path.file_name().unwrap().as_ref()
}

/// The file's name without any of its endings.
pub fn stem(path: &Path) -> String {
    path.file_prefix().unwrap().to_string_lossy().into_owned()
}

pub fn sibling(program: &Path, ending: &str) -> PathBuf {
    program.with_file_name(format!("{}.{ending}", stem(program)))
}

pub fn compile(host: &mut dyn Host, path: &Path, mode: Mode) -> Compilation {
    let mut options = Options::default();
    options.unoptimised = !mode.optimised;
    astarte_lang::compile(host, file_name(path), &options)
}

/// Compiles a program of `tests/language`. The result is `None` only if the program says that it must be
/// refused, so a test that loops over a folder cannot pass because nothing compiled.
pub fn compile_unless_refused(path: &Path, options: &Options) -> Option<Compilation> {
    let compilation = astarte_lang::compile(&mut FolderHost::beside(path), file_name(path), options);
    let must_be_refused = String::from_utf8_lossy(&fs::read(path).unwrap()).contains("%% exit: 2");
    assert_eq!(
        compilation.program.is_none(),
        must_be_refused,
        "{}\n{}",
        path.display(),
        reports(&compilation)
    );
    (!must_be_refused).then_some(compilation)
}

/// Compiles plain source, and gives the host on which to run it.
pub fn compile_code(code: &str, mode: Mode) -> (Compilation, MemoryHost) {
    let mut host = MemoryHost::default();
    host.add_file("test.ast", code);
    (compile(&mut host, "test.ast".as_ref(), mode), host)
}

pub fn reports(compilation: &Compilation) -> String {
    compilation.diagnostics.iter().map(|it| compilation.sources.render(it, false)).collect()
}

pub fn program(compilation: &Compilation) -> &Program {
    compilation.program.as_ref().unwrap_or_else(|| panic!("it does not compile:\n{}", reports(compilation)))
}

/// Runs in short slices, so that every test also pauses and resumes.
pub fn run(
    compilation: &Compilation,
    task: Task,
    host: &mut impl Host,
    mode: Mode,
    limits: Limits,
) -> Outcome {
    let mut machine = Machine::new(program(compilation), task, mode.settings(limits));
    let status = drive(&mut machine, &mut &mut *host, if mode.stressed { 3 } else { 10_000 }, |_, _| true);
    let message = status.why().map(|why| compilation.sources.render(why, false));
    Outcome { end: End::of(&status), message, stats: machine.stats() }
}

/// Runs plain source, and gives how it ended and what it printed.
pub fn run_code(code: &str, mode: Mode, limits: Limits) -> (Outcome, String) {
    let (compilation, mut host) = compile_code(code, mode);
    let outcome = run(&compilation, Task::Execute, &mut host, mode, limits);
    (outcome, host.output().to_owned())
}
