//! Cuts a line of code in HTML into tokens. A `<` is offered as a tag only if what follows is shaped like
//! one; whether it is one is for the caller to say, since `a<b and c>d` has that shape too.

use super::element::{Element, Role};
use super::entity;
use super::style::Style;

pub enum Token<'a> {
    /// Text as typed: one `<`, `&` or `%`, or a stretch without those.
    Text(&'a str),
    Entity(String),
    LineEnd,
    Tag(Tag<'a>),
    /// `<!--`, and only that: where the comment ends is [`comment_length`]'s to find.
    CommentOpener,
    /// `<!DOCTYPE html>`, `<?xml …?>`, or Word's `<![if …]>` and `<![endif]>`.
    Declaration,
}

#[derive(Clone, Copy)]
pub struct Tag<'a> {
    pub name: &'a str,
    /// `None` if HTML has no element of this name.
    pub element: Option<Element>,
    pub closing: bool,
    pub self_closing: bool,
    attributes: &'a str,
}

/// The attributes that real markup leaves empty.
const MAY_BE_EMPTY: &[&str] = &[
    "alt",
    "checked",
    "class",
    "compact",
    "contenteditable",
    "disabled",
    "download",
    "hidden",
    "href",
    "id",
    "lang",
    "name",
    "noshade",
    "nowrap",
    "open",
    "style",
    "title",
    "wrap",
];

/// More than any real tag has. The bound keeps the time linear when many a `<` starts no tag.
const MAX_ATTRIBUTES: usize = 64;

/// The token at the start of `text`, and its length.
pub fn next(text: &str) -> Option<(Token<'_>, usize)> {
    let special = match text.bytes().next()? {
        b'\r' if text.starts_with("\r\n") => Some((Token::LineEnd, 2)),
        b'\r' | b'\n' => Some((Token::LineEnd, 1)),
        b'&' => entity::decode(text).map(|(value, length)| match &*value {
            "\n" | "\r" => (Token::LineEnd, length),
            _ => (Token::Entity(value), length),
        }),
        b'%' => None,
        b'<' if text.starts_with("<!--") => Some((Token::CommentOpener, "<!--".len())),
        b'<' => tag(text).or_else(|| declaration(text)),
        _ => {
            let is_special = |byte| matches!(byte, b'<' | b'&' | b'%' | b'\r' | b'\n');
            let length = text.bytes().position(is_special).unwrap_or(text.len());
            Some((Token::Text(&text[..length]), length))
        }
    };
    special.or_else(|| Some((Token::Text(&text[..1]), 1)))
}

/// As [`next`], but a tag is text, and text ends after a `>`.
pub fn piece(text: &str) -> Option<(Token<'_>, usize)> {
    if text.starts_with(['\r', '\n', '&', '%']) {
        return next(text);
    }
    let is_end = |pair: &[u8]| pair[0] == b'>' || matches!(pair[1], b'<' | b'&' | b'%' | b'\r' | b'\n');
    let length = text.as_bytes().windows(2).position(is_end).map_or(text.len(), |at| at + 1);
    Some((Token::Text(&text[..length]), length))
}

/// The length of the comment that `text` starts with. One that is never closed takes all of it.
pub fn comment_length(text: &str) -> usize {
    // The search starts within the opener because `<!-->` is a whole comment.
    let closer = |at: usize| ["-->", "--!>"].into_iter().find(|closer| text[at..].starts_with(closer));
    memchr::memchr_iter(b'-', text.as_bytes())
        .find_map(|at| Some(at + closer(at)?.len()))
        .unwrap_or(text.len())
}

/// Where in `text` the closing tag of the element `name` starts.
pub fn find_closing_tag(text: &str, name: &str) -> Option<usize> {
    memchr::memmem::find_iter(text.as_bytes(), "</")
        .find(|at| text.get(at + 2..at + 2 + name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name)))
}

impl<'a> Tag<'a> {
    pub fn role(&self) -> Option<Role> {
        self.element.map(|element| element.role)
    }

    pub fn ends_line(&self) -> bool {
        self.role().is_some_and(Role::ends_line)
    }

    /// Whether this opens an element whose content no reader sees.
    pub fn hides(&self) -> bool {
        let style = Style::of(self.name, |name| self.attribute(name));
        !self.closing && (style.is_removed || style.is_visible == Some(false))
    }

    pub fn has_quotes(&self) -> bool {
        self.attributes.contains(['"', '\''])
    }

    /// Whether someone meant this as markup: a known element, with attributes like those of real pages.
    pub fn is_plausible(&self) -> bool {
        self.element.is_some()
            && self.attributes().all(|(name, value)| {
                !value.is_empty()
                    || name.starts_with("data-")
                    || name.starts_with('_')
                    || MAY_BE_EMPTY.iter().any(|known| known.eq_ignore_ascii_case(name))
            })
    }

    /// Whether a browser took code for a tag and wrote it out again, as `<b and="" c="">`.
    pub fn is_rewritten_code(&self) -> bool {
        !self.is_plausible()
            && self.attributes.contains("=\"\"")
            && self.attributes().all(|(_, value)| value.is_empty())
    }

    pub fn attribute(&self, wanted: &str) -> Option<&'a str> {
        self.attributes().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
    }

    fn attributes(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let mut rest = self.attributes;
        std::iter::from_fn(move || {
            let (name, value, after) = split_attribute(rest)?;
            rest = after;
            Some((name, value))
        })
    }
}

fn tag(text: &str) -> Option<(Token<'_>, usize)> {
    let closing = text.starts_with("</");
    let (name, attributes) = split_name(&text[1 + usize::from(closing)..])?;
    let mut rest = attributes;
    for _ in 0..MAX_ATTRIBUTES {
        let Some((_, _, after)) = split_attribute(rest) else { break };
        rest = after;
    }
    let attributes = &attributes[..attributes.len() - rest.len()];
    let rest = rest.trim_ascii_start();
    let self_closing = rest.starts_with('/');
    let rest = rest[usize::from(self_closing)..].strip_prefix('>')?;
    let tag = Tag { name, element: Element::named(name), closing, self_closing, attributes };
    Some((Token::Tag(tag), text.len() - rest.len()))
}

fn declaration(text: &str) -> Option<(Token<'_>, usize)> {
    ["<!doctype ", "<?xml", "<![if ", "<![endif"]
        .iter()
        .find(|start| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)))?;
    let end = 1 + text[1..].find(['<', '>', '%'])?;
    text[end..].starts_with('>').then_some((Token::Declaration, end + 1))
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    text.starts_with(|c: char| c.is_ascii_alphabetic()).then(|| split_word(text))
}

fn split_word(text: &str) -> (&str, &str) {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_:.".contains(byte);
    text.split_at(text.bytes().take_while(in_word).count())
}

/// The name and value of the attribute that follows the white space at the start of `text`, and the rest.
fn split_attribute(text: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = split_word(text.trim_ascii_start());
    if name.is_empty() || !text.starts_with(|c: char| c.is_ascii_whitespace()) {
        return None;
    }
    let Some(value) = rest.trim_ascii_start().strip_prefix('=') else { return Some((name, "", rest)) };
    let value = value.trim_ascii_start();
    let (value, rest) = match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split_once(quote)?,
        _ => value.split_at(
            value.find(|c: char| c.is_ascii_whitespace() || "<>".contains(c)).unwrap_or(value.len()),
        ),
    };
    Some((name, value, rest))
}
