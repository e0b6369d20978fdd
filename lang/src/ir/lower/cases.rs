//! Choosing among the cases of a function, a lambda or a `Choose matching`.

use super::Lowering;
use super::builder::Destination;
use super::idle_watches::Need;
use crate::ir::{BlockId, Complaint, Operand, Operation, Return, Role, Watch, Way};
use crate::names::BindingId;
use crate::source::Span;
use crate::syntax::ast::{Clause, Function, Pattern};

/// What a pattern is matched against.
pub enum Subject {
    Whole(Operand),
    /// The members of a tuple that has not been made.
    Members(Vec<Operand>),
}

pub enum Mode {
    /// The first case that fits is taken for good. If none does, this is the fault.
    First(Complaint),
    /// Every case that fits, in every way.
    All,
}

impl Subject {
    pub fn operands(&self) -> &[Operand] {
        match self {
            Subject::Whole(whole) => std::slice::from_ref(whole),
            Subject::Members(members) => members,
        }
    }
}

impl<'ast> Lowering<'_, 'ast> {
    /// `owner` is the definition whose `Expect` may call for checks of the subjects.
    pub(super) fn cases(
        &mut self,
        function: &'ast Function,
        subjects: &[Subject],
        mode: Mode,
        owner: Option<BindingId>,
        span: Span,
        destination: Destination,
    ) {
        let none_fits = if function.clauses.len() == 1 { Role::Pattern } else { Role::NoCase };
        let (outer_names, has_distinct_heads) =
            (self.builder.in_scope.len(), self.has_distinct_heads(function));
        for (index, clause) in function.clauses.iter().enumerate() {
            if self.is_too_large() {
                return;
            }
            let (next, earlier_fronts) = (self.new_block(), self.unmade_fronts.len());
            let pairs: Vec<_> = clause.parameters.iter().zip(subjects).collect();
            let after_match = |this: &mut Self| {
                if function.all {
                    let by_body = Way::Case { number: index + 1, body: clause.body.result().span };
                    let way = if has_distinct_heads { Way::Branch } else { by_body };
                    this.watch(Watch::Chose(way), [], clause.head);
                }
                owner.into_iter().for_each(|owner| this.check_parameters(owner, subjects, clause.head));
                clause.guard.iter().for_each(|guard| this.test(guard, guard.span));
            };
            match mode {
                Mode::First(_) => {
                    self.first_way(&pairs, clause.guard.is_some(), next, clause.head, after_match)
                }
                Mode::All if index + 1 == function.clauses.len() => {
                    self.patterns(pairs, next);
                    after_match(self);
                }
                Mode::All => {
                    self.match_with_fork(&pairs, next, clause.head, |this| {
                        this.fork(None, next, Return::NextWay, clause.head)
                    });
                    after_match(self);
                }
            }
            self.make_fronts(earlier_fronts);
            self.case_body(clause, owner, destination);
            self.builder.in_scope.truncate(outer_names);
            self.switch_to(next);
        }
        match mode {
            Mode::First(complaint) => self.fault(
                complaint,
                subjects.iter().flat_map(Subject::operands).copied().collect::<Vec<_>>(),
                span,
            ),
            Mode::All => self.fail(none_fits, span),
        }
    }

    /// Goes on with the first way in which the patterns match and `after_match` gets through, or
    /// else to `miss`.
    pub(super) fn first_way(
        &mut self,
        pairs: &[(&'ast Pattern, &Subject)],
        has_guard: bool,
        miss: BlockId,
        span: Span,
        after_match: impl FnOnce(&mut Self),
    ) {
        if !has_guard && !pairs.iter().any(|(pattern, _)| self.can_fork(pattern)) {
            self.patterns(pairs.iter().copied(), miss);
            return after_match(self);
        }
        let (first, was_in_head) = (self.next_variable(), self.builder.is_in_head);
        let (height, (fork, opening)) = self.match_with_fork(pairs, miss, span, |this| {
            let height = this.emit(Operation::Height, [], span);
            let fork = this.watches_in(|this| this.fork(Some(height), miss, Return::NextCase, span));
            this.builder.is_in_head = true;
            (height, fork)
        });
        after_match(self);
        self.builder.is_in_head = was_in_head;
        self.emit(Operation::Cut, [height], span);
        let (_, closing) = self.watches_in(|this| this.watch(Watch::TakeCase, [fork], span));
        self.doubt(&[opening, closing], first, Need::CodeIsWatched);
    }

    /// Matches the patterns, and leaves a thread waiting at `miss` by calling `fork`: after the
    /// match if that cannot fork itself, so that a case that does not fit costs no choice point.
    fn match_with_fork<T>(
        &mut self,
        pairs: &[(&'ast Pattern, &Subject)],
        miss: BlockId,
        span: Span,
        fork: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if pairs.iter().any(|(pattern, _)| self.can_fork(pattern)) {
            let forked = fork(self);
            let fail = self.failing_block(Role::Pattern, span);
            self.patterns(pairs.iter().copied(), fail);
            forked
        } else {
            self.patterns(pairs.iter().copied(), miss);
            fork(self)
        }
    }

    fn case_body(&mut self, clause: &'ast Clause, owner: Option<BindingId>, destination: Destination) {
        let taken = clause.parameters.len();
        match owner.filter(|&owner| self.has_later_checks(owner, taken)) {
            Some(owner) => {
                let function = self.value(&clause.body);
                let checking = self.checking_later_parameters(owner, taken, function);
                self.send(checking, destination, clause.body.span);
            }
            None => self.expr(&clause.body, destination),
        }
    }
}
