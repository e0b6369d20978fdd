//! Parses a document's prose into a tree, with a stand-in where each line of code was.

use std::fmt::Write;

use astarte_tangle::Format;
use astarte_tangle::parser::Parser as HtmlParser;
use astarte_tangle::written::Written;
use html5ever::tree_builder::{TreeBuilder, TreeSink};
use maud::{PreEscaped, html};
use pulldown_cmark::{BlockQuoteKind, CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use scraper::{Html, HtmlTreeSink};

use super::html::{end_tag, start_tag};
use super::maths;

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
        Format::Markdown => from_markdown(&prose),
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

fn from_markdown(prose: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_GFM;
    let prose = maths::with_plain_dollars_escaped(without_front_matter(prose), options);
    let mut pictures = 0;
    let events = Parser::new_ext(&prose, options | Options::ENABLE_MATH).map(|event| match event {
        // Every tag of a fence becomes a class, where pulldown-cmark would keep the first word.
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if !info.is_empty() => {
            let tags = info.split([' ', '\t', ',', '{', '}', '.']).filter(|tag| !tag.is_empty());
            let classes = format!("language-{}", tags.collect::<Vec<_>>().join(" "));
            Event::Html(html! { (PreEscaped("<pre>")) (start_tag("code", &[("class", classes)])) }.0.into())
        }
        Event::Start(Tag::BlockQuote(Some(kind))) => Event::Html(alert(kind).into()),
        // A picture's description is an attribute, which holds only text.
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => {
            pictures += if matches!(event, Event::Start(_)) { 1 } else { -1 };
            event
        }
        Event::InlineMath(tex) | Event::DisplayMath(tex) if pictures > 0 => Event::Text(tex),
        Event::InlineMath(tex) => formula(&tex, "$"),
        Event::DisplayMath(tex) => formula(&tex, "$$"),
        other => other,
    });
    let mut html = String::from("<!DOCTYPE html><body>");
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

/// The start of a quote that opens with `[!NOTE]` or the like.
fn alert(kind: BlockQuoteKind) -> String {
    let title = match kind {
        BlockQuoteKind::Note => "Note",
        BlockQuoteKind::Tip => "Tip",
        BlockQuoteKind::Important => "Important",
        BlockQuoteKind::Warning => "Warning",
        BlockQuoteKind::Caution => "Caution",
    };
    let class = format!("alert alert-{}", title.to_lowercase());
    html! { (start_tag("blockquote", &[("class", class)])) p.alert-title { (title) } "\n" }.0
}

fn formula(tex: &str, fence: &str) -> Event<'static> {
    let (start, end) = (start_tag(maths::ELEMENT, &[("fence", fence)]), end_tag(maths::ELEMENT));
    Event::InlineHtml(html! { (start) (tex) (end) }.0.into())
}

/// pulldown-cmark's own option would also drop prose that stands between two rules further down.
fn without_front_matter(prose: &str) -> &str {
    let is_setting = |line: &str| line.split_once(": ").is_some_and(|(key, _)| !key.contains(' '));
    match prose.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")) {
        Some((matter, rest)) if matter.lines().next().is_some_and(is_setting) => rest,
        _ => prose,
    }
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
