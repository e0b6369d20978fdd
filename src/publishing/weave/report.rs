//! What weaving has to say about its documents.

use std::path::Path;
use std::sync::Arc;

use astarte_lang::limits::MAX_ERRORS;
use astarte_lang::{Diagnostic, FileId, Place, Sources};
use astarte_tangle::Document;

use crate::system::terminal;

/// Errors and warnings, each with the files that it points into.
#[derive(Default)]
pub struct Report {
    entries: Vec<(Sources, Diagnostic)>,
    errors: usize,
    warnings: usize,
}

/// A document's text, to point into.
pub struct Source {
    pub sources: Sources,
    pub file: FileId,
}

impl Report {
    pub fn add(&mut self, sources: &Sources, diagnostic: Diagnostic) {
        if self.has_room_for(&diagnostic) {
            self.entries.push((sources.clone(), diagnostic));
        }
    }

    /// Adds a diagnostic about the place where the document has `quoted`. A tree of prose keeps no places.
    pub fn add_at(&mut self, source: &Source, quoted: &str, label: &str, mut diagnostic: Diagnostic) {
        if !self.has_room_for(&diagnostic) {
            return;
        }
        let Source { sources, file } = source;
        match find(sources.text(*file), quoted) {
            Some(start) => {
                diagnostic =
                    diagnostic.label(Place { file: *file, range: start..start + quoted.len() }, label);
            }
            None => diagnostic.message = format!("{}: {}: {label}", sources.name(*file), diagnostic.message),
        }
        self.entries.push((sources.clone(), diagnostic));
    }

    /// Adds an error that has no place in a document.
    pub fn error(&mut self, message: String) {
        self.add(&Sources::default(), Diagnostic::error(message));
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn render(&self) -> String {
        self.entries.iter().map(|(sources, diagnostic)| sources.render(diagnostic, false) + "\n").collect()
    }

    pub fn print(&self) {
        self.entries.iter().for_each(|(sources, diagnostic)| terminal::report(sources, diagnostic));
        if let left_out @ 1.. = self.errors + self.warnings - self.entries.len() {
            terminal::say(format!("({left_out} more not shown)"));
        }
    }

    /// Counts it either way.
    fn has_room_for(&mut self, diagnostic: &Diagnostic) -> bool {
        let count = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        *count <= MAX_ERRORS
    }
}

impl Source {
    /// Decodes a document and finds its code, or reports why it cannot.
    pub fn read(path: &Path, bytes: &[u8], report: &mut Report) -> Option<(Self, Arc<Document>)> {
        let mut sources = Sources::default();
        let (file, document) = sources.add_document(&path.display().to_string(), bytes);
        let document = document.map_err(|error| report.add(&sources, error)).ok()?;
        Some((Self { sources, file }, document))
    }
}

/// Prefers a place that ends as an address does, since prose may have the same words.
fn find(text: &str, quoted: &str) -> Option<usize> {
    let mut starts = text.match_indices(quoted).map(|(start, _)| start).filter(|_| !quoted.is_empty());
    let first = starts.clone().next();
    starts.find(|start| text[start + quoted.len()..].starts_with([')', '"', '\''])).or(first)
}
