//! A book shows an exercise's handout, and none of its secrets. Each secret here has the word `zebra`.

use crate::support::{Scratch, files_under, texts};

const MANIFEST: &str = "format = 1\ntitle = 'T'\ndocument = 'task.ast.md'\ngiven = ['help.ast']\n\
                        [[test]]\nname = 'zebra'\npoints = 1\nhidden = true\nexpected_file = 'answer.svg'\n";

const MASTER: &str = "# Task

<!-- BEGIN SOLUTION -->
The zebra is the trick.
<!-- END SOLUTION -->

```
%+ Import \"help\".
%+ Expect twice: Integer -> Integer.
%+ %% BEGIN SOLUTION: Define twice.
%+ Define twice(?n) = zebra * n; zebra = 2.
%+ %% END SOLUTION
%+ Execute Writeln[$(twice one)]. %Execute
```

```output
2
```
";

fn course() -> Scratch {
    Scratch::with(&[
        ("course/task/exercise.toml", MANIFEST),
        ("course/task/task.ast.md", MASTER),
        ("course/task/help.ast", "Let one = 1."),
        ("course/task/answer.svg", "zebra"),
        ("course/task/notes.md", "# zebra"),
        ("course/task/submissions/a.ast", "Let zebra = 1."),
        ("course/user.ast", "Import \"task/task\". Let four = twice 2."),
    ])
}

fn leaks(scratch: &Scratch) -> Vec<String> {
    let files = files_under(&scratch.path("_book")).into_iter();
    files.filter(|(_, text)| text.contains("zebra")).map(|(path, _)| path.display().to_string()).collect()
}

#[test]
fn an_exercise_is_its_handout() {
    let scratch = course();
    scratch.builds();
    assert_eq!(leaks(&scratch), [""; 0]);
    let page = scratch.page("_book/task/task.html");
    assert_eq!(texts(&page, ".comment"), ["%% YOUR CODE HERE: Define twice."]);
    assert_eq!(texts(&page, "a[download]"), ["task.ast.md", "help.ast"]);
    assert!(scratch.read("_book/files/task/task.ast.md").contains("%+ %% YOUR CODE HERE"));
}

#[test]
fn show_solution_shows_it_until_it_is_taken_back() {
    let scratch = course();
    scratch.write("course/task/exercise.toml", format!("show_solution = true\n{MANIFEST}"));
    scratch.builds();
    assert_eq!(texts(&scratch.page("_book/task/task.html"), "#def-zebra"), ["zebra"]);
    assert!(leaks(&scratch).iter().all(|path| !path.contains("answer") && !path.contains("notes")));

    scratch.write("course/task/exercise.toml", MANIFEST);
    scratch.builds();
    assert_eq!(leaks(&scratch), [""; 0]);
}

#[test]
fn no_link_or_summary_brings_a_secret_in() {
    for secret in ["exercise.toml", "answer.svg", "notes.md", "submissions/a.ast"] {
        for (file, text) in
            [("a.md", "[a](task/FILE)"), ("a.md", "![a](task/FILE)"), ("SUMMARY.md", "- [a](task/FILE)")]
        {
            let scratch = course();
            scratch.write(&format!("course/{file}"), text.replace("FILE", secret));
            scratch.refuses(&["belongs to an exercise"]);
        }
    }
}

#[test]
fn a_master_that_has_strayed_from_its_exercise_is_cut_too() {
    let scratch = Scratch::with(&[("course/copy.ast.md", MASTER), ("course/help.ast", "Let one = 1.")]);
    scratch.builds();
    assert_eq!(leaks(&scratch), [""; 0]);
}

#[test]
fn an_unclear_exercise_is_not_published() {
    let scratch = course();
    scratch.write("course/task/task.ast.md", MASTER.replace("%+ %% END SOLUTION\n", ""));
    scratch.refuses(&["no END SOLUTION"]);
    scratch.write("course/task/exercise.toml", format!("show_solutions = false\n{MANIFEST}"));
    scratch.refuses(&["exercise.toml", "show_solutions"]);
}
