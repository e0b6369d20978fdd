//! What to say about a word that the grammar has no place for.

use super::state::State;
use crate::Problem;
use crate::syntax::excerpt;
use crate::syntax::foreign;
use crate::syntax::token::Token;

impl State<'_> {
    /// Gives up at `at`, where the grammar needs `what`.
    pub fn unexpected(&mut self, at: usize, what: &str) {
        if self.excuses(at) {
            return;
        }
        let problem = self.misplaced(at).unwrap_or_else(|| {
            let mut problem = self.expected_here(at, what);
            if let Some(open) = self.open.last().filter(|open| self.token(open.at).opens_construct()) {
                if self.lexeme(at).starts_line {
                    problem = problem.label(self.span(open.at), "as part of this");
                }
                if let Some(form) = form_of(self.token(open.at)) {
                    problem = problem.help(format!("It is written like this: `{form}`"));
                }
            }
            problem
        });
        self.give_up(at, problem);
    }

    /// Gives up quietly, and says so, if the word at `at` is part of a mistake that has its message.
    pub fn excuses(&mut self, at: usize) -> bool {
        let is_excused = self.token(at) == Token::Invalid || self.excused.contains(self.text(at));
        if is_excused {
            self.give_up_quietly();
        }
        is_excused
    }

    pub fn expected_here(&self, at: usize, what: &str) -> Problem {
        let found = match self.token(at) {
            Token::End => "the code ends".to_owned(),
            Token::Stop => "found a full stop".to_owned(),
            Token::Text | Token::LineText => "found a string".to_owned(),
            _ => format!("found `{}`", excerpt(self.text(at), "...")),
        };
        Problem::error(format!("I expected {what}, but {found}")).label(self.span(at), "here")
    }

    /// Reports a reserved word that stands where a name is defined. Its uses are then excused.
    pub fn report_reserved(&mut self, at: usize) {
        let word = self.text(at).trim_start_matches('?');
        let problem = Problem::error(format!("`{word}` is a reserved word, so it cannot be a name"))
            .label(self.span(at), "the language gives this word a meaning")
            .help(format!("Choose another name, such as `{word}'` or `{word}1`."));
        self.report(at, problem);
        self.excused.insert(word);
    }

    /// The error for a word that is a well-known mistake wherever it is unexpected.
    pub fn misplaced(&self, at: usize) -> Option<Problem> {
        let (lexeme, text) = (self.lexeme(at), excerpt(self.text(at), "..."));
        let before = self.token(at.saturating_sub(1));
        let error = |message: String, label: &str, help: String| {
            Some(Problem::error(message).label(lexeme.span, label).help(help))
        };
        match lexeme.token {
            Token::CapitalName if let Some(problem) = foreign::unavailable(text, lexeme.span) => Some(problem),
            Token::Colon if before == Token::OpenRound => foreign::unavailable("Lazy", self.span_between(at - 1, at + 1))
                .map(|mut problem| {
                    problem.message = problem.message.replace("`Lazy`", "the lazy expression `(: ... :)`");
                    problem
                }),
            Token::Colon | Token::Bar if before == Token::Binder && matches!(self.token(at + 1), Token::Binder | Token::Wildcard) => error(
format!("`{text}` does not take a list apart"), "this is another language's way", "Write `(?first :: ?rest)`, in round brackets.".into()),
Token::Plus | Token::Minus | Token::Star if before == Token::Binder => error(
"a pattern cannot calculate".into(), "a pattern only takes a value apart", "Bind the whole value, as in `?n`, and calculate in the body.".into()),
Token::Hash | Token::MinusMinus | Token::Slash | Token::ForeignOperator if lexeme.starts_line && matches!(text, "#" | "--" | "/" | "%") => error(
"a comment starts with `%%`".into(), "this does not start one", "Write `%%`. The comment goes on to the end of the line.".into()),
Token::Import | Token::Expect | Token::Abbrev | Token::Species if self.open.first().and_then(|it| self.intended_closers.get(&it.at)).is_some_and(|&closer| closer > at) => error(
format!("`{text}` cannot stand inside a body"), "this belongs at the top level", "Move it out, before the definition or `Execute` that it is in.".into()),
Token::Colon if self.innermost() == Some(Token::OpenRound) => error(
                "a type cannot be written beside a name".into(),
                "types are inferred",
                "State it beforehand: `Assume n: Integer.` or `Expect f: Integer -> Integer.`".into(),
            ),
            Token::Binder | Token::Wildcard if self.token(at + 1) == Token::FatArrow => error(
"a lambda needs parentheses around it".into(), "the lambda starts here", format!("Write `({text} => ...)`.")),
Token::Binder | Token::Wildcard if !lexeme.starts_line => error(
                format!("`{text}` can only stand in a pattern"),
                "no pattern can stand here",
                self.advice_for_binder(at).into(),
            ),
            Token::Slash if before == Token::Slash || self.token(at + 1) == Token::Slash => error(
                "`//` has no meaning here".into(),
                "not a comment or an operator",
                "A comment starts with `%%`. For division of Integers, write `_div_`.".into(),
            ),
            Token::Closer if !text[1..].starts_with(char::is_uppercase) => error(
                format!("`{text}` closes nothing"),
                "a closer is `%` and a capitalised word",
                "Write the word as the construct opens, such as `%If`. For a remainder, write `_mod_`.".into(),
            ),
            Token::Then if before != Token::Stop && self.follows_lower_case("if", at) => error(
                "`If` is written with a capital".into(),
                "this `then` has no `If`",
                "Write `If condition then ... else ... %If`.".into(),
            ),
            Token::FatArrow if self.innermost() != Some(Token::Choose) => error(
                "`=>` is out of place here".into(),
                "this belongs in a lambda or a `Choose`",
                "A lambda needs parentheses: `(?x => x + 1)`. A definition has `=`, and \"at least\" is `>=`.".into(),
            ),
            Token::Example if self.open.len() > 1 => error(
                "an `Example` cannot stand inside a body".into(),
                "examples are run on their own",
                "Move it to the top level, or to the start of a top-level definition.".into(),
            ),
            token if token.opens_block() && !lexeme.starts_line && ends_operand(before) => error(
                format!("`{text}` cannot be a function's argument as it stands"),
                "this block follows an expression",
                format!("Put it in parentheses: `f({text} ... %{text})`. If it starts a new statement, end the one before with a full stop."),
            ),
            _ => None,
        }
    }

    /// The error for a word at the top level that starts no declaration.
    pub fn stray(&self, at: usize) -> Problem {
        let (lexeme, text) = (self.lexeme(at), excerpt(self.text(at), "..."));
        if let Some(problem) = self.misplaced(at) {
            return problem;
        }
        let problem = match lexeme.token {
            Token::Stop | Token::Closer => {
                let closer =
                    if lexeme.token == Token::Stop { "full stop".into() } else { format!("`{text}`") };
                Problem::error(format!("this {closer} has nothing to close"))
                    .label(lexeme.span, "everything before it is closed already")
                    .help("Remove it, or look for a full stop that closed something too early.")
            }
            token if token.starts_statement() => Problem::error("a statement cannot stand at the top level")
                .label(lexeme.span, "this is outside every definition")
                .help("Put the statements to run between `Execute` and `%Execute`."),
            _ => self.expected_here(at, "a declaration").help(
                "A declaration starts with a capitalised word, such as `Define`, `Import` or `Execute`.",
            ),
        };
        match self.current.last_stop.filter(|&(stop, _)| stop + 1 == at) {
            Some((stop, closed)) if lexeme.token != Token::Stop => {
                problem.label(self.span(stop), format!("this full stop closed the `{}`", self.text(closed)))
            }
            _ => problem,
        }
    }

    fn advice_for_binder(&self, at: usize) -> &'static str {
        let is_inside = |opener| self.open.iter().any(|open| self.token(open.at) == opener);
        let rest_of_line = || self.lexemes[at + 1..].iter().take(100).take_while(|it| !it.starts_line);
        if self.token(at - 1) == Token::Binder {
            "A procedure's parameters have commas between them: `Define Move ?x, ?y. = ...`"
        } else if is_inside(Token::Extract) {
            "To read into a name, write `$(?name)`."
        } else if rest_of_line().any(|it| it.token == Token::Equals) {
            "If this line is another case, start it with `case`. If it is a new definition, with `Define` or `Let`."
        } else {
            "`?` is for the place where a name gets its value. To use the name, leave the `?` out."
        }
    }

    fn follows_lower_case(&self, word: &str, at: usize) -> bool {
        let line = (0..=at).rev().take_while(|&it| it == at || !self.lexeme(it + 1).starts_line);
        line.into_iter().any(|it| self.text(it) == word)
    }
}

fn ends_operand(token: Token) -> bool {
    use Token::*;
    matches!(token, Name | Integer | Real | Char | Text | True | False | CloseRound | CloseSquare)
}

fn form_of(opener: Token) -> Option<&'static str> {
    Some(match opener {
        Token::Define => "Define double(?x) = 2 * x.",
        Token::Let => "Let x = 1.",
        Token::Var => "Var count := 0.",
        Token::Assume => "Assume n: Integer.",
        Token::Expect => "Expect double: Integer -> Integer.",
        Token::Import => "Import \"collect/listfun\".",
        Token::Abbrev => "Abbrev Pair = (Integer, Integer).",
        Token::Species => "Species Shape = dot | circle(Real).",
        Token::Example => "Example double 2 = 4.",
        Token::Match => "Match (?a, ?b) = pair.",
        Token::Assign => "Assign count := !count + 1.",
        Token::Extract => "Extract [$(?n)] from bxStdin.",
        Token::For => "For ?x from xs do ... %For",
        Token::While => "While condition do ... %While",
        Token::If => "If condition then ... else ... %If",
        Token::Choose => "Choose case condition => ... else => ... %Choose",
        _ => return None,
    })
}
