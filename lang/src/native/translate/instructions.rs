//! One arm for each instruction, in the order of the interpreter's `dispatch`, which says what each must do.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::forks::Over;
use super::frames::Callee;
use super::numbers::Integer::{In, Word};
use super::{Flow, Register, Translator};
use crate::bytecode::{Address, Instruction, Slot};
use crate::value::{CELL, OBJECT, Value};

impl Translator<'_> {
    pub(super) fn instruction(&mut self, instruction: Instruction) -> Flow {
        use Instruction as I;
        let (code, next) = (self.code, self.at + 1);
        match instruction {
            I::Move { to, from } => self.copy(to, from),
            I::Load { to, value } => self.set_constant(to, value.value()),
            I::LoadGlobal { to, global } => self.give(to, |this| {
                let place = this.global(global);
                let (value, absent) = (this.load(place, 0), this.constant(Value::ABSENT.signed()));
                this.require_that(IntCC::NotEqual, value, absent);
                value
            }),
            I::StoreGlobal { global, from } => {
                let (place, value) = (self.global(global), self.get(from));
                self.store(place, 0, value);
            }

            I::Add { to, left, right } => self.add(to, left, In(right)),
            I::Subtract { to, left, right } => self.subtract(to, In(left), right),
            I::Multiply { to, left, right } => self.multiply(to, left, In(right)),
            I::AddConstant { to, left, constant } => self.add(to, left, Word(constant)),
            I::MultiplyConstant { to, left, constant } => self.multiply(to, left, Word(constant)),
            I::Div { to, left, right } => self.div_or_mod(to, [left, right], true),
            I::Mod { to, left, right } => self.div_or_mod(to, [left, right], false),
            I::Abs { to, from } => self.abs(to, from),
            I::Negate { to, from } => self.subtract(to, Word(0), from),
            I::BitAnd { to, left, right } => self.on_words(to, [left, right], |ins, a, b| ins.band(a, b)),
            I::BitOr { to, left, right } => self.on_words(to, [left, right], |ins, a, b| ins.bor(a, b)),
            I::BitXor { to, left, right } => self.on_words(to, [left, right], |ins, a, b| ins.bxor(a, b)),
            I::BitCount { to, from } => self.bit_count(to, from),
            I::ShiftLeft { to, left, right } => self.shift(to, [left, right], true),
            I::ShiftRight { to, left, right } => self.shift(to, [left, right], false),

            I::LoadReal { .. } | I::RealAdd { .. } | I::RealSubtract { .. } | I::RealMultiply { .. } => {
                self.formula()
            }
            I::Wrap { to, from } => self.wrap(to, from),
            I::Unwrap { to, from } => self.unwrap(to, from),
            I::RealDivide { to, left, right } => self.divide_reals(to, [left, right]),
            I::RealNegate { to, from } => self.on_real(to, from, |ins, a| ins.fneg(a)),
            I::RealAbs { to, from } => self.on_real(to, from, |ins, a| ins.fabs(a)),
            I::Sqrt { to, from } => self.on_real(to, from, |ins, a| ins.sqrt(a)),
            I::Divide { to, left, right } => self.divide(to, [left, right]),
            I::ToReal { to, from } => {
                let real = self.exact(from);
                self.set_real(to, real);
            }
            I::Floor { to, from } => self.floor(to, from),

            I::Rank { to, from } => {
                let character = self.get(from);
                let code = self.ins().ushr_imm_u(character, 8);
                self.set_count(to, code);
            }
            I::ArrayLength { to, from } => {
                let array = self.get(from);
                let length = self.length(array);
                self.set_count(to, length);
            }

            I::Cons { to, head, tail } => self.give(to, |this| {
                let words = [this.get(head), this.get(tail)];
                this.allocate(&words, CELL)
            }),
            I::Head { to, list } => self.give_part(to, list, Self::head),
            I::Tail { to, list } => self.give_part(to, list, Self::tail),
            I::Make { to, header, fields } => self.give(to, |this| {
                let mut words = vec![this.constant(header.value().signed())];
                words.extend(code.slots(fields).iter().map(|&slot| this.get(slot)));
                this.allocate(&words, OBJECT)
            }),
            // The second `Field` is still there, in the next place.
            I::Field { to, object, index } | I::TwoFields { to: [to, _], object, index } => {
                self.give_part(to, object, |this, object| this.field(object, index as usize))
            }
            I::Index { to, collection, index } => self.give(to, |this| this.member(collection, index)),
            I::MatrixMember { to, matrix, row, column } => {
                self.give(to, |this| this.matrix_member(matrix, row, column))
            }
            I::AfterPrefix { to, list, prefix } => {
                self.require_different_starts(list, prefix);
                self.set_constant(to, Value::ABSENT);
            }
            I::Assign { target, content } => self.assign(target, content),
            I::SplitList { list, head, tail, if_cell, if_empty } => {
                self.test(true, if_empty, |this| this.same(list, Value::NIL.signed()));
                self.give_part(head, list, Self::head);
                self.give_part(tail, list, Self::tail);
                return self.jump(if_cell);
            }

            I::Jump { to } => return self.jump(to),
            I::Repeat { to } => {
                self.step();
                return self.repeat(to);
            }
            I::JumpIfEqual { left, right, to } => self.test(true, to, |this| this.equal(left, right)),
            I::JumpUnlessEqual { left, right, to } => self.test(false, to, |this| this.equal(left, right)),
            I::JumpIfLess { left, right, to } => self.jump_by_order(left, In(right), true, to),
            I::JumpUnlessLess { left, right, to } => self.jump_by_order(left, In(right), false, to),
            I::JumpIfRealLess { left, right, to } => self.test(true, to, |this| this.real_less(left, right)),
            I::JumpUnlessRealLess { left, right, to } => {
                self.test(false, to, |this| this.real_less(left, right))
            }
            I::JumpIfSame { left, constant, to } => {
                self.test(true, to, |this| this.same(left, constant.into()))
            }
            I::JumpUnlessSame { left, constant, to } => {
                self.test(false, to, |this| this.same(left, constant.into()))
            }
            I::JumpIfBelow { left, constant, to } => self.jump_by_order(left, Word(constant), true, to),
            I::JumpUnlessBelow { left, constant, to } => self.jump_by_order(left, Word(constant), false, to),
            I::JumpIfVariant { value, number, to } => return self.jump_by_variant(value, number, [to, next]),
            I::JumpUnlessVariant { value, number, to } => {
                return self.jump_by_variant(value, number, [next, to]);
            }
            I::Switch { value, lowest, table, otherwise } => {
                return self.switch(value, lowest, code.slots(table), otherwise);
            }

            I::Call { to, arguments, frame_size } => {
                return self.call(Callee::At(to), code.slots(arguments), frame_size);
            }
            I::CallClosure { closure, argument, frame_size } => {
                return self.call(Callee::Closure, &[closure, argument], frame_size);
            }
            I::TailCall { to, arguments, frame_size } => {
                return self.tail_call(Callee::At(to), code.slots(arguments), frame_size);
            }
            I::TailCallClosure { closure, argument, frame_size } => {
                return self.tail_call(Callee::Closure, &[closure, argument], frame_size);
            }
            I::Return { from } => return self.give_back(from),

            I::Choice { alternative, frame_size } => {
                let zero = self.constant(0);
                self.fork(alternative, frame_size, [zero; 2]);
            }
            I::DropChoice => self.drop_choice(),
            I::EachMember { to, list, frame_size } => {
                return self.first_of_list(to, list, Over::Members, frame_size);
            }
            I::EachSuffix { to, list, frame_size } => {
                return self.first_of_list(to, list, Over::Suffixes, frame_size);
            }
            I::EachCell { to, list, frame_size } => {
                return self.first_of_list(to, list, Over::Cells, frame_size);
            }
            I::NextMember { to } => self.next_of_list(to, Over::Members),
            I::NextSuffix { to } => self.next_of_list(to, Over::Suffixes),
            I::NextCell { to } => self.next_of_list(to, Over::Cells),
            I::EachInRange { to, first, last, frame_size } => {
                return self.first_in_range(to, [first, last], frame_size);
            }
            I::NextInRange { to } => self.next_in_range(to),
            I::Height { to } => self.height(to),
            I::Cut { height } => self.cut(height),
            I::Disarm { height } => self.disarm(height),
            I::Fail => return self.fail(),
            I::Backtrack => return self.backtrack(),
            I::PassOn => {
                self.drop_choice();
                return self.backtrack();
            }

            I::Primitive { primitive, to, operands } => {
                return self.primitive(primitive, to, code.slots(operands));
            }
            I::Watch { .. } | I::Receive { .. } | I::Fault { .. } | I::Halt | I::Exhausted => {
                return self.leave_to_slow_path();
            }
        }
        Flow::GoesOn
    }

    pub(super) fn give(&mut self, to: Slot, result: impl FnOnce(&mut Self) -> Register) {
        let result = result(self);
        self.set(to, result);
    }

    fn give_part(&mut self, to: Slot, whole: Slot, part: impl FnOnce(&mut Self, Register) -> Register) {
        let whole = self.get(whole);
        self.give(to, |this| part(this, whole));
    }

    /// Jumps if the condition is as `wanted`.
    fn test(&mut self, wanted: bool, to: Address, condition: impl FnOnce(&mut Self) -> Register) {
        let condition = condition(self);
        self.jump_if(condition, wanted, to);
    }
}
