//! The formats that a document can have.

use std::path::Path;

/// How a document is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A web page, typed by hand or saved by a tool.
    Html,
    /// CommonMark.
    Markdown,
    /// Plain text with marks.
    Text,
    /// Nothing but code: no marks and no chunks.
    Source,
}

impl Format {
    /// The format that a file's last ending stands for, in any letter case.
    ///
    /// ```
    /// # use astarte_tangle::Format;
    /// assert_eq!(Format::of_path("queens.ast.HTM".as_ref()), Format::Html);
    /// assert_eq!(Format::of_path("queens.ast".as_ref()), Format::Source);
    /// assert_eq!(Format::of_path("queens.ast.txt".as_ref()), Format::Text);
    /// ```
    pub fn of_path(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("html" | "htm") => Self::Html,
            Some("md" | "markdown") => Self::Markdown,
            Some("ast") => Self::Source,
            _ => Self::Text,
        }
    }
}
