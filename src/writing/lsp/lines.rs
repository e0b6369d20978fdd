//! Between bytes of a document's text and an editor's lines and UTF-16 columns.

use std::ops::Range;

use gen_lsp_types::{self as lsp, Position};

pub struct Lines<'text> {
    text: &'text str,
    starts: Vec<usize>,
    /// For each character outside ASCII, its end, and by how much bytes outnumber UTF-16 units up to there.
    surplus: Vec<(usize, usize)>,
}

impl<'text> Lines<'text> {
    pub fn of(text: &'text str) -> Self {
        let mut lines = Self { text, starts: vec![0], surplus: Vec::new() };
        let mut surplus = 0;
        for (at, character) in text.char_indices() {
            let end = at + character.len_utf8();
            if character == '\n' || character == '\r' && !text[end..].starts_with('\n') {
                lines.starts.push(end);
            } else if !character.is_ascii() {
                surplus += character.len_utf8() - character.len_utf16();
                lines.surplus.push((end, surplus));
            }
        }
        lines
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_of(offset);
        Position {
            line: line as u32,
            character: (self.units_before(offset) - self.units_before(self.starts[line])) as u32,
        }
    }

    pub fn range(&self, bytes: &Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let line = self.line_around(start);
        let mut units = 0;
        let reached = self.text[line.clone()].char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > position.character as usize
        });
        reached.map_or(line.end, |(at, _)| start + at)
    }

    /// The bytes of the line that `offset` is on, without its end.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        let line = self.line_of(offset);
        let (start, end) =
            (self.starts[line], self.starts.get(line + 1).map_or(self.text.len(), |&next| next));
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }

    fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    fn units_before(&self, offset: usize) -> usize {
        let wide = self.surplus.partition_point(|&(end, _)| end <= offset);
        offset - self.surplus[..wide].last().map_or(0, |&(_, surplus)| surplus)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_after_every_kind_of_line_end() {
        let lines = Lines::of("é\r\n😀x\ry\n");
        let places = [(0, 0, 0), (2, 0, 1), (4, 1, 0), (8, 1, 2), (9, 1, 3), (10, 2, 0), (12, 3, 0)];
        for (offset, line, character) in places {
            assert_eq!(lines.position(offset), Position { line, character });
            assert_eq!(lines.offset(Position { line, character }), offset);
        }
        let beyond =
            [(0, 9), (1, 1), (9, 0)].map(|(line, character)| lines.offset(Position { line, character }));
        assert_eq!(beyond, [2, 4, 12]);
    }
}
