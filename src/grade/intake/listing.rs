//! Lists what is in a folder or a zip, and reads one entry at a time, up to a limit.
//!
//! Nothing is ever unpacked to disk, so no entry's name can reach outside anything.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use astarte_lang::wording::reason;
use zip::ZipArchive;

use crate::files::{read_past, same_file};

/// How many entries a folder or a zip may have.
const MOST_ENTRIES: usize = 200_000;

/// A longer name in a zip loses its middle, since it is copied into the name of all that is inside it.
const LONGEST_NAME: usize = 1000;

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
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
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

    fn new(path: Vec<String>, shown: String, source: Source) -> Self {
        Self { path, shown, upload: 0, is_repeat: false, source }
    }
}

/// Everything under `root`, but for the folder `skipped`, in order of path.
pub fn folder(root: &Path, skipped: Option<&Path>) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let mut pending = vec![(root.to_owned(), Vec::new())];
    while let Some((folder, parts)) = pending.pop() {
        let children = fs::read_dir(&folder).and_then(|children| children.collect::<io::Result<Vec<_>>>());
        let source = match &children {
            Ok(_) => Source::Folder,
            Err(error) if parts.is_empty() => return Err(io::Error::other(reason(error))),
            Err(error) => Source::Failed(reason(error)),
        };
        if !parts.is_empty() {
            entries.push(Entry::new(
                [&parts[..], &[String::new()]].concat(),
                folder.display().to_string(),
                source,
            ));
        }
        for child in children.unwrap_or_default() {
            let (path, name) = (child.path(), child.file_name().to_string_lossy().into_owned());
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

pub fn zip_file(path: &Path) -> io::Result<Vec<Entry>> {
    zip(Box::new(BufReader::new(File::open(path)?)))
}

/// The entries of a zip, in order of path. Of two with one path, the later is listed.
pub fn zip(reader: Box<dyn Seekable>) -> io::Result<Vec<Entry>> {
    let mut zip = ZipArchive::new(reader)?;
    if zip.len() > MOST_ENTRIES {
        return Err(too_many());
    }
    let mut repeats = HashSet::new();
    if zip.has_duplicate_names() {
        let start = zip.central_directory_start();
        let mut reader = zip.into_inner();
        repeats = repeated_names(&mut reader, start)?;
        zip = ZipArchive::new(reader)?;
    }
    let metadata = zip.metadata();
    let zip = Arc::new(Mutex::new(zip));
    let mut entries = Vec::new();
    for index in 0..metadata.len() {
        let entry = metadata.entry(index)?;
        // Many tools write UTF-8 names and do not say so.
        let mut shown = match str::from_utf8(entry.name_raw()) {
            Ok(name) => name.to_owned(),
            Err(_) => entry.name().unwrap_or_else(|_| String::from_utf8_lossy(entry.name_raw())).into_owned(),
        };
        if shown.len() > LONGEST_NAME {
            let kept = LONGEST_NAME / 2;
            shown.replace_range(
                shown.floor_char_boundary(kept)..shown.ceil_char_boundary(shown.len() - kept),
                "…",
            );
        }
        let parts = shown.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."));
        let mut path: Vec<String> = parts.map(String::from).collect();
        if path.is_empty() || path.iter().any(|part| is_clutter(part)) {
            continue;
        }
        let source = if entry.is_dir() {
            path.push(String::new());
            Source::Folder
        } else if entry.is_symlink() {
            Source::NotFollowed
        } else {
            Source::Zipped(Arc::clone(&zip), index)
        };
        entries
            .push(Entry { is_repeat: repeats.contains(entry.name_raw()), ..Entry::new(path, shown, source) });
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

/// The zip library keeps one entry for a name, so the repeats are found in the directory itself.
fn repeated_names(reader: &mut impl Seekable, directory_start: u64) -> io::Result<HashSet<Vec<u8>>> {
    let (mut seen, mut repeats) = (HashSet::new(), HashSet::new());
    let mut header = [0; 46];
    reader.seek(SeekFrom::Start(directory_start))?;
    while reader.read_exact(&mut header).is_ok() && header.starts_with(b"PK\x01\x02") {
        let [name, extra, comment] = [28, 30, 32].map(|at| u16::from_le_bytes([header[at], header[at + 1]]));
        let mut name = vec![0; name.into()];
        reader.read_exact(&mut name)?;
        reader.seek_relative(i64::from(extra) + i64::from(comment))?;
        repeats.extend(seen.replace(name));
    }
    Ok(repeats)
}

/// What operating systems, editors and version control leave about.
fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || name.ends_with('~') || matches!(name, "__MACOSX" | "Thumbs.db" | "desktop.ini")
}

fn too_many() -> io::Error {
    io::Error::other(format!("it has more than {MOST_ENTRIES} entries"))
}
