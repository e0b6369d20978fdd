//! A folder of documents as a book.

use std::fs;

use crate::support::{Scratch, attributes, files_under, texts};

fn contents(scratch: &Scratch) -> Vec<String> {
    let entries = texts(&scratch.page("_book/toc.html"), ".chapter-link-wrapper");
    entries.iter().map(|entry| entry.trim().to_owned()).collect()
}

#[test]
fn a_bare_folder_is_ordered_by_name() {
    let scratch = Scratch::with(&[
        ("course/week10/only.ast", "Let x = 1."),
        ("course/week2/a.md", "# Sets & <i>maps</i>"),
        ("course/week2/b c#.html", "<title>Trees</title><p>Prose."),
        ("course/README.md", "# Welcome\n\n[On](week2/b%20c%23.html)"),
        ("course/print.md", "# Printing"),
        ("course/_draft.md", "# Draft"),
        ("course/empty/data.csv", "1,2"),
    ]);
    scratch.builds();
    assert_eq!(
        contents(&scratch),
        ["Welcome", "1. Printing", "2. week2", "2.1. Sets & maps", "2.2. Trees", "3. only"]
    );
    assert!(files_under(&scratch.path("_book")).keys().all(|path| !path.ends_with("data.csv")));
}

#[test]
fn a_summary_chooses_the_chapters() {
    let scratch = Scratch::with(&[
        (
            "course/src/SUMMARY.md",
            "# Search\n\n- [First](a/one.md)\n  - [Shared](../../lib/two.ast.md)\n- [Later]()\n",
        ),
        ("course/src/a/one.md", "# One\n\n%+ Import \"../../../lib/two\".\n%+ Let x = two.\n"),
        ("course/src/unlisted.md", "# Unlisted"),
        ("lib/two.ast.md", "# Two\n\n%+ Let two = 2.\n"),
    ]);
    scratch.builds();
    assert_eq!(contents(&scratch), ["1. First", "1.1. Shared", "2. Later"]);
    let page = scratch.page("_book/a/one.html");
    assert_eq!(texts(&page, "title"), ["First - Search"]);
    assert_eq!(attributes(&page, "[title='two: Integer']", "href"), ["../lib/two.html#def-two"]);
    assert!(scratch.read("_book/index.html").contains("url=a/one.html"));
}

#[test]
fn a_broken_link_fails_the_build() {
    for (link, reason) in [
        ("gone.md", "there is no"),
        ("b.md#nowhere", "no heading or id"),
        ("#nowhere", "no heading or id"),
        ("/b.md", "do not start with `/`"),
    ] {
        let text = format!("# A\n\n[fine](b.md#b) [link]({link})");
        let scratch = Scratch::with(&[("course/a.md", &text), ("course/b.md", "# B")]);
        scratch.refuses(&["this link is broken", "a.md:3:", reason]);
    }
    Scratch::with(&[("course/a.md", "![](../private.png)"), ("private.png", "")])
        .refuses(&["outside the book's folder"]);
}

#[test]
fn a_stale_output_fails_the_build() {
    let ending = "Execute Writeln[\"new\"]. %Execute\n```\n\n```output\nold\n```\n";
    for opening in ["```astarte,run\n", "```\n%+ "] {
        let scratch = Scratch::with(&[("course/a.md", &format!("{opening}{ending}"))]);
        scratch.refuses(&["is not what the program prints", "\"old\"", "\"new\""]);
        scratch.write("course/a.md", scratch.read("course/a.md").replace("old", "new"));
        scratch.builds();
    }
}

#[test]
fn a_bad_folder_is_told_what_is_wrong() {
    Scratch::with(&[]).refuses(&["cannot read course"]);
    Scratch::with(&[("course/data.csv", "")]).refuses(&["has no chapters"]);
    Scratch::with(&[("course/SUMMARY.md", "- [A](a.md)")]).refuses(&["SUMMARY.md", "no such file"]);
    Scratch::with(&[("course/SUMMARY.md", "- [A](a.md)\n- [B](./a.md)"), ("course/a.md", "")])
        .refuses(&["twice"]);
    Scratch::with(&[("course/SUMMARY.md", &"1. ".repeat(100_000))]).refuses(&["limit of 16"]);
    Scratch::with(&[("course/a.md", "%+ Let x = y.")]).refuses(&["a.md:1:12"]);
}

#[test]
fn a_page_keeps_its_figures_styles_and_not_its_type() {
    let style = ":root { --a: red; font: 9px x } @import 'x'; body { width: 5px } h2 { color: red; margin: 2rem } \
                 @media print { .note { color: var(--a) } }";
    let scratch = Scratch::with(&[("course/a.html", &format!("<style>{style}</style><h2>A</h2>"))]);
    scratch.builds();
    let css = texts(&scratch.page("_book/a.html"), "main style").concat();
    assert_eq!(
        css.split_whitespace().collect::<Vec<_>>().join(" "),
        "@scope (.chapter-0) to (.listing, .panel) { :scope { --a: red; } :scope { } \
         h2 { margin: calc(2 * 1.6rem); } @media print { .note { color: var(--a); } } }"
    );
}

#[test]
fn blank_lines_and_markdown_signs_in_code_survive() {
    let scratch = Scratch::with(&[("course/a.ast", "%% ?> *a* -- \"b\"\n\n\n    Let x = 2*2*1.\n")]);
    scratch.builds();
    assert_eq!(texts(&scratch.page("_book/a.html"), ".listing"), [scratch.read("course/a.ast")]);
}

#[test]
fn a_build_replaces_an_earlier_book_and_nothing_else() {
    let scratch = Scratch::with(&[("course/a.md", "# A"), ("course/b.md", "# B"), ("_book/CNAME", "mine")]);
    scratch.builds();
    fs::remove_file(scratch.path("course/b.md")).unwrap();
    scratch.builds();
    assert!(!scratch.path("_book/b.html").exists());
    assert_eq!(scratch.read("_book/CNAME"), "mine");

    scratch.write("course/c.html", "<p>Mine");
    let said = scratch.run(&["book", "build", "course", "--out", "course"]).refused();
    assert!(said.contains("would overwrite"), "{said}");
    assert_eq!(files_under(&scratch.path("course")).len(), 2);
}

#[test]
fn a_book_inside_its_own_folder_is_no_chapter() {
    let scratch = Scratch::with(&[("a.md", "# A")]);
    for _ in 0..2 {
        scratch.run(&["book", "build", ".", "--out", "public"]).ended(0);
    }
    assert_eq!(texts(&scratch.page("public/toc.html"), "a").len(), 1);
}

#[test]
fn with_no_summary_the_chapters_are_listed_and_marks_are_left_out() {
    let scratch = Scratch::with(&[
        ("course/one.md", "# One"),
        ("course/marks/gradebook.csv", ""),
        ("course/marks/summary.html", "<h1>Marks</h1>"),
    ]);
    let listed = scratch.run(&["book", "build", "course"]).succeeded();
    assert!(listed.contains("one.md\n") && !listed.contains("summary.html"), "{listed}");
    assert!(!scratch.path("_book/marks").exists());
}

#[test]
fn an_edited_page_and_another_book_are_not_replaced() {
    let scratch = Scratch::with(&[("course/a.md", "# A"), ("other/a.md", "# Other")]);
    scratch.builds();
    let said = scratch.run(&["book", "build", "other"]).refused();
    assert!(said.contains("_book/a.html was made from course"), "{said}");
    let said = scratch.write("_book/a.html", "Mine").run(&["book", "build", "course"]).refused();
    assert!(
        said.contains("_book/a.html has been edited") && scratch.read("_book/a.html") == "Mine",
        "{said}"
    );
}

#[test]
fn a_book_from_before_the_ledger_is_replaced() {
    let scratch = Scratch::with(&[
        ("course/a.md", "# A"),
        ("_book/.astarte-book", "a.html\r\nold/b.html\r\n../course/a.md\r\n"),
        ("_book/a.html", "old"),
        ("_book/old/b.html", "old"),
        ("_book/CNAME", "mine"),
    ]);
    scratch.builds();
    let exists = |name: &str| scratch.path(&format!("_book/{name}")).exists();
    assert_eq!([".astarte-book", "old", "CNAME", "../course/a.md"].map(exists), [false, false, true, true]);
}

#[test]
fn a_course_may_end_with_the_reference_and_none_of_our_exercises() {
    let chapter = "# Week 1\n\n[Forks](reference/language.html#each)\n\n    %+ Let a = each [1].\n";
    for summary in [None, Some(("course/SUMMARY.md", "- [One](a.md)"))] {
        let scratch = Scratch::with(&Vec::from_iter(summary.into_iter().chain([("course/a.md", chapter)])));
        let (printed, warnings) = scratch.run(&["book", "build", "course", "--reference"]).ended(0);
        assert!(warnings.is_empty() && !printed.contains("library"), "{printed}{warnings}");
        crate::support::assert_links_hold(&scratch.path("_book"));

        let pages = attributes(&scratch.page("_book/toc.html"), "a", "href");
        assert_eq!(pages[..3], ["a.html", "reference/sheet.html", "reference/language.html"]);
        assert!(pages[1..].iter().all(|page| page.starts_with("reference/")), "{pages:?}");
        let links = attributes(&scratch.page("_book/a.html"), "main a", "href");
        assert!(links.contains(&"reference/standard.html#def-each".to_owned()), "{links:?}");
        assert!(
            texts(&scratch.page("_book/reference/language.html"), "main a:not([href])")
                .contains(&"tutorial".into())
        );
        assert!(!scratch.read("_book/print.html").contains("YOUR CODE HERE"));
    }
}
