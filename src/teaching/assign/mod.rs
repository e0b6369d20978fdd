//! `astarte assign`: the handout with its public tests, as a folder and as a page, and the Gradescope package.

mod binary;
mod gradescope;
mod page;
mod trials;

use std::fs;
use std::path::{Path, PathBuf};

use astarte_lang::wording::counted;
use astarte_tangle::Format;

use crate::exercise::{Audience, Exercise, handout};
use crate::publishing::weave::playground::Module;
use crate::system::files::{self, Command, Ledger, with_slashes};
use crate::system::terminal::{self, Exit, say};

const EXAMPLES: &str = "\
Examples:
  astarte assign week1 --out release
  astarte assign week1 --out release --gradescope week1-gradescope.zip
  astarte assign week1 --regenerate";

/// Write an exercise's handout, and its Gradescope package
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder that holds exercise.toml and the master document
    exercise: PathBuf,
    /// Write what students get here: handout/ and the handout's page
    #[arg(long, value_name = "FOLDER", required_unless_present_any = ["regenerate", "gradescope"])]
    out: Option<PathBuf>,
    /// Write the Gradescope package, which holds the hidden tests, to this file
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
    /// First write each test's expected_file from what the solution prints
    #[arg(long)]
    regenerate: bool,
    /// An astarte for x86-64 Linux, to go in the Gradescope package [default: this one, if it fits]
    #[arg(long, value_name = "PATH", requires = "gradescope")]
    grader_binary: Option<PathBuf>,
    /// Let Gradescope name and explain the hidden tests too, once grades are published
    #[arg(long, requires = "gradescope")]
    show_hidden: bool,
    /// The WebAssembly module for the handout's page [default: the one in this astarte, if it has one]
    #[arg(long, value_name = "MODULE", requires = "out")]
    wasm: Option<PathBuf>,
}

pub fn run(args: Args) -> Exit {
    terminal::finish(assign(&args))
}

fn assign(args: &Args) -> Result<(), String> {
    args.out.as_deref().map_or(Ok(()), |out| check_package_stays_out(out, args.gradescope.as_deref()))?;
    if args.regenerate {
        regenerate(&args.exercise)?;
    }
    if args.out.is_none() && args.gradescope.is_none() {
        return Ok(());
    }

    let module = Module::find(args.wasm.as_deref())?;
    let mut exercise = Exercise::load(&args.exercise)?;
    let handout = handout::of(&exercise.read_solution()?, Format::of_path(exercise.document().as_ref()))
        .map_err(|bad| {
            format!("{}:{}: {}", exercise.folder.join(exercise.document()).display(), bad.line, bad.message)
        })?;
    exercise.check_supplied_files()?;
    exercise.calibrate()?;
    trials::run(&exercise, &handout)?;

    let mut sources = exercise.all_files();
    sources.extend(args.grader_binary.iter().chain(&args.wasm).cloned());
    let mut package = Vec::new();
    if let Some(path) = &args.gradescope {
        let binary = binary::choose(args.grader_binary.as_deref())?;
        gradescope::warn_of_limits(&exercise);
        let files = exercise.export(Audience::Gradescope, &handout)?;
        package.push((path.clone(), gradescope::package(&files, &binary, args.show_hidden)?));
    }
    match &args.out {
        Some(out) => release(&exercise, &handout, module.as_ref(), out, &package, sources)?,
        None => files::write_all(&package, &sources)?,
    }
    for (path, _) in &package {
        say(format!(
            "Wrote {} for Gradescope alone, with {}.",
            path.display(),
            counted(exercise.tests.len(), "test")
        ));
    }
    Ok(())
}

/// Students get the whole of `out`.
fn check_package_stays_out(out: &Path, package: Option<&Path>) -> Result<(), String> {
    // Earlier releases always wrote the package there.
    let earlier = Some(out.join("gradescope.zip")).filter(|path| path.exists());
    let (path, advice) = match (package, &earlier) {
        (Some(path), _) if files::is_inside(path, out) => {
            (path, "give --gradescope a file outside that folder")
        }
        (_, Some(path)) => (&**path, "delete it or move it out. `--gradescope FILE` now writes the package"),
        _ => return Ok(()),
    };
    Err(format!(
        "students get all that is in {}, and {} has the hidden tests; {advice}",
        out.display(),
        path.display()
    ))
}

/// Writes what students get, and the `package` along with it, so that a refusal leaves both as they were.
fn release(
    exercise: &Exercise,
    handout: &[u8],
    module: Option<&Module>,
    out: &Path,
    package: &[(PathBuf, Vec<u8>)],
    mut sources: Vec<PathBuf>,
) -> Result<(), String> {
    let files = exercise.export(Audience::Students, handout)?.into_iter();
    let mut files =
        Vec::from_iter(files.map(|(path, bytes)| (format!("handout/{}", with_slashes(&path)), bytes)));
    let page_name = format!("{}.html", exercise.handout_name());
    let page = module.and_then(|module| page::weave(exercise, handout, module));
    let has_page = page.is_some();
    if let Some(page) = page {
        files.push((page_name.clone(), page.html.0.into_bytes()));
        sources.extend(page.sources);
    }
    let ledger =
        Ledger::open(out, Command::Assign, Some(&exercise.folder.join(".")), Some(exercise.title()))?;
    let removed = ledger.write(files.iter().map(|(name, bytes)| (&**name, &**bytes)), package, &sources)?;

    let public = counted(exercise.tests.iter().filter(|test| !test.hidden).count(), "public test");
    say(format!("Wrote {} for students, with {public}.", out.join("handout").display()));
    page::tell_of(&out.join(page_name), has_page, module.is_some());
    removed
        .iter()
        .for_each(|name| say(format!("Removed {}, which is out of date.", out.join(name).display())));
    Ok(())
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
