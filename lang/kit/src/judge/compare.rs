//! Decides whether an output is the expected one, and says where it is not.

use serde::{Deserialize, Serialize};

use super::blocks::Blocks;
use super::text::{contrast, quoted};

/// What counts as the same output.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Comparison {
    /// Every character.
    Exact,
    /// The same lines, whatever their line ends, their trailing space and the blank lines after the last.
    Lines,
    /// The same words, whatever white space parts them.
    Tokens,
    /// As [`Comparison::Lines`], but with the blocks in any order.
    Blocks(Blocks),
    /// Any output, as far as comparing goes: the checker decides.
    Checker,
}

impl Comparison {
    /// How `found` differs from `expected`, in words for its author; `None` if it does not.
    pub fn difference(&self, expected: &str, found: &str) -> Option<String> {
        match self {
            Self::Exact => first_difference(
                "Line",
                expected.split_inclusive('\n'),
                numbered(found.split_inclusive('\n')),
            ),
            Self::Lines => first_difference("Line", lines(expected), numbered(lines(found))),
            Self::Tokens => first_difference("A word on line", expected.split_whitespace(), words(found)),
            Self::Blocks(blocks) => blocks.difference(&lines(expected), &lines(found)),
            Self::Checker => None,
        }
    }
}

/// Compares pieces in order. Each one found comes with the number of its line.
pub(super) fn first_difference<'a>(
    place: &str,
    expected: impl IntoIterator<Item = &'a str>,
    found: impl IntoIterator<Item = (usize, &'a str)>,
) -> Option<String> {
    let mut expected = expected.into_iter();
    for (line, piece) in found {
        match expected.next() {
            Some(wanted) if wanted == piece => {}
            Some(wanted) => {
                return Some(format!("{place} {line} of your output differs:\n{}", contrast(wanted, piece)));
            }
            // A blank line is never the last, and what follows it says more.
            None if piece.is_empty() => {}
            None => {
                return Some(format!(
                    "Your output should have ended, but line {line} has {}.\n",
                    quoted(piece)
                ));
            }
        }
    }
    let wanted = expected.find(|piece| !piece.is_empty())?;
    Some(format!("Your output ends too soon. Still to come: {}.\n", quoted(wanted)))
}

pub(super) fn numbered<'a>(
    lines: impl IntoIterator<Item = &'a str>,
) -> impl Iterator<Item = (usize, &'a str)> {
    (1..).zip(lines)
}

/// The lines without what nobody can see at their ends. LF, CRLF and CR all end one.
fn lines(text: &str) -> Vec<&str> {
    let text = text.trim_end();
    if text.is_empty() {
        return Vec::new();
    }
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')).map(str::trim_end).collect()
}

fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    numbered(text.lines()).flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word)))
}

#[cfg(test)]
mod tests {
    use super::Comparison::{Exact, Lines, Tokens};

    #[test]
    fn exact_forgives_nothing() {
        assert_eq!(Exact.difference("a\n\n", "a\n\n"), None);
        for found in ["a\n", "a \n\n", "a\r\n\n", "a\n\n\n", ""] {
            assert!(Exact.difference("a\n\n", found).is_some(), "{found:?}");
        }
        assert_eq!(
            Exact.difference("a\n", "a").unwrap(),
            "Line 1 of your output differs:\n  expected: \"a\\n\"\n  found:    \"a\"\n              ^\n"
        );
    }

    #[test]
    fn lines_forgives_only_what_cannot_be_seen() {
        for found in ["a\n\n b", "a \r\n\r\n b\t\r\n\n", "a\r\r b\r"] {
            assert_eq!(Lines.difference("a\n\n b\n", found), None, "{found:?}");
        }
        for found in ["a\n b\n", "a\n\nb\n", "\na\n\n b\n", "A\n\n b\n", "a\n", ""] {
            assert!(Lines.difference("a\n\n b\n", found).is_some(), "{found:?}");
        }
    }

    #[test]
    fn tokens_forgives_spacing_but_not_joining() {
        assert_eq!(Tokens.difference("1 2\n3\n", "  1\n2\t3"), None);
        assert!(Tokens.difference("1 2\n3\n", "1\n23").unwrap().starts_with("A word on line 2 of your"));
    }

    #[test]
    fn too_much_and_too_little_are_told_apart() {
        assert_eq!(
            Lines.difference("a\n\nb", "a").unwrap(),
            "Your output ends too soon. Still to come: \"b\".\n"
        );
        assert_eq!(
            Lines.difference("a", "a\n\nb").unwrap(),
            "Your output should have ended, but line 3 has \"b\".\n"
        );
    }
}
