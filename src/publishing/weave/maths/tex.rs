//! Turns the TeX that people write into the part of it that math-core reads.
//!
//! It expands the author's macros and those of `usual.tex`, and rewrites what math-core would typeset wrongly:
//!
//! | Written | Becomes |
//! | --- | --- |
//! | `a \\[2pt] b` | `a \\ b` |
//! | `a \\ b`, outside any environment | `\begin{gathered} a \\ b \end{gathered}` |
//! | `a \tag{3}`, likewise | `\begin{gather*} a \tag{3} \end{gather*}` |
//! | `\bf a & b \over c`, in an environment | `{\bf a} & {b \over c}` |
//! | `\text{if $x$ is odd}` | `\text{if }{x}\text{ is odd}` |

use std::collections::HashMap;

use regex::regex;

use super::MAX_FORMULA_BYTES;
use super::cells::with_cells_as_groups;

/// Environments that math-core knows by another name.
const ENVIRONMENTS: [(&str, &str); 4] =
    [("split", "aligned"), ("smallmatrix", "matrix"), ("displaymath", "equation*"), ("math", "gathered")];

/// Commands that have a second form, with a star.
const STARRED: [&str; 3] = [r"\operatorname", r"\tag", r"\hspace"];

/// How many tokens the macros of one formula may give in all.
const MAX_EXPANSION: usize = 4 * MAX_FORMULA_BYTES;

/// A command, a parameter such as `#1`, a comment, or one character.
type Token<'tex> = &'tex str;

/// The macros that have been defined so far, each with its number of parameters.
pub struct Macros<'tex>(HashMap<Token<'tex>, (usize, Vec<Token<'tex>>)>);

impl Default for Macros<'_> {
    fn default() -> Self {
        let mut macros = Self(HashMap::new());
        macros.expand(include_str!("usual.tex"), false).expect("it has only definitions");
        macros
    }
}

impl<'tex> Macros<'tex> {
    /// Takes in the formula's definitions, and gives the rest.
    pub fn expand(&mut self, tex: &'tex str, is_block: bool) -> Result<String, String> {
        let too_long = || format!("it is longer than the limit of {} KiB", MAX_FORMULA_BYTES >> 10);
        if tex.len() > MAX_FORMULA_BYTES {
            return Err(too_long());
        }
        let (mut input, mut output, mut room) = (Input::of(tex), Vec::new(), MAX_EXPANSION);
        while let Some(token) = input.0.pop() {
            if let Some((parameters, body)) = self.0.get(token) {
                let arguments = (0..*parameters).map(|_| input.argument()).collect::<Result<Vec<_>, _>>()?;
                let argument = |token: Token| {
                    arguments.get(token.strip_prefix('#')?.parse::<usize>().ok()?.checked_sub(1)?)
                };
                for token in body.iter().rev() {
                    let tokens = argument(token).map_or(std::slice::from_ref(token), Vec::as_slice);
                    room = room.checked_sub(1 + tokens.len()).ok_or("its macros expand without end")?;
                    input.0.extend(tokens.iter().rev());
                }
            } else if !self.define(token, &mut input)? {
                output.push(token);
            }
        }
        let output = with_cells_as_groups(output);
        Some(rewritten(&output, is_block)).filter(|it| it.len() <= MAX_FORMULA_BYTES).ok_or_else(too_long)
    }

    /// False if `command` starts no definition.
    fn define(&mut self, command: Token, input: &mut Input<'tex>) -> Result<bool, String> {
        let is_operator = command == r"\DeclareMathOperator";
        if !is_operator
            && !matches!(command, r"\newcommand" | r"\renewcommand" | r"\providecommand" | r"\def" | r"\gdef")
        {
            return Ok(false);
        }
        let has_star = input.take("*");
        let name = match input.argument()?[..] {
            [name] if name.starts_with('\\') => name,
            _ => return Err(format!(r"`{command}` must be followed by a name, such as `\Z`")),
        };
        let mut parameters = 0;
        if input.take("[") {
            let count = input.0.pop().and_then(|it| it.parse().ok());
            parameters = count.filter(|_| input.take("]")).ok_or("a macro can have up to 9 parameters")?;
        }
        while input.0.pop_if(|it| it.starts_with('#')).is_some() {
            parameters += 1;
        }
        if input.take("[") {
            return Err("a macro's parameters cannot be optional".into());
        }
        let mut body = input.argument()?;
        if is_operator {
            let opener = if has_star { r"\operatornamewithlimits" } else { r"\operatorname" };
            body = [&[opener, "{"], &body[..], &["}"]].concat();
        }
        self.0.insert(name, (parameters, body));
        Ok(true)
    }
}

/// The tokens that are still to be read. The next is last.
struct Input<'tex>(Vec<Token<'tex>>);

impl<'tex> Input<'tex> {
    fn of(tex: &'tex str) -> Self {
        // The room that a row asks for after it is a part of its `\\`, and is dropped.
        let token =
            regex!(r"(?s)(\\\\)\*?(?:\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?|(\\[a-zA-Z]+|\\.|#\d|%[^\n]*\n|.)");
        let tokens = token.captures_iter(tex).map(|found| found.extract::<1>().1[0]);
        // A `%` on a formula's last line is more likely a percent sign than a comment.
        let tokens = tokens.map(|it| if it == "%" { r"\%" } else { it });
        let mut tokens = Vec::from_iter(tokens.filter(|it| !it.starts_with('%')));
        tokens.reverse();
        Self(tokens)
    }

    fn skip_blanks(&mut self) {
        while self.0.pop_if(|it| it.trim().is_empty()).is_some() {}
    }

    fn take(&mut self, wanted: Token) -> bool {
        self.skip_blanks();
        self.0.pop_if(|it| *it == wanted).is_some()
    }

    /// One token, or all between a pair of braces.
    fn argument(&mut self) -> Result<Vec<Token<'tex>>, String> {
        let (mut depth, mut tokens) = (usize::from(self.take("{")), Vec::new());
        while let Some(token) = self.0.pop() {
            match token {
                _ if depth == 0 => return Ok(vec![token]),
                "}" if depth == 1 => return Ok(tokens),
                "}" => depth -= 1,
                "{" => depth += 1,
                _ => {}
            }
            tokens.push(token);
        }
        Err("a macro lacks an argument, or a `}`".into())
    }
}

fn rewritten(tokens: &[Token], is_block: bool) -> String {
    let (mut tex, mut environments, mut has_rows, mut has_tag) = (String::new(), 0, false, false);
    // For each open brace, the command that made its content text, and whether a `$` has broken that off.
    let mut groups: Vec<Option<(Token, bool)>> = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        let previous = tokens[..index].last().copied().unwrap_or_default();
        match (token, groups.last_mut()) {
            ("$", Some(Some((command, is_broken_off)))) => {
                *is_broken_off = !*is_broken_off;
                tex.extend(["}", if *is_broken_off { "" } else { command }, "{"]);
                continue;
            }
            ("{", _) => groups.push(previous.starts_with(r"\text").then_some((previous, false))),
            ("}", _) => drop(groups.pop()),
            (r"\begin", _) => environments += 1,
            (r"\end", _) => environments -= 1,
            (r"\\", None) => has_rows |= environments == 0,
            (r"\tag", _) => has_tag |= environments == 0,
            _ => {}
        }
        // A macro may have put a letter straight after a command, and math-core takes a star for part of its name.
        let would_join =
            token.starts_with(char::is_alphabetic) || token == "*" && !STARRED.contains(&previous);
        if previous.starts_with('\\') && previous.ends_with(char::is_alphabetic) && would_join {
            tex.push(' ');
        }
        tex += token;
    }
    for (name, known) in ENVIRONMENTS {
        for command in [r"\begin", r"\end"] {
            tex = tex.replace(&format!("{command}{{{name}}}"), &format!("{command}{{{known}}}"));
        }
    }
    match (has_tag && is_block, has_rows) {
        (true, _) => format!(r"\begin{{gather*}}{tex}\end{{gather*}}"),
        (_, true) => format!(r"\begin{{gathered}}{tex}\end{{gathered}}"),
        _ => tex,
    }
}
