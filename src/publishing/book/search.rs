//! The text of each section of a book, for `search.js` to look through.

use ego_tree::iter::Edge;
use scraper::ElementRef;
use serde::Serialize;

use super::chapters::Page;
use super::contents::Chapter;
use crate::publishing::weave::html::{HEADINGS, one_line, title};
use crate::publishing::weave::{Term, parse_html};

/// `search.js` knows this path too.
pub const INDEX: &str = "searchindex.js";

/// The elements that may stand within a word.
const INLINE: [&str; 11] = ["a", "b", "code", "dfn", "em", "i", "mi", "mn", "span", "strong", "sub"];
const MAX_HEADING_TEXTS: usize = 32;

#[derive(Default, Serialize)]
struct Section {
    address: String,
    chapter: String,
    heading: String,
    /// The code in its heading.
    named: Vec<String>,
    /// What it sets apart as a term: in the first column of a table, say, or as a definition in a listing.
    defined: Vec<String>,
    /// The code in its sentences.
    quoted: Vec<String>,
    text: String,
}

/// The content of [`INDEX`]. It is a script, since a page on disk can load nothing else.
pub fn index(chapters: &[Chapter], pages: &[Page]) -> Result<String, String> {
    let mut all = Vec::new();
    for (Chapter { page: address, .. }, page) in chapters.iter().zip(pages) {
        let start = |id: Option<&str>, heading: String| Section {
            address: id.map_or(address.clone(), |id| format!("{address}#{id}")),
            chapter: page.title.clone(),
            heading,
            ..Section::default()
        };
        all.extend(sections(parse_html(&page.html.0)?.root_element(), start));
        for Term { name, id, summary } in &page.terms {
            let (named, text) = (vec![name.clone(), format!("_{name}_")], summary.replace('\n', " – "));
            all.push(Section { named, text, ..start(Some(id), name.clone()) });
        }
    }
    Ok(format!("self.astarteSections = {};\n", serde_json::json!(all)))
}

/// `start` makes a section of a heading's id and text.
fn sections(page: ElementRef, start: impl Fn(Option<&str>, String) -> Section) -> Vec<Section> {
    let (mut sections, mut section) = (Vec::new(), start(None, String::new()));
    // The element whose text is being passed over.
    let mut skipped = None;
    for edge in page.traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        if skipped.is_some() {
            skipped.take_if(|id| *id == node.id());
            continue;
        }
        let Some(element) = ElementRef::wrap(node) else {
            section.text += node.value().as_text().filter(|_| edge == Edge::Open(node)).map_or("", |it| it);
            continue;
        };
        let name = element.value().name();
        section.text += if INLINE.contains(&name) { "" } else { " " };
        if edge == Edge::Close(node) {
            continue;
        }
        if is_left_out(element) {
            skipped = Some(node.id());
        } else if HEADINGS.contains(&name) {
            sections.push(std::mem::replace(&mut section, start(element.attr("id"), title(element.text()))));
            let code = element.descendent_elements().filter(|it| it.value().name() == "code");
            section.named.extend(code.map(|it| title(it.text())));
            // A heading that is never closed holds the rest of the page.
            skipped = element.text().nth(MAX_HEADING_TEXTS).is_none().then_some(node.id());
        } else if is_term(element) {
            section.defined.push(title(element.text()));
        } else if name == "code" && !parent_is(element, "pre") {
            section.quoted.push(title(element.text()));
        }
    }
    sections.push(section);
    sections.iter_mut().for_each(|section| section.text = one_line(&section.text));
    sections.retain(|section| !section.heading.is_empty() || !section.text.is_empty());
    sections
}

/// A folded solution must not show among the results.
fn is_left_out(element: ElementRef) -> bool {
    let (name, mut classes) = (element.value().name(), element.value().classes());
    ["script", "style", "iframe"].contains(&name)
        || element.attr("hidden").is_some()
        || classes.any(|class| {
            matches!((name, class), ("details", "solution") | ("p", "downloads") | ("ul", "index"))
        })
}

fn is_term(element: ElementRef) -> bool {
    let opens_row = |cell: ElementRef| !cell.prev_siblings().any(|it| it.value().is_element());
    match element.value().name() {
        "dfn" | "dt" | "strong" | "em" => true,
        "a" => element.attr("id").is_some_and(|id| id.starts_with("def-") || id.starts_with("type-")),
        "td" => opens_row(element) && element.child_elements().next().is_none(),
        "code" => {
            parent_is(element, "td") && element.parent().and_then(ElementRef::wrap).is_some_and(opens_row)
        }
        _ => false,
    }
}

fn parent_is(element: ElementRef, name: &str) -> bool {
    element.parent().and_then(ElementRef::wrap).is_some_and(|parent| parent.value().name() == name)
}
