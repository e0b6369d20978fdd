//! The product's own book. Building it runs its programs, and checks the outputs that it shows.

use std::fs;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TextMergeStream};

use crate::support::{Scratch, assert_links_hold, attributes, files_under, repository, texts};

#[test]
fn it_builds_without_a_warning_and_the_same_from_its_sources() {
    let scratch = Scratch::with(&[]);
    assert_eq!(scratch.run(&["book", "build"]).ended(0).1, "");
    assert_links_hold(&scratch.path("_book"));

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
