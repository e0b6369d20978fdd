//! The zip that Gradescope builds an autograder from.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use crate::files::with_slashes;

/// Packs the two scripts, the grader and the exercise. The same files give the same bytes.
pub fn package(exercise: &[(PathBuf, Vec<u8>)], binary: &[u8]) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, mode, bytes: &[u8]| -> ZipResult<()> {
        let options = SimpleFileOptions::default().system(zip::System::Unix).unix_permissions(mode);
        zip.start_file(name, options.compression_level(Some(1)))?;
        Ok(zip.write_all(bytes)?)
    };
    for (name, script) in
        [("setup.sh", include_str!("setup.sh")), ("run_autograder", include_str!("run_autograder.sh"))]
    {
        // A checkout on Windows may have given the scripts line ends that no shell takes.
        add(name, 0o755, script.replace('\r', "").as_bytes())?;
    }
    add("astarte", 0o755, binary)?;
    for (path, bytes) in exercise {
        add(&format!("exercise/{}", with_slashes(path)), 0o644, bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
