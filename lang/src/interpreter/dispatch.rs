//! The dispatch loop. What each instruction means is written beside it in `bytecode`.
//!
//! The loop calls no function, so that the machine's state can stay in registers. At an instruction
//! that needs more (a built-in operation, a big number, more room or more fuel) it stops, with
//! nothing done, and says [why](Stop).
//!
//! The loop is fastest when each instruction ends with its own copy of the jump to the next. LLVM makes those
//! copies if a register is left for the table of jumps, and `.cargo/config.toml` has it make them even if not.
//! `cargo install --git` does not read that file. So after a change here, count the indirect jumps in `dispatch` of
//! such a build: there should be dozens.

use std::cmp::Ordering;
use std::convert::Infallible;

use super::cursor::{Cursor, Stop, require};
use crate::bytecode::{Address, Bytecode, EXACT_SIZE, Instruction, NEAR_MEMBERS, Slot};
use crate::runtime::{Position, Runtime, floor_div, floor_mod};
use crate::value::{Kind, OF_BOXES, SHARED, Value};

/// Runs from `position` until an instruction needs more than the loop has, and gives its position.
/// The reason goes to `stop`: were it returned, LLVM would set it anew in every instruction.
#[inline(never)]
pub fn dispatch(runtime: &mut Runtime, code: &Bytecode, position: Position, stop: &mut Stop) -> Position {
    *stop = Stop::Slow;
    let mut cursor = Cursor::open(runtime, code, position, stop);
    cursor.run();
    cursor.close()
}

impl Cursor<'_> {
    #[inline(always)]
    fn run(&mut self) -> Option<Infallible> {
        use Instruction as I;
        loop {
            match *self.instruction() {
                I::Move { to, from } => self.give(to, self.get(from)),
                I::Load { to, value } => self.give(to, value.value()),
                I::LoadGlobal { to, global } => {
                    let value = self.globals()[global as usize];
                    require(value != Value::ABSENT)?;
                    self.give(to, value);
                }
                I::StoreGlobal { global, from } => {
                    self.globals()[global as usize] = self.get(from);
                    self.advance(1);
                }

                I::Add { to, left, right } => self.on_two_small(to, left, right, i64::checked_add)?,
                I::Subtract { to, left, right } => self.on_two_small(to, left, right, i64::checked_sub)?,
                I::Multiply { to, left, right } => {
                    self.on_two_small(to, left, right, |a, b| product(a, b >> 1))?
                }
                I::AddConstant { to, left, constant } => {
                    self.on_small(to, left, |a| a.checked_add(constant.into()))?
                }
                I::MultiplyConstant { to, left, constant } => {
                    self.on_small(to, left, |a| product(a, i64::from(constant) >> 1))?
                }
                I::Div { to, left, right } => {
                    self.on_two_small(to, left, right, |a, b| floor_div(a, b)?.checked_mul(2))?
                }
                I::Mod { to, left, right } => self.on_two_small(to, left, right, floor_mod)?,
                I::Abs { to, from } => self.on_small(to, from, i64::checked_abs)?,
                I::Negate { to, from } => self.on_small(to, from, i64::checked_neg)?,
                I::BitAnd { to, left, right } => self.on_two_small(to, left, right, |a, b| Some(a & b))?,
                I::BitOr { to, left, right } => self.on_two_small(to, left, right, |a, b| Some(a | b))?,
                I::BitXor { to, left, right } => self.on_two_small(to, left, right, |a, b| Some(a ^ b))?,
                I::BitCount { to, from } => {
                    self.on_small(to, from, |a| (a >= 0).then(|| 2 * i64::from(a.count_ones())))?
                }
                I::ShiftLeft { to, left, right } => self.on_two_small(to, left, right, |a, b| {
                    let places = shift_places(b)?;
                    Some(a << places).filter(|shifted| shifted >> places == a)
                })?,
                I::ShiftRight { to, left, right } => {
                    self.on_two_small(to, left, right, |a, b| Some(a >> shift_places(b)? & !1))?
                }

                I::LoadReal { to, real } => self.give(to, Value(real.real().to_bits())),
                I::Wrap { to, from } => self.wrap(to, self.real(from))?,
                I::Unwrap { to, from } => self.give(to, self.unwrapped(self.get(from))),
                I::RealAdd { to, left, right } => self.give_real(to, self.real(left) + self.real(right))?,
                I::RealSubtract { to, left, right } => {
                    self.give_real(to, self.real(left) - self.real(right))?
                }
                I::RealMultiply { to, left, right } => {
                    self.give_real(to, self.real(left) * self.real(right))?
                }
                I::RealDivide { to, left, right } => {
                    self.give_real(to, self.real(left) / self.real(right))?
                }
                I::RealNegate { to, from } => self.give_real(to, -self.real(from))?,
                I::RealAbs { to, from } => self.give_real(to, self.real(from).abs())?,
                I::Sqrt { to, from } => self.give_real(to, self.real(from).sqrt())?,
                // Adding zero makes -0.0 into 0.0, since no Integer is a negative zero.
                I::Divide { to, left, right } => {
                    self.give_real(to, self.exact(left)? / self.exact(right)? + 0.0)?
                }
                I::ToReal { to, from } => self.give_real(to, self.exact(from)?)?,
                I::Floor { to, from } => self.give(to, floor(self.real(from))?),

                I::Rank { to, from } => self.give(to, Value::index(self.get(from).payload() as usize)),
                I::ArrayLength { to, from } => {
                    self.give(to, Value::index(self.word(self.get(from), 0).length()))
                }

                I::Cons { to, head, tail } => {
                    let address = self.allocate_pair([self.get(head), self.get(tail)])?;
                    self.give(to, Value::cell_at(address));
                }
                I::Head { to, list } => self.give(to, self.word(self.get(list), 0)),
                I::Tail { to, list } => self.give(to, self.word(self.get(list), 1)),
                I::Make { to, header, fields } => {
                    let object = self.allocate_object(header.value(), self.slots(fields))?;
                    self.give(to, object);
                }
                I::Field { to, object, index } => {
                    self.give(to, self.word(self.get(object), 1 + index as usize))
                }
                I::Index { to, collection, index } => {
                    let member = self.member(self.get(collection), self.get(index))?;
                    self.give(to, member);
                }
                I::MatrixMember { to, matrix, row, column } => {
                    self.give(to, self.matrix_member(self.get(matrix), self.get(row), self.get(column))?)
                }
                I::AfterPrefix { to, list, prefix } => {
                    require(self.start_differently(self.get(list), self.get(prefix)))?;
                    self.give(to, Value::ABSENT);
                }
                I::NewBox { to, content, is_shared, tag } => {
                    let address =
                        self.allocate_pair([Value::header(Kind::Boxes, tag, 1), self.get(content)])?;
                    self.give(to, Value::object_at(address).box_in(0, is_shared));
                }
                I::Content { to, holder } => self.give(to, self.content(self.get(holder))),
                I::SetTail { cell, tail } => {
                    self.set_tail(self.get(cell), self.get(tail))?;
                    self.advance(1);
                }
                I::Assign { target, content } => {
                    self.assign(self.get(target), self.get(content))?;
                    self.advance(1);
                }
                I::SplitList { list, head, tail, if_cell, if_empty } => {
                    self.split_list(self.get(list), head, tail, if_cell, if_empty)
                }
                I::TwoFields { to, object, index } => {
                    let object = self.get(object);
                    self.set(to[0], self.word(object, 1 + index as usize));
                    self.set(to[1], self.word(object, 2 + index as usize));
                    self.advance(2);
                }

                I::Jump { to } => self.jump(to),
                I::Repeat { to } => {
                    self.step()?;
                    self.jump(to);
                }
                I::JumpIfEqual { left, right, to } => self.jump_if(self.equal(left, right)?, to),
                I::JumpUnlessEqual { left, right, to } => self.jump_if(!self.equal(left, right)?, to),
                I::JumpIfLess { left, right, to } => self.jump_if(self.less(left, right)?, to),
                I::JumpUnlessLess { left, right, to } => self.jump_if(!self.less(left, right)?, to),
                I::JumpIfRealLess { left, right, to } => self.jump_if(self.real(left) < self.real(right), to),
                I::JumpUnlessRealLess { left, right, to } => {
                    self.jump_if(self.real(left) >= self.real(right), to)
                }
                I::JumpIfSame { left, constant, to } => {
                    self.jump_if(self.get(left).signed() == i64::from(constant), to)
                }
                I::JumpUnlessSame { left, constant, to } => {
                    self.jump_if(self.get(left).signed() != i64::from(constant), to)
                }
                I::JumpIfBelow { left, constant, to } => {
                    self.jump_if(self.small(left)? < constant.into(), to)
                }
                I::JumpUnlessBelow { left, constant, to } => {
                    self.jump_if(self.small(left)? >= i64::from(constant), to)
                }
                I::JumpIfVariant { value, number, to } => self.jump_if(self.is_variant(value, number), to),
                I::JumpUnlessVariant { value, number, to } => {
                    self.jump_if(!self.is_variant(value, number), to)
                }

                I::Switch { value, lowest, table, otherwise } => {
                    let index = self
                        .key(self.get(value))
                        .and_then(|key| usize::try_from(key - i64::from(lowest)).ok());
                    self.jump(
                        index.and_then(|index| self.slots(table).get(index).copied()).unwrap_or(otherwise),
                    );
                }

                I::Call { to, arguments, frame_size } => self.call(to, self.slots(arguments), frame_size)?,
                I::CallClosure { closure, argument, frame_size } => {
                    self.call(self.code_of(closure), &[closure, argument], frame_size)?
                }
                I::TailCall { to, arguments, frame_size } => {
                    self.tail_call(to, self.slots(arguments), frame_size)?
                }
                I::TailCallClosure { closure, argument, frame_size } => {
                    self.tail_call(self.code_of(closure), &[closure, argument], frame_size)?
                }
                I::Return { from } => {
                    // A return is a step, because after one failure a thread can return through many frames again.
                    self.fuel -= 1;
                    let result = self.get(from);
                    self.go_back();
                    self.give(self.receiver(), result);
                }

                I::Choice { alternative, frame_size } => {
                    self.fork(alternative, frame_size, [Value::ZERO; 2])?;
                    self.advance(1);
                }
                I::DropChoice => {
                    self.drop_choice();
                    self.advance(1);
                }
                I::EachMember { list, .. } if self.get(list) == Value::NIL => self.fail()?,
                I::EachMember { to, list, frame_size } => {
                    let [first, rest] = [0, 1].map(|offset| self.word(self.get(list), offset));
                    self.first_result(to, first, rest.is_cell().then_some([rest, Value::ZERO]), frame_size)?;
                }
                I::NextMember { to } => {
                    let list = self.newest_choice().remaining[0];
                    self.next_result(
                        to,
                        self.word(list, 0),
                        Some(self.word(list, 1)).filter(|rest| rest.is_cell()),
                    );
                }
                I::EachSuffix { to, list, frame_size } => self.first_suffix(to, list, false, frame_size)?,
                I::EachCell { to, list, frame_size } => self.first_suffix(to, list, true, frame_size)?,
                I::NextSuffix { to } => self.next_suffix(to, false),
                I::NextCell { to } => self.next_suffix(to, true),
                I::EachInRange { first, last, .. } if self.small(last)? < self.small(first)? => {
                    self.fail()?
                }
                I::EachInRange { to, first, last, frame_size } => {
                    let (first, last) = (self.get(first), self.get(last));
                    self.first_result(to, first, (first != last).then_some([first, last]), frame_size)?;
                }
                I::NextInRange { to } => {
                    let [latest, last] = self.newest_choice().remaining;
                    require(latest.both_small(last))?;
                    let next = Value(latest.0.wrapping_add(2));
                    self.next_result(to, next, (next != last).then_some(next));
                }
                I::Height { to } => self.give(to, Value::index(self.choice_count())),
                I::Cut { height } => {
                    self.keep_choices(self.get(height).as_index());
                    self.advance(1);
                }
                I::Disarm { height } => {
                    self.disarm(self.get(height).as_index());
                    self.advance(1);
                }
                I::Fail => self.fail()?,
                I::Backtrack => self.backtrack(),
                I::PassOn => {
                    self.drop_choice();
                    self.backtrack();
                }

                I::Primitive { .. }
                | I::Watch { .. }
                | I::Receive { .. }
                | I::Fault { .. }
                | I::Halt
                | I::Exhausted => {
                    return None;
                }
            }
        }
    }

    /// Stores an instruction's result, and goes on to the next.
    #[inline(always)]
    fn give(&mut self, to: Slot, result: Value) {
        self.set(to, result);
        self.advance(1);
    }

    #[inline(always)]
    fn jump_if(&mut self, condition: bool, to: Address) {
        if condition {
            self.jump(to);
        } else {
            self.advance(1);
            // Keeps this a branch, which the processor predicts, and not a conditional move.
            std::hint::black_box(());
        }
    }

    #[inline(always)]
    fn step(&mut self) -> Option<()> {
        self.require(self.fuel > 0, Stop::OutOfFuel)?;
        self.fuel -= 1;
        Some(())
    }

    /// The word of a small Integer, which is the Integer doubled.
    #[inline(always)]
    fn small(&self, slot: Slot) -> Option<i64> {
        require(self.get(slot).is_small()).map(|()| self.get(slot).signed())
    }

    /// An Integer as a Real, if that is exact.
    #[inline(always)]
    fn exact(&self, slot: Slot) -> Option<f64> {
        let integer = self.small(slot)? >> 1;
        require(integer.abs() < EXACT_SIZE).map(|()| integer as f64)
    }

    #[inline(always)]
    fn real(&self, slot: Slot) -> f64 {
        f64::from_bits(self.get(slot).0)
    }

    #[inline(always)]
    fn give_real(&mut self, to: Slot, real: f64) -> Option<()> {
        require(real.is_finite()).map(|()| self.give(to, Value(real.to_bits())))
    }

    #[inline(always)]
    fn wrap(&mut self, to: Slot, real: f64) -> Option<()> {
        let value = match Value::real(real) {
            Some(value) => value,
            None => Value::object_at(
                self.allocate_pair([Value::header(Kind::Real, 0, 1), Value(real.to_bits())])?,
            ),
        };
        self.give(to, value);
        Some(())
    }

    #[inline(always)]
    fn unwrapped(&self, value: Value) -> Value {
        value.as_real().map_or_else(|| self.word(value, 1), |real| Value(real.to_bits()))
    }

    #[inline(always)]
    fn on_small(&mut self, to: Slot, from: Slot, on_word: impl Fn(i64) -> Option<i64>) -> Option<()> {
        self.give(to, Value(on_word(self.small(from)?)? as u64));
        Some(())
    }

    #[inline(always)]
    fn on_two_small(
        &mut self,
        to: Slot,
        left: Slot,
        right: Slot,
        on_words: impl Fn(i64, i64) -> Option<i64>,
    ) -> Option<()> {
        let right = self.small(right)?;
        self.on_small(to, left, |left| on_words(left, right))
    }

    /// Compares words, which is enough unless both values are on the heap.
    #[inline(always)]
    fn equal(&self, left: Slot, right: Slot) -> Option<bool> {
        let (left, right) = (self.get(left), self.get(right));
        require(!left.is_pointer() || !right.is_pointer()).map(|()| left == right)
    }

    #[inline(always)]
    fn less(&self, left: Slot, right: Slot) -> Option<bool> {
        let (left, right) = (self.get(left), self.get(right));
        if left.both_small(right) {
            return Some(left.signed() < right.signed());
        }
        std::hint::cold_path();
        left.order(right).map(Ordering::is_lt)
    }

    #[inline(always)]
    fn is_variant(&self, value: Slot, number: u32) -> bool {
        self.get(value).is_object() && self.word(self.get(value), 0).tag() == number
    }

    /// A small Integer, a character's code or a variant's number.
    #[inline(always)]
    fn key(&self, value: Value) -> Option<i64> {
        if value.is_object() {
            let header = self.word(value, 0);
            return header.is_kind(Kind::Variant).then_some(header.tag().into());
        }
        Some(value.as_small().unwrap_or(value.payload().into()))
    }

    #[inline(always)]
    fn start_differently(&self, list: Value, other: Value) -> bool {
        list.is_cell()
            && other.is_cell()
            && !self.word(list, 0).is_pointer()
            && self.word(list, 0) != self.word(other, 0)
    }

    #[inline(always)]
    fn member(&mut self, collection: Value, index: Value) -> Option<Value> {
        if collection.is_object() {
            let header = self.word(collection, 0);
            return Some(self.member_at(collection, index.as_offset(header.length())?));
        }
        let (offset, mut list) = (index.as_offset(NEAR_MEMBERS)?, collection);
        for _ in 0..offset {
            list = list.is_cell().then(|| self.word(list, 1))?;
        }
        require(list.is_cell())?;
        self.step()?;
        self.fuel -= offset as i64;
        Some(self.word(list, 0))
    }

    #[inline(always)]
    fn matrix_member(&self, matrix: Value, row: Value, column: Value) -> Option<Value> {
        let (rows, columns) = (self.word(matrix, 1).as_index(), self.word(matrix, 2).as_index());
        Some(self.member_at(matrix, 2 + row.as_offset(rows)? * columns + column.as_offset(columns)?))
    }

    /// What `Heap::member` gives.
    #[inline(always)]
    fn member_at(&self, grid: Value, index: usize) -> Value {
        match self.word(grid, 0).tag() {
            tag if tag & OF_BOXES == 0 => self.word(grid, 1 + index),
            tag => grid.box_in(index, tag & SHARED != 0),
        }
    }

    #[inline(always)]
    fn split_list(&mut self, list: Value, head: Slot, tail: Slot, if_cell: Address, if_empty: Address) {
        if list == Value::NIL {
            return self.jump(if_empty);
        }
        self.set(head, self.word(list, 0));
        self.set(tail, self.word(list, 1));
        self.jump(if_cell);
    }

    #[inline(always)]
    fn first_suffix(&mut self, to: Slot, list: Slot, skips_empty: bool, frame_size: u32) -> Option<()> {
        let list = self.get(list);
        self.first_result(
            to,
            list,
            self.shorter(list, skips_empty).map(|rest| [rest, Value::ZERO]),
            frame_size,
        )
    }

    #[inline(always)]
    fn next_suffix(&mut self, to: Slot, skips_empty: bool) {
        let list = self.newest_choice().remaining[0];
        self.next_result(to, list, self.shorter(list, skips_empty));
    }

    #[inline(always)]
    fn shorter(&self, list: Value, skips_empty: bool) -> Option<Value> {
        list.is_cell().then(|| self.word(list, 1)).filter(|rest| rest.is_cell() || !skips_empty)
    }

    #[inline(always)]
    fn code_of(&self, closure: Slot) -> Address {
        self.start_of(self.word(self.get(closure), 0).tag())
    }

    /// Goes to `address` in a new frame at `frame`, which will return to `caller`.
    #[inline(always)]
    fn enter(
        &mut self,
        Position { frame, address }: Position,
        caller: Position,
        arguments: &[Slot],
    ) -> Option<()> {
        self.require(self.fuel > 0, Stop::OutOfFuel)?;
        self.make_frame(frame, caller.as_link(frame), arguments)?;
        self.fuel -= 1;
        self.go_to(Position { frame, address });
        Some(())
    }

    #[inline(always)]
    fn call(&mut self, address: Address, arguments: &[Slot], frame_size: u32) -> Option<()> {
        let frame = self.newest_choice().stack_top.max(self.position().frame + frame_size);
        self.enter(Position { frame, address }, self.position().following(), arguments)
    }

    #[inline(always)]
    fn tail_call(&mut self, address: Address, arguments: &[Slot], frame_size: u32) -> Option<()> {
        let (current, kept) = (self.position().frame, self.newest_choice().stack_top);
        if kept > current {
            return self.enter(
                Position { frame: kept, address },
                Position::from_link(current, self.get(0)),
                arguments,
            );
        }
        self.step()?;
        self.reuse_frame(arguments, frame_size);
        self.jump(address);
        Some(())
    }

    #[inline(always)]
    fn fail(&mut self) -> Option<()> {
        self.step()?;
        self.note_failure();
        self.backtrack();
        Some(())
    }

    #[inline(always)]
    fn first_result(
        &mut self,
        to: Slot,
        result: Value,
        remaining: Option<[Value; 2]>,
        frame_size: u32,
    ) -> Option<()> {
        if let Some(remaining) = remaining {
            self.fork(self.position().following().address, frame_size, remaining)?;
        }
        self.set(to, result);
        self.advance(2);
        Some(())
    }

    #[inline(always)]
    fn next_result(&mut self, to: Slot, result: Value, remaining: Option<Value>) {
        match remaining {
            Some(remaining) => self.newest_choice().remaining[0] = remaining,
            None => self.drop_choice(),
        }
        self.give(to, result);
    }
}

/// The Integer whose word this is, if a word can be shifted by so many places.
#[inline(always)]
fn shift_places(word: i64) -> Option<u32> {
    (0..2 * i64::from(i64::BITS)).contains(&word).then_some(word as u32 / 2)
}

/// `f64::floor` is a call on some processors.
#[inline(always)]
fn floor(real: f64) -> Option<Value> {
    require(real.abs() < EXACT_SIZE as f64)?;
    let whole = real as i64;
    Value::small(whole - i64::from(whole as f64 > real))
}

/// None if it overflows. WebAssembly can tell that only by a call that multiplies in 128 bits, which small factors
/// have no need of.
#[inline(always)]
fn product(a: i64, b: i64) -> Option<i64> {
    let is_small = |factor| i32::try_from(factor).is_ok();
    if cfg!(target_family = "wasm") && is_small(a) && is_small(b) { Some(a * b) } else { a.checked_mul(b) }
}
