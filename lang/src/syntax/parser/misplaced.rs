//! Messages for well-known mistakes, such as an `Import` inside a body. They are consulted only once the
//! grammar has found no place for a word.

use super::state::State;
use crate::Problem;
use crate::syntax::token::Token;
use crate::syntax::{CAPITAL_AS_VALUE, excerpt};

impl State<'_> {
    pub fn misplaced(&self, at: usize) -> Option<Problem> {
        use Token::*;
        if let Some(problem) = self.lookalike(at) {
            return Some(problem);
        }
        let (lexeme, text) = (self.lexeme(at), excerpt(self.text(at), "..."));
        let before = self.token(at.saturating_sub(1));
        let error = |message: &str, label: &str, help: &str| self.error_at(at, message, label, help);
        let outermost_closer = self.open.first().and_then(|it| self.intended_closers.get(&it.at));
        let is_inside = outermost_closer.is_some_and(|&closer| closer > at);
        Some(match lexeme.token {
            Import | Expect | Abbrev | Species if is_inside => error(
                &format!("`{text}` cannot stand inside a body"),
                "this belongs at the top level",
                "Move it out, before the definition or `Execute` that it is in.",
            ),
            Example if self.open.len() > 1 || self.innermost() == Some(Execute) && is_inside => error(
                "an `Example` cannot stand inside a body",
                "examples are run on their own",
                "Move it to the top level, or to the start of a top-level definition.",
            ),
            CapitalName
                if !lexeme.starts_line && (before.is_infix() || matches!(before, Bang | Dollar | Not))
                    || before == Case && self.innermost() == Some(Choose) =>
            {
                self.capital_as_value(at)
            }
            ColonColon | PlusPlus if matches!(before, Binder | Wildcard) => error(
                &format!("a parameter with `{text}` in it needs parentheses"),
                "without them, the parameter ends before this",
                &format!("Write `f(?first {text} ?rest)`."),
            ),
            Binder | Wildcard if self.token(at + 1) == FatArrow => error(
                "a lambda needs parentheses around it",
                "the lambda starts here",
                &format!("Write `({text} => ...)`."),
            ),
            Binder | Wildcard if !lexeme.starts_line => self.binder_outside_pattern(at),
            Closer if !text[1..].starts_with(char::is_uppercase) => error(
                &format!("`{text}` closes nothing"),
                "a closer is `%` and a capitalised word",
                "Write the word as the construct opens, such as `%If`. For a remainder, write `_mod_`.",
            ),
            FatArrow if self.innermost() != Some(Choose) => error(
                "`=>` is out of place here",
                "this belongs in a lambda or a `Choose`",
                "A lambda needs parentheses: `(?x => x + 1)`. A definition has `=`, and \"at least\" is `>=`.",
            ),
            token if token.opens_block() && !lexeme.starts_line && ends_operand(before) => error(
                &format!("`{text}` cannot be a function's argument as it stands"),
                "this block follows an expression",
                &format!(
                    "Put it in parentheses: `f({text} ... %{text})`. If it starts a new statement, end \
                     the one before with a full stop."
                ),
            ),
            _ => return None,
        })
    }

    pub fn capital_as_value(&self, at: usize) -> Problem {
        let name = excerpt(self.text(at), "...");
        let [message, label, help] = CAPITAL_AS_VALUE.map(|text| text.replace("~Name", name));
        self.error_at(at, &message, &label, &help)
    }

    fn error_at(&self, at: usize, message: &str, label: &str, help: &str) -> Problem {
        Problem::error(message).label(self.span(at), label).help(help)
    }

    fn binder_outside_pattern(&self, at: usize) -> Problem {
        let (text, span) = (self.text(at), self.span(at));
        let problem = Problem::error(format!("`{}` can only stand in a pattern", excerpt(text, "?x")))
            .label(span, "no pattern can stand here");
        let is_inside = |opener| self.open.iter().any(|open| self.token(open.at) == opener);
        let rest_of_line = || self.lexemes[at + 1..].iter().take(100).take_while(|it| !it.starts_line);
        if self.token(at - 1) == Token::Binder {
            problem
                .help("A procedure's parameters have commas between them: `Define Move ?x, ?y. = ...`")
                .fix("Add a comma", self.span_between(at, at), ",")
        } else if is_inside(Token::Extract) {
            problem.help("To read into a name, write `$(?name)`.").fix(
                "Write `$(...)`",
                span,
                format!("$({text})"),
            )
        } else if rest_of_line().any(|it| it.token == Token::Equals) {
            problem.help(
                "If this line is another case, start it with `case`. If it is a new definition, with `Define` \
                 or `Let`.",
            )
        } else if text == "?" {
            problem.help("Write the value that is meant. A function with no name is `(?x => ...)`.")
        } else {
            problem
                .help("`?` is for the place where a name gets its value. To use the name, leave the `?` out.")
                .fix("Leave out the `?`", span, &text[1..])
        }
    }
}

fn ends_operand(token: Token) -> bool {
    use Token::*;
    matches!(token, Name | Integer | Real | Char | Text | True | False | CloseRound | CloseSquare)
}
