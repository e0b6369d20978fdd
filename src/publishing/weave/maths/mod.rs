//! TeX in prose, typeset as MathML, which a browser draws by itself.
//!
//! `markdown` sets the formulas aside before Markdown can take them apart, `tex` expands macros, and math-core does the
//! rest. katex-rs accepts more, but its MathML needs attributes that Chromium ignores, so that `\mathbb`, `\cancel` and
//! an array's rules vanish with nothing said; its HTML needs its own fonts in every page.

mod cells;
pub mod markdown;
mod tex;

use std::thread;

use ego_tree::NodeRef;
use math_core::{ConvertResult, LatexToMathML, MathDisplay};
use maud::{Markup, PreEscaped};
use regex::{Captures, Regex, regex};
use scraper::Node;

/// The converter recurses as deep as a formula nests, so a formula's length is limited and sets its stack's size.
const MAX_FORMULA_BYTES: usize = 8 << 10;
const LEAST_STACK_BYTES: usize = 1 << 20;
const STACK_PER_BYTE: usize = 32 << 10;
/// How deeply the elements of a formula may nest.
const MAX_DEPTH: usize = 64;

/// The name of the element that holds a formula of Markdown's until it is written.
pub const ELEMENT: &str = "astarte-tex";

#[derive(Clone)]
pub struct Formula {
    /// With its delimiters.
    pub typed: String,
    pub tex: String,
    pub is_block: bool,
}

/// The ways of writing a formula that MathJax finds in a page's text.
fn delimited() -> &'static Regex {
    // No formula holds another's opener, so a search from one that is never closed ends at the next.
    regex!(r"(?s)\\\(((?:[^\\]|\\[^(])+?)\\\)|\\\[((?:[^\\]|\\[^\[])+?)\\\]|\$\$([^$]+)\$\$")
}

impl Formula {
    /// Those in a page's text, each with where it starts.
    pub fn all_in(text: &str) -> impl Iterator<Item = (usize, Self)> {
        delimited().captures_iter(text).map(|found| (found.get_match().start(), Self::found(&found)))
    }

    fn found(found: &Captures) -> Self {
        let (typed, [tex]) = found.extract();
        Self { typed: typed.into(), tex: tex.into(), is_block: found.get(1).is_none() }
    }

    /// For a title, which is plain text: `ℤ_n` for `$\mathbb{Z}_n$`.
    pub fn as_text(&self) -> String {
        let mathml = typeset(std::slice::from_ref(self)).pop().and_then(Result::ok);
        let tree = mathml.and_then(|mathml| super::parse_html(&mathml.0).ok());
        tree.map_or_else(|| self.typed.clone(), |page| text_of(page.tree.root()))
    }
}

/// A page's text with each formula [as text](Formula::as_text).
pub fn with_formulas_as_text(text: &str) -> String {
    delimited().replace_all(text, |found: &Captures| Formula::found(found).as_text()).into_owned()
}

fn text_of(node: NodeRef<Node>) -> String {
    let parts = node.children().map(text_of);
    let grouped = |part: String| if part.chars().count() > 1 { format!("({part})") } else { part };
    let signs: &[&str] = match node.value() {
        Node::Text(text) => return text.to_string(),
        Node::Element(element) => match element.name() {
            "msub" => &["_"],
            "msup" => &["^"],
            "msubsup" => &["_", "^"],
            "mfrac" => return Vec::from_iter(parts.map(grouped)).join("/"),
            "msqrt" => return format!("\u{221a}{}", grouped(parts.collect())),
            _ => &[],
        },
        _ => &[],
    };
    let with_sign = |(index, part): (usize, String)| match index.checked_sub(1).and_then(|it| signs.get(it)) {
        Some(sign) => format!("{sign}{}", grouped(part)),
        None => part,
    };
    parts.enumerate().map(with_sign).collect()
}

/// All of a document's formulas, which share their macros, labels and numbers. An error says what is wrong with one.
pub fn typeset(formulas: &[Formula]) -> Vec<Result<Markup, String>> {
    let mut macros = tex::Macros::default();
    let expanded = Vec::from_iter(formulas.iter().map(|it| macros.expand(&it.tex, it.is_block)));
    let snippets = Vec::from_iter(expanded.iter().zip(formulas).map(|(tex, formula)| {
        (
            tex.as_deref().unwrap_or_default(),
            if formula.is_block { MathDisplay::Block } else { MathDisplay::Inline },
        )
    }));
    let Some(longest) = snippets.iter().map(|(tex, _)| tex.len()).max() else { return Vec::new() };
    let convert = || {
        let results = LatexToMathML::default().convert_all(&snippets).into_iter();
        Vec::from_iter(results.map(|result| result.map_err(|error| error.to_string())))
    };
    let converted = thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(LEAST_STACK_BYTES + STACK_PER_BYTE * longest);
        worker.spawn_scoped(scope, convert).ok()?.join().ok()
    });
    let mut converted = converted.into_iter().flatten();
    let finish = |expanded: &Result<String, String>| {
        let result = converted.next().ok_or("the converter failed");
        expanded.as_ref()?;
        checked(result??)
    };
    expanded.iter().map(finish).collect()
}

fn checked(ConvertResult { mathml, warnings }: ConvertResult) -> Result<Markup, String> {
    if warnings.has_undefined_references() {
        Err(r"no numbered equation in this document has that `\label`".into())
    } else if super::parse_html(&mathml)?.tree.nodes().any(|node| node.ancestors().nth(MAX_DEPTH).is_some()) {
        Err(format!("it nests more than the limit of {MAX_DEPTH} deep"))
    } else {
        Ok(PreEscaped(mathml))
    }
}
