//! Which file is graded, and what a report points out for a look by hand.

use serde_json::Value;

use crate::support::{MASTER, Scratch, assert_holds, example, program, verdicts};
use crate::variants::page_with;

fn notes(row: &Value) -> String {
    row["notes"].as_array().unwrap().iter().map(|note| note.as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_finished_file_is_graded_whatever_its_name() {
    let scratch = Scratch::new();
    scratch.run(&["assign", "ex", "--out", "release"]).succeeded();
    for (unfinished, its_score) in [(scratch.read("release/handout/double.ast"), 0), (program("6"), 2)] {
        scratch.write("ada/double.ast", unfinished).write("ada/final version.ast", program("2 * n"));
        let row = &scratch.grade(&["ex", "ada"])[0];
        assert_eq!((row["file"].as_str().unwrap(), &row["score"]), ("ada/final version.ast", &7.0.into()));
        assert_holds(
            &notes(row),
            &format!("final version.ast was graded, and double.ast earns {its_score}."),
        );
    }
}

#[test]
fn an_ending_that_an_editor_added_changes_no_mark() {
    let scratch = Scratch::new();
    scratch.write("nqueens.ast.html.txt", page_with(&[])).write("double.ast.TXT", program("2 * n"));
    assert_eq!(scratch.grade(&[&example("nqueens"), "nqueens.ast.html.txt", "--public"])[0]["score"], 65.0);
    assert_eq!(scratch.grade(&["ex", "double.ast.TXT"])[0]["score"], 7.0);
}

#[test]
fn honest_work_gets_no_remark_and_changed_given_code_does() {
    let scratch = Scratch::new();
    let own = MASTER.replace("secret + secret", "2 * secret").replace("Execute Extract", "Execute  Extract");
    assert_eq!(notes(&scratch.grade_program(&own)), "");
    let row = scratch.grade_program(&own.replace("$(twice n)", "$(n + n)"));
    assert_holds(&notes(&row), "Given code is changed or gone: 1 line, starting with `Execute Extract");
}

#[test]
fn a_published_solution_and_a_forgotten_mark_are_pointed_out() {
    let scratch = Scratch::new();
    scratch.run(&["new", "nqueens", "--example"]).succeeded();
    assert!(!scratch.read("nqueens/exercise.toml").contains("show_solution"));
    let remarks = |edits| {
        notes(&scratch.write("a.ast.html", page_with(edits)).grade(&["nqueens", "a.ast.html", "--public"])[0])
    };
    assert_eq!(remarks(&[]), "It holds a published solution, word for word.");
    assert_eq!(
        remarks(&[("%+     Increment", "     Increment")]),
        "A `%+` mark seems to be forgotten on 1 line or more."
    );
}

#[test]
fn a_slow_answer_is_told_from_one_that_never_ends() {
    let scratch = Scratch::new();
    scratch.edit("ex/exercise.toml", "[[test]]", "limits.steps = 1000\n[[test]]");
    let slow = scratch.grade_program(&program("For ? from 1 _upto_ 3000 do Ignore n. %For 2 * n"));
    assert_eq!(verdicts(&slow), ["step_limit"; 3]);
    assert_holds(&notes(&slow), "It is right but slow");
    assert!(!notes(&scratch.grade_program(&program("twice n"))).contains("slow"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_abort_costs_only_its_own_test() {
    let scratch = Scratch::new();
    scratch.edit(
        "ex/exercise.toml",
        "[[test]]",
        "limits = { memory_mib = 20000, steps = 10_000_000_000 }\n[[test]]",
    );
    scratch.write("class/a.ast", program("If n == 3 then length(dup 500000000 0) else 2 * n %If"));
    scratch.write("class/b.ast", program("2 * n"));
    let mut command = std::process::Command::new("sh");
    command.args([
        "-c",
        "ulimit -v 3000000 && exec \"$0\" grade ex class --format json",
        env!("CARGO_BIN_EXE_astarte"),
    ]);
    let printed = command.current_dir(scratch.path("")).output().unwrap().stdout;
    let class = &serde_json::from_slice::<Value>(&printed).unwrap()["submissions"];
    assert_eq!(verdicts(&class[0]), ["passed", "not_graded", "passed"]);
    assert_eq!(class[1]["score"], 7.0);
}

#[test]
fn a_document_that_is_named_as_plain_source_is_told_so() {
    let row = Scratch::new().grade_program("# Doubling\n%+ Define twice(?n) = 2 * n.\n");
    assert_holds(&row["notes"].to_string(), "its name ends in `.ast`, so every line of it was read as code");
}
