//! Each example prints its `expected.txt` when it is given its `input.txt`, and its `Example`s hold.

use std::fs;
use std::path::Path;

use crate::scratch::{Scratch, repository};

/// Each example that is in Astarte and is no exercise, as `new --example` gives it, with its program.
fn examples() -> Vec<(Scratch, String, String)> {
    let folders = fs::read_dir(repository("examples")).unwrap().map(|entry| entry.unwrap().path());
    let found: Vec<_> = folders
        .filter(|folder| !folder.join("exercise.toml").exists())
        .filter_map(|folder| {
            let name = folder.file_name()?.to_str()?;
            let spellings = ["md", "html"].map(|ending| format!("{name}/{name}.ast.{ending}"));
            let program =
                spellings.into_iter().find(|it| Path::new(&repository("examples")).join(it).exists())?;
            let scratch = Scratch::with(&[]);
            scratch.run(&["new", name, "--example"]).succeeded();
            Some((scratch, name.to_owned(), program))
        })
        .collect();
    assert!(found.len() >= 6);
    found
}

#[test]
fn each_prints_what_is_expected() {
    for (scratch, name, program) in examples() {
        let input = fs::read(scratch.path(&format!("{name}/input.txt"))).unwrap_or_default();
        let expected = scratch.read(&format!("{name}/expected.txt"));
        assert_eq!(scratch.feed(&["run", &program], input).succeeded(), expected, "{program}");
    }
}

#[test]
fn each_has_examples_that_hold_and_no_warning() {
    for (scratch, _, program) in examples() {
        assert!(scratch.run(&["tangle", &program]).succeeded().contains("Example "), "{program}");
        scratch.run(&["test", &program]).succeeded();
        assert_eq!(scratch.run(&["check", &program]).ended(0).1, "");
    }
}

#[test]
fn a_copy_of_an_exercise_says_how_to_get_the_task_alone() {
    let said = |name| Scratch::with(&[]).run(&["new", name, "--example"]).ended(0).1;
    assert!(said("river").contains("`astarte assign river --out work`"));
    assert_eq!(said("jugs"), "Wrote the folder jugs.\n");
}

#[test]
fn a_copy_needs_a_known_name_and_replaces_nothing() {
    let scratch = Scratch::with(&[("jugs/mine.txt", "mine")]);
    assert!(scratch.run(&["new", "jugs", "--example"]).refused().contains("is there already"));
    assert!(scratch.run(&["new", "queens", "--example"]).refused().contains("nqueens, parser"));
    assert_eq!(fs::read_dir(scratch.path("jugs")).unwrap().count(), 1);
}
