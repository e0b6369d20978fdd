//! A solution that may be shown is folded away until a reader asks for it.

use std::ops::Range;

use astarte_tangle::edit::Template;
use astarte_tangle::{Document, Format};
use maud::{Markup, PreEscaped, html};

use super::listing::highlighted;
use crate::exercise::handout;

const CLOSING: &str = "</details>";

fn opening(label: &str) -> String {
    format!("<details class=\"solution\"><summary>{label}</summary>")
}

/// The handout, with the master's regions of prose folded where they were cut.
pub fn handout_with_prose(master: &[u8], format: Format) -> Option<Vec<u8>> {
    // In Markdown, an empty line ends a block of HTML.
    let around = [opening("Show the explanation") + "\n", format!("\n{CLOSING}\n")];
    matches!(format, Format::Html | Format::Markdown)
        .then(|| handout::cut_and_wrap(master, format, &around).ok())?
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
