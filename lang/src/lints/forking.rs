//! Whether some code can fork or fail, going by the definitions that it mentions.

use rustc_hash::FxHashSet;

use crate::builtin::Builtin;
use crate::builtin::Primitive::{At, Get, StringToInteger, StringToReal};
use crate::names::{BindingId, BindingKind, Names};
use crate::syntax::ast::{DefinitionKind, Expr, ExprKind, Infix, Item, Name, Pattern, PatternKind};
use crate::types::Typing;

/// How many expressions are looked at in all. Past that, everything is taken to fork.
const MOST_VISITS: usize = 1_000_000;

pub struct Forking<'run, 'ast> {
    names: &'run Names<'ast>,
    typing: &'run Typing,
    visits_left: usize,
}

impl<'run, 'ast> Forking<'run, 'ast> {
    pub fn new(names: &'run Names<'ast>, typing: &'run Typing) -> Self {
        Self { names, typing, visits_left: MOST_VISITS }
    }

    /// Whether `body` surely neither forks nor has a test. Tests count because `[: f x :]` is a fair way to ask
    /// whether `f x` fails, even if it never forks.
    pub fn is_plain(&mut self, body: &'ast Expr) -> bool {
        // Each expression waits with the span outside which a local name may hold an unknown function. The
        // parts of a top-level function have no such span, since its parameters hold only what its callers
        // mention.
        let (mut waiting, mut seen) = (vec![(body, Some(body.span))], FxHashSet::<BindingId>::default());
        while let Some((expr, outermost)) = waiting.pop() {
            self.visits_left = self.visits_left.saturating_sub(1);
            if self.visits_left == 0 || branches(expr) {
                return false;
            }
            for id in mentions(expr).filter_map(|name| self.names.lookup(name)).filter(|&id| seen.insert(id))
            {
                let binding = self.names.binding(id);
                let is_from_outside = outermost.is_some_and(|it| !it.has_start_of(binding.name.span));
                match binding.kind {
                    BindingKind::Builtin(Builtin::Each) | BindingKind::Undefined => return false,
                    BindingKind::Builtin(Builtin::Primitive(
                        At | Get | StringToInteger | StringToReal,
                        _,
                    )) => return false,
                    BindingKind::Local(definition) | BindingKind::TopLevel(definition)
                        if let DefinitionKind::Function(function) = &definition.kind =>
                    {
                        if function.all {
                            return false;
                        }
                        let outermost = outermost.filter(|_| binding.is_local());
                        definition.each_part(&mut |part| waiting.push((part, outermost)));
                    }
                    // The value may hold a function that we cannot see, and that function may fork.
                    BindingKind::TopLevel(_) if self.typing.may_hold_function(id) => return false,
                    BindingKind::Local(_) | BindingKind::Matched
                        if is_from_outside && self.typing.may_hold_function(id) =>
                    {
                        return false;
                    }
                    _ => {}
                }
            }
            expr.each_part(&mut |part| waiting.push((part, outermost)));
        }
        true
    }
}

fn mentions(expr: &Expr) -> impl Iterator<Item = &Name> {
    let (name, links) = match &expr.kind {
        ExprKind::Name(name) | ExprKind::Call(name, _) => (Some(name), &[][..]),
        ExprKind::Chain(_, links) => (None, &links[..]),
        _ => (None, &[][..]),
    };
    let infix = links
        .iter()
        .filter_map(|link| if let Infix::Named(name) = &link.operator { Some(name) } else { None });
    name.into_iter().chain(infix)
}

/// Whether the expression forks or fails by itself, whatever its parts do.
fn branches(expr: &Expr) -> bool {
    let has_test = |items: &[Item]| {
        items.iter().any(|item| matches!(item, Item::Match(pattern, _) if !always_fits(pattern)))
    };
    match &expr.kind {
        ExprKind::Stream(_) | ExprKind::Test(_) | ExprKind::Fail => true,
        ExprKind::Choose(choose) => choose.all,
        ExprKind::ChooseMatching(_, cases) => cases.all,
        ExprKind::Lambda(function) => !function.clauses[0].parameters.iter().all(always_fits),
        ExprKind::Body(items) => has_test(items),
        ExprKind::Try(attempt) => has_test(&attempt.attempt),
        _ => false,
    }
}

fn always_fits(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Any | PatternKind::Bind(_) => true,
        PatternKind::Tuple(members) => members.iter().all(always_fits),
        _ => false,
    }
}
