//! `astarte assign`: the handout with its public tests, as a folder and as a page, and the Gradescope package.

mod binary;
mod gradescope;
mod page;
mod trials;

use std::fs;
use std::path::{Path, PathBuf};

use astarte_lang::wording::counted;
use astarte_tangle::Format;

use crate::exercise::manifest::{FILE_NAME, Manifest};
use crate::exercise::{Audience, Exercise, handout};
use crate::publishing::weave::playground::Module;
use crate::system::files;
use crate::system::terminal::{self, Exit, say};

const EXAMPLES: &str = "\
Examples:
  astarte assign week1 --out release
  astarte assign week1 --regenerate";

/// Write an exercise's handout and its Gradescope package
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder that holds exercise.toml and the master document
    exercise: PathBuf,
    /// Write handout/ and the handout's page, for students, and gradescope.zip, which holds the hidden tests, here
    #[arg(long, value_name = "FOLDER", required_unless_present = "regenerate")]
    out: Option<PathBuf>,
    /// First write each test's expected_file from what the solution prints
    #[arg(long)]
    regenerate: bool,
    /// An astarte for x86-64 Linux, to go in the Gradescope package [default: this one, if it fits]
    #[arg(long, value_name = "PATH", requires = "out")]
    grader_binary: Option<PathBuf>,
    /// Let Gradescope name and explain the hidden tests too, once grades are published
    #[arg(long, requires = "out")]
    show_hidden: bool,
    /// The WebAssembly module for the handout's page [default: the one in this astarte, if it has one]
    #[arg(long, value_name = "MODULE", requires = "out")]
    wasm: Option<PathBuf>,
}

pub fn run(args: Args) -> Exit {
    terminal::finish(assign(&args))
}

fn assign(args: &Args) -> Result<(), String> {
    if args.regenerate {
        regenerate(&args.exercise)?;
    }
    let Some(out) = &args.out else { return Ok(()) };

    let module = Module::find(args.wasm.as_deref())?;
    let mut exercise = Exercise::load(&args.exercise)?;
    let handout = handout::of(&exercise.read_solution()?, Format::of_path(exercise.document().as_ref()))
        .map_err(|bad| {
            format!("{}:{}: {}", exercise.folder.join(exercise.document()).display(), bad.line, bad.message)
        })?;
    exercise.check_supplied_files()?;
    exercise.calibrate()?;
    trials::run(&exercise, &handout)?;

    let (folder, package) = (out.join("handout"), out.join("gradescope.zip"));
    let mut outputs = exercise.export(Audience::Students, &handout)?;
    outputs.iter_mut().for_each(|(path, _)| *path = folder.join(&path));
    let binary = binary::choose(args.grader_binary.as_deref())?;
    if let Some(binary) = &binary {
        gradescope::warn_of_limits(&exercise);
        let files = exercise.export(Audience::Gradescope, &handout)?;
        let zip = gradescope::package(&files, binary, args.show_hidden)?;
        outputs.push((package.clone(), zip));
    }
    let mut sources = exercise.sources();
    sources.extend(args.grader_binary.iter().chain(&args.wasm).cloned());
    let page_path = page::path(&exercise, out);
    let page = module.as_ref().and_then(|module| page::weave(&exercise, &handout, module));
    if let Some(page) = &page {
        outputs.push((page_path.clone(), page.html.0.clone().into_bytes()));
        sources.extend(page.sources.iter().cloned());
    }
    let displaced = other_exercise_in(&folder, &exercise);
    files::write_all(&outputs, &sources)?;

    let public = exercise.tests.iter().filter(|test| !test.hidden).count();
    say(format!("Wrote {} for students, with {}.", folder.display(), counted(public, "public test")));
    page::tell_of(&page_path, page.is_some(), module.is_some());
    if binary.is_some() {
        say(format!(
            "Wrote {} for Gradescope alone, with {}.",
            package.display(),
            counted(exercise.tests.len(), "test")
        ));
    }
    if let Some(title) = displaced {
        terminal::report_warning(format!(
            "this has replaced what {} held for {title:?}. Give each exercise a folder of its own, and assign that one again",
            out.display()
        ));
    }
    for stray in files::strays(&folder, &outputs) {
        terminal::report_warning(format!(
            "{} is no part of this handout; should students get it?",
            stray.display()
        ));
    }
    Ok(())
}

/// The title of the handout in `folder`, if it has neither the title nor the document of `exercise`.
fn other_exercise_in(folder: &Path, exercise: &Exercise) -> Option<String> {
    let earlier = Manifest::from_bytes(&files::read_regular(&folder.join(FILE_NAME)).ok()?).ok()?;
    (earlier.title != exercise.title() && earlier.document != exercise.document()).then_some(earlier.title)
}

fn regenerate(exercise: &Path) -> Result<(), String> {
    let outputs = Exercise::expected_outputs(exercise)?;
    let count = outputs.len();
    let outputs = outputs.into_iter().map(|(path, text)| (path, text.into_bytes()));
    let changed: Vec<_> =
        outputs.filter(|(path, new)| !fs::read(path).is_ok_and(|old| old == *new)).collect();
    files::write_all(&changed, &[])?;
    for (path, _) in &changed {
        say(format!("Wrote {}", path.display()));
    }
    say(format!("{} of {} changed.", changed.len(), counted(count, "expected output")));
    Ok(())
}
