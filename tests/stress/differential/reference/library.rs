//! The operators and library functions.
//!
//! The machine has the same crate for big numbers, so rounding and conversion are done another way here.

use num_bigint::BigInt;

use super::threads::Stop;
use super::value::Value::{self, Boolean, Char, Integer, List, Pair, Real};

/// A few evaluations can make a huge product. This limit is still beyond the largest Real.
const MOST_BITS: u64 = 2000;

/// The result of a call, or `None` if it fails.
pub fn call<'tree>(name: &str, operands: &[Value<'tree>]) -> Result<Option<Value<'tree>>, Stop> {
    let result = match (name, operands) {
        ("_at_" | "_get_", [List(pairs), wanted]) => {
            return Ok(pairs.iter().find(|pair| key(pair) == wanted).map(|pair| pair.members()[1].clone()));
        }
        ("#", [whole, Pair(cell)]) => member(&member(whole, &cell[0])?, &cell[1])?,
        ("#", [whole, index]) | ("row", [index, whole]) => member(whole, index)?,
        ("column", [index, List(rows)]) => {
            List(rows.iter().map(|row| member(row, index)).collect::<Result<_, _>>()?)
        }
        ("diagLR" | "diagRL", [Pair(cell), matrix]) => {
            diagonal(matrix, cell, if name == "diagLR" { 1 } else { -1 })?
        }
        ("==" | "=/=" | "<" | "<=" | ">" | ">=", [left, right]) => Boolean(compare(name, left, right)),
        (_, [Integer(integer)]) => of_integer(name, integer)?,
        (_, [Integer(left), Integer(right)]) => of_integers(name, left, right)?,
        (_, [Real(real)]) => of_real(name, *real),
        (_, [Real(left), Real(right)]) => Real(of_reals(name, *left, *right)),
        _ => of_data(name, operands),
    };
    match result {
        // This also catches a Real divided by zero, and the square root of a negative one.
        Real(real) if !real.is_finite() => Err(Stop::Fault),
        Integer(integer) if integer.bits() > MOST_BITS => Err(Stop::TooMuchWork),
        _ => Ok(Some(result)),
    }
}

fn member<'tree>(whole: &Value<'tree>, index: &Value) -> Result<Value<'tree>, Stop> {
    let Integer(index) = index else { unreachable!() };
    usize::try_from(index - 1).ok().and_then(|offset| whole.members().get(offset).cloned()).ok_or(Stop::Fault)
}

fn diagonal<'tree>(matrix: &Value<'tree>, cell: &[Value], slope: i32) -> Result<Value<'tree>, Stop> {
    member(&member(matrix, &cell[0])?, &cell[1])?;
    let [Integer(row), Integer(column)] = cell else { unreachable!() };
    let in_row =
        |(number, members): (i32, _)| member(members, &Integer(column + (number - row) * slope)).ok();
    Ok(List((1..).zip(matrix.members()).filter_map(in_row).collect()))
}

/// The pairs of a hash table after a `Put` or a `Delete`.
pub fn changed<'tree>(
    pairs: &Value<'tree>,
    changed: &Value<'tree>,
    value: Option<&Value<'tree>>,
) -> Value<'tree> {
    let mut pairs = pairs.members().to_vec();
    match (pairs.iter().position(|pair| key(pair) == changed), value) {
        (Some(at), Some(value)) => pairs[at] = Pair(vec![key(&pairs[at]).clone(), value.clone()]),
        (Some(at), None) => drop(pairs.remove(at)),
        (None, value) => pairs.extend(value.map(|value| Pair(vec![changed.clone(), value.clone()]))),
    }
    List(pairs)
}

fn compare<'tree>(operator: &str, left: &Value<'tree>, right: &Value<'tree>) -> bool {
    match operator {
        "==" => left == right,
        "=/=" => left != right,
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        ">=" => left >= right,
        _ => unreachable!("{operator}"),
    }
}

fn of_integer<'tree>(name: &str, integer: &BigInt) -> Result<Value<'tree>, Stop> {
    Ok(match name {
        "-" => Integer(-integer),
        "abs" => Integer(integer.max(&-integer).clone()),
        "real" => Real(integer.to_string().parse().unwrap()),
        "char" => Char(u32::try_from(integer).ok().and_then(char::from_u32).ok_or(Stop::Fault)?),
        _ => unreachable!("{name}"),
    })
}

fn of_integers<'tree>(name: &str, left: &BigInt, right: &BigInt) -> Result<Value<'tree>, Stop> {
    Ok(match name {
        "+" => Integer(left + right),
        "-" => Integer(left - right),
        "*" => Integer(left * right),
        "--" => Integer(left.max(right) - left.min(right)),
        "bitAnd" => Integer(left & right),
        "bitOr" => Integer(left | right),
        "bitXor" => Integer(left ^ right),
        "shiftLeft" => Integer(left << u32::try_from(right).unwrap()),
        "shiftRight" => Integer(left >> u32::try_from(right).unwrap()),
        "^" => Integer(left.pow(right.try_into().unwrap())),
        "/" | "_div_" | "_mod_" if *right == BigInt::ZERO => return Err(Stop::Fault),
        "/" => Real(nearest_quotient(left, right)),
        "_div_" => Integer((left - modulo(left, right)) / right),
        "_mod_" => Integer(modulo(left, right)),
        "_upto_" => List(range(left, right).collect()),
        "_downto_" => List(range(right, left).rev().collect()),
        _ => unreachable!("{name}"),
    })
}

/// The remainder that has the divisor's sign.
fn modulo(dividend: &BigInt, divisor: &BigInt) -> BigInt {
    (dividend % divisor + divisor) % divisor
}

/// Writes the quotient in decimal, and reads it back. A tie between two Reals has at most 1075 decimals,
/// and the divisor at most 603 digits, so a quotient that is no tie differs from one within those written.
fn nearest_quotient(dividend: &BigInt, divisor: &BigInt) -> f64 {
    const DECIMALS: u32 = 1700;
    format!("{}e-{DECIMALS}", dividend * BigInt::from(10).pow(DECIMALS) / divisor).parse().unwrap()
}

fn range<'tree>(low: &BigInt, high: &BigInt) -> impl DoubleEndedIterator<Item = Value<'tree>> {
    (0..=i64::try_from(high - low).unwrap()).map(move |offset| Integer(low + offset))
}

fn of_real<'tree>(name: &str, real: f64) -> Value<'tree> {
    let integer = |whole: f64| Integer(format!("{whole:.0}").parse().unwrap());
    match name {
        "-" => Real(-real),
        "abs" => Real(real.abs()),
        "sqrt" => Real(real.sqrt()),
        "floor" => integer(real.floor()),
        "ceiling" => integer(real.ceil()),
        "round" => integer(real.round()),
        _ => unreachable!("{name}"),
    }
}

fn of_reals(operator: &str, left: f64, right: f64) -> f64 {
    match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        "--" => (left - right).abs(),
        _ => unreachable!("{operator}"),
    }
}

fn of_data<'tree>(name: &str, operands: &[Value<'tree>]) -> Value<'tree> {
    match (name, operands) {
        ("not", [Boolean(truth)]) => Boolean(!truth),
        ("rank", [Char(character)]) => Integer(u32::from(*character).into()),
        ("left" | "amount", [whole]) => whole.members()[0].clone(),
        ("item", [record]) => record.members()[1].clone(),
        ("reverse", [List(members)]) => List(members.iter().rev().cloned().collect()),
        ("flatten", [List(lists)]) => List(lists.iter().flat_map(Value::members).cloned().collect()),
        ("removeDups", [List(members)]) => List(
            (0..members.len())
                .filter(|&at| !members[..at].contains(&members[at]))
                .map(|at| members[at].clone())
                .collect(),
        ),
        ("::", [head, List(tail)]) => List([head].into_iter().chain(tail).cloned().collect()),
        ("++", [List(front), List(back)]) => List([&front[..], back].concat()),
        ("length" | "tableSize", [List(members)]) => Integer(members.len().into()),
        ("emptyTable", []) => List(Vec::new()),
        ("table", [List(pairs)]) => List(pairs.iter().fold(Vec::new(), |sofar, pair| inserted(&sofar, pair))),
        ("insert", [key, value, List(pairs)]) => {
            List(inserted(pairs, &Pair(vec![key.clone(), value.clone()])))
        }
        ("remove", [gone, List(pairs)]) => {
            List(pairs.iter().filter(|pair| key(pair) != gone).cloned().collect())
        }
        ("_keyMember?_", [wanted, List(pairs)]) | ("_has?_", [List(pairs), wanted]) => {
            Boolean(pairs.iter().any(|pair| key(pair) == wanted))
        }
        ("toList" | "entries" | "array" | "elements" | "matrix" | "rows", [same]) => same.clone(),
        _ => unreachable!("{name} of {operands:?}"),
    }
}

fn inserted<'tree>(pairs: &[Value<'tree>], new: &Value<'tree>) -> Vec<Value<'tree>> {
    let before = pairs.iter().filter(|pair| key(pair) < key(new));
    let after = pairs.iter().filter(|pair| key(pair) > key(new));
    before.chain([new]).chain(after).cloned().collect()
}

fn key<'pair, 'tree>(pair: &'pair Value<'tree>) -> &'pair Value<'tree> {
    &pair.members()[0]
}
