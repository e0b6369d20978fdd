//! Gradescope exports `assignment_<id>_export/submission_<n>/<file>`, with a file that says whose each
//! folder is.

use std::collections::BTreeMap;
use std::path::Path;

use super::super::names::is_number;
use super::super::reader::as_text;
use super::submitters::{self, FILE_NAME};
use super::{Claim, Content, Entry, Origin, Student, Submission, share_out};

const MOST_METADATA_BYTES: u64 = 256 << 20;

/// The members of each folder's group, or why they are not known.
type Groups = Result<BTreeMap<String, Vec<Student>>, String>;

pub fn is_export(folder: &str) -> bool {
    folder.starts_with("assignment_") && folder.ends_with("_export")
}

/// The number in the name of a submission's folder.
pub fn number(folder: &str) -> Option<&str> {
    folder.strip_prefix("submission_").filter(|number| is_number(number))
}

/// Gives each member of a group a row, even if the group's folder is missing.
pub fn read_export(entries: &[Entry], is_export: bool) -> Option<Vec<Submission>> {
    let (metadata, work): (Vec<Entry>, Vec<Entry>) =
        entries.iter().cloned().partition(|entry| entry.path == [FILE_NAME]);
    if !is_export && metadata.is_empty() {
        return None;
    }
    let folders = share_out(&work, work.iter().map(|entry| claim(&entry.path)).collect())?;
    let mut groups = read_groups(metadata.first());
    let mut class: Vec<_> = folders.into_iter().flat_map(|folder| members(folder, &mut groups)).collect();
    let without_work = |student| Submission { student, origin: Origin::Gradescope, ..Submission::default() };
    class.extend(groups.unwrap_or_default().into_values().flatten().map(without_work));
    class.sort_by_cached_key(|submission| submission.student.name.to_lowercase());
    Some(class)
}

/// A row for each owner of `entries`, if they are at a `path` within an export on disk.
pub fn owners_of(path: &Path, entries: &[Entry]) -> Option<Vec<Submission>> {
    path.ancestors().find_map(|folder| {
        let claim = claim(&[folder.file_name()?.to_str()?.to_owned(), String::new()])?;
        let metadata = Some(folder.with_file_name(FILE_NAME)).filter(|file| file.is_file())?;
        let folder = Submission { entries: entries.to_vec(), ..claim.owner() };
        Some(members(folder, &mut read_groups(Some(&Entry::file(&metadata)))))
    })
}

/// The student is named after the folder, until the metadata says more.
fn claim(path: &[String]) -> Option<Claim> {
    let [folder, inner @ ..] = path else { return None };
    let number = number(folder).filter(|_| !inner.is_empty())?;
    Some(Claim {
        student: Student::new(folder, Some(number)),
        origin: Origin::Gradescope,
        content: Content::at(inner.to_vec()),
        ..Claim::default()
    })
}

fn read_groups(metadata: Option<&Entry>) -> Groups {
    let bytes =
        metadata.ok_or("it is missing")?.read(MOST_METADATA_BYTES).map_err(|error| error.to_string())?;
    submitters::by_folder(&as_text(&bytes))
}

/// Takes the folder's group out of `groups`, and gives each member a copy of the work.
fn members(mut folder: Submission, groups: &mut Groups) -> Vec<Submission> {
    let why = match groups.as_mut().map(|groups| groups.remove(&folder.student.name).unwrap_or_default()) {
        Ok(members) if members.is_empty() => "it is not listed there",
        Ok(members) => {
            return members.into_iter().map(|student| Submission { student, ..folder.clone() }).collect();
        }
        Err(why) => why,
    };
    folder.notes.push(format!("{FILE_NAME} does not say whose this is: {why}."));
    vec![folder]
}
