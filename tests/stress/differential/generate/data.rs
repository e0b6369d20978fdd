//! The forms that belong to one type. Those for numbers and characters are in `scalars`.

use super::Generator;
use crate::differential::tree::Expr;
use crate::differential::types::{Type, function_of, list_of, pair_of, table_of};

/// Enough for every kind of rotation in a table's balanced tree.
const MOST_PAIRS: usize = 9;

impl Generator<'_> {
    /// A literal, or a value that is put together from its parts.
    pub(super) fn constructed(&mut self, wanted: &Type, depth: usize) -> Expr {
        match wanted {
            Type::Integer => self.integer_literal(),
            Type::Real => self.real_literal(),
            Type::Boolean => Expr::Boolean(!self.one_in(3)),
            Type::Char => Expr::Char(self.character()),
            Type::Array(member) | Type::Matrix(member) => self.grid(wanted, member, depth),
            Type::HashTable(..) => Expr::NewTable { is_shared: self.one_in(2) },
            Type::Token | Type::Tree(_) | Type::Record(_) => {
                let variant = self.pick(&wanted.variants());
                let parts = variant.parts.iter().map(|part| self.expr(part, depth)).collect();
                Expr::Variant(variant, parts)
            }
            Type::List(member) if **member == Type::Char && self.one_in(2) => {
                Expr::String((0..self.below(4)).map(|_| self.character()).collect())
            }
            Type::List(member) => {
                let length = self.pick(&[1, 2, 3, 2, 3, 0]);
                self.list_literal(length, member, depth)
            }
            Type::Holder(content) => {
                Expr::NewBox { is_shared: self.one_in(2), content: self.part(content, depth) }
            }
            Type::Pair(left, right) => Expr::Pair(self.part(left, depth), self.part(right, depth)),
            Type::Table(key, value) => match self.below(MOST_PAIRS + 1) {
                0 => Expr::Call("emptyTable", Vec::new()),
                length => Expr::Call("table", vec![self.list_literal(length, &pair_of(key, value), 0)]),
            },
            Type::Function(parameter, result) => {
                Expr::Lambda(self.scope.len(), self.with(&[parameter], result, depth))
            }
        }
    }

    /// The result of an operation, if the type has any.
    pub(super) fn computed(&mut self, wanted: &Type, depth: usize) -> Expr {
        match wanted {
            Type::Integer => self.integer(depth),
            Type::Real => self.real(depth),
            Type::Boolean => self.boolean(depth),
            Type::Char => self.coded_character(depth),
            Type::List(member) => self.list(member, depth),
            Type::Record(item) => Expr::Copy(self.part(wanted, depth), self.part(item, depth)),
            Type::Table(key, value) => match self.below(5) {
                0 | 1 => self.call(&["insert"], &[key, value, wanted], depth),
                2 | 3 => self.call(&["remove"], &[key, wanted], depth),
                _ => self.call(&["table"], &[&list_of(&pair_of(key, value))], depth),
            },
            _ => self.constructed(wanted, depth),
        }
    }

    /// The text of some value.
    pub(super) fn text(&mut self, depth: usize) -> Expr {
        let shown = self.ordered_type(1);
        let value = self.part(&shown, depth);
        Expr::Show(shown, value)
    }

    fn boolean(&mut self, depth: usize) -> Expr {
        let (kind, type_depth) = (self.below(8), self.below(2));
        let other = &self.ordered_type(type_depth);
        match kind {
            0..5 => self.call(&["<", "==", "<=", "=/=", ">", ">="], &[other, other], depth),
            5 => self.call(&["and", "or"], &[&Type::Boolean; 2], depth),
            6 => self.call(&["not"], &[&Type::Boolean], depth),
            _ => {
                let table = table_of(other, &self.ordered_type(0));
                self.call(&["_keyMember?_"], &[other, &table], depth)
            }
        }
    }

    fn list(&mut self, member: &Type, depth: usize) -> Expr {
        let list = &list_of(member);
        match (self.below(10), member) {
            (0, _) => self.call(&["++"], &[list, list], depth),
            (1, _) => self.call(&["::"], &[member, list], depth),
            (2, _) => {
                let from = &self.ordered_type(0);
                Expr::Map(self.part(&function_of(from, member), depth), self.part(&list_of(from), depth))
            }
            (3, Type::Integer) => self.range(depth),
            (3, Type::Char) => self.text(depth),
            (3 | 4, Type::Pair(key, value)) if key.is_ordered() => {
                self.call(&["toList"], &[&table_of(key, value)], depth)
            }
            (5, _) => {
                Expr::Filter(self.part(&function_of(member, &Type::Boolean), depth), self.part(list, depth))
            }
            (6, _) if member.is_ordered() => self.call(&["removeDups"], &[list], depth),
            (6 | 7, _) => self.line(member, depth),
            _ => Expr::Collect(self.part(member, depth)),
        }
    }

    pub(super) fn list_literal(&mut self, length: usize, member: &Type, depth: usize) -> Expr {
        Expr::List((0..length).map(|_| self.expr(member, depth)).collect())
    }
}
