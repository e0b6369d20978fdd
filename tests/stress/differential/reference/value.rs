//! The reference's values, their order and their text.

use std::cmp::Ordering;

use num_bigint::BigInt;

use crate::differential::tree::Expr;
use crate::differential::types::{Type, list_of, pair_of};

/// The derived order is the language's.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Value<'tree> {
    Integer(BigInt),
    Real(f64),
    Boolean(bool),
    Char(char),
    /// Also an array, a matrix as its rows, and a table as its pairs in the order of their keys.
    List(Vec<Value<'tree>>),
    Pair(Vec<Value<'tree>>),
    /// The variant's number, and its parts.
    Variant(usize, Vec<Value<'tree>>),
    /// A box. A hash table is one that holds its pairs.
    Holder {
        index: usize,
        is_shared: bool,
    },
    Function(Code<'tree>, Vec<Value<'tree>>),
}

/// A lambda's body. The programs never compare functions.
#[derive(Clone, Debug)]
pub struct Code<'tree>(pub &'tree Expr);

impl PartialEq for Code<'_> {
    fn eq(&self, _: &Self) -> bool {
        unreachable!()
    }
}

impl PartialOrd for Code<'_> {
    fn partial_cmp(&self, _: &Self) -> Option<Ordering> {
        unreachable!()
    }
}

impl Value<'_> {
    pub fn string(text: &str) -> Self {
        Value::List(text.chars().map(Value::Char).collect())
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Value::Boolean(true))
    }

    pub fn members(&self) -> &[Self] {
        match self {
            Value::List(members) | Value::Pair(members) | Value::Variant(_, members) => members,
            _ => unreachable!("{self:?} has no members"),
        }
    }

    pub fn characters(&self) -> String {
        self.members().iter().map(|it| if let Value::Char(it) = it { it } else { unreachable!() }).collect()
    }

    /// What `$` gives.
    pub fn text(&self, its_type: &Type) -> String {
        match (self, its_type) {
            (Value::Integer(integer), _) => integer.to_string(),
            (Value::Real(real), _) => real_text(*real),
            (Value::Boolean(truth), _) => truth.to_string(),
            (Value::Char(character), _) => quoted('\'', &character.to_string()),
            (_, Type::List(member)) if **member == Type::Char => quoted('"', &self.characters()),
            (_, Type::List(member)) => format!("[{}]", self.members_text(&[*member.clone()])),
            (_, Type::Array(member)) => format!("array{}", self.text(&list_of(member))),
            (_, Type::Matrix(member)) => format!("matrix{}", self.text(&list_of(&list_of(member)))),
            (_, Type::Table(key, value)) => format!("table[{}]", self.members_text(&[pair_of(key, value)])),
            (_, Type::Pair(left, right)) => {
                format!("({})", self.members_text(&[*left.clone(), *right.clone()]))
            }
            (Value::Variant(number, _), _) => match &its_type.variants()[*number] {
                variant if variant.parts.is_empty() => variant.name.to_owned(),
                variant => format!("{}({})", variant.name, self.members_text(&variant.parts)),
            },
            _ => unreachable!("no {its_type} is printed"),
        }
    }

    /// `types` has one type for each member, or one for them all.
    fn members_text(&self, types: &[Type]) -> String {
        let typed_members = self.members().iter().zip(types.iter().cycle());
        typed_members.map(|(member, its_type)| member.text(its_type)).collect::<Vec<_>>().join(",")
    }
}

/// Rust writes the shortest digits that read back, but leaves out a fraction of `.0`.
fn real_text(real: f64) -> String {
    let with_point =
        |digits: &str| if digits.contains('.') { digits.to_owned() } else { format!("{digits}.0") };
    if real == 0.0 || (0.0001..1.0e16).contains(&real.abs()) {
        return with_point(&real.to_string());
    }
    let scientific = format!("{real:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap();
    format!("{}e{exponent}", with_point(digits))
}

fn quoted(quote: char, text: &str) -> String {
    let escapes = [('\\', '\\'), (quote, quote), ('\n', 'n'), ('\t', 't'), ('\r', 'r')];
    let escaped = escapes
        .iter()
        .fold(text.to_owned(), |text, (raw, letter)| text.replace(*raw, &format!("\\{letter}")));
    format!("{quote}{escaped}{quote}")
}
