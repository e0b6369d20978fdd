//! The grammar, as chumsky parsers.
//!
//! Each rule is chosen by its first word or two and then committed to. A parser that tried one reading and then
//! another would read nested code twice at every level, which takes exponential time.
//!
//! A rule that cannot go on words its own message and keeps it in the [`State`], so chumsky's errors are empty.
//! It then gets the parser [stuck](State::give_up), which makes every rule fail up to the nearest statement
//! that begins a line. Parsing resumes after that statement.
//!
//! A full stop closes whatever construct is open, so a missing or extra one shows up far from its cause. A
//! declaration in which that may have happened is parsed a second time, and this time its indentation is
//! trusted to say where each construct ends. Indentation has no effect on a program that parses.

mod body;
mod closers;
mod declaration;
mod definition;
pub mod entry;
mod expression;
mod heads;
mod joiners;
mod literal;
mod lookalikes;
mod misplaced;
mod nearby;
mod operators;
mod package;
mod parts;
mod pattern;
mod rules;
mod state;
mod types;
mod unexpected;

use chumsky::Parser;
use chumsky::inspector::SimpleState;

use super::ast::Package;
use super::lexer::Lexeme;
use super::token::Token;
use crate::Problem;
pub use heads::with_other_case;
use state::State;

pub fn parse(code: &str, lexemes: &[Lexeme], problems: &mut Vec<Problem>) -> Package {
    let package = package::package();
    let run = |state| {
        let mut state = SimpleState(state);
        let package = package.parse_with_state(lexemes, &mut state).into_output();
        (package, state.0.into_problems())
    };
    // If there is an invalid word, the lexer has reported it, and the strict attempt is bound to fail.
    let is_reported = lexemes.iter().any(|lexeme| lexeme.token == Token::Invalid);
    if !is_reported
        && let (Some(package), found) = run(State::strict(code, lexemes))
        && found.is_empty()
    {
        return package;
    }
    let (mut package, mut found) = run(State::recovering(code, lexemes).excusing_heads());
    // The uses of a name were skipped because its definition looked wrong, but no error came of that
    // definition. Parse again without excusing any name, so that no code is skipped without a message.
    if !is_reported && found.is_empty() {
        (package, found) = run(State::recovering(code, lexemes));
    }
    problems.extend(found);
    package.unwrap_or_default()
}

pub fn first_mistakes(lexed: &[(&str, Vec<Lexeme>)], are_entries: bool) -> Vec<Option<usize>> {
    let mut readings = vec![package::package().ignored().boxed()];
    readings.extend(are_entries.then(|| entry::body().ignored().boxed()));
    let first_mistake = |(code, lexemes)| {
        let stops = readings.iter().map(|reading| {
            let mut state = SimpleState(State::strict(code, lexemes));
            state.is_trial = true;
            let is_read = reading.parse_with_state(lexemes, &mut state).has_output();
            state.first_mistake().or((!is_read).then_some(0))
        });
        stops.max_by_key(|stop| stop.unwrap_or(usize::MAX)).flatten()
    };
    lexed.iter().map(|(code, lexemes)| (*code, &lexemes[..])).map(first_mistake).collect()
}
