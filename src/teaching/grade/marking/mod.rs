//! `astarte mark`: the pages of a folder of marks, served on this machine with fields to type in.
//!
//! Every address starts with a random key, which only the instructor's terminal and browser are given. That keeps out
//! the machine's other users, as `http` keeps out other sites.

mod desk;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;

use maud::{DOCTYPE, html};
use serde_json::json;
use tempfile::NamedTempFile;

use super::record::Record;
use crate::publishing::book::http::{self, Request, Response};
use crate::system::files::digest;
use crate::system::terminal::{self, Exit};
use desk::{Desk, locked};

const EXAMPLES: &str = "\
Examples:
  astarte grade week1 submissions.zip --out marks
  astarte mark week1 marks";

/// Open a graded class in a browser on this machine, to settle doubts and give points and comments
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder that holds exercise.toml
    exercise: PathBuf,
    /// The folder of marks that `grade --out` has written
    #[arg(value_name = "MARKS")]
    folder: PathBuf,
    /// The port to listen on [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: Args) -> Exit {
    terminal::finish(serve(&args))
}

fn serve(args: &Args) -> Result<Exit, String> {
    if !Record::is_in(&args.folder) {
        return Err(format!("{} holds no class; make one with `astarte grade --out`", args.folder.display()));
    }
    let (listener, home) = http::bind(args.port.unwrap_or(0))?;
    let desk = Desk::open(args)?;

    let mut key = [0; 16];
    getrandom::fill(&mut key).map_err(|error| format!("cannot make a secret address: {error}"))?;
    let key = &digest(&key)[..32];
    let address = format!("{home}{key}/summary.html");
    let _ = writeln!(io::stdout(), "The class is at {address} (Ctrl-C stops serving it)");
    let door = Mutex::new((!args.no_open && io::stdout().is_terminal()).then(|| open_privately(&address)));

    thread::scope(|scope| {
        scope.spawn(|| desk.watch());
        http::listen(&listener, |request| {
            let (Request::Get(path) | Request::Post(path, _)) = request;
            let (given, name) = path.trim_start_matches('/').split_once('/').unwrap_or_default();
            // Comparing digests takes a time that says nothing of the key.
            if digest(given.as_bytes()) != digest(key.as_bytes()) {
                return Response::refusal("403 Forbidden");
            }
            locked(&door).take();
            match request {
                Request::Get(_) => desk.page(name),
                Request::Post(_, json) => {
                    let answer = desk.change(json).unwrap_or_else(|why| json!({ "refusal": why }));
                    Response::found("application/json", answer.to_string().into())
                }
            }
        });
    });
    Ok(Exit::Fine)
}

/// Other users can read a browser's command line, so it is given a file that only this user can read.
fn open_privately(address: &str) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::with_suffix(".html")?;
    let page = html! { (DOCTYPE) meta http-equiv="refresh" content={ "0; url=" (address) }; };
    file.write_all(page.0.as_bytes())?;
    open::that_detached(file.path()).map(|()| file)
}
