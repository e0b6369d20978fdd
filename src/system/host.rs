//! The process's own files and streams, as a program sees them.

use std::collections::BTreeMap;
use std::io::{self, BufRead, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use astarte_lang::world::{FileSystem, Input, Streams};

use crate::system::files::{self, Stamp};
use crate::system::stdout;
use crate::system::terminal::say;

/// How much input is kept, so that a run can be played again.
const MOST_RECORDED_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Disk {
    /// Each file that has been read or looked for, as it was the first time.
    pub asked_for: BTreeMap<PathBuf, Stamp>,
}

impl FileSystem for Disk {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.asked_for.entry(path.to_owned()).or_insert_with(|| files::stamp(path));
        files::read_document(path)
    }

    fn identify(&mut self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}

pub struct StandardStreams {
    shows_each_line: bool,
    is_mid_line: bool,
    /// None once there is more than is worth keeping.
    recorded_input: Option<Vec<u8>>,
    /// A failure to write that came up while reading.
    lost_output: Option<io::Error>,
}

impl Default for StandardStreams {
    fn default() -> Self {
        Self {
            shows_each_line: io::stdout().is_terminal(),
            is_mid_line: false,
            recorded_input: Some(Vec::new()),
            lost_output: None,
        }
    }
}

impl StandardStreams {
    /// Keeps a message from starting in the middle of a prompt, without adding to the program's output.
    pub fn end_line_on_screen(&mut self) {
        if std::mem::take(&mut self.is_mid_line) {
            say("");
        }
    }

    /// All that the program has been given to read, unless that was a great deal.
    pub fn input_so_far(&self) -> Option<&[u8]> {
        self.recorded_input.as_deref()
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.lost_output.take().map_or_else(|| stdout::buffer().flush(), Err)
    }
}

impl Drop for StandardStreams {
    fn drop(&mut self) {
        // Whoever cares whether this works has flushed already.
        let _ = self.flush();
    }
}

impl Streams for StandardStreams {
    fn write_output(&mut self, text: &str) -> io::Result<()> {
        stdout::buffer().write_all(text.as_bytes())?;
        self.is_mid_line = text.chars().next_back().map_or(self.is_mid_line, |last| last != '\n');
        if self.shows_each_line && text.contains('\n') { self.flush() } else { Ok(()) }
    }

    fn read_input(&mut self) -> Input {
        self.lost_output = self.flush().err();
        let mut input = io::stdin().lock();
        match input.fill_buf().map(<[u8]>::to_vec) {
            Ok(bytes) if !bytes.is_empty() => {
                input.consume(bytes.len());
                self.recorded_input.take_if(|recorded| recorded.len() > MOST_RECORDED_BYTES);
                self.recorded_input.iter_mut().for_each(|recorded| recorded.extend(&bytes));
                // A terminal has echoed the line end that the person typed.
                self.is_mid_line &= !input.is_terminal();
                Input::Bytes(bytes)
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {
                drop(input);
                self.read_input()
            }
            _ => Input::End,
        }
    }
}
