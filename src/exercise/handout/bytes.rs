//! Lines and searches in the bytes of a text.

use std::ops::Range;

pub fn next_line(text: &[u8], from: usize) -> usize {
    let Some(end) = text[from..].iter().position(is_line_end).map(|at| from + at) else { return text.len() };
    end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 }
}

pub fn line_number(text: &[u8], offset: usize) -> usize {
    let starts = std::iter::successors(Some(0), |&start| Some(next_line(text, start)));
    starts.take_while(|&start| start <= offset).count()
}

pub fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub fn find(text: &[u8], wanted: &[u8]) -> Option<usize> {
    text.windows(wanted.len()).position(|window| window == wanted)
}

/// Whether one of the sorted `offsets` is in `range`.
pub fn holds_any(range: &Range<usize>, offsets: &[usize]) -> bool {
    offsets.get(offsets.partition_point(|&at| at < range.start)).is_some_and(|&at| at < range.end)
}

/// Widens a region that has its lines to itself, so that it leaves no blank one behind.
pub fn with_its_lines(text: &[u8], region: Range<usize>) -> Range<usize> {
    let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
    let start = region.start - text[..region.start].iter().rev().take_while(is_blank).count();
    let end = region.end + text[region.end..].iter().take_while(is_blank).count();
    let is_alone = text[..start].last().is_none_or(is_line_end) && text.get(end).is_none_or(is_line_end);
    if is_alone { start..next_line(text, end) } else { region }
}
