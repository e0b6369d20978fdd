//! A book that was written for mdBook.

use crate::support::{Scratch, attributes, texts};

const CODE: &str = "one\r\n// ANCHOR: all\r\ntwo\r\n// ANCHOR: inner\r\nthree\r\n// ANCHOR_END: inner\r\n// ANCHOR_END: all\r\nfour\r\n";

/// What the build prints, and its warnings.
#[track_caller]
fn build(scratch: &Scratch, more: &[&str]) -> (String, String) {
    scratch.run(&[&["book", "build"], more].concat()).ended(0)
}

#[test]
fn book_toml_gives_the_title_the_language_and_the_sources() {
    let scratch = Scratch::with(&[
        (
            "course/book.toml",
            "[book]\ntitle = 'Trees & <b>'\nlanguage = 'de'\nsrc = 'text'\n[output.html]\nfold.enable = true",
        ),
        ("course/text/SUMMARY.md", "# Contents\n\n- [A](a.md)"),
        ("course/text/a.md", "# A"),
    ]);
    for folder in ["course", "course/text"] {
        build(&scratch, &[folder]);
        assert_eq!(texts(&scratch.page("_book/a.html"), "title"), ["A - Trees & <b>"]);
        assert_eq!(attributes(&scratch.page("_book/a.html"), "html", "lang"), ["de"]);
    }
    scratch.write("course/book.toml", "[book]\ntitle = 1");
    scratch.refuses(&["book.toml", "line 2"]);
}

#[test]
fn an_include_takes_a_file_a_range_or_an_anchor() {
    let parts = [":1", ":7:", "::1", ":3:4", ":all", ":inner"];
    let fences = String::from_iter(
        parts.map(|part| format!("```\n{{{{#include ../listings/code.txt{part}}}}}\n```\n")),
    );
    let scratch = Scratch::with(&[
        ("course/src/SUMMARY.md", "- [A](a.md)"),
        (
            "course/src/a.md",
            &format!("{fences}\n{{{{ #include parts/b.md }}}}\n\n\\{{{{#include x}}}} `{{{{#include y}}}}`"),
        ),
        ("course/src/parts/b.md", "*Outer* {{#include c.txt}}"),
        ("course/src/parts/c.txt", "inner\n"),
        ("course/listings/code.txt", CODE),
    ]);
    assert!(!build(&scratch, &["course"]).0.contains("b.md"));
    let page = scratch.page("_book/a.html");
    assert_eq!(
        texts(&page, "main pre"),
        [
            "one\n",
            "// ANCHOR_END: all\nfour\n",
            "one\n",
            "two\n// ANCHOR: inner\n",
            "two\nthree\n",
            "three\n"
        ]
    );
    assert_eq!(texts(&page, "main p"), ["Outer inner", "{{#include x}} {{#include y}}"]);
}

#[test]
fn a_bad_include_is_pointed_at() {
    let doubling = "{{#include big.txt}}".repeat(70);
    for (include, reason) in [
        ("{{#include gone.txt}}", "no such file"),
        ("{{#include a.md}}{{#include a.md}}", "limit of 10 deep"),
        ("{{#include ../private.txt}}", "outside the book's folder"),
        ("{{#include .env}}", "hidden name"),
        (&doubling, "limit of 64 MiB"),
    ] {
        let (chapter, big) = (format!("# A\n\n{include}"), "a".repeat(1 << 20));
        let scratch = Scratch::with(&[
            ("course/a.md", &chapter),
            ("course/big.txt", &big),
            ("course/.env", ""),
            ("private.txt", ""),
        ]);
        scratch.refuses(&["cannot include this", "a.md:3:1", reason]);
    }
    let scratch = Scratch::with(&[
        ("course/a.md", "{{#include ../b.txt:x}}\n{{#include ../b.txt}}"),
        ("b.txt", "%+ a"),
        (".git", ""),
    ]);
    let (_, warnings) = build(&scratch, &["course"]);
    assert!(warnings.contains("has no `ANCHOR: x`") && warnings.contains("do not run"), "{warnings}");
}

#[test]
fn a_link_may_name_a_page_that_the_book_writes() {
    let scratch = Scratch::with(&[
        (
            "course/a.md",
            "[1](two/index.html#two) [2](two/) [3](two/index.md) [4](print.html) [5](index.html)",
        ),
        ("course/two/README.md", "# Two\n\n[6](../a.html)"),
    ]);
    scratch.builds();
    assert_eq!(
        attributes(&scratch.page("_book/a.html"), "main p a", "href"),
        ["two/index.html#two", "two/index.html", "two/index.html", "print.html", "a.html"]
    );
}

#[test]
fn a_link_that_leaves_the_book_is_a_warning_and_a_flag_makes_any_other_one() {
    let scratch = Scratch::with(&[("course/a.md", "[1](../std/) [2](../private.txt)"), ("private.txt", "")]);
    assert_eq!(build(&scratch, &["course"]).1.matches("warning: this link leaves the book").count(), 2);
    assert_eq!(attributes(&scratch.page("_book/a.html"), "main p a", "href"), ["../std/", "../private.txt"]);
    assert!(!scratch.path("_book/files").exists());

    scratch.write("course/a.md", "[1](gone.md) [2](#nowhere)");
    scratch.refuses(&["--allow-broken-links"]);
    let (_, warnings) = build(&scratch, &["course", "--allow-broken-links"]);
    assert_eq!(warnings.matches("warning: this link is broken").count(), 2);
}

#[test]
fn a_summary_may_escape_a_path_and_is_told_what_it_leaves_out() {
    let scratch = Scratch::with(&[
        (
            "course/SUMMARY.md",
            "# Summary\n\n# Part\n\nSee [the site](https://example.org).\n\n- [A](a%20b.md)\n- [B](caf%C3%A9.md)\n- [C](<c d.md>) (see [this](a.md#x))",
        ),
        ("course/a b.md", ""),
        ("course/café.md", ""),
        ("course/c d.md", ""),
        ("course/old/draft.md", ""),
    ]);
    let listed = build(&scratch, &["course"]).0.replace('\\', "/");
    assert!(
        listed.starts_with("SUMMARY.md leaves out these documents:\n  course/old/draft.md\nWrote"),
        "{listed}"
    );
    for (line, cause) in [
        ("- [A](a b.md)", "write `a%20b.md`"),
        ("[A](a b.md)", "write `a%20b.md`"),
        ("- [A](café.md#top)", "cannot have the anchor `#top`"),
    ] {
        scratch.write("course/SUMMARY.md", format!("# Summary\n\n{line}"));
        scratch.refuses(&["SUMMARY.md:3:", cause]);
    }
}
