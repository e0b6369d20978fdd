//! Lines that look like code but lack their mark.

use rustc_hash::FxHashSet;

use crate::load::{Role, Unit};
use crate::names::{BUILTIN_TYPES, Names};
use crate::syntax::lexer::words;
use crate::syntax::token::Token;
use crate::{Diagnostic, Place, Sources};

pub fn forgotten_marks(units: &[Unit], names: &Names, sources: &Sources) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (unit, visible) in units.iter().zip(&names.visible).filter(|(unit, _)| unit.role == Role::Program) {
        let neighbours = sources.unmarked_neighbours(unit.file);
        if neighbours.is_empty() {
            continue;
        }
        let own = names.bindings.iter().filter(|binding| binding.name.span.file == unit.file);
        let values =
            own.chain(visible.iter().map(|&id| names.binding(id))).map(|binding| &*binding.name.text);
        let types = names.types.iter().map(|declaration| &*declaration.name.text);
        let known: FxHashSet<&str> =
            values.chain(types).chain(BUILTIN_TYPES).chain(["shared", "nonshared", "memo"]).collect();
        for (place, _) in neighbours.into_iter().filter(|(_, line)| looks_like_code(line, &known)) {
            let warning =
                Diagnostic::warning("this line looks like code, but has no `%+`, so it does not run");
            let start = Place { file: place.file, range: place.range.start..place.range.start };
            warnings.push(
                warning
                    .fix("Mark the line with `%+`", start, "%+ ")
                    .label(place, "not part of the program")
                    .help(
                        "Write `%+` at its start. If it is prose, put an empty line between it and the code.",
                    ),
            );
        }
    }
    warnings
}

/// Whether the line has words, all of them ours, and uses only names that are known or that it defines.
fn looks_like_code(line: &str, known: &FxHashSet<&str>) -> bool {
    use Token::*;
    let mut defined = FxHashSet::default();
    let mut previous = End;
    let mut has_word = false;
    for (token, range) in words(line) {
        let name = line[range].trim_start_matches('?').trim_matches('_');
        let defines = token == Binder
            || matches!(previous, Let | Define | Var | Assume | Expect | Species | Abbrev | Package)
            || previous == CloseCurly && line.contains(":=");
        match token {
            Invalid | Underscored | UnclosedText | CurlyChar => return false,
            Name | CapitalName | Binder if defines => drop(defined.insert(name)),
            Name | CapitalName | InfixName if !known.contains(name) && !defined.contains(name) => {
                return false;
            }
            _ => {}
        }
        // Rows of dots, stars and the like are decoration.
        has_word |= token != Comment
            && (name.contains(char::is_alphanumeric) || token.is_closing_bracket() || token == Text);
        previous = token;
    }
    has_word
}
