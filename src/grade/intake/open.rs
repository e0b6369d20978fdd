//! Reads one submission's files, within limits, and finds the programs among them.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

use astarte_kit::judge::Files;
use astarte_lang::wording::reason;
use serde::{Deserialize, Serialize};

use super::Submission;
use super::listing::{self, Entry, Source};
use super::sites::without_copy_number;
use crate::exercise::Exercise;

const MOST_FILE_MIB: u64 = 8;
/// For all of a submission's files, unpacked.
const MOST_TOTAL_MIB: u64 = 64;
const MOST_FILES: usize = 1000;
/// How many zips deep a file may be.
const MOST_ZIPS: usize = 3;
/// How many files a note names.
const MOST_LISTED: usize = 5;

/// A submission, ready to compile.
#[derive(Clone)]
pub struct Opened {
    pub files: Files,
    /// At least one. By their names alone, the first is the likeliest to be the work.
    pub programs: Vec<Candidate>,
}

/// A file that may be the one to grade.
#[derive(Clone, Deserialize, Serialize)]
pub struct Candidate {
    /// As the instructor would find it.
    pub shown: String,
    /// As the student knows it.
    pub own_name: PathBuf,
    pub has_execute: bool,
    /// Whether its zip has an earlier file of the same name.
    pub is_repeat: bool,
}

/// Why there is nothing to compile.
pub enum Unopened {
    /// What the student handed in holds no program that can be read.
    Unreadable(String),
    /// The fault is in this machine or in the download.
    Ours(String),
}

impl Submission {
    /// Reads the files, and adds to the notes whatever it passes over.
    pub fn open(&mut self, exercise: &Exercise) -> Result<Opened, Unopened> {
        let mut reader =
            Reader { bytes_left: MOST_TOTAL_MIB << 20, files_left: MOST_FILES, ..Reader::default() };
        let outcome = reader.read_all(std::mem::take(&mut self.entries));
        let Reader { texts, skipped, has_binary, .. } = reader;
        outcome.map_err(Unopened::Ours)?;

        let is_supplied =
            |text: &Text| exercise.supplied_files().any(|(path, _)| text.path().ends_with(path));
        let mut programs: Vec<&Text> =
            texts.iter().filter(|text| text.is_program() && !is_supplied(text)).collect();
        programs.sort_by_cached_key(|text| Reverse(text.claim_to_be(exercise.document())));
        if programs.is_empty() {
            let no_code =
                texts.iter().map(|text| format!("{} (no code of yours)", text.entry.path.join("/")));
            let advice = if has_binary {
                " Hand in the document itself, not a Word or PDF file made from it."
            } else {
                ""
            };
            let found: Vec<String> = skipped.into_iter().map(|(file, _)| file).chain(no_code).collect();
            let found = if found.is_empty() { "no files".to_owned() } else { listed(&found) };
            return Err(Unopened::Unreadable(format!(
                "Expected {}, and found {found}.{advice}",
                exercise.document()
            )));
        }

        let notable: Vec<String> =
            skipped.into_iter().filter(|(_, notable)| *notable).map(|(file, _)| file).collect();
        if !notable.is_empty() {
            self.notes.push(format!("Not read: {}.", listed(&notable)));
        }
        Ok(Opened {
            files: importable(&texts),
            programs: programs.into_iter().map(Text::candidate).collect(),
        })
    }
}

/// A file that has been read, and is not binary.
struct Text {
    entry: Entry,
    bytes: Arc<[u8]>,
}

impl Text {
    fn path(&self) -> PathBuf {
        self.entry.path.iter().collect()
    }

    fn candidate(&self) -> Candidate {
        let (shown, is_repeat) = (self.entry.shown.clone(), self.entry.is_repeat);
        Candidate { shown, own_name: self.path(), has_execute: self.mentions("Execute"), is_repeat }
    }

    fn is_program(&self) -> bool {
        has_program_name(self.entry.name()) || self.mentions("%+")
    }

    /// The greatest claim is the main file's: by its name, by its having an `Execute`, by being the latest.
    fn claim_to_be(&self, document: &str) -> impl Ord + use<> {
        let name = self.entry.name();
        let (original, copy) = without_copy_number(name);
        let is_exact = name.eq_ignore_ascii_case(document);
        // The document's own name may end in what looks like a copy's number.
        let is_copy = !is_exact
            && (original.eq_ignore_ascii_case(document)
                || name.replace(&format!("-{copy}."), ".").eq_ignore_ascii_case(document));
        let by_name = (is_exact || is_copy, self.mentions("Execute"), has_program_name(name));
        (by_name, self.entry.upload, Reverse(self.entry.path.len()), if is_copy { copy } else { 0 })
    }

    /// Zero bytes are passed over, so that this finds a word in UTF-16 too.
    fn mentions(&self, word: &str) -> bool {
        let narrow: Vec<u8> = self.bytes.iter().copied().filter(|byte| *byte != 0).collect();
        narrow.windows(word.len()).any(|window| window == word.as_bytes())
    }
}

/// A file that the course site renamed can still be imported by the name that the student gave it.
fn importable(texts: &[Text]) -> Files {
    let mut by_upload: Vec<&Text> = texts.iter().collect();
    by_upload.sort_by_key(|text| text.entry.upload);
    let original = |text: &Text| text.path().with_file_name(without_copy_number(text.entry.name()).0);
    let renamed = by_upload.iter().filter(|text| text.entry.upload > 0).map(|text| (original(text), text));
    let named = by_upload.iter().map(|text| (text.path(), text));
    renamed.chain(named).map(|(path, text)| (path, Arc::clone(&text.bytes))).collect()
}

#[derive(Default)]
struct Reader {
    bytes_left: u64,
    files_left: usize,
    texts: Vec<Text>,
    /// Each with its reason, and whether it might have been code.
    skipped: Vec<(String, bool)>,
    has_binary: bool,
}

impl Reader {
    /// An error is no fault of the student's. One inside the student's own zip only skips that file.
    fn read_all(&mut self, entries: Vec<Entry>) -> Result<(), String> {
        let mut queue: VecDeque<(Entry, usize)> = likeliest_first(entries).map(|entry| (entry, 0)).collect();
        while let Some((entry, zips)) = queue.pop_front() {
            if self.files_left == 0 || self.bytes_left == 0 {
                let limits = format!("over {MOST_FILES} files or {MOST_TOTAL_MIB} MiB in all");
                self.skipped.push((format!("{} further files ({limits})", queue.len() + 1), true));
                break;
            }
            self.files_left -= 1;
            let most =
                if entry.is_zip() { self.bytes_left } else { self.bytes_left.min(MOST_FILE_MIB << 20) };
            let bytes = match entry.read(most) {
                Ok(bytes) => bytes,
                Err(error) if zips == 0 => {
                    return Err(format!("Cannot read {}: {}.", entry.shown, reason(&error)));
                }
                Err(error) => {
                    // It may have been unpacked in full before the damage showed.
                    self.bytes_left = self.bytes_left.saturating_sub(MOST_FILE_MIB << 20);
                    self.skip(&entry, &error.to_string(), true);
                    continue;
                }
            };
            self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
            if matches!(entry.source, Source::NotFollowed) {
                self.skip(&entry, "a link, not a file", true);
            } else if bytes.len() as u64 > most {
                self.skip(&entry, "too large", true);
            } else if entry.is_zip() && zips == MOST_ZIPS {
                self.skip(&entry, "inside too many zips", true);
            } else if entry.is_zip() {
                match listing::zip(Box::new(Cursor::new(bytes))) {
                    Ok(inner) => {
                        let inner: Vec<_> = likeliest_first(inner)
                            .take(2 * MOST_FILES)
                            .map(|it| (inside(&entry, it), zips + 1))
                            .collect();
                        queue = inner.into_iter().chain(queue).take(2 * MOST_FILES).collect();
                    }
                    Err(error) => self.skip(&entry, &error.to_string(), true),
                }
            } else if is_binary(&bytes) {
                self.has_binary = true;
                self.skip(&entry, "not text", has_program_name(entry.name()));
            } else {
                self.texts.push(Text { entry, bytes: bytes.into() });
            }
        }
        Ok(())
    }

    fn skip(&mut self, entry: &Entry, why: &str, notable: bool) {
        self.skipped.push((format!("{} ({why})", entry.path.join("/")), notable));
    }
}

/// Programs, then zips, then the rest, so that the limits fall on what matters least.
fn likeliest_first(mut entries: Vec<Entry>) -> impl Iterator<Item = Entry> {
    entries.retain(|entry| !matches!(entry.source, Source::Folder));
    entries.sort_by_cached_key(|entry| (!has_program_name(entry.name()), !entry.is_zip(), entry.path.len()));
    entries.into_iter()
}

fn inside(zip: &Entry, entry: Entry) -> Entry {
    let path = [&zip.path[..], &entry.path].concat();
    Entry { path, shown: format!("{}/{}", zip.shown, entry.shown), upload: zip.upload, ..entry }
}

fn has_program_name(name: &str) -> bool {
    without_copy_number(name).0.split('.').skip(1).any(|ending| ending.eq_ignore_ascii_case("ast"))
}

fn is_binary(bytes: &[u8]) -> bool {
    let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    bytes.starts_with(b"%PDF-") || (!is_utf16 && bytes.iter().take(1024).any(|byte| *byte == 0))
}

pub fn listed(files: &[String]) -> String {
    match files.split_at_checked(MOST_LISTED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => files.join(", "),
    }
}
