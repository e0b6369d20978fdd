//! Respells a string that is nearly one of the master's, such as "Accept" for "accept".
//!
//! A string that the master has too is left alone, and so is one that is like none of the master's. Otherwise a
//! program that says "yes" where it should say "no" could have the two exchanged.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Changes, Edit, is_public};
use crate::teaching::grade::inquiry::attempt::Attempt;

const LEAST_LIKENESS: f64 = 0.6;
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
    let only = |text: &str, is_kept: fn(char) -> bool| {
        String::from_iter(text.to_lowercase().chars().filter(|&it| is_kept(it)))
    };
    let likeness = |master: &str| match only(own, char::is_numeric) == only(master, char::is_numeric) {
        true => strsim::normalized_levenshtein(
            &only(own, char::is_alphabetic),
            &only(master, char::is_alphabetic),
        ),
        false => 0.0,
    };
    let near =
        masters.iter().map(|master| (likeness(master), strsim::normalized_levenshtein(own, master), *master));
    let mut near = Vec::from_iter(near.filter(|(likeness, ..)| *likeness >= LEAST_LIKENESS));
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));
    let core = |text| str::trim_matches(text, |it: char| !it.is_alphanumeric());
    let mut spellings = Vec::new();
    for (.., master) in near {
        let within_own_signs =
            Some(core(own)).filter(|it| !it.is_empty()).map(|it| own.replacen(it, core(master), 1));
        spellings.extend(within_own_signs.into_iter().chain([master.to_owned()]).filter(|it| it != own));
    }
    spellings.dedup();
    spellings.truncate(MOST_SPELLINGS);
    spellings
}
