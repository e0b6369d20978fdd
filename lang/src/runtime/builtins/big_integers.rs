//! The arithmetic on big Integers that takes one pass over their digits, done where they lie in the heap.
//!
//! num-bigint does the rest. It needs numbers of its own, and copying them in and out would cost more than one pass.

use std::cmp::Ordering;

use num_integer::Integer;

use crate::builtin::Primitive;
use crate::value::{Heap, Kind, Value};

/// The result, if it is one of these. There must be room for it.
pub fn in_place(heap: &mut Heap, operator: Primitive, left: Value, right: Value) -> Option<Value> {
    use Primitive::*;
    let differ = heap.is_negative(left) != heap.is_negative(right);
    let word = |integer: Value| integer.as_small().map(i64::unsigned_abs);
    match operator {
        Add | Subtract => {
            Some(sum(heap, left, right, differ == (operator == Subtract), operator == Subtract))
        }
        Multiply => {
            let (big, factor) = word(right).map(|it| (left, it)).or(word(left).map(|it| (right, it)))?;
            Some(new_integer(heap, [big; 2], differ, |digits, [big, _]| multiply(digits, big, factor)))
        }
        Div | Mod if differ || right == Value::ZERO => None,
        Div | Mod if let Some(divisor) = word(right) => {
            let (top, mut remainder) = (heap.top(), 0);
            let quotient = new_integer(heap, [left; 2], false, |digits, [big, _]| {
                remainder = divide(digits, big, divisor)
            });
            if operator == Div {
                return Some(quotient);
            }
            heap.words.truncate(top);
            Value::small(remainder as i64 * right.signed().signum())
        }
        Div if left.is_object() => {
            short_quotient(heap.fields(left), heap.fields(right)).map(|it| heap.new_wide(it))
        }
        _ => None,
    }
}

/// The result, if it and both operands fit 128 bits. A product of two small Integers does, and so does its remainder.
pub fn wide(heap: &Heap, operator: Primitive, left: Value, right: Value) -> Option<i128> {
    let (a, b) = (heap.wide(left)?, heap.wide(right)?);
    match operator {
        Primitive::Add => a.checked_add(b),
        Primitive::Subtract => a.checked_sub(b),
        Primitive::Multiply => a.checked_mul(b),
        Primitive::Div => (b != 0).then(|| Integer::div_floor(&a, &b)),
        Primitive::Mod => (b != 0).then(|| a.mod_floor(&b)),
        Primitive::Power => a.checked_pow(b.try_into().ok()?),
        Primitive::BitAnd => Some(a & b),
        Primitive::BitOr => Some(a | b),
        Primitive::BitXor => Some(a ^ b),
        Primitive::ShiftLeft => Some(a.checked_shl(b.try_into().ok()?)?).filter(|it| it >> b == a),
        Primitive::ShiftRight => a.checked_shr(b.try_into().ok()?),
        _ => None,
    }
}

/// `left` and `right`, or if `negates`, less it. If `sizes_add`, the two terms have one sign.
fn sum(heap: &mut Heap, left: Value, right: Value, sizes_add: bool, negates: bool) -> Value {
    let (larger_first, is_negative) = match heap.order_of_sizes(left, right) {
        Ordering::Less => ([right, left], heap.is_negative(right) != negates),
        _ => ([left, right], heap.is_negative(left)),
    };
    new_integer(heap, larger_first, is_negative, |digits, [larger, smaller]| match sizes_add {
        true => combine(digits, larger, smaller, u64::carrying_add),
        false => combine(digits, larger, smaller, u64::borrowing_sub),
    })
}

/// An Integer whose digits `fill` works out from those of the operands. It gets one more than the first has, all zero.
fn new_integer(
    heap: &mut Heap,
    operands: [Value; 2],
    is_negative: bool,
    fill: impl FnOnce(&mut [Value], [&[Value]; 2]),
) -> Value {
    let (start, count) = (heap.top(), heap.digit_count(operands[0]) as usize + 1);
    heap.words.resize(start + 1 + count, Value::ZERO);
    let (older, new) = heap.words.split_at_mut(start);
    let sizes = operands.map(|it| [Value(it.signed().unsigned_abs() >> 1)]);
    let digits_of = |index: usize| match operands[index] {
        small if small.is_small() => &sizes[index][..],
        big => &older[big.address() + 1..][..older[big.address()].length()],
    };
    let digits = &mut new[1..];
    fill(digits, [digits_of(0), digits_of(1)]);

    let length = digits.iter().rposition(|&digit| digit != Value::ZERO).map_or(0, |highest| highest + 1);
    let lowest = i128::from(digits[0].0) * if is_negative { -1 } else { 1 };
    if length <= 1 {
        heap.words.truncate(start);
        return heap.new_wide(lowest);
    }
    heap.words.truncate(start + 1 + length);
    heap.words[start] = Value::header(Kind::BigInteger, is_negative.into(), length);
    Value::object_at(start)
}

#[inline(always)]
fn combine(
    digits: &mut [Value],
    larger: &[Value],
    smaller: &[Value],
    step: impl Fn(u64, u64, bool) -> (u64, bool),
) {
    let mut carry = false;
    let (low, high) = digits.split_at_mut(smaller.len());
    // Within a group the carry can stay in the processor's flag.
    let ((groups, rest), (of_larger, _), (of_smaller, _)) =
        (low.as_chunks_mut::<8>(), larger.as_chunks::<8>(), smaller.as_chunks::<8>());
    for ((group, a), b) in groups.iter_mut().zip(of_larger).zip(of_smaller) {
        (0..8).for_each(|index| (group[index].0, carry) = step(a[index].0, b[index].0, carry));
    }
    for (digit, index) in rest.iter_mut().chain(high).zip(8 * groups.len()..) {
        let [a, b] = [larger, smaller].map(|it| it.get(index).map_or(0, |digit| digit.0));
        (digit.0, carry) = step(a, b, carry);
    }
}

fn multiply(digits: &mut [Value], big: &[Value], factor: u64) {
    let mut carry = 0;
    for (digit, from) in digits.iter_mut().zip(big) {
        (digit.0, carry) = from.0.carrying_mul(factor, carry);
    }
    digits[big.len()].0 = carry;
}

/// Gives the remainder.
fn divide(digits: &mut [Value], big: &[Value], divisor: u64) -> u64 {
    digits.iter_mut().zip(big).rfold(0, |remainder, (digit, from)| {
        digit.0 = ((u128::from(remainder) << 64 | u128::from(from.0)) / u128::from(divisor)) as u64;
        from.0.wrapping_sub(digit.0.wrapping_mul(divisor))
    })
}

/// The quotient of two sizes that are nearly equally long, if their highest bits decide it, as they nearly always do.
fn short_quotient(dividend: &[Value], divisor: &[Value]) -> Option<i128> {
    let (length, spare) = (dividend.len(), dividend.last()?.0.leading_zeros());
    let highest = |digits: &[Value]| {
        let digit =
            |back| length.checked_sub(back).and_then(|it| digits.get(it)).map_or(0, |it| u128::from(it.0));
        ((digit(1) << 64 | digit(2)) << spare | digit(3) << spare >> 64) >> 1
    };
    if divisor.len() > length || divisor.len() == length && divisor.last()?.0.leading_zeros() < spare {
        return Some(0);
    }
    let (a, b) = (highest(dividend), highest(divisor));
    a.checked_div(b).filter(|&most| most == a / (b + 1)).map(|it| it as i128)
}

#[cfg(test)]
mod tests {
    use num_bigint::BigInt;
    use proptest::prelude::*;

    use super::*;

    /// Digits are often all zeros or all ones, so that carries go a long way.
    fn integer() -> impl Strategy<Value = BigInt> {
        let digit = prop_oneof![Just(0), Just(1), Just(u64::MAX), Just(1 << 62), Just(1 << 63), any::<u64>()];
        let digits = prop_oneof![
            proptest::collection::vec(digit.clone(), 0..4),
            proptest::collection::vec(digit, 15..19)
        ];
        (digits, any::<bool>()).prop_map(|(digits, is_negative)| {
            let size = digits.into_iter().fold(BigInt::ZERO, |higher, digit| (higher << 64) + digit);
            if is_negative { -size } else { size }
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn each_result_is_num_bigints(a in integer(), b in integer()) {
            use Primitive::*;
            let mut expected = vec![(Add, &a + &b), (Subtract, &a - &b), (Multiply, &a * &b), (BitAnd, &a & &b), (BitXor, &a ^ &b)];
            if b != BigInt::ZERO {
                expected.extend([(Div, a.div_floor(&b)), (Mod, a.mod_floor(&b))]);
            }
            for (operator, result) in expected {
                let mut heap = Heap::default();
                let (left, right) = (heap.new_integer(&a), heap.new_integer(&b));
                let by_wide = wide(&heap, operator, left, right).map(|it| heap.new_wide(it));
                for found in by_wide.into_iter().chain(in_place(&mut heap, operator, left, right)) {
                    let same = heap.new_integer(&result);
                    prop_assert_eq!(heap.integer(found), result.clone(), "{:?}", operator);
                    prop_assert!(found == same || heap.fields(found) == heap.fields(same), "{:?}", operator);
                }
            }
        }
    }
}
