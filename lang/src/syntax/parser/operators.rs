//! Joins operands by precedence.
//!
//! chumsky's Pratt parser nests one call and one node for each operator that groups to the right.
//! This one collects each run of operators into a flat chain, however long it is.

use chumsky::prelude::*;

use super::rules::{Input, Parsed, Rule, position, refuse};
use super::state::State;
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{Comparison, Expr, ExprKind, Infix, Link, Prefix};
use crate::syntax::token::Token;

/// How tightly an operator holds its operands, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    None,
    Or,
    And,
    Not,
    Compare,
    List,
    Named,
    Sum,
    Product,
    Negate,
    Power,
    Content,
    Index,
}

pub fn with_operators<'code>(operand: Rule<'code, Expr>) -> Rule<'code, Expr> {
    custom(move |input: &mut Input<'code, '_>| tighter_than(Precedence::None, &operand, input)).boxed()
}

pub fn prefix(token: Token) -> Option<Prefix> {
    Some(match token {
        Token::Bang => Prefix::Content,
        Token::Dollar => Prefix::Text,
        Token::Minus => Prefix::Negate,
        Token::Not => Prefix::Not,
        _ => return None,
    })
}

/// The infix operator at `at`, where `=` may be read as `==`.
pub fn infix(state: &State, at: usize) -> Option<Infix> {
    Some(match state.token(at) {
        Token::InfixName => Infix::Named(state.name(at)),
        Token::Hash => Infix::Index,
        Token::Caret => Infix::Power,
        Token::Star => Infix::Multiply,
        Token::Slash => Infix::Divide,
        Token::Plus => Infix::Add,
        Token::Minus => Infix::Subtract,
        Token::MinusMinus => Infix::Distance,
        Token::DollarDollar => Infix::Pad,
        Token::ColonColon => Infix::Cons,
        Token::PlusPlus => Infix::Join,
        Token::EqualsEquals => Infix::Compare(Comparison::Equal),
        Token::Equals if is_meant_as_comparison(state, at) => Infix::Compare(Comparison::Equal),
        Token::NotEqual => Infix::Compare(Comparison::NotEqual),
        Token::Less => Infix::Compare(Comparison::Less),
        Token::LessEqual => Infix::Compare(Comparison::LessEqual),
        Token::Greater => Infix::Compare(Comparison::Greater),
        Token::GreaterEqual => Infix::Compare(Comparison::GreaterEqual),
        Token::And => Infix::And,
        Token::Or => Infix::Or,
        _ => return None,
    })
}

/// Reports the operator at `at` if it is a `=`.
pub fn report_single_equals(state: &mut State, at: usize) {
    if is_meant_as_comparison(state, at) {
        let problem = Problem::error("`=` does not compare two values")
            .label(state.span(at), "this is for definitions")
            .help("To test whether two values are equal, write `==`.")
            .fix("Write `==`", state.span(at), "==");
        state.report(at, problem);
    }
}

/// Whether the `=` at `at` is a slip for `==`. It is not in an `Example`, where `=` separates the two sides, or
/// where it is a slip for `:=` or for a case's `=>`, and gets its own message.
fn is_meant_as_comparison(state: &State, at: usize) -> bool {
    state.token(at) == Token::Equals
        && match state.innermost() {
            Some(Token::Example | Token::Assign) => false,
            Some(Token::Choose) => !state.token(at + 1).starts_statement(),
            _ => true,
        }
}

fn precedence(operator: &Infix) -> Precedence {
    match operator {
        Infix::Index => Precedence::Index,
        Infix::Power => Precedence::Power,
        Infix::Multiply | Infix::Divide => Precedence::Product,
        Infix::Named(name) if matches!(&*name.text, "div" | "mod") => Precedence::Product,
        Infix::Add | Infix::Subtract | Infix::Distance => Precedence::Sum,
        Infix::Pad | Infix::Named(_) => Precedence::Named,
        Infix::Cons | Infix::Join => Precedence::List,
        Infix::Compare(_) => Precedence::Compare,
        Infix::And => Precedence::And,
        Infix::Or => Precedence::Or,
    }
}

/// An expression whose operators, outside brackets, all hold tighter than `floor`.
fn tighter_than<'code>(
    floor: Precedence,
    operand: &Rule<'code, Expr>,
    input: &mut Input<'code, '_>,
) -> Parsed<Expr> {
    let mut left = prefixed(operand, input)?;
    while let Some(level) = next_operator(input).map(|it| precedence(&it)).filter(|&level| level > floor) {
        let mut links: Vec<Link> = Vec::new();
        while let Some(operator) = next_operator(input).filter(|it| precedence(it) == level) {
            let at = position(input);
            let state = &mut input.state().0;
            report_single_equals(state, at);
            let span = state.span(at);
            if let (Precedence::Compare, [first]) = (level, &links[..]) {
                state.give_up(at, chained_comparison(first.span, span));
            }
            input.skip();
            links.push(Link { operator, span, operand: required(level, operand, input)? });
        }
        let span = links.last().map_or(left.span, |last| left.span.to(last.operand.span));
        left = Expr::new(ExprKind::Chain(Box::new(left), links), span);
    }
    Ok(left)
}

fn next_operator(input: &mut Input) -> Option<Infix> {
    let at = position(input);
    infix(input.state(), at)
}

fn prefixed<'code>(operand: &Rule<'code, Expr>, input: &mut Input<'code, '_>) -> Parsed<Expr> {
    let at = position(input);
    let state = &mut input.state().0;
    let Some(operator) = prefix(state.token(at)) else { return input.parse(operand) };
    if state.stuck || !state.descend(at) {
        return refuse();
    }
    let span = state.span(at);
    let level = match operator {
        Prefix::Content | Prefix::Text => Precedence::Content,
        Prefix::Negate => Precedence::Negate,
        Prefix::Not => Precedence::Not,
    };
    input.skip();
    let inner = required(level, operand, input);
    input.state().ascend();
    inner.map(|inner| prefix_expr(operator, span, inner))
}

pub fn prefix_expr(operator: Prefix, span: Span, operand: Expr) -> Expr {
    let whole = span.to(operand.span);
    Expr::new(ExprKind::Prefix(operator, span, Box::new(operand)), whole)
}

fn required<'code>(
    floor: Precedence,
    operand: &Rule<'code, Expr>,
    input: &mut Input<'code, '_>,
) -> Parsed<Expr> {
    let at = position(input);
    tighter_than(floor, operand, input).inspect_err(|_| {
        let state = &mut input.state().0;
        if !state.stuck {
            state.unexpected(at, &format!("a value after `{}`", state.text(at - 1)));
        }
    })
}

fn chained_comparison(first: Span, second: Span) -> Problem {
    Problem::error("comparisons cannot be chained")
        .label(second, "this is a second comparison")
        .label(first, "after this one")
        .help("Join them with `and`: `a < b and b < c`.")
}
