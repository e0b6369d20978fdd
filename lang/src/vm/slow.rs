//! The instructions that the dispatch loop could not finish, one at a time and in safe code.

use std::cmp::Ordering;

use super::choices::Choice;
use super::compare::Purpose;
use super::trap::{Outcome, Trap};
use super::{Machine, Position};
use crate::Host;
use crate::bytecode::{Address, Bytecode, Instruction, Slot};
use crate::ir::Primitive;
use crate::value::Value;

impl Machine {
    /// Runs until an instruction traps, and leaves the position at that instruction.
    pub(super) fn run_to_trap(&mut self, mut position: Position, host: &mut dyn Host) -> Trap {
        let program = self.program.clone();
        loop {
            position = self.dispatch(program.code(), position);
            match self.finish(program.code(), position, host) {
                Ok(address) => position.address = address,
                Err(Trap::Fail) => {
                    self.last_failure = position;
                    position.address = Bytecode::BACKTRACK;
                }
                Err(trap) => {
                    self.position = Some(position);
                    return trap;
                }
            }
        }
    }

    /// Carries out the instruction at `at`, and gives the address of the next.
    #[inline(always)]
    fn finish(&mut self, code: &Bytecode, at: Position, host: &mut dyn Host) -> Outcome<Address> {
        use Instruction as I;
        let frame = &self.stack[at.frame as usize..];
        let get = |slot: Slot| frame[slot as usize];
        let integer = |constant: i32| Value(i64::from(constant) as u64);
        let unused = Value::ZERO;
        match code.instructions[at.address as usize] {
            I::Primitive { primitive, to, operands } => {
                let slots = code.slots(operands);
                let operands =
                    std::array::from_fn(|index| slots.get(index).map_or(unused, |&slot| get(slot)));
                self.built_in(at, to, primitive, operands, host)
            }
            I::Index { to, collection, index } => {
                self.built_in(at, to, Primitive::Index, [get(collection), get(index), unused, unused], host)
            }
            I::AfterPrefix { to, list, prefix } => {
                self.built_in(at, to, Primitive::AfterPrefix, [get(list), get(prefix), unused, unused], host)
            }
            I::MatrixMember { to, matrix, row, column } => self.built_in(
                at,
                to,
                Primitive::MatrixMember,
                [get(matrix), get(row), get(column), unused],
                host,
            ),

            I::Add { to, left, right } => self.calculate(at, to, Primitive::Add, [get(left), get(right)]),
            I::Subtract { to, left, right } => {
                self.calculate(at, to, Primitive::Subtract, [get(left), get(right)])
            }
            I::Multiply { to, left, right } => {
                self.calculate(at, to, Primitive::Multiply, [get(left), get(right)])
            }
            I::Div { to, left, right } => self.calculate(at, to, Primitive::Div, [get(left), get(right)]),
            I::Mod { to, left, right } => self.calculate(at, to, Primitive::Mod, [get(left), get(right)]),
            I::AddConstant { to, left, constant } => {
                self.calculate(at, to, Primitive::Add, [get(left), integer(constant)])
            }
            I::MultiplyConstant { to, left, constant } => {
                self.calculate(at, to, Primitive::Multiply, [get(left), integer(constant)])
            }
            I::Abs { to, from } => self.calculate(at, to, Primitive::Abs, [get(from), unused]),
            I::Negate { to, from } => self.calculate(at, to, Primitive::Negate, [get(from), unused]),

            I::JumpIfEqual { left, right, to } => {
                self.branch(at, [get(left), get(right)], Ordering::Equal, true, to)
            }
            I::JumpUnlessEqual { left, right, to } => {
                self.branch(at, [get(left), get(right)], Ordering::Equal, false, to)
            }
            I::JumpIfLess { left, right, to } => {
                self.branch(at, [get(left), get(right)], Ordering::Less, true, to)
            }
            I::JumpUnlessLess { left, right, to } => {
                self.branch(at, [get(left), get(right)], Ordering::Less, false, to)
            }
            I::JumpIfBelow { left, constant, to } => {
                self.branch(at, [get(left), integer(constant)], Ordering::Less, true, to)
            }
            I::JumpUnlessBelow { left, constant, to } => {
                self.branch(at, [get(left), integer(constant)], Ordering::Less, false, to)
            }
            I::EachInRange { to, first, last, frame_size } if !get(first).both_small(get(last)) => {
                self.first_in_big_range(at, to, [get(first), get(last)], frame_size)
            }
            I::NextInRange { to } => self.next_in_big_range(at, to),

            I::Watch { watch, to, operands } => {
                let operands: Vec<Value> = code.slots(operands).iter().map(|&slot| get(slot)).collect();
                self.stack[(at.frame + to) as usize] =
                    self.watch(&code.data.watches[watch as usize], &operands, at)?;
                Ok(at.address + 1)
            }
            I::Halt => Err(Trap::Halted),
            I::Exhausted => Err(Trap::Exhausted),
            I::Fault { .. } | I::LoadGlobal { .. } => Err(Trap::Complaint),
            I::Make { fields, .. } => Err(Trap::Room(1 + fields.count as usize)),
            I::Cons { .. } => Err(Trap::Room(2)),
            I::Assign { .. } | I::Choice { .. } | I::EachSuffix { .. } | I::EachCell { .. } => {
                Err(Trap::Room(0))
            }
            _ => Err(if self.meter.fuel > 0 { Trap::Room(0) } else { Trap::OutOfFuel }),
        }
    }

    #[inline(always)]
    fn built_in(
        &mut self,
        at: Position,
        to: Slot,
        primitive: Primitive,
        operands: [Value; Primitive::MAX_OPERANDS],
        host: &mut dyn Host,
    ) -> Outcome<Address> {
        self.stack[(at.frame + to) as usize] = self.primitive(primitive, operands, host)?;
        Ok(at.address + 1)
    }

    fn calculate(
        &mut self,
        at: Position,
        to: Slot,
        operator: Primitive,
        [left, right]: [Value; 2],
    ) -> Outcome<Address> {
        self.stack[(at.frame + to) as usize] = self.arithmetic(operator, left, right)?;
        Ok(at.address + 1)
    }

    /// Goes to `to` if whether the two compare as `tested` is as `wanted`.
    fn branch(
        &mut self,
        at: Position,
        [left, right]: [Value; 2],
        tested: Ordering,
        wanted: bool,
        to: Address,
    ) -> Outcome<Address> {
        let purpose = if tested == Ordering::Equal { Purpose::Equality } else { Purpose::Order };
        Ok(if (self.compare(left, right, purpose)? == tested) == wanted { to } else { at.address + 1 })
    }

    fn first_in_big_range(
        &mut self,
        at: Position,
        to: Slot,
        [first, last]: [Value; 2],
        frame_size: u32,
    ) -> Outcome<Address> {
        if self.choices.len() >= self.thresholds.choices {
            return Err(Trap::Room(0));
        }
        self.meter.step()?;
        match self.compare(first, last, Purpose::Order)? {
            Ordering::Greater => return Err(Trap::Fail),
            Ordering::Less => self.push_choice(at.following(), at.frame + frame_size, [first, last]),
            Ordering::Equal => {}
        }
        self.stack[(at.frame + to) as usize] = first;
        Ok(at.address + 2)
    }

    fn next_in_big_range(&mut self, at: Position, to: Slot) -> Outcome<Address> {
        let newest = self.choices.len() - 1;
        let [latest, last] = self.choices[newest].remaining;
        let next = self.arithmetic(Primitive::Add, latest, Value::index(1))?;
        if self.compare(next, last, Purpose::Equality)? == Ordering::Equal {
            self.choices.pop();
        } else {
            // It must outlive the failure that asks for the one after it.
            self.choices[newest] =
                Choice { remaining: [next, last], heap_top: self.heap.top() as u32, ..self.choices[newest] };
        }
        self.stack[(at.frame + to) as usize] = next;
        Ok(at.address + 1)
    }

    pub(super) fn push_choice(&mut self, resume: Position, frame_end: u32, remaining: [Value; 2]) {
        self.choices_made += 1;
        self.choices.push(Choice {
            resume,
            remaining,
            stamp: Value(self.choices_made << 1),
            heap_top: self.heap.top() as u32,
            trail_top: self.trail.len() as u32,
            stack_top: self.choices.last().map_or(frame_end, |older| older.stack_top.max(frame_end)),
        });
    }
}
