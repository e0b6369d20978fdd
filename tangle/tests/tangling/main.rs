//! The tangler's rules, each shown by a document and the code that it holds.

mod chunks;
mod editing;
mod encodings;
mod html;
mod markdown;
mod properties;
mod saved;
mod text;
mod visibility;

use astarte_tangle::{Diagnostic, Document, Format, Strings};

const STRINGS: Strings =
    Strings::quoted_by(&['"']).escape('\\').character_quote('\'').line_comment("%%").line_string("%\"");

fn read(bytes: impl AsRef<[u8]>, format: Format) -> Document {
    Document::read(bytes.as_ref(), format, &STRINGS).unwrap()
}

/// Checks the code of a document about which there is nothing to say.
#[track_caller]
fn check(format: Format, document: impl AsRef<[u8]>, code: &str) {
    check_told(format, document, code, &[]);
}

/// Checks a document's code, and for each diagnostic some of its words and the text that it points at.
#[track_caller]
fn check_told(format: Format, document: impl AsRef<[u8]>, code: &str, expected: &[(&str, &str)]) {
    let document = read(document, format);
    assert_eq!(document.tangle().unwrap().text(), code);
    let told = [document.diagnostics(), &document.unused_chunks()].concat();
    assert_eq!(told.len(), expected.len(), "{told:#?}");
    for (diagnostic, (words, culprit)) in told.iter().zip(expected) {
        assert!(wording(diagnostic).contains(words), "no `{words}` in {diagnostic:#?}");
        assert_eq!(&document.text()[diagnostic.labels[0].place.clone()], *culprit);
    }
}

fn wording(diagnostic: &Diagnostic) -> String {
    format!("{:?}: {diagnostic} {}", diagnostic.severity, diagnostic.help.as_deref().unwrap_or_default())
}

fn neighbours(document: &str, format: Format) -> Vec<String> {
    read(document, format).unmarked_neighbours().iter().map(|(_, text)| text.clone()).collect()
}
