//! A book shows an exercise's handout, and none of its secrets. Each secret here has the word `zebra`.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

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
    let book = scratch.path("_book");
    let files = files_under(&book).into_iter().filter(|(_, text)| text.contains("zebra"));
    files.map(|(path, _)| path.strip_prefix(&book).unwrap().to_string_lossy().replace('\\', "/")).collect()
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The course, with a chapter that links to a file.
fn linking(name: &str, content: impl AsRef<[u8]>) -> Scratch {
    let scratch = course();
    scratch.write(&format!("course/{name}"), content).write("course/a.md", format!("[a]({name})"));
    scratch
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
fn show_solution_folds_it_in_until_it_is_taken_back() {
    let scratch = course();
    scratch.write("course/task/exercise.toml", format!("show_solution = true\n{MANIFEST}"));
    scratch.builds();
    let folded = texts(&scratch.page("_book/task/task.html"), "details.solution:not([open]) > :not(summary)");
    assert_eq!(folded[0], "The zebra is the trick.");
    assert!(folded[1].contains("Integer.\nDefine twice(?n) = zebra * n; zebra = 2.\nExecute"), "{folded:?}");
    assert_eq!(texts(&scratch.page("_book/task/task.html"), "main")[0].matches("zebra").count(), 3);
    // A page that can run its program holds the code once more.
    let in_all = if cfg!(feature = "wasm") { 5 } else { 3 };
    assert_eq!(scratch.read("_book/task/task.html").matches("zebra").count(), in_all);
    // So does the script from which `user.ast` imports it.
    let script = cfg!(feature = "wasm").then_some("playground/imports/1.js");
    assert_eq!(leaks(&scratch), Vec::from_iter(script.into_iter().chain(["print.html", "task/task.html"])));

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

#[test]
fn a_near_mark_fails_the_build_wherever_it_is() {
    let master = MASTER.replace("SOLUTION", "ANSWER");
    let said = ["on line 3", "`<!-- BEGIN ANSWER -->`", "`<!-- BEGIN SOLUTION -->`"];
    course().write("course/task/task.ast.md", &master).refuses(&said);
    course().write("course/loose.md", &master).refuses(&said);
    course()
        .write("course/task/help.ast", "%% solution start\nLet one = 1.")
        .refuses(&["on line 1", "`%% solution start`"]);
    let refusal = course()
        .write("course/task/task.ast.md", &master)
        .write("course/task/answer.svg", "2")
        .run(&["assign", "course/task", "--out", "out"])
        .refused();
    assert!(refusal.contains("task.ast.md:3: `<!-- BEGIN ANSWER -->`"), "{refusal}");
}

#[test]
fn a_secret_is_known_under_any_name_and_in_any_zip() {
    let made_by = |command| course().run(&[command, "course/task/task.ast.md"]).succeeded().into_bytes();
    let package = zip(&[("run_autograder", b""), ("exercise/exercise.toml", MANIFEST.as_bytes())]);
    for (content, reason) in [
        (package, "exercise.toml: it lists an exercise's hidden tests"),
        (MANIFEST.into(), "hidden tests"),
        (zip(&[("week/task.ast.md", MASTER.as_bytes())]), "a master document"),
        (zip(&[("marks/gradebook.csv", b"")]), "students' marks"),
        (b"PK\x03\x04 cut short".into(), "cannot be checked"),
        (made_by("weave"), "made from a master"),
        (made_by("tangle"), "tangled from a master"),
    ] {
        for name in ["_files/notes.txt", "_files/notes.html", "_files/notes.png"] {
            linking(name, &content).refuses(&[reason]);
        }
        linking("all.zip", zip(&[("inner", &content)])).refuses(&["holds inner", reason]);
    }
}

#[test]
fn a_page_woven_from_a_master_is_private_unless_the_solution_is_shown() {
    let scratch = course();
    let weave = ["weave", "course/task/task.ast.md", "--static", "-o", "course/page.html"];
    // Only the region of prose is left, of which a page keeps no mark.
    scratch.write(
        "course/task/task.ast.md",
        MASTER.replace("%+ %% BEGIN", "%+ %%").replace("%+ %% END SOLUTION", "%+").replace(" SOLUTION:", ""),
    );
    assert!(scratch.run(&weave).ended(0).1.contains("the page shows the solution"));
    scratch.refuses(&["page.html", "made from a master"]);

    scratch.write("course/task/task.ast.md", MASTER);
    scratch.write("course/task/exercise.toml", format!("show_solution = true\n{MANIFEST}"));
    assert_eq!(scratch.run(&weave).ended(0).1, "");
    scratch.builds();
}

#[test]
fn a_zip_of_a_handout_or_of_a_shown_solution_is_published() {
    let public = MANIFEST.replace("hidden = true\n", "");
    let shown = format!("show_solution = true\n{public}");
    for (manifest, document) in [(&public, "%+ %% YOUR CODE HERE"), (&shown, MASTER)] {
        let members = [("t/exercise.toml", manifest.as_bytes()), ("t/task.ast.md", document.as_bytes())];
        let scratch = linking("task.zip", zip(&members));
        if document == MASTER {
            scratch.refuses(&["holds t/task.ast.md", "the solution of"]);
            scratch.write("course/task/exercise.toml", format!("show_solution = true\n{MANIFEST}"));
        }
        scratch.builds();
    }
}

#[test]
fn an_unpacked_package_and_a_folder_of_marks_stay_out() {
    linking("package/exercise/exercise.toml", MANIFEST)
        .write("course/package/exercise/task.ast.md", "# T")
        .refuses(&["belongs to an exercise"]);
    linking("marks/work/ada.txt", "").write("course/marks/gradebook.csv", "").refuses(&["a folder of marks"]);
    linking("gradebook.csv", "").refuses(&["a folder of marks"]);
    course().write("course/gradebook.csv", "").builds();
}

#[test]
fn an_include_brings_in_no_solution_and_no_hidden_test() {
    let scratch = course();
    scratch.write(
        "course/a.md",
        "%+ Let a = 1.\n\n~~~ignore\n{{#include task/task.ast.md}}\n{{#include task/task.ast.md:3:12}}\n~~~",
    );
    scratch.builds();
    assert_eq!(scratch.read("_book/a.html").matches("YOUR CODE HERE").count(), 2);
    assert_eq!(leaks(&scratch), [""; 0]);
    for file in ["answer.svg", "exercise.toml", "notes.md", "submissions/a.ast"] {
        scratch.write("course/a.md", format!("%+ Let a = 1.\n\n{{{{#include task/{file}}}}}"));
        scratch.refuses(&["cannot include this", "belongs to an exercise"]);
        scratch.run(&["book", "build", "course", "--allow-broken-links"]).ended(0);
        assert_eq!(leaks(&scratch), [""; 0]);
        assert!(!scratch.run(&["weave", "course/a.md"]).ended(0).0.contains("zebra"));
    }
}

#[test]
fn a_solution_in_a_hidden_element_is_not_published() {
    let chapter =
        "<div hidden>\n\n```\n%+ %% BEGIN SOLUTION\n%+ Let zebra = 1.\n%+ %% END SOLUTION\n```\n\n</div>";
    Scratch::with(&[("course/a.md", chapter)]).refuses(&["on line 4 it has a solution region"]);
}

const LONG_OUTPUT: &str = "first 1 2 3 4 5\nsecond 6 7 8 9 10\n";

#[test]
fn a_line_that_is_most_of_a_hidden_output_is_refused() {
    let line = "zebra -> debra -> derra -> terra";
    let scratch = course();
    scratch.write("course/task/answer.svg", format!("A ladder:\n{line}\nDone.\n"));
    scratch.write("course/a.md", format!("# A\n\nTake {line} as an example.")).refuses(&["hidden test"]);
}

#[test]
fn a_copy_of_a_hidden_test_is_refused_unless_it_is_short_or_public() {
    let showing = |output: &str, chapter: &str| {
        let scratch = linking("copy.txt", output.replace('\n', "\r\n"));
        scratch.write("course/task/answer.svg", output).write("course/b.md", chapter);
        scratch
    };
    showing("6\n", "The answer is 6.").builds();
    showing("14782\n", "").refuses(&["copy.txt", "the output of the hidden test \"zebra\""]);
    let scratch = showing(LONG_OUTPUT, "> first 1 2 3 4 5 second\n6 7 8 9 10");
    scratch.write("course/copy.txt", "").refuses(&["b.md", "hidden test"]);
    scratch.write("course/b.md", "{{#include copy.txt}}").write("course/copy.txt", LONG_OUTPUT);
    scratch.write("course/a.md", "").refuses(&["cannot include this", "hidden test"]);
    let public = "[[test]]\nname = 'same'\npoints = 1\nexpected_file = 'answer.svg'";
    scratch.write("course/task/exercise.toml", format!("{MANIFEST}{public}"));
    scratch.run(&["book", "build", "course"]).succeeded();
}

#[test]
fn a_solution_is_known_without_its_delimiters_and_by_an_exercise_that_is_no_chapter() {
    let scratch = course();
    scratch.write("course/SUMMARY.md", "- [A](a.html)");
    scratch.write("course/a.html", "<pre><b>Define</b> twice(?n) =\n  zebra * n;&nbsp;zebra = 2.</pre>");
    scratch.refuses(&["a.html", "the solution of \"T\""]);
    scratch.write("course/task/exercise.toml", format!("show_solution = true\n{MANIFEST}")).builds();
}

#[test]
fn only_a_book_with_exercises_refuses_an_archive_that_it_cannot_open() {
    for archive in [&b"\x1f\x8b\x08\0"[..], b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07\0"] {
        linking("data.bin", archive).refuses(&["an archive that cannot be checked"]);
        linking("data.zip", zip(&[("inner", archive)])).refuses(&["an archive that cannot be checked"]);
        Scratch::with(&[("course/a.md", "[a](data.tgz)")]).write("course/data.tgz", archive).builds();
    }
}

#[test]
fn students_work_and_a_second_handout_are_no_chapters() {
    let scratch = course();
    scratch.builds();
    let handout = scratch.read("_book/files/task/task.ast.md");
    let work = handout.replace("%% YOUR CODE HERE: Define twice.", "Define twice(?n) = n + n. %% zebra");
    let names = ["in/ada/task.ast.md", "in/bo_101_900_task.ast.md", "in/Cy_5_assignsubmission_file/essay.md"];
    scratch.write(&format!("course/{}", names[0]), &work).write(&format!("course/{}", names[1]), &work);
    scratch.write(&format!("course/{}", names[2]), "# zebra");
    scratch.write("course/in/di.ast.md", &work).write("course/in/ed.md", "# My own words: zebra");
    scratch.write("course/release/task.ast.md", &work);
    scratch.write("course/release/exercise.toml", format!("generated_for = 'students'\n{MANIFEST}"));
    let said = scratch.run(&["book", "build", "course"]).succeeded().replace('\\', "/");
    let (left_out, _) = said.split_once("There is no SUMMARY.md").unwrap();
    assert!(names.iter().chain(&["release"]).all(|name| left_out.contains(name)), "{said}");
    assert_eq!(leaks(&scratch), [""; 0]);

    scratch.write("course/all.zip", zip(&[("ada/task.ast.md", work.as_bytes())]));
    for name in names.into_iter().chain(["all.zip"]) {
        scratch.write("course/a.md", format!("[work]({name})")).refuses(&["student's work"]);
    }
}

#[test]
fn a_folder_of_marks_stays_out_whatever_is_taken_from_it() {
    let scratch = course();
    scratch.write("course/task/answer.svg", "2").write("ada.ast", "Execute Write[\"zebra\"]. %Execute");
    scratch.run(&["grade", "course/task", "ada.ast", "--out", "course/marks"]).succeeded();
    std::fs::remove_file(scratch.path("course/marks/gradebook.csv")).unwrap();
    std::fs::remove_dir_all(scratch.path("course/marks/record")).unwrap();
    scratch.builds();
    assert_eq!(leaks(&scratch), [""; 0]);
    scratch.write("course/a.md", "[a](marks/code/ada.txt)").refuses(&["a folder of marks"]);
    for name in ["feedback/ada.txt", "adjustments.csv"] {
        linking("copy.txt", scratch.read(&format!("course/marks/{name}"))).refuses(&["students' marks"]);
    }
}

#[test]
fn a_game_may_have_a_secret() {
    Scratch::with(&[("course/a.md", "%+ %% SECRET\n%+ Let code = [1, 2].\n%+ %% ANSWER\n")]).builds();
}

#[test]
fn a_handout_is_the_chapter_of_a_master_that_is_kept_out_of_sight() {
    let scratch = course();
    scratch
        .write("course/task/answer.svg", "2\n")
        .run(&["assign", "course/task", "--out", "course/week"])
        .succeeded();
    std::fs::rename(scratch.path("course/task"), scratch.path("course/_task")).unwrap();
    scratch.write("course/user.ast", "Let one = 1.").run(&["book", "build", "course"]).succeeded();
    assert!(scratch.read("_book/week/handout/task.html").contains("YOUR CODE HERE"));
}

#[test]
fn a_shown_solution_is_folded_in_with_its_chunks() {
    let scratch = course();
    let define = "%+ Define twice(?n) = zebra * n; zebra = 2.\n";
    let master = MASTER.replace(define, "%+ <<answer>>\n") + &format!("\n```\n%+ <<answer>>=\n{define}```\n");
    scratch.write("course/task/task.ast.md", master).builds();
    assert_eq!(leaks(&scratch), [""; 0]);
    scratch.write("course/task/exercise.toml", format!("show_solution = true\n{MANIFEST}")).builds();
    assert!(texts(&scratch.page("_book/task/task.html"), "details.solution")[1].contains("zebra * n"));
}
