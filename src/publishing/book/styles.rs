//! Fits a page's own style sheets into a book, so that its figures keep their look while the
//! book's theme sets the type and the colours of the text.

use cssparser::{ParseError, Parser, ParserInput, Token};
use maud::{Markup, PreEscaped, html};
use regex::regex;

/// How deeply `@media` rules may nest.
const MAX_DEPTH: usize = 8;
/// The properties that the theme keeps for itself, unless a rule names a class or an id.
const THEMED: [&str; 4] = ["color", "background", "font", "line-height"];

/// A `<style>` that reaches only the inside of the element whose class is `scope`.
pub fn scoped(sheets: &[String], scope: &str) -> Markup {
    let mut css = String::new();
    for sheet in sheets {
        rules(&mut Parser::new(&mut ParserInput::new(sheet)), 0, &mut css);
    }
    let scoped = format!("@scope (.{scope}) to (.listing, .panel) {{\n{css}}}");
    html! { @if !css.is_empty() { style { (PreEscaped(scoped)) } } }
}

fn rules(parser: &mut Parser, depth: usize, css: &mut String) {
    while let Some((prelude, has_block)) = next_part(parser) {
        let is_group = prelude.starts_with("@media") || prelude.starts_with("@supports");
        if !has_block || depth == MAX_DEPTH || prelude.starts_with('@') && !is_group {
            continue;
        }
        let is_page = prelude.split(',').all(|selector| [":root", "html", "body"].contains(&selector.trim()));
        let is_specific = prelude.contains(['.', '#']);
        *css += if is_page { ":scope" } else { prelude };
        *css += " { ";
        let _ = parser.parse_nested_block(|inner| {
            if is_group {
                rules(inner, depth + 1, css);
            }
            while let Some((declaration, has_block)) = next_part(inner) {
                let is_kept = match is_page {
                    true => declaration.starts_with("--"),
                    false => is_specific || !THEMED.iter().any(|it| declaration.starts_with(it)),
                };
                if is_kept && !has_block {
                    // mdBook makes a `rem` ten pixels, where a page expects sixteen.
                    let rem = regex!(r"(^|[\s:(,/])(-?[0-9]*\.?[0-9]+)rem\b");
                    *css += &rem.replace_all(declaration, "${1}calc(${2} * 1.6rem)");
                    *css += "; ";
                }
            }
            Ok::<(), ParseError<()>>(())
        });
        *css += "}\n";
    }
}

/// The text up to the next `;` or block, and whether a block follows it.
fn next_part<'text>(parser: &mut Parser<'text, '_>) -> Option<(&'text str, bool)> {
    parser.skip_whitespace();
    let start = parser.position();
    loop {
        let token = parser.next().cloned();
        let text = parser.slice_from(start);
        match token {
            Ok(Token::CurlyBracketBlock) => return Some((text.trim_end_matches('{').trim(), true)),
            Ok(Token::Semicolon) => return Some((text.trim_end_matches(';').trim(), false)),
            Ok(_) => {}
            Err(_) => return Some((text.trim(), false)).filter(|(text, _)| !text.is_empty()),
        }
    }
}
