//! Marks, written out.
//!
//! Whatever a student may see is made by `feedback` and `gradescope`, which show no more of a hidden
//! test than its points. The other reports are the instructor's.

mod data;
mod feedback;
mod folder;
mod gradescope;
mod summary;

use std::path::Path;

use astarte_lang::wording::{counted, printable_line};

pub use data::{gradebook, json};
use feedback::Rerun;
pub use folder::write_folder;
pub use gradescope::gradescope;

use super::marks::{Mark, Marked, Status};
use crate::exercise::Exercise;

/// Each student's feedback, and after a class's, its table.
pub fn text(exercise: &Exercise, class: &[Marked], exercise_argument: &Path) -> String {
    let feedback = |marked: &Marked| {
        let rerun = match &marked.argument {
            Some(submission) => Rerun::as_typed(exercise_argument, submission),
            None => Rerun::in_handout(exercise, marked),
        };
        feedback::feedback(exercise, marked, &rerun)
    };
    let mut parts: Vec<String> = class.iter().map(feedback).collect();
    if class.len() > 1 {
        parts.push(table(exercise, class));
    }
    parts.join(&format!("\n{}\n\n", "=".repeat(72)))
}

/// A line for each student.
pub fn table(exercise: &Exercise, class: &[Marked]) -> String {
    const WIDEST_NAME: usize = 40;
    let names: Vec<String> = class.iter().map(who).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
    let full = class.iter().filter(|marked| marked.marks.are_full()).count();
    let mut table = format!(
        "{}: {}, {full} with full marks{}\n\n",
        printable_line(exercise.title()),
        counted(class.len(), "submission"),
        scope(exercise)
    );
    for (name, marked) in names.iter().zip(class) {
        let score = fraction(marked.marks.score(), marked.marks.max_score());
        let file = marked.file.as_ref().map(|file| printable_line(&file.shown));
        let remarks: Vec<String> =
            file.into_iter().chain(flags(marked).map(|flag| format!("[{flag}]"))).collect();
        table += &format!("{name:width$}  {score:>11}  {}\n", remarks.join(" "));
    }
    table
}

/// A student's name, and id if there is one.
pub fn who(marked: &Marked) -> String {
    let student = &marked.student;
    printable_line(
        &student.id.as_ref().map_or_else(|| student.name.clone(), |id| format!("{} ({id})", student.name)),
    )
}

/// What sets a row apart, a word or two each.
fn flags(marked: &Marked) -> impl Iterator<Item = &'static str> {
    let status = match marked.marks.status() {
        Status::Graded if marked.marks.does_not_compile() => Some("does not compile"),
        Status::Graded => (!marked.notes().is_empty()).then_some("see notes"),
        Status::Unreadable => Some("unreadable"),
        Status::NotGraded => Some("not graded"),
    };
    let waiting = marked.marks.has(Mark::Waiting).then_some("to mark by hand");
    marked.late.then_some("late").into_iter().chain(status).chain(waiting)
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
