//! `astarte tangle`: prints a document's code, or writes it to files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::slice;

use astarte_lang::Sources;
use astarte_lang::wording::reason;
use astarte_tangle::{Diagnostic, Document, OutputFile};

use crate::system::files::{self, Command, Ledger};
use crate::system::terminal::{self, Exit};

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
    let mut sources = Sources::default();
    tangle(&args, &mut sources).unwrap_or_else(|error| {
        terminal::report(&sources, &error);
        Exit::BadInput
    })
}

fn tangle(args: &Args, sources: &mut Sources) -> Result<Exit, astarte_lang::Diagnostic> {
    let bytes = files::read_document(&args.file)
        .map_err(|error| Diagnostic::error(files::cannot_read(&args.file, &error)))?;
    let (file, document) = sources.add_document(&args.file.display().to_string(), &bytes);
    let document = document?;
    let locate = |diagnostic| sources.locate(file, diagnostic);
    let tell = |diagnostic: &Diagnostic| terminal::report(sources, &locate(diagnostic.clone()));
    let is_spared = args.chunk.as_ref().is_some_and(|name| document.is_chunk_sound(name));
    let mut diagnostics = document.diagnostics().iter().filter(|it| !(is_spared && it.is_error()));
    diagnostics.clone().for_each(tell);
    if diagnostics.any(Diagnostic::is_error) {
        return Ok(Exit::BadInput);
    }

    if let Some(folder) = &args.out_dir {
        write_files(&document, &args.file, folder).map_err(locate)?;
    } else {
        let code = match &args.chunk {
            Some(name) => document.tangle_chunk(name),
            None => document.tangle(),
        };
        let code = code.map_err(locate)?;
        let is_astarte = args.chunk.is_none() && is_named_astarte(&args.file);
        let text = if is_astarte { code.text().to_owned() } else { code.text_with_no_break_spaces() };
        deliver(&text, args).map_err(Diagnostic::error)?;
    }
    if args.chunk.is_none() {
        document.unused_chunks().iter().for_each(tell);
    }
    Ok(Exit::Fine)
}

/// Whether `.ast` is among the file's endings, as in `queens.ast.md`.
fn is_named_astarte(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').skip(1).any(|ending| ending.eq_ignore_ascii_case("ast"))
}

fn deliver(code: &str, args: &Args) -> Result<(), String> {
    let sources = slice::from_ref(&args.file);
    match args.output.as_deref() {
        Some(new) if !new.exists() => files::Protected::new(sources)
            .refuse(new)
            .and_then(|()| files::write_code(new, code))
            .map_err(|error| files::cannot_write(new, &error)),
        output => terminal::deliver(code, output, sources),
    }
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

    let protected = files::Protected::new(&[source]);
    // Keyed in lower case, because many file systems would make one file of `a.c` and `A.c`.
    let mut planned: BTreeMap<PathBuf, &OutputFile> = BTreeMap::new();
    for output in &outputs {
        let path = files::join_under(folder, &output.path)
            .and_then(|path| protected.refuse(&path).map(|()| path))
            .map_err(|error| cannot_write(output, &reason(&error)))?;
        if path.is_dir() {
            return Err(cannot_write(output, "it is a folder, not a file"));
        }
        let key = PathBuf::from(path.to_string_lossy().to_lowercase());
        let inside = planned.range(key.clone()..).next().filter(|(other, _)| other.starts_with(&key));
        let around = key.ancestors().find_map(|ancestor| planned.get_key_value(ancestor));
        if let Some((_, other)) = inside.or(around) {
            return Err(cannot_write(output, "this path").label(other.place.clone(), "clashes with this one"));
        }
        planned.insert(key, output);
    }
    let texts = Vec::from_iter(outputs.iter().map(|output| output.code.text_with_no_break_spaces()));
    let wanted = outputs.iter().zip(&texts).map(|(output, text)| (&*output.path, text.as_bytes()));
    let removed = Ledger::open(folder, Command::Tangle, Some(source), None)
        .and_then(|ledger| ledger.write(wanted, &[], &[source.to_owned()]));
    for name in removed.map_err(Diagnostic::error)? {
        terminal::say(format!("Removed {}, which the document no longer has.", folder.join(name).display()));
    }
    Ok(())
}
