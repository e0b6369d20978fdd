//! Characters, and values to and from text.

use num_bigint::BigInt;

use crate::runtime::Runtime;
use crate::runtime::meter::product_cost;
use crate::runtime::settings::Limit;
use crate::runtime::show::Shown;
use crate::runtime::trap::{Outcome, Trap, fault};
use crate::value::{Number, ShapeId, Value};

/// A character takes a list cell.
pub const BYTES_PER_CHARACTER: u64 = 16;
/// After this many decimals, every Real has only zeros.
const MOST_DECIMALS: u64 = 1100;

/// What `original` maps to, or itself if that is more than one character.
pub fn single(original: Value, mut mapped: impl Iterator<Item = char>) -> Value {
    mapped.next().filter(|_| mapped.next().is_none()).map_or(original, Value::char)
}

/// The number that all of `text` is: digits after an optional `-`, and for a Real perhaps a
/// fraction and an exponent.
pub fn parse_number(text: &str, is_real: bool) -> Option<Number> {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    if !is_real {
        let integer = || text.parse::<i64>().map(BigInt::from).or_else(|_| text.parse()).ok();
        return is_digits(unsigned).then(integer)?.map(Number::Integer);
    }
    let mantissa = unsigned.split(['e', 'E']).next()?;
    let real = mantissa.splitn(2, '.').all(is_digits).then(|| text.parse::<f64>().ok())??;
    real.is_finite().then_some(Number::Real(real))
}

/// The steps for reading or writing a number of this many decimal digits.
pub fn digits_cost(digits: usize) -> u64 {
    product_cost(digits as u64 / 19, digits as u64 / 19)
}

impl Runtime {
    pub(super) fn character(&self, code: Value) -> Outcome {
        match code.as_small().and_then(|code| char::from_u32(code.try_into().ok()?)) {
            Some(character) => Ok(Value::char(character)),
            None => fault(format!("{} is not the code of a character", self.brief(code))),
        }
    }

    /// The text of `value`, padded on the left to `width`.
    pub(super) fn text(&mut self, value: Value, shape: Value, width: Value) -> Outcome {
        if let (Some(integer), Value::ZERO) = (value.as_small(), width) {
            return self.small_integer_text(integer);
        }
        let shape = ShapeId(shape.as_index() as u32);
        let (by_memory, by_steps) = (self.memory_limit() / BYTES_PER_CHARACTER, self.meter.steps_left());
        let Shown { text, is_whole, steps, .. } =
            self.show(value, shape, by_memory.min(by_steps) as usize, by_steps);
        self.meter.pay(steps)?;
        if !is_whole {
            return Err(Trap::Limit(if by_memory <= by_steps { Limit::Memory } else { Limit::Steps }));
        }
        let width = if self.heap.is_negative(width) { 0 } else { self.size(width, "a width")? };
        let length = text.chars().count() as u64;
        self.padded(' ', width.saturating_sub(length), &text, 0)
    }

    /// This is by far the commonest `$`, and its digits come out last first, as a list is built.
    fn small_integer_text(&mut self, integer: i64) -> Outcome {
        let mut size = integer.unsigned_abs();
        let digits = size.max(1).ilog10() + 1;
        self.afford_list(u64::from(digits) + u64::from(integer < 0))?;
        let text = (0..digits).fold(Value::NIL, |rest, _| {
            let digit = char::from(b'0' + (size % 10) as u8);
            size /= 10;
            self.heap.cons(Value::char(digit), rest)
        });
        Ok(if integer < 0 { self.heap.cons(Value::char('-'), text) } else { text })
    }

    pub(super) fn fixed(&mut self, decimals: Value, real: Value) -> Outcome {
        let decimals = self.size(decimals, "the number of decimals")?;
        let exact = decimals.min(MOST_DECIMALS);
        let text = format!("{:.*}", exact as usize, self.heap.real(real).unwrap_or_default());
        self.padded('0', 0, &text, decimals - exact)
    }

    pub(super) fn number_in_string(&mut self, string: Value, is_real: bool) -> Outcome {
        let length = self.length(string)?;
        self.meter.pay(digits_cost(length))?;
        match parse_number(self.heap.characters(string).collect::<String>().trim(), is_real) {
            Some(number) => Ok(self.new_number(number)),
            None => {
                let shown = if string == Value::NIL { "\"\"".to_owned() } else { self.brief(string) };
                self.why_unread = format!("{shown} is not {}", if is_real { "a Real" } else { "an Integer" });
                Err(Trap::Fail)
            }
        }
    }

    pub(super) fn new_number(&mut self, number: Number) -> Value {
        match number {
            Number::Integer(integer) => self.heap.new_integer(&integer),
            Number::Real(real) => self.heap.new_real(real),
        }
    }

    /// The string of `text` with copies of `padding` before and after it.
    fn padded(&mut self, padding: char, before: u64, text: &str, after: u64) -> Outcome {
        self.afford_list((text.chars().count() as u64).saturating_add(before).saturating_add(after))?;
        let padding = |count| std::iter::repeat_n(padding, count as usize);
        Ok(self.heap.list(padding(before).chain(text.chars()).chain(padding(after)).map(Value::char)))
    }
}
