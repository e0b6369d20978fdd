//! One arm for each instruction, in the order of the interpreter's `dispatch`, which says what each must do.

use super::calls::Callee;
use super::forks::Over;
use super::heap::{field, head, tail};
use super::numbers::Integer::{In, Word};
use super::{Flow, Translator};
use crate::bytecode::{Instruction, Slot};
use crate::native::assembler::Condition::Equal;
use crate::native::assembler::{Operation, RealOperation, TEMP};
use crate::native::state::state;
use crate::value::{CELL, Kind, OBJECT, Value};

impl Translator<'_> {
    pub(super) fn instruction(&mut self, instruction: Instruction) -> Flow {
        use Instruction as I;
        let code = self.code;
        match instruction {
            I::Move { to, from } => self.move_slot(to, from),
            I::Load { to, value } => self.load_constant(to, value.value()),
            I::LoadGlobal { to, global } => {
                let result = self.target(to);
                self.asm.copy(result, state!(globals));
                self.asm.copy(result, result.at(global as usize * size_of::<Value>()));
                self.exit_if(result, Equal, Value::ABSENT.signed());
                self.set(to, result);
            }
            I::StoreGlobal { global, from } => {
                self.asm.copy(TEMP, state!(globals));
                self.asm.store(TEMP.at(global as usize * size_of::<Value>()), self.place_of(from));
            }

            I::Add { to, left, right } => self.add(Operation::Add, to, left, In(right)),
            I::Subtract { to, left, right } => self.add(Operation::Subtract, to, left, In(right)),
            I::Multiply { to, left, right } => self.multiply(to, left, In(right)),
            I::AddConstant { to, left, constant } => self.add(Operation::Add, to, left, Word(constant)),
            I::MultiplyConstant { to, left, constant } => self.multiply(to, left, Word(constant)),
            I::Div { to, left, right } => self.div_or_mod(to, [left, right], true),
            I::Mod { to, left, right } => self.div_or_mod(to, [left, right], false),
            I::Abs { to, from } => self.abs(to, from),
            I::Negate { to, from } => self.negate(to, from),
            I::BitAnd { to, left, right } => self.bitwise(Operation::And, to, [left, right]),
            I::BitOr { to, left, right } => self.bitwise(Operation::Or, to, [left, right]),
            I::BitXor { to, left, right } => self.bitwise(Operation::Xor, to, [left, right]),
            I::BitCount { to, from } => self.bit_count(to, from),
            I::ShiftLeft { to, left, right } => self.shift(to, [left, right], true),
            I::ShiftRight { to, left, right } => self.shift(to, [left, right], false),

            I::LoadReal { to, real } => self.load_real(to, real.real()),
            I::Wrap { to, from } => self.wrap(to, from),
            I::Unwrap { to, from } => self.unwrap(to, from),
            I::RealAdd { to, left, right } => self.on_reals(RealOperation::Add, to, [left, right]),
            I::RealSubtract { to, left, right } => self.on_reals(RealOperation::Subtract, to, [left, right]),
            I::RealMultiply { to, left, right } => self.on_reals(RealOperation::Multiply, to, [left, right]),
            I::RealDivide { to, left, right } => self.on_reals(RealOperation::Divide, to, [left, right]),
            I::RealNegate { to, from } => self.on_sign(Operation::Xor, i64::MIN, to, from),
            I::RealAbs { to, from } => self.on_sign(Operation::And, i64::MAX, to, from),
            I::Sqrt { to, from } => self.square_root(to, from),
            I::Divide { to, left, right } => self.divide(to, [left, right]),
            I::ToReal { to, from } => {
                let real = self.exact(to, from);
                self.set(to, real);
            }
            I::Floor { to, from } => self.floor(to, from),

            I::Rank { to, from } => self.rank(to, from),
            I::ArrayLength { to, from } => self.array_length(to, from),
            I::Primitive { primitive, to, operands } => self.primitive(primitive, to, code.slots(operands)),

            I::Cons { to, head, tail } => self.make(to, None, &[head, tail], CELL),
            I::Head { to, list } => self.load(to, list, head),
            I::Tail { to, list } => self.load(to, list, tail),
            I::Make { to, header, fields } => self.make(to, Some(header.value()), code.slots(fields), OBJECT),
            I::Field { to, object, index } => self.load(to, object, |it| field(it, index)),
            I::Index { to, collection, index } => self.index(to, collection, index),
            I::MatrixMember { to, matrix, row, column } => self.matrix_member(to, [matrix, row, column]),
            I::AfterPrefix { to, list, prefix } => self.after_prefix(to, list, prefix),
            I::NewBox { to, content, is_shared, tag } => {
                let first_box = Value::object_at(0).box_in(0, is_shared);
                self.make(to, Some(Value::header(Kind::Boxes, tag, 1)), &[content], first_box.0);
            }
            I::Content { to, holder } => self.content(to, holder),
            I::SetTail { cell, tail } => self.set_tail(cell, tail),
            I::Assign { target, content } => self.assign(target, content),

            I::Jump { to } => return self.jump(to),
            I::Repeat { to } => return self.repeat(to),
            I::JumpIfEqual { left, right, to } => self.branch_if_equal([left, right], true, to),
            I::JumpUnlessEqual { left, right, to } => self.branch_if_equal([left, right], false, to),
            I::JumpIfLess { left, right, to } => self.branch_if_less([left, right], true, to),
            I::JumpUnlessLess { left, right, to } => self.branch_if_less([left, right], false, to),
            I::JumpIfRealLess { left, right, to } => self.branch_if_real_less([left, right], true, to),
            I::JumpUnlessRealLess { left, right, to } => self.branch_if_real_less([left, right], false, to),
            I::JumpIfSame { left, constant, to } => self.branch_if_same(left, constant, true, to),
            I::JumpUnlessSame { left, constant, to } => self.branch_if_same(left, constant, false, to),
            I::JumpIfBelow { left, constant, to } => self.branch_if_below(left, constant, true, to),
            I::JumpUnlessBelow { left, constant, to } => self.branch_if_below(left, constant, false, to),
            I::JumpIfVariant { value, number, to } => self.branch_if_variant(value, number, true, to),
            I::JumpUnlessVariant { value, number, to } => self.branch_if_variant(value, number, false, to),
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
            I::Receive { to } => self.receive(to),
            I::Return { from } => return self.give_back(from),

            I::Choice { alternative, .. } => {
                let fork = self.prepare_fork(alternative);
                self.fork(fork, [0.into(); 2]);
            }
            I::DropChoice => self.drop_choice(),
            I::EachMember { to, list, .. } => return self.first_of_list(to, list, Over::Members),
            I::EachSuffix { to, list, .. } => return self.first_of_list(to, list, Over::Suffixes),
            I::EachCell { to, list, .. } => return self.first_of_list(to, list, Over::Cells),
            I::NextMember { to } => self.next_of_list(to, Over::Members),
            I::NextSuffix { to } => self.next_of_list(to, Over::Suffixes),
            I::NextCell { to } => self.next_of_list(to, Over::Cells),
            I::EachInRange { to, first, last, .. } => return self.first_in_range(to, [first, last]),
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

            I::Watch { watch, to, operands } => self.watch(watch, to, operands),
            I::Fault { .. } | I::Halt | I::Exhausted => return self.leave_to_interpreter(),
            I::SplitList { .. } | I::TwoFields { .. } => {
                unreachable!("superinstructions have been taken apart")
            }
        }
        Flow::GoesOn
    }

    fn load_constant(&mut self, to: Slot, value: Value) {
        let result = self.target(to);
        self.asm.copy(result, value.signed());
        if value.is_small() { self.set_small(to, result) } else { self.set(to, result) }
    }
}
