//! Types, as programs write them.

use chumsky::prelude::*;

use super::rules::{Grammar, Input, Rule, enclosed, name, need, position, refuse, separated, spanned, token};
use crate::syntax::ast::{TypeExpr, TypeExprKind};
use crate::syntax::token::Token;

const WHAT: &str = "a type, such as `Integer`";

pub fn type_expr<'code>() -> Rule<'code, TypeExpr> {
    let type_expr = recursive(|type_expr| {
        let inner = need(type_expr.clone(), WHAT).map(Box::new);
        let members = separated(type_expr.clone(), Token::Comma, WHAT);
        let arguments = enclosed(Token::OpenRound, need(members.clone(), WHAT)).or_not();
        let atom = choice((
            name(Token::CapitalName)
                .then(arguments)
                .map(|(name, arguments)| TypeExprKind::Named(name, arguments.unwrap_or_default())),
            name(Token::TypeVariable).map(TypeExprKind::Variable),
            enclosed(Token::OpenSquare, inner.clone()).map(TypeExprKind::List),
            enclosed(Token::OpenShared, inner.clone()).map(TypeExprKind::Box),
            enclosed(Token::OpenRound, members.or_not().map(Option::unwrap_or_default)).map(|mut members| {
                if members.len() == 1 { members.remove(0).kind } else { TypeExprKind::Tuple(members) }
            }),
        ));
        let result = token(Token::Arrow).ignore_then(one_level_deeper(inner));
        spanned(atom).map(|(kind, span)| TypeExpr { kind, span }).then(result.or_not()).map(
            |(atom, result)| match result {
                Some(result) => TypeExpr {
                    span: atom.span.to(result.span),
                    kind: TypeExprKind::Function(Box::new(atom), result),
                },
                None => atom,
            },
        )
    });
    need(type_expr, WHAT)
}

fn one_level_deeper<'code, T: 'code>(rule: impl Grammar<'code, T>) -> impl Grammar<'code, T> {
    custom(move |input: &mut Input<'code, '_>| {
        let at = position(input);
        if !input.state().descend(at) {
            return refuse();
        }
        let result = input.parse(&rule);
        input.state().ascend();
        result
    })
}
