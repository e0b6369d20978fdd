//! What people write because another language has it, and what to write here.

use crate::Problem;
use crate::source::Span;

const NO_CLASSES: &str = "Define a `Species`, and pass any operations that vary as arguments.";

/// The error for a capitalised `word`, if only Astarte 0.8 has it or it is another language's keyword.
pub fn unavailable(word: &str, span: Span) -> Option<Problem> {
    let help = match word {
        "Relet" => "Keep a changing value in a box: `Var x := 0.`, then `Assign x := !x + 1.`",
        "Loop" | "Continue" => "Use `While`, `For`, or a function that calls itself.",
        "Cut" | "CutHere" => "Put `Unique ... %Unique` around the part whose first result is enough.",
        "Await" | "Lazy" => "Evaluation is strict. To put work off, make it a function: `(() => work)`.",
        "Mix" => "One thread runs at a time. `Stream a then b %Stream` runs `a`'s threads, then `b`'s.",
        "Operator" => "Any function of a pair can be used infix: `a _f_ b` is `f(a, b)`.",
        "Pattern" | "Expand" => "Write an ordinary function, and `Match` its result.",
        "Class" | "Genus" | "Community" | "Extend" => NO_CLASSES,
        "Exception" | "Trap" | "Untrap" | "Catch" => {
            "A thread fails with `{false}`, and `Try ... else ... %Try` takes over. A failure has no value."
        }
        "Rational" => "Use `Real`, or a pair of Integers.",
        "Unknown" | "Unify" => {
            "Choose among the candidates with `each`, or state constraints with \"collect/constraint\"."
        }
        "Open" => "A body's bindings end with it. Give its values as a tuple, and `Match` that.",
        "Infile" | "Outfile" | "FWrite" | "FWriteln" => {
            "A program has no files. Read `bxStdin`, and print with `Write`."
        }
        _ => return keyword(word, span),
    };
    Some(only_in_original(word, span, help))
}

/// Like [`unavailable`], for a word that opens a declaration. In a body, `Relate` is a procedure of the library.
pub fn unavailable_declaration(word: &str, span: Span) -> Option<Problem> {
    if word == "Relate" { Some(only_in_original(word, span, NO_CLASSES)) } else { unavailable(word, span) }
}

fn only_in_original(word: &str, span: Span, help: &str) -> Problem {
    let problem =
        Problem::error(format!("`{word}` belongs to Astarte 0.8, and this language does not have it"));
    problem.label(span, "not available here").help(help)
}

fn keyword(word: &str, span: Span) -> Option<Problem> {
    let ours = match word {
        "Else" | "Then" | "Case" | "When" | "True" | "False" => word.to_lowercase(),
        "EndIf" | "EndFor" | "EndWhile" => word.replace("End", "%"),
        _ => return None,
    };
    let problem = Problem::error(format!("`{word}` is written `{ours}`"))
        .label(span, "this is read as a call of a procedure");
    Some(problem.help(format!("Write `{ours}`.")))
}

/// Our spelling of another language's operator, and what it does.
pub fn operator(spelling: &str) -> (&'static str, &'static str) {
    match spelling {
        "=" => ("==", "test whether two values are equal"),
        "&&" => ("and", "require both conditions"),
        "||" => ("or", "require either condition"),
        "%" => ("_mod_", "take a remainder"),
        "**" => ("^", "raise to a power"),
        "=< " | "≤" => ("<=", "test for less or equal"),
        "≥" => (">=", "test for greater or equal"),
        "×" => ("*", "multiply"),
        "−" => ("-", "subtract"),
        _ => ("=/=", "test whether two values differ"),
    }
}

/// The reserved words that a mistyped name may have been meant as.
pub const KEYWORDS: [&str; 18] = [
    "Assign", "Assume", "Choose", "Define", "Execute", "Extract", "For", "If", "Let", "Match", "Stream",
    "Try", "Unique", "Var", "While", "true", "false", "not",
];

/// What to write for a name that other languages have.
pub fn name(word: &str) -> Option<&'static str> {
    Some(match word {
        _ if prints(word) => "To print a line, write `Writeln[\"text\", $x].`",
        "Return" | "return" => "A body's value is its last expression; nothing needs to stand before it.",
        "Fail" | "fail" => "To fail, write `{false}`.",
        "to" | "range" => "The numbers from `a` to `b` are `a _upto_ b`.",
        _ if word.strip_prefix('e').is_some_and(|it| it.parse::<u16>().is_ok()) => {
            "A Real has a point before its exponent: `1.0e5`."
        }
        "input" => "To read a number, write `Extract [$(?n)] from bxStdin.` For a line, `readLine bxStdin`.",
        "len" | "size" => "The length of a list is `length xs`.",
        "null" | "nil" => "The empty list is `[]`, and `nil? xs` tests for it.",
        "toString" | "str" | "show" => "The text of any value is `$x`.",
        _ => return None,
    })
}

pub fn prints(word: &str) -> bool {
    matches!(word, "Print" | "Println" | "print" | "println" | "printf")
}

/// What to write where `word` stands at the top level.
pub fn declaration(word: &str) -> String {
    let ours = ["Define", "Example", "Execute", "Expect", "Import", "Let", "Var"];
    match word {
        _ if let Some(ours) = ours.iter().find(|it| it.eq_ignore_ascii_case(word)) => {
            format!("Write `{ours}`.")
        }
        _ if prints(word) => "To print a line, write `Execute Writeln[\"text\"]. %Execute`.".into(),
        "def" | "fn" | "fun" | "function" => "A function is written `Define double(?x) = 2 * x.`".into(),
        _ => "A declaration starts with a capitalised word, such as `Define`, `Import` or `Execute`.".into(),
    }
}

/// Our spelling of a type that other languages call `word`.
pub fn type_name(word: &str) -> Option<&'static str> {
    Some(match word {
        "Int" | "Long" | "Number" => "Integer",
        "Nat" => "Natural",
        "Bool" => "Boolean",
        "Float" | "Double" => "Real",
        "Character" => "Char",
        "Str" | "Text" => "String",
        "List" => "[T]",
        "Box" | "Ref" => "<:T:>",
        "Unit" | "Void" => "()",
        _ => return None,
    })
}
