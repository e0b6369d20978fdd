//! Going through the expressions that stand directly inside another.

use super::ast::{Definition, DefinitionKind, Expr, ExprKind, Function, Item};

impl Expr {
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
    fn each_part<'ast>(&'ast self, visit: &mut dyn FnMut(&'ast Expr)) {
        match self {
            Item::Definition(definition) => definition.each_part(visit),
            Item::Match(_, value) | Item::Expr(value) => visit(value),
            Item::Extract(extract) => visit(&extract.source),
            Item::Assume(_) | Item::Broken(_) => {}
        }
    }
}
