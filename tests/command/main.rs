//! The commands, as a person at a shell meets them.

mod examples;
#[cfg(unix)]
mod interrupt;
mod mishaps;
mod nqueens;
mod run;
#[path = "../support/scratch.rs"]
mod scratch;
mod tangle;
