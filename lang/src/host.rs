//! The one way in which the compiler and the machine reach the world.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};

/// Files, input and output, as a command, a grader or a browser provides them.
pub trait Host {
    /// A program's file, or one that it imports. [`io::ErrorKind::NotFound`] makes the compiler try
    /// the next ending. The host decides what may be read.
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>>;

    /// One path for all those that lead to the same file, so that a package is made only once.
    fn identify(&mut self, path: &Path) -> PathBuf {
        tidy(path)
    }

    /// Takes some of the program's output. By default it is dropped.
    fn write_output(&mut self, _text: &str) -> io::Result<()> {
        Ok(())
    }

    /// More of the program's input; by default there is none. A host that buffers output should
    /// flush it before it waits.
    fn read_input(&mut self) -> Input {
        Input::End
    }
}

/// What [`Host::read_input`] has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// The next bytes, which may end in the middle of a character.
    Bytes(Vec<u8>),
    /// Nothing yet.
    Pending,
    /// Nothing ever again.
    End,
}

/// A [`Host`] that keeps everything in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryHost {
    files: HashMap<PathBuf, Vec<u8>>,
    input: Vec<u8>,
    output: String,
}

impl MemoryHost {
    /// Adds or replaces a file.
    pub fn add_file(&mut self, path: impl AsRef<Path>, content: impl Into<Vec<u8>>) {
        self.files.insert(tidy(path.as_ref()), content.into());
    }

    /// Sets all the input that is left.
    pub fn set_input(&mut self, input: impl Into<Vec<u8>>) {
        self.input = input.into();
    }

    /// All the output so far.
    pub fn output(&self) -> &str {
        &self.output
    }
}

impl Host for MemoryHost {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.get(&tidy(path)).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn write_output(&mut self, text: &str) -> io::Result<()> {
        self.output += text;
        Ok(())
    }

    fn read_input(&mut self) -> Input {
        if self.input.is_empty() { Input::End } else { Input::Bytes(std::mem::take(&mut self.input)) }
    }
}

/// Takes out each `.`, and each `..` with the name before it.
pub fn tidy(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            _ => normal.push(part),
        }
    }
    normal
}
