//! The search as one self-contained page. `tree.js` describes the data that it is given.

use std::collections::HashMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::{Value as Json, json};

use astarte_lang::limits::{MAX_TREE_BYTES, MAX_TREE_STEPS};
use astarte_lang::search::{Change, Event, EventKind, Span, describe, follow};
use astarte_lang::world::Streams;
use astarte_lang::{Machine, Program, Settings, Status, Task};

/// How much code is shown on each side of a place, in lines and at most in bytes.
const CONTEXT_LINES: usize = 3;
const CONTEXT_BYTES: usize = 400;

/// A page, and how the run that it shows ended.
pub struct Tree {
    /// The HTML.
    pub page: String,
    /// What the page says of how the run ended, or of where it is cut.
    pub summary: String,
    /// None if the search was cut.
    pub status: Option<Status>,
}

/// Runs a traced program until it ends or has `most_nodes`, and makes the page of its search.
pub fn tree(
    traced: &Program,
    mut settings: Settings,
    streams: &mut impl Streams,
    title: &str,
    most_nodes: usize,
) -> Tree {
    settings.limits.steps.get_or_insert(MAX_TREE_STEPS);
    let mut data = Data {
        program: traced,
        steps: Vec::new(),
        texts: Table::default(),
        places: Table::default(),
        nodes: 0,
        bytes: 0,
    };
    let status = follow(&mut Machine::new(traced, Task::Execute, settings), streams, |event| {
        data.add(event, most_nodes)
    });
    let summary = match &status {
        None if data.bytes > MAX_TREE_BYTES => {
            format!("The search is cut after {} nodes, at {} MiB of steps.", data.nodes, MAX_TREE_BYTES >> 20)
        }
        None => format!("The search is cut after its first {most_nodes} nodes."),
        Some(status) if let Some(why) = status.why() => {
            format!("The run stopped: {}.", why.message)
        }
        Some(Status::Finished) => "The run finished.".to_owned(),
        Some(_) => "The run stopped for want of input.".to_owned(),
    };
    let places: Vec<Json> = data.places.values.iter().map(|&span| place(traced, span)).collect();
    let json = json!({ "title": title, "summary": summary, "texts": data.texts.values, "places": places, "steps": data.steps });
    Tree { page: page(&json).into_string(), summary, status }
}

fn page(data: &Json) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Search" }
                style { (PreEscaped(include_str!("tree.css"))) }
            }
            body {
                (PreEscaped(include_str!("tree.html")))
                // With no `<` in it, nothing in the data can end its element.
                script #data type="application/json" { (PreEscaped(data.to_string().replace('<', "\\u003c"))) }
                script type="module" { (PreEscaped(include_str!("tree.js"))) }
            }
        }
    }
}

struct Data<'run> {
    program: &'run Program,
    steps: Vec<Json>,
    texts: Table<String>,
    places: Table<Span>,
    nodes: usize,
    /// Roughly the size of the page.
    bytes: usize,
}

impl Data<'_> {
    /// False, with nothing added, if the page is full.
    fn add(&mut self, event: Event, most_nodes: usize) -> bool {
        let starts_node = matches!(
            event.kind,
            EventKind::Started { .. } | EventKind::Chose { .. } | EventKind::WentOn { .. }
        );
        if starts_node && self.nodes == most_nodes || self.bytes > MAX_TREE_BYTES {
            return false;
        }
        self.nodes += usize::from(starts_node);
        let said = describe(&event, self.program).map(|text| self.text(text));
        let (kind, details) = match event.kind {
            EventKind::Forked => return true,
            EventKind::Started { is_value } => (if is_value { "make" } else { "start" }, json!([-1])),
            EventKind::Chose { parent, .. } => ("choose", json!([parent])),
            EventKind::WentOn { parent, .. } => ("go on", json!([parent])),
            EventKind::Resumed { node } => ("resume", json!([node])),
            EventKind::Failed { .. } => ("fail", json!([])),
            EventKind::Succeeded(_) => ("succeed", json!([])),
            EventKind::Printed(text) => ("print", json!([self.text(text)])),
            EventKind::Recalled { .. } => ("recall", json!([])),
            EventKind::Forgotten(first) => ("forget", json!([first])),
            EventKind::Named { first, group, contents } => {
                let head = [first, self.text(group.name), group.columns, usize::from(group.is_shared)];
                ("name", head.into_iter().chain(contents.into_iter().map(|it| self.text(it))).collect())
            }
            EventKind::Changed { number, content, change, .. } => {
                let kind = match change {
                    Change::Assigned => "assign",
                    Change::Restored => "restore",
                    Change::Kept => "keep",
                };
                (kind, json!([number, self.text(content)]))
            }
        };
        self.bytes += 24 + 4 * details.as_array().map_or(0, Vec::len);
        self.steps.push(json!([
            kind,
            self.places.index(event.span).0,
            said.map_or(-1, |it| it as i64),
            details
        ]));
        true
    }

    fn text(&mut self, text: String) -> usize {
        let length = text.len();
        let (index, is_new) = self.texts.index(text);
        self.bytes += if is_new { length } else { 0 };
        index
    }
}

/// Distinct values, numbered in order.
#[derive(Default)]
struct Table<T> {
    values: Vec<T>,
    indices: HashMap<T, usize>,
}

impl<T: Clone + Eq + std::hash::Hash> Table<T> {
    fn index(&mut self, value: T) -> (usize, bool) {
        let index = *self.indices.entry(value.clone()).or_insert(self.values.len());
        let is_new = index == self.values.len();
        self.values.extend(is_new.then_some(value));
        (index, is_new)
    }
}

fn place(program: &Program, span: Span) -> Json {
    let code = program.sources().code(span.file);
    let (start, end) = (
        span.start as usize,
        code.floor_char_boundary((span.end as usize).min(span.start as usize + CONTEXT_BYTES)),
    );
    let before = &code[code.ceil_char_boundary(start.saturating_sub(CONTEXT_BYTES))..start];
    let after = &code[end..code.floor_char_boundary(end + CONTEXT_BYTES)];
    let before = before.rmatch_indices('\n').nth(CONTEXT_LINES).map_or(before, |(at, _)| &before[at + 1..]);
    let after = after.match_indices('\n').nth(CONTEXT_LINES).map_or(after, |(at, _)| &after[..at]);
    let (file, line) = program.line_of(span);
    json!([format!("{file}, line {line}"), before, &code[start..end], after])
}
