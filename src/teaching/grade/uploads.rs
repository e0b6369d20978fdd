//! `--roster`: the two files that go back to the course site, and what the instructor must know of them.

use std::path::{Path, PathBuf};

use astarte_lang::wording::counted;

use super::record::Entry;
use super::report::{Register, Row, who};
use super::sheets::{Returned, Roster, Uploads};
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
    /// Each student whose mark is held back, with the reason.
    held: Vec<String>,
}

impl Site {
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = files::read_regular(path).map_err(|error| cannot_read(path, &error))?;
        let roster = Roster::read(&bytes).map_err(|why| format!("{}: {why}", path.display()))?;
        Ok(Self { path: path.to_owned(), roster })
    }

    /// For each entry, whether the roster says that its work is a draft that was never submitted.
    pub fn drafts(&self, entries: &[Entry]) -> Vec<bool> {
        self.roster.drafts(&Vec::from_iter(entries.iter().map(|entry| (&entry.student, &entry.origin))))
    }

    /// A mark that is in doubt is left out, with its feedback, unless the instructor `accepts_doubts`.
    pub fn uploads(
        &self,
        register: &Register,
        entries: &[Entry],
        accepts_doubts: bool,
    ) -> Result<Sent, String> {
        let (mut returned, mut held) = (Vec::new(), Vec::new());
        for Row { place, assessment, feedback, .. } in &register.rows {
            let (entry, scorecard) = (&entries[*place], &assessment.scorecard);
            let doubts = Some(assessment.doubts()).filter(|doubts| !doubts.is_empty() && !accepts_doubts);
            returned.push(Returned {
                student: &entry.student,
                origin: &entry.origin,
                score: scorecard.score().filter(|_| doubts.is_none()),
                feedback,
                late_penalty: entry.late.then_some(scorecard.late_penalty),
            });
            held.extend(doubts.map(|doubts| format!("{}: {}", who(assessment), doubts.join(" "))));
        }
        let uploads =
            self.roster.uploads(register.exercise.title(), register.exercise.max_score(), &returned);
        Ok(Sent { uploads: uploads.map_err(|why| format!("{}: {why}", self.path.display()))?, held })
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
        if !self.held.is_empty() {
            say(format!(
                "The upload holds back {} in doubt, until you settle that or give --accept-doubts:{}",
                counted(self.held.len(), "mark"),
                lines(&self.held)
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
