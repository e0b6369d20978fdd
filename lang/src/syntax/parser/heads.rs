//! The head of a function or a procedure.
//!
//! The two differ in three ways: `Move ?x, ?y. =` has a capital, commas and a full stop, and `move(?x, ?y) =` has none.
//! A head that mixes them is read all the same, and the rest of the program shows which was meant.

use chumsky::prelude::*;

use super::definition::defined_name;
use super::pattern::{self, pattern};
use super::rules::{Rule, name, need, peek, separated, spanned, token};
use super::state::State;
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Item, Name, Pattern};
use crate::syntax::excerpt;
use crate::syntax::token::Token;

pub struct Head {
    pub name: Name,
    pub parameters: Vec<Pattern>,
    /// From the name to the last pattern.
    pub span: Span,
    /// The positions of the name, and of the word after the last pattern.
    start: usize,
    end: usize,
    has_commas: bool,
}

pub fn head<'code>() -> Rule<'code, Head> {
    let stop = peek(|state, at| ends_like_procedure(state, at).then_some(()));
    let atoms = pattern::atom(pattern()).repeated().at_least(1).collect::<Vec<_>>();
    let later = token(Token::Comma).ignore_then(need(pattern(), "a pattern")).repeated().count();
    let function = defined_name()
        .then(need(atoms.or(stop.clone().map(|()| Vec::new())), "`=` or a parameter, such as `?x`"))
        .then(later.map(|count| count > 0));
    let procedure = name(Token::CapitalName)
        .then(spanned(separated(pattern(), Token::Comma, "a pattern").or_not()))
        .map(|(name, (patterns, span))| {
            ((name, vec![pattern::tuple(patterns.unwrap_or_default(), span)]), false)
        });
    let before_equals = peek(|state, at| (state.token(at) == Token::Equals).then_some(()));
    let closer = token(Token::Stop).ignored().or(before_equals);
    let located = |rule: Rule<'code, ((Name, Vec<Pattern>), bool)>| {
        rule.map_with(|((name, parameters), has_commas), extra| {
            let SimpleSpan { start, end, .. } = extra.span();
            Head { name, parameters, span: extra.state().span_between(start, end), start, end, has_commas }
        })
    };
    let function = located(function.boxed()).then_ignore(stop.then(any()).or_not());
    function.or(located(procedure.boxed()).then_ignore(need(closer, "a full stop and `=`"))).boxed()
}

fn ends_like_procedure(state: &State, at: usize) -> bool {
    state.token(at) == Token::Stop && state.token(at + 1) == Token::Equals
}

impl Head {
    /// Reports a head that is partly a function's and partly a procedure's, and says whether this is one.
    pub fn report_mixture(&self, state: &mut State, body: &Expr) -> bool {
        let has_capital = state.token(self.start) == Token::CapitalName;
        let has_stop = state.token(self.end) == Token::Stop;
        if has_capital == has_stop && !self.has_commas {
            return false;
        }
        let (word, at) = (&*self.name.text, self.end);
        let is_procedure = stated_as_procedure(state, self.start)
            .or_else(|| gives_value(body).map(|gives| !gives))
            .unwrap_or_else(|| state.uses_of(self.start).any(|at| is_statement(state, at)));
        let problem = match (has_capital, is_procedure) {
            (true, true) => {
                let head = excerpt(state.text_of(self.span), word);
                let later = state
                    .uses_of(self.start)
                    .filter(|&it| it > at && matches!(state.token(it - 1), Token::Case | Token::Else));
                let ends =
                    later.map(|it| state.next_break(it + 1)).filter(|&it| state.token(it) == Token::Equals);
                let problem = Problem::error(format!("the head of the procedure `{word}` needs a full stop"))
                    .label(state.span(at), "I expected `.` before this")
                    .help(format!("A procedure's head looks like its call. Write `{head}. = ...`"));
                ends.chain([at])
                    .fold(problem, |it, at| it.fix("Add a full stop", state.span_between(at, at), "."))
            }
            (true, false) => {
                Problem::error(format!("`{word}` gives a value, so its name must not start with a capital"))
                    .label(self.name.span, "a capital makes it a procedure, which gives no value")
                    .help(format!("Call it `{}`, here and where it is used.", with_other_case(word)))
            }
            (false, true) if has_stop => {
                let name = with_other_case(word);
                let problem = Problem::error("a procedure's name starts with a capital")
                    .label(self.name.span, "this is a function's name")
                    .help(format!("Call it `{name}`, here and in each call."));
                let uses = state.uses_of(self.start).chain([self.start]);
                uses.fold(problem, |it, at| it.fix(format!("Call it `{name}`"), state.span(at), &name))
            }
            (false, _) => self.function_like_procedure(state, has_stop),
        };
        // What is said of a name holds for all of its cases, but each function's head has an edit of its own.
        if !(has_capital || is_procedure && has_stop) {
            state.report_habit(at, problem);
        } else if !state.is_habit(&problem) {
            state.report(at, problem);
        }
        true
    }

    fn function_like_procedure(&self, state: &State, has_stop: bool) -> Problem {
        let (word, end) = (&self.name.text, state.span_between(self.end, self.end));
        if !self.has_commas {
            return Problem::error("a function's head has no full stop")
                .label(state.span(self.end), "only a procedure's head ends with one")
                .help("Remove the full stop before the `=`.")
                .fix("Remove the full stop", state.span(self.end), "");
        }
        let parameters = state.span_between(self.start + 1, self.end);
        let (title, written) =
            ("Put the parameters in parentheses", excerpt(state.text_of(parameters), "?a, ?b"));
        Problem::error("a function's parameters have commas only inside parentheses")
            .label(parameters, "this is how a procedure's are written")
            .help(format!("Write `{word}({written}) = ...`, and call it with parentheses too."))
            .fix(title, parameters.at_start(), "(")
            .fix(title, if has_stop { state.span(self.end) } else { end }, ")")
    }
}

/// `word` with a capital first if it has none, and with none if it has.
pub fn with_other_case(word: &str) -> String {
    let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
    let first =
        if first.starts_with(char::is_uppercase) { first.to_lowercase() } else { first.to_uppercase() };
    first + rest
}

/// Whether the type that an `Expect` gives the name at `name` ends in `()`. None if there is no `Expect`.
fn stated_as_procedure(state: &State, name: usize) -> Option<bool> {
    use Token::*;
    let stated = state.uses_of(name).find(|&at| state.token(at + 1) == Colon)?;
    let end = (stated + 2..).find(|&at| matches!(state.token(at), Stop | Semicolon | Closer | Text | End))?;
    Some([state.token(end - 2), state.token(end - 1)] == [OpenRound, CloseRound])
}

/// Whether the name at `at` starts a statement that has a full stop of its own.
fn is_statement(state: &State, at: usize) -> bool {
    use Token::*;
    if at == 0 || !matches!(state.token(at - 1), Stop | Closer | CloseCurly | Execute | Do | Then | Else) {
        return false;
    }
    let end = state.next_break(at + 1);
    let next = state.lexeme(end + 1);
    state.token(end) == Stop && (next.token == Closer || next.indent > 0 || !next.starts_line)
}

/// None if the body ends in a call of a function, which may give `()`.
fn gives_value(body: &Expr) -> Option<bool> {
    use ExprKind::*;
    // Code that could not be read is most likely statements of another language.
    if body.items().iter().any(|item| matches!(item, Item::Broken(_))) {
        return Some(false);
    }
    match &body.result().kind {
        If(it) => {
            it.otherwise.as_ref().map_or(Some(false), |other| gives_value(&it.then).or(gives_value(other)))
        }
        Choose(choose) => choose.cases.iter().find_map(|(_, body)| gives_value(body)),
        ChooseMatching(_, cases) => cases.clauses.iter().find_map(|clause| gives_value(&clause.body)),
        Tuple(members) => Some(!members.is_empty()),
        Call(..) | Assign(..) | Test(_) | For(_) | While(_) | Body(_) | Try(_) | Stream(_) | Unique(_) => {
            Some(false)
        }
        Apply(..) | Fail | Broken => None,
        _ => Some(true),
    }
}
