//! The programs that are generated, and their source. Names are numbered by the depth of their scope.

use std::fmt::{self, Display};

pub type Name = usize;
pub type Part = Box<Expr>;

#[derive(Debug)]
pub enum Expr {
    Integer(i64),
    Boolean(bool),
    Name(Name),
    /// One of `+ - * < == and or :: ++`.
    Binary(&'static str, Part, Part),
    Not(Part),
    Length(Part),
    List(Vec<Expr>),
    Pair(Part, Part),
    /// From the first to the second, each taken modulo 4.
    Range(Part, Part),
    If(Part, Part, Part),
    Let(Name, Part, Part),
    /// Binds the name and the next to a pair's members.
    LetPair(Name, Part, Part),
    /// `case x :: xs => body when guard`, `else => otherwise`, binding the name and the next.
    /// With `splits`, the pattern is `? ++ x :: xs`; with `all`, the last case is `case ?`.
    Cases {
        name: Name,
        list: Part,
        splits: bool,
        all: bool,
        guard: Part,
        body: Part,
        otherwise: Part,
    },
    Lambda(Name, Part),
    Apply(Part, Part),
    Map(Part, Part),
    /// A local function of a count and a value that calls itself last, on `step`, until the count is 0.
    Iterate {
        name: Name,
        times: i64,
        start: Part,
        step: Part,
    },
    Each(Part),
    Stream(Part, Part),
    Test(Part, Part),
    Try {
        name: Name,
        attempt: Part,
        then: Part,
        otherwise: Part,
    },
    Unique(Part),
    Collect(Part),
    NewBox {
        is_shared: bool,
        content: Part,
    },
    Content(Part),
    /// The last part of each of these is the value, after the statement.
    Assign(Part, Part, Part),
    Print(Part, Part),
    For(Name, Part, Part, Part),
    /// A `While` that counts two rounds in a nonshared box, and stops early if the condition is false.
    While(Part, Part, Part),
}

impl Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        use Expr::*;
        match self {
            Integer(integer) => write!(out, "({integer})"),
            Boolean(truth) => write!(out, "{truth}"),
            Name(name) => write!(out, "v{name}"),
            // Keeps Integers small, so that the reference needs no big ones.
            Binary(operator @ ("+" | "-" | "*"), left, right) => {
                write!(out, "(({left} {operator} {right}) _mod_ 100)")
            }
            Binary(operator, left, right) => write!(out, "({left} {operator} {right})"),
            Not(truth) => write!(out, "(not {truth})"),
            Length(list) => write!(out, "(length {list})"),
            List(members) => {
                write!(out, "[{}]", members.iter().map(Expr::to_string).collect::<Vec<_>>().join(", "))
            }
            Pair(left, right) => write!(out, "({left}, {right})"),
            Range(first, last) => write!(out, "({first} _mod_ 4 _upto_ {last} _mod_ 4)"),
            If(condition, then, otherwise) => {
                write!(out, "(If {condition} then {then} else {otherwise} %If)")
            }
            Let(name, value, body) => write!(out, "(Let v{name} = {value} %Let {body})"),
            LetPair(name, pair, body) => {
                write!(out, "(Match (?v{name}, ?v{}) = {pair} %Match {body})", name + 1)
            }
            Cases { name, list, splits, all, guard, body, otherwise } => {
                let (mode, last) = if *all { ("all", "case ?") } else { ("", "else") };
                let front = if *splits { "? ++" } else { "" };
                let case = format!("case {front} ?v{name} :: ?v{} => {body} when {guard}", name + 1);
                write!(out, "(Choose {mode} matching {list} {case} {last} => {otherwise} %Choose)")
            }
            Lambda(name, body) => write!(out, "(?v{name} => {body})"),
            Apply(function, argument) => write!(out, "({function} {argument})"),
            Map(function, list) => write!(out, "(map {function} {list})"),
            Iterate { name, times, start, step } => {
                let cases =
                    format!("case f{name}(0, ?x) = x else f{name}(?n, ?v{name}) = f{name}(n - 1, {step})");
                write!(out, "(Define {cases} %Define f{name}({times}, {start}))")
            }
            Each(list) => write!(out, "(each {list})"),
            Stream(first, second) => write!(out, "(Stream {first} then {second} %Stream)"),
            Test(condition, value) => write!(out, "({{{condition}}} {value})"),
            Try { name, attempt, then, otherwise } => {
                write!(out, "(Try Let v{name} = {attempt} %Let then {then} else {otherwise} %Try)")
            }
            Unique(body) => write!(out, "(Unique {body} %Unique)"),
            Collect(body) => write!(out, "[: {body} :]"),
            NewBox { is_shared: true, content } => write!(out, "<: {content} :>"),
            NewBox { is_shared: false, content } => write!(out, "<:% {content} %:>"),
            Content(holder) => write!(out, "(!{holder})"),
            Assign(holder, content, value) => write!(out, "(Assign {holder} := {content} %Assign {value})"),
            Print(shown, value) => write!(out, "(Write[${shown}, \" \"] %Write {value})"),
            For(name, list, body, value) => {
                write!(out, "(For ?v{name} from {list} do Ignore {body} %Ignore %For {value})")
            }
            While(condition, body, value) => {
                write!(
                    out,
                    "(Var{{nonshared}} round := 0. While !round < 2 and {condition} do Increment round. Ignore {body} %Ignore %While {value})"
                )
            }
        }
    }
}
