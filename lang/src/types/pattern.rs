//! Patterns.

use super::Checker;
use super::arena::{Maker, Type};
use super::clash::Reason;
use super::expression::literal_type;
use crate::Problem;
use crate::syntax::ast::{Front, Name, Pattern, PatternKind};

impl<'ast> Checker<'_, 'ast> {
    pub(super) fn pattern(&mut self, pattern: &'ast Pattern, matched: Type, reason: Reason<'ast>) {
        self.arena.allow_work();
        match &pattern.kind {
            PatternKind::Any => {}
            // A name that lacks its `?` has been reported already, and is treated as `?name`.
            PatternKind::Bind(name) | PatternKind::Name(name) if !self.names.is_repeat(name) => {
                self.bind(name, matched)
            }
            PatternKind::Name(name) if let Some((_, parts @ 1..)) = self.names.variant(name) => {
                let parts = crate::wording::counted(parts, "part");
                let problem = Problem::error(format!("the variant `{}` has {parts}", name.text))
                    .label(name.span, "no pattern for that follows")
                    .help(format!("Write `{} ?`, in parentheses if it is a parameter.", name.text));
                self.report(problem);
            }
            PatternKind::Bind(name) | PatternKind::Name(name) => {
                let found = self.name(name);
                self.shape(pattern, found, matched, reason);
            }
            PatternKind::Literal(literal) => {
                self.shape(pattern, literal_type(literal), matched, reason);
                self.note_letter(literal, pattern.span, matched);
            }
            PatternKind::Variant(name, parts) => self.variant(pattern, name, parts, matched, reason),
            PatternKind::List(members) => {
                let (member, _) = self.list_shape(pattern, matched, reason);
                members.iter().for_each(|it| self.pattern(it, member, reason));
            }
            PatternKind::Tuple(members) => {
                let parts: Vec<Type> = members.iter().map(|_| self.arena.fresh()).collect();
                let tuple = self.arena.make(Maker::Tuple, &parts);
                self.shape(pattern, tuple, matched, reason);
                members.iter().zip(parts).for_each(|(member, part)| self.pattern(member, part, reason));
            }
            PatternKind::Sequence(fronts, rest) => {
                let (member, list) = self.list_shape(pattern, matched, reason);
                for front in fronts {
                    let part = if let Front::Member(_) = front { member } else { list };
                    self.pattern(front.pattern(), part, reason);
                }
                self.pattern(rest, list, reason);
            }
        }
        self.check_size(pattern.span);
    }

    fn bind(&mut self, name: &Name, matched: Type) {
        let Some(id) = self.names.lookup(name) else { return };
        let (stated, reason) = self.begin_binding(id);
        self.require(name.span, matched, stated, reason);
    }

    /// Requires that values of type `matched` can have the pattern's `shape`.
    fn shape(&mut self, pattern: &Pattern, shape: Type, matched: Type, reason: Reason<'ast>) {
        let mistakes = self.mistakes;
        self.require(pattern.span, shape, matched, reason);
        if self.mistakes > mistakes
            && matches!(
                pattern.kind,
                PatternKind::Tuple(_) | PatternKind::List(_) | PatternKind::Sequence(..)
            )
        {
            self.arena.unify(shape, Type::UNKNOWN).ok();
        }
    }

    /// The member type and the list type.
    fn list_shape(&mut self, pattern: &Pattern, matched: Type, reason: Reason<'ast>) -> (Type, Type) {
        let member = self.arena.fresh();
        let list = self.arena.list(member);
        self.shape(pattern, list, matched, reason);
        (member, list)
    }

    fn variant(
        &mut self,
        pattern: &Pattern,
        name: &'ast Name,
        parts: &'ast Pattern,
        matched: Type,
        reason: Reason<'ast>,
    ) {
        let mistakes = self.mistakes;
        let maker = self.name(name);
        let text = &name.text;
        let problem = match self.names.variant(name) {
            Some((_, 1..)) if let Some((argument, species)) = self.as_function(maker, name.span) => {
                self.shape(pattern, species, matched, reason);
                let callee = super::application::Callee { name: Some(name), span: name.span };
                return self.pattern(parts, argument, Reason::Argument(callee));
            }
            Some(_) => Problem::error(format!("the variant `{text}` has no parts"))
                .label(parts.span, "so this has nothing to match")
                .help("Remove it, or write a comma before it."),
            None => Problem::error(format!("`{text}` is not a variant, so it cannot take a value apart"))
                .label(name.span, "a pattern cannot call a function")
                .help("Bind the value with `?x`, and test it in a `when` guard."),
        };
        if self.mistakes == mistakes {
            self.report(problem);
        }
        self.pattern(parts, Type::UNKNOWN, reason);
    }
}
