//! What went into a run and what came out, as a page shows it.

use super::html::escape;

/// A language in which the author says that a program prints. Any other output is text.
#[derive(Clone, Copy, PartialEq)]
pub enum Markup {
    Html,
    Svg,
}

impl Markup {
    pub const ALL: [Self; 2] = [Self::Html, Self::Svg];

    /// The tag of an `output` block, which the program also gets as its argument.
    pub fn name(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Svg => "svg",
        }
    }

    /// What stands before the output in its frame. It lets nothing load, and sends links to a new
    /// window, which the frame may not open.
    pub fn opening(self) -> String {
        let style = match self {
            Self::Html => "",
            Self::Svg => "<style>body { text-align: center } svg { max-width: 100%; height: auto }</style>",
        };
        format!(
            "<!DOCTYPE html><meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
             style-src 'unsafe-inline'; img-src data:\"><base target=\"_blank\">{style}"
        )
    }
}

/// A panel of the page's program with this number, or nothing if there is no text.
pub fn text(program: usize, kind: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let text = escape(text.trim_end());
    format!("<pre class=\"panel {kind}\" data-program=\"{program}\"><samp>{text}</samp></pre>\n")
}

pub fn output(program: usize, markup: Option<Markup>, output: &str) -> String {
    let Some(markup) = markup.filter(|_| !output.is_empty()) else { return text(program, "output", output) };
    // No script runs in the frame. It shares the page's origin so that the page can measure it.
    format!(
        "<div class=\"panel output-frame\" data-program=\"{program}\">\
         <iframe title=\"Output\" sandbox=\"allow-same-origin\" srcdoc=\"{}\"></iframe></div>\n",
        escape(&(markup.opening() + output))
    )
}
