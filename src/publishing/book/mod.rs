//! `astarte book`: a folder of documents as a site to read.
//!
//! `contents` lists the chapters, `shelf` hands out only what a reader may see of each file,
//! `chapters` weaves them and checks their links, and `render` has mdBook put the frame around them.
//! The result is a [`Site`] in memory, which `output` writes or `serve` serves.
//!
//! Because the site is in memory, no address that `book serve` is asked for can reach the disk. The search is our
//! own, and scans the text of each section, since an index of words would lose signs such as `[:`, and scripts that
//! have no spaces.

pub mod chapters;
pub mod contents;
mod handout;
pub mod http;
mod output;
mod reference;
pub mod render;
mod search;
mod serve;
mod settings;
pub mod shelf;
mod styles;
mod summary;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use astarte_lang::wording::printable;

use crate::publishing::weave::Report;
use crate::publishing::weave::playground::{HOW_TO_GET_MODULE, Module, Route};
use crate::system::terminal::{self, Exit};
use contents::Contents;
use shelf::Shelf;

const EXAMPLES: &str = "\
Examples:
  astarte book serve
  astarte book build my-course --out public";

const BUILD_EXAMPLES: &str = "\
Examples:
  astarte book build
  astarte book build my-course --out public";

const SERVE_EXAMPLES: &str = "\
Examples:
  astarte book serve
  astarte book serve my-course --port 8080";

/// Read the manual, or publish a folder of documents as a book
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write the book as files, which read from disk or from any web server
    #[command(after_help = BUILD_EXAMPLES)]
    Build {
        /// The folder of documents [default: astarte's own manual]
        folder: Option<PathBuf>,

        /// Where to write the book
        #[arg(long, value_name = "FOLDER", default_value = "_book")]
        out: PathBuf,

        /// Run its programs with this WebAssembly module [default: the one in this astarte, if it has one]
        #[arg(long, value_name = "MODULE")]
        wasm: Option<PathBuf>,

        #[command(flatten)]
        options: Options,
    },
    /// Open the book in a browser on this machine, and rebuild it when a document changes
    #[command(after_help = SERVE_EXAMPLES)]
    Serve {
        /// The folder of documents [default: astarte's own manual]
        folder: Option<PathBuf>,

        /// The port to listen on; 0 takes any [default: 3000 if it is free, else any]
        #[arg(long)]
        port: Option<u16>,

        /// Only print the address
        #[arg(long)]
        no_open: bool,

        #[command(flatten)]
        options: Options,
    },
}

/// The scripts that run a page's programs. `loader.js` and `engine.js` know their paths too.
const MAIN_SCRIPT: &str = "playground/main.js";
const MODULE_SCRIPT: &str = "playground/module.js";

/// Every file of a book, by its path from the book's root, with `/` between the parts.
type Site = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Copy, clap::Args)]
pub struct Options {
    /// With none, the pages only show their programs.
    #[arg(skip)]
    pub route: Option<Route>,
    /// Only warn of a link or an include that is broken
    #[arg(long = "allow-broken-links")]
    pub allows_broken_links: bool,
    /// End the book with the reference to the language and its library
    #[arg(long = "reference", requires = "folder")]
    pub has_reference: bool,
}

pub fn run(args: Args) -> Exit {
    terminal::finish(match args.command {
        Command::Build { folder, out, wasm, options } => {
            publish(folder.as_deref(), &out, wasm.as_deref(), options)
        }
        Command::Serve { folder, port, no_open, options } => {
            serve::serve(folder.as_deref(), Options { route: Some(Route::Server), ..options }, port, !no_open)
        }
    })
}

/// Reads a file that a woven page includes, as if the document's folder were a book.
pub fn read_included(document: &Path, file: &Path) -> io::Result<Vec<u8>> {
    Shelf::new(Some(&document.with_file_name("")), false).read_included(file)
}

fn publish(folder: Option<&Path>, out: &Path, wasm: Option<&Path>, options: Options) -> Result<Exit, String> {
    let module = Module::find(wasm)?;
    let options = Options { route: module.as_ref().map(|_| Route::Wasm), ..options };
    let (shelf, mut report) = (Shelf::new(folder, options.has_reference), Report::default());
    let site = build(&shelf, options, &mut report);
    report.print();
    let Some((mut site, contents)) = site else { return Ok(Exit::BadInput) };
    site.extend(module.as_ref().map(|module| (MODULE_SCRIPT.to_owned(), module.as_script().into())));
    output::write(&site, out, &shelf)?;
    let mut said = folder.map(|_| tell_of_left_out(&contents, &shelf)).unwrap_or_default();
    if !contents.is_listed {
        said +=
            "There is no SUMMARY.md, so each document became a chapter. Check that all may be published:\n";
        let found = contents.chapters.iter().filter(|chapter| shelf.in_reference(&chapter.source).is_none());
        said.extend(found.map(|chapter| format!("  {}\n", chapter.source.display())));
    }
    said += &format!("Wrote the book. Open {}\n", out.join("index.html").display());
    if module.is_none() {
        said += &format!("Its pages cannot run their programs, since {HOW_TO_GET_MODULE}.\n");
    }
    terminal::print(&printable(&said))?;
    Ok(Exit::Fine)
}

fn tell_of_left_out(contents: &Contents, shelf: &Shelf) -> String {
    let (heading, left_out) = match contents.is_listed {
        true => ("SUMMARY.md leaves out these documents", contents.left_out(shelf)),
        false => {
            ("These are left out, as students' work or copies of a handout", contents.students_copies.clone())
        }
    };
    let list = String::from_iter(left_out.iter().map(|path| format!("  {}\n", path.display())));
    if list.is_empty() { list } else { format!("{heading}:\n{list}") }
}

/// The book, or `None` after an error.
fn build(shelf: &Shelf, options: Options, report: &mut Report) -> Option<(Site, Contents)> {
    let contents = Contents::read(shelf).map_err(|message| report.error(message)).ok()?;
    let woven = chapters::weave(shelf, &contents, options, report);
    if report.has_errors() {
        return None;
    }
    let site = render::render(&contents, woven);
    Some((site.map_err(|error| report.error(format!("cannot render the book: {error:#}"))).ok()?, contents))
}
