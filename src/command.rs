//! The command line: which commands there are, and which module carries each one out.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::publishing::{book, weave};
use crate::system::interrupt;
use crate::teaching::{assign, grade};
use crate::writing::{check, completions, lsp, new, repl, run, tangle, test, tree};

const EXAMPLES: &str = "\
Examples:
  astarte run queens.ast.html
  astarte queens.ast.html       the same

Exit status: 0 fine; 1 the program or a test failed; 2 bad usage, or it does not compile;
3 a limit was reached.";

#[derive(Parser)]
#[command(version, about, after_help = EXAMPLES)]
enum Command {
    New(new::Args),
    Run(run::Args),
    Check(check::Args),
    Test(test::Args),
    Repl(repl::Args),
    Tangle(tangle::Args),
    Weave(weave::Args),
    Tree(tree::Args),
    Book(book::Args),
    Grade(grade::Args),
    Mark(grade::marking::Args),
    Assign(assign::Args),
    Lsp(lsp::Args),
    Completions(completions::Args),
    #[command(name = grade::worker::COMMAND, hide = true)]
    GradeWorker,
}

/// Carries out the command that this process was started with.
pub fn main() -> ExitCode {
    let command = Command::parse_from(arguments());
    // At the prompt Ctrl-C stops only the entry, and a worker leaves it to the grader.
    if !matches!(command, Command::Repl(_) | Command::GradeWorker) {
        interrupt::catch();
    }
    let exit = match command {
        Command::New(args) => new::run(args),
        Command::Run(args) => run::run(args),
        Command::Check(args) => check::run(args),
        Command::Test(args) => test::run(args),
        Command::Repl(args) => repl::run(args),
        Command::Tangle(args) => tangle::run(args),
        Command::Weave(args) => weave::run(args, book::read_included),
        Command::Tree(args) => tree::run(args),
        Command::Book(args) => book::run(args),
        Command::Grade(args) => grade::run(args),
        Command::Mark(args) => grade::marking::run(args),
        Command::Assign(args) => assign::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Completions(args) => completions::run(args, Command::command()),
        Command::GradeWorker => grade::worker::serve(),
    };
    exit.status().into()
}

/// The command line, with `astarte FILE` spelt out as `astarte run FILE`.
fn arguments() -> Vec<OsString> {
    // Windows' shells leave `*.ast.md` for the command to expand.
    let mut arguments: Vec<OsString> = wild::args_os().collect();
    // A word that is neither a command nor much like a file is left for clap to suggest a command.
    let names_file = |word: &OsString| {
        let path = Path::new(word);
        !word.to_string_lossy().starts_with('-')
            && (path.extension().is_some()
                || path.is_file() && Command::command().find_subcommand(word).is_none())
    };
    if arguments.get(1).is_some_and(names_file) {
        arguments.insert(1, "run".into());
    }
    arguments
}
