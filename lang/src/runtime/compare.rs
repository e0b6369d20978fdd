//! Structural comparison, with a stack of its own.

use std::cmp::Ordering;

use super::Runtime;
use super::trap::{Outcome, fault_with_help};
use crate::value::table::nth_pair;
use crate::value::{Kind, Value, View};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Any answer but `Equal` only means "different".
    Equality,
    Order,
}

/// What is still to be compared if all before it is equal.
enum Later {
    Values(Value, Value),
    /// The fields of two objects, from the first index up to the second.
    Fields(Value, Value, usize, usize),
    /// The pairs of two tables, from this index on.
    Pairs(Value, Value, usize),
    Otherwise(Ordering),
}

impl Runtime {
    pub fn are_equal(&mut self, left: Value, right: Value) -> Outcome<bool> {
        self.compare(left, right, Purpose::Equality).map(Ordering::is_eq)
    }

    pub fn is_less(&mut self, left: Value, right: Value) -> Outcome<bool> {
        self.compare(left, right, Purpose::Order).map(Ordering::is_lt)
    }

    /// Compares two values of one type. It pays as it goes: shared parts can make a small heap a long walk.
    #[inline]
    pub fn compare(&mut self, mut left: Value, mut right: Value, purpose: Purpose) -> Outcome<Ordering> {
        // Strings and lists of small numbers are the usual case, and need no stack.
        let mut cells = 0;
        while left.is_cell()
            && right.is_cell()
            && let [one, other] = [left, right].map(|it| self.heap.head(it))
            && !one.is_pointer()
            && !other.is_pointer()
        {
            cells += 1;
            (left, right) =
                if one == other { (self.heap.tail(left), self.heap.tail(right)) } else { (one, other) };
        }
        self.meter.pay(cells)?;
        if left.is_pointer() || right.is_pointer() {
            self.compare_nested(left, right, purpose)
        } else {
            Ok(left.signed().cmp(&right.signed()))
        }
    }

    #[inline(never)]
    fn compare_nested(&mut self, mut left: Value, mut right: Value, purpose: Purpose) -> Outcome<Ordering> {
        let mut later = Vec::new();
        loop {
            let mut order = match (left.is_cell(), right.is_cell()) {
                _ if !left.is_pointer() && !right.is_pointer() => left.signed().cmp(&right.signed()),
                (true, true) => {
                    self.meter.pay(1)?;
                    let (tails, heads) = (
                        (self.heap.tail(left), self.heap.tail(right)),
                        (self.heap.head(left), self.heap.head(right)),
                    );
                    if heads.0 == heads.1 && !heads.0.is_pointer() {
                        (left, right) = tails;
                    } else if heads.0.is_pointer() || heads.1.is_pointer() {
                        later.push(Later::Values(tails.0, tails.1));
                        (left, right) = heads;
                    } else {
                        return Ok(heads.0.signed().cmp(&heads.1.signed()));
                    }
                    continue;
                }
                (false, false) => self.compare_objects(left, right, purpose, &mut later)?,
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
                        break (self.heap.field(left, index), self.heap.field(right, index));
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
                return Ok(heap.integer(left).cmp(&heap.integer(right)));
            }
            Kind::Closure => {
                return fault_with_help(
                    "functions cannot be compared",
                    "Compare what they give, or keep a name beside each.",
                );
            }
            Kind::SharedBox | Kind::NonsharedBox if purpose == Purpose::Order => {
                return fault_with_help(
                    "boxes have no order",
                    "To compare what they hold, write `!` before each.",
                );
            }
            Kind::HashTable if purpose == Purpose::Order => {
                return fault_with_help("hash tables have no order", "Compare their `entries`, sorted.");
            }
            Kind::SharedBox | Kind::NonsharedBox | Kind::HashTable | Kind::Moved => {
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
