//! Lists what is in a zip.
//!
//! Its names may be in a code page that it does not state. Such a name may come out wrong, but it must
//! not come out the same as another student's.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex};

use zip::ZipArchive;

use super::listing::{Entry, MOST_ENTRIES, Seekable, Source, is_clutter, too_many};

/// A longer name loses its middle, since it is copied into the name of all that is inside it.
const LONGEST_NAME: usize = 1000;

pub fn list_file(path: &Path) -> io::Result<Vec<Entry>> {
    list(Box::new(BufReader::new(File::open(path)?)))
}

/// The entries of a zip, in order of path. Of two with one path, the later is listed.
pub fn list(reader: Box<dyn Seekable>) -> io::Result<Vec<Entry>> {
    let mut zip = ZipArchive::new(reader)?;
    if zip.len() > MOST_ENTRIES {
        return Err(too_many());
    }
    let mut name_counts = HashMap::new();
    if zip.has_duplicate_names() {
        let start = zip.central_directory_start();
        let mut reader = zip.into_inner();
        name_counts = count_names(&mut reader, start)?;
        zip = ZipArchive::new(reader)?;
    }
    let metadata = zip.metadata();
    let zip = Arc::new(Mutex::new(zip));
    let mut entries = Vec::new();
    for index in 0..metadata.len() {
        let entry = metadata.entry(index)?;
        let shown = shortened(entry.name()?.into_owned());
        let mut path = parts(&shown, str::from_utf8(entry.name_raw()).is_ok());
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
        let copies = name_counts.get(entry.name_raw()).copied().unwrap_or(1);
        let entry = Entry { is_repeat: copies > 1, ..Entry::new(path, shown, source) };
        entries.extend(hidden_namesakes(&entry, copies));
        entries.push(entry);
    }
    part_namesakes(&mut entries);
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

/// Stands in for the files that `entry` hides, if they may be other students' whose names lost their letters.
fn hidden_namesakes(entry: &Entry, copies: usize) -> Vec<Entry> {
    let may_be_others =
        entry.path.iter().any(|part| has_lost_letters(part)) && !matches!(entry.source, Source::Folder);
    let why = "the zip has another file of this name, perhaps another student's; zip the class again with \
               names that differ";
    let stand_in = |_| Entry { source: Source::Failed(why.into()), ..entry.clone() };
    (1..copies).filter(|_| may_be_others).map(stand_in).collect()
}

/// Renames the files that have one path only because of a code page.
fn part_namesakes(entries: &mut [Entry]) {
    let mut counts: HashMap<Vec<String>, usize> = HashMap::new();
    for entry in entries.iter_mut().rev().filter(|entry| !matches!(entry.source, Source::Folder)) {
        let count = counts.entry(entry.path.clone()).and_modify(|count| *count += 1).or_insert(1);
        let spoilt = entry.path.iter_mut().find(|part| has_lost_letters(part) || !part.is_ascii());
        if let (2.., Some(part)) = (*count, spoilt) {
            part.insert_str(0, &format!("({count}) "));
        }
    }
}

/// How often each name comes. The zip library keeps one entry for a name, so this reads the directory itself.
fn count_names(reader: &mut impl Seekable, directory_start: u64) -> io::Result<HashMap<Vec<u8>, usize>> {
    let mut counts = HashMap::new();
    let mut header = [0; 46];
    reader.seek(SeekFrom::Start(directory_start))?;
    while reader.read_exact(&mut header).is_ok() && header.starts_with(b"PK\x01\x02") {
        let [name, extra, comment] = [28, 30, 32].map(|at| u16::from_le_bytes([header[at], header[at + 1]]));
        let mut name = vec![0; name.into()];
        reader.read_exact(&mut name)?;
        reader.seek_relative(i64::from(extra) + i64::from(comment))?;
        *counts.entry(name).or_default() += 1;
    }
    Ok(counts)
}

fn shortened(mut name: String) -> String {
    if name.len() > LONGEST_NAME {
        let kept = LONGEST_NAME / 2;
        name.replace_range(name.floor_char_boundary(kept)..name.ceil_char_boundary(name.len() - kept), "…");
    }
    name
}

/// The folders and the file that `name` is made of. Some tools on Windows put `\` between them.
fn parts(name: &str, is_unicode: bool) -> Vec<String> {
    let mut parts = vec![String::new()];
    for (at, character) in name.char_indices() {
        let is_separator = character == '/' || (character == '\\' && (is_unicode || separates(name, at)));
        match parts.last_mut() {
            Some(part) if !is_separator => part.push(character),
            _ => parts.push(String::new()),
        }
    }
    parts.retain(|part| !matches!(part.as_str(), "" | "." | ".."));
    parts
}

/// In Japanese and Chinese code pages, the byte of `\` can be the second half of a character. So after
/// a byte that could be a first half, it separates only if nothing else does and a plain name follows.
fn separates(name: &str, backslash: usize) -> bool {
    let (before, after) = (&name[..backslash], &name[backslash + 1..]);
    let is_plain_name = after.is_ascii() && after.starts_with(|first: char| first.is_ascii_alphanumeric());
    !name.contains('/') && (before.ends_with(|last: char| last.is_ascii()) || is_plain_name)
}

/// A tool writes `?` or `_` for each letter that its code page lacks. Moodle ends its folders in `_file_`.
fn has_lost_letters(name: &str) -> bool {
    name.contains('?') || name.contains("__") || (name.ends_with('_') && !name.ends_with("_file_"))
}

#[cfg(test)]
mod tests {
    use super::parts;

    #[test]
    fn half_of_a_character_is_no_separator() {
        for (name, expected) in [
            (r"ö\ôo/a.ast", r"ö\ôo|a.ast"),
            (r"ö\ôo\a.ast", r"ö\ôo|a.ast"),
            (r"ö\\a.ast", r"ö\|a.ast"),
            (r"ö\.ast", r"ö\.ast"),
            (r"Zoë\a.ast", "Zoë|a.ast"),
        ] {
            assert_eq!(parts(name, false).join("|"), expected);
        }
    }
}
