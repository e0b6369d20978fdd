//! The programs of a page, in the form in which a reader can change and run them.

use std::ops::Range;
use std::path::PathBuf;

use astarte_tangle::written::{LineKind, Written};

use super::OutputFormat;

pub struct Runnable {
    /// Its listings and panels have this as `data-program`. The document's own program is 0.
    pub number: usize,
    /// The code of each listing.
    pub listings: Vec<String>,
    /// The files that it imports, as paths from the document's folder.
    pub imports: Vec<PathBuf>,
    pub format: Option<OutputFormat>,
}

/// Joins a listing's runs of marked lines into one. `<<*>>=` ends a chunk where the end of a run did.
pub fn as_one_run(code: &Written, lines: Range<usize>) -> String {
    let mut written = Vec::new();
    for (index, line) in lines.clone().zip(&code.lines[lines]) {
        if line.starts_run && !written.is_empty() {
            written.push("");
            if code.lines[index - 1].header.is_some() && !matches!(line.kind, LineKind::Header(_)) {
                written.push("<<*>>=");
            }
        }
        written.push(&code.code.text()[line.code.clone()]);
    }
    written.join("\n")
}
