//! Expressions that give their value in one place: literals, collections and operators.

use super::Lowering;
use super::builder::Destination;
use super::calls::Callable;
use crate::ir::{Operand, Operation, Primitive, Watch};
use crate::source::Span;
use crate::syntax::ast::{
    Comparison, Definition, DefinitionKind, Expr, ExprKind, Infix, Link, Literal, Name, Prefix, Sharing,
};
use crate::types::Operands;
use crate::value::{Kind, Value};

impl<'ast> Lowering<'_, 'ast> {
    pub(super) fn value(&mut self, expr: &'ast Expr) -> Operand {
        self.plain_value(expr)
            .unwrap_or_else(|| self.joined(|this, destination| this.control(expr, destination)))
    }

    pub(super) fn expr(&mut self, expr: &'ast Expr, destination: Destination) {
        match self.plain_value(expr) {
            Some(value) => self.send(value, destination, expr.span),
            None => self.control(expr, destination),
        }
    }

    /// The operands for an argument that is passed as `width` members.
    pub(super) fn spread(&mut self, argument: &'ast Expr, width: usize) -> Vec<Operand> {
        match &argument.kind {
            ExprKind::Tuple(members) if members.len() == width => self.values(members),
            _ => {
                let whole = self.value(argument);
                self.members(whole, width, argument.span)
            }
        }
    }

    /// What a `Let` of a value, or a `Var`, binds.
    pub(super) fn defined_value(&mut self, definition: &'ast Definition) -> Operand {
        let span = definition.name.span;
        let value = match &definition.kind {
            DefinitionKind::Value(value) => {
                self.name_choice(span, value);
                self.value(value)
            }
            DefinitionKind::Var(var) => {
                let mut operands = self.values(&var.sizes);
                let content = self.value(&var.initial);
                operands.extend([content, Value::boolean(var.sharing == Sharing::Shared).into()]);
                let made = match &var.sizes[..] {
                    [] => self.new_box(var.sharing, content, span),
                    [size] => self.primitive(Primitive::Boxes, operands, span.to(size.span)),
                    [.., size] => self.primitive(Primitive::BoxGrid, operands, span.to(size.span)),
                };
                if var.sharing == Sharing::Shared { self.watch_made(made, span) } else { made }
            }
            DefinitionKind::Function(_) => {
                unreachable!("a function is lowered where it is defined or first used")
            }
        };
        self.check_assumption(self.binding(&definition.name), value);
        self.watch(Watch::Bound, [value], span);
        value
    }

    pub(super) fn literal(&mut self, literal: &Literal) -> Operand {
        let constants = &mut self.program.data.constants;
        Operand::Constant(match literal {
            Literal::Integer(integer) => constants.new_integer(integer),
            Literal::Real(real) => constants.new_real(*real),
            Literal::Boolean(truth) => Value::boolean(*truth),
            Literal::Char(character) => Value::char(*character),
            Literal::Text(text) => constants.string(text),
        })
    }

    pub(super) fn new_box(&mut self, sharing: Sharing, content: Operand, span: Span) -> Operand {
        let (is_shared, is_librarys) = (sharing == Sharing::Shared, self.is_in_library);
        self.emit(Operation::NewBox { is_shared, is_librarys }, [content], span)
    }

    /// None, with nothing written, for an expression that branches or calls.
    fn plain_value(&mut self, expr: &'ast Expr) -> Option<Operand> {
        let span = expr.span;
        Some(match &expr.kind {
            _ if self.is_too_large() => Value::UNIT.into(),
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Name(name) => self.name(name),
            ExprKind::InfixValue(operator, at) => self.closure(&Callable::Infix(operator, *at), span),
            ExprKind::PrefixValue(operator, at) => self.closure(&Callable::Prefix(*operator, *at), span),
            ExprKind::Lambda(function) => self.lambda(function),
            ExprKind::List(members) => {
                let members = self.values(members);
                members.into_iter().rfold(Value::NIL.into(), |tail, head| self.cons(head, tail, span))
            }
            ExprKind::Tuple(members) => {
                let members = self.values(members);
                match members.iter().map(|it| it.constant()).collect::<Option<Vec<_>>>() {
                    Some(constants) if !constants.is_empty() => {
                        self.program.data.constants.object(Kind::Tuple, 0, constants).into()
                    }
                    _ => self.tuple(&members, span),
                }
            }
            ExprKind::Copy(original, replacements) => self.copy(original, replacements, span)?,
            ExprKind::NewBox(sharing, content) => {
                let content = self.value(content);
                let made = self.new_box(*sharing, content, span);
                if *sharing == Sharing::Shared { self.watch_made(made, span) } else { made }
            }
            ExprKind::Assign(target, content) => {
                let operands = [self.value(target), self.value(content)];
                self.assign(operands, target, content, span);
                Value::UNIT.into()
            }
            ExprKind::Prefix(operator, at, operand) if *operator != Prefix::Not => {
                let operand = self.value(operand);
                self.prefix(*operator, *at, operand, span)
            }
            ExprKind::Chain(first, links)
                if links[0].operator.groups_right()
                    && !matches!(links[0].operator, Infix::And | Infix::Or) =>
            {
                let mut operands = vec![self.value(first)];
                operands.extend(links.iter().map(|link| self.value(&link.operand)));
                let last = operands.pop()?;
                links.iter().zip(operands).rfold(last, |right, (link, left)| {
                    self.infix(&link.operator, link.span, [left, right], span)
                })
            }
            _ => return None,
        })
    }

    /// `original{name := value, ...}`.
    fn copy(
        &mut self,
        original: &'ast Expr,
        replacements: &'ast [(Name, Expr)],
        span: Span,
    ) -> Option<Operand> {
        let (variant, _) = self.names.part(&replacements[0].0)?;
        let (number, count) = self.names.variant(&self.names.binding(variant).name)?;
        let original = self.value(original);
        let mut parts = vec![None; count];
        for (name, value) in replacements {
            parts[self.names.part(name)?.1 as usize] = Some(self.value(value));
        }
        let part = |(index, new): (u32, Option<Operand>)| {
            new.unwrap_or_else(|| self.emit(Operation::Field(index), [original], span))
        };
        let parts: Vec<Operand> = (0..).zip(parts).map(part).collect();
        Some(self.emit(Operation::Make(Kind::Variant, number), parts, span))
    }

    fn values(&mut self, exprs: &'ast [Expr]) -> Vec<Operand> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn cons(&mut self, head: Operand, tail: Operand, span: Span) -> Operand {
        match (head, tail) {
            (Operand::Constant(head), Operand::Constant(tail)) => {
                self.program.data.constants.cons(head, tail).into()
            }
            _ => self.emit(Operation::Cons, [head, tail], span),
        }
    }

    pub(super) fn chain(&mut self, first: &'ast Expr, links: &'ast [Link], destination: Destination) {
        let Some((last, earlier)) = links.split_last() else { return };
        if let Infix::And | Infix::Or = last.operator {
            let (yes, no) = self.truth_blocks(destination, last.span);
            for operand in [first].into_iter().chain(earlier.iter().map(|link| &link.operand)) {
                let next = self.new_block();
                let (yes, no) = if let Infix::And = last.operator { (next, no) } else { (yes, next) };
                self.expr(operand, Destination::Branch { yes, no });
                self.switch_to(next);
            }
            return self.expr(&last.operand, destination);
        }
        let mut left = self.value(first);
        for link in earlier {
            left = self.joined(|this, destination| this.link(left, link, first.span, destination));
        }
        self.link(left, last, first.span, destination);
    }

    fn link(&mut self, left: Operand, link: &'ast Link, start: Span, destination: Destination) {
        let span = start.to(link.operand.span);
        let operands = [left, self.value(&link.operand)];
        match &link.operator {
            Infix::Named(name) => self.call_with_pair(name, operands, span, destination),
            operator => {
                self.invoke(&Callable::Infix(operator, link.span), operands.to_vec(), span, destination)
            }
        }
    }

    /// `at` is the operator's own span.
    pub(super) fn prefix(&mut self, operator: Prefix, at: Span, operand: Operand, span: Span) -> Operand {
        match operator {
            Prefix::Content => self.emit(Operation::Content, [operand], span),
            Prefix::Text => self.primitive(Primitive::Text, [operand, self.shape(at)], span),
            Prefix::Negate => match operand.constant().and_then(|it| Value::small(-it.as_small()?)) {
                Some(negated) => negated.into(),
                None => self.operator(Primitive::Negate, at, [operand], span),
            },
            Prefix::Not => self.joined(|this, to| {
                this.compare(Comparison::NotEqual, [operand, Value::TRUE.into()], [at, span], to)
            }),
        }
    }

    /// An operator that neither branches nor calls. `at` is its own span.
    pub(super) fn infix(
        &mut self,
        operator: &Infix,
        at: Span,
        [left, right]: [Operand; 2],
        span: Span,
    ) -> Operand {
        let primitive = match operator {
            Infix::Index if let Some(Operands::Tuple(_)) = self.typing.operands.get(&at) => {
                let [row, column] = [0, 1].map(|index| self.emit(Operation::Field(index), [right], span));
                return self.primitive(Primitive::MatrixMember, [left, row, column], span);
            }
            Infix::Index => Primitive::Index,
            // A square is much the commonest power, and a product is quicker.
            Infix::Power if right == Value::index(2).into() => {
                return self.operator(Primitive::Multiply, at, [left, left], span);
            }
            Infix::Power => return self.primitive(Primitive::Power, [left, right], span),
            Infix::Multiply => Primitive::Multiply,
            Infix::Divide => Primitive::Divide,
            Infix::Add => Primitive::Add,
            Infix::Subtract => Primitive::Subtract,
            Infix::Join => Primitive::Join,
            Infix::Cons => return self.cons(left, right, span),
            Infix::Pad => return self.primitive(Primitive::PaddedText, [left, right, self.shape(at)], span),
            Infix::Distance => {
                let difference = self.operator(Primitive::Subtract, at, [left, right], span);
                return self.operator(Primitive::Abs, at, [difference], span);
            }
            Infix::Named(_) | Infix::Compare(_) | Infix::And | Infix::Or => {
                unreachable!("these branch or call")
            }
        };
        self.operator(primitive, at, [left, right], span)
    }

    /// What the operator at `at` does, to Reals if that is what it is given.
    pub(super) fn operator(
        &mut self,
        primitive: Primitive,
        at: Span,
        operands: impl Into<Vec<Operand>>,
        span: Span,
    ) -> Operand {
        if !self.typing.is_on_reals(at) {
            return self.wrapped(Operation::Primitive(primitive), operands, span);
        }
        self.on_reals(primitive, &operands.into(), span)
    }

    /// Folding removes the unwrapping of what has just been wrapped.
    pub(super) fn on_reals(&mut self, primitive: Primitive, operands: &[Operand], span: Span) -> Operand {
        let bare: Vec<Operand> = operands.iter().map(|&it| self.unwrap(it, span)).collect();
        self.wrapped(Operation::OnReals(primitive), bare, span)
    }

    /// The operation's result, as a value.
    pub(super) fn wrapped(
        &mut self,
        operation: Operation,
        operands: impl Into<Vec<Operand>>,
        span: Span,
    ) -> Operand {
        let result = self.emit(operation, operands, span);
        if operation.gives_bare() { self.emit(Operation::Wrap, [result], span) } else { result }
    }

    pub(super) fn unwrap(&mut self, real: Operand, span: Span) -> Operand {
        self.emit(Operation::Unwrap, [real], span)
    }

    fn shape(&self, operator: Span) -> Operand {
        Value::index(self.typing.shown[&operator].0 as usize).into()
    }
}
