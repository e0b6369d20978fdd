//! `run`, `check` and `test`, as a person at a shell meets them.

use std::io::{Read, Write};

use crate::scratch::{Scratch, words};

impl Scratch {
    #[track_caller]
    fn expect(&self, arguments: &str, status: i32, output: &str, said: &str) {
        let (stdout, stderr) = self.run(&words(arguments)).ended(status);
        assert_eq!(stdout, output, "{stderr}");
        assert!(stderr.contains(said) && stderr.is_empty() == said.is_empty(), "{stderr}");
    }
}

const ASKS: &str =
    "Execute Assume n: Natural. Write[\"Size? \"]. Extract [$(?n)] from bxStdin. Writeln[$(n * n)]. %Execute";

#[test]
fn the_exit_status_says_how_a_run_ended() {
    let folder = Scratch::with(&[
        ("fine.ast", "Execute Writeln[$commandLine]. %Execute"),
        ("fails.ast", "Execute Writeln[\"before\"]. {false} %Execute"),
        ("wrong.ast", "Execute Writeln[1]. %Execute"),
        ("endless.ast", "Execute While true do Write[\"ab\"]. %While %Execute"),
        ("nothing.ast", "Let x = 1."),
    ]);
    folder.expect("run fine.ast -- a --b", 0, "[\"a\",\"--b\"]\n", "");
    folder.expect("fine.ast", 0, "[]\n", "");
    folder.expect("nothing.ast", 0, "", "nothing to run");
    folder.expect("fails.ast", 1, "before\n", "fails.ast:1:28");
    folder.expect("wrong.ast", 2, "", "wrong.ast:1:17");
    folder.expect("absent.ast", 2, "", "cannot read absent.ast: there is no such file");
    folder.expect("run .", 2, "", "it is a folder");
    folder.expect("chekc fine.ast", 2, "", "similar subcommand");
    folder.expect("endless.ast --max-output 5", 3, "ababa", "limit of 5 bytes");
    folder.expect("endless.ast --max-steps 0", 3, "", "limit of 0 steps");
    folder.expect("endless.ast --max-memory lots", 2, "", "64M");
}

#[test]
fn all_runs_every_thread() {
    let folder = Scratch::with(&[(
        "p.ast",
        "Execute Let x = each [1, 2, 3]. {x < 3} Write[$x]. %Execute Execute Writeln. %Execute",
    )]);
    folder.expect("p.ast", 0, "1\n", "");
    folder.expect("p.ast --all", 0, "12\n", "");
    folder.expect("p.ast --all --no-optimise --stress-collector --stats", 0, "12\n", "steps: ");
    assert!(folder.run(&words("p.ast --dump-bytecode")).stdout.contains("Choice {"));
}

#[test]
fn the_prompt_shows_before_the_program_waits() {
    let folder = Scratch::with(&[("asks.ast", ASKS)]);
    let mut child = folder.start(&["asks.ast"]);
    let (mut input, mut output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut prompt = [0; 6];
    output.read_exact(&mut prompt).unwrap();
    assert_eq!(&prompt, b"Size? ");

    // The input stays open, as a terminal's does.
    input.write_all(b"12\n").unwrap();
    assert_eq!(std::io::read_to_string(output).unwrap(), "144\n");
    assert!(child.wait().unwrap().success());
}

#[test]
fn wrong_input_is_told_what_was_expected_and_found() {
    let folder = Scratch::with(&[("asks.ast", ASKS)]);
    for (input, found) in [(&b"eight\n"[..], "`eight`"), (b"-4\n", "`-4`"), (b"", "the end of the input")] {
        let (output, said) = folder.feed(&words("asks.ast"), input).ended(1);
        assert_eq!(output, "Size? ");
        assert!(
            said.contains("expected a Natural") && said.contains(&format!("but found {found}")),
            "{said}"
        );
    }
    assert!(folder.feed(&words("asks.ast"), b"\xff\xfe8\0").stderr.contains("not UTF-8"));
    assert!(!folder.feed(&words("asks.ast"), b"\x1b[2J").stderr.contains('\x1b'));
    assert_eq!(folder.feed(&words("asks.ast"), b"\xef\xbb\xbf3\r\n").stdout, "Size? 9\n");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Scratch::with(&[("endless.ast", "Execute While true do Writeln[\"y\"]. %While %Execute")]);
    let mut child = folder.start(&["endless.ast"]);
    drop(child.stdout.take());
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &*ended.stderr), (Some(0), &b""[..]));
}

#[test]
fn check_runs_nothing_and_also_speaks_json() {
    let folder = Scratch::with(&[
        ("unused.ast", "Execute Let x = 1. Writeln[\"hi\"]. %Execute"),
        ("wrong.ast.md", "Prose.\n\n%+ Let é = oops."),
    ]);
    folder.expect("check unused.ast", 0, "", "`x` is never used");
    folder.expect("run unused.ast", 0, "hi\n", "");
    let (output, said) = folder.run(&words("check --format json unused.ast wrong.ast.md")).ended(2);
    assert_eq!(said, "");
    insta::assert_snapshot!(output);
}

#[test]
fn test_runs_the_examples_of_a_folder() {
    let folder = Scratch::with(&[
        (
            "course/a.ast",
            "Var n := 0. Example (Increment n. !n) = 1. Example (Increment n. !n) = 1. Execute {false} %Execute",
        ),
        ("course/deep/b.ast.md", "%+ Import \"../a\".\n%+ Example 1 + 1 = 3."),
        ("course/notes.md", "Not a program."),
        ("endless.ast", "Example (While true do () %While true). Example true."),
        ("empty/notes.txt", ""),
    ]);
    let (output, said) = folder.run(&words("test course")).ended(1);
    let expected = "course/a.ast: 2 of 2 passed\ncourse/deep/b.ast.md: 0 of 1 passed\n2 passed, 1 failed\n";
    assert_eq!(output.replace('\\', "/"), expected);
    assert!(said.contains("left:  2") && said.contains("right: 3"), "{said}");
    folder.expect(
        "test endless.ast --max-steps 1000",
        3,
        "endless.ast: 1 of 2 passed\n1 passed, 1 failed\n",
        "1000 steps",
    );
    folder.expect("test empty", 2, "", "it has no .ast");
}

#[test]
fn the_readme_prints_what_it_says() {
    let readme = include_str!("../../README.md");
    let (output, said) = Scratch::with(&[("README.md", readme)]).run(&["README.md"]).ended(0);
    assert_eq!(said, "");
    assert!(readme.replace('\r', "").contains(&format!("```text\n{output}```")), "{output}");
}
