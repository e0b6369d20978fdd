//! Which kind of tool wrote a page, where that changes how it must be read.

use html5ever::tokenizer::Tag;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SavedBy {
    Unknown,
    Word,
    LibreOffice,
    /// A browser wrote the page out again from what it had made of it.
    Browser,
}

impl SavedBy {
    /// Recognises the tool that wrote a page. Chrome and Edge leave a comment that says where it was saved
    /// from, and all browsers write `<head>` and `</body>` with no white space between them and `<html>`'s
    /// tags.
    pub fn of_page(html: &str) -> Self {
        let head = &html[..html.floor_char_boundary(1024)];
        let is_rewritten = head.contains("><head>") && html.trim_end().ends_with("</body></html>");
        if is_rewritten || head.contains("<!-- saved from url=") { Self::Browser } else { Self::Unknown }
    }

    pub fn of_meta(meta: &Tag) -> Option<Self> {
        let attribute = |name| meta.attrs.iter().find(|it| &*it.name.local == name).map(|it| &*it.value);
        attribute("name").filter(|name| name.eq_ignore_ascii_case("generator"))?;
        match attribute("content")? {
            name if name.contains("Microsoft Word") => Some(Self::Word),
            name if name.contains("LibreOffice") || name.contains("OpenOffice") => Some(Self::LibreOffice),
            _ => None,
        }
    }

    /// A word processor escapes every `<`, and wraps lines anywhere, prose included.
    pub fn is_word_processor(self) -> bool {
        matches!(self, Self::Word | Self::LibreOffice)
    }
}
