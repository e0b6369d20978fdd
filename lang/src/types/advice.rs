//! The likely way out of a clash of types.

use super::Checker;
use super::application::Callee;
use super::arena::{Maker, Node, Type};
use super::clash::{Mismatch, Reason};
use crate::syntax::ast::{Expr, ExprKind, Literal, Prefix};

impl Checker<'_, '_> {
    /// What to write instead. `differing` are the innermost parts of the two types that differ.
    pub(super) fn advice(&mut self, mismatch: &Mismatch, differing: [Type; 2]) -> Option<String> {
        let Mismatch { expr, span, found, expected, reason } = *mismatch;
        let code = self.quote(span, "...").to_owned();
        let is_simple = expr.is_none_or(|it| !matches!(it.kind, ExprKind::Apply(..) | ExprKind::Chain(..)))
            || code.starts_with('(');
        let operand = if is_simple { code.clone() } else { format!("({code})") };
        let (found_maker, expected_maker) = (self.arena.maker(found), self.arena.maker(expected));
        let holds = |this: &mut Self, holder, other| {
            this.arena
                .parts(holder, Maker::Box)
                .is_some_and(|content| this.arena.could_unify(content[0], other))
        };

        if let Some(advice) = self.advice_for_reason(mismatch, &code) {
            return Some(advice);
        }
        if holds(self, found, expected) && expr.is_some() {
            return Some(format!("To use what the box holds, write `!{operand}`."));
        }
        if let Reason::Operand { left: Some(left), .. } = reason
            && holds(self, expected, found)
        {
            return Some(format!("To use what the box holds, write `!{}`.", self.quote(left.span, "...")));
        }
        if let Some((_, whole)) = self.before_operator.filter(|&(argument, _)| argument == span) {
            let whole = self.quote(whole, "...");
            return Some(format!(
                "A function takes only the value next to it. To give it all, write `({whole})`."
            ));
        }
        if let Some(name) = differing
            .iter()
            .find_map(|&it| if let Node::Rigid(name) = self.arena.node(it) { Some(name) } else { None })
        {
            return Some(format!(
                "The definition must work whatever type `{name} is. If it cannot, expect a narrower type."
            ));
        }
        expr?;
        let is_literal = |wanted: fn(&Literal) -> bool| matches!(expr, Some(Expr { kind: ExprKind::Literal(it), .. }) if wanted(it));
        Some(match (found_maker, expected_maker) {
            (Some(Maker::Function), other)
                if other != Some(Maker::Function) && matches!(reason, Reason::Argument(_)) =>
            {
                format!(
                    "An argument is probably missing. A call that is itself an argument needs parentheses: \
                     `({code} ...)`."
                )
            }
            (Some(Maker::Function), other) if other != Some(Maker::Function) => {
                "An argument is probably missing.".into()
            }
            (Some(Maker::Integer), Some(Maker::Real)) if is_literal(|_| true) => {
                format!("Integers and Reals never mix. Write `{code}.0`.")
            }
            (Some(Maker::Integer), Some(Maker::Real)) => {
                format!("Integers and Reals never mix. Write `real {operand}`.")
            }
            (Some(Maker::Real), Some(Maker::Integer)) => "Integers and Reals never mix: `real` turns one \
                                                          into the other, and `round` back. `_div_` divides \
                                                          Integers."
                .into(),
            (Some(Maker::Char), _) if self.arena.is_string(expected) => {
                format!("A string of one character is `[{code}]`.")
            }
            (_, Some(Maker::Char))
                if is_literal(|it| matches!(it, Literal::Text(text) if text.chars().count() == 1)) =>
            {
                "A single character has single quotes: 'a'.".into()
            }
            (Some(Maker::Tuple), _)
                if self.arena.parts(found, Maker::Tuple).is_some_and(|it| it.is_empty()) =>
            {
                "A statement gives no value. End the body with an expression, and give every `If` its `else`."
                    .into()
            }
            _ if self.arena.is_string(expected) => format!("To make it a string, write `${operand}`."),
            _ if (found_maker != Some(Maker::Collection) || self.arena.is_string(found))
                && self.arena.list_member(expected).is_some_and(|member| {
                    !self.arena.is_open(member) && self.arena.could_unify(member, found)
                }) =>
            {
                format!("To make it a list of one, write `[{code}]`.")
            }
            (Some(Maker::Collection), Some(Maker::Collection)) if differing.contains(&Type::MATRIX_KIND) => {
                "`matrix` makes a matrix from a list of rows, and `rows` gives them back.".into()
            }
            (Some(Maker::Collection), Some(Maker::Collection))
                if differing.iter().any(|&it| self.arena.maker(it) == Some(Maker::Box)) =>
            {
                "`map (!)` turns a list of boxes into the list of what they hold.".into()
            }
            _ => return None,
        })
    }

    /// The argument of a `Write`, as the members of the list that it should have been.
    fn as_strings(&self, mismatch: &Mismatch) -> String {
        let members = match mismatch.expr {
            Some(Expr { kind: ExprKind::Tuple(members), .. }) => &members[..],
            only => only.map_or(&[][..], std::slice::from_ref),
        };
        let types = self.arena.parts(mismatch.found, Maker::Tuple).filter(|it| it.len() == members.len());
        let string = |(index, member): (usize, &Expr)| {
            let code = self.quote(member.span, "...");
            let is_string = self.arena.is_string(types.as_ref().map_or(mismatch.found, |types| types[index]));
            match &member.kind {
                ExprKind::Literal(_) | ExprKind::Name(_) if is_string => {
                    code.trim_matches(['(', ')']).to_owned()
                }
                ExprKind::Literal(_) | ExprKind::Name(_) => format!("${}", code.trim_matches(['(', ')'])),
                _ if is_string => code.to_owned(),
                _ => format!("$({code})"),
            }
        };
        members.iter().enumerate().take(8).map(string).collect::<Vec<_>>().join(", ")
    }

    fn advice_for_reason(&self, mismatch: &Mismatch, code: &str) -> Option<String> {
        let is_boolean = self.arena.maker(mismatch.found) == Some(Maker::Boolean);
        let kind = mismatch.expr.map(|it| &it.kind);
        Some(match mismatch.reason {
            Reason::Statements(_) | Reason::NotLast if is_boolean => {
                format!("To go on only if it is true, write `{{{code}}}`.")
            }
            Reason::Statements(_) | Reason::NotLast => {
                format!("To print it, write `Writeln[$({code})].` To drop it, write `Ignore {code}.`")
            }
            Reason::NoElse { .. } if is_boolean => {
                format!("Add an `else`. Or, to go on only if this is true, write `{{{code}}}`.")
            }
            Reason::NoElse { .. } => "Add an `else` with a value of the same type.".into(),
            Reason::Infix => "Call it in the usual way, with its arguments after it.".into(),
            Reason::Target if let Some(ExprKind::Prefix(Prefix::Content, ..)) = kind => {
                "Leave out the `!`: it gives the content, not the box.".into()
            }
            Reason::Target if self.plain_binding(mismatch.expr).is_some() => {
                format!(
                    "To be able to change it, make a box with `Var {code} := ... .`, and read it as \
                     `!{code}`."
                )
            }
            Reason::Target
                if let Some(ExprKind::Apply(function, _)) = kind
                    && let ExprKind::Name(name) = &function.kind
                    && self.names.part(name).is_some() =>
            {
                format!("A part never changes. `s{{{} := ...}}` is a copy of `s` with another.", name.text)
            }
            Reason::Copied(_) if let Some(ExprKind::Tuple(_)) = kind => {
                "Braces apply to what stands just before them. To copy a call's result, write `(f(a, b)){...}`.".into()
            }
            Reason::Target => "Only boxes change. `Var cells(n) all := 0.` makes a list of boxes.".into(),
            Reason::Operand { operator: "!", .. } if is_boolean => {
                "It is not in a box, so leave out the `!`. For the opposite of a Boolean, write `not`.".into()
            }
            Reason::Operand { operator: "!", .. } => "It is not in a box, so leave out the `!`.".into(),
            Reason::Operand { operator: "+" | "-" | "*" | "/", .. }
                if let Some(ExprKind::Prefix(Prefix::Text, ..)) = kind =>
            {
                "`$` takes only the value next to it. Put the calculation in parentheses: `$(a + b)`.".into()
            }
            Reason::Operand { operator: "::", .. } => "`::` puts one member before a list. To join two \
                                                       lists, write `++`; to add at the end, `xs ++ [x]`."
                .into(),
            Reason::Operand { operator: "+", .. } if self.arena.list_member(mismatch.found).is_some() => {
                "To join strings or lists, write `++`.".into()
            }
            Reason::Argument(Callee { name: Some(name), .. })
                if matches!(&*name.text, "Write" | "Writeln")
                    && self
                        .arena
                        .list_member(mismatch.expected)
                        .is_some_and(|it| self.arena.is_string(it)) =>
            {
                let member = self.as_strings(mismatch);
                format!("`{0}` prints a list of strings. Write `{0}[{member}].`", name.text)
            }
            _ => return None,
        })
    }
}
