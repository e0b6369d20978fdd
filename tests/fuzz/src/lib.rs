//! What the fuzz targets share.

#[path = "../../support/invariants.rs"]
pub mod invariants;
mod mutation;

pub use mutation::mutate_code;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Writes a file in this process's own folder, under the one that `run.sh` makes and removes.
pub fn scratch_file(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| tempfile::tempdir().unwrap().keep());
    let path = FOLDER.join(name);
    fs::create_dir_all(path.with_file_name("")).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

/// The parts of an input, which lines of `~~` separate. Those that it lacks are empty.
pub fn parts<const COUNT: usize>(mut bytes: &[u8]) -> [&[u8]; COUNT] {
    const SEPARATOR: &[u8] = b"\n~~\n";
    [(); COUNT].map(|()| {
        let length = bytes.windows(SEPARATOR.len()).position(|it| it == SEPARATOR).unwrap_or(bytes.len());
        let part = &bytes[..length];
        bytes = bytes.get(length + SEPARATOR.len()..).unwrap_or_default();
        part
    })
}

/// A name for a document, whose ending goes by its first byte. So any example is a seed as it is.
pub fn name_for(document: &[u8]) -> &'static Path {
    Path::new(match document.first() {
        Some(b'<') => "fuzz.ast.html",
        Some(b'#') => "fuzz.ast.md",
        Some(b'=') => "fuzz.ast.txt",
        _ => "fuzz.ast",
    })
}
