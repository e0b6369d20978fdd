//! Writes the prose out again, with the listings in it and its addresses put right.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::Path;
use std::sync::LazyLock;

use astarte_lang::Diagnostic;
use astarte_lang::wording::reason;
use ego_tree::iter::Edge;
use ego_tree::{NodeId, NodeRef};
use regex::{Captures, Regex};
use scraper::node::Element;
use scraper::{ElementRef, Html, Node};

use super::html::{Address, escape, slug, title};
use super::layout::{Layout, Piece};
use super::listing::Listings;
use super::prose::OPEN;
use super::{Purpose, Report, Runnable, Setting, Source, Term, index};

const VOID: [&str; 10] = ["area", "br", "col", "embed", "hr", "img", "input", "source", "track", "wbr"];
const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

static CSS_URL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:url\(\s*["']?([^"')]*)["']?\s*\))"#).expect("the pattern is valid"));
/// Text is escaped, so in what was written this matches attributes alone.
static ID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#" (?:id|name)="([^"]*)""#).expect("the pattern is valid"));

/// A document as HTML, yet to be put in a page.
pub struct Woven {
    /// Its first heading, or else its `<title>`.
    pub title: Option<String>,
    pub has_main_heading: bool,
    pub language: Option<String>,
    /// The author's style sheets.
    pub styles: Vec<String>,
    /// The attributes of the author's `<body>`, written out.
    pub body_attributes: String,
    pub body: String,
    /// Every place that a link can lead to.
    pub ids: HashSet<String>,
    pub terms: Vec<Term>,
    pub has_code: bool,
    pub has_samples: bool,
    pub programs: Vec<Runnable>,
    pub source: Source,
}

pub struct Writer<'a> {
    path: &'a Path,
    listings: Listings<'a>,
    setting: &'a mut dyn Setting,
    report: &'a mut Report,
    woven: Woven,
    /// The last number that told apart the headings of one text.
    repeats: HashMap<String, usize>,
}

impl<'a> Writer<'a> {
    pub fn new(
        path: &'a Path,
        source: Source,
        listings: Listings<'a>,
        setting: &'a mut dyn Setting,
        report: &'a mut Report,
    ) -> Self {
        let woven = Woven {
            title: None,
            has_main_heading: false,
            language: None,
            styles: Vec::new(),
            body_attributes: String::new(),
            body: String::new(),
            ids: HashSet::new(),
            terms: index::terms(&listings),
            has_samples: false,
            programs: Vec::new(),
            has_code: !listings.code.lines.is_empty(),
            source,
        };
        Self { path, listings, setting, report, woven, repeats: HashMap::new() }
    }

    /// `blocks` is what to write in place of certain elements.
    pub fn write(mut self, page: &Html, layout: &Layout, blocks: HashMap<NodeId, String>) -> Woven {
        self.woven.has_samples = !blocks.is_empty();
        let authors_ids = page.tree.values().filter_map(|node| node.as_element()?.id());
        self.woven.ids.extend(authors_ids.map(str::to_owned));
        // What closes each open element, or `None` where its content is passed over.
        let mut closers: Vec<Option<String>> = Vec::new();
        for edge in page.tree.root().traverse() {
            match edge {
                Edge::Open(_) if closers.last().is_some_and(Option::is_none) => closers.push(None),
                Edge::Open(node) => closers.push(match blocks.get(&node.id()) {
                    Some(block) => {
                        self.woven.body.push_str(block);
                        None
                    }
                    None => self.open(node, layout),
                }),
                Edge::Close(_) => self.woven.body.extend(closers.pop().flatten()),
            }
        }
        if !layout.left_over.is_empty() {
            self.listings.write(layout.left_over.clone(), self.setting, &mut self.woven.body);
        }
        let index = index::index(&self.listings);
        if !index.is_empty() {
            let id = self.unused_id("index");
            let heading = format!("<h2 id=\"{id}\"><a class=\"header\" href=\"#{id}\">Index</a></h2>");
            let _ = write!(self.woven.body, "\n{heading}\n{index}");
        }
        self.woven.ids.extend(ID.captures_iter(&self.woven.body).map(|found| found[1].to_owned()));
        self.woven
    }

    fn open(&mut self, node: NodeRef<Node>, layout: &Layout) -> Option<String> {
        if let Some(pieces) = layout.replaced.get(&node.id()) {
            for piece in pieces {
                match *piece {
                    Piece::Text(text) => self.woven.body.push_str(&escape(text)),
                    Piece::Listing(index) => {
                        self.listings.write(
                            layout.listings[index].clone(),
                            self.setting,
                            &mut self.woven.body,
                        );
                    }
                }
            }
            return None;
        }
        match (node.value(), ElementRef::wrap(node)) {
            (_, Some(element)) => return self.element(element, layout),
            (Node::Text(text), _) => self.woven.body.push_str(&escape(text)),
            _ => {}
        }
        Some(String::new())
    }

    fn element(&mut self, node: ElementRef, layout: &Layout) -> Option<String> {
        let element = node.value();
        let text = || node.text().collect::<String>();
        let is_in_drawing = &*element.name.ns != "http://www.w3.org/1999/xhtml";
        let name = match element.name() {
            "html" => {
                self.woven.language = element.attr("lang").map(str::to_owned);
                return Some(String::new());
            }
            "head" => return Some(String::new()),
            "body" => {
                self.woven.body_attributes = self.attributes(element);
                return Some(String::new());
            }
            "title" if !is_in_drawing => {
                self.woven.title.get_or_insert_with(|| title(node.text()));
                return None;
            }
            "style" => return self.style(&text(), "", element),
            "link" => return self.linked_style(element),
            "meta" | "base" | "template" | "noscript" | "noembed" | "noframes" => return None,
            name if layout.is_wrapping(node.id(), name) => {
                self.woven.body.extend(element.id().map(|id| format!("<span id=\"{}\"></span>", escape(id))));
                return Some(String::new());
            }
            "p" if layout.holds_listing(node.id()) => "div",
            "textarea" if layout.holds_listing(node.id()) => "pre",
            "xmp" | "plaintext" | "listing" => "pre",
            name => name,
        };
        let attributes = self.attributes(element);
        if HEADINGS.contains(&name) {
            return Some(self.heading(node, &attributes));
        }
        let _ = match name {
            "table" => write!(self.woven.body, "<div class=\"table-wrapper\"><table{attributes}>"),
            _ => write!(self.woven.body, "<{name}{attributes}>"),
        };
        match name {
            "script" if !is_in_drawing => {
                let _ = write!(self.woven.body, "{}</script>", text());
                None
            }
            "table" => Some("</table></div>".to_owned()),
            _ if VOID.contains(&name) => None,
            _ => Some(format!("</{name}>")),
        }
    }

    fn heading(&mut self, node: ElementRef, attributes: &str) -> String {
        let name = node.value().name();
        let texts = node.text().filter(|text| !text.contains(OPEN));
        let text = title(texts);
        if name == "h1" && !text.is_empty() && !std::mem::replace(&mut self.woven.has_main_heading, true) {
            self.woven.title = Some(text.clone());
        }
        let (id, id_attribute) = match node.value().id() {
            Some(id) => (escape(id), String::new()),
            None => {
                let id = self.unused_id(&slug(&text));
                (id.clone(), format!(" id=\"{id}\""))
            }
        };
        let _ = write!(self.woven.body, "<{name}{attributes}{id_attribute}>");
        if node.descendent_elements().any(|inner| inner.value().name() == "a") {
            return format!("</{name}>");
        }
        let _ = write!(self.woven.body, "<a class=\"header\" href=\"#{id}\">");
        format!("</a></{name}>")
    }

    fn unused_id(&mut self, wanted: &str) -> String {
        let repeats = self.repeats.entry(wanted.to_owned()).or_default();
        let mut id = wanted.to_owned();
        while id.is_empty() || !self.woven.ids.insert(id.clone()) {
            *repeats += 1;
            id = format!("{wanted}-{repeats}");
        }
        id
    }

    fn attributes(&mut self, element: &Element) -> String {
        let mut written = String::new();
        for (name, value) in element.attrs() {
            let value = match (element.name(), name) {
                // The plain `src` beside it is enough.
                (_, "srcset") => continue,
                ("a" | "area" | "use", "href") | ("iframe", "src") => self.address(value, "", Purpose::Link),
                ("image", "href") | ("object", "data") | (_, "src" | "poster") => {
                    self.address(value, "", Purpose::Part)
                }
                (_, "style") => self.with_addresses(value, ""),
                _ => value.to_owned(),
            };
            let _ = write!(written, " {}=\"{}\"", escape(name), escape(&value));
        }
        written
    }

    /// `folder` leads from the document to the file in which `url` is written.
    fn address(&mut self, url: &str, folder: &str, purpose: Purpose) -> String {
        let (diagnostic, label) = match Address::parse(url) {
            Address::Remote if purpose == Purpose::Part => (
                Diagnostic::warning("this part of the page needs a network")
                    .help("Keep a copy beside the document, and name that."),
                "it is on another site".to_owned(),
            ),
            Address::Local { path, .. } if path.is_empty() && purpose == Purpose::Part => {
                return url.to_owned();
            }
            Address::Local { path, fragment } => {
                match self.setting.address(&format!("{folder}{path}"), fragment.as_deref(), purpose) {
                    Ok(address) => return address.unwrap_or_else(|| url.to_owned()),
                    Err(why) => (self.setting.broken("this link is broken"), why),
                }
            }
            Address::Remote | Address::Inline => return url.to_owned(),
        };
        self.report.add_at(&self.woven.source, url, &label, diagnostic);
        url.to_owned()
    }

    fn with_addresses(&mut self, css: &str, folder: &str) -> String {
        let replace = |found: &Captures| match self.address(&found[1], folder, Purpose::Part) {
            same if same == found[1] => found[0].to_owned(),
            address => format!("url(\"{address}\")"),
        };
        CSS_URL.replace_all(css, replace).into_owned()
    }

    fn style(&mut self, css: &str, folder: &str, element: &Element) -> Option<String> {
        // A sheet that was a file of its own may hold anything, and now stands in a `<style>`.
        let css = self.with_addresses(css, folder).replace("</", "<\\/");
        self.woven.styles.push(match element.attr("media") {
            Some(media) => format!("@media {} {{\n{css}\n}}", media.replace('<', "")),
            None => css,
        });
        None
    }

    fn linked_style(&mut self, element: &Element) -> Option<String> {
        element.attr("rel").filter(|rel| rel.eq_ignore_ascii_case("stylesheet"))?;
        let url = element.attr("href")?;
        let Address::Local { path, .. } = Address::parse(url) else {
            let address = self.address(url, "", Purpose::Part);
            let _ = write!(self.woven.body, "<link rel=\"stylesheet\" href=\"{}\">", escape(&address));
            return None;
        };
        let file = self.path.parent()?.join(&path);
        let css = match file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("css")) {
            true => self.setting.read(&file).map_err(|error| reason(&error)),
            false => Err("a style sheet's name must end in `.css`".to_owned()),
        };
        match css {
            Ok(css) => {
                let folder = path.rfind('/').map_or("", |slash| &path[..=slash]);
                self.style(String::from_utf8_lossy(&css).trim_start_matches('\u{feff}'), folder, element)
            }
            Err(why) => {
                let broken = self.setting.broken("cannot read this style sheet");
                self.report.add_at(&self.woven.source, url, &why, broken);
                None
            }
        }
    }
}
