//! `--roster`: the two files that go back to the course site, and what the instructor must know of them.

use std::path::{Path, PathBuf};

use astarte_lang::wording::counted;

use super::assessment::Assessment;
use super::record::Entry;
use super::scorecard::Standing;
use super::sheets::{Returned, Roster, Uploads};
use crate::exercise::Exercise;
use crate::system::files::{self, cannot_read};
use crate::system::terminal::{report_warning, say};

pub const SCORES: &str = Uploads::SCORES;
pub const FEEDBACK: &str = Uploads::FEEDBACK;

/// A course site, known by the roster that it exported.
pub struct Site {
    path: PathBuf,
    roster: Roster,
}

pub struct Sent {
    uploads: Uploads,
    /// How many students have a manual test that nobody has marked.
    waiting: usize,
}

impl Site {
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = files::read_regular(path).map_err(|error| cannot_read(path, &error))?;
        let roster = Roster::read(&bytes).map_err(|why| format!("{}: {why}", path.display()))?;
        Ok(Self { path: path.to_owned(), roster })
    }

    /// For each entry, whether the roster says that its work is a draft that was never submitted.
    #[expect(dead_code, reason = "nothing turns a draft into a doubt yet")]
    pub fn drafts(&self, entries: &[Entry]) -> Vec<bool> {
        self.roster.drafts(&Vec::from_iter(entries.iter().map(|entry| (&entry.student, &entry.origin))))
    }

    /// The three lists run in step.
    pub fn uploads(
        &self,
        exercise: &Exercise,
        entries: &[Entry],
        class: &[Assessment],
        feedback: &[String],
    ) -> Result<Sent, String> {
        let rows = entries.iter().zip(class).zip(feedback);
        let returned = rows.map(|((entry, assessment), feedback)| Returned {
            student: &entry.student,
            origin: &entry.origin,
            score: assessment.scorecard.score(),
            feedback,
            late_penalty: entry.late.then_some(assessment.scorecard.late_penalty),
        });
        let uploads =
            self.roster.uploads(exercise.title(), exercise.max_score(), &returned.collect::<Vec<_>>());
        let waiting = class.iter().filter(|assessment| assessment.scorecard.has(Standing::Waiting)).count();
        Ok(Sent { uploads: uploads.map_err(|why| format!("{}: {why}", self.path.display()))?, waiting })
    }
}

impl Sent {
    pub fn files(&self) -> [(String, Vec<u8>); 2] {
        [(SCORES.into(), self.uploads.csv.clone()), (FEEDBACK.into(), self.uploads.zip.clone())]
    }

    pub fn report(&self) {
        let Uploads { absent, unmatched, warnings, steps, .. } = &self.uploads;
        let lines =
            |people: &[String]| people.iter().map(|person| format!("\n  {person}")).collect::<String>();
        say(format!("Wrote {SCORES} and {FEEDBACK} there, for the course site."));
        if !absent.is_empty() {
            say(format!(
                "{} handed in nothing, and the upload leaves them alone:{}",
                counted(absent.len(), "student"),
                lines(absent)
            ));
        }
        if !unmatched.is_empty() {
            report_warning(format!(
                "the upload has no mark for {} that the roster does not match:",
                counted(unmatched.len(), "submission")
            ));
            say(&lines(unmatched)[1..]);
        }
        if self.waiting > 0 {
            report_warning(format!(
                "for {}, a manual test is still unmarked, and goes up as 0",
                counted(self.waiting, "student")
            ));
        }
        warnings.iter().for_each(report_warning);
        if !steps.is_empty() {
            let numbered = (1..).zip(steps).map(|(number, step)| format!("{number}. {step}"));
            say(format!("So that the site takes every mark as it is:{}", lines(&Vec::from_iter(numbered))));
        }
    }
}

/// Without a roster the files cannot be made again, and they might send up marks that are no longer right.
pub fn report_if_among(removed: &[String]) {
    if removed.iter().any(|name| name == SCORES) {
        say(format!(
            "Removed {SCORES} and {FEEDBACK}, which are from an earlier run; give --roster to make them again."
        ));
    }
}
