//! Opens the folders of marks that earlier releases wrote. One with a record of format 1 lacks only a ledger.
//!
//! The first ones had only a gradebook, a summary and feedback. The work of their students is lost, so each row keeps
//! its [`Earlier`] score and feedback until that student's download is graded again. To the grader such a row is work
//! that cannot be opened. This file puts the score and the feedback back afterwards.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use astarte_lang::wording::printable;
use scraper::Html;
use serde::{Deserialize, Serialize};

use super::{Arrival, Class, Entry, Record, Store, Subject, Work};
use crate::exercise::{Exercise, total};
use crate::system::files::{self, Ledger, cannot_read, digest, with_line_ends};
use crate::teaching::grade::assessment::Assessment;
use crate::teaching::grade::choice::{Graded, GradedFile};
use crate::teaching::grade::intake::{Origin, Submission};
use crate::teaching::grade::scorecard::Standing;
use crate::teaching::grade::sheets::{Gradebook, GradebookRow, LARGEST_NUMBER};
use crate::teaching::grade::{GRADEBOOK, report, uploads};

pub const NO_WORK: &str =
    "Only the marks are on record. Grade this student's download again to add the work.";
/// Starts the key of such a row, whose course site is not known.
const KEY_PREFIX: &str = "marks-only/";

/// What the gradebook and the feedback said of one student.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Earlier {
    score: Option<f64>,
    /// The points for each test, by its name.
    tests: BTreeMap<String, f64>,
    file: String,
    feedback: String,
}

/// What tells our files from a person's in a folder that has no ledger.
#[derive(Default, Deserialize)]
pub struct BeforeLedger {
    /// The digests of the gradebooks that we wrote. Any other has been edited.
    #[serde(default)]
    gradebooks: Vec<String>,
    /// How many students the class had when it was opened.
    #[serde(skip)]
    pub students: usize,
}

impl Record {
    /// Starts the ledger of a folder that has a class. Its reports were written anew each time, so they are ours.
    pub fn adopt_earlier_reports(&self, folder: &Path, ledger: &mut Ledger) {
        let BeforeLedger { gradebooks, students } = &self.class.before_ledger;
        if !ledger.is_new() || *students == 0 {
            return;
        }
        let reports = self.class.students[..*students].iter().flat_map(|it| report::paths_of(&it.stem));
        let of_class = ["summary.html", uploads::SCORES, uploads::FEEDBACK].map(String::from);
        let names =
            fs::read_dir(folder).into_iter().flatten().flatten().flat_map(|it| it.file_name().into_string());
        let unedited = names.filter(|name| name.starts_with("gradebook")).filter(|name| {
            let bytes = files::read_regular(&folder.join(name)).unwrap_or_default();
            gradebooks.contains(&digest(&with_line_ends(&bytes, b"\r\n")))
        });
        reports.chain(of_class).chain(unedited).for_each(|name| ledger.adopt(&name));
    }
}

impl Entry {
    /// The student's row of the gradebook, before any adjustment.
    pub fn assessment<'a>(&self, exercise: &'a Exercise, graded: Graded) -> Assessment<'a> {
        let mut submission = Submission::default();
        (submission.student, submission.late) = (self.student.clone(), self.late);
        submission.notes.clone_from(&self.notes);
        let mut assessment = Assessment::new(exercise, submission, graded);
        if let Work::Earlier(earlier) = &self.work {
            earlier.restore(&mut assessment);
        }
        assessment
    }

    /// What the student reads.
    pub fn feedback(&self, exercise: &Exercise, assessment: &Assessment) -> String {
        match &self.work {
            Work::Earlier(earlier) if assessment.changes().is_empty() => earlier.feedback.clone(),
            Work::Earlier(earlier) => {
                let heading = printable(&report::heading(exercise, assessment));
                format!("{heading}\nBefore that change:\n\n{}", earlier.feedback)
            }
            _ => report::feedback_for_handout(exercise, assessment),
        }
    }

    pub(super) fn has_known_origin(&self) -> bool {
        !self.key.starts_with(KEY_PREFIX)
    }

    /// A download whose work is of no use still says who the student is to the site.
    pub(super) fn learn_origin(&mut self, key: String, submission: Submission) {
        if !self.has_known_origin() && submission.origin != Origin::NoSite {
            (self.key, self.student, self.origin) = (key, submission.student, submission.origin);
        }
    }
}

impl Class {
    /// A course site takes a score back only under the ids that its download gave.
    pub fn check_origins_are_known(&self) -> Result<(), String> {
        let is_unknown = |it: &&Entry| matches!(it.work, Work::Earlier(_)) && !it.has_known_origin();
        let Some(entry) = self.students.iter().find(is_unknown) else { return Ok(()) };
        Err(format!(
            "--roster needs the site's own download, and only the marks are on record for {}; name the download too",
            entry.student
        ))
    }
}

impl Earlier {
    pub(super) fn has_impossible_score(&self) -> bool {
        self.tests.values().chain(&self.score).any(|points| points.abs() > LARGEST_NUMBER)
    }

    pub(super) fn had_program(&self) -> bool {
        !self.file.is_empty() || self.tests.is_empty() || self.tests.values().any(|&points| points != 0.0)
    }

    fn restore(&self, Assessment { file, scorecard, remarks, .. }: &mut Assessment) {
        let shown = Some(self.file.clone()).filter(|shown| !shown.is_empty());
        *file = shown.map(|shown| GradedFile { shown, own_name: PathBuf::new(), has_company: false });
        scorecard.late_penalty = 0.0;
        let Some(score) = self.score else { return };
        for result in scorecard.results.iter_mut().filter(|result| !result.test.is_manual()) {
            result.standing = if self.had_program() { Standing::Given } else { Standing::Unreadable };
            result.given = self.tests.get(&result.test.name).copied().unwrap_or(0.0);
        }
        // Whatever part of the score the tests' columns do not explain was typed by hand.
        let of_tests = total(scorecard.results.iter().filter_map(|result| result.score()));
        (scorecard.adjustment, scorecard.message) = (total([score, -of_tests]), String::new());
        remarks.push(NO_WORK.into());
    }
}

/// The class that the folder's gradebook lists, if it has one.
pub fn class_in(folder: &Path, store: &Store, exercise: &Exercise) -> Result<Class, String> {
    let (mut class, path) = (Class::new(exercise), folder.join(GRADEBOOK));
    if !path.exists() {
        return Ok(class);
    }
    let bytes = files::read_regular(&path).map_err(|error| cannot_read(&path, &error))?;
    let gradebook = Gradebook::read(&bytes).map_err(|why| format!("{}: {why}", path.display()))?;
    let summary = fs::read_to_string(folder.join("summary.html")).unwrap_or_default();
    let summary: String = Html::parse_document(&summary).root_element().text().collect();

    let tests = gradebook.rows.iter().flat_map(|row| row.tests.keys().cloned());
    class.subject = Subject::known_only_by(Vec::from_iter(tests.collect::<HashSet<_>>()));

    // Such a folder has no digest, so an edit shows only as a disagreement among its files.
    let (mut is_unedited, mut stems) = (gradebook.is_as_written, HashSet::new());
    for (index, GradebookRow { student, score, late, file, notes, tests }) in
        gradebook.rows.into_iter().enumerate()
    {
        let mut submission = Submission::default();
        (submission.student, submission.late) = (student, late);
        submission.notes.extend((!notes.is_empty()).then(|| notes.clone()));
        let arrival = Arrival { submission, work: Work::Unopened { why: String::new() } };
        let entry = Entry::new(format!("{KEY_PREFIX}{index}"), arrival, &mut stems);
        let feedback =
            fs::read_to_string(folder.join(format!("feedback/{}.txt", entry.stem))).unwrap_or_default();
        is_unedited &= summary.contains(&notes)
            && score.is_none_or(|score| score == total(tests.values().copied()))
            && feedback
                .contains(&format!("Score: {} /", score.map_or("-".into(), |score| score.to_string())));
        class.students.push(Entry { work: Work::Earlier(Earlier { score, tests, file, feedback }), ..entry });
    }
    // In case an edit was missed, a copy stays either way.
    let digest = store.keep_file(&bytes)?;
    class.before_ledger.gradebooks.extend(is_unedited.then_some(digest));
    Ok(class)
}
