//! `astarte assign`: the handout with its public tests, and the Gradescope package.

mod binary;
mod gradescope;

use std::fs;
use std::path::{Path, PathBuf};

use astarte_lang::wording::counted;
use astarte_tangle::Format;

use crate::exercise::{Audience, Exercise, handout};
use crate::files;
use crate::grade::marks::Marks;
use crate::terminal::{self, Exit, say};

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
    /// Write handout/, for students, and gradescope.zip, which holds the hidden tests, here
    #[arg(long, value_name = "FOLDER", required_unless_present = "regenerate")]
    out: Option<PathBuf>,
    /// First write each test's expected_file from what the solution prints
    #[arg(long)]
    regenerate: bool,
    /// An astarte for x86-64 Linux, to go in the Gradescope package [default: this one, if it fits]
    #[arg(long, value_name = "PATH", requires = "out")]
    grader_binary: Option<PathBuf>,
}

pub fn run(args: Args) -> Exit {
    terminal::finish(assign(&args))
}

fn assign(args: &Args) -> Result<(), String> {
    if args.regenerate {
        regenerate(&args.exercise)?;
    }
    let Some(out) = &args.out else { return Ok(()) };

    let mut exercise = Exercise::load(&args.exercise)?;
    let handout = handout::of(&exercise.read_solution()?, Format::of_path(exercise.document().as_ref()))
        .map_err(|bad| {
            format!("{}:{}: {}", exercise.folder.join(exercise.document()).display(), bad.line, bad.message)
        })?;
    exercise.calibrate()?;
    check_handout(&exercise, &handout)?;
    warn_of_waivers(&exercise);

    let (folder, package) = (out.join("handout"), out.join("gradescope.zip"));
    let mut outputs = exercise.export(Audience::Students, &handout)?;
    outputs.iter_mut().for_each(|(path, _)| *path = folder.join(&path));
    let binary = binary::choose(args.grader_binary.as_deref())?;
    if let Some(binary) = &binary {
        let files = exercise.export(Audience::Gradescope, &handout)?;
        let zip =
            gradescope::package(&files, binary).map_err(|error| format!("cannot make the zip: {error}"))?;
        outputs.push((package.clone(), zip));
    }
    let sources: Vec<PathBuf> = exercise.sources().into_iter().chain(args.grader_binary.clone()).collect();
    files::write_all(&outputs, &sources)?;

    let public = exercise.tests.iter().filter(|test| !test.hidden).count();
    say(format!("Wrote {} for students, with {}.", folder.display(), counted(public, "public test")));
    if binary.is_some() {
        say(format!(
            "Wrote {} for Gradescope alone, with {}.",
            package.display(),
            counted(exercise.tests.len(), "test")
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

/// A handout must compile, and must leave something to do.
fn check_handout(exercise: &Exercise, handout: &[u8]) -> Result<(), String> {
    let work = exercise.compile_document(handout)?;
    if !work.compiles() {
        return Err(format!(
            "the handout does not compile. Its lines are numbered as they are after the cuts:\n{}\
             `Expect` a definition that is cut out, or leave a `%% STARTER:` line in its place.",
            work.messages()
        ));
    }
    let marks = Marks::earned_by(&work, exercise);
    let Some(score) = marks.score() else {
        return Err("the handout could not be graded: a test stalled, or met a bug in astarte".into());
    };
    if marks.are_full() {
        return Err("the handout earns full marks. Put what students must write between the comments \
                    `%% BEGIN SOLUTION` and `%% END SOLUTION`"
            .into());
    }
    let max_score = exercise.max_score();
    say(format!("The solution earns {max_score} / {max_score}, and the handout {score}."));
    for result in marks.results.iter().filter(|result| result.score().is_some_and(|score| score > 0.0)) {
        terminal::report_warning(format!("the handout already passes the test {:?}", result.test.name));
    }
    Ok(())
}

/// Hidden expression tests catch nothing if the public outputs are enough to have them waived.
fn warn_of_waivers(exercise: &Exercise) {
    let has = |hidden, of_output| {
        exercise.tests.iter().any(|it| it.hidden == hidden && it.is_of_output() == of_output)
    };
    if has(true, false) && has(false, true) && !has(true, true) {
        terminal::report_warning(
            "a program that only prints the public tests' answers earns full marks, since the hidden \
             expression tests are then waived. Hide a test of output too",
        );
    }
}
