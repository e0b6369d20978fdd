//! A scratch folder to run the command in, and a very small exercise.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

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
    format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub struct Scratch(TempDir);

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// A folder with the small exercise in `ex`.
    pub fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        scratch.write("ex/exercise.toml", MANIFEST).write("ex/double.ast", MASTER);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces text that must be there.
    pub fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(old), "{name} does not hold {old:?}");
        self.write(name, text.replacen(old, new, 1))
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.run_in("", arguments)
    }

    pub fn run_in(&self, folder: &str, arguments: &[&str]) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_astarte"));
        let output = command.args(arguments).current_dir(self.path(folder)).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code().unwrap(), stdout, stderr }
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

impl Ran {
    /// What it printed, given that it exited with 0.
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Its message, given that it exited with 2.
    #[track_caller]
    pub fn refused(self) -> String {
        assert_eq!(self.status, 2, "{}{}", self.stdout, self.stderr);
        self.stderr.replace('\\', "/")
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
