//! The two halves of a [`Host`](crate::Host): the compiler needs only files, and the machine only streams.

use std::io;
use std::path::{Component, Path, PathBuf};

use crate::Tangled;

pub trait FileSystem {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>>;

    /// A file system whose files are compiled many times over can keep what this gives.
    fn read_tangled(&mut self, path: &Path) -> io::Result<Tangled> {
        Ok(Tangled::new(&path.display().to_string(), &self.read_file(path)?))
    }

    fn identify(&mut self, path: &Path) -> PathBuf {
        tidy(path)
    }
}

pub trait Streams {
    fn write_output(&mut self, text: &str) -> io::Result<()>;

    fn read_input(&mut self) -> Input;
}

/// What [`Host::read_input`](crate::Host::read_input) has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// The next bytes, which may end in the middle of a character.
    Bytes(Vec<u8>),
    /// Nothing yet.
    Pending,
    /// Nothing ever again.
    End,
}

/// Input and output in memory.
#[derive(Clone, Debug, Default)]
pub struct Buffers {
    pub input: Vec<u8>,
    /// Whether a run waits at the end of `input`, instead of taking that for the end.
    pub awaits_more: bool,
    pub output: String,
    pub drops_output: bool,
}

impl Buffers {
    pub fn reading(input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..Self::default() }
    }

    /// For a run whose output nobody sees.
    pub fn unheard(input: &[u8]) -> Self {
        Self { drops_output: true, ..Self::reading(input) }
    }
}

impl Streams for Buffers {
    fn write_output(&mut self, text: &str) -> io::Result<()> {
        self.output += if self.drops_output { "" } else { text };
        Ok(())
    }

    fn read_input(&mut self) -> Input {
        match std::mem::take(&mut self.input) {
            input if !input.is_empty() => Input::Bytes(input),
            _ if self.awaits_more => Input::Pending,
            _ => Input::End,
        }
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
