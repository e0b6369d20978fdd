//! Where the prompt's lines come from and its output goes: a terminal with line editing, or pipes.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs};

use astarte_lang::session::Console;
use astarte_lang::world::{Input, Streams};
use astarte_tangle::MAX_DOCUMENT_BYTES;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::completion::Names;
use crate::system::host::StandardStreams;
use crate::system::{interrupt, terminal};

const REMEMBERED_ENTRIES: usize = 1000;
/// An unfinished line of output that is longer than this is not taken for a program's own prompt.
const LONGEST_PROMPT_BYTES: usize = 200;

/// How often Ctrl-C has been pressed since the machine last looked.
static INTERRUPTIONS: AtomicU32 = AtomicU32::new(0);

pub struct Keyboard {
    process: StandardStreams,
    /// None unless a person is at the terminal.
    editor: Option<Editor<Names, FileHistory>>,
    history_file: Option<PathBuf>,
    /// The start of the output's last line, if that has not ended.
    open_line: String,
}

pub enum Line {
    Text(String),
    /// Ctrl-C.
    Cancelled,
    End,
}

impl Keyboard {
    pub fn new() -> Self {
        let mut editor =
            (io::stdin().is_terminal() && io::stdout().is_terminal()).then(editor).and_then(Result::ok);
        let history_file = history_file();
        if let Some(editor) = &mut editor {
            // Errors are ignored, since the prompt works without a handler for Ctrl-C and without a saved
            // history.
            let _ = ctrlc::set_handler(note_ctrl_c);
            let _ = history_file.as_ref().map(|file| editor.load_history(file));
        } else {
            interrupt::catch();
        }
        Self { process: StandardStreams::default(), editor, history_file, open_line: String::new() }
    }

    pub fn is_attended(&self) -> bool {
        self.editor.is_some()
    }

    pub fn offer_names(&mut self, names: &[String]) {
        if let Some(editor) = &mut self.editor {
            editor.set_helper(Some(Names(names.to_vec())));
        }
    }

    pub fn read_line(&mut self, prompt: &str) -> Line {
        let Some(editor) = &mut self.editor else {
            return piped_line().map_or(Line::End, |bytes| {
                Line::Text(String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned())
            });
        };
        let line = editor.readline(prompt);
        INTERRUPTIONS.store(0, Ordering::Relaxed);
        match line {
            Ok(line) => Line::Text(line),
            Err(ReadlineError::Interrupted) => Line::Cancelled,
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                terminal::report_error("this terminal does not send UTF-8, so the line was dropped");
                Line::Cancelled
            }
            Err(_) => Line::End,
        }
    }

    /// Adds an entry to the history, and to its file if that can be written.
    pub fn remember(&mut self, entry: &str) {
        if let Some(editor) = self.editor.as_mut().filter(|_| entry != ";")
            && editor.add_history_entry(entry).is_ok_and(|is_new| is_new)
            && let Some(file) = &self.history_file
        {
            let _ = file.parent().map(fs::create_dir_all);
            let _ = editor.append_history(file);
        }
    }

    pub fn print_line(&mut self, line: &str) -> io::Result<()> {
        self.write_output(line)?;
        self.write_output("\n")?;
        self.process.flush()
    }

    /// Ends a line that the program has left open, and shows all that it has printed.
    pub fn end_line(&mut self) -> io::Result<()> {
        if self.open_line.is_empty() { self.process.flush() } else { self.print_line("") }
    }
}

impl Streams for Keyboard {
    fn write_output(&mut self, text: &str) -> io::Result<()> {
        let last_line = text.rsplit('\n').next().unwrap_or_default();
        if last_line.len() < text.len() {
            self.open_line.clear();
        }
        if self.open_line.len() <= LONGEST_PROMPT_BYTES {
            self.open_line += last_line;
        }
        self.process.write_output(text)
    }

    /// Reads only one line for the program, so that the lines after it are left for the prompt.
    fn read_input(&mut self) -> Input {
        // A failure to write comes up again at the next write.
        let _ = self.process.flush();
        if !self.is_attended() {
            return piped_line().map_or(Input::End, Input::Bytes);
        }
        if self.open_line.len() > LONGEST_PROMPT_BYTES {
            let _ = self.end_line();
        }
        // The editor redraws the line, so it must know what the program has put there.
        let prompt = std::mem::take(&mut self.open_line);
        match self.read_line(&prompt) {
            Line::Text(line) => Input::Bytes(format!("{line}\n").into()),
            Line::End => Input::End,
            Line::Cancelled => {
                INTERRUPTIONS.store(1, Ordering::Relaxed);
                Input::Pending
            }
        }
    }
}

impl Console for Keyboard {
    fn is_interrupted(&mut self) -> bool {
        // A long search shows what it has printed so far.
        let _ = self.process.flush();
        INTERRUPTIONS.swap(0, Ordering::Relaxed) > 0
    }
}

/// Counts a Ctrl-C for the machine to notice. The machine cannot stop inside one long operation, such as a
/// power with a billion digits, so pressing it repeatedly ends the process.
fn note_ctrl_c() {
    match INTERRUPTIONS.fetch_add(1, Ordering::Relaxed) {
        0 => {}
        1 => terminal::say("\nIt will stop after this operation. Press Ctrl-C again to leave astarte."),
        _ => interrupt::end_with(""),
    }
}

fn editor() -> rustyline::Result<Editor<Names, FileHistory>> {
    let config =
        Config::builder().max_history_size(REMEMBERED_ENTRIES)?.completion_type(CompletionType::List);
    Editor::with_config(config.build())
}

/// The next line of standard input with its end, or enough of it to be refused as too long.
fn piped_line() -> Option<Vec<u8>> {
    let mut line = Vec::new();
    let length = io::stdin().lock().take(MAX_DOCUMENT_BYTES as u64 + 1).read_until(b'\n', &mut line).ok()?;
    (length > 0).then_some(line)
}

fn history_file() -> Option<PathBuf> {
    let folder = |variable| env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    let state = folder("XDG_STATE_HOME").or_else(|| folder("LOCALAPPDATA"));
    Some(state.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("astarte/history"))
}
