//! The engine that interprets bytecode: a fast dispatch loop, and a slow path for the rest.

mod cursor;
mod dispatch;
mod forks;
mod slow;

use crate::bytecode::Bytecode;
use crate::runtime::trap::{Outcome, Trap};
use crate::runtime::{Position, Runtime};
use crate::world::Streams;
use cursor::Stop;

/// Runs from `position` until an instruction traps, and leaves the runtime's position at that instruction.
pub fn run(runtime: &mut Runtime, mut position: Position, streams: &mut dyn Streams) -> Trap {
    let program = runtime.program.clone();
    let trap = loop {
        if let Err(trap) = advance(runtime, program.code(), &mut position, None, streams) {
            break trap;
        }
    };
    runtime.position = Some(position);
    trap
}

/// [`run`], which also tells the runtime's profile where the thread is whenever a sample is due. Only the
/// interpreter can, since native code does not say which built-in operation has taken its steps.
pub fn run_with_profile(runtime: &mut Runtime, mut position: Position, streams: &mut dyn Streams) -> Trap {
    let program = runtime.program.clone();
    let trap = loop {
        let most_steps = Some(runtime.steps_before_sample());
        let stop = dispatch_for(most_steps, runtime, program.code(), &mut position);
        let at = position;
        if let Err(trap) = deal_with(stop, runtime, program.code(), &mut position, streams) {
            break trap;
        }
        if runtime.steps_before_sample() <= 0 {
            runtime.sample(at);
        }
    };
    runtime.position = Some(position);
    trap
}

/// Runs the dispatch loop once, and then the instruction at which it stops. With `most_steps`, the loop
/// stops after about that many. Says how many it took, without that last instruction's.
#[inline(always)]
pub fn advance(
    runtime: &mut Runtime,
    code: &Bytecode,
    position: &mut Position,
    most_steps: Option<i64>,
    streams: &mut dyn Streams,
) -> Outcome<i64> {
    let fuel = runtime.meter.fuel;
    let stop = dispatch_for(most_steps, runtime, code, position);
    let taken = fuel - runtime.meter.fuel;
    deal_with(stop, runtime, code, position, streams).map(|()| taken)
}

#[inline(always)]
fn dispatch_for(
    most_steps: Option<i64>,
    runtime: &mut Runtime,
    code: &Bytecode,
    position: &mut Position,
) -> Stop {
    let (mut stop, withheld) = (Stop::Slow, most_steps.map_or(0, |most| (runtime.meter.fuel - most).max(0)));
    runtime.meter.fuel -= withheld;
    *position = dispatch::dispatch(runtime, code, *position, &mut stop);
    runtime.meter.fuel += withheld;
    stop
}

#[inline(always)]
fn deal_with(
    stop: Stop,
    runtime: &mut Runtime,
    code: &Bytecode,
    position: &mut Position,
    streams: &mut dyn Streams,
) -> Outcome<()> {
    match stop {
        Stop::Slow => finish(runtime, code, position, streams),
        Stop::Room(words) => Err(Trap::Room(words as usize)),
        Stop::OutOfFuel if runtime.meter.fuel > 0 => Ok(()),
        Stop::OutOfFuel => Err(Trap::OutOfFuel),
    }
}

/// Carries out one instruction that the dispatch loop cannot.
#[inline]
pub fn finish(
    runtime: &mut Runtime,
    code: &Bytecode,
    position: &mut Position,
    streams: &mut dyn Streams,
) -> Outcome<()> {
    position.address = match slow::carry_out(runtime, code, *position, streams) {
        Err(Trap::Fail) => {
            runtime.last_failure = *position;
            Bytecode::BACKTRACK
        }
        outcome => outcome?,
    };
    Ok(())
}
