//! The trait through which other programs give the compiler its files and the machine its streams.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::world::{Buffers, FileSystem, Input, Streams, tidy};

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

/// A [`Host`] that keeps everything in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryHost {
    files: HashMap<PathBuf, Vec<u8>>,
    streams: Buffers,
}

impl MemoryHost {
    /// Adds or replaces a file.
    pub fn add_file(&mut self, path: impl AsRef<Path>, content: impl Into<Vec<u8>>) {
        self.files.insert(tidy(path.as_ref()), content.into());
    }

    /// Sets all the input that is left.
    pub fn set_input(&mut self, input: impl Into<Vec<u8>>) {
        self.streams.input = input.into();
    }

    /// All the output so far.
    pub fn output(&self) -> &str {
        &self.streams.output
    }
}

impl Host for MemoryHost {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.get(&tidy(path)).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn write_output(&mut self, text: &str) -> io::Result<()> {
        self.streams.write_output(text)
    }

    fn read_input(&mut self) -> Input {
        self.streams.read_input()
    }
}

impl<H: Host + ?Sized> FileSystem for &mut H {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        H::read_file(self, path)
    }

    fn identify(&mut self, path: &Path) -> PathBuf {
        H::identify(self, path)
    }
}

impl<H: Host + ?Sized> Streams for &mut H {
    fn write_output(&mut self, text: &str) -> io::Result<()> {
        H::write_output(self, text)
    }

    fn read_input(&mut self) -> Input {
        H::read_input(self)
    }
}
