//! In TeX, a command such as `\bf` or `\over` reaches to the end of its cell. In math-core it reaches to the end of
//! the table, and swallows the `&`s and `\\`s on the way. Braces hold it back.

/// These change what follows them.
const SWITCHES: [&str; 11] = [
    r"\displaystyle",
    r"\textstyle",
    r"\scriptstyle",
    r"\scriptscriptstyle",
    r"\color",
    r"\bf",
    r"\cal",
    r"\it",
    r"\rm",
    r"\sf",
    r"\tt",
];

/// These take in what stands before them too.
const FRACTIONS: [&str; 5] = [r"\over", r"\atop", r"\choose", r"\brace", r"\brack"];

/// What is open: a pair of braces, a `\left`, an environment, or the whole formula.
#[derive(Default)]
struct Scope {
    has_cells: bool,
    /// Where it starts, or its latest cell does.
    start: usize,
    /// Where that cell needs a `{`.
    brace: Option<usize>,
}

pub fn with_cells_as_groups(tokens: Vec<&str>) -> Vec<&str> {
    let (mut output, mut outer) = (Vec::new(), Vec::new());
    let mut scope = Scope { has_cells: true, ..Scope::default() };
    for token in tokens.into_iter().chain([""]) {
        if matches!(token, "&" | r"\\" | r"\end" | "")
            && let Some(brace) = scope.brace.take().filter(|_| scope.has_cells)
        {
            output.insert(brace, "{");
            output.push("}");
        }
        output.push(token);
        match token {
            "{" | r"\left" | r"\begin" => {
                let inner = Scope { has_cells: token == r"\begin", start: output.len(), brace: None };
                outer.push(std::mem::replace(&mut scope, inner));
            }
            "}" | r"\right" | r"\end" if let Some(around) = outer.pop() => {
                // An environment's name, and an array's list of columns, are no part of its first cell.
                let before = &output[..std::mem::replace(&mut scope, around).start - 1];
                if token == "}" && (before.ends_with(&[r"\begin"]) || before.ends_with(&["r", "a", "y", "}"]))
                {
                    scope.start = output.len();
                }
            }
            "&" | r"\\" | r"\hline" | r"\hdashline" if scope.has_cells => scope.start = output.len(),
            _ if SWITCHES.contains(&token) => scope.brace = scope.brace.or(Some(output.len() - 1)),
            _ if FRACTIONS.contains(&token) => scope.brace = Some(scope.start),
            _ => {}
        }
    }
    output
}
