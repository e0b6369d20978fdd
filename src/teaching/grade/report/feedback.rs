//! What a student reads.

use std::path::Path;

use astarte_kit::judge::Verdict;
use astarte_lang::wording::{counted, printable, printable_line};

use super::{fraction, scope, who};
use crate::exercise::{self, Exercise};
use crate::system::terminal::shell_word;
use crate::teaching::grade::assessment::Assessment;
use crate::teaching::grade::scorecard::{self, Standing, Status, TestResult};

/// How many tests that end alike are explained. One mistake tends to fail them all.
const EXPLAINED_ALIKE: usize = 2;

pub const WAIVED: &str = "Your whole program works, so it earns the points for testing its parts.";
const WAIVED_SO_FAR: &str = "Your program passes the public tests of its output, so tests of its parts are waived here.\n\
                             They stay waived only if it passes the hidden ones too, should there be any.";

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
    pub fn in_handout(exercise: &Exercise, assessment: &Assessment) -> Self {
        let has_company = assessment.file.as_ref().is_some_and(|file| file.has_company);
        let submission = if has_company { "." } else { exercise.document() };
        Self { place: ", in the handout's folder", ..Self::as_typed(Path::new("."), Path::new(submission)) }
    }
}

/// Whose work it is, its score, and what a person or the deadline has changed.
pub fn heading(exercise: &Exercise, assessment: &Assessment) -> String {
    let score = fraction(assessment.scorecard.score(), assessment.scorecard.max_score());
    let mut text = format!("{}: {}\n", printable_line(exercise.title()), who(assessment));
    text += &format!("Score: {score}{}\n", scope(exercise));
    text.extend(assessment.changes().into_iter().map(|line| line + "\n"));
    text
}

pub fn feedback(exercise: &Exercise, assessment: &Assessment, rerun: &Rerun) -> String {
    let (scorecard, mut text) = (&assessment.scorecard, heading(exercise, assessment));
    text += &preamble(assessment, !scorecard.are_full());
    // A program with a mistake may still have been put to the tests of its sound definitions.
    let has_run = |result: &TestResult| result.standing != Standing::Judged(Verdict::CompileError);
    if scorecard.status() == Status::Graded
        && (!scorecard.does_not_compile() || scorecard.results.iter().any(has_run))
    {
        text += &format!(
            "\n{}{}",
            overview(exercise, &scorecard.results),
            explanations(exercise, &scorecard.results, rerun)
        );
    }
    printable(&text)
}

/// What comes before any test: which file was graded, and what the compiler made of it.
pub fn preamble(assessment: &Assessment, has_warnings: bool) -> String {
    let Assessment { late, file, scorecard, file_notes, .. } = assessment;
    let mut text = String::new();
    if let Some(file) = file {
        let late = if *late { " (late)" } else { "" };
        text += &format!("File: {}{late}\n", printable_line(&file.own_name.to_string_lossy()));
    }
    text.extend(file_notes.iter().map(|note| format!("Note: {}\n", printable_line(note))));
    let message = scorecard.message.trim_end();
    text + &match scorecard.status() {
        Status::NotGraded => {
            "\nThe grader could not finish. This is not a mark: tell your instructor.\n".into()
        }
        Status::Unreadable => format!("\nThere is no program to grade. {}\n", printable_line(message)),
        Status::Graded if scorecard.does_not_compile() => {
            let outcome = if scorecard.results.iter().any(|it| it.test.is_of_expression()) {
                "a test was run only if it needs nothing that a mistake spoils"
            } else {
                "no test was run"
            };
            format!("\nYour program does not compile, so {outcome}.\n\n{message}\n")
        }
        Status::Graded if message.is_empty() || !has_warnings => String::new(),
        Status::Graded => format!("\nThe compiler warns:\n\n{message}\n"),
    }
}

/// Whether students may know no more of a test than its points.
pub fn is_secret(exercise: &Exercise, result: &TestResult) -> bool {
    result.test.hidden && !exercise.shows_hidden
}

/// Why a test was not passed, and what to do next. Of a secret one, nothing.
pub fn advice(exercise: &Exercise, result: &TestResult, rerun: &Rerun) -> Option<String> {
    if is_secret(exercise, result) || result.ruling.explanation.is_empty() {
        return None;
    }
    let hint = result.test.hint.as_ref().map(|hint| format!("Hint: {}\n", hint.trim_end()));
    let name = &result.test.name;
    let joint = if name.starts_with('-') { '=' } else { ' ' };
    let again =
        format!("To run it again{}:\n  {} --test{joint}{}\n", rerun.place, rerun.command, shell_word(name));
    // The handout has no hidden test to run.
    let again = if result.test.hidden { "" } else { &again };
    Some(format!("{}{}{again}", result.ruling.explanation, hint.unwrap_or_default()))
}

fn overview(exercise: &Exercise, results: &[TestResult]) -> String {
    let line = |verdict: String, score: String, name: &str| format!("  {verdict:<14}{score:>10}  {name}\n");
    let (hidden, public): (Vec<_>, Vec<_>) = results.iter().partition(|result| is_secret(exercise, result));
    let mut text = String::new();
    for result in &public {
        text += &line(result.words(), fraction(result.score(), result.test.points), &result.test.name);
    }
    if !hidden.is_empty() {
        let passed = hidden.iter().filter(|result| result.earns_points()).count();
        let max_score = exercise::total(hidden.iter().map(|result| result.test.points));
        let score = fraction(scorecard::score(hidden.iter().copied()), max_score);
        text += &line(format!("{passed} passed"), score, &counted(hidden.len(), "hidden test"));
    }
    if public.iter().any(|result| result.standing == Standing::Waived) {
        text += &format!("\n{}\n", if exercise.public_only { WAIVED_SO_FAR } else { WAIVED });
    }
    if results.iter().any(|result| result.standing == Standing::Waiting) {
        text +=
            "\nYour instructor has yet to mark some of this by hand. Until then, that part counts as 0.\n";
    }
    text
}

fn explanations(exercise: &Exercise, results: &[TestResult], rerun: &Rerun) -> String {
    let mut text = String::new();
    let mut endings = Vec::new();
    let mut unexplained = 0;
    for result in results.iter().filter(|result| result.standing != Standing::Waived) {
        let Some(advice) = advice(exercise, result, rerun) else { continue };
        let ending = (result.test.is_of_output(), result.standing);
        if endings.iter().filter(|earlier| **earlier == ending).count() < EXPLAINED_ALIKE {
            text += &format!("\n--- {}: {}\n{advice}", result.test.name, result.words());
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
