//! Where no edit works, points at what the library has for the job.
//!
//! The type of an argument is a fact, so what is offered for a container is all that takes one. Failing that, the words
//! of an unknown name are looked for in the library's names and descriptions.

use std::cmp::Reverse;

use super::Mender;
use super::revision::{Mistake, Phase};
use crate::Problem;
use crate::catalogue::{self, Offer};
use crate::syntax::lexer::words;
use crate::syntax::token::Token;

const MOST_RELATED: usize = 4;
/// Each word of a name is looked for all through the library.
const MOST_WORDS: usize = 8;
const MOST_OPERATIONS: usize = 12;
/// These stand in many names, and say nothing of what one does.
const IDLE_WORDS: [&str; 12] =
    ["a", "the", "is", "to", "of", "by", "in", "new", "make", "from", "with", "and"];

impl Mender<'_> {
    pub(super) fn with_pointers(&self, problem: Problem, mistake: &Mistake) -> Problem {
        let (code, place) = (self.revision.code(), mistake.problem.labels[0].place.range());
        let is_unknown = mistake.phase == Phase::Names && !self.own_words.contains(&code[place.clone()]);
        let note = match &mistake.container {
            Some(container) => operations(container),
            None if is_unknown => related(&code[place.clone()], is_argument(&code[place.end..])),
            None => None,
        };
        note.into_iter().fold(problem, Problem::note)
    }
}

pub fn operations(container: &str) -> Option<String> {
    let takes_it = |offer: &&Offer| {
        let parameters = offer.signature.rsplit_once("->").map_or("", |(parameters, _)| parameters);
        words(parameters).any(|(_, word)| parameters[word] == *container)
    };
    let offers = Vec::from_iter(catalogue::offers().filter(takes_it));
    let rows = offers.iter().take(MOST_OPERATIONS).map(|it| format!("\n  {}: {}", it.name, it.signature));
    let package = offers.first()?.package;
    Some(format!("For `{container}`, \"{package}\" has:{}", String::from_iter(rows)))
}

/// A name that is not called is more likely the writer's own, so for that one the descriptions are not searched.
fn related(name: &str, is_called: bool) -> Option<String> {
    let wanted = Vec::from_iter(words_of(name).into_iter().take(MOST_WORDS));
    let shared =
        |text: &str| wanted.iter().filter(|it| words_of(text).iter().any(|word| is_akin(it, word))).count();
    let likeness = |offer: &Offer| {
        let description = offer.description.as_deref().filter(|_| is_called).unwrap_or_default();
        [
            shared(&offer.name),
            shared(offer.package.trim_start_matches(crate::library::PREFIX)),
            shared(description),
        ]
    };
    let mut offers =
        Vec::from_iter(catalogue::offers().map(|it| (likeness(it), it)).filter(|it| it.0 != [0; 3]));
    offers.sort_by_key(|&(likeness, _)| Reverse(likeness));
    let row = |&(_, offer): &(_, &Offer)| {
        let from = if offer.needs_import() { format!(" (in \"{}\")", offer.package) } else { String::new() };
        format!(
            "\n  {}: {}\n      {}{from}",
            offer.name,
            offer.signature,
            offer.description.as_deref().unwrap_or_default()
        )
    };
    let rows = String::from_iter(offers.iter().take(MOST_RELATED).map(row));
    (!rows.is_empty()).then(|| format!("The nearest that the library has:{rows}"))
}

/// Whether `code` starts with what can only be an argument of the word before it.
fn is_argument(code: &str) -> bool {
    use Token::*;
    let next = code.lines().next().and_then(|line| words(line).next());
    next.is_some_and(|(token, _)| matches!(token, Name | OpenRound | OpenSquare | Text | Integer | Bang))
}

/// Those of a sentence, or of a name such as `toUpper` or `to_upper`, in lower case.
fn words_of(text: &str) -> Vec<String> {
    let spaced = String::from_iter(
        text.chars().flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain([it])),
    );
    let words = spaced.split(|it: char| !it.is_alphabetic()).map(str::to_lowercase);
    words.filter(|word| word.len() > 1 && !IDLE_WORDS.contains(&word.as_str())).collect()
}

/// Whether they are one word, or a longer one starts with the other: "sorted" and "sort".
fn is_akin(one: &str, other: &str) -> bool {
    const SHORTEST_STEM: usize = 4;
    let holds = |word: &str, stem: &str| stem.len() >= SHORTEST_STEM && word.starts_with(stem);
    one == other || holds(one, other) || holds(other, one)
}
