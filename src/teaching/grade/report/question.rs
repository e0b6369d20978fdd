//! The instructor's page about one manual test: every student's answer to it.

use astarte_lang::wording::printable;
use maud::html;

use super::fields::standing;
use super::register::Register;
use super::{fraction, frame};

const KEYS: &str = "Enter goes from the points to the next student's, and Shift-Enter to the previous one's. \
    In a comment, hold Ctrl too.";

/// `index` is the test's, among all the tests.
pub fn page(register: &Register, index: usize) -> String {
    let (title, test) = (register.exercise.title(), &register.exercise.tests[index]);
    let cards = register.in_order().map(|row| {
        let content = html! {
            h2 { (row.link("../")) " " small { (standing(row)) } }
            // A question may be about the code, or be answered in some other place.
            @if let Some(answer) = row.review.answer_to(test) { (answer) } @else {
                p.faint { "No answer stands under this question." }
                (row.review.other_writing())
                details.work { summary { "Their code" } (row.review.code()) }
            }
            div.fields {
                @if register.has_fields { label { (register.points_field(row, test)) " of " (test.points) } }
                @else {
                    @let result = &row.assessment.scorecard.results[index];
                    span { (result.words()) ", " (fraction(result.score(), test.points)) }
                    span.as-typed { (printable(&row.typed.comment)) }
                }
                (register.comment_field(row))
            }
        };
        register.card(row, content)
    });
    frame(
        &format!("{}: {title}", test.name),
        register.has_fields,
        html! {
            nav { a href="../summary.html" { "← " (printable(title)) } }
            (register.how_to_mark(KEYS))
            h1 { (printable(&test.name)) }
            div.answers { @for card in cards { (card) } }
        },
    )
}
