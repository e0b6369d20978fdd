//! Reads an exercise's files and writes what is made from them, with errors that name the file.

use std::fs;
use std::path::{Path, PathBuf};

use astarte_tangle::{Document, Format, Strings};

use crate::files;

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

/// Takes the encodings that a document may have. Windows' editors and its `>` write more than UTF-8.
pub fn read_text(path: &Path) -> Result<String, String> {
    let bytes = read(path)?;
    if let Ok(text) = str::from_utf8(&bytes) {
        return Ok(text.strip_prefix('\u{feff}').unwrap_or(text).to_owned());
    }
    let document = Document::read(&bytes, Format::Source, &Strings::quoted_by(&[]));
    Ok(document
        .map_err(|error| format!("cannot read {}: {}", path.display(), error.message))?
        .text()
        .to_owned())
}

/// Writes each output whole, and none at all if one would replace a file among `sources`.
pub fn write_all(outputs: &[(PathBuf, Vec<u8>)], sources: &[PathBuf]) -> Result<(), String> {
    let cannot_write = |path: &Path, error| format!("cannot write {}: {error}", path.display());
    for (path, _) in outputs.iter().filter(|(path, _)| path.exists()) {
        files::refuse_source(path, sources).map_err(|error| cannot_write(path, error))?;
    }
    for (path, bytes) in outputs {
        files::write_atomically(path, bytes).map_err(|error| cannot_write(path, error))?;
    }
    Ok(())
}

/// Whether both exist and are one, under whatever names.
pub fn same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}
