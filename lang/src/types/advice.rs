//! The likely way out of a clash of types.

use super::Checker;
use super::application::Callee;
use super::arena::{Maker, Node, Type};
use super::clash::{Mismatch, Reason};
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{DefinitionKind, Expr, ExprKind, Infix, Literal, Prefix};
use crate::syntax::lexer::requoted;

/// A help line, and perhaps the edit that it describes.
pub struct Advice {
    help: String,
    edit: Option<(Span, String)>,
}

impl Advice {
    /// Advises writing `code` at `span`. The help line starts with `purpose`, which may be empty.
    pub fn write(purpose: &str, span: Span, code: String) -> Self {
        let verb = if purpose.ends_with(", ") { "write" } else { "Write" };
        let stop = if code.ends_with('.') { "" } else { "." };
        // Code that was too long to quote has `...` in its place, and so cannot be offered as an edit.
        Self {
            help: format!("{purpose}{verb} `{code}`{stop}"),
            edit: (!code.contains("...")).then_some((span, code)),
        }
    }

    fn and_edit(help: &str, span: Span, code: &str) -> Self {
        Self { help: help.into(), edit: Some((span, code.into())) }
    }

    pub fn add_to(self, problem: Problem) -> Problem {
        let problem = self.edit.into_iter().fold(problem, |it, (span, code)| match code.is_empty() {
            true => it.fix("Remove it", span, code),
            false => it.fix(format!("Write `{code}`"), span, code),
        });
        problem.help(self.help)
    }
}

impl<Text: Into<String>> From<Text> for Advice {
    fn from(help: Text) -> Self {
        Self { help: help.into(), edit: None }
    }
}

impl Checker<'_, '_> {
    /// What to write instead. `differing` are the innermost parts of the two types that differ.
    pub(super) fn advice(&mut self, mismatch: &Mismatch, differing: [Type; 2]) -> Option<Advice> {
        let Mismatch { expr, span, found, expected, reason } = *mismatch;
        let (code, operand) = (self.quote(span, "...").to_owned(), self.as_operand(expr, span));
        let (found_maker, expected_maker) = (self.arena.maker(found), self.arena.maker(expected));
        let differs_in = |this: &Self, maker| differing.iter().any(|&it| this.arena.maker(it) == Some(maker));
        // As an argument, a call needs parentheses of its own.
        let call = |function: &str| match reason {
            Reason::Argument(_) => format!("({function} {operand})"),
            _ => format!("{function} {operand}"),
        };

        if let Some(advice) = self.advice_for_reason(mismatch, &code) {
            return Some(advice);
        }
        if self.holds(found, expected) && expr.is_some() {
            return Some(self.content_of(expr, span));
        }
        if let Reason::Operand { left: Some(left), .. } = reason
            && self.holds(expected, found)
        {
            return Some(self.content_of(Some(left), left.span));
        }
        let mixes_numbers = differs_in(self, Maker::Integer) && differs_in(self, Maker::Real);
        if let Some((_, whole)) =
            self.before_operator.filter(|&(argument, _)| argument == span && !mixes_numbers)
        {
            let purpose = "A function takes only the value next to it. To give it all, ";
            return Some(Advice::write(purpose, whole, format!("({})", self.quote(whole, "..."))));
        }
        if let Some(name) = differing
            .iter()
            .find_map(|&it| if let Node::Rigid(name) = self.arena.node(it) { Some(name) } else { None })
        {
            let help = format!(
                "The definition must work whatever type `{name} is. If it cannot, expect a narrower type."
            );
            return Some(help.into());
        }
        let literal = if let ExprKind::Literal(literal) = &expr?.kind { Some(literal) } else { None };
        let is_condition = matches!(reason, Reason::Must(_) | Reason::Operand { left: None, .. });
        let callee =
            if let Reason::Argument(Callee { name: Some(name), .. }) = reason { &*name.text } else { "" };
        const NEVER_MIX: &str = "Integers and Reals never mix. ";
        Some(match (found_maker, expected_maker) {
            (Some(Maker::Function), other) if other != Some(Maker::Function) => match reason {
                Reason::Argument(_) => format!(
                    "An argument is probably missing. A call that is itself an argument needs parentheses: \
                     `({code} ...)`."
                )
                .into(),
                _ => "An argument is probably missing.".into(),
            },
            (Some(Maker::Integer), Some(Maker::Real)) if literal.is_some() => Advice::write(
                NEVER_MIX,
                span,
                code.replace(code.trim_matches(['(', ')']), &format!("{}.0", code.trim_matches(['(', ')']))),
            ),
            (Some(Maker::Integer), Some(Maker::Real)) => Advice::write(NEVER_MIX, span, call("real")),
            (Some(Maker::Real), Some(Maker::Integer)) if callee == "real" => {
                "It is a Real already, so leave out `real`.".into()
            }
            (Some(Maker::Real), Some(Maker::Integer)) => format!(
                "{NEVER_MIX}To keep the fraction, make a Real of the Integer that this meets: `real n`, `2.0`. To lose \
                 it, write `{}`, or `floor`.",
                call("round")
            )
            .into(),
            _ if mixes_numbers && callee == "sum" => {
                "`sum` is for Integers. For Reals, write `sumReals`, from \"collect/math\".".into()
            }
            _ if mixes_numbers => format!(
                "{NEVER_MIX}Where one meets the other, make a Real of the Integer: `real n`, `2.0`, or for a list \
                 `map real xs`. `round` and `floor` go the other way."
            )
            .into(),
            (Some(Maker::Char), _) if self.arena.is_string(expected) => match literal {
                Some(_) => Advice::write("For a string, ", span, requoted(&code, '"')),
                None => Advice::write("For a string of one character, ", span, format!("[{code}]")),
            },
            (_, Some(Maker::Char)) if matches!(literal, Some(Literal::Text(text)) if text.chars().count() == 1) => {
                Advice::write("For a single character, ", span, requoted(&code, '\''))
            }
            (Some(Maker::Tuple), _)
                if self.arena.parts(found, Maker::Tuple).is_some_and(|it| it.is_empty()) =>
            {
                "A statement gives no value. End the body with an expression, and give every `If` its `else`."
                    .into()
            }
            _ if self.arena.is_string(expected) => match self.as_text(expr, span, found) {
                Some(text) => Advice::write("To make it a string, ", span, text),
                None => format!(
                    "To join these strings into one, write `flatten {operand}`. To show the list, with its \
                     brackets and quotes, write `${operand}`."
                )
                .into(),
            },
            (_, Some(Maker::Integer)) if self.arena.is_string(found) && literal.is_none() => {
                Advice::write("To read the number in it, ", span, call("stringToInteger"))
            }
            (Some(Maker::Integer), Some(Maker::Boolean)) if is_condition => Advice::write(
                "A number is neither true nor false. To test it, ",
                span,
                format!("{code} =/= 0"),
            ),
            (Some(Maker::Collection), Some(Maker::Boolean)) if is_condition => Advice::write(
                "A list is neither true nor false. To test that it has members, ",
                span,
                format!("not(nil? {operand})"),
            ),
            _ if (found_maker != Some(Maker::Collection) || self.arena.is_string(found))
                && self.arena.list_member(expected).is_some_and(|member| {
                    !self.arena.is_open(member) && self.arena.could_unify(member, found)
                }) =>
            {
                match reason {
                    _ if matches!(callee, "in" | "notIn") && self.arena.is_string(found) => format!(
                        "`_{callee}_` looks for one member of a list, or one character, such as `'a'`, of a string. To \
                         look for a string `part` inside it, write `Try Match ? ++ part ++ ? = {code}. then true else \
                         false %Try`."
                    )
                    .into(),
                    // `length n` compiles as `length [n]`, but it is far likelier that another name was meant.
                    Reason::Argument(_) | Reason::Must(_) => {
                        format!("Give it the whole list. If that has only this one member, write `[{code}]`.")
                            .into()
                    }
                    _ => Advice::write("To make it a list of one, ", span, format!("[{code}]")),
                }
            }
            _ if differs_in(self, Maker::Tuple)
                && differing.iter().any(|&it| self.arena.parts(it, Maker::Collection).is_some_and(|it| self.arena.is_open(it[0]))) =>
            {
                "`#` does not index a tuple. Take that apart with a pattern, as in `((?a, ?b, ?c) => c)`.".into()
            }
            (Some(Maker::Collection), Some(Maker::Collection)) if differs_in(self, Maker::MatrixKind) => {
                "`matrix` makes a matrix from a list of rows, and `rows` gives them back.".into()
            }
            (Some(Maker::Collection), Some(Maker::Collection)) if differs_in(self, Maker::ArrayKind) => {
                "`array` makes an array from a list, and `elements` gives the list back.".into()
            }
            (Some(Maker::Collection), Some(Maker::Collection)) if differs_in(self, Maker::Box) => {
                "`map (!) xs` is what a list of boxes holds. For rows of boxes, write `map (map (!)) rows`.".into()
            }
            _ => return None,
        })
    }

    /// The code at `span`, in parentheses unless it can stand after `!` or a function as it is.
    fn as_operand(&self, expr: Option<&Expr>, span: Span) -> String {
        let code = self.quote(span, "...");
        let is_compound = expr.is_some_and(|it| match &it.kind {
            ExprKind::Apply(first, _) | ExprKind::Chain(first, _) => first.span.start == span.start,
            _ => false,
        });
        if is_compound { format!("({code})") } else { code.to_owned() }
    }

    /// Whether `holder` is a box whose content could be of the type `other`.
    pub(super) fn holds(&mut self, holder: Type, other: Type) -> bool {
        self.arena.parts(holder, Maker::Box).is_some_and(|content| self.arena.could_unify(content[0], other))
    }

    pub(super) fn content_of(&self, holder: Option<&Expr>, span: Span) -> Advice {
        let content = format!("!{}", self.as_operand(holder, span));
        // After `Let x = a#i.`, the `!` could go in the `Let` or at this use. Both compile, but in a swap of
        // two members only one gives the right result. So the advice has no edit.
        if let Some(ExprKind::Name(name)) = holder.map(|it| &it.kind)
            && let Some(id) = self.names.lookup(name)
            && let Some(DefinitionKind::Value(value)) = self.names.binding(id).definition()
            && let ExprKind::Chain(_, links) = &value.kind
            && matches!(links[0].operator, Infix::Index)
        {
            let (name, value) = (&name.text, self.quote(value.span, "..."));
            return format!(
                "`{name}` is the box itself. To keep what it held at first, write `Let {name} = !{value}.` For \
                 what it holds by now, write `{content}`."
            )
            .into();
        }
        // `max(a, b)` gives a box only because it was given two, and `!` before it would compile.
        if let Some(ExprKind::Apply(_, arguments)) = holder.map(|it| &it.kind)
            && let ExprKind::Tuple(_) = arguments[0].kind
        {
            return format!("Write `!` before each box among its arguments. If it is meant to give a box, write `{content}`.").into();
        }
        Advice::write("To use what the box holds, ", span, content)
    }

    /// The code that makes a string of an expression, to be printed. A bare `$` would put quotes round a string
    /// or a character, and show a box as `<box>`. A list of strings has two likely texts, and so gets neither.
    fn as_text(&self, expr: Option<&Expr>, span: Span, of: Type) -> Option<String> {
        let (code, operand) = match (expr.map(|it| &it.kind), self.quote(span, "...")) {
            (Some(ExprKind::Literal(_) | ExprKind::Name(_)), code) => {
                (code.trim_matches(['(', ')']), code.trim_matches(['(', ')']).to_owned())
            }
            (_, code) => (code, self.as_operand(expr, span)),
        };
        let (code, operand, of) = match self.arena.parts(of, Maker::Box) {
            Some(content) => (format!("!{operand}"), format!("(!{operand})"), content[0]),
            None => (code.to_owned(), operand, of),
        };
        Some(match self.arena.maker(of) {
            _ if self.arena.is_string(of) => code,
            _ if self.arena.list_member(of).is_some_and(|it| self.arena.is_string(it)) => return None,
            Some(Maker::Char) => format!("[{code}]"),
            _ => format!("${operand}"),
        })
    }

    /// The argument of a `Write`, as the members of the list that it should have been.
    fn as_strings(&self, mismatch: &Mismatch) -> Option<String> {
        let members = match mismatch.expr {
            Some(Expr { kind: ExprKind::Tuple(members), .. }) => &members[..],
            only => only.map_or(&[][..], std::slice::from_ref),
        };
        let types = self.arena.parts(mismatch.found, Maker::Tuple).filter(|it| it.len() == members.len());
        let string = |(index, member): (usize, &Expr)| {
            let of = types.as_ref().map_or(mismatch.found, |types| types[index]);
            self.as_text(Some(member), member.span, of)
        };
        Some(members.iter().enumerate().map(string).collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn advice_for_reason(&self, mismatch: &Mismatch, code: &str) -> Option<Advice> {
        let span = mismatch.span;
        let is_boolean = self.arena.maker(mismatch.found) == Some(Maker::Boolean);
        let kind = mismatch.expr.map(|it| &it.kind);
        Some(match mismatch.reason {
            Reason::Statements(_) | Reason::NotLast if is_boolean => {
                Advice::write("To go on only if it is true, ", span, format!("{{{code}}}"))
            }
            Reason::Statements(_) | Reason::NotLast => {
                let gather = match mismatch.reason {
                    Reason::Statements("a `For`") => {
                        "To gather values, fork with `each` inside `[: :]`: `[: Let x = each xs. x * x :]`."
                    }
                    _ => "To keep it, name it with `Let`, or `Assign` it to a box. `Ignore` drops it.",
                };
                let text = self.as_text(mismatch.expr, span, mismatch.found).unwrap_or(format!("$({code})"));
                format!("{gather} To print it, write `Writeln[{text}].`").into()
            }
            Reason::NoElse { .. } if is_boolean => {
                format!("Add an `else`. Or, to go on only if this is true, write `{{{code}}}`.").into()
            }
            Reason::NoElse { .. } => "Add an `else` with a value of the same type.".into(),
            Reason::Infix => "Call it in the usual way, with its arguments after it.".into(),
            Reason::Target if let Some(&ExprKind::Prefix(Prefix::Content, bang, _)) = kind => {
                Advice::and_edit("Leave out the `!`: it gives the content, not the box.", bang, "")
            }
            Reason::Target if self.plain_binding(mismatch.expr).is_some() => {
                format!(
                    "To be able to change it, make a box with `Var {code} := ... .`, and read it as \
                     `!{code}`."
                ).into()
            }
            Reason::Target
                if let Some(ExprKind::Apply(function, _)) = kind
                    && let ExprKind::Name(name) = &function.kind
                    && self.names.part(name).is_some() =>
            {
                format!("A part never changes. `s{{{} := ...}}` is a copy of `s` with another.", name.text).into()
            }
            Reason::Copied(_) if let Some(ExprKind::Tuple(_)) = kind => {
                "Braces apply to what stands just before them. To copy a call's result, write `(f(a, b)){...}`.".into()
            }
            Reason::Target => "Only boxes change. `Var cells(n) all := 0.` makes a list of boxes.".into(),
            // Nobody takes a comparison for a box. A name may have been meant either way.
            Reason::Operand { operator: "!", span: bang, .. } if is_boolean => match kind {
                Some(ExprKind::Chain(_, links)) if !matches!(links[0].operator, Infix::Index) => {
                    Advice::and_edit("For the opposite of a Boolean, write `not`.", bang, "not ")
                }
                _ => format!("For its opposite, write `not {code}`. For its value, leave out the `!`, unless it is to change, and so needs a `Var`.").into(),
            },
            Reason::Operand { operator: "!", .. } if self.arena.maker(mismatch.found) == Some(Maker::Function) => {
                "`!` takes only the value next to it. For the opposite of a condition, write `not`.".into()
            }
            Reason::Operand { operator: "!", span: bang, .. } => {
                let help = match self.plain_binding(mismatch.expr) {
                    Some(_) => "If it is to change, make it a box with `Var`. If not, leave out the `!`.",
                    None => "It is not in a box, so leave out the `!`.",
                };
                Advice::and_edit(help, bang, "")
            }
            Reason::Operand { operator: "+" | "-" | "*" | "/", .. }
                if let Some(ExprKind::Prefix(Prefix::Text, ..)) = kind =>
            {
                "`$` takes only the value next to it. Put the calculation in parentheses: `$(a + b)`.".into()
            }
            Reason::Operand { operator: "#", .. } if self.arena.maker(mismatch.found) == Some(Maker::Tuple) => {
                format!("A tuple is taken apart by a pattern: `Match (?a, ?b) = {code}.` A pair also has `left` and `right`.").into()
            }
            Reason::Operand { operator: "::", .. } if self.arena.maker(mismatch.found) != Some(Maker::Box) => "`::` puts one member before a list. To join two \
                                                       lists, write `++`; to add at the end, `xs ++ [x]`."
                .into(),
            Reason::Operand { operator: "*", .. } if self.arena.list_member(mismatch.found).is_some() => {
                format!("To repeat it `n` times, write `flatten(dup n {})`.", self.as_operand(mismatch.expr, span)).into()
            }
            Reason::Operand { operator: "+", .. } if self.arena.list_member(mismatch.found).is_some() => {
                "To join strings or lists, write `++`.".into()
            }
            Reason::Argument(Callee { name: Some(name), span: callee })
                if matches!(&*name.text, "Write" | "Writeln")
                    && self
                        .arena
                        .list_member(mismatch.expected)
                        .is_some_and(|it| self.arena.is_string(it)) =>
            {
                let member = self.as_strings(mismatch)?;
                let purpose = format!("`{}` prints a list of strings. ", name.text);
                Advice::write(&purpose, callee.to(span), format!("{}[{member}]", name.text))
            }
            _ => return None,
        })
    }
}
