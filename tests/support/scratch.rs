//! A scratch folder in which to run the command.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

pub struct Scratch(TempDir);

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// Every test then also runs where the path has a space and an accent.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(TempDir::with_prefix("astarte é ").unwrap());
        for (name, content) in files {
            scratch.write(name, content);
        }
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        // The command follows links, and macOS has one in the path. Windows would add a prefix.
        let folder =
            if cfg!(unix) { self.0.path().canonicalize().unwrap() } else { self.0.path().to_owned() };
        folder.join(name)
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

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = astarte(self.0.path(), args);
        command.env("XDG_STATE_HOME", self.0.path());
        command
    }

    /// Starts the command with pipes for all three streams.
    pub fn start(&self, args: &[&str]) -> Child {
        self.command(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.feed(args, "")
    }

    pub fn feed(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        Ran::of(self.command(args), input)
    }

    /// `command` and every command below it, such as `astarte book build`, each with its help.
    pub fn helps(&self, command: &str) -> Vec<(String, String)> {
        let help = self.run(&words(&format!("{command} --help"))[1..]).succeeded();
        let list = help.split_once("Commands:\n").map_or("", |(_, list)| list);
        let names =
            list.lines().map_while(|line| line.split_whitespace().next()).filter(|&name| name != "help");
        let below = names.flat_map(|name| self.helps(&format!("{command} {name}")));
        below.chain([(command.to_owned(), help.clone())]).collect()
    }
}

impl Ran {
    pub fn of(mut command: Command, input: impl AsRef<[u8]>) -> Self {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).unwrap();
        let output = command.stdin(stdin).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let status = output.status.code().unwrap_or_else(|| panic!("{command:?} was killed: {stderr}"));
        Self { status, stdout, stderr }
    }

    /// Standard output and standard error, given that it exited with `status`.
    #[track_caller]
    pub fn ended(self, status: i32) -> (String, String) {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        (self.stdout, self.stderr)
    }

    /// What it printed, given that it exited with 0.
    #[track_caller]
    pub fn succeeded(self) -> String {
        self.ended(0).0
    }

    /// Its message, given that it exited with 2.
    #[track_caller]
    pub fn refused(self) -> String {
        self.ended(2).1.replace('\\', "/")
    }
}

pub fn astarte(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_astarte"));
    command.current_dir(folder).env("NO_COLOR", "1").args(args);
    command
}

pub fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// A command line with no quotes in it.
pub fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}
