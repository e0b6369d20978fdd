//! What is typed at the prompt: declarations, or else a body.

use chumsky::inspector::SimpleState;
use chumsky::prelude::*;

use super::body::items;
use super::package::package;
use super::rules::{Input, Rule, position, skip_to};
use super::state::State;
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{
    Declaration, Definition, DefinitionKind, Expr, ExprKind, Item, Name, Package, Prefix,
};
use crate::syntax::lexer::Lexeme;
use crate::syntax::token::Token;

/// Parses an entry. A body becomes a nameless definition, whose value is the body's value turned into text.
pub fn parse(code: &str, entry: &[Lexeme], problems: &mut Vec<Problem>) -> Package {
    let (imports, lexemes) = split_imports(entry);
    let (mut items, state) = read_body(State::strict(code, entry));
    let mut found = state.into_problems();
    let ends_in_expression = found.is_empty() && matches!(items.as_deref(), Some([.., Item::Expr(_)]));
    if starts_with_declaration(lexemes) && !ends_in_expression {
        let mut as_declarations = Vec::new();
        let package = super::parse(code, entry, &mut as_declarations);
        if !has_statement(&package, entry) {
            problems.extend(as_declarations);
            return package;
        }
    }
    // As in a file, code that does not parse is read again, believing its indentation.
    if !found.is_empty() {
        let mut state = State::recovering(code, entry).excusing_heads();
        state.current.follows_layout = true;
        let (recovered, state) = read_body(state);
        if state.problem_count() > 0 {
            (items, found) = (recovered, state.into_problems());
        }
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
    let mut declarations =
        super::parse(code, &[imports, &entry[entry.len() - 1..]].concat(), problems).declarations;
    declarations.push(Declaration::Definition(shown(body, whole)));
    Package { declarations, start: whole.at_start(), ..Package::default() }
}

/// Whether the entry has no mistake but that it ends too soon.
pub fn is_unfinished(code: &str, lexemes: &[Lexeme]) -> bool {
    let (items, body) = read_body(State::strict(code, lexemes));
    if items.is_some() && !body.ran_out() {
        return false;
    }
    let mut declarations = SimpleState(State::strict(code, lexemes));
    let is_package = package().parse_with_state(lexemes, &mut declarations).has_output();
    declarations.ran_out() || body.ran_out() && !is_package
}

/// The whole `Import`s with which an entry starts, and the rest. A body may follow them, so that the advice to put an
/// `Import` at the top holds here too.
fn split_imports(lexemes: &[Lexeme]) -> (&[Lexeme], &[Lexeme]) {
    let mut rest = lexemes;
    while let [import, path, stop, later @ ..] = rest
        && [import.token, path.token, stop.token] == [Token::Import, Token::Text, Token::Stop]
    {
        rest = later;
    }
    lexemes.split_at(lexemes.len() - rest.len())
}

/// Whether an entry that has been read as declarations is a body after all: something in it is no declaration, and
/// all the rest can stand in a body.
fn has_statement(package: &Package, lexemes: &[Lexeme]) -> bool {
    let first_words = package.constructs.iter().filter_map(|(span, _)| {
        lexemes.get(lexemes.partition_point(|it| it.span.start < span.start)).map(|it| it.token)
    });
    let (declared, others): (Vec<_>, Vec<_>) = first_words.partition(|it| it.opens_declaration());
    lexemes[0].token != Token::Package
        && declared.iter().all(|it| it.starts_statement() || *it == Token::Import)
        && others.iter().any(|it| it.starts_statement() || *it == Token::Name)
}

fn starts_with_declaration(lexemes: &[Lexeme]) -> bool {
    lexemes[0].token.opens_declaration() || matches!(lexemes[0].token, Token::Package | Token::End)
}

fn read_body<'code>(state: State<'code>) -> (Option<Vec<Item>>, State<'code>) {
    let (lexemes, mut state) = (state.lexemes, SimpleState(state));
    let items = body().parse_with_state(lexemes, &mut state).into_output().filter(|_| !state.stuck);
    (items, state.0)
}

/// A whole entry, read as a body.
pub fn body<'code>() -> Rule<'code, Vec<Item>> {
    let items = items();
    custom(move |input: &mut Input<'code, '_>| {
        input.state().is_bare_body = true;
        let (imports, _) = split_imports(input.state().lexemes);
        skip_to(input, imports.len());
        let items = input.parse(&items)?;
        let at = position(input);
        let state = &mut input.state().0;
        // A full stop after an expression is allowed, since people who know Prolog will type one.
        let end = at + usize::from(state.token(at) == Token::Stop);
        if state.token(end) != Token::End {
            state
                .unexpected(end, if end == imports.len() { "an expression" } else { "the end of the entry" });
        }
        let length = state.lexemes.len();
        skip_to(input, length);
        Ok(items)
    })
    .boxed()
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
