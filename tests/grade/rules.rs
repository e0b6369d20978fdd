//! The rules of marking.

use serde_json::Value;

use crate::support::{MASTER, Scratch, assert_holds, example, program, verdicts};
use crate::variants::{RIGHT, RUNAWAY, WRONG, page_with};

/// An exercise of one test, worth one point, with these keys.
fn with_test(exercise_keys: &str, test_keys: &str, master: &str) -> Scratch {
    let manifest = format!(
        "format = 2\ntitle = 'T'\ndocument = 'double.ast'\n{exercise_keys}\n[[test]]\nname = 't'\npoints = 1\n{test_keys}"
    );
    Scratch::with(&[("ex/exercise.toml", &manifest), ("ex/double.ast", master)])
}

fn explanation(row: &Value, test: usize) -> &str {
    row["tests"][test]["explanation"].as_str().unwrap()
}

#[test]
fn an_exercise_of_format_1_is_graded() {
    let scratch = Scratch::new();
    scratch.run(&["new", "nqueens", "--example"]).succeeded();
    scratch.write("nqueens/exercise.toml", include_str!("nqueens-format-1.toml"));
    for (name, edits) in [RIGHT, WRONG, RUNAWAY].concat() {
        scratch.write(&format!("class/{name}.ast.html"), page_with(edits));
    }
    let line = |row: &Value| format!("{} {}: {}\n", row["name"], row["score"], verdicts(row).join(" "));
    let marks: String = scratch.grade(&["nqueens", "class"]).iter().map(line).collect();
    assert_eq!(marks, include_str!("nqueens-format-1.marks"));
}

#[test]
fn only_a_test_that_says_so_is_waived() {
    let (scratch, renamed) = (Scratch::in_format_2(), program("2 * n").replace("twice", "double"));
    assert_eq!(verdicts(&scratch.grade_program(&renamed)), ["compile_error", "passed", "passed"]);
    scratch.edit("ex/exercise.toml", "points = 1", "points = 1\nwaive = true");
    assert_eq!(verdicts(&scratch.grade_program(&renamed)), ["waived", "passed", "passed"]);
}

#[test]
fn a_waiver_tells_nothing_of_the_hidden_tests() {
    let scratch = Scratch::new();
    let visible = |body| {
        scratch.write("work.ast", program(body).replace("twice", "double") + "Expect unused: Integer.");
        let printed = scratch.run(&["grade", "ex", "work.ast", "--format", "gradescope"]).succeeded();
        let mut results: Value = serde_json::from_str(&printed).unwrap();
        let tests = results["tests"].as_array_mut().unwrap();
        let sum: f64 = tests.iter().map(|test| test["score"].as_f64().unwrap()).sum();
        tests.retain(|test| test["visibility"] == "visible");
        assert_eq!(results["score"].take(), sum);
        (sum, results)
    };
    let (right, hard_coded) = (visible("2 * n"), visible("6    "));
    assert_eq!((right.0, hard_coded.0), (7.0, 2.0));
    assert_eq!(right.1, hard_coded.1);

    let feedback = scratch.run(&["grade", "ex", "work.ast", "--public"]).succeeded();
    assert!(!feedback.contains("whole program works"), "{feedback}");
    assert_holds(&feedback, "only if it passes the hidden ones too");
}

#[test]
fn a_test_can_require_backtracking() {
    let backtracks = "Var{nonshared} b := 0. Try Assign b := each [1, 2]. {!b == 2} %Try !b";
    let define = |body| format!("Import \"collect/choice\". Define two() = {body} %Define");
    for (requires, body, verdict) in [
        ("'fork', 'restore'", backtracks, "passed"),
        ("'fork'", "Let x = each [1, 2]. {x == 2} x", "passed"),
        ("'fork'", "Stream {false} 1 then 2 %Stream", "passed"),
        ("'fork'", "Match [?x, 1] = permutation [1, 2]. x", "passed"),
        ("'fork'", "each [2, 3]", "passed"),
        ("'fork'", "Let x = each [1, 2]. {x == 2} 2", "wrong_method"),
        ("'fork'", "Try Ignore each [1, 2]. {false} %Try 2", "wrong_method"),
        ("'fork', 'restore'", "Var{nonshared} b := 0. Assign b := each [1, 2]. {!b == 2} 2", "wrong_method"),
        ("'fork'", "Let n = 6. Try Let d = each [2, 3]. {n _mod_ d == 0} then 2 else 0 %Try", "passed"),
        ("'fork'", "Var c := 0. Try Ignore each [1, 2]. Increment c. {false} %Try !c", "passed"),
        ("'fork'", "Try {false} 1 else 2 %Try", "wrong_method"),
        ("'fork'", "Choose matching [1, 2] case ? ++ [2] => 2 else => 0 %Choose", "wrong_method"),
        ("'restore'", "Var{nonshared} b := 2. Try Assign b := 1. {false} %Try !b", "passed"),
        ("'restore'", "Var{shared} b := 1. Try Assign b := 2. {false} %Try !b", "wrong_method"),
        ("'restore'", "Var{nonshared} b := 1. Assign b := 2. Try {false} %Try !b", "wrong_method"),
        ("'restore'", "3", "wrong_answer"),
    ] {
        // What the test's own code does is no credit to the student.
        let expression = "(Var{nonshared} own := 0. Assign own := each [1, 2]. {!own == 2} two()) == 2";
        let keys = format!("requires = [{requires}]\nexpression = '{expression}'");
        let scratch =
            with_test("", &keys, &define("Var{nonshared} b := 0. Assign b := each [1, 2]. {!b == 2} !b"));
        assert_eq!(verdicts(&scratch.grade_program(&define(body))), [verdict], "{requires}: {body}");
    }
}

#[test]
fn queens_placed_without_backtracking_lose_their_points() {
    let scratch = Scratch::new();
    let printing = r#"Execute Extract [$(?n)] from bxStdin. Writeln["How large a board shall I use? --------"].
        For ?line from [" . Q . .", " . . . Q", " Q . . .", " . . Q .", "--------", " . . Q .", " Q . . .",
          " . . . Q", " . Q . .", "--------", "", "There are 2 solutions."] do Writeln[line]. %For %Execute"#;
    let idle = "Define pick ?n = each(1 _upto_ n).\nExecute Extract [$(?n)] from bxStdin. \
                Let k = pick n. {k == n} Var{nonshared} b := 0. Try Assign b := 1. {false} %Try";
    let printing = printing.replace("Execute Extract [$(?n)] from bxStdin.", idle);
    let row =
        &scratch.write("work.ast", printing).grade(&[&example("nqueens"), "work.ast", "--test", "4 queens"])
            [0];
    assert_eq!(verdicts(row), ["wrong_method"]);
    assert_holds(explanation(row, 0), "Its result does not come from a fork");
    assert_holds(explanation(row, 0), "It never undid");
    assert_holds(&row["doubts"].to_string(), "seems not to be found by the backtracking");
}

#[test]
fn a_forbidden_name_is_a_mistake_in_the_students_code_alone() {
    let master = "Define count ?xs = If xs == [] then 0 else 1 + count(tail xs) %If.";
    let keys = "forbid = ['length']\ngiven = ['given.ast']";
    let scratch = with_test(keys, "expression = 'count [7, 8] == length \"ab\"'", master);
    scratch.write("ex/given.ast", "Define size ?xs = length xs.");
    let row = scratch.grade_program("Define count = length.");
    assert_eq!(verdicts(&row), ["compile_error"]);
    assert_holds(row["message"].as_str().unwrap(), "this exercise does not allow the library's `length`");
    for allowed in [
        "Define length ? = 2. Define count = length.",
        "Import \"given\". Define count ?xs = size xs. Example count [1] == length [1].",
    ] {
        assert_eq!(verdicts(&scratch.grade_program(allowed)), ["passed"], "{allowed}");
    }
    scratch.write("class/a/double.ast", "Import \"mine\".\nDefine count ?xs = size xs.");
    scratch.write("class/a/mine.ast", "Define size ?xs = length xs.");
    assert_eq!(scratch.grade(&["ex", "class/a"])[0]["score"], 0.0);
    scratch.edit("ex/exercise.toml", "'length'", "'lenght'");
    assert_holds(
        &scratch.run(&["grade", "ex", "work.ast"]).refused(),
        "\"lenght\", which the library does not have",
    );
}

#[test]
fn the_checker_decides() {
    let keys = "checker = 'even.ast'\ncompare = 'checker'";
    let scratch = with_test(keys, "input = '3'", MASTER);
    let checker = r#"Execute Extract [$(?n)] from bxStdin.
        If 10 _div_ n < 0 or n _mod_ 2 == 1 then Writeln[$n, " is odd."]. {false} %If %Execute"#;
    scratch.write("ex/even.ast", checker);
    assert_eq!(verdicts(&scratch.grade_program(&program("100"))), ["passed"]);
    let row = scratch.grade_program(&program("7"));
    assert_eq!(verdicts(&row), ["wrong_answer"]);
    assert_holds(explanation(&row, 0), "7 is odd.");

    let ran = scratch.write("work.ast", program("0")).run(&["grade", "ex", "work.ast", "--format", "json"]);
    assert_eq!(ran.status, 1);
    assert_holds(&ran.stdout, "\"verdict\": \"not_graded\"");
    assert_holds(&ran.stderr, "division by zero");
}

#[test]
fn a_name_that_means_the_librarys_in_the_master_does_so_for_everyone() {
    for scratch in [Scratch::new(), Scratch::in_format_2()] {
        scratch.edit("ex/exercise.toml", "twice 4 == 8", "length(dup (twice 4) 0) == 8");
        scratch.run(&["assign", "ex", "--out", "release"]).succeeded();
        for exercise in ["ex", "release/handout"] {
            for (own, body, verdict) in
                [("0", "If n == 4 then 8 else 0 %If", "passed"), ("8", "0", "wrong_answer")]
            {
                scratch.write("work.ast", format!("Define length ? = {own}.\n{}", program(body)));
                assert_eq!(verdicts(&scratch.grade(&[exercise, "work.ast"])[0])[0], verdict);
            }
        }
    }
}

#[test]
fn the_library_does_not_pass_a_test_of_the_students_own_definition() {
    let scratch = with_test("", "expression = 'length [7] == 1'", "Define length ? = 1.");
    assert_eq!(verdicts(&scratch.grade_program("Define length ? = 1.")), ["passed"]);
    assert_eq!(verdicts(&scratch.grade_program("Define length ? = 2.")), ["wrong_answer"]);
    assert_holds(explanation(&scratch.grade_program("Let other = 1."), 0), "does not define `length`");
    assert_eq!(verdicts(&scratch.grade_program("Define length ? = (1.")), ["compile_error"]);
}

#[test]
fn a_mistake_costs_only_the_tests_that_need_it() {
    let scratch = Scratch::in_format_2();
    let sound = "Species Pair = pair(Integer, Integer).\nExpect sum: Pair -> Integer.\n\
                 Define sum(pair(?a, ?b)) = a + b.\nLet one = 1.\nDefine twice(?n) = one * sum(pair(n, n)).\n";
    for (elsewhere, verdict) in [
        ("Execute Writln[\"x\"]. %Execute", "passed"),
        ("Execute Writeln[\"x\". %Execute", "passed"),
        ("Define other(?n) = n + \"x\".", "passed"),
        ("Define other(?n) = If n then 1.", "passed"),
        ("Import \"collect/nothing\".", "passed"),
        ("Assume z: Nothing.\nAbbrev A = B.\nExample twice.\nLet endless = 1 _div_ 0.", "passed"),
        ("Expect one: Boolean.", "compile_error"),
    ] {
        for code in [format!("{sound}{elsewhere}\n"), format!("{elsewhere}\n{sound}")] {
            let row = scratch.grade_program(&code);
            assert_eq!(verdicts(&row), [verdict, "compile_error", "compile_error"], "{code}");
        }
    }
    for (old, new) in
        [("a + b", "a + c"), ("a + b", "a + (b"), ("one = 1", "one = 1 +"), ("Integer)", "Intger)")]
    {
        assert_eq!(verdicts(&scratch.grade_program(&sound.replace(old, new))), ["compile_error"; 3], "{new}");
    }
}

#[test]
fn a_guard_keeps_the_definitions_that_it_needs() {
    let code = "Define big?(?n) = n > 0.\nDefine case twice(0) = 0 case twice(?n) = 2 * n when big? n %Define\n\
                Execute Writln[]. %Execute";
    assert_eq!(verdicts(&Scratch::in_format_2().grade_program(code))[0], "passed");
}

#[test]
fn a_top_level_value_that_cannot_be_worked_out_costs_only_the_tests_that_need_it() {
    let scratch = Scratch::in_format_2();
    for value in ["1 _div_ 0", "cube 2", "({false} 1)", "spin 0"] {
        let other =
            format!("Expect cube: Integer -> Integer.\nDefine spin(?n) = 1 * spin n.\nLet v = {value}.\n");
        let verdict =
            |body| verdicts(&scratch.grade_program(&(other.clone() + &program(body))))[0].to_owned();
        assert_eq!([verdict("2 * n"), verdict("n")], ["passed", "wrong_answer"], "{value}");
        assert_ne!(verdict("v"), "passed");
    }
}

#[test]
fn a_students_variants_do_not_take_the_names_of_a_tests_variables() {
    let scratch = with_test(
        "setup = 'Define same(?o) = o.'",
        "expression = 'map (?x => twice x) [same 1] == [2]'",
        MASTER,
    );
    assert_eq!(
        verdicts(&scratch.grade_program(&(program("2 * n") + "Species Mark = x | o | same."))),
        ["passed"]
    );
}

#[test]
fn a_manual_test_counts_in_the_maximum_and_waits() {
    let scratch = Scratch::in_format_2();
    scratch.edit(
        "ex/exercise.toml",
        "[[test]]",
        "[[test]]\nname = 'why'\npoints = 3\nmanual = true\n[[test]]",
    );
    let row = scratch.grade_program(&program("2 * n"));
    assert_eq!((verdicts(&row)[0], &row["score"], &row["max_score"]), ("waiting", &7.0.into(), &10.0.into()));
    let feedback = scratch.run(&["grade", "ex", "work.ast", "--require-full-marks"]).succeeded();
    assert_holds(&feedback, "has yet to mark some of this by hand");
}

#[test]
fn hidden_setup_is_for_hidden_tests_and_in_nothing_that_students_get() {
    let keys = "setup = 'Let four = 4.'\nhidden_setup = 'Let secret = 2 * four.'";
    let scratch = with_test(keys, "hidden = true\nexpression = 'twice four == secret'", MASTER);
    assert_eq!(verdicts(&scratch.grade_program(&program("2 * n"))), ["passed"]);
    scratch.run(&["assign", "ex", "--out", "release"]).succeeded();
    assert!(!scratch.read("release/handout/exercise.toml").contains("secret"));
    scratch.edit("ex/exercise.toml", "hidden = true", "");
    assert_holds(&scratch.run(&["grade", "ex", "work.ast"]).refused(), "`secret` is not defined");
}

#[test]
fn waive_is_refused_in_format_1() {
    let scratch = Scratch::new();
    scratch.edit("ex/exercise.toml", "points = 1", "points = 1\nwaive = false").write("work.ast", "");
    assert_holds(
        &scratch.run(&["grade", "ex", "work.ast"]).refused(),
        "exercise.toml:5:1: `waive` needs `format = 2`",
    );
}

#[test]
fn a_failure_is_explained_without_lines_that_the_student_has_never_seen() {
    let scratch = Scratch::in_format_2();
    scratch.edit(
        "ex/exercise.toml",
        "[[test]]",
        "setup = '''\n\n\n\n\nDefine via ?n = 0 + twice n.'''\n[[test]]",
    );
    scratch.edit("ex/exercise.toml", "twice 4 == 8", "via(each [4]) == 8");
    let row = scratch.grade_program(&program("Let m = each [1, 2]. {m > n} m"));
    for test in [0, 1] {
        assert_holds(explanation(&row, test), "work.ast:1  chose m = 1");
    }
    for row in [row, scratch.grade_program(&program("n")), scratch.grade_program(&program("\"x\""))] {
        assert!(!explanation(&row, 0).contains("the test:"), "{}", explanation(&row, 0));
    }
}

#[test]
fn hidden_tests_can_be_released() {
    let scratch = Scratch::new();
    scratch.write("work.ast", program("6"));
    for format in ["text", "gradescope"] {
        let feedback =
            scratch.run(&["grade", "ex", "work.ast", "--show-hidden", "--format", format]).succeeded();
        assert_holds(&feedback, "large 7391");
        assert_holds(&feedback, "14782");
    }
}
