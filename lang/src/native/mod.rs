//! The engine that compiles hot code for the processor, with Cranelift.
//!
//! Its unit is a *region*: the instructions that one address leads to by jumps, up to the next call, return
//! or failure. Each region is a function that ends with a tail call of the next, found in a table by its
//! address. So frames stay on the machine's own stack, where a call can return twice.
//!
//! Native code keeps the frame up to date after every instruction, and takes only the quick way through
//! each. For anything else (a big number, no room, no fuel, a fault) it stops before the instruction, and
//! the interpreter takes over. That is why both engines give the same steps, limits and messages.
//!
//! A new instruction therefore needs an arm in `translate/instructions.rs`, which may stop whenever it likes, but
//! must never go on where the interpreter's loop would stop.
//!
//! The interpreter has no counters to find hot code with. It is given its fuel in short turns, and the steps of
//! each turn count toward compiling the address at which that turn began.

mod executable;
mod state;
mod translate;

use std::sync::{Mutex, PoisonError};

use crate::bytecode::{Address, Bytecode, Instruction};
use crate::interpreter;
use crate::runtime::settings::Engine;
use crate::runtime::trap::{Outcome, Trap};
use crate::runtime::{Position, Runtime};
use crate::world::Streams;
use executable::Executable;
use state::Exit;

/// How long the interpreter runs before it looks for native code again, in steps.
const TURN: i64 = 256;
/// A run is interpreted for this many steps before anything is counted, so that a short one pays nothing.
const WARM_UP: u64 = 1_000_000 * SLOWNESS;
/// A region is compiled when this many steps have been interpreted for want of it.
const HOT: u64 = 20_000;
/// For each instruction that is compiled, this many steps are interpreted before the next region is. So
/// however large a program is, compiling it never takes much longer than interpreting it has.
const STEPS_PER_INSTRUCTION: u64 = 4000 * SLOWNESS;
/// A debug build slows Cranelift down this many times as much as the interpreter.
const SLOWNESS: u64 = if cfg!(debug_assertions) { 10 } else { 1 };
/// Native code is slower than the interpreter to leave for the slow path. So a turn that goes there more
/// often than this ends, and counts for nothing.
const MOST_SLOW_PER_TURN: usize = 64;

/// What one run has compiled. The lock is never contended: it only keeps a machine `Sync`.
#[derive(Default)]
pub struct Native(Mutex<Stage>);

#[derive(Default)]
enum Stage {
    #[default]
    Cold,
    Compiling(Box<Compiler>),
    /// The processor is not supported, or the system refuses executable memory.
    Unavailable,
}

struct Compiler {
    executable: Executable,
    /// For each address, the steps that the interpreter has taken from there.
    heat: Vec<u64>,
    /// The steps still to be interpreted for what has been compiled.
    debt: u64,
    is_eager: bool,
}

/// A copy of a machine compiles for itself.
impl Clone for Native {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Native {
    /// Does what [`interpreter::run`] does.
    pub fn run(&mut self, runtime: &mut Runtime, mut position: Position, streams: &mut dyn Streams) -> Trap {
        let (program, stage) =
            (runtime.program.clone(), self.0.get_mut().unwrap_or_else(PoisonError::into_inner));
        let (code, is_eager) = (program.code(), runtime.settings.engine == Engine::EagerNative);
        let trap = loop {
            let outcome = match stage {
                Stage::Cold if is_eager || runtime.meter.steps() >= WARM_UP => {
                    *stage = Compiler::new(code, is_eager).map_or(Stage::Unavailable, Stage::Compiling);
                    Ok(())
                }
                Stage::Cold => {
                    interpreter::advance(runtime, code, &mut position, Some(WARM_UP as i64), streams)
                        .map(drop)
                }
                Stage::Compiling(compiler) if compiler.executable.has_failed() => {
                    *stage = Stage::Unavailable;
                    Ok(())
                }
                Stage::Compiling(compiler) => compiler.advance(runtime, code, &mut position, streams),
                Stage::Unavailable => return interpreter::run(runtime, position, streams),
            };
            if let Err(trap) = outcome {
                break trap;
            }
        };
        runtime.position = Some(position);
        trap
    }

    /// How many regions have been compiled.
    pub fn region_count(&self) -> usize {
        match &*self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            Stage::Compiling(compiler) => compiler.executable.region_count(),
            _ => 0,
        }
    }
}

impl Compiler {
    fn new(code: &Bytecode, is_eager: bool) -> Option<Box<Self>> {
        let heat = vec![0; code.instructions.len()];
        Some(Box::new(Self { executable: Executable::new(code, is_eager)?, heat, debt: 0, is_eager }))
    }

    /// Runs native code from `position` if there is any, and then lets the interpreter do what stopped it.
    #[inline]
    fn advance(
        &mut self,
        runtime: &mut Runtime,
        code: &Bytecode,
        position: &mut Position,
        streams: &mut dyn Streams,
    ) -> Outcome<()> {
        match self.executable.run(runtime, code, position) {
            Exit::Slow => interpreter::finish(runtime, code, position, streams),
            Exit::Interpret => self.interpret(runtime, code, position, streams).map(drop),
            Exit::Uncompiled(result) => {
                let wanted = position.address;
                self.compile_if_hot(code, wanted);
                if let Instruction::Receive { to } = code.instructions[wanted as usize] {
                    runtime.stack[(position.frame + to) as usize] = result;
                    *position = position.following();
                } else if self.executable.has(wanted) {
                    return Ok(());
                }
                let taken = self.interpret(runtime, code, position, streams)?;
                self.heat[wanted as usize] += taken;
                self.debt = self.debt.saturating_sub(taken);
                Ok(())
            }
        }
    }

    /// Gives the interpreter a turn, and says how many of its steps native code would have been quicker at.
    fn interpret(
        &self,
        runtime: &mut Runtime,
        code: &Bytecode,
        position: &mut Position,
        streams: &mut dyn Streams,
    ) -> Outcome<u64> {
        let (turn, stops) = if self.is_eager { (1, 1) } else { (TURN, MOST_SLOW_PER_TURN) };
        let mut taken = 0;
        for _ in 0..stops {
            taken += interpreter::advance(runtime, code, position, Some(turn - taken), streams)?;
            if taken >= turn {
                return Ok(turn as u64);
            }
        }
        Ok(0)
    }

    #[inline]
    fn compile_if_hot(&mut self, code: &Bytecode, address: Address) {
        if self.is_eager || self.debt == 0 && self.heat[address as usize] >= HOT {
            self.debt = self.executable.compile(code, address) as u64 * STEPS_PER_INSTRUCTION;
        }
    }
}
