//! The prose of a document as a reader sees it, to find what a student has written there.

use astarte_tangle::{Document, Format};
use ego_tree::iter::Edge;
use scraper::{Html, Node};

use crate::publishing::weave::html::one_line;

/// Elements within which a paragraph goes on.
const INLINE: [&str; 17] = [
    "a", "b", "big", "code", "em", "font", "i", "kbd", "mark", "samp", "small", "span", "strong", "sub",
    "sup", "tt", "u",
];
const UNSEEN: [&str; 3] = ["script", "style", "title"];

/// Each paragraph on one line, so that an editor's wrapping makes no difference. In plain source, where
/// prose is comments, there are none.
pub fn paragraphs(document: &Document) -> Vec<String> {
    let (text, mut prose, mut copied) = (document.text(), String::new(), 0);
    for place in document.as_written().lines.iter().filter_map(|line| line.place.as_ref()) {
        prose.extend([text.get(copied..place.start).unwrap_or_default(), "\n\n"]);
        copied = place.end;
    }
    prose += &text[copied..];
    let prose = match document.format() {
        Format::Source => String::new(),
        Format::Html => visible_text(&prose),
        _ => prose.replace("\r\n", "\n").replace('\r', "\n"),
    };
    let lines: Vec<&str> =
        prose.lines().map(str::trim).map(|line| if line.starts_with("```") { "" } else { line }).collect();
    let paragraphs = lines.split(|line| line.is_empty()).map(|lines| one_line(&lines.join(" ")));
    paragraphs.filter(|paragraph| paragraph.contains(char::is_alphanumeric)).collect()
}

/// With an empty line between two blocks.
fn visible_text(html: &str) -> String {
    let (mut text, mut unseen) = (String::new(), 0);
    for edge in parsed(html).tree.root().traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        let opens = matches!(edge, Edge::Open(_));
        match node.value() {
            Node::Element(element) if UNSEEN.contains(&element.name()) => {
                unseen += if opens { 1 } else { -1 }
            }
            Node::Element(element) if !INLINE.contains(&element.name()) => text += "\n\n",
            Node::Text(words) if opens && unseen == 0 => text += &words.replace(['\r', '\n'], " "),
            _ => {}
        }
    }
    text
}

/// A page that would take the parser too long has no prose to show.
fn parsed(html: &str) -> Html {
    crate::publishing::weave::parse_html(html).unwrap_or_else(|_| Html::new_document())
}
