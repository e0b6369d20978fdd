//! Remembered functions. Each has a shared hash table from its arguments to the list of its results.

use super::hash_tables::Lookup;
use crate::runtime::Runtime;
use crate::runtime::hash::Identities;
use crate::runtime::refusal::make_room_to_push;
use crate::runtime::trap::{Fault, Outcome, Trap, fault_with_help};
use crate::value::Value;
use crate::value::hash_table::{Entry, Store};

/// What the table holds for a call that is under way. No list is equal to it.
const UNDER_WAY: Value = Value::UNIT;
/// A longer circle of calls is shown without its middle.
const LISTED_CALLS: usize = 10;

/// A call whose results are being gathered. Failure cannot get past one, so these end in reverse order.
#[derive(Clone, Copy)]
pub struct OpenCall {
    pub table: Value,
    entry: u32,
    /// An index of [`Data::memos`](crate::ir::Data::memos).
    function: u32,
}

impl Runtime {
    /// The results of an earlier call. If there was none, this gives `ABSENT`, and opens the call.
    #[inline]
    pub(super) fn recall(&mut self, table: Value, key: Value, function: u32) -> Outcome {
        let hash = self.hash(key, Identities::Refuse)?.or_else(|held| {
            fault_with_help(
                format!(
                    "the call `{}` cannot be remembered: it is given {held}",
                    self.call_text(function, key)
                ),
                "Give a remembered function only values that never change. If it is defined inside \
                 another function, it can use that one's boxes and functions by name.",
            )
        })?;
        match self.look_up(table, hash, key)? {
            Lookup { found: Some((entry, UNDER_WAY)), .. } => Err(self.circle(table, entry as u32)),
            Lookup { found: Some((_, results)), .. } => Ok(results),
            Lookup { found: None, store } => {
                make_room_to_push(&mut self.open_calls, 1)?;
                let entry = self.append(table, store, Entry { hash, key, value: UNDER_WAY })? as u32;
                self.open_calls.push(OpenCall { table, entry, function });
                Ok(Value::ABSENT)
            }
        }
    }

    /// Closes the newest open call, and gives its results in order.
    pub(super) fn remember(&mut self, mut latest_first: Value) -> Outcome {
        // Nothing else has the list's cells, so they can be turned round in place.
        let mut results = Value::NIL;
        while latest_first.is_cell() {
            self.meter.count();
            let earlier = self.heap.tail(latest_first);
            self.store(latest_first.address() + 1, results);
            results = std::mem::replace(&mut latest_first, earlier);
        }
        if let Some(OpenCall { table, entry, .. }) = self.open_calls.pop() {
            self.replace(table, Store::of(&self.heap, table), entry as usize, results);
        }
        Ok(results)
    }

    #[cold]
    fn circle(&self, table: Value, entry: u32) -> Trap {
        let start = self.open_calls.iter().rposition(|it| it.table == table && it.entry == entry);
        let circle = &self.open_calls[start.unwrap_or_default()..];
        let text = |call: &OpenCall| {
            self.call_text(
                call.function,
                Store::of(&self.heap, call.table).entry(&self.heap, call.entry as usize).key,
            )
        };
        let (front, back) = circle.split_at(circle.len().min(LISTED_CALLS / 2));
        let left_out = back.len().saturating_sub(LISTED_CALLS / 2);
        let mut calls: Vec<String> = front.iter().map(text).collect();
        calls.extend((left_out > 0).then(|| format!("... {left_out} more ...")));
        calls.extend(back[left_out..].iter().chain(&circle[..1]).map(text));
        Trap::Fault(Box::new(Fault {
            message: format!("the call `{}` needs its own answer", calls[0]),
            note: Some(format!("Each of these calls needs the next:\n  {}", calls.join("\n  "))),
            help: Some(
                "Make each call come closer to a case that stops. If the calls must go round in a circle, \
                 use `tabled` or `tabledLeast`, from \"collect/tabling\".",
            ),
        }))
    }

    /// How a program would write the call that has this key.
    pub(in crate::runtime) fn call_text(&self, function: u32, key: Value) -> String {
        let memo = &self.code().data.memos[function as usize];
        let operands = match memo.widths.iter().sum() {
            0 => &[],
            1 => std::slice::from_ref(&key),
            _ => self.heap.fields(key),
        };
        self.written_call(&memo.name, &memo.widths, operands)
    }
}
