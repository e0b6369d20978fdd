//! Knows which files in an output folder are ours to replace.
//!
//! The folder's *ledger* lists each file that we wrote there, with a digest of its content and what it was
//! made from. That decides what happens to a file that is already there:
//!
//! | The file | If it is wanted | If it is not |
//! | --- | --- | --- |
//! | is empty, or has the wanted content | is written | |
//! | is as this owner wrote it | is replaced | is removed |
//! | has been edited since | stops the run | stops the run |
//! | is another owner's, or is not listed | stops the run | stays |
//!
//! While the files take their places the ledger has both the old digests and the new, so a run that is killed
//! can be written over.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use astarte_lang::tidy;
use serde::{Deserialize, Serialize};

use super::draft::{Content, remove_leftovers};
use super::{Protected, cannot_read, cannot_write, digest, draft_for, join_under, read_regular, resolve};
use super::{with_line_ends, with_slashes, write_atomically};
use crate::system::interrupt;

/// The name of the ledger's file.
const LEDGER: &str = ".astarte-files";
/// The newest format that this release reads.
const FORMAT: u32 = 1;
/// How many of the files that are in the way a message names.
const MOST_NAMED: usize = 10;

/// An output folder, which no other run can write while this is open.
pub struct Ledger {
    /// As the user typed it.
    folder: PathBuf,
    real_folder: PathBuf,
    ours: Owner,
    others: Vec<Owner>,
    is_new: bool,
    /// The files that stay as they are, though they are ours and are not wanted.
    spared: BTreeSet<String>,
    _lock: Option<File>,
    _hold: interrupt::Hold,
}

/// The command that fills a folder.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Tangle,
    Assign,
    Book,
    Grade,
}

/// A document, an exercise or a book, with the files that were made from it.
#[derive(Clone, Deserialize, Serialize)]
struct Owner {
    command: Command,
    /// Its path from the folder, so that the two can move together.
    source: Option<String>,
    /// Tells an exercise that has moved from another one.
    title: Option<String>,
    /// The digests that each file may have.
    files: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Deserialize, Serialize)]
struct Stored {
    format: u32,
    /// Whether the folder is for the instructor alone.
    astarte_secret: bool,
    owners: Vec<Owner>,
}

/// What a run is to do, by each file's name in the ledger.
#[derive(Default)]
struct Plan<'a> {
    written: BTreeMap<String, &'a [u8]>,
    removed: Vec<String>,
}

impl Ledger {
    /// Makes the folder if it is missing. `source` is what the files are made from, if that is on disk.
    pub fn open(
        folder: &Path,
        command: Command,
        source: Option<&Path>,
        title: Option<&str>,
    ) -> Result<Self, String> {
        let _hold = interrupt::hold();
        let real_folder = resolve(folder)
            .and_then(|real| fs::create_dir_all(&real).map(|()| real))
            .map_err(|error| cannot_write(folder, &error))?;
        // `make -j` may tangle two documents into one folder at once. Some systems cannot lock a folder.
        let _lock = File::open(&real_folder).ok().filter(|file| file.lock().is_ok());
        let source = source.and_then(|it| fs::canonicalize(it).ok()).map(|it| way(&real_folder, &it));
        let stored = read(folder)?;
        let is_new = stored.is_none();
        let mut others = stored.map(|stored| stored.owners).unwrap_or_default();
        let earlier = others.extract_if(.., |it| it.command == command && it.source == source);
        let files = earlier.flat_map(|owner| owner.files).collect();
        let ours = Owner { command, source, title: title.map(String::from), files };
        Ok(Self {
            folder: folder.to_owned(),
            real_folder,
            ours,
            others,
            is_new,
            spared: BTreeSet::new(),
            _lock,
            _hold,
        })
    }

    /// Whether `command` has written in `folder`.
    pub fn shows(folder: &Path, command: Command) -> bool {
        read(folder).ok().flatten().is_some_and(|it| it.owners.iter().any(|owner| owner.command == command))
    }

    /// Whether the folder has no ledger yet.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Takes a file for ours as it is now. That is how a folder from before the ledger gets one.
    pub fn adopt(&mut self, name: &str) {
        let now = join_under(&self.real_folder, name).and_then(|path| read_regular(&path));
        self.ours.files.entry(name.to_owned()).or_default().extend(now.map(|bytes| fingerprint(&bytes)));
    }

    /// Whether the file could be made to hold `bytes`.
    pub fn is_free_for(&self, name: &str, bytes: &[u8]) -> bool {
        self.obstacle(name, Some(bytes)).is_none()
    }

    /// Lets those of our files stay that have been edited and whose names fit, where they would stop the next write.
    pub fn spare_edited(&mut self, fits: impl Fn(&str) -> bool) {
        let edited = self.ours.files.keys().filter(|name| fits(name) && self.obstacle(name, None).is_some());
        self.spared = edited.cloned().collect();
    }

    /// Makes `wanted` all that this owner has in the folder, and gives the names of the files that it removed.
    ///
    /// The `unlisted` files, which may be anywhere, are written with the rest but stay out of the ledger. Nothing
    /// changes if any file is in the way, is one of the `sources`, or does not fit the disk.
    pub fn write<'a>(
        mut self,
        wanted: impl IntoIterator<Item = (&'a str, &'a [u8])>,
        unlisted: &[(PathBuf, Vec<u8>)],
        sources: &[PathBuf],
    ) -> Result<Vec<String>, String> {
        let sources = Protected::new(sources);
        let Plan { written, mut removed } = self.plan(wanted, &sources)?;
        let command = self.ours.command;

        let listed = written.iter().map(|(name, &bytes)| {
            let path = self.folder.join(name);
            let is_executable = command == Command::Tangle && bytes.starts_with(b"#!") && !path.exists();
            // A class has many reports, and each can be made again.
            (path, Content { is_executable, waits_for_disk: command != Command::Grade, ..Content::of(bytes) })
        });
        let mut drafts = Vec::new();
        for (path, content) in
            unlisted.iter().map(|(it, bytes)| (it.clone(), Content::of(bytes))).chain(listed)
        {
            let draft = sources.refuse(&path).and_then(|()| draft_for(&path, content));
            drafts.extend(draft.map_err(|error| cannot_write(&path, &error))?.map(|draft| (path, draft)));
        }

        // A file that two owners want alike stays with the first. Any other of theirs that we may write is gone.
        let mut new = Vec::from_iter(written.iter().map(|(name, bytes)| (name.clone(), fingerprint(bytes))));
        for other in &mut self.others {
            new.retain(|(name, digest)| !other.files.get(name).is_some_and(|theirs| theirs.contains(digest)));
            new.iter().for_each(|(name, _)| drop(other.files.remove(name)));
        }
        self.others.retain(|other| !other.files.is_empty());
        for (name, digest) in &new {
            self.ours.files.entry(name.clone()).or_default().insert(digest.clone());
        }
        self.save()?;
        for (path, draft) in drafts {
            draft.replace_file().map_err(|error| cannot_write(&path, &error))?;
        }
        let mut failure = Ok(());
        removed.retain(|name| self.remove(name).map_err(|why| failure = Err(why)) == Ok(true));
        failure?;
        self.ours.files.retain(|name, _| self.spared.contains(name));
        self.ours.files.extend(new.into_iter().map(|(name, digest)| (name, [digest].into())));
        self.save().map(|()| removed)
    }

    fn plan<'a>(
        &mut self,
        wanted: impl IntoIterator<Item = (&'a str, &'a [u8])>,
        sources: &Protected,
    ) -> Result<Plan<'a>, String> {
        let mut plan = Plan::default();
        for (name, bytes) in wanted {
            let shown = self.folder.join(name);
            let path = join_under(&self.real_folder, name).and_then(|it| sources.refuse(&it).map(|()| it));
            let name = self.name_of(&path.map_err(|error| cannot_write(&shown, &error))?);
            if name.eq_ignore_ascii_case(LEDGER) {
                return Err(format!(
                    "cannot write {}: astarte keeps its list of files there",
                    shown.display()
                ));
            }
            plan.written.insert(name, bytes);
        }
        self.inherit(&plan);
        for (name, _) in self.ours.files.iter().filter(|(name, _)| !self.spared.contains(*name)) {
            // Where letter case does not count, an old name may lead to a file that is wanted.
            let is_unwanted = |path: PathBuf| {
                !plan.written.contains_key(&self.name_of(&path)) && !sources.contains(&path) && !path.is_dir()
            };
            plan.removed
                .extend(join_under(&self.real_folder, name).is_ok_and(is_unwanted).then(|| name.clone()));
        }

        let wanted = plan.written.iter().map(|(name, &bytes)| (name, Some(bytes)));
        let obstacles =
            wanted.chain(plan.removed.iter().map(|name| (name, None))).filter_map(|(name, bytes)| {
                Some(format!("\n  {} {}", self.folder.join(name).display(), self.obstacle(name, bytes)?))
            });
        match Vec::from_iter(obstacles) {
            obstacles if obstacles.is_empty() => Ok(plan),
            obstacles => Err(self.refusal(&obstacles)),
        }
    }

    /// A source that is renamed comes back as a new owner, which wants some of the files of one that is gone.
    fn inherit(&mut self, plan: &Plan) {
        let Self { ours, others, real_folder, .. } = self;
        let heritage = others.extract_if(.., |other| {
            (other.command, &other.title) == (ours.command, &ours.title)
                && other.source.as_ref().is_none_or(|source| !real_folder.join(source).exists())
                && other.files.keys().any(|name| plan.written.contains_key(name))
        });
        let files = Vec::from_iter(heritage.flat_map(|owner| owner.files));
        ours.files.extend(files);
    }

    /// Why the file may not be given the `wanted` content, or with none be removed.
    fn obstacle(&self, name: &str, wanted: Option<&[u8]>) -> Option<String> {
        let path = self.real_folder.join(name);
        // A folder that is in the way is reported when its draft cannot be made.
        let bytes = match path.is_file().then(|| read_regular(&path))? {
            Ok(bytes) if bytes.is_empty() || Some(&bytes[..]) == wanted => return None,
            Ok(bytes) => bytes,
            Err(_) => return Some("cannot be read".into()),
        };
        let now = fingerprint(&bytes);
        match (self.ours.files.get(name), self.others.iter().find(|owner| owner.files.contains_key(name))) {
            (Some(digests), _) if digests.contains(&now) => None,
            _ if wanted.is_some_and(|wanted| fingerprint(wanted) == now) => None,
            (Some(_), _) => Some("has been edited since astarte wrote it".into()),
            (None, Some(Owner { source: Some(source), .. })) => {
                Some(format!("was made from {}", tidy(&self.folder.join(source)).display()))
            }
            (None, Some(_)) => Some("was made from something else".into()),
            (None, None) => Some("is not on record as astarte's".into()),
        }
    }

    fn refusal(&self, obstacles: &[String]) -> String {
        let (named, rest) = obstacles.split_at(obstacles.len().min(MOST_NAMED));
        let more = if rest.is_empty() { String::new() } else { format!("\n  and {} more", rest.len()) };
        let (home, other_way) = match self.ours.command {
            Command::Tangle => ("the document", ", or choose another folder with `--out-dir`"),
            Command::Assign => ("the exercise", ", or give this exercise a folder of its own with `--out`"),
            Command::Book => ("its chapter", ", or choose another folder with `--out`"),
            Command::Grade => ("adjustments.csv", ", and grade again"),
        };
        format!(
            "nothing was written, since that would lose what is in {}:{}{more}\n\
             Move or delete what is in the way{other_way}. An edit lasts if you make it in {home}.",
            self.folder.display(),
            named.concat()
        )
    }

    fn name_of(&self, resolved: &Path) -> String {
        with_slashes(resolved.strip_prefix(&self.real_folder).unwrap_or(resolved))
    }

    /// Removes a file, and the folders that it leaves empty. False if it was gone already.
    fn remove(&self, name: &str) -> Result<bool, String> {
        let path = self.real_folder.join(name);
        path.parent().inspect(|folder| remove_leftovers(folder));
        let was_there = match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => false,
            outcome => {
                outcome.map(|()| true).map_err(|error| cannot_write(&self.folder.join(name), &error))?
            }
        };
        let _ =
            path.ancestors().skip(1).take_while(|&it| it != self.real_folder).try_for_each(fs::remove_dir);
        Ok(was_there)
    }

    fn save(&self) -> Result<(), String> {
        let mut owners = Vec::from_iter(self.others.iter().chain([&self.ours]).cloned());
        owners.sort_by(|a, b| a.source.cmp(&b.source));
        let astarte_secret = owners.iter().any(|owner| owner.command == Command::Grade);
        let path = self.folder.join(LEDGER);
        serde_json::to_string_pretty(&Stored { format: FORMAT, astarte_secret, owners })
            .map_err(Into::into)
            .and_then(|text| write_atomically(&path, (text + "\n").as_bytes()))
            .map_err(|error| cannot_write(&path, &error))
    }
}

fn read(folder: &Path) -> Result<Option<Stored>, String> {
    let path = folder.join(LEDGER);
    let bytes = match read_regular(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(|error| cannot_read(&path, &error))?,
    };
    let stored = serde_json::from_slice(&bytes).ok().filter(|it: &Stored| it.format <= FORMAT);
    stored.map(Some).ok_or_else(|| {
        format!(
            "cannot read {}, the list of what astarte wrote there: it is damaged, or from a newer astarte. \
             Delete it, and run this again",
            path.display()
        )
    })
}

/// Git and sync tools change line ends, and that is nobody's edit.
fn fingerprint(bytes: &[u8]) -> String {
    if bytes.contains(&b'\r') { digest(&with_line_ends(bytes, b"\n")) } else { digest(bytes) }
}

/// The relative path between two absolute ones. From one Windows drive to another there is none.
fn way(from: &Path, to: &Path) -> String {
    match from.ancestors().enumerate().find_map(|(ups, it)| Some((ups, to.strip_prefix(it).ok()?))) {
        Some((ups, rest)) => "../".repeat(ups) + &with_slashes(rest),
        None => to.display().to_string(),
    }
}
