//! Decides whether a folder or a zip is a class, and shares its files out among the students.

use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;

use super::identity::keep_apart;
use super::listing::{Entry, Source};
use super::names::stem;
use super::{Intake, Student, Submission, sites, zips};

/// The most that is unpacked of a zip within a zip, to see whether it is a site's download.
const MOST_INNER_ZIP_BYTES: u64 = 64 << 20;

impl Intake<'_> {
    /// Shares `entries` out among students, unless they look like the work of one.
    pub(super) fn as_class(&self, mut entries: Vec<Entry>) -> Option<Vec<Submission>> {
        if let Some(class) = self.as_download(&mut entries) {
            return Some(class);
        }
        let doubt = sites::canvas::resemblance(&entries);
        let groups = by_first_part(entries);
        let with_document = |depth| {
            let is_document =
                |entry: &Entry| entry.path.len() == depth && entry.name().eq_ignore_ascii_case(self.document);
            groups.values().filter(|group| group.iter().any(is_document)).count()
        };
        // In doubt it is a class: a row too many is noticed, and a student with no row is not.
        if with_document(1) > 0 && with_document(2) < 2 {
            return None;
        }
        let mut class = Vec::new();
        for mut submission in named_after_groups(groups) {
            submission.notes.extend(doubt.map(String::from));
            class.extend(self.download_within(&submission).unwrap_or_else(|| vec![submission]));
        }
        (class.len() > 1).then_some(class)
    }

    /// Takes off any folders that wrap everything, and then reads the names as a course site's.
    fn as_download(&self, entries: &mut Vec<Entry>) -> Option<Vec<Submission>> {
        let mut is_export = false;
        // The folder of a download's only student is no wrapper.
        while let Some(wrapper) = wrapper(entries)
            && !sites::is_student_folder(wrapper, is_export)
        {
            is_export = sites::gradescope::is_export(wrapper);
            entries.retain_mut(|entry| {
                entry.path.remove(0);
                entry.path != [""]
            });
        }
        let mut class = sites::read_download(entries, self.document, is_export)?;
        keep_apart(&mut class);
        Some(class)
    }

    /// What passes for one student's folder or zip may be a whole download, such as one section's.
    fn download_within(&self, submission: &Submission) -> Option<Vec<Submission>> {
        let mut entries = match &submission.entries[..] {
            [zip] if zip.is_zip() => list_zip(zip)?,
            entries => entries.iter().filter(|entry| entry.path != [""]).cloned().collect(),
        };
        let class = self.as_download(&mut entries)?;
        let has_id = |submission: &Submission| submission.student.id.is_some();
        (class.len() > 1 && class.iter().all(has_id)).then_some(class)
    }
}

fn list_zip(zip: &Entry) -> Option<Vec<Entry>> {
    let entries = match &zip.source {
        Source::File(path) => zips::list_file(path),
        _ => zips::list(Box::new(Cursor::new(zip.read(MOST_INNER_ZIP_BYTES).ok()?))),
    };
    let shown_in_zip = |entry: Entry| Entry { shown: format!("{}/{}", zip.shown, entry.shown), ..entry };
    Some(entries.ok()?.into_iter().map(shown_in_zip).collect())
}

/// The name of a folder that holds everything.
fn wrapper(entries: &[Entry]) -> Option<&str> {
    let name = &entries.first()?.path[0];
    entries.iter().all(|entry| entry.path.len() > 1 && entry.path[0] == *name).then_some(name)
}

/// Each file or folder at the top, but for a README, which is nobody's work.
pub fn by_first_part(entries: Vec<Entry>) -> BTreeMap<String, Vec<Entry>> {
    let mut groups: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    for entry in entries {
        if entry.path.len() > 1 || !stem(entry.name()).eq_ignore_ascii_case("readme") {
            groups.entry(entry.path[0].clone()).or_default().push(entry);
        }
    }
    groups
}

/// A student for each file or folder. A file's ending stays in the name only to tell two apart.
pub fn named_after_groups(groups: BTreeMap<String, Vec<Entry>>) -> Vec<Submission> {
    let short_name = |first_part: &str, entries: &[Entry]| {
        let is_folder = entries.iter().any(|entry| entry.path.len() > 1);
        if is_folder { first_part } else { stem(first_part) }.to_owned()
    };
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (first_part, entries) in &groups {
        *uses.entry(short_name(first_part, entries)).or_default() += 1;
    }
    let submission = |(first_part, mut entries): (String, Vec<Entry>)| {
        let name = Some(short_name(&first_part, &entries)).filter(|name| uses[name] == 1);
        for entry in entries.iter_mut().filter(|entry| entry.path.len() > 1) {
            entry.path.remove(0);
        }
        Submission {
            student: Student::new(&name.unwrap_or(first_part), None),
            entries,
            ..Submission::default()
        }
    };
    let mut class: Vec<Submission> = groups.into_iter().map(submission).collect();
    keep_apart(&mut class);
    class
}
