//! Reads the unknowns of "collect/constraint". This file must follow the species `Unknown` and `Domain` there.

use crate::ir::Look;
use crate::runtime::Runtime;
use crate::value::{Kind, Value, View};

/// The part of an `Unknown` that is the box of its `Domain`.
const CURRENT: usize = 1;

impl Runtime {
    /// The box of an unknown's candidates, if `value` is an unknown.
    pub(super) fn box_of_candidates(&self, value: Value) -> Option<Value> {
        self.is_of_species(value, "unknown").then(|| self.heap.field(value, CURRENT))
    }

    pub(super) fn is_domain(&self, value: Value) -> bool {
        self.is_of_species(value, "domain")
    }

    /// The library forks and then narrows an unknown only when `Label` guesses its value.
    pub(super) fn guess_text(&self, target: Value) -> String {
        let name = self.tracer.boxes.name_of(target).unwrap_or_else(|| "an unknown".into());
        format!("{name} = {}", self.content_text(target))
    }

    /// As in `1..4,7,9`, in some `longest` bytes.
    pub(super) fn candidates_text(&self, domain: Value, longest: usize) -> String {
        let mut runs: Vec<[i64; 2]> = Vec::new();
        let mut waiting = vec![domain];
        while let Some(domain) = waiting.pop().filter(|_| runs.len() <= longest / 2) {
            let parts = if domain.is_object() { self.heap.fields(domain) } else { &[] };
            let numbers: Option<Vec<i64>> = parts.iter().take(3).map(|it| it.as_small()).collect();
            let mut add = |low: i64, high| match runs.last_mut() {
                Some([_, end]) if *end + 1 == low => *end = high,
                _ => runs.push([low, high]),
            };
            match numbers.as_deref() {
                None => return "<very large numbers>".into(),
                Some(&[only]) => add(only, only),
                Some(&[base, bits]) => (0..i64::from(i64::BITS))
                    .filter(|bit| bits >> bit & 1 == 1)
                    .for_each(|bit| add(base + bit, base + bit)),
                Some(&[low, high, count]) if high - low + 1 == count => add(low, high),
                Some(&[_, _, _]) => waiting.extend([parts[4], parts[3]]),
                Some(_) => return "none".into(),
            }
        }
        let run_text = |&[low, high]: &[i64; 2]| match high - low {
            0 => low.to_string(),
            1 => format!("{low},{high}"),
            _ => format!("{low}..{high}"),
        };
        let text = Vec::from_iter(runs.iter().map(run_text)).join(",");
        if text.len() <= longest { text } else { format!("{}...", &text[..longest]) }
    }

    /// Whether `value` is of the library's species that is called `noun`.
    fn is_of_species(&self, value: Value, noun: &str) -> bool {
        let variant = match value.view() {
            View::Variant(number) => number,
            _ if self.heap.kind(value) == Some(Kind::Variant) => self.heap.header(value).tag(),
            _ => return false,
        };
        matches!(&self.code().data.variants[variant as usize], Look::Opaque(it) if it == noun)
    }
}
