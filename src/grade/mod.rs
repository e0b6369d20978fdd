//! `astarte grade`: marks and feedback for one student or a whole class.

mod class;
mod intake;
pub mod marks;
mod report;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use astarte_lang::judge::{counted, printable};

use crate::exercise::Exercise;
use crate::terminal::{Exit, say};
use intake::Intake;
use marks::{Marked, Status};

const EXAMPLES: &str = "\
Examples:
  astarte grade . nqueens.ast.html                             a student, in the handout's folder
  astarte grade examples/nqueens submissions.zip --out marks   the instructor";

/// Grade one submission, or a whole class
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder that holds exercise.toml
    exercise: PathBuf,
    /// Files, folders or zips: each one student's, or a class as Canvas, Moodle or Gradescope gives it
    #[arg(required = true, value_name = "SUBMISSION")]
    submissions: Vec<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write gradebook.csv, summary.html and each student's feedback here
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Run only the public tests
    #[arg(long)]
    public: bool,
    /// Run only the test with this name
    #[arg(long, value_name = "NAME", conflicts_with = "out")]
    test: Option<String>,
    /// Exit with status 1 unless every submission earns full marks
    #[arg(long)]
    require_full_marks: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Feedback as students may see it, and for a class a table of scores
    Text,
    /// Everything, hidden tests too
    Json,
    /// The gradebook
    Csv,
    /// Gradescope's results.json, for one submission
    Gradescope,
}

pub fn run(args: Args) -> ExitCode {
    grade(&args)
        .unwrap_or_else(|error| {
            say(format!("error: {}", printable(error.trim_end())));
            Exit::BadInput
        })
        .into()
}

fn grade(args: &Args) -> Result<Exit, String> {
    if args.format == Format::Gradescope && args.submissions.len() > 1 {
        return Err("--format gradescope takes one submission".into());
    }
    let mut exercise = Exercise::load(&args.exercise)?;
    choose_tests(&mut exercise, args)?;
    let intake = Intake {
        document: exercise.document(),
        one_student_each: args.format == Format::Gradescope,
        reports: args.out.as_deref(),
    };
    let mut submissions = Vec::new();
    for path in &args.submissions {
        submissions.extend(intake.find(path)?);
    }
    exercise.calibrate()?;

    let class = class::grade(&exercise, submissions);
    let printed = match args.format {
        Format::Text if args.out.is_some() => report::table(&exercise, &class),
        Format::Text => report::text(&exercise, &class, &args.exercise),
        Format::Json => report::json(&exercise, &class),
        Format::Csv => report::gradebook(&exercise, &class),
        Format::Gradescope => class.iter().map(|marked| report::gradescope(&exercise, marked)).collect(),
    };
    match io::stdout().write_all(printed.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            return Err(format!("cannot print: {error}"));
        }
        _ => {}
    }
    if let Some(folder) = &args.out {
        report::write_folder(folder, &exercise, &class, &args.submissions)?;
        say(format!("Wrote gradebook.csv, summary.html and feedback in {}", folder.display()));
    }
    report_our_faults(&class);

    let falls_short = |marked: &Marked| {
        marked.marks.status() == Status::NotGraded || (args.require_full_marks && !marked.marks.are_full())
    };
    Ok(if class.iter().any(falls_short) { Exit::Failed } else { Exit::Fine })
}

fn choose_tests(exercise: &mut Exercise, args: &Args) -> Result<(), String> {
    if args.public {
        exercise.drop_hidden_tests();
    }
    if let Some(name) = &args.test {
        exercise.keep_only_test(name)?;
    }
    if exercise.tests.is_empty() {
        return Err("this exercise has no public tests".into());
    }
    Ok(())
}

fn report_our_faults(class: &[Marked]) {
    let results = class.iter().flat_map(|marked| &marked.marks.results);
    let troubles: BTreeSet<&String> = results.filter_map(|result| result.checker_trouble.as_ref()).collect();
    if let Some(trouble) = troubles.first() {
        say(format!("warning: the exercise's checker broke. No mark depends on it.\n{}", trouble.trim_end()));
    }
    let ungraded: Vec<&Marked> =
        class.iter().filter(|marked| marked.marks.status() == Status::NotGraded).collect();
    if !ungraded.is_empty() {
        say(format!(
            "error: {} got no score, through no fault of the work:",
            counted(ungraded.len(), "submission")
        ));
    }
    for marked in ungraded {
        say(format!("  {}", printable(&format!("{}: {}", report::who(marked), marked.notes().join(" ")))));
    }
}
