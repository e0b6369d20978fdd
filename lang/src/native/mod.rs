//! The engine that compiles a program for the processor.
//!
//! It translates all of the bytecode in one pass, straight to machine code. That takes about a microsecond for each
//! instruction, so nothing has to guess which code is hot. A compiler such as Cranelift takes fifty times as long,
//! which a run of a tenth of a second never wins back.
//!
//! Native code takes only the quick way through each instruction. For anything else (a big number, no room, no fuel,
//! a fault) it *exits* before the instruction, and the interpreter takes a turn. Built-in operations and comparisons
//! of structures are the runtime's own functions, which it calls. That is why both engines give the same steps,
//! limits and messages. A new instruction needs an arm in `translate/instructions.rs`, which may exit whenever it
//! likes, but must never go on where the interpreter's loop would stop.
//!
//! Frames stay on the machine's own stack, where a call can return twice, but slots live in registers between calls
//! and forks. For each exit and each instruction, the translator leaves a record of which are where, as a [`held::Held`].
//! With those, `run.rs` can hand a thread from either engine to the other at any instruction.

mod assembler;
mod executable;
mod held;
mod run;
mod state;
mod translate;

use std::sync::{Arc, OnceLock};

use crate::interpreter;
use crate::runtime::settings::Engine;
use crate::runtime::trap::Trap;
use crate::runtime::{Position, Runtime};
use crate::world::Streams;
use executable::Executable;

/// A run is interpreted for this many steps for each instruction of its program, and then compiled. That spares a
/// long program whose lines each run once. For any other, compiling costs little beside the phases before it.
const STEPS_PER_INSTRUCTION: u64 = 30;

/// A program's native code, which copies of a machine share. It is None if the processor is not supported, or the
/// system refuses executable memory.
#[derive(Clone, Default)]
pub struct Native(Arc<OnceLock<Option<Executable>>>);

impl Native {
    /// Does what [`interpreter::run`] does.
    pub fn run(&self, runtime: &mut Runtime, mut position: Position, streams: &mut dyn Streams) -> Trap {
        let program = runtime.program.clone();
        let code = program.code();
        let warm_up = match runtime.settings.engine {
            Engine::EagerNative => 0,
            _ => code.instructions.len() as u64 * STEPS_PER_INSTRUCTION,
        };
        while self.0.get().is_none() && runtime.meter.steps() < warm_up {
            let left = (warm_up - runtime.meter.steps()) as i64;
            if let Err(trap) = interpreter::advance(runtime, code, &mut position, Some(left), streams) {
                runtime.position = Some(position);
                return trap;
            }
        }
        match self.0.get_or_init(|| Executable::new(code)) {
            Some(executable) => run::run(executable, runtime, position, streams),
            None => interpreter::run(runtime, position, streams),
        }
    }

    pub fn is_compiled(&self) -> bool {
        matches!(self.0.get(), Some(Some(_)))
    }
}
