//! Arrays, matrices and `#`.

use super::Generator;
use crate::differential::tree::Expr;
use crate::differential::types::{Type, list_of};

/// Each array and matrix is at least this large each way, so that most indices are in range.
const LEAST_SIZE: usize = 2;

impl Generator<'_> {
    pub(super) fn grid(&mut self, wanted: &Type, member: &Type, depth: usize) -> Expr {
        let width = LEAST_SIZE + self.below(2);
        match (wanted, member) {
            (_, Type::Holder(content)) if !self.one_in(3) => self.boxes(wanted, content, depth),
            (Type::Array(_), _) => Expr::Call("array", vec![self.list_literal(width, member, depth)]),
            _ => {
                let rows = (0..LEAST_SIZE).map(|_| self.list_literal(width, member, depth.min(1)));
                Expr::Call("matrix", vec![Expr::List(rows.collect())])
            }
        }
    }

    pub(super) fn boxes(&mut self, wanted: &Type, content: &Type, depth: usize) -> Expr {
        let dimensions = if let Type::Array(_) = wanted { 1 } else { 2 };
        let sizes = (0..dimensions).map(|_| LEAST_SIZE + self.below(2)).collect();
        Expr::Boxes { is_shared: self.one_in(2), sizes, content: self.part(content, depth) }
    }

    pub(super) fn member(&mut self, wanted: &Type, depth: usize) -> Expr {
        let collection =
            self.pick(&[Type::List, Type::Array, Type::Matrix].map(|kind| kind(wanted.clone().into())));
        let whole = match collection {
            Type::List(_) if !self.one_in(8) => self.list_literal(LEAST_SIZE, wanted, depth),
            _ => self.expr(&collection, depth),
        };
        Expr::Call("#", vec![whole, self.index(&collection, depth)])
    }

    pub(super) fn index(&mut self, collection: &Type, depth: usize) -> Expr {
        match collection {
            Type::Matrix(_) => Expr::Pair(self.position(depth).into(), self.position(depth).into()),
            _ => self.position(depth),
        }
    }

    /// A list of some of the members of an array or a matrix.
    pub(super) fn line(&mut self, member: &Type, depth: usize) -> Expr {
        let matrix = &Type::Matrix(member.clone().into());
        match self.below(4) {
            0 => self.call(&["elements"], &[&Type::Array(member.clone().into())], depth),
            1 => self.call(&["reverse"], &[&list_of(member)], depth),
            2 => Expr::Curried(
                self.pick(&["row", "column"]),
                vec![self.position(depth), self.expr(matrix, depth)],
            ),
            _ => Expr::Curried(
                self.pick(&["diagLR", "diagRL"]),
                vec![self.index(matrix, depth), self.expr(matrix, depth)],
            ),
        }
    }

    /// Now and then it is any Integer, which is seldom in range.
    fn position(&mut self, depth: usize) -> Expr {
        if self.one_in(40) {
            return self.expr(&Type::Integer, depth);
        }
        Expr::Call("+", vec![self.remainder(LEAST_SIZE as u32, depth.min(1)), Expr::Integer(1.into())])
    }
}
