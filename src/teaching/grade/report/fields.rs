//! The parts of a page that take what the instructor types. On disk, a page has none of them.
//!
//! `reports/marking.js` sends each element with a `data-field`, for the student of the `data-stem` around it. It keeps
//! each element with a `data-live` as the server now has it.

use std::collections::HashMap;

use astarte_lang::wording::printable;
use maud::{Markup, html};
use serde_json::json;

use super::register::{Register, Row};
use super::{flag_labels, fraction};
use crate::exercise::Test;
use crate::teaching::grade::sheets::Field;

impl Register<'_> {
    /// A student's part of a page.
    pub(super) fn card(&self, row: &Row, content: Markup) -> Markup {
        let (stem, edition) = self.has_fields.then(|| (&row.stem, json!(row.edition))).unzip();
        html! { section.card data-stem=[stem] data-edition=[edition] { (content) } }
    }

    /// How to mark: the `keys` that work in this page, or on disk, how to get a page in which they do.
    pub(super) fn how_to_mark(&self, keys: &str) -> Markup {
        html! {
            @if self.has_fields {
                p.faint.keys { "What you type is saved in adjustments.csv at once. " span { (keys) } }
                div #trouble .refusal role="alert" {}
                datalist #comments data-live { @for line in self.comments() { option value=(line) {} } }
            } @else {
                p.faint { "To mark in these pages, run " code { "astarte mark EXERCISE MARKS" } " with your two folders. Or type in adjustments.csv, and grade again." }
            }
        }
    }

    pub(super) fn points_field(&self, row: &Row, test: &Test) -> Markup {
        let field = Field::Test(test.name.clone());
        html! {
            @if self.has_fields {
                input.points type="text" inputmode="decimal" autocomplete="off" aria-label={ "Points for " (printable(&test.name)) }
                    data-field=(json!(field)) value=(row.typed.text_of(&field));
            }
        }
    }

    pub(super) fn comment_field(&self, row: &Row) -> Markup {
        html! {
            @if self.has_fields {
                div.comment {
                    textarea rows="2" autocomplete="off" aria-label="Comment" placeholder="Comment for the student"
                        data-field=(json!(Field::Comment)) { (row.typed.comment) }
                    select.again aria-label="Use a comment again" { option value="" { "Use a comment again…" } }
                }
            }
        }
    }

    /// The fields that are about the whole of a student's work.
    pub(super) fn overall_fields(&self, row: &Row) -> Markup {
        let late = row.typed.text_of(&Field::Late);
        html! {
            @if self.has_fields {
                div.fields {
                    label { input type="checkbox" value="ok" autocomplete="off" checked[row.typed.is_seen] data-field=(json!(Field::Seen)); " Seen" }
                    label {
                        "Adjustment "
                        input.points type="text" autocomplete="off" data-field=(json!(Field::Adjustment)) value=(row.typed.text_of(&Field::Adjustment));
                    }
                    label {
                        "Late "
                        select autocomplete="off" data-field=(json!(Field::Late)) {
                            @for (value, words) in [("", "as the download says"), ("yes", "yes"), ("no", "no")] {
                                option value=(value) selected[value == late] { (words) }
                            }
                        }
                    }
                    (self.comment_field(row))
                }
            }
        }
    }

    /// The lines of all the comments, the commonest first.
    fn comments(&self) -> Vec<&str> {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for line in
            self.rows.iter().flat_map(|row| row.typed.comment.lines()).filter(|it| !it.trim().is_empty())
        {
            *counts.entry(line).or_default() += 1;
        }
        let mut lines = Vec::from_iter(counts.keys().copied());
        lines.sort_by_key(|line| (std::cmp::Reverse(counts[line]), *line));
        lines
    }
}

/// A student's score and flags.
pub(super) fn standing(Row { stem, assessment, .. }: &Row) -> Markup {
    let score = fraction(assessment.scorecard.score(), assessment.scorecard.max_score());
    html! { span id={ "standing-" (stem) } data-live { b { (score) } (flag_labels(assessment)) } }
}
