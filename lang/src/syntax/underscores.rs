//! A name that starts or ends with `_`, as other languages allow.

use rustc_hash::FxHashSet;

use super::lexer::words;
use super::token::Token;
use crate::Problem;
use crate::source::Span;

/// The error for the word that starts at `span`, if that is a name but for an `_` at one end. Its fix renames every
/// use.
pub fn misnamed(code: &str, span: Span) -> Option<Problem> {
    let (start, written) = word_at(code, span.start as usize);
    let mut name =
        Some(written.trim_matches('_').to_owned()).filter(|it| it.starts_with(char::is_alphabetic))?;
    let (mut uses, mut taken, mut end) = (Vec::new(), FxHashSet::default(), 0);
    for (token, word) in words(code) {
        if word.start < end {
            continue;
        } else if matches!(token, Token::Underscored | Token::Invalid) {
            let (start, text) = word_at(code, word.start);
            uses.extend((text == written).then_some(start));
            end = start + text.len();
        } else {
            taken.insert(code[word].trim_start_matches('?'));
        }
    }
    while taken.contains(&*name) || words(&name).any(|(token, _)| token.is_reserved_word()) {
        name.push('\'');
    }
    let place = |start: usize| Span { start: start as u32, end: (start + written.len()) as u32, ..span };
    let problem = Problem::error("a name cannot start or end with `_`")
        .label(place(start), "`_` can only stand inside a name")
        .help(format!("Call it `{name}`, here and where it is used."));
    Some(uses.into_iter().fold(problem, |it, start| it.fix(format!("Call it `{name}`"), place(start), &name)))
}

/// The letters, digits and `_`s from `start` on, after any `?`, and where they start.
fn word_at(code: &str, start: usize) -> (usize, &str) {
    let start = start + usize::from(code[start..].starts_with('?'));
    (start, code[start..].split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default())
}
