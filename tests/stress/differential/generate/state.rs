//! The boxes and hash tables that are in scope everywhere, and the forms that change and read them.

use super::Generator;
use crate::differential::tree::{Expr, Name};
use crate::differential::types::{Type, box_of, list_of, pair_of};

impl Generator<'_> {
    /// Gives the first names their types, and gives their values. There are both kinds of each thing that can change.
    pub(super) fn state(&mut self) -> Vec<Expr> {
        // Through the last box, a nonshared one can outlive the thread that made it.
        let [undone, kept, escaped, member, key] = [1, 1, 0, 1, 1].map(|depth| self.ordered_type(depth));
        let (mut types, mut values) = (Vec::new(), Vec::new());
        for (index, content) in [Type::Integer, undone, kept, list_of(&box_of(&escaped))].iter().enumerate() {
            values.push(Expr::NewBox { is_shared: index >= 2, content: self.part(content, 0) });
            types.push(box_of(content));
        }
        for grid in [Type::Array, Type::Matrix].map(|kind| kind(box_of(&member).into())) {
            values.push(self.boxes(&grid, &member, 0));
            types.push(grid);
        }
        for (is_shared, key) in [(true, key), (false, Type::Integer)] {
            values.push(Expr::NewTable { is_shared });
            types.push(Type::HashTable(key.into(), member.clone().into()));
        }
        self.scope = types;
        values
    }

    /// Shows all that the first names hold.
    pub(super) fn text_of_state(&self) -> Expr {
        let parts =
            self.scope.iter().enumerate().map(|(name, its_type)| self.opened(Expr::Name(name), its_type));
        let together = |(rest, rest_type): (Expr, Type), (first, first_type): (Expr, Type)| {
            (Expr::Pair(first.into(), rest.into()), pair_of(&first_type, &rest_type))
        };
        let (all, its_type) = parts.rev().reduce(together).unwrap();
        Expr::Show(its_type, all.into())
    }

    /// What a value holds, with no box left in it, and the type of that.
    fn opened(&self, value: Expr, its_type: &Type) -> (Expr, Type) {
        match its_type {
            Type::Holder(content) => self.opened(Expr::Content(value.into()), content),
            Type::HashTable(key, member) => {
                (Expr::Call("entries", vec![value]), list_of(&pair_of(key, member)))
            }
            _ if its_type.is_ordered() => (value, its_type.clone()),
            Type::Array(member) => self.opened(Expr::Call("elements", vec![value]), &list_of(member)),
            Type::Matrix(member) => {
                self.opened(Expr::Call("flatten", vec![Expr::Call("rows", vec![value])]), &list_of(member))
            }
            Type::List(member) => {
                let parameter = self.scope.len();
                let (body, result) = self.opened(Expr::Name(parameter), member);
                (Expr::Map(Expr::Lambda(parameter, body.into()).into(), value.into()), list_of(&result))
            }
            _ => unreachable!("no state is of type {its_type}"),
        }
    }

    pub(super) fn assignment(&mut self, wanted: &Type, depth: usize) -> Expr {
        let (target, content) = self.holder(depth);
        Expr::Assign(target.into(), self.part(&content, depth), self.part(wanted, depth))
    }

    /// Binds what a box in scope holds.
    pub(super) fn reading(&mut self, wanted: &Type, depth: usize) -> Expr {
        let (holder, content) = self.holder(depth);
        Expr::Let(
            self.scope.len(),
            Expr::Content(holder.into()).into(),
            self.with(&[&content], wanted, depth),
        )
    }

    /// A box in scope or a member of one of the grids, and the type of its content.
    fn holder(&mut self, depth: usize) -> (Expr, Type) {
        let content_of = |it: &Type| match it {
            Type::Holder(content) => Some(*content.clone()),
            Type::Array(member) | Type::Matrix(member) if let Type::Holder(content) = &**member => {
                Some(*content.clone())
            }
            _ => None,
        };
        let name = self.pick_name(|it| content_of(it).is_some()).expect("boxes are always in scope");
        let its_type = self.scope[name].clone();
        let holder = match its_type {
            Type::Holder(_) => Expr::Name(name),
            _ => Expr::Call("#", vec![Expr::Name(name), self.index(&its_type, depth)]),
        };
        (holder, content_of(&its_type).unwrap())
    }

    pub(super) fn table_operation(&mut self, wanted: &Type, depth: usize) -> Expr {
        let (table, key, member) = self.hash_table();
        let mut operands = vec![Expr::Name(table), self.expr(&key, depth.min(1))];
        let name = self.scope.len();
        match self.below(6) {
            0..3 => {
                operands.push(self.expr(&member, depth));
                Expr::Change("Put", operands, self.part(wanted, depth))
            }
            3 => Expr::Change("Delete", operands, self.part(wanted, depth)),
            4 => Expr::If(
                Expr::Call("_has?_", operands).into(),
                self.part(wanted, depth),
                self.part(wanted, depth),
            ),
            _ => {
                let (attempt, then) =
                    (Expr::Call("_get_", operands).into(), self.with(&[&member], wanted, depth));
                Expr::Try { name, attempt, then, otherwise: self.part(wanted, depth) }
            }
        }
    }

    fn hash_table(&mut self) -> (Name, Type, Type) {
        let name = self.pick_name(|it| matches!(it, Type::HashTable(..))).expect("two are always in scope");
        let Type::HashTable(key, member) = self.scope[name].clone() else { unreachable!() };
        (name, *key, *member)
    }
}
