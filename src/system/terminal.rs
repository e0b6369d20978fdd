//! What a command says and prints, and how it ends.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use astarte_lang::wording::{printable, reason};
use astarte_lang::{Compilation, Diagnostic, Machine, Sources, Status};

use crate::system::{files, interrupt};

/// How a command ends. Where several things went wrong, the greatest stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Fine,
    /// The program failed or faulted, or a test did.
    Failed,
    LimitReached,
    /// Bad usage, or the program does not compile.
    BadInput,
}

impl From<()> for Exit {
    fn from((): ()) -> Self {
        Self::Fine
    }
}

impl From<&Status> for Exit {
    fn from(status: &Status) -> Self {
        match status {
            Status::Finished => Self::Fine,
            Status::LimitReached(..) | Status::MemoryRefused(_) => Self::LimitReached,
            _ => Self::Failed,
        }
    }
}

impl Exit {
    pub fn status(self) -> u8 {
        match self {
            Self::Fine => 0,
            Self::Failed => 1,
            Self::BadInput => 2,
            Self::LimitReached => 3,
        }
    }
}

/// Prints a line on standard error. If that is closed, there is nowhere left to say so.
pub fn say(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// The diagnostic, as it should look on standard error.
fn rendered(sources: &Sources, diagnostic: &Diagnostic) -> String {
    // Windows' older console shows escape sequences as text, unless it is asked not to.
    let has_colour = io::stderr().is_terminal()
        && !anstyle_query::no_color()
        && anstyle_query::windows::enable_ansi_colors().unwrap_or(true);
    sources.render(diagnostic, has_colour)
}

/// A blank line sets a drawing apart from the next report.
pub fn report(sources: &Sources, diagnostic: &Diagnostic) {
    let gap = if diagnostic.labels.is_empty() { "" } else { "\n" };
    let _ = write!(io::stderr(), "{}{gap}", rendered(sources, diagnostic));
}

pub fn report_all(compilation: &Compilation) {
    compilation.diagnostics.iter().for_each(|diagnostic| report(&compilation.sources, diagnostic));
}

/// Reports an error that has no place in a document.
pub fn report_error(message: impl Into<String>) {
    report(&Sources::default(), &Diagnostic::error(message));
}

pub fn report_warning(message: impl Into<String>) {
    report(&Sources::default(), &Diagnostic::warning(message));
}

/// After Ctrl-C, says where a paused run has got to, and ends the process.
pub fn end_if_interrupted(machine: &Machine, sources: &Sources) {
    if interrupt::is_pressed() {
        interrupt::end_with(&rendered(sources, &machine.stopped_by("Ctrl-C")));
    }
}

/// How a command ends that stops at its first error.
pub fn finish(outcome: Result<impl Into<Exit>, String>) -> Exit {
    outcome.map(Into::into).unwrap_or_else(|message| {
        report_error(message);
        Exit::BadInput
    })
}

/// Prints all that a command has made.
pub fn print(text: &str) -> Result<(), String> {
    let mut stdout = io::stdout().lock();
    let printed = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
    printed.err().as_ref().and_then(complaint_about_output).map_or(Ok(()), Err)
}

/// Writes what a command has made from `sources` to the file `output`, or else prints it.
pub fn deliver(text: &str, output: Option<&Path>, sources: &[PathBuf]) -> Result<(), String> {
    // Where that leads to a file, the shell has opened it, perhaps to add to it.
    let output = output.filter(|&output| output != Path::new("/dev/stdout"));
    output
        .map_or_else(|| print(text), |output| files::write_all(&[(output.to_owned(), text.into())], sources))
}

/// How a run ends after standard output could not be written.
pub fn output_failed(error: &io::Error) -> Exit {
    complaint_about_output(error).map(report_error).map_or(Exit::Fine, |()| Exit::Failed)
}

/// A closed pipe is no error.
fn complaint_about_output(error: &io::Error) -> Option<String> {
    (error.kind() != ErrorKind::BrokenPipe).then(|| format!("cannot write the output: {}", reason(error)))
}

/// One argument, quoted so that it can be pasted. Double quotes suit every shell, where they are safe.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:".contains(c) || (cfg!(windows) && c == '\\');
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else if word.chars().all(|c| is_plain(c) || !"\"$`\\!%".contains(c)) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', if cfg!(windows) { "''" } else { r"'\''" }))
    }
}

#[cfg(test)]
mod tests {
    use super::shell_word;

    #[test]
    fn a_pasted_command_runs_nothing_else() {
        assert_eq!(shell_word("a/b-1.ast"), "a/b-1.ast");
        assert_eq!(shell_word("safe? a; b"), "\"safe? a; b\"");
        assert_eq!(shell_word("$(x)"), "'$(x)'");
    }
}
