//! Lists what is in a folder, and reads one entry of a folder or a zip at a time, up to a limit.
//!
//! Nothing is ever unpacked to disk, so no entry's name can reach outside anything.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use astarte_lang::wording::reason;
use zip::ZipArchive;

use crate::system::files::{read_past, same_file};

/// How many entries a folder or a zip may have.
pub const MOST_ENTRIES: usize = 200_000;

/// A file or a folder among those handed in.
#[derive(Clone)]
pub struct Entry {
    /// Its path, by parts. A folder's ends with an empty one.
    pub path: Vec<String>,
    /// How the instructor would find it.
    pub shown: String,
    /// Of two uploads, the later has the greater number.
    pub upload: u64,
    /// Whether its zip has an earlier entry with the same path.
    pub is_repeat: bool,
    pub source: Source,
}

#[derive(Clone)]
pub enum Source {
    Folder,
    File(PathBuf),
    Zipped(Arc<Mutex<Zip>>, usize),
    /// A link could lead to the solution or to another student's work, and a pipe might never end.
    NotFollowed,
    Failed(String),
}

pub type Zip = ZipArchive<Box<dyn Seekable>>;

pub trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

impl Entry {
    /// A file named on the command line.
    pub fn file(path: &Path) -> Self {
        let name = text_of(path.file_name().unwrap_or_default());
        Self::new(vec![name], path.display().to_string(), Source::File(path.to_owned()))
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub fn is_zip(&self) -> bool {
        self.name().to_lowercase().ends_with(".zip")
    }

    /// Reads at most `most + 1` bytes, whatever size the entry claims.
    pub fn read(&self, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match &self.source {
            Source::File(path) => return read_past(path, most),
            Source::Zipped(zip, index) => {
                let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
                zip.by_index(*index)?.take(most + 1).read_to_end(&mut bytes)?
            }
            Source::Failed(why) => return Err(io::Error::other(why.clone())),
            Source::Folder | Source::NotFollowed => 0,
        };
        Ok(bytes)
    }

    pub fn new(path: Vec<String>, shown: String, source: Source) -> Self {
        Self { path, shown, upload: 0, is_repeat: false, source }
    }
}

/// Everything under `root`, but for the folder `skipped`, in order of path.
pub fn folder(root: &Path, skipped: Option<&Path>) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let way_to_skipped = skipped.and_then(|skipped| fs::canonicalize(skipped).ok());
    let mut pending = vec![(root.to_owned(), Vec::new())];
    while let Some((folder, parts)) = pending.pop() {
        let children = fs::read_dir(&folder).and_then(|children| children.collect::<io::Result<Vec<_>>>());
        let source = match &children {
            Ok(_) => Source::Folder,
            Err(error) if parts.is_empty() => return Err(io::Error::other(reason(error))),
            Err(error) => Source::Failed(reason(error)),
        };
        // A folder that was made only to hold `skipped` must not pass for a student's empty one.
        let holds_skipped = way_to_skipped
            .as_ref()
            .is_some_and(|way| fs::canonicalize(&folder).is_ok_and(|it| way.starts_with(it)));
        if !parts.is_empty() && !holds_skipped {
            entries.push(Entry::new(
                [&parts[..], &[String::new()]].concat(),
                folder.display().to_string(),
                source,
            ));
        }
        for child in children.unwrap_or_default() {
            let (path, name) = (child.path(), text_of(&child.file_name()));
            if is_clutter(&name) {
                continue;
            }
            let parts = [&parts[..], &[name]].concat();
            let source = match child.file_type() {
                Ok(kind) if kind.is_dir() => {
                    if !skipped.is_some_and(|skipped| same_file(skipped, &path)) {
                        pending.push((path, parts));
                    }
                    continue;
                }
                Ok(kind) if kind.is_file() => Source::File(path.clone()),
                Ok(_) => Source::NotFollowed,
                Err(error) => Source::Failed(reason(&error)),
            };
            entries.push(Entry::new(parts, path.display().to_string(), source));
        }
        if entries.len() > MOST_ENTRIES {
            return Err(too_many());
        }
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

/// The file at `path`, and then the other files in its folder.
pub fn with_neighbours(path: &Path) -> Vec<Entry> {
    let children = path.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let files = children.filter(|child| child.file_type().is_ok_and(|kind| kind.is_file()));
    let others = files.map(|file| file.path()).filter(|other| other != path).map(|other| Entry::file(&other));
    let others = others.filter(|other| !is_clutter(other.name())).take(MOST_ENTRIES);
    std::iter::once(Entry::file(path)).chain(others).collect()
}

/// Spells out the bytes that are not UTF-8, so that two different names stay different.
pub fn text_of(name: &OsStr) -> String {
    let chunks = name.as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// What operating systems, editors and version control leave about.
pub fn is_clutter(name: &str) -> bool {
    // In some code pages, the byte of `~` can be the second half of a character.
    let is_backup = name.strip_suffix('~').is_some_and(|rest| rest.ends_with(|last: char| last.is_ascii()));
    name.starts_with('.') || is_backup || matches!(name, "__MACOSX" | "Thumbs.db" | "desktop.ini")
}

pub fn too_many() -> io::Error {
    io::Error::other(format!("it has more than {MOST_ENTRIES} entries"))
}
