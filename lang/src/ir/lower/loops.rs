//! `For` and `While`, as functions that call themselves last, and ranges that need no list.
//!
//! A round that forks thus keeps a frame of its own, to which failure can come back.

use super::Lowering;
use super::builder::Destination;
use super::cases::Subject;
use crate::ir::{BlockId, Callee, Operand, Operation, Primitive, Role, Test, Transfer};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, For, Infix, Name, While};
use crate::value::Value;

/// `first _upto_ last` or `first _downto_ last`, with both ends evaluated.
#[derive(Clone, Copy)]
pub struct Range {
    first: Operand,
    last: Operand,
    descends: bool,
}

impl<'ast> Lowering<'_, 'ast> {
    /// Evaluates the ends of `list` if it is written as a range, and else nothing.
    pub(super) fn range(&mut self, list: &'ast Expr) -> Option<Range> {
        let direction = |name: &Name| {
            let descends = self.names.is_builtin(name, Primitive::Downto);
            (descends || self.names.is_builtin(name, Primitive::Upto)).then_some(descends)
        };
        let (descends, ends) = match &list.kind {
            ExprKind::Chain(first, links)
                if let [link] = &links[..]
                    && let Infix::Named(name) = &link.operator =>
            {
                (direction(name)?, vec![self.value(first), self.value(&link.operand)])
            }
            ExprKind::Apply(function, arguments)
                if let (ExprKind::Name(name), [ends]) = (&function.kind, &arguments[..]) =>
            {
                (direction(name)?, self.spread(ends, 2))
            }
            _ => return None,
        };
        Some(Range { first: ends[0], last: ends[1], descends })
    }

    pub(super) fn each_in_range(&mut self, range: Range, span: Span) -> Operand {
        let oriented = |this: &mut Self, it| {
            if range.descends { this.primitive(Primitive::Negate, [it], span) } else { it }
        };
        let ends = [oriented(self, range.first), oriented(self, range.last)];
        self.forking((Operation::EachInRange, &ends), self.way_of(span), span, oriented)
    }

    pub(super) fn for_loop(&mut self, it: &'ast For, destination: Destination) {
        let span = it.keyword;
        let range = self.range(&it.members);
        let start =
            range.map_or_else(|| vec![self.value(&it.members)], |range| vec![range.first, range.last]);
        self.repeat(span, start, destination, |this, state, done| {
            let member = match range {
                Some(range) => {
                    let ordered = if range.descends { [state[0], state[1]] } else { [state[1], state[0]] };
                    this.require(Test::Less, ordered, false, done, span);
                    state[0]
                }
                None => {
                    this.require(Test::Equal, [state[0], Value::NIL.into()], false, done, span);
                    let head = this.emit(Operation::Head, [state[0]], span);
                    state[0] = this.emit(Operation::Tail, [state[0]], span);
                    head
                }
            };
            let next_round = this.new_block();
            this.first_way(&[(&it.pattern, &Subject::Whole(member))], false, next_round, span, |_| {});
            this.value(&it.body);
            this.jump(next_round, span);
            this.switch_to(next_round);
            if let Some(range) = range {
                let step = if range.descends { Primitive::Subtract } else { Primitive::Add };
                state[0] = this.primitive(step, [member, Value::index(1).into()], span);
            }
        });
    }

    pub(super) fn while_loop(&mut self, it: &'ast While, destination: Destination) {
        self.repeat(it.keyword, Vec::new(), destination, |this, _, done| {
            let yes = this.new_block();
            this.expr(&it.condition, Destination::Branch { yes, no: done });
            this.switch_to(yes);
            this.value(&it.body);
        });
    }

    /// A loop whose `round` updates the state, or goes to the block that it is given.
    fn repeat(
        &mut self,
        keyword: Span,
        start: Vec<Operand>,
        destination: Destination,
        round: impl FnOnce(&mut Self, &mut [Operand], BlockId),
    ) {
        let (code, captures) = (self.new_function("loop"), self.captures(keyword, None));
        self.write_function(code, |this| {
            let mut state: Vec<Operand> = start.iter().map(|_| this.parameter_of(0)).collect();
            this.receive_captures(&captures);
            let done = this.new_block();
            round(this, &mut state, done);
            state.extend(this.captured_values(&captures));
            this.exit(Transfer::TailCall(Callee::Known(code)), state, keyword);
            this.switch_to(done);
            this.send(Value::UNIT.into(), Destination::Return, keyword);
        });
        let operands = [start, self.captured_values(&captures)].concat();
        self.emit_as(Role::Loop, Operation::Call(Callee::Known(code)), operands, keyword);
        self.send(Value::UNIT.into(), destination, keyword);
    }
}
