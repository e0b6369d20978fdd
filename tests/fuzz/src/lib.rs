//! What the fuzz targets share.
//!
//! The command is no library, so the modules of it that read files are compiled here again.

#[path = "../../../src/archive.rs"]
pub mod archive;
#[path = "../../../src/exercise/mod.rs"]
pub mod exercise;
#[path = "../../../src/files/mod.rs"]
pub mod files;
#[path = "../../../src/interrupt.rs"]
pub mod interrupt;
#[path = "../../../src/stdout.rs"]
pub mod stdout;
#[path = "../../../src/terminal.rs"]
pub mod terminal;
#[path = "../../../src/weave/mod.rs"]
pub mod weave;

/// All but its command line.
#[path = "../../../src/grade"]
pub mod grade {
    pub mod authorship;
    pub mod grader;
    pub mod intake;
    pub mod marked;
    pub mod marks;
    pub mod prose;
    pub mod record;
    pub mod report;
    pub mod sheets;
    pub mod worker;

    pub const GRADEBOOK: &str = "gradebook.csv";
}

/// All but its command line and its watch on the sources.
#[path = "../../../src/book"]
pub mod book {
    pub mod chapters;
    pub mod contents;
    pub mod handout;
    pub mod http;
    pub mod output;
    pub mod render;
    pub mod search;
    pub mod secrets;
    pub mod settings;
    pub mod shelf;
    pub mod styles;
    pub mod summary;

    const MAIN_SCRIPT: &str = "playground/main.js";

    type Site = std::collections::BTreeMap<String, Vec<u8>>;

    #[derive(Clone, Copy)]
    pub struct Options {
        pub route: Option<crate::weave::playground::Route>,
        pub allows_broken_links: bool,
    }
}

/// The command's own finds its files from the command's manifest. No target reads the manual, so this one is empty.
mod manual {
    use std::io;
    use std::path::{Path, PathBuf};

    pub const CHAPTERS: &str = "book/src";
    pub const EXAMPLES: &str = "examples";

    pub fn example_names() -> Vec<&'static str> {
        Vec::new()
    }

    pub fn file(_: &Path) -> Option<&'static [u8]> {
        None
    }

    pub fn files_under(_: &Path) -> io::Result<Vec<(PathBuf, &'static [u8])>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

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
