//! Times the tangling of documents of 1 MB and 10 MB: `cargo bench -p astarte-tangle`.
//! Time is linear if the second figure is about ten times the first.

use std::hint::black_box;
use std::time::{Duration, Instant};

use astarte_tangle::Format::{Html, Markdown, Text};
use astarte_tangle::{Document, Format, Strings};

const STRINGS: Strings = Strings::quoted_by(&['"']).escape('\\').line_comment("%%");
const RUNS: usize = 5;

/// A name, a format, how the document starts, and what it then repeats, with a count for each `N`.
const SHAPES: &[(&str, Format, &str, &str)] = &[
    ("text", Text, "", "Some prose about the code.\n%+ Let xN = f(a < b, \"text\").\n"),
    ("text, one line", Text, "%+ ", "Let é = f(a < b). "),
    ("chunks", Text, "", "%+ <<part N>>\n%+ <<part N>>=\n%+ Let x = f(a < b, \"text\").\n\n"),
    (
        "Markdown",
        Markdown,
        "",
        "Some *prose* on `code`.\n\n```\n%+ Let xN = f(a < b).\n%+ Write[x].\n```\n\n",
    ),
    ("Markdown, one paragraph", Markdown, "", "%+ Let xN = [a*b, `c] <d _e.\n"),
    ("Markdown, one line", Markdown, "%+ ", "Let x = [a*b, `c] <d _e. "),
    ("HTML", Html, "", "<p>Some <em>prose</em>.</p>\n<pre>\n%+ Let xN = f(a &lt; b, \"text\").\n</pre>\n"),
    ("HTML, one line of markup", Html, "<p>", "<span class=\"m\">%+</span> <b>Let</b> x = a &lt; b.<br>"),
    ("HTML, one line of code", Html, "<pre>%+ ", "a<b and c>d \"<td>\" x <y "),
    ("HTML, one wrapped line", Html, "<p>%+ ", "word\n<i></i>\n"),
    ("HTML, unclosed elements", Html, "%+ x\n", "<div><b></i>%+ <u>"),
    ("HTML, unclosed strings", Html, "<p>", "&#37;+ \\\"<br>"),
    ("HTML, unclosed tags", Html, "%+ x\n", "<a b=\"<a c='<a "),
];

fn main() {
    println!("{:28}{:>10}{:>10}", "", "1 MB", "10 MB");
    for &(name, format, start, repeated) in SHAPES {
        let [small, large] = [1_000_000, 10_000_000].map(|size| {
            let mut document = start.to_owned();
            let mut count = 0;
            while document.len() < size {
                document += &repeated.replace('N', &count.to_string());
                count += 1;
            }
            (0..RUNS).map(|_| time(&document, format)).min().unwrap_or_default().as_millis()
        });
        println!("{name:28}{small:>7} ms{large:>7} ms");
    }
}

fn time(document: &str, format: Format) -> Duration {
    let start = Instant::now();
    let code = Document::read(document.as_bytes(), format, &STRINGS).and_then(|document| document.tangle());
    black_box(code.expect("each shape has code"));
    start.elapsed()
}
