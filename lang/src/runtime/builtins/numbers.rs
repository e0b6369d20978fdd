//! Arithmetic on Reals and on Integers of any size.
//!
//! The system's maths library differs from one machine to the next in the last digit. `libm` does not.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Pow, Signed, ToPrimitive, Zero};

use super::big_integers;
use crate::builtin::Primitive;
use crate::runtime::Runtime;
use crate::runtime::meter::product_cost;
use crate::runtime::trap::{Outcome, fault, fault_with_help};
use crate::value::Value;

/// What an Integer of two digits takes.
const WIDE_WORDS: u64 = 3;

/// None for a divisor of 0, or on overflow.
#[inline(always)]
pub fn floor_div(dividend: i64, divisor: i64) -> Option<i64> {
    let quotient = dividend.checked_div(divisor)?;
    Some(quotient - i64::from(dividend % divisor != 0 && (dividend ^ divisor) < 0))
}

#[inline(always)]
pub fn floor_mod(dividend: i64, divisor: i64) -> Option<i64> {
    let remainder = dividend.checked_rem(divisor)?;
    Some(if remainder != 0 && (remainder ^ divisor) < 0 { remainder + divisor } else { remainder })
}

/// Halves go away from zero. `f64::round` asks the C library, and some round 0.49999999999999994 up.
pub fn nearest_whole(real: f64) -> f64 {
    if real.fract().abs() >= 0.5 { real.trunc() + real.signum() } else { real.trunc() }
}

impl Runtime {
    /// An operator on numbers. `right` is 0 for one that takes only `left`.
    #[inline(never)]
    pub fn arithmetic(&mut self, operator: Primitive, left: Value, right: Value) -> Outcome {
        self.reserve(WIDE_WORDS)?;
        if let Some(real) = self.heap.real(left) {
            return self.real_arithmetic(operator, real, left, right);
        }
        if let (Some(a), Some(b)) = (left.as_small(), right.as_small()) {
            let small = match operator {
                Primitive::Power => u32::try_from(b).ok().and_then(|exponent| a.checked_pow(exponent)),
                Primitive::Gcd => Some(a.gcd(&b)),
                _ => None,
            };
            if let Some(result) = small.and_then(Value::small) {
                return Ok(result);
            }
        }
        self.wide_arithmetic(operator, left, right)
            .unwrap_or_else(|| self.big_arithmetic(operator, left, right))
    }

    /// The result, if it and the operands fit 128 bits.
    pub(super) fn wide_arithmetic(
        &mut self,
        operator: Primitive,
        left: Value,
        right: Value,
    ) -> Option<Outcome> {
        let result = big_integers::wide(&self.heap, operator, left, right)?;
        Some(self.reserve(WIDE_WORDS).and_then(|()| self.meter.pay(2)).map(|()| self.heap.new_wide(result)))
    }

    fn real_arithmetic(&mut self, operator: Primitive, real: f64, left: Value, right: Value) -> Outcome {
        let other = self.heap.real(right).unwrap_or_default();
        let (result, spelling) = match operator {
            Primitive::Add => (real + other, "+"),
            Primitive::Subtract => (real - other, "-"),
            Primitive::Multiply => (real * other, "*"),
            Primitive::Divide if other == 0.0 => return self.division_by_zero(left, "/"),
            Primitive::Divide => (real / other, "/"),
            Primitive::Power => {
                self.meter.pay(self.heap.digit_count(right) - 1)?;
                let exponent = self.heap.integer(right);
                let size = libm::pow(real.abs(), exponent.to_f64().unwrap_or(f64::INFINITY));
                (if exponent.is_odd() { size.copysign(real) } else { size }, "^")
            }
            Primitive::Negate => (-real, ""),
            _ => (real.abs(), ""),
        };
        self.finite(result, |this| format!("{} {spelling} {}", this.brief(left), this.brief(right)))
    }

    fn big_arithmetic(&mut self, operator: Primitive, left: Value, right: Value) -> Outcome {
        let (digits, other_digits) = (self.heap.digit_count(left), self.heap.digit_count(right));
        let (words, steps) = match operator {
            Primitive::Power if self.heap.is_negative(right) => {
                let message = format!(
                    "an Integer cannot be raised to a negative power: {} ^ {}",
                    self.brief(left),
                    self.brief(right)
                );
                return fault_with_help(message, "Make the base a Real, with `real`.");
            }
            Primitive::Power if left.as_small().is_none_or(|base| base.abs() > 1) => {
                self.reserve_working_space(digits.max(other_digits))?;
                let (a, b) = (self.heap.integer(left), self.heap.integer(right));
                let bits_each = (a.magnitude() - 1_u8).bits();
                let words = bits_each.saturating_mul(b.to_u64().unwrap_or(u64::MAX)) / 64 + 1;
                (words, product_cost(words, words) / 2 + 1)
            }
            Primitive::Multiply | Primitive::Div | Primitive::Mod => {
                (digits + other_digits, product_cost(digits, other_digits) + digits + other_digits)
            }
            Primitive::Gcd => {
                (digits + other_digits, product_cost(32 * digits.max(other_digits), digits.max(other_digits)))
            }
            _ => (digits.max(other_digits) + 1, digits + other_digits),
        };
        self.reserve_object(words)?;
        self.meter.pay(steps)?;
        if let Some(result) = big_integers::in_place(&mut self.heap, operator, left, right) {
            return Ok(result);
        }
        self.reserve_working_space(words)?;
        let (a, b) = (self.heap.integer(left), self.heap.integer(right));
        let result = match operator {
            Primitive::Divide if b.is_zero() => return self.division_by_zero(left, "/"),
            Primitive::Div if b.is_zero() => return self.division_by_zero(left, "_div_"),
            Primitive::Mod if b.is_zero() => return self.division_by_zero(left, "_mod_"),
            Primitive::Divide => {
                return self
                    .finite(ratio(&a, &b), |this| format!("{} / {}", this.brief(left), this.brief(right)));
            }
            Primitive::Add => a + b,
            Primitive::Subtract => a - b,
            Primitive::Multiply => a * b,
            Primitive::Div => a.div_floor(&b),
            Primitive::Mod => a.mod_floor(&b),
            Primitive::Gcd => gcd(a, b),
            // An exponent too large for a word only gets here with a base of -1, 0 or 1.
            Primitive::Power => Pow::pow(a, b.to_u64().unwrap_or(if b.is_odd() { 1 } else { 2 })),
            Primitive::Negate => -a,
            _ => a.abs(),
        };
        Ok(self.heap.new_integer(&result))
    }

    pub(super) fn integer_as_real(&mut self, integer: Value) -> Outcome {
        let real =
            integer.as_small().map(|small| small as f64).or_else(|| self.heap.integer(integer).to_f64());
        self.finite(real.unwrap_or(f64::INFINITY), |this| this.brief(integer))
    }

    pub(super) fn rounded(&mut self, real: Value, round: fn(f64) -> f64) -> Outcome {
        let whole = round(self.heap.real(real).unwrap_or_default());
        let small = Value::small(whole as i64).filter(|_| whole.abs() < 1e18);
        Ok(small.unwrap_or_else(|| self.heap.new_integer(&BigInt::from_f64(whole).unwrap_or_default())))
    }

    pub(super) fn square_root(&mut self, real: Value) -> Outcome {
        match self.heap.real(real) {
            Some(square) if square >= 0.0 => Ok(self.heap.new_real(square.sqrt())),
            _ => fault(format!("{} has no square root, since it is negative", self.brief(real))),
        }
    }

    pub(super) fn real_function(&mut self, name: &str, real: Value, function: fn(f64) -> f64) -> Outcome {
        let result = function(self.heap.real(real).unwrap_or_default());
        self.finite(result, |this| format!("{name}({})", this.brief(real)))
    }

    pub(super) fn logarithm(&mut self, real: Value) -> Outcome {
        match self.heap.real(real) {
            Some(positive) if positive > 0.0 => Ok(self.heap.new_real(libm::log(positive))),
            _ => fault(format!("{} has no logarithm, since it is not above zero", self.brief(real))),
        }
    }

    pub(super) fn angle(&mut self, y: Value, x: Value) -> Outcome {
        let [y, x] = [y, x].map(|it| self.heap.real(it).unwrap_or_default());
        Ok(self.heap.new_real(libm::atan2(y, x)))
    }

    fn finite(&mut self, real: f64, calculation: impl FnOnce(&Self) -> String) -> Outcome {
        if !real.is_finite() {
            return fault_with_help(
                format!("{} is too large for a Real", calculation(self)),
                "The largest Real is about 1.8e308.",
            );
        }
        Ok(self.heap.new_real(real))
    }

    fn division_by_zero(&self, dividend: Value, operator: &str) -> Outcome {
        fault_with_help(
            format!("division by zero: {} {operator} 0", self.brief(dividend)),
            "Test the divisor first.",
        )
    }
}

/// num-bigint takes a bit at a time, so a few divisions first deal with numbers that are unlike in size.
fn gcd(mut a: BigInt, mut b: BigInt) -> BigInt {
    for _ in 0..4 {
        if !b.is_zero() {
            a %= &b;
            std::mem::swap(&mut a, &mut b);
        }
    }
    a.gcd(&b)
}

/// The nearest Real to a quotient, though either Integer alone may be too large for one.
fn ratio(dividend: &BigInt, divisor: &BigInt) -> f64 {
    // An Integer has no negative zero, so neither has a quotient of two.
    if dividend.is_zero() {
        return 0.0;
    }
    if dividend.bits().max(divisor.bits()) <= u64::from(f64::MANTISSA_DIGITS) {
        return dividend.to_f64().unwrap_or_default() / divisor.to_f64().unwrap_or_default();
    }
    // Scaled so that the quotient has some 66 bits, of which the last records any remainder.
    let shift = (66 + divisor.bits() as i64 - dividend.bits() as i64).clamp(-2000, 2000);
    let (top, bottom) = (dividend.magnitude() << shift.max(0), divisor.magnitude() << (-shift).max(0));
    let (mut quotient, remainder) = top.div_rem(&bottom);
    if !remainder.is_zero() {
        quotient.set_bit(0, true);
    }
    let size = libm::scalbn(quotient.to_f64().unwrap_or(f64::INFINITY), -shift as i32);
    if dividend.is_negative() == divisor.is_negative() { size } else { -size }
}
