//! What to say of a line of code that a browser and the tangler may see differently.

use std::ops::Range;

use crate::Diagnostic;

/// The longest stretch of code that a message quotes.
const MAX_QUOTED_BYTES: usize = 60;

/// `code` starts with a raw `<` or `&` that a browser takes for markup.
pub fn shown_wrongly(code: &str, place: Range<usize>) -> Diagnostic {
    let (seen_as, rule) = match code.starts_with('&') {
        true => ("a character's name", "Write `&amp;` for `&`"),
        false => ("a tag", "Write `&lt;` for `<`"),
    };
    Diagnostic::warning("a browser will not show this line as it is typed")
        .label(place.clone(), format!("a browser takes this for {seen_as}"))
        .fix(rule, place, escape(code))
        .note("The code is taken as typed; only the page looks wrong.")
        .help(match code.len() {
            2..=MAX_QUOTED_BYTES => format!("{rule}: `{}`", escape(code)),
            _ => format!("{rule}."),
        })
}

pub fn dropped_tag(tag: &str, place: Range<usize>) -> Diagnostic {
    let escaped = escape(tag);
    let tag = &tag[..tag.floor_char_boundary(MAX_QUOTED_BYTES)];
    Diagnostic::warning(format!("`{tag}` is taken for an HTML tag, and left out of the code"))
        .label(place.clone(), "this may have been meant as code")
        .fix("Make it code: write `&lt;` for `<`", place, escaped)
        .help(format!(
            "If it is code, write `{}`; if it is markup, close it, or move it off this line.",
            escape(tag)
        ))
}

pub fn rewritten_by_browser(place: Range<usize>) -> Diagnostic {
    Diagnostic::error("a browser took this code for a tag, and changed it when it saved the page")
        .label(place, "the `=\"\"` is the browser's, and capitals may be lost")
        .help("Type this part again with `&lt;` for `<`, or download the file itself with \"Save link as\".")
}

pub fn quoted_in_prose(mark: Range<usize>, prose: Range<usize>) -> Diagnostic {
    Diagnostic::warning("this is taken for a sentence that quotes code, and does not run")
        .label(mark, "this mark is in quoted code")
        .label(prose, "but the line goes on as prose")
        .help("To run it, give it a line of its own; otherwise start the sentence with a word.")
}

fn escape(code: &str) -> String {
    match code.strip_prefix('&') {
        Some(rest) => format!("&amp;{rest}"),
        None => code.replace('<', "&lt;").replace('>', "&gt;"),
    }
}

pub fn too_ambiguous(place: Range<usize>) -> Diagnostic {
    Diagnostic::error("too many lines have tags that may or may not be inside a string")
        .label(place, "the page was read only this far")
        .help("In code, write `&lt;` for each `<`.")
}
