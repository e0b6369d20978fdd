//! The types of the generated programs.

use std::fmt::{self, Display};

/// Every program declares these species. [`Type::variants`] must say the same.
pub const SPECIES: &str = "\
Species Token = start | letter(Char) | gap | measure(Integer, Real) | word(String) | stop.
Species Tree(`a) = leaf | tip(`a) | node(Tree(`a), `a, Tree(`a)).
Species Record(`a) = record(amount: Integer, item: `a).";

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Integer,
    Real,
    Boolean,
    Char,
    Token,
    Tree(Box<Type>),
    Record(Box<Type>),
    List(Box<Type>),
    Array(Box<Type>),
    Matrix(Box<Type>),
    /// A box of either kind.
    Holder(Box<Type>),
    Pair(Box<Type>, Box<Type>),
    Table(Box<Type>, Box<Type>),
    HashTable(Box<Type>, Box<Type>),
    Function(Box<Type>, Box<Type>),
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: &'static str,
    /// Its place in its species, from 0.
    pub number: usize,
    pub parts: Vec<Type>,
}

pub fn list_of(member: &Type) -> Type {
    Type::List(member.clone().into())
}

pub fn box_of(content: &Type) -> Type {
    Type::Holder(content.clone().into())
}

pub fn pair_of(left: &Type, right: &Type) -> Type {
    Type::Pair(left.clone().into(), right.clone().into())
}

pub fn table_of(key: &Type, value: &Type) -> Type {
    Type::Table(key.clone().into(), value.clone().into())
}

pub fn function_of(parameter: &Type, result: &Type) -> Type {
    Type::Function(parameter.clone().into(), result.clone().into())
}

impl Type {
    /// Whether its values have an order, which boxes and functions lack.
    pub fn is_ordered(&self) -> bool {
        match self {
            Type::Integer | Type::Real | Type::Boolean | Type::Char | Type::Token => true,
            Type::Tree(member)
            | Type::Record(member)
            | Type::List(member)
            | Type::Array(member)
            | Type::Matrix(member) => member.is_ordered(),
            Type::Pair(left, right) | Type::Table(left, right) => left.is_ordered() && right.is_ordered(),
            Type::Holder(_) | Type::HashTable(..) | Type::Function(..) => false,
        }
    }

    /// The variants of a species, in order.
    pub fn variants(&self) -> Vec<Variant> {
        let variants = match self {
            Type::Token => vec![
                ("start", vec![]),
                ("letter", vec![Type::Char]),
                ("gap", vec![]),
                ("measure", vec![Type::Integer, Type::Real]),
                ("word", vec![list_of(&Type::Char)]),
                ("stop", vec![]),
            ],
            Type::Tree(member) => vec![
                ("leaf", vec![]),
                ("tip", vec![*member.clone()]),
                ("node", vec![self.clone(), *member.clone(), self.clone()]),
            ],
            Type::Record(item) => vec![("record", vec![Type::Integer, *item.clone()])],
            _ => unreachable!("{self} is no species"),
        };
        (0..).zip(variants).map(|(number, (name, parts))| Variant { name, number, parts }).collect()
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Integer | Type::Real | Type::Boolean | Type::Char | Type::Token => write!(out, "{self:?}"),
            Type::Tree(member) => write!(out, "Tree({member})"),
            Type::Record(item) => write!(out, "Record({item})"),
            Type::Array(member) => write!(out, "Array({member})"),
            Type::Matrix(member) => write!(out, "Matrix({member})"),
            Type::HashTable(key, value) => write!(out, "HashTable({key}, {value})"),
            Type::List(member) => write!(out, "[{member}]"),
            Type::Holder(content) => write!(out, "<: {content} :>"),
            Type::Pair(left, right) => write!(out, "({left}, {right})"),
            Type::Table(key, value) => write!(out, "Table({key}, {value})"),
            Type::Function(parameter, result) => write!(out, "({parameter} -> {result})"),
        }
    }
}
