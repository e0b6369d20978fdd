//! Writes a book into a folder, where it replaces an earlier book and nothing else.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Site;
use crate::system::{files, interrupt};

/// Lists the files that the last build wrote, one to a line.
pub const LEDGER: &str = ".astarte-book";

/// Checks every path before it writes to any. What is left of the last build is removed, since it
/// may show a solution that is now hidden.
pub fn write(site: &Site, folder: &Path, sources: &[PathBuf]) -> Result<(), String> {
    let failed = |name: &str, error| files::cannot_write(&folder.join(name), &error);
    let ledger = fs::read_to_string(folder.join(LEDGER)).unwrap_or_default();
    let earlier: BTreeSet<&str> = ledger.lines().collect();
    let all: BTreeSet<&str> = site.keys().map(String::as_str).chain(earlier.iter().copied()).collect();
    let sources = files::Protected::new(sources);

    let mut planned = Vec::new();
    for &name in &all {
        let path = files::join_under(folder, name).map_err(|error| failed(name, error))?;
        if sources.contains(&path) || path.exists() && !earlier.contains(name) {
            let path = folder.join(name);
            return Err(format!(
                "{} is in the way, and is no part of an earlier book: choose another folder with `--out`",
                path.display()
            ));
        }
        planned.push((name, path));
    }

    let record = |names: Vec<&str>| {
        files::write_atomically(&folder.join(LEDGER), (names.join("\n") + "\n").as_bytes())
            .map_err(|error| failed(LEDGER, error))
    };
    let _hold = interrupt::hold();
    // First all the names, so that a build that is cut short can be written over.
    record(all.iter().copied().collect())?;
    for (name, path) in planned {
        // Also where only a build that was killed had anything to write.
        path.parent().inspect(|folder| files::remove_leftovers(folder));
        match site.get(name) {
            Some(bytes) => files::write_atomically(&path, bytes),
            None if path.exists() => fs::remove_file(&path),
            None => Ok(()),
        }
        .map_err(|error| failed(name, error))?;
    }
    record(site.keys().map(String::as_str).collect())
}
