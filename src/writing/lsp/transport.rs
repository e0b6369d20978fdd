//! Reads the editor's messages. Unlike `lsp_server`'s reader, this goes on after one that is
//! malformed, and does not make room for whatever length a header claims.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use lsp_server::Message;

use crate::system::terminal;

/// Enough for the largest document, with every character escaped.
const MAX_MESSAGE_BYTES: u64 = 128 << 20;
const MAX_HEADER_BYTES: u64 = 1024;

pub fn messages() -> Receiver<Message> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        while let Some(message) = read(&mut io::stdin().lock()) {
            match message.map(|message| sender.send(message)) {
                Ok(Ok(())) => {}
                Ok(Err(_)) => return,
                Err(why) => {
                    terminal::report_error(format!("a message from the editor was passed over: {why}"))
                }
            }
        }
    });
    receiver
}

/// `None` at the end of the input.
fn read(input: &mut impl BufRead) -> Option<Result<Message, String>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // If the last message gave too short a length, the rest of its body stands before this header, on the
        // same line.
        match line.rsplit_once("content-length:") {
            Some((_, value)) => length = value.trim().parse::<u64>().ok(),
            None if line.trim().is_empty() => break,
            None => {}
        }
    }
    let Some(length) = length else { return Some(Err("it has no `Content-Length`".to_owned())) };
    let mut body = input.take(length);
    if length > MAX_MESSAGE_BYTES {
        io::copy(&mut body, &mut io::sink()).ok()?;
        return Some(Err(format!("it is larger than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20)));
    }
    let mut json = Vec::new();
    body.read_to_end(&mut json).ok()?;
    Some(serde_json::from_slice(&json).map_err(|error| error.to_string()))
}
