//! The operations on tables that compare keys, and so pay steps.

use std::cmp::Ordering;

use crate::runtime::compare::Purpose;
use crate::runtime::trap::Outcome;
use crate::runtime::{Runtime, refusal};
use crate::value::table::{
    LEFT, Node, RIGHT, balanced, make, node, size, table_pairs, with_changed_side, without_least,
};
use crate::value::{Kind, Value};

/// An update makes at most three nodes of six words at each level.
const WORDS_PER_LEVEL: u64 = 18;

impl Runtime {
    pub(super) fn find(&mut self, mut table: Value, key: Value) -> Outcome<Option<Value>> {
        while let Some(node) = node(&self.heap, table) {
            match self.side_of(key, node)? {
                Some(side) => table = node.sides[side],
                None => return Ok(Some(node.pair[1])),
            }
        }
        Ok(None)
    }

    pub(super) fn insert(&mut self, key: Value, value: Value, table: Value) -> Outcome {
        self.reserve_update(table)?;
        self.updated(table, key, Some(value))
    }

    pub(super) fn remove(&mut self, key: Value, table: Value) -> Outcome {
        self.reserve_update(table)?;
        self.updated(table, key, None)
    }

    pub(super) fn table_as_list(&mut self, table: Value) -> Outcome {
        let count = size(&self.heap, table) as u64;
        self.afford_list(count * 5 / 2 + 1)?;
        refusal::try_out(count * size_of::<[Value; 2]>() as u64)?;
        Ok(table_pairs(&self.heap, table).into_iter().rfold(Value::NIL, |rest, pair| {
            let pair = self.heap.object(Kind::Tuple, 0, pair);
            self.heap.cons(pair, rest)
        }))
    }

    fn reserve_update(&self, table: Value) -> Outcome<()> {
        let most_levels = 3 * u64::from((size(&self.heap, table) + 2).ilog2());
        self.reserve(most_levels * WORDS_PER_LEVEL)
    }

    /// The side of `node` on which `key` belongs, or None if it is the node's own.
    #[inline(always)]
    fn side_of(&mut self, key: Value, node: Node) -> Outcome<Option<usize>> {
        self.meter.count();
        let own = node.pair[0];
        let order = if key.both_small(own) {
            key.signed().cmp(&own.signed())
        } else {
            self.compare(key, own, Purpose::Order)?
        };
        Ok((order != Ordering::Equal).then_some(usize::from(order == Ordering::Greater)))
    }

    /// The table with `key` standing for `value`, or gone.
    fn updated(&mut self, table: Value, key: Value, value: Option<Value>) -> Outcome {
        let Some(mut node) = node(&self.heap, table) else {
            return Ok(value.map_or(table, |value| {
                make(&mut self.heap, Node { pair: [key, value], sides: [table; 2] })
            }));
        };
        match (self.side_of(key, node)?, value) {
            (Some(side), _) => {
                let changed = self.updated(node.sides[side], key, value)?;
                return Ok(with_changed_side(&mut self.heap, table, node, side, changed));
            }
            (None, Some(value)) => node.pair = [key, value],
            (None, None) => match without_least(&mut self.heap, node.sides[RIGHT]) {
                Some((least, rest)) => (node.pair, node.sides[RIGHT]) = (least, rest),
                None => return Ok(node.sides[LEFT]),
            },
        }
        Ok(balanced(&mut self.heap, node))
    }
}
