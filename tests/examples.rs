//! Each example prints its `expected.txt` when it is given its `input.txt`, and its `Example`s hold.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// The folders whose program is in Astarte and is no exercise, each with that program.
fn examples() -> Vec<(PathBuf, PathBuf)> {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap();
    let folders = folders.map(|entry| entry.unwrap().path()).filter(|it| !it.join("exercise.toml").exists());
    let found: Vec<_> = folders
        .filter_map(|folder| {
            let name = folder.file_name()?.to_str()?;
            let spellings = ["md", "html"].map(|ending| folder.join(format!("{name}.ast.{ending}")));
            Some((folder, spellings.into_iter().find(|program| program.exists())?))
        })
        .collect();
    assert!(found.len() >= 6, "{found:?}");
    found
}

#[track_caller]
fn astarte(command: &str, program: &Path, input: Stdio) -> Output {
    let output =
        Command::new(env!("CARGO_BIN_EXE_astarte")).arg(command).arg(program).stdin(input).output().unwrap();
    assert!(output.status.success(), "{}: {output:?}", program.display());
    output
}

#[test]
fn each_prints_what_is_expected() {
    for (folder, program) in examples() {
        let input = File::open(folder.join("input.txt")).map_or(Stdio::null(), Stdio::from);
        let printed = String::from_utf8(astarte("run", &program, input).stdout).unwrap();
        let expected = fs::read_to_string(folder.join("expected.txt")).unwrap().replace("\r\n", "\n");
        assert_eq!(printed, expected, "{}", program.display());
    }
}

#[test]
fn each_has_examples_that_hold() {
    for (_, program) in examples() {
        let code = String::from_utf8(astarte("tangle", &program, Stdio::null()).stdout).unwrap();
        assert!(code.contains("Example "), "{}", program.display());
        astarte("test", &program, Stdio::null());
    }
}

#[test]
fn none_has_a_warning() {
    for (_, program) in examples() {
        let messages = String::from_utf8(astarte("check", &program, Stdio::null()).stderr).unwrap();
        assert!(!messages.contains("warning:"), "{messages}");
    }
}
