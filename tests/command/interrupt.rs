//! Ctrl-C: one message, an end by the signal, and no file half written.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};

use walkdir::WalkDir;

use crate::scratch::{Scratch, words};

fn press_ctrl_c(child: &Child) {
    let kill = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// What the command says to a Ctrl-C that comes after the first line that it prints.
fn last_words(scratch: &Scratch, command: &str) -> String {
    let mut child = scratch.start(&words(command));
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    input.write_all(b"1\n").unwrap();
    output.read_line(&mut String::new()).unwrap();
    press_ctrl_c(&child);
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.signal(), Some(2), "{command}: {ended:?}");
    String::from_utf8(ended.stderr).unwrap()
}

#[test]
fn a_command_that_waits_says_one_line() {
    let scratch = Scratch::with(&[(
        "asks/p.ast",
        "Execute Writeln[\"?\"]. Ignore readLine bxStdin, readLine bxStdin. %Execute",
    )]);
    for command in ["run asks/p.ast", "repl", "book serve asks --port 0"] {
        assert_eq!(last_words(&scratch, command), "error: stopped by Ctrl-C\n");
    }
}

#[test]
fn a_run_with_statistics_says_where_its_steps_had_gone() {
    let scratch =
        Scratch::with(&[("p.ast", "Define f ?n = f(n + 1).\nExecute Writeln. Ignore f 0. %Execute")]);
    // On a busy machine the program may miss its moment.
    assert!((0..20).any(|_| last_words(&scratch, "run --stats p.ast").contains("100%  p.ast:1  f\n")));
}

#[test]
fn a_running_program_says_where_it_was() {
    let scratch =
        Scratch::with(&[("p.ast", "Define f ?n = f(n + 1).\nExecute Writeln. Ignore f 0. %Execute")]);
    // On a busy machine the program may miss its moment, and then gets the one line.
    let says_where = || last_words(&scratch, "run p.ast").contains("p.ast:2:25");
    assert!(std::iter::repeat_with(says_where).take(20).any(|it| it));
}

#[test]
fn a_book_that_is_being_written_is_finished_first() {
    let scratch = Scratch::with(&[]);
    for chapter in 0..100 {
        scratch.write(&format!("course/{chapter}.md"), "# A chapter");
    }
    let mut child = scratch.start(&words("book build course"));
    while !scratch.path("_book").exists() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    if child.try_wait().unwrap().is_none() {
        press_ctrl_c(&child);
    }
    child.wait().unwrap();
    let files =
        WalkDir::new(scratch.path("_book")).into_iter().flatten().filter(|it| it.file_type().is_file());
    let ledger: serde_json::Value = serde_json::from_str(&scratch.read("_book/.astarte-files")).unwrap();
    assert_eq!(files.count(), ledger["owners"][0]["files"].as_object().unwrap().len() + 1);
    assert!(scratch.path("_book/99.html").exists());
}

#[test]
fn what_was_printed_before_a_huge_operation_is_not_lost() {
    // The line all but fills the buffer, so it comes out just when "last" goes in.
    let program = r#"Execute Writeln[dup 65533 'x']. Write["last"]. Writeln[$(7 ^ 10 ^ 9 > 0)]. %Execute"#;
    let scratch = Scratch::with(&[("p.ast", program)]);
    let mut child = scratch.start(&words("run p.ast"));
    let mut output = BufReader::new(child.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    press_ctrl_c(&child);
    let rest = std::io::read_to_string(output).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(rest, "last");
}
