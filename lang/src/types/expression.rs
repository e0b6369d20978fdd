//! Expressions and bodies. What is expected is pushed inward, so that blame falls on the smallest part.

use rustc_hash::FxHashMap;

use super::Checker;
use super::arena::{Maker, Node, Type};
use super::clash::{Mismatch, Reason};
use crate::builtin::Primitive;
use crate::syntax::ast::*;

impl<'ast> Checker<'_, 'ast> {
    pub(super) fn infer(&mut self, expr: &'ast Expr) -> Type {
        let found = self.arena.fresh();
        self.check(expr, found, Reason::Uses(expr.span));
        found
    }

    pub(super) fn check(&mut self, expr: &'ast Expr, expected: Type, reason: Reason<'ast>) {
        self.arena.allow_work();
        let mistakes = self.mistakes;
        if let Some(found) = self.own_type(expr, expected, reason) {
            // If there is a mistake inside a call, an operation or a tuple, we cannot know what type it was
            // meant to have.
            let is_doubtful = self.mistakes > mistakes
                && matches!(
                    expr.kind,
                    ExprKind::Apply(..) | ExprKind::Chain(..) | ExprKind::Prefix(..) | ExprKind::Tuple(_)
                );
            let found = if is_doubtful { Type::UNKNOWN } else { found };
            self.unify_or_report(Mismatch { expr: Some(expr), span: expr.span, found, expected, reason });
            if let ExprKind::Literal(literal) = &expr.kind {
                self.note_letter(literal, expr.span, expected);
            }
        }
        self.check_size(expr.span);
    }

    /// The type that `expr` has, or None if its parts have been checked against `expected`.
    fn own_type(&mut self, expr: &'ast Expr, expected: Type, reason: Reason<'ast>) -> Option<Type> {
        match &expr.kind {
            ExprKind::Literal(literal) => return Some(literal_type(literal)),
            ExprKind::Name(name) => return Some(self.name(name)),
            ExprKind::InfixValue(operator, span) => return Some(self.infix_as_value(operator, *span)),
            ExprKind::PrefixValue(operator, span) => return Some(self.prefix_as_value(*operator, *span)),
            ExprKind::Prefix(operator, span, operand) => return Some(self.prefix(*operator, *span, operand)),
            ExprKind::Chain(first, links) => return Some(self.chain(first, links, expected)),
            ExprKind::Apply(function, arguments) => return Some(self.application(function, arguments)),
            ExprKind::Call(procedure, argument) => return Some(self.call(procedure, argument)),
            ExprKind::List(members) => return Some(self.list(members, expected, reason)),
            ExprKind::Tuple(members) => return Some(self.tuple(members, expected, reason)),
            ExprKind::Copy(original, replacements) => return Some(self.copy(original, replacements)),
            ExprKind::NewBox(_, content) => {
                let content = self.infer(content);
                return Some(self.arena.make(Maker::Box, &[content]));
            }
            ExprKind::Collect(body) => {
                let member = self.infer(body);
                return Some(self.arena.list(member));
            }
            ExprKind::Assign(..) | ExprKind::Test(_) | ExprKind::For(_) | ExprKind::While(_) => {
                self.statement(expr);
                return Some(Type::UNIT);
            }
            ExprKind::Broken => {
                self.mistakes += 1;
                return Some(Type::UNKNOWN);
            }
            ExprKind::Fail => {}
            ExprKind::Lambda(function) => self.function(function, expr.span, None, expected, reason),
            ExprKind::Body(items) => return self.items(items, expected, reason),
            ExprKind::Unique(body) => self.check(body, expected, reason),
            ExprKind::Stream(bodies) => self.alternatives(bodies.iter(), expected, reason, "parts"),
            ExprKind::If(conditional) => return self.conditional(conditional, expr, expected, reason),
            ExprKind::Try(attempt) => return self.attempt(attempt, expr, expected, reason),
            ExprKind::Choose(choose) => {
                choose.cases.iter().for_each(|(condition, _)| self.condition(condition));
                self.alternatives(choose.cases.iter().map(|(_, body)| body), expected, reason, "cases");
            }
            ExprKind::ChooseMatching(subject, cases) => {
                let found = self.infer(subject);
                if !cases.clauses.is_empty() {
                    self.cases(cases, &[found], Reason::Matched(subject.span), expected, reason);
                }
            }
        }
        None
    }

    pub(super) fn name(&mut self, name: &Name) -> Type {
        let scheme = self.names.lookup(name).and_then(|id| self.schemes[id.0 as usize]);
        let found = match scheme {
            Some(_) if self.names.is_builtin(name, Primitive::Abs) => {
                let number = self.number(name.span);
                self.arena.function(number, number)
            }
            Some(scheme) if scheme.is_polymorphic => {
                self.arena.instantiate(scheme.body, &mut FxHashMap::default())
            }
            Some(scheme) => scheme.body,
            None => Type::UNKNOWN,
        };
        self.mistakes += usize::from(matches!(self.arena.node(found), Node::Unknown));
        found
    }

    fn list(&mut self, members: &'ast [Expr], expected: Type, reason: Reason<'ast>) -> Type {
        let member = self.arena.list_member(expected).unwrap_or_else(|| self.arena.fresh());
        self.alternatives(members.iter(), member, reason, "members");
        self.arena.list(member)
    }

    fn tuple(&mut self, members: &'ast [Expr], expected: Type, reason: Reason<'ast>) -> Type {
        if let Some(parts) =
            self.arena.parts(expected, Maker::Tuple).filter(|parts| parts.len() == members.len())
        {
            members.iter().zip(parts.iter()).for_each(|(member, &part)| self.check(member, part, reason));
            return expected;
        }
        let parts: Vec<Type> = members.iter().map(|member| self.infer(member)).collect();
        self.arena.make(Maker::Tuple, &parts)
    }

    /// Expressions that must all have one type.
    fn alternatives(
        &mut self,
        mut all: impl Iterator<Item = &'ast Expr>,
        expected: Type,
        reason: Reason<'ast>,
        what: &'static str,
    ) {
        let Some(first) = all.next() else { return };
        let later_reason = self.reason_for_later(expected, reason, first, what);
        let mistakes = self.mistakes;
        self.check(first, expected, reason);
        for later in all {
            // After one alternative has clashed, the later ones probably have its type too, so they are not
            // compared.
            let expected = if self.mistakes > mistakes { Type::UNKNOWN } else { expected };
            self.check(later, expected, later_reason);
        }
    }

    /// Why the alternatives after `first` must have its type. Asked before `first` is checked.
    pub(super) fn reason_for_later(
        &self,
        expected: Type,
        reason: Reason<'ast>,
        first: &Expr,
        what: &'static str,
    ) -> Reason<'ast> {
        if self.arena.is_open(expected) {
            Reason::SameAs { first: first.result().span, what }
        } else {
            reason
        }
    }

    fn condition(&mut self, condition: &'ast Expr) {
        self.check(condition, Type::BOOLEAN, Reason::Must("a condition"));
    }

    fn conditional(
        &mut self,
        conditional: &'ast If,
        whole: &Expr,
        expected: Type,
        reason: Reason<'ast>,
    ) -> Option<Type> {
        self.condition(&conditional.condition);
        let Some(otherwise) = &conditional.otherwise else {
            return Some(self.without_else("If", whole, |this, reason| {
                this.check(&conditional.then, Type::UNIT, reason)
            }));
        };
        self.alternatives([&conditional.then, otherwise].into_iter(), expected, reason, "branches");
        None
    }

    fn attempt(
        &mut self,
        attempt: &'ast Try,
        whole: &Expr,
        expected: Type,
        reason: Reason<'ast>,
    ) -> Option<Type> {
        let success = |this: &mut Self, expected, reason| match &attempt.then {
            Some(then) => {
                this.items(&attempt.attempt, Type::UNIT, Reason::Statements("a `Try` that has a `then`"));
                this.check(then, expected, reason);
            }
            None => {
                if let Some(found) = this.items(&attempt.attempt, expected, reason) {
                    this.require(whole.span, found, expected, reason);
                }
            }
        };
        let Some(otherwise) = &attempt.otherwise else {
            return Some(self.without_else("Try", whole, |this, reason| success(this, Type::UNIT, reason)));
        };
        let first = match (&attempt.then, attempt.attempt.last()) {
            (Some(last), _) | (None, Some(Item::Expr(last))) => last,
            _ => whole,
        };
        let later_reason = self.reason_for_later(expected, reason, first, "branches");
        success(self, expected, reason);
        self.check(otherwise, expected, later_reason);
        None
    }

    fn without_else(
        &mut self,
        word: &'static str,
        whole: &Expr,
        check: impl FnOnce(&mut Self, Reason<'ast>),
    ) -> Type {
        let mistakes = self.mistakes;
        check(self, Reason::NoElse { word, whole: whole.span });
        if self.mistakes > mistakes { Type::UNKNOWN } else { Type::UNIT }
    }

    /// The type of a body that ends with no expression; None if its last was checked against `expected`.
    fn items(&mut self, items: &'ast [Item], expected: Type, reason: Reason<'ast>) -> Option<Type> {
        for (index, item) in items.iter().enumerate() {
            match item {
                Item::Expr(last) if index + 1 == items.len() => {
                    self.check(last, expected, reason);
                    return None;
                }
                Item::Expr(statement) => self.check(statement, Type::UNIT, Reason::NotLast),
                Item::Definition(definition) => self.local_definition(definition),
                Item::Assume(assume) => self.assume(assume),
                Item::Match(pattern, value) => {
                    let found = self.infer(value);
                    self.pattern(pattern, found, Reason::Matched(value.span));
                }
                Item::Extract(extract) => self.extract(extract),
                Item::Broken(_) => self.mistakes += 1,
            }
        }
        Some(if let Some(Item::Broken(_)) = items.last() { Type::UNKNOWN } else { Type::UNIT })
    }

    fn statement(&mut self, statement: &'ast Expr) {
        match &statement.kind {
            ExprKind::Assign(target, value) => {
                let content = self.arena.fresh();
                let holder = self.arena.make(Maker::Box, &[content]);
                self.check(target, holder, Reason::Target);
                self.check(value, content, Reason::Content(target.span));
            }
            ExprKind::Test(condition) => self.condition(condition),
            ExprKind::For(it) => {
                let member = self.arena.fresh();
                let list = self.arena.list(member);
                self.check(&it.members, list, Reason::Must("what a `For` runs through"));
                self.pattern(&it.pattern, member, Reason::Members(it.members.span));
                self.check(&it.body, Type::UNIT, Reason::Statements("a `For`"));
            }
            ExprKind::While(it) => {
                self.condition(&it.condition);
                self.check(&it.body, Type::UNIT, Reason::Statements("a `While`"));
            }
            _ => {}
        }
    }

    fn extract(&mut self, extract: &'ast Extract) {
        self.check(&extract.source, Type::INPUT, Reason::Must("what an `Extract` reads from"));
        for target in extract.targets() {
            let found = self.readable(target);
            self.pattern(target, found, Reason::Matched(target.span));
        }
    }
}

pub fn literal_type(literal: &Literal) -> Type {
    match literal {
        Literal::Integer(_) => Type::INTEGER,
        Literal::Real(_) => Type::REAL,
        Literal::Boolean(_) => Type::BOOLEAN,
        Literal::Char(_) => Type::CHAR,
        Literal::Text(_) => Type::STRING,
    }
}
