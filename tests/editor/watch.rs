//! `--watch`.

use std::io::{BufRead, BufReader, Write, pipe};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use crate::support::{PATIENCE, Scratch};

struct Watcher {
    process: Child,
    /// Of standard output and standard error.
    lines: Receiver<String>,
}

impl Watcher {
    fn start(scratch: &Scratch, args: &[&str], input: &str) -> Self {
        let (reader, writer) = pipe().unwrap();
        let mut command = scratch.command(args);
        let mut process =
            command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        process.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
        let (sender, lines) = channel();
        thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { process, lines }
    }

    #[track_caller]
    fn sees(&self, text: &str) {
        while !self.lines.recv_timeout(PATIENCE).expect(text).contains(text) {}
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn a_change_to_an_import_stops_the_run_and_starts_it_with_the_same_input() {
    let main = "Import \"b\". Execute Writeln[word, readLine bxStdin, head commandLine]. Wait. %Execute";
    let scratch = Scratch::with(&[("a.ast", main)]);
    let watcher = Watcher::start(&scratch, &["a.ast", "--watch", "--", "--watch"], "input\n");
    watcher.sees("there is no such file to import");
    scratch.write("b.ast", "Let word = \"one \". Define Wait. = Ignore readLine bxStdin. %Define");
    watcher.sees("one input--watch");
    scratch.write("b.ast", "Let word = \"two \". Define Wait. = () %Define");
    watcher.sees("two input--watch");
    watcher.sees("Waiting for a change");
}

#[test]
fn checks_and_tests_are_done_again() {
    let scratch = Scratch::with(&[("a.ast", "Example true.")]);
    let tester = Watcher::start(&scratch, &["test", "--watch", "."], "");
    let checker = Watcher::start(&scratch, &["check", "--watch", "b.ast"], "");
    tester.sees("1 passed, 0 failed");
    checker.sees("there is no such file");
    scratch.write("b.ast", "Example false. Expect f: Integer.");
    tester.sees("1 passed, 1 failed");
    checker.sees("`f` is expected");
}
