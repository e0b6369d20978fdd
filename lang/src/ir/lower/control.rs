//! Bodies, blocks and the constructs of backtracking.

use super::Lowering;
use super::builder::Destination;
use super::cases::{Mode, Subject};
use super::idle_watches::Need;
use crate::ir::{Complaint, Operand, Operation, Primitive, Return, Role, Tracing, Wanted, Watch, Way};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::value::Value;

impl<'ast> Lowering<'_, 'ast> {
    /// An expression that branches or calls.
    pub(super) fn control(&mut self, expr: &'ast Expr, destination: Destination) {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Apply(function, arguments) => {
                let unparenthesised = arguments.iter().fold(function.span, |span, it| span.to(it.span));
                if let ExprKind::Name(name) = &function.kind {
                    return self.call(name, arguments, unparenthesised, destination);
                }
                let function = self.value(function);
                self.apply(function, arguments, unparenthesised, destination);
            }
            ExprKind::Call(procedure, argument) => {
                self.call(procedure, std::slice::from_ref(argument), span, destination)
            }
            ExprKind::Chain(first, links) => self.chain(first, links, destination),
            ExprKind::Prefix(Prefix::Not, _, operand) => {
                let (yes, no) = self.truth_blocks(destination, span);
                self.expr(operand, Destination::Branch { yes: no, no: yes });
            }
            ExprKind::Body(items) => {
                let outer_names = self.builder.in_scope.len();
                self.items(items, span, destination);
                self.builder.in_scope.truncate(outer_names);
            }
            ExprKind::Fail => self.fail_because(None, Role::False, span),
            ExprKind::Test(condition) => {
                self.test(condition, span);
                self.send(Value::UNIT.into(), destination, span);
            }
            ExprKind::If(conditional) => {
                let (yes, no) = (self.new_block(), self.new_block());
                self.expr(&conditional.condition, Destination::Branch { yes, no });
                self.switch_to(yes);
                match conditional.then.kind {
                    ExprKind::Fail => {
                        self.fail_because(Some(&conditional.condition), Role::False, conditional.then.span)
                    }
                    _ => self.expr(&conditional.then, destination),
                }
                self.switch_to(no);
                self.otherwise(conditional.otherwise.as_ref(), span, destination);
            }
            ExprKind::Try(attempt) => self.attempt(attempt, span, destination),
            ExprKind::Stream(bodies) => self.alternatives(bodies, span, |this, body| {
                this.watch(Watch::Chose(Way::Branch), [], body.span);
                this.expr(body, destination);
            }),
            ExprKind::Unique(body) => {
                let height = self.emit(Operation::Height, [], span);
                let first = self.value(body);
                self.watch(Watch::Dropping, [height], self.sources.keyword_of(span, "Unique"));
                self.emit(Operation::Cut, [height], span);
                self.send(first, destination, span);
            }
            ExprKind::Collect(body) => {
                let latest_first = self.gather(span, Watch::Collected, |this| this.value(body));
                let results = self.primitive(Primitive::Reverse, [latest_first], span);
                self.send(results, destination, span);
            }
            ExprKind::Choose(choose) => self.choose(choose, span, destination),
            ExprKind::ChooseMatching(subject, cases) => {
                let value = self.value(subject);
                let splits = crate::splits::has_ways_to_offer(cases, self.names);
                let mode = if cases.all { Mode::All } else { Mode::First(Complaint::NoMatch { splits }) };
                self.cases(cases, &[Subject::Whole(value)], mode, None, subject.span, destination);
            }
            ExprKind::For(it) => self.for_loop(it, destination),
            ExprKind::While(it) => self.while_loop(it, destination),
            _ => unreachable!("every other expression has a plain value, or is a mistake"),
        }
    }

    /// Goes on if `condition` is true, and else fails.
    pub(super) fn test(&mut self, condition: &'ast Expr, span: Span) {
        let (yes, no) = (self.new_block(), self.new_block());
        self.expr(condition, Destination::Branch { yes, no });
        self.switch_to(no);
        self.fail_because(Some(condition), Role::Test, span);
        self.switch_to(yes);
        self.watch(Watch::Passed, [], span);
    }

    fn items(&mut self, items: &'ast [Item], span: Span, destination: Destination) {
        for (index, item) in items.iter().enumerate() {
            match item {
                _ if self.is_too_large() => return,
                _ if !self.left_out.is_empty()
                    && item.span().is_some_and(|it| self.left_out.contains(&it)) => {}
                Item::Expr(Expr { kind: ExprKind::Fail, span }) if index > 0 && index + 1 == items.len() => {
                    return self.fail_for_more(*span);
                }
                Item::Expr(last) if index + 1 == items.len() => return self.expr(last, destination),
                Item::Expr(statement) => drop(self.value(statement)),
                Item::Definition(Definition { name, kind: DefinitionKind::Function(function) }) => {
                    self.local_function(name, function)
                }
                Item::Definition(definition) => {
                    let value = self.defined_value(definition);
                    self.define(self.binding(&definition.name), value);
                }
                Item::Match(pattern, value) => {
                    self.name_choice(pattern.span, value);
                    let subject = Subject::Whole(self.value(value));
                    let miss = self.failing_block(Role::Pattern, pattern.span);
                    let earlier_names = self.builder.in_scope.len();
                    self.patterns([(pattern, &subject)], miss);
                    self.watch_new_names(earlier_names);
                }
                Item::Extract(extract) => self.extract(extract),
                Item::Assume(_) | Item::Broken(_) => {}
            }
        }
        self.send(Value::UNIT.into(), destination, span);
    }

    fn otherwise(&mut self, body: Option<&'ast Expr>, span: Span, destination: Destination) {
        match body {
            Some(body) => self.expr(body, destination),
            None => self.send(Value::UNIT.into(), destination, span),
        }
    }

    fn attempt(&mut self, attempt: &'ast Try, span: Span, destination: Destination) {
        let (otherwise, outer_names) = (self.new_block(), self.builder.in_scope.len());
        let height = self.emit(Operation::Height, [], span);
        let (first, keyword) = (self.next_variable(), self.sources.keyword_of(span, "Try"));
        let (_, watches) = self.watches_in(|this| this.fork(Some(height), otherwise, Return::Else, keyword));
        let value = self.joined(|this, join| this.items(&attempt.attempt, span, join));
        // A trace tells of every failure that the user's own `Try` catches.
        if self.is_in_library || !self.traces(Tracing::Steps) {
            self.doubt(&[watches], first, Need::CodeIsWatched);
        }
        self.emit(Operation::Disarm, [height], span);
        match &attempt.then {
            Some(then) => self.expr(then, destination),
            None => self.send(value, destination, span),
        }
        self.builder.in_scope.truncate(outer_names);
        self.switch_to(otherwise);
        self.otherwise(attempt.otherwise.as_ref(), span, destination);
    }

    /// Forks over `all`, with no choice point for the last.
    fn alternatives<T>(&mut self, all: &'ast [T], span: Span, mut write: impl FnMut(&mut Self, &'ast T)) {
        let Some((last, earlier)) = all.split_last() else { return self.fail(Role::NoCase, span) };
        for alternative in earlier {
            let next = self.new_block();
            self.fork(None, next, Return::NextWay, span);
            write(self, alternative);
            self.switch_to(next);
        }
        write(self, last);
    }

    /// The list of all the results of what `write` writes, latest first. They gather in a shared box, which
    /// failure leaves alone. `watch` reports each to a trace.
    pub(super) fn gather(
        &mut self,
        span: Span,
        watch: Watch,
        write: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let (results, done) = (self.new_box(Sharing::Shared, Value::NIL.into(), span), self.new_block());
        let end = if let Watch::Gathered = watch { Return::EndOfCall } else { Return::EndOfCollection };
        let place = self.fork(None, done, end, span);
        self.watch(Watch::Collecting, [], span);
        let result = write(self);
        self.watch(watch, [result, place], span);
        let earlier = self.emit(Operation::Content, [results], span);
        let all = self.emit(Operation::Cons, [result, earlier], span);
        self.emit(Operation::Assign, [results, all], span);
        self.fail(Role::Plain, span);
        self.switch_to(done);
        self.emit(Operation::Content, [results], span)
    }

    fn choose(&mut self, choose: &'ast Choose, span: Span, destination: Destination) {
        if choose.all {
            return self.alternatives(&choose.cases, span, |this, (condition, body)| {
                this.watch(Watch::Chose(Way::Branch), [], condition.span);
                this.test(condition, condition.span);
                this.expr(body, destination);
            });
        }
        for (condition, body) in &choose.cases {
            let (yes, no) = (self.new_block(), self.new_block());
            self.expr(condition, Destination::Branch { yes, no });
            self.switch_to(yes);
            self.expr(body, destination);
            self.switch_to(no);
        }
        self.fault(Complaint::NoCondition, [], span);
    }

    fn extract(&mut self, extract: &'ast Extract) {
        self.value(&extract.source);
        let wanted = extract.items.iter().map(|item| match item {
            ExtractItem::Text(text) => Wanted::Text(text.clone()),
            ExtractItem::Value(target) => Wanted::Value(self.typing.read[&target.span]),
        });
        self.program.data.extractions.push(wanted.collect());
        let index = Value::index(self.program.data.extractions.len() - 1);
        let read = self.primitive(Primitive::Extract, [index.into()], extract.span);

        let fields = self.fields(read, extract.targets().count(), extract.span);
        let values: Vec<Subject> = fields.into_iter().map(Subject::Whole).collect();
        let miss = self.failing_block(Role::Pattern, extract.span);
        self.patterns(extract.targets().zip(&values), miss);
    }
}
