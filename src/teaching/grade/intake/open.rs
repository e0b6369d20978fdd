//! Finds the programs among one submission's files.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use astarte_kit::judge::Files;
use astarte_lang::Tangled;
use serde::{Deserialize, Serialize};

use super::Submission;
use super::names::{has_program_name, is_named_as, without_copy_number};
use super::reader::{Reader, Text};
use crate::exercise::Exercise;
use crate::publishing::weave::page::RUNNABLE_TAG;

/// How many files a note names.
const MOST_LISTED: usize = 5;

/// A submission, ready to compile.
pub struct Opened {
    pub files: Files,
    /// At least one. By their names alone, the first is the likeliest to be the work.
    pub programs: Vec<Candidate>,
    /// The paths of the files that were handed in but are not among `files`, such as a PDF.
    pub unread: Vec<String>,
    /// One for each program, filled in when it is first needed.
    tangled: Vec<OnceCell<Tangled>>,
}

/// A file that may be the one to grade. Folders of marks store it.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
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

impl Opened {
    pub fn new(files: Files, programs: Vec<Candidate>, unread: Vec<String>) -> Self {
        Self { files, tangled: vec![OnceCell::new(); programs.len()], programs, unread }
    }

    /// The program with this index.
    pub fn tangled(&self, program: usize) -> &Tangled {
        let name = &self.programs[program].own_name;
        self.tangled[program].get_or_init(|| Tangled::new(&name.to_string_lossy(), &self.files[name]))
    }
}

impl Submission {
    /// Reads the files, and adds to the notes whatever it passes over.
    pub fn open(&mut self, exercise: &Exercise) -> Result<Opened, Unopened> {
        let Reader { texts, skipped, unread, has_binary, packed, .. } =
            Reader::read_all(std::mem::take(&mut self.entries)).map_err(Unopened::Ours)?;

        let is_supplied =
            |text: &Text| exercise.supplied_files().any(|(path, _)| text.path().ends_with(path));
        let mut programs: Vec<&Text> =
            texts.iter().filter(|text| text.is_program() && !is_supplied(text)).collect();
        programs.sort_by_cached_key(|text| Reverse(text.claim_to_be(exercise.document())));
        check_nothing_is_missed(&packed, programs.first().copied(), exercise.document())?;
        if programs.is_empty() {
            let no_code =
                texts.iter().map(|text| format!("{} (no code of yours)", text.entry.path.join("/")));
            let advice = if texts.iter().any(Text::is_runnable_page) {
                " The page that you work in holds none of your work. Press Save in it, and hand in that file."
            } else if has_binary {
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
        Ok(Opened::new(importable(&texts), programs.into_iter().map(Text::candidate).collect(), unread))
    }
}

/// A score must not suffer for a file that is sound, but `packed` in a way that we cannot unpack.
fn check_nothing_is_missed(packed: &[String], best: Option<&Text>, document: &str) -> Result<(), Unopened> {
    let is_main = |text: &Text| is_named_as(text.entry.name(), document) || text.decoded.contains("Execute");
    let is_code = |path: &String| path.rsplit('/').next().is_some_and(has_program_name);
    if packed.is_empty() || (best.is_some_and(is_main) && !packed.iter().any(is_code)) {
        return Ok(());
    }
    Err(Unopened::Ours(format!(
        "Cannot unpack {}: astarte reads only zips, compressed in a common way and with no password. \
         Unpack it, and grade what is inside.",
        listed(packed)
    )))
}

impl Text {
    fn path(&self) -> PathBuf {
        self.entry.path.iter().collect()
    }

    fn candidate(&self) -> Candidate {
        let (shown, is_repeat) = (self.entry.shown.clone(), self.entry.is_repeat);
        Candidate { shown, own_name: self.path(), has_execute: self.decoded.contains("Execute"), is_repeat }
    }

    fn is_program(&self) -> bool {
        (has_program_name(self.entry.name()) || self.decoded.contains("%+")) && !self.is_runnable_page()
    }

    fn is_runnable_page(&self) -> bool {
        self.decoded.contains(RUNNABLE_TAG)
    }

    /// The greatest claim is the main file's: by its name, by its having an `Execute`, by being the latest.
    fn claim_to_be(&self, document: &str) -> impl Ord + use<> {
        let name = self.entry.name();
        // The document's own name may end in what looks like a copy's number.
        let is_copy = is_named_as(name, document) && !name.eq_ignore_ascii_case(document);
        let copy = if is_copy { without_copy_number(name).1 } else { 0 };
        let by_name = (is_named_as(name, document), self.decoded.contains("Execute"), has_program_name(name));
        (by_name, self.entry.upload, Reverse(self.entry.path.len()), copy)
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

pub fn listed(files: &[String]) -> String {
    match files.split_at_checked(MOST_LISTED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => files.join(", "),
    }
}
