//! What helps with writing a program: the prompt, the language server, `new`, `--watch` and help.

mod client;
mod disk;
mod extension;
mod prompt;
mod rename;
#[path = "../support/scratch.rs"]
mod scratch;
mod server;
mod starting;
mod support;
#[cfg(unix)]
mod terminal;
mod watch;
