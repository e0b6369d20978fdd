//! Numbers, characters, strings and Booleans.

use chumsky::prelude::*;
use num_bigint::BigInt;

use super::rules::{Grammar, Rule, word};
use super::state::State;
use crate::Problem;
use crate::limits::MAX_LITERAL_DIGITS;
use crate::syntax::ast::Literal;
use crate::syntax::lexer::{requoted, unescape};
use crate::syntax::token::Token;

pub fn literal<'code>() -> Rule<'code, Literal> {
    let single = word(|state, at| match state.token(at) {
        Token::True => Some(Literal::Boolean(true)),
        Token::False => Some(Literal::Boolean(false)),
        Token::Char => Some(character(state, at)),
        _ => None,
    });
    choice((number(), string().map(Literal::Text), single)).boxed()
}

pub fn number<'code>() -> impl Grammar<'code, Literal> {
    word(|state, at| match state.token(at) {
        Token::Integer => Some(Literal::Integer(integer(state, at))),
        Token::Real => Some(Literal::Real(real(state, at))),
        _ => None,
    })
}

pub fn string<'code>() -> Rule<'code, String> {
    let quoted = word(|state, at| (state.token(at) == Token::Text).then(|| quoted(state, at)));
    let line = word(|state, at| (state.token(at) == Token::LineText).then(|| &state.text(at)[2..]));
    let lines = line
        .repeated()
        .at_least(1)
        .fold(String::new(), |text, line| text + line.trim_end_matches('\r') + "\n");
    quoted.or(lines).boxed()
}

fn integer(state: &mut State, at: usize) -> BigInt {
    let digits = state.text(at);
    if digits.len() > MAX_LITERAL_DIGITS {
        let problem = Problem::error(format!("this number has more than {MAX_LITERAL_DIGITS} digits"))
            .label(state.span(at), "too long to write out")
            .help("Compute it, for instance with `^`.");
        state.report(at, problem);
        return BigInt::ZERO;
    }
    digits.parse::<u64>().map(BigInt::from).or_else(|_| digits.parse()).unwrap_or_default()
}

fn real(state: &mut State, at: usize) -> f64 {
    state.text(at).parse().ok().filter(|real: &f64| real.is_finite()).unwrap_or_else(|| {
        let problem = Problem::error("this number is too large for a Real")
            .label(state.span(at), "the largest Real is about 1.8e308")
            .help("An Integer can have any size.");
        state.report(at, problem);
        0.0
    })
}

fn character(state: &mut State, at: usize) -> Literal {
    let text = quoted(state, at);
    let mut characters = text.chars();
    if let (Some(only), None) = (characters.next(), characters.next()) {
        return Literal::Char(only);
    }
    let problem = Problem::error("single quotes hold exactly one character")
        .label(state.span(at), format!("these hold {}", text.chars().count()))
        .help("For a string, write double quotes: \"text\".")
        .fix("Write double quotes", state.span(at), requoted(state.text(at), '"'));
    state.report(at, problem);
    Literal::Text(text)
}

fn quoted(state: &mut State, at: usize) -> String {
    let text = state.text(at);
    unescape(&text[1..text.len() - 1]).unwrap_or_else(|unknown| {
        let problem = Problem::error(format!("`\\{unknown}` is not an escape"))
            .label(state.span(at), "in these quotes")
            .help("The escapes are \\n \\t \\r \\\\ \\\" and \\'. For a backslash itself, write \\\\.");
        state.report(at, problem);
        unknown.to_string()
    })
}
