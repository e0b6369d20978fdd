//! Applying the fix that an error carries.

use std::path::Path;

use astarte_lang::{Diagnostic, MemoryHost, Options, check};

pub fn errors(files: &MemoryHost, name: &Path) -> Vec<Diagnostic> {
    let mut found = check(&mut files.clone(), name, &Options::default()).diagnostics;
    found.retain(Diagnostic::is_error);
    found
}

/// If the error has a fix, checks that this removes it from `text`, and gives the errors that are left.
pub fn assert_works(
    files: &MemoryHost,
    name: &Path,
    text: &str,
    error: &Diagnostic,
) -> Option<Vec<Diagnostic>> {
    let mut edits = error.fix.as_ref()?.edits.clone();
    edits.sort_by_key(|(place, _)| (place.range.start, place.range.end));
    let (mut mended, mut start) = (text.to_owned(), error.labels[0].place.range.start);
    for (place, code) in edits.into_iter().rev() {
        // An `Import` shares the line that it goes before, which may need a mark.
        mended.replace_range(place.range.clone(), &code.replace('\n', " "));
        if place.range.end <= start {
            start = start + code.len() - place.range.len();
        }
    }
    let mut files = files.clone();
    files.add_file(name, mended.clone());
    let left = errors(&files, name);
    let is_same = |it: &Diagnostic| it.message == error.message && it.labels[0].place.range.start == start;
    assert!(!left.iter().any(is_same), "the fix of \"{}\" leaves it:\n{mended}", error.message);
    Some(left)
}
