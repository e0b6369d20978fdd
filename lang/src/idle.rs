//! Finds the statements on which a program's result cannot depend, so that a fork in one does not pass for a search.
//!
//! ```text
//! Execute
//!   Extract [$(?n)] from bxStdin.
//!   Let x = each [1, 2].  {x == 2}       these two are idle: nothing that is printed uses `x`
//!   Writeln[answers#n].
//! %Execute
//! ```
//!
//! In each body, a statement is *needed* if it prints, reads or gives the body's value, or if it binds a name that a
//! needed one uses. The others fall into groups that share names. A group can still matter, by failing or by
//! assigning, so it is idle only in these cases:
//!
//! - it uses nothing from outside itself but the library, and so does the same every time;
//! - it assigns nothing, and its failing cannot lead to another answer, because it stands in a `Try` with no `then`
//!   or `else`, or directly in an `Execute`.
//!
//! A group that gives several threads can matter even so. Whoever leaves idle statements out must therefore run the
//! program again, to see that its result is the same.

use rustc_hash::FxHashSet;

use crate::deeds::{Deed, Deeds};
use crate::load::{Role, Unit};
use crate::names::Names;
use crate::source::{Sources, Span};
use crate::syntax::ast::{Declaration, Expr, ExprKind, Item};
use crate::types::Typing;

/// The [span](Item::span) of each idle statement in the program's own files.
pub fn statements(sources: &Sources, units: &[Unit], names: &Names, typing: &Typing) -> FxHashSet<Span> {
    let uses = names.at.iter().map(|(&span, &id)| (span, names.binding(id).name.span));
    let mut uses = Vec::from_iter(uses.filter(|(_, defined)| !sources.is_library(defined.file)));
    uses.sort_unstable();
    let mut finder = Finder { uses, deeds: Deeds::new(names, typing), idle: FxHashSet::default() };
    for declaration in
        units.iter().filter(|it| it.role == Role::Program).flat_map(|it| &it.package.declarations)
    {
        let is_execute = matches!(declaration, Declaration::Execute { .. });
        declaration.each_part(&mut |whole| {
            whole.each_within(&mut |expr| match &expr.kind {
                ExprKind::Body(items) => finder.body(items, is_execute && std::ptr::eq(expr, whole)),
                ExprKind::Try(_) if is_bare_try(expr) => finder.body(expr.items(), false),
                _ => {}
            })
        });
    }
    finder.idle
}

struct Finder<'run, 'ast> {
    /// Each place that uses one of the program's own names, with the place that binds it. In order.
    uses: Vec<(Span, Span)>,
    deeds: Deeds<'run, 'ast>,
    idle: FxHashSet<Span>,
}

/// What is known of the statements of a group.
#[derive(Clone, Copy, Default)]
struct Group {
    uses_outside: bool,
    may_matter: bool,
}

impl<'ast> Finder<'_, 'ast> {
    fn body(&mut self, items: &'ast [Item], is_execute: bool) {
        let (items, spans): (Vec<&Item>, Vec<Span>) =
            items.iter().filter_map(|it| Some((it, it.span()?))).unzip();
        let sources = Vec::from_iter(spans.iter().map(|&span| self.sources_of(span, &spans)));
        let mut is_needed = vec![false; items.len()];
        for (index, item) in items.iter().enumerate().rev() {
            is_needed[index] |= gives_or_fails(item, index + 1 == items.len())
                || matches!(item, Item::Extract(_))
                || self.may_do(item, &[Deed::Print, Deed::Read]);
            if is_needed[index] {
                sources[index].iter().flatten().for_each(|&source| is_needed[source] = true);
            }
        }

        // Each statement leads to an earlier one of its group, and the earliest to itself.
        let mut leaders = Vec::from_iter(0..items.len());
        let mut groups = vec![Group::default(); items.len()];
        for index in (0..items.len()).filter(|&index| !is_needed[index]) {
            let is_contained = is_execute || matches!(items[index], Item::Expr(expr) if is_bare_try(expr));
            let mut group = Group {
                uses_outside: false,
                may_matter: !is_contained || self.may_do(items[index], &[Deed::Assign]),
            };
            for &source in &sources[index] {
                let Some(source) = source.filter(|&source| !is_needed[source]) else {
                    group.uses_outside = true;
                    continue;
                };
                let (theirs, ours) = (leader(&mut leaders, source), leader(&mut leaders, index));
                group.uses_outside |= groups[theirs].uses_outside;
                group.may_matter |= groups[theirs].may_matter;
                leaders[theirs.max(ours)] = theirs.min(ours);
            }
            groups[leader(&mut leaders, index)] = group;
        }
        for index in (0..items.len()).filter(|&index| !is_needed[index]) {
            let Group { uses_outside, may_matter } = groups[leader(&mut leaders, index)];
            self.idle.extend((!uses_outside || !may_matter).then_some(spans[index]));
        }
    }

    /// For each name that the code at `span` uses, which of `statements` binds it. None if it comes from outside them.
    fn sources_of(&self, span: Span, statements: &[Span]) -> Vec<Option<usize>> {
        let first = self.uses.partition_point(|(used, _)| *used < span.at_start());
        let inside =
            self.uses[first..].iter().take_while(|(used, _)| used.file == span.file && used.start < span.end);
        let holder = |bound: Span| {
            let index = statements.partition_point(|it| it.start <= bound.start).checked_sub(1)?;
            statements[index].has_start_of(bound).then_some(index)
        };
        inside.map(|&(_, bound)| holder(bound)).collect()
    }

    fn may_do(&mut self, item: &'ast Item, deeds: &[Deed]) -> bool {
        let mut may = false;
        item.each_part(&mut |part| may = may || self.deeds.may_do(part, deeds));
        may
    }
}

fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}

/// Whether the item is its body's value, or a `{false}`.
fn gives_or_fails(item: &Item, is_last: bool) -> bool {
    let Item::Expr(expr) = item else { return false };
    match expr.kind {
        ExprKind::Fail => true,
        ExprKind::Test(_) | ExprKind::Call(..) | ExprKind::Assign(..) => false,
        _ => is_last && !is_bare_try(expr),
    }
}

fn is_bare_try(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Try(attempt) if attempt.then.is_none() && attempt.otherwise.is_none())
}
