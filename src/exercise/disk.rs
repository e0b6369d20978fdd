//! Reads an exercise's files, with errors that name the file.

use std::path::Path;

use crate::system::files;

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    files::read_regular(path).map_err(|error| files::cannot_read(path, &error))
}

/// An input or an output in UTF-8 may be larger than a document, and may hold any character.
pub fn read_text(path: &Path) -> Result<String, String> {
    let bytes = read(path)?;
    if let Ok(text) = str::from_utf8(&bytes) {
        return Ok(text.strip_prefix('\u{feff}').unwrap_or(text).to_owned());
    }
    files::decode(&bytes).map_err(|why| format!("cannot read {}: {why}", path.display()))
}
