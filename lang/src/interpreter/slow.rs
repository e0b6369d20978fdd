//! The slow path: the instructions that the dispatch loop cannot finish, one at a time and in safe code.

use std::cmp::Ordering;

use crate::builtin::Primitive;
use crate::bytecode::{Address, Bytecode, Instruction, Slot};
use crate::runtime::choices::Choice;
use crate::runtime::compare::Purpose;
use crate::runtime::trap::{Outcome, Trap};
use crate::runtime::{Position, Runtime};
use crate::value::Value;
use crate::world::Streams;

/// Words for two Reals that are objects, and for what arithmetic reserves.
const ROOM_FOR_REALS: u64 = 7;

/// Carries out the instruction at `at`, and gives the address of the next.
#[inline(always)]
pub fn carry_out(
    runtime: &mut Runtime,
    code: &Bytecode,
    at: Position,
    streams: &mut dyn Streams,
) -> Outcome<Address> {
    use Instruction as I;
    use Primitive::*;
    let frame = &runtime.stack[at.frame as usize..];
    let get = |slot: Slot| frame[slot as usize];
    let integer = |constant: i32| Value(i64::from(constant) as u64);
    let jump_if = |condition, to| Ok(if condition { to } else { at.address + 1 });
    let unused = Value::ZERO;
    let one = |slot| [get(slot), unused, unused, unused];
    let pair = |left, right| [get(left), get(right), unused, unused];
    let (to, result) = match code.instructions[at.address as usize] {
        I::Primitive { primitive, to, operands } => {
            let slots = code.slots(operands);
            let operands = std::array::from_fn(|index| slots.get(index).map_or(unused, |&slot| get(slot)));
            (to, runtime.primitive(primitive, &operands, streams))
        }
        I::Index { to, collection, index } => {
            (to, runtime.primitive(Index, &pair(collection, index), streams))
        }
        I::AfterPrefix { to, list, prefix } => {
            (to, runtime.primitive(AfterPrefix, &pair(list, prefix), streams))
        }
        I::BitAnd { to, left, right } => (to, runtime.primitive(BitAnd, &pair(left, right), streams)),
        I::BitOr { to, left, right } => (to, runtime.primitive(BitOr, &pair(left, right), streams)),
        I::BitXor { to, left, right } => (to, runtime.primitive(BitXor, &pair(left, right), streams)),
        I::BitCount { to, from } => (to, runtime.primitive(BitCount, &one(from), streams)),
        I::ShiftLeft { to, left, right } => (to, runtime.primitive(ShiftLeft, &pair(left, right), streams)),
        I::ShiftRight { to, left, right } => (to, runtime.primitive(ShiftRight, &pair(left, right), streams)),
        I::MatrixMember { to, matrix, row, column } => {
            (to, runtime.primitive(MatrixMember, &[get(matrix), get(row), get(column), unused], streams))
        }
        I::Watch { watch, to, operands } => {
            (to, Ok(runtime.watch(&code.data.watches[watch as usize], code.slots(operands), at)))
        }

        I::Add { to, left, right } => (to, runtime.arithmetic(Add, get(left), get(right))),
        I::Subtract { to, left, right } => (to, runtime.arithmetic(Subtract, get(left), get(right))),
        I::Multiply { to, left, right } => (to, runtime.arithmetic(Multiply, get(left), get(right))),
        I::Divide { to, left, right } => {
            (to, runtime.arithmetic(Divide, get(left), get(right)).map(|it| bare(runtime, it)))
        }
        I::ToReal { to, from } => {
            (to, runtime.primitive(Real, &one(from), streams).map(|it| bare(runtime, it)))
        }
        I::RealAdd { to, left, right } => (to, on_bare_reals(runtime, Add, pair(left, right), streams)),
        I::RealSubtract { to, left, right } => {
            (to, on_bare_reals(runtime, Subtract, pair(left, right), streams))
        }
        I::RealMultiply { to, left, right } => {
            (to, on_bare_reals(runtime, Multiply, pair(left, right), streams))
        }
        I::RealDivide { to, left, right } => (to, on_bare_reals(runtime, Divide, pair(left, right), streams)),
        I::Sqrt { to, from } => (to, on_bare_reals(runtime, Sqrt, one(from), streams)),
        I::Floor { to, from } => (to, on_bare_reals(runtime, Floor, one(from), streams)),
        I::Div { to, left, right } => (to, runtime.arithmetic(Div, get(left), get(right))),
        I::Mod { to, left, right } => (to, runtime.arithmetic(Mod, get(left), get(right))),
        I::AddConstant { to, left, constant } => (to, runtime.arithmetic(Add, get(left), integer(constant))),
        I::MultiplyConstant { to, left, constant } => {
            (to, runtime.arithmetic(Multiply, get(left), integer(constant)))
        }
        I::Abs { to, from } => (to, runtime.arithmetic(Abs, get(from), unused)),
        I::Negate { to, from } => (to, runtime.arithmetic(Negate, get(from), unused)),

        I::JumpIfEqual { left, right, to } => return jump_if(runtime.are_equal(get(left), get(right))?, to),
        I::JumpUnlessEqual { left, right, to } => {
            return jump_if(!runtime.are_equal(get(left), get(right))?, to);
        }
        I::JumpIfLess { left, right, to } => return jump_if(runtime.is_less(get(left), get(right))?, to),
        I::JumpUnlessLess { left, right, to } => {
            return jump_if(!runtime.is_less(get(left), get(right))?, to);
        }
        I::JumpIfBelow { left, constant, to } => {
            return jump_if(runtime.is_less(get(left), integer(constant))?, to);
        }
        I::JumpUnlessBelow { left, constant, to } => {
            return jump_if(!runtime.is_less(get(left), integer(constant))?, to);
        }

        I::EachInRange { to, first, last, frame_size } => {
            let (first, last) = (get(first), get(last));
            fork_over_big_range(runtime, at, [first, last], frame_size)?;
            runtime.stack[(at.frame + to) as usize] = first;
            return Ok(at.address + 2);
        }
        I::NextInRange { to } => (to, next_in_big_range(runtime)),

        I::Halt => return Err(Trap::Halted),
        I::Exhausted => return Err(Trap::Exhausted),
        I::Fault { complaint, about } => return Err(Trap::Complaint { complaint, about }),
        I::LoadGlobal { global, .. } => return Err(Trap::Unmade { global }),
        other => unreachable!("the dispatch loop finishes {other:?}"),
    };
    runtime.stack[(at.frame + to) as usize] = result?;
    Ok(at.address + 1)
}

fn bare(runtime: &Runtime, real: Value) -> Value {
    Value(runtime.heap.real(real).unwrap_or_default().to_bits())
}

/// The loop leaves one of these only if it faults, or is the `Floor` of a huge Real. So no result is bare.
fn on_bare_reals(
    runtime: &mut Runtime,
    primitive: Primitive,
    [left, right, ..]: [Value; 4],
    streams: &mut dyn Streams,
) -> Outcome {
    runtime.reserve(ROOM_FOR_REALS)?;
    let top = runtime.heap.top();
    let [left, right] = [left, right].map(|bits| runtime.heap.new_real(f64::from_bits(bits.0)));
    let outcome = runtime.primitive(primitive, &[left, right, Value::ZERO, Value::ZERO], streams);
    // An instruction that traps may be run again, so it must leave nothing behind.
    outcome.inspect_err(|_| runtime.heap.words.truncate(top))
}

/// Leaves a thread waiting for the Integers after `first`, if there are any. An empty range fails.
fn fork_over_big_range(
    runtime: &mut Runtime,
    at: Position,
    ends: [Value; 2],
    frame_size: u32,
) -> Outcome<()> {
    if runtime.choices.len() >= runtime.thresholds.choices {
        return Err(Trap::Room(0));
    }
    runtime.meter.step()?;
    match runtime.compare(ends[0], ends[1], Purpose::Order)? {
        Ordering::Greater => return Err(Trap::Fail),
        Ordering::Less => runtime.push_choice(at.following(), at.frame + frame_size, ends),
        Ordering::Equal => {}
    }
    Ok(())
}

fn next_in_big_range(runtime: &mut Runtime) -> Outcome {
    let newest = runtime.choices.len() - 1;
    let [latest, last] = runtime.choices[newest].remaining;
    let next = runtime.arithmetic(Primitive::Add, latest, Value::index(1))?;
    if runtime.are_equal(next, last)? {
        runtime.choices.pop();
    } else {
        // `next` is on the heap, and the failure that asks for its successor must not free it.
        let heap_top = runtime.heap.top() as u32;
        runtime.choices[newest] = Choice { remaining: [next, last], heap_top, ..runtime.choices[newest] };
    }
    Ok(next)
}
