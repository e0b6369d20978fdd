//! `--watch`: does a command again whenever a file that it reads changes.
//!
//! Each round is a process of its own, which can be stopped even while it waits for input.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, IsTerminal, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{env, thread};

use astarte_lang::{Options, check_from};

use crate::system::files::{Stamp, stamp};
use crate::system::host::Disk;
use crate::system::interrupt;
use crate::system::terminal::{self, Exit};

/// How often the files are looked at. Polling works alike on every system and on network drives.
const POLL: Duration = Duration::from_millis(150);

/// All of standard input that has been read, so that each round gets the same.
static INPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Repeats this process's command. `programs` says which files it would start from just now.
pub fn run(programs: impl Fn() -> Vec<PathBuf>) -> Exit {
    loop {
        let started_from = programs();
        let stamps = stamps_of_sources(&started_from);
        let mut round = match start_round() {
            Ok(child) => Some(child),
            Err(error) => {
                terminal::report_error(format!("cannot start the command to watch: {error}"));
                return Exit::Failed;
            }
        };
        while stamps.iter().all(|(path, old)| stamp(path) == *old) && programs() == started_from {
            if !interrupt::is_pressed()
                && round.take_if(|child| !matches!(child.try_wait(), Ok(None))).is_some()
            {
                terminal::say("[Waiting for a change. Ctrl-C ends this.]");
            }
            interrupt::leave_to_child(round.is_some());
            thread::sleep(POLL);
        }
        if let Some(mut child) = round {
            // It may have ended by itself just now.
            let _ = child.kill().and_then(|()| child.wait());
        }
        // An editor may save in several steps.
        thread::sleep(POLL);
        terminal::say("\n[A file has changed.]");
    }
}

fn start_round() -> io::Result<Child> {
    let mut arguments: Vec<OsString> = wild::args_os().skip(1).collect();
    // The first is ours. Any other stands after `--`, and is the program's.
    if let Some(flag) = arguments.iter().position(|argument| argument == "--watch") {
        arguments.remove(flag);
    }
    let input = if io::stdin().is_terminal() { Stdio::inherit() } else { Stdio::piped() };
    let mut child = Command::new(env::current_exe()?).args(arguments).stdin(input).spawn()?;
    if let Some(pipe) = child.stdin.take() {
        thread::Builder::new().spawn(|| feed(pipe))?;
    }
    Ok(child)
}

/// Copies standard input from its start, reading no further than the round does.
fn feed(mut pipe: ChildStdin) -> io::Result<()> {
    let known = || INPUT.lock().unwrap_or_else(PoisonError::into_inner);
    let mut sent = 0;
    loop {
        let unsent = known()[sent..].to_vec();
        pipe.write_all(&unsent)?;
        sent += unsent.len();
        // An earlier round's thread may be waiting here, and add to what is known before it lets go.
        let mut stdin = io::stdin().lock();
        if known().len() == sent {
            let more = stdin.fill_buf()?.to_vec();
            if more.is_empty() {
                return Ok(());
            }
            stdin.consume(more.len());
            known().extend(more);
        }
    }
}

/// Every file that compiling the programs reads or looks for.
fn stamps_of_sources(programs: &[PathBuf]) -> BTreeMap<PathBuf, Stamp> {
    let mut disk = Disk::default();
    for program in programs {
        check_from(&mut disk, program, &Options::default());
    }
    disk.asked_for
}
