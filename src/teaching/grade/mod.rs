//! `astarte grade`: marks and feedback for one student or a whole class.
//!
//! `intake` turns the paths into submissions, without unpacking a zip. `choice` picks each student's program, and
//! `grader` puts it to the tests in a `worker` process, so that a crash of ours is no student's zero. A `scorecard`
//! turns the verdicts into points, and an `assessment` adds what the instructor has typed in the `sheets`. `report`
//! writes all of that out.
//!
//! With `--out`, `folder` keeps the class in a `record`, which stores each grading beside a digest of the exercise.
//! So grading one student again runs nobody else's program. It counts what is `typed` in `adjustments.csv`, and holds
//! back from the `uploads` what has `doubts`. `marking` serves the folder's pages with fields to type in.

pub mod assessment;
mod authorship;
pub mod choice;
mod doubts;
mod folder;
pub mod grader;
pub mod inquiry;
pub mod intake;
pub mod marking;
mod news;
pub mod parallel;
mod prose;
pub mod record;
pub mod report;
pub mod scorecard;
pub mod sheets;
mod typed;
mod uploads;
pub mod worker;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use astarte_lang::wording::counted;

use crate::exercise::Exercise;
pub use crate::exercise::secrets::GRADEBOOK;
use crate::system::files;
use crate::system::terminal::{self, Exit, say};
use assessment::Assessment;
use authorship::Handout;
use folder::{Folder, Order, Written};
use grader::Grader;
use intake::{Intake, Submission};
use record::Record;
use scorecard::Status;

const EXAMPLES: &str = "\
Examples:
  astarte grade . week1.ast.md                      a student, in the handout's folder
  astarte grade week1 submissions.zip --out marks   the instructor
  astarte grade week1 --out marks --roster all.csv  that class again, with the files to upload";

/// Grade one submission, or a whole class
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder that holds exercise.toml
    exercise: PathBuf,
    /// Files, folders or zips: each one student's, or a class as a course site gives it
    #[arg(required_unless_present = "out", value_name = "SUBMISSION")]
    submissions: Vec<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Add to the class in this folder of marks, and write its reports. With no SUBMISSION, grade that class again
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Canvas's gradebook export or Moodle's grading worksheet, from which to make upload.csv and upload.zip
    #[arg(long, value_name = "FILE", requires = "out", conflicts_with = "public")]
    roster: Option<PathBuf>,
    /// Upload the marks that are in doubt too, as they stand
    #[arg(long, requires = "roster")]
    accept_doubts: bool,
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
    if one_student_each && args.submissions.len() != 1 {
        return Err("--format gradescope takes one submission".into());
    }
    if let Some(out) = &args.out
        && args.submissions.iter().any(|submission| files::same_file(submission, out))
    {
        return Err(format!("{} holds the work to grade; give --out a folder of its own", out.display()));
    }
    if let Some(out) = args.out.as_ref().filter(|out| args.submissions.is_empty() && !Record::is_in(out)) {
        return Err(format!("{} holds no class yet; name the work to grade", out.display()));
    }
    let mut exercise = Exercise::load(&args.exercise)?;
    choose_tests(&mut exercise, args)?;
    let intake = Intake { document: exercise.document(), one_student_each, reports: args.out.as_deref() };
    let mut submissions = Vec::new();
    for path in &args.submissions {
        submissions.extend(intake.find(path)?);
    }
    if !one_student_each {
        intake::check_for_repeats(&submissions, args.out.is_some())?;
    }
    exercise.calibrate()?;

    let handout = (!one_student_each).then(|| Handout::of(&exercise));
    let class = match &args.out {
        Some(folder) => grade_into(folder, &exercise, handout.as_ref(), submissions, args)?,
        None => parallel::on_every_core(
            "Grading",
            submissions,
            || Grader::new(&exercise),
            |grader, mut submission| {
                let work = submission.open(&exercise);
                work.iter().try_for_each(|opened| submission.check_is_one_student(opened, &exercise))?;
                let graded = choice::grade(grader, handout.as_ref(), &work, None);
                Ok(Assessment::new(&exercise, submission, graded))
            },
        )
        .into_iter()
        .collect::<Result<_, String>>()?,
    };
    let class = Vec::from_iter(&class);
    terminal::print(&match args.format {
        Format::Text if args.out.is_some() => report::table(&exercise, &class),
        Format::Text => report::text(&exercise, &class, &args.exercise),
        Format::Json => report::json(&exercise, &class),
        Format::Csv => report::gradebook(&exercise, &class),
        Format::Gradescope => {
            class.iter().map(|assessment| report::gradescope(&exercise, assessment)).collect()
        }
    })?;
    report_our_faults(&class);
    let doubted = class.iter().filter(|assessment| !assessment.doubts().is_empty()).count();
    if let Some(out) = args.out.as_ref().filter(|_| doubted > 0 && !one_student_each && !args.accept_doubts) {
        let [exercise, out] = [&args.exercise, out].map(|path| report::argument(path));
        say(format!(
            "To settle the {} in doubt or unmarked:\n  astarte mark {exercise} {out}",
            counted(doubted, "submission")
        ));
    }

    let falls_short = |assessment: &Assessment| {
        assessment.scorecard.status() == Status::NotGraded
            || (args.require_full_marks && !assessment.scorecard.lose_nothing())
    };
    Ok(if class.into_iter().any(falls_short) { Exit::Failed } else { Exit::Fine })
}

/// Gives the folder's whole class, or for Gradescope the one submission.
fn grade_into<'a>(
    path: &'a Path,
    exercise: &'a Exercise,
    handout: Option<&'a Handout>,
    submissions: Vec<Submission>,
    args: &Args,
) -> Result<Vec<Assessment<'a>>, String> {
    let roster = args.roster.as_deref().map(uploads::Site::read).transpose()?;
    let mut folder = Folder::open(path, exercise, handout)?;
    let stems = folder.add(submissions)?;
    let sources: Vec<PathBuf> =
        exercise.sources().into_iter().chain(args.submissions.iter().chain(&args.roster).cloned()).collect();
    let (again, accepts_doubts) = (stems.is_empty(), args.accept_doubts);
    let Written { register, news, .. } =
        folder.grade_and_write(&Order { again, site: roster.as_ref(), accepts_doubts, sources: &sources })?;
    news.tell(path);
    let rows =
        register.rows.into_iter().filter(|row| args.format != Format::Gradescope || row.stem == stems[0]);
    Ok(rows.map(|row| row.assessment).collect())
}

fn choose_tests(exercise: &mut Exercise, args: &Args) -> Result<(), String> {
    record::Flags { public_only: args.public, shows_hidden: args.show_hidden }.apply_to(exercise);
    if let Some(name) = &args.test {
        exercise.keep_only_test(name)?;
    }
    if exercise.tests.is_empty() {
        return Err("this exercise has no public tests".into());
    }
    Ok(())
}

fn report_our_faults(class: &[&Assessment]) {
    let results = class.iter().flat_map(|assessment| &assessment.scorecard.results);
    let troubles: BTreeSet<&String> =
        results.filter_map(|result| result.ruling.checker_trouble.as_ref()).collect();
    if let Some(trouble) = troubles.first() {
        terminal::report_warning(format!("the exercise's checker broke:\n{}", trouble.trim_end()));
    }
    let ungraded: Vec<&Assessment> = class
        .iter()
        .copied()
        .filter(|assessment| assessment.scorecard.status() == Status::NotGraded)
        .collect();
    if !ungraded.is_empty() {
        terminal::report_error(format!(
            "{} got no score, through no fault of the work:",
            counted(ungraded.len(), "submission")
        ));
    }
    for assessment in ungraded {
        say(format!("  {}: {}", report::who(assessment), assessment.notes().join(" ")));
    }
}
