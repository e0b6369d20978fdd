//! `astarte check`: reports errors and warnings, and runs nothing.

use std::ops::Range;
use std::path::PathBuf;

use astarte_lang::{Diagnostic, Options, Place, Sources, check_from};
use serde::Serialize;

use crate::system::host::Disk;
use crate::system::terminal::{self, Exit};
use crate::writing::watch;

const EXAMPLES: &str = "\
Examples:
  astarte check queens.ast.html
  astarte check --format json *.ast.md";

/// Report a program's errors and warnings, without running it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The programs
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Reports for people on standard error, or JSON on standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    /// Do it again whenever a file that it reads changes
    #[arg(long)]
    watch: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args) -> Exit {
    if args.watch {
        return watch::run(|| args.files.clone());
    }
    let mut exit = Exit::Fine;
    let mut diagnostics = Vec::new();
    for file in &args.files {
        let compilation = check_from(&mut Disk::default(), file, &Options::default());
        if compilation.diagnostics.iter().any(Diagnostic::is_error) {
            exit = Exit::BadInput;
        }
        match args.format {
            Format::Text => terminal::report_all(&compilation),
            Format::Json => diagnostics
                .extend(compilation.diagnostics.iter().map(|it| Entry::new(it, &compilation.sources))),
        }
    }
    if args.format == Format::Json {
        let json = serde_json::json!({ "diagnostics": diagnostics });
        return terminal::finish(terminal::print(&format!("{json:#}\n")).map(|()| exit));
    }
    exit
}

#[derive(Serialize)]
struct Entry {
    severity: &'static str,
    message: String,
    /// The first is where the mistake is.
    labels: Vec<Label>,
    notes: Vec<String>,
    help: Option<String>,
}

/// Lines and columns count from 1, and the end is just after the last character.
#[derive(Serialize)]
struct Label {
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    text: String,
}

impl Entry {
    fn new(diagnostic: &Diagnostic, sources: &Sources) -> Self {
        let label = |&Place { file, range: Range { start, end } }: &Place, text: &str| {
            let ((line, column), (end_line, end_column)) =
                (sources.line_column(file, start), sources.line_column(file, end));
            Label {
                file: sources.name(file).to_owned(),
                line,
                column,
                end_line,
                end_column,
                text: text.to_owned(),
            }
        };
        Self {
            severity: if diagnostic.is_error() { "error" } else { "warning" },
            message: diagnostic.message.clone(),
            labels: diagnostic.labels.iter().map(|it| label(&it.place, &it.text)).collect(),
            notes: diagnostic.notes.clone(),
            help: diagnostic.help.clone(),
        }
    }
}
