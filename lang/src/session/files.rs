//! A session's files as they first were, so that an edit on disk cannot change the code that its values belong to.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::world::FileSystem;

#[derive(Clone, Default)]
pub struct Files {
    /// None for a file that was looked for and not found.
    contents: FxHashMap<PathBuf, Option<Rc<[u8]>>>,
    identities: FxHashMap<PathBuf, PathBuf>,
}

/// Asks `disk` about each path only once.
pub struct Remembering<'run> {
    pub files: &'run mut Files,
    pub disk: &'run mut dyn FileSystem,
}

impl FileSystem for Remembering<'_> {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        if !self.files.contents.contains_key(path) {
            let content = match self.disk.read_file(path) {
                Ok(bytes) => Some(bytes.into()),
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                Err(error) => return Err(error),
            };
            self.files.contents.insert(path.to_owned(), content);
        }
        self.files.contents[path].as_deref().map(<[u8]>::to_vec).ok_or_else(|| ErrorKind::NotFound.into())
    }

    fn identify(&mut self, path: &Path) -> PathBuf {
        self.files.identities.entry(path.to_owned()).or_insert_with(|| self.disk.identify(path)).clone()
    }
}
