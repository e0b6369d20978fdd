//! The HTML in and around marked lines: which of it must stay when a line is removed, and how new code is
//! escaped.

use std::fmt::Write;

use crate::html::element::Role;
use crate::html::token::{self, Tag, Token};
use crate::listing::is_blank;

/// Each token with its text. A comment is one token.
pub fn tokens(mut html: &str) -> impl Iterator<Item = (Token<'_>, &str)> {
    std::iter::from_fn(move || {
        let (token, length) = token::next(html)?;
        let length = if matches!(token, Token::CommentOpener) { token::comment_length(html) } else { length };
        let text;
        (text, html) = html.split_at(length);
        Some((token, text))
    })
}

/// Whether lines with this between them stand in different blocks, such as a `<p>` for each.
pub fn parts_blocks(gap: &str) -> bool {
    tokens(gap).any(|(token, _)| matches!(token, Token::Tag(tag) if is_block(&tag)))
}

/// Whether it has nothing but white space and `<br>`s.
pub fn is_only_breaks(gap: &str) -> bool {
    tokens(gap).all(|(token, text)| match token {
        Token::Tag(tag) => tag.role() == Some(Role::Break),
        _ => text.trim().is_empty(),
    })
}

/// Whether the gap can be removed without losing anything that the author wrote. It must hold only white space,
/// the `>` of quotes, and the tags of paragraphs and fonts.
pub fn is_only_layout(gap: &str) -> bool {
    tokens(gap).all(|(token, _)| match token {
        Token::Text(text) => text.chars().all(|character| is_blank(character) || character == '>'),
        Token::Entity(text) => text.chars().all(is_blank),
        Token::LineEnd => true,
        Token::Tag(tag) => {
            let is_anchor = tag.attribute("id").or(tag.attribute("name")).is_some();
            let is_layout = matches!(
                tag.role(),
                Some(Role::Paragraph | Role::Break | Role::Styling | Role::Quoting | Role::Inline)
            );
            is_layout && !is_anchor
        }
        Token::CommentOpener | Token::Declaration => false,
    })
}

/// What must stay of HTML that is taken out: its comments, and the tags whose partners lie outside it.
pub fn residue(removed: &[&str]) -> String {
    let mut kept: Vec<(Option<Tag>, &str)> = Vec::new();
    for (token, text) in removed.iter().flat_map(|html| tokens(html)) {
        match token {
            Token::CommentOpener => kept.push((None, text)),
            Token::Tag(tag) if tag.element.is_some() && tag.role() != Some(Role::Break) => {
                let is_partner = |other: Tag| other.element == tag.element && other.closing != tag.closing;
                match kept.iter().rposition(|(other, _)| other.is_some_and(is_partner)) {
                    Some(partner) => drop(kept.remove(partner)),
                    None => kept.push((Some(tag), text)),
                }
            }
            _ => {}
        }
    }
    // A `<p>` or an `<li>` that was never closed goes with its line.
    if !kept.iter().any(|(tag, _)| tag.is_some_and(|tag| tag.closing && is_block(&tag))) {
        kept.retain(|(tag, _)| !tag.is_some_and(|tag| is_block(&tag)));
    }
    kept.into_iter().map(|(_, text)| text).collect()
}

/// Escapes code for HTML. Unless the document `is_unicode`, every character outside ASCII becomes an entity
/// too.
pub fn escaped(text: &str, is_unicode: bool) -> String {
    let mut html = String::new();
    for character in text.chars() {
        match character {
            '<' => html += "&lt;",
            '>' => html += "&gt;",
            '&' => html += "&amp;",
            // An entity below this would be read as Windows-1252.
            '\u{a0}'.. if !is_unicode => drop(write!(html, "&#{};", u32::from(character))),
            _ => html.push(character),
        }
    }
    html
}

pub fn unescaped(html: &str) -> String {
    let mut text = String::new();
    for (token, typed) in tokens(html) {
        text += if let Token::Entity(meant) = &token { meant } else { typed };
    }
    text
}

fn is_block(tag: &Tag) -> bool {
    tag.ends_line() && tag.role() != Some(Role::Break)
}
