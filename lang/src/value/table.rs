//! Tables: persistent trees, balanced by weight. Their depth is logarithmic, so recursion is safe.

use std::cmp::Ordering;

use super::{Heap, Kind, Value};

/// A side may weigh this many times the other.
const IMBALANCE: usize = 3;
/// One rotation is enough if the heavy side's inner part weighs less than this many times its outer.
const ROTATION_RATIO: usize = 2;

pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

#[derive(Clone, Copy)]
pub struct Node {
    pub pair: [Value; 2],
    pub sides: [Value; 2],
}

#[inline(always)]
pub fn size(heap: &Heap, table: Value) -> usize {
    if table.is_object() { heap.field(table, 0).as_index() } else { 0 }
}

/// The key and value with this place in the order of the keys. Nested tables can share all their
/// nodes, so a walk over a value takes one pair at a time.
pub fn nth_pair(heap: &Heap, mut table: Value, mut index: usize) -> Option<[Value; 2]> {
    loop {
        let Node { pair, sides } = node(heap, table)?;
        let before = size(heap, sides[LEFT]);
        match index.cmp(&before) {
            Ordering::Less => table = sides[LEFT],
            Ordering::Equal => return Some(pair),
            Ordering::Greater => (table, index) = (sides[RIGHT], index - before - 1),
        }
    }
}

/// Each key and its value, in the order of the keys.
pub fn table_pairs(heap: &Heap, table: Value) -> Vec<[Value; 2]> {
    fn add(heap: &Heap, table: Value, pairs: &mut Vec<[Value; 2]>) {
        if let Some(Node { pair, sides }) = node(heap, table) {
            add(heap, sides[LEFT], pairs);
            pairs.push(pair);
            add(heap, sides[RIGHT], pairs);
        }
    }
    let mut pairs = Vec::with_capacity(size(heap, table));
    add(heap, table, &mut pairs);
    pairs
}

#[inline(always)]
pub fn node(heap: &Heap, table: Value) -> Option<Node> {
    let &[_, _, left, key, value, right] =
        table.is_object().then(|| heap.words[table.address()..].first_chunk())??;
    Some(Node { pair: [key, value], sides: [left, right] })
}

pub fn make(heap: &mut Heap, node: Node) -> Value {
    make_with_size(heap, node, size(heap, node.sides[LEFT]) + 1 + size(heap, node.sides[RIGHT]))
}

/// `table`, whose top is `top`, with `changed` on one side: a table of one key more or less at most.
#[inline(always)]
pub fn with_changed_side(heap: &mut Heap, table: Value, top: Node, side: usize, changed: Value) -> Value {
    // The other side's weight follows from sizes that are in the processor's cache, as its own is not.
    let (weight, other_weight) = (size(heap, changed) + 1, size(heap, table) - size(heap, top.sides[side]));
    let top = with_side(top, side, changed);
    if weight.max(other_weight) <= IMBALANCE * weight.min(other_weight) {
        make_with_size(heap, top, weight + other_weight - 1)
    } else {
        balanced(heap, top)
    }
}

#[inline(always)]
fn make_with_size(
    heap: &mut Heap,
    Node { pair: [key, value], sides: [left, right] }: Node,
    size: usize,
) -> Value {
    let table = Value::object_at(heap.top());
    heap.words.extend_from_slice(&[
        Value::header(Kind::Table, 0, 5),
        Value::index(size),
        left,
        key,
        value,
        right,
    ]);
    table
}

pub fn without_least(heap: &mut Heap, table: Value) -> Option<([Value; 2], Value)> {
    let node = node(heap, table)?;
    Some(match without_least(heap, node.sides[LEFT]) {
        Some((least, rest)) => (least, balanced(heap, with_side(node, LEFT, rest))),
        None => (node.pair, node.sides[RIGHT]),
    })
}

/// Makes a node that one insertion or removal may have put out of balance.
pub fn balanced(heap: &mut Heap, top: Node) -> Value {
    let weights = top.sides.map(|side| size(heap, side) + 1);
    let heavy = usize::from(weights[RIGHT] > weights[LEFT]);
    let light = 1 - heavy;
    let Some(child) =
        (weights[heavy] > IMBALANCE * weights[light]).then(|| node(heap, top.sides[heavy])).flatten()
    else {
        return make(heap, top);
    };
    let [inner_weight, outer_weight] = [light, heavy].map(|side| size(heap, child.sides[side]) + 1);
    match node(heap, child.sides[light]).filter(|_| inner_weight >= ROTATION_RATIO * outer_weight) {
        None => {
            let lowered = make(heap, with_side(top, heavy, child.sides[light]));
            make(heap, with_side(child, light, lowered))
        }
        Some(grandchild) => {
            let lowered = make(heap, with_side(top, heavy, grandchild.sides[light]));
            let child = make(heap, with_side(child, light, grandchild.sides[heavy]));
            make(heap, with_side(with_side(grandchild, light, lowered), heavy, child))
        }
    }
}

#[inline(always)]
fn with_side(mut node: Node, side: usize, table: Value) -> Node {
    node.sides[side] = table;
    node
}
