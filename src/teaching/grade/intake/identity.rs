//! Who handed a submission in, and through which course site.
//!
//! Folders of marks store these types and keys, so their spelling must not change.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::Submission;

/// A person, or a group that handed in one piece of work.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Student {
    pub name: String,
    /// The course site's own.
    pub id: Option<String>,
    pub email: Option<String>,
}

/// The course site that work came from, with what that site needs to take feedback back.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(tag = "site", rename_all = "snake_case")]
pub enum Origin {
    #[default]
    NoSite,
    Canvas {
        /// What the files' names have before the id, without `LATE`.
        name_prefix: String,
        /// The latest upload's. A text entry or a link has none.
        attachment_id: Option<u64>,
        /// Whether the student's id is an anonymous one, which no gradebook has.
        anonymous: bool,
    },
    Moodle {
        /// What comes before a file's own name: `Ada Quill_501_assignsubmission_file/`.
        folder_prefix: String,
        /// Whether the download shows that this is a group. Often only the worksheet does.
        known_group: bool,
    },
    Blackboard,
    Brightspace,
    Gradescope,
}

impl Student {
    pub(super) fn new(name: &str, id: Option<&str>) -> Self {
        Self { name: name.to_owned(), id: id.map(String::from), email: None }
    }
}

/// As messages name a student: `Ada Quill (501)`.
impl std::fmt::Display for Student {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.id {
            Some(id) => write!(out, "{} ({id})", self.name),
            None => write!(out, "{}", self.name),
        }
    }
}

impl Submission {
    /// The same for one student in two downloads from a site, and different for two people in one.
    pub fn key(&self) -> String {
        let Student { name, id, email } = &self.student;
        let site = match self.origin {
            Origin::NoSite => "none",
            Origin::Canvas { anonymous: false, .. } => "canvas",
            Origin::Canvas { anonymous: true, .. } => "canvas-anonymous",
            Origin::Moodle { .. } => "moodle",
            Origin::Blackboard => "blackboard",
            Origin::Brightspace => "brightspace",
            Origin::Gradescope => "gradescope",
        };
        // Only Gradescope gives an address. It is the account there, while the id is typed in by hand.
        let (kind, value) = match (email, id) {
            (Some(email), _) => ("email", email),
            (None, Some(id)) => ("id", id),
            (None, None) => ("name", name),
        };
        // macOS may store `ë` as `e` and an accent.
        format!("{site}/{kind}/{}{}", value.nfc(), self.tiebreak)
    }
}

/// Gives different keys to the people of one download who would share one, and says so.
pub fn keep_apart(class: &mut [Submission]) {
    let mut by_key: HashMap<String, Vec<&mut Submission>> = HashMap::new();
    for submission in class {
        by_key.entry(submission.key()).or_default().push(submission);
    }
    for sharers in by_key.into_values().filter(|sharers| sharers.len() > 1) {
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        for submission in sharers {
            let name = &submission.student.name;
            let count = namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            submission.tiebreak = format!("/{name}/{count}");
            let shared = if submission.student.id.is_some() { "id" } else { "name" };
            submission
                .notes
                .push(format!("Another row has the same {shared}. They were taken for two people."));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::super::Intake;
    use super::*;

    fn keys(path: &Path) -> Vec<String> {
        let intake = Intake { document: "a.ast", one_student_each: false, reports: None };
        intake.find(path).unwrap().iter().map(Submission::key).collect()
    }

    /// A folder of these files, each of which could be the metadata or a receipt.
    fn download(files: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "Name: Ada (a_q)\nsubmission_1: {':submitters': [{':sid': 7}]}").unwrap();
        }
        folder
    }

    #[test]
    fn a_part_of_a_download_has_the_key_that_it_has_in_the_whole() {
        let attempt = "w_x_a_q_attempt_2026-10-05-14-03-22";
        for (first, other, expected) in [
            ("ada_LATE_101_900_a.ast", "bo_102_901_a.ast", "canvas/id/101"),
            ("anon_Kp3xZ_900_a.ast", "anon_kp3xz_901_a.ast", "canvas-anonymous/id/Kp3xZ"),
            ("cs_101_2001_ada.ast", "cs_101_2002_bo.ast", "none/name/cs_101_2001_ada"),
            ("A_5_assignsubmission_file/x/b.ast", "None_assignsubmission_file/a.ast", "moodle/id/5"),
            (&format!("{attempt}_a.ast"), &format!("{attempt}.txt"), "blackboard/id/a_q"),
            ("1-9 - Ada - Oct 5, 2026 1022 AM/b.ast", "index.html", "brightspace/id/1"),
            ("submission_1/b.ast", "submission_metadata.yml", "gradescope/id/7"),
            ("ada/a.ast", "bo/a.ast", "none/name/ada"),
        ] {
            let folder = download(&[first, other]);
            assert_eq!(keys(folder.path())[0], expected);
            for part in Path::new(first).ancestors().filter(|part| part.file_name().is_some()) {
                assert_eq!(keys(&folder.path().join(part)), [expected], "{}", part.display());
            }
        }
    }

    #[test]
    fn two_people_with_one_number_have_two_keys() {
        let folder = download(&["Ada_12_assignsubmission_file/a.ast", "Red_12_assignsubmission_file/a.ast"]);
        assert_eq!(keys(folder.path()), ["moodle/id/12/Ada/1", "moodle/id/12/Red/1"]);
    }

    #[test]
    fn a_stored_origin_is_read_again() {
        let stored = r#"{"site":"canvas","name_prefix":"ada","attachment_id":900,"anonymous":false}"#;
        let origin = Origin::Canvas { name_prefix: "ada".into(), attachment_id: Some(900), anonymous: false };
        assert_eq!(serde_json::from_str::<Origin>(stored).unwrap(), origin);
        assert_eq!(serde_json::to_string(&Origin::default()).unwrap(), r#"{"site":"no_site"}"#);
    }
}
