//! What a killed write leaves behind.

use std::fs::File;

use crate::scratch::{Scratch, words};

const PROGRAM: &str = "# A chapter\n\n%+ Execute Write[]. %Execute\n";

#[test]
fn the_next_run_clears_drafts_even_if_it_changes_nothing() {
    for command in
        ["tangle course/p.ast.md -o out/p", "weave course/p.ast.md -o out/p", "book build course --out out"]
    {
        let scratch = Scratch::with(&[("course/p.ast.md", PROGRAM)]);
        for _ in 0..2 {
            scratch.write("out/.astarte-aB3dE9", "half");
            scratch.run(&words(command)).succeeded();
            assert!(!scratch.path("out/.astarte-aB3dE9").exists(), "{command}");
        }
    }
}

#[test]
fn a_book_is_cleared_where_only_the_killed_build_wrote() {
    let scratch = Scratch::with(&[
        ("course/p.ast.md", PROGRAM),
        ("_book/.astarte-book", "old/solution.html\n"),
        ("_book/old/.astarte-aB3dE9", "half"),
    ]);
    scratch.run(&words("book build course")).succeeded();
    assert!(!scratch.path("_book/old/.astarte-aB3dE9").exists());
}

#[test]
fn a_draft_that_is_being_written_stays_and_so_do_other_files() {
    let others =
        [".astarte-Live00", ".astarte-backup", ".astarte-book", ".astarte-aB3dE9.txt", ".astarte-Folder/x"];
    let scratch = Scratch::with(&others.map(|name| (name, "kept")));
    let live = File::open(scratch.path(others[0])).unwrap();
    live.lock().unwrap();
    scratch.write("p.ast.md", PROGRAM).run(&words("tangle p.ast.md -o p.ast")).succeeded();
    drop(live);
    assert_eq!(others.map(|name| scratch.read(name)), ["kept"; 5]);
}
