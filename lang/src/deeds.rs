//! What some code may do when it runs, going by the definitions that it mentions. In doubt, it may.

use rustc_hash::FxHashSet;

use crate::builtin::{Builtin, Primitive};
use crate::names::{BindingId, BindingKind, Names};
use crate::source::Span;
use crate::splits;
use crate::syntax::ast::{DefinitionKind, Expr, ExprKind, Infix, Item, Name, Pattern, Prefix};
use crate::types::Typing;

#[derive(Clone, Copy, PartialEq)]
pub enum Deed {
    /// Forking, or making a test that can fail.
    Branch,
    /// Leaving another thread waiting.
    Fork,
    Print,
    Read,
    /// Looking in a box or a hash table.
    Look,
    /// Changing a box or a hash table.
    Assign,
}

/// How many expressions are looked at in all. Past that, all code is taken to do everything.
const MOST_VISITS: usize = 1_000_000;

pub struct Deeds<'run, 'ast> {
    names: &'run Names<'ast>,
    typing: &'run Typing,
    visits_left: usize,
}

impl<'run, 'ast> Deeds<'run, 'ast> {
    pub fn new(names: &'run Names<'ast>, typing: &'run Typing) -> Self {
        Self { names, typing, visits_left: MOST_VISITS }
    }

    /// Whether `code` may do any of `deeds`.
    pub fn may_do(&mut self, code: &'ast Expr, deeds: &[Deed]) -> bool {
        let is_asked_for = |done: &[Deed]| done.iter().any(|deed| deeds.contains(deed));
        // Each part waits with the span of `code`, unless it is in a top-level function, whose parameters can hold
        // only what is mentioned along the way.
        let mut waiting: Vec<(_, Option<Span>)> = vec![(code, Some(code.span))];
        let mut seen = FxHashSet::<BindingId>::default();
        while let Some((expr, outermost)) = waiting.pop() {
            self.visits_left = self.visits_left.saturating_sub(1);
            if self.visits_left == 0 || deeds.iter().any(|&deed| does_by_itself(expr, deed, self.names)) {
                return true;
            }
            // No thread is left waiting inside these.
            if deeds == [Deed::Fork] && matches!(expr.kind, ExprKind::Collect(_) | ExprKind::Unique(_)) {
                continue;
            }
            // Showing a value calls no function that it may hold.
            if matches!(&expr.kind, ExprKind::Prefix(Prefix::Text, _, shown) if is_only_names(shown)) {
                continue;
            }
            for id in mentions(expr).filter_map(|name| self.names.lookup(name)).filter(|&id| seen.insert(id))
            {
                let binding = self.names.binding(id);
                let is_from_outside = outermost.is_some_and(|it| !it.has_start_of(binding.name.span));
                match binding.kind {
                    BindingKind::Undefined => return true,
                    BindingKind::Builtin(builtin) if is_asked_for(deeds_of(builtin)) => return true,
                    BindingKind::Local(definition) | BindingKind::TopLevel(definition)
                        if let DefinitionKind::Function(function) = &definition.kind =>
                    {
                        if function.all && is_asked_for(&[Deed::Branch, Deed::Fork]) {
                            return true;
                        }
                        let outermost = outermost.filter(|_| binding.is_local());
                        definition.each_part(&mut |part| waiting.push((part, outermost)));
                    }
                    // Any function may have been put there.
                    BindingKind::TopLevel(_) if self.typing.may_hold_function(id) => return true,
                    BindingKind::Local(_) | BindingKind::Matched
                        if is_from_outside && self.typing.may_hold_function(id) =>
                    {
                        return true;
                    }
                    _ => {}
                }
            }
            expr.each_part(&mut |part| waiting.push((part, outermost)));
        }
        false
    }

    /// Every expression in `code`, and in the functions that it mentions. Each is followed by its own parts. Once the
    /// budget is spent, there are none.
    pub fn reached(&mut self, code: &[&'ast Expr]) -> Vec<&'ast Expr> {
        let (mut waiting, mut reached) = (code.to_vec(), Vec::new());
        let mut seen = FxHashSet::<BindingId>::default();
        while let Some(whole) = waiting.pop().filter(|_| self.visits_left > 0) {
            let first = reached.len();
            whole.each_within(&mut |expr| reached.push(expr));
            self.visits_left = self.visits_left.saturating_sub(reached.len() - first);
            let named =
                reached[first..].iter().flat_map(|it| mentions(it)).filter_map(|it| self.names.lookup(it));
            for id in named.filter(|&id| seen.insert(id)) {
                if let BindingKind::Local(definition) | BindingKind::TopLevel(definition) =
                    self.names.binding(id).kind
                    && self.typing.is_function(id)
                {
                    definition.each_part(&mut |part| waiting.push(part));
                }
            }
        }
        if self.visits_left == 0 { Vec::new() } else { reached }
    }
}

fn is_only_names(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(_) | ExprKind::Literal(_) => true,
        ExprKind::Prefix(Prefix::Content, _, inner) => is_only_names(inner),
        ExprKind::Tuple(members) | ExprKind::List(members) => members.iter().all(is_only_names),
        _ => false,
    }
}

fn deeds_of(builtin: Builtin) -> &'static [Deed] {
    use Primitive::*;
    match builtin {
        Builtin::Each => &[Deed::Branch, Deed::Fork],
        Builtin::Primitive(At | StringToInteger | StringToReal, _) => &[Deed::Branch],
        Builtin::Primitive(Get, _) => &[Deed::Branch, Deed::Look],
        Builtin::Primitive(Has | Entries | EntryCount, _) => &[Deed::Look],
        Builtin::Primitive(Write | Writeln, _) => &[Deed::Print],
        Builtin::Primitive(ReadLine | ReadAll, _) => &[Deed::Read],
        Builtin::Primitive(Put | Delete, _) => &[Deed::Assign],
        _ => &[],
    }
}

/// Whether the expression does the deed, whatever its parts do.
fn does_by_itself(expr: &Expr, deed: Deed, names: &Names) -> bool {
    match deed {
        Deed::Branch => branches(expr),
        Deed::Fork => forks(expr, names),
        Deed::Print => false,
        Deed::Look => {
            matches!(
                expr.kind,
                ExprKind::Prefix(Prefix::Content, ..) | ExprKind::PrefixValue(Prefix::Content, _)
            )
        }
        Deed::Read => expr.items().iter().any(|item| matches!(item, Item::Extract(_))),
        Deed::Assign => matches!(expr.kind, ExprKind::Assign(..)),
    }
}

/// The names that the expression uses, leaving its parts aside.
pub fn mentions(expr: &Expr) -> impl Iterator<Item = &Name> {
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

fn forks(expr: &Expr, names: &Names) -> bool {
    let splits = |pattern| splits::find(pattern, names).is_some();
    match &expr.kind {
        ExprKind::Stream(_) | ExprKind::Choose(_) | ExprKind::ChooseMatching(..) => branches(expr),
        ExprKind::Lambda(function) => function.clauses[0].parameters.iter().any(splits),
        _ => expr.items().iter().any(|item| matches!(item, Item::Match(pattern, _) if splits(pattern))),
    }
}

fn branches(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Stream(_) | ExprKind::Test(_) | ExprKind::Fail => true,
        ExprKind::Choose(choose) => choose.all,
        ExprKind::ChooseMatching(_, cases) => cases.all,
        ExprKind::Lambda(function) => !function.clauses[0].parameters.iter().all(Pattern::always_fits),
        _ => {
            expr.items().iter().any(|item| matches!(item, Item::Match(pattern, _) if !pattern.always_fits()))
        }
    }
}
