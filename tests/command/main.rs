//! The commands, as a person at a shell meets them.

mod drafts;
mod examples;
#[cfg(unix)]
mod interrupt;
#[cfg(target_os = "linux")]
mod memory;
mod mishaps;
mod nqueens;
mod run;
#[path = "../support/scratch.rs"]
mod scratch;
mod tangle;
