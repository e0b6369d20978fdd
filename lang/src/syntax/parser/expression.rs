//! Operands: atoms, application and blocks.

use chumsky::prelude::*;

use super::body::as_expr;
use super::joiners::{ARROW, THEN};
use super::literal::literal;
use super::operators::{infix, prefix, prefix_expr, report_single_equals, with_operators};
use super::parts::{copy_with, replacements};
use super::pattern::{pattern, whole_pattern};
use super::rules::{
    Grammar, Input, Rule, enclosed, flag, name, need, peek, position, refuse, separated, spanned, token,
    unbracketed, word,
};
use super::state::State;
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{
    Choose, Clause, Expr, ExprKind, Function, If, Infix, Item, Literal, Pattern, PatternKind, Prefix,
    Sharing, Try,
};
use crate::syntax::token::Token;

pub fn expression<'code>(items: Rule<'code, Vec<Item>>) -> Rule<'code, Expr> {
    recursive(|expr| {
        let expr = expr.boxed();
        let atom = atom(expr.clone(), as_expr(items.clone()));
        let application =
            atom.clone().then(argument(atom).repeated().collect::<Vec<_>>()).map(|(function, arguments)| {
                match arguments.last().map(|last| function.span.to(last.span)) {
                    Some(span) => Expr::new(ExprKind::Apply(Box::new(function), arguments), span),
                    None => function,
                }
            });
        with_operators(application.or(located(block(expr, items))).or(bare_procedure()).boxed())
    })
    .boxed()
}

pub fn located<'code>(kind: impl Grammar<'code, ExprKind>) -> impl Grammar<'code, Expr> {
    spanned(kind).map(|(kind, span)| Expr::new(kind, span))
}

/// One expression for several that are separated by commas.
pub fn tuple(mut members: Vec<Expr>, span: Span) -> Expr {
    let kind = if members.len() == 1 { members.remove(0).kind } else { ExprKind::Tuple(members) };
    Expr::new(kind, span)
}

fn atom<'code>(expr: Rule<'code, Expr>, body: Rule<'code, Expr>) -> Rule<'code, Expr> {
    let content = need(expr.clone(), "the box's first content").map(Box::new);
    let members = separated(expr.clone(), Token::Comma, "another member of the list").or_not();
    let simple = choice((
        name(Token::Name).map(ExprKind::Name),
        literal().map(ExprKind::Literal),
        enclosed(Token::OpenSquare, members).map(|members| ExprKind::List(members.unwrap_or_default())),
        enclosed(Token::OpenCollect, body.clone()).map(|body| ExprKind::Collect(Box::new(body))),
        enclosed(Token::OpenShared, content.clone())
            .map(|content| ExprKind::NewBox(Sharing::Shared, content)),
        enclosed(Token::OpenNonshared, content).map(|content| ExprKind::NewBox(Sharing::Nonshared, content)),
        lambda(body.clone()),
        word_as_value(),
    ));
    let nonempty =
        peek(|state, at| (!matches!(state.token(at), Token::CloseRound | Token::Comma)).then_some(()));
    let members = separated(nonempty.ignore_then(body), Token::Comma, "another member of the tuple").or_not();
    let parenthesised = spanned(enclosed(Token::OpenRound, members))
        .map(|(members, span)| tuple(members.unwrap_or_default(), span));
    located(simple).or(parenthesised).foldl(replacements(expr).repeated(), copy_with).boxed()
}

/// An atom after any number of `!` and `$`.
fn argument<'code>(atom: Rule<'code, Expr>) -> impl Grammar<'code, Expr> {
    custom(move |input: &mut Input<'code, '_>| {
        let start = position(input);
        if input.state().is_dedented(start) {
            return refuse();
        }
        let mut prefixes = Vec::new();
        while let at = position(input)
            && let Some(operator @ (Prefix::Content | Prefix::Text)) = prefix(input.state().token(at))
            && input.state().descend(at)
        {
            prefixes.push((operator, input.state().span(at)));
            input.skip();
        }
        let at = position(input);
        let operand = input.parse(&atom);
        let state = &mut input.state().0;
        prefixes.iter().for_each(|_| state.ascend());
        if operand.is_err() && !prefixes.is_empty() && !state.stuck {
            state.unexpected(at, &format!("a value after `{}`", state.text(at - 1)));
        }
        Ok(prefixes
            .into_iter()
            .rfold(operand?, |operand, (operator, span)| prefix_expr(operator, span, operand)))
    })
}

fn lambda<'code>(body: Rule<'code, Expr>) -> impl Grammar<'code, ExprKind> {
    let arrow =
        need(token(Token::FatArrow), "`=>` after the lambda's one pattern, as in `((?a, ?b) => a + b)`");
    let clause = need(pattern(), "a pattern")
        .then_ignore(arrow)
        .then(body)
        .map(|(pattern, body)| clause(pattern, None, body));
    peek(|state, at| (state.token(at) == Token::OpenRound && state.lambda_starts.contains(&at)).then_some(()))
        .ignore_then(enclosed(Token::OpenRound, clause))
        .map(|clause| {
            ExprKind::Lambda(Box::new(Function { all: false, is_remembered: false, clauses: vec![clause] }))
        })
}

/// `(Name)` or `(operator)`.
fn word_as_value<'code>() -> impl Grammar<'code, ExprKind> {
    fn read(state: &mut State, at: usize) -> Option<ExprKind> {
        let span = state.span(at);
        if state.token(at) == Token::CapitalName {
            return Some(ExprKind::Name(state.name(at)));
        }
        report_single_equals(state, at);
        Some(match infix(state, at) {
            Some(Infix::Named(name)) => ExprKind::Name(name),
            Some(operator @ (Infix::And | Infix::Or)) => {
                let word = operator.spelling();
                let problem = Problem::error(format!("`{word}` is not a value"))
                    .label(span, "it runs its right side only if needed, which a function cannot do")
                    .help(format!("Write `((?a, ?b) => a {word} b)`."));
                state.report(at, problem);
                ExprKind::Broken
            }
            Some(operator) => ExprKind::InfixValue(operator, span),
            None => ExprKind::PrefixValue(prefix(state.token(at))?, span),
        })
    }
    let alone =
        |state: &State, at| state.token(at) == Token::OpenRound && state.token(at + 2) == Token::CloseRound;
    word(move |state, at| if alone(state, at) { read(state, at + 1) } else { None })
        .then_ignore(any().then(any()))
}

/// A procedure's name where a value is needed, which lacks its parentheses.
fn bare_procedure<'code>() -> impl Grammar<'code, Expr> {
    word(|state, at| {
        let lexeme = state.lexeme(at);
        let stands_alone =
            matches!(state.token(at + 1), Token::Comma | Token::CloseRound | Token::CloseSquare)
                || state.token(at + 1) == Token::Stop && state.token(at.saturating_sub(1)) == Token::Comma;
        if lexeme.token != Token::CapitalName || lexeme.starts_line || !stands_alone || state.excuses(at) {
            return None;
        }
        let word = state.text(at);
        let problem =
            state.capital_as_value(at).fix(format!("Write `({word})`"), lexeme.span, format!("({word})"));
        state.report(at, problem);
        Some(Expr::new(ExprKind::Broken, lexeme.span))
    })
}

fn block<'code>(expr: Rule<'code, Expr>, items: Rule<'code, Vec<Item>>) -> Rule<'code, ExprKind> {
    let body = as_expr(items.clone());
    let after = |word| token(word).ignore_then(body.clone());
    let conditional = need(expr.clone(), "a condition")
        .then(THEN.rule().ignore_then(body.clone()))
        .then(after(Token::Else).or_not())
        .map(|((condition, then), otherwise)| ExprKind::If(Box::new(If { condition, then, otherwise })));
    let attempt = items
        .then(after(Token::Then).or_not())
        .then(after(Token::Else).or_not())
        .map(|((attempt, then), otherwise)| ExprKind::Try(Box::new(Try { attempt, then, otherwise })));
    choice((
        enclosed(Token::If, conditional),
        enclosed(Token::Try, attempt),
        enclosed(Token::Stream, separated(body.clone(), Token::Then, "a body")).map(ExprKind::Stream),
        enclosed(Token::Unique, body.clone()).map(|body| ExprKind::Unique(Box::new(body))),
        enclosed(Token::Choose, choose(expr, body)),
    ))
    .boxed()
}

fn choose<'code>(expr: Rule<'code, Expr>, body: Rule<'code, Expr>) -> impl Grammar<'code, ExprKind> {
    let arrow = ARROW.rule();
    let condition = need(expr.clone(), "a condition");
    let guard = token(Token::When).ignore_then(condition.clone());
    let early_guard = peek(|state, at| {
        (state.token(at) == Token::When).then(|| state.report(at, early_guard(state.span(at), "=>")))
    })
    .ignore_then(guard.clone());

    let by_pattern = token(Token::Case)
        .ignore_then(need(whole_pattern(), "a pattern"))
        .then(early_guard.or_not())
        .then_ignore(arrow.clone())
        .then(body.clone())
        .then(guard.or_not())
        .map(|(((pattern, early), body), guard)| clause(pattern, guard.or(early), body));
    let by_condition =
        token(Token::Case).ignore_then(condition).then_ignore(arrow.clone()).then(body.clone());
    let otherwise = token(Token::Else).then_ignore(arrow).then(body).or_not().boxed();

    let subject = unbracketed(expr, "a value").map(|(members, span)| tuple(members, span));
    let matching = token(Token::Matching)
        .ignore_then(need(subject, "a value to match"))
        .then(by_pattern.repeated().collect::<Vec<_>>())
        .then(otherwise.clone())
        .map(|((subject, mut clauses), otherwise)| {
            let word = otherwise.as_ref().map(|(word, _)| *word);
            clauses.extend(
                otherwise.map(|(span, body)| clause(Pattern { kind: PatternKind::Any, span }, None, body)),
            );
            (
                ExprKind::ChooseMatching(
                    Box::new(subject),
                    Function { all: false, is_remembered: false, clauses },
                ),
                word,
            )
        });
    let plain = by_condition.repeated().collect::<Vec<_>>().then(otherwise).map(|(mut cases, otherwise)| {
        let word = otherwise.as_ref().map(|(word, _)| *word);
        cases.extend(
            otherwise.map(|(span, body)| (Expr::new(ExprKind::Literal(Literal::Boolean(true)), span), body)),
        );
        (ExprKind::Choose(Choose { all: false, cases }), word)
    });
    flag(Token::All).then(matching.or(plain).boxed()).map_with(|(all, (mut kind, otherwise)), extra| {
        if let ExprKind::Choose(Choose { all: mode, .. })
        | ExprKind::ChooseMatching(_, Function { all: mode, .. }) = &mut kind
        {
            *mode = all;
        }
        if let Some(word) = otherwise.filter(|_| all) {
            let at = extra.span().end;
            extra.state().report(at, else_among_all(word));
        }
        kind
    })
}

fn clause(pattern: Pattern, guard: Option<Expr>, body: Expr) -> Clause {
    Clause { head: pattern.span, parameters: vec![pattern], guard, body }
}

pub fn early_guard(word: Span, separator: &str) -> Problem {
    Problem::error(format!("`when` goes after the case's body, not before `{separator}`"))
        .label(word, "this guard comes too early")
        .help(format!("Write `case pattern {separator} body when condition`."))
}

pub fn else_among_all(word: Span) -> Problem {
    Problem::error("with `all`, there is no `else`")
        .label(word, "every case that fits is taken, so none is the last resort")
        .help("Write another `case`, or put `Try ... else ... %Try` around the whole.")
}
