//! Draws a diagnostic for a terminal.
//!
//! ariadne draws the underlines and arrows. It is shown only an [`Excerpt`], never a document, so it
//! cannot miscount lines, pass on an escape sequence or print a 10 MB line; the frame around its
//! drawing, with the true line numbers, is made here. A web page gets a plainer form, from [`in_page`].

mod excerpt;
mod in_page;
#[cfg(test)]
mod tests;

use ariadne::{Color, Config, Fmt, Report, ReportKind, Source};

use crate::source::{Diagnostic, FileId, Sources};
use excerpt::Excerpt;

/// The most labels that one report shows.
const MAX_LABELS: usize = 12;
/// The most characters that are shown of one line of a message, which may quote a user's text.
const MAX_MESSAGE_CHARACTERS: usize = 500;
/// Notes and help are wrapped to this many columns.
const WIDTH: usize = 100;

impl Sources {
    /// The diagnostic as text for a terminal, ending in a line end.
    pub fn render(&self, diagnostic: &Diagnostic, colour: bool) -> String {
        let (severity, tint) = match diagnostic.is_error() {
            true => ("error", Color::Red),
            false => ("warning", Color::Yellow),
        };
        let labels = &diagnostic.labels[..diagnostic.labels.len().min(MAX_LABELS)];
        if self.are_in_page() {
            return in_page::render(self, severity, diagnostic, labels);
        }
        let mut files: Vec<FileId> = Vec::new();
        for label in labels {
            if !files.contains(&label.place.file) {
                files.push(label.place.file);
            }
        }
        let excerpts: Vec<Excerpt> = files.iter().map(|&file| Excerpt::new(self, file, labels)).collect();
        let last_line = excerpts.iter().flat_map(|excerpt| excerpt.numbers.iter().flatten()).max();
        let gutter = last_line.map_or(0, |line| line.to_string().len() + 1);

        let mut page = Page { text: String::new(), colour, gutter };
        page.paragraph(0, severity, tint, &diagnostic.message, usize::MAX);
        for (index, excerpt) in excerpts.iter().enumerate() {
            page.excerpt(excerpt, index == 0, tint);
        }
        let indentation = if excerpts.is_empty() { 2 } else { gutter + 1 };
        if !excerpts.is_empty() {
            page.framed(None, "╰─", "");
        }
        for note in &diagnostic.notes {
            page.paragraph(indentation, "note", Color::Cyan, note, WIDTH);
        }
        if let Some(help) = &diagnostic.help {
            page.paragraph(indentation, "help", Color::Green, help, WIDTH);
        }
        page.text
    }
}

struct Page {
    text: String,
    colour: bool,
    /// The width of the column of line numbers.
    gutter: usize,
}

impl Page {
    fn excerpt(&mut self, excerpt: &Excerpt, is_first: bool, tint: Color) {
        if !is_first {
            self.framed(None, "│", "");
        }
        self.framed(None, if is_first { "╭─" } else { "├─" }, &format!(" {}", excerpt.heading));
        self.framed(None, "│", "");

        let labels = excerpt.labels.iter().map(|label| {
            ariadne::Label::new(label.characters.clone())
                .with_message(&label.text)
                .with_color(if label.is_primary { tint } else { Color::Blue })
                .with_priority(i32::from(label.is_primary))
        });
        let mut drawing = Vec::new();
        Report::build(ReportKind::Error, 0..0)
            .with_config(Config::new().with_color(self.colour))
            .with_labels(labels)
            .finish()
            .write(Source::from(&excerpt.text), &mut drawing)
            .expect("writing to memory does not fail");

        // A row is code, an underline or arrow, a gap, or a spacer, which is left out.
        let drawing = String::from_utf8_lossy(&drawing);
        for (margin, body) in drawing.lines().filter_map(|row| row.split_once(['│', '┆'])).skip(1) {
            let body = without_greys(body);
            let number = number_in(margin).and_then(|row| *excerpt.numbers.get(row - 1)?);
            if number.is_some() || body.contains(['─', '┬']) {
                self.framed(number, "│", &body);
            } else if body.contains('┆') || !body.contains('│') {
                self.framed(None, "┆", &body);
            }
        }
    }

    fn framed(&mut self, number: Option<usize>, frame: &str, body: &str) {
        let number = number.map(|number| number.to_string()).unwrap_or_default();
        let margin = self.paint(&format!("{number:>0$} {frame}", self.gutter), Color::Fixed(244));
        self.line(&format!("{margin}{body}"));
    }

    /// Writes `title: text`, with later lines under the start of the text.
    fn paragraph(&mut self, indentation: usize, title: &str, tint: Color, text: &str, width: usize) {
        let hang = indentation + title.len() + 2;
        let mut lead = format!("{:indentation$}{} ", "", self.paint(&format!("{title}:"), tint));
        for line in text.trim_end().split('\n') {
            for row in wrap(&shortened(line), width - hang) {
                self.line(&format!("{lead}{row}"));
                lead = " ".repeat(hang);
            }
        }
    }

    fn line(&mut self, line: &str) {
        self.text.push_str(line.trim_end());
        self.text.push('\n');
    }

    fn paint(&self, text: &str, tint: Color) -> String {
        text.fg(self.colour.then_some(tint)).to_string()
    }
}

/// A character as it can safely be shown: itself, or a picture or the number of one that would act
/// on the terminal, reorder the line, or not be seen.
fn push_visible(shown: &mut String, character: char) {
    match character {
        '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(character))),
        '\x7f' => shown.push('␡'),
        '\u{80}'..='\u{9f}'
        | '\u{ad}'
        | '\u{61c}'
        | '\u{200b}'
        | '\u{200e}'
        | '\u{200f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{feff}' => shown.push_str(&format!("<U+{:04X}>", u32::from(character))),
        _ => shown.push(character),
    }
}

/// One line of text, visible and of a readable length.
fn shortened(text: &str) -> String {
    let mut shown = String::new();
    let mut characters = text.chars();
    characters.by_ref().take(MAX_MESSAGE_CHARACTERS).for_each(|c| push_visible(&mut shown, c));
    if characters.next().is_some() {
        shown.push('…');
    }
    shown
}

/// Breaks a line at spaces outside backticks. An indented line is code, and stays whole.
fn wrap(line: &str, width: usize) -> Vec<&str> {
    if line.starts_with(' ') {
        return vec![line];
    }
    let mut rows = Vec::new();
    let (mut start, mut last_space, mut quoted) = (0, None, false);
    for (at, character) in line.char_indices() {
        quoted ^= character == '`';
        if character == ' ' && !quoted {
            last_space = Some(at);
        } else if let Some(space) = last_space.take_if(|_| line[start..at].chars().count() >= width) {
            rows.push(&line[start..space]);
            start = space + 1;
        }
    }
    rows.push(&line[start..]);
    rows
}

/// The line number in one of ariadne's margins, which may be coloured.
fn number_in(margin: &str) -> Option<usize> {
    margin.rsplit('m').next()?.trim().parse().ok()
}

/// ariadne paints unlabelled code a pale grey, character by character, which a light terminal hides.
fn without_greys(body: &str) -> String {
    const GREY: &str = "\x1b[38;5;249m";
    const RESET: &str = "\x1b[0m";
    let mut pieces = body.strip_prefix(RESET).unwrap_or(body).split(GREY);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |plain, piece| plain + &piece.replacen(RESET, "", 1))
}
