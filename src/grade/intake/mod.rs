//! Turns the paths on the command line into one [`Submission`] for each student.
//!
//! This looks at names alone. A submission's files are read when its turn comes, by [`Submission::open`].

mod listing;
mod open;
mod sites;
mod submitters;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::files;
use listing::{Entry, Source};
pub use open::{Candidate, Opened, Unopened, listed};
use sites::Claim;

const MOST_METADATA_BYTES: u64 = 256 << 20;

/// What one student handed in.
#[derive(Clone, Default)]
pub struct Submission {
    pub student: Student,
    pub late: bool,
    /// The path on the command line, if that is this submission and no other.
    pub argument: Option<PathBuf>,
    /// What the instructor should know about how it was found.
    pub notes: Vec<String>,
    entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Student {
    pub name: String,
    /// The course site's own.
    pub id: Option<String>,
    pub email: Option<String>,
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
        let cannot_read = |error| files::cannot_read(path, &error);
        let file = Entry::file(path);
        let (class, entries) = if fs::metadata(path).map_err(cannot_read)?.is_dir() {
            let entries = listing::folder(path, self.reports).map_err(cannot_read)?;
            (self.as_class(entries.clone()), entries)
        } else {
            // A zip that is not a class is listed again later, so that a few hundred are not all open at once.
            // So is one that cannot be listed, which may be one student's, and then needs a row.
            let entries = if file.is_zip() { listing::zip_file(path).ok() } else { None };
            (entries.and_then(|entries| self.as_class(entries)), vec![file])
        };
        Ok(class.unwrap_or_else(|| vec![self.alone(path, entries)]))
    }

    fn alone(&self, path: &Path, mut entries: Vec<Entry>) -> Submission {
        let full = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let parts: Vec<String> = full.iter().map(|part| part.to_string_lossy().into_owned()).collect();
        let last = |count| &parts[parts.len().saturating_sub(count)..];
        let mut submission = Submission { argument: Some(path.to_owned()), ..Submission::default() };
        match sites::canvas(last(1)).or_else(|| sites::moodle(last(2))) {
            Some(claim) => {
                if path.is_file() && !claim.path.is_empty() {
                    entries[0].path = claim.path;
                }
                (submission.student, submission.late) = (claim.student, claim.late);
            }
            None => {
                // Every student's document has the same name, so there the folder tells them apart.
                let is_in_folder = path.parent().is_some_and(|folder| folder.file_name().is_some());
                submission.student.name = match last(2) {
                    [folder, file] if file == self.document && is_in_folder => folder.clone(),
                    [.., name] if path.is_dir() => name.clone(),
                    _ => stem(&last(1).concat()).to_owned(),
                };
            }
        }
        Submission { entries, ..submission }
    }

    /// Shares `entries` out among students, unless they look like the work of one.
    fn as_class(&self, mut entries: Vec<Entry>) -> Option<Vec<Submission>> {
        if self.one_student_each {
            return None;
        }
        let mut is_export = false;
        // The folder of a download's only student is no wrapper.
        while let Some(wrapper) = wrapper(&entries)
            && sites::moodle(&entries[0].path[..1]).is_none()
            && !(is_export && sites::gradescope(&entries[0].path).is_some())
        {
            is_export = wrapper.starts_with("assignment_") && wrapper.ends_with("_export");
            entries.retain_mut(|entry| {
                entry.path.remove(0);
                entry.path != [""]
            });
        }
        if let Some(class) = as_download(&entries, is_export) {
            return Some(class);
        }
        let groups = by_first_part(entries);
        let with_document = |depth| {
            let is_document = |entry: &Entry| entry.path.len() == depth && self.is_document(entry);
            groups.values().filter(|group| group.iter().any(is_document)).count()
        };
        // In doubt it is a class: a row too many is noticed, and a student with no row is not.
        let is_one_student = groups.len() < 2 || (with_document(1) > 0 && with_document(2) < 2);
        (!is_one_student).then(|| groups.into_iter().map(named_after_group).collect())
    }

    fn is_document(&self, entry: &Entry) -> bool {
        entry.name().eq_ignore_ascii_case(self.document)
    }
}

impl Student {
    fn new(name: &str, id: &str) -> Self {
        Self { name: name.to_owned(), id: Some(id.to_owned()), email: None }
    }
}

type Site = fn(&[String]) -> Option<Claim>;

/// Recognises a course site by most of the names at the top, so that no one student's file can mislead it.
fn as_download(entries: &[Entry], is_export: bool) -> Option<Vec<Submission>> {
    let (metadata, work): (Vec<Entry>, Vec<Entry>) =
        entries.iter().cloned().partition(|entry| entry.path == [submitters::FILE_NAME]);
    let groups = by_first_part(work.clone());
    let fits = |site: Site| {
        let claimed = groups.values().filter(|group| group.iter().any(|entry| site(&entry.path).is_some()));
        2 * claimed.count() >= groups.len().max(1)
    };
    if (is_export || !metadata.is_empty()) && fits(sites::gradescope) {
        return Some(with_submitters(share_out(&work, sites::gradescope), metadata.first()));
    }
    [sites::canvas as Site, sites::moodle]
        .into_iter()
        .find(|site| fits(*site))
        .map(|site| share_out(&work, site))
}

/// Groups by id and name: names repeat, and a date in a file's name can pass for an id.
/// What the site did not name gets a row too.
fn share_out(entries: &[Entry], site: Site) -> Vec<Submission> {
    let mut by_id: BTreeMap<(Option<String>, String), Submission> = BTreeMap::new();
    let mut strays = Vec::new();
    for entry in entries {
        let Some(Claim { student, late, upload, path }) = site(&entry.path) else {
            strays.extend(Some(entry.clone()).filter(|entry| !matches!(entry.source, Source::Folder)));
            continue;
        };
        let submission = by_id
            .entry((student.id.clone(), student.name.clone()))
            .or_insert_with(|| Submission { student, ..Submission::default() });
        submission.late |= late;
        if !path.is_empty() {
            submission.entries.push(Entry { path, upload, ..entry.clone() });
        } else if !matches!(entry.source, Source::Folder) {
            submission.notes.push(format!("{} is a text entry or a link, which is not graded.", entry.shown));
        }
    }
    let mut class: Vec<Submission> = by_id.into_values().collect();
    class.sort_by_cached_key(|submission| submission.student.name.to_lowercase());
    class.extend(by_first_part(strays).into_iter().map(named_after_group));
    class
}

/// Gives each member of a Gradescope group a row, even if the group's folder is missing.
fn with_submitters(folders: Vec<Submission>, metadata: Option<&Entry>) -> Vec<Submission> {
    let groups = metadata
        .ok_or_else(|| "it is missing".to_owned())
        .and_then(|entry| entry.read(MOST_METADATA_BYTES).map_err(|error| error.to_string()))
        .and_then(|bytes| submitters::by_folder(&String::from_utf8_lossy(&bytes)));
    let (mut groups, why) =
        groups.map_or_else(|why| (BTreeMap::new(), why), |groups| (groups, "it is not listed there".into()));
    let mut class = Vec::new();
    for mut folder in folders {
        let members = groups.remove(&folder.student.name).unwrap_or_default();
        class.extend(members.iter().map(|student| Submission { student: student.clone(), ..folder.clone() }));
        if members.is_empty() {
            folder.notes.push(format!("{} does not say whose this is: {why}.", submitters::FILE_NAME));
            class.push(folder);
        }
    }
    class.extend(
        groups.into_values().flatten().map(|student| Submission { student, ..Submission::default() }),
    );
    class.sort_by_cached_key(|submission| submission.student.name.to_lowercase());
    class
}

/// The name of a folder that holds everything.
fn wrapper(entries: &[Entry]) -> Option<&str> {
    let name = &entries.first()?.path[0];
    entries.iter().all(|entry| entry.path.len() > 1 && entry.path[0] == *name).then_some(name)
}

/// Each file or folder at the top, but for a README, which is nobody's work.
fn by_first_part(entries: Vec<Entry>) -> BTreeMap<String, Vec<Entry>> {
    let mut groups: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    for entry in entries {
        if entry.path.len() > 1 || !stem(entry.name()).eq_ignore_ascii_case("readme") {
            groups.entry(entry.path[0].clone()).or_default().push(entry);
        }
    }
    groups
}

fn named_after_group((first_part, mut entries): (String, Vec<Entry>)) -> Submission {
    let mut name = stem(&first_part);
    for entry in entries.iter_mut().filter(|entry| entry.path.len() > 1) {
        entry.path.remove(0);
        name = &first_part;
    }
    Submission {
        student: Student { name: name.to_owned(), ..Student::default() },
        entries,
        ..Submission::default()
    }
}

/// A file's name without its ending, which may be double: `.ast.html`.
fn stem(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem.strip_suffix(".ast").unwrap_or(stem)
}
