//! The built-in operations.
//!
//! Each [reserves](Runtime::reserve) its memory and [pays](super::meter::Meter::pay) for its work
//! before it does it. None collects, so the values that one holds stay where they are.
//!
//! One that lacks room stops with nothing done, and is run again after the collector.

mod big_integers;
mod bits;
mod boxes;
mod grids;
mod hash_tables;
mod lists;
mod memo;
mod numbers;
mod streams;
mod tables;
mod tally;
mod text;

pub use memo::OpenCall;
pub use numbers::{floor_div, floor_mod};

use super::Runtime;
use super::trap::{Outcome, Trap, fault};
use crate::builtin::{ForEachPrimitive, Primitive};
use crate::value::{Value, hash_table, table};
use crate::world::Streams;

/// Carries out one built-in operation.
struct Performer;

impl ForEachPrimitive for Performer {
    type Output = fn(&mut Runtime, &[Value; Primitive::MAX_OPERANDS], &mut dyn Streams) -> Outcome;

    fn for_number<const NUMBER: usize>() -> Self::Output {
        |runtime, operands, streams| runtime.numbered_primitive::<NUMBER>(operands, streams)
    }
}

impl Runtime {
    #[inline]
    pub fn primitive(
        &mut self,
        primitive: Primitive,
        operands: &[Value; Primitive::MAX_OPERANDS],
        streams: &mut dyn Streams,
    ) -> Outcome {
        primitive.select::<Performer>()(self, operands, streams)
    }

    #[inline(always)]
    pub fn numbered_primitive<const NUMBER: usize>(
        &mut self,
        operands: &[Value; Primitive::MAX_OPERANDS],
        streams: &mut dyn Streams,
    ) -> Outcome {
        let may_allocate = const { Primitive::ALL[NUMBER].may_allocate() };
        if may_allocate {
            self.reserve(0)?;
        }
        let (start, fuel) = (self.heap.top(), self.meter.fuel);
        self.meter.step()?;
        match self.perform::<NUMBER>(operands, streams) {
            Ok(result) => {
                debug_assert!(may_allocate || self.heap.top() == start);
                if may_allocate {
                    self.age_if_large(start);
                }
                Ok(result)
            }
            Err(Trap::Fail) => Err(Trap::Fail),
            Err(trap) => Err(self.stopped(trap, fuel)),
        }
    }

    /// An operation that will be run again gets its steps back.
    #[cold]
    fn stopped(&mut self, trap: Trap, fuel_before: i64) -> Trap {
        if let Trap::Room(_) | Trap::NeedsInput = trap {
            self.meter.fuel = fuel_before;
        }
        trap
    }

    #[inline(always)]
    fn perform<const NUMBER: usize>(
        &mut self,
        &[a, b, c, d]: &[Value; 4],
        streams: &mut dyn Streams,
    ) -> Outcome {
        use Primitive::*;
        let primitive = const { Primitive::ALL[NUMBER] };
        match const { Primitive::ALL[NUMBER] } {
            Add | Subtract | Multiply | Divide | Power | Negate | Abs | Div | Mod | Gcd => {
                self.arithmetic(primitive, a, b)
            }
            Real => self.integer_as_real(a),
            Floor => self.rounded(a, f64::floor),
            Ceiling => self.rounded(a, f64::ceil),
            Round => self.rounded(a, numbers::nearest_whole),
            Sqrt => self.square_root(a),
            Exp => self.real_function("exp", a, libm::exp),
            Ln => self.logarithm(a),
            Sin => self.real_function("sin", a, libm::sin),
            Cos => self.real_function("cos", a, libm::cos),
            Atan2 => self.angle(a, b),
            BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight
                if let Some(result) = self.wide_arithmetic(primitive, a, b) =>
            {
                result
            }
            BitAnd | BitOr | BitXor => self.bitwise(primitive, a, b),
            BitCount => self.bit_count(a),
            ShiftLeft => self.shift_left(a, b),
            ShiftRight => self.shift_right(a, b),

            Rank => Ok(Value::index(a.as_char() as usize)),
            Char => self.character(a),
            IsLetter => Ok(Value::boolean(a.as_char().is_alphabetic())),
            IsWhite => Ok(Value::boolean(a.as_char().is_whitespace())),
            IsUpper => Ok(Value::boolean(a.as_char().is_uppercase())),
            IsLower => Ok(Value::boolean(a.as_char().is_lowercase())),
            ToUpper if a.as_char().is_ascii() => Ok(Value::char(a.as_char().to_ascii_uppercase())),
            ToLower if a.as_char().is_ascii() => Ok(Value::char(a.as_char().to_ascii_lowercase())),
            ToUpper => Ok(text::single(a, a.as_char().to_uppercase())),
            ToLower => Ok(text::single(a, a.as_char().to_lowercase())),
            Text => self.text(a, b, Value::ZERO),
            PaddedText => self.text(a, c, b),
            Fixed => self.fixed(a, b),
            StringToInteger | StringToReal => self.number_in_string(a, primitive == StringToReal),

            Length => self.length(a).map(Value::index),
            Reverse => self.reverse(a),
            Join => self.copy_front(a, Value::NIL, b),
            Before => self.copy_front(a, b, c),
            Seek => self.seek(a, b),
            AfterPrefix => self.after_prefix(a, b),
            Tally => self.tally(a),
            Upto => self.range(a, b, 1),
            Downto => self.range(a, b, -1),
            Dup => self.duplicate(a, b),
            Boxes => self.list_of_boxes(None, a, b, c),
            BoxGrid => self.list_of_boxes(Some(a), b, c, d),
            BoxArray => self.array_of_boxes(None, a, b, c),
            BoxMatrix => self.array_of_boxes(Some(a), b, c, d),

            Index => self.index(a, b),
            MatrixMember => self.matrix_member(a, b, c),
            Array => self.array(a),
            ArrayLength => Ok(Value::index(self.heap.header(a).length())),
            Matrix => self.matrix(a),
            Fields => self.fields_as_list(a, [b, c, d].map(Value::as_index)),
            NoSuchLine => {
                self.out_of_range(a, b.as_index(), if c == Value::TRUE { "row" } else { "column" }, "matrix")
            }

            Insert => self.insert(a, b, c),
            Remove => self.remove(a, b),
            At => self.find(a, b)?.ok_or(Trap::Fail),
            IsKey => Ok(Value::boolean(self.find(b, a)?.is_some())),
            ToList => self.table_as_list(a),
            TableSize => Ok(Value::index(table::size(&self.heap, a))),

            SharedTable => self.new_hash_table(true),
            NonsharedTable => self.new_hash_table(false),
            Put => self.put(a, b, c),
            Delete => self.delete(a, b),
            Get => self.get(a, b)?.ok_or(Trap::Fail),
            Has => Ok(Value::boolean(self.get(a, b)?.is_some())),
            Entries => self.entries(a),
            EntryCount => Ok(Value::index(hash_table::count(&self.heap, a, hash_table::LIVE))),
            Recall => self.recall(a, b, c.as_index() as u32),
            Remember => self.remember(a),

            Write => self.write(a, "", streams),
            Writeln => self.write(a, "\n", streams),
            ReadLine => self.read_line(streams),
            ReadAll => self.read_all(streams),
            IsAtEnd => self.is_at_end(streams),
            Extract => self.extract(a.as_index(), streams),
            CommandLine => self.command_line(),
            Error => fault(self.heap.characters(a).take(2000).collect::<String>()),
        }
    }

    /// Reserves and pays for a list of `count` members.
    #[inline]
    fn afford_list(&mut self, count: u64) -> Outcome<()> {
        self.reserve(count.saturating_mul(2))?;
        self.meter.pay(count)
    }

    /// An Integer as a size, which may be far too large. `what` completes "... cannot be negative".
    fn size(&self, size: Value, what: &str) -> Outcome<u64> {
        if self.heap.is_negative(size) {
            return fault(format!("{what} cannot be negative, but it is {}", self.brief(size)));
        }
        Ok(size.as_small().map_or(u64::MAX, |small| small as u64))
    }
}
