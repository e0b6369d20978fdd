//! Respells a string that is nearly one of the master's, such as "Accept" for "accept".
//!
//! A string that the master has too is left alone, and so is one that is like none of the master's. Otherwise a
//! program that says "yes" where it should say "no" could have the two exchanged. Nor may the words
//! differ by more than their spelling: "not found" is near to "found", but is another answer.

use std::collections::BTreeSet;
use std::ops::Range;

use regex::{Regex, regex};

use super::{Changes, Edit, is_public};
use crate::teaching::grade::inquiry::attempt::Attempt;

/// One letter makes another word of a shorter one: "odd" and "old".
const SHORTEST_MISSPELT: usize = 4;
const ENDINGS: [&str; 4] = ["s", "es", "d", "ed"];
/// Comparing strings takes quadratic time.
const MOST_STRINGS: usize = 64;
const LONGEST_STRING: usize = 200;
/// How many spellings are tried for one string.
const MOST_SPELLINGS: usize = 3;

pub fn respellings(attempt: &Attempt) -> Vec<Edit> {
    let (code, solution) = (attempt.code(), attempt.solution());
    let masters =
        BTreeSet::from_iter(strings(&solution.code, &solution.outline.strings).map(|(_, text)| text));
    let own = strings(code, &attempt.outline().strings).filter(|(_, text)| !masters.contains(text));
    let mut own = Vec::from_iter(own.map(|(place, text)| (place, spellings(text, &masters))));
    own.retain(|(_, spellings)| !spellings.is_empty());

    // The strings of one line are one slip, as in `If ok then "Accept" else "Reject" %If`.
    let lines =
        own.chunk_by(|one, next| code.get(one.0.end..next.0.start).is_some_and(|gap| !gap.contains('\n')));
    let together = lines
        .filter(|line| line.len() > 1)
        .map(|line| line.iter().map(|(place, all)| (place.clone(), all[0].clone())).collect());
    let singly = own
        .iter()
        .flat_map(|(place, all)| all.iter().map(|spelling| vec![(place.clone(), spelling.clone())]));
    let edit = |changes: Changes| {
        let told = changes.iter().map(|(place, new)| match is_public(attempt, new) {
            true => format!("\"{}\" to \"{new}\"", &code[place.clone()]),
            false => format!("\"{}\" to what the task asks for", &code[place.clone()]),
        });
        let told = format!("Change {}", Vec::from_iter(told).join(", and "));
        Edit::of_code(attempt, changes, told)
    };
    together.chain(singly).filter_map(edit).collect()
}

/// What stands between the quotes of each string, with its bytes.
fn strings<'code>(
    code: &'code str,
    places: &[Range<usize>],
) -> impl Iterator<Item = (Range<usize>, &'code str)> {
    let inside = |place: &Range<usize>| {
        let text = code[place.clone()].strip_prefix('"')?.strip_suffix('"')?;
        (text.len() <= LONGEST_STRING).then_some((place.start + 1..place.end - 1, text))
    };
    places.iter().filter_map(inside).take(MOST_STRINGS)
}

/// The likeliest first. Each is one of the master's strings, or its words between the student's own signs.
fn spellings(own: &str, masters: &BTreeSet<&str>) -> Vec<String> {
    let mut near = Vec::from_iter(masters.iter().copied().filter(|master| says_the_same(own, master)));
    near.sort_by_key(|master| strsim::levenshtein(own, master));
    let core = |text| str::trim_matches(text, |it: char| !it.is_alphanumeric());
    let mut spellings = Vec::new();
    for master in near {
        let within_own_signs =
            Some(core(own)).filter(|it| !it.is_empty()).map(|it| own.replacen(it, core(master), 1));
        spellings.extend(within_own_signs.into_iter().chain([master.to_owned()]).filter(|it| it != own));
    }
    spellings.dedup();
    spellings.truncate(MOST_SPELLINGS);
    spellings
}

/// Whether two strings differ only in case, spaces, punctuation, and the spelling of their words.
fn says_the_same(own: &str, master: &str) -> bool {
    let all = |pattern: &Regex| {
        [own, master].map(|it| Vec::from_iter(pattern.find_iter(it).map(|it| it.as_str().to_lowercase())))
    };
    let [own_figures, figures] = all(regex!(r"-?\d+|[<>≤≥≠+]|=/=|!="));
    let [own_words, words] = all(regex!(r"\p{Alphabetic}+"));
    let is_misspelt =
        own_words.len() == words.len() && own_words.iter().zip(&words).all(|(a, b)| is_same_word(a, b));
    own_figures == figures && (own_words.concat() == words.concat() || is_misspelt)
}

/// A prefix can turn a word into its opposite, as in "acyclic", so the first letters must agree.
fn is_same_word(one: &str, other: &str) -> bool {
    let has_ending = |word: &str, stem: &str| word.strip_prefix(stem).is_some_and(|it| ENDINGS.contains(&it));
    let is_long = one.chars().count().min(other.chars().count()) >= SHORTEST_MISSPELT;
    let is_misspelt =
        is_long && strsim::osa_distance(one, other) == 1 && one.chars().next() == other.chars().next();
    one == other || is_misspelt || has_ending(one, other) || has_ending(other, one)
}

#[cfg(test)]
mod tests {
    use super::says_the_same;

    #[test]
    fn a_string_is_respelt_only_as_one_that_says_the_same() {
        let same =
            [("Accepted!", "accept"), ("no soluton", "No solution."), ("notfound", "not found"), (" ", ", ")];
        let other = [
            ("not found", "found"),
            ("unsolvable", "solvable"),
            ("acyclic", "cyclic"),
            ("is not prime", "is now prime"),
            ("cant be done", "can be done"),
            ("a < b", "a > b"),
            ("-1", "1"),
            ("player 1 wins", "player 2 wins"),
            ("X wins", "O wins"),
        ];
        same.iter().for_each(|(own, master)| assert!(says_the_same(own, master), "{own}"));
        other.iter().for_each(|(own, master)| assert!(!says_the_same(own, master), "{own}"));
    }
}
