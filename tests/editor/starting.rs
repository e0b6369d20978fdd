//! `new`, `completions` and `--help`.

use std::fs;

use crate::support::Scratch;

#[test]
fn a_new_program_runs_whatever_its_name() {
    let scratch = Scratch::with(&[]);
    for (args, file) in [
        (&["new", "a"][..], "a.ast.md"),
        (&["new", "%+ b & 'c'", "--html"], "%+ b & 'c'.ast.html"),
        (&["new", "deep/%+ d.ast.md"], "deep/%+ d.ast.md"),
        (&["new", "e.HTM"], "e.HTM"),
        (&["new", "f.ast"], "f.ast"),
    ] {
        scratch.run(args).ended(0);
        assert_eq!(scratch.run(&["run", file]).ended(0).0, "(3,4,5)\n(6,8,10)\n(5,12,13)\n(9,12,15)\n");
        assert!(scratch.run(&["test", file]).ended(0).0.ends_with("1 passed, 0 failed\n"));
        assert_eq!(scratch.run(&["check", file]).ended(0).1, "");
    }
}

#[test]
fn a_new_exercise_gives_its_solution_full_marks() {
    let scratch = Scratch::with(&[]);
    scratch.run(&["new", "one", "--exercise"]).ended(0);
    scratch.run(&["new", "it's two", "--exercise", "--html"]).ended(0);
    for (exercise, solution) in [("one", "one/one.ast.md"), ("it's two", "it's two/it's two.ast.html")] {
        assert!(scratch.run(&["grade", exercise, solution]).ended(0).0.contains("Score: 5 / 5"));
    }
}

#[test]
fn a_new_exercise_is_not_passed_by_printing_its_public_answer() {
    let scratch = Scratch::with(&[("cheat.ast", r#"Execute Writeln["1 * 12\n2 * 6\n3 * 4"]. %Execute"#)]);
    assert!(
        scratch.run(&["new", "one", "--exercise"]).ended(0).1.contains("`astarte assign one --out release`")
    );
    assert!(scratch.run(&["grade", "one", "cheat.ast"]).succeeded().contains("Score: 2 / 5"));
}

#[test]
fn nothing_is_overwritten() {
    let scratch = Scratch::with(&[("a.ast.md", "mine"), ("b", "mine")]);
    for args in [&["new", "a"][..], &["new", "b", "--exercise"]] {
        assert!(scratch.run(args).ended(2).1.contains("is there already"));
    }
    for name in ["", "..", "a\nb"] {
        scratch.run(&["new", name]).ended(2);
    }
    let files =
        fs::read_dir(scratch.path("")).unwrap().map(|it| fs::read_to_string(it.unwrap().path()).unwrap());
    assert_eq!(files.collect::<Vec<_>>(), ["mine", "mine"]);
}

#[test]
fn each_shell_learns_the_commands_and_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let (script, _) = Scratch::with(&[]).run(&["completions", shell]).ended(0);
        assert!(script.contains("repl") && script.contains("max-steps"), "{shell}");
    }
}

#[test]
fn every_help_has_an_example() {
    for (command, help) in Scratch::with(&[]).helps("astarte") {
        assert!(help.contains("Examples:\n  "), "{command}");
    }
}
