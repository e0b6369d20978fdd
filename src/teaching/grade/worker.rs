//! Runs submissions in another process, so that a stall, a panic or an abort costs one test its verdict,
//! and not the class its gradebook. The two processes exchange one line of JSON at a time.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use astarte_kit::judge::{Checker, Compiled, Files, Outcome, Verdict, Work};
use astarte_lang::rules::Ban;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::inquiry::{self, Brief, Examiner, Findings};
use crate::exercise::Exercise;
use crate::system::terminal::Exit;

/// The hidden command that starts a worker.
pub const COMMAND: &str = "grade-worker";

/// How much freed memory a worker may keep.
const KEPT_BYTES: usize = 256 << 20;

#[derive(Deserialize, Serialize)]
enum Request {
    Start {
        brief: Box<Brief>,
        checker: Option<Program>,
    },
    Compile {
        program: Program,
        forbidden: Vec<String>,
        exempt: Vec<PathBuf>,
        is_quiet: bool,
    },
    /// By the test's index.
    Judge(usize),
    Inquire,
}

#[derive(Deserialize, Serialize)]
struct Program {
    /// Each with its bytes in Base64.
    files: Vec<(PathBuf, String)>,
    main: PathBuf,
}

/// Judges one program at a time. Its process is started when it is needed, and again if it is lost.
pub struct Worker<'a> {
    exercise: &'a Exercise,
    process: Option<Process>,
    /// The request that compiled the current program.
    current: Option<Request>,
}

impl<'a> Worker<'a> {
    pub fn new(exercise: &'a Exercise) -> Self {
        Self { exercise, process: None, current: None }
    }

    /// Makes `main` the program to judge. If it `is_quiet`, its messages are plain and quick to make.
    /// An error completes the sentence "The compiler ...".
    pub fn compile(&mut self, files: Files, main: &Path, is_quiet: bool) -> Result<Compiled, String> {
        let (files, Ban { names: forbidden, exempt }) = self.exercise.surround(files, main);
        self.current = None;
        let request = Request::Compile { program: Program::new(&files, main), forbidden, exempt, is_quiet };
        let compiled = self.ask(&request, self.exercise.longest_clock());
        self.current = Some(request);
        compiled
    }

    /// Runs the exercise's test with this index.
    pub fn judge(&mut self, test: usize) -> Outcome {
        self.ask(&Request::Judge(test), self.exercise.tests[test].clock)
            .unwrap_or_else(|trouble| Outcome::new(Verdict::NotGraded, format!("The test {trouble}.\n")))
    }

    /// Looks into the program, once every test has been run. An error completes the sentence "The search ...".
    pub fn inquire(&mut self) -> Result<Findings, String> {
        let clocks = self.exercise.tests.iter().map(|test| test.clock);
        self.ask(&Request::Inquire, clocks.fold(self.exercise.longest_clock(), Duration::saturating_add))
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Request, clock: Duration) -> Result<T, String> {
        let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
        let answer = process.ask(request, clock)?;
        self.process = Some(process);
        Ok(answer)
    }

    fn start(&self) -> Result<Process, String> {
        let mut process = Process::start().map_err(|error| format!("could not be started: {error}"))?;
        let clock = self.exercise.longest_clock();
        let files = self.exercise.supplied_files().map(|(path, bytes)| (path.to_owned(), bytes.into()));
        let checker = self.exercise.checker_path().map(|path| Program::new(&files.collect(), path));
        process.ask::<()>(&Request::Start { brief: Box::new(Brief::of(self.exercise)), checker }, clock)?;
        if let Some(request) = &self.current {
            process.ask::<Compiled>(request, clock)?;
        }
        Ok(process)
    }
}

struct Process {
    child: Child,
    requests: ChildStdin,
    answers: Receiver<String>,
}

impl Process {
    fn start() -> io::Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        // These make glibc keep the memory that one test frees for the next. Asking the system for it
        // again takes twice as long as a runaway recursion takes to fill it.
        command.env("MALLOC_MMAP_MAX_", "0").env("MALLOC_TRIM_THRESHOLD_", KEPT_BYTES.to_string());
        let mut child = command
            .arg(COMMAND)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (requests, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (sender, answers) = mpsc::channel();
        let process = Self { child, requests, answers };
        thread::Builder::new().spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        })?;
        Ok(process)
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Request, clock: Duration) -> Result<T, String> {
        const LOST: &str = "ended its process: the machine ran out of memory, or astarte has a bug";
        let line = serde_json::to_string(request).map_err(|error| format!("could not be sent: {error}"))?;
        self.requests.write_all((line + "\n").as_bytes()).map_err(|_| LOST)?;
        match self.answers.recv_timeout(clock) {
            Ok(answer) => serde_json::from_str(&answer).map_err(|_| LOST.into()),
            Err(RecvTimeoutError::Disconnected) => Err(LOST.into()),
            Err(RecvTimeoutError::Timeout) => {
                Err(format!("was stopped by the clock after {} s", clock.as_secs()))
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The worker's own side: answers requests until there are no more.
pub fn serve() -> Exit {
    // Were Ctrl-C to end a worker, the grader might record that as a test that could not be run.
    let _ = ctrlc::set_handler(|| {});
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        let _ = io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        // The grader has gone, so a test that is under way need not be finished.
        process::exit(0)
    });
    let (mut examiner, mut attempt) = (None, None);
    for line in requests {
        let answer = match (serde_json::from_str(&line), &examiner, &attempt) {
            (Ok(Request::Start { brief, checker }), ..) => {
                let checker = checker.and_then(|it| Checker::compile(it.files(), &it.main).ok());
                examiner = Some(Examiner::new(*brief, checker));
                serde_json::to_string(&())
            }
            (Ok(Request::Compile { program, forbidden, exempt, is_quiet }), Some(examiner), _) => {
                let compile = if is_quiet { Work::compile_quietly } else { Work::compile };
                let work = compile(program.files(), &program.main, Ban { names: forbidden, exempt });
                serde_json::to_string(&attempt.insert(examiner.attempt(work)).work.compiled())
            }
            (Ok(Request::Judge(test)), _, Some(attempt)) => serde_json::to_string(attempt.outcome(test)),
            (Ok(Request::Inquire), _, Some(attempt)) => serde_json::to_string(&inquiry::inquire(attempt)),
            _ => break,
        };
        if !answer.is_ok_and(|answer| writeln!(io::stdout(), "{answer}").is_ok()) {
            break;
        }
    }
    Exit::BadInput
}

impl Program {
    fn new(files: &Files, main: &Path) -> Self {
        let files = files.iter().map(|(path, bytes)| (path.clone(), BASE64_STANDARD.encode(bytes)));
        Self { files: files.collect(), main: main.to_owned() }
    }

    fn files(&self) -> Files {
        let decoded = |text| BASE64_STANDARD.decode(text).unwrap_or_default().into();
        self.files.iter().map(|(path, text)| (path.clone(), decoded(text))).collect()
    }
}
