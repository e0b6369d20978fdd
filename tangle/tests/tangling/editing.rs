//! Saving any edit into a document and tangling it gives back what was typed, and changes nothing else.

use std::ops::Range;

use astarte_tangle::edit::{Edits, Opened, Template};
use astarte_tangle::{Document, Format};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::properties::{FORMS, PIECES, config, encode, lines_of, write};
use crate::read;

const QUESTIONS: [&str; 2] = ["why <é>?", "why"];

/// A document whose listings have these numbers of lines.
struct Handout {
    bytes: Vec<u8>,
    format: Format,
    document: Document,
    listings: Vec<Range<usize>>,
    questions: Vec<String>,
}

impl Handout {
    fn new(bytes: impl AsRef<[u8]>, format: Format, lengths: &[usize]) -> Self {
        let ends = lengths.iter().scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end));
        let (document, questions) = (read(&bytes, format), QUESTIONS.map(String::from).into());
        Self { bytes: bytes.as_ref().into(), format, document, listings: ends.collect(), questions }
    }

    fn of_one_listing(bytes: impl AsRef<[u8]>, format: Format) -> Self {
        Self::new(&bytes, format, &[read(&bytes, format).as_written().lines.len()])
    }

    fn template(&self) -> Template<'_> {
        Template::new(&self.document, &self.bytes, &self.listings, &self.questions).unwrap()
    }

    fn shown(&self) -> Vec<String> {
        self.listings.iter().map(|lines| self.document.as_written().as_one_run(lines.clone())).collect()
    }

    fn save(&self, listings: &[impl ToString]) -> Result<Vec<u8>, String> {
        let listings = listings.iter().map(ToString::to_string).collect();
        self.template().save(&Edits { listings, answers: vec![String::new(); 2] })
    }

    fn open(&self, bytes: impl AsRef<[u8]>) -> Opened {
        self.template().open(bytes.as_ref()).unwrap()
    }

    fn tangled(&self, saved: &[u8]) -> String {
        read(saved, self.format).tangle().unwrap().text().to_owned()
    }
}

#[track_caller]
fn check_saved(format: Format, document: &str, typed: &str, expected: &str) {
    let saved = Handout::of_one_listing(document, format).save(&[typed]).unwrap();
    assert_eq!(String::from_utf8(saved).unwrap(), expected);
}

/// Each change removes some lines at a place, and puts others there.
type Change = (Index, usize, Vec<String>);

fn changes(lines: impl Strategy<Value = Vec<String>>) -> impl Strategy<Value = Vec<Change>> {
    let added = (lines, 0..6_usize).prop_map(|(lines, most)| lines.into_iter().take(most).collect());
    prop::collection::vec((any::<Index>(), 0..4_usize, added), 0..4)
}

fn changed(code: &str, changes: &[Change]) -> String {
    let mut lines: Vec<String> = code.split('\n').map(String::from).collect();
    for (place, removed, added) in changes {
        let start = place.index(lines.len() + 1);
        lines.splice(start..lines.len().min(start + removed), added.clone());
    }
    lines.join("\n")
}

/// What the code of an editor tangles to, without its empty lines, which may stand for the gap between two runs.
fn meaning(document: &Document) -> Vec<Vec<String>> {
    let roots = [document.tangle(), document.tangle_chunk("a"), document.tangle_chunk("b")];
    let lines = |code: &str| code.lines().filter(|line| !line.is_empty()).map(String::from).collect();
    roots.iter().map(|code| lines(code.as_ref().map_or("", |code| code.text()))).collect()
}

/// Listings of several runs, and those that tools write.
const SAMPLES: &[(Format, &str)] = &[
    (Format::Markdown, "```\n%+ <<a>>=\n%+ x\n\n%+ <<a>>\n%+\n\n%+ <<b>>=\n%+ y\n```\n"),
    (Format::Markdown, "%+ f(<<a>>);\n\n%+ <<a>>=\n%+ x\n\n<!-- kept -->\n\n%+ <<b>>=\n%+ y\n\n%+ z"),
    (Format::Markdown, "> %+ x\n>\n> %+ y\n\n<!-- kept -->\n\n%+ z"),
    (Format::Markdown, "<code>%+ x</code>\n<code>%+ y</code>\n"),
    (Format::Markdown, "<pre><code>%+ x\n%+ y</code></pre>\n\nThe \"end\"."),
    (Format::Html, "<p>%+ <<a>>=</p>\n<p>%+ x</p>\n<p></p>\n<p>%+ <<a>></p><p>The \"end\".</p>"),
    (Format::Html, "<p><tt>%+ <<a>>=<br>%+ x</tt></p><p><tt>%+ y<br>\n%+ z</tt></p>"),
    (Format::Html, "<p>%+ x<p>%+ y<p>The \"end\"."),
    (Format::Html, "<pre>%+ x</pre>\n<!-- kept -->\n<pre>%+ y</pre><p>The \"end\".</p>"),
    (Format::Html, "<textarea>\n%+ x\n%+ y\n</textarea>"),
    (Format::Html, include_str!("saved/chromium.html")),
    (Format::Html, include_str!("saved/google-docs.html")),
    (Format::Html, include_str!("saved/libreoffice.html")),
    (Format::Html, include_str!("saved/pygments.html")),
    (Format::Html, include_str!("saved/textedit.html")),
    (Format::Html, include_str!("saved/vs-code.html")),
];
const CHUNKED_LINES: &[&str] = &[
    "",
    "x",
    "  y",
    "<<a>>=",
    "<<b>>=",
    "<<*>>=",
    "f(<<a>>);",
    "<<a>>",
    "\"open",
    "\"a  <b>\"",
    "%\" to the end",
    "é < ♛",
];

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn any_edit_comes_back(
        given in [lines_of(PIECES, ""), lines_of(PIECES, "")],
        changes in [changes(lines_of(PIECES, "")), changes(lines_of(PIECES, ""))],
        form in select([&FORMS[..2], &FORMS[3..]].concat()),
        line_end in select(&["\n", "\r\n", "\r"]),
        encoding in select(&["UTF-8", "UTF-8 with a BOM", "UTF-16LE", "UTF-16BE"]),
    ) {
        let format = form.0;
        let given = &given[..if format == Format::Source { 1 } else { 2 }];
        let prose = format!("{line_end}{line_end}<h2>Then é</h2>{line_end}{line_end}");
        let parts: Vec<String> = given.iter().map(|lines| write(lines, form, line_end).0).collect();
        let lengths: Vec<usize> = given.iter().map(Vec::len).collect();
        let handout = Handout::new(encode(&parts.join(&prose), encoding), format, &lengths);
        let typed: Vec<String> = handout.shown().iter().zip(&changes).map(|(code, it)| changed(code, it)).collect();

        let saved = handout.save(&typed).unwrap();
        prop_assert_eq!(handout.tangled(&saved), typed.join("\n") + "\n");
        let opened = handout.open(&saved);
        prop_assert_eq!(&opened.edits.listings, &typed);
        prop_assert!(opened.is_whole);

        // With only the first listing edited, all from the prose on is as it was.
        let (mut one_edited, text) = (handout.shown(), handout.document.text());
        one_edited[0].clone_from(&typed[0]);
        let saved = handout.save(&one_edited).unwrap();
        let without_bom = |text: &str| encode(text, encoding).split_off(encode("", encoding).len());
        prop_assert!(saved.ends_with(&without_bom(&text[parts[0].len()..])));
        let first_mark = handout.document.as_written().lines[0].place.clone().unwrap_or_default().start;
        prop_assert!(saved.starts_with(&encode(&text[..first_mark], encoding)));
    }

    #[test]
    fn runs_and_chunks_tangle_as_they_were_typed(
        (format, document) in select(SAMPLES),
        changes in changes(prop::collection::vec(select(CHUNKED_LINES).prop_map(String::from), 5)),
    ) {
        let handout = Handout::of_one_listing(document, format);
        let typed = changed(&handout.shown()[0], &changes);
        let saved = read(handout.save(&[&typed]).unwrap(), format);
        let marked: String = typed.split('\n').map(|line| format!("%+ {line}\n")).collect();
        prop_assert_eq!(meaning(&saved), meaning(&read(marked, Format::Text)), "{}", saved.text());
        prop_assert_eq!(saved.text().contains("<!-- kept -->"), document.contains("<!-- kept -->"));
    }

    #[test]
    fn any_answer_comes_back_and_is_no_code(
        answers in [lines_of(PIECES, ""), lines_of(&["%", "+", "\u{2060}", "Answer: why", "### ", "</body>"], "")],
        form in select(FORMS),
        line_end in select(&["\n", "\r\n", "\r"]),
    ) {
        let handout = Handout::of_one_listing(write(&["x".into()], form, line_end).0, form.0);
        let answers = answers.map(|lines| lines.join("\n").trim_start_matches('\n').trim_end().to_owned());
        let edits = Edits { listings: vec!["y".into()], answers: answers.into() };
        let saved = handout.template().save(&edits).unwrap();
        let is_code = |line: &&str| !line.is_empty() && !line.starts_with("%%");
        prop_assert_eq!(handout.tangled(&saved).lines().filter(is_code).collect::<String>(), "y");
        prop_assert_eq!(handout.open(&saved).edits, edits);
    }

    #[test]
    fn a_signpost_is_neither_code_nor_prose_of_the_reader(
        page in lines_of(PIECES, ""),
        form in select(FORMS),
        line_end in select(&["\n", "\r\n", "\r"]),
    ) {
        let handout = Handout::of_one_listing(write(&["x".into()], form, line_end).0, form.0);
        let saved = handout.save(&["y"]).unwrap();
        let posted = handout.template().with_signpost(&saved, &page.join("\n")).unwrap();
        let (plain, opened) = (handout.open(&saved), handout.open(&posted));
        prop_assert_eq!((opened.edits, opened.is_whole), (plain.edits, true));
        prop_assert_eq!(handout.template().with_signpost(&handout.bytes, "a.html"), None);
    }
}

#[test]
fn a_signpost_stands_where_a_reader_starts() {
    for (format, head, rest) in [
        (Format::Html, "<!DOCTYPE html><head><title>T</title></head>\n<BODY id=a>\n", "<pre>%+ y</pre>"),
        (Format::Html, "<!doctype html>", "<pre>%+ y</pre>"),
        (Format::Markdown, "---\ntitle: T\n---\n", "# T\n\n%+ y\n"),
        (Format::Source, "", "y\n"),
    ] {
        let handout = Handout::of_one_listing(head.to_owned() + &rest.replace('y', "x"), format);
        let posted = handout.template().with_signpost(&handout.save(&["y"]).unwrap(), "a.html").unwrap();
        let posted = String::from_utf8(posted).unwrap();
        let signpost = posted.strip_prefix(head).and_then(|it| it.strip_suffix(rest)).unwrap();
        assert!(signpost.contains("go back to the page a.html, press Open"), "{signpost}");
    }
}

#[test]
fn a_new_line_is_written_as_its_neighbours_are() {
    use Format::*;
    let typed = "a\n  b < c\n";
    check_saved(Markdown, "> 1. %+ a\r\n", typed, "> 1. %+ a\r\n>    %+   b < c\r\n>    %+\r\n");
    check_saved(
        Html,
        "<pre><code>%+ a</code></pre>",
        typed,
        "<pre><code>%+ a\n%+   b &lt; c\n%+</code></pre>",
    );
    check_saved(Html, "<p>%+ a</p>", typed, "<p>%+ a<br>\n%+ &nbsp;&nbsp;b &lt; c<br>\n%+</p>");
    check_saved(
        Html,
        "<p><tt>%+ a</tt></p>\n<p><tt>%+ z</tt></p>",
        "a\nb\nz",
        "<p><tt>%+ a</tt></p>\n<p><tt>%+ b</tt></p>\n<p><tt>%+ z</tt></p>",
    );
    check_saved(Html, "<xmp>\n%+ a\n</xmp>", "a < b", "<xmp>\n%+ a < b\n</xmp>");
}

#[test]
fn a_line_that_was_not_changed_keeps_its_spelling() {
    let document = "<pre>\n%+ a < <b>b</b>\n%+ <i>c</i>\n\n%+ &#100;\n</pre>";
    check_saved(Format::Html, document, "a < b\n<\n\nd", &document.replace("<i>c</i>", "&lt;"));
    check_saved(Format::Html, document, "a < b\nd", "<pre>\n%+ a < <b>b</b>\n%+ &#100;\n</pre>");
}

#[test]
fn the_row_between_two_runs_is_no_line_of_a_chunk_that_is_named_within_a_line() {
    let handout = Handout::of_one_listing("%+ <<a>>=\n%+ x\n\n%+ f(<<a>>);\n", Format::Text);
    let as_run = |listing: &str| handout.tangled(format!("%+ {}", listing.replace('\n', "\n%+ ")).as_bytes());
    // Browsers keep a reader's edits under this text, so it must not change.
    assert_eq!(handout.shown(), ["<<a>>=\nx\n\n<<*>>=\nf(<<a>>);"]);
    for (typed, code) in [
        ("<<a>>=\nx\n\n<<*>>=\nf(<<a>>);", "f(x);\n"),
        ("<<a>>=\ny\n\n<<*>>=\nf(<<a>>);", "f(y);\n"),
        ("<<a>>=\nx\n\n\n<<*>>=\nf(<<a>>);", "f(x\n);\n"),
        ("<<a>>=\n\ny\n<<*>>=\nf(<<a>>);", "f(\n  y);\n"),
    ] {
        assert_eq!([as_run(typed), handout.tangled(&handout.save(&[typed]).unwrap())], [code; 2], "{typed}");
    }
}

#[test]
fn an_old_encoding_is_kept_while_it_can_be() {
    let save = |bytes: &[u8], format, typed| Handout::of_one_listing(bytes, format).save(&[typed]).unwrap();
    assert_eq!(save(b"Caf\xe9\n%+ a\n\x80", Format::Markdown, "é"), b"Caf\xe9\n%+ \xe9\n\x80");
    assert_eq!(save(b"Caf\xe9\n%+ a\n", Format::Markdown, "♛"), "\u{feff}Café\n%+ ♛\n".as_bytes());
    assert_eq!(save(b"\xe9<pre>%+ a</pre>", Format::Html, "♛"), b"\xe9<pre>%+ &#9819;</pre>");
    let japanese =
        |code: &[u8]| [b"<meta charset=shift_jis>\n\n\x82\xa0\n\n%+ ", code, b"\n\n\x82\xa2"].concat();
    assert_eq!(save(&japanese(b"a"), Format::Markdown, "あ"), japanese(b"\x82\xa0"));

    let word = Handout::of_one_listing(include_bytes!("saved/word.html"), Format::Html);
    let typed = format!("first\n{}\n  \"é  <last>\"", word.shown()[0]);
    assert_eq!(word.open(word.save(&[&typed]).unwrap()).edits.listings, [typed]);
}

#[test]
fn a_line_that_the_document_cannot_hold_is_named() {
    let error =
        Handout::of_one_listing("<xmp>\n%+ a\n</xmp>", Format::Html).save(&["b\n</xmp> c"]).unwrap_err();
    assert!(error.contains("\"</xmp> c\""), "{error}");
    assert!(Handout::of_one_listing("%+ a", Format::Text).save(&["\0"]).unwrap_err().contains("zero byte"));
}

#[test]
fn a_file_that_was_changed_by_hand_gives_all_its_code() {
    let document = "# One\n\n%+ a\n\nThe second part.\n\n%+ b\n\nThe third part.\n\n%+ c\n\nThe end.\n";
    let handout = Handout::new(document, Format::Markdown, &[1, 1, 1]);
    let opened = handout.open(document.replace("%+ a", "%+ a\n\nMine.\n\n%+ x").replace("second", "2nd"));
    assert_eq!(opened.edits.listings, ["a\n\nx", "b", "c"]);
    assert!(opened.is_alike && !opened.is_whole);
    assert_eq!(handout.open(document.replace("The second part.\n\n%+ b", "")).edits.listings, ["a", "", "c"]);
    assert!(handout.open(encode(&document.replace('\n', "\r\n"), "UTF-16LE")).is_whole);

    let appended = "a\n\n%% Answer: why\n\n%%   So.\nb";
    assert_eq!(Handout::of_one_listing("a", Format::Source).open(appended).edits.listings, [appended]);

    assert!(!handout.open("# Other\n\n%+ a\n").is_alike);
    assert_eq!(handout.template().open(b"# One").err().unwrap(), "there is no code in this file");
}

#[test]
fn the_line_before_an_answer_is_kept_unless_it_is_empty() {
    let handout = Handout::of_one_listing("x\n", Format::Source);
    for gap in ["", "\n"] {
        let edits = handout.open(format!("one\ntwo\n{gap}%% Answer: why\n\n%%   because\n")).edits;
        assert_eq!((&*edits.listings[0], &*edits.answers[1]), ("one\ntwo", "because"));
    }
}
