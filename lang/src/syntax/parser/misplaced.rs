//! Words that are a well-known mistake wherever the grammar has no place for them.

use super::state::State;
use crate::Problem;
use crate::syntax::token::Token;
use crate::syntax::{excerpt, foreign};

impl State<'_> {
    pub fn misplaced(&self, at: usize) -> Option<Problem> {
        self.habit_of_another_language(at).or_else(|| self.out_of_its_place(at))
    }

    fn habit_of_another_language(&self, at: usize) -> Option<Problem> {
        use Token::*;
        let (lexeme, text) = (self.lexeme(at), self.text(at));
        let (before, after) = (self.token(at.saturating_sub(1)), self.token(at + 1));
        let error = |message: &str, label: &str, help: &str| self.error_at(at, message, label, help);
        Some(match lexeme.token {
            CapitalName if self.open.is_empty() => foreign::unavailable_declaration(text, lexeme.span)?,
            CapitalName => foreign::unavailable(text, lexeme.span)?,
            Colon if before == OpenRound => {
                let mut problem = foreign::unavailable("Lazy", self.span_between(at - 1, at + 1))?;
                problem.message = problem.message.replace("`Lazy`", "the lazy expression `(: ... :)`");
                problem
            }
            Colon | Bar if before == Binder && matches!(after, Binder | Wildcard) => error(
                &format!("`{text}` does not take a list apart"),
                "this is another language's way",
                "Write `(?first :: ?rest)`, in round brackets.",
            ),
            Colon if self.innermost() == Some(OpenRound) => error(
                "a type cannot be written beside a name",
                "types are inferred",
                "State it beforehand: `Assume n: Integer.` or `Expect f: Integer -> Integer.`",
            ),
            Plus | Minus | Star if before == Binder => error(
                "a pattern cannot calculate",
                "a pattern only takes a value apart",
                "Bind the whole value, as in `?n`, and calculate in the body.",
            ),
            Hash | MinusMinus | Slash | ForeignOperator
                if (lexeme.starts_line || before == Stop) && matches!(text, "#" | "--" | "/" | "%") =>
            {
                error(
                    "a comment starts with `%%`",
                    "this does not start one",
                    "Write `%%`. The comment goes on to the end of the line.",
                )
            }
            Slash if before == Slash || after == Slash => error(
                "`//` has no meaning here",
                "not a comment or an operator",
                "A comment starts with `%%`. For division of Integers, write `_div_`.",
            ),
            Equals if matches!(before, Plus | Minus | Star) && self.touches_previous(at) => {
                let operator = self.text(at - 1);
                Problem::error(format!("there is no `{operator}=`"))
                    .label(self.span_between(at - 1, at + 1), "this is another language's way")
                    .help(format!(
                        "Keep the value in a box, `Var x := 0.`, and write `Assign x := !x {operator} 1.`"
                    ))
            }
            Stop if after == Integer && self.touches_previous(at + 1) => self.leading_point(at),
            Integer if before == Stop && self.touches_previous(at) => self.leading_point(at - 1),
            Plus | Minus | Star | Slash if before == Stop && self.follows_integer(at - 1) => self.error_at(
                at - 1,
                "a Real needs a digit after its point",
                "this is read as a full stop",
                &format!("Write `{}.0`.", excerpt(self.text(at - 2), "2")),
            ),
            Then if before != Stop && self.line_has(&["elif", "elsif", "elseif"], at) => error(
                "an `If` has only one `then`",
                "this is a second",
                "For many branches, write `Choose case a => ... case b => ... else => ... %Choose`.",
            ),
            Then if before != Stop && self.line_has(&["if"], at) => error(
                "`If` is written with a capital",
                "this `then` has no `If`",
                "Write `If condition then ... else ... %If`.",
            ),
            _ => return None,
        })
    }

    fn out_of_its_place(&self, at: usize) -> Option<Problem> {
        use Token::*;
        let (lexeme, text) = (self.lexeme(at), excerpt(self.text(at), "..."));
        let before = self.token(at.saturating_sub(1));
        let error = |message: &str, label: &str, help: &str| self.error_at(at, message, label, help);
        let outermost_closer = self.open.first().and_then(|it| self.intended_closers.get(&it.at));
        Some(match lexeme.token {
            Import | Expect | Abbrev | Species if outermost_closer.is_some_and(|&closer| closer > at) => {
                error(
                    &format!("`{text}` cannot stand inside a body"),
                    "this belongs at the top level",
                    "Move it out, before the definition or `Execute` that it is in.",
                )
            }
            Example if self.open.len() > 1 => error(
                "an `Example` cannot stand inside a body",
                "examples are run on their own",
                "Move it to the top level, or to the start of a top-level definition.",
            ),
            CapitalName if before == Case && self.innermost() == Some(Choose) => error(
                &format!("`{text}` starts with a capital, so it cannot be a variant or a value"),
                "only procedures and types have capitals",
                "Start it in lower case, here and where it is defined.",
            ),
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
            Binder | Wildcard if !lexeme.starts_line => error(
                &format!("`{text}` can only stand in a pattern"),
                "no pattern can stand here",
                self.advice_for_binder(at),
            ),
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

    fn error_at(&self, at: usize, message: &str, label: &str, help: &str) -> Problem {
        Problem::error(message).label(self.span(at), label).help(help)
    }

    fn leading_point(&self, stop: usize) -> Problem {
        let help = format!("Write `0.{}`.", excerpt(self.text(stop + 1), "5"));
        self.error_at(stop, "a number cannot start with a point", "this is read as a full stop", &help)
    }

    fn follows_integer(&self, at: usize) -> bool {
        self.touches_previous(at) && self.token(at - 1) == Token::Integer
    }

    fn advice_for_binder(&self, at: usize) -> &'static str {
        let is_inside = |opener| self.open.iter().any(|open| self.token(open.at) == opener);
        let rest_of_line = || self.lexemes[at + 1..].iter().take(100).take_while(|it| !it.starts_line);
        if self.token(at - 1) == Token::Binder {
            "A procedure's parameters have commas between them: `Define Move ?x, ?y. = ...`"
        } else if is_inside(Token::Extract) {
            "To read into a name, write `$(?name)`."
        } else if rest_of_line().any(|it| it.token == Token::Equals) {
            "If this line is another case, start it with `case`. If it is a new definition, with `Define` \
             or `Let`."
        } else {
            "`?` is for the place where a name gets its value. To use the name, leave the `?` out."
        }
    }

    /// Whether one of `words` stands before `at` on its line.
    fn line_has(&self, words: &[&str], at: usize) -> bool {
        let mut line = (0..=at).rev().take_while(|&it| it == at || !self.lexeme(it + 1).starts_line);
        line.any(|it| words.contains(&self.text(it)))
    }

    pub fn touches_previous(&self, at: usize) -> bool {
        at > 0 && self.span(at - 1).end == self.span(at).start
    }
}

fn ends_operand(token: Token) -> bool {
    use Token::*;
    matches!(token, Name | Integer | Real | Char | Text | True | False | CloseRound | CloseSquare)
}
