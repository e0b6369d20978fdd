//! The formats that a document can have.

use std::path::Path;

use crate::decode::decode;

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
    /// The format that a file's last ending stands for, in any letter case. A `.txt` that an editor has
    /// added to the name of a page does not count.
    ///
    /// ```
    /// # use astarte_tangle::Format;
    /// assert_eq!(Format::of_path("queens.ast.HTM".as_ref()), Format::Html);
    /// assert_eq!(Format::of_path("queens.ast".as_ref()), Format::Source);
    /// assert_eq!(Format::of_path("queens.ast.txt".as_ref()), Format::Text);
    /// assert_eq!(Format::of_path("queens.ast.html.txt".as_ref()), Format::Html);
    /// ```
    pub fn of_path(path: &Path) -> Self {
        match Self::of_ending(path) {
            Self::Text => {
                Self::under_txt(path).filter(|&format| format != Self::Source).unwrap_or(Self::Text)
            }
            format => format,
        }
    }

    /// As [`Self::of_path`], but a file with no marks that is named `.ast.txt` is plain source.
    #[doc(hidden)]
    pub fn of_file(path: &Path, content: &[u8]) -> Self {
        let has_marks = || decode(content, Self::Text).text.contains("%+");
        Self::under_txt(path).filter(|&it| it == Self::Source && !has_marks()).unwrap_or(Self::of_path(path))
    }

    /// The format of the name before a final `.txt`.
    fn under_txt(path: &Path) -> Option<Self> {
        path.extension()?.eq_ignore_ascii_case("txt").then(|| Self::of_ending(&path.with_extension("")))
    }

    fn of_ending(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("html" | "htm") => Self::Html,
            Some("md" | "markdown") => Self::Markdown,
            Some("ast") => Self::Source,
            _ => Self::Text,
        }
    }
}
