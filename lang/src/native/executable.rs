//! A program's native code, in memory that can be run. That is written first, and then made executable and no longer
//! writable.

use dynasmrt::cache_control::synchronize_icache;
use dynasmrt::mmap::{ExecutableBuffer, MutableBuffer};

use super::held::Held;
use super::translate::{self, Exit, Translation};
use crate::bytecode::Bytecode;

pub struct Executable {
    /// It starts with the gate, through which Rust calls it.
    pub memory: ExecutableBuffer,
    /// Where the code for each instruction starts, or 0 if there is none. Then come the same for each function, by
    /// its number, and for the cases of each `Switch`.
    pub table: Vec<usize>,
    /// What the code for each instruction expects.
    pub expected: Vec<Held>,
    pub exits: Vec<Exit>,
}

impl Executable {
    /// None if this machine cannot run native code.
    #[cold]
    pub fn new(code: &Bytecode) -> Option<Self> {
        let Translation { bytes, offsets, expected, exits } = translate::program(code)?;
        let mut memory = MutableBuffer::new(bytes.len()).ok()?;
        memory.set_len(bytes.len());
        memory.copy_from_slice(&bytes);
        let memory = memory.make_exec().ok()?;
        synchronize_icache(&memory);
        let table = offsets.iter().map(|offset| offset.map_or(0, |it| memory.as_ptr().addr() + it)).collect();
        Some(Self { memory, table, expected, exits })
    }
}
