//! Bodies and their statements.

use chumsky::prelude::*;

use super::closers::value_as_statement;
use super::definition::{assume, definitions, var};
use super::expression::{expression, located, tuple};
use super::joiners::{BECOMES, DO, EQUALS, FROM};
use super::literal::string;
use super::pattern::{self, binder, whole_pattern};
use super::rules::{
    Grammar, Input, Parsed, Rule, enclosed, enclosed_by, name, need, peek, position, refuse, separated,
    skip_to, spanned, token,
};
use super::state::State;
use crate::Problem;
use crate::syntax::ast::{Expr, ExprKind, Extract, ExtractItem, For, Item, Literal, While};
use crate::syntax::excerpt;
use crate::syntax::token::Token;

/// The items of a body, in the order in which they run.
pub fn items<'code>() -> Rule<'code, Vec<Item>> {
    recursive(|items| {
        let expr = expression(items.clone().boxed());
        let rules = ItemRules { statement: statement(expr.clone(), as_expr(items.boxed())), expr };
        custom(move |input: &mut Input<'code, '_>| {
            let mut items = rules.run(input, false)?;
            let bar = position(input);
            if input.state().token(bar) == Token::Bar {
                input.skip();
                if items.is_empty() {
                    items.push(Item::Expr(Expr::unit(input.state().span(bar))));
                }
                items.splice(0..0, rules.run(input, true)?);
            }
            Ok(items)
        })
    })
    .boxed()
}

/// A body as one expression.
pub fn as_expr<'code>(items: Rule<'code, Vec<Item>>) -> Rule<'code, Expr> {
    spanned(items)
        .map(|(items, span)| match <[Item; 1]>::try_from(items) {
            Ok([Item::Expr(only)]) => only,
            Ok(only) => Expr::new(ExprKind::Body(only.into()), span),
            Err(items) => Expr::new(ExprKind::Body(items), span),
        })
        .boxed()
}

#[derive(Clone)]
struct ItemRules<'code> {
    statement: Rule<'code, Vec<Item>>,
    expr: Rule<'code, Expr>,
}

impl<'code> ItemRules<'code> {
    /// Statements and blocks, and then perhaps an expression.
    fn run(&self, input: &mut Input<'code, '_>, is_after_bar: bool) -> Parsed<Vec<Item>> {
        let mut items = Vec::new();
        loop {
            let start = position(input);
            let state = &mut input.state().0;
            if state.stuck {
                return refuse();
            }
            if state.is_dedented(start) {
                match state.open.last_mut() {
                    Some(open) if items.is_empty() => open.flat = true,
                    _ => return Ok(items),
                }
            }
            if state.is_early_stop(start) {
                state.report_early_stop(start, None, is_after_bar);
                input.skip();
                continue;
            }

            let (checkpoint, whole_items) = (input.save(), items.len());
            let goes_on = self.item(input, &mut items, is_after_bar);
            if input.state().stuck {
                input.rewind(checkpoint);
                // Half an expression would get errors of its own.
                items.truncate(whole_items);
                let state = &mut input.state().0;
                if !state.lexeme(start).starts_line
                    || state.token(start) == Token::End
                    || !state.can_afford_recovery(start)
                {
                    return refuse();
                }
                let end = state.recover(start);
                items.push(Item::Broken(state.broken(start, end)));
                skip_to(input, end);
            } else if !goes_on {
                return Ok(items);
            }
        }
    }

    /// Adds the item that stands here, if one does, and says whether the body may go on.
    fn item(&self, input: &mut Input<'code, '_>, items: &mut Vec<Item>, is_after_bar: bool) -> bool {
        let start = position(input);
        refuse_known_mistakes(input.state(), start);
        if let Ok(Some(statements)) = input.parse((&self.statement).or_not()) {
            items.extend(statements);
            return true;
        }
        let Ok(Some(value)) = input.parse((&self.expr).or_not()) else { return false };
        let at = position(input);
        let state = &mut input.state().0;
        let is_block = state.token(start).opens_block() && !matches!(value.kind, ExprKind::Chain(..));
        if is_block {
            items.push(Item::Expr(value));
            return true;
        }

        if state.token(at) == Token::Becomes {
            let target = excerpt(state.text_of(value.span), "box");
            let problem = Problem::error("an assignment starts with `Assign`")
                .label(value.span.to(state.span(at)), "`Assign` is missing before this")
                .help(format!("Write `Assign {target} := ... .`"))
                .fix("Add `Assign`", value.span.at_start(), "Assign ");
            state.give_up(at, problem);
            return false;
        }
        if state.is_early_stop(at) {
            state.report_early_stop(at, Some(&value), is_after_bar);
            input.skip();
        } else if state.is_followed_by_more(start, at) {
            state.report(at, value_as_statement(value.span));
        } else {
            items.push(Item::Expr(value));
            return false;
        }
        // We cannot know what the value was meant for. It is checked for mistakes of its own, and may have any
        // type.
        let span = value.span;
        let call = ExprKind::Apply(Box::new(Expr::new(ExprKind::Broken, span)), vec![value]);
        items.push(Item::Expr(Expr::new(call, span)));
        true
    }
}

impl State<'_> {
    /// Whether layout says that the body goes on after the expression from `start` to `at`.
    fn is_followed_by_more(&self, start: usize, at: usize) -> bool {
        let (first, next) = (self.lexeme(start), self.lexeme(at));
        self.current.follows_layout
            && first.starts_line
            && next.starts_line
            && next.indent == first.indent
            && next.token.starts_statement()
            && !self.is_dedented(at)
            && self.innermost().is_none_or(|opener| opener.closing_bracket().is_none())
    }
}

/// Gives up on an item whose first words show what is wrong with it.
fn refuse_known_mistakes(state: &mut State, at: usize) {
    let text = state.text(at);
    match state.token(at) {
        Token::Name if state.token(at + 1) == Token::Equals && state.lexeme(at).starts_line => {
            let text = excerpt(text, "x");
            let problem = Problem::error(format!("`{text} = ...` is not a statement"))
                .label(state.span_between(at, at + 2), "a statement starts with a capitalised word")
                .help(format!(
                    "To define a name, write `Let {text} = ... .` To change a box, `Assign {text} := ... .` \
                     To compare, `==`."
                ));
            state.give_up(at, problem);
        }
        Token::CapitalName | Token::Invalid => drop(state.excuses(at)),
        _ => {}
    }
}

fn statement<'code>(expr: Rule<'code, Expr>, body: Rule<'code, Expr>) -> Rule<'code, Vec<Item>> {
    let value = need(expr.clone(), "a value");
    let matching = need(whole_pattern(), "a pattern").then_ignore(EQUALS.rule()).then(body.clone());
    let extract = need(enclosed(Token::OpenSquare, extract_items()), "a list of what to read")
        .then_ignore(FROM.rule())
        .then(value);
    let single = choice((
        located(action(expr.clone(), body.clone())).map(Item::Expr),
        enclosed(Token::Match, matching).map(|(pattern, value)| Item::Match(pattern, value)),
        spanned(enclosed(Token::Extract, extract))
            .map(|((items, source), span)| Item::Extract(Extract { items, source, span })),
    ));
    let several = choice((
        definitions(expr.clone(), body, empty().boxed())
            .map(|parts| parts.into_iter().map(|((), item)| item).collect()),
        var(expr).map(|vars| vars.into_iter().map(Item::Definition).collect()),
        assume().map(|assumptions| assumptions.into_iter().map(Item::Assume).collect()),
    ));
    peek(|state, at| state.token(at).starts_statement().then_some(()))
        .ignore_then(single.map(|item| vec![item]).or(several))
        .boxed()
}

/// The statements that bind nothing.
fn action<'code>(expr: Rule<'code, Expr>, body: Rule<'code, Expr>) -> Rule<'code, ExprKind> {
    let value = need(expr.clone(), "a value");
    let condition = need(expr.clone(), "a condition");
    let loop_body = DO.rule().ignore_then(body);

    let assign = need(expr.clone(), "a box").then_ignore(BECOMES.rule()).then(value);
    let for_loop = token(Token::For)
        .then(need(whole_pattern(), "a pattern"))
        .then_ignore(FROM.rule())
        .then(need(expr.clone(), "a list"))
        .then(loop_body.clone())
        .map(|(((keyword, pattern), members), body)| For { keyword, pattern, members, body });
    let while_loop = token(Token::While)
        .then(condition.clone())
        .then(loop_body)
        .map(|((keyword, condition), body)| While { keyword, condition, body });
    let arguments = peek(|state, at| (!state.is_dedented(at)).then_some(()))
        .ignore_then(separated(expr, Token::Comma, "another argument"))
        .or_not();
    let call = name(Token::CapitalName).then(spanned(arguments)).map(|(procedure, (arguments, span))| {
        let argument = arguments.map_or(Expr::unit(procedure.span), |arguments| tuple(arguments, span));
        ExprKind::Call(procedure, Box::new(argument))
    });
    let is_call = peek(|state, at| {
        let is_value = matches!(state.token(at + 1), Token::Comma | Token::CloseRound | Token::CloseSquare);
        (!is_value || state.lexeme(at).starts_line).then_some(())
    });

    choice((
        is_call.ignore_then(enclosed_by(Token::CapitalName, call.boxed())),
        enclosed(Token::Assign, assign)
            .map(|(target, value)| ExprKind::Assign(Box::new(target), Box::new(value))),
        enclosed_by(Token::For, for_loop.boxed()).map(|it| ExprKind::For(Box::new(it))),
        enclosed_by(Token::While, while_loop.boxed()).map(|it| ExprKind::While(Box::new(it))),
        token(Token::Fail).map(|_| ExprKind::Fail),
        enclosed(Token::OpenCurly, condition).map(|condition| match condition.kind {
            ExprKind::Literal(Literal::Boolean(false)) => ExprKind::Fail,
            _ => ExprKind::Test(Box::new(condition)),
        }),
    ))
    .boxed()
}

fn extract_items<'code>() -> impl Grammar<'code, Vec<ExtractItem>> {
    const WHAT: &str = "`$(?name)` or a string";
    let target =
        enclosed(Token::OpenRound, need(pattern::located(binder()), "`?` and the name to read into"));
    let value = token(Token::Dollar).ignore_then(need(target, "`(?name)`"));
    need(
        separated(value.map(ExtractItem::Value).or(string().map(ExtractItem::Text)), Token::Comma, WHAT),
        WHAT,
    )
}
