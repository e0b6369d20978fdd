//! The jump into native code, and the functions that it calls. All of this engine's unsafe code is here.
//!
//! It rests on what the interpreter's does (see `interpreter/cursor.rs`), and on `translate` doing to memory only what
//! the dispatch loop would. While native code runs, the [`State`] has the true lengths of the heap, the trail and the
//! stack of choice points. Each function here first gives the runtime those that it needs.
#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::ptr::null_mut;

use super::assembler::{CHOICE, FRAME, FUEL, HEAP, HEAP_TOP, REGISTER_COUNT, Register, for_native_code};
use super::executable::Executable;
use super::state::{FAILED, State, TRAPPED};
use crate::builtin::{ForEachPrimitive, Primitive};
use crate::bytecode::{Bytecode, Instruction, Operands};
use crate::interpreter;
use crate::runtime::choices::Choice;
use crate::runtime::compare::{Purpose, compare_flat};
use crate::runtime::settings::Engine;
use crate::runtime::trap::{Outcome, Trap};
use crate::runtime::{Position, Runtime};
use crate::value::{Heap, Value};
use crate::world::Streams;

const WORD: usize = size_of::<Value>();
/// Native code that takes fewer steps than this before it exits again was not worth entering. Each time that happens,
/// the interpreter's next turn is twice as long, up to [`LONGEST_TURN`].
const WORTH_ENTERING: i64 = 16;
const LONGEST_TURN: i64 = 1024;

for_native_code!(type Gate = fn(*const State));

struct Run<'run> {
    runtime: &'run mut Runtime,
    streams: &'run mut dyn Streams,
    code: &'run Bytecode,
    executable: &'run Executable,
    position: Position,
    trap: Option<Trap>,
    /// The length of the interpreter's next turn, in steps.
    turn: i64,
    fuel_at_entry: i64,
}

/// Does what [`interpreter::run`] does. `executable` must have been made from the runtime's program.
pub fn run(
    executable: &Executable,
    runtime: &mut Runtime,
    position: Position,
    streams: &mut dyn Streams,
) -> Trap {
    let program = runtime.program.clone();
    let mut run = Run {
        runtime,
        streams,
        code: program.code(),
        executable,
        position,
        trap: None,
        turn: 1,
        fuel_at_entry: 0,
    };
    let state = State {
        table: executable.table.as_ptr(),
        stack: null_mut(),
        last_frame: null_mut(),
        heap_end: 0,
        floor: 0,
        last_choice: null_mut(),
        trail: null_mut(),
        trail_top: null_mut(),
        trail_end: null_mut(),
        failed_frame: null_mut(),
        failed_address: 0,
        globals: null_mut(),
        operands: [Value::ZERO; Primitive::MAX_OPERANDS],
        young: 0,
        oldest_choice: null_mut(),
        exit: 0,
        run: (&raw mut run).cast(),
        registers: [0; REGISTER_COUNT],
    };
    dynasmrt::cache_control::prepare_for_execution(&executable.memory);
    // SAFETY: the code starts with a gate of this type, which copies the state and calls `start`.
    unsafe { std::mem::transmute::<*const u8, Gate>(executable.memory.as_ptr())(&state) };
    run.runtime.position = Some(run.position);
    run.trap.expect("the gate returns only at a trap")
}

for_native_code! {
    /// Gives the native code at which to go on, with the state made ready for it, or 0 at a trap.
    pub fn start(state: &mut State) -> usize {
        state.run().enter_or_interpret(state)
    }
}

for_native_code! {
    /// The same, after native code has taken an exit.
    pub fn resume(state: &mut State) -> usize {
        let run = state.run();
        run.take_over(state);
        if run.trap.is_some() {
            return 0;
        }
        if run.fuel_at_entry - run.runtime.meter.fuel >= WORTH_ENTERING {
            run.turn = 1;
        }
        if run.interpret() { run.enter_or_interpret(state) } else { 0 }
    }
}

/// The function by which native code has a built-in operation carried out.
pub struct CarryOut;

impl ForEachPrimitive for CarryOut {
    type Output = *const ();

    fn for_number<const NUMBER: usize>() -> *const () {
        carry_out::<NUMBER> as *const ()
    }
}

for_native_code! {
    pub fn carry_out<const NUMBER: usize>(state: &mut State) -> Value {
        let (run, assigns) = (state.run(), const { Primitive::ALL[NUMBER].assigns() });
        let runtime = &mut *run.runtime;
        state.give_heap(runtime);
        if assigns {
            state.give_trail(runtime);
        }
        let outcome = runtime.numbered_primitive::<NUMBER>(&state.operands, run.streams);
        match const { Primitive::ALL[NUMBER].may_allocate() } {
            true => state.take_heap(runtime),
            false => state.set(FUEL, runtime.meter.fuel as u64),
        }
        if assigns {
            state.take_trail(runtime);
        }
        run.result(outcome)
    }
}

for_native_code! {
    pub fn are_equal(state: &mut State) -> Value {
        state.compare(Purpose::Equality, Ordering::Equal)
    }
}

for_native_code! {
    pub fn is_less(state: &mut State) -> Value {
        state.compare(Purpose::Order, Ordering::Less)
    }
}

for_native_code! {
    /// Notes that the operand, an old box, is about to hold something young.
    pub fn note_change(state: &mut State) -> Value {
        let run = state.run();
        let has_room = run.runtime.note_change(state.operands[0].address());
        run.result(if has_room { Ok(Value::UNIT) } else { Err(Trap::Room(0)) })
    }
}

for_native_code! {
    /// The operands are a watch's number, the start and the count of its own operands, and its address.
    pub fn watch(state: &mut State) -> Value {
        let (run, [number, start, count, address]) = (state.run(), state.operands.map(|it| it.0 as u32));
        let (runtime, code) = (&mut *run.runtime, run.code);
        state.give_heap(runtime);
        state.give_choices(runtime);
        let at = Position { frame: state.frame_at(state.get(FRAME) as usize), address };
        let result = runtime.watch(&code.data.watches[number as usize], code.slots(Operands { start, count }), at);
        state.floor = WORD * runtime.floor;
        result
    }
}

impl Run<'_> {
    #[inline(always)]
    fn result(&mut self, outcome: Outcome) -> Value {
        match outcome {
            Ok(value) => value,
            Err(Trap::Fail) => FAILED,
            Err(trap) => {
                std::hint::cold_path();
                self.trap = Some(trap);
                TRAPPED
            }
        }
    }

    fn enter_or_interpret(&mut self, state: &mut State) -> usize {
        while !self.can_enter() {
            if !self.interpret() {
                return 0;
            }
        }
        self.hand_over(state);
        self.executable.table[self.position.address as usize]
    }

    /// Gives the interpreter a turn. False if it has met a trap.
    fn interpret(&mut self) -> bool {
        let mut left = self.turn;
        // A test of the compiler wants all that can run natively to do so.
        if self.runtime.settings.engine != Engine::EagerNative {
            self.turn = LONGEST_TURN.min(2 * left);
        }
        while left > 0 {
            match interpreter::advance(self.runtime, self.code, &mut self.position, Some(left), self.streams)
            {
                Ok(taken) => left -= taken.max(1),
                Err(trap) => {
                    self.trap = Some(trap);
                    return false;
                }
            }
        }
        true
    }

    fn can_enter(&self) -> bool {
        let Position { frame, address } = self.position;
        let (expected, value) =
            (&self.executable.expected[address as usize], |slot| self.runtime.stack[(frame + slot) as usize]);
        self.executable.table[address as usize] != 0
            && expected.small.slots().all(|slot| value(slot).is_small())
            && expected.has_successor.slots().all(|slot| value(slot).signed().checked_add(2).is_some())
    }

    fn hand_over(&mut self, state: &mut State) {
        let (runtime, Position { frame, address }) = (&mut *self.runtime, self.position);
        for (register, slot) in self.executable.expected[address as usize].all() {
            state.set(register, runtime.stack[(frame + slot) as usize].0);
        }
        let last_frame = runtime.stack.len() - self.code.room_for_frame();
        assert!(!runtime.choices.is_empty() && frame as usize <= last_frame);
        state.stack = runtime.stack.as_mut_ptr();
        state.last_frame = state.stack.wrapping_add(last_frame);
        state.set(FRAME, state.stack.wrapping_add(frame as usize).expose_provenance() as u64);
        state.oldest_choice = runtime.choices.as_mut_ptr();
        state.last_choice = state
            .oldest_choice
            .wrapping_add(runtime.thresholds.choices.clamp(1, runtime.choices.capacity()) - 1);
        state.set(
            CHOICE,
            state.oldest_choice.wrapping_add(runtime.choices.len() - 1).expose_provenance() as u64,
        );
        state.globals = runtime.globals.as_mut_ptr();
        state.heap_end = WORD * runtime.thresholds.heap.min(runtime.heap.words.capacity());
        state.failed_frame = null_mut();
        state.take_heap(runtime);
        state.take_trail(runtime);
        self.fuel_at_entry = runtime.meter.fuel;
    }

    /// Makes the runtime what it would be if the interpreter had got to the exit's instruction.
    fn take_over(&mut self, state: &State) {
        let (runtime, exit) = (&mut *self.runtime, &self.executable.exits[state.exit]);
        state.give_heap(runtime);
        state.give_trail(runtime);
        state.give_choices(runtime);
        self.position = Position { frame: state.frame_at(state.get(FRAME) as usize), address: exit.address };
        let slots = &mut runtime.stack[self.position.frame as usize..];
        for (register, slot) in exit.held.among(exit.held.unsaved) {
            slots[slot as usize] = Value(state.get(register));
        }
        for load in &self.code.instructions[exit.first_load as usize..exit.address as usize] {
            if let Instruction::Load { to, value } = *load {
                slots[to as usize] = value.value();
            }
        }
    }
}

impl State {
    #[inline(always)]
    fn run<'run>(&self) -> &'run mut Run<'run> {
        // SAFETY: the run outlives the gate, and each function that native code calls asks for it once.
        unsafe { &mut *self.run.cast() }
    }

    #[inline(always)]
    fn get(&self, register: Register) -> u64 {
        self.registers[usize::from(register.0)]
    }

    #[inline(always)]
    fn set(&mut self, register: Register, word: u64) {
        self.registers[usize::from(register.0)] = word;
    }

    /// Whether the two operands are in this order. The usual comparison calls nothing, and so saves no register.
    #[inline(always)]
    fn compare(&mut self, purpose: Purpose, wanted: Ordering) -> Value {
        let (heap, fuel) = (&mut self.run().runtime.heap, self.get(FUEL) as i64);
        self.give_top(heap);
        match compare_flat(heap, self.operands[0], self.operands[1]) {
            Some((order, steps)) if steps == 0 || steps as i64 <= fuel => {
                self.set(FUEL, (fuel - steps as i64) as u64);
                Value::boolean(order == wanted)
            }
            _ => self.compare_slowly(purpose, wanted),
        }
    }

    #[inline(never)]
    fn compare_slowly(&mut self, purpose: Purpose, wanted: Ordering) -> Value {
        let run = self.run();
        self.give_heap(run.runtime);
        let order = run.runtime.compare(self.operands[0], self.operands[1], purpose);
        self.set(FUEL, run.runtime.meter.fuel as u64);
        run.result(order.map(|order| Value::boolean(order == wanted)))
    }

    #[inline(always)]
    fn give_top(&self, heap: &mut Heap) {
        // SAFETY: native code stays within `heap_end`, and has written all below the top.
        unsafe { heap.words.set_len(self.get(HEAP_TOP) as usize / WORD) };
    }

    /// The fuel goes with the heap, since all that works on the one takes steps.
    #[inline(always)]
    fn give_heap(&self, runtime: &mut Runtime) {
        self.give_top(&mut runtime.heap);
        (runtime.floor, runtime.meter.fuel) = (self.floor / WORD, self.get(FUEL) as i64);
    }

    #[inline(always)]
    fn take_heap(&mut self, runtime: &mut Runtime) {
        self.set(HEAP, runtime.heap.words.as_mut_ptr().expose_provenance() as u64);
        self.set(HEAP_TOP, (WORD * runtime.heap.top()) as u64);
        self.set(FUEL, runtime.meter.fuel as u64);
        (self.floor, self.young) = (WORD * runtime.floor, WORD * runtime.generations.young);
    }

    /// Where a thread last failed goes with the choice points.
    #[inline(always)]
    fn give_choices(&self, runtime: &mut Runtime) {
        let count = (self.get(CHOICE) as usize - self.oldest_choice.addr()) / size_of::<Choice>() + 1;
        // SAFETY: native code stays within `last_choice`, and has written all up to the newest.
        unsafe { runtime.choices.set_len(count) };
        if !self.failed_frame.is_null() {
            runtime.last_failure = Position {
                frame: self.frame_at(self.failed_frame.addr()),
                address: self.failed_address as u32,
            };
        }
    }

    #[inline(always)]
    fn frame_at(&self, address: usize) -> u32 {
        ((address - self.stack.addr()) / WORD) as u32
    }

    #[inline(always)]
    fn give_trail(&self, runtime: &mut Runtime) {
        // SAFETY: both point into the one vector, and native code has written all below the top.
        unsafe { runtime.trail.set_len(self.trail_top.offset_from_unsigned(self.trail)) };
    }

    #[inline(always)]
    fn take_trail(&mut self, runtime: &mut Runtime) {
        self.trail = runtime.trail.as_mut_ptr();
        self.trail_top = self.trail.wrapping_add(runtime.trail.len());
        self.trail_end = self.trail.wrapping_add(runtime.thresholds.trail.min(runtime.trail.capacity()));
    }
}
