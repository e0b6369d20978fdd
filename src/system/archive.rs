//! Packs files into a zip, and knows the archives of other kinds.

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

/// Whether this is an archive that we cannot unpack. It goes by the bytes, since a name may say `.zip` of any.
pub fn is_other_than_zip(bytes: &[u8]) -> bool {
    // 7-Zip, RAR, gzip, xz, Zstandard, compress, LZ4, lzip, LZMA, a Windows cabinet and an Apple archive.
    let starts: [&[u8]; 11] = [
        b"7z\xbc\xaf",
        b"Rar!\x1a",
        b"\x1f\x8b",
        b"\xfd7zXZ",
        b"\x28\xb5\x2f\xfd",
        b"\x1f\x9d",
        b"\x04\x22\x4d\x18",
        b"LZIP\x01",
        b"\x5d\0\0",
        b"MSCF\0",
        b"xar!\0",
    ];
    let is_bzip2 = bytes.starts_with(b"BZh") && bytes.get(4..10) == Some(b"1AY&SY");
    let is_tar = bytes.get(257..262) == Some(b"ustar") && bytes.contains(&0);
    starts.iter().any(|start| bytes.starts_with(start)) || is_bzip2 || is_tar
}
