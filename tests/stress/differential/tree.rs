//! The programs that are generated, and their source. Names are numbered by the depth of their scope.

use std::fmt::{self, Display};

use num_bigint::BigInt;

use crate::differential::types::{SPECIES, Type, Variant};

/// A whole program, which prints each result of `text` on a line.
pub fn source(text: &Expr) -> String {
    let imports = ["array", "bits", "hashtable", "listfun", "matrix", "table"]
        .map(|it| format!("\"collect/{it}\""))
        .join("; ");
    format!("Import {imports}.\n{SPECIES}\nExecute Try Writeln[{text}]. {{false}} %Try %Execute")
}

pub type Name = usize;
pub type Part = Box<Expr>;

#[derive(Debug)]
pub enum Expr {
    Integer(BigInt),
    /// A Real, as it is written.
    Real(&'static str),
    Boolean(bool),
    Char(char),
    String(String),
    Name(Name),
    /// An operator or a library function, and its operands. With none, it is a library value.
    Call(&'static str, Vec<Expr>),
    /// `$`, of a value of this type.
    Show(Type, Part),
    List(Vec<Expr>),
    Pair(Part, Part),
    Variant(Variant, Vec<Expr>),
    If(Part, Part, Part),
    Let(Name, Part, Part),
    /// Binds the name and the next to a pair's members.
    LetPair(Name, Part, Part),
    ListCases(ListCases),
    /// A case for each of these variants, which binds its parts to the name and those after it.
    VariantCases {
        name: Name,
        subject: Part,
        cases: Vec<(Variant, Expr)>,
        otherwise: Option<Part>,
    },
    Lambda(Name, Part),
    Apply(Part, Part),
    Map(Part, Part),
    Filter(Part, Part),
    /// A library function whose operands come one after another.
    Curried(&'static str, Vec<Expr>),
    /// A copy of a record, with another item.
    Copy(Part, Part),
    /// A local function that gives `base` for an empty list. For another it calls itself on the tail, and gives `step`,
    /// which sees the head as the name and that result as the next.
    Recurse {
        name: Name,
        base: Part,
        step: Part,
        list: Part,
    },
    /// A remembered function of the name, called on each argument in turn. The value is the last call's.
    Memo(Name, Part, Vec<Expr>),
    /// A local function of a count and a value that calls itself last, on `step`, until the count is 0.
    Iterate {
        name: Name,
        times: usize,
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
    /// An array of boxes, or with two sizes a matrix.
    Boxes {
        is_shared: bool,
        sizes: Vec<usize>,
        content: Part,
    },
    NewTable {
        is_shared: bool,
    },
    Content(Part),
    /// The last part of each of these is the value, after the statement.
    Assign(Part, Part, Part),
    /// `Put` or `Delete`, with its operands.
    Change(&'static str, Vec<Expr>, Part),
    Print(Part, Part),
    For(Name, Part, Part, Part),
    /// A `While` that counts two rounds in a nonshared box, and stops early if the condition is false.
    While(Part, Part, Part),
}

/// `case x :: xs => body when guard`, `else => otherwise`, binding the name and the next.
#[derive(Debug)]
pub struct ListCases {
    pub name: Name,
    pub list: Part,
    /// Whether the pattern is `? ++ x :: xs`.
    pub splits: bool,
    /// Whether it is a `Choose all`, whose last case is `case ?`.
    pub all: bool,
    pub guard: Part,
    pub body: Part,
    pub otherwise: Part,
}

impl Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        use Expr::*;
        match self {
            Integer(integer) => write!(out, "({integer})"),
            Real(digits) => write!(out, "({digits})"),
            Boolean(truth) => write!(out, "{truth}"),
            // Rust writes the generated characters as astarte does.
            Char(character) => write!(out, "{character:?}"),
            String(text) => write!(out, "{text:?}"),
            Name(name) => write!(out, "v{name}"),
            Call(operator, operands)
                if let [left, right] = &operands[..]
                    && is_infix(operator) =>
            {
                write!(out, "({left} {operator} {right})")
            }
            Call(function, operands) => write!(out, "({})", applied(function, operands)),
            // Inference may leave the type open, and it decides whether an empty list is `""` or `[]`.
            Show(its_type, value) => {
                write!(out, "(Assume shown: {its_type}. Let shown = {value} %Let $shown)")
            }
            List(members) => write!(out, "[{}]", with_commas(members)),
            Pair(left, right) => write!(out, "({left}, {right})"),
            Variant(variant, parts) => write!(out, "({})", applied(variant.name, parts)),
            If(condition, then, otherwise) => {
                write!(out, "(If {condition} then {then} else {otherwise} %If)")
            }
            Let(name, value, body) => write!(out, "(Let v{name} = {value} %Let {body})"),
            LetPair(name, pair, body) => {
                write!(out, "(Match (?v{name}, ?v{}) = {pair} %Match {body})", name + 1)
            }
            ListCases(cases) => cases.fmt(out),
            VariantCases { name, subject, cases, otherwise } => {
                write!(out, "(Choose matching {subject} ")?;
                for (variant, body) in cases {
                    let parts: Vec<_> =
                        (*name..).take(variant.parts.len()).map(|it| format!("?v{it}")).collect();
                    write!(out, "case {} => {body} ", applied(variant.name, &parts))?;
                }
                otherwise.iter().try_for_each(|body| write!(out, "else => {body} "))?;
                write!(out, "%Choose)")
            }
            Lambda(name, body) => write!(out, "(?v{name} => {body})"),
            Apply(function, argument) => write!(out, "({function} {argument})"),
            Map(function, list) => write!(out, "(map {function} {list})"),
            Filter(function, list) => write!(out, "(filter {function} {list})"),
            Curried(function, operands) => {
                write!(out, "({function} {})", Vec::from_iter(operands.iter().map(Expr::to_string)).join(" "))
            }
            Copy(record, item) => write!(out, "({record}{{item := {item}}})"),
            Recurse { name, base, step, list } => {
                let longer = format!("f{name}(?v{name} :: ?rest) = Let v{} = f{name} rest. {step}", name + 1);
                write!(out, "(Define case f{name} [] = {base} case {longer} %Define f{name} {list})")
            }
            Memo(name, body, arguments) => {
                let calls = Vec::from_iter(arguments.iter().map(|it| format!("f{name} {it}")));
                write!(out, "(Define{{memo}} f{name} ?v{name} = {body} %Define last [{}])", calls.join(", "))
            }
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
            Boxes { is_shared, sizes, content } => {
                let (mode, kind) =
                    (if *is_shared { "shared" } else { "nonshared" }, ["array", "matrix"][sizes.len() - 1]);
                write!(
                    out,
                    "(Var{{{mode}}} cells({}) all := {content} %Var {kind} cells)",
                    with_commas(sizes)
                )
            }
            NewTable { is_shared: true } => write!(out, "(sharedTable())"),
            NewTable { is_shared: false } => write!(out, "(nonsharedTable())"),
            Change(procedure, operands, value) => {
                write!(out, "({procedure} {} %{procedure} {value})", with_commas(operands))
            }
            Content(holder) => write!(out, "(!{holder})"),
            Assign(holder, content, value) => write!(out, "(Assign {holder} := {content} %Assign {value})"),
            Print(text, value) => write!(out, "(Write[{text}, \" \"] %Write {value})"),
            For(name, list, body, value) => {
                write!(out, "(For ?v{name} from {list} do Ignore {body} %Ignore %For {value})")
            }
            While(condition, body, value) => {
                write!(
                    out,
                    "(Var{{nonshared}} rounds := 0. While !rounds < 2 and {condition} do Increment rounds. Ignore {body} %Ignore %While {value})"
                )
            }
        }
    }
}

impl Display for ListCases {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, list, splits, all, guard, body, otherwise } = self;
        let (mode, last) = if *all { ("all", "case ?") } else { ("", "else") };
        let front = if *splits { "? ++" } else { "" };
        let case = format!("case {front} ?v{name} :: ?v{} => {body} when {guard}", name + 1);
        write!(out, "(Choose {mode} matching {list} {case} {last} => {otherwise} %Choose)")
    }
}

fn is_infix(name: &str) -> bool {
    matches!(name, "and" | "or") || !name.starts_with(char::is_alphabetic)
}

/// `name(a, b)`, or the name alone if there are no operands.
fn applied(name: &str, operands: &[impl Display]) -> String {
    if operands.is_empty() { name.to_owned() } else { format!("{name}({})", with_commas(operands)) }
}

fn with_commas(items: &[impl Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
