//! What to say when two types differ.

use super::Checker;
use super::application::Callee;
use super::arena::{Clash, Maker, Type};
use super::overloading::Defaulted;
use crate::Problem;
use crate::limits::MAX_ERRORS;
use crate::names::{Binding, BindingKind};
use crate::source::Span;
use crate::syntax::ast::{DefinitionKind, Expr, ExprKind, Name, Prefix};
use crate::syntax::lexer::{on_one_line, words};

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
    /// It is copied with this part replaced.
    Copied(&'ast Name),
    /// It replaces this part.
    Part(&'ast Name),
    /// It is a pattern for the value at this span.
    Matched(Span),
    /// It is a pattern for the members of the list at this span.
    Members(Span),
}

/// The type that was found at a place, and the type that is needed there.
pub struct Mismatch<'ast> {
    pub expr: Option<&'ast Expr>,
    pub span: Span,
    pub found: Type,
    pub expected: Type,
    pub reason: Reason<'ast>,
}

impl<'ast> Checker<'_, 'ast> {
    pub(super) fn require(&mut self, span: Span, found: Type, expected: Type, reason: Reason<'ast>) {
        self.unify_or_report(Mismatch { expr: None, span, found, expected, reason });
    }

    pub(super) fn unify_or_report(&mut self, mismatch: Mismatch<'ast>) {
        let Mismatch { span, found, expected, reason, .. } = mismatch;
        // `infer` passes a fresh variable only to receive the result, and that does not count as a use of the
        // expression.
        let is_use = !matches!(reason, Reason::Uses(of) if of == span) && !self.sources.is_library(span.file);
        let cause = match reason {
            Reason::Argument(Callee { span: user, .. }) | Reason::Operand { span: user, .. } => user.to(span),
            _ => span,
        };
        let Err(clash) = self.arena.unify_for(is_use.then_some(cause), found, expected) else { return };
        if self.reported > MAX_ERRORS {
            return self.mistakes += 1;
        }
        let problem = match clash {
            Clash::Infinite if mismatch.expr.is_some() && self.holds(found, expected) => {
                let problem = Problem::error("this is a box, but what it holds is needed here");
                self.content_of(mismatch.expr, span).add_to(problem.label(span, "this is the box"))
            }
            Clash::Infinite => Problem::error("this would need a type that contains itself")
                .label(span, "used both as a whole and as its own part")
                .help(self.hidden_function(mismatch.expr.and_then(head_of)).unwrap_or_else(|| {
                    "Check for a missing argument, and for `::` where `++` was meant or the reverse. A type \
                     that contains itself must be a `Species`."
                        .into()
                })),
            Clash::Differ(parts, origins) => {
                let problem = self.statement_of(&mismatch);
                let problem = if let Some(&default) = parts.iter().find_map(|it| self.defaulted.get(it)) {
                    explain_default(problem, default)
                } else if let Some(letters) = self.letters_behind(parts, origins) {
                    self.advise_characters(self.with_origins(problem, parts, origins), letters)
                } else {
                    let problem = self.with_origins(problem, parts, origins);
                    match self.advice(&mismatch, parts) {
                        Some(advice) => advice.add_to(problem),
                        None => self.with_facts_of_library(problem, &mismatch),
                    }
                };
                // A missing or extra `!` has to be mended at each place, so it is reported even if it repeats
                // an earlier clash.
                let is_about_box =
                    problem.fix.is_some() && parts.iter().any(|&it| self.arena.maker(it) == Some(Maker::Box));
                if !is_about_box && self.repeats(&mismatch, parts, origins) {
                    self.repeats.push(span);
                    return self.mistakes += 1;
                }
                problem
            }
        };
        self.report(problem);
        // The open parts of `expected` become `Unknown`, so that their later uses do not repeat the error.
        if matches!(
            reason,
            Reason::Target | Reason::Infix | Reason::Must(_) | Reason::Operand { left: None, .. }
        ) {
            self.arena.unify(expected, Type::UNKNOWN).ok();
        }
    }

    /// Where there is no advice, says what the library's function takes, and notes a container that it does not.
    fn with_facts_of_library(&mut self, mut problem: Problem, mismatch: &Mismatch) -> Problem {
        let mut container = self.container_in(mismatch.found);
        if let Reason::Argument(Callee { name: Some(name), .. }) = mismatch.reason
            && let Some(expect) = self.names.lookup(name).and_then(|id| self.names.binding(id).expected)
            && let Some(description) =
                expect.description.as_ref().filter(|_| self.sources.is_library(expect.name.span.file))
        {
            let written = expect.expected.span;
            let signature = on_one_line(&self.sources.code(written.file)[written.range()]);
            container = container.filter(|it| !words(&signature).any(|(_, word)| signature[word] == **it));
            problem =
                problem.note(format!("In the library:\n  {}: {signature}\n      {description}", name.text));
        }
        let container = container.map(String::from);
        self.containers.extend(container.map(|it| (mismatch.span, it)));
        problem
    }

    /// Whether an inferred type has clashed in this way before. If so, the one slip may be in its definition,
    /// and reporting every use would not help.
    fn repeats(&mut self, mismatch: &Mismatch, parts: [Type; 2], origins: [Option<Span>; 2]) -> bool {
        let [found, expected] = parts.map(|it| self.arena.maker(it));
        let suspects = match mismatch.reason {
            Reason::Argument(callee) => (callee.name, [expected, found]),
            Reason::Operand { left: Some(left), .. } => (head_of(left), [expected, None]),
            _ => (None, [None; 2]),
        };
        let first = if let Reason::SameAs { first, .. } = mismatch.reason { Some(first) } else { None };
        let places = [origins[0].or(first), origins[1].or(first)];
        let mut is_repeat = places.iter().flatten().any(|place| self.blamed.contains(place));
        self.blamed.extend(places.into_iter().flatten());
        for (name, makers) in [suspects, (mismatch.expr.and_then(head_of), [found, None])] {
            let id = name.and_then(|name| self.names.lookup(name));
            let is_inferred = |&id: &_| matches!(self.names.binding(id), Binding { expected: None, assumed: None, kind, .. } if !matches!(kind, BindingKind::Variant { .. } | BindingKind::Part { .. }));
            is_repeat |= id.filter(is_inferred).is_some_and(|id| !self.clashed.insert((id, makers)));
        }
        is_repeat
    }

    /// Points at the code that decided each of two types, where that is not on a line that is shown already.
    fn with_origins(&self, mut problem: Problem, parts: [Type; 2], origins: [Option<Span>; 2]) -> Problem {
        for (part, origin) in parts.into_iter().zip(origins) {
            let Some(origin) = origin else { continue };
            let is_near = |place: Span| {
                let between = origin.end.min(place.end) as usize..origin.start.max(place.start) as usize;
                let gap = self.sources.code(origin.file).get(between).unwrap_or_default();
                place.file == origin.file && !gap.contains('\n')
            };
            if !problem.labels.iter().any(|label| is_near(label.place)) {
                problem = problem.label(origin, format!("it is {} because of this", self.describe(part)));
            }
        }
        problem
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
                error(format!("this `{word}` gives {found}, so it needs an `else`"))
                    .label(self.sources.keyword_of(whole, word), "with no `else`, it can give no value")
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
                let problem = error(format!("{callee} needs {expected} here, but {subject} is {found}"))
                    .label(span, format!("this needs {expected}"));
                match name.and_then(|name| self.names.lookup(name)) {
                    Some(id) if self.names.binding(id).is_remembered() => {
                        problem.note("A remembered function has one type, which all its calls must share.")
                    }
                    _ => problem,
                }
            }
            Reason::Operand { operator, left: Some(left), .. } => error(format!(
                "the two sides of `{operator}` must have one type, but they are {expected} and {found}"
            ))
            .label(left.span, format!("this is {expected}")),
            Reason::Operand { operator, span, left: None } => {
                let problem = error(format!("`{operator}` needs {expected} here, but {subject} is {found}"))
                    .label(span, format!("this needs {expected}"));
                // Before a Boolean, it is as likely to be another language's "not".
                let wants_box = operator == "!" && self.arena.maker(mismatch.found) != Some(Maker::Boolean);
                match self.plain_binding(mismatch.expr).filter(|_| wants_box) {
                    Some(definition) => problem.label(definition, "this names a value, not a box"),
                    None => problem,
                }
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
            Reason::Copied(Name { text, span }) => {
                error(format!("`{text}` is a part of {expected}, but {subject} is {found}"))
                    .label(*span, format!("this needs {expected}"))
            }
            Reason::Part(Name { text, span }) => {
                error(format!("the part `{text}` is {expected}, so it cannot be given {found}"))
                    .label(*span, format!("this is {expected}"))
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

    /// If `expr` is a name that a `Let` or a pattern binds, the place where it is bound.
    pub(super) fn plain_binding(&self, expr: Option<&Expr>) -> Option<Span> {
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
}

/// The name whose type gives an expression its own: `f` in `f x`, and `b` in `!b`.
fn head_of(expr: &Expr) -> Option<&Name> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::Apply(inner, _) | ExprKind::Prefix(Prefix::Content, _, inner) => head_of(inner),
        _ => None,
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
