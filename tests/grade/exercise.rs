//! Mistakes in an exercise are the instructor's, and stop the grading before any mark is given.

use crate::support::{MANIFEST, Scratch, assert_holds, example, program};

#[test]
fn a_mistake_is_named_with_its_place() {
    let mistakes = [
        ("points = 2", "pionts = 2"),
        ("title =", "titel ="),
        ("input = \"3\"", "limits = { step = 5 }"),
        ("input = \"3\"", "limits = { steps = 0 }"),
        ("format = 1\n", ""),
        ("format = 1\n", "format = 3\nnovelty = 1\n"),
        ("points = 2", "points = -2"),
        ("points = 2", "points = nan"),
        ("points = 2", "points = \"2\""),
        ("\"small\"", "\"twice\""),
        ("\"small\"", "\"small"),
        ("expected = \"6\"", ""),
        ("expected = \"6\"", "expected = \"6\"\ncompare = \"line\""),
        ("expected = \"6\"", "expected = \"7\""),
        ("twice 4 == 8\"", "twice 4\"\nexpected = \"8\""),
        ("[[test]]", "given = [\"../x.ast\"]\n[[test]]"),
        ("[[test]]", "given = [\"./double.ast\"]\n[[test]]"),
    ];
    let report = mistakes.map(|(old, new)| {
        let scratch = Scratch::new();
        let message =
            scratch.edit("ex/exercise.toml", old, new).run(&["grade", "ex", "ex/double.ast"]).refused();
        format!("{old:?} -> {new:?}\n{message}")
    });
    insta::assert_snapshot!(report.join("\n"));
}

#[test]
fn files_may_come_from_windows() {
    let scratch = Scratch::new();
    let manifest = MANIFEST.replace("expected = \"6\"", "expected_file = \"6.txt\"").replace('\n', "\r\n");
    let utf16: Vec<u8> = "\u{feff}6\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch.write("ex/exercise.toml", format!("\u{feff}{manifest}")).write("ex/6.txt", utf16);
    assert_eq!(scratch.grade_program(&program("2 * n"))["score"], 7.0);
}

#[test]
fn expected_files_are_regenerated_from_the_solution() {
    let scratch = Scratch::new();
    scratch.edit("ex/exercise.toml", "expected = \"6\"", "expected_file = \"out/6.txt\"");
    assert_holds(&scratch.run(&["grade", "ex", "ex/double.ast"]).refused(), "--regenerate");
    scratch.run(&["assign", "ex", "--regenerate"]).succeeded();
    assert_eq!(scratch.read("ex/out/6.txt"), "6\n");

    scratch.edit("ex/exercise.toml", "out/6.txt", "double.ast");
    assert_holds(&scratch.run(&["assign", "ex", "--regenerate"]).refused(), "would write its output over");
}

#[test]
fn the_second_exercise_grades_too() {
    let scratch = Scratch::new();
    let master = std::fs::read_to_string(example("change/change.ast.md")).unwrap();
    scratch.write("reversed.ast.md", master.replace("from ways", "from reverse ways"));
    scratch.write("one-of-each.ast.md", master.replace("coin, coin :: others)", "coin, others)"));
    let class = scratch.grade(&[&example("change"), "reversed.ast.md", "one-of-each.ast.md"]);
    assert_eq!((class[0]["score"].as_f64(), class[1]["score"].as_f64()), (Some(10.0), Some(3.0)));
    scratch.run(&["test", &example("change/change.ast.md")]).succeeded();
}

#[test]
fn a_path_written_on_windows_means_the_same_everywhere() {
    let scratch = Scratch::new();
    scratch.write("ex/tests/3.txt", "6").edit(
        "ex/exercise.toml",
        "expected = \"6\"",
        r"expected_file = 'tests\3.txt'",
    );
    assert_eq!(scratch.grade(&["ex", "ex/double.ast"])[0]["score"], 7.0);
}
