//! The instructor's page about one student.

use std::collections::BTreeMap;

use astarte_lang::wording::printable;
use maud::{Markup, html};

use super::fields::standing;
use super::register::{Register, Row, question_path};
use super::{feedback, fraction, frame, style, who};
use crate::teaching::grade::scorecard::TestResult;

const KEYS: &str = "Outside a field, S is Seen, C goes to the comment, and J and K to the next and previous student. \
    In one, Ctrl-Enter goes to the next, and with Shift to the previous.";

/// `turn` is the student's place in the order of urgency.
pub fn page(register: &Register, turn: usize, shared_notes: &BTreeMap<String, usize>) -> String {
    let at = |turn: usize| register.order.get(turn).map(|&index| &register.rows[index]);
    let Some(row @ Row { stem, assessment, review, .. }) = at(turn) else { return String::new() };
    let (exercise, scorecard) = (register.exercise, &assessment.scorecard);
    let (doubts, notes) = (assessment.doubts_that_can_be_settled(), row.own_notes(shared_notes));
    let content = html! {
        h1 { (who(assessment)) }
        p { (standing(row)) @if let Some(file) = &assessment.file { " " span.faint { (printable(&file.shown)) } } }
        div #doubts data-live {
            @if !doubts.is_empty() {
                ul.doubts.settled[assessment.is_settled] { @for doubt in &doubts { li { (printable(doubt)) } } }
            }
            @if let Some(change) = register.changes.get(stem) { p { "Regraded: " (printable(change)) } }
        }
        @if !register.has_fields { @for line in assessment.changes() { p.as-typed { (printable(&line)) } } }
        (register.overall_fields(row))
        h2 { "Tests" }
        @if assessment.file.is_some() && !scorecard.message.is_empty() { pre { (printable(&scorecard.message)) } }
        @for (index, result) in scorecard.results.iter().enumerate() { (test(register, row, index, result)) }
        @if let Some(findings) = feedback::findings(exercise, scorecard) { h2 { "What to mend" } pre { (printable(&findings)) } }
        @if !notes.is_empty() { h2 { "Notes" } ul { @for note in &notes { li { (note) } } } }
        @if assessment.file.is_some() { h2 { "The work" } (review.other_writing()) (review.code()) }
    };
    let neighbour = |row: Option<&Row>, relation, words| {
        html! { @if let Some(row) = row { " · " a rel=(relation) href={ (row.stem) ".html" } { (words) } } }
    };
    frame(
        &format!("{}: {}", who(assessment), exercise.title()),
        register.has_fields,
        html! {
            nav {
                a href="../summary.html" { "← " (printable(exercise.title())) }
                " · " (turn + 1) " of " (register.rows.len())
                (neighbour(turn.checked_sub(1).and_then(at), "prev", "Previous")) (neighbour(at(turn + 1), "next", "Next"))
                " · " a href={ "../feedback/" (stem) ".txt" } { "What the student reads" }
            }
            (register.how_to_mark(KEYS))
            (register.card(row, content))
        },
    )
}

fn test(register: &Register, row: &Row, index: usize, result: &TestResult) -> Markup {
    let (test, explanation) = (result.test, &result.ruling.explanation);
    let heading = html! {
        span {
            @if test.is_manual() { a href={ "../" (question_path(index)) } { (printable(&test.name)) } }
            @else { (printable(&test.name)) }
            @if test.hidden { " " span.flag { "hidden" } }
        }
        span id={ "verdict-" (index) } data-live { span class=(style(result)) { (result.words()) } }
        span.score id={ "points-" (index) } data-live { (fraction(result.score(), test.points)) }
    };
    html! {
        div.marked {
            @if explanation.is_empty() { div.test { span {} (heading) } }
            @else { details { summary { (heading) } pre { (printable(explanation)) } } }
            (register.points_field(row, test))
        }
        @if test.is_manual() { (row.review.answer_to(test).unwrap_or_default()) }
    }
}
