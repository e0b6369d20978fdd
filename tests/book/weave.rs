//! One document, one page.

use std::fs;

use proptest::prelude::*;
use scraper::Html;

use crate::support::{Scratch, assert_links_hold, attributes, repository, texts};

#[track_caller]
fn weave(name: &str, document: &str) -> Html {
    Html::parse_document(&Scratch::with(&[(name, document)]).run(&["weave", name]).ended(0).0)
}

#[track_caller]
fn refusal(name: &str, document: &str) -> String {
    let scratch = Scratch::with(&[(name, document)]);
    let (_, message) = scratch.run(&["weave", name, "-o", "page.html"]).ended(2);
    assert!(!scratch.path("page.html").exists());
    message
}

/// Blank lines are left out, since a listing has one between two runs of marked lines.
fn lines(code: &str) -> Vec<&str> {
    code.lines().filter(|line| !line.is_empty()).collect()
}

#[track_caller]
fn assert_shows_what_is_tangled(scratch: &Scratch, file: &str) {
    let page = Html::parse_document(&scratch.run(&["weave", file]).ended(0).0);
    let shown = texts(&page, ".listing[data-program='0']").concat();
    assert_eq!(lines(&shown), lines(&scratch.run(&["tangle", file]).ended(0).0), "{file}");
}

#[test]
fn an_alert_has_its_title() {
    let page = weave("a.md", "> [!WARNING]\n> Slow.\n\n> [!note]\n> %+ Let x = 1.");
    assert_eq!(texts(&page, ".alert-warning p"), ["Warning", "Slow."]);
    assert_eq!(texts(&page, ".alert-note > *"), ["Note", "Let x = 1.\n"]);
}

#[test]
fn a_chunk_within_a_line_links_to_its_code() {
    let page = weave("a.md", "%+ Let x = <<a>> + <<b>>.\n%+ <<a>>=\n%+ 1\n%+ <<b>>=\n%+ <<a>> * 2");
    assert_eq!(attributes(&page, ".listing a.chunk", "href"), ["#chunk-1", "#chunk-3", "#chunk-1"]);
    assert_eq!(attributes(&page, ".listing a.chunk-link", "href"), ["#chunk-0", "#chunk-4", "#chunk-0"]);
    assert_eq!(texts(&page, ".listing .literal"), ["1", "2"]);
}

#[test]
fn a_tag_with_too_many_attributes_is_refused() {
    let attributes = String::from_iter((0..100_000).map(|n| format!(" a{n}")));
    assert!(
        refusal("a.html", &format!("<p>%+ Let x = 1.</p><p{attributes}>"))
            .contains("limit of 1000 attributes")
    );
}

#[test]
fn prose_is_kept_and_marks_are_gone() {
    let page = weave(
        "a.md",
        "# Title\n\nSome *prose*.\n\n```\n%+ Let x = 2*2*1.\n```\n\nMore.\n%+ Let y = x.\nAfter.\n",
    );
    assert_eq!(texts(&page, "title"), ["Title"]);
    assert_eq!(texts(&page, "em"), ["prose"]);
    assert_eq!(texts(&page, "pre"), ["Let x = 2*2*1.\n", "Let y = x.\n"]);
    let body = texts(&page, "body").concat();
    assert_eq!(
        body.split_whitespace().take(13).collect::<Vec<_>>().join(" "),
        "Title Some prose. Let x = 2*2*1. More. Let y = x. After."
    );
}

#[test]
fn the_code_shown_is_the_code_tangled() {
    let scratch = Scratch::with(&[
        (
            "raw.html",
            "<pre>\n%+ Let a = 1; b = 2; c = 3; d = 4.\n%+ Let t = a<b and c>d.\n%+ Let <b>s</b> = \"<td>&amp;\".</pre>",
        ),
        (
            "wrapped.html",
            "<p>%+ Let x =\n 1.</p><p>%+ Let y&nbsp;= 2.<br>%+ Let z = 3.</p><!--\n%+ Let w = 4.\n-->",
        ),
        ("literal.html", "<xmp>\n%+ Let b = <:1:>.\n</xmp><textarea>note\n%+ Let c = 2.\n</textarea>"),
        ("lists.md", "- %+ Let x = 1.\n- prose\n\n> %+ Let y = 2.\n"),
        (
            "rule.md",
            "%+ Let x = 1.\n---\n\n[link]: target \"title\n%+ Let y = 2.\n\"\n\n```ignore\n%+ not code\n```\n",
        ),
        ("notes.txt", "Prose <b>\r\n\r\n%+ Let x = 1.\r\n"),
        ("plain.ast", "Let x = 1.\n\n%% <i>\nLet y = 2."),
    ]);
    for entry in fs::read_dir(scratch.path("")).unwrap() {
        assert_shows_what_is_tangled(&scratch, entry.unwrap().file_name().to_str().unwrap());
    }
    for example in ["nqueens/handout/nqueens.ast.html", "sudoku/sudoku.ast.html", "parser/parser.ast.md"] {
        assert_shows_what_is_tangled(&scratch, &repository(&format!("examples/{example}")));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_markup_loses_or_reorders_code(
        parts in prop::collection::vec(prop::sample::select(vec![
            "\n%+ %% code\n", "\n%+ %% code\n", "\n%+ %% code\n", "\n\n", "\n```\n", "prose", "<p>", "</p>", "<pre>", "</pre>",
            "<table>", "<tr><td>", "</table>", "<b>", "</b>", "<h1>", "<svg>", "<select>", "<a title='", "'>", "<br>",
            "\n- ", "\n> ", "`", "\u{fdd0}7\u{fdd1}", "<!--", "-->", "<li>", "<template>", "<button>",
        ]), 0..16),
        name in prop::sample::select(vec!["a.md", "a.html"]),
    ) {
        let numbered = parts.iter().enumerate().map(|(index, part)| part.replace("code", &index.to_string()));
        let scratch = Scratch::with(&[(name, &format!("<pre>\n%+ Let x = 1.\n</pre>\n\n{}", numbered.collect::<String>()))]);
        assert_shows_what_is_tangled(&scratch, name);
    }
}

#[test]
fn names_link_to_their_definitions_and_show_their_types() {
    let page = weave(
        "a.ast",
        "Define\n case f? [] = true\n case f?(?x::?) = x == 'a'\n%Define\nLet x = f? (tail \"ab\").",
    );
    assert_eq!(texts(&page, ".listing #def-f-q"), ["f?"]);
    assert_eq!(attributes(&page, ".listing [href='#def-f-q']", "title"), ["f?: String -> Boolean"; 2]);
    assert_eq!(attributes(&page, ".listing [href^='#at-']", "title"), ["x: Char"]);
    assert_eq!(attributes(&page, "#def-x", "title"), ["x: Boolean"]);
    assert_eq!(texts(&page, ".listing [href='#import-def-tail']"), ["tail"]);
    assert_eq!(texts(&page, ".index .entry"), ["f?", "x", "tail"]);
    assert_eq!(texts(&page, ".keyword"), ["Define", "case", "case", "%Define", "Let"]);
}

#[test]
fn code_stays_in_the_part_of_the_page_that_held_it() {
    let page =
        weave("a.html", "<details><pre id=hint>%+ Let x = 1.</pre></details>\n<pre>%+ Let y = 2.</pre>");
    assert_eq!(texts(&page, "details .listing"), ["Let x = 1.\n"]);
    assert_eq!(texts(&page, "body > .listing"), ["Let y = 2.\n"]);
    assert_eq!(texts(&page, "details #hint").len(), 1);

    let rows = "<tr><td>1<td>%+ Let x =<tr><td>2<td>%+ 1.";
    assert_eq!(texts(&weave("a.html", &format!("<table>{rows}</table>")), ".listing"), ["Let x =\n1.\n"]);
}

#[test]
fn a_long_description_is_whole_only_in_the_index() {
    let page = weave("a.ast", &format!("Expect x: Integer \"{}\". Let x = 1.", "é".repeat(1000)));
    assert_eq!(attributes(&page, "#def-x", "title"), [format!("x: Integer\n{}…", "é".repeat(200))]);
    assert_eq!(texts(&page, ".description"), ["é".repeat(1000)]);
}

#[test]
fn chunks_link_both_ways() {
    let page = weave(
        "a.md",
        "%+ Let x =\n%+   <<one>>\n%+ %Let\n\nA.\n\n%+ <<one>>=\n%+ 1\n\nB.\n\n%+ <<one>>=\n%+ + 1\n",
    );
    assert_eq!(attributes(&page, "#chunk-1", "href"), ["#chunk-3"]);
    assert_eq!(attributes(&page, "[aria-label='used here']", "href"), ["#chunk-1"; 2]);
    assert_eq!(attributes(&page, "[aria-label='next part']", "href"), ["#chunk-5"]);
    assert_eq!(attributes(&page, "[aria-label='earlier part']", "href"), ["#chunk-3"]);
    assert_eq!(texts(&page, ".index .chunk"), ["<<one>>"]);
}

#[test]
fn another_language_is_shown_as_it_is() {
    let page = weave("a.md", "%+ <<file: a.py>>=\n%+ if not x: print('<b>')\n");
    assert_eq!(texts(&page, ".listing"), ["<<file: a.py>>=\nif not x: print('<b>')\n"]);
    assert!(texts(&page, ".keyword, b").is_empty());
}

#[test]
fn markup_in_code_stays_text() {
    let code = "Expect s: String \"\\\"><script>a</script>\".\nLet s = \"</code></pre><script>b</script>\".";
    let page = weave("a.ast", code);
    assert_eq!(texts(&page, ".listing"), [format!("{code}\n")]);
    let own = if cfg!(feature = "wasm") { 3 } else { 1 };
    assert_eq!(texts(&page, "script").len(), own, "only the weaver's own");
}

#[test]
fn a_page_holds_its_pictures_and_styles() {
    let scratch = Scratch::with(&[
        (
            "in/a.html",
            "<link rel=stylesheet href='css/a.css'><img src='my%20dot.svg'><pre>%+ Let x = 1.</pre>",
        ),
        ("in/css/a.css", "p { background: url(../my%20dot.svg) } /* </style> */"),
        ("in/my dot.svg", "<svg/>"),
    ]);
    scratch.run(&["weave", "in/a.html", "-o", "out/a.html"]).ended(0);
    let (page, dot) = (scratch.page("out/a.html"), "data:image/svg+xml;base64,PHN2Zy8+");
    assert_eq!(attributes(&page, "img", "src"), [dot]);
    assert_eq!(
        texts(&page, "style")[0].trim(),
        format!("p {{ background: url(\"{dot}\") }} /* <\\/style> */")
    );
}

#[test]
fn every_link_of_a_woven_example_leads_somewhere() {
    let scratch = Scratch::with(&[]);
    for name in ["jugs/jugs.ast.md", "sudoku/sudoku.ast.html"] {
        scratch
            .run(&["weave", &repository(&format!("examples/{name}")), "-o", &format!("{name}.html")])
            .ended(0);
    }
    assert_links_hold(&scratch.path(""));
}

#[test]
fn mistakes_are_named_and_nothing_is_written() {
    assert!(refusal("a.md", "Prose.\n\n%+ Let x = y.\n").contains("a.md:3:12"));
    assert!(refusal("a.md", "Only prose.").contains("there is no code"));
    assert!(refusal("a.md", "```astarte,run\nExample 1 == 2.\n```\n").contains("does not get to its end"));
    assert!(refusal("a.md", "```astarte,fails\nExample 1 == 1.\n```\n").contains("but it runs"));
}

#[test]
fn a_part_that_cannot_go_in_gets_a_warning() {
    let warnings = |prose: &str| {
        let scratch =
            Scratch::with(&[("a.md", &format!("{prose}\n\n%+ Let x = 1.")), ("private.txt", "zebra")]);
        let (page, warnings) = scratch.run(&["weave", "a.md", "--static"]).ended(0);
        assert!(!page.contains("base64"));
        warnings
    };
    assert!(warnings("A dot.png: ![](dot.png)").contains("a.md:1:16"));
    assert!(warnings("![](private.txt)").contains("only pictures"));
    assert!(warnings("<link rel=stylesheet href=private.txt>").contains("must end in `.css`"));
    assert!(warnings("![](https://pictures.example/a.png)").contains("needs a network"));
    assert!(warnings(&"![](gone.png)".repeat(60)).ends_with("(10 more not shown)\n"));
}

#[test]
fn a_source_is_never_overwritten() {
    let scratch = Scratch::with(&[("a.html", "<pre>%+ Import \"b\".</pre>"), ("b.ast", "Let x = 1.")]);
    for source in ["a.html", "b.ast"] {
        let before = scratch.read(source);
        assert!(scratch.run(&["weave", "a.html", "-o", source]).ended(2).1.contains("overwrite"));
        assert_eq!(scratch.read(source), before);
    }
}

#[test]
fn nesting_has_a_limit() {
    let page = weave("a.html", &format!("{}deep<br>%+ Let x = 1.", "<div class=level>".repeat(500)));
    assert_eq!(texts(&page, ".level").len(), 500);
    assert!(refusal("a.html", &"<div>".repeat(200_000)).contains("limit of 512"));
    assert!(refusal("a.md", &">".repeat(200_000)).contains("limit of 512"));
}

#[test]
fn samples_are_run_and_fragments_are_not() {
    let page = weave(
        "a.md",
        "```astarte\nLet x = ...\n```\n\n```astarte,run\nExecute Extract [$(?n)] from bxStdin. Writeln[\"<b>\", $n]. %Execute\n```\n\n\
         ```input\n7\n```\n\n```astarte fails\nExecute Writeln[\"a\"]. {false} %Execute\n```\n",
    );
    assert_eq!(texts(&page, ".listing").len(), 3);
    assert_eq!(texts(&page, ".panel.output"), ["<b>7", "a"]);
    assert!(texts(&page, ".panel.errors")[0].contains("\nline 1: "));
}
