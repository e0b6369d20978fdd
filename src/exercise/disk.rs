//! Reads an exercise's files, with errors that name the file.

use std::path::Path;

use astarte_tangle::Format;
use astarte_tangle::decode::{decode, not_text};

use crate::system::files;

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    files::read_regular(path).map_err(|error| files::cannot_read(path, &error))
}

/// An input or an output may hold any character, even a zero, so only its encoding can rule a file out.
pub fn read_text(path: &Path) -> Result<String, String> {
    let bytes = read(path)?;
    match not_text(&bytes).filter(|_| str::from_utf8(&bytes).is_err()) {
        Some(other) => Err(format!("cannot read {}: this file is {}", path.display(), other.kind)),
        None => Ok(decode(&bytes, Format::Text).text),
    }
}
