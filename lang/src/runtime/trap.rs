//! Why an engine stops.

use std::io;

use super::settings::Limit;
use crate::bytecode::Operands;
use crate::value::Value;

pub type Outcome<T = Value> = Result<T, Trap>;

#[derive(Debug)]
pub enum Trap {
    /// A built-in operation fails. The engine backtracks, so this one never leaves it.
    Fail,
    /// The instruction needs this many words of heap, or room on a stack. It is then run again.
    Room(usize),
    OutOfFuel,
    NeedsInput,
    /// A thread has reached the end of an entry.
    Halted,
    /// Every thread of an entry has failed.
    Exhausted,
    /// One of the faults that the compiler arranged, about the values in these slots.
    Complaint {
        complaint: u32,
        about: Operands,
    },
    /// A top-level value is needed before it is made.
    Unmade {
        global: u32,
    },
    Fault(Box<Fault>),
    Limit(Limit),
    /// The system gives no more memory, though the limit would allow it.
    MemoryRefused,
    Output(io::Error),
}

/// A bug that a built-in operation found.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    pub note: Option<String>,
    pub help: Option<&'static str>,
}

#[cold]
pub fn fault<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Trap::Fault(Box::new(Fault { message: message.into(), note: None, help: None })))
}

#[cold]
pub fn fault_with_help<T>(message: impl Into<String>, help: &'static str) -> Outcome<T> {
    Err(Trap::Fault(Box::new(Fault { message: message.into(), note: None, help: Some(help) })))
}
