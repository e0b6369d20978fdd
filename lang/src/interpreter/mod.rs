//! The engine that interprets bytecode: a fast dispatch loop, and a slow path for the rest.

mod cursor;
mod dispatch;
mod forks;
mod slow;

use crate::bytecode::Bytecode;
use crate::runtime::trap::Trap;
use crate::runtime::{Position, Runtime};
use crate::world::Streams;
use cursor::Stop;

/// Runs from `position` until an instruction traps, and leaves the runtime's position at that instruction.
pub fn run(runtime: &mut Runtime, mut position: Position, streams: &mut dyn Streams) -> Trap {
    let program = runtime.program.clone();
    let mut stop = Stop::Slow;
    let trap = loop {
        position = dispatch::dispatch(runtime, program.code(), position, &mut stop);
        position.address = match stop {
            Stop::Room(words) => break Trap::Room(words as usize),
            Stop::OutOfFuel => break Trap::OutOfFuel,
            Stop::Slow => match slow::carry_out(runtime, program.code(), position, streams) {
                Ok(next) => next,
                Err(Trap::Fail) => {
                    runtime.last_failure = position;
                    Bytecode::BACKTRACK
                }
                Err(trap) => break trap,
            },
        };
    };
    runtime.position = Some(position);
    trap
}
