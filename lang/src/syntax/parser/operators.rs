//! Joins operands by precedence.
//!
//! chumsky's Pratt parser nests one call and one node for each operator that groups to the right.
//! This one collects each run of operators into a flat chain, however long it is.

use chumsky::prelude::*;

use super::rules::{Input, Parsed, Rule, position, refuse};
use super::state::State;
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{Comparison, Expr, ExprKind, Infix, Link, Name, Prefix};
use crate::syntax::foreign;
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

/// The infix operator at `at`, read as what was meant if it is another language's.
pub fn infix(state: &State, at: usize) -> Option<Infix> {
    let spelling = match state.token(at) {
        Token::InfixName => return Some(Infix::Named(state.name(at))),
        Token::And => "and",
        Token::Or => "or",
        _ if is_foreign(state, at) => foreign::operator(state.text(at)).0,
        _ => state.text(at),
    };
    Some(match spelling {
        "#" => Infix::Index,
        "^" => Infix::Power,
        "*" => Infix::Multiply,
        "/" => Infix::Divide,
        "+" => Infix::Add,
        "-" => Infix::Subtract,
        "--" => Infix::Distance,
        "$$" => Infix::Pad,
        "::" => Infix::Cons,
        "++" => Infix::Join,
        "==" => Infix::Compare(Comparison::Equal),
        "=/=" => Infix::Compare(Comparison::NotEqual),
        "<" => Infix::Compare(Comparison::Less),
        "<=" => Infix::Compare(Comparison::LessEqual),
        ">" => Infix::Compare(Comparison::Greater),
        ">=" => Infix::Compare(Comparison::GreaterEqual),
        "and" => Infix::And,
        "or" => Infix::Or,
        "_mod_" => Infix::Named(Name { text: "mod".into(), span: state.span(at) }),
        _ => return None,
    })
}

/// Reports the operator at `at` if it is another language's.
pub fn report_foreign(state: &mut State, at: usize) {
    if !is_foreign(state, at) {
        return;
    }
    let callee =
        state.open.last().and_then(|open| foreign::unavailable(state.text(open.at), state.span(open.at)));
    if let Some(problem) = callee {
        return state.give_up(at, problem);
    }
    let written = state.text(at);
    let (ours, purpose) = foreign::operator(written);
    let problem = Problem::error(format!("`{}` is not an operator in this language", written.trim_end()))
        .label(state.span(at), format!("did you mean `{ours}`?"))
        .help(format!("To {purpose}, write `{ours}`."));
    state.report(at, problem);
}

fn is_foreign(state: &State, at: usize) -> bool {
    match state.token(at) {
        Token::ForeignOperator => true,
        // In these two a `=` ends the expression, rightly or with a message of its own.
        Token::Equals => !matches!(state.innermost(), Some(Token::Example | Token::Assign)),
        _ => false,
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
            report_foreign(state, at);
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
