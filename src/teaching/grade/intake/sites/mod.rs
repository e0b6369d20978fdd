//! Reads whose work each file is from the way that a course site names its downloads.

mod blackboard;
mod brightspace;
pub mod canvas;
pub mod gradescope;
mod moodle;
mod submitters;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::layout::{by_first_part, named_after_groups};
use super::listing::{self, Entry, Source};
use super::{Origin, Student, Submission};

/// What a site's name for a file says about it.
#[derive(Debug, Default)]
pub struct Claim {
    student: Student,
    origin: Origin,
    late: bool,
    /// Of two uploads, the later has the greater number.
    upload: u64,
    attempt: Attempt,
    content: Content,
    /// Why the name may have been misread.
    doubt: Option<&'static str>,
}

/// One of the times that a student handed in, on a site whose download has them all.
#[derive(Clone, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
struct Attempt {
    /// As the digits `YYYYMMDDhhmm`, perhaps with seconds, if the date could be read.
    time: Option<u64>,
    /// As the site wrote it.
    date: String,
}

#[derive(Debug, Default)]
enum Content {
    /// A file, with its path as the student uploaded it.
    Work(Vec<String>),
    TextEntry,
    /// What the site itself adds: a receipt, or the student's folder.
    #[default]
    Packaging,
}

/// Each entry's claim, if its name is in the site's form.
type Claims = Vec<Option<Claim>>;

/// A row for each student, if `entries` are a site's download.
pub fn read_download(entries: &[Entry], document: &str, is_export: bool) -> Option<Vec<Submission>> {
    if let Some(class) = gradescope::read_export(entries, is_export) {
        return Some(class);
    }
    // Canvas is last, as the others' names can hold two numbers too.
    share_out(entries, moodle::claims(entries))
        .or_else(|| share_out(entries, blackboard::claims(entries)))
        .or_else(|| brightspace::read_download(entries))
        .or_else(|| share_out(entries, canvas::claims(entries, document)))
}

/// The claim on a file or folder on disk, by its own name or that of a folder around it.
pub fn claim_on(path: &Path, document: &str) -> Option<Claim> {
    let parts: Vec<String> = path.iter().map(listing::text_of).collect();
    let by_folder = moodle::claim(&parts).or_else(|| brightspace::claim(&parts));
    let name = parts.last()?;
    if by_folder.is_some() || !path.is_file() || !(blackboard::fits(name) || canvas::fits(name)) {
        return by_folder;
    }
    // These two sites' names are read in the light of the rest of the download.
    let entries = listing::with_neighbours(path);
    blackboard::claims(&entries).swap_remove(0).or_else(|| canvas::claims(&entries, document).swap_remove(0))
}

pub fn is_student_folder(name: &str, is_in_export: bool) -> bool {
    let path = [name.to_owned()];
    moodle::claim(&path).is_some()
        || brightspace::claim(&path).is_some()
        || (is_in_export && gradescope::number(name).is_some())
}

impl Claim {
    /// The path as the student uploaded it, if this is their work.
    pub fn work(&self) -> Option<&[String]> {
        if let Content::Work(path) = &self.content { Some(path) } else { None }
    }

    /// Whose it is, as a submission with no files yet.
    pub fn owner(&self) -> Submission {
        Submission {
            student: self.student.clone(),
            origin: self.origin.clone(),
            late: self.late,
            notes: self.doubt.into_iter().map(String::from).collect(),
            ..Submission::default()
        }
    }
}

impl Content {
    /// What is at `path` within a student's folder, where the folder itself is no work.
    fn at(path: Vec<String>) -> Self {
        if path.iter().all(String::is_empty) { Self::Packaging } else { Self::Work(path) }
    }
}

/// Gives each student their entries. What the site did not name gets a row too.
///
/// It is `None` unless half of the names at the top are claimed, so that no one file can mislead it.
fn share_out(entries: &[Entry], claims: Claims) -> Option<Vec<Submission>> {
    // By name as well as id, since a number that only looks like an id must not merge two people.
    let mut by_student: BTreeMap<_, Vec<(&Entry, Claim)>> = BTreeMap::new();
    let (mut claimed, mut strays) = (BTreeSet::new(), Vec::new());
    for (entry, claim) in entries.iter().zip(claims) {
        if let Some(claim) = claim {
            claimed.insert(&entry.path[0]);
            let Student { name, id, .. } = claim.student.clone();
            by_student.entry((name.to_lowercase(), id, name)).or_default().push((entry, claim));
        } else if !matches!(entry.source, Source::Folder) {
            strays.push(entry.clone());
        }
    }
    let strays = by_first_part(strays);
    if claimed.len() < strays.keys().filter(|name| !claimed.contains(name)).count().max(1) {
        return None;
    }
    Some(by_student.into_values().filter_map(submission).chain(named_after_groups(strays)).collect())
}

/// One student's submission, from all that the download has of theirs.
fn submission(mut files: Vec<(&Entry, Claim)>) -> Option<Submission> {
    let note_on_attempts = keep_latest_attempt(&mut files);
    let (_, latest) = files.iter().max_by_key(|(_, claim)| (claim.work().is_some(), claim.upload))?;
    let mut submission = latest.owner();
    submission.notes.extend(note_on_attempts);
    for (entry, Claim { late, upload, content, .. }) in files {
        submission.late |= late;
        match content {
            Content::Work(path) => submission.entries.push(Entry { path, upload, ..entry.clone() }),
            Content::TextEntry if !matches!(entry.source, Source::Folder) => {
                submission
                    .notes
                    .push(format!("{} is a text entry or a link, which is not graded.", entry.shown));
            }
            Content::TextEntry | Content::Packaging => {}
        }
    }
    Some(submission)
}

/// Drops the files of earlier attempts, and gives a note if there were any.
fn keep_latest_attempt(files: &mut Vec<(&Entry, Claim)>) -> Option<String> {
    let attempts: BTreeSet<Attempt> = files.iter().map(|(_, claim)| claim.attempt.clone()).collect();
    let (count, latest) = (attempts.len(), attempts.last()?);
    if count == 1 {
        return None;
    }
    if attempts.iter().all(|attempt| attempt.time.is_some()) {
        files.retain(|(_, claim)| claim.attempt.time == latest.time);
        return Some(format!("Of {count} attempts, only the latest was read: {}.", latest.date));
    }
    // Each attempt becomes a folder, so that none of its files hides another's.
    for (_, Claim { content, attempt, .. }) in files {
        if let Content::Work(path) = content {
            path.insert(0, attempt.date.clone());
        }
    }
    Some(format!(
        "The dates of {count} attempts could not be put in order. Check that the latest was graded."
    ))
}

#[cfg(test)]
impl Claim {
    /// As `name|id|path`, with `|late` if it is.
    fn summary(&self) -> String {
        let (Student { name, id, .. }, late) = (&self.student, if self.late { "|late" } else { "" });
        format!("{name}|{}|{}{late}", id.as_deref().unwrap_or("-"), self.work().unwrap_or_default().join("/"))
    }
}
