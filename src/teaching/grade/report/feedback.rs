//! What a student reads.

use std::path::Path;

use astarte_kit::judge::Verdict;
use astarte_lang::wording::{counted, printable, printable_line};

use super::{fraction, scope, who};
use crate::exercise::{self, Exercise};
use crate::system::terminal::shell_word;
use crate::teaching::grade::assessment::Assessment;
use crate::teaching::grade::inquiry::{FaultyTask, Findings};
use crate::teaching::grade::scorecard::{self, Scorecard, Standing, Status, TestResult};

/// How many tests that end alike are explained. One mistake tends to fail them all.
const EXPLAINED_ALIKE: usize = 2;

pub const WAIVED: &str = "Your whole program works, so it earns the points for testing its parts.";
const WAIVED_SO_FAR: &str = "Your program passes the public tests of its output, so tests of its parts are waived here.\n\
                             They stay waived only if it passes the hidden ones too, should there be any.";

/// How a student can run a public test again.
pub enum Rerun {
    /// By this command, to which `--test` can be added.
    Typed(String),
    /// In the handout, where the submission has this name. Whoever reads this may have only a browser.
    InHandout(String),
}

impl Rerun {
    /// For whoever has just typed these paths.
    pub fn as_typed(exercise: &Path, submission: &Path) -> Self {
        Self::Typed(format!("astarte grade {} {}", argument(exercise), argument(submission)))
    }

    /// For a student who reads this elsewhere. A file graded alone cannot import its neighbours.
    pub fn in_handout(exercise: &Exercise, assessment: &Assessment) -> Self {
        let has_company = assessment.file.as_ref().is_some_and(|file| file.has_company);
        Self::InHandout(argument(Path::new(if has_company { "." } else { exercise.document() })))
    }
}

/// A path as it must be typed in a command.
pub fn argument(path: &Path) -> String {
    let path = path.to_string_lossy();
    shell_word(&if path.starts_with('-') { format!("./{path}") } else { path.into() })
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
    text += &files(assessment);
    text.extend(findings(exercise, scorecard).map(|findings| format!("\n{findings}\n")));
    text += &compiled(scorecard, !scorecard.are_full());
    // A program with a mistake may still have been put to the tests of its sound definitions.
    let has_run = |result: &TestResult| result.standing != Standing::Judged(Verdict::CompileError);
    if scorecard.status() == Status::Graded
        && (!scorecard.does_not_compile() || scorecard.results.iter().any(has_run))
    {
        text += &format!(
            "\n{}{}",
            overview(exercise, &scorecard.results),
            explanations(exercise, scorecard, rerun)
        );
    }
    printable(&text)
}

/// What looking into the program has found. The hidden tests have had a say in it, though it shows none of them.
pub fn findings(exercise: &Exercise, scorecard: &Scorecard) -> Option<String> {
    let Findings { slips, faulty_task, slow, .. } = &scorecard.findings;
    let mut paragraphs = Vec::new();
    if let Some(mended) = scorecard.mended_score() {
        let list = String::from_iter(
            slips.iter().map(|it| format!("  line {}: {}\n", it.line, printable_line(&it.edit))),
        );
        let cost = match scorecard.slip_cost {
            Some(cost) if scorecard.won_back() > 0.0 => {
                format!("\nYour score counts that, less {cost} for each slip.")
            }
            _ => String::new(),
        };
        let (count, earned) = (counted(slips.len(), "slip"), fraction(Some(mended), scorecard.max_score()));
        paragraphs.push(format!("Your program has {count}:\n{list}Mended so, it earns {earned}.{cost}"));
    }
    paragraphs.extend(faulty_task.as_ref().map(|FaultyTask { name, is_only, .. }| match is_only {
        true if slips.is_empty() => {
            format!("Only {name} needs more work: with a right one in its place, you lose nothing.")
        }
        true => format!(
            "Besides that, only {name} needs more work: with a right one in its place, you lose nothing."
        ),
        false => format!("The main mistake is in {name}."),
    }));
    if let Some(result) = slow.as_ref().and_then(|slow| scorecard.results.get(slow.test)) {
        let test = if is_secret(exercise, result) {
            "a hidden test".into()
        } else {
            format!("{:?}", result.test.name)
        };
        paragraphs.push(format!(
            "Your program gives the right answer in {test}, but takes more steps than are allowed.\n\
             Let the search fail sooner, or do less work at each choice."
        ));
    }
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))
}

/// Which file was graded.
pub fn files(Assessment { late, file, file_notes, .. }: &Assessment) -> String {
    let mut text = String::new();
    if let Some(file) = file {
        let late = if *late { " (late)" } else { "" };
        text += &format!("File: {}{late}\n", printable_line(&file.own_name.to_string_lossy()));
    }
    text.extend(file_notes.iter().map(|note| format!("Note: {}\n", printable_line(note))));
    text
}

/// What the compiler made of the program, or why it never saw one.
pub fn compiled(scorecard: &Scorecard, has_warnings: bool) -> String {
    let message = scorecard.message.trim_end();
    match scorecard.status() {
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

/// Why a test was not passed, and its hint. Of a secret one, nothing.
pub fn advice(exercise: &Exercise, result: &TestResult) -> Option<String> {
    let is_shown = !is_secret(exercise, result) && !result.ruling.explanation.is_empty();
    is_shown.then(|| format!("{}{}", result.ruling.explanation, hint(result).unwrap_or_default()))
}

/// The hint of a test that was run and lost. It is written for students, so a hidden test's is no secret.
pub fn hint(result: &TestResult) -> Option<String> {
    let is_lost = matches!(result.standing, Standing::Judged(_))
        && result.score() == Some(0.0)
        && !result.earns_points();
    Some(format!("Hint: {}\n", result.test.hint.as_ref().filter(|_| is_lost)?.trim_end()))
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

fn explanations(exercise: &Exercise, scorecard: &Scorecard, rerun: &Rerun) -> String {
    let results = &scorecard.results;
    let (mut text, mut endings, mut unexplained) = (String::new(), Vec::new(), 0);
    for result in results.iter().filter(|result| result.standing != Standing::Waived) {
        let Some(advice) = advice(exercise, result) else { continue };
        let (name, ending) = (&result.test.name, (result.test.is_of_output(), result.standing));
        if endings.iter().filter(|earlier| **earlier == ending).count() == EXPLAINED_ALIKE {
            unexplained += 1;
            continue;
        }
        endings.push(ending);
        text += &format!("\n--- {name}: {}\n{advice}", result.words());
        // The handout has no hidden test to run.
        if let (Rerun::Typed(command), false) = (rerun, result.test.hidden) {
            let joint = if name.starts_with('-') { '=' } else { ' ' };
            text += &format!("To run it again:\n  {command} --test{joint}{}\n", shell_word(name));
        }
    }
    if unexplained > 0 {
        let how = if matches!(rerun, Rerun::Typed(_)) { " To see one, name it with --test." } else { "" };
        text += &format!("\n{} ended as those above did.{how}\n", counted(unexplained, "more test"));
    }
    let mut hints = Vec::new();
    for hint in results.iter().filter(|result| is_secret(exercise, result)).filter_map(hint) {
        hints.extend(Some(hint).filter(|hint| !hints.contains(hint) && !text.contains(hint)));
    }
    // If slips explain all that is lost, a hint would send the student after a mistake that is not there.
    if !hints.is_empty() && !scorecard.has_only_slips() {
        text += &format!("\n--- hidden tests that were not passed\n{}", hints.concat());
    }
    if let (Rerun::InHandout(file), false) = (rerun, endings.is_empty()) {
        text += &format!(
            "\nTo try the public tests again, press Check in the handout's page.\n\
             If you work in its folder, `astarte grade . {file}` does the same.\n"
        );
    }
    text
}
