//! Gathers the stand-ins into listings, and finds the elements that held nothing else.
//!
//! Every line of code lands in exactly one listing, in order, whatever the prose did with its
//! stand-in: a line that a broken tag swallowed joins the next listing.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use astarte_tangle::written::Line;
use ego_tree::{NodeId, NodeRef};
use scraper::{Html, Node};

use super::prose::{CLOSE, OPEN};

#[derive(Default)]
pub struct Layout<'a> {
    /// The lines of each listing.
    pub listings: Vec<Range<usize>>,
    /// What to write for each text that is not written as it is, and for each `<br>` in a listing.
    pub replaced: HashMap<NodeId, Vec<Piece<'a>>>,
    /// The lines after the last stand-in, which follow the prose.
    pub left_over: Range<usize>,
    holds_prose: HashSet<NodeId>,
    holds_code: HashSet<NodeId>,
    holds_listing: HashSet<NodeId>,
    /// Whether no prose has come since the last stand-in.
    in_listing: bool,
    /// The `<pre>`, list item or the like that held the last stand-in.
    container: Option<NodeId>,
}

pub enum Piece<'a> {
    Text(&'a str),
    Listing(usize),
}

/// Elements that a reader sees though they have no text.
const VISIBLE: [&str; 10] =
    ["audio", "canvas", "embed", "hr", "iframe", "img", "input", "object", "svg", "video"];
/// Elements that mean something to a reader even if they hold only code.
const STRUCTURE: [&str; 13] = [
    "article",
    "aside",
    "blockquote",
    "dd",
    "details",
    "figure",
    "li",
    "ol",
    "section",
    "table",
    "td",
    "tr",
    "ul",
];
/// Elements whose text no reader sees.
pub const UNSEEN: [&str; 8] =
    ["iframe", "noembed", "noframes", "noscript", "script", "style", "template", "title"];

impl<'a> Layout<'a> {
    pub fn of(page: &'a Html, lines: &[Line]) -> Self {
        let mut layout = Self { left_over: 0..lines.len(), ..Self::default() };
        let mut unseen = HashSet::new();
        for node in page.tree.root().descendants() {
            let name = node.value().as_element().map_or("", |element| element.name());
            if UNSEEN.contains(&name) || node.parent().is_some_and(|parent| unseen.contains(&parent.id())) {
                unseen.insert(node.id());
            }
            match node.value() {
                Node::Text(text) if !unseen.contains(&node.id()) => layout.text(node, text, lines),
                _ if name == "br" && layout.in_listing => drop(layout.replaced.insert(node.id(), Vec::new())),
                _ if VISIBLE.contains(&name) => layout.prose(node),
                _ => {}
            }
        }
        layout
    }

    /// Whether the element only dressed the code, which now has a listing of its own.
    pub fn is_wrapping(&self, id: NodeId, name: &str) -> bool {
        self.holds_code.contains(&id)
            && !self.holds_prose.contains(&id)
            && !(self.holds_listing(id) && STRUCTURE.contains(&name))
    }

    pub fn holds_listing(&self, id: NodeId) -> bool {
        self.holds_listing.contains(&id)
    }

    fn text(&mut self, node: NodeRef<'a, Node>, text: &'a str, lines: &[Line]) {
        let mut pieces = Vec::new();
        for (index, part) in text.split(OPEN).enumerate() {
            let stand_in = part.split_once(CLOSE).filter(|_| index > 0);
            let (line, rest) = stand_in.map_or((None, part), |(line, rest)| (line.parse().ok(), rest));
            if let Some(line) = line.filter(|line| self.left_over.contains(line)) {
                // Plain source is all one listing.
                let end = if lines[line].place.is_some() { line + 1 } else { lines.len() };
                // A run stays in one listing, though a highlighter gave each line a cell of its own.
                let container = container_of(node);
                let has_moved = std::mem::replace(&mut self.container, container) != container;
                self.in_listing &= !(has_moved && lines[line].starts_run);
                pieces.extend(self.take_lines(node, end));
            }
            let is_blank = rest.trim().is_empty();
            // All that the tangler lets stand between the lines of a run is their numbers or bullets.
            let run_goes_on = lines.get(self.left_over.start).is_some_and(|next| !next.starts_run);
            if self.in_listing && (is_blank || run_goes_on && !rest.contains(char::is_alphabetic)) {
                if !is_blank {
                    note_with_ancestors(&mut self.holds_code, node);
                }
                continue;
            }
            if !is_blank {
                self.prose(node);
            }
            pieces.push(Piece::Text(rest));
        }
        if !matches!(pieces[..], [Piece::Text(kept)] if kept.len() == text.len()) {
            self.replaced.insert(node.id(), pieces);
        }
    }

    fn take_lines(&mut self, node: NodeRef<Node>, end: usize) -> Option<Piece<'a>> {
        note_with_ancestors(&mut self.holds_code, node);
        let start = std::mem::replace(&mut self.left_over.start, end);
        if std::mem::replace(&mut self.in_listing, true) {
            self.listings.last_mut()?.end = end;
            return None;
        }
        note_with_ancestors(&mut self.holds_listing, node);
        self.listings.push(start..end);
        Some(Piece::Listing(self.listings.len() - 1))
    }

    fn prose(&mut self, node: NodeRef<Node>) {
        self.in_listing = false;
        note_with_ancestors(&mut self.holds_prose, node);
    }
}

fn container_of(node: NodeRef<Node>) -> Option<NodeId> {
    let contains = |name: &str| name == "pre" || STRUCTURE.contains(&name);
    node.ancestors()
        .find(|it| it.value().as_element().is_some_and(|it| contains(it.name())))
        .map(|it| it.id())
}

/// Adds a node and all that hold it.
fn note_with_ancestors(set: &mut HashSet<NodeId>, node: NodeRef<Node>) {
    for node in std::iter::once(node).chain(node.ancestors()) {
        if !set.insert(node.id()) {
            break;
        }
    }
}
