//! The commands with which a person writes, runs and understands a program.

pub mod check;
pub mod completions;
mod limits;
pub mod lsp;
pub mod new;
pub mod repl;
pub mod run;
pub mod tangle;
pub mod test;
pub mod tree;
mod watch;
