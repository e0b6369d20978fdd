//! `astarte tree`: runs a program, and writes its search as a page to explore.

use std::io;
use std::path::{Path, PathBuf};

use astarte_kit::search_page::{self, Extent};
use astarte_lang::limits::{DEFAULT_TREE_NODES, MAX_TREE_CHOICES, MAX_TREE_STEPS};
use astarte_lang::search::Tracing;
use astarte_lang::world::{FileSystem, Input, Streams};
use astarte_lang::{Options, Status, compile_from};

use crate::exercise::secrets;
use crate::system::host::{Disk, StandardStreams};
use crate::system::terminal::{self, Exit};
use crate::web;
use crate::writing::limits::LimitArgs;
use crate::writing::run::ProgramArgs;

const EXAMPLES: &str = "\
Examples:
  echo 4 | astarte tree queens.ast.html -o search.html
  astarte tree sudoku.ast.html -o search.html --max-nodes 500 < puzzle.txt";

/// Run a program, and make a page on which to explore its search
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,

    /// Write the page to this file instead of printing it
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,

    /// Keep the steps of this many nodes; the rest are only counted and drawn
    #[arg(long, value_name = "NODES", default_value_t = DEFAULT_TREE_NODES)]
    max_nodes: usize,

    #[command(flatten)]
    limits: LimitArgs,
}

/// A search that fails is as worth seeing as any, so the exit status only says whether there is a page.
pub fn run(args: Args) -> Exit {
    let mut files = PageFiles::default();
    let compilation = compile_from(&mut files, &args.program.file, &Options::traced(Tracing::Steps));
    terminal::report_all(&compilation);
    let Some(program) = &compilation.program else { return Exit::BadInput };

    args.program.warn_unless_it_executes(program);
    let (mut settings, mut extent) = (args.program.settings(args.limits), Extent::of_nodes(args.max_nodes));
    if settings.limits.steps.is_none() {
        (settings.limits.steps, extent.most_choices) = (Some(MAX_TREE_STEPS), MAX_TREE_CHOICES);
    }
    let title = args.program.file.file_name().unwrap_or_default().to_string_lossy();
    let mut streams = PageStreams { process: StandardStreams::default(), last_line: String::new() };
    let tree = search_page::tree(program, settings, &mut streams, &title, extent);
    tree.status.why().into_iter().for_each(|why| terminal::report(&compilation.sources, why));
    if let Status::Paused = tree.status {
        terminal::say(format!(
            "The run was stopped after {MAX_TREE_CHOICES} choices. To go further, give --max-steps."
        ));
    }
    tree.cut.iter().for_each(terminal::say);
    let sources: Vec<PathBuf> = files.disk.asked_for.into_keys().collect();
    let page = web::search_page(&tree.data, if files.have_private_solution { secrets::TAG } else { "" });
    terminal::finish(terminal::deliver(&page, args.output.as_deref(), &sources))
}

/// The page shows how the program and its imports work, so it is as secret as any of them.
#[derive(Default)]
struct PageFiles {
    disk: Disk,
    have_private_solution: bool,
}

impl FileSystem for PageFiles {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.disk.read_file(path)?;
        self.have_private_solution |= secrets::has_private_solution(path, &bytes);
        Ok(bytes)
    }

    fn identify(&mut self, path: &Path) -> PathBuf {
        self.disk.identify(path)
    }
}

/// The program's output goes into the page, but for a prompt that a person has to answer.
struct PageStreams {
    process: StandardStreams,
    last_line: String,
}

impl Streams for PageStreams {
    fn write_output(&mut self, text: &str) -> io::Result<()> {
        if let Some(line) = text.lines().next_back() {
            line.clone_into(&mut self.last_line);
        }
        Ok(())
    }

    fn read_input(&mut self) -> Input {
        if io::IsTerminal::is_terminal(&io::stdin()) && !self.last_line.is_empty() {
            terminal::say(std::mem::take(&mut self.last_line));
        }
        self.process.read_input()
    }
}
