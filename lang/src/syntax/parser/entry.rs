//! What is typed at the prompt: declarations, or else a body.

use chumsky::inspector::SimpleState;
use chumsky::prelude::*;

use super::body::items;
use super::package::package;
use super::rules::{Input, position, skip_to};
use super::state::State;
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{
    Declaration, Definition, DefinitionKind, Expr, ExprKind, Item, Name, Package, Prefix,
};
use crate::syntax::lexer::Lexeme;
use crate::syntax::token::Token;

/// Parses an entry. A body becomes a nameless definition, whose value is the body's value turned into text.
pub fn parse(code: &str, lexemes: &[Lexeme], problems: &mut Vec<Problem>) -> Package {
    let (items, state) = read_body(code, lexemes);
    let found = state.into_problems();
    let ends_in_expression = found.is_empty() && matches!(items.as_deref(), Some([.., Item::Expr(_)]));
    if starts_with_declaration(lexemes) && !ends_in_expression {
        return super::parse(code, lexemes, problems);
    }
    problems.extend(found);
    let whole = Span { start: 0, end: code.len() as u32, ..lexemes[0].span };
    let written = lexemes[0].span.to(lexemes[lexemes.len() - 1].span);
    if let Some([.., Item::Match(..) | Item::Extract(_)]) = items.as_deref() {
        problems.push(
            Problem::warning("the names in a pattern last only to the end of their entry")
                .label(written, "later entries will not see them")
                .help("Use them in this entry, or keep each with `Let x = ... .`"),
        );
    }
    let body = Expr::new(items.map_or(ExprKind::Broken, ExprKind::Body), written);
    let declarations = vec![Declaration::Definition(shown(body, whole))];
    Package { declarations, start: whole.at_start(), ..Package::default() }
}

/// Whether the entry has no mistake but that it ends too soon.
pub fn is_unfinished(code: &str, lexemes: &[Lexeme]) -> bool {
    let (items, body) = read_body(code, lexemes);
    if items.is_some() && !body.ran_out() {
        return false;
    }
    let mut declarations = SimpleState(State::strict(code, lexemes));
    let is_package = package().parse_with_state(lexemes, &mut declarations).has_output();
    declarations.ran_out() || body.ran_out() && !is_package
}

fn starts_with_declaration(lexemes: &[Lexeme]) -> bool {
    lexemes[0].token.opens_declaration() || matches!(lexemes[0].token, Token::Package | Token::End)
}

fn read_body<'code>(code: &'code str, lexemes: &'code [Lexeme]) -> (Option<Vec<Item>>, State<'code>) {
    let items = items();
    let body = custom(move |input: &mut Input<'code, '_>| {
        let items = input.parse(&items)?;
        let at = position(input);
        let state = &mut input.state().0;
        // A full stop after an expression is allowed, since people who know Prolog will type one.
        let end = at + usize::from(state.token(at) == Token::Stop);
        if state.token(end) != Token::End {
            state.unexpected(end, if end == 0 { "an expression" } else { "the end of the entry" });
        }
        skip_to(input, lexemes.len());
        Ok(items)
    });
    let mut state = SimpleState(State::strict(code, lexemes));
    let items = body.parse_with_state(lexemes, &mut state).into_output().filter(|_| !state.stuck);
    (items, state.0)
}

/// Wraps `body` as `Let _ = Let _ = body. $_ %Let`. Later phases key their tables by span, so each made-up name
/// gets a span that no real word has.
fn shown(body: Expr, whole: Span) -> Definition {
    let unnamed = |span| Name { text: "".into(), span };
    let start = whole.at_start();
    let value = Definition { name: unnamed(start), kind: DefinitionKind::Value(body) };
    let text =
        ExprKind::Prefix(Prefix::Text, start, Box::new(Expr::new(ExprKind::Name(unnamed(start)), start)));
    let items = vec![Item::Definition(value), Item::Expr(Expr::new(text, whole))];
    Definition { name: unnamed(whole), kind: DefinitionKind::Value(Expr::new(ExprKind::Body(items), whole)) }
}
