//! Every command meets every bad file, and a bad place to write. Each gets one clear message, and
//! leaves nothing behind.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use walkdir::WalkDir;

use crate::scratch::{Ran, Scratch, words};

/// Commands that read the document `#`.
const READERS: [&str; 7] =
    ["run #", "check #", "test #", "repl #", "tangle # -o out", "weave # -o out", "tree # -o out"];
/// Commands that read the folder `#`.
const FOLDER_READERS: [&str; 4] =
    ["grade # ex --out out", "assign # --out out", "book build # --out out", "book serve # --port 0"];
/// Commands that write at `#`.
const WRITERS: [&str; 10] = [
    "new #",
    "new # --exercise",
    "new #/jugs --example",
    "tangle p.ast.md -o #",
    "tangle p.ast.md --out-dir #",
    "weave p.ast.md -o #",
    "tree p.ast.md -o #",
    "grade ex ex --out #",
    "assign ex --out #",
    "book build ex --out #",
];
/// Commands that print.
const PRINTERS: [&str; 10] = [
    "run p.ast.md",
    "check p.ast.md --format json",
    "test p.ast.md",
    "repl",
    "tangle p.ast.md",
    "weave p.ast.md --static",
    "tree p.ast.md",
    "grade ex ex",
    "book build ex",
    "completions bash",
];

const PROGRAM: &str = "%+ Execute Writeln[\"café\"]. %Execute\n\n%+ <<file: a.txt>>=\n%+ a\n";

fn course() -> Scratch {
    let scratch = Scratch::with(&[("p.ast.md", PROGRAM), ("empty.ast.md", "")]);
    scratch.write("binary.ast.md", b"\xff\0\x80\x01").run(&words("new ex --exercise")).succeeded();
    fs::create_dir(scratch.path("folder")).unwrap();
    scratch
}

fn run_on(scratch: &Scratch, command: &str, path: &str) -> Ran {
    let args: Vec<String> = words(command).iter().map(|word| word.replace('#', path)).collect();
    scratch.run(&Vec::from_iter(args.iter().map(String::as_str)))
}

fn contents(scratch: &Scratch) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let paths =
        WalkDir::new(scratch.path("")).sort_by_file_name().into_iter().map(|it| it.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[track_caller]
fn assert_one_error(said: &str, parts: &[&str]) {
    let errors: Vec<&str> = said.lines().filter(|line| line.starts_with("error: ")).collect();
    assert!(errors.len() == 1 && !said.contains("os error"), "{said}");
    assert!(parts.iter().all(|part| said.contains(part)), "{parts:?} are not all in: {said}");
}

#[test]
fn what_cannot_be_read_is_named_with_its_cause() {
    let scratch = course();
    let before = contents(&scratch);
    for (path, cause) in [
        ("no such é.ast.md", "there is no such file"),
        ("folder", "folder"),
        ("empty.ast.md", "there is no code"),
        ("binary.ast.md", "binary data"),
    ] {
        for command in READERS {
            assert_one_error(&run_on(&scratch, command, path).refused(), &[path, cause]);
        }
        for command in FOLDER_READERS {
            let said = run_on(&scratch, command, path).refused();
            assert_one_error(&said, &[path]);
            assert_eq!(said.lines().count(), 1, "{said}");
        }
    }
    assert_one_error(&scratch.run(&words("grade ex absent.zip")).refused(), &["absent.zip", "no such file"]);
    assert_eq!(contents(&scratch), before);
}

#[test]
fn a_name_that_windows_has_added_to_is_pointed_out() {
    let said = Scratch::with(&[("p.ast.txt", "")]).run(&["p.ast"]).refused();
    assert_one_error(&said, &["There is a p.ast.txt"]);
}

#[test]
fn what_cannot_be_written_is_named_and_nothing_is_left() {
    let scratch = course();
    let before = contents(&scratch);
    for command in WRITERS {
        assert_one_error(
            &run_on(&scratch, command, "empty.ast.md/out").refused(),
            &["cannot write", "empty.ast.md"],
        );
    }
    assert_eq!(contents(&scratch), before);
}

#[test]
fn spaces_and_accents_are_fine_in_any_path() {
    let scratch = course();
    for (number, command) in WRITERS.iter().enumerate() {
        let name = format!("über 習 {number}");
        let before = contents(&scratch).len();
        run_on(&scratch, command, &name).succeeded();
        assert!(contents(&scratch).len() > before, "{command}");
    }
    scratch.write("año 1/é b.ast.md", PROGRAM);
    for command in READERS {
        run_on(&scratch, command, "año 1/é b.ast.md").succeeded();
    }
}

#[test]
fn input_that_is_not_utf8_is_read_or_refused_in_words() {
    let scratch = course();
    scratch.write("latin.ast.md", b"%+ Execute Writeln[\"caf\xe9\"]. %Execute\n");
    assert_eq!(scratch.run(&["latin.ast.md"]).succeeded(), "café\n");
    for command in ["run ex/ex.ast.md", "tree ex/ex.ast.md"] {
        assert_one_error(&scratch.feed(&words(command), b"\xff1\n").stderr, &["not UTF-8"]);
    }
    assert_one_error(&scratch.feed(&["repl"], b"\xff\n").stderr, &["U+FFFD"]);
    for message in
        [&b"Content-Length: 1\r\n\r\n\xff"[..], b"\xff\r\n\r\n", b"Content-Length: 99999999999999\r\n\r\n"]
    {
        assert_one_error(&scratch.feed(&["lsp"], message).ended(1).1, &["passed over"]);
    }
}

/// Standard error and the exit status, with standard output going to `output`.
fn printing_to(scratch: &Scratch, command: &str, output: impl Into<Stdio>) -> (i32, String) {
    let mut command = scratch.command(&words(command));
    command.stdout(output);
    let ran = Ran::of(command, "1 + 1\n");
    (ran.status, ran.stderr)
}

#[test]
fn a_closed_pipe_ends_any_command_quietly() {
    let scratch = course();
    for command in PRINTERS {
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(printing_to(&scratch, command, writer), (0, String::new()), "{command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let scratch = course();
    for command in PRINTERS {
        let (status, said) = printing_to(&scratch, command, fs::File::create("/dev/full").unwrap());
        assert_eq!(said, "error: cannot write the output: the disk is full\n", "{command}");
        assert_ne!(status, 0, "{command}");
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_would_never_end_is_not_read() {
    let scratch = course();
    scratch.edit("ex/exercise.toml", "input = \"12\"", "input_file = \"/dev/zero\"");
    assert_one_error(&scratch.run(&words("grade ex ex")).refused(), &["/dev/zero", "not a file"]);
    assert_one_error(&scratch.run(&words("book build --wasm /dev/zero")).refused(), &["not a file"]);
    assert_one_error(&scratch.run(&words("run /dev/zero")).refused(), &["larger than the limit"]);
}

#[cfg(unix)]
#[test]
fn an_output_that_names_standard_output_adds_to_a_log() {
    let scratch = course();
    let log = fs::File::options().append(true).open(scratch.write("log", "old\n").path("log")).unwrap();
    assert_eq!(printing_to(&scratch, "tangle p.ast.md -o /dev/stdout", log).0, 0);
    assert!(scratch.read("log").starts_with("old\nExecute"));
}

#[test]
fn the_editor_server_finds_its_place_after_a_wrong_length() {
    let request = r#"{"id":1,"method":"initialize"}"#;
    let input =
        format!("Content-Length: 3\r\n\r\n{request}Content-Length: {}\r\n\r\n{request}", request.len());
    assert!(Scratch::with(&[]).feed(&["lsp"], input).stdout.contains("capabilities"));
}

#[test]
fn what_would_multiply_is_refused() {
    let reopened =
        format!("<pre>%+ Let x = 1.</pre><p><b title='{}'>{}", "x".repeat(9000), "<p>x".repeat(9000));
    let scratch = Scratch::with(&[("p.html", &reopened)]);
    assert_one_error(&scratch.run(&["weave", "p.html"]).refused(), &["p.html", "left open"]);
    assert_one_error(
        &scratch.feed(&["repl"], format!("[\n{}", "1,\n".repeat(9000))).refused(),
        &["1000 lines"],
    );
}
