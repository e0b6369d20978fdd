//! Tangled code, and the map from each of its bytes back to the document.
//!
//! The map is a sorted list of segments, so looking up a byte is a binary search. A segment is either copied
//! verbatim, or stands for something as a whole. `a &lt; b` gives three: `a `, then `<` for the entity, then
//! ` b`.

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
    relation: Relation,
}

/// What a stretch of code is to its origin.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Relation {
    /// The same, byte for byte.
    Verbatim,
    /// It stands for the origin as a whole, like `<` for `&lt;`.
    Replacement,
    /// It is one ordinary space, for this character.
    SpaceFor(char),
}

impl Code {
    /// The code.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The code with the no-break spaces that [`text`](Self::text) makes ordinary ones, for a language in
    /// which they may matter. Those with which a web page pads its lines stay ordinary.
    pub fn text_with_no_break_spaces(&self) -> String {
        let (mut text, mut copied) = (String::with_capacity(self.text.len()), 0);
        for segment in &self.segments {
            if let Relation::SpaceFor(space) = segment.relation {
                text += &self.text[copied..segment.code_start as usize];
                text.push(space);
                copied = segment.code_start as usize + 1;
            }
        }
        text + &self.text[copied..]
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
            Some(last) if last.relation == Relation::Verbatim && last.origin_end as usize == origin => {
                last.origin_end += text.len() as u32;
                self.text.push_str(text);
            }
            _ => self.push_segment(text, origin..origin + text.len(), Relation::Verbatim),
        }
    }

    /// Appends text that stands for all of `origin`.
    pub(crate) fn push_replacement(&mut self, text: &str, origin: Range<usize>) {
        self.push_segment(text, origin, Relation::Replacement);
    }

    /// Appends an ordinary space for the no-break `space` at `origin`.
    pub(crate) fn push_space_for(&mut self, space: char, origin: Range<usize>) {
        self.push_segment(" ", origin, Relation::SpaceFor(space));
    }

    /// Takes off the `\n` that the code ends with.
    pub(crate) fn pop_line_end(&mut self) {
        self.text.pop();
        match self.segments.last_mut() {
            Some(last) if (last.code_start as usize) < self.text.len() => last.origin_end -= 1,
            _ => drop(self.segments.pop()),
        }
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
            if segment.relation == Relation::Verbatim {
                self.push_verbatim(&other.text[at..end], origin + at - segment.code_start as usize);
            } else {
                self.push_segment(
                    &other.text[at..end],
                    origin..segment.origin_end as usize,
                    segment.relation,
                );
            }
            at = end;
        }
    }

    fn push_segment(&mut self, text: &str, origin: Range<usize>, relation: Relation) {
        self.segments.push(Segment {
            code_start: self.text.len() as u32,
            origin_start: origin.start as u32,
            origin_end: origin.end as u32,
            relation,
        });
        self.text.push_str(text);
    }

    fn segment_of_byte(&self, offset: usize) -> usize {
        self.segments.partition_point(|segment| segment.code_start as usize <= offset).saturating_sub(1)
    }

    fn origin_of_byte(&self, offset: usize) -> Range<usize> {
        let segment = self.segments[self.segment_of_byte(offset)];
        if segment.relation == Relation::Verbatim {
            let start = segment.origin_start as usize + offset - segment.code_start as usize;
            start..start + 1
        } else {
            segment.origin_start as usize..segment.origin_end as usize
        }
    }
}
