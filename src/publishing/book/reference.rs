//! The manual's reference to the language and its library, as the last part of someone else's book.
//!
//! Its documents seem to lie in a folder of that book, laid out as in the manual, so their links to each other
//! hold. They are read from the command, never from the disk.

use std::path::{Path, PathBuf};

use astarte_lang::library;

use crate::system::manual;

pub const TITLE: &str = "The Astarte language";
/// Where its pages are in the site.
pub const PAGES: &str = "reference";

/// The folder that its documents seem to lie in.
const FOLDER: &str = "astarte-manual";

/// The last has the library's packages as its sections.
const CHAPTERS: [&str; 3] = ["sheet.md", "language.md", "library.md"];

/// The document of each chapter in a book at `root`, and the chapter's number within the part.
pub fn chapters(root: &Path) -> Vec<(PathBuf, Vec<u32>)> {
    let folder = root.join(FOLDER);
    let own = CHAPTERS.iter().map(|name| folder.join(manual::CHAPTERS).join("reference").join(name));
    let packages = library::packages().map(|package| {
        let name = package.file_name();
        folder.join(manual::LIBRARY).join(name.strip_prefix(library::PREFIX).unwrap_or(&name))
    });
    let sections = packages.zip(1..).map(|(path, number)| (path, vec![CHAPTERS.len() as u32, number]));
    own.zip(1..).map(|(path, number)| (path, vec![number])).chain(sections).collect()
}

/// The path in the manual that a path of the book stands for.
pub fn in_manual(path: &Path) -> Option<&Path> {
    path.strip_prefix(path.ancestors().find(|folder| folder.ends_with(FOLDER))?).ok()
}
