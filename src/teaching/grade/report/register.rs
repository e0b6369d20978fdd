//! A folder's class, and the pages and the files that are made of it.

use std::collections::{BTreeMap, HashMap};

use astarte_lang::wording::printable;
use maud::{Markup, html};

use super::review::Review;
use super::{question, student, summary, who};
use crate::exercise::{Exercise, Test};
use crate::teaching::grade::assessment::Assessment;
use crate::teaching::grade::record::Edition;
use crate::teaching::grade::sheets::Adjustment;

pub struct Register<'a> {
    pub exercise: &'a Exercise,
    pub rows: Vec<Row<'a>>,
    /// By each student's stem, how the latest run that changed any marks changed theirs.
    pub(super) changes: BTreeMap<String, String>,
    /// The indexes of the rows, the most urgent first.
    pub(super) order: Vec<usize>,
    /// Whether the pages are served, and so can be typed in.
    pub(super) has_fields: bool,
}

pub struct Row<'a> {
    /// Its index in the record.
    pub place: usize,
    /// Names the student's files.
    pub stem: String,
    pub assessment: Assessment<'a>,
    pub review: Review<'a>,
    pub feedback: String,
    pub typed: Adjustment,
    pub edition: Edition,
    pub urgency: f64,
}

/// Greater for work in doubt, and among that for a lower score. It is taken before anything typed is counted, so that
/// the class keeps its order while it is marked.
pub fn urgency(assessment: &Assessment) -> f64 {
    match assessment.doubts_that_can_be_settled().is_empty() {
        true => f64::NEG_INFINITY,
        false => -assessment.scorecard.automatic_score().unwrap_or(-1.0),
    }
}

impl<'a> Register<'a> {
    pub fn new(exercise: &'a Exercise, mut rows: Vec<Row<'a>>, changes: BTreeMap<String, String>) -> Self {
        Review::disown_what_most_have(&mut Vec::from_iter(rows.iter_mut().map(|row| &mut row.review)));
        let mut order = Vec::from_iter(0..rows.len());
        order.sort_by(|&a, &b| rows[b].urgency.total_cmp(&rows[a].urgency));
        Self { exercise, rows, changes, order, has_fields: false }
    }

    pub fn with_fields(self) -> Self {
        Self { has_fields: true, ..self }
    }

    pub fn class(&self) -> Vec<&Assessment<'a>> {
        self.rows.iter().map(|row| &row.assessment).collect()
    }

    /// Each by its path in the folder.
    pub fn files(&self) -> Vec<(String, Vec<u8>)> {
        let mut files = vec![("summary.html".into(), summary::page(self))];
        files.extend(self.questions().map(|(index, _)| (question_path(index), question::page(self, index))));
        let shared = self.shared_notes();
        for (turn, row) in self.in_order().enumerate() {
            let texts = [row.feedback.clone(), student::page(self, turn, &shared), row.review.own_code()];
            files.extend(paths_of(&row.stem).into_iter().zip(texts));
        }
        files.into_iter().map(|(path, text)| (path, text.into_bytes())).collect()
    }

    pub(super) fn in_order(&self) -> impl Iterator<Item = &Row<'a>> {
        self.order.iter().map(|&index| &self.rows[index])
    }

    /// The manual tests, each with its index among all the tests.
    pub(super) fn questions(&self) -> impl Iterator<Item = (usize, &'a Test)> {
        self.exercise.tests.iter().enumerate().filter(|(_, test)| test.is_manual())
    }

    /// The notes that most of the class has, each with how many have it. The summary says each of those once.
    pub(super) fn shared_notes(&self) -> BTreeMap<String, usize> {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for note in self.rows.iter().flat_map(|row| row.assessment.further_notes()) {
            *counts.entry(note).or_default() += 1;
        }
        counts.into_iter().filter(|&(_, count)| count > 1 && 2 * count > self.rows.len()).collect()
    }
}

impl Row<'_> {
    /// `top` leads from the page to the folder.
    pub(super) fn link(&self, top: &str) -> Markup {
        html! { a href={ (top) "students/" (self.stem) ".html" } { (who(&self.assessment)) } }
    }

    /// Its notes, but for the `shared` ones.
    pub(super) fn own_notes(&self, shared: &BTreeMap<String, usize>) -> Vec<String> {
        let notes = self.assessment.further_notes().into_iter();
        notes.filter(|note| !shared.contains_key(note)).map(|note| printable(&note)).collect()
    }
}

/// Where a student's feedback, page and own code go in the folder.
pub fn paths_of(stem: &str) -> [String; 3] {
    [format!("feedback/{stem}.txt"), format!("students/{stem}.html"), format!("code/{stem}.txt")]
}

pub(super) fn question_path(test: usize) -> String {
    format!("questions/{}.html", test + 1)
}
