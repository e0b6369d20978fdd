//! Turns the paths on the command line into one [`Submission`] for each student.
//!
//! This goes by names, and reads a file only where they do not say whose it is. A submission's files
//! are read when its turn comes, by [`Submission::open`].

mod alone;
mod identity;
mod layout;
mod listing;
mod names;
mod open;
mod ownership;
mod reader;
mod sites;
mod zips;

use std::fs;
use std::path::{Path, PathBuf};

use crate::system::files;
pub use identity::{Origin, Student};
use listing::{Entry, Source};
pub use names::is_number;
pub use open::{Candidate, Opened, Unopened, listed};
pub use ownership::{Namesakes, check_for_repeats, in_rounds};

/// What one student handed in.
#[derive(Clone, Default)]
pub struct Submission {
    pub student: Student,
    pub origin: Origin,
    pub late: bool,
    /// The path on the command line, if that is this submission and no other.
    pub argument: Option<PathBuf>,
    /// What the instructor should know about how it was found.
    pub notes: Vec<String>,
    entries: Vec<Entry>,
    /// Ends the key, if someone else in the download would have the same one.
    tiebreak: String,
    /// The path on the command line in which it was found, for a message.
    place: String,
    lone_file: Option<ownership::LoneFile>,
    /// Whether only a file with the document's name makes it one student's.
    may_be_class: bool,
}

/// How to read the paths.
pub struct Intake<'a> {
    /// The name of the exercise's document.
    pub document: &'a str,
    /// Whether each path is known to be one student's, and never a class.
    pub one_student_each: bool,
    /// Where our own reports go, which may be inside a class's folder.
    pub reports: Option<&'a Path>,
}

impl Intake<'_> {
    /// The submissions at `path`: a file, a folder or a zip.
    pub fn find(&self, path: &Path) -> Result<Vec<Submission>, String> {
        if self.reports.is_some_and(|reports| files::same_file(reports, path)) {
            return Err(format!("{} is the folder of marks, not work to grade", path.display()));
        }
        let cannot_read = |error| files::cannot_read(path, &error);
        let is_folder = fs::metadata(path).map_err(cannot_read)?.is_dir();
        let mut entries = match is_folder {
            true => listing::folder(path, self.reports).map_err(cannot_read)?,
            false => vec![Entry::file(path)],
        };
        let owners = self.part_of_download(path, &entries);
        let class = if self.one_student_each {
            None
        } else if is_folder {
            owners.is_none().then(|| self.as_class(entries.clone())).flatten()
        } else {
            // A class's zip may be named like one student's: `cs_101_2026_week1.zip`.
            self.zip_as_class(path, &mut entries[0])
                .filter(|class| owners.is_none() || self.is_surely_a_class(class))
        };
        let mut found = class.or(owners).unwrap_or_else(|| vec![self.named_after_path(path, entries)]);
        found.iter_mut().for_each(|submission| submission.place = path.display().to_string());
        Ok(found)
    }

    fn is_surely_a_class(&self, class: &[Submission]) -> bool {
        let is_a_student = |submission: &&Submission| {
            submission.student.id.is_some()
                || submission.entries.iter().any(|entry| entry.name() == self.document)
        };
        class.iter().filter(is_a_student).count() > 1
    }

    /// A zip that is not a class is listed again later, so that a few hundred are not all open at once.
    fn zip_as_class(&self, path: &Path, file: &mut Entry) -> Option<Vec<Submission>> {
        match file.is_zip().then(|| zips::list_file(path))? {
            Ok(entries) => self.as_class(entries),
            Err(error) => {
                // It may hold a whole class, so it gets a row with no score, and not a zero.
                file.source = Source::Failed(error.to_string());
                None
            }
        }
    }
}
