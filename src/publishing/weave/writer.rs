//! Writes the prose out again, with the listings in it and its addresses put right.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use astarte_lang::Diagnostic;
use astarte_lang::wording::reason;
use ego_tree::iter::Edge;
use ego_tree::{NodeId, NodeRef};
use maud::{Markup, PreEscaped, Render, html};
use regex::{Captures, regex};
use scraper::node::Element;
use scraper::{ElementRef, Html, Node};

use super::html::{Address, HEADINGS, end_tag, slug, start_tag, title};
use super::layout::{Layout, Piece};
use super::listing::Listings;
use super::maths::Formula;
use super::prose::OPEN;
use super::{Broken, Purpose, Report, Runnable, Setting, Source, Term, index, maths};

const VOID: [&str; 10] = ["area", "br", "col", "embed", "hr", "img", "input", "source", "track", "wbr"];
/// The elements whose text is never a formula. Plain text has the class `as-typed`.
const VERBATIM: [&str; 10] = ["code", "kbd", "math", "option", "pre", "samp", "svg", "textarea", "tt", "xmp"];

/// A document as HTML, yet to be put in a page.
#[derive(Default)]
pub struct Woven {
    /// Its first heading, or else its `<title>`.
    pub title: Option<String>,
    pub has_main_heading: bool,
    pub language: Option<String>,
    /// The author's style sheets.
    pub styles: Vec<String>,
    /// The attributes of the author's `<body>`.
    pub body_attributes: Vec<(String, String)>,
    pub body: Markup,
    /// Every place that a link can lead to.
    pub ids: HashSet<String>,
    pub terms: Vec<Term>,
    pub has_code: bool,
    pub has_samples: bool,
    pub programs: Vec<Runnable>,
}

pub struct Writer<'a> {
    path: &'a Path,
    source: &'a Source,
    listings: Listings<'a>,
    setting: &'a mut dyn Setting,
    report: &'a mut Report,
    woven: Woven,
    /// The `name` attributes written so far, which a link can lead to as it can to an id.
    names: Vec<String>,
    /// For each slug, the last suffix that was added to make a heading's id unique.
    repeats: HashMap<String, usize>,
    /// Each with where it goes in the body.
    formulas: Vec<(usize, Formula)>,
}

impl<'a> Writer<'a> {
    pub fn new(
        path: &'a Path,
        source: &'a Source,
        listings: Listings<'a>,
        setting: &'a mut dyn Setting,
        report: &'a mut Report,
    ) -> Self {
        let (woven, names, repeats, formulas) = Default::default();
        Self { path, source, listings, setting, report, woven, names, repeats, formulas }
    }

    /// `blocks` is what to write in place of certain elements.
    pub fn write(mut self, page: &Html, layout: &Layout, blocks: HashMap<NodeId, Markup>) -> Woven {
        self.woven.terms = index::terms(&self.listings);
        self.woven.has_code = !self.listings.code.lines.is_empty();
        self.woven.has_samples = !blocks.is_empty();
        let authors_ids = page.tree.values().filter_map(|node| node.as_element()?.id());
        self.woven.ids.extend(authors_ids.map(str::to_owned));
        // The end tags of each open element, or `None` if its content is skipped.
        let mut closers: Vec<Option<Markup>> = Vec::new();
        for edge in page.tree.root().traverse() {
            match edge {
                Edge::Open(_) if closers.last().is_some_and(Option::is_none) => closers.push(None),
                Edge::Open(node) => closers.push(match blocks.get(&node.id()) {
                    Some(block) => {
                        self.push(block);
                        None
                    }
                    None => self.open(node, layout),
                }),
                Edge::Close(_) => self.push(closers.pop().flatten().unwrap_or_default()),
            }
        }
        if !layout.left_over.is_empty() {
            self.push_listing(layout.left_over.clone());
        }
        if let Some(index) = index::index(&mut self.listings) {
            let id = self.unused_id("index");
            self.push(html! { "\n" h2 id=(id) { a.header href={ "#" (id) } { "Index" } } "\n" (index) });
        }
        self.fill_in_formulas();
        self.woven.ids.extend(self.names.into_iter().chain(self.listings.ids));
        self.woven
    }

    /// Appends to the body. Text is escaped, and [`Markup`] is not.
    fn push(&mut self, content: impl Render) {
        content.render_to(&mut self.woven.body.0);
    }

    fn push_listing(&mut self, lines: Range<usize>) {
        let listing = self.listings.write(lines, self.setting);
        self.push(listing);
    }

    fn push_text(&mut self, node: NodeRef<Node>, text: &str) {
        let mut written = 0;
        for (start, formula) in Formula::all_in(text).take_while(|_| !is_verbatim(node)) {
            self.push(&text[std::mem::replace(&mut written, start + formula.typed.len())..start]);
            self.push_formula(formula);
        }
        self.push(&text[written..]);
    }

    fn push_formula(&mut self, formula: Formula) {
        self.formulas.push((self.woven.body.0.len(), formula));
    }

    /// They are typeset last, and together, since one may refer to a later one.
    fn fill_in_formulas(&mut self) {
        let (offsets, formulas): (Vec<_>, Vec<_>) = std::mem::take(&mut self.formulas).into_iter().unzip();
        let (body, mut written) = (std::mem::take(&mut self.woven.body.0), 0);
        for ((offset, formula), typeset) in offsets.into_iter().zip(&formulas).zip(maths::typeset(&formulas))
        {
            self.push(PreEscaped(&body[std::mem::replace(&mut written, offset)..offset]));
            match typeset {
                Ok(mathml) => self.push(mathml),
                Err(why) => {
                    let warning = Diagnostic::warning("this formula is shown as typed")
                        .help("Mend its TeX. If it is no formula, write `\\$` for a dollar sign.");
                    self.report.add_at(self.source, formula.tex.trim(), &why, warning);
                    self.push(&formula.typed);
                }
            }
        }
        self.push(PreEscaped(&body[written..]));
    }

    /// Writes the start of a node, and returns its end tags, or `None` to skip its content.
    fn open(&mut self, node: NodeRef<Node>, layout: &Layout) -> Option<Markup> {
        if let Some(pieces) = layout.replaced.get(&node.id()) {
            for piece in pieces {
                match *piece {
                    Piece::Text(text) => self.push_text(node, text),
                    Piece::Listing(index) => self.push_listing(layout.listings[index].clone()),
                }
            }
            return None;
        }
        match (node.value(), ElementRef::wrap(node)) {
            (_, Some(element)) => return self.element(element, layout),
            (Node::Text(text), _) => self.push_text(node, text),
            _ => {}
        }
        Some(Markup::default())
    }

    fn element(&mut self, node: ElementRef, layout: &Layout) -> Option<Markup> {
        let element = node.value();
        let text = || node.text().collect::<String>();
        let is_in_drawing = &*element.name.ns != "http://www.w3.org/1999/xhtml";
        let name = match element.name() {
            "html" => {
                self.woven.language = element.attr("lang").map(str::to_owned);
                return Some(Markup::default());
            }
            maths::ELEMENT if !layout.holds_listing(node.id()) => {
                let formula = formula_in(node);
                match is_verbatim(*node) {
                    true => self.push(formula.typed),
                    false => self.push_formula(formula),
                }
                return None;
            }
            "pre"
                if node.child_elements().any(|it| it.attr("class") == Some("language-math"))
                    && !text().contains(OPEN) =>
            {
                self.push_formula(Formula { typed: text(), tex: text(), is_block: true });
                return None;
            }
            "head" => return Some(Markup::default()),
            "body" => {
                self.woven.body_attributes = self.attributes(element);
                return Some(Markup::default());
            }
            "title" if !is_in_drawing => {
                self.woven.title.get_or_insert_with(|| title(node.text()));
                return None;
            }
            "style" => return self.style(&text(), "", element),
            "link" => return self.linked_style(element),
            "meta" | "base" | "template" | "noscript" | "noembed" | "noframes" => return None,
            name if layout.is_wrapping(node.id(), name) => {
                self.push(html! { @if let Some(id) = element.id() { span id=(id) {} } });
                return Some(Markup::default());
            }
            "p" if layout.holds_listing(node.id()) => "div",
            "textarea" if layout.holds_listing(node.id()) => "pre",
            "xmp" | "plaintext" | "listing" => "pre",
            name => name,
        };
        let attributes = self.attributes(element);
        self.names.extend(element.attr("name").map(str::to_owned));
        if HEADINGS.contains(&name) {
            return Some(self.heading(node, attributes));
        }
        if name == "table" {
            self.push(start_tag("div", &[("class", "table-wrapper")]));
        }
        self.push(start_tag(name, &attributes));
        match name {
            "script" if !is_in_drawing => {
                self.push(html! { (PreEscaped(text())) (end_tag(name)) });
                None
            }
            "table" => Some(html! { (end_tag(name)) (end_tag("div")) }),
            _ if VOID.contains(&name) => None,
            _ => Some(end_tag(name)),
        }
    }

    fn heading(&mut self, node: ElementRef, mut attributes: Vec<(String, String)>) -> Markup {
        let name = node.value().name();
        let text = title(node.text().filter(|text| !text.contains(OPEN)));
        if name == "h1" && !text.is_empty() && !std::mem::replace(&mut self.woven.has_main_heading, true) {
            self.woven.title = Some(title_in(node));
        }
        let id = node.value().id().map_or_else(|| self.unused_id(&slug(&text)), str::to_owned);
        attributes.extend(node.value().id().is_none().then(|| ("id".to_owned(), id.clone())));
        self.push(start_tag(name, &attributes));
        if node.descendent_elements().any(|inner| inner.value().name() == "a") {
            return end_tag(name);
        }
        self.push(start_tag("a", &[("class", "header"), ("href", &format!("#{id}"))]));
        html! { (end_tag("a")) (end_tag(name)) }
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

    fn attributes(&mut self, element: &Element) -> Vec<(String, String)> {
        let mut written = Vec::new();
        for (name, value) in element.attrs() {
            let rewritten = match (element.name(), name) {
                // The plain `src` beside it is enough.
                (_, "srcset") => continue,
                ("a" | "area" | "use", "href") | ("iframe", "src") => self.address(value, "", Purpose::Link),
                ("image", "href") | ("object", "data") | (_, "src" | "poster") => {
                    self.address(value, "", Purpose::Part)
                }
                (_, "style") => Some(self.with_addresses(value, "")),
                _ => None,
            };
            if rewritten.as_deref() != Some(super::NOWHERE) {
                written.push((name.to_owned(), rewritten.unwrap_or_else(|| value.to_owned())));
            }
        }
        written
    }

    /// The address to write in place of `url`, or `None` to keep it. `folder` is the path from the
    /// document to the file that holds `url`.
    fn address(&mut self, url: &str, folder: &str, purpose: Purpose) -> Option<String> {
        let (diagnostic, label) = match Address::parse(url) {
            Address::Remote if purpose == Purpose::Part => (
                Diagnostic::warning("this part of the page needs a network")
                    .help("Keep a copy beside the document, and name that."),
                "it is on another site".to_owned(),
            ),
            Address::Local { path, .. } if path.is_empty() && purpose == Purpose::Part => return None,
            Address::Local { path, fragment } => {
                match self.setting.address(&format!("{folder}{path}"), fragment.as_deref(), purpose) {
                    Ok(address) => return address,
                    Err(Broken { why, leaves_book: true }) => {
                        (Diagnostic::warning("this link leaves the book"), why)
                    }
                    Err(Broken { why, .. }) => (self.setting.broken("this link is broken"), why),
                }
            }
            Address::Remote | Address::Inline => return None,
        };
        self.report.add_at(self.source, url, &label, diagnostic);
        None
    }

    fn with_addresses(&mut self, css: &str, folder: &str) -> String {
        let replace = |found: &Captures| match self.address(&found[1], folder, Purpose::Part) {
            None => found[0].to_owned(),
            Some(address) => format!("url(\"{address}\")"),
        };
        let css_url = regex!(r#"(?:url\(\s*["']?([^"')]*)["']?\s*\))"#);
        css_url.replace_all(css, replace).into_owned()
    }

    fn style(&mut self, css: &str, folder: &str, element: &Element) -> Option<Markup> {
        // A linked sheet may contain `</style>`, which would end the element that it is embedded in.
        let css = self.with_addresses(css, folder).replace("</", "<\\/");
        self.woven.styles.push(match element.attr("media") {
            Some(media) => format!("@media {} {{\n{css}\n}}", media.replace('<', "")),
            None => css,
        });
        None
    }

    fn linked_style(&mut self, element: &Element) -> Option<Markup> {
        element.attr("rel").filter(|rel| rel.eq_ignore_ascii_case("stylesheet"))?;
        let url = element.attr("href")?;
        let Address::Local { path, .. } = Address::parse(url) else {
            let address = self.address(url, "", Purpose::Part);
            self.push(html! { link rel="stylesheet" href=(address.as_deref().unwrap_or(url)); });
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
                self.report.add_at(self.source, url, &why, broken);
                None
            }
        }
    }
}

fn formula_in(element: ElementRef) -> Formula {
    let typed = element.attr("typed").unwrap_or_default().to_owned();
    Formula { typed, tex: element.text().collect(), is_block: element.attr("display") == Some("block") }
}

/// A heading as plain text, formulas and all.
fn title_in(heading: ElementRef) -> String {
    const MOST_PARTS: usize = 50;
    let part = |node: NodeRef<Node>| {
        let text = node.value().as_text().filter(|text| !text.contains(OPEN))?;
        Some(match node.parent().and_then(ElementRef::wrap) {
            _ if is_verbatim(node) => text.to_string(),
            Some(parent) if parent.value().name() == maths::ELEMENT => formula_in(parent).as_text(),
            _ => maths::with_formulas_as_text(&text[..text.floor_char_boundary(1000)]),
        })
    };
    title(Vec::from_iter(heading.descendants().filter_map(part).take(MOST_PARTS)).iter().map(String::as_str))
}

fn is_verbatim(node: NodeRef<Node>) -> bool {
    let mut around = node.ancestors().filter_map(|it| it.value().as_element());
    around.any(|element| VERBATIM.contains(&element.name()) || element.attr("class") == Some("as-typed"))
}
