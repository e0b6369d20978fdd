//! `astarte weave`: a document as one page. The book is woven by the same code.
//!
//! `prose` parses the document with a stand-in for each marked line, so that no parser but the
//! tangler ever reads code. `layout` finds where the stand-ins landed, and `writer` writes the prose
//! out again with a `listing` in each such place.

mod blocks;
mod document;
pub mod html;
mod index;
mod layout;
mod listing;
mod page;
mod panel;
mod prose;
mod report;
mod runnable;
mod sample;
mod setting;
pub mod solution;
mod writer;

use std::path::PathBuf;

use crate::terminal::{self, Exit};
pub use document::{Outputs, weave};
pub use index::Term;
pub use panel::OutputFormat;
pub use prose::parse_html;
pub use report::{Report, Source};
pub use runnable::Runnable;
pub use setting::{Origin, Purpose, Setting};
pub use writer::Woven;

/// The look of listings, outputs and indexes, in a page and in a book.
pub const STYLE: &str = include_str!("listing.css");
/// Shows a name's type when it is pointed at.
pub const SCRIPT: &str = include_str!("names.js");

const EXAMPLES: &str = "\
Examples:
  astarte weave sudoku.ast.html -o sudoku.html
  astarte weave parser.ast.md > parser.html";

/// Turn a document into one self-contained web page, with its code highlighted and linked
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The document: HTML, Markdown, plain text or plain source
    file: PathBuf,

    /// Write the page to this file instead of printing it
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Exit {
    let mut report = Report::default();
    let page = page::weave(&args.file, &mut report);
    report.print();
    let Some(page) = page else { return Exit::BadInput };
    terminal::finish(terminal::deliver(&page.html.0, args.output.as_deref(), &page.sources))
}
