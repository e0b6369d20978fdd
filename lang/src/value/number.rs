//! Numbers that do not fit a word.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::ToPrimitive;

use super::{Heap, Kind, Value};

/// A number outside the heap.
pub enum Number {
    Integer(BigInt),
    Real(f64),
}

impl Heap {
    pub fn new_real(&mut self, real: f64) -> Value {
        Value::real(real).unwrap_or_else(|| self.object(Kind::Real, 0, [Value(real.to_bits())]))
    }

    pub fn new_integer(&mut self, integer: &BigInt) -> Value {
        integer.to_i64().and_then(Value::small).unwrap_or_else(|| {
            self.object(
                Kind::BigInteger,
                u32::from(integer.sign() == Sign::Minus),
                integer.iter_u64_digits().map(Value),
            )
        })
    }

    pub fn new_wide(&mut self, integer: i128) -> Value {
        i64::try_from(integer).ok().and_then(Value::small).unwrap_or_else(|| {
            let digits = [integer.unsigned_abs() as u64, (integer.unsigned_abs() >> 64) as u64].map(Value);
            let count = if digits[1] == Value::ZERO { 1 } else { 2 };
            self.object(Kind::BigInteger, u32::from(integer < 0), digits.into_iter().take(count))
        })
    }

    /// The Integer that `value` is, if its size fits 127 bits.
    #[inline]
    pub fn wide(&self, value: Value) -> Option<i128> {
        if let Some(small) = value.as_small() {
            return Some(small.into());
        }
        let size = match self.fields(value) {
            [low] => low.0.into(),
            [low, high] => i128::try_from(u128::from(high.0) << 64 | u128::from(low.0)).ok()?,
            _ => return None,
        };
        Some(if self.is_negative(value) { -size } else { size })
    }

    /// The Real that `value` is, if it is one.
    #[inline]
    pub fn real(&self, value: Value) -> Option<f64> {
        let is_object = || value.is_object() && self.header(value).is_kind(Kind::Real);
        value.as_real().or_else(|| is_object().then(|| f64::from_bits(self.field(value, 0).0)))
    }

    pub fn integer(&self, value: Value) -> BigInt {
        if let Some(small) = value.as_small() {
            return small.into();
        }
        let halves = self.fields(value).iter().flat_map(|digit| [digit.0 as u32, (digit.0 >> 32) as u32]);
        BigInt::from_biguint(
            if self.is_negative(value) { Sign::Minus } else { Sign::Plus },
            BigUint::new(halves.collect()),
        )
    }

    /// The order of two Integers without their signs.
    pub fn order_of_sizes(&self, left: Value, right: Value) -> Ordering {
        let highest_first = |integer: Value| {
            let digits = if integer.is_small() { &[] } else { self.fields(integer) };
            let small = integer.as_small().map(i64::unsigned_abs);
            digits.iter().rev().map(|digit| digit.0).chain(small)
        };
        (self.digit_count(left).cmp(&self.digit_count(right)))
            .then_with(|| highest_first(left).cmp(highest_first(right)))
    }

    pub fn order_of_integers(&self, left: Value, right: Value) -> Ordering {
        let by_size = self.order_of_sizes(left, right);
        match (self.is_negative(left), self.is_negative(right)) {
            (false, false) => by_size,
            (true, true) => by_size.reverse(),
            (is_left_negative, is_right_negative) => is_right_negative.cmp(&is_left_negative),
        }
    }

    pub fn is_negative(&self, integer: Value) -> bool {
        if integer.is_small() { integer.signed() < 0 } else { self.header(integer).tag() == 1 }
    }

    /// How many words of 64 bits a number's digits take.
    pub fn digit_count(&self, number: Value) -> u64 {
        if number.is_object() { self.header(number).length() as u64 } else { 1 }
    }
}
