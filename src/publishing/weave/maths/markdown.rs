//! Finds the formulas in Markdown, and puts a stand-in in the place of each.
//!
//! That must come before the Markdown is parsed, or a formula's `|` would end a cell of a table, and its `+` start a
//! list. Markdown is asked only where the code and the addresses are, since no formula starts there.

use std::fmt::Write;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use regex::{Captures, Regex, regex};

use super::Formula;
use crate::publishing::weave::prose;

/// A stand-in is a formula's number between these two, which Unicode keeps for a program's own use.
const OPEN: char = '\u{fdd2}';
const CLOSE: char = '\u{fdd3}';

/// How many `$` may stand inside a formula's braces, as they do in `\text{if $x$ is odd}`.
const MOST_INNER_DOLLARS: usize = 16;

pub struct SetAside {
    pub markdown: String,
    formulas: Vec<Formula>,
}

impl SetAside {
    pub fn from(markdown: &str) -> Self {
        let text = markdown.replace([OPEN, CLOSE], "");
        let mut this = Self { markdown: String::new(), formulas: Vec::new() };
        let (mut verbatim, mut copied) = (verbatim_parts(&text).into_iter().peekable(), 0);
        // A backslash takes the next character with it, so `\$` and `\\(` open nothing.
        for opener in regex!(r"\\.|\$\$?").find_iter(&text) {
            while verbatim.next_if(|it| it.end <= opener.start()).is_some() {}
            let is_verbatim = verbatim.peek().is_some_and(|it| it.start <= opener.start());
            if opener.start() >= copied
                && !is_verbatim
                && let Some(formula) = formula_at(&text, opener.range())
            {
                this.markdown += &text[copied..opener.start()];
                let _ = write!(this.markdown, "{OPEN}{}{CLOSE}", this.formulas.len());
                copied = opener.start() + formula.typed.len();
                this.formulas.push(formula);
            }
        }
        this.markdown += &text[copied..];
        this
    }

    /// Some text that came of the Markdown, with what `replace` gives in the place of each stand-in.
    pub fn put_back(&self, text: &str, replace: impl Fn(&Formula) -> String) -> String {
        let formula = |found: &Captures| self.formulas.get(found[1].parse::<usize>().ok()?);
        stand_in()
            .replace_all(text, |found: &Captures| formula(found).map(&replace).unwrap_or_default())
            .into_owned()
    }
}

pub fn has_stand_in(text: &str) -> bool {
    text.contains(OPEN)
}

fn stand_in() -> &'static Regex {
    regex!("\u{fdd2}([0-9]+)\u{fdd3}")
}

/// The code, the HTML and the addresses, in order.
fn verbatim_parts(markdown: &str) -> Vec<Range<usize>> {
    let parser = Parser::new_ext(markdown, Options::ENABLE_FOOTNOTES);
    let mut parts = Vec::from_iter(parser.reference_definitions().iter().map(|(_, it)| it.span.clone()));
    parts.extend(parser.into_offset_iter().filter_map(|(event, range)| match event {
        Event::Code(_) | Event::InlineHtml(_) | Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => {
            Some(range)
        }
        Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => match link_type {
            LinkType::Autolink | LinkType::Email => Some(range),
            LinkType::Inline => Some(range.start + markdown[range.clone()].rfind("](")?..range.end),
            _ => None,
        },
        _ => None,
    }));
    parts.sort_by_key(|it| it.start);
    parts
}

fn formula_at(text: &str, opener: Range<usize>) -> Option<Formula> {
    let (before, rest) = (&text[..opener.start], &text[opener.end..]);
    let (length, closer) = match &text[opener.clone()] {
        "$$" => (rest.find("$$")?, "$$"),
        "$" => (closing_dollar(rest)?, "$"),
        r"\(" => (closing_bracket(rest, regex!(r"\\[()]"))?, r"\)"),
        r"\[" => (closing_bracket(rest, regex!(r"\\\\|\\[\[\]]"))?, r"\]"),
        _ => return None,
    };
    let (tex, after) = (&rest[..length], &rest[length + closer.len()..]);
    let is_margin = |it: char| matches!(it, ' ' | '\t' | '>');
    let margin = &before[before.trim_end_matches(is_margin).len()..];
    let starts_line = before[..before.len() - margin.len()].chars().next_back().is_none_or(|it| it == '\n');
    let ends_line =
        |text: &str| text.trim_start_matches([' ', '\t']).chars().next().is_none_or(|it| it == '\n');
    let stands_alone = starts_line && ends_line(after);
    let has_own_lines = stands_alone && ends_line(tex) && tex.trim_end_matches(is_margin).ends_with('\n');
    // Markdown's own `\[1\]` and `\(see below\)` are brackets.
    let has_tex = regex!(r"\\[a-zA-Z]|[\^=]").is_match(tex);
    let is_meant = match closer {
        "$" => has_own_lines || !is_price_or_variable(before, tex, after),
        r"\)" => has_tex || !regex!(r"\p{L}{3}").is_match(tex),
        r"\]" => has_own_lines || has_tex && (stands_alone || tex.contains('\\')),
        _ => true,
    };
    let has_gap = regex!(r"\n[ \t>]*\n").is_match(tex);
    let is_prose = tex.contains(['`', prose::OPEN]) || tex.contains("</") || has_gap && !has_own_lines;
    (is_meant && !is_prose && !tex.trim().is_empty()).then(|| Formula {
        typed: text[opener.start..text.len() - after.len()].to_owned(),
        tex: without_quote_marks(before, tex),
        is_block: has_own_lines || matches!(closer, "$$" | r"\]"),
    })
}

/// The first `$` outside any braces, or else the first.
fn closing_dollar(text: &str) -> Option<usize> {
    let (mut depth, mut inner) = (0_usize, Vec::new());
    for sign in regex!(r"\\.|[{}$]|\n\n").find_iter(text) {
        match sign.as_str() {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            "$" if depth == 0 => return Some(sign.start()),
            "$" if inner.len() < MOST_INNER_DOLLARS => inner.push(sign.start()),
            "$" | "\n\n" => break,
            _ => {}
        }
    }
    inner.first().copied()
}

/// None if another opener comes first, so that a search from one that is never closed ends at the next.
fn closing_bracket(text: &str, brackets: &Regex) -> Option<usize> {
    let next = brackets.find_iter(text).find(|it| it.as_str() != r"\\")?;
    next.as_str().ends_with([')', ']']).then_some(next.start())
}

/// The rule for prices is Pandoc's, which spares `$5-$10`: no space just inside either end, and no digit after it. `5$`
/// and `US$5` open no formula either, and `$HOME/bin:$PATH` is none, though `$n$th` is.
fn is_price_or_variable(before: &str, tex: &str, after: &str) -> bool {
    let is_digit = |it: char| it.is_ascii_digit();
    let is_currency =
        before.ends_with(is_digit) || before.ends_with(char::is_uppercase) && tex.starts_with(is_digit);
    let starts_variable =
        |text: &str| text.starts_with(|it: char| it.is_ascii_alphabetic() || matches!(it, '_' | '{'));
    let has_ending = tex.ends_with(|it: char| it.is_alphanumeric() || ")}".contains(it))
        && after.starts_with(char::is_lowercase);
    let are_variables =
        tex.len() > 1 && starts_variable(tex) && starts_variable(after) && !tex.contains('\\') && !has_ending;
    tex != tex.trim() || after.starts_with(is_digit) || is_currency || are_variables
}

/// In a quotation, each later line of a formula starts with as many `>` as its first does.
fn without_quote_marks(before: &str, tex: &str) -> String {
    let Some((first, later)) = tex.split_once('\n') else { return tex.to_owned() };
    let line = before.rsplit('\n').next().unwrap_or_default();
    let depth = line.chars().take_while(|it| " \t>".contains(*it)).filter(|&it| it == '>').count();
    let unquoted =
        |line| (0..depth).fold(line, |line: &str, _| line.trim_start().strip_prefix('>').unwrap_or(line));
    Vec::from_iter([first].into_iter().chain(later.split('\n').map(unquoted))).join("\n")
}
