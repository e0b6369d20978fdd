//! A file's new content is written beside it as a *draft*, which then takes its name in one step.
//!
//! A run that is killed leaves its draft behind, and the next run that writes in that folder removes it.
//! A draft is locked while it is written, so that a run alongside leaves it alone. If one is taken for a
//! leftover all the same, its writer makes it again.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempPath;

use crate::system::interrupt;

const PREFIX: &str = ".astarte-";
const RANDOM_LETTERS: usize = 6;

/// What a file is to hold.
pub struct Content<'a> {
    pub bytes: &'a [u8],
    /// None gives those of any new file.
    pub permissions: Option<Permissions>,
    /// Whether whoever may read it may also run it.
    pub is_executable: bool,
    pub waits_for_disk: bool,
}

/// Dropping it leaves the file as it was.
pub struct Draft<'a> {
    path: TempPath,
    destination: PathBuf,
    content: Content<'a>,
    _hold: interrupt::Hold,
}

impl<'a> Content<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        Self { bytes, permissions: None, is_executable: false, waits_for_disk: true }
    }
}

impl<'a> Draft<'a> {
    /// `destination` is absolute, with its links followed. Missing folders are made.
    pub fn new(destination: PathBuf, content: Content<'a>) -> io::Result<Self> {
        let _hold = interrupt::hold();
        Ok(Self { path: write_beside(&destination, &content)?, destination, content, _hold })
    }

    pub fn replace_file(self) -> io::Result<()> {
        self.finish(|path, destination| path.persist(destination))
    }

    /// Fails if the name is taken.
    pub fn become_new_file(self) -> io::Result<()> {
        self.finish(|path, destination| path.persist_noclobber(destination))
    }

    fn finish(
        mut self,
        rename: fn(TempPath, &Path) -> Result<(), tempfile::PathPersistError>,
    ) -> io::Result<()> {
        loop {
            match rename(self.path, &self.destination) {
                Err(failure) if failure.error.kind() == ErrorKind::NotFound && !failure.path.exists() => {
                    self.path = write_beside(&self.destination, &self.content)?;
                }
                outcome => return Ok(outcome?),
            }
        }
    }
}

/// Removes the drafts that killed runs have left in `folder`. Each folder is looked through once.
pub fn remove_leftovers(folder: &Path) {
    static CLEARED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !CLEARED.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned()) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_draft = names_draft(&entry.file_name()) && entry.file_type().is_ok_and(|it| it.is_file());
        let is_locked = |file: File| matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        if is_draft && !File::open(entry.path()).is_ok_and(is_locked) {
            // One that stays is no reason not to write.
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn write_beside(destination: &Path, content: &Content) -> io::Result<TempPath> {
    let folder = destination.parent().unwrap_or(destination);
    fs::create_dir_all(folder)?;
    remove_leftovers(folder);
    // Opened by hand, since a temporary file is otherwise readable by its owner alone.
    let create = |path: &Path| match path.file_name().is_some_and(names_draft) {
        true => File::create_new(path),
        false => Err(ErrorKind::AlreadyExists.into()),
    };
    let draft = tempfile::Builder::new().prefix(PREFIX).rand_bytes(RANDOM_LETTERS).make_in(folder, create)?;
    // Errors that come through the wrapper would name the draft, which the user never asked for.
    let (mut file, path) = draft.into_parts();
    // A network drive may have no locks.
    let _ = file.try_lock();
    file.write_all(content.bytes)?;
    if let Some(permissions) = &content.permissions {
        file.set_permissions(permissions.clone())?;
    }
    if content.is_executable {
        let_readers_run(&file)?;
    }
    if content.waits_for_disk {
        file.sync_all()?;
    }
    Ok(path)
}

/// A word in lower case, as in `.astarte-backup`, is somebody's own choice, so no draft is given one.
fn names_draft(name: &OsStr) -> bool {
    name.as_encoded_bytes().strip_prefix(PREFIX.as_bytes()).is_some_and(|letters| {
        letters.len() == RANDOM_LETTERS
            && letters.iter().all(u8::is_ascii_alphanumeric)
            && !letters.iter().all(u8::is_ascii_lowercase)
    })
}

#[cfg(unix)]
fn let_readers_run(file: &File) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = file.metadata()?.permissions().mode();
    file.set_permissions(Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

#[cfg(not(unix))]
fn let_readers_run(_: &File) -> io::Result<()> {
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_that_another_run_has_removed_is_made_again() {
        let folder = tempfile::tempdir().unwrap();
        let draft = Draft::new(folder.path().join("page"), Content::of(b"whole")).unwrap();
        fs::remove_file(&draft.path).unwrap();
        draft.replace_file().unwrap();
        assert_eq!(fs::read(folder.path().join("page")).unwrap(), b"whole");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
