//! What all messages have in common: plurals, text that cannot command a terminal, misspellings, plain reasons.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, ErrorKind};

/// A count with its noun: "1 step", "2 steps".
pub fn counted<N: Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    format!("{number} {noun}{}", if number == N::from(1) { "" } else { "s" })
}

/// `text` with every character that a terminal would obey spelt out, but for line ends.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c != '\n' && (c.is_control() || reorders(c)) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// [`printable`], and it cannot start a line of its own either.
pub fn printable_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// The candidate that `wanted` is most likely a misspelling of.
pub fn nearest<'name>(wanted: &str, candidates: impl Iterator<Item = &'name str>) -> Option<&'name str> {
    near(wanted, candidates).first().map(|&(_, candidate)| candidate)
}

/// The candidates that `wanted` may be a misspelling of, each after the number of letters that differ, fewest first.
pub(crate) fn near<'name>(
    wanted: &str,
    candidates: impl Iterator<Item = &'name str>,
) -> Vec<(usize, &'name str)> {
    /// Comparing takes quadratic time, and nobody mistypes a longer name.
    const LONGEST: usize = 80;
    let lowered = wanted.to_lowercase();
    let allowed = wanted.chars().count() / 3;
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        // Other languages ask `isEven` where this one asks `even?`.
        let asked = lowered.strip_prefix("is").map(|it| it.trim_matches(['_', '?']));
        let differs_by_question = candidate.trim_end_matches('?') == lowered.trim_end_matches('?')
            || asked.is_some() && asked == candidate.strip_suffix('?');
        if differs_by_question { 0 } else { strsim::osa_distance(&lowered, &candidate) }
    };
    let near = candidates
        .filter(|candidate| {
            wanted.len() <= LONGEST && candidate.len().abs_diff(wanted.len()) <= 2 * allowed + 1
        })
        .map(|candidate| (distance(candidate), candidate))
        .filter(|&(distance, _)| distance <= allowed);
    Vec::from_iter(BTreeSet::from_iter(near))
}

/// Why a file could not be read or written, in the same words on every system.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    if error.get_ref().is_some() {
        return text;
    }
    match error.kind() {
        ErrorKind::NotFound => "there is no such file",
        ErrorKind::PermissionDenied => "permission is denied",
        ErrorKind::IsADirectory => "it is a folder, not a file",
        ErrorKind::NotADirectory => "a file stands where a folder is needed",
        ErrorKind::StorageFull => "the disk is full",
        _ => return text.split(" (os error").next().unwrap_or_default().trim_end_matches('.').to_lowercase(),
    }
    .to_owned()
}

/// Code on one line between backticks, cut short if it is long.
pub fn quoted_code(code: &str) -> String {
    const LONGEST: usize = 60;
    let line = Vec::from_iter(code.lines().map(str::trim)).join(" ");
    let (start, rest) = line.split_at(line.floor_char_boundary(LONGEST));
    format!("`{start}{}`", if rest.is_empty() { "" } else { "…" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_reaches_a_terminal_as_a_command() {
        assert_eq!(printable("é\u{1b}[2J\r\u{202e}\n"), "é\\u{1b}[2J\\r\\u{202e}\n");
        assert_eq!(printable_line("a\nb"), "a\\nb");
    }

    #[test]
    fn a_reason_has_no_number_and_keeps_our_own_words() {
        assert!(!reason(&io::Error::from_raw_os_error(6)).contains("os error"));
        assert_eq!(reason(&io::Error::new(ErrorKind::NotFound, "It has no X")), "It has no X");
    }
}
