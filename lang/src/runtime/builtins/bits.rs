//! Integers of any size as bits, in two's complement. The dispatch loop takes the small ones itself.

use crate::builtin::Primitive;
use crate::runtime::Runtime;
use crate::runtime::trap::{Outcome, fault_with_help};
use crate::value::Value;

impl Runtime {
    pub(super) fn bitwise(&mut self, operator: Primitive, left: Value, right: Value) -> Outcome {
        self.afford_digits(self.heap.digit_count(left).max(self.heap.digit_count(right)) + 1)?;
        let (left, right) = (self.heap.integer(left), self.heap.integer(right));
        Ok(self.heap.new_integer(&match operator {
            Primitive::BitAnd => left & right,
            Primitive::BitOr => left | right,
            _ => left ^ right,
        }))
    }

    pub(super) fn shift_left(&mut self, integer: Value, places: Value) -> Outcome {
        let places = self.size(places, "the number of places to shift by")?;
        if integer == Value::ZERO {
            return Ok(integer);
        }
        self.afford_digits(self.heap.digit_count(integer) + places / 64 + 1)?;
        Ok(self.heap.new_integer(&(self.heap.integer(integer) << places)))
    }

    pub(super) fn shift_right(&mut self, integer: Value, places: Value) -> Outcome {
        let places = self.size(places, "the number of places to shift by")?;
        self.afford_digits(self.heap.digit_count(integer))?;
        let number = self.heap.integer(integer);
        let places = places.min(number.bits());
        Ok(self.heap.new_integer(&(number >> places)))
    }

    pub(super) fn bit_count(&mut self, natural: Value) -> Outcome {
        if self.heap.is_negative(natural) {
            return fault_with_help(
                format!("`bitCount` needs a Natural, but is given {}", self.brief(natural)),
                "A negative number has ones without end. Keep the bits that you want with `bitAnd`.",
            );
        }
        self.meter.pay(self.heap.digit_count(natural))?;
        let ones = |word: u64| word.count_ones() as usize;
        Ok(Value::index(match natural.as_small() {
            Some(small) => ones(small as u64),
            None => self.heap.fields(natural).iter().map(|digit| ones(digit.0)).sum(),
        }))
    }

    fn afford_digits(&mut self, digits: u64) -> Outcome<()> {
        self.reserve_object(digits)?;
        self.meter.pay(digits)?;
        self.reserve_working_space(digits)
    }
}
