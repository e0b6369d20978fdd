//! Parses a document's prose into a tree, with a stand-in where each line of code was.

use std::fmt::Write;

use astarte_tangle::Format;
use astarte_tangle::parser::Parser as HtmlParser;
use astarte_tangle::written::Written;
use html5ever::tree_builder::{TreeBuilder, TreeSink};
use maud::html;
use scraper::{Html, HtmlTreeSink};

use super::markdown;

/// A stand-in is a line's number between these two, which Unicode keeps for a program's own use.
pub const OPEN: char = '\u{fdd0}';
pub const CLOSE: char = '\u{fdd1}';

/// How deeply elements may nest. It is a browser's limit too, and past it parsing takes quadratic time.
const MAX_DEPTH: usize = 512;

/// How much is parsed between two looks at the depth.
const SLICE_BYTES: usize = 1024;

/// How much the tree may weigh for each byte. The parser repeats an unclosed `<b>` in every later paragraph.
const MAX_GROWTH: usize = 32;

/// The tree, or what keeps the page from being one.
pub fn parse(prose: String, format: Format) -> Result<Html, String> {
    parse_html(&match format {
        Format::Html => prose,
        Format::Markdown => markdown::to_html(&prose),
        Format::Source => format!("{OPEN}0{CLOSE}"),
        _ => from_text(&prose),
    })
}

pub fn with_stand_ins(text: &str, code: &Written) -> String {
    let mut prose = String::with_capacity(text.len());
    let mut markup = code.markup.iter().peekable();
    let mut copied = 0;
    for (index, line) in code.lines.iter().enumerate() {
        let Some(place) = &line.place else { continue };
        prose.push_str(text.get(copied..place.start).unwrap_or_default());
        let _ = write!(prose, "{OPEN}{index}{CLOSE}");
        while let Some(tag) = markup.next_if(|tag| tag.start < place.end) {
            prose.push_str(&text[tag.clone()]);
        }
        copied = place.end;
    }
    prose.push_str(&text[copied..]);
    prose.replace("\r\n", "\n").replace('\r', "\n")
}

fn from_text(prose: &str) -> String {
    html! { @for part in prose.split("\n\n") { p.as-typed { (part) } "\n" } }.into_string()
}

/// Refuses a page that is built to make the parser slow.
pub fn parse_html(mut html: &str) -> Result<Html, String> {
    let mut parser =
        HtmlParser::new(TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), Default::default()));
    let (mut known, mut room) = (0, MAX_GROWTH * (html.len() + SLICE_BYTES));
    while !html.is_empty() {
        let (slice, rest) = html.split_at(html.ceil_char_boundary(SLICE_BYTES));
        parser.feed(slice)?;
        html = rest;
        let page = parser.sink().sink.0.borrow();
        let count = page.tree.nodes().len();
        for node in page.tree.nodes().rev().take(count - std::mem::replace(&mut known, count)) {
            let Some(element) = node.value().as_element() else { continue };
            if node.ancestors().nth(MAX_DEPTH).is_some() {
                return Err(format!("the page nests more than the limit of {MAX_DEPTH} elements deep"));
            }
            let weight = element.attrs().fold(8, |sum, (name, value)| sum + name.len() + value.len());
            room = room
                .checked_sub(weight)
                .ok_or("tags such as `<b>` are left open over too many paragraphs")?;
        }
    }
    Ok(parser.finish().sink.finish())
}
