//! Reading and writing files so that nothing is lost: no half-written file, no source overwritten,
//! nothing written outside the folder that was asked for.

mod draft;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use astarte_lang::wording::reason;
use astarte_tangle::Format;
use astarte_tangle::decode::{Decoded, decode, not_text};

use crate::system::interrupt;
pub use draft::remove_leftovers;
use draft::{Content, Draft};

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

pub fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Whether both exist and are one, under whatever names.
pub fn same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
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
    write_with_copies(outputs, &[], sources)
}

/// [`write_all`], with many further files that can be made again from the first. Nobody waits for those
/// to reach the disk. The files take their places in order.
pub fn write_with_copies(
    lasting: &[(PathBuf, Vec<u8>)],
    copies: &[(PathBuf, Vec<u8>)],
    sources: &[PathBuf],
) -> Result<(), String> {
    let (sources, outputs) = (Protected::new(sources), || lasting.iter().chain(copies));
    for (path, _) in outputs() {
        sources.refuse(path).map_err(|error| cannot_write(path, &error))?;
    }
    // Half a class's feedback would be out of step with the gradebook.
    let _hold = (outputs().count() > 1).then(interrupt::hold);
    let mut drafts = Vec::new();
    for (index, (path, bytes)) in outputs().enumerate() {
        let content = Content { waits_for_disk: index < lasting.len(), ..Content::of(bytes) };
        drafts.push(draft_for(path, content).map_err(|error| cannot_write(path, &error))?);
    }
    let finish = |(draft, (path, _)): (Option<Draft>, &(PathBuf, _))| {
        draft.map_or(Ok(()), Draft::replace_file).map_err(|error| cannot_write(path, &error))
    };
    drafts.into_iter().zip(outputs()).try_for_each(finish)
}

/// What else is in `folder` than was just written, left perhaps by an earlier run.
pub fn strays(folder: &Path, written: &[(PathBuf, Vec<u8>)]) -> Vec<PathBuf> {
    let ours: HashSet<&Path> = written.iter().flat_map(|(path, _)| path.ancestors()).collect();
    let found = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut strays: Vec<PathBuf> = found.filter(|path| !ours.contains(&**path)).collect();
    strays.sort();
    strays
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
    pub fn contains(&self, resolved: &Path) -> bool {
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
