//! One row of the gradebook: a student, the marks of their work, and what a person has changed.

use std::path::PathBuf;

use super::grader::{Graded, GradedFile};
use super::intake::{Student, Submission};
use super::marks::{Judgement, Mark, Marks, Status};
use super::record::{Entry, Work};
use super::sheets::Adjustment;
use crate::exercise::{Exercise, total};

const MARKS_ONLY: &str = "Only the marks are on record. Grade this student's download again to add the work.";

/// A submission and its marks: one row of the gradebook.
pub struct Marked<'a> {
    pub student: Student,
    pub late: bool,
    /// The path on the command line, if that is this submission and no other.
    pub argument: Option<PathBuf>,
    pub file: Option<GradedFile>,
    pub marks: Marks<'a>,
    /// About the files, for the student too.
    pub file_notes: Vec<String>,
    pub remarks: Vec<String>,
    /// The instructor's words to the student.
    pub comment: String,
    /// For a row whose work is not in the record, the feedback that it was given.
    pub earlier_feedback: Option<String>,
}

impl<'a> Marked<'a> {
    pub fn new(exercise: &'a Exercise, submission: Submission, graded: Graded) -> Self {
        let Submission { student, late, argument, notes, .. } = submission;
        let mut marks = Marks::new(exercise, &graded.judgement);
        marks.late_penalty = if late { exercise.late_penalty() } else { 0.0 };
        let Graded { file, notes: more_notes, remarks, .. } = graded;
        let file_notes = [notes, more_notes].concat();
        Self {
            student,
            late,
            argument,
            file,
            marks,
            file_notes,
            remarks,
            comment: String::new(),
            earlier_feedback: None,
        }
    }

    /// A row of the class's record. Only one whose work is not there has no grading.
    pub fn recorded(
        exercise: &'a Exercise,
        entry: &Entry,
        graded: Option<Graded>,
        adjustment: &Adjustment,
    ) -> Self {
        let mut submission = Submission::default();
        (submission.student, submission.late, submission.notes) =
            (entry.student.clone(), entry.late, entry.notes.clone());
        let graded = graded.unwrap_or_else(|| {
            Graded::without_file(Judgement::all(Mark::NOT_GRADED, MARKS_ONLY.into(), exercise))
        });
        let mut marked = Self::new(exercise, submission, graded);
        marked.take_earlier_marks(&entry.work);
        for result in &mut marked.marks.results {
            if let Some(&points) = adjustment.manual.get(&result.test.name) {
                (result.mark, result.given) = (Mark::Given, points);
            }
        }
        marked.marks.adjustment = total([marked.marks.adjustment, adjustment.points]);
        Self { comment: adjustment.comment.clone(), ..marked }
    }

    /// What a person or the deadline has changed, a line for each, as the student reads it.
    pub fn changes(&self) -> Vec<String> {
        let Marks { adjustment, late_penalty, .. } = self.marks;
        let lines = [
            (late_penalty != 0.0).then(|| format!("Late: -{late_penalty}")),
            (adjustment != 0.0).then(|| format!("Adjustment: {adjustment:+}")),
            (!self.comment.is_empty()).then(|| format!("Comment: {}", self.comment)),
        ];
        lines.into_iter().flatten().collect()
    }

    /// What the instructor should look at by hand. It may name hidden tests.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.file_notes.clone();
        let stalled = self
            .marks
            .results
            .iter()
            .filter(|it| it.mark == Mark::NOT_GRADED && !it.explanation().is_empty());
        let stalled: Vec<String> =
            stalled.map(|it| format!("{}: {}", it.test.name, it.explanation().trim_end())).collect();
        if stalled.is_empty() && matches!(self.marks.status(), Status::Unreadable | Status::NotGraded) {
            notes.push(self.marks.message.clone());
        }
        notes.extend(self.marks.first_error.iter().map(|error| format!("It does not compile: {error}.")));
        [notes, stalled, self.remarks.clone()].concat()
    }

    /// Whatever part of an earlier score the tests' columns do not explain was typed by hand.
    fn take_earlier_marks(&mut self, work: &Work) {
        let Work::MarksOnly { score, tests, file, feedback } = work else { return };
        self.file = (!file.is_empty()).then(|| GradedFile {
            shown: file.clone(),
            own_name: PathBuf::new(),
            has_company: false,
            rivals: 0,
        });
        (self.earlier_feedback, self.marks.late_penalty) = (Some(feedback.clone()), 0.0);
        let Some(score) = *score else { return };
        for result in self.marks.results.iter_mut().filter(|result| !result.test.is_manual()) {
            (result.mark, result.given) = (Mark::Given, tests.get(&result.test.name).copied().unwrap_or(0.0));
        }
        let of_tests = total(self.marks.results.iter().filter_map(|result| result.score()));
        (self.marks.adjustment, self.marks.message) = (total([score, -of_tests]), String::new());
        self.remarks.push(MARKS_ONLY.into());
    }
}
