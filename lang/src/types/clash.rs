//! What to say when two types differ.

use super::Checker;
use super::application::Callee;
use super::arena::{Clash, Maker, Node, Type};
use super::overloading::Defaulted;
use crate::Problem;
use crate::limits::MAX_ERRORS;
use crate::names::BindingKind;
use crate::source::Span;
use crate::syntax::ast::{DefinitionKind, Expr, ExprKind, Literal, Prefix};

/// Why something must have a certain type.
#[derive(Clone, Copy)]
pub enum Reason<'ast> {
    /// The uses of the name or expression at this span.
    Uses(Span),
    /// A rule of the language, about the thing named.
    Must(&'static str),
    /// It is the body of the construct named, which gives no value.
    Statements(&'static str),
    NotLast,
    NoElse {
        word: &'static str,
        whole: Span,
    },
    /// An `Assume` or `Expect`.
    Stated {
        word: &'static str,
        name: Span,
        written: Span,
    },
    SameAs {
        first: Span,
        what: &'static str,
    },
    Argument(Callee<'ast>),
    /// `left` is the other operand, if the two must agree.
    Operand {
        operator: &'ast str,
        span: Span,
        left: Option<&'ast Expr>,
    },
    /// It is a name used as `_name_`.
    Infix,
    /// It is what an `Assign` changes.
    Target,
    /// It goes into the box at this span.
    Content(Span),
    /// It is a pattern for the value at this span.
    Matched(Span),
    /// It is a pattern for the members of the list at this span.
    Members(Span),
}

/// Something of one type, where another is needed.
struct Mismatch<'ast> {
    expr: Option<&'ast Expr>,
    span: Span,
    found: Type,
    expected: Type,
    reason: Reason<'ast>,
}

impl<'ast> Checker<'_, 'ast> {
    pub(super) fn require(&mut self, span: Span, found: Type, expected: Type, reason: Reason<'ast>) {
        self.require_of(None, span, found, expected, reason);
    }

    pub(super) fn require_of(
        &mut self,
        expr: Option<&'ast Expr>,
        span: Span,
        found: Type,
        expected: Type,
        reason: Reason<'ast>,
    ) {
        let Err(clash) = self.arena.unify(found, expected) else { return };
        if self.problems.iter().filter(|it| it.is_error()).nth(MAX_ERRORS).is_some() {
            return self.mistakes += 1;
        }
        let mismatch = Mismatch { expr, span, found, expected, reason };
        let problem = match clash {
            Clash::Infinite => Problem::error("this would need a type that contains itself")
                .label(span, "used both as a whole and as its own part")
                .help("Check for a missing argument, and for `::` where `++` was meant or the reverse. A type that contains itself must be a `Species`."),
            Clash::Differ(one, other) => {
                let mut problem = self.statement_of(&mismatch);
                if let Some(&default) = self.defaulted.get(&one).or(self.defaulted.get(&other)) {
                    problem = explain_default(problem, default);
                } else if let Some(help) = self.advice(&mismatch, [one, other]) {
                    problem = problem.help(help);
                }
                problem
            }
        };
        self.report(problem);
        // Whatever waits for this type would only repeat the complaint.
        if matches!(
            reason,
            Reason::Target | Reason::Infix | Reason::Must(_) | Reason::Operand { left: None, .. }
        ) {
            self.arena.unify(expected, Type::UNKNOWN).ok();
        }
    }

    /// What is wrong, and the two places.
    fn statement_of(&self, mismatch: &Mismatch) -> Problem {
        let (found, expected) = self.describe_both(mismatch.found, mismatch.expected);
        let subject = match mismatch.expr.map(|it| &it.kind) {
            Some(ExprKind::Name(name)) => format!("`{}`", name.text),
            _ => "this".to_owned(),
        };
        let error =
            |message: String| Problem::error(message).label(mismatch.span, format!("this is {found}"));
        match mismatch.reason {
            Reason::Uses(name) if name != mismatch.span => {
                error(format!("this is {found}, but {expected} is needed here"))
                    .label(name, "because of how this is used")
            }
            Reason::Uses(_) => error(format!("{subject} is {found}, but it is used as {expected}")),
            Reason::Must(what) => error(format!("{what} must be {expected}, but {subject} is {found}")),
            Reason::Statements(what) => {
                error(format!("the body of {what} gives no value, but this is {found}"))
            }
            Reason::NotLast => error(format!("this gives {found}, but nothing uses it")),
            Reason::NoElse { word, whole } => {
                error(format!("this `{word}` gives {found}, so it needs an `else`")).label(
                    Span { end: whole.start + word.len() as u32, ..whole },
                    "with no `else`, it can give no value",
                )
            }
            Reason::Stated { word, name, written } => {
                let name = self.quote(name, "it").trim_start_matches('?');
                error(format!("the `{word}` for `{name}` calls for {expected} here, but this is {found}"))
                    .label(written, "the type is stated here")
            }
            Reason::SameAs { first, what } => {
                error(format!("these {what} must have one type, but {found} follows {expected}"))
                    .label(first, format!("this is {expected}"))
            }
            Reason::Argument(Callee { name, span }) => {
                let callee = name.map_or("this function".to_owned(), |name| format!("`{}`", name.text));
                error(format!("{callee} needs {expected} here, but {subject} is {found}"))
                    .label(span, format!("this needs {expected}"))
            }
            Reason::Operand { operator, left: Some(left), .. } => error(format!(
                "the two sides of `{operator}` must have one type, but they are {expected} and {found}"
            ))
            .label(left.span, format!("this is {expected}")),
            Reason::Operand { operator, span, left: None } => {
                error(format!("`{operator}` needs {expected} here, but {subject} is {found}"))
                    .label(span, format!("this needs {expected}"))
            }
            Reason::Infix => error("only a function of a pair can stand between two values".into()),
            Reason::Target => {
                let problem = error(format!("`Assign` changes a box, but {subject} is {found}"));
                match self.plain_binding(mismatch.expr) {
                    Some(definition) => problem.label(definition, "this names a value, which never changes"),
                    None => problem,
                }
            }
            Reason::Content(target) => {
                error(format!("this box holds {expected}, so it cannot be given {found}"))
                    .label(target, format!("this holds {expected}"))
            }
            Reason::Matched(value) | Reason::Members(value) => {
                let whose = if let Reason::Members(_) = mismatch.reason {
                    "it is matched against this list's members"
                } else {
                    "it is matched against this"
                };
                Problem::error(format!("this pattern is for {found}, but it is matched against {expected}"))
                    .label(mismatch.span, format!("this matches {found}"))
                    .label(value, whose)
            }
        }
    }

    /// Where the name that `expr` is was bound, if by `Let` or a pattern.
    fn plain_binding(&self, expr: Option<&Expr>) -> Option<Span> {
        let ExprKind::Name(name) = &expr?.kind else { return None };
        let binding = self.names.binding(self.names.lookup(name)?);
        match binding.kind {
            BindingKind::Matched => Some(binding.name.span),
            BindingKind::Local(it) | BindingKind::TopLevel(it) => {
                matches!(it.kind, DefinitionKind::Value(_)).then_some(binding.name.span)
            }
            _ => None,
        }
    }

    /// What to write instead. `differing` are the innermost parts of the two types that differ.
    fn advice(&mut self, mismatch: &Mismatch, differing: [Type; 2]) -> Option<String> {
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
            (Some(Maker::Function), other) if other != Some(Maker::Function) && matches!(reason, Reason::Argument(_)) => format!("An argument is probably missing. A call that is itself an argument needs parentheses: `({code} ...)`."),
(Some(Maker::Function), other) if other != Some(Maker::Function) => "An argument is probably missing.".into(),
            (Some(Maker::Integer), Some(Maker::Real)) if is_literal(|_| true) => format!("Integers and Reals never mix. Write `{code}.0`."),
            (Some(Maker::Integer), Some(Maker::Real)) => format!("Integers and Reals never mix. Write `real {operand}`."),
            (Some(Maker::Real), Some(Maker::Integer)) => {
                "Integers and Reals never mix: `real` turns one into the other, and `round` back. `_div_` divides Integers.".into()
            }
            (Some(Maker::Char), _) if self.arena.is_string(expected) => format!("A string of one character is `[{code}]`."),
            (_, Some(Maker::Char)) if is_literal(|it| matches!(it, Literal::Text(text) if text.chars().count() == 1)) => {
                "A single character has single quotes: 'a'.".into()
            }
            (Some(Maker::Tuple), _) if self.arena.parts(found, Maker::Tuple).is_some_and(|it| it.is_empty()) => {
                "A statement gives no value. End the body with an expression, and give every `If` its `else`.".into()
            }
            _ if self.arena.is_string(expected) => format!("To make it a string, write `${operand}`."),
            _ if (found_maker != Some(Maker::Collection) || self.arena.is_string(found)) && self.arena.list_member(expected).is_some_and(|member| !self.arena.is_open(member) && self.arena.could_unify(member, found)) => {
                format!("To make it a list of one, write `[{code}]`.")
            }
            (Some(Maker::Collection), Some(Maker::Collection)) if differing.contains(&Type::MATRIX_KIND) => {
                "`matrix` makes a matrix from a list of rows, and `rows` gives them back.".into()
            }
            (Some(Maker::Collection), Some(Maker::Collection)) if differing.iter().any(|&it| self.arena.maker(it) == Some(Maker::Box)) => {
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
                    "To be able to change it, make a box with `Var {code} := ... .`, and read it as `!{code}`."
                )
            }
            Reason::Target => "Only boxes change. `Var cells(n) all := 0.` makes a list of boxes.".into(),
            Reason::Operand { operator: "!", .. } if is_boolean => {
                "It is not in a box, so leave out the `!`. For the opposite of a Boolean, write `not`.".into()
            }
            Reason::Operand { operator: "!", .. } => "It is not in a box, so leave out the `!`.".into(),
            Reason::Operand { operator: "+" | "-" | "*" | "/", .. } if let Some(ExprKind::Prefix(Prefix::Text, ..)) = kind => "`$` takes only the value next to it. Put the calculation in parentheses: `$(a + b)`.".into(),
Reason::Operand { operator: "::", .. } => "`::` puts one member before a list. To join two lists, write `++`; to add at the end, `xs ++ [x]`.".into(),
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

fn explain_default(problem: Problem, default: Defaulted) -> Problem {
    let (span, label, example) = match default {
        Defaulted::Number(span) => (span, "nothing here says Integer or Real, so I took Integer", "x: Real"),
        Defaulted::Read(span) => (span, "nothing says what this reads, so I took Integer", "x: String"),
        Defaulted::Collection(span) => {
            (span, "nothing here says what this indexes, so I guessed from the index", "a: Array(Integer)")
        }
    };
    problem
        .label(span, label)
        .help(format!("State the type before that definition, for instance `Assume {example}.`"))
}
