//! The small words that join the parts of a construct, such as `=`, `then` and `do`.
//!
//! Like constructs have different ones, so one is easily written for another. The grammar leaves no doubt which is
//! meant, so the slip is reported and parsing goes on.

use chumsky::prelude::*;

use super::rules::{Rule, need, word};
use super::state::State;
use crate::Problem;
use crate::syntax::token::Token;

#[derive(Clone, Copy)]
pub struct Joiner {
    token: Token,
    /// In backticks.
    quoted: &'static str,
    /// The words that are written for it with the same meaning.
    stand_ins: &'static [Token],
}

const fn joiner(token: Token, quoted: &'static str, stand_ins: &'static [Token]) -> Joiner {
    Joiner { token, quoted, stand_ins }
}

pub const EQUALS: Joiner =
    joiner(Token::Equals, "`=`", &[Token::Becomes, Token::EqualsEquals, Token::FatArrow]);
pub const BECOMES: Joiner = joiner(Token::Becomes, "`:=`", &[Token::Equals]);
pub const ARROW: Joiner = joiner(Token::FatArrow, "`=>`", &[Token::Then, Token::Do, Token::Equals]);
pub const THEN: Joiner = joiner(Token::Then, "`then`", &[Token::Do, Token::FatArrow]);
pub const DO: Joiner = joiner(Token::Do, "`do`", &[Token::Then, Token::FatArrow]);
pub const FROM: Joiner = joiner(Token::From, "`from`", &[Token::Equals, Token::Becomes]);
pub const COLON: Joiner = joiner(Token::Colon, "`:`", &[Token::Equals, Token::Becomes]);
pub const TYPE_EQUALS: Joiner = joiner(Token::Equals, "`=`", &[Token::Colon, Token::Becomes]);

impl Joiner {
    /// The word, which must stand here, or a stand-in that is reported.
    pub fn rule<'code>(self) -> Rule<'code, ()> {
        let either = word(move |state, at| {
            if self.stand_ins.contains(&state.token(at)) {
                state.report_habit(at, self.mistaken(state, at));
            } else if state.token(at) != self.token {
                return None;
            }
            Some(())
        });
        need(either, self.quoted).boxed()
    }

    fn mistaken(self, state: &State, at: usize) -> Problem {
        let (wanted, found, span) = (self.quoted, state.text(at), state.span(at));
        let opener = state.open.last().map_or(0, |open| open.at);
        let expected = format!("I expected {wanted} here");
        let problem = match (state.token(opener), self.token) {
            (Token::Let | Token::Define, _) if opener + 2 == at && is_used_as_box(state, at - 1) => {
                return Problem::error(format!("a box is made with `Var`, not `{}`", state.text(opener)))
                    .label(state.span(opener), "what this defines cannot change")
                    .help(format!("Write `Var {} := ... .`", state.text(at - 1)))
                    .fix("Write `Var`", state.span(opener), "Var")
                    .fix("Write `Var`", span, ":=");
            }
            (Token::Let | Token::Define, _) => Problem::error(format!("a definition has `=`, not `{found}`"))
                .label(span, expected)
                .help("Write `=`. For something that can change, make a box: `Var x := 0.`"),
            (_, Token::Becomes) => Problem::error("a box gets its content with `:=`, not `=`")
                .label(span, "this is for `Let` and `Define`")
                .help("Write `:=`."),
            _ => Problem::error(format!("`{}` has {wanted} here, not `{found}`", state.text(opener)))
                .label(span, expected)
                .help(format!("Write {wanted}.")),
        };
        problem.fix(format!("Write {wanted}"), span, state.spaced(at, wanted.trim_matches('`')))
    }
}

/// Whether the name at `name` comes again after `Assign` or `!`.
fn is_used_as_box(state: &State, name: usize) -> bool {
    state.uses_of(name).any(|at| at > name && matches!(state.token(at - 1), Token::Assign | Token::Bang))
}
