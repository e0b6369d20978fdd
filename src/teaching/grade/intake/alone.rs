//! Says whose work a path is, when it is not a class.

use std::path::{Path, PathBuf};

use super::listing::{self, Entry};
use super::names::stem;
use super::{Intake, Student, Submission, sites, zips};

impl Intake<'_> {
    /// A file or folder out of a site's download has the same owners as it has in the whole download.
    pub(super) fn part_of_download(&self, path: &Path, entries: &[Entry]) -> Option<Vec<Submission>> {
        let full = absolute(path);
        let mut owners = match sites::claim_on(&full, self.document) {
            Some(claim) => {
                let mut entries = entries.to_vec();
                if let (true, Some(own_path)) = (path.is_file(), claim.work()) {
                    entries[0].path = own_path.to_vec();
                }
                vec![Submission { entries, ..claim.owner() }]
            }
            None => sites::gradescope::owners_of(&full, entries)?,
        };
        if self.one_student_each {
            owners.truncate(1);
        }
        for owner in &mut owners {
            owner.argument = Some(path.to_owned());
        }
        Some(owners)
    }

    pub(super) fn named_after_path(&self, path: &Path, entries: Vec<Entry>) -> Submission {
        let parts: Vec<String> = absolute(path).iter().map(listing::text_of).collect();
        // Every student's document has the same name, so there the folder tells them apart.
        let is_in_folder = path.parent().is_some_and(|folder| folder.file_name().is_some());
        let name = match &parts[..] {
            [.., folder, file] if file == self.document && is_in_folder => folder,
            [.., folder] if path.is_dir() => folder,
            [.., file] => stem(file),
            [] => "",
        };
        let student = Student::new(name, None);
        let mut submission = Submission { student, argument: Some(path.to_owned()), ..Submission::default() };
        if !self.one_student_each {
            let in_zip =
                (path.is_file() && entries[0].is_zip()).then(|| zips::list_file(path).ok()).flatten();
            submission.note_unclear_owner(in_zip.as_ref().unwrap_or(&entries), self.document);
        }
        Submission { entries, ..submission }
    }
}

/// With no `..` in it, so that each part is a folder that holds the work.
fn absolute(path: &Path) -> PathBuf {
    let full = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    if full.iter().any(|part| part == "..") { full.canonicalize().unwrap_or(full) } else { full }
}
