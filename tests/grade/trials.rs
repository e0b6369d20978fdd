//! How `assign` tests the tests, and what it will not write.

use crate::support::{Scratch, assert_holds, example};

/// What `assign` says of the small exercise.
fn said(scratch: &Scratch) -> String {
    let ran = scratch.run(&["assign", "ex", "--out", "release"]);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    ran.stderr
}

#[test]
fn our_exercises_draw_no_warning_and_their_known_answers_hold() {
    let scratch = Scratch::new();
    scratch.run(&["new", "week1", "--exercise"]).succeeded();
    scratch.run(&["new", "week2", "--exercise", "--html"]).succeeded();
    for exercise in [&example("nqueens"), &example("change"), "week1", "week2"] {
        let said = scratch.run(&["assign", exercise, "--out", &format!("for-{}", exercise.len())]).stderr;
        assert_holds(&said, "The listed marks hold");
        assert!(!said.contains("warning: a") && !said.contains("warning: the handout"), "{said}");
    }
}

#[test]
fn a_stub_that_earns_points_is_warned_of() {
    let scratch = Scratch::in_format_2();
    assert!(!said(&scratch).contains("stub"));
    scratch.edit("ex/exercise.toml", "twice 4 == 8", "twice 0 == 0");
    assert_holds(&said(&scratch), "warning: a stub in which `twice` gives 0 earns 1 of 7, by \"twice\"");
}

#[test]
fn a_waiver_that_a_failing_stub_earns_is_warned_of() {
    let master = "Package p\nExpect Find: Integer -> ().\n%% BEGIN SOLUTION\nDefine Find ?n. = {n > 0} %Define\n\
                  %% END SOLUTION\nExecute Try Find 0. else Writeln[\"no\"]. %Try %Execute\n%Package";
    let tests = "[[test]]\nname = 'part'\npoints = 9\nexpression = '[: Find 1. :] == [()]'\n\
                 [[test]]\nname = 'none'\npoints = 1\nhidden = true\nexpected = 'no'";
    let manifest = format!("format = 1\ntitle = 'T'\ndocument = 'p.ast'\n{tests}");
    let said = said(&Scratch::with(&[("ex/p.ast", master), ("ex/exercise.toml", &manifest)]));
    assert_holds(&said, "a stub in which `Find` fails earns 10 of 10");
}

#[test]
fn a_known_answer_must_get_its_marks() {
    let scratch = Scratch::in_format_2();
    let answer = "[[answer]]\nname = 'six'\nscore = 2\nfile = 'six.ast'\n[[test]]";
    scratch.edit("ex/exercise.toml", "[[test]]", answer).write("ex/six.ast", crate::support::program("6"));
    assert_holds(&said(&scratch), "The listed marks hold for 1 known answer.");
    assert!(!scratch.read("release/handout/exercise.toml").contains("six"));
    let refusal =
        |old, new| scratch.edit("ex/exercise.toml", old, new).run(&["assign", "ex", "--out", "r"]).refused();
    assert_holds(&refusal("score = 2", "score = 0"), "the answer \"six\" must earn 0, and earns 2");
    assert_holds(&refusal("score = 0", "score = 0\nreplace = [['7', '8']]"), "six.ast does not hold \"7\"");
}

#[test]
fn regenerating_writes_nothing_outside_the_exercise() {
    let scratch = Scratch::new();
    scratch.write("notes.txt", "mine").edit(
        "ex/exercise.toml",
        "expected = \"6\"",
        "expected_file = '../notes.txt'",
    );
    assert_holds(&scratch.run(&["assign", "ex", "--regenerate"]).refused(), "only the exercise's folder");
    assert_eq!(scratch.read("notes.txt"), "mine");
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn limits_that_gradescope_cannot_meet_are_warned_of() {
    let scratch = Scratch::in_format_2();
    let limits = "limits = { memory_mib = 400, steps = 5_000_000_000, seconds = 300 }\n[[test]]";
    scratch.edit("ex/exercise.toml", "[[test]]", limits);
    scratch.write("header", b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0\x3e\0");
    let said =
        scratch.run(&["assign", "ex", "--gradescope", "p.zip", "--grader-binary", "header"]).ended(0).1;
    assert_holds(&said, "for 13 minutes on Gradescope");
    assert_holds(&said, "Gradescope gives an autograder 768");
}

#[test]
fn a_near_mark_in_a_given_file_stops_the_handout_and_not_the_grading() {
    let scratch = Scratch::new();
    scratch.edit("ex/exercise.toml", "[[test]]", "given = ['two.ast']\n[[test]]");
    scratch.write("ex/two.ast", "Let two = 2.\n%% SOLUTION BEGIN\n");
    assert_holds(
        &scratch.run(&["assign", "ex", "--out", "release"]).refused(),
        "on line 2, `%% SOLUTION BEGIN`",
    );
    assert_eq!(scratch.grade_program(&crate::support::program("2 * n"))["score"], 7.0);
}
