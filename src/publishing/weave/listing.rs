//! Code as HTML: highlighted, with its names and chunks linked.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use astarte_lang::analysis::{self, Analysis, Class, Definition, Kind};
use astarte_tangle::written::{ChunkName, Line, LineKind, Mention, Written};
use maud::{Markup, html};

use super::html::one_line;
use super::{Origin, Setting};

/// How many uses a chunk's header links to, which keeps the page linear in the document.
const MAX_USES_SHOWN: usize = 8;
/// How much of a type or a description is repeated at each use of its name, for the same reason.
const MAX_SUMMARY_BYTES: usize = 400;

/// One program, or one document in another language.
pub struct Listings<'a> {
    pub code: Written<'a>,
    pub analysis: Option<&'a Analysis>,
    pub chunks: BTreeMap<ChunkName, Chunk>,
    /// The ids of the elements written so far.
    pub ids: Vec<String>,
    /// The imported definitions used so far that have no page to link to, so the index lists them.
    pub borrowed: BTreeSet<usize>,
    /// What follows a listing that has a hole, by the listing's first line.
    pub solutions: BTreeMap<usize, Markup>,
    /// Which of the page's programs this is. The document's own is 0, and only it has an index.
    number: usize,
    /// Whether each line is in the language, as those of a `<<file: path>>=` need not be.
    is_astarte: Vec<bool>,
}

/// The lines on which a chunk is named.
#[derive(Default)]
pub struct Chunk {
    pub headers: Vec<usize>,
    uses: Vec<usize>,
}

impl<'a> Listings<'a> {
    pub fn new(code: Written<'a>, analysis: Option<&'a Analysis>, number: usize) -> Self {
        let mut chunks: BTreeMap<ChunkName, Chunk> = BTreeMap::new();
        for (index, line) in code.lines.iter().enumerate() {
            if let LineKind::Header(name) = &line.kind {
                chunks.entry(name.clone()).or_default().headers.push(index);
            }
            for name in line.uses() {
                chunks.entry(name.clone()).or_default().uses.push(index);
            }
        }
        let is_astarte = in_main_program(&code.lines, &chunks);
        let (ids, borrowed, solutions) = Default::default();
        Self { is_astarte, code, analysis, chunks, ids, borrowed, solutions, number }
    }

    pub fn write(&mut self, lines: Range<usize>, setting: &dyn Setting) -> Markup {
        html! {
            pre.listing data-program=(self.number) { code.nohighlight {
                @for index in lines.clone() {
                    @if index > lines.start && self.code.lines[index].starts_run { "\n" }
                    (self.line(index, setting)) "\n"
                }
            } }
            "\n"
            (self.solutions.remove(&lines.start).unwrap_or_default())
        }
    }

    /// The id of a definition that stands in this program.
    pub fn id(&self, definition: &Definition) -> String {
        let id = match definition.kind {
            Kind::Local => format!("at-{}", definition.place.range.start),
            _ => top_level_id(definition),
        };
        if self.number == 0 { id } else { format!("p{}-{id}", self.number) }
    }

    fn line(&mut self, index: usize, setting: &dyn Setting) -> Markup {
        let Line { code: range, kind, mentions, .. } = &self.code.lines[index];
        let (range, text) = (range.clone(), &self.code.code.text()[range.clone()]);
        if matches!(kind, LineKind::Header(_)) || self.code.lines[index].uses().next().is_some() {
            self.ids.push(chunk_id(index));
        }
        match kind {
            LineKind::Header(name) => self.header(name, index, text),
            LineKind::Use(name) => {
                let (indentation, spelling) = text.split_at(text.len() - text.trim_start().len());
                html! { (indentation) (self.chunk_link(name, spelling, Some(index))) }
            }
            LineKind::Escaped => html! { (text.replacen('@', "", 1)) },
            LineKind::Code => {
                let (mut html, mut written, mut line) = (Markup::default(), range.start, Some(index));
                for Mention { code, chunk } in mentions.clone() {
                    let spelling = &self.code.code.text()[code.clone()];
                    html.0 += &self.words(index, written..code.start, setting).0;
                    html.0 += &match chunk {
                        Some(name) => self.chunk_link(&name, spelling, line.take()).0,
                        None => html! { (spelling["@".len()..]) }.0,
                    };
                    written = code.end;
                }
                html! { (html) (self.words(index, written..range.end, setting)) }
            }
        }
    }

    /// A stretch of the line with this index.
    fn words(&mut self, index: usize, range: Range<usize>, setting: &dyn Setting) -> Markup {
        let (start, text) = (range.start, &self.code.code.text()[range]);
        match self.is_astarte[index] {
            true => with_words(text, |class, word| {
                self.word(class, start + word.start..start + word.end, setting)
            }),
            false => html! { (text) },
        }
    }

    /// The first use on a line has that `line`'s id.
    fn chunk_link(&self, name: &ChunkName, spelling: &str, line: Option<usize>) -> Markup {
        let target = self.chunks[name].headers.first().copied().or(line).unwrap_or_default();
        html! { a.chunk id=[line.map(chunk_id)] href={ "#" (chunk_id(target)) } { (spelling) } }
    }

    /// The links are empty and the style sheet shows their labels, so copying a listing copies only code.
    fn header(&self, name: &ChunkName, index: usize, text: &str) -> Markup {
        let Chunk { headers, uses, .. } = &self.chunks[name];
        let position = headers.partition_point(|&header| header < index);
        let link = |line, label| html! { a.chunk-link href={ "#" (chunk_id(line)) } aria-label=(label) {} };
        html! {
            span.chunk id=(chunk_id(index)) { (text) }
            @for (count, &line) in uses.iter().take(MAX_USES_SHOWN).enumerate() {
                (link(line, if count == 0 { "used here" } else { "and here" }))
            }
            @if let Some(&earlier) = headers[..position].last() { (link(earlier, "earlier part")) }
            @if let Some(&later) = headers.get(position + 1) { (link(later, "next part")) }
        }
    }

    fn word(&mut self, class: Class, range: Range<usize>, setting: &dyn Setting) -> Markup {
        let text = &self.code.code.text()[range.clone()];
        let place = self.code.code.range_in_document(range);
        let named =
            self.analysis.and_then(|analysis| Some((analysis, analysis.definition_in(place.clone())?)));
        let Some((analysis, index)) = named else {
            let Some(style) = class.style() else { return html! { (text) } };
            return html! { span class=(style) { (text) } };
        };
        let definition = &analysis.definitions[index];
        let style = match definition.kind {
            Kind::Local => "name",
            Kind::Value => "name global",
            Kind::Variant => "name variant",
            Kind::Type => "name type",
        };
        let own = analysis.defines(definition).then_some(&definition.place);
        let (id, href) = match own {
            Some(own) if place.contains(&own.range.start) => (Some(self.id(definition)), None),
            Some(_) => (None, Some(format!("#{}", self.id(definition)))),
            None => (None, self.foreign_address(analysis, index, setting)),
        };
        self.ids.extend(id.clone());
        // A listing has too many names to tab through, so `names.js` lets the arrow keys go among them.
        let (tabindex, title) = (href.is_some().then_some(-1), summary(definition));
        html! { a class=(style) id=[id] href=[href] tabindex=[tabindex] title=(title) { (text) } }
    }

    fn foreign_address(
        &mut self,
        analysis: &Analysis,
        index: usize,
        setting: &dyn Setting,
    ) -> Option<String> {
        let definition = &analysis.definitions[index];
        if let Some(page) = setting.page_of(Origin::of(definition, analysis)) {
            return Some(format!("{page}#{}", top_level_id(definition)));
        }
        self.borrowed.insert(index);
        (self.number == 0).then(|| format!("#import-{}", top_level_id(definition)))
    }
}

/// Whether each line is part of the main program. Each use looks a name up once, since a name may be long.
fn in_main_program(lines: &[Line], chunks: &BTreeMap<ChunkName, Chunk>) -> Vec<bool> {
    let mut is_reached = Vec::from_iter(lines.iter().map(|line| line.header.is_none()));
    let mut unvisited =
        Vec::from_iter(lines.iter().filter(|line| line.header.is_none()).flat_map(Line::uses));
    while let Some(name) = unvisited.pop() {
        let headers = &chunks[name].headers;
        if headers.first().is_none_or(|&first| is_reached[first]) {
            continue;
        }
        for &header in headers {
            for index in (header..lines.len()).take_while(|&index| lines[index].header == Some(header)) {
                is_reached[index] = true;
                unvisited.extend(lines[index].uses());
            }
        }
    }
    is_reached
}

/// Code that belongs to none of the page's programs, so that its names lead nowhere.
pub fn highlighted(code: &str) -> Markup {
    let words = with_words(code, |class, word| match class.style() {
        Some(style) => html! { span class=(style) { (code[word]) } },
        None => html! { (code[word]) },
    });
    html! { pre.listing { code.nohighlight { (words) "\n" } } }
}

/// The code, with each of its words as `write` gives it.
fn with_words(code: &str, mut write: impl FnMut(Class, Range<usize>) -> Markup) -> Markup {
    let mut written = 0;
    html! {
        @for (class, word) in analysis::words(code) {
            (code[std::mem::replace(&mut written, word.end)..word.start]) (write(class, word))
        }
        (code[written..])
    }
}

/// Made from the name alone, so that other pages can link to it.
pub fn top_level_id(definition: &Definition) -> String {
    let kind = if definition.kind == Kind::Type { "type" } else { "def" };
    format!("{kind}-{}", definition.name.replace('?', "-q").replace('\'', "-p"))
}

/// The id of the line with this index, which defines or uses a chunk.
pub fn chunk_id(line: usize) -> String {
    format!("chunk-{line}")
}

/// The name and its type, and on a second line its description.
pub fn summary(definition: &Definition) -> String {
    let mut summary = match (&definition.signature, definition.kind) {
        (Some(signature), _) => format!("{}: {}", definition.name, abridged(signature)),
        (None, Kind::Type) => format!("{}, a type", definition.name),
        (None, _) => definition.name.clone(),
    };
    if let Some(description) = &definition.description {
        summary = format!("{summary}\n{}", abridged(description));
    }
    summary
}

fn abridged(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(MAX_SUMMARY_BYTES)];
    one_line(kept) + if kept.len() < text.len() { "…" } else { "" }
}
