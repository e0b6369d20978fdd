//! Shares an editor's lines out among the runs of its listing.
//!
//! A listing may be several runs of marked lines, which the editor parts with empty rows. Where such
//! a row is still there, so is the gap between the runs. Where it is gone the runs are joined, unless
//! their gap holds something of the author's, such as a comment.

use std::ops::Range;

use super::lines::Care;
use super::matching::common_lines;
use super::source::Source;
use super::{Wanted, markup};
use crate::written::{LineKind, MAIN_HEADER, Written};

/// Marked lines of the document, and the run that takes their place. Neither is empty.
pub struct Section<'a> {
    pub old: Range<usize>,
    pub new: Vec<Wanted<'a>>,
}

pub fn share_out<'a>(
    source: &Source,
    lines: Range<usize>,
    typed: &'a Written,
    care: Care,
) -> Vec<Section<'a>> {
    let rows = source.written.rows(lines.clone());
    let new: Vec<&str> = (0..typed.lines.len()).map(|line| typed.text(line)).collect();
    let common = common_lines(&Vec::from_iter(rows.iter().map(|row| row.text)), &new);

    let (mut sections, mut old_start, mut new_start) = (Vec::new(), lines.start, 0);
    for (row, run) in rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.before_run?))) {
        let next_common = common.get(common.partition_point(|&(old, _)| old < row));
        let end = next_common.map_or(new.len(), |&(_, new)| new).max(new_start);
        // The gap ends a chunk by itself, so the header that the editor had for that is not written.
        let ends_chunk = new.get(end + 1) == Some(&MAIN_HEADER) && source.written.text(run) != MAIN_HEADER;
        let resume = end + 1 + usize::from(ends_chunk);
        // In the middle of a chunk, an empty row is a line of that chunk, and a gap cannot stand for it.
        let is_gap = || typed.lines[end].header.is_none() || is_spacer(typed, end);
        let has_row = next_common == Some(&(row, end)) && new_start < end && resume < new.len() && is_gap();
        if has_row && care == Care::Sparing || !can_be_joined(source, run) {
            sections.push(section(source, old_start..run, typed, new_start..end));
            (old_start, new_start) = (run, if has_row { resume } else { end });
        }
    }
    sections.push(section(source, old_start..lines.end, typed, new_start..new.len()));
    sections
}

fn is_spacer(typed: &Written, line: usize) -> bool {
    typed.lines[line].is_spacer(typed.lines.get(line + 1))
}

fn can_be_joined(source: &Source, run: usize) -> bool {
    source.spelling(run - 1) == source.spelling(run)
        && markup::is_only_layout(source.text(source.gap_before(run)))
}

fn section<'a>(source: &Source, old: Range<usize>, typed: &'a Written, mut new: Range<usize>) -> Section<'a> {
    // Cut off from the header after it, a spacer would become an ordinary line. The gap takes its place.
    new.end -= usize::from(!new.is_empty() && is_spacer(typed, new.end - 1));
    let mut lines: Vec<Wanted> = new.clone().map(|line| Wanted::line_of(typed, line)).collect();
    let Some(first) = typed.lines[new].first() else {
        return Section { old, new: vec![Wanted { text: "", chunk: None }] };
    };
    // Where the document's chunk is not the one that the editor is in, a header says which it is.
    let old_lines = &source.written.lines;
    let is_in_chunk = !old_lines[old.start].starts_run
        && old_lines[..old.start].last().is_some_and(|it| it.header.is_some());
    match first.header {
        _ if matches!(first.kind, LineKind::Header(_)) => {}
        Some(header) => lines.insert(0, Wanted::line_of(typed, header)),
        None if is_in_chunk => lines.insert(0, Wanted { text: MAIN_HEADER, chunk: None }),
        None => {}
    }
    Section { old, new: lines }
}
