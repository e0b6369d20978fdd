//! One row of the gradebook: a student, the score of their work, and what a person has changed.

use std::path::PathBuf;

use super::choice::{Graded, GradedFile};
use super::doubts;
use super::intake::{Student, Submission};
use super::scorecard::{Scorecard, Standing, Status};
use super::sheets::{Adjustment, Field};
use crate::exercise::{Exercise, total};

/// A submission and its score: one row of the gradebook.
pub struct Assessment<'a> {
    pub student: Student,
    pub late: bool,
    /// The path on the command line, if that is this submission and no other.
    pub argument: Option<PathBuf>,
    pub file: Option<GradedFile>,
    pub scorecard: Scorecard<'a>,
    /// About the files, for the student too.
    pub file_notes: Vec<String>,
    pub remarks: Vec<String>,
    /// The files that were handed in and are no programs.
    pub ungraded: Vec<String>,
    /// What the student's previous work earns by the tests, if this has replaced some.
    pub replaced_score: Option<f64>,
    /// Whether what the instructor typed for this student is older than the work.
    pub is_marked_for_other_work: bool,
    /// Whether the course site says that the student has yet to submit it.
    pub is_draft: bool,
    /// What was typed in the marking page, and then overwritten by a spreadsheet.
    pub overwritten: Vec<(Field, String)>,
    /// Whether the instructor has seen this work with these doubts.
    pub is_settled: bool,
    /// What late work loses.
    penalty_if_late: f64,
    /// The instructor's words to the student.
    pub comment: String,
}

impl<'a> Assessment<'a> {
    pub fn new(exercise: &'a Exercise, submission: Submission, graded: Graded) -> Self {
        let Submission { student, late, argument, notes, .. } = submission;
        let mut scorecard = Scorecard::new(exercise, &graded.judgement);
        scorecard.late_penalty = if late { exercise.late_penalty() } else { 0.0 };
        let Graded { file, notes: more_notes, remarks, ungraded, .. } = graded;
        let file_notes = [notes, more_notes].concat();
        Self {
            student,
            late,
            argument,
            file,
            scorecard,
            file_notes,
            remarks,
            ungraded,
            replaced_score: None,
            is_marked_for_other_work: false,
            is_draft: false,
            overwritten: Vec::new(),
            is_settled: false,
            penalty_if_late: exercise.late_penalty(),
            comment: String::new(),
        }
    }

    /// Counts what the instructor has typed for this student.
    pub fn adjust(&mut self, adjustment: &Adjustment) {
        for result in &mut self.scorecard.results {
            if let Some(&points) = adjustment.tests.get(&result.test.name) {
                (result.standing, result.given) = (Standing::Given, points);
            }
        }
        self.scorecard.adjustment = total([self.scorecard.adjustment, adjustment.points]);
        self.comment.clone_from(&adjustment.comment);
        if let Some(is_late) = adjustment.is_late {
            self.late = is_late;
            self.scorecard.late_penalty = if is_late { self.penalty_if_late } else { 0.0 };
        }
    }

    /// What a person or the deadline has changed, a line for each, as the student reads it.
    pub fn changes(&self) -> Vec<String> {
        let Scorecard { adjustment, late_penalty, .. } = self.scorecard;
        let lines = [
            (late_penalty != 0.0).then(|| format!("Late: -{late_penalty}")),
            (adjustment != 0.0).then(|| format!("Adjustment: {adjustment:+}")),
            (!self.comment.is_empty()).then(|| format!("Comment: {}", self.comment)),
        ];
        lines.into_iter().flatten().collect()
    }

    /// The notes that are not among its doubts.
    pub fn further_notes(&self) -> Vec<String> {
        let doubts = self.doubts_that_can_be_settled();
        self.notes().into_iter().filter(|note| !doubts.contains(note)).collect()
    }

    /// What the instructor should know of it. It may name hidden tests.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.file_notes.clone();
        let stalled = self
            .scorecard
            .results
            .iter()
            .filter(|it| it.standing == Standing::NOT_GRADED && !it.explanation().is_empty());
        let stalled: Vec<String> =
            stalled.map(|it| format!("{}: {}", it.test.name, it.explanation().trim_end())).collect();
        if stalled.is_empty() && matches!(self.scorecard.status(), Status::Unreadable | Status::NotGraded) {
            notes.push(self.scorecard.message.clone());
        }
        notes.extend([doubts::does_not_compile(self), doubts::too_slow(self)].into_iter().flatten());
        [notes, stalled, self.remarks.clone()].concat()
    }
}
