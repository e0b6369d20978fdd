//! Compares outputs whose blocks may come in any order, between a fixed opening and ending.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::compare::{first_difference, numbered};
use super::text::excerpt;

/// How an output divides into blocks.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Blocks {
    /// What the feedback calls a block: `board`.
    pub noun: String,
    /// How many lines come before the first block.
    pub opening_lines: usize,
    /// How many lines come after the last block and its separator.
    pub ending_lines: usize,
    /// Blocks are parted by lines that start with this, or by blank lines if it is empty.
    /// With none, each line is a block.
    pub separator: Option<String>,
}

/// An output in order: blocks, and the lines that must stay where they are.
enum Part<'a> {
    Block(Block<'a>),
    Fixed(&'a str),
}

type Block<'a> = &'a [&'a str];

impl Blocks {
    pub(super) fn difference(&self, expected: &[&str], found: &[&str]) -> Option<String> {
        let expected_end = expected.len().saturating_sub(self.ending_lines);
        let expected_parts = self.divide(expected, expected_end);
        let found_parts = self.divide(found, self.end_of_blocks(&expected[..expected_end], found));

        let report = self.unmatched(&blocks(&expected_parts), &blocks(&found_parts));
        if !report.is_empty() {
            let opening = |lines: &[&str]| lines.len().min(self.opening_lines);
            let (expected, found) = (&expected[..opening(expected)], &found[..opening(found)]);
            let opening = first_difference("Line", expected.iter().copied(), numbered(found.iter().copied()));
            return Some(opening.unwrap_or_default() + &report);
        }

        // The blocks agree, so put the expected ones in the order found, and compare all the rest.
        let mut found_blocks = blocks(&found_parts).into_iter();
        let mut reordered = Vec::with_capacity(expected.len());
        for part in expected_parts {
            match part {
                Part::Block(_) => reordered.extend_from_slice(found_blocks.next().unwrap_or_default()),
                Part::Fixed(line) => reordered.push(line),
            }
        }
        first_difference("Line", reordered, numbered(found.iter().copied()))
    }

    /// Where the ending of `found` starts. A closing separator is a surer guide than a count of lines,
    /// which would take part of the last block for an ending that is too short.
    fn end_of_blocks(&self, expected_before_ending: &[&str], found: &[&str]) -> usize {
        let by_count = found.len().saturating_sub(self.ending_lines);
        let closes = |lines: &[&str]| lines.last().is_some_and(|line| self.is_separator(line));
        if !closes(expected_before_ending) || closes(&found[..by_count]) {
            return by_count;
        }
        found.iter().rposition(|line| self.is_separator(line)).map_or(by_count, |last| last + 1)
    }

    fn divide<'a>(&self, lines: &'a [&'a str], end: usize) -> Vec<Part<'a>> {
        let start = self.opening_lines.min(lines.len());
        let end = end.max(start);
        let fixed = |lines: &'a [&'a str]| lines.iter().map(|line| Part::Fixed(line));
        let one_block =
            |a: &&str, b: &&str| self.separator.is_some() && !self.is_separator(a) && !self.is_separator(b);
        let middle = lines[start..end].chunk_by(one_block).map(|chunk| {
            if self.is_separator(chunk[0]) { Part::Fixed(chunk[0]) } else { Part::Block(chunk) }
        });
        fixed(&lines[..start]).chain(middle).chain(fixed(&lines[end..])).collect()
    }

    fn is_separator(&self, line: &str) -> bool {
        match self.separator.as_deref().map(str::trim_end) {
            None => false,
            Some("") => line.is_empty(),
            Some(start) => line.starts_with(start),
        }
    }

    /// Shows the first extra, the first repeated and the first missing block.
    fn unmatched(&self, expected: &[Block], found: &[Block]) -> String {
        let mut wanted: HashMap<Block, usize> = HashMap::new();
        for block in expected {
            *wanted.entry(block).or_default() += 1;
        }
        let (mut extra, mut repeated, mut missing) = (Vec::new(), Vec::new(), Vec::new());
        for (index, block) in found.iter().enumerate() {
            match wanted.get_mut(block) {
                None => extra.push(index),
                Some(0) => repeated.push(index),
                Some(count) => *count -= 1,
            }
        }
        for block in expected {
            if let Some(count @ 1..) = wanted.get_mut(block) {
                *count -= 1;
                missing.push(*block);
            }
        }

        let noun = &self.noun;
        let show = |claim: String, count: usize, block: Block| {
            let others = if count > 1 { format!(" (the first of {count})") } else { String::new() };
            format!("{claim}{others}:\n{}", excerpt(block.iter().copied()))
        };
        let mut report = String::new();
        if let Some(&index) = extra.first() {
            report +=
                &show(format!("Your {noun} {} should not be there", index + 1), extra.len(), found[index]);
        }
        if let Some(&index) = repeated.first() {
            let earlier = found.iter().position(|block| *block == found[index]).unwrap_or(index);
            let claim = format!("Your {noun} {} repeats your {noun} {}", index + 1, earlier + 1);
            report += &show(claim, repeated.len(), found[index]);
        }
        if let Some(block) = missing.first() {
            report += &show(format!("This {noun} is missing"), missing.len(), block);
        }
        report
    }
}

fn blocks<'a>(parts: &[Part<'a>]) -> Vec<Block<'a>> {
    parts.iter().filter_map(|part| if let Part::Block(block) = part { Some(*block) } else { None }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::Comparison;
    use super::*;

    const EXPECTED: &str = "go\na\nb\n--\nb\na\n--\n\n2 found\n";

    fn comparison(opening_lines: usize, ending_lines: usize, separator: Option<&str>) -> Comparison {
        let separator = separator.map(String::from);
        Comparison::Blocks(Blocks { noun: "board".into(), opening_lines, ending_lines, separator })
    }

    fn difference(found: &str) -> String {
        comparison(1, 2, Some("-")).difference(EXPECTED, found).unwrap_or_default()
    }

    #[test]
    fn blocks_may_come_in_any_order() {
        assert_eq!(difference("go\nb \na\n--\na\nb\n--\n\n2 found"), "");
        assert_eq!(comparison(0, 0, Some("")).difference("a\nb\n\nc\n", "c\n\na\nb\n\n"), None);
        assert_eq!(comparison(0, 1, None).difference("a\nb\nend\n", "b\na\nend\n"), None);
    }

    #[test]
    fn the_same_lines_in_other_blocks_are_wrong() {
        assert_eq!(
            difference("go\na\na\n--\nb\nb\n--\n\n2 found"),
            "Your board 1 should not be there (the first of 2):\n  | a\n  | a\nThis board is missing (the \
             first of 2):\n  | a\n  | b\n"
        );
    }

    #[test]
    fn a_repeated_block_is_wrong() {
        assert_eq!(
            difference("go\na\nb\n--\nb\na\n--\na\nb\n--\n\n2 found"),
            "Your board 3 repeats your board 1:\n  | a\n  | b\n"
        );
    }

    #[test]
    fn the_opening_the_separators_and_the_ending_are_fixed() {
        assert!(difference("Go\nb\na\n--\na\nb\n--\n\n2 found").starts_with("Line 1 "));
        assert!(difference("go\nb\na\n---\na\nb\n--\n\n2 found").starts_with("Line 4 "));
        assert!(difference("go\nb\na\n--\na\nb\n--\n\n0 found").starts_with("Line 9 "));
    }

    #[test]
    fn a_short_ending_is_not_blamed_on_a_block() {
        assert!(difference("go\nb\na\n--\na\nb\n--\n").starts_with("Your output ends too soon"));
    }

    proptest! {
        #[test]
        fn an_output_equals_itself_and_only_its_own_lines(
            expected in "[ab\\-\n]{0,12}",
            found in "[ab\\-\n]{0,12}",
            opening in 0..3usize,
            ending in 0..3usize,
            separator in prop::sample::select(vec![None, Some(""), Some("-")]),
        ) {
            let comparison = comparison(opening, ending, separator);
            prop_assert_eq!(comparison.difference(&expected, &expected), None);
            let sorted = |text: &str| {
                let mut lines: Vec<_> = text.lines().filter(|line| !line.is_empty()).map(String::from).collect();
                lines.sort();
                lines
            };
            if comparison.difference(&expected, &found).is_none() {
                prop_assert_eq!(sorted(&expected), sorted(&found));
            }
        }
    }
}
