//! The choices that are never polymorphic: Integer or Real, what `#` indexes, and what `Extract` reads.
//!
//! Each is a variable of the top level, so that no local definition generalises it. What is still
//! open at the end of the top-level definition gets its default.

use super::arena::{Maker, Node, TOP_LEVEL, Type};
use super::clash::Reason;
use super::{Checker, Readable};
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{Pattern, PatternKind};

#[derive(Default)]
pub struct Pending {
    numbers: Vec<(Type, Span)>,
    indexings: Vec<Indexing>,
    reads: Vec<(Type, Span, Option<Span>)>,
}

/// A type that nothing decided, and the operator or `Extract` item that needed one.
#[derive(Clone, Copy)]
pub enum Defaulted {
    Number(Span),
    Collection(Span),
    Read(Span),
}

#[derive(Clone, Copy)]
struct Indexing {
    operator: Span,
    kind: Type,
    member: Type,
    index: Type,
    /// The two operands, unless `#` stands as a value.
    operands: Option<(Span, Span)>,
}

impl Checker<'_, '_> {
    pub(super) fn number(&mut self, operator: Span) -> Type {
        let number = self.arena.add(Node::Open { level: TOP_LEVEL, is_numeric: true });
        self.pending.numbers.push((number, operator));
        self.operands.push((operator, number));
        number
    }

    /// The types of a collection, its index and its member.
    pub(super) fn indexing(&mut self, operator: Span) -> [Type; 3] {
        let (kind, index, member) =
            (self.arena.fresh_at(TOP_LEVEL), self.arena.fresh_at(TOP_LEVEL), self.arena.fresh());
        self.pending.indexings.push(Indexing { operator, kind, member, index, operands: None });
        self.operands.push((operator, index));
        [self.arena.make(Maker::Collection, &[kind, member]), index, member]
    }

    /// Checks the `#` between two operands now if its collection is known, which gives the best message.
    pub(super) fn settle_latest_index(&mut self, collection: Span, index: Span) {
        let is_between =
            |it: &Indexing| collection.end <= it.operator.start && it.operator.end <= index.start;
        let Some(at) = self.pending.indexings.iter().rposition(is_between) else { return };
        self.pending.indexings[at].operands = Some((collection, index));
        if !self.arena.is_open(self.pending.indexings[at].kind) {
            let indexing = self.pending.indexings.swap_remove(at);
            self.settle_index(indexing);
        }
    }

    pub(super) fn readable(&mut self, target: &Pattern) -> Type {
        let found = self.arena.fresh_at(TOP_LEVEL);
        let name = if let PatternKind::Bind(name) = &target.kind { Some(name.span) } else { None };
        self.pending.reads.push((found, target.span, name));
        found
    }

    pub(super) fn settle_overloading(&mut self) {
        let Pending { numbers, mut indexings, reads } = std::mem::take(&mut self.pending);
        // First come the collections whose kind is known, which decides the type of their index. Next come
        // those that are indexed by a pair, which must be matrices. The rest are taken to be lists.
        indexings.sort_by_key(|it| {
            (self.arena.is_open(it.kind), self.arena.maker(it.index) != Some(Maker::Tuple))
        });
        for indexing in indexings {
            let is_pair = self.arena.maker(indexing.index) == Some(Maker::Tuple);
            let kind = if is_pair { Maker::MatrixKind } else { Maker::ListKind };
            self.default_to(indexing.kind, kind, Defaulted::Collection(indexing.operator));
            self.settle_index(indexing);
        }
        for (found, target, name) in reads {
            self.settle_read(found, target, name);
        }
        for (number, operator) in numbers {
            self.default_to(number, Maker::Integer, Defaulted::Number(operator));
        }
    }

    fn default_to(&mut self, open: Type, maker: Maker, default: Defaulted) {
        if self.arena.is_open(open) {
            let chosen = self.arena.make(maker, &[]);
            self.defaulted.insert(chosen, default);
            self.arena.unify(open, chosen).ok();
        }
    }

    fn settle_index(&mut self, Indexing { operator, kind, member, index, operands }: Indexing) {
        let (collection, index_span) = operands.unwrap_or((operator, operator));
        match self.arena.maker(kind) {
            Some(Maker::MatrixKind) => {
                let pair = self.arena.tuple(&[Type::INTEGER; 2]);
                self.require(index_span, index, pair, Reason::Must("the index of a matrix"));
            }
            Some(Maker::ListKind)
                if self.arena.parts(index, Maker::Tuple).is_some_and(|it| it.len() == 2) =>
            {
                let whole = self.arena.make(Maker::Collection, &[kind, member]);
                let name = self.quote(collection, "a");
                let help = match self.arena.list_member(member) {
                    Some(_) => format!(
                        "Write `{name}#i#j`, or make a matrix first: `matrix({name})`, from \
                         \"collect/matrix\"."
                    ),
                    None => format!("A list has one index: `{name}#i`."),
                };
                let problem = Problem::error("only a matrix takes a pair as its index")
                    .label(index_span, "a row and a column")
                    .label(collection, format!("this is {}, not a matrix", self.describe(whole)));
                self.report(problem.help(help));
            }
            Some(_) if self.arena.is_string(index) => {
                let problem = Problem::error("an index must be an Integer, but this is a String");
                self.report(problem.label(index_span, "this is a String").help(
                    "`#` takes a place in a list. To look up a key, write `get(t, key)` for a hash table, or \
                     `at(t, key)` for a table. To read a number from a string, write `stringToInteger s`.",
                ));
            }
            Some(_) => self.require(index_span, index, Type::INTEGER, Reason::Must("an index")),
            None => {}
        }
    }

    fn settle_read(&mut self, found: Type, target: Span, name: Option<Span>) {
        self.default_to(found, Maker::Integer, Defaulted::Read(target));
        let is_natural = name.and_then(|name| self.assumed_naturals.get(self.names.at.get(&name)?)).is_some();
        let readable = match self.arena.maker(found) {
            Some(Maker::Integer) if is_natural => Readable::Natural,
            Some(Maker::Integer) => Readable::Integer,
            Some(Maker::Real) => Readable::Real,
            Some(Maker::Char) => Readable::Char,
            Some(Maker::Boolean) => Readable::Boolean,
            _ if self.arena.unify(found, Type::STRING).is_ok() => Readable::Word,
            _ => {
                let kind = self.describe(found);
                let problem = Problem::error(format!(
                    "what is read here is used as {kind}, which `Extract` cannot read"
                ))
                .label(target, "read here");
                let problem = self
                    .arena
                    .origin(found)
                    .into_iter()
                    .fold(problem, |it, origin| it.label(origin, format!("this makes it {kind}")));
                return self.report(problem.help(match self.arena.maker(found) {
                    Some(Maker::Box) => "Where it meets a box, a `!` is probably missing before the box.",
                    _ => "It reads an Integer, a Real, a Char, a Boolean or a String. Read the parts one at a time.",
                }));
            }
        };
        self.read.insert(target, readable);
    }
}
