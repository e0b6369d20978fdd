//! `astarte weave`: a document as one page. The book is woven by the same code.
//!
//! `prose` parses the document with a stand-in for each marked line, so that no parser but the
//! tangler ever reads code. `layout` finds where the stand-ins landed, and `writer` writes the prose
//! out again with a `listing` in each such place. `playground` adds what a reader needs to run the programs.

mod blocks;
mod document;
mod folds;
pub mod html;
mod include;
mod index;
mod layout;
mod listing;
mod markdown;
pub mod maths;
pub mod page;
mod panel;
pub mod playground;
mod prose;
mod report;
mod runnable;
mod sample;
mod setting;
mod writer;

use std::io;
use std::path::{Path, PathBuf};

use astarte_tangle::Format;

use crate::exercise::{Exercise, handout, manifest, secrets};
use crate::system::files;
use crate::system::terminal::{self, Exit};
pub use document::{Manuscript, Outputs, weave};
pub use index::Term;
use page::Order;
pub use panel::OutputFormat;
use playground::{HOW_TO_GET_MODULE, Module};
pub use prose::parse_html;
pub use report::{Report, Source};
pub use runnable::Runnable;
pub use setting::{Broken, NOWHERE, Origin, Purpose, Setting};
pub use writer::Woven;

/// The look of listings, outputs, indexes, alerts and formulas, in a page and in a book.
pub const STYLES: [&str; 2] = ["weave/listing.css", "weave/prose.css"];
/// Shows a name's type when it is pointed at, or has the focus, and lets the keyboard scroll what is wide.
pub const SCRIPTS: [&str; 2] = ["weave/names.js", "weave/scrolling.js"];

const EXAMPLES: &str = "\
Examples:
  astarte weave sudoku.ast.html -o sudoku.html
  astarte weave parser.ast.md > parser.html";

/// Turn a document into one self-contained web page, in which its code is linked and can be run
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The document: HTML, Markdown, plain text or plain source
    file: PathBuf,

    /// Write the page to this file instead of printing it
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,

    /// Make a small page that only shows its programs
    #[arg(long = "static")]
    is_static: bool,

    /// Run its programs with this WebAssembly module [default: the one in this astarte, if it has one]
    #[arg(long, value_name = "MODULE", conflicts_with = "is_static")]
    wasm: Option<PathBuf>,
}

/// Reads the file at its second argument, for the document at its first to include.
type Include = fn(&Path, &Path) -> io::Result<Vec<u8>>;

pub fn run(args: Args, include: Include) -> Exit {
    terminal::finish(write_page(&args, include))
}

fn write_page(args: &Args, include: Include) -> Result<Exit, String> {
    let path = &args.file;
    let module = Module::find(args.wasm.as_deref())?.filter(|_| !args.is_static);
    let bytes = files::read_document(path).map_err(|error| files::cannot_read(path, &error))?;
    let keys = secrets::manifest_of(path);
    let unsolved =
        keys.as_ref().is_some_and(|it| it.show_solution).then(|| handout::of(&bytes, Format::of_path(path)));
    let unsolved = unsolved.transpose().map_err(|bad| format!("{}: {bad}", path.display()))?;
    let exercise = (keys.is_some() && module.is_some()).then(|| exercise_of(path)).flatten();
    let manuscript = Manuscript {
        path,
        bytes: unsolved.as_deref().unwrap_or(&bytes),
        master: unsolved.is_some().then_some(&bytes),
        outputs: Outputs::Trust,
    };
    let order = Order {
        manuscript,
        exercise: exercise.as_ref(),
        module: module.as_ref(),
        read: &files::read_regular,
        include: &|file| include(path, file),
    };
    let mut report = Report::default();
    let page = page::weave(&order, &mut report);
    report.print();
    let Some(mut page) = page else { return Ok(Exit::BadInput) };
    page.sources.extend(exercise.iter().flat_map(Exercise::sources).chain(args.wasm.clone()));
    terminal::deliver(&page.html.0, args.output.as_deref(), &page.sources)?;
    if page.has_programs && module.is_none() && !args.is_static {
        terminal::say(format!("The page cannot run its programs, since {HOW_TO_GET_MODULE}."));
    }
    Ok(Exit::Fine)
}

/// The page is still worth having without its tests.
fn exercise_of(document: &Path) -> Option<Exercise> {
    let warn = |why| terminal::report_warning(format!("the page cannot check the exercise: {why}"));
    Exercise::load_public(&document.with_file_name(manifest::FILE_NAME)).map_err(warn).ok()
}
