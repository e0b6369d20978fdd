//! The steps through which a reader can go, as lists of numbers.

use std::collections::HashMap;
use std::hash::Hash;

use serde::Serialize;

use astarte_lang::Program;
use astarte_lang::limits::MAX_TREE_BYTES;
use astarte_lang::search::{Change, Event, EventKind, Holder, Results, Return, describe};

use super::endings::Endings;
use super::listing::Places;
use super::node::{Kind, Node};

/// How much of the program's output is kept, in bytes.
const LONGEST_OUTPUT: usize = 2 << 20;
/// About what a number takes on the page.
const NUMBER_BYTES: usize = 5;

#[derive(Default, Serialize)]
pub struct Steps {
    steps: Vec<Vec<usize>>,
    texts: Table<String>,
    /// Sentences and scopes, each as a list of texts.
    lists: Table<Vec<usize>>,
    output: String,
}

pub struct Recorder<'run> {
    program: &'run Program,
    nodes: &'run [Node],
    endings: &'run Endings,
    places: &'run mut Places,
    steps: Steps,
    /// The nodes that the run is in, by level, and the first that it has not come to.
    path: Vec<usize>,
    next_node: usize,
    /// The length of the output as JavaScript counts it.
    output_length: usize,
    /// Roughly the size of the steps on the page.
    bytes: usize,
}

impl<'run> Recorder<'run> {
    pub fn new(
        program: &'run Program,
        nodes: &'run [Node],
        endings: &'run Endings,
        places: &'run mut Places,
    ) -> Self {
        let mut steps = Steps::default();
        // The first of each stands for none.
        steps.texts.index(String::new());
        steps.lists.index(vec![0]);
        Self {
            program,
            nodes,
            endings,
            places,
            steps,
            path: vec![0],
            next_node: 1,
            output_length: 0,
            bytes: 0,
        }
    }

    /// False if the page is full.
    pub fn add(&mut self, mut event: Event) -> bool {
        if let EventKind::Printed(text) | EventKind::PrintedUnseen(text) = &event.kind {
            let kept = &text[..text.floor_char_boundary(LONGEST_OUTPUT - self.steps.output.len())];
            self.output_length += kept.encode_utf16().count();
            self.steps.output += kept;
        }
        let Some((kind, details)) = self.kind_and_details(&event.kind) else { return true };
        let said = describe(&event, self.program).map_or(0, |sentence| self.list(sentence.0));
        let scope =
            event.scope.take().map_or(0, |scope| self.list(scope.into_iter().flat_map(<[_; 2]>::from)));
        let (node, place) = (self.node_of(&event), self.places.index(event.span));
        let head = [self.text(kind), node, place, said, scope, self.output_length];
        let step = [&head, &details[..]].concat();
        self.bytes += NUMBER_BYTES * step.len();
        self.steps.steps.push(step);
        self.bytes <= MAX_TREE_BYTES
    }

    /// The steps, and whether they were cut because the page was full.
    pub fn finish(self) -> (Steps, bool) {
        (self.steps, self.bytes > MAX_TREE_BYTES)
    }

    /// None for an event that is no step. Where the survey was cut short, the second run can go a little further,
    /// and an ending that it finds there is left out.
    fn kind_and_details(&mut self, kind: &EventKind) -> Option<(&'static str, Vec<usize>)> {
        Some(match kind {
            EventKind::Started { .. } => ("start", vec![]),
            EventKind::Chose(text) => ("choose", vec![self.text(text)]),
            EventKind::Failed { ending, .. } => ("fail", vec![self.endings.index_of(*ending)?]),
            EventKind::Caught { .. } => ("catch", vec![]),
            EventKind::Resumed => ("resume", vec![]),
            EventKind::WentOn { after: Return::EndOfCollection, .. } => ("collect", vec![]),
            EventKind::WentOn { .. } | EventKind::Dropped(_) | EventKind::Skipped(_) => ("note", vec![]),
            EventKind::Succeeded { ending, result } => {
                ("succeed", vec![self.endings.index_of(*ending)?, self.text(result.as_deref().unwrap_or(""))])
            }
            EventKind::Printed(_) => ("print", vec![]),
            EventKind::Recalled { call, results, is_new } => {
                let results = match results {
                    Results::None => "no result".to_owned(),
                    Results::One(only) => only.clone(),
                    Results::Several(list) => format!("each {list}"),
                };
                (if *is_new { "call" } else { "recall" }, vec![self.text(call), self.text(&results)])
            }
            EventKind::Named { first, group, contents } => {
                let holder = match group.holder {
                    Holder::Box => "box",
                    Holder::HashTable => "table",
                    Holder::Unknown => "unknown",
                };
                let head = [
                    *first,
                    self.text(&group.name),
                    self.text(holder),
                    group.columns,
                    group.is_shared.into(),
                ];
                ("name", head.into_iter().chain(contents.iter().map(|it| self.text(it))).collect())
            }
            EventKind::Forgotten(first) => ("forget", vec![*first]),
            EventKind::Changed { number, name, key, content, change, .. } => {
                let kind = match change {
                    Change::Assigned | Change::Put(_) => "assign",
                    Change::Restored => "restore",
                    Change::Kept => "keep",
                    Change::Unseen => "update",
                };
                let key = key.as_deref().unwrap_or("");
                (kind, vec![*number, self.text(content), self.text(name), self.text(key)])
            }
            EventKind::BackedUp | EventKind::Stored { .. } | EventKind::PrintedUnseen(_) => return None,
        })
    }

    /// The innermost node of the page that has the event.
    fn node_of(&mut self, event: &Event) -> usize {
        let is_choice = matches!(event.kind, EventKind::Chose(_));
        let level = event.level + usize::from(is_choice);
        // A failure is noticed at the time of the next choice, but comes before it.
        let time = event.time - u64::from(matches!(event.kind, EventKind::Failed { .. }));
        while let Some(node) = self.nodes.get(self.next_node).filter(|it| it.start <= time) {
            if node.kind != Kind::Rest {
                self.path.truncate(node.level);
                self.path.push(self.next_node);
            }
            self.next_node += 1;
        }
        while self.path.pop_if(|it| self.nodes[*it].end < event.time).is_some() {}
        self.path[level.min(self.path.len() - 1)]
    }

    fn list(&mut self, texts: impl IntoIterator<Item = String>) -> usize {
        let list: Vec<usize> = texts.into_iter().map(|it| self.text(&it)).collect();
        let bytes = NUMBER_BYTES * list.len();
        let (index, is_new) = self.steps.lists.index(list);
        self.bytes += if is_new { bytes } else { 0 };
        index
    }

    fn text(&mut self, text: &str) -> usize {
        let (index, is_new) = self.steps.texts.index(text.to_owned());
        self.bytes += if is_new { text.len() } else { 0 };
        index
    }
}

/// Distinct values, numbered in order.
#[derive(Default, Serialize)]
#[serde(transparent)]
struct Table<T> {
    values: Vec<T>,
    #[serde(skip)]
    indices: HashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Table<T> {
    /// Its number, and whether it is new.
    fn index(&mut self, value: T) -> (usize, bool) {
        if let Some(&index) = self.indices.get(&value) {
            return (index, false);
        }
        self.indices.insert(value.clone(), self.values.len());
        self.values.push(value);
        (self.values.len() - 1, true)
    }
}
