//! Reads the edits out of a saved document, which may since have been changed by hand.
//!
//! Its code is cut into listings where the prose that parts the template's listings stands. Whatever
//! has become of that prose, every marked line lands in some listing, in order.

use std::collections::HashSet;

use super::source::Source;
use super::{Edits, Template, answers};
use crate::decode::is_plainly_unicode;

/// What was found in a file.
pub struct Opened {
    pub edits: Edits,
    /// Whether saving the edits would give its prose back too.
    pub is_whole: bool,
    /// Whether the template has anything but code.
    pub has_prose: bool,
    /// Whether it has at least half of the template's lines, as another document would not.
    pub is_alike: bool,
}

impl Template<'_> {
    /// The error says why the bytes are no document, or that they hold no code.
    pub fn open(&self, bytes: &[u8]) -> Result<Opened, String> {
        let document = self.read_saved(bytes)?;
        let saved = Source::of(&document);
        if saved.places.is_empty() {
            return Err("there is no code in this file".into());
        }
        let is_unicode = is_plainly_unicode(self.bytes, self.source.document.storage);
        let find = |question: &String| answers::find(document.text(), document.format, question, is_unicode);
        let found: Vec<_> = self.questions.iter().map(find).collect();
        // In plain source the answers are comments, which stay in the listing if code has been put after them.
        let first_answer = found.iter().flatten().map(|(place, _)| place.start).min();
        let ends_code =
            |&start: &usize| saved.is_plain() && answers::are_all_comments(&document.text()[start..]);
        let end = match first_answer.filter(ends_code) {
            Some(start) => {
                // Saving puts an empty line before the answers, but that may have been taken out since.
                let before = &saved.places[..saved.places.partition_point(|place| place.start < start)];
                before.len() - usize::from(before.last().is_some_and(|line| line.is_empty()))
            }
            None => saved.places.len(),
        };
        let starts = self.listing_starts(&saved, end);
        let ends = starts.iter().skip(1).chain([&end]);
        let edits = Edits {
            listings: starts
                .iter()
                .zip(ends)
                .map(|(&start, &end)| saved.written.as_one_run(start..end))
                .collect(),
            answers: found.into_iter().map(|found| found.unwrap_or_default().1).collect(),
        };
        let again = self.save(&edits).and_then(|bytes| self.read_like(&bytes));
        let prose = |source: &Source| source.prose().map(squeezed).collect::<String>();
        let is_whole = again.is_ok_and(|again| prose(&Source::of(&again)) == prose(&saved));
        Ok(Opened {
            edits,
            is_whole,
            has_prose: !prose(&self.source).is_empty(),
            is_alike: has_most_lines_of(document.text(), self.source.document.text()),
        })
    }

    /// The line of `saved` at which each listing starts. Its code has `end` lines.
    fn listing_starts(&self, saved: &Source, end: usize) -> Vec<usize> {
        let gap = |source: &Source, line| {
            if line == 0 { String::new() } else { squeezed(source.text(source.gap_before(line))) }
        };
        let gaps: Vec<String> = (0..end).map(|line| gap(saved, line)).collect();
        let wanted: Vec<String> =
            self.listings.iter().skip(1).map(|it| gap(&self.source, it.start)).collect();

        let mut last = 0;
        let mut find_next = |wanted: &String| {
            (last + 1..end).find(|&line| gaps[line] == *wanted).inspect(|&line| last = line)
        };
        let unchanged: Vec<Option<usize>> = wanted.iter().map(&mut find_next).collect();

        let mut starts = vec![0];
        for (index, wanted) in wanted.iter().enumerate() {
            let limit = unchanged[index..].iter().find_map(|line| *line).unwrap_or(end);
            let runs = (starts[index] + 1..limit).filter(|&line| saved.written.lines[line].starts_run);
            let likeliest = || runs.rev().max_by_key(|&line| likeness(&gaps[line], wanted));
            starts.push(unchanged[index].or_else(likeliest).unwrap_or(limit));
        }
        starts
    }
}

/// Without white space, which editors change.
fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// How much two texts have in common at their starts and at their ends.
fn likeness(one: &str, other: &str) -> usize {
    let at_start = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    at_start + one.bytes().rev().zip(other.bytes().rev()).take_while(|(a, b)| a == b).count()
}

fn has_most_lines_of(text: &str, template: &str) -> bool {
    let lines = |text: &str| -> HashSet<String> {
        text.split(['\r', '\n']).map(squeezed).filter(|line| line.contains(char::is_alphanumeric)).collect()
    };
    let wanted = lines(template);
    2 * lines(text).intersection(&wanted).count() >= wanted.len()
}
