//! Shows a program's text to a person: bounded in size, and with nothing invisible or active in it.

use astarte_lang::wording::{counted, printable};

/// How many lines of an input, an output or a block are shown.
const EXCERPT_LINES: usize = 14;
/// How many characters of one line are shown.
const EXCERPT_WIDTH: usize = 100;
/// How many characters of one line of a message are shown.
const MESSAGE_WIDTH: usize = 400;

/// The first lines of `text`, each behind a bar.
pub(super) fn excerpt<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let mut lines = lines.into_iter();
    let mut shown = String::new();
    for line in lines.by_ref().take(EXCERPT_LINES) {
        shown += format!("  | {}", visible(line, EXCERPT_WIDTH)).trim_end();
        shown.push('\n');
    }
    match lines.count() {
        0 => shown,
        rest => shown + &format!("  ({})\n", counted(rest, "more line")),
    }
}

/// The whole of an instructor's `code`, each line behind a bar. A long line goes on below, indented.
pub(super) fn wrapped(code: &str) -> String {
    let mut shown = String::new();
    for line in code.lines() {
        let mut row = String::from("  | ");
        for word in line.split_inclusive([' ', ',']) {
            if row.chars().count() + word.chars().count() > EXCERPT_WIDTH {
                shown.extend([std::mem::replace(&mut row, "  |     ".into()).trim_end(), "\n"]);
            }
            row += &visible(word, usize::MAX);
        }
        shown.extend([row.trim_end(), "\n"]);
    }
    shown
}

/// A message cut to `most` lines of a readable width. A program decides how long its faults are.
pub(super) fn bounded(message: &str, most: usize) -> String {
    let mut lines = message.trim_end().lines();
    let mut shown = String::new();
    for line in lines.by_ref().take(most) {
        let (kept, more) = cut(line.trim_end(), MESSAGE_WIDTH);
        shown += &format!("{}{more}\n", printable(kept));
    }
    match lines.count() {
        0 => shown,
        rest => shown + &format!("({})\n", counted(rest, "more line")),
    }
}

/// Two differing texts in quotes, one over the other, with a caret where they part.
pub(super) fn contrast(expected: &str, found: &str) -> String {
    let common = expected.chars().zip(found.chars()).take_while(|(a, b)| a == b).count();
    let skipped = common.saturating_sub(EXCERPT_WIDTH / 2);
    let window = |text: &str, width| {
        let rest: String = text.chars().skip(skipped).take(width).collect();
        format!("{}{}", if skipped > 0 { "…" } else { "" }, visible(&rest, EXCERPT_WIDTH))
    };
    let indent = window(found, common - skipped).chars().count();
    format!(
        "  expected: \"{}\"\n  found:    \"{}\"\n             {:indent$}^\n",
        window(expected, EXCERPT_WIDTH + 1),
        window(found, EXCERPT_WIDTH + 1),
        ""
    )
}

/// One line or token in quotes.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", visible(text, EXCERPT_WIDTH))
}

/// Spells out tabs, line ends, odd spaces, and accents that are characters of their own.
fn visible(text: &str, width: usize) -> String {
    let (kept, more) = cut(text, width);
    let mut shown = String::new();
    for c in kept.chars() {
        match c {
            '"' | '\'' | '\\' => shown.push(c),
            _ => shown.extend(c.escape_debug()),
        }
    }
    shown + more
}

fn cut(text: &str, width: usize) -> (&str, &'static str) {
    text.char_indices().nth(width).map_or((text, ""), |(end, _)| (&text[..end], "…"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_stands_under_the_first_difference() {
        assert_eq!(
            contrast("a\tb c", "a\tb\u{a0}c"),
            "  expected: \"a\\tb c\"\n  found:    \"a\\tb\\u{a0}c\"\n                 ^\n"
        );
    }

    #[test]
    fn a_difference_far_along_a_line_is_in_view() {
        let common = "é".repeat(5000);
        let shown = contrast(&format!("{common}1{common}"), &format!("{common}2{common}"));
        let lines: Vec<Vec<char>> = shown.lines().map(|line| line.chars().collect()).collect();
        let caret = lines[2].len() - 1;
        assert_eq!((lines[0][caret], lines[1][caret]), ('1', '2'));
        assert!(lines[0].len() < 120);
    }

    #[test]
    fn a_long_text_is_cut_and_says_so() {
        assert!(excerpt("x\n".repeat(20).lines()).ends_with("  | x\n  (6 more lines)\n"));
        assert_eq!(bounded("a\nb\nc\n", 2), "a\nb\n(1 more line)\n");
    }
}
