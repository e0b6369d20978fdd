//! Named parts: their names in a `Species`, and a copy with some replaced, `s{pc := 1}`.

use chumsky::prelude::*;
use rustc_hash::FxHashMap;

use super::definition::defined_name;
use super::rules::{Grammar, Rule, enclosed, name, need, peek, separated, spanned, token, word};
use super::types::type_expr;
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Name, Part, Variant};
use crate::syntax::token::Token;

/// A part of a variant, with or without a name.
pub fn part<'code>() -> impl Grammar<'code, Part> {
    let named = peek(|state, at| (state.token(at + 1) == Token::Colon).then_some(()))
        .ignore_then(need(defined_name(), "the part's name, without a capital"))
        .then_ignore(token(Token::Colon));
    named.or_not().then(type_expr()).map(|(name, written)| Part { name, written })
}

/// The error if a species names parts where it may not.
pub fn misnamed(variants: &[Variant]) -> Option<Problem> {
    let parts = || variants.iter().flat_map(|variant| &variant.parts);
    let named = parts().find_map(|part| part.name.as_ref())?;
    if let [_, second, ..] = variants {
        let problem = Problem::error("only a species with one variant can name its parts")
            .label(named.span, "this names a part")
            .label(second.name.span, "this is a second variant");
        return Some(problem.help("Leave the names out, and take the value apart with a pattern."));
    }
    let unnamed = parts().find(|part| part.name.is_none())?;
    let problem = Problem::error("a variant names all of its parts, or none")
        .label(unnamed.written.span, "this part has no name")
        .label(named.span, "this one has");
    Some(problem.help("Write a name and `:` before each type."))
}

/// `{name := value, ...}` after an atom. A test never has `:=`.
pub fn replacements<'code>(expr: Rule<'code, Expr>) -> Rule<'code, Replacements> {
    let becomes = word(|state, at| {
        if matches!(state.token(at), Token::Equals | Token::Colon) {
            let problem = Problem::error(format!("a part is replaced with `:=`, not `{}`", state.text(at)))
                .label(state.span(at), "I expected `:=` here")
                .help("Write `:=`.")
                .fix("Write `:=`", state.span(at), ":=");
            state.report(at, problem);
        }
        matches!(state.token(at), Token::Becomes | Token::Equals | Token::Colon).then_some(())
    });
    let replacement = name(Token::Name)
        .then_ignore(need(becomes, "`:=` and the part's new value"))
        .then(need(expr, "the part's new value"));
    let opens = peek(|state, at| match [0, 1, 2].map(|offset| state.token(at + offset)) {
        [Token::OpenCurly, Token::Name, Token::Becomes] => Some(()),
        // With a space before the brace, `{x = 1}` is more likely a test with `=` for `==` than a copy with `=`
        // for `:=`.
        [Token::OpenCurly, Token::Name, Token::Equals | Token::Colon] => {
            state.touches_previous(at).then_some(())
        }
        _ => None,
    });
    let all = separated(replacement, Token::Comma, "the name of another part");
    opens
        .ignore_then(spanned(enclosed(Token::OpenCurly, all)))
        .map_with(|(all, span), extra| {
            if let Some(problem) = replaced_twice(&all) {
                let at = extra.span().end;
                extra.state().report(at, problem);
            }
            Replacements { all, span }
        })
        .boxed()
}

pub struct Replacements {
    all: Vec<(Name, Expr)>,
    span: Span,
}

/// Several braces in a row, as in `s{a := 1}{b := 2}`, make one copy, so that the tree stays flat.
pub fn copy_with(original: Expr, Replacements { all, span }: Replacements) -> Expr {
    let span = original.span.to(span);
    match original.kind {
        ExprKind::Copy(original, mut earlier) => {
            earlier.extend(all);
            Expr::new(ExprKind::Copy(original, earlier), span)
        }
        _ => Expr::new(ExprKind::Copy(Box::new(original), all), span),
    }
}

fn replaced_twice(all: &[(Name, Expr)]) -> Option<Problem> {
    let mut seen = FxHashMap::default();
    let (name, first) = all.iter().find_map(|(name, _)| Some((name, seen.insert(&name.text, name.span)?)))?;
    let problem = Problem::error(format!("`{}` is replaced twice", name.text))
        .label(name.span, "replaced again here")
        .label(first, "first replaced here");
    Some(problem.help("Keep one of them."))
}
