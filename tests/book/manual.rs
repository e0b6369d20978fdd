//! The product's own book. Building it runs its programs, and checks the outputs that it shows.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use astarte_lang::{MemoryHost, Options, compile};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TextMergeStream};
use scraper::Html;

use crate::support::{Scratch, assert_links_hold, attributes, files_under, repository, texts};

#[test]
fn it_builds_without_a_warning_and_the_same_from_its_sources() {
    let scratch = Scratch::with(&[]);
    assert_eq!(scratch.run(&["book", "build"]).ended(0).1, "");
    assert_links_hold(&scratch.path("_book"));

    assert_exercises_use_only_what_is_taught(&scratch);

    let page = scratch.page("_book/tutorial/each.html");
    assert!(
        attributes(&page, ".name", "href").contains(&"../lang/library/standard.html#def-each".to_owned())
    );
    assert!(!texts(&scratch.page("_book/examples/nqueens/nqueens.html"), "#def-PlaceQueens").is_empty());
    assert!(scratch.read("_book/examples/change/change.html").contains("YOUR CODE HERE"));

    scratch.run(&["book", "build", &repository("book"), "--out", "from-disk"]).ended(0);
    let [embedded, from_disk] = ["_book", "from-disk"].map(|book| files_under(&scratch.path(book)));
    assert_eq!(embedded.len(), from_disk.len());
    // Only the ledger says where a book came from.
    for ((path, embedded), from_disk) in embedded.iter().zip(from_disk.values()) {
        assert!(embedded == from_disk || path.ends_with(".astarte-files"), "{}", path.display());
    }
}

/// Each reserved word and library name in an exercise's given code is in an earlier chapter, or in its own prose.
fn assert_exercises_use_only_what_is_taught(scratch: &Scratch) {
    let words = |page: &Html, selector| -> BTreeSet<String> {
        let code = texts(page, selector).join(" ");
        let words = code.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(String::from).collect()
    };
    let (mut taught, mut untaught, mut exercises) = (BTreeSet::new(), BTreeSet::new(), 0);
    for address in attributes(&scratch.page("_book/toc.html"), "a", "href") {
        let page = scratch.page(&format!("_book/{address}"));
        if texts(&page, ".comment").iter().any(|comment| comment.contains("YOUR CODE HERE")) {
            exercises += 1;
            let given = ":not(.solution) > .listing :is(.keyword, a[href*='lang/library'])";
            let unknown = &(&words(&page, given) - &taught) - &words(&page, "main :is(p, li, td) code");
            untaught.extend(unknown.into_iter().map(|word| format!("{address}: {word}")));
        } else {
            taught.extend(words(&page, "main code"));
        }
    }
    assert!(exercises >= 7 && untaught.is_empty(), "{untaught:#?}");
}

#[test]
fn every_example_on_the_sheet_of_syntax_compiles() {
    let sheet = fs::read_to_string(repository("book/src/reference/sheet.md")).unwrap().replace(r"\|", "|");
    let examples =
        Vec::from_iter(sheet.lines().filter_map(|row| row.split_once(" | `")?.1.split('`').next()));
    assert!(examples.len() > 25);
    for example in examples {
        let compiles = |(before, after): (&str, &str)| {
            let mut host = MemoryHost::default();
            host.add_file("a.ast", format!("Let n = 1; xs = [1]. Var b := 0.\n{before}{example}\n{after}"));
            compile(&mut host, "a.ast".as_ref(), &Options::default()).program.is_some()
        };
        // It is a declaration, or else a statement or an expression.
        assert!([("", ""), ("Define wrapper() = ", "%Define")].into_iter().any(compiles), "{example}");
    }
}

#[test]
fn every_page_and_example_is_a_chapter_and_every_sample_is_run() {
    let summary = fs::read_to_string(repository("book/src/SUMMARY.md")).unwrap();
    for (path, text) in files_under(Path::new(&repository("book/src"))) {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(name == "SUMMARY.md" || summary.contains(&format!("{name})")), "{name}");
        assert!(text.lines().all(|line| line != "```astarte"), "{name} has a sample that is not run");
    }
    for folder in ["examples", "lang/library"] {
        for entry in fs::read_dir(repository(folder)).unwrap() {
            let path = format!("{folder}/{}", entry.unwrap().file_name().display());
            assert!(summary.contains(&path), "{path}");
        }
    }
}

#[test]
fn every_document_that_it_quotes_works() {
    let mut count = 0;
    for text in files_under(Path::new(&repository("book/src"))).into_values() {
        for event in TextMergeStream::new(Parser::new(&text)).collect::<Vec<_>>().windows(2) {
            let [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tags))), Event::Text(quoted)] = event
            else {
                continue;
            };
            if tags.ends_with(",ignore") {
                let scratch = Scratch::with(&[("quoted.md", quoted)]);
                scratch.run(&[if quoted.contains("%+") { "run" } else { "weave" }, "quoted.md"]).ended(0);
                count += 1;
            }
        }
    }
    assert!(count >= 4);
}

#[test]
fn every_command_and_flag_is_in_the_reference() {
    let reference = fs::read_to_string(repository("book/src/reference/commands.md")).unwrap();
    let helps = Scratch::with(&[]).helps("astarte");
    for (command, help) in helps.iter().filter(|(_, help)| !help.contains("Commands:\n")) {
        let heading = format!("## `{command}`\n");
        let section = reference.split_once(&heading).unwrap_or_else(|| panic!("no {heading}")).1;
        let section = section.split("\n## ").next().unwrap();
        let declarations = help.lines().filter(|line| line.trim_start().starts_with('-'));
        for flag in
            declarations.filter_map(|line| line.split_whitespace().find(|word| word.starts_with("--")))
        {
            assert!(flag == "--help" || section.contains(flag), "{command} {flag}");
        }
    }
}
