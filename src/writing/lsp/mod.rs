//! `astarte lsp`: a language server.
//!
//! Only this folder knows the protocol, or that editors count columns in UTF-16. It calls the compiler's
//! `check` and `analysis`, with the open buffers in place of their files (`workspace`).
//!
//! The editors' own parts are elsewhere. `src/vscode` is the extension for VS Code, which colours marked lines
//! by injecting a grammar into those of Markdown and HTML, and runs astarte as a task, with no shell.

mod addresses;
mod completion;
mod diagnostics;
mod lines;
mod navigation;
mod rename;
mod server;
mod tokens;
mod transport;
mod uses;
mod watching;
mod workspace;

use std::io;
use std::sync::mpsc::Receiver;

use lsp_server::Message;

use crate::system::terminal::{self, Exit};
use server::Server;

const EXAMPLES: &str = "\
An editor starts this, and talks to it on standard input and output.

Examples:
  vim.lsp.start_client({ cmd = { 'astarte', 'lsp' } })    in Neovim";

/// Serve an editor: errors while typing, types on hover, completion and more
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Some editors always pass this, and there is no other way to talk
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: Args) -> Exit {
    serve(&transport::messages()).unwrap_or_else(|error| terminal::output_failed(&error))
}

fn serve(messages: &Receiver<Message>) -> io::Result<Exit> {
    let mut server = Server::default();
    let send = |message: Message| message.write(&mut io::stdout().lock());
    loop {
        // Checking waits for a lull, so that a burst of keystrokes costs one check.
        let message = match messages.try_recv() {
            Ok(message) => Some(message),
            Err(_) => {
                server.news().into_iter().try_for_each(send)?;
                messages.recv().ok()
            }
        };
        match message {
            Some(Message::Request(request)) => send(server.answer(request).into())?,
            Some(Message::Notification(notice)) if notice.method != "exit" => server.note(notice),
            Some(Message::Response(_)) => server.note_reply(),
            _ => return Ok(if server.is_shut_down() { Exit::Fine } else { Exit::Failed }),
        }
    }
}
