//! `astarte completions`: a script that teaches a shell the commands and flags.

use clap_complete::Shell;

use crate::system::terminal::{self, Exit};

const EXAMPLES: &str = "\
Examples:
  source <(astarte completions bash)
  astarte completions fish > ~/.config/fish/completions/astarte.fish";

/// Print a script that makes a shell complete commands and flags
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Exit {
    // Given standard output itself, the generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "astarte", &mut script);
    terminal::finish(terminal::print(&String::from_utf8_lossy(&script)))
}
