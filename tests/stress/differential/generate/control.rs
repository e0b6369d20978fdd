//! The forms that can have any type: those that bind, branch, loop, fork and assign.

use super::Generator;
use crate::differential::tree::{Expr, ListCases, Part};
use crate::differential::types::{Type, box_of, function_of, list_of, pair_of, table_of};

impl Generator<'_> {
    pub(super) fn control(&mut self, wanted: &Type, depth: usize) -> Expr {
        let (kind, name, other) = (self.below(39), self.scope.len(), &self.any_type());
        let boolean = |this: &mut Self| this.part(&Type::Boolean, depth);
        let same = |this: &mut Self| this.part(wanted, depth);
        match kind {
            0 => Expr::If(boolean(self), same(self), same(self)),
            1 | 2 => Expr::Let(name, self.part(other, depth), self.with(&[other], wanted, depth)),
            3 => {
                let pair = self.part(&pair_of(other, wanted), depth);
                Expr::LetPair(name, pair, self.with(&[other, wanted], wanted, depth))
            }
            4 | 5 => self.list_cases(other, wanted, depth),
            6 => self.variant_cases(&Type::Token, wanted, depth),
            7 => self.variant_cases(&Type::Tree(other.clone().into()), wanted, depth),
            8 => Expr::Apply(self.part(&function_of(other, wanted), depth), self.part(other, depth)),
            9 => {
                let (times, start) = (self.below(4), same(self));
                Expr::Iterate { name, times, start, step: self.with(&[wanted], wanted, depth) }
            }
            10 | 11 => Expr::Each(self.members(wanted, depth)),
            12 | 13 => Expr::Stream(same(self), same(self)),
            14 => Expr::Test(boolean(self), same(self)),
            15 | 16 => {
                let (attempt, then) = (self.part(other, depth), self.with(&[other], wanted, depth));
                Expr::Try { name, attempt, then, otherwise: same(self) }
            }
            17 => Expr::Unique(same(self)),
            18 => Expr::Content(self.part(&box_of(wanted), depth)),
            19 => self.lookup(wanted, depth),
            20..23 => self.assignment(wanted, depth),
            23 => Expr::Print(self.text(depth).into(), same(self)),
            24 => {
                let (list, body) = (self.members(other, depth), self.with(&[other], &Type::Integer, depth));
                Expr::For(name, list, body, same(self))
            }
            25 => Expr::Let(
                name,
                Expr::Each(self.range(depth).into()).into(),
                self.with(&[&Type::Integer], wanted, depth),
            ),
            26 | 27 => self.member(wanted, depth),
            28 | 29 => self.reading(wanted, depth),
            30..33 => self.table_operation(wanted, depth),
            33 => Expr::Call("item", vec![self.expr(&Type::Record(wanted.clone().into()), depth)]),
            34 | 35 => {
                let (base, step) = (same(self), self.with(&[other, wanted], wanted, depth));
                Expr::Recurse { name, base, step, list: self.part(&list_of(other), depth) }
            }
            36 | 37 => {
                let key = &self.ordered_type(1);
                let body = self.with(&[key], wanted, depth);
                Expr::Memo(name, body, (0..=self.below(3)).map(|_| self.expr(key, depth.min(1))).collect())
            }
            _ => Expr::While(boolean(self), self.part(other, depth), same(self)),
        }
    }

    /// A list to go through. It is often a range, over which the machine counts without a list.
    fn members(&mut self, member: &Type, depth: usize) -> Part {
        if *member == Type::Integer && self.one_in(2) {
            self.range(depth).into()
        } else {
            self.part(&list_of(member), depth)
        }
    }

    fn list_cases(&mut self, member: &Type, wanted: &Type, depth: usize) -> Expr {
        let bound = [member, &list_of(member)];
        Expr::ListCases(ListCases {
            name: self.scope.len(),
            splits: self.one_in(3),
            all: self.one_in(3),
            list: self.part(&list_of(member), depth),
            guard: self.with(&bound, &Type::Boolean, depth),
            body: self.with(&bound, wanted, depth),
            otherwise: self.part(wanted, depth),
        })
    }

    /// Cases for some of the variants, in any order. Now and then there is no `else`, so it can fault.
    fn variant_cases(&mut self, species: &Type, wanted: &Type, depth: usize) -> Expr {
        let subject = self.part(species, depth);
        let (mut unmatched, mut cases) = (species.variants(), Vec::new());
        for _ in 0..=self.below(unmatched.len()) {
            let variant = unmatched.remove(self.below(unmatched.len()));
            let body = self.with(&Vec::from_iter(&variant.parts), wanted, depth);
            cases.push((variant, *body));
        }
        let otherwise = (!unmatched.is_empty() && !self.one_in(16)).then(|| self.part(wanted, depth));
        Expr::VariantCases { name: self.scope.len(), subject, cases, otherwise }
    }

    /// Looks for a key, and then for one that is there, since a random key is seldom found.
    fn lookup(&mut self, wanted: &Type, depth: usize) -> Expr {
        let (name, key) = (self.scope.len(), &self.ordered_type(0));
        let table_type = &table_of(key, wanted);
        let (table, guess) = (self.part(table_type, depth), self.with(&[table_type], key, depth));
        let pairs = Expr::Call("toList", vec![Expr::Name(name)]);
        let present = Expr::Unique(Expr::Call("left", vec![Expr::Each(pairs.into())]).into());
        let found = Expr::Call("_at_", vec![Expr::Name(name), Expr::Stream(guess, present.into())]);
        Expr::Let(name, table, found.into())
    }
}
