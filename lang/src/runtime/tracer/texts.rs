//! How events word values, names and choices.

use super::{Values, Watched};
use crate::ir::{Watch, Way};
use crate::limits::MAX_TREE_VALUE_BYTES;
use crate::runtime::Runtime;
use crate::source::Span;
use crate::value::hash_table::{self, LIVE, Store, USED};
use crate::value::{Kind, ShapeId, Value};

/// How much of a value a line of text shows, in bytes.
const SHORT_VALUE: usize = 60;
/// How many of a hash table's entries are shown, the newest; and how many are looked at, deleted ones too.
const SHOWN_ENTRIES: usize = 24;
const SCANNED_ENTRIES: usize = 500;
/// A longer tuple that holds a box is not shown.
const MOST_MEMBERS: usize = 8;

impl Runtime {
    /// The text of a value, if texts are wanted.
    pub(super) fn glimpse(&self, value: Value) -> String {
        if self.tracer.wants_texts() { self.value_text(value) } else { String::new() }
    }

    pub(super) fn choice_text(&self, watched: Watched) -> String {
        let operand = |index| self.operand(watched, index);
        let (way, value) = match watched.point.watch {
            Watch::Chose(way) => (way, None),
            Watch::Member(way) => (way, Some(operand(1))),
            // What a procedure has chosen is not its result.
            Watch::LibraryResult(way) => (way, Some(operand(1)).filter(|&it| it != Value::UNIT)),
            _ => {
                let name = self.tracer.boxes.name_of(operand(0)).unwrap_or_else(|| "an unknown".into());
                return format!("{name} = {}", self.held_text(operand(1)));
            }
        };
        match (way, value) {
            (Way::Value(Some(target)), Some(value)) => self.binding_text(target, value),
            (Way::Split, Some(rest)) => format!("the split before {}", self.value_text(rest)),
            (Way::Case { number, body }, _) => format!("case {number}: {}", self.program.excerpt(body)),
            (_, Some(value)) => self.value_text(value),
            (_, None) => self.program.excerpt(watched.point.span),
        }
    }

    /// `x = 1`, or for a pattern that takes a tuple apart, `x = 1, y = 2`.
    fn binding_text(&self, target: Span, value: Value) -> String {
        let pattern = without_question_marks(&self.program.excerpt(target));
        let inside = pattern.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        let parts = Vec::from_iter(inside.into_iter().flat_map(|it| it.split(',')).map(str::trim));
        let are_names = parts.iter().all(|it| !it.contains(['(', '[', '"']) && !it.starts_with('\''));
        let members = if self.heap.kind(value) == Some(Kind::Tuple) { self.heap.fields(value) } else { &[] };
        if !are_names || parts.len() != members.len() || parts.iter().all(|&it| it == "?") {
            return format!("{pattern} = {}", self.value_text(value));
        }
        let named = parts.iter().zip(members).filter(|&(&name, _)| name != "?");
        Vec::from_iter(named.map(|(name, &member)| format!("{name} = {}", self.value_text(member))))
            .join(", ")
    }

    /// What a box that is followed holds.
    pub(super) fn content_text(&self, followed: Value) -> String {
        match self.heap.kind(followed) {
            Some(Kind::HashTable) => self.entries_text(followed),
            _ => self.held_text(self.heap.content(followed)),
        }
    }

    pub(super) fn held_text(&self, held: Value) -> String {
        let Some(caption) = self.caption(held) else { return self.value_text(held) };
        let mut characters = self.heap.characters(caption);
        let text = String::from_iter(characters.by_ref().take(self.longest_value()));
        if characters.next().is_some() { text + "..." } else { text }
    }

    /// The names in a failed test, with boxes opened. A value that has no useful text is left out.
    pub(super) fn tested_values(&self, names: &[String], values: &[Value]) -> Values {
        let named = |(name, &value): (&String, &Value)| match value.is_box() {
            true => Some((format!("!{name}"), self.plain_text(self.heap.content(value))?)),
            false => Some((name.clone(), self.plain_text(value)?)),
        };
        names.iter().zip(values).filter_map(named).collect()
    }

    /// Here a box goes by its first name, which tells which cell of a board it is.
    pub(super) fn scope(&self, names: &[String], values: &[Value]) -> Values {
        let text = |value| match self.as_followed(value) {
            Some(followed) => self.tracer.boxes.name_of(followed),
            None => self.plain_text(value),
        };
        let tuple_text = |value| {
            let members =
                self.heap.kind(value).filter(|&it| it == Kind::Tuple).map(|_| self.heap.fields(value));
            let texts =
                Vec::from_iter(members.filter(|it| it.len() <= MOST_MEMBERS)?.iter().map(|&it| text(it)));
            let members = Vec::from_iter(texts.iter().map(|it| it.as_deref().unwrap_or("...")));
            texts.iter().any(Option::is_some).then(|| format!("({})", members.join(",")))
        };
        let named = |(name, &value): (&String, &Value)| {
            let text = text(value).or_else(|| tuple_text(value)).filter(|it| it != name)?;
            Some((name.clone(), text))
        };
        names.iter().zip(values).filter_map(named).collect()
    }

    fn entries_text(&self, table: Value) -> String {
        let (heap, store) = (&self.heap, Store::of(&self.heap, table));
        let brief = |value| self.cut_short(value, ShapeId::UNKNOWN, SHORT_VALUE);
        let newest = (0..hash_table::count(heap, table, USED)).rev().take(SCANNED_ENTRIES);
        let mut lines: Vec<String> = newest
            .map(|number| store.entry(heap, number))
            .filter_map(|it| {
                Some(format!("{}\t{}", brief(it.key), brief(hash_table::value(heap, table, it)?)))
            })
            .take(SHOWN_ENTRIES)
            .collect();
        let earlier = hash_table::count(heap, table, LIVE) - lines.len();
        lines.extend((earlier > 0).then(|| format!("{earlier} earlier\t...")));
        lines.reverse();
        lines.join("\n")
    }

    /// None if the text would have a box or a function in it, and so say little.
    fn plain_text(&self, value: Value) -> Option<String> {
        let is_opaque = self.show(value, ShapeId::UNKNOWN, SHORT_VALUE, u64::MAX).is_opaque;
        (!is_opaque).then(|| self.value_text(value))
    }

    fn value_text(&self, value: Value) -> String {
        self.cut_short(value, ShapeId::UNKNOWN, self.longest_value())
    }

    /// On a page, a long value can be opened.
    fn longest_value(&self) -> usize {
        if self.tracer.focus.is_some() { MAX_TREE_VALUE_BYTES } else { SHORT_VALUE }
    }
}

/// A pattern with `x` for each `?x`.
pub fn without_question_marks(pattern: &str) -> String {
    let starts_binder = |at: usize| pattern[at + 1..].starts_with(char::is_alphabetic);
    pattern.char_indices().filter(|&(at, it)| it != '?' || !starts_binder(at)).map(|(_, it)| it).collect()
}
