//! Makes a well-typed program from a list of bytes. Fewer and smaller bytes make a simpler one.
//!
//! This file chooses types and names, and the others choose expressions.

mod control;
mod data;
mod grids;
mod scalars;
mod state;

use crate::differential::tree::{Expr, Name, Part};
use crate::differential::types::{Type, box_of, function_of, list_of, pair_of, table_of};

/// How deeply the forms of a program nest.
const DEPTH: usize = 5;
/// How many expressions, each of its own type, a program shows the results of.
const EXPRESSIONS: usize = 3;

/// An expression whose results are the lines to print: each is some value, and then what the boxes hold.
pub fn program(choices: &[u8]) -> Expr {
    let mut generator = Generator { choices: choices.iter(), scope: Vec::new() };
    let state = generator.state();
    let values = (0..EXPRESSIONS).map(|_| generator.text(DEPTH));
    let values = values.reduce(|earlier, later| Expr::Stream(earlier.into(), later.into())).unwrap();
    let line = Expr::Call("++", vec![values, generator.text_of_state()]);
    state
        .into_iter()
        .enumerate()
        .rfold(line, |body, (name, value)| Expr::Let(name, value.into(), body.into()))
}

/// A method's `depth` is how deeply the parts of what it makes may nest.
struct Generator<'run> {
    choices: std::slice::Iter<'run, u8>,
    /// The type of each name.
    scope: Vec<Type>,
}

impl Generator<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.choices.next().map_or(0, |&byte| usize::from(byte) % count)
    }

    /// False once the bytes have run out.
    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    fn pick_name(&mut self, fits: impl Fn(&Type) -> bool) -> Option<Name> {
        let names: Vec<Name> = (0..self.scope.len()).filter(|&name| fits(&self.scope[name])).collect();
        (!names.is_empty()).then(|| self.pick(&names))
    }

    /// A type whose values can be compared and printed.
    fn ordered_type(&mut self, depth: usize) -> Type {
        // Without this, few names would be wanted again after they are bound.
        if self.one_in(3)
            && let Some(name) = self.pick_name(Type::is_ordered)
        {
            return self.scope[name].clone();
        }
        match self.below(if depth == 0 { 9 } else { 20 }) {
            0..3 => Type::Integer,
            3 => Type::Boolean,
            4 | 5 => Type::Real,
            6 => Type::Char,
            7 => list_of(&Type::Char),
            8 => Type::Token,
            9 | 10 => list_of(&self.ordered_type(depth - 1)),
            11 => pair_of(&self.ordered_type(depth - 1), &self.ordered_type(depth - 1)),
            12 | 13 => Type::Tree(self.ordered_type(depth - 1).into()),
            14 => Type::Record(self.ordered_type(depth - 1).into()),
            15 => Type::Array(self.ordered_type(depth - 1).into()),
            16 => Type::Matrix(self.ordered_type(depth - 1).into()),
            17 => pair_of(&Type::Integer, &self.ordered_type(depth - 1)),
            _ => table_of(&self.ordered_type(depth - 1), &self.ordered_type(depth - 1)),
        }
    }

    fn any_type(&mut self) -> Type {
        match self.below(6) {
            0..4 => self.ordered_type(1),
            4 => box_of(&self.ordered_type(1)),
            _ => function_of(&self.ordered_type(0), &self.ordered_type(1)),
        }
    }

    /// Any expression of the type. At depth 0 it has exactly one result, and no effect.
    fn expr(&mut self, wanted: &Type, depth: usize) -> Expr {
        let kind = self.below(if depth == 0 { 2 } else { 8 });
        match kind {
            1 if let Some(name) = self.pick_name(|it| it == wanted) => Expr::Name(name),
            _ if depth == 0 => self.constructed(wanted, 0),
            0 => self.constructed(wanted, depth - 1),
            1..4 => self.computed(wanted, depth - 1),
            _ => self.control(wanted, depth - 1),
        }
    }

    fn part(&mut self, wanted: &Type, depth: usize) -> Part {
        self.expr(wanted, depth).into()
    }

    /// A part that sees new names of the `bound` types.
    fn with(&mut self, bound: &[&Type], wanted: &Type, depth: usize) -> Part {
        self.scope.extend(bound.iter().copied().cloned());
        let part = self.part(wanted, depth);
        self.scope.truncate(self.scope.len() - bound.len());
        part
    }

    /// A call of one of `names`, which all take operands of these types.
    fn call(&mut self, names: &[&'static str], operands: &[&Type], depth: usize) -> Expr {
        Expr::Call(self.pick(names), operands.iter().map(|it| self.expr(it, depth)).collect())
    }
}
