//! Compiles and runs a program that can reach nothing but a fixed set of files and one input.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Compilation, Host, Input, Limits, Machine, Options, Probe, Program, Settings, Status, Task};

/// How many steps run between two looks at the request to stop.
const STEPS_PER_SLICE: u64 = 1_000_000;

/// All the files that a program may import, by relative path.
pub type Files = BTreeMap<PathBuf, Arc<[u8]>>;

/// What one run came to.
pub(super) struct Run {
    /// [`Status::Paused`] if it was told to stop.
    pub status: Status,
    pub output: String,
    pub steps: u64,
}

pub(super) fn compile(files: &Files, main: &Path, probe: Option<Probe>) -> Compilation {
    let options = Options { probe, ..Options::default() };
    crate::compile(&mut Sandbox { files, input: None, output: String::new() }, main, &options)
}

pub(super) fn run(
    program: &Program,
    task: Task,
    input: &str,
    arguments: Vec<String>,
    limits: Limits,
    stop: &AtomicBool,
) -> Run {
    let input = Some(input).filter(|input| !input.is_empty());
    let mut host = Sandbox { files: &Files::new(), input, output: String::new() };
    let mut machine = Machine::new(program, task, Settings { limits, arguments, ..Settings::default() });
    loop {
        let status = machine.run(&mut host, STEPS_PER_SLICE);
        if !matches!(status, Status::Paused) || stop.load(Ordering::Relaxed) {
            return Run { status, output: host.output, steps: machine.stats().steps };
        }
    }
}

struct Sandbox<'a> {
    files: &'a Files,
    input: Option<&'a str>,
    output: String,
}

impl Host for Sandbox<'_> {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.identify(path);
        self.files.get(&path).map(|bytes| bytes.to_vec()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn write_output(&mut self, text: &str) -> io::Result<()> {
        self.output.push_str(text);
        Ok(())
    }

    fn read_input(&mut self) -> Input {
        self.input.take().map_or(Input::End, |input| Input::Bytes(input.into()))
    }
}
