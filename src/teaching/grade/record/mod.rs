//! The class's record: who handed in what, kept in `record/` inside the folder of marks.
//!
//! `class.json` is replaced in one step, and names files in `work/` that never change. Everything else in
//! the folder of marks is made from those, the exercise and `adjustments.csv`. Every later release must
//! read this format, but for [`Entry::grading`], which can be worked out again.

mod admit;
mod earlier;
mod subject;
mod work;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use walkdir::WalkDir;

use super::intake::{Origin, Student};
use super::sheets::Adjustment;
use crate::exercise::Exercise;
use crate::system::files::{self, Command, Ledger, cannot_read, cannot_write, digest};
pub use admit::{Admitted, Arrival};
use subject::Subject;
pub use work::{Store, Work};

/// The newest format that this release reads.
const FORMAT: u32 = 2;

const HOW_TO_RECOVER: &str = "Nothing has been changed. Restore `record/` from a backup, or grade the downloads into a \
    new folder, with a copy of adjustments.csv";

pub struct Record {
    pub class: Class,
    /// It is dropped before the lock is.
    pub store: Store,
    path: PathBuf,
    /// Keeps a second grader out, whose students this one would otherwise drop.
    _lock: File,
}

#[derive(Deserialize, Serialize)]
pub struct Class {
    format: u32,
    #[serde(flatten)]
    subject: Subject,
    #[serde(flatten, skip_serializing)]
    before_ledger: earlier::BeforeLedger,
    pub students: Vec<Entry>,
}

#[derive(Deserialize, Serialize)]
pub struct Entry {
    /// What a later download knows this student by.
    key: String,
    /// Names the student's files in the folder.
    pub stem: String,
    pub student: Student,
    pub origin: Origin,
    pub late: bool,
    /// About how the work was found.
    pub notes: Vec<String>,
    pub work: Work,
    /// The work that later downloads replaced, oldest first.
    pub replaced: Vec<Work>,
    /// What was typed for this student when it last changed, and how much work had been replaced by then.
    #[serde(default)]
    typed: Option<(String, usize)>,
    /// The latest grading, in whatever form the release that did it chose.
    #[serde(rename = "marks")]
    pub grading: serde_json::Value,
}

impl Record {
    /// Whether `folder` has a class to grade again.
    pub fn is_in(folder: &Path) -> bool {
        folder.join("record/class.json").exists() || folder.join(super::GRADEBOOK).exists()
    }

    /// Opens the record in the folder of marks, or starts one.
    pub fn open(folder: &Path, exercise: &Exercise) -> Result<Self, String> {
        let own = folder.join("record");
        let (_lock, path, store) = (lock(&own)?, own.join("class.json"), Store::new(own.join("work")));
        let mut class = match fs::read(&path) {
            Ok(bytes) => {
                Class::read(&bytes).map_err(|why| format!("cannot read {}: {why}", path.display()))?
            }
            Err(error) if has_had_record(folder) => {
                return Err(format!("{}. {HOW_TO_RECOVER}", cannot_read(&path, &error)));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => earlier::class_in(folder, &store, exercise)?,
            Err(error) => return Err(cannot_read(&path, &error)),
        };
        class.subject.change_to(Subject::of(exercise), folder)?;
        class.format = FORMAT;
        class.before_ledger.students = class.students.len();
        Ok(Self { class, store, path, _lock })
    }

    /// Fails if anyone's work cannot be read, since that student's score would go from the reports.
    pub fn check_work_is_there(&self) -> Result<(), String> {
        self.class.students.iter().try_for_each(|Entry { student, work, .. }| {
            self.store
                .check(work)
                .map_err(|why| format!("the work of {student} is lost: {why}. {HOW_TO_RECOVER}"))
        })
    }

    /// Hands `write` the file that holds the record, and what it should hold now.
    pub fn write_with<T>(
        &self,
        write: impl FnOnce((PathBuf, Vec<u8>)) -> Result<T, String>,
    ) -> Result<T, String> {
        let bytes =
            serde_json::to_vec(&self.class).map_err(|error| cannot_write(&self.path, &error.into()))?;
        let outcome = write((self.path.clone(), bytes.clone()));
        // Even a run that stops may have got as far as the record, which then names the new copies.
        if outcome.is_ok() || fs::read(&self.path).is_ok_and(|now| now == bytes) {
            self.store.keep_new_files();
        }
        outcome
    }
}

impl Entry {
    /// Notes the marks that are typed for this student, and says whether they were given to work that is now replaced.
    /// Whatever was typed before a run was given before that run's work came, which is so if the work `is_new`.
    pub fn note_typed(&mut self, adjustment: &Adjustment, is_new: bool) -> bool {
        let Adjustment { manual, points, comment, .. } = adjustment;
        let now = (!manual.is_empty() || *points != 0.0 || !comment.is_empty())
            .then(|| digest(json!([manual, points, comment]).to_string().as_bytes()));
        if now.as_ref() != self.typed.as_ref().map(|(typed, _)| typed) {
            self.typed = now.map(|now| (now, self.replaced.len() - usize::from(is_new)));
        }
        self.typed.as_ref().is_some_and(|&(_, replaced)| replaced != self.replaced.len())
    }

    /// Where the student's feedback, page and own code go in the folder of marks.
    pub fn report_names(&self) -> [String; 3] {
        let stem = &self.stem;
        [format!("feedback/{stem}.txt"), format!("students/{stem}.html"), format!("code/{stem}.txt")]
    }
}

impl Class {
    fn new(exercise: &Exercise) -> Self {
        Self {
            format: FORMAT,
            subject: Subject::of(exercise),
            before_ledger: Default::default(),
            students: Vec::new(),
        }
    }

    fn read(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let damaged = |why: &dyn std::fmt::Display| format!("it is damaged ({why}). {HOW_TO_RECOVER}");
        let Version { format } = serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        if format > FORMAT {
            return Err("a newer astarte wrote it".into());
        }
        let class: Self = serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        match class.flaw() {
            Some(flaw) => Err(damaged(&flaw)),
            None => Ok(class),
        }
    }

    /// Something that no release writes.
    fn flaw(&self) -> Option<&'static str> {
        let mut stems = HashSet::new();
        self.students.iter().find_map(|Entry { stem, work, .. }| {
            if *stem != admit::safe(stem) || !work.is_sound() {
                Some("it names a file that it cannot have")
            } else if !stems.insert(stem.to_lowercase()) {
                Some("two students would share a file of feedback")
            } else {
                matches!(work, Work::Earlier(it) if it.has_impossible_score())
                    .then_some("a mark is too large")
            }
        })
    }
}

/// Students' pages are written only after a record is. Without it they might be all that is left of the work.
fn has_had_record(folder: &Path) -> bool {
    let mut pages = fs::read_dir(folder.join("students")).into_iter().flatten().flatten();
    (folder.join("record/work").exists() || Ledger::shows(folder, Command::Grade))
        && pages.any(|page| page.path().extension().is_some_and(|ending| ending == "html"))
}

fn lock(folder: &Path) -> Result<File, String> {
    let path = folder.join("lock");
    let file = fs::create_dir_all(folder)
        .and_then(|()| File::create(&path))
        .map_err(|error| cannot_write(&path, &error))?;
    // A network drive may have no locks at all, which is no reason not to grade.
    if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
        return Err(format!(
            "another astarte is grading into {} just now",
            folder.with_file_name("").display()
        ));
    }
    // This run may have nothing to write where the last one was killed.
    let around = WalkDir::new(folder.with_file_name("")).max_depth(2).into_iter().flatten();
    around.filter(|it| it.file_type().is_dir()).for_each(|it| files::remove_leftovers(it.path()));
    Ok(file)
}
