//! Scores, written out.
//!
//! Whatever a student may see is made by `feedback` and `gradescope`, which show no more of a hidden
//! test than its points. The other reports are the instructor's.

mod data;
mod feedback;
mod fields;
mod gradescope;
mod question;
mod register;
mod review;
mod student;
mod summary;

use std::path::Path;
use std::sync::LazyLock;

use astarte_kit::judge::Verdict;
use astarte_lang::wording::{counted, printable, printable_line};
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

pub use data::{gradebook, json};
use feedback::Rerun;
pub use feedback::{argument, heading};
pub use gradescope::gradescope;
pub use register::{Register, Row, paths_of, urgency};
pub use review::Review;

use super::assessment::Assessment;
use super::scorecard::{Standing, Status, TestResult};
use crate::exercise::{Exercise, secrets};
use crate::web;

/// Each student's feedback, and after a class's, its table.
pub fn text(exercise: &Exercise, class: &[&Assessment], exercise_argument: &Path) -> String {
    let feedback = |assessment: &&Assessment| {
        let rerun = match &assessment.argument {
            Some(submission) => Rerun::as_typed(exercise_argument, submission),
            None => Rerun::in_handout(exercise, assessment),
        };
        feedback::feedback(exercise, assessment, &rerun)
    };
    let mut parts: Vec<String> = class.iter().map(feedback).collect();
    if class.len() > 1 {
        parts.push(table(exercise, class));
    }
    parts.join(&format!("\n{}\n\n", "=".repeat(72)))
}

/// For a student who reads it away from the instructor's files.
pub fn feedback_for_handout(exercise: &Exercise, assessment: &Assessment) -> String {
    feedback::feedback(exercise, assessment, &Rerun::in_handout(exercise, assessment))
}

/// A line for each student.
pub fn table(exercise: &Exercise, class: &[&Assessment]) -> String {
    const WIDEST_NAME: usize = 40;
    let names: Vec<String> = class.iter().copied().map(who).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
    let full = class.iter().filter(|assessment| assessment.scorecard.are_full()).count();
    let mut table = format!(
        "{}: {}, {full} with full marks{}\n\n",
        printable_line(exercise.title()),
        counted(class.len(), "submission"),
        scope(exercise)
    );
    for (name, assessment) in names.iter().zip(class) {
        let score = fraction(assessment.scorecard.score(), assessment.scorecard.max_score());
        let file = assessment.file.as_ref().map(|file| printable_line(&file.shown));
        let remarks: Vec<String> =
            file.into_iter().chain(flags(assessment).map(|flag| format!("[{flag}]"))).collect();
        table += &format!("{name:width$}  {score:>11}  {}\n", remarks.join(" "));
    }
    table
}

/// A student's name, and id if there is one.
pub fn who(assessment: &Assessment) -> String {
    printable_line(&assessment.student.to_string())
}

/// What sets a row apart, a word or two each.
fn flags(assessment: &Assessment) -> impl Iterator<Item = &'static str> {
    let waiting = assessment.scorecard.has(Standing::Waiting).then_some("to mark by hand");
    let status = match assessment.scorecard.status() {
        Status::Graded if assessment.scorecard.does_not_compile() => Some("does not compile"),
        Status::Graded if is_in_doubt(assessment) => Some("in doubt"),
        Status::Graded => (!assessment.notes().is_empty()).then_some("see notes"),
        Status::Unreadable => Some("unreadable"),
        Status::NotGraded => Some("not graded"),
    };
    assessment
        .late
        .then_some("late")
        .into_iter()
        .chain(status)
        .chain(waiting)
        .chain((assessment.is_settled && assessment.scorecard.adjustment == 0.0).then_some("seen"))
        .chain((assessment.scorecard.adjustment != 0.0).then_some("adjusted"))
}

/// A manual test that waits is a doubt too, but the reports show that by its question.
fn is_in_doubt(assessment: &Assessment) -> bool {
    !assessment.is_settled && !assessment.doubts_that_can_be_settled().is_empty()
}

fn flag_labels(assessment: &Assessment) -> Markup {
    html! { @for flag in flags(assessment) { " " span.flag { (flag) } } }
}

/// The class that colours a test's standing.
fn style(result: &TestResult) -> &'static str {
    match result.standing {
        _ if result.earns_points() => "good",
        Standing::Judged(Verdict::NotGraded) | Standing::Waiting | Standing::Unreadable | Standing::Given => {
            "faint"
        }
        _ => "bad",
    }
}

/// The page that is served while the class cannot be graded.
pub fn trouble(why: &str) -> String {
    let body = html! { h1 { "The class cannot be graded" } pre #why { (printable(why)) } p { "Mend that, and reload this page." } };
    frame("Marks", false, body)
}

/// A whole page for the instructor, which can load nothing. It runs no script but that of its fields, if it has any.
fn frame(title: &str, has_fields: bool, body: Markup) -> String {
    static SCRIPT: LazyLock<(String, String)> = LazyLock::new(|| {
        let script = web::script(&["reports/marking.js"]);
        let hash = BASE64_STANDARD.encode(Sha256::digest(&script));
        (script, format!("; connect-src 'self'; script-src 'sha256-{hash}'"))
    });
    let (script, allowance) = if has_fields { (&*SCRIPT.0, &*SCRIPT.1) } else { ("", "") };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content={ "default-src 'none'; style-src 'unsafe-inline'" (allowance) };
            (PreEscaped(secrets::TAG))
            title { (printable(title)) }
            style { (PreEscaped(web::file("reports/pages.css"))) }
            (body)
            @if has_fields { script { (PreEscaped(script)) } }
        }
    };
    page.into_string()
}

/// Follows a score that is not the whole story.
fn scope(exercise: &Exercise) -> &'static str {
    if exercise.single_test {
        " on this one test"
    } else if exercise.public_only {
        " on the public tests"
    } else {
        ""
    }
}

fn fraction(score: Option<f64>, max_score: f64) -> String {
    score.map_or_else(|| format!("- / {max_score}"), |score| format!("{score} / {max_score}"))
}
