//! Tells a delimiter that prose only quotes, as a manual does, from one that is meant.

use std::ops::Range;

use astarte_tangle::{Document, Format};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::bytes::regex;

use super::bytes::holds_any;

/// The document's text with spaces in place of its code spans, its elements such as `<code>`, and the
/// blocks whose tags `is_quotation` accepts. What holds a marked line, even a hidden one, is no quotation.
pub fn blanked(document: &Document, format: Format, is_quotation: fn(&str) -> bool) -> Vec<u8> {
    let mut text = document.text().as_bytes().to_vec();
    let mut code_starts: Vec<usize> = marked_lines(document).map(|place| place.start).collect();
    code_starts.extend(document.as_written().hidden_marks);
    code_starts.sort_unstable();
    let blank = |text: &mut [u8], quotations: Vec<Range<usize>>| {
        quotations
            .into_iter()
            .filter(|range| !holds_any(range, &code_starts))
            .for_each(|range| text[range].fill(b' '));
    };
    if matches!(format, Format::Markdown | Format::Text) {
        blank(&mut text, in_markdown(document.text(), is_quotation));
    }
    if matches!(format, Format::Markdown | Format::Html) {
        // Two patterns, because in one, each `<pre>` that is never closed would cost a search to the end.
        let inline = regex!(r"(?is-u)<(?:code|tt|kbd|samp)\b.*?</(?:code|tt|kbd|samp)>");
        for element in [regex!(r"(?is-u)<pre\b.*?</pre>"), inline] {
            let found = element.find_iter(&text).map(|found| found.range()).collect();
            blank(&mut text, found);
        }
    }
    text
}

/// Where each marked line stands in the document's text.
fn marked_lines(document: &Document) -> impl Iterator<Item = Range<usize>> {
    document.as_written().lines.into_iter().filter_map(|line| line.place)
}

fn in_markdown(text: &str, is_quotation: fn(&str) -> bool) -> Vec<Range<usize>> {
    let events = Parser::new(text).into_offset_iter().filter(|(event, _)| match event {
        Event::Code(_) => true,
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tags))) => is_quotation(tags),
        Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => is_quotation(""),
        _ => false,
    });
    events.map(|(_, range)| range).collect()
}
