//! Knows by its content a file that is not for students or readers, whatever its name.
//!
//! There are two kinds of evidence. What astarte writes from secret material says so in itself, which `signs`
//! recognises. Anything else is compared with the text of the exercises at hand, which `texts` has learnt: their
//! solutions, their hidden tests, and their handouts, which students fill in.

mod index;
mod signs;
mod texts;

use std::collections::HashSet;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use astarte_lang::tidy;
use astarte_tangle::Format;
use zip::ZipArchive;

use super::handout;
use super::manifest::{FILE_NAME as MANIFEST, Manifest};
use crate::system::archive;
use crate::system::files::text_of;
pub use signs::{GRADEBOOK, TAG, has_private_solution, is_folder_of_marks, manifest_of};
pub use texts::{Secrets, Source};

/// How much of a zip is unpacked to look through it, with the zips inside it.
const MAX_UNPACKED_MIB: u64 = 512;
const MAX_ZIP_DEPTH: usize = 3;
/// A file that is not text, such as a word processor's, may still have text in it. A film is not read to its end.
const MOST_BINARY_BYTES: usize = 1 << 20;

impl Secrets {
    /// Fails, with the reason, if the file may not be published as it is.
    pub fn check(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        Inspection { secrets: self, bytes_left: MAX_UNPACKED_MIB << 20 }.file(path, bytes, 0)
    }
}

struct Inspection<'a> {
    secrets: &'a Secrets,
    bytes_left: u64,
}

impl Inspection<'_> {
    /// `depth` is the number of zips around the file.
    fn file(&mut self, path: &Path, bytes: &[u8], depth: usize) -> Result<(), String> {
        if bytes.starts_with(b"PK\x03\x04") {
            return self.zip(bytes, depth);
        }
        if self.secrets.has_exercises() && archive::is_other_than_zip(bytes) {
            return Err("it is an archive that cannot be checked for solutions; pack it as a zip".into());
        }
        let start = || String::from_utf8_lossy(&bytes[..bytes.len().min(MOST_BINARY_BYTES)]).into();
        let text = text_of(bytes).map_or_else(|_| start(), |it| it.text);
        signs::check(&text)?;
        let format = Format::of_path(path);
        if handout::is_master(bytes, format) {
            return Err(match handout::of(bytes, format) {
                Ok(_) => "it is a master document, with the solution in it; pack the handout".to_owned(),
                Err(bad) => bad.to_string(),
            });
        }
        if let Some(line) = handout::stray_region(bytes, format) {
            return Err(format!(
                "on line {line} it has a solution region outside any marked code, as what is tangled from a \
                 master does; use the handout, or if it only quotes a mark, put that in an `ignore` fence"
            ));
        }
        self.secrets.check_text(path, bytes, &text)
    }

    fn zip(&mut self, bytes: &[u8], depth: usize) -> Result<(), String> {
        if depth == MAX_ZIP_DEPTH {
            return Err(format!("zips nest more than the limit of {MAX_ZIP_DEPTH} deep"));
        }
        let members = self
            .unpack(bytes)
            .map_err(|error| format!("it is a zip that cannot be checked for solutions: {error}"))?;
        let shown: HashSet<PathBuf> =
            members.iter().filter_map(|(path, bytes)| shown_solution(path, bytes)).collect();
        for (path, bytes) in &members {
            let verdict = if path.ends_with(GRADEBOOK) {
                Err(signs::HAS_SCORES.to_owned())
            } else if shown.contains(path) {
                // The zip may be older than the exercise's decision to hide its solution again.
                text_of(bytes).map_or(Ok(()), |it| self.secrets.check_text(path, bytes, &it.text))
            } else {
                self.file(path, bytes, depth + 1)
            };
            verdict.map_err(|why| format!("it is a zip that holds {}: {why}", path.display()))?;
        }
        Ok(())
    }

    fn unpack(&mut self, bytes: &[u8]) -> io::Result<Vec<(PathBuf, Vec<u8>)>> {
        let mut zip = ZipArchive::new(Cursor::new(bytes))?;
        let mut members = Vec::new();
        for index in 0..zip.len() {
            let (member, mut content) = (zip.by_index(index)?, Vec::new());
            let path = tidy(String::from_utf8_lossy(member.name_raw()).replace('\\', "/").as_ref());
            let length = member.take(self.bytes_left + 1).read_to_end(&mut content)?;
            self.bytes_left = self.bytes_left.checked_sub(length as u64).ok_or_else(|| {
                io::Error::other(format!("it unpacks to more than the limit of {MAX_UNPACKED_MIB} MiB"))
            })?;
            members.push((path, content));
        }
        Ok(members)
    }
}

/// The document that a manifest at `path` lets be published with its solution.
fn shown_solution(path: &Path, bytes: &[u8]) -> Option<PathBuf> {
    let text = path.ends_with(MANIFEST).then(|| text_of(bytes))?.ok()?.text;
    let manifest = Manifest::parse(&text).ok().filter(|manifest| manifest.show_solution)?;
    Some(tidy(&path.with_file_name(manifest.document)))
}
