//! Fills in chunks, within a budget and without recursion.

use std::ops::Range;

use super::{Chunks, MAIN, OutputFile, Part, Use};
use crate::listing::Listing;
use crate::written::{name_in_use, normalise};
use crate::{Code, Diagnostic, MAX_EXPANSION_BYTES};

impl Chunks {
    pub fn expand_main(&self, listing: &Listing) -> Result<Code, Diagnostic> {
        match &self.all[MAIN].parts[..] {
            [] if self.all.len() > 1 => Err(self.only_chunks(listing)),
            [Part::Lines(lines)] if lines.len() == listing.code.text().len() => Ok(listing.code.clone()),
            _ => self.expand(MAIN, listing, &mut 0),
        }
    }

    pub fn expand_named(&self, name: &str, listing: &Listing) -> Result<Code, Diagnostic> {
        let name = normalise(name_in_use(name).unwrap_or(name));
        match self.by_name.get(&name) {
            Some(&MAIN) => self.expand_main(listing),
            Some(&index) if self.all[index].header.is_some() => self.expand(index, listing, &mut 0),
            _ => Err(self.undefined(&name)),
        }
    }

    pub fn expand_files(&self, listing: &Listing) -> Result<Vec<OutputFile>, Diagnostic> {
        let mut spent = 0;
        let mut files = Vec::new();
        for (index, chunk) in self.all.iter().enumerate() {
            if let Some(path) = chunk.path().filter(|_| chunk.header.is_some()) {
                let code = self.expand(index, listing, &mut spent)?;
                files.push(OutputFile { path: path.to_owned(), place: chunk.place(listing), code });
            }
        }
        files.sort_by_key(|file| file.place.start);
        Ok(files)
    }

    fn expand(&self, root: usize, listing: &Listing, spent: &mut usize) -> Result<Code, Diagnostic> {
        let mut output = Output { code: Code::default(), listing, indentation: Vec::new(), spent };
        // The parts left of each open chunk, and how many indentations were in force outside it.
        let mut open = vec![(self.all[root].parts.iter(), 0)];
        let mut outermost = None;
        while let Some((parts, outer_indentation)) = open.last_mut() {
            match parts.next() {
                Some(Part::Lines(lines)) => output.push_lines(lines.clone()),
                Some(Part::Use(used)) => {
                    *output.spent += used.place.len();
                    if open.len() == 1 {
                        outermost = Some(used);
                    }
                    if !used.closes_cycle {
                        open.push((self.all[used.chunk].parts.iter(), output.indentation.len()));
                        output.indentation.extend(Some(used.indentation.clone()).filter(|it| !it.is_empty()));
                    }
                }
                None => {
                    output.indentation.truncate(*outer_indentation);
                    open.pop();
                }
            }
            if output.is_over_budget() {
                return Err(too_large(outermost, listing));
            }
        }
        Ok(output.code)
    }
}

struct Output<'a> {
    code: Code,
    listing: &'a Listing,
    /// The indentation of each use that is being filled in, if it has any.
    indentation: Vec<Range<usize>>,
    spent: &'a mut usize,
}

impl Output<'_> {
    fn push_lines(&mut self, lines: Range<usize>) {
        let source = &self.listing.code;
        let mut start = lines.start;
        for line in source.text()[lines].split_inclusive('\n') {
            let before = self.code.text().len();
            let starts_line = before == 0 || self.code.text().ends_with('\n');
            if starts_line && line != "\n" {
                for indentation in &self.indentation {
                    self.code.push_from(source, indentation.clone());
                }
            }
            self.code.push_from(source, start..start + line.len());
            start += line.len();
            *self.spent += self.code.text().len() - before;
            if self.is_over_budget() {
                return;
            }
        }
    }

    fn is_over_budget(&self) -> bool {
        *self.spent > MAX_EXPANSION_BYTES
    }
}

fn too_large(outermost: Option<&Use>, listing: &Listing) -> Diagnostic {
    let limit = MAX_EXPANSION_BYTES >> 20;
    let error = Diagnostic::error(format!("the chunks expand to more than the limit of {limit} MiB"))
        .note("Every use of a chunk is a copy of it, so chunks that each use the next twice double in size.");
    match outermost {
        Some(used) => {
            error.label(listing.code.range_in_document(used.place.clone()), "while filling this in")
        }
        None => error,
    }
}
