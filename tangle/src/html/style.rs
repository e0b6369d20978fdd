//! What an element's own name and attributes say of how it is shown. Style sheets are not read.

use cssparser::{Parser, ParserInput, Token};

/// The elements whose content a browser does not show.
const UNSHOWN: [&str; 16] = [
    "audio", "canvas", "datalist", "defs", "desc", "iframe", "metadata", "noembed", "noframes", "noscript",
    "rp", "script", "style", "template", "title", "video",
];

#[derive(Clone, Copy, Default)]
pub struct Style {
    /// Whether it is left out of the page, with all that it holds.
    pub is_removed: bool,
    /// Its `visibility`, which an element within it may set again.
    pub is_visible: Option<bool>,
    pub keeps_spaces: bool,
}

impl Style {
    pub fn of<'a>(name: &str, attribute: impl Fn(&str) -> Option<&'a str>) -> Self {
        let keyword = |property| keyword_of(attribute("style")?, property);
        let is = |other: &str| name.eq_ignore_ascii_case(other);
        let is_hidden = attribute("hidden").is_some() || is("dialog") && attribute("open").is_none();
        Self {
            is_removed: UNSHOWN.into_iter().any(is)
                || keyword("display").map_or(is_hidden, |it| it == "none"),
            is_visible: keyword("visibility").and_then(|it| match &*it {
                "hidden" | "collapse" => Some(false),
                other => (other == "visible").then_some(true),
            }),
            keeps_spaces: keyword("white-space").is_some_and(|it| it.starts_with("pre")),
        }
    }
}

/// The word, in lower case, that the declarations in `style` give to `property`.
fn keyword_of(style: &str, property: &str) -> Option<String> {
    let mut input = ParserInput::new(style);
    let mut parser = Parser::new(&mut input);
    let tokens = Vec::from_iter(std::iter::from_fn(|| parser.next().ok().cloned()));
    let values =
        tokens.split(|token| *token == Token::Semicolon).filter_map(|declaration| match declaration {
            [Token::Ident(name), Token::Colon, Token::Ident(value), rest @ ..] => {
                name.eq_ignore_ascii_case(property).then(|| (rest.contains(&Token::Delim('!')), value))
            }
            _ => None,
        });
    // The last one holds, unless an earlier one is `!important`.
    values.max_by_key(|(is_important, _)| *is_important).map(|(_, value)| value.to_ascii_lowercase())
}
