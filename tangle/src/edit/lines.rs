//! Puts new lines of code in the place of old ones, written as their neighbours are.

use std::ops::Range;

use super::matching::common_lines;
use super::source::Source;
use super::{Splice, markup};
use crate::Format;
use crate::listing::{MARK, Spelling};
use crate::text::after_line_prefix;

/// How an edited listing is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// The lines that were not changed stay as they are.
    Sparing,
    /// Every line is written anew, and in HTML within a `<span>`. That tells the tangler that the tags
    /// around it are markup, even after a string that is never closed.
    Guarded,
}

pub struct Rewriter<'a> {
    source: &'a Source<'a>,
    care: Care,
    is_unicode: bool,
    splices: Vec<Splice>,
    /// The stretch that is being taken out, and the markup in it.
    removal: Option<(Range<usize>, Vec<&'a str>)>,
}

/// What becomes of one old line. If it is not kept and has nothing after it, it is removed.
#[derive(Clone, Default)]
struct Slot<'new> {
    before: &'new [&'new str],
    is_kept: bool,
    after: &'new [&'new str],
}

/// What stands between two lines of a run.
struct Joint {
    text: String,
    /// Whether it closes one block and opens the next, so that each line needs its own closing tags.
    parts_blocks: bool,
}

impl<'a> Rewriter<'a> {
    pub fn new(source: &'a Source<'a>, care: Care, is_unicode: bool) -> Self {
        Self { source, care, is_unicode, splices: Vec::new(), removal: None }
    }

    /// In the order of the document.
    pub fn finish(self) -> Vec<Splice> {
        self.splices
    }

    /// Makes one run of `new` out of the lines `old`, which follow all that were rewritten before.
    pub fn rewrite(&mut self, old: Range<usize>, new: &[&str]) {
        let mut has_written = false;
        for (line, slot) in old.clone().zip(self.slots(old.clone(), new)) {
            let is_removed = !slot.is_kept && slot.after.is_empty();
            if line > old.start && (is_removed || !has_written) {
                self.remove_gap_before(line);
            } else if line > old.start && self.source.written.lines[line].starts_run {
                self.join_runs(line);
            }
            if is_removed {
                self.remove(self.source.places[line].clone(), self.tags_in(line));
            } else {
                self.end_removal();
                self.fill(line, &slot);
                has_written = true;
            }
        }
        self.end_removal();
    }

    /// Between two lines that are kept, the new lines take the old ones' places one for one.
    fn slots<'new>(&self, old: Range<usize>, new: &'new [&'new str]) -> Vec<Slot<'new>> {
        let old: Vec<&str> = old.map(|line| self.source.written.text(line)).collect();
        let common = if self.care == Care::Sparing { common_lines(&old, new) } else { Vec::new() };
        let (mut slots, mut old_start, mut new_start) = (vec![Slot::default(); old.len()], 0, 0);
        for (old_end, new_end) in common.into_iter().chain([(old.len(), new.len())]) {
            let mut rest = &new[new_start..new_end];
            if old_end == 0 {
                slots[0].before = rest;
            } else {
                for slot in &mut slots[old_start.min(old_end - 1)..old_end - 1] {
                    (slot.after, rest) = rest.split_at(rest.len().min(1));
                }
                slots[old_end - 1].after = rest;
            }
            if let Some(slot) = slots.get_mut(old_end) {
                slot.is_kept = true;
            }
            (old_start, new_start) = (old_end + 1, new_end + 1);
        }
        slots
    }

    fn fill(&mut self, line: usize, slot: &Slot) {
        if slot.is_kept && slot.before.is_empty() && slot.after.is_empty() {
            return;
        }
        let (place, joint) = (self.source.places[line].clone(), self.joint(line));
        let residue = markup::residue(&self.tags_in(line));
        let (after_each, after_all) = if joint.parts_blocks { (&*residue, "") } else { ("", &*residue) };
        let write = |code: &[&str]| Vec::from_iter(code.iter().map(|it| self.spell(line, it) + after_each));
        let (before, after) = (write(slot.before), write(slot.after));
        if slot.is_kept {
            let end = if joint.parts_blocks { place.end } else { self.end_of_code(line) };
            self.splice(
                place.start..place.start,
                before.iter().flat_map(|it| [&**it, &joint.text]).collect(),
            );
            self.splice(end..end, after.iter().flat_map(|it| [&joint.text, &**it]).collect());
        } else {
            self.splice(place, after.join(&joint.text) + after_all);
        }
    }

    /// A line of code with its mark, as it would be written in the place of `line`.
    fn spell(&self, line: usize, code: &str) -> String {
        if self.source.is_plain() {
            return code.to_owned();
        }
        let spelling = self.source.spelling(line);
        let mut text = match spelling {
            Spelling::AsTyped => code.to_owned(),
            Spelling::Preformatted => markup::escaped(code, self.is_unicode),
            Spelling::Flowed => {
                let words = code.trim_start_matches(' ');
                "&nbsp;".repeat(code.len() - words.len()) + &markup::escaped(words, self.is_unicode)
            }
        };
        if self.care == Care::Guarded && spelling != Spelling::AsTyped && code.contains('"') {
            text = format!("<span>{text}</span>");
        }
        if text.is_empty() { MARK.to_owned() } else { format!("{MARK} {text}") }
    }

    fn joint(&self, line: usize) -> Joint {
        let Source { written, document, line_end, .. } = self.source;
        let (spelling, is_page) = (self.source.spelling(line), document.format == Format::Html);
        let is_within_run =
            |&next: &usize| next > 0 && written.lines.get(next).is_some_and(|it| !it.starts_run);
        let usual = [line, line + 1].into_iter().find(is_within_run);
        let usual = usual.map(|next| self.source.text(self.source.gap_before(next)));
        let text = match (spelling, usual) {
            (Spelling::AsTyped, _) => line_end.to_string() + &self.margin(line),
            (_, Some(gap)) if markup::parts_blocks(gap) => {
                return Joint { text: gap.into(), parts_blocks: true };
            }
            (_, Some(gap)) if is_page && markup::is_only_breaks(gap) => gap.to_owned(),
            (Spelling::Preformatted, _) if is_page || self.care == Care::Sparing => {
                line_end.to_string() + &self.margin(line)
            }
            _ if is_page => format!("<br>{line_end}"),
            // In Markdown, the next line of the file might not be read as HTML.
            _ => "<br>".to_owned(),
        };
        Joint { text, parts_blocks: false }
    }

    /// What stands before the mark of a line that follows `line`: its indentation and its quote markers,
    /// with spaces for its bullets.
    fn margin(&self, line: usize) -> String {
        let before = self.source.text(0..self.source.places[line].start);
        let before = &before[before.rfind(['\r', '\n']).map_or(0, |at| at + 1)..];
        let content = if self.source.document.format == Format::Html {
            before.trim_start()
        } else {
            after_line_prefix(before)
        };
        let prefix = before[..before.len() - content.len()].chars();
        prefix.map(|character| if matches!(character, '>' | '\t') { character } else { ' ' }).collect()
    }

    /// Where a line ends, but for the tags at its end, such as a `</code>` that should hold new lines too.
    fn end_of_code(&self, line: usize) -> usize {
        let tags = self.source.markup_in(line).iter().rev();
        tags.fold(self.source.places[line].end, |end, tag| if tag.end == end { tag.start } else { end })
    }

    fn tags_in(&self, line: usize) -> Vec<&'a str> {
        self.source.markup_in(line).iter().map(|tag| self.source.text(tag.clone())).collect()
    }

    fn join_runs(&mut self, line: usize) {
        self.end_removal();
        let (gap, joint) = (self.source.gap_before(line), self.joint(line));
        let residue = if joint.parts_blocks {
            String::new()
        } else {
            markup::residue(&[self.source.text(gap.clone())])
        };
        self.splice(gap, joint.text + &residue);
    }

    fn remove_gap_before(&mut self, line: usize) {
        let gap = self.source.gap_before(line);
        self.remove(gap.clone(), vec![self.source.text(gap)]);
    }

    fn remove(&mut self, range: Range<usize>, markup: Vec<&'a str>) {
        let (removed, all_markup) = self.removal.get_or_insert_with(|| (range.clone(), Vec::new()));
        removed.end = range.end;
        all_markup.extend(markup);
    }

    fn end_removal(&mut self) {
        if let Some((range, markup)) = self.removal.take() {
            self.splice(range, markup::residue(&markup));
        }
    }

    fn splice(&mut self, range: Range<usize>, text: String) {
        self.splices.push(Splice { range, text });
    }
}
