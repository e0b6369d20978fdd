//! What earns points, and what a submission cannot do.

use crate::support::{Scratch, assert_holds, assert_keeps_secrets, program, verdicts};

#[test]
fn each_way_of_ending_has_its_verdict_and_costs_only_its_own_test() {
    let scratch = Scratch::new();
    scratch.edit("ex/exercise.toml", "[[test]]", "limits = { memory_mib = 1, output_bytes = 100 }\n[[test]]");
    for (trouble, verdict) in [
        ("5", "wrong_answer"),
        ("<false>", "failure"),
        ("n _div_ 0", "fault"),
        ("twice n", "step_limit"),
        ("1 + twice n", "memory_limit"),
        ("While true do Write[\"x\"]. %While 6", "output_limit"),
    ] {
        let row = scratch.grade_program(&program(&format!("If n == 3 then {trouble} else 2 * n %If")));
        assert_eq!(verdicts(&row), ["passed", verdict, "passed"]);
        assert_eq!((row["score"].as_f64(), row["max_score"].as_f64()), (Some(5.0), Some(7.0)));
    }
}

#[test]
fn right_output_and_then_a_fault_is_no_pass() {
    let row = Scratch::new().grade_program(&(program("2 * n") + "Execute error \"late\" %Execute"));
    assert_eq!(verdicts(&row), ["passed", "fault", "fault"]);
}

#[test]
fn tests_of_parts_are_waived_only_when_every_output_is_right() {
    let scratch = Scratch::new();
    let row = scratch.grade_program(&program("2 * n").replace("twice", "double"));
    assert_eq!((verdicts(&row), row["score"].as_f64()), (vec!["waived", "passed", "passed"], Some(7.0)));
    let row = scratch.grade_program("Execute Writeln[\"6\"]. %Execute");
    assert_eq!(verdicts(&row), ["compile_error", "passed", "wrong_answer"]);
}

#[test]
fn the_programs_own_examples_earn_nothing() {
    let row = Scratch::new().grade_program(&(program("n") + "Example true."));
    assert_eq!(row["score"], 0.0);
}

#[test]
fn the_step_limit_follows_the_solution() {
    let scratch = Scratch::new();
    let counting = |rounds: u32| format!("For ? from 1 _upto_ {rounds} do Ignore n. %For ");
    scratch.write("ex/double.ast", program(&(counting(300_000) + "2 * n")));
    assert_eq!(scratch.grade_program(&program(&(counting(5_700_000) + "2 * n")))["score"], 7.0);
    assert_eq!(
        verdicts(&scratch.grade_program(&program(&(counting(6_300_000) + "2 * n")))),
        ["step_limit"; 3]
    );
}

#[test]
fn a_submission_imports_its_own_files_and_the_given_ones_only() {
    let scratch = Scratch::new();
    scratch.edit("ex/exercise.toml", "[[test]]", "given = [\"lib/two.ast\"]\n[[test]]");
    scratch.write("ex/lib/two.ast", "Define two = 2.");
    scratch.write(
        "class/a/double.ast",
        "Import \"lib/two\"; \"mine\".\n".to_owned() + &program("times(two, n)"),
    );
    scratch
        .write("class/a/mine.ast", "Define times(?a, ?b) = a * b.")
        .write("class/a/lib/two.ast", "Define two = 3.");
    let solution = scratch.path("ex/double.ast").display().to_string().replace('\\', "/");
    for (student, import) in [("b", "../a/double"), ("c", "../../ex/double"), ("d", &solution)] {
        scratch.write(
            &format!("class/{student}/double.ast"),
            format!("Import {import:?}.\n{}", program("2 * n")),
        );
    }
    let class = scratch.grade(&["ex", "class"]);
    assert_eq!(class[0]["score"], 7.0);
    for row in &class[1..] {
        assert_eq!(verdicts(row), ["passed", "compile_error", "compile_error"]);
        assert_holds(row["message"].as_str().unwrap(), "a program can import only the library");
    }
    let row = &scratch.edit("class/a/mine.ast", "a * b", "typo").grade(&["ex", "class/a"])[0];
    assert!(!row["message"].as_str().unwrap().contains("can import only"));
}

#[test]
fn the_limit_is_on_code_and_not_on_prose() {
    let scratch = Scratch::new();
    let marked: String = program("2 * n").lines().map(|line| format!("%+ {line}\n")).collect();
    scratch.write("wordy.txt", "Prose.\n".repeat(100_000) + "\n" + &marked);
    let doublings: String =
        (0..16).map(|n| format!("%+ <<{n}>>=\n%+ <<{0}>>\n%+ <<{0}>>\n\n", n + 1)).collect();
    scratch.write("huge.txt", format!("{marked}%+ <<0>>\n\n{doublings}%+ <<16>>=\n%+ Example true.\n"));
    let class = scratch.grade(&["ex", "wordy.txt", "huge.txt"]);
    assert_eq!(class[0]["score"], 7.0);
    assert_holds(class[1]["message"].as_str().unwrap(), "at most 512 KiB of code");
}

#[test]
fn a_hidden_test_cannot_be_drawn_out() {
    let scratch = Scratch::new();
    scratch.edit("ex/exercise.toml", "hidden = true", "hidden = true\nhint = \"Double it.\"");
    for body in ["n", "error $n", "While true do Write[$n]. %While n"] {
        scratch.write("work.ast", program(body));
        assert_keeps_secrets(&scratch.run(&["grade", "ex", "work.ast"]).succeeded());
        assert_keeps_secrets(
            &scratch.run(&["grade", "ex", "work.ast", "--format", "gradescope"]).succeeded(),
        );
        scratch.run(&["grade", "ex", "work.ast", "--out", "marks"]).succeeded();
        assert_keeps_secrets(&scratch.read("marks/feedback/work.txt"));
        assert_holds(&scratch.read("marks/summary.html"), "| 7391");
    }
}

#[test]
fn a_broken_checker_changes_no_mark() {
    let scratch = Scratch::new();
    scratch
        .edit("ex/exercise.toml", "[[test]]", "checker = \"why.ast\"\n[[test]]")
        .write("work.ast", program("n"));
    scratch.write("ex/why.ast", "Execute Writeln[$commandLine, readLine bxStdin]. %Execute");
    assert_holds(&scratch.run(&["grade", "ex", "work.ast"]).succeeded(), "[\"3\",\"6\"]3\n");

    let ran =
        scratch.write("ex/why.ast", "Execute error \"oops\" %Execute").run(&["grade", "ex", "work.ast"]);
    assert_holds(&ran.stderr, "the exercise's checker broke");
    let feedback = ran.succeeded();
    assert_holds(&feedback, "Score: 0 / 7");
    assert!(!feedback.contains("oops"));
}

#[test]
fn the_clock_gives_no_score_rather_than_a_zero() {
    let scratch = Scratch::new();
    scratch.edit(
        "ex/exercise.toml",
        "input = \"3\"",
        "input = \"3\"\nlimits = { steps = 1_000_000_000_000, seconds = 2 }",
    );
    scratch.write("work.ast", program("If n == 3 then twice n else 2 * n %If"));
    let ran = scratch.run(&["grade", "ex", "work.ast", "--format", "gradescope"]);
    assert_eq!(ran.status, 1);
    assert_holds(&ran.stderr, "small: The test was stopped by the clock after 2 s.");
    assert_holds(&ran.stdout, "This is not a mark");
    assert!(!ran.stdout.contains("score"));
}

#[test]
fn the_exit_status_ignores_marks_unless_asked() {
    let scratch = Scratch::new();
    scratch.write("wrong.ast", program("n")).write("right.ast", program("2 * n"));
    assert_eq!(scratch.run(&["grade", "ex", "wrong.ast"]).status, 0);
    assert_eq!(scratch.run(&["grade", "ex", "wrong.ast", "--require-full-marks"]).status, 1);
    assert_eq!(scratch.run(&["grade", "ex", "right.ast", "--require-full-marks"]).status, 0);
    assert_holds(&scratch.run(&["grade", "ex", "absent.ast"]).refused(), "cannot read absent.ast");
}
