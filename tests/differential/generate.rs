//! Makes a well-typed program from a list of bytes. Fewer and smaller bytes make a simpler one.

use crate::tree::{Expr, Part};

#[derive(Clone, PartialEq)]
enum Type {
    Integer,
    Boolean,
    List(Box<Type>),
    Holder(Box<Type>),
    Pair(Box<Type>, Box<Type>),
    Function(Box<Type>, Box<Type>),
}

pub fn program(choices: &[u8]) -> Expr {
    let mut generator = Generator { choices: choices.iter(), scope: Vec::new() };
    // Boxes of both kinds are in scope everywhere, and are shown beside each result.
    let contents =
        [Type::Integer, list_of(Type::Integer), Type::Integer, list_of(Type::Holder(Type::Integer.into()))];
    generator.scope = contents.iter().map(|it| Type::Holder(it.clone().into())).collect();
    let result = generator.simple_type(2);
    let body = generator.part(&result, 6);
    let escaped = Expr::Map(
        Expr::Lambda(4, Expr::Content(Expr::Name(4).into()).into()).into(),
        Expr::Content(Expr::Name(3).into()).into(),
    );
    let shown = (0..3)
        .fold(escaped, |rest, name| Expr::Pair(Expr::Content(Expr::Name(name).into()).into(), rest.into()));
    contents.iter().enumerate().rfold(Expr::Pair(body, shown.into()), |body, (name, content)| {
        let content = if *content == Type::Integer { Expr::Integer(0) } else { Expr::List(Vec::new()) };
        Expr::Let(name, Expr::NewBox { is_shared: name >= 2, content: content.into() }.into(), body.into())
    })
}

fn list_of(member: Type) -> Type {
    Type::List(member.into())
}

struct Generator<'run> {
    choices: std::slice::Iter<'run, u8>,
    scope: Vec<Type>,
}

impl Generator<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.choices.next().map_or(0, |&byte| usize::from(byte) % count)
    }

    /// A type whose values can be compared and printed.
    fn simple_type(&mut self, depth: usize) -> Type {
        match self.below(if depth == 0 { 3 } else { 6 }) {
            0 | 1 => Type::Integer,
            2 => Type::Boolean,
            3 | 4 => list_of(self.simple_type(depth - 1)),
            _ => Type::Pair(self.simple_type(depth - 1).into(), self.simple_type(depth - 1).into()),
        }
    }

    fn any_type(&mut self) -> Type {
        match self.below(6) {
            0..4 => self.simple_type(1),
            4 => Type::Holder(self.simple_type(1).into()),
            _ => Type::Function(self.simple_type(0).into(), self.simple_type(1).into()),
        }
    }

    fn with(&mut self, bound: &[&Type], wanted: &Type, depth: usize) -> Part {
        self.scope.extend(bound.iter().copied().cloned());
        let part = self.part(wanted, depth);
        self.scope.truncate(self.scope.len() - bound.len());
        part
    }

    fn part(&mut self, wanted: &Type, depth: usize) -> Part {
        let (name, inner) = (self.scope.len(), depth.saturating_sub(1));
        let (boolean, same) =
            (|this: &mut Self| this.part(&Type::Boolean, inner), |this: &mut Self| this.part(wanted, inner));
        let kind = self.below(if depth == 0 { 3 } else { 27 });
        let other = if kind > 5 { self.any_type() } else { Type::Integer };
        Box::new(match kind {
            1 | 2
                if let names @ [_, ..] =
                    &(0..name).filter(|&it| self.scope[it] == *wanted).collect::<Vec<_>>()[..] =>
            {
                Expr::Name(names[self.below(names.len())])
            }
            0..6 => self.made(wanted, depth),
            6 => Expr::If(boolean(self), same(self), same(self)),
            7 | 8 => Expr::Let(name, self.part(&other, inner), self.with(&[&other], wanted, inner)),
            9 => {
                let pair = self.part(&Type::Pair(other.clone().into(), wanted.clone().into()), inner);
                Expr::LetPair(name, pair, self.with(&[&other, wanted], wanted, inner))
            }
            10 | 11 => {
                let (list_type, splits, all) =
                    (list_of(other.clone()), self.below(3) == 1, self.below(3) == 1);
                let (list, bound) = (self.part(&list_type, inner), [&other, &list_type]);
                let (guard, body) =
                    (self.with(&bound, &Type::Boolean, inner), self.with(&bound, wanted, inner));
                Expr::Cases { name, list, splits, all, guard, body, otherwise: same(self) }
            }
            12 => Expr::Apply(
                self.part(&Type::Function(other.clone().into(), wanted.clone().into()), inner),
                self.part(&other, inner),
            ),
            13 => Expr::Iterate {
                name,
                times: self.below(4) as i64,
                start: same(self),
                step: self.with(&[wanted], wanted, inner),
            },
            14 | 15 => Expr::Each(self.part(&list_of(wanted.clone()), inner)),
            16 => Expr::Stream(same(self), same(self)),
            17 => Expr::Test(boolean(self), same(self)),
            18 | 19 => Expr::Try {
                name,
                attempt: self.part(&other, inner),
                then: self.with(&[&other], wanted, inner),
                otherwise: same(self),
            },
            20 => Expr::Unique(same(self)),
            21 => Expr::Content(self.part(&Type::Holder(wanted.clone().into()), inner)),
            22 | 23 => {
                let boxes: Vec<usize> =
                    (0..name).filter(|&it| matches!(self.scope[it], Type::Holder(_))).collect();
                let target = boxes[self.below(boxes.len())];
                let Type::Holder(content) = self.scope[target].clone() else { unreachable!() };
                Expr::Assign(Expr::Name(target).into(), self.part(&content, inner), same(self))
            }
            24 => Expr::Print(self.part(&Type::Integer, inner), same(self)),
            25 => Expr::For(
                name,
                self.part(&list_of(other.clone()), inner),
                self.with(&[&other], &Type::Integer, inner),
                same(self),
            ),
            _ => Expr::While(boolean(self), self.part(&other, inner), same(self)),
        })
    }

    /// An expression of a form that belongs to the type.
    fn made(&mut self, wanted: &Type, depth: usize) -> Expr {
        let (kind, inner) = (if depth == 0 { 0 } else { self.below(6) }, depth.saturating_sub(1));
        let mut binary =
            |operator, sides: &Type| Expr::Binary(operator, self.part(sides, inner), self.part(sides, inner));
        match (wanted, kind) {
            (Type::Integer, 1..4) => binary(["+", "-", "*"][kind - 1], wanted),
            (Type::Integer, 4) => Expr::Length(self.part(&list_of(Type::Integer), inner)),
            (Type::Integer, _) => Expr::Integer(self.below(7) as i64 - 1),
            (Type::Boolean, 1 | 2) => binary(["and", "or"][kind - 1], wanted),
            (Type::Boolean, 3 | 4) => {
                let sides = self.simple_type(1);
                Expr::Binary(["<", "=="][kind - 3], self.part(&sides, inner), self.part(&sides, inner))
            }
            (Type::Boolean, 5) => Expr::Not(self.part(wanted, inner)),
            (Type::Boolean, _) => Expr::Boolean(self.below(3) < 2),
            (Type::List(_), 1) => binary("++", wanted),
            (Type::List(member), 2) => Expr::Binary("::", self.part(member, inner), self.part(wanted, inner)),
            (Type::List(member), 3) => Expr::Collect(self.part(member, inner)),
            (Type::List(member), 4) if **member == Type::Integer => {
                Expr::Range(self.part(member, inner), self.part(member, inner))
            }
            (Type::List(member), 5) => Expr::Map(
                self.part(&Type::Function(Type::Integer.into(), member.clone()), inner),
                self.part(&list_of(Type::Integer), inner),
            ),
            (Type::List(member), _) => {
                Expr::List((0..(self.below(4) + 2) % 4).map(|_| *self.part(member, inner)).collect())
            }
            (Type::Holder(content), _) => {
                Expr::NewBox { is_shared: self.below(2) == 1, content: self.part(content, inner) }
            }
            (Type::Pair(left, right), _) => Expr::Pair(self.part(left, inner), self.part(right, inner)),
            (Type::Function(parameter, result), _) => {
                Expr::Lambda(self.scope.len(), self.with(&[parameter], result, inner))
            }
        }
    }
}
