//! How the files that astarte writes from secret material say so.
//!
//! A page carries the [`TAG`], and a folder of marks says so in its ledger. A table or a student's feedback has no
//! room for a tag, so each is known by the words that it always opens with.

use std::path::Path;
use std::sync::LazyLock;

use astarte_tangle::Format;
use regex::bytes::RegexSet;

use crate::exercise::handout;
use crate::exercise::manifest::{FILE_NAME as MANIFEST, Manifest};
use crate::system::files::{self, Command, Ledger};

/// Stands before the title of each page that is for the instructor alone.
pub const TAG: &str = r#"<meta name="astarte-solution" content="private">"#;

/// The table of scores in a folder of marks.
pub const GRADEBOOK: &str = "gradebook.csv";

pub(super) const HAS_SCORES: &str = "it lists students' marks";

/// How much of a file is its opening.
const OPENING_BYTES: usize = 1000;

static OPENINGS_OF_REPORTS: LazyLock<RegexSet> = LazyLock::new(|| {
    let gradebook = r"\A\W*name\W+id\W+email\W+score\W+max_score\b";
    let adjustments = r"\A\W*name\W+id\W+file\W.*\badjustment\W+comment\b";
    let feedback = r"\A.+: .+[\r\n]+Score: [-.\d]+ / \d";
    let json_report = r#"\A\{\s*"exercise": .*\s*"public_only""#;
    let record = r#"\A\{"format":\d+,"title":.*,"document":"#;
    let journal = r#"\A\[\{"revision":\d+,"stem":"#;
    let ledger = r#"\A\{\s*"format": \d+,\s*"astarte_secret": true"#;
    RegexSet::new(
        [gradebook, adjustments, feedback, json_report, record, journal, ledger]
            .map(|it| format!("(?-u){it}")),
    )
    .expect("the patterns are valid")
});

/// Fails, with the reason, if the text says that it is secret.
pub(super) fn check(text: &str) -> Result<(), String> {
    if text.split_once("<title>").is_some_and(|(head, _)| head.contains(TAG)) {
        Err("it is a page for the instructor alone, made from a master document or from students' work; \
             make a page of the handout"
            .into())
    } else if OPENINGS_OF_REPORTS.is_match(&text.as_bytes()[..text.len().min(OPENING_BYTES)]) {
        Err(HAS_SCORES.into())
    } else if has_hidden_tests(text) {
        Err("it lists an exercise's hidden tests".into())
    } else {
        Ok(())
    }
}

/// Whether `grade` keeps a class in this folder, whichever of its reports are still there.
pub fn is_folder_of_marks(folder: &Path) -> bool {
    Ledger::shows(folder, Command::Grade) || folder.join("record/class.json").exists()
}

/// Whether a page that shows this document needs the [`TAG`].
pub fn has_private_solution(path: &Path, document: &[u8]) -> bool {
    handout::is_master(document, Format::of_path(path))
        && !manifest_of(path).is_some_and(|it| it.show_solution)
}

/// The keys of the exercise whose document this is.
pub fn manifest_of(document: &Path) -> Option<Manifest> {
    let bytes = files::read_regular(&document.with_file_name(MANIFEST)).ok()?;
    let manifest = Manifest::from_bytes(&bytes).ok()?;
    files::same_file(document, &document.with_file_name(&manifest.document)).then_some(manifest)
}

/// Reads any TOML, since a manifest with a mistake in it gives its tests away too.
fn has_hidden_tests(text: &str) -> bool {
    let table = text.contains("hidden").then(|| text.parse::<toml::Table>().ok()).flatten();
    let tests = table.as_ref().and_then(|table| table.get("test")?.as_array());
    tests.into_iter().flatten().any(|test| test.get("hidden").and_then(toml::Value::as_bool) == Some(true))
}
