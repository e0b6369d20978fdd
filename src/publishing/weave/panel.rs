//! What went into a run and what came out, as a page shows it.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The markup language that the author says a program prints. Any other output is plain text.
#[derive(Clone, Copy, PartialEq)]
pub enum OutputFormat {
    Html,
    Svg,
}

impl OutputFormat {
    pub const ALL: [Self; 2] = [Self::Html, Self::Svg];

    /// The tag of an `output` block, which the program also gets as its argument.
    pub fn name(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Svg => "svg",
        }
    }

    /// The HTML that precedes the output in its frame. It blocks all loads, and sends links to a new
    /// window, which the frame may not open.
    pub fn opening(self) -> Markup {
        let centred = "body { text-align: center } svg { max-width: 100%; height: auto }";
        html! {
            (DOCTYPE)
            meta http-equiv="Content-Security-Policy"
                content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
            base target="_blank";
            @if self == Self::Svg { style { (centred) } }
        }
    }
}

/// A panel of the page's program with this number, or nothing if there is no text.
pub fn text(program: usize, kind: &str, text: &str) -> Markup {
    let panel = || html! { pre.panel.(kind) data-program=(program) { samp { (text.trim_end()) } } "\n" };
    if text.is_empty() { Markup::default() } else { panel() }
}

/// Its sentences wrap. A line that starts with a space is code, or points at code, so it does not.
pub fn errors(program: usize, text: &str) -> Markup {
    html! {
        @if !text.is_empty() {
            pre.panel.errors data-program=(program) {
                samp {
                    @for line in text.trim_end().split_inclusive('\n') {
                        @if line.starts_with(' ') { span.unwrapped { (line) } } @else { (line) }
                    }
                }
            }
            "\n"
        }
    }
}

pub fn output(program: usize, format: Option<OutputFormat>, output: &str) -> Markup {
    let Some(format) = format.filter(|_| !output.is_empty()) else { return text(program, "output", output) };
    // The frame's document is an attribute's value, so it must be a string, to be escaped again.
    let document = html! { (format.opening()) (PreEscaped(output)) }.into_string();
    html! {
        div.panel.output-frame data-program=(program) {
            // No script runs in the frame. It shares the page's origin so that the page can measure it.
            iframe title="Output" sandbox="allow-same-origin" srcdoc=(document) {}
        }
        "\n"
    }
}
