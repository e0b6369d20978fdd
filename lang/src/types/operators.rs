//! Prefix and infix operators.

use super::Checker;
use super::application::Callee;
use super::arena::{Maker, Type};
use super::clash::Reason;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Infix, Link, Prefix};

impl<'ast> Checker<'_, 'ast> {
    pub(super) fn prefix(&mut self, operator: Prefix, span: Span, operand: &'ast Expr) -> Type {
        if let (Prefix::Content, ExprKind::Copy(original, _)) = (operator, &operand.kind) {
            return self.content_of_copy(span, original);
        }
        let (parameter, result) = self.prefix_signature(operator, span);
        self.check(operand, parameter, Reason::Operand { operator: operator.spelling(), span, left: None });
        result
    }

    pub(super) fn prefix_as_value(&mut self, operator: Prefix, span: Span) -> Type {
        let (parameter, result) = self.prefix_signature(operator, span);
        self.arena.function(parameter, result)
    }

    pub(super) fn infix_as_value(&mut self, operator: &Infix, span: Span) -> Type {
        let [left, right, result] = self.infix_signature(operator, span);
        let pair = self.arena.tuple(&[left, right]);
        self.arena.function(pair, result)
    }

    pub(super) fn chain(&mut self, first: &'ast Expr, links: &'ast [Link], expected: Type) -> Type {
        let outer = self.before_operator;
        if let ExprKind::Apply(_, arguments) = &first.kind {
            self.before_operator =
                arguments.last().map(|last| (last.span, last.span.to(links[0].operand.span)));
        }
        let found = match links[0].operator {
            Infix::Cons | Infix::Join => self.list_chain(first, links, expected),
            Infix::Compare(_) => {
                self.comparison(first, &links[0]);
                Type::BOOLEAN
            }
            _ => self.left_to_right(first, links),
        };
        self.before_operator = outer;
        found
    }

    /// Checks `left` against the link's operand, and gives the type of both.
    pub(super) fn comparison(&mut self, left: &'ast Expr, link: &'ast Link) -> Type {
        let sides = self.infer(left);
        let reason =
            Reason::Operand { operator: link.operator.spelling(), span: link.span, left: Some(left) };
        self.check(&link.operand, sides, reason);
        sides
    }

    /// Also serves `^`, `and` and `or`, whose types come out the same however they group.
    fn left_to_right(&mut self, first: &'ast Expr, links: &'ast [Link]) -> Type {
        // The left operand is `first`, and from then on the result of the operators so far.
        let (mut result, mut left_span) = (Type::UNKNOWN, first.span);
        for (index, link) in links.iter().enumerate() {
            let mistakes = self.mistakes;
            let [left_type, right_type, gives] = self.infix_signature(&link.operator, link.span);
            let reason = |left| match &link.operator {
                Infix::Named(name) => Reason::Argument(Callee { name: Some(name), span: name.span }),
                operator => Reason::Operand { operator: operator.spelling(), span: link.span, left },
            };
            let left_expr = (index == 0).then_some(first);
            match left_expr {
                Some(expr) if self.is_negative_argument(expr, link) => return Type::UNKNOWN,
                Some(expr) => self.check(expr, left_type, reason(None)),
                None => self.require(left_span, result, left_type, reason(None)),
            }
            if self.mistakes > mistakes {
                self.infer(&link.operand);
            } else {
                self.check(&link.operand, right_type, reason(left_expr.filter(|_| left_type == right_type)));
                if let Infix::Index = link.operator {
                    self.settle_latest_index(left_span, link.operand.span);
                }
            }
            result = if self.mistakes > mistakes { Type::UNKNOWN } else { gives };
            left_span = left_span.to(link.operand.span);
        }
        result
    }

    fn list_chain(&mut self, first: &'ast Expr, links: &'ast [Link], expected: Type) -> Type {
        let member = self.arena.list_member(expected).unwrap_or_else(|| self.arena.fresh());
        let list = self.arena.list(member);
        let operands = [first].into_iter().chain(links.iter().map(|link| &link.operand));
        for (index, operand) in operands.enumerate() {
            let link = &links[index.min(links.len() - 1)];
            let is_member = index < links.len() && matches!(link.operator, Infix::Cons);
            let reason = Reason::Operand { operator: link.operator.spelling(), span: link.span, left: None };
            self.check(operand, if is_member { member } else { list }, reason);
        }
        list
    }

    /// Reports `f -3`, which subtracts from a function. Returns true if it reported.
    fn is_negative_argument(&mut self, left: &Expr, link: &Link) -> bool {
        let (ExprKind::Name(name), Infix::Subtract) = (&left.kind, &link.operator) else { return false };
        let scheme = self.names.lookup(name).and_then(|id| self.schemes[id.0 as usize]);
        let is_function = scheme.is_some_and(|it| self.arena.maker(it.body) == Some(Maker::Function));
        if is_function {
            let (function, operand) = (&name.text, self.quote(link.operand.span, "..."));
            let problem = crate::Problem::error(format!("this subtracts from the function `{function}`"))
                .label(link.span, "between two values, `-` is subtraction")
                .help(format!("To pass a negative number, write `{function}(-{operand})`."));
            self.report(problem);
        }
        is_function
    }

    fn prefix_signature(&mut self, operator: Prefix, span: Span) -> (Type, Type) {
        match operator {
            Prefix::Content => {
                let content = self.arena.fresh();
                (self.arena.make(Maker::Box, &[content]), content)
            }
            Prefix::Text => (self.shown_at(span), Type::STRING),
            Prefix::Negate => {
                let number = self.number(span);
                (number, number)
            }
            Prefix::Not => (Type::BOOLEAN, Type::BOOLEAN),
        }
    }

    /// The types of the left operand, the right operand and the result.
    fn infix_signature(&mut self, operator: &Infix, span: Span) -> [Type; 3] {
        match operator {
            Infix::Index => self.indexing(span),
            Infix::Add | Infix::Subtract | Infix::Multiply | Infix::Distance => [self.number(span); 3],
            Infix::Divide => {
                let number = self.number(span);
                [number, number, Type::REAL]
            }
            Infix::Power => {
                let number = self.number(span);
                [number, Type::INTEGER, number]
            }
            Infix::Pad => [self.shown_at(span), Type::INTEGER, Type::STRING],
            Infix::Cons | Infix::Join => {
                let member = self.arena.fresh();
                let list = self.arena.list(member);
                [if let Infix::Cons = operator { member } else { list }, list, list]
            }
            Infix::Compare(_) => {
                let sides = self.arena.fresh();
                [sides, sides, Type::BOOLEAN]
            }
            Infix::And | Infix::Or => [Type::BOOLEAN; 3],
            Infix::Named(name) => {
                let signature @ [left, right, result] =
                    [self.arena.fresh(), self.arena.fresh(), self.arena.fresh()];
                let pair = self.arena.tuple(&[left, right]);
                let (found, expected) = (self.name(name), self.arena.function(pair, result));
                self.require(span, found, expected, Reason::Infix);
                signature
            }
        }
    }

    fn shown_at(&mut self, span: Span) -> Type {
        let shown = self.arena.fresh();
        self.shown.push((span, shown));
        shown
    }
}
