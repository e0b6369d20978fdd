//! What to say about a word that the grammar has no place for.

use super::state::State;
use crate::Problem;
use crate::syntax::excerpt;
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
                if let Some(form) = form_of(self.token(open.at), self.token(open.at + 1)) {
                    problem = problem.help(format!("It is written like this: `{form}`"));
                }
            }
            problem
        });
        self.give_up(at, problem);
    }

    /// If the word at `at` is part of a mistake already reported, gives up quietly and returns true.
    pub fn excuses(&mut self, at: usize) -> bool {
        let is_excused = self.token(at) == Token::Invalid || self.excused.contains(self.text(at));
        if is_excused {
            self.give_up_quietly(at);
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
                    .fix("Remove it", lexeme.span, "")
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
}

fn form_of(opener: Token, second: Token) -> Option<&'static str> {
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
        Token::Choose if second == Token::Matching => {
            "Choose matching value case pattern => ... else => ... %Choose"
        }
        Token::Choose => "Choose case condition => ... else => ... %Choose",
        _ => return None,
    })
}
