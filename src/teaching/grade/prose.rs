//! The prose of a document as a reader sees it, to find what a student has written there.

use std::ops::Range;

use astarte_tangle::edit::{answer_in, signpost_in};
use astarte_tangle::{Document, Format};
use ego_tree::iter::Edge;
use scraper::{Html, Node};

use super::authorship::aligned;
use crate::publishing::weave::html::one_line;

/// Elements within which a paragraph goes on.
const INLINE: [&str; 17] = [
    "a", "b", "big", "code", "em", "font", "i", "kbd", "mark", "samp", "small", "span", "strong", "sub",
    "sup", "tt", "u",
];
const UNSEEN: [&str; 3] = ["script", "style", "title"];

/// What a student has written that is not code.
#[derive(Default)]
pub struct Writing {
    /// For each question, the paragraphs that answer it.
    pub answers: Vec<Vec<String>>,
    /// The other paragraphs that the handout does not have.
    pub other: Vec<String>,
}

impl Writing {
    /// `given` has the handout's paragraphs. An answer is what the handout's page has saved for the question, and what
    /// the student has added first after a paragraph that starts with the question's name.
    pub fn in_document(document: &Document, questions: &[&str], given: &[String]) -> Self {
        let saved = Vec::from_iter(questions.iter().map(|question| answer_in(document, question)));
        let ours = saved.iter().flatten().map(|(place, _)| place.clone()).chain(signpost_in(document));
        let paragraphs = paragraphs(document, ours);
        let answers = saved.into_iter().map(|it| Vec::from_iter(it.map(|(_, answer)| answer))).collect();
        let mut writing = Self { answers, other: Vec::new() };

        // An editor's wrapping makes no difference.
        let [given, keys] = [given, &paragraphs].map(|all| Vec::from_iter(all.iter().map(|it| one_line(it))));
        let (mut asked, mut is_answering) = (None, false);
        for (paragraph, is_given) in paragraphs.into_iter().zip(aligned(&given, &keys)) {
            if is_given && std::mem::take(&mut is_answering) {
                asked = None;
            }
            let asks = |&index: &usize| starts_with_name(&paragraph, questions[index]);
            asked = (0..questions.len()).filter(asks).max_by_key(|&index| questions[index].len()).or(asked);
            if !is_given {
                is_answering = true;
                asked.map_or(&mut writing.other, |question| &mut writing.answers[question]).push(paragraph);
            }
        }
        writing
    }
}

/// The signs of a heading, a list or bold type may come first.
fn starts_with_name(paragraph: &str, name: &str) -> bool {
    let rest = paragraph.trim_start_matches(['#', '*', '_', '-', '>', ' ']).strip_prefix(name);
    rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// The paragraphs outside the code and the `left_out` parts, each with its line breaks. In plain source, where prose
/// is comments, there are none.
pub fn paragraphs(document: &Document, left_out: impl IntoIterator<Item = Range<usize>>) -> Vec<String> {
    let code = document.as_written().lines.into_iter().filter_map(|line| line.place);
    let mut gaps = Vec::from_iter(code.chain(left_out));
    gaps.sort_by_key(|gap| gap.start);
    let (text, mut prose, mut copied) = (document.text(), String::new(), 0);
    for gap in gaps {
        prose.extend([text.get(copied..gap.start).unwrap_or_default(), "\n\n"]);
        copied = gap.end.max(copied);
    }
    prose += &text[copied..];
    let prose = match document.format() {
        Format::Source => String::new(),
        Format::Html => visible_text(&prose),
        _ => prose.replace("\r\n", "\n").replace('\r', "\n"),
    };
    let lines = Vec::from_iter(prose.lines().map(str::trim_end));
    let paragraphs = lines.split(|line| line.is_empty() || line.trim_start().starts_with("```"));
    paragraphs.filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")).collect()
}

/// With an empty line between two blocks.
fn visible_text(html: &str) -> String {
    let (mut text, mut unseen, mut preformatted) = (String::new(), 0, 0);
    for edge in parsed(html).tree.root().traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        let step = if matches!(edge, Edge::Open(_)) { 1 } else { -1 };
        match node.value() {
            Node::Element(element) if UNSEEN.contains(&element.name()) => unseen += step,
            Node::Element(element) if element.name() == "br" => text.extend((step > 0).then_some('\n')),
            Node::Element(element) if !INLINE.contains(&element.name()) => {
                preformatted += if element.name() == "pre" { step } else { 0 };
                text += "\n\n";
            }
            Node::Text(words) if step > 0 && unseen == 0 && preformatted > 0 => text += words,
            Node::Text(words) if step > 0 && unseen == 0 => {
                let flowed = regex::regex!("[ \t\r\n]+").replace_all(words, " ");
                text += if text.ends_with(['\n', ' ']) { flowed.trim_start_matches(' ') } else { &flowed };
            }
            _ => {}
        }
    }
    text
}

/// A page that would take the parser too long has no prose to show.
fn parsed(html: &str) -> Html {
    crate::publishing::weave::parse_html(html).unwrap_or_else(|_| Html::new_document())
}
