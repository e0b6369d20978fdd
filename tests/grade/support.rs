//! A very small exercise, and ways to grade it.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub use crate::scratch::{Ran, Scratch};
use crate::scratch::{astarte, repository};

/// The hidden test's name, input and output all hold 7391 or its double, 14782.
pub const MANIFEST: &str = r#"format = 1
title = "Doubling"
document = "double.ast"

[[test]]
name = "twice"
points = 1
expression = "twice 4 == 8"

[[test]]
name = "small"
points = 2
input = "3"
expected = "6"

[[test]]
name = "large 7391"
points = 4
hidden = true
input = "7391"
expected = "14782"
"#;

pub const MASTER: &str = "Expect twice: Integer -> Integer.
%% BEGIN SOLUTION
Define twice(?secret) = secret + secret.
%% END SOLUTION
Execute Extract [$(?n)] from bxStdin. Writeln[$(twice n)]. %Execute
";

/// A submission whose `twice` has this body.
pub fn program(body: &str) -> String {
    format!(
        "Define twice(?n) = {body} %Define\nExecute Extract [$(?n)] from bxStdin. Writeln[$(twice n)]. %Execute\n"
    )
}

pub fn example(name: &str) -> String {
    repository(&format!("examples/{name}"))
}

impl Scratch {
    /// A folder with the small exercise in `ex`.
    pub fn new() -> Self {
        Self::with(&[("ex/exercise.toml", MANIFEST), ("ex/double.ast", MASTER)])
    }

    pub fn in_format_2() -> Self {
        Self::with(&[
            ("ex/exercise.toml", &MANIFEST.replace("format = 1", "format = 2")),
            ("ex/double.ast", MASTER),
        ])
    }

    pub fn run_in(&self, folder: &str, arguments: &[&str]) -> Ran {
        Ran::of(astarte(&self.path(folder), arguments), "")
    }

    /// The submissions in the JSON report of `astarte grade ARGUMENTS`.
    pub fn grade(&self, arguments: &[&str]) -> Vec<Value> {
        let printed = self.run(&[&["grade", "--format", "json"], arguments].concat()).succeeded();
        serde_json::from_str::<Value>(&printed).unwrap()["submissions"].as_array().unwrap().clone()
    }

    /// Grades one file against the small exercise.
    pub fn grade_program(&self, text: &str) -> Value {
        self.write("work.ast", text).grade(&["ex", "work.ast"]).remove(0)
    }
}

pub fn verdicts(submission: &Value) -> Vec<&str> {
    submission["tests"].as_array().unwrap().iter().map(|test| test["verdict"].as_str().unwrap()).collect()
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Every file under `folder`, by its path from there, with its text.
pub fn tree(folder: &Path) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.extend(
                tree(&entry.path()).into_iter().map(|(inner, text)| (format!("{name}/{inner}"), text)),
            );
        } else {
            files.push((name, fs::read_to_string(entry.path()).unwrap().replace('\r', "")));
        }
    }
    files.sort();
    files
}

#[track_caller]
pub fn assert_holds(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}

#[track_caller]
pub fn assert_keeps_secrets(text: &str) {
    for secret in ["7391", "14782", "secret"] {
        assert!(!text.contains(secret), "{secret:?} is in:\n{text}");
    }
}
