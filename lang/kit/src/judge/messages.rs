//! The compiler's and the machine's messages, as a student may see them.

use astarte_lang::wording::counted;
use astarte_lang::{Compilation, Diagnostic, Program, Sources};

use super::text::bounded;

/// How many errors or warnings are shown. The later ones often follow from the first.
const MOST_DIAGNOSTICS: usize = 5;
/// How many lines of each are shown.
const MOST_LINES: usize = 60;
/// The longest piece of a test's code that a note quotes, in bytes.
const LONGEST_QUOTE: usize = 70;

/// A compilation's errors, or if it has none its warnings.
pub(super) fn of(compilation: &Compilation) -> String {
    let errors = compilation.program.is_none();
    let mut chosen = compilation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error() == errors);
    let shown = chosen.by_ref().take(MOST_DIAGNOSTICS);
    let shown: String = shown.map(|it| rendered(&compilation.sources, it.clone())).collect();
    match chosen.count() {
        0 => shown,
        rest => format!("{shown}({})\n", counted(rest, if errors { "more error" } else { "more warning" })),
    }
}

/// What to say of a test that has no result, if all that it calls are `predicates`. The last test to fail is then
/// most likely right, and the mistake is that nothing turns its failure into `false`.
pub(super) fn failed_predicate(program: &Program, why: &Diagnostic, predicates: &[String]) -> Option<String> {
    let (sources, place) = (program.sources(), &why.labels.first()?.place);
    // A test that is merely false fails in its own code.
    if predicates.is_empty() || Some(place.file) == sources.probe() {
        return None;
    }
    let names = Vec::from_iter(predicates.iter().map(|name| format!("`{name}`"))).join(" or ");
    let (line, _) = sources.line_column(place.file, place.range.start);
    let place = match sources.listing_name(place.file, line) {
        Some(_) => format!("at {}", sources.cite(place.file, line, None)),
        None => format!("on line {line} of {}", sources.name(place.file)),
    };
    let advice = format!(
        "But {names} failed, and so gave no answer at all. Where the answer is no, it must give `false`.\n\
         Put its search in a `Try`: `Try ... then true else false %Try`.\n\
         The last thread failed {place}, which may well be right."
    );
    Some(bounded(&advice, MOST_LINES))
}

/// A test's code is put together here, so its lines are in no file that a student could open. A place
/// in it is therefore quoted in a note, and not drawn with line numbers.
pub(super) fn rendered(sources: &Sources, mut diagnostic: Diagnostic) -> String {
    let in_test: Vec<_> =
        diagnostic.labels.extract_if(.., |it| Some(it.place.file) == sources.probe()).collect();
    // With other places to show, or values in a note, the message says enough without these.
    if let Some(label) =
        in_test.first().filter(|_| diagnostic.labels.is_empty() && diagnostic.notes.is_empty())
    {
        let code = sources.text(label.place.file)[label.place.range.clone()].split_whitespace();
        let code = code.collect::<Vec<_>>().join(" ");
        let cut = &code[..code.floor_char_boundary(LONGEST_QUOTE)];
        let more = if cut.len() < code.len() { " ..." } else { "" };
        diagnostic.notes.push(format!("In the test, at `{cut}{more}`: {}.", label.text));
    }
    bounded(&sources.render(&diagnostic, false), MOST_LINES)
}
