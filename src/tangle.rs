//! `astarte tangle`: prints a document's code, or writes it to files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::slice;

use astarte_lang::wording::reason;
use astarte_lang::{FileId, Sources};
use astarte_tangle::{Diagnostic, Document, OutputFile};

use crate::terminal::{self, Exit};
use crate::{files, interrupt};

const EXAMPLES: &str = "\
Examples:
  astarte tangle queens.ast.html
  astarte tangle notes.md --chunk 'the parser' -o parser.py
  astarte tangle notes.md --out-dir build";

/// Take the code out of a document, in whatever language it is
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The document: HTML, Markdown or plain text
    file: PathBuf,

    /// Write the code to this file instead of printing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Take this chunk instead of the main program
    #[arg(long, value_name = "NAME")]
    chunk: Option<String>,

    /// Write each `<<file: path>>=` chunk under this folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["output", "chunk"])]
    out_dir: Option<PathBuf>,
}

pub fn run(args: Args) -> Exit {
    let mut reporter = Reporter { sources: Sources::default(), failed: false };
    if let Err(error) = tangle(&args, &mut reporter) {
        reporter.tell(&error);
    }
    if reporter.failed { Exit::BadInput } else { Exit::Fine }
}

fn tangle(args: &Args, reporter: &mut Reporter) -> Result<(), astarte_lang::Diagnostic> {
    let name = args.file.display().to_string();
    let bytes = files::read_document(&args.file)
        .map_err(|error| Diagnostic::error(files::cannot_read(&args.file, &error)))?;
    let (file, document) = reporter.sources.add_document(&name, &bytes);
    let document = document?;
    reporter.tell_all(file, document.diagnostics().to_vec());
    if reporter.failed {
        return Ok(());
    }

    let locate = |error| reporter.sources.locate(file, error);
    if let Some(folder) = &args.out_dir {
        write_files(&document, &args.file, folder).map_err(locate)?;
    } else {
        let code = match &args.chunk {
            Some(name) => document.tangle_chunk(name),
            None => document.tangle(),
        };
        terminal::deliver(code.map_err(locate)?.text(), args.output.as_deref(), slice::from_ref(&args.file))
            .map_err(Diagnostic::error)?;
    }
    if args.chunk.is_none() {
        reporter.tell_all(file, document.unused_chunks());
    }
    Ok(())
}

/// Checks every path before it writes to any.
fn write_files(document: &Document, source: &Path, folder: &Path) -> Result<(), Diagnostic> {
    let outputs = document.tangle_files()?;
    if outputs.is_empty() {
        return Err(Diagnostic::error("there are no files to write")
            .help("Start a file's code with the line `%+ <<file: path>>=`, or leave out `--out-dir`."));
    }
    let cannot_write = |output: &OutputFile, why: &str| {
        Diagnostic::error(format!("cannot write `{}` under {}", output.path, folder.display()))
            .label(output.place.clone(), why)
    };

    let source = files::Protected::new(&[source]);
    // Keyed in lower case, because many file systems would make one file of `a.c` and `A.c`.
    let mut planned: BTreeMap<PathBuf, (PathBuf, &OutputFile)> = BTreeMap::new();
    for output in &outputs {
        let path = files::join_under(folder, &output.path)
            .and_then(|path| source.refuse(&path).map(|()| path))
            .map_err(|error| cannot_write(output, &reason(&error)))?;
        if path.is_dir() {
            return Err(cannot_write(output, "it is a folder, not a file"));
        }
        let key = PathBuf::from(path.to_string_lossy().to_lowercase());
        let inside = planned.range(key.clone()..).next().filter(|(other, _)| other.starts_with(&key));
        let around = key.ancestors().find_map(|ancestor| planned.get_key_value(ancestor));
        if let Some((_, (_, other))) = inside.or(around) {
            return Err(cannot_write(output, "this path").label(other.place.clone(), "clashes with this one"));
        }
        planned.insert(key, (path, output));
    }
    let _hold = interrupt::hold();
    for (path, output) in planned.values() {
        files::write_atomically(path, output.code.text().as_bytes())
            .map_err(|error| cannot_write(output, &reason(&error)))?;
    }
    Ok(())
}

struct Reporter {
    sources: Sources,
    failed: bool,
}

impl Reporter {
    fn tell_all(&mut self, file: FileId, diagnostics: Vec<Diagnostic>) {
        for diagnostic in diagnostics {
            self.tell(&self.sources.locate(file, diagnostic));
        }
    }

    fn tell(&mut self, diagnostic: &astarte_lang::Diagnostic) {
        self.failed |= diagnostic.is_error();
        terminal::report(&self.sources, diagnostic);
    }
}
