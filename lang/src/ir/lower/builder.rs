//! Writing statements and blocks.

use rustc_hash::FxHashMap;

use super::Lowering;
use super::idle_watches::Doubt;
use crate::ir::{
    Block, BlockId, Complaint, Exit, Function, Operand, Operation, Primitive, Return, Role, Site, Statement,
    Test, Transfer, Watch,
};
use crate::names::BindingId;
use crate::source::Span;
use crate::value::{Kind, Value};

pub struct Builder {
    pub function: Function,
    current: BlockId,
    /// The value of each local name. For a local function with many captures, their tuple.
    pub values: FxHashMap<BindingId, Operand>,
    /// Those that are in scope, oldest first, for a trace to show.
    pub in_scope: Vec<BindingId>,
    /// Whether a case's pattern or guard is being written.
    pub is_in_head: bool,
    pub doubts: Vec<Doubt>,
}

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Return,
    /// A block with one parameter.
    Join(BlockId),
    Branch {
        yes: BlockId,
        no: BlockId,
    },
}

impl Default for Builder {
    fn default() -> Self {
        let function = Function { blocks: vec![Block::default()], ..Function::default() };
        let (values, in_scope, doubts) = Default::default();
        Self { function, current: 0, values, in_scope, is_in_head: false, doubts }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn new_block(&mut self) -> BlockId {
        self.builder.function.new_block(Block::default())
    }

    /// Goes on in `block`. Every exit is followed by this, or by the end of the function.
    pub(super) fn switch_to(&mut self, block: BlockId) {
        self.builder.current = block;
    }

    pub(super) fn parameter_of(&mut self, block: BlockId) -> Operand {
        let variable = self.builder.function.new_variable();
        self.builder.function.blocks[block].parameters.push(variable);
        variable.into()
    }

    /// The value that `write` sends to the destination that it is given.
    pub(super) fn joined(&mut self, write: impl FnOnce(&mut Self, Destination)) -> Operand {
        let join = self.new_block();
        write(self, Destination::Join(join));
        self.switch_to(join);
        self.parameter_of(join)
    }

    pub(super) fn emit(
        &mut self,
        operation: Operation,
        operands: impl Into<Vec<Operand>>,
        span: Span,
    ) -> Operand {
        self.emit_as(Role::Plain, operation, operands, span)
    }

    pub(super) fn emit_as(
        &mut self,
        role: Role,
        operation: Operation,
        operands: impl Into<Vec<Operand>>,
        span: Span,
    ) -> Operand {
        let result = self.builder.function.new_variable();
        let site = self.program.data.sites.add(Site { span, role, owner: self.owner });
        let statement = Statement { result, operation, operands: self.counted(operands.into(), span), site };
        self.builder.function.blocks[self.builder.current].statements.push(statement);
        result.into()
    }

    pub(super) fn primitive(
        &mut self,
        primitive: Primitive,
        operands: impl Into<Vec<Operand>>,
        span: Span,
    ) -> Operand {
        self.emit(Operation::Primitive(primitive), operands, span)
    }

    /// The tuple of `members`, or the only one.
    pub(super) fn tuple(&mut self, members: &[Operand], span: Span) -> Operand {
        match members {
            [] => Value::UNIT.into(),
            [only] => *only,
            _ => self.emit(Operation::Make(Kind::Tuple, 0), members, span),
        }
    }

    /// The inverse of [`Self::tuple`].
    pub(super) fn members(&mut self, tuple: Operand, width: usize, span: Span) -> Vec<Operand> {
        if width == 1 { vec![tuple] } else { self.fields(tuple, width, span) }
    }

    pub(super) fn fields(&mut self, object: Operand, count: usize, span: Span) -> Vec<Operand> {
        (0..count as u32).map(|index| self.emit(Operation::Field(index), [object], span)).collect()
    }

    pub(super) fn exit(&mut self, transfer: Transfer, operands: impl Into<Vec<Operand>>, span: Span) {
        self.exit_as(Role::Plain, transfer, operands, span);
    }

    fn exit_as(&mut self, role: Role, transfer: Transfer, operands: impl Into<Vec<Operand>>, span: Span) {
        let site = self.program.data.sites.add(Site { span, role, owner: self.owner });
        let operands = self.counted(operands.into(), span);
        self.builder.function.blocks[self.builder.current].exit = Exit { transfer, operands, site };
    }

    /// Counts a statement or an exit against the size limit, since code can grow faster than its source.
    fn counted(&mut self, operands: Vec<Operand>, span: Span) -> Vec<Operand> {
        self.room = self.room.saturating_sub(1 + operands.len());
        if self.room == 0 {
            self.overflow.get_or_insert(span);
        }
        operands
    }

    pub(super) fn jump(&mut self, target: BlockId, span: Span) {
        self.exit(Transfer::Jump(target), [], span);
    }

    pub(super) fn fail(&mut self, role: Role, span: Span) {
        self.exit_as(role, Transfer::Fail, [], span);
    }

    /// A new block that only fails.
    pub(super) fn failing_block(&mut self, role: Role, span: Span) -> BlockId {
        let (current, block) = (self.builder.current, self.new_block());
        self.switch_to(block);
        self.fail(role, span);
        self.switch_to(current);
        block
    }

    pub(super) fn fault(&mut self, complaint: Complaint, about: impl Into<Vec<Operand>>, span: Span) {
        self.program.data.complaints.push(complaint);
        self.exit(Transfer::Fault(self.program.data.complaints.len() as u32 - 1), about, span);
    }

    /// Goes on if the test gives `wanted`, and else to `otherwise`.
    pub(super) fn require(
        &mut self,
        test: Test,
        operands: impl Into<Vec<Operand>>,
        wanted: bool,
        otherwise: BlockId,
        span: Span,
    ) {
        let next = self.new_block();
        let (yes, no) = if wanted { (next, otherwise) } else { (otherwise, next) };
        self.exit(Transfer::Branch { test, yes, no }, operands, span);
        self.switch_to(next);
    }

    /// Pushes a choice point that resumes at `alternative`. Gives the value that names the fork in a trace.
    pub(super) fn fork(
        &mut self,
        height: Option<Operand>,
        alternative: BlockId,
        to: Return,
        span: Span,
    ) -> Operand {
        let place = self.watch(Watch::Fork { is_for_case: to == Return::NextCase }, [], span);
        let (first, resumed) = (self.new_block(), self.new_block());
        self.exit(Transfer::Choice { first, alternative: resumed }, Vec::from_iter(height), span);
        self.switch_to(resumed);
        self.watch(Watch::Resume(to), [place], span);
        self.jump(alternative, span);
        self.switch_to(first);
        place
    }

    pub(super) fn send(&mut self, value: Operand, destination: Destination, span: Span) {
        match (destination, value) {
            (Destination::Return, _) => self.exit(Transfer::Return, [value], span),
            (Destination::Join(join), _) => self.exit(Transfer::Jump(join), [value], span),
            (Destination::Branch { yes, no }, Operand::Constant(truth)) => {
                self.jump(if truth == Value::TRUE { yes } else { no }, span)
            }
            (Destination::Branch { yes, no }, _) => {
                self.exit(Transfer::Branch { test: Test::Equal, yes, no }, [value, Value::TRUE.into()], span);
            }
        }
    }

    /// Blocks that send true and false to `destination`.
    pub(super) fn truth_blocks(&mut self, destination: Destination, span: Span) -> (BlockId, BlockId) {
        if let Destination::Branch { yes, no } = destination {
            return (yes, no);
        }
        let current = self.builder.current;
        let [yes, no] = [Value::TRUE, Value::FALSE].map(|truth| {
            let block = self.new_block();
            self.switch_to(block);
            self.send(truth.into(), destination, span);
            block
        });
        self.switch_to(current);
        (yes, no)
    }
}
