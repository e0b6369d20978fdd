//! Closing constructs and brackets, and what to say when they are closed wrongly.

use super::state::{Open, State};
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Infix, Prefix};
use crate::syntax::token::Token;
use crate::syntax::{excerpt, layout};

pub enum Closing {
    /// The next word closes it.
    Written,
    /// Its closer is missing. That has been reported, and parsing goes on as if the closer were there.
    Supposed,
    Failed,
}

impl State<'_> {
    /// Closes the innermost construct or bracket, opened at `start`, whose inside ended before `at`.
    pub fn close(&mut self, start: usize, at: usize) -> Closing {
        if self.stuck {
            return Closing::Failed;
        }
        if let Some((bracket, spelling)) = self.token(start).closing_bracket() {
            return if self.token(at) == bracket {
                Closing::Written
            } else {
                self.unclosed_bracket(start, at, spelling)
            };
        }
        // One more full stop makes `Let y = Show n.` parse, but gives `y` no value that anyone wants.
        if self.is_trial && (self.is_call_for_value(start) || self.token(at - 1) == Token::Equals) {
            self.report(at, self.gives_no_value(start));
        }
        match self.token(at) {
            Token::Stop => {
                self.current.last_stop = Some((at, start));
                Closing::Written
            }
            Token::Closer if self.closes(at, start) => Closing::Written,
            _ => self.unclosed_construct(start, at),
        }
    }

    pub fn is_spare_semicolon(&self, at: usize) -> bool {
        self.token(at) == Token::Semicolon && matches!(self.token(at + 1), Token::Stop | Token::Closer)
    }

    /// Whether the `;` at `at` was meant to end a statement, as in other languages.
    pub fn is_semicolon_for_stop(&self, at: usize) -> bool {
        // A procedure's head would have `=` after its full stop.
        let is_call = || {
            let end = self.next_break(at + 2);
            matches!(self.innermost(), Some(Token::Let | Token::Var))
                && [at + 1, end].map(|it| self.token(it)) == [Token::CapitalName, Token::Stop]
                && self.token(end + 1) != Token::Equals
        };
        self.token(at + 1).starts_statement() && (self.is_dedented(at + 1) || is_call())
    }

    /// Whether layout says that the full stop at `at` was not meant to close the innermost construct.
    pub fn is_early_stop(&self, at: usize) -> bool {
        let Some(open) = self.open.last() else { return false };
        if self.token(at) != Token::Stop || !self.current.follows_layout {
            return false;
        }
        let (opener, stop, next) = (self.lexeme(open.at), self.lexeme(at), self.lexeme(at + 1));
        if let Some((bracket, _)) = opener.token.closing_bracket() {
            return next.token == bracket;
        }
        self.intended_closers.get(&open.at).is_some_and(|&closer| closer > at)
            || stop.indent > opener.indent && next.starts_line && next.indent == stop.indent
            || opener.token == Token::If && next.token == Token::Else && self.open.len() > 1 && {
                let outer = self.token(self.open[self.open.len() - 2].at);
                !matches!(outer, Token::If | Token::Try | Token::Choose | Token::Define | Token::Let)
            }
    }

    /// Reports the stop at `at`, which follows `value` if the body so far ends in an expression.
    pub fn report_early_stop(&mut self, at: usize, value: Option<&Expr>, is_after_bar: bool) {
        let Some(open) = self.open.last().copied() else { return };
        let word = self.text(open.at);
        let next = self.token(at + 1);
        let takes_no_value =
            is_after_bar || matches!(self.token(open.at), Token::Execute | Token::For | Token::While);
        let more_follows = takes_no_value
            || !next.is_closing_bracket()
                && !matches!(
                    next,
                    Token::Closer | Token::Else | Token::Then | Token::Case | Token::When | Token::Bar
                );
        let problem = match value {
            Some(value) if is_condition(value) && more_follows => {
                let condition = excerpt(self.text_of(value.span), "condition");
                Problem::error("a condition is not a statement")
                    .label(value.span, "this only gives true or false")
                    .help(format!("To go on only if it is true, write `{{{condition}}}`, with no full stop."))
                    .fix("Put it in braces", value.span.at_start(), "{")
                    .fix("Put it in braces", self.span(at), "}")
            }
            Some(value) if more_follows => value_as_statement(value.span),
            _ if self.token(open.at).closing_bracket().is_some() => {
                Problem::error("this full stop has nothing to close")
                    .label(self.span(at), "every statement before it is closed already")
                    .help("Remove it.")
                    .fix("Remove the full stop", self.span(at), "")
            }
            _ => {
                let mut problem = Problem::error(format!("this full stop closes the `{word}` too early"))
                    .label(self.span(at), "a full stop closes whatever is still open")
                    .label(self.span(open.at), format!("here, that is this `{word}`"));
                if let Some(&closer) = self.intended_closers.get(&open.at) {
                    problem = problem.label(self.span(closer), "so nothing is left for this to close");
                }
                problem.fix("Remove the full stop", self.span(at), "").help(match self.token(at - 1) {
                    Token::CloseCurly | Token::Fail => "Remove the full stop: a test needs none.",
                    Token::Closer => "Remove the full stop: the `%` word before it is a closer already.",
                    Token::Stop => "Remove one of the two full stops.",
                    _ if value.is_some_and(is_condition) => {
                        "Remove the full stop: an expression needs none. A test is written in braces: `{x > \
                         1}`."
                    }
                    _ => "Remove the full stop: an expression needs none.",
                })
            }
        };
        self.report(at, problem);
    }

    fn closes(&self, closer: usize, opener: usize) -> bool {
        self.token(closer) == Token::Closer && self.text(closer)[1..] == *self.text(opener)
    }

    fn unclosed_bracket(&mut self, start: usize, at: usize, spelling: &str) -> Closing {
        if self.excuses(at) {
            return Closing::Failed;
        }
        let opening = self.text(start);
        let problem = self.misplaced(at).unwrap_or_else(|| {
            if layout::is_closed(self.lexemes, start) {
                let comma = if matches!(opening, "(" | "[") { ", a comma" } else { "" };
                let what = match self.token(at - 1) {
                    _ if at == start + 1 => format!("a value or `{spelling}`"),
                    Token::Binder | Token::Wildcard => format!("`::`{comma} or `{spelling}`"),
                    Token::Stop | Token::Closer | Token::CloseCurly => {
                        format!("a statement, a value or `{spelling}`")
                    }
                    _ => format!("an operator{comma} or `{spelling}`"),
                };
                return self.expected_here(at, &what).label(self.span(start), "inside this");
            }
            let place = if self.lexeme(at).starts_line { self.span_between(at, at) } else { self.span(at) };
            Problem::error(format!("this `{opening}` is not closed"))
                .label(place, format!("I expected `{spelling}` by here"))
                .label(self.span(start), "opened here")
        });
        self.give_up(at, problem);
        Closing::Failed
    }

    fn unclosed_construct(&mut self, start: usize, at: usize) -> Closing {
        self.current.doubts_structure = true;
        let word = self.text(start);
        let lexeme = self.lexeme(at);
        let expected_outside = self.is_expected_outside(at);
        let is_doubtful = self.current.skipped && !self.is_dedented(at);
        if self.excuses(at) || is_doubtful && matches!(lexeme.token, Token::Closer | Token::End) {
            self.give_up_quietly(at);
            return Closing::Failed;
        }
        if let Some(problem) = if expected_outside { self.lookalike(at) } else { self.misplaced(at) } {
            self.give_up(at, problem);
            return Closing::Failed;
        }
        match lexeme.token {
            Token::Semicolon if !expected_outside || self.lexeme(at + 1).token.starts_statement() => {
                let problem = Problem::error("a statement ends with a full stop, not a semicolon")
                    .label(lexeme.span, format!("this does not close the `{word}`"))
                    .help("Write `.` in place of `;`.")
                    .fix("Write `.`", lexeme.span, ".");
                self.report(at, problem);
                Closing::Written
            }
            Token::Closer if !expected_outside => {
                let problem = Problem::error(format!(
                    "`{}` cannot close the `{word}` that is open here",
                    self.text(at)
                ))
                .label(lexeme.span, "nothing of this name is open")
                .label(self.span(start), "this is the construct to close")
                .help(format!("Write `%{word}`."))
                .fix(format!("Write `%{word}`"), lexeme.span, format!("%{word}"));
                self.report(at, problem);
                Closing::Written
            }
            _ if self.is_capitalised_value(start, at, expected_outside) => {
                self.give_up(at, self.capital_as_value(start));
                Closing::Failed
            }
            Token::CloseRound if self.is_call_for_value(start) => {
                self.give_up(at, self.gives_no_value(start));
                Closing::Failed
            }
            _ if let Some((_, call)) = self.current.last_stop.filter(|&(stop, _)| stop + 1 == at)
                && let Some(problem) = self.call_as_value(start, call) =>
            {
                self.give_up(at, problem);
                Closing::Failed
            }
            next if next.starts_statement()
                && !expected_outside
                && self.intended_closers.get(&start).is_some_and(|&it| it > at) =>
            {
                let problem = Problem::error("a statement cannot follow a body's value")
                    .label(lexeme.span, "the expression before this ends the body")
                    .help(
                        "Move the statement up, or write `|` after the expression: what follows `|` runs \
                         first.",
                    );
                self.give_up(at, problem);
                Closing::Failed
            }
            next if expected_outside
                || self.is_dedented(at)
                || next.starts_statement()
                || next.opens_declaration()
                || next == Token::End =>
            {
                let problem = self.missing_closer(start, at);
                self.report(at, problem);
                Closing::Supposed
            }
            _ => {
                let problem = self.expected_here(at, &format!("a full stop or `%{word}`"));
                self.give_up(at, problem.label(self.span(start), "to close this"));
                Closing::Failed
            }
        }
    }

    /// Whether the call at `start`, which has no argument and no closer before `at`, stands where a value would.
    fn is_capitalised_value(&self, start: usize, at: usize, may_end: bool) -> bool {
        let next = self.token(at);
        let may_end = may_end
            || self.is_dedented(at)
            || next.starts_statement()
            || next.opens_declaration()
            || next == Token::End;
        let is_result =
            start > 1 && self.token(start - 1) == Token::Equals && self.token(start - 2) != Token::Stop;
        self.token(start) == Token::CapitalName && at == start + 1 && (is_result || !may_end)
    }

    /// Whether the word at `at` belongs to something around the innermost construct.
    pub fn is_expected_outside(&self, at: usize) -> bool {
        use Token::*;
        let token = self.token(at);
        let takes = |opener: usize| match (token, self.token(opener)) {
            (Closer, _) => self.closes(at, opener),
            (Then, If | Try | Stream) | (Else, If | Try) | (Do, For | While) => true,
            (Else | Case | When, Choose | Define | Let) | (Semicolon, Define | Let) => true,
            (Comma, OpenRound) | (Bar, _) => true,
            (_, opener) => opener.closing_bracket().is_some_and(|(bracket, _)| bracket == token),
        };
        self.open.iter().rev().skip(1).any(|open| takes(open.at))
            || token == Implementation
            || token == Closer && self.text(at) == "%Package"
    }

    fn missing_closer(&self, start: usize, at: usize) -> Problem {
        let word = self.text(start);
        let end = self.span_between(at, at);
        if let Some(inner) = self.else_if_inside(start, at) {
            let is_else_if = |it: &&Open| self.is_else_if(it.at);
            let missing = 1 + self.open.iter().rev().take_while(is_else_if).count();
            let advice =
                if missing == 1 { "Add another `%If`".into() } else { format!("Add `%If` {missing} times") };
            return Problem::error("`else If` opens a second `If`, and each needs its own `%If`")
                .label(self.span(at - 1), "this closes only the inner `If`")
                .label(self.span(start), "the outer one is still open")
                .label(self.span(inner), "the inner one")
                .help(format!(
                    "{advice}. For many branches, use `Choose case a => ... case b => ... %Choose`."
                ))
                .fix(advice, end, " %If".repeat(missing));
        }
        // The latest full stop is worth pointing at only if it may have closed the wrong construct. A stop that
        // closes a statement on a line of its own is surely right.
        if let Some((stop, closed)) = self.current.last_stop.filter(|&(stop, _)| stop + 1 == at)
            && (!self.lexeme(closed).starts_line || self.token(closed).opens_block())
        {
            let inner = self.text(closed);
            return Problem::error(format!(
                "this full stop closes the `{inner}`, so the `{word}` is still open"
            ))
            .label(self.span(stop), format!("this closes the `{inner}`"))
            .label(self.span(start), "this needs a closer of its own")
            .help(format!("Write `%{word}` after the full stop."))
            .fix(format!("Add `%{word}`"), end, format!(" %{word}"));
        }
        let token = self.token(start);
        if token.opens_block()
            || matches!(token, Token::Execute | Token::For | Token::While)
            || matches!(self.token(at - 1), Token::Closer | Token::Stop)
        {
            Problem::error(format!("this `{word}` is never closed"))
                .label(end, format!("I expected `%{word}` after this"))
                .label(self.span(start), "opened here")
                .help(format!("Write `%{word}` where it ends."))
                .fix(format!("Add `%{word}`"), end, format!(" %{word}"))
        } else {
            Problem::error(format!("a full stop is missing at the end of this `{word}`"))
                .label(end, "I expected `.` here")
                .label(self.span(start), "opened here")
                .help(format!("Write `.` or `%{word}` to close it."))
                .fix("Add a full stop", end, ".")
        }
    }

    /// Finds an `If` that follows the `else` of the `If` at `start`. In `If a then x else If b then y %If`, the
    /// one `%If` closes the inner `If`, and leaves the outer one open.
    fn else_if_inside(&self, start: usize, at: usize) -> Option<usize> {
        if self.token(start) != Token::If || !self.closes(at - 1, start) {
            return None;
        }
        (start + 1..at).find(|&inner| self.is_else_if(inner))
    }

    fn is_else_if(&self, at: usize) -> bool {
        at > 0
            && (self.token(at - 1), self.token(at)) == (Token::Else, Token::If)
            && !self.lexeme(at).starts_line
    }
}

pub fn value_as_statement(value: Span) -> Problem {
    Problem::error("an expression cannot stand among statements")
        .label(value, "only a body's last item may be an expression")
        .help(
            "If it is a condition, test it in braces: `{...}`. Else name its value with `Let x = ... .`, or drop it with `Ignore ... .` To be a statement, a call \
             must be of a procedure, whose name has a capital.",
        )
}

fn is_condition(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Chain(_, links) => matches!(links[0].operator, Infix::Compare(_) | Infix::And | Infix::Or),
        ExprKind::Prefix(prefix, ..) => *prefix == Prefix::Not,
        ExprKind::Apply(function, _) => {
            matches!(&function.kind, ExprKind::Name(name) if name.text.ends_with('?'))
        }
        _ => false,
    }
}
