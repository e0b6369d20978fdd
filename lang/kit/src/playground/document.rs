//! Saves a reader's edits into the page's own document, and takes them out of a saved one.

use std::ops::Range;

use astarte_lang::Sources;
use astarte_tangle::edit::{self, Template};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The document that a page was woven from.
#[derive(Deserialize)]
pub struct Document {
    file: File,
    /// Which of its marked lines each listing holds.
    listings: Vec<Range<usize>>,
    questions: Vec<String>,
}

#[derive(Deserialize)]
pub struct File {
    name: String,
    /// In base 64.
    bytes: String,
}

#[derive(Deserialize, Serialize)]
pub struct Edits {
    listings: Vec<String>,
    answers: Vec<String>,
}

impl Document {
    /// The saved file, in base 64.
    pub fn save(&self, Edits { listings, answers }: Edits, page: Option<&str>) -> Result<Value, String> {
        let saved = self.with_template(|template| {
            let saved = template.save(&edit::Edits { listings, answers })?;
            Ok(page.and_then(|page| template.with_signpost(&saved, page)).unwrap_or(saved))
        })?;
        Ok(BASE64_STANDARD.encode(saved).into())
    }

    pub fn open(&self, file: &File) -> Result<Value, String> {
        let opened = self.with_template(|template| template.open(&file.decoded()?))?;
        // Plain source has no prose to be known by, and all its code may have been replaced.
        let stem = self.file.name.split('.').next().unwrap_or_default();
        let is_known = opened.is_whole && (opened.has_prose || file.name.starts_with(stem));
        if !is_known && !opened.is_alike {
            return Err(format!("it was not saved from {}, and has too few of its lines", self.file.name));
        }
        let edit::Edits { listings, answers } = opened.edits;
        Ok(json!({ "edits": Edits { listings, answers }, "is_whole": opened.is_whole }))
    }

    fn with_template<T>(&self, work: impl FnOnce(Template) -> Result<T, String>) -> Result<T, String> {
        let bytes = self.file.decoded()?;
        let (_, document) = Sources::default().add_document(&self.file.name, &bytes);
        let document = document.map_err(|error| error.message)?;
        work(Template::new(&document, &bytes, &self.listings, &self.questions)?)
    }
}

impl File {
    fn decoded(&self) -> Result<Vec<u8>, String> {
        BASE64_STANDARD.decode(&self.bytes).map_err(|error| format!("bad request: {error}"))
    }
}
