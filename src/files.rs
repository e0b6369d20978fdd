//! Reading and writing files so that nothing is lost: no half-written file, no source overwritten,
//! nothing written outside the folder that was asked for.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};

/// What [`write_atomically`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    Changed,
    /// The file already held these bytes, and keeps its time so that `make` stays quiet.
    Unchanged,
}

/// Reads a document, or just enough of one that is too large for the tangler to say so.
pub fn read_document(path: &Path) -> io::Result<Vec<u8>> {
    if path.is_dir() {
        return Err(refusal("it is a folder, not a file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(astarte_tangle::MAX_DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Makes `path` hold `bytes`, so that a crash leaves either the old content or the new.
///
/// Missing folders are made. A file that is replaced keeps its permissions, and a link stays a link.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<Written> {
    let existing = fs::metadata(path).ok();
    match &existing {
        Some(old) if old.is_dir() => return Err(refusal("it is a folder, not a file")),
        // A device or a pipe, such as `/dev/stdout`, must not be replaced.
        Some(old) if !old.is_file() => return fs::write(path, bytes).map(|()| Written::Changed),
        Some(old) if old.len() == bytes.len() as u64 && fs::read(path).is_ok_and(|old| old == bytes) => {
            return Ok(Written::Unchanged);
        }
        Some(old) if old.permissions().readonly() => return Err(refusal("it is read-only")),
        _ => {}
    }
    let path = resolve(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // Opened by hand, since a temporary file is otherwise readable by its owner alone.
    let mut file =
        tempfile::Builder::new().prefix(".astarte-").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = existing {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(Written::Changed)
}

/// Fails if writing to `output` would replace one of `sources`, under whatever name.
pub fn refuse_source(output: &Path, sources: &[impl AsRef<Path>]) -> io::Result<()> {
    let output = resolve(output)?;
    if sources.iter().any(|source| fs::canonicalize(source).is_ok_and(|source| source == output)) {
        return Err(refusal("that would overwrite the file that it is made from"));
    }
    Ok(())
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
