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
            [Part::Code(lines)] if lines.len() == listing.code.text().len() => Ok(listing.code.clone()),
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
        let mut output =
            Output { code: Code::default(), listing, indentation: Vec::new(), indented: None, spent };
        // The parts left of each open chunk, its use, and how long the output was at that use.
        let mut open: Vec<(_, Option<&Use>, usize)> = vec![(self.all[root].parts.iter(), None, 0)];
        let (mut outermost, mut uses_within_lines) = (None, 0);
        while let Some((parts, used, start)) = open.last_mut() {
            match parts.next() {
                // It is still paid for, since a chunk may hold any number of spacers.
                Some(Part::Spacer(_)) if uses_within_lines > 0 => *output.spent += 1,
                Some(Part::Code(code) | Part::Spacer(code)) => output.push_code(code.clone()),
                Some(Part::Use(used)) => {
                    *output.spent += used.place.len();
                    if open.len() == 1 {
                        outermost = Some(used);
                    }
                    if !used.closes_cycle {
                        uses_within_lines += usize::from(!used.is_whole_line);
                        open.push((self.all[used.chunk].parts.iter(), Some(used), output.code.text().len()));
                        output.indentation.extend(Some(used).filter(|it| !it.indentation.is_empty()));
                    }
                }
                None => {
                    if let Some(used) = used {
                        uses_within_lines -= usize::from(!used.is_whole_line);
                        output.leave(used, *start);
                    }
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
    /// Each use that is being filled in, if anything stands before it on its line.
    indentation: Vec<&'a Use>,
    /// How many of those the output's last line is indented for. `None` if nothing stands on it yet.
    indented: Option<usize>,
    spent: &'a mut usize,
}

impl Output<'_> {
    fn push_code(&mut self, code: Range<usize>) {
        let source = &self.listing.code;
        let mut start = code.start;
        for line in source.text()[code].split_inclusive('\n') {
            let before = self.code.text().len();
            if line != "\n" {
                self.indent();
            }
            self.code.push_from(source, start..start + line.len());
            self.indented = (!line.ends_with('\n')).then_some(self.indentation.len());
            start += line.len();
            *self.spent += self.code.text().len() - before;
            if self.is_over_budget() {
                return;
            }
        }
    }

    /// As in noweb, the later lines of a chunk that is named within a line stand under its first.
    fn indent(&mut self) {
        let source = &self.listing.code;
        for used in &self.indentation[self.indented.unwrap_or(0)..] {
            if used.is_whole_line {
                self.code.push_from(source, used.indentation.clone());
            } else if self.indented.is_none() {
                let before = source.text()[used.indentation.clone()].chars();
                let blanks: String = before.map(|it| if it == '\t' { it } else { ' ' }).collect();
                self.code.push_replacement(&blanks, source.range_in_document(used.place.clone()));
            }
        }
    }

    /// Ends a chunk that was filled in from `start` on. Within a line, it loses its last line end.
    fn leave(&mut self, used: &Use, start: usize) {
        if !used.indentation.is_empty() {
            self.indentation.pop();
        }
        if !used.is_whole_line && self.code.text().len() > start {
            self.code.pop_line_end();
        }
        let starts_line = self.code.text().bytes().last().is_none_or(|last| last == b'\n');
        self.indented =
            (!starts_line).then_some(self.indented.unwrap_or(usize::MAX).min(self.indentation.len()));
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
