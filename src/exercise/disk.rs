//! Reads an exercise's files, with errors that name the file.

use std::path::Path;

use astarte_tangle::{Document, Format, Strings};

use crate::files;

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    files::read_regular(path).map_err(|error| files::cannot_read(path, &error))
}

/// Takes the encodings that a document may have. Windows' editors and its `>` write more than UTF-8.
pub fn read_text(path: &Path) -> Result<String, String> {
    let bytes = read(path)?;
    if let Ok(text) = str::from_utf8(&bytes) {
        return Ok(text.strip_prefix('\u{feff}').unwrap_or(text).to_owned());
    }
    let document = Document::read(&bytes, Format::Source, &Strings::NONE);
    Ok(document
        .map_err(|error| format!("cannot read {}: {}", path.display(), error.message))?
        .text()
        .to_owned())
}
