//! Small changes that are likely to make a right program wrong, with which to test an exercise's tests.

use std::ops::Range;

use crate::compile::on_large_stack;
use crate::source::{FileId, Span};
use crate::syntax::ast::{Comparison, Expr, ExprKind, Infix, Literal, Prefix, Sharing};
use crate::syntax::lexer::words;
use crate::syntax::parse;

/// Bytes of the code, and what to put there. The result need not compile.
pub type Mutation = (Range<usize>, String);

/// In the order of the code. Its `Example`s are left alone.
pub fn mutations(code: &str) -> Vec<Mutation> {
    let mut found = Vec::new();
    on_large_stack(|| {
        for declaration in &parse(FileId::default(), code, &mut Vec::new()).declarations {
            declaration.each_part(&mut |whole| whole.each_within(&mut |expr| add(code, expr, &mut found)));
        }
    });
    let words = Vec::from_iter(words(code).map(|(_, word)| word));
    for (index, word) in words.iter().enumerate() {
        let after = |count: usize| words.get(index + count).map_or("", |it| &code[it.clone()]);
        let other_kind = match (after(0), after(1), after(2)) {
            ("Var", "{", "nonshared") => Some((words[index + 2].clone(), "shared")),
            ("Var", "{", "shared") => Some((words[index + 2].clone(), "nonshared")),
            ("Var", ..) => Some((word.clone(), "Var{nonshared}")),
            ("sharedTable", ..) => Some((word.clone(), "nonsharedTable")),
            ("nonsharedTable", ..) => Some((word.clone(), "sharedTable")),
            _ => None,
        };
        found.extend(other_kind.map(|(range, text)| (range, text.to_owned())));
    }
    found.sort_by_key(|(range, _)| range.start);
    found
}

fn add(code: &str, expr: &Expr, found: &mut Vec<Mutation>) {
    let text = |span: Span| &code[span.range()];
    let mut put = |span: Span, new: &str| found.push((span.range(), new.to_owned()));
    match &expr.kind {
        ExprKind::Test(condition) if !matches!(condition.kind, ExprKind::Literal(_)) => put(expr.span, ""),
        ExprKind::Call(procedure, _) if !procedure.text.starts_with("Write") => put(expr.span, ""),
        ExprKind::Assign(..) => put(expr.span, ""),
        ExprKind::If(choice) => ["true", "false"].iter().for_each(|value| put(choice.condition.span, value)),
        ExprKind::Prefix(Prefix::Not, operator, _) => put(*operator, ""),
        ExprKind::Literal(Literal::Boolean(value)) => put(expr.span, &(!value).to_string()),
        ExprKind::NewBox(sharing, content) => {
            let sign = if *sharing == Sharing::Shared { "%" } else { "" };
            put(expr.span, &format!("<:{sign} {} {sign}:>", text(content.span)));
        }
        // `max(bound, found)` becomes each of the two, and `improve bound` becomes `bound`.
        ExprKind::Apply(function, arguments) if let [argument] = &arguments[..] => match &argument.kind {
            ExprKind::Tuple(pair) if matches!(text(function.span), "max" | "min") => {
                pair.iter().for_each(|member| put(expr.span, &format!("({})", text(member.span))));
            }
            ExprKind::Tuple(_) => {}
            _ => put(expr.span, &format!("({})", text(argument.span))),
        },
        ExprKind::Chain(first, links) => {
            for link in links {
                other_operator(&link.operator).into_iter().for_each(|other| put(link.span, other));
                if can_lose_operand(&link.operator) {
                    put(link.span.to(link.operand.span), "");
                }
            }
            if can_lose_operand(&links[0].operator) {
                put(first.span.to(links[0].span), "");
            }
        }
        _ => {}
    }
}

fn other_operator(operator: &Infix) -> Option<&'static str> {
    Some(match operator {
        Infix::Compare(Comparison::Equal) => "=/=",
        Infix::Compare(Comparison::NotEqual) => "==",
        Infix::Compare(Comparison::Less) => "<=",
        Infix::Compare(Comparison::LessEqual) => "<",
        Infix::Compare(Comparison::Greater) => ">=",
        Infix::Compare(Comparison::GreaterEqual) => ">",
        Infix::Add | Infix::Distance => "-",
        Infix::Subtract | Infix::Multiply => "+",
        Infix::And => "or",
        Infix::Or => "and",
        _ => return None,
    })
}

fn can_lose_operand(operator: &Infix) -> bool {
    use Infix::*;
    matches!(operator, Add | Subtract | Multiply | And | Or | Join | Cons)
}
