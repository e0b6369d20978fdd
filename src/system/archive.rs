//! Packs files into a zip.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

/// The quickest level. The one large thing that is ever packed is astarte itself, which gains little from more.
const COMPRESSION_LEVEL: i64 = 1;

/// Takes each file's name and bytes. Those named in `programs` can be run once they are unpacked.
/// No clock or system shows in the zip, so the same files give the same bytes.
pub fn zipped(
    files: impl IntoIterator<Item = (impl ToString, impl AsRef<[u8]>)>,
    programs: &[&str],
) -> Result<Vec<u8>, String> {
    let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
    let options = options.system(zip::System::Unix).compression_level(Some(COMPRESSION_LEVEL));
    let pack = || -> ZipResult<_> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            let name = name.to_string();
            zip.start_file(
                &name,
                options.unix_permissions(if programs.contains(&&*name) { 0o755 } else { 0o644 }),
            )?;
            zip.write_all(bytes.as_ref())?;
        }
        Ok(zip.finish()?.into_inner())
    };
    pack().map_err(|error| format!("cannot make the zip: {error}"))
}
