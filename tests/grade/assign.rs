//! The handout, and the Gradescope package.

use crate::support::{
    MANIFEST, MASTER, Ran, Scratch, assert_holds, assert_keeps_secrets, example, program, tree,
};

fn assign(scratch: &Scratch, exercise: &str) -> Ran {
    scratch.run(&["assign", exercise, "--out", "release"])
}

#[test]
fn the_committed_handout_is_current() {
    let scratch = Scratch::new();
    assign(&scratch, &example("nqueens")).succeeded();
    assert!(
        tree(&scratch.path("release/handout")) == tree(example("nqueens/handout").as_ref()),
        "run `cargo run -- assign examples/nqueens --out FOLDER`, and copy the handout from there"
    );
}

#[test]
fn a_student_can_work_from_the_handout_alone() {
    let scratch = Scratch::new();
    assign(&scratch, "ex").succeeded();
    for (_, text) in tree(&scratch.path("release/handout")) {
        assert_keeps_secrets(&text);
    }
    std::fs::remove_dir_all(scratch.path("ex")).unwrap();
    let grade = || scratch.run_in("release/handout", &["grade", ".", "double.ast"]).succeeded();
    assert_holds(&grade(), "Score: 0 / 3 on the public tests");
    scratch.edit("release/handout/double.ast", "%% YOUR CODE HERE", "Define twice(?n) = 2 * n.");
    assert_holds(&grade(), "Score: 3 / 3 on the public tests");
}

#[test]
fn given_files_and_starters_reach_the_handout() {
    let scratch = Scratch::new();
    assign(&scratch, &example("change")).succeeded();
    assert_holds(
        &scratch.read("release/handout/change.ast.md"),
        "Replace the empty string.\n%+   \"\"\n%+ %Define",
    );
    assert_holds(
        &scratch.run_in("release/handout", &["grade", ".", "."]).succeeded(),
        "Score: 0 / 7 on the public",
    );
}

#[test]
fn nothing_is_written_for_an_exercise_that_does_not_work() {
    for (master, message) in [
        (program("2 * n"), "the handout earns full marks"),
        (MASTER.replace("secret + secret", "secret"), "the solution does not pass the test \"twice\""),
        (MASTER.replace("secret + secret", "typo"), "the solution does not compile"),
        (MASTER.replace("Expect twice: Integer -> Integer.", ""), "the handout does not compile"),
        (MASTER.replace("END SOLUTION", "END SOLUTON"), "ex/double.ast:2: this BEGIN SOLUTION has no END"),
    ] {
        let scratch = Scratch::new();
        assert_holds(&assign(scratch.write("ex/double.ast", master), "ex").refused(), message);
        assert!(!scratch.path("release").exists());
    }
}

#[test]
fn a_release_is_replaced_only_by_its_own_exercise_and_only_if_unedited() {
    let scratch = Scratch::new();
    assign(&scratch, "ex").succeeded();
    assign(scratch.edit("ex/exercise.toml", "Doubling", "Twice"), "ex").succeeded();
    let before = tree(&scratch.path("release"));
    scratch.write("next/double.ast", MASTER).write("next/exercise.toml", MANIFEST);
    assert_holds(&assign(&scratch, "next").refused(), "release/handout/exercise.toml was made from ex");
    std::fs::rename(scratch.path("ex"), scratch.path("moved")).unwrap();
    assert_holds(&assign(&scratch, "next").refused(), "a folder of its own");
    assert_eq!(tree(&scratch.path("release")), before);

    std::fs::rename(scratch.path("moved/double.ast"), scratch.path("moved/twice.ast")).unwrap();
    assign(scratch.edit("moved/exercise.toml", "double.ast", "twice.ast"), "moved").succeeded();
    assert!(!scratch.path("release/handout/double.ast").exists());
    scratch.edit("release/handout/twice.ast", "YOUR CODE HERE", "Mine");
    assert_holds(&assign(&scratch, "moved").refused(), "twice.ast has been edited");
}

#[test]
fn the_package_is_never_among_what_students_get() {
    let scratch = Scratch::new();
    for package in ["release/p.zip", "ex/../Release/handout/p.zip"] {
        let said = scratch.run(&["assign", "ex", "--out", "release", "--gradescope", package]).refused();
        assert_holds(&said, "a file outside that folder");
    }
    assert_holds(
        &assign(scratch.write("release/gradescope.zip", "old"), "ex").refused(),
        "delete it or move it",
    );
    assert_eq!(tree(&scratch.path("release")).len(), 1);
}

#[test]
fn a_test_that_lacks_an_import_is_told_of_its_setup() {
    let scratch = Scratch::new();
    scratch.write("ex/double.ast", format!("Import \"collect/listfun\".\n{MASTER}"));
    scratch.edit("ex/exercise.toml", "== 8\"", "== sum [4, 4]\"");
    assert_holds(&assign(&scratch, "ex").refused(), "`Import \"collect/listfun\".` in the test's `setup`");
    scratch.edit("ex/exercise.toml", "format = 1", "format = 1\nsetup = 'Import \"collect/listfun\".'");
    assign(&scratch, "ex").succeeded();
}

#[test]
fn the_handout_never_replaces_the_master() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("release")).unwrap();
    std::fs::rename(scratch.path("ex"), scratch.path("release/handout")).unwrap();
    assert_holds(&assign(&scratch, "release/handout").refused(), "would overwrite");
    assert_eq!(scratch.read("release/handout/double.ast"), MASTER);
}

#[test]
fn a_binary_for_another_system_is_refused() {
    let ran = Scratch::new().write("a.exe", "MZ").run(&[
        "assign",
        "ex",
        "--gradescope",
        "package.zip",
        "--grader-binary",
        "a.exe",
    ]);
    assert_holds(&ran.refused(), "a.exe is not a program for x86-64 Linux");
}

/// The package holds a program for this one system, so only there can it be run.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn the_gradescope_package_runs_as_gradescope_runs_it() {
    use std::fs;
    use std::process::Command;

    use serde_json::{Value, json};

    let scratch = Scratch::new();
    scratch
        .run(&[
            "assign",
            "ex",
            "--gradescope",
            "package.zip",
            "--grader-binary",
            env!("CARGO_BIN_EXE_astarte"),
        ])
        .succeeded();
    let package = fs::File::open(scratch.path("package.zip")).unwrap();
    zip::ZipArchive::new(package).unwrap().extract(scratch.path("autograder/source")).unwrap();
    assert!(!scratch.read("autograder/source/exercise/double.ast").contains("secret"));
    fs::remove_dir_all(scratch.path("ex")).unwrap();

    // Through a shell, since a file just written by a process with other threads may be too busy to start.
    let shell = |command: &str| {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", command])
            .current_dir(scratch.path("autograder"))
            .env_clear()
            .env("PATH", "/usr/bin:/bin");
        shell.output().unwrap().status.code()
    };
    let results = || serde_json::from_str::<Value>(&scratch.read("autograder/results/results.json")).unwrap();
    assert_eq!(shell("sh source/setup.sh && cp source/run_autograder ."), Some(0));

    scratch.write("autograder/submission/mine.ast", program("If n < 9 then 2 * n else error $n %If"));
    assert_eq!(shell("./run_autograder"), Some(0));
    assert_keeps_secrets(&results().to_string());
    assert_eq!((&results()["score"], &results()["output_format"]), (&json!(3.0), &json!("text")));
    let test = |number, name, score, max_score, status, output, visibility| {
        json!({ "number": number, "name": name, "score": score, "max_score": max_score, "status": status,
                "output": output, "visibility": visibility })
    };
    let expected = json!([
        test("1", "twice", 1.0, 1.0, "passed", "passed", "visible"),
        test("2", "small", 2.0, 2.0, "passed", "passed", "visible"),
        test("3", "Hidden test", 0.0, 4.0, "failed", "", "after_published"),
    ]);
    assert_eq!(results()["tests"], expected);

    fs::remove_file(scratch.path("autograder/submission/mine.ast")).unwrap();
    assert_eq!(shell("./run_autograder"), Some(0));
    assert_eq!(results()["score"], 0.0);
    assert_holds(results()["output"].as_str().unwrap(), "Expected double.ast, and found no files.");

    fs::remove_file(scratch.path("autograder/source/astarte")).unwrap();
    assert_ne!(shell("./run_autograder"), Some(0));
    assert_eq!(results().get("score"), None);
    assert_holds(results()["output"].as_str().unwrap(), "This is not a mark");
}

#[test]
fn hidden_tests_that_would_all_be_waived_get_a_warning() {
    let scratch = Scratch::new();
    let said = || scratch.run(&["assign", "ex", "--out", "release"]).ended(0).1;
    assert!(!said().contains("waived"));
    scratch.edit(
        "ex/exercise.toml",
        "input = \"7391\"\nexpected = \"14782\"",
        "expression = \"twice 9 == 18\"",
    );
    assert_holds(&said(), "Hide a test of output too");
}

/// Each lists slow and wrong answers with their scores, so `assign` shows that its limits tell them apart.
#[test]
fn the_exercises_on_searching_ask_for_a_good_search() {
    for name in
        ["river", "timetable", "crew", "common", "magic"].into_iter().take(crate::sample::size(8) as usize)
    {
        let (_, said) = assign(&Scratch::new(), &example(name)).ended(0);
        // The river has a question in prose too, which only a person can mark.
        let most = if name == "river" { 12 } else { 10 };
        assert_holds(&said, &format!("The solution earns 10 / {most}"));
        assert_holds(&said, "and the handout 0.");
        assert_holds(&said, "The listed marks hold");
        assert!(!said.contains("warning"), "{said}");
    }
}
