//! TeX in prose, typeset as MathML, which a browser draws by itself.

use std::thread;

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use maud::{Markup, PreEscaped};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::{Regex, regex};

use super::prose::OPEN;

/// The converter recurses as deep as a formula nests, so a formula's length is limited and sets its stack's size.
const MAX_FORMULA_BYTES: usize = 8 << 10;
const LEAST_STACK_BYTES: usize = 1 << 20;
const STACK_PER_BYTE: usize = 32 << 10;
/// How deeply the elements of a formula may nest.
const MAX_DEPTH: usize = 64;

/// The name of the element that holds a formula of Markdown's until it is written.
pub const ELEMENT: &str = "astarte-tex";

/// The ways of writing a formula that MathJax finds in a page's text. Only the first is within a line.
pub fn delimited() -> &'static Regex {
    // No formula holds another's opener, so a search from one that is never closed ends at the next.
    regex!(r"(?s)\\\(((?:[^\\]|\\[^(])+?)\\\)|\\\[((?:[^\\]|\\[^\[])+?)\\\]|\$\$([^$]+)\$\$")
}

/// The error says what is wrong with the formula.
pub fn typeset(tex: &str, is_block: bool) -> Result<Markup, String> {
    if tex.len() > MAX_FORMULA_BYTES {
        return Err(format!("it is longer than the limit of {} KiB", MAX_FORMULA_BYTES >> 10));
    }
    let convert = || {
        let converter =
            LatexToMathML::new(MathCoreConfig::default()).map_err(|(error, ..)| error.to_string())?;
        let display = if is_block { MathDisplay::Block } else { MathDisplay::Inline };
        converter
            .convert_with_local_state(tex, display)
            .map(|it| it.mathml)
            .map_err(|error| error.to_string())
    };
    let mathml = thread::scope(|scope| {
        let stack = LEAST_STACK_BYTES + STACK_PER_BYTE * tex.len();
        let worker = thread::Builder::new().stack_size(stack).spawn_scoped(scope, convert);
        worker.map_err(|error| error.to_string())?.join().map_err(|_| "the converter failed".to_owned())?
    })?;
    let tree = super::parse_html(&mathml)?.tree;
    match tree.nodes().any(|node| node.ancestors().nth(MAX_DEPTH).is_some()) {
        true => Err(format!("it nests more than the limit of {MAX_DEPTH} deep")),
        false => Ok(PreEscaped(mathml)),
    }
}

/// Markdown with a `\` before each `$` of its prose that neither opens nor closes a formula.
pub fn with_plain_dollars_escaped(markdown: &str, options: Options) -> String {
    let (mut escaped, mut copied, mut formula_end, mut is_verbatim) = (String::new(), 0, 0, false);
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        match event {
            Event::Start(
                Tag::CodeBlock(_) | Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. },
            ) => {
                is_verbatim = true;
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Link) => is_verbatim = false,
            Event::Text(_) if !is_verbatim => {
                for at in markdown[range.clone()].match_indices('$').map(|(at, _)| range.start + at) {
                    if at < formula_end.max(copied) || markdown[..at].ends_with('\\') {
                        continue;
                    }
                    match formula_length(&markdown[..at], &markdown[at..]) {
                        Some(length) => formula_end = at + length,
                        None => escaped.extend([&markdown[std::mem::replace(&mut copied, at)..at], "\\"]),
                    }
                }
            }
            _ => {}
        }
    }
    escaped + &markdown[copied..]
}

/// The length of the formula that `text` starts with. The rule for one `$` is Pandoc's, which spares
/// `$5-$10`: no space just inside either end, and no digit after it. `5$` and `US$5` open none, nor may one reach into code.
fn formula_length(before: &str, text: &str) -> Option<usize> {
    let fence = if text.starts_with("$$") { "$$" } else { "$" };
    let rest = &text[fence.len()..];
    let (length, _) =
        rest.match_indices(fence).find(|(at, _)| fence == "$$" || !rest[..*at].ends_with('\\'))?;
    let (tex, after) = (&rest[..length], &rest[length + fence.len()..]);
    let is_digit = |it: char| it.is_ascii_digit();
    let is_currency =
        before.ends_with(is_digit) || before.ends_with(char::is_uppercase) && tex.starts_with(is_digit);
    let is_price = tex != tex.trim() || after.starts_with(is_digit) || is_currency;
    let is_prose = tex.contains(['`', OPEN]) || tex.contains("\n\n") || tex.contains("</");
    (!is_prose && (fence == "$$" || !is_price)).then_some(text.len() - after.len())
}
