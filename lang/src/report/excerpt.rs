//! The few lines of a document that a report shows, cut to size and safe to print.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use astarte_tangle::Label;

use super::{push_visible, shortened};
use crate::source::{FileId, Place, Sources};

/// A line of up to this many bytes is shown whole.
const MAX_WHOLE_LINE_BYTES: usize = 160;
/// How many bytes of a longer line are shown on each side of a label's start or end.
const CONTEXT_BYTES: usize = 40;
const TAB_WIDTH: usize = 4;

pub struct Excerpt {
    /// `file:line:column` of the file's first label.
    pub heading: String,
    pub text: String,
    /// The document's number for each line of `text`; `None` for an empty line that stands for a gap.
    pub numbers: Vec<Option<usize>>,
    /// In the order of the lines on which they end, which ariadne needs to draw them in one frame.
    pub labels: Vec<ShownLabel>,
}

pub struct ShownLabel {
    /// Of the excerpt's text.
    pub characters: Range<usize>,
    pub text: String,
    pub is_primary: bool,
}

impl Excerpt {
    /// The excerpt for those of `labels` that are in `file`, of which there is at least one.
    pub fn new(sources: &Sources, file: FileId, labels: &[Label<Place>]) -> Self {
        let text = sources.text(file);
        let in_file = || labels.iter().enumerate().filter(|(_, label)| label.place.file == file);
        let ranges: Vec<_> = in_file().map(|(_, label)| shown_range(text, &label.place.range)).collect();

        let mut ends_by_line: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for offset in ranges.iter().flat_map(|range| [range.start, range.end]) {
            ends_by_line.entry(sources.line_column(file, offset).0).or_default().push(offset);
        }
        let mut writer = Writer::default();
        let mut numbers = Vec::new();
        for (&line, ends) in &mut ends_by_line {
            if numbers.last().is_some_and(|&last| last != Some(line - 1)) {
                numbers.push(None);
                writer.push_str("\n");
            }
            numbers.push(Some(line));
            ends.sort_unstable();
            writer.line(text, sources.line_range(file, line), ends);
        }

        let mut shown: Vec<ShownLabel> = in_file()
            .zip(&ranges)
            .map(|((index, label), range)| {
                let (start, end) = (writer.positions[&range.start], writer.positions[&range.end]);
                let text = shortened(if label.text.is_empty() { "here" } else { &label.text });
                ShownLabel { characters: start..end.max(start + 1), text, is_primary: index == 0 }
            })
            .collect();
        shown.sort_by_key(|label| label.characters.end);

        let (line, column) = sources.line_column(file, ranges[0].start);
        let heading = format!("{}:{line}:{column}", shortened(sources.name(file)));
        Self { heading, text: writer.text, numbers, labels: shown }
    }
}

/// The range on character boundaries, and with neither end after a line's last character.
fn shown_range(text: &str, range: &Range<usize>) -> Range<usize> {
    let mut start = text.floor_char_boundary(range.start);
    if start == text.len() {
        start = text.trim_end_matches(['\r', '\n']).len();
    } else if text[start..].starts_with('\n') && text[..start].ends_with('\r') {
        start -= 1;
    }
    let end = text.ceil_char_boundary(range.end).max(start);
    start..start + text[start..end].trim_end_matches(['\r', '\n']).len()
}

#[derive(Default)]
struct Writer {
    text: String,
    characters: usize,
    line_start: usize,
    /// Which character of the excerpt each shown offset of the document became.
    positions: HashMap<usize, usize>,
}

impl Writer {
    /// Writes a line on which labels start or end at the sorted offsets `ends`.
    fn line(&mut self, text: &str, line: Range<usize>, ends: &[usize]) {
        let context = if line.len() <= MAX_WHOLE_LINE_BYTES { line.len() } else { CONTEXT_BYTES };
        self.line_start = self.characters;
        let mut at = line.start;
        for &end in ends {
            let from = text.floor_char_boundary(end.saturating_sub(context)).max(at);
            let to = text.ceil_char_boundary(end + context).min(line.end);
            if from > at {
                self.push_str("…");
            }
            for (offset, character) in text[from..to].char_indices() {
                self.positions.insert(from + offset, self.characters);
                self.push(character);
            }
            at = to;
        }
        self.positions.insert(at, self.characters);
        // The space gives a label at the end of the line something to point at.
        self.push_str(if at < line.end { "…\n" } else { " \n" });
    }

    fn push(&mut self, character: char) {
        let mut shown = String::new();
        match character {
            '\t' => shown = " ".repeat(TAB_WIDTH - (self.characters - self.line_start) % TAB_WIDTH),
            _ => push_visible(&mut shown, character),
        }
        self.push_str(&shown);
    }

    fn push_str(&mut self, shown: &str) {
        self.text.push_str(shown);
        self.characters += shown.chars().count();
    }
}
