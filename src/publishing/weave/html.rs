//! Small facts of the web: tags, addresses and media types.

use std::path::Path;

use maud::{Markup, PreEscaped, Render, html};
use percent_encoding::percent_decode_str;
use url::{ParseError, Url};

pub const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

/// A start tag whose names are known only at run time, for which maud has no syntax.
pub fn start_tag(name: &str, attributes: &[(impl Render, impl Render)]) -> Markup {
    let quote = PreEscaped("\"");
    html! {
        (PreEscaped("<")) (name)
        @for (name, value) in attributes { " " (name) "=" (quote) (value) (quote) }
        (PreEscaped(">"))
    }
}

pub fn end_tag(name: &str) -> Markup {
    html! { (PreEscaped("</")) (name) (PreEscaped(">")) }
}

/// `text` as a browser shows it, with one space for each stretch of white space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A heading's text, cut short because a heading that is never closed holds the rest of the page.
pub fn title<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_CHARACTERS: usize = 200;
    one_line(&texts.into_iter().flat_map(str::chars).take(MAX_CHARACTERS).collect::<String>())
}

/// What an `href` or a `src` leads to.
pub enum Address {
    /// Another site, or a scheme such as `mailto:`.
    Remote,
    /// A `data:` address, which holds its content.
    Inline,
    /// A file, or with an empty path this page. Both parts are decoded.
    Local { path: String, fragment: Option<String> },
}

impl Address {
    pub fn parse(url: &str) -> Self {
        let url = url.trim();
        match Url::parse(url) {
            Ok(url) if url.scheme() == "data" => Self::Inline,
            Err(ParseError::RelativeUrlWithoutBase) if !url.starts_with("//") => {
                let (path, fragment) = path_and_fragment(url);
                Self::Local { path, fragment }
            }
            _ => Self::Remote,
        }
    }
}

/// The decoded path and fragment of a relative address. The path keeps its `..` and `\`.
pub fn path_and_fragment(relative: &str) -> (String, Option<String>) {
    // `Url::join` would drop a `..` that leaves the base. An opaque path, like that of `mailto:`, is
    // not normalised, and the `_` keeps the path opaque even if `relative` starts with `/`.
    let Ok(url) = Url::parse(&format!("relative:_{relative}")) else { return Default::default() };
    let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
    (decode(&url.path()[1..]), url.fragment().filter(|it| !it.is_empty()).map(decode))
}

/// The media type of a file that a page can load, by its ending.
pub fn media_type(path: &Path) -> Option<&'static str> {
    Some(match path.extension()?.to_ascii_lowercase().to_str()? {
        "css" => "text/css",
        "js" | "mjs" => "text/javascript",
        "avif" => "image/avif",
        "bmp" => "image/bmp",
        "gif" => "image/gif",
        "ico" => "image/x-icon",
        "jpeg" | "jpg" => "image/jpeg",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "webp" => "image/webp",
        "otf" => "font/otf",
        "ttf" => "font/ttf",
        "woff" => "font/woff",
        "woff2" => "font/woff2",
        "mp3" => "audio/mpeg",
        "ogg" => "audio/ogg",
        "mp4" => "video/mp4",
        "webm" => "video/webm",
        "pdf" => "application/pdf",
        _ => return None,
    })
}

/// The id of a heading, as GitHub and mdBook make it.
pub fn slug(heading: &str) -> String {
    let kept = |c: char| match c {
        _ if c.is_alphanumeric() || "_-".contains(c) => Some(c),
        _ => c.is_whitespace().then_some('-'),
    };
    heading.trim().to_lowercase().chars().filter_map(kept).collect()
}
