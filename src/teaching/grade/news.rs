//! What the terminal is told once a folder of marks is written.

use std::path::Path;

use astarte_lang::wording::counted;

use super::intake::listed;
use super::record::{Admitted, Entry};
use super::typed::ADJUSTMENTS;
use super::{GRADEBOOK, uploads};
use crate::system::terminal::{report_warning, say};

#[derive(Default)]
pub struct News {
    /// The students whose earlier work no longer counts.
    replaced: Vec<String>,
    /// Those whose earlier work still does, with the reason.
    kept: Vec<(String, &'static str)>,
    /// The rows of the adjustments that are for nobody.
    pub unmatched: Vec<String>,
    /// A line for each student to whom the tests give other points than they did.
    pub changes: Vec<String>,
    /// The name that the gradebook has got.
    pub gradebook: String,
    pub sent: Option<uploads::Sent>,
    pub removed: Vec<String>,
}

impl News {
    pub fn of(admitted: &Admitted, students: &[Entry]) -> Self {
        let who = |row: usize| students[row].student.to_string();
        Self {
            replaced: admitted.replaced.iter().map(|&row| who(row)).collect(),
            kept: admitted.kept.iter().map(|&(row, reason)| (who(row), reason)).collect(),
            ..Self::default()
        }
    }

    pub fn tell(&self, folder: &Path) {
        self.unmatched
            .iter()
            .for_each(|row| report_warning(format!("{row} is for nobody in the class, and does not count")));
        if !self.replaced.is_empty() {
            say(format!("New work replaces the earlier for {}.", listed(&self.replaced)));
        }
        for (student, reason) in &self.kept {
            report_warning(format!("the work that was here for {student} still counts, since {reason}"));
        }
        if self.gradebook != GRADEBOOK {
            report_warning(format!(
                "{} has been edited, so it is left as it is, and the marks are in {}. Type changes in {ADJUSTMENTS}, \
                 where they last; then delete the edited gradebook and grade again",
                folder.join(GRADEBOOK).display(),
                folder.join(&self.gradebook).display()
            ));
        }
        say(format!("Wrote {}, summary.html and feedback in {}", self.gradebook, folder.display()));
        self.tell_of_changes();
        self.sent.iter().for_each(uploads::Sent::report);
    }

    /// What matters even when nobody has asked for the reports, as while the class is being marked.
    pub fn tell_of_changes(&self) {
        if !self.changes.is_empty() {
            say(format!(
                "Grading has changed {}:\n  {}",
                counted(self.changes.len(), "mark"),
                self.changes.join("\n  ")
            ));
        }
        uploads::report_if_among(&self.removed);
    }
}
