//! Applying the fix that an error carries.

use std::path::Path;

use astarte_lang::{Diagnostic, MemoryHost, Options, check};

pub fn errors(files: &MemoryHost, name: &Path) -> Vec<Diagnostic> {
    let mut found = check(&mut files.clone(), name, &Options::default()).diagnostics;
    found.retain(Diagnostic::is_error);
    found
}

/// The text with the error's fix made, if it has one.
pub fn applied(text: &str, error: &Diagnostic) -> Option<String> {
    let (mut edits, mut mended) = (error.fix.as_ref()?.edits.clone(), text.to_owned());
    edits.sort_by_key(|(place, _)| (place.range.start, place.range.end));
    for (place, code) in edits.into_iter().rev() {
        // An `Import` shares the line that it goes before, which may need a mark.
        mended.replace_range(place.range, &code.replace('\n', " "));
    }
    Some(mended)
}

/// If the error has a fix, checks that this removes it from `text`, and gives the errors that are left.
pub fn assert_works(
    files: &MemoryHost,
    name: &Path,
    text: &str,
    error: &Diagnostic,
) -> Option<Vec<Diagnostic>> {
    let (mended, start) = (applied(text, error)?, error.labels[0].place.range.start);
    let before = error.fix.as_ref()?.edits.iter().filter(|(place, _)| place.range.end <= start);
    let start = before.fold(start, |start, (place, code)| start + code.len() - place.range.len());
    let mut files = files.clone();
    files.add_file(name, mended.clone());
    let left = errors(&files, name);
    let is_same = |it: &Diagnostic| it.message == error.message && it.labels[0].place.range.start == start;
    assert!(!left.iter().any(is_same), "the fix of \"{}\" leaves it:\n{mended}", error.message);
    Some(left)
}
