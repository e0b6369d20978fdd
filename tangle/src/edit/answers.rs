//! Answers in prose. Each is saved at the end of the document, under a heading that names its question.

use std::ops::Range;

use super::source::Source;
use super::{Splice, markup};
use crate::Format;
use crate::text::lines;

/// An invisible character. It is put between `%` and `+` in an answer, so that prose cannot become code.
const WORD_JOINER: &str = "\u{2060}";
const HTML_OPENING: &str = "<pre style=\"white-space: pre-wrap\">";
const HTML_CLOSING: &str = "</pre>";

/// `None` if nothing has been answered.
pub fn splice(source: &Source, questions: &[String], answers: &[String], is_unicode: bool) -> Option<Splice> {
    let format = source.document.format;
    let answered = questions.iter().zip(answers).filter(|(_, answer)| !answer.trim().is_empty());
    let blocks: String =
        answered.map(|(question, answer)| block(format, question, answer, is_unicode)).collect();
    let at = end_of_prose(source);
    let is_on_new_line = source.text(0..at).ends_with(['\r', '\n']);
    let text = (if is_on_new_line { "" } else { "\n" }.to_owned() + &blocks).replace('\n', source.line_end);
    (!blocks.is_empty()).then_some(Splice { range: at..at, text })
}

/// The answer to a question in a saved document, and where it stands with its heading.
pub fn find(text: &str, format: Format, question: &str, is_unicode: bool) -> Option<(Range<usize>, String)> {
    let heading = heading(format, question, is_unicode);
    let mut starts = text.rmatch_indices(&heading).map(|(start, _)| start);
    let start = starts.find(|&start| {
        text[..start].ends_with(['\r', '\n']) && text[start + heading.len()..].starts_with(['\r', '\n'])
    })?;
    let rest = &text[start + heading.len()..];
    let (answer, length) = if format == Format::Html {
        let (body, after) = rest.split_once(HTML_OPENING)?.1.split_once(HTML_CLOSING)?;
        (markup::unescaped(body).replace("\r\n", "\n").replace('\r', "\n"), rest.len() - after.len())
    } else {
        let without_margin = |line| {
            str::strip_prefix(line, margin(format))
                .or((line == margin(format).trim_end() || line.is_empty()).then_some(""))
        };
        let body =
            lines(rest, 0..rest.len()).map_while(|it| Some((without_margin(&rest[it.clone()])?, it.end)));
        let (body, ends): (Vec<_>, Vec<_>) = body.unzip();
        (body.join("\n"), ends.last().copied().unwrap_or(0))
    };
    Some((start..start + heading.len() + length, trimmed(&answer).replace(&format!("%{WORD_JOINER}"), "%")))
}

/// Whether plain source has only such lines as answers are written in.
pub fn are_all_comments(source: &str) -> bool {
    source.split(['\r', '\n']).all(|line| line.is_empty() || line.starts_with("%%"))
}

fn block(format: Format, question: &str, answer: &str, is_unicode: bool) -> String {
    let heading = heading(format, question, is_unicode);
    let answer = without_marks(trimmed(&answer.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "")));
    if format == Format::Html {
        return format!(
            "{heading}\n{HTML_OPENING}\n{}\n{HTML_CLOSING}\n",
            markup::escaped(&answer, is_unicode)
        );
    }
    let line = |line: &str| {
        if line.is_empty() { margin(format).trim_end().to_owned() } else { margin(format).to_owned() + line }
    };
    format!("\n{heading}\n\n{}\n", Vec::from_iter(answer.split('\n').map(line)).join("\n"))
}

fn heading(format: Format, question: &str, is_unicode: bool) -> String {
    let words = format!("Answer: {}", without_marks(question));
    match format {
        Format::Html => format!("<h3>{}</h3>", markup::escaped(&words, is_unicode)),
        Format::Markdown => format!("### {}", words.replace('<', "\\<")),
        Format::Source => format!("%% {words}"),
        Format::Text => words,
    }
}

/// What each line of an answer starts with. In Markdown that makes it a block of plain text.
fn margin(format: Format) -> &'static str {
    if format == Format::Source { "%%   " } else { "    " }
}

/// Puts a joiner in each `%+`. A joiner that was typed after a `%` gets a second one, so that reading the
/// answer back can always take one away.
pub fn without_marks(text: &str) -> String {
    let parted = format!("%{WORD_JOINER}");
    text.replace(&parted, &format!("{parted}{WORD_JOINER}")).replace("%+", &format!("{parted}+"))
}

fn trimmed(answer: &str) -> &str {
    answer.trim_start_matches('\n').trim_end()
}

/// The end of a page's body, or else of the document.
fn end_of_prose(source: &Source) -> usize {
    let (text, after_code) = (source.document.text(), source.places.last().map_or(0, |place| place.end));
    let rest = if source.document.format == Format::Html {
        text[after_code..].to_ascii_lowercase()
    } else {
        String::new()
    };
    rest.rfind("</body").or(rest.rfind("</html")).map_or(text.len(), |at| after_code + at)
}
