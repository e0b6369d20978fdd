//! Puts watches into a traced program. Any other gets the same code without them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Lowering;
use super::functions::Known;
use super::idle_watches::{Doubt, Need};
use crate::ir::{Callee, Operand, Operation, Role, Tracing, Watch, WatchPoint, Way};
use crate::limits::MAX_TREE_NAMES;
use crate::names::BindingId;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Function, Infix, Link, Prefix};
use crate::syntax::lexer::words;
use crate::value::{Kind, Value};

/// A failed test or a faulted call shows the values of at most this many names.
const MOST_NAMES: usize = 8;
/// How many of a call's words, and of the names in scope, are looked through for those.
const MOST_WORDS: usize = 64;

impl<'ast> Lowering<'_, 'ast> {
    pub(super) fn traces(&self, level: Tracing) -> bool {
        self.program.data.tracing >= level
    }

    fn wants(&self, watch: &Watch) -> bool {
        self.traces(watch.level())
            && !(self.is_in_library && watch.is_only_the_users())
            && (!self.builder.is_in_head || watch.is_about_an_effect())
    }

    pub(super) fn watch(&mut self, watch: Watch, operands: impl Into<Vec<Operand>>, span: Span) -> Operand {
        if !self.wants(&watch) {
            return Value::UNIT.into();
        }
        let (mut operands, mut scope) = (operands.into(), Vec::new());
        let is_shown = watch.shows_scope() && !self.is_in_library && self.traces(Tracing::Steps);
        let in_scope = if is_shown { &self.builder.in_scope[..] } else { &[] };
        let newest = &in_scope[in_scope.len().saturating_sub(MAX_TREE_NAMES)..];
        for (index, id) in newest.iter().enumerate() {
            let name = |id: &BindingId| &self.names.binding(*id).name.text;
            if newest[index + 1..].iter().all(|later| name(later) != name(id)) {
                scope.push(name(id).to_string());
                operands.push(self.builder.values[id]);
            }
        }
        // These are few, and must not make a program too large to trace.
        self.room += scope.len();
        self.program.data.watches.push(WatchPoint { watch, span, is_librarys: self.is_in_library, scope });
        self.emit(Operation::Watch(self.program.data.watches.len() as u32 - 1), operands, span)
    }

    /// Gives the numbers of the watches that `write` writes.
    pub(super) fn watches_in<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (T, Range<usize>) {
        let first = self.program.data.watches.len();
        (write(self), first..self.program.data.watches.len())
    }

    /// The number of the next variable.
    pub(super) fn next_variable(&self) -> u32 {
        self.builder.function.variable_count
    }

    /// Notes that `watches` may be idle. They stand around the code that has set the variables from `first` on.
    pub(super) fn doubt(&mut self, watches: &[Range<usize>], first: u32, needed_if: Need) {
        if watches.iter().any(|it| !it.is_empty()) {
            let variables = first..self.next_variable();
            self.builder.doubts.push(Doubt { watches: watches.to_vec(), variables, needed_if });
        }
    }

    /// Gives a local name its value, and puts it in scope.
    pub(super) fn define(&mut self, id: BindingId, value: Operand) {
        self.builder.values.insert(id, value);
        self.builder.in_scope.push(id);
    }

    /// Lets any boxes be known by the names that have come into scope after the first `earlier`.
    pub(super) fn watch_new_names(&mut self, earlier: usize) {
        for index in earlier..self.builder.in_scope.len() {
            let id = self.builder.in_scope[index];
            self.watch(Watch::Bound, [self.builder.values[&id]], self.names.binding(id).name.span);
        }
    }

    /// `made` is a new shared box or hash table, or a list of them.
    pub(super) fn watch_made(&mut self, made: Operand, span: Span) -> Operand {
        self.watch(Watch::Made, [made], span);
        made
    }

    /// The operands are the values of `target` and `content`.
    pub(super) fn assign(&mut self, operands: [Operand; 2], target: &Expr, content: &Expr, span: Span) {
        let old = self.traces(Tracing::Steps).then(|| self.emit(Operation::Content, [operands[0]], span));
        self.emit(Operation::Assign, operands, span);
        if let Some(old) = old {
            let is_count = self.is_count(target, content);
            self.watch(Watch::Assigned { is_count }, [operands[0], old], target.span);
        }
    }

    /// Whether `content` is what `target` holds, give or take a constant.
    fn is_count(&self, target: &Expr, content: &Expr) -> bool {
        let ExprKind::Chain(first, links) = &content.kind else { return false };
        let ExprKind::Prefix(Prefix::Content, _, read) = &first.kind else { return false };
        let code = |it: &Expr| self.code_at(it.span).trim_matches(['(', ')']);
        let adds_constant = |it: &Link| {
            matches!((&it.operator, &it.operand.kind), (Infix::Add | Infix::Subtract, ExprKind::Literal(_)))
        };
        code(read) == code(target) && links.iter().all(adds_constant)
    }

    /// Whether a trace can tell the ways of a function apart by the heads of its cases.
    pub(super) fn has_distinct_heads(&self, function: &Function) -> bool {
        let mut seen = FxHashSet::default();
        let words = |head| self.code_at(head).split_whitespace().collect::<String>();
        !(self.traces(Tracing::Steps) && function.all)
            || function.clauses.iter().all(|it| seen.insert(words(it.head)))
    }

    fn code_at(&self, span: Span) -> &str {
        &self.sources.code(span.file)[span.range()]
    }

    /// An operation that forks over values. `chosen` makes what the program sees of each.
    pub(super) fn forking(
        &mut self,
        (operation, operands): (Operation, &[Operand]),
        way: Way,
        span: Span,
        chosen: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> Operand {
        let fork = self.watch(Watch::Fork { is_for_case: false }, [], span);
        let result = self.emit_as(Role::Each, operation, operands, span);
        let member = chosen(self, result);
        self.watch(Watch::Member(way), [fork, member], span);
        member
    }

    /// Calls a function of the library, which shows as one choice if it forks.
    pub(super) fn call_library(&mut self, known: &Known, operands: Vec<Operand>, span: Span) -> Operand {
        let first = self.next_variable();
        let (note, before) = self.watches_in(|this| this.watch(Watch::CallingLibrary, [], span));
        let result = match self.traces(Tracing::Calls) {
            true => self.call_keeping_arguments(known, operands, span),
            false => self.emit(Operation::Call(Callee::Known(known.code)), operands, span),
        };
        let watch = Watch::LibraryResult(self.way_of(span));
        let (_, after) = self.watches_in(|this| this.watch(watch, [note, result], span));
        self.doubt(&[before, after], first, Need::LibraryForks);
        result
    }

    /// The local names in the call are kept too.
    fn call_keeping_arguments(&mut self, known: &Known, operands: Vec<Operand>, span: Span) -> Operand {
        let code = self.code_at(span);
        let mut used = Vec::from_iter(words(code).take(MOST_WORDS).map(|(_, word)| &code[word]));
        let (mut names, mut kept) = (Vec::new(), operands.clone());
        for id in self.builder.in_scope.iter().rev().take(MOST_WORDS) {
            let binding = self.names.binding(*id);
            if used.contains(&&*binding.name.text) && !binding.is_local_function() && names.len() < MOST_NAMES
            {
                used.retain(|it| **it != *binding.name.text);
                names.insert(0, binding.name.text.to_string());
                kept.insert(operands.len(), self.builder.values[id]);
            }
        }
        let kept = self.emit(Operation::Make(Kind::Tuple, 0), kept, span);
        let result = self.emit(Operation::Call(Callee::Known(known.code)), operands, span);
        self.watch(
            Watch::Called { function: known.code, widths: known.widths.to_vec(), names },
            [kept],
            span,
        );
        result
    }

    /// How to speak of a value that the call at `span` chooses.
    pub(super) fn way_of(&self, span: Span) -> Way {
        Way::Value(self.named_calls.get(&Span { end: span.start, ..span }).copied())
    }

    /// Remembers that `target` is what the value of a call is for, in case the call chooses it.
    pub(super) fn name_choice(&mut self, target: Span, value: &Expr) {
        if self.traces(Tracing::Steps)
            && let ExprKind::Apply(function, _) = &value.result().kind
        {
            self.named_calls.insert(Span { end: function.span.start, ..function.span }, target);
        }
    }

    /// Fails. A trace shows the values of the local names that `condition` uses.
    pub(super) fn fail_because(&mut self, condition: Option<&'ast Expr>, role: Role, span: Span) {
        let (mut names, mut values) = (Vec::new(), Vec::new());
        let mut waiting = Vec::from_iter(condition.filter(|_| self.traces(Tracing::Steps)));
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
        self.watch(Watch::Failing { names, is_for_more: false }, values, span);
        self.fail(role, span);
    }

    /// A `{false}` that ends a body with other statements.
    pub(super) fn fail_for_more(&mut self, span: Span) {
        self.watch(Watch::Failing { names: Vec::new(), is_for_more: true }, [], span);
        self.fail(Role::False, span);
    }
}
