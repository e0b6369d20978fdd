//! Going through the expressions that stand directly inside another.

use super::ast::{Declaration, Definition, DefinitionKind, Expr, ExprKind, Function, Item};
use crate::source::Span;

impl Expr {
    /// The items of a body, or of the first part of a `Try`.
    pub fn items(&self) -> &[Item] {
        match &self.kind {
            ExprKind::Body(items) => items,
            ExprKind::Try(attempt) => &attempt.attempt,
            _ => &[],
        }
    }

    /// Visits this expression and all that it holds, in reading order.
    pub fn each_within<'ast>(&'ast self, visit: &mut dyn FnMut(&'ast Expr)) {
        visit(self);
        self.each_part(&mut |part| part.each_within(visit));
    }

    pub fn each_part<'ast>(&'ast self, visit: &mut dyn FnMut(&'ast Expr)) {
        use ExprKind::*;
        match &self.kind {
            Literal(_) | Name(_) | InfixValue(..) | PrefixValue(..) | Fail | Broken => {}
            List(members) | Tuple(members) | Stream(members) => members.iter().for_each(visit),
            Copy(original, parts) => {
                [&**original].into_iter().chain(parts.iter().map(|it| &it.1)).for_each(visit)
            }
            Lambda(function) => function.each_part(visit),
            Apply(function, arguments) => [&**function].into_iter().chain(arguments).for_each(visit),
            Call(_, inner)
            | Prefix(_, _, inner)
            | NewBox(_, inner)
            | Test(inner)
            | Collect(inner)
            | Unique(inner) => visit(inner),
            Chain(first, links) => {
                [&**first].into_iter().chain(links.iter().map(|it| &it.operand)).for_each(visit)
            }
            Body(items) => items.iter().for_each(|item| item.each_part(visit)),
            Assign(target, value) => [&**target, value].into_iter().for_each(visit),
            If(it) => [&it.condition, &it.then].into_iter().chain(&it.otherwise).for_each(visit),
            Try(it) => {
                it.attempt.iter().for_each(|item| item.each_part(visit));
                it.then.iter().chain(&it.otherwise).for_each(visit);
            }
            Choose(it) => it.cases.iter().flat_map(|(condition, body)| [condition, body]).for_each(visit),
            ChooseMatching(subject, cases) => {
                visit(subject);
                cases.each_part(visit);
            }
            For(it) => [&it.members, &it.body].into_iter().for_each(visit),
            While(it) => [&it.condition, &it.body].into_iter().for_each(visit),
        }
    }
}

impl Declaration {
    /// The code that it runs as part of the program, which an `Example` does not.
    pub fn each_part<'ast>(&'ast self, visit: &mut dyn FnMut(&'ast Expr)) {
        match self {
            Declaration::Definition(definition) => definition.each_part(visit),
            Declaration::Execute { body, .. } => visit(body),
            _ => {}
        }
    }
}

impl Definition {
    pub fn each_part<'ast>(&'ast self, visit: &mut dyn FnMut(&'ast Expr)) {
        match &self.kind {
            DefinitionKind::Value(value) => visit(value),
            DefinitionKind::Var(var) => var.sizes.iter().chain([&var.initial]).for_each(visit),
            DefinitionKind::Function(function) => function.each_part(visit),
        }
    }
}

impl Function {
    fn each_part<'ast>(&'ast self, visit: &mut dyn FnMut(&'ast Expr)) {
        self.clauses.iter().flat_map(|clause| clause.guard.iter().chain([&clause.body])).for_each(visit);
    }
}

impl Item {
    /// From its first name or pattern to the end of its last expression. An `Assume` has none.
    pub fn span(&self) -> Option<Span> {
        let mut span = match self {
            Item::Definition(definition) => definition.name.span,
            Item::Match(pattern, _) => pattern.span,
            Item::Extract(extract) => extract.span,
            Item::Expr(expr) => expr.span,
            Item::Assume(_) | Item::Broken(_) => return None,
        };
        self.each_part(&mut |part| span = span.to(part.span));
        Some(span)
    }

    pub fn each_part<'ast>(&'ast self, visit: &mut dyn FnMut(&'ast Expr)) {
        match self {
            Item::Definition(definition) => definition.each_part(visit),
            Item::Match(_, value) | Item::Expr(value) => visit(value),
            Item::Extract(extract) => visit(&extract.source),
            Item::Assume(_) | Item::Broken(_) => {}
        }
    }
}
