//! Chunks that are undefined, unused, empty, or part of themselves.

use std::ops::Range;

use super::{Chunk, Chunks, MAIN, Part};
use crate::Diagnostic;
use crate::diagnostic::Findings;
use crate::listing::Listing;
use crate::written::{Stray, name_in_use, normalise};

/// How many names a message lists before it cuts the list short.
const MAX_LISTED: usize = 8;

impl Chunks {
    pub fn unused(&self, listing: &Listing) -> Vec<Diagnostic> {
        let mut findings = Findings::default();
        for chunk in self.defined().filter(|chunk| !chunk.used && chunk.path().is_none()) {
            findings.warn(|| {
                let name = format!("<<{}>>", chunk.name);
                Diagnostic::warning(format!("the chunk `{name}` is never used"))
                    .label(chunk.place(listing), "so the code under this line is left out")
                    .help(format!("Put the line `%+ {name}` where this code belongs."))
            });
        }
        findings.finish()
    }

    pub(super) fn report_undefined(&self, listing: &Listing, findings: &mut Findings) {
        for part in self.all.iter().flat_map(|chunk| &chunk.parts) {
            if let Part::Use(used) = part
                && used.chunk != MAIN
                && self.all[used.chunk].header.is_none()
            {
                findings.error(|| {
                    let place = listing.code.range_in_document(used.place.clone());
                    self.undefined(&self.all[used.chunk].name).label(place, "used here")
                });
            }
        }
    }

    /// Warns of what was probably meant as a chunk's name. One that is unknown is so only if a chunk's is near it.
    pub(super) fn report_strays(
        &self,
        strays: Vec<(Range<usize>, Stray)>,
        listing: &Listing,
        findings: &mut Findings,
    ) {
        /// Each is compared with up to a thousand names.
        const MAX_STRAYS: usize = 200;
        for (code, stray) in strays.into_iter().take(MAX_STRAYS) {
            let help = match stray {
                Stray::Unknown(name) if let Some(near) = self.nearest(&name) => {
                    format!("Did you mean `<<{near}>>`? If this is code, write `@` before it.")
                }
                Stray::Unknown(_) => continue,
                Stray::InString => {
                    "No chunk is filled in inside a string. To keep this as it is, write `@` before it."
                        .into()
                }
                Stray::Header => "A chunk's name cannot have `>>` in it.".into(),
            };
            let place = listing.code.range_in_document(code);
            findings.warn(|| {
                Diagnostic::warning("this looks like a chunk's name, but is none")
                    .label(place, "taken as typed")
                    .help(help)
            });
        }
    }

    /// Whether the chunk of this name is defined, as are all that it leads to, and none contains itself.
    pub fn is_sound(&self, name: &str) -> bool {
        let mut waiting =
            Vec::from_iter(self.by_name.get(&normalise(name_in_use(name).unwrap_or(name))).copied());
        let (mut is_seen, mut is_sound) = (vec![false; self.all.len()], !waiting.is_empty());
        while let Some(index) = waiting.pop() {
            is_sound &= index == MAIN || self.all[index].header.is_some();
            for part in self.all[index].parts.iter().filter(|_| !is_seen[index]) {
                if let Part::Use(used) = part {
                    is_sound &= !used.closes_cycle;
                    waiting.push(used.chunk);
                }
            }
            is_seen[index] = true;
        }
        is_sound
    }

    /// Warns of empty chunks. The usual cause is a blank line under the header, which ends the chunk and
    /// silently puts its code in the main program.
    pub(super) fn report_empty(&self, listing: &Listing, findings: &mut Findings) {
        for chunk in self.defined().filter(|chunk| chunk.parts.is_empty()) {
            findings.warn(|| {
                Diagnostic::warning(format!("the chunk `<<{}>>` is empty", chunk.name))
                    .label(chunk.place(listing), "no marked line comes straight after this one")
                    .note("A chunk ends at the next unmarked line, even a blank one.")
                    .help("Close the gap; or, if it is meant to be empty, give it a line with only `%+`.")
            });
        }
    }

    pub(super) fn undefined(&self, name: &str) -> Diagnostic {
        let help = match self.nearest(name) {
            Some(near) => format!("Did you mean `<<{near}>>`?"),
            None => format!("Define it with the line `%+ <<{name}>>=`, followed by its code."),
        };
        Diagnostic::error(format!("there is no chunk named `<<{name}>>`")).help(help)
    }

    pub(super) fn only_chunks(&self, listing: &Listing) -> Diagnostic {
        let root = self.defined().find(|chunk| !chunk.used);
        let mut error = Diagnostic::error("all the code in this file is inside chunks")
            .note("A chunk runs from its `<<name>>=` line to the next unmarked line or chunk.");
        if let Some(root) = root {
            error = error.label(root.place(listing), "nothing uses this chunk");
        }
        error.help(match root {
            Some(root) if root.path().is_some() => "To write the files, tangle with `--out-dir`.".to_owned(),
            Some(root) => format!("Add the line `%+ <<{}>>` outside any chunk.", root.name),
            None => "Put the main program outside any chunk.".to_owned(),
        })
    }

    /// Reports each use that closes a cycle of chunks, and flags it so that expansion skips it.
    pub(super) fn break_cycles(&mut self, listing: &Listing, findings: &mut Findings) {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            NotYet,
            AtDepth(usize),
            Done,
        }
        let mut visits = vec![Visit::NotYet; self.all.len()];
        // Each chunk being visited, and the index of its next part.
        let mut path: Vec<(usize, usize)> = Vec::new();
        for root in 0..self.all.len() {
            if visits[root] == Visit::NotYet {
                visits[root] = Visit::AtDepth(0);
                path.push((root, 0));
            }
            while let Some((chunk, next)) = path.last_mut() {
                let part = self.all[*chunk].parts.get_mut(*next);
                *next += 1;
                match part {
                    Some(Part::Use(used)) => match visits[used.chunk] {
                        Visit::NotYet => {
                            visits[used.chunk] = Visit::AtDepth(path.len());
                            path.push((used.chunk, 0));
                        }
                        Visit::AtDepth(depth) => {
                            used.closes_cycle = true;
                            findings.error(|| self.cycle(&path[depth..], listing));
                        }
                        Visit::Done => {}
                    },
                    Some(Part::Code(_) | Part::Spacer(_)) => {}
                    None => {
                        visits[*chunk] = Visit::Done;
                        path.pop();
                    }
                }
            }
        }
    }

    fn cycle(&self, path: &[(usize, usize)], listing: &Listing) -> Diagnostic {
        let name = &self.all[path[0].0].name;
        let mut error = Diagnostic::error(format!("the chunk `<<{name}>>` contains itself"));
        for &(chunk, next) in path.iter().rev().take(MAX_LISTED) {
            if let Part::Use(used) = &self.all[chunk].parts[next - 1] {
                let text = format!("`<<{}>>` uses `<<{}>>`", self.all[chunk].name, self.all[used.chunk].name);
                error = error.label(listing.code.range_in_document(used.place.clone()), text);
            }
        }
        error.help("A chunk ends at the next unmarked line; put a blank line where it should end.")
    }

    fn defined(&self) -> impl Iterator<Item = &Chunk> {
        self.all[MAIN + 1..].iter().filter(|chunk| chunk.header.is_some())
    }

    fn nearest(&self, name: &str) -> Option<&str> {
        // An edit distance takes quadratic time, so long names and long lists are cut.
        const MAX_COMPARED_BYTES: usize = 100;
        const MAX_COMPARED_NAMES: usize = 1000;
        let name = name.to_lowercase();
        let allowed = name.len().div_ceil(3);
        self.defined()
            .filter(|chunk| chunk.name.len() <= MAX_COMPARED_BYTES)
            .filter(|chunk| chunk.name.len().abs_diff(name.len()) <= allowed)
            .take(MAX_COMPARED_NAMES)
            .map(|chunk| (strsim::osa_distance(&name, &chunk.name.to_lowercase()), chunk.name.as_str()))
            .filter(|&(distance, _)| distance <= allowed)
            .min_by_key(|&(distance, _)| distance)
            .map(|(_, near)| near)
    }
}
