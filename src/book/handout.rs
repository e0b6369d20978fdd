//! An exercise's handout as a zip, for a reader who works in a terminal.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use crate::exercise::{Audience, Exercise};
use crate::files::with_slashes;

/// It holds one folder, with what `astarte assign` writes for students.
pub fn zipped(exercise: &Exercise, document: &[u8]) -> Result<Vec<u8>, String> {
    let files = exercise.export(Audience::Students, document)?;
    zip(&exercise.handout_name(), &files).map_err(|error| format!("cannot make the zip: {error}"))
}

fn zip(folder: &str, files: &[(PathBuf, Vec<u8>)]) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(format!("{folder}/{}", with_slashes(path)), SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
