//! A solution that may be shown is folded away until a reader asks for it.

use std::ops::Range;
use std::sync::LazyLock;

use astarte_tangle::edit::Template;
use astarte_tangle::{Document, Format};
use maud::{Markup, PreEscaped, html};
use regex::Regex;

use super::listing::highlighted;
use crate::exercise::handout;

/// Two invisible characters stand around a fold, by which a book's search leaves it out.
static FOLDED_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(^|\u{2063})[^\u{2063}]*?\u{2064}|\u{2063}.*").expect("the pattern is valid")
});
const CLOSING: &str = "</details><span hidden>&#x2064;</span>";

fn opening(label: &str) -> String {
    format!("<details class=\"solution\"><summary>&#x2063;{label}</summary>")
}

/// The handout, with the master's regions of prose folded where they were cut.
pub fn handout_with_prose(master: &[u8], format: Format) -> Option<Vec<u8>> {
    // In Markdown, an empty line ends a block of HTML.
    let around = [opening("Show the explanation") + "\n", format!("\n{CLOSING}\n")];
    matches!(format, Format::Html | Format::Markdown).then(|| handout::cut_and_wrap(master, &around).ok())?
}

/// The master's code for each listing of its handout.
pub fn solved_listings(
    handout: &Document,
    bytes: &[u8],
    listings: &[Range<usize>],
    master: &[u8],
) -> Vec<String> {
    let opened = Template::new(handout, bytes, listings, &[]).and_then(|template| template.open(master));
    opened.map(|opened| opened.edits.listings).unwrap_or_default()
}

pub fn solution(solved: &str) -> Markup {
    let code = Vec::from_iter(solved.lines().filter(|line| !handout::is_direction(line))).join("\n");
    html! { (PreEscaped(opening("Show the solution"))) (highlighted(&code)) (PreEscaped(CLOSING)) "\n" }
}

/// The text of a section of a page, without what is folded in it.
pub fn without_folds(text: &str) -> String {
    FOLDED_TEXT.replace_all(text, "").into_owned()
}
