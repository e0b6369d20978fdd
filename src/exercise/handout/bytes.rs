//! Lines and searches in text that has not been decoded.

use std::borrow::Cow;
use std::ops::Range;

use regex::bytes::Regex;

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

/// Turns UTF-16 into UTF-8. That keeps a byte-order mark, which outranks any charset that is declared.
pub fn ascii_compatible(document: &[u8]) -> Cow<'_, [u8]> {
    let unit = match document {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return Cow::Borrowed(document),
    };
    let units: Vec<u16> = document.as_chunks().0.iter().map(|pair| unit(*pair)).collect();
    Cow::Owned(String::from_utf16_lossy(&units).into_bytes())
}

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
