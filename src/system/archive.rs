//! Packs files into a zip.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

/// Takes each file's name and bytes. No clock or system shows in it, so the same files give the same zip.
pub fn zipped(files: impl IntoIterator<Item = (impl ToString, impl AsRef<[u8]>)>) -> ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name.to_string(), options.system(zip::System::Unix))?;
        zip.write_all(bytes.as_ref())?;
    }
    Ok(zip.finish()?.into_inner())
}
