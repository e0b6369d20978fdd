//! What Tab offers.

use astarte_lang::analysis::{Ending, RESERVED_WORDS};
use astarte_lang::library::PACKAGES;
use rustyline::completion::Completer;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};

use super::COMMANDS;

/// The names that are in scope.
#[derive(Default)]
pub struct Names(pub Vec<String>);

impl Names {
    /// Where the last word of `typed` starts, and the words that it may be the start of.
    fn completions(&self, typed: &str) -> (usize, Vec<String>) {
        let (word, candidates): (&str, Vec<&str>) = match Ending::of(typed) {
            Ending::Package(path) => (path, PACKAGES.iter().map(|package| package.name).collect()),
            Ending::Word(word) if typed.trim_start().strip_prefix(':') == Some(word) => {
                (typed.trim_start(), COMMANDS.into())
            }
            Ending::Word(word) => {
                let names = self.0.iter().map(String::as_str).chain(RESERVED_WORDS);
                (word, names.collect())
            }
        };
        let mut fitting: Vec<String> =
            candidates.into_iter().filter(|it| it.starts_with(word)).map(str::to_owned).collect();
        fitting.sort();
        fitting.dedup();
        (typed.len() - word.len(), fitting)
    }
}

impl Completer for Names {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        // At the start of a line, Tab indents.
        Ok(if typed.trim().is_empty() { (cursor, vec!["  ".into()]) } else { self.completions(typed) })
    }
}

impl Hinter for Names {
    type Hint = String;
}

impl Highlighter for Names {}

impl Validator for Names {}

impl Helper for Names {}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn names_keywords_commands_and_packages_are_completed() {
        let names = Names(["upto", "größe", "safe?"].map(String::from).into());
        for (typed, start, word) in [
            ("1 _up", 3, "upto"),
            ("(grö", 1, "größe"),
            ("1::sa", 3, "safe?"),
            ("%Def", 1, "Define"),
            (" :re", 1, ":reload"),
            (":type up", 6, "upto"),
            ("Import \"collect/so", 8, "collect/sort"),
        ] {
            assert_eq!(names.completions(typed), (start, vec![word.to_owned()]), "{typed}");
        }
    }
}
