//! `astarte grade`: marks and feedback for one student or a whole class.

mod authorship;
mod class;
pub mod grader;
pub mod intake;
pub mod marks;
mod report;
pub mod worker;
#[allow(dead_code, unused_imports, reason = "the command does not call it yet")]
mod sheets;

use std::collections::BTreeSet;
use std::path::PathBuf;

use astarte_lang::wording::counted;

use crate::exercise::Exercise;
use crate::files;
use crate::terminal::{self, Exit, say};
use authorship::Handout;
use grader::GradedFile;
use intake::Intake;
use marks::{Marked, Status};

/// The file by which a folder of marks is known.
pub const GRADEBOOK: &str = "gradebook.csv";

const EXAMPLES: &str = "\
Examples:
  astarte grade . week1.ast.md                      a student, in the handout's folder
  astarte grade week1 submissions.zip --out marks   the instructor";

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
    /// Name and explain the hidden tests too, in what students read
    #[arg(long)]
    show_hidden: bool,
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

pub fn run(args: Args) -> Exit {
    terminal::finish(grade(&args))
}

fn grade(args: &Args) -> Result<Exit, String> {
    let one_student_each = args.format == Format::Gradescope;
    if one_student_each && args.submissions.len() > 1 {
        return Err("--format gradescope takes one submission".into());
    }
    if let Some(out) = &args.out
        && args.submissions.iter().any(|submission| files::same_file(submission, out))
    {
        return Err(format!("{} holds the work to grade; give --out a folder of its own", out.display()));
    }
    let mut exercise = Exercise::load(&args.exercise)?;
    choose_tests(&mut exercise, args)?;
    let intake = Intake { document: exercise.document(), one_student_each, reports: args.out.as_deref() };
    let mut submissions = Vec::new();
    for path in &args.submissions {
        submissions.extend(intake.find(path)?);
    }
    exercise.calibrate()?;

    let handout = (!one_student_each).then(|| Handout::of(&exercise));
    let class = class::grade(&exercise, handout.as_ref(), submissions, |grader, mut submission| {
        let graded = grader.grade(&submission.open(&exercise), None);
        Marked::new(&exercise, submission, graded)
    });
    let printed = match args.format {
        Format::Text if args.out.is_some() => report::table(&exercise, &class),
        Format::Text => report::text(&exercise, &class, &args.exercise),
        Format::Json => report::json(&exercise, &class),
        Format::Csv => report::gradebook(&exercise, &class),
        Format::Gradescope => class.iter().map(|marked| report::gradescope(&exercise, marked)).collect(),
    };
    terminal::print(&printed)?;
    if let Some(folder) = &args.out {
        report::write_folder(folder, &exercise, &class, &args.submissions)?;
        say(format!("Wrote gradebook.csv, summary.html and feedback in {}", folder.display()));
    }
    report_our_faults(&class);
    if !one_student_each {
        warn_of_classes_taken_for_one(&class);
    }

    let falls_short = |marked: &Marked| {
        marked.marks.status() == Status::NotGraded
            || (args.require_full_marks && !marked.marks.lose_nothing())
    };
    Ok(if class.iter().any(falls_short) { Exit::Failed } else { Exit::Fine })
}

fn choose_tests(exercise: &mut Exercise, args: &Args) -> Result<(), String> {
    if args.public {
        exercise.drop_hidden_tests();
    }
    exercise.shows_hidden = args.show_hidden;
    if let Some(name) = &args.test {
        exercise.keep_only_test(name)?;
    }
    if exercise.tests.is_empty() {
        return Err("this exercise has no public tests".into());
    }
    Ok(())
}

/// Among files that came by e-mail, one nearly always keeps the handout's name.
fn warn_of_classes_taken_for_one(class: &[Marked]) {
    for Marked { argument, file, .. } in class {
        if let (Some(argument), Some(GradedFile { shown, rivals: rivals @ 2.., .. })) = (argument, file) {
            terminal::report_warning(format!(
                "{} was graded as one student's work, and {rivals} other programs in it were not run. \
                 If it is a class, name {shown} after its student",
                argument.display()
            ));
        }
    }
}

fn report_our_faults(class: &[Marked]) {
    let results = class.iter().flat_map(|marked| &marked.marks.results);
    let troubles: BTreeSet<&String> =
        results.filter_map(|result| result.ruling.checker_trouble.as_ref()).collect();
    if let Some(trouble) = troubles.first() {
        terminal::report_warning(format!("the exercise's checker broke:\n{}", trouble.trim_end()));
    }
    let ungraded: Vec<&Marked> =
        class.iter().filter(|marked| marked.marks.status() == Status::NotGraded).collect();
    if !ungraded.is_empty() {
        terminal::report_error(format!(
            "{} got no score, through no fault of the work:",
            counted(ungraded.len(), "submission")
        ));
    }
    for marked in ungraded {
        say(format!("  {}: {}", report::who(marked), marked.notes().join(" ")));
    }
}
