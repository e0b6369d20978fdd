//! A copy with some named parts replaced: `s{pc := 1}`.

use super::Checker;
use super::arena::Type;
use super::clash::Reason;
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{Expr, Name};

impl<'ast> Checker<'_, 'ast> {
    pub(super) fn copy(&mut self, original: &'ast Expr, replacements: &'ast [(Name, Expr)]) -> Type {
        let mut first: Option<(&Name, Type)> = None;
        let part_types: Vec<Type> =
            replacements.iter().map(|(name, _)| self.part_type(name, &mut first)).collect();
        let mistakes = self.mistakes;
        let whole = match first {
            Some((name, whole)) => {
                self.check(original, whole, Reason::Copied(name));
                if self.mistakes > mistakes { Type::UNKNOWN } else { whole }
            }
            None => self.infer(original),
        };
        for ((name, value), expected) in replacements.iter().zip(part_types) {
            self.check(value, expected, Reason::Part(name));
        }
        whole
    }

    /// Reports `!b{...}`, whose `!` is at `bang`. No copy is a box, so it must be meant as `(!b){...}`.
    pub(super) fn content_of_copy(&mut self, bang: Span, original: &Expr) -> Type {
        let content = bang.to(original.span);
        let problem = Problem::error("braces bind more tightly than `!`, so this would copy the box itself")
            .label(content, "this needs parentheses")
            .help(format!("To copy what the box holds, write `({}){{...}}`.", self.quote(content, "!b")))
            .fix("Put it in parentheses", content.at_start(), "(")
            .fix("Put it in parentheses", Span { start: content.end, ..content }, ")");
        self.report(problem);
        Type::UNKNOWN
    }

    /// The type of the part `name`. `first` is the first part that was met, with the type of the whole.
    fn part_type(&mut self, name: &'ast Name, first: &mut Option<(&'ast Name, Type)>) -> Type {
        let function = self.name(name);
        let Some((owner, part)) = self.names.part(name).and_then(|_| self.as_function(function, name.span))
        else {
            return Type::UNKNOWN;
        };
        let (first_name, whole) = *first.get_or_insert((name, owner));
        if self.arena.unify(owner, whole).is_err() {
            let problem = Problem::error(format!(
                "`{}` and `{}` are parts of different species",
                first_name.text, name.text
            ))
            .label(name.span, format!("this is a part of {}", self.describe(owner)))
            .label(first_name.span, format!("this is a part of {}", self.describe(whole)))
            .help("To replace a part of a part, copy twice: `a{inner := (inner a){x := 1}}`.");
            self.report(problem);
        }
        part
    }
}
