//! What helps with writing a program: the prompt, the language server, `new`, `--watch` and help.

mod client;
mod prompt;
mod server;
mod starting;
mod support;
#[cfg(unix)]
mod terminal;
mod watch;
