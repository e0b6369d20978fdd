//! The dispatch loop. What each instruction means is written beside it in `bytecode`.

use std::cmp::Ordering;
use std::convert::Infallible;
use std::hint::cold_path;

use super::builtins::{floor_div, floor_mod};
use super::compare::Purpose;
use super::cursor::Cursor;
use super::trap::{Outcome, Trap};
use super::{Machine, Position};
use crate::Host;
use crate::bytecode::{Address, Instruction, Operands, Slot};
use crate::ir::Primitive;
use crate::value::{Kind, Value};

impl Machine {
    /// Runs until an instruction traps, and leaves the position at that instruction.
    pub(super) fn dispatch(&mut self, host: &mut dyn Host) -> Trap {
        let program = self.program.clone();
        let mut at = Cursor::new(program.code(), &mut self.stack, self.position.unwrap_or_default());
        let Err(trap) = self.execute(&mut at, host);
        self.position = Some(at.current());
        trap
    }

    #[inline(always)]
    fn execute(&mut self, at: &mut Cursor, host: &mut dyn Host) -> Outcome<Infallible> {
        use Instruction as I;
        loop {
            match *at.fetch() {
                I::Move { to, from } => at.set(to, at.get(from)),
                I::Load { to, value } => at.set(to, value.value()),
                I::LoadGlobal { to, global } => match self.globals[global as usize] {
                    Value::ABSENT => return Err(Trap::Complaint),
                    value => at.set(to, value),
                },
                I::StoreGlobal { global, from } => self.globals[global as usize] = at.get(from),

                I::Add { to, left, right } => at.set(to, self.add(at.get(left), at.get(right))?),
                I::AddConstant { to, left, constant } => {
                    at.set(to, self.add(at.get(left), integer(constant))?)
                }
                I::Subtract { to, left, right } => at.set(
                    to,
                    self.binary(Primitive::Subtract, at.get(left), at.get(right), i64::checked_sub)?,
                ),
                I::Multiply { to, left, right } => at.set(to, self.multiply(at.get(left), at.get(right))?),
                I::MultiplyConstant { to, left, constant } => {
                    at.set(to, self.multiply(at.get(left), integer(constant))?)
                }
                I::Div { to, left, right } => at.set(
                    to,
                    self.binary(Primitive::Div, at.get(left), at.get(right), |a, b| {
                        floor_div(a, b)?.checked_mul(2)
                    })?,
                ),
                I::Mod { to, left, right } => {
                    at.set(to, self.binary(Primitive::Mod, at.get(left), at.get(right), floor_mod)?)
                }
                I::Abs { to, from } => at
                    .set(to, self.binary(Primitive::Abs, at.get(from), Value::ZERO, |a, _| a.checked_abs())?),
                I::Negate { to, from } => at.set(
                    to,
                    self.binary(Primitive::Negate, at.get(from), Value::ZERO, |a, _| a.checked_neg())?,
                ),
                I::Primitive { primitive, to, operands } => {
                    self.call_primitive(at, primitive, to, operands, host)?
                }

                I::Cons { to, head, tail } => {
                    self.check_heap()?;
                    at.set(to, self.heap.cons(at.get(head), at.get(tail)));
                }
                I::Head { to, list } => at.set(to, self.word(at.get(list), 0)),
                I::Tail { to, list } => at.set(to, self.word(at.get(list), 1)),
                I::Make { to, header, fields } => self.make(at, to, header.value(), fields)?,
                I::Field { to, object, index } => at.set(to, self.word(at.get(object), 1 + index as usize)),
                I::Assign { target, content } => {
                    self.check_trail()?;
                    self.assign(at.get(target), at.get(content));
                }

                I::Jump { to } => at.jump(to),
                I::Repeat { to } => {
                    self.meter.step()?;
                    at.jump(to);
                }
                I::JumpIfEqual { left, right, to } => {
                    jump_if(self.equal(at.get(left), at.get(right))?, at, to)
                }
                I::JumpUnlessEqual { left, right, to } => {
                    jump_if(!self.equal(at.get(left), at.get(right))?, at, to)
                }
                I::JumpIfLess { left, right, to } => jump_if(self.less(at.get(left), at.get(right))?, at, to),
                I::JumpUnlessLess { left, right, to } => {
                    jump_if(!self.less(at.get(left), at.get(right))?, at, to)
                }
                I::JumpIfSame { left, constant, to } => {
                    jump_if(at.get(left).signed() == constant.into(), at, to)
                }
                I::JumpUnlessSame { left, constant, to } => {
                    jump_if(at.get(left).signed() != constant.into(), at, to)
                }
                I::JumpIfBelow { left, constant, to } => {
                    jump_if(self.less(at.get(left), integer(constant))?, at, to)
                }
                I::JumpUnlessBelow { left, constant, to } => {
                    jump_if(!self.less(at.get(left), integer(constant))?, at, to)
                }
                I::JumpIfVariant { value, number, to } => {
                    jump_if(self.is_variant(at.get(value), number), at, to)
                }
                I::JumpUnlessVariant { value, number, to } => {
                    jump_if(!self.is_variant(at.get(value), number), at, to)
                }

                I::Call { to, arguments, frame_size } => {
                    self.call(at, to, at.slots(arguments), frame_size)?
                }
                I::CallClosure { closure, argument, frame_size } => {
                    self.call(at, self.code_of(at, closure), &[closure, argument], frame_size)?
                }
                I::TailCall { to, arguments, frame_size } => {
                    self.tail_call(at, to, at.slots(arguments), frame_size)?
                }
                I::TailCallClosure { closure, argument, frame_size } => {
                    self.tail_call(at, self.code_of(at, closure), &[closure, argument], frame_size)?
                }
                I::Return { from } => {
                    // Counted because one failure can lead to any number of returns.
                    self.meter.count();
                    let result = at.get(from);
                    at.go_to(Position::from_link(at.get(0)));
                    let to = at.receiver();
                    at.set(to, result);
                }
                I::Receive { .. } => {}

                I::Choice { alternative, frame_size } => {
                    self.check_choices()?;
                    self.push_choice(
                        Position { frame: at.frame(), address: alternative },
                        at.frame() + frame_size,
                        [Value::ZERO; 2],
                    );
                }
                I::DropChoice => drop(self.choices.pop()),
                I::EachMember { to, list, frame_size } => match at.get(list) {
                    Value::NIL => self.fail(at)?,
                    list => {
                        let rest = self.word(list, 1);
                        self.first_result(
                            at,
                            to,
                            self.word(list, 0),
                            (rest != Value::NIL).then_some([rest, Value::ZERO]),
                            frame_size,
                        )?;
                    }
                },
                I::NextMember { to } => {
                    let list = self.newest_choice().remaining[0];
                    let rest = self.word(list, 1);
                    self.next_result(at, to, self.word(list, 0), (rest != Value::NIL).then_some(rest));
                }
                I::EachSuffix { to, list, frame_size } => {
                    let list = at.get(list);
                    self.first_result(
                        at,
                        to,
                        list,
                        list.is_cell().then(|| [self.word(list, 1), Value::ZERO]),
                        frame_size,
                    )?;
                }
                I::NextSuffix { to } => {
                    let list = self.newest_choice().remaining[0];
                    self.next_result(at, to, list, list.is_cell().then(|| self.word(list, 1)));
                }
                I::EachInRange { to, first, last, frame_size } => {
                    self.each_in_range(at, to, [at.get(first), at.get(last)], frame_size)?
                }
                I::NextInRange { to } => self.next_in_range(at, to)?,
                I::Mark { to } => at.set(to, Value::index(self.choices.len())),
                I::Cut { mark } => self.choices.truncate(at.get(mark).as_index()),
                I::Disarm { mark } => self.disarm(at.get(mark).as_index()),
                I::Fail => self.fail(at)?,
                I::PassOn => {
                    self.choices.pop();
                    at.go_to(self.undo_to_newest_choice());
                }

                I::Fault { .. } => return Err(Trap::Complaint),
                I::Halt => return Err(Trap::Halted),
                I::Exhausted => return Err(Trap::Exhausted),
            }
        }
    }

    /// `on_words` works on the words of small Integers, which are the Integers doubled.
    #[inline(always)]
    fn binary(
        &mut self,
        primitive: Primitive,
        left: Value,
        right: Value,
        on_words: impl Fn(i64, i64) -> Option<i64>,
    ) -> Outcome {
        if left.both_small(right)
            && let Some(word) = on_words(left.signed(), right.signed())
        {
            return Ok(Value(word as u64));
        }
        cold_path();
        self.arithmetic(primitive, left, right)
    }

    #[inline(always)]
    fn add(&mut self, left: Value, right: Value) -> Outcome {
        self.binary(Primitive::Add, left, right, i64::checked_add)
    }

    #[inline(always)]
    fn multiply(&mut self, left: Value, right: Value) -> Outcome {
        self.binary(Primitive::Multiply, left, right, |left, right| left.checked_mul(right >> 1))
    }

    #[inline(always)]
    fn equal(&mut self, left: Value, right: Value) -> Outcome<bool> {
        if left.both_small(right) || !left.is_pointer() {
            return Ok(left == right);
        }
        cold_path();
        Ok(self.compare(left, right, Purpose::Equality)? == Ordering::Equal)
    }

    #[inline(always)]
    fn less(&mut self, left: Value, right: Value) -> Outcome<bool> {
        if left.both_small(right) {
            return Ok(left.signed() < right.signed());
        }
        cold_path();
        Ok(self.compare(left, right, Purpose::Order)? == Ordering::Less)
    }

    #[inline(always)]
    fn is_variant(&self, value: Value, number: u32) -> bool {
        value.is_object() && self.word(value, 0).tag() == number
    }

    #[inline(always)]
    fn make(&mut self, at: &mut Cursor, to: Slot, header: Value, fields: u32) -> Outcome<()> {
        self.check_heap()?;
        let object = Value::object_at(self.heap.top());
        self.heap.words.push(header);
        for &slot in at.slots(Operands { start: fields, count: header.length() as u32 }) {
            self.heap.words.push(at.get(slot));
        }
        at.set(to, object);
        Ok(())
    }

    #[inline(always)]
    fn call_primitive(
        &mut self,
        at: &mut Cursor,
        primitive: Primitive,
        to: Slot,
        operands: Operands,
        host: &mut dyn Host,
    ) -> Outcome<()> {
        let mut values = [Value::ZERO; Primitive::MAX_OPERANDS];
        values.iter_mut().zip(at.slots(operands)).for_each(|(value, &slot)| *value = at.get(slot));
        match self.primitive(primitive, &values, host) {
            Ok(result) => at.set(to, result),
            Err(Trap::Fail) => self.backtrack(at),
            Err(trap) => return Err(trap),
        }
        Ok(())
    }

    #[inline(always)]
    fn code_of(&self, at: &Cursor, closure: Slot) -> Address {
        let header = self.word(at.get(closure), 0);
        debug_assert!(header.is_kind(Kind::Closure));
        at.code().starts[header.tag() as usize]
    }

    /// Makes a frame above the current one and those that choice points need, and gives its start.
    #[inline(always)]
    fn push_frame(
        &mut self,
        at: &mut Cursor,
        link: Value,
        arguments: &[Slot],
        frame_size: u32,
    ) -> Outcome<u32> {
        let start = self.newest_choice().stack_top.max(at.frame() + frame_size);
        if !at.has_room_at(start) {
            cold_path();
            return Err(Trap::Room(0));
        }
        self.meter.step()?;
        at.set_in(start, 0, link);
        (1..).zip(arguments).for_each(|(slot, &from)| at.set_in(start, slot, at.get(from)));
        Ok(start)
    }

    #[inline(always)]
    fn call(
        &mut self,
        at: &mut Cursor,
        address: Address,
        arguments: &[Slot],
        frame_size: u32,
    ) -> Outcome<()> {
        let frame = self.push_frame(at, at.following().as_link(), arguments, frame_size)?;
        at.go_to(Position { frame, address });
        Ok(())
    }

    #[inline(always)]
    fn tail_call(
        &mut self,
        at: &mut Cursor,
        address: Address,
        arguments: &[Slot],
        frame_size: u32,
    ) -> Outcome<()> {
        let frame = self.push_frame(at, at.get(0), arguments, frame_size)?;
        if self.newest_choice().stack_top <= at.frame() {
            (1..=arguments.len() as Slot).for_each(|slot| at.set(slot, at.get(frame_size + slot)));
            at.jump(address);
        } else {
            at.go_to(Position { frame, address });
        }
        Ok(())
    }

    #[inline(always)]
    fn fail(&mut self, at: &mut Cursor) -> Outcome<()> {
        self.meter.step()?;
        self.backtrack(at);
        Ok(())
    }

    #[inline(always)]
    fn backtrack(&mut self, at: &mut Cursor) {
        self.last_failure = at.current();
        at.go_to(self.undo_to_newest_choice());
    }

    #[inline(always)]
    fn first_result(
        &mut self,
        at: &mut Cursor,
        to: Slot,
        result: Value,
        remaining: Option<[Value; 2]>,
        frame_size: u32,
    ) -> Outcome<()> {
        if let Some(remaining) = remaining {
            self.check_choices()?;
            self.push_choice(at.following(), at.frame() + frame_size, remaining);
        }
        at.set(to, result);
        at.skip();
        Ok(())
    }

    #[inline(always)]
    fn next_result(&mut self, at: &mut Cursor, to: Slot, result: Value, remaining: Option<Value>) {
        match remaining {
            Some(remaining) => self.newest_choice().remaining[0] = remaining,
            None => drop(self.choices.pop()),
        }
        at.set(to, result);
    }

    /// The choice point holds the latest result and the last.
    #[inline(always)]
    fn each_in_range(
        &mut self,
        at: &mut Cursor,
        to: Slot,
        [first, last]: [Value; 2],
        frame_size: u32,
    ) -> Outcome<()> {
        self.check_choices()?;
        self.meter.step()?;
        if self.less(last, first)? {
            self.backtrack(at);
            return Ok(());
        }
        let remaining = (!self.equal(first, last)?).then_some([first, last]);
        self.first_result(at, to, first, remaining, frame_size)
    }

    #[inline(always)]
    fn next_in_range(&mut self, at: &mut Cursor, to: Slot) -> Outcome<()> {
        let [latest, last] = self.newest_choice().remaining;
        if latest.both_small(last) {
            let next = Value(latest.0.wrapping_add(2));
            self.next_result(at, to, next, (next != last).then_some(next));
            return Ok(());
        }
        cold_path();
        let next = self.add(latest, Value::index(1))?;
        // A big Integer must outlive the failure that asks for the one after it.
        self.newest_choice().heap_top = self.heap.top() as u32;
        let is_last = self.equal(next, last)?;
        self.next_result(at, to, next, (!is_last).then_some(next));
        Ok(())
    }
}

#[inline(always)]
fn jump_if(condition: bool, at: &mut Cursor, to: Address) {
    if condition {
        at.jump(to);
    } else {
        // Keeps this a branch, which the processor predicts, and not a conditional move.
        std::hint::black_box(());
    }
}

/// The small Integer whose word an instruction holds.
#[inline(always)]
fn integer(constant: i32) -> Value {
    Value(i64::from(constant) as u64 & !1)
}
