//! The programs of a page, in the form in which a reader can change and run them.

use std::ops::Range;
use std::path::PathBuf;

use astarte_tangle::written::{LineKind, Written};

use super::Markup;

pub struct Runnable {
    /// Its listings and panels have this as `data-program`. The document's own program is 0.
    pub number: usize,
    /// The code of each listing.
    pub listings: Vec<String>,
    /// The files that it imports, as paths from the document's folder.
    pub imports: Vec<PathBuf>,
    pub markup: Option<Markup>,
}

/// The code of a listing as one run of lines, which tangles as its several runs did.
pub fn as_one_run(code: &Written, lines: Range<usize>) -> String {
    let mut written = Vec::new();
    let mut in_chunk = false;
    for line in &code.lines[lines] {
        if line.starts_run && !written.is_empty() {
            written.push("");
            if !matches!(line.kind, LineKind::Header(_)) && std::mem::take(&mut in_chunk) {
                written.push("<<*>>=");
            }
        }
        if let LineKind::Header(name) = &line.kind {
            in_chunk = !name.is_main();
        }
        written.push(&code.code.text()[line.code.clone()]);
    }
    written.join("\n")
}
