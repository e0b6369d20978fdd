//! Reading and writing files so that nothing is lost: no half-written file, no source overwritten,
//! nothing written outside the folder that was asked for.

mod draft;
mod ledger;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use astarte_lang::wording::reason;
use astarte_tangle::Format;
use astarte_tangle::decode::{Decoded, decode, not_text};
use sha2::{Digest, Sha256};

use crate::system::interrupt;
pub use draft::remove_leftovers;
use draft::{Content, Draft};
pub use ledger::{Command, Ledger};

/// The size of the largest file that is read whole: a picture, a test's output, a binary.
const MAX_FILE_MIB: u64 = 256;

/// The time and size of a file, if it is there.
pub type Stamp = Option<(SystemTime, u64)>;

/// Reads a document, which may come through a pipe, or just enough of one that is too large for
/// the tangler to say so.
pub fn read_document(path: &Path) -> io::Result<Vec<u8>> {
    if path.is_dir() {
        return Err(ErrorKind::IsADirectory.into());
    }
    read_past(path, astarte_tangle::MAX_DOCUMENT_BYTES as u64)
}

/// Reads a file that another one names. A pipe or a device is refused, as it might never end.
pub fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        Err(ErrorKind::IsADirectory.into())
    } else if !metadata.is_file() {
        Err(refusal("it is not a file"))
    } else if metadata.len() > MAX_FILE_MIB << 20 {
        Err(refusal(&format!("it is larger than the limit of {MAX_FILE_MIB} MiB")))
    } else {
        read_past(path, MAX_FILE_MIB << 20)
    }
}

/// As [`read_regular`], but a file that is not there is empty.
pub fn read_or_empty(path: &Path) -> io::Result<Vec<u8>> {
    read_regular(path)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(Vec::new()) } else { Err(error) })
}

/// Reads at most one byte more than `limit`.
pub fn read_past(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of a file that is no document, such as `exercise.toml`. The error says what the file is instead.
pub fn text_of(bytes: &[u8]) -> Result<Decoded, String> {
    match not_text(bytes) {
        Some(other) => Err(format!("this file is {}", other.kind)),
        None => Ok(decode(bytes, Format::Text)),
    }
}

/// `file:line:column` for a byte of a file's text.
pub fn place_in(path: &Path, text: &str, offset: usize) -> String {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap_or_default();
    format!("{}:{}:{}", path.display(), before.matches('\n').count() + 1, line.chars().count() + 1)
}

pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The bytes with `line_end` in place of each LF, CRLF and CR. A careless tool makes CRCRLF of CRLF, which is one too.
pub fn with_line_ends(bytes: &[u8], line_end: &[u8]) -> Vec<u8> {
    let mut changed = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let has_end = line.ends_with(b"\n");
        let end = line.iter().rev().take_while(|byte| has_end && matches!(byte, b'\r' | b'\n')).count();
        for &byte in &line[..line.len() - end] {
            if byte == b'\r' { changed.extend(line_end) } else { changed.push(byte) }
        }
        changed.extend(if has_end { line_end } else { &[] });
    }
    changed
}

pub fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Whether both exist and are one, under whatever names.
pub fn same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}

/// Whether `path` leads into `folder`, though neither need exist yet. Letter case does not count, as on many disks.
pub fn is_inside(path: &Path, folder: &Path) -> bool {
    let folded = |path| resolve(path).map(|real| PathBuf::from(real.to_string_lossy().to_lowercase()));
    folded(path).is_ok_and(|path| folded(folder).is_ok_and(|folder| path.starts_with(folder)))
}

/// A relative path as a zip or a page spells it, on every system.
pub fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub fn cannot_read(path: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {}", path.display(), reason(error))
}

pub fn cannot_write(path: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {}", path.display(), reason(error))
}

/// Writes each output whole, and none at all if one would replace a file among `sources` or does not fit the disk.
pub fn write_all(outputs: &[(PathBuf, Vec<u8>)], sources: &[PathBuf]) -> Result<(), String> {
    let sources = Protected::new(sources);
    let _hold = (outputs.len() > 1).then(interrupt::hold);
    let mut drafts = Vec::new();
    for (path, bytes) in outputs {
        let draft = sources.refuse(path).and_then(|()| draft_for(path, Content::of(bytes)));
        drafts.extend(draft.map_err(|error| cannot_write(path, &error))?.map(|draft| (path, draft)));
    }
    drafts
        .into_iter()
        .try_for_each(|(path, it)| it.replace_file().map_err(|error| cannot_write(path, &error)))
}

/// Replaces a file that a person edits, unless it no longer holds `old`. Says whether it did.
///
/// The file is compared when the draft is ready, so that only the renaming is left in which a save could be lost.
pub fn replace_if_unchanged(path: &Path, old: &[u8], new: &[u8]) -> io::Result<bool> {
    let draft = draft_for(path, Content::of(new))?;
    let is_unchanged = read_or_empty(path)? == old;
    draft.filter(|_| is_unchanged).map_or(Ok(()), Draft::replace_file).map(|()| is_unchanged)
}

/// Makes `path` hold `bytes`, so that a crash leaves either the old content or the new.
///
/// Missing folders are made. A file that is replaced keeps its permissions, and a link stays a link.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    draft_for(path, Content::of(bytes))?.map_or(Ok(()), Draft::replace_file)
}

/// As [`write_atomically`], but a new file that starts with `#!` is made executable.
pub fn write_code(path: &Path, code: &str) -> io::Result<()> {
    let is_executable = code.starts_with("#!") && !path.exists();
    let content = Content { is_executable, ..Content::of(code.as_bytes()) };
    draft_for(path, content)?.map_or(Ok(()), Draft::replace_file)
}

/// The whole file appears at once, and only if nothing has its name.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Draft::new(resolve(path)?, Content::of(bytes))?.become_new_file()
}

/// None if nothing is left to do.
fn draft_for<'a>(path: &Path, content: Content<'a>) -> io::Result<Option<Draft<'a>>> {
    let (existing, bytes) = (fs::metadata(path).ok(), content.bytes);
    match existing {
        Some(old) if old.is_dir() => Err(ErrorKind::IsADirectory.into()),
        // A device or a pipe, such as `/dev/stdout`, must not be replaced.
        Some(old) if !old.is_file() => fs::write(path, bytes).map(|()| None),
        // It keeps its time, so that `make` stays quiet.
        Some(old) if old.len() == bytes.len() as u64 && fs::read(path).is_ok_and(|old| old == bytes) => {
            resolve(path)?.parent().inspect(|folder| remove_leftovers(folder));
            Ok(None)
        }
        Some(old) if old.permissions().readonly() => Err(refusal("it is read-only")),
        _ => {
            let permissions = existing.map(|old| old.permissions());
            Draft::new(resolve(path)?, Content { permissions, ..content }).map(Some)
        }
    }
}

/// The files that an output is made from, by their real paths.
pub struct Protected(HashSet<PathBuf>);

impl Protected {
    pub fn new(sources: &[impl AsRef<Path>]) -> Self {
        Self(sources.iter().filter_map(|source| fs::canonicalize(source).ok()).collect())
    }

    /// For a path that [`join_under`] has given, whose links are followed already.
    fn contains(&self, resolved: &Path) -> bool {
        self.0.contains(resolved)
    }

    /// Fails if writing to `output` would replace one of them, under whatever name.
    pub fn refuse(&self, output: &Path) -> io::Result<()> {
        // The link that names a pipe leads to no path.
        let is_pipe = output.exists() && !output.is_file();
        if !is_pipe && self.contains(&resolve(output)?) {
            return Err(refusal("that would overwrite the file that it is made from"));
        }
        Ok(())
    }
}

/// Where the path `relative`, which comes from a document, leads under `folder`, with links followed.
///
/// Fails if that is outside the folder. Both `/` and `\` part folders, so that a document means the
/// same on every system.
pub fn join_under(folder: &Path, relative: &str) -> io::Result<PathBuf> {
    if relative.starts_with(['/', '\\']) || relative.contains(':') {
        return Err(refusal("the path must be relative: no `/` at its start, and no `:`"));
    }
    if relative.contains(char::is_control) {
        return Err(refusal("the path holds a control character"));
    }
    let parts: Vec<&str> = relative.split(['/', '\\']).collect();
    if parts.contains(&"..") {
        return Err(refusal("the path may not go up with `..`"));
    }
    if matches!(parts.last(), Some(&"" | &".")) {
        return Err(refusal("the path names no file"));
    }
    let folder = resolve(folder)?;
    let path = resolve(&folder.join(parts.iter().collect::<PathBuf>()))?;
    if !path.starts_with(&folder) {
        return Err(refusal("a link leads it out of the folder"));
    }
    Ok(path)
}

/// The absolute path with its links followed, though its last parts may not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            Component::Normal(name) => {
                resolved.push(name);
                match fs::canonicalize(&resolved) {
                    Ok(real) => resolved = real,
                    Err(_) if resolved.is_symlink() => return Err(refusal("it goes through a broken link")),
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    Err(error) => return Err(error),
                }
            }
            _ => resolved.push(part),
        }
    }
    Ok(resolved)
}

fn refusal(reason: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, reason)
}
