//! Reads one submission's files into memory, within limits, going into its zips.

use std::collections::VecDeque;
use std::io::{self, Cursor};
use std::sync::Arc;

use astarte_lang::wording::reason;
use astarte_tangle::Format;
use astarte_tangle::decode::{decode, not_text};

use super::listing::{Entry, Source};
use super::names::has_program_name;
use super::zips;
use crate::system::archive;

const MOST_FILE_MIB: u64 = 8;
/// For all of a submission's files, unpacked.
const MOST_TOTAL_MIB: u64 = 64;
const MOST_FILES: usize = 1000;
/// How many zips deep a file may be.
const MOST_ZIPS: usize = 3;

/// A file that has been read, and is not binary.
pub struct Text {
    pub entry: Entry,
    pub bytes: Arc<[u8]>,
    pub decoded: String,
}

#[derive(Default)]
pub struct Reader {
    pub texts: Vec<Text>,
    /// Each with its reason, and whether it might have been code.
    pub skipped: Vec<(String, bool)>,
    /// The paths of the skipped files.
    pub unread: Vec<String>,
    pub has_binary: bool,
    /// The paths of those skipped files that another tool could unpack.
    pub packed: Vec<String>,
    /// What is still to read, and how many zips deep it is.
    queue: VecDeque<(Entry, usize)>,
    bytes_left: u64,
}

impl Reader {
    /// An error is no fault of the student's. One inside the student's own zip only skips that file.
    pub fn read_all(entries: Vec<Entry>) -> Result<Self, String> {
        let queue = likeliest_first(entries).map(|entry| (entry, 0)).collect();
        let mut reader = Self { queue, bytes_left: MOST_TOTAL_MIB << 20, ..Self::default() };
        let mut files_left = MOST_FILES;
        while files_left > 0
            && reader.bytes_left > 0
            && let Some((entry, zips)) = reader.queue.pop_front()
        {
            files_left -= 1;
            reader.read(entry, zips)?;
        }
        if !reader.queue.is_empty() {
            let limits = format!("over {MOST_FILES} files or {MOST_TOTAL_MIB} MiB in all");
            reader.skipped.push((format!("{} further files ({limits})", reader.queue.len()), true));
        }
        Ok(reader)
    }

    fn read(&mut self, entry: Entry, zips: usize) -> Result<(), String> {
        let most = if entry.is_zip() { self.bytes_left } else { self.bytes_left.min(MOST_FILE_MIB << 20) };
        match entry.read(most) {
            Ok(bytes) => {
                self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
                let is_too_large = bytes.len() as u64 > most;
                self.take(entry, zips, bytes, is_too_large);
            }
            Err(error) if zips == 0 => {
                return Err(format!("Cannot read {}: {}.", entry.shown, reason(&error)));
            }
            Err(error) => {
                // It may have been unpacked in full before the damage showed.
                self.bytes_left = self.bytes_left.saturating_sub(MOST_FILE_MIB << 20);
                self.skip_for(&entry, &error);
            }
        }
        Ok(())
    }

    fn take(&mut self, entry: Entry, zips: usize, bytes: Vec<u8>, is_too_large: bool) {
        if matches!(entry.source, Source::NotFollowed) {
            self.skip(&entry, "a link, not a file", true);
        } else if archive::is_other_than_zip(&bytes) {
            self.skip_for(&entry, &io::Error::new(io::ErrorKind::Unsupported, "an archive, but not a zip"));
        } else if is_too_large {
            self.skip(&entry, "too large", true);
        } else if entry.is_zip() {
            self.enter_zip(&entry, zips, bytes);
        } else if is_binary(&bytes) {
            self.has_binary = true;
            self.skip(&entry, "not text", has_program_name(entry.name()));
        } else {
            self.texts.push(Text { entry, decoded: as_text(&bytes), bytes: bytes.into() });
        }
    }

    fn enter_zip(&mut self, zip: &Entry, zips: usize, bytes: Vec<u8>) {
        if zips == MOST_ZIPS {
            return self.skip(zip, "inside too many zips", true);
        }
        match zips::list(Box::new(Cursor::new(bytes))) {
            Ok(entries) => {
                let inner = likeliest_first(entries).map(|entry| (inside(zip, entry), zips + 1));
                self.queue = inner.chain(self.queue.drain(..)).take(2 * MOST_FILES).collect();
            }
            Err(error) => self.skip_for(zip, &error),
        }
    }

    fn skip_for(&mut self, entry: &Entry, error: &io::Error) {
        if error.kind() == io::ErrorKind::Unsupported {
            self.packed.push(entry.path.join("/"));
        }
        self.skip(entry, &error.to_string(), true);
    }

    fn skip(&mut self, entry: &Entry, why: &str, notable: bool) {
        let path = entry.path.join("/");
        self.skipped.push((format!("{path} ({why})"), notable));
        self.unread.push(path);
    }
}

pub fn as_text(bytes: &[u8]) -> String {
    decode(bytes, Format::Text).text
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

/// Rich text is kept, though it cannot be compiled, since a person can still read the work in it.
fn is_binary(bytes: &[u8]) -> bool {
    not_text(bytes).is_some() && (bytes.starts_with(b"%PDF-") || bytes.contains(&0))
}
