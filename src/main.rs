//! The `astarte` command.

mod files;
mod tangle;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    Tangle(tangle::Args),
}

fn main() -> ExitCode {
    match Command::parse() {
        Command::Tangle(args) => tangle::run(args),
    }
}
