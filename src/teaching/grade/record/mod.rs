//! The class's record: who handed in what, kept in `record/` inside the folder of marks.
//!
//! `class.json` is replaced in one step, and names files in `work/` that never change. Everything else in
//! the folder of marks is made from those, the exercise and `adjustments.csv`. Every later release must
//! read this format, but for [`Entry::grading`], which can be worked out again.

mod admit;
mod earlier;
mod history;
mod subject;
mod work;

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::intake::{Origin, Student};
use crate::exercise::Exercise;
use crate::system::files::{self, Command, Ledger, cannot_read, cannot_write};
pub use admit::{Admitted, Arrival};
pub use history::{Before, Edition};
use subject::Subject;
pub use work::{Store, Work};

/// Where the record is, in a folder of marks.
pub const FILE: &str = "record/class.json";
/// How long to wait for another grader, such as that of the marking page, to be done with the folder.
const PATIENCE: Duration = Duration::from_secs(5);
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
    #[serde(flatten)]
    flags: Flags,
    pub students: Vec<Entry>,
    /// By each student's stem, how the latest run that changed any marks changed theirs.
    #[serde(default)]
    pub changes: BTreeMap<String, String>,
    /// A digest of what the files for the course site were made from.
    #[serde(default)]
    pub uploaded: Option<String>,
}

/// The flags of the latest run, with which marking in the page goes on.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Flags {
    pub public_only: bool,
    pub shows_hidden: bool,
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
    /// Whether the latest roster had the work as a draft.
    #[serde(default)]
    pub is_draft: bool,
    #[serde(default)]
    history: history::History,
    /// The latest grading, in whatever form the release that did it chose.
    #[serde(rename = "marks")]
    pub grading: serde_json::Value,
}

impl Record {
    /// Whether `folder` has a class to grade again.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists() || folder.join(super::GRADEBOOK).exists()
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
        class.flags = Flags { public_only: exercise.public_only, shows_hidden: exercise.shows_hidden };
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

impl Flags {
    /// They are off in a record that cannot be read. Opening it tells of that.
    pub fn in_record(bytes: &[u8]) -> Self {
        serde_json::from_slice(bytes).unwrap_or_default()
    }

    pub fn apply_to(self, exercise: &mut Exercise) {
        if self.public_only {
            exercise.drop_hidden_tests();
        }
        exercise.shows_hidden = self.shows_hidden;
    }
}

impl Class {
    fn new(exercise: &Exercise) -> Self {
        Self {
            format: FORMAT,
            subject: Subject::of(exercise),
            before_ledger: Default::default(),
            flags: Flags::default(),
            students: Vec::new(),
            changes: BTreeMap::new(),
            uploaded: None,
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
    let start = Instant::now();
    while let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
        if start.elapsed() > PATIENCE {
            return Err(format!(
                "another astarte is grading into {} just now",
                folder.with_file_name("").display()
            ));
        }
        thread::sleep(PATIENCE / 100);
    }
    // This run may have nothing to write where the last one was killed.
    let around = WalkDir::new(folder.with_file_name("")).max_depth(2).into_iter().flatten();
    around.filter(|it| it.file_type().is_dir()).for_each(|it| files::remove_leftovers(it.path()));
    Ok(file)
}
