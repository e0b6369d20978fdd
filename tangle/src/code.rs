//! Tangled code, and the map from each of its bytes back to the document.

use std::ops::Range;

/// Code taken out of a [`Document`](crate::Document). Each of its lines ends in `\n`.
#[derive(Clone, Debug, Default)]
pub struct Code {
    text: String,
    /// In the code's order, covering it without gaps.
    segments: Vec<Segment>,
}

/// A stretch of code that comes from one stretch of the document. The size limits keep offsets in 32 bits.
#[derive(Clone, Copy, Debug)]
struct Segment {
    code_start: u32,
    origin_start: u32,
    origin_end: u32,
    /// Byte for byte the document's, as opposed to standing for it as a whole, like `<` for `&lt;`.
    verbatim: bool,
}

impl Code {
    /// The code.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where a byte range of the code stands in the document's decoded text, whose offsets need not be the file's.
    ///
    /// The result covers whole entities, and any marks and tags between its ends. A range that runs
    /// into a chunk written earlier in the document is cut short to its first line. Offsets past the
    /// end stand for the end.
    pub fn range_in_document(&self, range: Range<usize>) -> Range<usize> {
        if range.start >= self.text.len() {
            let end = self.text.len().checked_sub(1).map_or(0, |last| self.origin_of_byte(last).start);
            return end..end;
        }
        let start = self.origin_of_byte(range.start).start;
        if range.is_empty() {
            return start..start;
        }
        let mut end = self.origin_of_byte(range.end.min(self.text.len()) - 1).end;
        if end < start {
            let rest_of_line = memchr::memchr(b'\n', &self.text.as_bytes()[range.start..]).unwrap_or(0);
            end = self.origin_of_byte(range.start + rest_of_line).start.max(start);
        }
        start..end
    }

    /// Appends text that stands in the document as it is, at `origin`.
    pub(crate) fn push_verbatim(&mut self, text: &str, origin: usize) {
        if text.is_empty() {
            return;
        }
        match self.segments.last_mut() {
            Some(last) if last.verbatim && last.origin_end as usize == origin => {
                last.origin_end += text.len() as u32;
                self.text.push_str(text);
            }
            _ => self.push_segment(text, origin..origin + text.len(), true),
        }
    }

    /// Appends text that stands for all of `origin`.
    pub(crate) fn push_replacement(&mut self, text: &str, origin: Range<usize>) {
        self.push_segment(text, origin, false);
    }

    /// Appends part of other code, with its map.
    pub(crate) fn push_from(&mut self, other: &Code, range: Range<usize>) {
        let mut at = range.start;
        let mut index = other.segment_of_byte(at);
        while at < range.end {
            let segment = other.segments[index];
            index += 1;
            let end =
                other.segments.get(index).map_or(range.end, |next| range.end.min(next.code_start as usize));
            let origin = segment.origin_start as usize;
            if segment.verbatim {
                self.push_verbatim(&other.text[at..end], origin + at - segment.code_start as usize);
            } else {
                self.push_replacement(&other.text[at..end], origin..segment.origin_end as usize);
            }
            at = end;
        }
    }

    fn push_segment(&mut self, text: &str, origin: Range<usize>, verbatim: bool) {
        self.segments.push(Segment {
            code_start: self.text.len() as u32,
            origin_start: origin.start as u32,
            origin_end: origin.end as u32,
            verbatim,
        });
        self.text.push_str(text);
    }

    fn segment_of_byte(&self, offset: usize) -> usize {
        self.segments.partition_point(|segment| segment.code_start as usize <= offset).saturating_sub(1)
    }

    fn origin_of_byte(&self, offset: usize) -> Range<usize> {
        let segment = self.segments[self.segment_of_byte(offset)];
        if segment.verbatim {
            let start = segment.origin_start as usize + offset - segment.code_start as usize;
            start..start + 1
        } else {
            segment.origin_start as usize..segment.origin_end as usize
        }
    }
}
