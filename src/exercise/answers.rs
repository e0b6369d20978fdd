//! The answers that an exercise lists, each with the marks that it must get.

use std::path::{Path, PathBuf};

use super::{Exercise, disk, manifest, total};

pub struct KnownAnswer {
    pub name: String,
    /// Its ending says how the document is written.
    pub file_name: PathBuf,
    pub document: Vec<u8>,
    pub score: f64,
}

impl Exercise {
    pub fn known_answers(&self) -> Result<Vec<KnownAnswer>, String> {
        let read = |answer: &manifest::Answer| {
            self.known_answer(answer).map_err(|error| format!("in the answer {:?}: {error}", answer.name))
        };
        self.manifest.answers.iter().map(read).collect()
    }

    fn known_answer(&self, answer: &manifest::Answer) -> Result<KnownAnswer, String> {
        let file = Path::new(answer.file.as_deref().unwrap_or(self.document()));
        // The byte-order mark overrules a charset that the page declares, since it is decoded already.
        let mut text = format!("\u{feff}{}", disk::read_text(&self.folder.join(file))?.replace("\r\n", "\n"));
        for (old, new) in &answer.replace {
            let old = old.replace("\r\n", "\n");
            if old.is_empty() || !text.contains(&old) {
                return Err(format!("{} does not hold {old:?}, which `replace` names", file.display()));
            }
            text = text.replace(&old, new);
        }
        let file_name = file.file_name().unwrap_or_default().into();
        Ok(KnownAnswer {
            name: answer.name.clone(),
            file_name,
            document: text.into_bytes(),
            score: total([answer.score]),
        })
    }
}
