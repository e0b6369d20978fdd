//! `Define`, `Let`, `Var` and `Assume`, which stand both in bodies and at the top level.

use chumsky::prelude::*;

use super::expression::{early_guard, else_among_all};
use super::heads::head;
use super::joiners::{BECOMES, COLON, EQUALS};
use super::pattern::whole_pattern;
use super::rules::{Grammar, Rule, enclosed, flag, name, need, parts, peek, separated, token, word};
use super::types::type_expr;
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{
    Assume, Clause, Definition, DefinitionKind, Expr, ExprKind, Function, Item, Name, Pattern, Sharing, Var,
};
use crate::syntax::token::Token;

/// A `Define` or `Let`. Each part is a definition or a match, after whatever `preamble` reads.
pub fn definitions<'code, Preamble: 'code>(
    expr: Rule<'code, Expr>,
    body: Rule<'code, Expr>,
    preamble: Rule<'code, Preamble>,
) -> Rule<'code, Vec<(Preamble, Item)>> {
    let value = peek(|state, at| matches!(state.token(at + 1), Token::Equals | Token::Becomes).then_some(()))
        .ignore_then(defined_name())
        .then_ignore(EQUALS.rule())
        .then(body.clone())
        .map(|(name, value)| Definition { name, kind: DefinitionKind::Value(value) });
    let opens_pattern = peek(|state, at| {
        matches!(state.token(at), Token::OpenRound | Token::OpenSquare | Token::Binder | Token::Wildcard)
            .then_some(())
    });
    let matching = opens_pattern.ignore_then(whole_pattern()).then_ignore(EQUALS.rule()).then(body.clone());
    let part = choice((
        value.or(function(clause(expr, body))).map(Item::Definition),
        matching.map(|(pattern, value)| Item::Match(pattern, value)),
    ));
    let parts = parts(preamble.then(part).boxed(), "a name to define");
    let memo = word(|state, at| (state.text(at) == "memo").then(|| state.span(at)));
    let mode = enclosed(Token::OpenCurly, need(memo, "`memo`")).or_not();
    let parts = mode
        .then(parts)
        .map_with(|(memo, mut parts), extra| {
            let at = extra.span().end;
            let problems = parts.iter_mut().filter_map(|(_, item)| remember(item, memo?));
            problems.for_each(|problem| extra.state().report(at, problem));
            parts
        })
        .boxed();
    enclosed(Token::Define, parts.clone()).or(enclosed(Token::Let, parts)).boxed()
}

/// Makes `item` a remembered function, or gives the error if it is no function. `memo` is that word.
fn remember(item: &mut Item, memo: Span) -> Option<Problem> {
    let (span, label, help) = match item {
        Item::Definition(Definition { name, .. }) if name.text.starts_with(char::is_uppercase) => {
            (name.span, "this is a procedure", "A procedure gives no value to remember. Remove `{memo}`.")
        }
        Item::Definition(Definition { kind: DefinitionKind::Function(function), .. }) => {
            function.is_remembered = true;
            return None;
        }
        Item::Definition(Definition {
            kind: DefinitionKind::Value(Expr { kind: ExprKind::Broken, .. }),
            ..
        }) => return None,
        Item::Definition(Definition { name: Name { span, .. }, .. })
        | Item::Match(Pattern { span, .. }, _) => (
            *span,
            "this has no parameters",
            "A value is worked out only once as it is. Remove `{memo}`, or write a function's parameters before its `=`.",
        ),
        _ => return None,
    };
    let problem = Problem::error("only a function can be remembered").label(span, label);
    Some(problem.label(memo, "this asks for it").help(help))
}

pub fn var<'code>(expr: Rule<'code, Expr>) -> Rule<'code, Vec<Definition>> {
    let mode = word(|state, at| match state.text(at) {
        "shared" => Some(Sharing::Shared),
        "nonshared" => Some(Sharing::Nonshared),
        _ => None,
    });
    let mode = enclosed(Token::OpenCurly, need(mode, "`shared` or `nonshared`")).or_not();
    let size = need(expr.clone(), "a size");
    let sizes = size.clone().then(token(Token::Comma).ignore_then(size).or_not());
    let sizes = enclosed(Token::OpenRound, sizes)
        .then_ignore(need(token(Token::All), "`all` after the size, as in `Var b(n) all := 0.`"))
        .map(|(first, second)| [first].into_iter().chain(second).collect::<Vec<_>>());
    let part = defined_name().then(sizes.or_not()).then_ignore(BECOMES.rule()).then(need(expr, "a value"));
    enclosed(Token::Var, mode.then(parts(part.boxed(), "the box's name")))
        .map(|(mode, parts)| {
            let sharing = mode.unwrap_or(Sharing::Shared);
            let define = |((name, sizes), initial): ((Name, Option<Vec<Expr>>), Expr)| Definition {
                name,
                kind: DefinitionKind::Var(Var { sharing, sizes: sizes.unwrap_or_default(), initial }),
            };
            parts.into_iter().map(define).collect()
        })
        .boxed()
}

pub fn assume<'code>() -> Rule<'code, Vec<Assume>> {
    let part = separated(defined_name(), Token::Comma, "a name")
        .then_ignore(COLON.rule())
        .then(type_expr())
        .map(|(names, assumed)| Assume { names, assumed });
    enclosed(Token::Assume, parts(part, "a name"))
}

/// The name that a definition gives, or a reserved word that is reported.
pub fn defined_name<'code>() -> impl Grammar<'code, Name> {
    word(|state, at| {
        use Token::*;
        let token = state.token(at);
        let looks_defined = match state.token(at + 1) {
            Equals | Becomes | Colon => true,
            OpenRound | Binder => !token.opens_construct() && token != Case,
            _ => false,
        };
        if token.is_reserved_word() && looks_defined {
            state.report_reserved(at);
        } else if token == CapitalName && state.innermost() == Some(Var) && looks_defined {
            state.report(at, state.capital_as_value(at));
            state.excused.insert(state.text(at));
        } else if token != Name {
            return None;
        }
        Some(state.name(at))
    })
}

fn function<'code>(clause: Rule<'code, (Name, Clause)>) -> Rule<'code, Definition> {
    let title = peek(|state, at| (state.token(at + 1) == Token::By).then_some(()))
        .ignore_then(name(Token::Name).or(name(Token::CapitalName)))
        .then_ignore(token(Token::By))
        .then(flag(Token::All));
    let head = need(clause.clone(), "a name and its parameters");
    let headless =
        peek(|state, at| state.else_without_head(at - 1).map(|problem| state.give_up(at, problem)));
    let cases = token(Token::Case)
        .ignore_then(head.clone())
        .repeated()
        .at_least(1)
        .collect::<Vec<_>>()
        .then(token(Token::Else).then_ignore(headless.or_not()).then(head).or_not())
        .boxed();
    choice((
        title.map(Some).then(need(cases.clone(), "`case`")),
        cases.map(|cases| (None, cases)),
        clause.map(|only| (None, (vec![only], None))),
    ))
    .map_with(|(title, (mut clauses, otherwise)), extra| {
        let at = extra.span().end;
        let state = &mut extra.state().0;
        let (name, all) = title.unwrap_or_else(|| (clauses[0].0.clone(), false));
        if let Some((word, clause)) = otherwise {
            if all {
                state.report(at, else_among_all(word));
            }
            clauses.push(clause);
        }
        let kind = match disagreement(&name, &clauses) {
            Some(problem) => {
                state.report(at, problem);
                DefinitionKind::Value(Expr::new(ExprKind::Broken, name.span))
            }
            None => DefinitionKind::Function(Function {
                all,
                is_remembered: false,
                clauses: clauses.into_iter().map(|it| it.1).collect(),
            }),
        };
        Definition { name, kind }
    })
    .boxed()
}

fn clause<'code>(expr: Rule<'code, Expr>, body: Rule<'code, Expr>) -> Rule<'code, (Name, Clause)> {
    let guard = token(Token::When).ignore_then(need(expr, "a condition"));
    let misplaced_guard = peek(|state, at| {
        (state.token(at) == Token::When).then(|| state.give_up(at, early_guard(state.span(at), "=")))
    });
    head()
        .then_ignore(misplaced_guard.or_not())
        .then_ignore(EQUALS.rule())
        .then(body)
        .then(guard.or_not())
        .map_with(|((head, mut body), guard), extra| {
            if head.report_mixture(extra.state(), &body) {
                body = Expr::new(ExprKind::Broken, body.span);
            }
            (head.name, Clause { head: head.span, parameters: head.parameters, guard, body })
        })
        .boxed()
}

/// The error if the cases of one definition differ in name or in number of parameters.
fn disagreement(name: &Name, clauses: &[(Name, Clause)]) -> Option<Problem> {
    let first = &clauses.first()?.1;
    clauses.iter().find_map(|(own_name, clause)| {
        if own_name.text != name.text {
            let problem = Problem::error(format!(
                "this case is for `{}`, inside the definition of `{}`",
                own_name.text, name.text
            ))
            .label(own_name.span, "another name")
            .label(name.span, "the name being defined");
            return Some(problem.help("Give every case the same name, or start a new `Define`."));
        }
        (clause.parameters.len() != first.parameters.len()).then(|| {
            Problem::error(format!("the cases of `{}` have different numbers of parameters", name.text))
                .label(clause.head, format!("this one has {}", clause.parameters.len()))
                .label(first.head, format!("the first has {}", first.parameters.len()))
                .help("A variant with parts needs parentheses to be one parameter: `f(node(?a, ?b))`.")
        })
    })
}
