//! The files that a book is made from. Every read goes through here, and gives only what a reader
//! may see, so no later step can publish a solution or a hidden test.

use std::cell::{Ref, RefCell};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use astarte_lang::tidy;
use astarte_tangle::Format;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{output, reference};
use crate::exercise::manifest::{FILE_NAME as MANIFEST, Manifest};
use crate::exercise::secrets::{self, GRADEBOOK, Secrets, is_folder_of_marks};
use crate::exercise::{Exercise, handout};
use crate::publishing::weave::html::media_type;
use crate::system::{files, interrupt, manual};

/// A folder around a book is its project if it has one of these.
const PROJECT_SIGNS: [&str; 3] = [".git", "book.toml", "Cargo.toml"];

pub struct Shelf {
    /// The book's folder.
    pub folder: PathBuf,
    is_manual: bool,
    pub has_reference: bool,
    read: RefCell<BTreeSet<PathBuf>>,
    included: RefCell<BTreeSet<PathBuf>>,
    secrets: RefCell<Secrets>,
}

/// A file as a reader may see it.
pub struct Public {
    pub bytes: Vec<u8>,
    /// Whether its solutions have been cut out, now or by `assign`.
    pub is_handout: bool,
    /// If it is a master whose solution may be shown, its handout.
    pub unsolved: Option<Vec<u8>>,
    /// The files that its exercise gives to students.
    pub given: Vec<PathBuf>,
}

impl Public {
    /// What a reader works on, and downloads.
    pub fn handout(&self) -> &[u8] {
        self.unsolved.as_deref().unwrap_or(&self.bytes)
    }
}

impl Shelf {
    /// With no folder, the manual.
    pub fn new(folder: Option<&Path>, has_reference: bool) -> Self {
        let is_manual = folder.is_none();
        Self {
            folder: tidy(folder.unwrap_or(Path::new(manual::CHAPTERS))),
            is_manual,
            has_reference,
            read: RefCell::default(),
            included: RefCell::default(),
            secrets: RefCell::default(),
        }
    }

    /// `None` for the manual.
    pub fn folder_on_disk(&self) -> Option<&Path> {
        (!self.is_manual).then(|| on_disk(&self.folder))
    }

    /// For a path of the [`reference`] that the book ends with, the path in the manual.
    pub fn in_reference<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        reference::in_manual(path).filter(|_| self.has_reference)
    }

    /// For a file that the command carries, its path in the manual.
    fn carried<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        self.is_manual.then_some(path).or(self.in_reference(path))
    }

    /// Learns the text of the exercises that are anywhere in the book's folder, and of those that hold its `chapters`.
    /// From then on, no read gives a copy of their secrets.
    pub fn learn_secrets<'a>(&self, chapters: impl IntoIterator<Item = &'a Path>) {
        let below = self.folder_on_disk().into_iter().flat_map(|folder| {
            WalkDir::new(folder)
                .into_iter()
                .filter_entry(|it| it.depth() == 0 || !is_filled_by_a_tool(it.path()))
                .flatten()
        });
        let below = below.filter(|entry| entry.file_name() == MANIFEST).map(walkdir::DirEntry::into_path);
        let paths = below.chain(chapters.into_iter().map(Path::to_owned)).chain([self.folder.clone()]);
        let real = BTreeSet::from_iter(paths.filter_map(|path| self.real_path(&path).ok()));
        let folders = BTreeSet::from_iter(real.iter().flat_map(|path| path.ancestors()));
        let read = |path: &Path| self.read_raw(path);
        // A manifest with a mistake in it is reported if a chapter needs it.
        let sources = folders.into_iter().filter_map(|folder| {
            let manifest = self.manifest_in(folder).ok()??;
            Some(secrets::Source { manifest, folder: folder.to_owned(), read: &read })
        });
        self.secrets.replace(Secrets::of(&Vec::from_iter(sources)));
    }

    /// Whether this is a handout's manifest, and a search for chapters also finds the master that it was made from.
    pub fn is_second_copy(&self, manifest: &Manifest) -> bool {
        let book = self.real_path(&self.folder).unwrap_or_default();
        let is_found = |master: &Path| !master.ancestors().take_while(|&it| it != book).any(is_passed_over);
        self.secrets().master_of(manifest).is_some_and(is_found)
    }

    fn secrets(&self) -> Ref<'_, Secrets> {
        self.secrets.borrow()
    }

    pub fn is_students_work(&self, path: &Path) -> bool {
        let is_work = |bytes: Vec<u8>| {
            self.secrets().students_work(self.within_book(path), &bytes).is_some()
                && !handout::is_master(&bytes, Format::of_path(path))
        };
        self.secrets().has_exercises() && files::read_regular(path).is_ok_and(is_work)
    }

    pub fn read(&self, path: &Path) -> io::Result<Public> {
        let bytes = self.read_raw(path)?;
        if self.in_reference(path).is_some() {
            return Ok(Public { bytes, is_handout: false, unsolved: None, given: Vec::new() });
        }
        let real = self.real_path(path)?;
        if self.is_among_marks(&real) {
            return Err(refusal("it lies in a folder of marks"));
        }
        let check = |bytes: &[u8]| self.secrets().check(self.within_book(path), bytes).map_err(refusal);
        let Some((folder, manifest)) = self.exercise_around(&real)? else {
            let is_master = handout::is_master(&bytes, Format::of_path(path));
            let bytes = if is_master { cut(&bytes, path)? } else { bytes };
            check(&bytes)?;
            return Ok(Public { bytes, is_handout: is_master, unsolved: None, given: Vec::new() });
        };
        let is = |name: &String| self.real_path(&folder.join(name)).is_ok_and(|named| named == real);
        if is(&manifest.document) {
            let given = manifest.given.iter().map(|name| tidy(&path.with_file_name(name))).collect();
            let unsolved = cut(&bytes, path)?;
            if self.secrets().master_of(&manifest).is_some() {
                check(&unsolved)?;
            }
            let (bytes, unsolved) =
                if manifest.show_solution { (bytes, Some(unsolved)) } else { (unsolved, None) };
            let is_handout = !manifest.show_solution || manifest.generated_for.is_some();
            return Ok(Public { bytes, is_handout, unsolved, given });
        }
        let is_public = manifest.given.iter().any(is) || media_type(&real).is_some();
        if !is_public || manifest.hidden_files().any(is) {
            let reason = "it belongs to an exercise, of which a book shows only the document, its pictures \
                          and the `given` files";
            return Err(refusal(reason));
        }
        if let Some(delimiter) = handout::first_delimiter(&bytes) {
            return Err(refusal(format!("readers would get it whole, and {delimiter}")));
        }
        check(&bytes)?;
        Ok(Public { bytes, is_handout: false, unsolved: None, given: Vec::new() })
    }

    pub fn read_text(&self, path: &Path) -> Result<String, String> {
        let bytes = self.read(path).map_err(|error| files::cannot_read(path, &error))?.bytes;
        files::text_of(&bytes).map(|it| it.text).map_err(|why| format!("{}: {why}", path.display()))
    }

    /// Reads a file for `{{#include}}`. A project's book often shows its code, so the file may be
    /// anywhere in the project, but under no hidden name such as `.git` or `.env`.
    pub fn read_included(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (real, book) = (self.real_path(path)?, self.real_path(&self.folder)?);
        let mut folders = book
            .ancestors()
            .filter(|&folder| folder == book || PROJECT_SIGNS.iter().any(|sign| folder.join(sign).exists()));
        let is_public_in = |folder: &Path| {
            let is_hidden = |part: &OsStr| part.as_encoded_bytes().starts_with(b".");
            real.strip_prefix(folder).is_ok_and(|inside| !inside.iter().any(is_hidden))
        };
        if !folders.any(is_public_in) {
            return Err(refusal(
                "it lies outside the book's folder and its project, or under a hidden name there",
            ));
        }
        self.included.borrow_mut().insert(real);
        Ok(self.read(path)?.handout().to_vec())
    }

    pub fn was_included(&self, path: &Path) -> bool {
        self.real_path(path).is_ok_and(|real| self.included.borrow().contains(&real))
    }

    pub fn has(&self, path: &Path) -> bool {
        self.carried(path).map_or_else(|| on_disk(path).is_file(), |path| manual::file(path).is_some())
    }

    /// The absolute path with its links followed. In the manual, the path itself.
    pub fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        if self.carried(path).is_some() { Ok(tidy(path)) } else { fs::canonicalize(on_disk(path)) }
    }

    /// The exercise whose document is at `path`, with only its public tests. `None` if a page has no use for it.
    pub fn public_exercise(&self, path: &Path) -> Result<Option<Exercise>, String> {
        let around = self.real_path(path).and_then(|real| self.exercise_around(&real));
        let Some((mut folder, manifest)) = around.map_err(|error| error.to_string())? else {
            return Ok(None);
        };
        let is_document = self.real_path(&folder.join(&manifest.document)).ok() == self.real_path(path).ok();
        if !is_document || manifest.tests.iter().all(|test| test.get_ref().hidden && !test.get_ref().manual) {
            return Ok(None);
        }
        // An exercise is read from disk, where the manual's are not.
        let (_hold, scratch);
        if self.is_manual {
            _hold = interrupt::hold();
            scratch = unpack(&folder).map_err(|error| format!("cannot unpack it: {error}"))?;
            folder = scratch.path().to_owned();
        }
        Exercise::load_public(&folder).map(Some)
    }

    /// The files on disk that have been read, or were looked for.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.read.borrow().iter().cloned().collect()
    }

    /// Whether a file lies in a folder of marks. The first ones had only a gradebook to show it. But a course's folder
    /// may hold the instructor's own gradebook, so around the whole book that counts only beside the grader's feedback.
    fn is_among_marks(&self, real: &Path) -> bool {
        let book = self.real_path(&self.folder).unwrap_or_default();
        let has_our_gradebook = |folder: &Path| {
            let gradebook = folder.join(GRADEBOOK);
            gradebook.is_file()
                && (!book.starts_with(folder) || folder.join("feedback").is_dir() || real == gradebook)
        };
        !self.is_manual && real.ancestors().skip(1).any(|it| is_folder_of_marks(it) || has_our_gradebook(it))
    }

    /// The folders around the book say nothing about a file in it.
    fn within_book<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.folder).unwrap_or(path)
    }

    fn exercise_around(&self, real: &Path) -> io::Result<Option<(PathBuf, Manifest)>> {
        for folder in real.ancestors().skip(1) {
            if let Some(manifest) = self.manifest_in(folder)? {
                return Ok(Some((folder.to_owned(), manifest)));
            }
        }
        Ok(None)
    }

    pub fn manifest_in(&self, folder: &Path) -> io::Result<Option<Manifest>> {
        let path = folder.join(MANIFEST);
        if !self.has(&path) {
            return Ok(None);
        }
        let bad = |message: String| io::Error::other(format!("{}: {message}", path.display()));
        Manifest::from_bytes(&self.read_raw(&path)?).map(Some).map_err(bad)
    }

    fn read_raw(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(path) = self.carried(path) {
            return manual::file(path).map(<[u8]>::to_vec).ok_or_else(|| ErrorKind::NotFound.into());
        }
        self.read.borrow_mut().insert(path.to_owned());
        files::read_regular(on_disk(path))
    }
}

/// Whether a search for documents passes this file or folder by. A folder of marks is nobody's chapter.
pub fn is_passed_over(path: &Path) -> bool {
    path.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '_'])
        || is_filled_by_a_tool(path)
        || path.join(GRADEBOOK).exists()
        || is_folder_of_marks(path)
}

fn is_filled_by_a_tool(path: &Path) -> bool {
    [".git", "node_modules"].iter().any(|name| path.ends_with(name))
        || path.is_dir() && (path.join("CACHEDIR.TAG").exists() || output::is_in(path))
}

/// A tidy path as the system takes it, to which the empty one is no folder.
pub fn on_disk(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

/// A scratch folder that holds a folder of the manual.
fn unpack(folder: &Path) -> io::Result<TempDir> {
    let scratch = tempfile::tempdir()?;
    for (name, bytes) in manual::files_under(folder)? {
        let path = scratch.path().join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, bytes)?;
    }
    Ok(scratch)
}

fn cut(master: &[u8], path: &Path) -> io::Result<Vec<u8>> {
    handout::of(master, Format::of_path(path)).map_err(|bad| refusal(bad.to_string()))
}

fn refusal(reason: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::PermissionDenied, reason.into())
}
