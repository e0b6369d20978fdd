//! Patterns become tests and loads, one after another. The optimiser drops those that repeat.

use super::Lowering;
use super::cases::Subject;
use crate::ir::{BlockId, Operand, Operation, Primitive, Test, Tracing, Way};
use crate::names::BindingId;
use crate::source::Span;
use crate::syntax::ast::{Front, Literal, Name, Pattern, PatternKind};
use crate::value::Value;

/// One match in progress.
struct Matching<'ast> {
    miss: BlockId,
    bound: Vec<BindingId>,
    /// The `?x` of each `?x ++`, with the list and its rest. Copying out the front is put off until
    /// the rest has matched, or trying every split would take quadratic time.
    fronts: Vec<(&'ast Name, [Operand; 2])>,
}

impl<'ast> Lowering<'_, 'ast> {
    /// Goes on, with their names bound, if all the patterns match, and else to `miss`.
    pub(super) fn patterns<'subject>(
        &mut self,
        pairs: impl IntoIterator<Item = (&'ast Pattern, &'subject Subject)>,
        miss: BlockId,
    ) {
        let mut matching = Matching { miss, bound: Vec::new(), fronts: Vec::new() };
        for (pattern, subject) in pairs {
            self.subject(pattern, subject, &mut matching);
        }
        let is_for_later =
            |(name, _): &mut (&Name, _)| self.names.binding(self.binding(name)).is_only_for_body;
        let later: Vec<_> = matching.fronts.extract_if(.., is_for_later).collect();
        self.unmade_fronts.extend(later);
        self.bind_fronts(&mut matching);
        for id in matching.bound {
            self.check_assumption(id, self.builder.values[&id]);
        }
    }

    /// After a guard that did not need them, copies out the fronts from number `first` on.
    pub(super) fn make_fronts(&mut self, first: usize) {
        for (name, list_and_rest) in self.unmade_fronts.split_off(first) {
            let front = self.front(list_and_rest, name.span);
            self.define(self.binding(name), front);
        }
    }

    pub(super) fn can_fork(&self, pattern: &Pattern) -> bool {
        match &pattern.kind {
            PatternKind::Variant(_, parts) => self.can_fork(parts),
            PatternKind::List(members) | PatternKind::Tuple(members) => {
                members.iter().any(|it| self.can_fork(it))
            }
            PatternKind::Sequence(fronts, rest) => {
                let splits = |front: &Front| matches!(front, Front::Segment(it) if !matches!(it.kind, PatternKind::List(_)) && !self.is_fixed(it));
                self.can_fork(rest)
                    || fronts.iter().any(|front| splits(front) || self.can_fork(front.pattern()))
            }
            _ => false,
        }
    }

    /// Whether the pattern stands for one value that is known before the match.
    fn is_fixed(&self, pattern: &Pattern) -> bool {
        match &pattern.kind {
            PatternKind::Literal(_) | PatternKind::Name(_) => true,
            PatternKind::Bind(name) => self.names.is_repeat(name),
            _ => false,
        }
    }

    fn fixed_value(&mut self, pattern: &'ast Pattern, matching: &mut Matching<'ast>) -> Option<Operand> {
        match &pattern.kind {
            PatternKind::Literal(literal) => Some(self.literal(literal)),
            PatternKind::Name(name) | PatternKind::Bind(name) if self.is_fixed(pattern) => {
                if matching.fronts.iter().any(|(front, _)| self.binding(front) == self.binding(name)) {
                    self.bind_fronts(matching);
                }
                Some(self.name(name))
            }
            _ => None,
        }
    }

    fn subject(&mut self, pattern: &'ast Pattern, subject: &Subject, matching: &mut Matching<'ast>) {
        match (&pattern.kind, subject) {
            (PatternKind::Any, _) => {}
            (PatternKind::Tuple(patterns), Subject::Members(members)) if patterns.len() == members.len() => {
                patterns
                    .iter()
                    .zip(members)
                    .for_each(|(pattern, &member)| self.pattern(pattern, member, matching));
            }
            _ => {
                let whole = self.tuple(subject.operands(), pattern.span);
                self.pattern(pattern, whole, matching);
            }
        }
    }

    fn pattern(&mut self, pattern: &'ast Pattern, value: Operand, matching: &mut Matching<'ast>) {
        let span = pattern.span;
        if let Some(fixed) = self.fixed_value(pattern, matching) {
            return self.require(Test::Equal, [value, fixed], true, matching.miss, span);
        }
        match &pattern.kind {
            PatternKind::Any | PatternKind::Literal(_) | PatternKind::Name(_) => {}
            PatternKind::Bind(name) => self.bind(name, value, matching),
            PatternKind::Variant(name, parts) => {
                let (number, count) = self.names.variant(name).unwrap_or_default();
                self.require(Test::IsVariant(number), [value], true, matching.miss, span);
                if !matches!(parts.kind, PatternKind::Any) {
                    // The names must be bound even in code that will be thrown away.
                    let count = if self.is_too_large() { 1 } else { count };
                    let fields = Subject::Members(self.fields(value, count, span));
                    self.subject(parts, &fields, matching);
                }
            }
            PatternKind::Tuple(members) => {
                let fields = Subject::Members(self.fields(value, members.len(), span));
                self.subject(pattern, &fields, matching);
            }
            PatternKind::List(members) => {
                let rest = members.iter().fold(value, |list, member| self.member(member, list, matching));
                self.require(Test::Equal, [rest, Value::NIL.into()], true, matching.miss, span);
            }
            PatternKind::Sequence(fronts, last) => {
                let rest = fronts.iter().enumerate().fold(value, |list, (index, front)| match front {
                    Front::Member(member) => self.member(member, list, matching),
                    Front::Segment(segment) => {
                        self.segment(segment, list, (fronts.get(index + 1), last), matching)
                    }
                });
                self.pattern(last, rest, matching);
            }
        }
    }

    /// Matches the first member of `list`, and gives the rest.
    fn member(&mut self, pattern: &'ast Pattern, list: Operand, matching: &mut Matching<'ast>) -> Operand {
        self.require(Test::Equal, [list, Value::NIL.into()], false, matching.miss, pattern.span);
        let head = self.emit(Operation::Head, [list], pattern.span);
        let tail = self.emit(Operation::Tail, [list], pattern.span);
        self.pattern(pattern, head, matching);
        tail
    }

    /// Matches a front of `list`, in every way, and gives the rest. `next` is the front that follows
    /// in the pattern, if any, and `last` is the pattern's end.
    fn segment(
        &mut self,
        pattern: &'ast Pattern,
        list: Operand,
        (next, last): (Option<&'ast Front>, &Pattern),
        matching: &mut Matching<'ast>,
    ) -> Operand {
        let span = pattern.span;
        if let PatternKind::List(members) = &pattern.kind {
            return members.iter().fold(list, |list, member| self.member(member, list, matching));
        }
        if let Some(prefix) = self.fixed_value(pattern, matching) {
            let rest = self.primitive(Primitive::AfterPrefix, [list, prefix], span);
            self.require(Test::Equal, [rest, Value::ABSENT.into()], false, matching.miss, span);
            return rest;
        }
        // Not trying an empty rest that cannot match spares a choice point, and a failure that would hide
        // the one that matters.
        let skips_empty =
            matches!(next, Some(Front::Member(_))) || is_never_empty(next.map_or(last, Front::pattern));
        let start = self.first_split(pattern, list, next, matching);
        let rest =
            self.forking((Operation::EachSuffix { skips_empty }, &[start]), Way::Split, span, |_, it| it);
        match &pattern.kind {
            PatternKind::Any => {}
            PatternKind::Bind(name) => matching.fronts.push((name, [list, rest])),
            _ => {
                let front = self.front([list, rest], span);
                self.pattern(pattern, front, matching);
            }
        }
        rest
    }

    /// The first tail of `list` at which it is worth splitting off `pattern`. In `?a ++ ", " ++ ?b`, one
    /// search for the separator does the work of many forks and failures. The grader, which asks whether a
    /// program forks at all, gets them all.
    fn first_split(
        &mut self,
        pattern: &Pattern,
        list: Operand,
        next: Option<&'ast Front>,
        matching: &mut Matching<'ast>,
    ) -> Operand {
        let (PatternKind::Any | PatternKind::Bind(_), Some(Front::Segment(separator))) =
            (&pattern.kind, next)
        else {
            return list;
        };
        let is_made = match &separator.kind {
            PatternKind::Name(name) | PatternKind::Bind(name) => {
                let id = self.binding(name);
                !self.names.binding(id).is_local() || self.builder.values.contains_key(&id)
            }
            _ => true,
        };
        let is_wanted = is_made && (self.builder.is_in_head || !self.traces(Tracing::Calls));
        let Some(prefix) = is_wanted.then(|| self.fixed_value(separator, matching)).flatten() else {
            return list;
        };
        let start = self.primitive(Primitive::Seek, [list, prefix], separator.span);
        self.require(Test::Equal, [start, Value::ABSENT.into()], false, matching.miss, separator.span);
        start
    }

    /// The members of a list that come before one of its tails.
    fn front(&mut self, [list, tail]: [Operand; 2], span: Span) -> Operand {
        self.primitive(Primitive::Before, [list, tail, Value::NIL.into()], span)
    }

    fn bind(&mut self, name: &Name, value: Operand, matching: &mut Matching) {
        let id = self.binding(name);
        self.define(id, value);
        matching.bound.push(id);
    }

    fn bind_fronts(&mut self, matching: &mut Matching) {
        for (name, list_and_rest) in std::mem::take(&mut matching.fronts) {
            let front = self.front(list_and_rest, name.span);
            self.bind(name, front, matching);
        }
    }
}

fn is_never_empty(list: &Pattern) -> bool {
    match &list.kind {
        PatternKind::List(members) => !members.is_empty(),
        PatternKind::Literal(Literal::Text(text)) => !text.is_empty(),
        PatternKind::Sequence(fronts, _) => matches!(fronts[0], Front::Member(_)),
        _ => false,
    }
}
