//! Plain text, and the ways of finding lines and marks that the other formats share with it.

use std::ops::Range;

use crate::listing::{MARK, Reader, is_blank};

/// Reads plain text with marks.
pub fn read(reader: &mut Reader) {
    for line in lines(reader.text, 0..reader.text.len()) {
        let content = after_line_prefix(&reader.text[line.clone()]);
        let place = line.end - content.len()..line.end;
        if content.starts_with(MARK) {
            reader.marked_line_as_typed(place);
        } else {
            reader.unmarked_line_as_typed(place);
        }
    }
}

/// Reads a file that is all code.
pub fn read_source(reader: &mut Reader) {
    for line in lines(reader.text, 0..reader.text.len()) {
        reader.copy_line(line);
    }
}

/// The lines of `text[range]`, without their ends: LF, CRLF or CR.
pub fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let bytes = &text.as_bytes()[..range.end];
    let mut start = range.start;
    std::iter::from_fn(move || {
        let rest = bytes.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = start..start + length;
        start = line.end + if rest[length..].starts_with(b"\r\n") { 2 } else { 1 };
        Some(line)
    })
}

/// The first mark in `text[range]` that starts a line.
pub fn first_marked_line(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    lines(text, range).find_map(|line| {
        let content = after_line_prefix(&text[line.clone()]);
        let start = line.end - content.len();
        content.starts_with(MARK).then_some(start..start + MARK.len())
    })
}

/// What follows a line's indentation and its list and quote markers.
pub fn after_line_prefix(mut line: &str) -> &str {
    const BULLETS: [char; 9] = ['-', '*', '+', '•', '◦', '▪', '·', '‣', '–'];
    loop {
        line = line.trim_start_matches(is_blank);
        let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let after_item = if after_digits.len() < line.len() {
            after_digits.strip_prefix(['.', ')'])
        } else {
            line.strip_prefix(BULLETS)
        };
        match line.strip_prefix('>').or(after_item.filter(|rest| rest.starts_with(is_blank))) {
            Some(rest) => line = rest,
            None => return line,
        }
    }
}
