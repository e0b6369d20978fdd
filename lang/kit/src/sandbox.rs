//! Compiles and runs a program that can reach nothing but a fixed set of files and one input.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use astarte_lang::analysis::{self, Outline};
use astarte_lang::driver::drive;
use astarte_lang::world::{Buffers, FileSystem};
use astarte_lang::{
    Compilation, Limits, Listing, Machine, Options, Program, Settings, Status, Tangled, Task, tidy,
};

/// How many steps run between two looks at the request to stop.
const STEPS_PER_SLICE: u64 = 1_000_000;
/// How much code a program may have. Compiling takes some 200 times as much memory, outside any test's limit.
const MOST_CODE_KIB: usize = 512;

const GRADING: Wording = Wording {
    taker: "the grader",
    what_can_be_imported: "When it is graded, a program can import only the library, the exercise's given \
                           files and its own.\nTo grade several files together, name their folder.",
};

const IN_PAGE: Wording = Wording {
    taker: "a page",
    what_can_be_imported: "In a page, a program can import only the library and the files that came with it.",
};

/// How messages explain the sandbox's rules.
struct Wording {
    /// Who takes only so much code.
    taker: &'static str,
    what_can_be_imported: &'static str,
}

/// All the files that a program may import, by relative path.
pub type Files = BTreeMap<PathBuf, Arc<[u8]>>;

/// What one run came to.
pub(crate) struct Run {
    /// [`Status::Paused`] if it was told to stop.
    pub status: Status,
    pub output: String,
    pub steps: u64,
}

/// The files of a program. Each is tangled when it is first imported, and never again.
#[derive(Clone)]
pub(crate) struct Sandbox {
    files: BTreeMap<PathBuf, Arc<File>>,
    wording: &'static Wording,
}

struct File {
    bytes: Arc<[u8]>,
    tangled: OnceLock<Tangled>,
}

impl File {
    fn new(bytes: Arc<[u8]>) -> Arc<Self> {
        Arc::new(Self { bytes, tangled: OnceLock::new() })
    }
}

impl Sandbox {
    pub fn new(files: Files) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path, File::new(bytes))).collect();
        Self { files, wording: &GRADING }
    }

    /// The files of a page's program. The one at `main` holds `text`, which the page shows as `listings`.
    pub fn in_page(imports: Files, main: &Path, text: &str, listings: Vec<Listing>) -> Self {
        let tangled = Tangled::in_page(&main.to_string_lossy(), text.as_bytes(), listings).into();
        let mut files = Self::new(imports).files;
        files.insert(main.to_owned(), Arc::new(File { bytes: text.as_bytes().into(), tangled }));
        Self { files, wording: &IN_PAGE }
    }

    /// The same files, but that the one at `path` holds `text`.
    pub fn with(&self, path: &Path, text: &str) -> Self {
        let mut files = self.files.clone();
        // The byte order mark overrules a charset that a page declares, since the text is decoded already.
        files.insert(path.to_owned(), File::new(format!("\u{feff}{text}").into_bytes().into()));
        Self { files, ..*self }
    }

    /// None if no compilation has read the file.
    pub fn tangled(&self, path: &Path) -> Option<&Tangled> {
        self.files.get(path)?.tangled.get()
    }

    pub fn outline(&self, main: &Path) -> Outline {
        analysis::outline(&mut self.reads(), main)
    }

    pub fn reads(&self) -> Reads<'_> {
        Reads { sandbox: self, code_bytes: 0, missed: Vec::new() }
    }

    pub fn compile(&self, main: &Path, options: &Options) -> Compilation {
        let mut reads = self.reads();
        let mut compilation = astarte_lang::compile_from(&mut reads, main, options);
        // The file may well be on the student's disk, where `astarte run` finds it.
        if !reads.missed.is_empty()
            && let Some(error) = compilation.diagnostics.iter_mut().find(|diagnostic| diagnostic.is_error())
        {
            error.notes.push(self.wording.what_can_be_imported.into());
        }
        compilation
    }
}

pub(crate) fn run(
    program: &Program,
    task: Task,
    input: &str,
    arguments: Vec<String>,
    limits: Limits,
    stop: &AtomicBool,
) -> Run {
    let mut streams = Buffers::reading(input);
    let mut machine = Machine::new(program, task, Settings::new(limits, arguments));
    let status = drive(&mut machine, &mut streams, STEPS_PER_SLICE, |_, _| !stop.load(Ordering::Relaxed));
    Run { status, output: streams.output, steps: machine.stats().steps }
}

/// What one compilation has read from a [`Sandbox`].
pub(crate) struct Reads<'a> {
    sandbox: &'a Sandbox,
    code_bytes: usize,
    /// The paths that were asked for in vain, even with an ending added.
    missed: Vec<String>,
}

impl FileSystem for Reads<'_> {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.sandbox.files.get(&tidy(path)).ok_or(io::ErrorKind::NotFound)?.bytes.to_vec())
    }

    fn read_tangled(&mut self, path: &Path) -> io::Result<Tangled> {
        let path = tidy(path);
        let name = path.to_string_lossy();
        let Some(file) = self.sandbox.files.get(&path) else {
            self.missed.push(name.split(".ast").next().unwrap_or_default().to_owned());
            return Err(io::ErrorKind::NotFound.into());
        };
        self.missed.retain(|missed| !name.starts_with(missed));

        let too_much = || {
            io::Error::other(format!(
                "{} takes at most {MOST_CODE_KIB} KiB of code",
                self.sandbox.wording.taker
            ))
        };
        if self.code_bytes > MOST_CODE_KIB << 10 {
            return Err(too_much());
        }
        // A document's size says little: pictures make it large, and chunks make a small one's code so.
        let tangled = file.tangled.get_or_init(|| Tangled::new(&name, &file.bytes));
        // Chunks that could not be filled in may have cost much work, so a program may have only four such files.
        self.code_bytes += tangled.code().map_or((MOST_CODE_KIB << 10) / 4, |code| code.text().len());
        if self.code_bytes > MOST_CODE_KIB << 10 { Err(too_much()) } else { Ok(tangled.clone()) }
    }
}
