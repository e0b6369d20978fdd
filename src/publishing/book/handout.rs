//! An exercise's handout as a zip, for a reader who works in a terminal.

use crate::exercise::{Audience, Exercise};
use crate::system::archive;
use crate::system::files::with_slashes;

/// It holds one folder, with what `astarte assign` writes for students.
pub fn zipped(exercise: &Exercise, document: &[u8]) -> Result<Vec<u8>, String> {
    let (folder, files) = (exercise.handout_name(), exercise.export(Audience::Students, document)?);
    archive::zipped(
        files.iter().map(|(path, bytes)| (format!("{folder}/{}", with_slashes(path)), bytes)),
        &[],
    )
}
