//! HTML's elements, as far as they end lines, or are markup within a line of code.

/// What an element does to the text around and within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Inline,
    /// Inline, and the way that prose quotes code.
    Quoting,
    /// Inline, and written by tools far more often than by people.
    Styling,
    /// Inline, without content.
    Void,
    Break,
    Block,
    /// A block in which editors wrap long lines.
    Paragraph,
    Preformatted,
    /// Holds text that is neither markup nor seen.
    Script,
    /// Shown as typed, tags and all.
    Literal,
}

impl Role {
    pub fn ends_line(self) -> bool {
        matches!(self, Self::Break | Self::Block | Self::Paragraph | Self::Preformatted | Self::Literal)
    }

    pub fn is_listing(self) -> bool {
        matches!(self, Self::Preformatted | Self::Literal)
    }
}

/// An element that HTML, or a word processor's dialect of it, defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// In lower case and padded with zeros, so that comparing two is cheap.
    name: [u8; Self::MAX_NAME_BYTES],
    pub role: Role,
}

impl Element {
    const MAX_NAME_BYTES: usize = 16;

    pub fn named(spelling: &str) -> Option<Self> {
        let mut name = [0; Self::MAX_NAME_BYTES];
        let length = spelling.len().min(Self::MAX_NAME_BYTES);
        name[..length].copy_from_slice(&spelling.as_bytes()[..length]);
        name.make_ascii_lowercase();
        let role = match str::from_utf8(&name[..length]).ok()? {
            "span" | "font" => Role::Styling,
            "code" | "tt" | "kbd" | "samp" | "q" => Role::Quoting,
            "p" | "div" => Role::Paragraph,
            "pre" | "listing" => Role::Preformatted,
            "br" | "hr" => Role::Break,
            "script" | "style" | "title" | "iframe" | "noembed" | "noframes" => Role::Script,
            "xmp" | "textarea" => Role::Literal,
            "img" | "wbr" | "input" | "meta" | "link" | "base" | "col" | "embed" | "area" => Role::Void,
            "a" | "abbr" | "acronym" | "b" | "bdi" | "bdo" | "big" | "button" | "cite" | "del" | "dfn"
            | "em" | "i" | "ins" | "label" | "mark" | "nobr" | "noscript" | "s" | "small" | "strike"
            | "strong" | "sub" | "sup" | "template" | "u" | "var" => Role::Inline,
            "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd"
            | "details" | "dialog" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer"
            | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "head" | "header" | "html" | "legend"
            | "li" | "main" | "menu" | "nav" | "ol" | "section" | "summary" | "table" | "tbody" | "td"
            | "tfoot" | "th" | "thead" | "tr" | "ul" => Role::Block,
            other => match other.split_once(':')? {
                ("o" | "v" | "w" | "st1" | "st2", local) if !local.is_empty() => Role::Inline,
                _ => return None,
            },
        };
        Some(Self { name, role })
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.starts_with(name.as_bytes()) && self.name.get(name.len()) == Some(&0)
    }
}
