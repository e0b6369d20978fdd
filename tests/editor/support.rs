//! A scratch folder to run the command in.

use std::fs;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

/// How long to wait for something that should come at once, before calling it a hang.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Scratch(TempDir);

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| scratch.write(name, text));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_astarte"));
        command.current_dir(&self.0).env("XDG_STATE_HOME", self.0.path()).env("NO_COLOR", "1").args(args);
        command
    }

    /// Standard output and standard error.
    #[track_caller]
    pub fn run(&self, args: &[&str], input: &str, status: i32) -> (String, String) {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
        let output = self.command(args).stdin(stdin).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(status), "{args:?}: {stderr}");
        (stdout, stderr)
    }
}
