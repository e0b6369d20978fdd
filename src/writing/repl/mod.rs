//! `astarte repl`: a prompt for definitions and expressions.

mod completion;
mod console;

use std::io;
use std::path::PathBuf;

use astarte_lang::Status;
use astarte_lang::analysis::{Class, words};
use astarte_lang::session::{Outcome, Reply, Session, is_unfinished};
use astarte_lang::wording::printable_line;

use crate::system::host::Disk;
use crate::system::terminal::{self, Exit};
use crate::writing::limits::LimitArgs;
use console::{Keyboard, Line};

const EXAMPLES: &str = "\
Examples:
  astarte repl
  astarte repl queens.ast.html
  echo '[: each [1, 2] * 10 :]' | astarte repl";

const COMMANDS: [&str; 5] = [":doc", ":help", ":quit", ":reload", ":type"];

/// The longest entry. An entry is parsed again after each of its lines, so a long one takes quadratic time.
const MAX_ENTRY_LINES: usize = 1000;

const HELP: &str = "\
Type an expression, statements or declarations:
  10 * each [1, 2, 3]
  Define double(?x) = 2 * x.
  Import \"collect/sort\".
What is not closed goes on to the next line. An empty line ends it as it is.

  ;            the next result of the latest expression
  :type EXPR   the type of an expression, without running it
  :doc NAME    what a name is for, and its type
  :reload      read the file again, and forget what was defined here
  :help        this text
  :quit        leave; so does Ctrl-D

Tab completes a name. Ctrl-C stops a run, and keeps what was defined.";

/// Try definitions and expressions at a prompt
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A program whose names to use. Its Executes do not run
    file: Option<PathBuf>,

    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: Args) -> Exit {
    let mut prompt = Prompt {
        session: Session::new(Box::new(Disk::default()), args.limits.settings()),
        keyboard: Keyboard::new(),
        file: args.file,
        exit: Exit::Fine,
    };
    match prompt.converse() {
        // At a terminal, the person has seen each mistake and gone on, so mistakes do not affect the exit
        // status.
        Ok(()) if prompt.keyboard.is_attended() => Exit::Fine,
        Ok(()) => prompt.exit,
        Err(error) => prompt.exit.max(terminal::output_failed(&error)),
    }
}

/// The state of the prompt. Its methods return an error only if standard output cannot be written.
struct Prompt {
    session: Session,
    keyboard: Keyboard,
    file: Option<PathBuf>,
    exit: Exit,
}

impl Prompt {
    fn converse(&mut self) -> io::Result<()> {
        self.remark(concat!("astarte ", env!("CARGO_PKG_VERSION"), ". Type :help for help."))?;
        self.load()?;
        if self.exit == Exit::BadInput && !self.keyboard.is_attended() {
            return Ok(());
        }
        while let Some(entry) = self.read_entry() {
            let reply = match split_command(&entry) {
                None if entry.trim().is_empty() => continue,
                None if let Some(command) = self.command_meant(entry.trim()) => {
                    terminal::report_error(format!("commands start with a colon: type `{command}`"));
                    self.exit = Exit::BadInput;
                    continue;
                }
                None if entry.trim() == ";" => self.session.next_result(&mut self.keyboard),
                None => self.session.enter(&mut self.keyboard, &entry),
                Some((word, rest)) => match (command(word), rest) {
                    (Some(":quit"), "") => break,
                    (Some(":type"), code) if !code.is_empty() => self.session.type_of(&as_value(code)),
                    (Some(":doc"), name) if is_name(name) => {
                        self.describe(name)?;
                        continue;
                    }
                    (command, _) => {
                        self.obey(command, rest)?;
                        continue;
                    }
                },
            };
            self.show(reply)?;
        }
        Ok(())
    }

    /// The command that is meant by a word which other prompts take as one, unless the session has defined that
    /// word.
    fn command_meant(&self, entry: &str) -> Option<&'static str> {
        match entry.trim_end_matches(['(', ')', '.']) {
            word if self.session.names().iter().any(|name| name == word) => None,
            "exit" | "quit" => Some(":quit"),
            "help" => Some(":help"),
            _ => None,
        }
    }

    /// Carries out a command that has no reply from the session, or says what is wrong with it.
    fn obey(&mut self, command: Option<&str>, rest: &str) -> io::Result<()> {
        terminal::report_error(match (command, rest) {
            (Some(":help"), _) => return self.keyboard.print_line(HELP),
            (Some(":reload"), "") => return self.load(),
            (Some(":type"), _) => "`:type` needs an expression, as in `:type map`".to_owned(),
            (Some(":doc"), _) => "`:doc` needs one name, as in `:doc map`".to_owned(),
            (Some(command), _) => format!("`{command}` takes nothing after it"),
            (None, _) => format!("there is no such command; the commands are {}", COMMANDS.join(", ")),
        });
        self.exit = Exit::BadInput;
        Ok(())
    }

    fn describe(&mut self, name: &str) -> io::Result<()> {
        // A function that is used between its operands is often known only by that spelling.
        let name = name.trim_matches('_');
        match self.session.describe(name, &as_value(name)) {
            (Reply { outcome: Outcome::Type { signature, description }, .. }, package) => {
                let import = package.map(|it| format!("It needs: Import \"{it}\"."));
                self.keyboard.print_line(&format!("{name} : {signature}"))?;
                description
                    .iter()
                    .chain(&import)
                    .try_for_each(|it| self.keyboard.print_line(&format!("  {}", printable_line(it))))
            }
            (refusal, _) => self.show(refusal),
        }
    }

    fn load(&mut self) -> io::Result<()> {
        let reply = self.session.load(&mut self.keyboard, self.file.clone());
        let is_refused = matches!(reply.outcome, Outcome::Refused);
        self.show(reply)?;
        match &self.file {
            Some(_) if is_refused => self.remark("The file was not loaded. Put it right, and type :reload."),
            Some(file) => self.remark(&printable_line(&format!("Loaded {}.", file.display()))),
            None => Ok(()),
        }
    }

    /// Reads lines until they make an entry. None at the end of the input.
    fn read_entry(&mut self) -> Option<String> {
        self.keyboard.offer_names(self.session.names());
        let mut entry = String::new();
        loop {
            match self.keyboard.read_line(if entry.is_empty() { "> " } else { "| " }) {
                Line::End if entry.is_empty() => return None,
                Line::End => break,
                Line::Cancelled => entry.clear(),
                Line::Text(line) if line.trim().is_empty() && self.keyboard.is_attended() => break,
                Line::Text(line) => {
                    entry.extend([&line, "\n"]);
                    if entry.lines().nth(MAX_ENTRY_LINES).is_some() {
                        terminal::report_error(format!(
                            "an entry may have {MAX_ENTRY_LINES} lines; put longer code in a file"
                        ));
                        self.exit = Exit::BadInput;
                        // In a pipe, the next lines are the rest of this entry and would be misread as new
                        // ones, so reading stops.
                        return self.keyboard.is_attended().then(String::new);
                    }
                    if !is_unfinished(
                        &split_command(&entry).map_or_else(|| entry.clone(), |(_, rest)| as_value(rest)),
                    ) {
                        break;
                    }
                }
            }
        }
        self.keyboard.remember(entry.trim_end());
        Some(entry)
    }

    fn show(&mut self, Reply { sources, diagnostics, outcome }: Reply) -> io::Result<()> {
        self.keyboard.end_line()?;
        diagnostics.iter().for_each(|diagnostic| terminal::report(&sources, diagnostic));
        let (exit, why) = match outcome {
            Outcome::Refused => (Exit::BadInput, None),
            Outcome::Stopped(Status::OutputFailed(error)) => return Err(error),
            Outcome::Stopped(status) => (Exit::from(&status), status.why().cloned()),
            Outcome::Interrupted => return self.remark("\nStopped."),
            Outcome::NoMore => return self.remark("No more results."),
            Outcome::Type { signature, .. } => return self.keyboard.print_line(&signature),
            Outcome::Result { value, signature, may_have_more } => {
                return self.show_result(&value, &signature, may_have_more);
            }
            Outcome::Defined { names, examples_passed } => {
                names.iter().try_for_each(|it| self.remark(&format!("{} : {}", it.name, it.signature)))?;
                return match examples_passed {
                    0 => Ok(()),
                    1 => self.remark("The example holds."),
                    _ => self.remark("The examples hold."),
                };
            }
        };
        why.iter().for_each(|why| terminal::report(&sources, why));
        self.exit = self.exit.max(exit);
        Ok(())
    }

    fn show_result(&mut self, value: &str, signature: &str, may_have_more: bool) -> io::Result<()> {
        let is_statement = signature == "()";
        match (self.keyboard.is_attended(), may_have_more) {
            (true, true) => self.keyboard.print_line(&format!("{value} : {signature}   (; for more)")),
            _ if is_statement => Ok(()),
            (true, false) => self.keyboard.print_line(&format!("{value} : {signature}")),
            (false, _) => self.keyboard.print_line(value),
        }
    }

    /// Prints what is only for a person to read.
    fn remark(&mut self, line: &str) -> io::Result<()> {
        if self.keyboard.is_attended() { self.keyboard.print_line(line) } else { Ok(()) }
    }
}

/// The first word and the rest, if the entry is a command. No code starts with a colon.
fn split_command(entry: &str) -> Option<(&str, &str)> {
    let entry = Some(entry.trim()).filter(|it| it.starts_with(':'))?;
    let (word, rest) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));
    Some((word, rest.trim_start()))
}

/// A procedure's name alone would start a call, so it gets the parentheses that make it a value.
fn as_value(code: &str) -> String {
    if is_name(code) && code.starts_with(char::is_uppercase) { format!("({code})") } else { code.to_owned() }
}

fn is_name(code: &str) -> bool {
    matches!(words(code.trim_matches('_')).collect::<Vec<_>>()[..], [(Class::Name, _)])
}

/// The command that `word` is, or is short for.
fn command(word: &str) -> Option<&'static str> {
    COMMANDS.into_iter().find(|command| word.len() > 1 && command.starts_with(word))
}
