//! The manual's one-page summary of the language, as rows that a page can show beside its editors.

use pulldown_cmark::{Event, Options, Parser, Tag};

const SHEET: &str = include_str!("../../book/src/reference/sheet.md");

/// The text of each cell, for each row of its table but the heading.
pub fn rows() -> Vec<Vec<String>> {
    let (mut rows, mut is_in_row) = (Vec::<Vec<String>>::new(), false);
    for event in Parser::new_ext(SHEET, Options::ENABLE_TABLES) {
        match (event, rows.last_mut().filter(|_| is_in_row)) {
            (Event::Start(Tag::TableRow), _) => {
                rows.push(Vec::new());
                is_in_row = true;
            }
            (Event::End(end), _) if end == Tag::TableRow.to_end() => is_in_row = false,
            (Event::Start(Tag::TableCell), Some(row)) => row.push(String::new()),
            (Event::Text(text) | Event::Code(text), Some(row)) => {
                row.last_mut().into_iter().for_each(|it| *it += &text)
            }
            _ => {}
        }
    }
    rows
}
