//! Knows by its content a file that would give a solution or a hidden test away, whatever its name.

use std::collections::HashSet;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use astarte_lang::tidy;
use astarte_tangle::Format;
use astarte_tangle::decode::Decoded;
use zip::ZipArchive;

use crate::exercise::handout;
use crate::exercise::manifest::{FILE_NAME as MANIFEST, Manifest};
use crate::publishing::weave::solution;
use crate::system::files::text_of;
use crate::teaching::grade::GRADEBOOK;

/// How much of a zip is unpacked to look through it, with the zips inside it.
const MAX_UNPACKED_MIB: u64 = 512;
const MAX_ZIP_DEPTH: usize = 3;

/// Fails, with the reason, if the file may not be published. A master passes, since it can be cut.
pub fn check(path: &Path, bytes: &[u8]) -> Result<(), String> {
    Inspection { bytes_left: MAX_UNPACKED_MIB << 20 }.file(path, bytes, 0)
}

struct Inspection {
    bytes_left: u64,
}

impl Inspection {
    /// `depth` is the number of zips around the file.
    fn file(&mut self, path: &Path, bytes: &[u8], depth: usize) -> Result<(), String> {
        if bytes.starts_with(b"PK\x03\x04") {
            return self.zip(bytes, depth);
        }
        let Ok(Decoded { text, .. }) = text_of(bytes) else { return Ok(()) };
        let format = Format::of_path(path);
        if has_hidden_tests(&text) {
            Err("it lists an exercise's hidden tests".into())
        } else if solution::is_given_away_by(&text) {
            Err("it was woven from a master document, and shows the solution; weave the handout".into())
        } else if handout::is_master(bytes, format) {
            if depth == 0 { Ok(()) } else { Err(why_not_packed(bytes, format)) }
        } else if let Some(line) = handout::stray_region(bytes, format) {
            Err(format!(
                "on line {line} it has a solution region outside any marked code, as what is tangled from a \
                 master does; use the handout, or if it only quotes a mark, put that in an `ignore` fence"
            ))
        } else {
            Ok(())
        }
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
        for (path, bytes) in members.iter().filter(|(path, _)| !shown.contains(path)) {
            let verdict = match path.ends_with(GRADEBOOK) {
                true => Err("it lists students' marks".to_owned()),
                false => self.file(path, bytes, depth + 1),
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

fn why_not_packed(master: &[u8], format: Format) -> String {
    match handout::of(master, format) {
        Ok(_) => "it is a master document, with the solution in it; pack the handout".to_owned(),
        Err(bad) => bad.to_string(),
    }
}

/// The document that a manifest at `path` lets be published with its solution.
fn shown_solution(path: &Path, bytes: &[u8]) -> Option<PathBuf> {
    let text = path.ends_with(MANIFEST).then(|| text_of(bytes))?.ok()?.text;
    let manifest = Manifest::parse(&text).ok().filter(|manifest| manifest.show_solution)?;
    Some(tidy(&path.with_file_name(manifest.document)))
}

/// Reads any TOML, since a manifest with a mistake in it gives its tests away too.
fn has_hidden_tests(text: &str) -> bool {
    let table = text.contains("hidden").then(|| text.parse::<toml::Table>().ok()).flatten();
    let tests = table.as_ref().and_then(|table| table.get("test")?.as_array());
    tests.into_iter().flatten().any(|test| test.get("hidden").and_then(toml::Value::as_bool) == Some(true))
}
