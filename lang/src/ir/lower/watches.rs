//! Puts watches into a traced program. Any other gets the same code without them.

use super::Lowering;
use crate::ir::{Operand, Operation, Return, Role, Watch, Way};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::Value;

/// A failed test shows the values of at most this many names.
const MOST_NAMES: usize = 8;

impl<'ast> Lowering<'_, 'ast> {
    pub(super) fn watch(&mut self, watch: Watch, operands: impl Into<Vec<Operand>>, span: Span) -> Operand {
        if !self.program.data.is_traced {
            return Value::UNIT.into();
        }
        self.program.data.watches.push(watch);
        self.emit(Operation::Watch(self.program.data.watches.len() as u32 - 1), operands, span)
    }

    /// An operation that forks over values.
    pub(super) fn forking(
        &mut self,
        operation: Operation,
        operands: impl Into<Vec<Operand>>,
        span: Span,
    ) -> Operand {
        let place = self.watch(Watch::Fork, [], span);
        let result = self.emit_as(Role::Each, operation, operands, span);
        self.watch(Watch::Resume(Return::NextWay), [place], span);
        result
    }

    /// How to speak of a value that the call at `span` chooses.
    pub(super) fn way_of(&self, span: Span) -> Way {
        Way::Value(self.named_calls.get(&Span { end: span.start, ..span }).copied())
    }

    /// Remembers that `target` is what the value of a call is for, in case the call chooses it.
    pub(super) fn name_choice(&mut self, target: Span, value: &Expr) {
        if self.program.data.is_traced
            && let ExprKind::Apply(function, _) = &value.result().kind
        {
            self.named_calls.insert(Span { end: function.span.start, ..function.span }, target);
        }
    }

    /// Fails. A trace shows the values of the local names that `condition` uses.
    pub(super) fn fail_because(&mut self, condition: Option<&'ast Expr>, role: Role, span: Span) {
        let (mut names, mut values) = (Vec::new(), Vec::new());
        let mut waiting = Vec::from_iter(condition.filter(|_| self.program.data.is_traced));
        // Only what binds no name is searched, so every name found is in scope here.
        while let Some(expr) = waiting.pop().filter(|_| names.len() < MOST_NAMES) {
            match &expr.kind {
                ExprKind::Name(name) => {
                    let id = self.binding(name);
                    let is_new = !self.names.binding(id).is_local_function()
                        && !names.iter().any(|it| *it == *name.text);
                    if let Some(&value) = self.builder.values.get(&id).filter(|_| is_new) {
                        names.push(name.text.to_string());
                        values.push(value);
                    }
                }
                ExprKind::List(parts) | ExprKind::Tuple(parts) => waiting.extend(parts.iter().rev()),
                ExprKind::Apply(function, arguments) => {
                    waiting.extend(arguments.iter().rev().chain([&**function]))
                }
                ExprKind::Chain(first, links) => {
                    waiting.extend(links.iter().rev().map(|link| &link.operand).chain([&**first]))
                }
                ExprKind::Copy(original, replacements) => {
                    waiting.extend(replacements.iter().rev().map(|(_, value)| value).chain([&**original]))
                }
                ExprKind::Prefix(_, _, operand) => waiting.push(operand),
                _ => {}
            }
        }
        self.watch(Watch::Failing(names), values, span);
        self.fail(role, span);
    }
}
