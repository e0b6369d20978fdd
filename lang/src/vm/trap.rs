//! Why the dispatch loop stops.

use std::io;

use super::Limit;
use crate::value::Value;

pub type Outcome<T = Value> = Result<T, Trap>;

#[derive(Debug)]
pub enum Trap {
    /// A built-in operation fails. This one never leaves the loop.
    Fail,
    /// The instruction needs this many words of heap, or room on a stack. It is then run again.
    Room(usize),
    OutOfFuel,
    NeedsInput,
    Halted,
    Exhausted,
    /// The instruction is a `Fault` or a `LoadGlobal`, which says what is wrong.
    Complaint,
    Fault(Box<Fault>),
    Limit(Limit),
    Output(io::Error),
}

/// A bug that a built-in operation found.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    pub help: Option<&'static str>,
}

#[cold]
pub fn fault<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Trap::Fault(Box::new(Fault { message: message.into(), help: None })))
}

#[cold]
pub fn fault_with_help<T>(message: impl Into<String>, help: &'static str) -> Outcome<T> {
    Err(Trap::Fault(Box::new(Fault { message: message.into(), help: Some(help) })))
}
