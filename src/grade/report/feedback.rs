//! What a student reads.

use std::path::Path;

use astarte_lang::wording::{counted, printable, printable_line};

use super::{fraction, scope, who};
use crate::exercise::{self, Exercise};
use crate::grade::marks::{self, Mark, Marked, Status, TestResult};
use crate::terminal::shell_word;

/// How many tests that end alike are explained. One mistake tends to fail them all.
const EXPLAINED_ALIKE: usize = 2;

pub const WAIVED: &str = "Your whole program works, so it earns the points for testing its parts.";

/// The start of the command that runs one test again.
pub struct Rerun {
    place: &'static str,
    command: String,
}

impl Rerun {
    /// For whoever has just typed these paths.
    pub fn as_typed(exercise: &Path, submission: &Path) -> Self {
        let [exercise, submission] = [exercise, submission].map(|path| {
            let path = path.to_string_lossy();
            shell_word(&if path.starts_with('-') { format!("./{path}") } else { path.into() })
        });
        Self { place: "", command: format!("astarte grade {exercise} {submission}") }
    }

    /// For a student who reads this elsewhere. A file graded alone cannot import its neighbours.
    pub fn in_handout(exercise: &Exercise, marked: &Marked) -> Self {
        let has_company = marked.file.as_ref().is_some_and(|file| file.has_company);
        let submission = if has_company { "." } else { exercise.document() };
        Self { place: ", in the handout's folder", ..Self::as_typed(Path::new("."), Path::new(submission)) }
    }
}

pub fn feedback(exercise: &Exercise, marked: &Marked, rerun: &Rerun) -> String {
    let marks = &marked.marks;
    let mut text = format!("{}: {}\n", printable_line(exercise.title()), who(marked));
    text += &format!("Score: {}{}\n", fraction(marks.score(), marks.max_score()), scope(exercise));
    text += &preamble(marked);
    if marks.status() == Status::Graded && !marks.does_not_compile() {
        text += &format!("\n{}{}", overview(&marks.results), explanations(&marks.results, rerun));
    }
    printable(&text)
}

/// What comes before any test: which file was graded, and what the compiler made of it.
pub fn preamble(marked: &Marked) -> String {
    let Marked { submission, file, marks } = marked;
    let mut text = String::new();
    if let Some(file) = file {
        let late = if submission.late { " (late)" } else { "" };
        text += &format!("File: {}{late}\n", printable_line(&file.own_name.to_string_lossy()));
    }
    text.extend(submission.notes.iter().map(|note| format!("Note: {}\n", printable_line(note))));
    let message = marks.message.trim_end();
    text + &match marks.status() {
        Status::NotGraded => {
            "\nThe grader could not finish. This is not a mark: tell your instructor.\n".into()
        }
        Status::Unreadable => format!("\nThere is no program to grade. {}\n", printable_line(message)),
        Status::Graded if marks.does_not_compile() => {
            format!("\nYour program does not compile, so no test was run.\n\n{message}\n")
        }
        Status::Graded if message.is_empty() || marks.are_full() => String::new(),
        Status::Graded => format!("\nThe compiler warns:\n\n{message}\n"),
    }
}

/// Why a public test did not pass, and what to do next. Of a hidden one, nothing.
pub fn advice(result: &TestResult, rerun: &Rerun) -> Option<String> {
    if result.test.hidden || result.explanation.is_empty() {
        return None;
    }
    let hint = result.test.hint.as_ref().map(|hint| format!("Hint: {}\n", hint.trim_end()));
    let name = &result.test.name;
    Some(format!(
        "{}{}To run it again{}:\n  {} --test{}{}\n",
        result.explanation,
        hint.unwrap_or_default(),
        rerun.place,
        rerun.command,
        if name.starts_with('-') { '=' } else { ' ' },
        shell_word(name)
    ))
}

fn overview(results: &[TestResult]) -> String {
    let line = |verdict: String, score: String, name: &str| format!("  {verdict:<14}{score:>10}  {name}\n");
    let (hidden, public): (Vec<_>, Vec<_>) = results.iter().partition(|result| result.test.hidden);
    let mut text = String::new();
    for result in &public {
        text += &line(result.mark.words(), fraction(result.score(), result.test.points), &result.test.name);
    }
    if !hidden.is_empty() {
        let passed = hidden.iter().filter(|result| result.earns_points()).count();
        let max_score = exercise::total(hidden.iter().map(|result| result.test.points));
        let score = fraction(marks::score(hidden.iter().copied()), max_score);
        text += &line(format!("{passed} passed"), score, &counted(hidden.len(), "hidden test"));
    }
    if public.iter().any(|result| result.mark == Mark::Waived) {
        text += &format!("\n{WAIVED}\n");
    }
    text
}

fn explanations(results: &[TestResult], rerun: &Rerun) -> String {
    let mut text = String::new();
    let mut endings = Vec::new();
    let mut unexplained = 0;
    for result in results {
        let Some(advice) = advice(result, rerun) else { continue };
        let ending = (result.test.is_of_output(), result.mark);
        if endings.iter().filter(|earlier| **earlier == ending).count() < EXPLAINED_ALIKE {
            text += &format!("\n--- {}: {}\n{advice}", result.test.name, result.mark.words());
            endings.push(ending);
        } else {
            unexplained += 1;
        }
    }
    if unexplained > 0 {
        text += &format!(
            "\n{} ended as those above did. To see one, name it with --test.\n",
            counted(unexplained, "more test")
        );
    }
    text
}
