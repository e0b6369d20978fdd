//! What stands at the top level.

use chumsky::prelude::*;

use super::body::{as_expr, items};
use super::definition::{assume, defined_name, definitions, var};
use super::expression::expression;
use super::joiners::{COLON, TYPE_EQUALS};
use super::literal::string;
use super::parts::{misnamed, part};
use super::rules::{Grammar, Rule, enclosed, enclosed_by, name, need, parts, separated, spanned, token};
use super::types::type_expr;
use crate::Problem;
use crate::syntax::ast::{
    Comparison, Declaration, Expect, Expr, ExprKind, Infix, Item, Link, Name, PatternKind, TypeDeclaration,
    TypeDeclarationKind, Variant,
};
use crate::syntax::token::Token;

/// One construct, which may declare several things.
pub fn declarations<'code>() -> Rule<'code, Vec<Declaration>> {
    let items = items();
    let expr = expression(items.clone());
    let body = as_expr(items);
    let example = example(expr.clone());

    let execute = token(Token::Execute)
        .then(body.clone())
        .map(|(keyword, body)| Declaration::Execute { keyword, body });
    let path = spanned(string()).map(|(path, span)| Declaration::Import(Name { text: path.into(), span }));
    let single = choice((
        enclosed_by(Token::Execute, execute.boxed()),
        example.clone().map(Declaration::Example),
        type_declaration().map(Declaration::Type),
    ));
    choice((
        top_level_definitions(definitions(expr.clone(), body, example.repeated().collect().boxed())),
        var(expr).map(|vars| vars.into_iter().map(Declaration::Definition).collect()),
        assume().map(|assumptions| assumptions.into_iter().map(Declaration::Assume).collect()),
        enclosed(Token::Import, parts(path, "a package's name in quotes")),
        enclosed(Token::Expect, parts(expect(), "a name")),
        single.map(|declaration| vec![declaration]),
    ))
    .boxed()
}

fn top_level_definitions<'code>(
    parts: Rule<'code, Vec<(Vec<Expr>, Item)>>,
) -> impl Grammar<'code, Vec<Declaration>> {
    parts.map_with(|parts, extra| {
        let start = extra.span().start;
        let mut declarations = Vec::new();
        for (examples, item) in parts {
            declarations.extend(examples.into_iter().map(Declaration::Example));
            match item {
                Item::Definition(definition) => declarations.push(Declaration::Definition(definition)),
                Item::Match(pattern, _) => {
                    let problem = Problem::error("a top-level definition defines one name, not a pattern")
                        .label(pattern.span, "patterns are matched inside a body")
                        .help("Write `Let x = ... .` for each name, with no `?`.");
                    let problem = match &pattern.kind {
                        PatternKind::Bind(name) => problem.fix("Leave out the `?`", name.span, &*name.text),
                        _ => problem,
                    };
                    extra.state().give_up(start, problem);
                }
                _ => {}
            }
        }
        declarations
    })
}

fn example<'code>(expr: Rule<'code, Expr>) -> Rule<'code, Expr> {
    let right = token(Token::Equals).then(need(expr.clone(), "the value that it should have"));
    let claim = need(expr, "something to test").then(right.or_not()).map(|(left, right)| match right {
        Some((span, operand)) => {
            let whole = left.span.to(operand.span);
            let link = Link { operator: Infix::Compare(Comparison::Equal), span, operand };
            Expr::new(ExprKind::Chain(Box::new(left), vec![link]), whole)
        }
        None => left,
    });
    enclosed(Token::Example, claim)
}

fn expect<'code>() -> impl Grammar<'code, Declaration> {
    defined_name()
        .or(name(Token::CapitalName))
        .then_ignore(COLON.rule())
        .then(type_expr())
        .then(string().or_not())
        .map(|((name, expected), description)| Declaration::Expect(Expect { name, expected, description }))
}

fn type_declaration<'code>() -> impl Grammar<'code, TypeDeclaration> {
    const VARIABLE: &str = "a type variable, such as `a";
    const VARIANT: &str = "a variant's name, without a capital";
    let parameters = need(separated(name(Token::TypeVariable), Token::Comma, VARIABLE), VARIABLE);
    let head = need(name(Token::CapitalName), "the type's name, with a capital")
        .then(enclosed(Token::OpenRound, parameters).or_not())
        .then_ignore(TYPE_EQUALS.rule())
        .boxed();
    let variant = defined_name()
        .then(enclosed(Token::OpenRound, separated(part(), Token::Comma, "a type")).or_not())
        .map(|(name, parts)| Variant { name, parts: parts.unwrap_or_default() });
    let variants = need(separated(variant, Token::Bar, VARIANT), VARIANT).map_with(|variants, extra| {
        let at = extra.span().end;
        misnamed(&variants).into_iter().for_each(|problem| extra.state().report(at, problem));
        variants
    });
    enclosed(Token::Abbrev, head.clone().then(type_expr().map(TypeDeclarationKind::Abbrev)))
        .or(enclosed(Token::Species, head.then(variants.map(TypeDeclarationKind::Species))))
        .map(|((name, parameters), kind)| TypeDeclaration {
            name,
            parameters: parameters.unwrap_or_default(),
            kind,
        })
}
