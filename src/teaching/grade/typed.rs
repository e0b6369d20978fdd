//! Reads and writes `adjustments.csv`, while a spreadsheet, the marking page and a regrade may all be at work on it.
//!
//! A spreadsheet saves the whole file as it was when it was opened, which would undo what the page has written since.
//! So each of our edits has a number and goes into a journal, and the sheet's last heading says which edit it has got
//! to. Say that a spreadsheet opens the sheet at `revision 4`, the page makes edits 5 and 6, and the spreadsheet saves.
//! The heading is now 4 again, so the next reader makes those two edits again. A cell that both have changed keeps the
//! spreadsheet's value, and the page's becomes a doubt about that student.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::intake::Student;
use super::sheets::{Adjustment, Adjustments, Field, Matched};
use crate::exercise::Exercise;
use crate::system::files::{self, cannot_read, cannot_write};

pub const ADJUSTMENTS: &str = "adjustments.csv";
const JOURNAL: &str = "record/edits.json";

/// What is needed to understand a folder's sheet.
#[derive(Clone)]
pub struct Roll {
    pub folder: PathBuf,
    /// The names and the points of the tests.
    manual: Vec<(String, f64)>,
    automatic: Vec<(String, f64)>,
    /// Each with the name of their files, which never changes.
    pub students: Vec<(String, Student)>,
}

/// What is typed for a class, with any changes that are not yet saved.
pub struct Typed<'a> {
    roll: &'a Roll,
    pub matched: Matched,
    journal: Vec<Edit>,
    /// The sheet as it should be.
    sheet: Vec<u8>,
    /// The bytes of the sheet and of the journal on disk.
    as_read: [Vec<u8>; 2],
    revision: u64,
}

#[derive(Deserialize, Serialize)]
struct Edit {
    revision: u64,
    stem: String,
    field: Field,
    old: String,
    new: String,
    /// Whether a spreadsheet has saved a value of its own in that cell, without having seen this one.
    is_overwritten: bool,
}

impl Roll {
    pub fn new(folder: &Path, exercise: &Exercise, students: Vec<(String, Student)>) -> Self {
        let tests = |is_manual| {
            let tests = exercise.tests.iter().filter(|test| test.is_manual() == is_manual);
            tests.map(|test| (test.name.clone(), test.points)).collect()
        };
        Self { folder: folder.to_owned(), manual: tests(true), automatic: tests(false), students }
    }

    pub fn read(&self) -> Result<Typed<'_>, String> {
        let as_read = self.on_disk()?;
        let journal = match &as_read[1][..] {
            [] => Vec::new(),
            bytes => serde_json::from_slice(bytes).map_err(|error| {
                let path = self.folder.join(JOURNAL);
                format!("{} is damaged ({error}). Delete it: {ADJUSTMENTS} has all the marks", path.display())
            })?,
        };
        let adjustments = self.parse(&as_read[0])?;
        let mut typed = Typed {
            roll: self,
            matched: adjustments.for_class(&self.class()).map_err(|why| self.about(why))?,
            sheet: adjustments.extended(&self.class()).unwrap_or_else(|| as_read[0].clone()),
            revision: journal.last().map(|it: &Edit| it.revision).max(adjustments.revision()).unwrap_or(0),
            journal,
            as_read,
        };
        if let Some(revision) = adjustments.revision().filter(|&it| it < typed.revision) {
            typed.catch_up_from(revision)?;
        }
        Ok(typed)
    }

    /// A message about the sheet.
    pub fn about(&self, message: String) -> String {
        format!("{}: {message}", self.folder.join(ADJUSTMENTS).display())
    }

    fn has(&self, field: &Field) -> bool {
        let Field::Test(name) = field else { return true };
        self.manual.iter().chain(&self.automatic).any(|(test, _)| test == name)
    }

    fn class(&self) -> Vec<&Student> {
        self.students.iter().map(|(_, student)| student).collect()
    }

    fn parse(&self, sheet: &[u8]) -> Result<Adjustments, String> {
        Adjustments::read(sheet, &self.manual, &self.automatic).map_err(|why| self.about(why))
    }

    fn on_disk(&self) -> Result<[Vec<u8>; 2], String> {
        let [sheet, journal] = [ADJUSTMENTS, JOURNAL].map(|name| {
            let path = self.folder.join(name);
            files::read_or_empty(&path).map_err(|error| cannot_read(&path, &error))
        });
        Ok([sheet?, journal?])
    }
}

impl Typed<'_> {
    /// For the student at this place in the roll.
    pub fn of(&self, student: usize) -> &Adjustment {
        &self.matched.each[student]
    }

    /// The file's bytes once it is saved.
    pub fn sheet(&self) -> &[u8] {
        &self.sheet
    }

    /// Whether the file was missing or empty, as it may be for a moment while a spreadsheet saves it.
    pub fn was_empty(&self) -> bool {
        self.as_read[0].is_empty()
    }

    /// Each of our values for this student that a spreadsheet has overwritten.
    pub fn overwritten(&self, student: usize) -> Vec<(Field, String)> {
        let own = self.journal.iter().filter(|edit| edit.stem == self.roll.students[student].0);
        let latest = BTreeMap::from_iter(own.map(|edit| (&edit.field, edit)));
        let is_lost = |edit: &&Edit| edit.is_overwritten && self.of(student).text_of(&edit.field) != edit.new;
        latest.into_values().filter(is_lost).map(|edit| (edit.field.clone(), edit.new.clone())).collect()
    }

    /// Changes cells. With no edits, it only gives the sheet its revision. After a failure it must not be saved.
    pub fn edit(&mut self, edits: &[(usize, &Field, &str)]) -> Result<(), String> {
        for &(student, field, new) in edits {
            if !self.roll.has(field) {
                return Err(format!("the exercise no longer has the test {field}"));
            }
            self.revision = self.revision.saturating_add(1);
            self.journal.push(Edit {
                revision: self.revision,
                stem: self.roll.students[student].0.clone(),
                field: field.clone(),
                old: self.of(student).text_of(field),
                new: new.to_owned(),
                is_overwritten: false,
            });
        }
        self.put(edits)
    }

    /// Writes what has changed. False, with nothing lost, if someone else has saved since it was read.
    pub fn save(&self) -> Result<bool, String> {
        let [sheet_path, journal_path] = [ADJUSTMENTS, JOURNAL].map(|name| self.roll.folder.join(name));
        // It keeps our own processes in turn. A network drive may have no locks.
        let _lock = File::create(self.roll.folder.join("record/edits-lock")).inspect(|it| drop(it.lock()));
        if self.roll.on_disk()? != self.as_read {
            return Ok(false);
        }
        // The journal goes first, so an edit counts even if a spreadsheet has locked the sheet.
        if !self.journal.is_empty() {
            let journal = serde_json::to_vec(&self.journal).map_err(Into::into);
            journal
                .and_then(|bytes| files::write_atomically(&journal_path, &bytes))
                .map_err(|error| cannot_write(&journal_path, &error))?;
        }
        files::replace_if_unchanged(&sheet_path, &self.as_read[0], &self.sheet)
            .map_err(|error| cannot_write(&sheet_path, &error))
    }

    /// Makes again the edits that came after `revision`.
    fn catch_up_from(&mut self, revision: u64) -> Result<(), String> {
        let mut by_cell: BTreeMap<(usize, Field), Vec<&mut Edit>> = BTreeMap::new();
        let places = BTreeMap::from_iter(self.roll.students.iter().map(|(stem, _)| stem).zip(0..));
        for edit in self.journal.iter_mut().filter(|edit| edit.revision > revision) {
            if let Some(&student) = places.get(&edit.stem).filter(|_| self.roll.has(&edit.field)) {
                by_cell.entry((student, edit.field.clone())).or_default().push(edit);
            }
        }
        let mut again = Vec::new();
        for ((student, field), mut edits) in by_cell {
            let now = self.matched.each[student].text_of(&field);
            let is_stale = edits.iter().any(|edit| edit.old == now);
            let Some(last) = edits.pop() else { continue };
            last.is_overwritten = !is_stale && now != last.new;
            again.extend(is_stale.then(|| (student, field, last.new.clone())));
        }
        self.put(&Vec::from_iter(again.iter().map(|(student, field, text)| (*student, field, &**text))))
    }

    fn put(&mut self, edits: &[(usize, &Field, &str)]) -> Result<(), String> {
        let (roll, class) = (self.roll, self.roll.class());
        self.sheet =
            roll.parse(&self.sheet)?.edited(&class, edits, self.revision).map_err(|it| roll.about(it))?;
        self.matched = roll.parse(&self.sheet)?.for_class(&class).map_err(|why| roll.about(why))?;
        Ok(())
    }
}
