//! Which exercise a folder of marks is for. An exercise may be edited, but another may not take its place.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::exercise::Exercise;
use crate::system::terminal::report_warning;

#[derive(Deserialize, Serialize)]
pub struct Subject {
    /// Empty, like `document`, for a folder from before the record.
    title: String,
    document: String,
    /// Their names.
    #[serde(default)]
    tests: Vec<String>,
    #[serde(default)]
    hidden_tests: Vec<String>,
}

impl Subject {
    pub fn of(exercise: &Exercise) -> Self {
        let tests = || exercise.tests.iter();
        Self {
            title: exercise.title().to_owned(),
            document: exercise.document().to_owned(),
            tests: tests().map(|test| test.name.clone()).collect(),
            hidden_tests: tests().filter(|test| test.hidden).map(|test| test.name.clone()).collect(),
        }
    }

    pub fn known_only_by(tests: Vec<String>) -> Self {
        Self { title: String::new(), document: String::new(), tests, hidden_tests: Vec::new() }
    }

    /// Refuses an exercise that differs in two of its title, its document and its tests.
    pub fn change_to(&mut self, new: Self, folder: &Path) -> Result<(), String> {
        let (folder, is_known) = (folder.display(), !self.title.is_empty());
        let are_gone = |names: &[String]| !names.is_empty() && !names.iter().any(|it| new.tests.contains(it));
        let (is_retitled, has_other_tests) = (self.title != new.title, are_gone(&self.tests));
        let has_other_document = is_known && self.document != new.document;
        if [is_retitled, has_other_document, has_other_tests].into_iter().filter(|&differs| differs).count()
            > 1
        {
            let subject = if is_known { format!("{:?}", self.title) } else { "other tests".into() };
            return Err(format!("{folder} holds the marks for {subject}; give --out a folder of its own"));
        }
        if new.hidden_tests.is_empty() && are_gone(&self.hidden_tests) {
            return Err(format!(
                "the marks in {folder} count hidden tests, which this run would leave out; give --out a folder of its own"
            ));
        }
        if is_retitled && is_known {
            report_warning(format!(
                "{folder} held the marks for {:?}, and its whole class is now graded for {:?}",
                self.title, new.title
            ));
        }
        *self = new;
        Ok(())
    }
}
