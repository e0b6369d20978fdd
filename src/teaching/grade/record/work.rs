//! The copies of what students handed in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::earlier::{self, Earlier};
use crate::system::files::{self, cannot_read, cannot_write, digest, with_line_ends, with_slashes};
use crate::teaching::grade::intake::{Candidate, Opened, Unopened};

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Work {
    Files {
        /// Each file's path, with the digest of its content.
        files: BTreeMap<String, String>,
        programs: Vec<Candidate>,
        #[serde(default)]
        unread: Vec<String>,
    },
    /// It holds no program.
    Unreadable { why: String },
    /// It could not be opened, through no fault of the student's.
    Unopened { why: String },
    /// A row of a folder that was written before folders kept the work.
    #[serde(rename = "marks_only")]
    Earlier(Earlier),
}

/// A folder of files, each named by the digest of its content.
pub struct Store {
    folder: PathBuf,
    /// The files that no record names yet. If the run stops, they are taken back.
    new_files: Mutex<Vec<PathBuf>>,
}

/// Git and sync tools change one of these into another.
const LINE_ENDS: [&[u8]; 3] = [b"\n", b"\r\n", b"\r"];

impl Work {
    /// Whether it is the same work, wherever it was found.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Files { files, .. }, Self::Files { files: others, .. }) => files == others,
            _ => self == other,
        }
    }

    /// Whether the two were found in one folder.
    pub(super) fn shares_place_with(&self, other: &Self) -> bool {
        let (Self::Files { programs, .. }, Self::Files { programs: others, .. }) = (self, other) else {
            return self == other;
        };
        let place = |program: &Candidate| Path::new(&program.shown).with_file_name("");
        programs.iter().any(|ours| others.iter().any(|theirs| place(ours) == place(theirs)))
    }

    /// Whether every digest is one, and so leads to no other folder.
    pub(super) fn is_sound(&self) -> bool {
        let Self::Files { files, programs, .. } = self else { return true };
        files.values().all(|digest| digest.bytes().all(|digit| digit.is_ascii_hexdigit()))
            && !programs.is_empty()
            && programs.iter().all(|program| files.contains_key(&with_slashes(&program.own_name)))
    }
}

impl Store {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder, new_files: Mutex::default() }
    }

    pub fn keep(&self, work: Result<Opened, Unopened>) -> Result<Work, String> {
        let Opened { files, mut programs, unread, .. } = match work {
            Ok(opened) => opened,
            Err(Unopened::Unreadable(why)) => return Ok(Work::Unreadable { why }),
            Err(Unopened::Ours(why)) => return Ok(Work::Unopened { why }),
        };
        // The folder may move to another system.
        programs.iter_mut().for_each(|program| program.own_name = with_slashes(&program.own_name).into());
        let files = files.iter().map(|(path, bytes)| Ok((with_slashes(path), self.keep_file(bytes)?)));
        Ok(Work::Files { files: files.collect::<Result<_, String>>()?, programs, unread })
    }

    /// Gives the digest by which to find it.
    pub(super) fn keep_file(&self, bytes: &[u8]) -> Result<String, String> {
        // Mixed line ends could not be put back after a tool had changed them. A zero is a sign of UTF-16.
        let is_mixed = !bytes.contains(&0) && LINE_ENDS.iter().all(|end| with_line_ends(bytes, end) != bytes);
        let bytes = if is_mixed { &with_line_ends(bytes, b"\n") } else { bytes };
        let digest = digest(bytes);
        let path = self.path(&digest);
        self.new_files().extend((!path.exists()).then(|| path.clone()));
        files::write_atomically(&path, bytes).map_err(|error| cannot_write(&path, &error))?;
        Ok(digest)
    }

    pub fn open(&self, work: &Work) -> Result<Opened, Unopened> {
        match work {
            Work::Files { files, programs, unread } => {
                let files = files.iter().map(|(path, digest)| Ok((path.into(), self.read(digest)?)));
                let files = files.collect::<Result<_, String>>().map_err(Unopened::Ours)?;
                Ok(Opened::new(files, programs.clone(), unread.clone()))
            }
            Work::Unreadable { why } => Err(Unopened::Unreadable(why.clone())),
            Work::Unopened { why } => Err(Unopened::Ours(why.clone())),
            Work::Earlier(_) => Err(Unopened::Ours(earlier::NO_WORK.into())),
        }
    }

    /// Fails if one of its files is gone, or has been changed.
    pub(super) fn check(&self, work: &Work) -> Result<(), String> {
        let Work::Files { files, .. } = work else { return Ok(()) };
        files.values().try_for_each(|digest| self.read(digest).map(drop))
    }

    pub(super) fn keep_new_files(&self) {
        self.new_files().clear();
    }

    fn new_files(&self) -> MutexGuard<'_, Vec<PathBuf>> {
        self.new_files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The file with the line ends that it was handed in with.
    fn read(&self, name: &str) -> Result<Arc<[u8]>, String> {
        let path = self.path(name);
        let bytes = files::read_regular(&path).map_err(|error| cannot_read(&path, &error))?;
        let mut forms =
            [bytes.clone()].into_iter().chain(LINE_ENDS.iter().map(|end| with_line_ends(&bytes, end)));
        let original = forms.find(|form| digest(form) == name);
        original.map(Into::into).ok_or_else(|| format!("{} has been changed", path.display()))
    }

    /// With this ending, a browser shows a student's page as text, and does not run it.
    fn path(&self, digest: &str) -> PathBuf {
        self.folder.join(format!("{digest}.txt"))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // One that stays does no harm.
        self.new_files().iter().for_each(|path| drop(fs::remove_file(path)));
    }
}
