//! Any bytes as a book's files. It is refused with a reason, or it has a page for each chapter and no solution.
#![no_main]

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path};

use astarte::publishing::book::contents::Contents;
use astarte::publishing::book::shelf::Shelf;
use astarte::publishing::book::{Options, chapters, render};
use astarte::publishing::weave::Report;
use astarte::publishing::weave::playground::Route;
use astarte_fuzz::{parts, scratch_file};

/// The input has a part for each. An empty part is a file that is not there.
const FILES: [&str; 5] = ["SUMMARY.md", "book.toml", "one.md", "part/two.html", "part/three.txt"];

const SECRET: &str = "Zq7Xw3";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let master = format!("%+ %% BEGIN SOLUTION\n%+ %% {SECRET}\n%+ %% END SOLUTION\n");
    let folder = scratch_file("course/book/master.txt", master.as_bytes()).with_file_name("");
    for (name, content) in FILES.into_iter().zip(parts::<{ FILES.len() }>(bytes)) {
        let path = scratch_file(&format!("course/book/{name}"), content);
        if content.is_empty() {
            fs::remove_file(path).unwrap();
        }
    }

    let (shelf, mut report) = (Shelf::new(Some(&folder), false), Report::default());
    let contents = match Contents::read(&shelf) {
        Ok(contents) => contents,
        Err(why) => return assert!(why.contains("course"), "no file is named in {why:?}"),
    };
    let options = Options { route: Some(Route::Server), allows_broken_links: true, has_reference: false };
    let woven = chapters::weave(&shelf, &contents, options, &mut report);
    report.render();
    if report.has_errors() {
        return;
    }
    assert_eq!(woven.pages.len(), contents.chapters.len());

    let mut taken = HashSet::new();
    for name in contents.chapters.iter().map(|chapter| &chapter.page).chain(woven.files.keys()) {
        assert!(Path::new(name).components().all(|part| matches!(part, Component::Normal(_))), "{name:?}");
        assert!(taken.insert(name.to_lowercase()), "{name:?} is written twice");
    }
    let tells = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(SECRET);
    let pages = woven.pages.iter().map(|page| page.html.0.as_bytes());
    assert!(tells(bytes) || !pages.chain(woven.files.values().map(Vec::as_slice)).any(tells));

    // mdBook takes ten times as long as the rest.
    if bytes.len().is_multiple_of(16) {
        let site = render::render(&contents, woven).unwrap();
        assert!(contents.chapters.iter().all(|chapter| site.contains_key(&chapter.page)));
        assert!(site.contains_key("index.html"));
    }
});
