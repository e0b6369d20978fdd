//! A diagnostic for a web page, whose width is not known.
//!
//! Each sentence is one line, for the page to wrap. A line that starts with a space must keep its shape:
//!
//! ```text
//! error: `fuond` is not defined
//! Task 1, line 12: not found
//!   Writeln[$fuond].
//!            ^^^^^
//! help: Did you mean `found`?
//! ```

use astarte_tangle::Label;

use super::excerpt::Excerpt;
use super::shortened;
use crate::source::{Diagnostic, Place, Sources};

pub fn render(sources: &Sources, severity: &str, diagnostic: &Diagnostic, labels: &[Label<Place>]) -> String {
    let mut text = paragraph(severity, &diagnostic.message);
    text.extend(labels.iter().map(|label| quotation(sources, label)));
    text.extend(diagnostic.notes.iter().map(|note| paragraph("note", note)));
    text.extend(diagnostic.help.iter().map(|help| paragraph("help", help)));
    text
}

fn paragraph(title: &str, text: &str) -> String {
    let lines = Vec::from_iter(text.trim_end().split('\n').map(shortened));
    format!("{title}: {}\n", lines.join("\n"))
}

/// A label's place and words, and its first line of code with carets under it.
fn quotation(sources: &Sources, label: &Label<Place>) -> String {
    let file = label.place.file;
    let excerpt = Excerpt::new(sources, file, std::slice::from_ref(label));
    let (shown, line) = (&excerpt.labels[0], excerpt.text.lines().next().unwrap_or_default());
    let place = shortened(&sources.cite(file, excerpt.numbers[0].unwrap_or_default(), None));

    // An editor in a page shows no marks.
    let code = line.trim_start();
    let code = code.strip_prefix("%+").unwrap_or(code).trim_start();
    let margin = (line.chars().count() - code.chars().count()).min(shown.characters.start);
    let code = String::from_iter(line.trim_end().chars().skip(margin));
    let before = shown.characters.start - margin;
    let carets = "^".repeat(shown.characters.len().min(code.chars().count().saturating_sub(before)).max(1));
    format!("{place}: {}\n  {code}\n  {}{carets}\n", shown.text, " ".repeat(before))
}
