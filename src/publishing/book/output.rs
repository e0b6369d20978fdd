//! Writes a book into a folder, where it replaces its own earlier build and nothing else.

use std::fs;
use std::path::Path;

use super::Site;
use super::shelf::Shelf;
use crate::system::files::{Command, Ledger};

/// Before there was a ledger, this listed a book's files, one to a line.
const OLD_LIST: &str = ".astarte-book";

/// What is left of the last build is removed, since it may show a solution that is now hidden.
pub fn write(site: &Site, folder: &Path, shelf: &Shelf) -> Result<(), String> {
    let mut ledger = Ledger::open(folder, Command::Book, shelf.folder_on_disk(), None)?;
    if let Ok(list) = fs::read_to_string(folder.join(OLD_LIST)) {
        list.lines().chain([OLD_LIST]).for_each(|name| ledger.adopt(name));
    }
    ledger.write(site.iter().map(|(name, bytes)| (&**name, &**bytes)), &[], &shelf.files_read()).map(drop)
}

/// Whether a book has been built in `folder`.
pub fn is_in(folder: &Path) -> bool {
    Ledger::shows(folder, Command::Book) || folder.join(OLD_LIST).exists()
}
