//! Any bytes as a document to make a page of.
#![no_main]

use std::io;
use std::path::Path;

use astarte::publishing::weave::{self, Broken, Origin, Outputs, Purpose, Report, Setting};
use astarte_fuzz::name_for;
use astarte_lang::Diagnostic;

/// A document with no files beside it.
struct Nowhere;

impl Setting for Nowhere {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn include(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read(path)
    }

    fn address(&mut self, path: &str, _: Option<&str>, _: Purpose) -> Result<Option<String>, Broken> {
        if path.len().is_multiple_of(2) { Ok(Some(path.to_owned())) } else { Err("it is broken".into()) }
    }

    fn broken(&self, message: &str) -> Diagnostic {
        Diagnostic::warning(message)
    }

    fn page_of(&self, _: Origin) -> Option<String> {
        None
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut report = Report::default();
    let manuscript =
        weave::Manuscript { path: name_for(bytes), bytes, master: None, outputs: Outputs::Trust };
    weave::weave(manuscript, &mut Nowhere, &mut report);
    report.render();
});
