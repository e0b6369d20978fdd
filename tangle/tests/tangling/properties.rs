//! Any code, written into a document in any form, tangles back to itself and maps back to its place.

use std::ops::Range;

use astarte_tangle::{Document, Format};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{STRINGS, read};

/// Pieces that mean something to HTML, to Markdown or to the tangler.
pub const PIECES: &[&str] = &[
    "a", "b", "é", "♛", "𝄞", " ", "  ", "\t", "<", ">", "&", "\"", "'", "\\", "%", "+", "%+", "%%", "%\"",
    "`", "```", "~~~", "*", "_", "#", "-", "=", "|", "[x]: y", "<b>", "</b>", "<br>", "<p>", "<pre>",
    "</pre>", "<!--", "-->", "&lt;", "&#60;", "<span>", "<false>", "<script>", "1.",
];

/// Whole words that people type raw in a `<pre>`.
const RAW_WORDS: &[&str] = &[
    "x",
    "<",
    ">",
    "<=",
    "<:Boolean:>",
    "<false>",
    "a<b and c>d",
    "x <y then",
    "i<!n",
    "&&",
    "'\"'",
    "n'",
    "\"<td>\"",
    "\"</pre>\"",
    "\"\\\"<br>\"",
    "\"<!--\"",
    "\"<span>\"",
];

const MARKUP: &[&str] = &[
    "\n",
    "\r",
    "\r\n",
    "\n\n",
    "\n%+ ",
    "\n%+ <<a>>\n",
    "\n%+ <<a>>=\n",
    "\n> ",
    "\n- ",
    "\n    ",
    "\n\t",
    "</p>",
    "<div hidden>",
    "</div>",
    "<code>",
    "</code>",
    "<xmp>",
    "</xmp>",
    "<a b='",
    "<![if ",
    "&nbsp;",
    "\u{a0}",
    "&#10;",
    "&#37;",
    "&nGt;",
    "&#x",
    "<meta name=generator content=LibreOffice>",
    "<!-- saved from url=",
    "<b c=\"\">",
    "<td>",
    "<table>",
    "<svg>",
    "<textarea>",
    "<plaintext>",
    "<!--!>",
    "<i title='-->é'>",
    "![",
    "](x '",
    "')",
    " <<a>> ",
    "\u{b}",
    "\u{c}",
];

#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    Typed,
    Escaped,
    /// Every character is a numeric entity in a `<span>` of its own.
    Highlighted,
    /// Escaped, with a line end for each space between two other characters.
    Wrapped,
}

/// A format, what stands around the code and around each line, and how characters are spelt.
#[derive(Clone, Copy, Debug)]
pub struct Form(pub Format, [&'static str; 2], [&'static str; 2], Spelling);

const RAW: Form = Form(Format::Html, ["<pre>", "</pre>"], ["%+ ", "\n"], Spelling::Typed);

pub const FORMS: &[Form] = {
    use {Format::*, Spelling::*};
    &[
        Form(Source, ["", ""], ["", "\n"], Typed),
        Form(Text, ["Prose\n", "Prose"], ["%+ ", "\n"], Typed),
        Form(Text, ["", ""], ["> \t1. %+ ", "\nProse\n"], Typed),
        Form(Markdown, ["# Title\n", ""], ["%+ ", "\n"], Typed),
        Form(Markdown, ["", ""], ["- %+ ", "\n"], Typed),
        Form(Markdown, ["```astarte\n", "```\n"], ["%+ ", "\n"], Typed),
        Form(Markdown, ["> - ~~~\n", ""], [">   %+ ", "\n"], Typed),
        Form(Markdown, ["1. Item\n\n", ""], ["\t\t%+ ", "\n"], Typed),
        Form(Markdown, ["> <pre>\n", "> </pre>\n"], ["> %+ ", "\n"], Escaped),
        Form(Html, ["<p>é<pre>", "</pre>"], ["%+ ", "\n"], Escaped),
        Form(Html, ["<p><tt>", "</tt>"], ["%+&nbsp;", "<br>"], Escaped),
        Form(Html, ["<ol>", "</ol>"], ["<li><span>%+</span> ", "</li>"], Highlighted),
        Form(Html, ["", ""], ["<p class=a>\n%+ ", "</p>\n\n"], Wrapped),
    ]
};

/// The document, and for each character of the code but its line ends, where that was written.
pub fn write(lines: &[String], form: Form, line_end: &str) -> (String, Vec<Range<usize>>) {
    let Form(_, around_code, around_line, spelling) = form;
    let frame = |text: &str| text.replace('\n', line_end);
    let mut document = frame(around_code[0]);
    let mut places = Vec::new();
    for line in lines {
        document += &frame(around_line[0]);
        for (at, character) in line.char_indices() {
            let is_word = |c: char| !c.is_whitespace() && c != '%';
            let wraps = || line[..at].ends_with(is_word) && line[at + 1..].starts_with(is_word);
            let (before, spelt, after) = match (spelling, character) {
                (Spelling::Highlighted, _) => ("<span>", format!("&#{};", u32::from(character)), "</span>"),
                (Spelling::Wrapped, ' ') if wraps() => ("", frame("\n\t"), ""),
                (Spelling::Escaped | Spelling::Wrapped, '<') => ("", "&lt;".to_owned(), ""),
                (Spelling::Escaped | Spelling::Wrapped, '&') => ("", "&amp;".to_owned(), ""),
                _ => ("", character.to_string(), ""),
            };
            document += before;
            places.push(document.len()..document.len() + spelt.len());
            document += &(spelt + after);
        }
        document += &frame(around_line[1]);
    }
    (document + &frame(around_code[1]), places)
}

pub fn encode(document: &str, encoding: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{document}");
    match encoding {
        "UTF-16LE" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        "UTF-8 with a BOM" => marked.into_bytes(),
        _ => document.into(),
    }
}

fn check_round_trip(lines: &[String], form: Form, line_end: &str, encoding: &str) {
    let (written, places) = write(lines, form, line_end);
    let code = read(encode(&written, encoding), form.0).tangle().unwrap();
    assert_eq!(code.text(), lines.join("\n") + "\n", "from {written:?}");
    let characters = code.text().char_indices().filter(|&(_, character)| character != '\n');
    let found: Vec<_> = characters.map(|(at, it)| code.range_in_document(at..at + it.len_utf8())).collect();
    assert_eq!(found, places, "in {written:?}");
}

pub fn lines_of(pieces: &'static [&str], gap: &'static str) -> impl Strategy<Value = Vec<String>> {
    let line = prop::collection::vec(select(pieces), 0..10).prop_map(move |pieces| pieces.join(gap));
    let is_chunk = |line: &str| line.trim().starts_with("<<") && line.contains(">>");
    prop::collection::vec(line.prop_filter("a chunk", move |line| !is_chunk(line)), 1..6)
}

/// Tries an eighth of the `full` number of cases, unless `ASTARTE_SAMPLE` is set, as it is in CI.
pub fn config(full: u32) -> ProptestConfig {
    ProptestConfig {
        cases: if std::env::var_os("ASTARTE_SAMPLE").is_some() { full } else { full / 8 },
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn code_comes_back(
        lines in lines_of(PIECES, ""),
        form in select(FORMS),
        line_end in select(&["\n", "\r\n", "\r"]),
        encoding in select(&["UTF-8", "UTF-8 with a BOM", "UTF-16LE", "UTF-16BE"]),
    ) {
        check_round_trip(&lines, form, line_end, encoding);
    }

    #[test]
    fn raw_angles_come_back(lines in lines_of(RAW_WORDS, " ")) {
        check_round_trip(&lines, RAW, "\n", "UTF-8");
    }

    #[test]
    fn code_cut_into_chunks_comes_back(lines in lines_of(PIECES, ""), form in select(&FORMS[3..])) {
        // Each line is a chunk that uses the next, and they are written last to first.
        let mut chunked = vec!["<<0>>".to_owned(), format!("<<{}>>=", lines.len())];
        for (index, line) in lines.iter().enumerate().rev() {
            chunked.extend([format!("<<{index}>>="), line.clone(), format!("<<{}>>", index + 1)]);
        }
        let (written, _) = write(&chunked, form, "\n");
        let code = read(&written, form.0).tangle().unwrap();
        prop_assert_eq!(code.text(), lines.join("\n") + "\n");
        for (at, character) in code.text().char_indices().filter(|(_, it)| !it.is_whitespace()) {
            let spelt = &written[code.range_in_document(at..at + character.len_utf8())];
            let entities = ["&lt;".to_owned(), "&amp;".to_owned(), format!("&#{};", u32::from(character))];
            prop_assert!(spelt == character.to_string() || entities.iter().any(|it| it == spelt));
        }
    }

    #[test]
    fn any_document_gives_places_within_it(
        pieces in prop::collection::vec(prop_oneof![select(PIECES), select(MARKUP)], 0..40),
        format in select(&[Format::Html, Format::Markdown, Format::Text]),
    ) {
        let document = Document::read(pieces.concat().as_bytes(), format, &STRINGS).unwrap();
        let told = [document.diagnostics(), &document.unused_chunks()].concat();
        let mut places: Vec<_> = told.into_iter().flat_map(|it| it.labels).map(|label| label.place).collect();
        places.extend(document.unmarked_neighbours().iter().map(|(place, _)| place.clone()));
        if let Ok(code) = document.tangle() {
            let characters = code.text().char_indices();
            places.extend(characters.map(|(at, it)| code.range_in_document(at..at + it.len_utf8())));
        }
        for place in places {
            prop_assert!(document.text().get(place.clone()).is_some(), "{place:?} in {:?}", document.text());
        }
    }
}
