//! Patterns.

use chumsky::prelude::*;

use super::literal::{literal, number};
use super::rules::{Grammar, Rule, enclosed, name, need, separated, spanned, token, unbracketed, word};
use crate::source::Span;
use crate::syntax::ast::{Front, Literal, Name, Pattern, PatternKind};
use crate::syntax::lexer::words;
use crate::syntax::token::Token;

pub fn pattern<'code>() -> Rule<'code, Pattern> {
    recursive(|pattern| {
        let atom = atom(pattern.boxed());
        let named = name(Token::Name).then(atom.clone().or_not()).map(|(name, parts)| match parts {
            Some(parts) => PatternKind::Variant(name, Box::new(parts)),
            None => PatternKind::Name(name),
        });
        let negative = token(Token::Minus).ignore_then(need(number(), "a number")).map(|number| {
            PatternKind::Literal(match number {
                Literal::Integer(integer) => Literal::Integer(-integer),
                Literal::Real(real) => Literal::Real(-real),
                other => other,
            })
        });
        let operand = located(named.or(negative)).or(atom).boxed();
        let joiner =
            token(Token::ColonColon).to(Token::ColonColon).or(token(Token::PlusPlus).to(Token::PlusPlus));
        let later = joiner.then(need(operand.clone(), "a pattern"));
        operand.then(later.repeated().collect()).map(|(first, later)| sequence(first, later))
    })
    .boxed()
}

/// A pattern that stands in no brackets.
pub fn whole_pattern<'code>() -> Rule<'code, Pattern> {
    unbracketed(pattern(), "a pattern").map(|(members, span)| tuple(members, span)).boxed()
}

/// A pattern that needs no parentheses to be a parameter.
pub fn atom<'code>(pattern: Rule<'code, Pattern>) -> Rule<'code, Pattern> {
    let members =
        separated(pattern, Token::Comma, "a pattern").or(misnamed()).or_not().map(Option::unwrap_or_default);
    let parenthesised =
        spanned(enclosed(Token::OpenRound, members.clone())).map(|(members, span)| tuple(members, span));
    let simple = choice((
        binder(),
        literal().map(PatternKind::Literal),
        name(Token::Name).map(PatternKind::Name),
        enclosed(Token::OpenSquare, members).map(PatternKind::List),
    ));
    located(simple).or(parenthesised).boxed()
}

/// `?x` or `?`.
pub fn binder<'code>() -> impl Grammar<'code, PatternKind> {
    word(|state, at| match state.token(at) {
        Token::Wildcard => Some(PatternKind::Any),
        Token::Binder => {
            let name: Name = state.name(at);
            if words(&name.text).any(|(token, _)| token.is_reserved_word()) {
                state.report_reserved(at);
            }
            Some(PatternKind::Bind(name))
        }
        _ => None,
    })
}

/// One pattern for several that are separated by commas.
pub fn tuple(mut members: Vec<Pattern>, span: Span) -> Pattern {
    let kind = if members.len() == 1 { members.remove(0).kind } else { PatternKind::Tuple(members) };
    Pattern { kind, span }
}

pub fn located<'code>(kind: impl Grammar<'code, PatternKind>) -> impl Grammar<'code, Pattern> {
    spanned(kind).map(|(kind, span)| Pattern { kind, span })
}

/// Gives up on a word that stands where a parameter should.
fn misnamed<'code>() -> impl Grammar<'code, Vec<Pattern>> {
    word(|state, at| {
        if state.token(at).is_reserved_word() {
            state.report_reserved(at);
            state.give_up_quietly(at);
        } else if !state.token(at).is_closing_bracket() {
            state.unexpected(at, "a pattern, such as `?x`");
        }
        None
    })
}

fn sequence(first: Pattern, later: Vec<(Token, Pattern)>) -> Pattern {
    let start = first.span;
    let mut fronts = Vec::new();
    let mut rest = first;
    for (joiner, next) in later {
        let front = std::mem::replace(&mut rest, next);
        fronts.push(if joiner == Token::ColonColon { Front::Member(front) } else { Front::Segment(front) });
    }
    if fronts.is_empty() {
        return rest;
    }
    Pattern { span: start.to(rest.span), kind: PatternKind::Sequence(fronts, Box::new(rest)) }
}
