//! The manual and the examples, which the command carries so that it needs no checkout.
//!
//! They must lie outside any folder that has a `Cargo.toml` of its own, since `cargo package` leaves such a folder
//! out.

use std::io;
use std::path::{Path, PathBuf};

use astarte_lang::{library, tidy};
use include_dir::{Dir, include_dir};

pub const CHAPTERS: &str = "book/src";
pub const EXAMPLES: &str = "examples";
/// Its documents come from `astarte-lang`.
pub const LIBRARY: &str = "lang/library";

/// Laid out as in the repository.
static FOLDERS: [(&str, Dir); 2] = [
    (CHAPTERS, include_dir!("$CARGO_MANIFEST_DIR/book/src")),
    (EXAMPLES, include_dir!("$CARGO_MANIFEST_DIR/examples")),
];

pub fn file(path: &Path) -> Option<&'static [u8]> {
    let path = tidy(path);
    if let Ok(file) = path.strip_prefix(LIBRARY) {
        let is_named =
            |it: &&library::Package| Path::new(it.file_name().trim_start_matches(library::PREFIX)) == file;
        return library::packages().find(is_named).map(|package| package.text.as_bytes());
    }
    FOLDERS.iter().find_map(|(root, folder)| Some(folder.get_file(path.strip_prefix(root).ok()?)?.contents()))
}

/// Every file under `folder`, with its path from there.
pub fn files_under(folder: &Path) -> io::Result<Vec<(PathBuf, &'static [u8])>> {
    let top = FOLDERS.iter().find_map(|(root, all)| all.get_dir(folder.strip_prefix(root).ok()?));
    let top = top.ok_or(io::ErrorKind::NotFound)?;
    let (mut found, mut pending) = (Vec::new(), vec![top]);
    while let Some(folder) = pending.pop() {
        pending.extend(folder.dirs());
        let from_top = |path: &Path| path.strip_prefix(top.path()).unwrap_or(path).to_owned();
        found.extend(folder.files().map(|file| (from_top(file.path()), file.contents())));
    }
    Ok(found)
}

pub fn example_names() -> Vec<&'static str> {
    FOLDERS[1].1.dirs().filter_map(|folder| folder.path().to_str()).collect()
}
