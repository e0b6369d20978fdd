//! What the fuzz targets share.
//!
//! The command is no library, so the modules of it that read files are compiled here again.

#[path = "../../../src/exercise/mod.rs"]
pub mod exercise;
#[path = "../../../src/files/mod.rs"]
pub mod files;
#[path = "../../../src/grade/intake/mod.rs"]
pub mod intake;
#[path = "../../../src/interrupt.rs"]
pub mod interrupt;
#[path = "../../../src/stdout.rs"]
pub mod stdout;
#[path = "../../../src/terminal.rs"]
pub mod terminal;
#[path = "../../../src/weave/mod.rs"]
pub mod weave;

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
    fs::write(&path, bytes).unwrap();
    path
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
