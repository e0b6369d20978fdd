//! The copies of what students handed in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::earlier::{self, Earlier};
use crate::system::files::{self, cannot_read, cannot_write, with_slashes};
use crate::teaching::grade::intake::{Candidate, Opened, Unopened};

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Work {
    Files {
        /// Each file's path, with the digest of its content.
        files: BTreeMap<String, String>,
        programs: Vec<Candidate>,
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
pub struct Store(PathBuf);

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
        let Self::Files { files, programs } = self else { return true };
        files.values().all(|digest| digest.bytes().all(|digit| digit.is_ascii_hexdigit()))
            && !programs.is_empty()
            && programs.iter().all(|program| files.contains_key(&with_slashes(&program.own_name)))
    }
}

impl Store {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub fn keep(&self, work: Result<Opened, Unopened>) -> Result<Work, String> {
        let Opened { files, mut programs, .. } = match work {
            Ok(opened) => opened,
            Err(Unopened::Unreadable(why)) => return Ok(Work::Unreadable { why }),
            Err(Unopened::Ours(why)) => return Ok(Work::Unopened { why }),
        };
        // The folder may move to another system.
        programs.iter_mut().for_each(|program| program.own_name = with_slashes(&program.own_name).into());
        let files = files.iter().map(|(path, bytes)| Ok((with_slashes(path), self.keep_file(bytes)?)));
        Ok(Work::Files { files: files.collect::<Result<_, String>>()?, programs })
    }

    /// Gives the digest by which to find it.
    pub(super) fn keep_file(&self, bytes: &[u8]) -> Result<String, String> {
        let digest = digest(bytes);
        let path = self.path(&digest);
        files::write_atomically(&path, bytes).map_err(|error| cannot_write(&path, &error))?;
        Ok(digest)
    }

    pub fn open(&self, work: &Work) -> Result<Opened, Unopened> {
        match work {
            Work::Files { files, programs } => {
                let files = files.iter().map(|(path, digest)| Ok((path.into(), self.read(digest)?)));
                let files = files.collect::<Result<_, String>>().map_err(Unopened::Ours)?;
                Ok(Opened::new(files, programs.clone()))
            }
            Work::Unreadable { why } => Err(Unopened::Unreadable(why.clone())),
            Work::Unopened { why } => Err(Unopened::Ours(why.clone())),
            Work::Earlier(_) => Err(Unopened::Ours(earlier::NO_WORK.into())),
        }
    }

    fn read(&self, name: &str) -> Result<Arc<[u8]>, String> {
        let path = self.path(name);
        match files::read_regular(&path) {
            Ok(bytes) if digest(&bytes) == name => Ok(bytes.into()),
            Ok(_) => Err(format!("The copy of this work, {}, has been changed.", path.display())),
            Err(error) => Err(format!("The copy of this work is lost: {}.", cannot_read(&path, &error))),
        }
    }

    /// With this ending, a browser shows a student's page as text, and does not run it.
    fn path(&self, digest: &str) -> PathBuf {
        self.0.join(format!("{digest}.txt"))
    }
}

pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
