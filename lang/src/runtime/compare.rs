//! Structural comparison, with a stack of its own.

use std::cmp::Ordering;

use super::Runtime;
use super::refusal::make_room_to_push;
use super::trap::{Outcome, fault_with_help};
use crate::value::table::nth_pair;
use crate::value::{Heap, Kind, Value, View};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Any answer but `Equal` only means "different".
    Equality,
    Order,
}

/// The most of its stack that a comparison leaves allocated for the next.
const LARGEST_SPARE: usize = 64;
/// The most by which one pair of values makes that stack grow.
const MOST_PUSHES: usize = 2;

/// How deep and for how many steps a comparison may go by recursion, which is quicker than its own stack.
const SHALLOW_DEPTH: usize = 4;
const SHALLOW_STEPS: u64 = 1000;

/// What is still to be compared if all before it is equal.
#[derive(Clone)]
pub enum Later {
    Values(Value, Value),
    /// The fields of two objects, from the first index up to the second.
    Fields(Value, Value, usize, usize),
    /// The pairs of two tables, from this index on.
    Pairs(Value, Value, usize),
    Otherwise(Ordering),
}

impl Runtime {
    #[inline]
    pub fn are_equal(&mut self, left: Value, right: Value) -> Outcome<bool> {
        self.compare(left, right, Purpose::Equality).map(Ordering::is_eq)
    }

    #[inline]
    pub fn is_less(&mut self, left: Value, right: Value) -> Outcome<bool> {
        self.compare(left, right, Purpose::Order).map(Ordering::is_lt)
    }

    /// Compares two values of one type. It pays as it goes: shared parts can make a small heap a long walk.
    #[inline(always)]
    pub fn compare(&mut self, left: Value, right: Value, purpose: Purpose) -> Outcome<Ordering> {
        if let Some((order, steps)) = compare_flat(&self.heap, left, right) {
            return if steps == 0 { Ok(order) } else { self.meter.pay(steps).map(|()| order) };
        }
        self.compare_nested(left, right, purpose)
    }

    #[inline(never)]
    fn compare_nested(&mut self, left: Value, right: Value, purpose: Purpose) -> Outcome<Ordering> {
        let mut steps = 0;
        if let Some(order) = compare_shallow(&self.heap, left, right, SHALLOW_DEPTH, &mut steps) {
            return self.meter.pay(steps).map(|()| order);
        }
        let mut later = std::mem::take(&mut self.spare_comparisons);
        let order = self.walk_both(left, right, purpose, &mut later);
        later.clear();
        later.shrink_to(LARGEST_SPARE);
        self.spare_comparisons = later;
        order
    }

    #[inline]
    fn walk_both(
        &mut self,
        mut left: Value,
        mut right: Value,
        purpose: Purpose,
        later: &mut Vec<Later>,
    ) -> Outcome<Ordering> {
        loop {
            make_room_to_push(later, MOST_PUSHES)?;
            let mut order = match (left.is_cell(), right.is_cell()) {
                _ if let Some(order) = left.order(right) => order,
                (true, true) => {
                    self.meter.pay(1)?;
                    let (tails, heads) = (
                        (self.heap.tail(left), self.heap.tail(right)),
                        (self.heap.head(left), self.heap.head(right)),
                    );
                    if heads.0 == heads.1 && !heads.0.is_pointer() {
                        (left, right) = tails;
                    } else {
                        later.push(Later::Values(tails.0, tails.1));
                        (left, right) = heads;
                    }
                    continue;
                }
                _ if left.is_box() && purpose == Purpose::Order => {
                    return fault_with_help(
                        "boxes have no order",
                        "To compare what they hold, write `!` before each.",
                    );
                }
                _ if left.is_box() => left.0.cmp(&right.0),
                (false, false) => self.compare_objects(left, right, purpose, later)?,
                (left_is_longer, right_is_longer) => left_is_longer.cmp(&right_is_longer),
            };
            (left, right) = loop {
                match later.pop() {
                    _ if order != Ordering::Equal => return Ok(order),
                    None => return Ok(order),
                    Some(Later::Values(left, right)) => break (left, right),
                    Some(Later::Otherwise(otherwise)) => order = otherwise,
                    Some(Later::Fields(left, right, index, end)) if index < end => {
                        self.meter.pay(1)?;
                        if index + 1 < end {
                            later.push(Later::Fields(left, right, index + 1, end));
                        }
                        let part = |whole| match self.heap.header(whole).kind() {
                            Kind::Array | Kind::Matrix => self.heap.member(whole, index),
                            _ => self.heap.field(whole, index),
                        };
                        break (part(left), part(right));
                    }
                    Some(Later::Fields(..)) => {}
                    Some(Later::Pairs(left, right, index)) => {
                        self.meter.pay(2)?;
                        match [left, right].map(|table| nth_pair(&self.heap, table, index)) {
                            [Some([key, value]), Some([other_key, other_value])] => {
                                later.extend([
                                    Later::Pairs(left, right, index + 1),
                                    Later::Values(value, other_value),
                                ]);
                                break (key, other_key);
                            }
                            [this, that] => order = this.is_some().cmp(&that.is_some()),
                        }
                    }
                }
            };
        }
    }

    /// At least one of the two is an object. Their parts are left for later.
    fn compare_objects(
        &mut self,
        left: Value,
        right: Value,
        purpose: Purpose,
        later: &mut Vec<Later>,
    ) -> Outcome<Ordering> {
        let heap = &self.heap;
        let length = |object| heap.header(object).length();
        match heap.header(if left.is_object() { left } else { right }).kind() {
            Kind::Real => {
                return Ok(heap.real(left).partial_cmp(&heap.real(right)).unwrap_or(Ordering::Equal));
            }
            Kind::BigInteger => {
                self.meter.pay(heap.digit_count(left) + heap.digit_count(right))?;
                return Ok(heap.order_of_integers(left, right));
            }
            Kind::Closure => {
                return fault_with_help(
                    "functions cannot be compared",
                    "Compare what they give, or keep a name beside each.",
                );
            }
            Kind::HashTable if purpose == Purpose::Order => {
                return fault_with_help("hash tables have no order", "Compare their `entries`, sorted.");
            }
            Kind::Boxes | Kind::HashTable => {
                return Ok(left.0.cmp(&right.0));
            }
            Kind::Variant => {
                let number = |value: Value| {
                    if let View::Variant(number) = value.view() { number } else { heap.header(value).tag() }
                };
                if number(left) != number(right) {
                    return Ok(number(left).cmp(&number(right)));
                }
                later.push(Later::Fields(left, right, 0, length(left)));
            }
            Kind::Tuple | Kind::Array => {
                if length(left) != length(right) {
                    later.push(Later::Otherwise(length(left).cmp(&length(right))));
                }
                later.push(Later::Fields(left, right, 0, length(left).min(length(right))));
            }
            // As lists of rows: if the rows differ in length, the first pair decides.
            Kind::Matrix => {
                let [(rows, columns), (other_rows, other_columns)] =
                    [left, right].map(|it| (heap.field(it, 0).as_index(), heap.field(it, 1).as_index()));
                let (count, otherwise) = match columns.cmp(&other_columns) {
                    unequal if unequal != Ordering::Equal && rows.min(other_rows) > 0 => {
                        (columns.min(other_columns), unequal)
                    }
                    _ => (rows.min(other_rows) * columns, rows.cmp(&other_rows)),
                };
                later.extend([Later::Otherwise(otherwise), Later::Fields(left, right, 2, 2 + count)]);
            }
            Kind::Table => later.push(Later::Pairs(left, right, 0)),
        }
        Ok(Ordering::Equal)
    }
}

/// The order of two values, unless they are deep, long or of a rare kind. A record with strings in it is none of these.
fn compare_shallow(
    heap: &Heap,
    mut left: Value,
    mut right: Value,
    depth: usize,
    steps: &mut u64,
) -> Option<Ordering> {
    let mut compare_parts = |left: Value, right| {
        *steps += 1;
        if *steps > SHALLOW_STEPS {
            return None;
        }
        left.order(right).or_else(|| compare_shallow(heap, left, right, depth.checked_sub(1)?, steps))
    };
    let mut order = Ordering::Equal;
    if left.is_cell() || right.is_cell() {
        while order.is_eq() && left.is_cell() && right.is_cell() {
            order = compare_parts(heap.head(left), heap.head(right))?;
            (left, right) = (heap.tail(left), heap.tail(right));
        }
        return Some(order.then(left.is_cell().cmp(&right.is_cell())));
    }
    let is_alike = right.is_object()
        && matches!(heap.kind(left)?, Kind::Tuple | Kind::Variant)
        && heap.header(left) == heap.header(right);
    let mut pairs = is_alike.then(|| heap.fields(left).iter().zip(heap.fields(right)))?;
    while order.is_eq()
        && let Some((&one, &other)) = pairs.next()
    {
        order = compare_parts(one, other)?;
    }
    Some(order)
}

/// The order of two values and the steps that it costs, if nothing nested comes before the first difference.
/// That is the usual case (strings, and lists, tuples and variants of small numbers), and it needs no stack.
#[inline(always)]
pub fn compare_flat(heap: &Heap, mut left: Value, mut right: Value) -> Option<(Ordering, u64)> {
    let mut steps = 0;
    while left.is_cell() && right.is_cell() {
        steps += 1;
        let (&[one, rest], &[other, other_rest]) = (heap.cell(left)?, heap.cell(right)?);
        if one != other || one.is_pointer() {
            return Some((one.order(other)?, steps));
        }
        (left, right) = (rest, other_rest);
    }
    if left == Value::NIL || right == Value::NIL {
        return Some((left.is_cell().cmp(&right.is_cell()), steps));
    } else if !left.is_object() || !right.is_object() {
        return Some((left.order(right)?, steps));
    }
    let ((&header, fields), (&other_header, other_fields)) =
        (heap.words.get(left.address()..)?.split_first()?, heap.words.get(right.address()..)?.split_first()?);
    if header.is_kind(Kind::Variant) && header != other_header {
        return Some((header.tag().cmp(&other_header.tag()), steps));
    } else if !header.is_kind(Kind::Tuple) && !header.is_kind(Kind::Variant) {
        return None;
    }
    for (&one, &other) in fields.iter().zip(other_fields).take(header.length()) {
        steps += 1;
        if one != other || one.is_pointer() {
            return Some((one.order(other)?, steps));
        }
    }
    Some((Ordering::Equal, steps))
}
