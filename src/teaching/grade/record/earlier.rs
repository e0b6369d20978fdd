//! Starts a record from a folder that has only a gradebook, a summary and feedback, as folders once had.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use scraper::Html;

use super::admit::MARKS_ONLY;
use super::{Arrival, Class, Entry, Store, Subject, Work};
use crate::exercise::{Exercise, total};
use crate::system::files::{self, cannot_read};
use crate::teaching::grade::GRADEBOOK;
use crate::teaching::grade::intake::Submission;
use crate::teaching::grade::sheets::{Gradebook, GradebookRow};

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
        let entry = Entry::new(format!("{MARKS_ONLY}{index}"), arrival, &mut stems);
        let feedback =
            fs::read_to_string(folder.join(format!("feedback/{}.txt", entry.stem))).unwrap_or_default();
        is_unedited &= summary.contains(&notes)
            && score.is_none_or(|score| score == total(tests.values().copied()))
            && feedback
                .contains(&format!("Score: {} /", score.map_or("-".into(), |score| score.to_string())));
        class.students.push(Entry { work: Work::MarksOnly { score, tests, file, feedback }, ..entry });
    }
    // In case an edit was missed, a copy stays either way.
    let digest = store.keep_file(&bytes)?;
    class.gradebooks.extend(is_unedited.then_some(digest));
    Ok(class)
}
