//! A summary of how the compiler understands a document, which leaves out how names are spelt. Renaming is safe
//! if the summary is the same before and after.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use super::Meaning;
use super::occurrences::is_name;
use crate::compile::Checked;
use crate::load::Unit;
use crate::source::Span;
use crate::syntax::ast::{Declaration, Expr, ExprKind};
use crate::syntax::lexer::Lexeme;
use crate::syntax::token::Token;

#[derive(Default)]
pub struct Reading {
    /// Each with the byte of the document that it is about.
    facts: Vec<(Fact, usize)>,
    pub(super) errors: Vec<String>,
    /// Whether the code turns any value into text, in which a variant's name would show.
    pub makes_text: bool,
}

#[derive(PartialEq)]
enum Fact {
    /// Bindings are numbered in the order of the code, so their numbers do not depend on their names.
    Name(Meaning),
    /// The number of the `Assume` that gives a binding its type, if one does.
    Assumed(Option<usize>),
    /// An expression, and how many parts it has. `_div_` and `_mod_` bind more tightly than other names.
    Expression(Discriminant<ExprKind>, usize),
    /// A word that is no name. In HTML, a new name can turn what is around it into a tag.
    Word(Box<str>),
}

/// How one reading differs from an earlier one. A number is a byte of the later document.
pub enum Difference<'reading> {
    Error(&'reading str),
    Meaning(usize),
    Assumption(usize),
    Structure(usize),
}

impl Reading {
    pub(super) fn of(checked: &Checked, unit: &Unit, lexemes: &[Lexeme], named: &[(Span, Meaning)]) -> Self {
        let mut facts = Vec::new();
        let mut note = |fact, span: Span| facts.push((fact, checked.sources.place(span).range.start));
        // Commas are left out like names, because renaming may add a comma and a name to an `Assume`.
        for word in lexemes.iter().filter(|it| !is_name(it.token) && it.token != Token::Comma) {
            note(Fact::Word(checked.sources.code(unit.file)[word.span.range()].into()), word.span);
        }
        each_expression(unit, &mut |expr| {
            let mut parts = 0;
            expr.each_part(&mut |_| parts += 1);
            note(Fact::Expression(discriminant(&expr.kind), parts), expr.span);
        });
        named.iter().for_each(|&(span, meaning)| note(Fact::Name(meaning), span));
        let mut numbers = FxHashMap::default();
        for binding in checked.names.bindings.iter().filter(|it| it.name.span.file == unit.file) {
            let next = numbers.len();
            let number = binding.assumed.map(|stated| *numbers.entry(stated.span).or_insert(next));
            note(Fact::Assumed(number), binding.name.span);
        }
        let makes_text = lexemes.iter().any(|it| matches!(it.token, Token::Dollar | Token::DollarDollar));
        Self { facts, errors: Vec::new(), makes_text }
    }

    /// The first way in which this is not the program that `earlier` was.
    pub fn difference(&self, earlier: &Reading) -> Option<Difference<'_>> {
        let same = self.facts.iter().zip(&earlier.facts).take_while(|(new, old)| new.0 == old.0).count();
        let at = self.facts.get(same).or(self.facts.last()).map_or(0, |&(_, at)| at);
        let new_error = self.errors.iter().find(|it| !earlier.errors.contains(it)).or(self.errors.last());
        match (self.facts.get(same), earlier.facts.get(same)) {
            (Some((Fact::Name(_), _)), _) | (_, Some((Fact::Name(_), _))) => Some(Difference::Meaning(at)),
            (Some((Fact::Assumed(_), _)), _) => Some(Difference::Assumption(at)),
            _ if self.errors.len() > earlier.errors.len() => new_error.map(|it| Difference::Error(it)),
            (None, None) => None,
            _ => Some(Difference::Structure(at)),
        }
    }
}

/// Visits each expression before its parts.
pub(super) fn each_expression<'ast>(unit: &'ast Unit, visit: &mut dyn FnMut(&'ast Expr)) {
    fn descend<'ast>(expr: &'ast Expr, visit: &mut dyn FnMut(&'ast Expr)) {
        visit(expr);
        expr.each_part(&mut |part| descend(part, visit));
    }
    for declaration in &unit.package.declarations {
        match declaration {
            Declaration::Definition(definition) => definition.each_part(&mut |part| descend(part, visit)),
            Declaration::Example(body) | Declaration::Execute { body, .. } => descend(body, visit),
            _ => {}
        }
    }
}
