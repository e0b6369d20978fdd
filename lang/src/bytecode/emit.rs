//! Chooses the instructions for each statement and exit.

use super::instruction::{Bits, Word};
use super::slots::{Allocation, allocate};
use super::{Address, Bytecode, Instruction, Operands, Origin, Routine, Slot, moves};
use crate::ir::{
    self, BlockId, Callee, Entry, Exit, Function, Operand, Operation, Primitive, Statement, Test, Transfer,
};
use crate::value::Value;

/// Makes code for the functions that the entries lead to. They must be arranged.
pub fn generate(program: ir::Program, is_optimised: bool) -> Bytecode {
    let reachable = program.reachable();
    let ir::Program { functions, entries, data } = program;
    let mut code = Bytecode {
        instructions: vec![Instruction::Exhausted, Instruction::Backtrack, Instruction::PassOn],
        origins: vec![Origin::default(); 3],
        operands: Vec::new(),
        routines: Vec::new(),
        starts: vec![Bytecode::EXHAUSTED; functions.len()],
        entries: Vec::new(),
        needed: Vec::new(),
        largest_frame: 1,
        data,
    };
    for id in reachable {
        code.starts[id] = code.instructions.len() as Address;
        Emitter::function(&functions[id], &functions, &mut code);
    }
    for instruction in &mut code.instructions {
        if let Instruction::Call { to, .. } | Instruction::TailCall { to, .. } = instruction {
            *to = code.starts[*to as usize];
        }
    }
    code.needed = super::flow::needed_slots(&code);
    if is_optimised {
        super::fuse::fuse(&mut code.instructions);
        super::switches::add(&mut code);
    }
    code.entries = entries
        .iter()
        .map(|it| Entry { purpose: it.purpose, span: it.span, code: code.starts[it.code.index()] })
        .collect();
    code
}

/// Until a function is finished its jumps hold block numbers, and until all are, calls hold function numbers.
struct Emitter<'run> {
    function: &'run Function,
    code: &'run mut Bytecode,
    allocation: Allocation,
    frame_size: u32,
    /// For each statement and exit, whether a thread that this function has left may be waiting before it.
    may_be_waiting: Vec<bool>,
    origin: Origin,
    /// The next slot for a constant that the current instruction needs in one.
    spare: Slot,
}

impl Emitter<'_> {
    fn function(function: &Function, functions: &[Function], code: &mut Bytecode) {
        let allocation = allocate(function, functions);
        let operand_lists = function
            .blocks
            .iter()
            .flat_map(|block| block.statements.iter().map(|it| &it.operands).chain([&block.exit.operands]));
        let constants =
            operand_lists.map(|operands| operands.iter().filter(|it| it.constant().is_some()).count());
        let frame_size = allocation.first_spare + constants.max().unwrap_or(0).max(1) as u32;
        let start = code.instructions.len();
        let may_be_waiting = ir::effects::may_be_waiting(function, functions);
        let mut emitter = Emitter {
            function,
            code,
            allocation,
            frame_size,
            may_be_waiting,
            origin: Origin::default(),
            spare: 0,
        };
        let block_starts = emitter.blocks();

        let Allocation { mut lifetimes, first_spare } = emitter.allocation;
        lifetimes.retain(|lifetime| lifetime.start <= lifetime.end);
        for target in code.instructions[start..].iter_mut().filter_map(Instruction::target_mut) {
            *target = block_starts[*target as usize];
        }
        code.largest_frame = code.largest_frame.max(frame_size as usize);
        code.routines.push(Routine {
            name: function.name.clone(),
            start: start as Address,
            frame_size,
            first_spare,
            forks: function.effects.forks,
            lifetimes,
        });
    }

    /// Gives the address of each block.
    fn blocks(&mut self) -> Vec<Address> {
        let mut is_alternative = vec![false; self.function.blocks.len()];
        let mut starts = Vec::new();
        for (id, block) in self.function.blocks.iter().enumerate() {
            starts.push(self.code.instructions.len() as Address);
            if is_alternative[id] {
                let moment = self.origin.moment + 2;
                self.push_from(self.origin_at(block.exit.site, moment), Instruction::DropChoice);
            }
            for statement in &block.statements {
                self.advance(statement.site);
                self.statement(statement);
            }
            self.advance(block.exit.site);
            self.exit(&block.exit, id);
            if let Transfer::Choice { alternative, .. } = block.exit.transfer {
                is_alternative[alternative] = true;
            }
        }
        starts
    }

    fn origin_at(&self, site: ir::SiteId, moment: u32) -> Origin {
        Origin { site, moment, may_be_kept: self.may_be_waiting[moment.div_ceil(2) as usize - 1] }
    }

    fn advance(&mut self, site: ir::SiteId) {
        self.origin = self.origin_at(site, self.origin.moment + 2);
        self.spare = self.allocation.first_spare;
    }

    fn statement(&mut self, statement: &Statement) {
        use Instruction::*;
        let (to, frame_size) = (self.allocation.lifetimes[statement.result.index()].slot, self.frame_size);
        let operands = &statement.operands[..];
        let mut slot = |index: usize| self.slot(operands[index]);
        let (instruction, on_resuming) = match statement.operation {
            Operation::Cons => (Cons { to, head: slot(0), tail: slot(1) }, None),
            Operation::Head => (Head { to, list: slot(0) }, None),
            Operation::Tail | Operation::LatestTail => (Tail { to, list: slot(0) }, None),
            Operation::Field(index) => (Field { to, object: slot(0), index }, None),
            Operation::SetTail => (SetTail { cell: slot(0), tail: slot(1) }, None),
            Operation::NewBox { is_shared, is_librarys } => {
                (NewBox { to, content: slot(0), is_shared, tag: is_librarys.into() }, None)
            }
            Operation::Content => (Content { to, holder: slot(0) }, None),
            Operation::Assign => (Assign { target: slot(0), content: slot(1) }, None),
            Operation::LoadGlobal(global) => (LoadGlobal { to, global }, None),
            Operation::StoreGlobal(global) => (StoreGlobal { global, from: slot(0) }, None),
            Operation::Height => (Height { to }, None),
            Operation::Cut => (Cut { height: slot(0) }, None),
            Operation::Disarm => (Disarm { height: slot(0) }, None),
            Operation::EachMember => (EachMember { to, list: slot(0), frame_size }, Some(NextMember { to })),
            Operation::EachSuffix { skips_empty: false } => {
                (EachSuffix { to, list: slot(0), frame_size }, Some(NextSuffix { to }))
            }
            Operation::EachSuffix { skips_empty: true } => {
                (EachCell { to, list: slot(0), frame_size }, Some(NextCell { to }))
            }
            Operation::EachInRange => {
                (EachInRange { to, first: slot(0), last: slot(1), frame_size }, Some(NextInRange { to }))
            }
            Operation::Call(Callee::Closure(_)) => {
                (CallClosure { closure: slot(0), argument: slot(1), frame_size }, Some(Receive { to }))
            }
            Operation::Call(Callee::Known(id)) => {
                (Call { to: id.0, arguments: self.operands(operands), frame_size }, Some(Receive { to }))
            }
            Operation::Watch(watch) => (Watch { watch, to, operands: self.operands(operands) }, None),
            Operation::Make(kind, tag) => {
                let header = Word::new(Value::header(kind, tag, operands.len()));
                (Make { to, header, fields: self.operands(operands) }, None)
            }
            Operation::Real(bits) => (LoadReal { to, real: Bits::new(bits) }, None),
            Operation::Wrap => (Wrap { to, from: slot(0) }, None),
            Operation::Unwrap => (Unwrap { to, from: slot(0) }, None),
            Operation::OnReals(primitive) => (self.on_reals(primitive, to, operands), None),
            Operation::Primitive(primitive) => (self.primitive(primitive, to, operands), None),
        };
        self.push(instruction);
        if let Some(instruction) = on_resuming {
            self.push_from(self.origin_at(self.origin.site, self.origin.moment + 1), instruction);
        }
    }

    fn primitive(&mut self, primitive: Primitive, to: Slot, operands: &[Operand]) -> Instruction {
        use Instruction::*;
        let integer = |operand: &Operand| short(*operand).filter(|word| word % 2 == 0 && *word != i32::MIN);
        let mut slot = |index: usize| self.slot(operands[index]);
        match (primitive, operands) {
            (ir::Primitive::Add, [left, right] | [right, left]) if let Some(constant) = integer(right) => {
                AddConstant { to, left: self.slot(*left), constant }
            }
            (ir::Primitive::Subtract, [left, right]) if let Some(constant) = integer(right) => {
                AddConstant { to, left: self.slot(*left), constant: -constant }
            }
            (ir::Primitive::Multiply, [left, right] | [right, left])
                if let Some(constant) = integer(right) =>
            {
                MultiplyConstant { to, left: self.slot(*left), constant }
            }
            (ir::Primitive::Add, [_, _]) => Add { to, left: slot(0), right: slot(1) },
            (ir::Primitive::Subtract, [_, _]) => Subtract { to, left: slot(0), right: slot(1) },
            (ir::Primitive::Multiply, [_, _]) => Multiply { to, left: slot(0), right: slot(1) },
            (ir::Primitive::Div, [_, _]) => Div { to, left: slot(0), right: slot(1) },
            (ir::Primitive::Mod, [_, _]) => Mod { to, left: slot(0), right: slot(1) },
            (ir::Primitive::BitAnd, [_, _]) => BitAnd { to, left: slot(0), right: slot(1) },
            (ir::Primitive::BitOr, [_, _]) => BitOr { to, left: slot(0), right: slot(1) },
            (ir::Primitive::BitXor, [_, _]) => BitXor { to, left: slot(0), right: slot(1) },
            (ir::Primitive::ShiftLeft, [_, _]) => ShiftLeft { to, left: slot(0), right: slot(1) },
            (ir::Primitive::ShiftRight, [_, _]) => ShiftRight { to, left: slot(0), right: slot(1) },
            (ir::Primitive::Index, [_, _]) => Index { to, collection: slot(0), index: slot(1) },
            (ir::Primitive::MatrixMember, [_, _, _]) => {
                MatrixMember { to, matrix: slot(0), row: slot(1), column: slot(2) }
            }
            (ir::Primitive::AfterPrefix, [_, _]) => AfterPrefix { to, list: slot(0), prefix: slot(1) },
            (ir::Primitive::Abs, [_]) => Abs { to, from: slot(0) },
            (ir::Primitive::BitCount, [_]) => BitCount { to, from: slot(0) },
            (ir::Primitive::Divide, [_, _]) => Divide { to, left: slot(0), right: slot(1) },
            (ir::Primitive::Real, [_]) => ToReal { to, from: slot(0) },
            (ir::Primitive::Rank, [_]) => Rank { to, from: slot(0) },
            (ir::Primitive::ArrayLength, [_]) => ArrayLength { to, from: slot(0) },
            (ir::Primitive::Negate, [_]) => Negate { to, from: slot(0) },
            _ => Primitive { primitive, to, operands: self.operands(operands) },
        }
    }

    fn on_reals(&mut self, operator: Primitive, to: Slot, operands: &[Operand]) -> Instruction {
        use Instruction::*;
        let mut slot = |index: usize| self.slot(operands[index]);
        match operator {
            ir::Primitive::Add => RealAdd { to, left: slot(0), right: slot(1) },
            ir::Primitive::Subtract => RealSubtract { to, left: slot(0), right: slot(1) },
            ir::Primitive::Multiply => RealMultiply { to, left: slot(0), right: slot(1) },
            ir::Primitive::Divide => RealDivide { to, left: slot(0), right: slot(1) },
            ir::Primitive::Negate => RealNegate { to, from: slot(0) },
            ir::Primitive::Sqrt => Sqrt { to, from: slot(0) },
            ir::Primitive::Floor => Floor { to, from: slot(0) },
            _ => RealAbs { to, from: slot(0) },
        }
    }

    fn exit(&mut self, exit: &Exit, current: BlockId) {
        use Instruction::*;
        let (operands, frame_size) = (&exit.operands[..], self.frame_size);
        let instruction = match exit.transfer {
            Transfer::Jump(target) => {
                self.pass(operands, target);
                return self.go_to(target, current);
            }
            Transfer::Branch { test, yes, no } => {
                let (taken_if, taken, other) =
                    if yes == current + 1 { (false, no, yes) } else { (true, yes, no) };
                let branch = self.branch(test, operands, taken_if, taken as Address);
                self.push(branch);
                return self.go_to(other, current);
            }
            Transfer::Choice { first, alternative } => {
                self.push(Choice { alternative: alternative as Address, frame_size });
                return self.go_to(first, current);
            }
            Transfer::Return => Return { from: self.slot(operands[0]) },
            Transfer::TailCall(Callee::Known(id)) => {
                TailCall { to: id.0, arguments: self.operands(operands), frame_size }
            }
            Transfer::TailCall(Callee::Closure(_)) => TailCallClosure {
                closure: self.slot(operands[0]),
                argument: self.slot(operands[1]),
                frame_size,
            },
            Transfer::Fail => Fail,
            Transfer::Fault(complaint) => Fault { complaint, about: self.operands(operands) },
            Transfer::Halt => Halt,
        };
        self.push(instruction);
    }

    /// A jump that is taken if the test gives `wanted`.
    fn branch(&mut self, test: Test, operands: &[Operand], wanted: bool, to: Address) -> Instruction {
        use Instruction::*;
        let either = |if_true, if_false| if wanted { if_true } else { if_false };
        match (test, operands) {
            (Test::IsVariant(number), _) => {
                let value = self.slot(operands[0]);
                either(JumpIfVariant { value, number, to }, JumpUnlessVariant { value, number, to })
            }
            (Test::Equal, &[left, right] | &[right, left]) if let Some(constant) = short(right) => {
                let left = self.slot(left);
                either(JumpIfSame { left, constant, to }, JumpUnlessSame { left, constant, to })
            }
            (Test::Less, &[left, right])
                if let Some(constant) = short(right).filter(|word| word % 2 == 0) =>
            {
                let left = self.slot(left);
                either(JumpIfBelow { left, constant, to }, JumpUnlessBelow { left, constant, to })
            }
            // Among Integers, `k < x` is the opposite of `x < k + 1`.
            (Test::Less, &[left, right])
                if let Some(constant) =
                    short(left).filter(|word| word % 2 == 0).and_then(|it| it.checked_add(2)) =>
            {
                let left = self.slot(right);
                either(JumpUnlessBelow { left, constant, to }, JumpIfBelow { left, constant, to })
            }
            (Test::Equal, _) => {
                let (left, right) = (self.slot(operands[0]), self.slot(operands[1]));
                either(JumpIfEqual { left, right, to }, JumpUnlessEqual { left, right, to })
            }
            (Test::RealLess, _) => {
                let (left, right) = (self.slot(operands[0]), self.slot(operands[1]));
                either(JumpIfRealLess { left, right, to }, JumpUnlessRealLess { left, right, to })
            }
            (Test::Less, _) => {
                let (left, right) = (self.slot(operands[0]), self.slot(operands[1]));
                either(JumpIfLess { left, right, to }, JumpUnlessLess { left, right, to })
            }
        }
    }

    /// Puts the operands of a jump in the slots of its target's parameters.
    fn pass(&mut self, operands: &[Operand], target: BlockId) {
        let lifetimes = &self.allocation.lifetimes;
        let parameters = self.function.blocks[target].parameters.iter().map(|it| lifetimes[it.index()]);
        let (mut moves, mut loads) = (Vec::new(), Vec::new());
        for (parameter, operand) in parameters.zip(operands).filter(|(it, _)| it.start <= it.end) {
            match *operand {
                Operand::Variable(from) => moves.push((parameter.slot, lifetimes[from.index()].slot)),
                Operand::Constant(value) => {
                    loads.push(Instruction::Load { to: parameter.slot, value: Word::new(value) })
                }
            }
        }
        let moves = moves::in_sequence(&moves, self.spare)
            .into_iter()
            .map(|(to, from)| Instruction::Move { to, from });
        moves.chain(loads).for_each(|instruction| self.push(instruction));
    }

    fn go_to(&mut self, target: BlockId, current: BlockId) {
        let to = target as Address;
        if target <= current {
            self.push(Instruction::Repeat { to });
        } else if target > current + 1 {
            self.push(Instruction::Jump { to });
        }
    }

    fn slot(&mut self, operand: Operand) -> Slot {
        match operand {
            Operand::Variable(variable) => self.allocation.lifetimes[variable.index()].slot,
            Operand::Constant(value) => {
                self.spare += 1;
                self.push(Instruction::Load { to: self.spare - 1, value: Word::new(value) });
                self.spare - 1
            }
        }
    }

    fn operands(&mut self, operands: &[Operand]) -> Operands {
        let start = self.code.operands.len() as u32;
        for &operand in operands {
            let slot = self.slot(operand);
            self.code.operands.push(slot);
        }
        Operands { start, count: operands.len() as u32 }
    }

    fn push(&mut self, instruction: Instruction) {
        self.push_from(self.origin, instruction);
    }

    fn push_from(&mut self, origin: Origin, instruction: Instruction) {
        self.code.instructions.push(instruction);
        self.code.origins.push(origin);
    }
}

/// A constant as the 32 bits that an instruction can hold, unless it is larger, a Real or on the heap.
fn short(operand: Operand) -> Option<i32> {
    i32::try_from(
        operand.constant().filter(|value| !value.is_pointer() && value.as_real().is_none())?.signed(),
    )
    .ok()
}
