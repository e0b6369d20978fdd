//! Slips are mended, the task at fault is found, and a score that needs a person says so.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_holds, verdicts};

const MANIFEST: &str = r#"format = 2
title = "Subset sums"
document = "sums.ast.md"
slip_cost = 1

[[test]]
name = "part"
points = 2
expression = "[: part [1, 2] :] == [[], [2], [1], [1, 2]]"

[[test]]
name = "reach?"
points = 3
expression = "(reach?(5, [2, 3]), reach?(4, [2, 3])) == (true, false)"

[[test]]
name = "yes"
points = 3
input = "7"
expected = "Target: 7 is reached"
requires = ["fork"]

[[test]]
name = "no"
points = 5
hidden = true
hint = "Some targets are too large."
input = "7391"
expected = "Target: 7391 is beyond zebras"

[[test]]
name = "large"
points = 7
hidden = true
input = "40"
expected = "Target: 40 is reached"
"#;

const MASTER: &str = r#"# Subset sums

Say that the target "is reached", or that it is not.

```
%+ Import "collect/listfun".
%+ Expect part: [Integer] -> [Integer].
%+ %% BEGIN SOLUTION
%+ Define
%+   case part [] = []
%+   case part(?x :: ?xs) = maybe x ++ part xs
%+ %Define
%+ Define maybe ?giraffe = Stream [] then [giraffe] %Stream.
%+ %% END SOLUTION
%+ Expect reach?: (Integer, [Integer]) -> Boolean.
%+ %% BEGIN SOLUTION
%+ Define reach?(?target, ?xs) = Unique Try {sum(part xs) == target} then true else false %Try %Unique.
%+ %% END SOLUTION
%+ Execute
%+   Write["Target: "].
%+   Extract [$(?n)] from bxStdin.
%+   %% BEGIN SOLUTION
%+   Writeln[$n, If reach?(n, 1 _upto_ 9) then " is reached" else " is beyond zebras" %If].
%+   %% END SOLUTION
%+ %Execute
```
"#;

const RIGHT: &str = r#"# Subset sums

```
%+ Import "collect/listfun".
%+ Expect part: [Integer] -> [Integer].
%+ Define part ?xs =
%+   If nil? xs then [] else each [[], [head xs]] ++ part(tail xs) %If
%+ %Define
%+ Expect reach?: (Integer, [Integer]) -> Boolean.
%+ Define reach?(?target, ?xs) =
%+   Unique Try
%+     Let some = part xs.
%+     {sum some == target}
%+   then true else false %Try %Unique
%+ %Define
%+ Execute
%+   Write["Target: "].
%+   Extract [$(?n)] from bxStdin.
%+   Writeln[$n, If reach?(n, 1 _upto_ 9) then " is reached" else " is beyond zebras" %If].
%+ %Execute
```
"#;

type Edits<'a> = &'a [(&'a str, &'a str)];

const BRACKET: (&str, &str) = ("part(tail xs)", "part(tail xs");
const DEBUGGING: (&str, &str) = ("part xs.\n", "part xs. Writeln[\"trying \", $some].\n");
const PROMPT: (&str, &str) = ("Target: ", "n? ");
const WRONG_PART: (&str, &str) = ("each [[], [head xs]]", "[head xs]");
const VERDICT: &str =
    r#"Writeln[$n, If reach?(n, 1 _upto_ 9) then " is reached" else " is beyond zebras" %If]."#;

fn exercise() -> Scratch {
    Scratch::with(&[("ex/exercise.toml", MANIFEST), ("ex/sums.ast.md", MASTER)])
}

fn work(edits: Edits) -> String {
    edits.iter().fold(RIGHT.to_owned(), |work, (old, new)| {
        assert!(work.contains(old), "{old:?}");
        work.replace(old, new)
    })
}

impl Scratch {
    fn graded(&self, edits: Edits) -> Value {
        self.write("work.ast.md", work(edits)).grade(&["ex", "work.ast.md"]).remove(0)
    }

    fn feedback(&self, edits: Edits, flags: &[&str]) -> String {
        self.write("work.ast.md", work(edits))
            .run(&[&["grade", "ex", "work.ast.md"], flags].concat())
            .succeeded()
    }
}

fn lines(row: &Value) -> Vec<u64> {
    row["slips"].as_array().unwrap().iter().map(|slip| slip["line"].as_u64().unwrap()).collect()
}

#[test]
fn right_work_has_no_slip_and_no_doubt() {
    let row = exercise().graded(&[]);
    let found = ["score", "slips", "mended_score", "faulty_task", "doubts"].map(|key| &row[key]);
    assert_eq!(json!(found), json!([20.0, [], null, null, []]));
}

#[test]
fn each_kind_of_slip_is_mended_at_its_line() {
    let scratch = exercise();
    let cases: [(Edits, &[u64], &str); 11] = [
        (&[BRACKET], &[7], "Add `)`"),
        (&[("%+     {sum", "       {sum")], &[13], "Mark the line with `%+`"),
        (
            &[
                ("%+   Unique", "Unique"),
                ("%+     Let", "  Let"),
                ("%+     {sum", "  {sum"),
                ("%+   then", "then"),
            ],
            &[11],
            "Mark these 4 lines with `%+`",
        ),
        (&[("Writeln[$n", "writeln[$n")], &[19], "Write `Writeln` for `writeln`"),
        (&[DEBUGGING], &[12], "Take out `Writeln[\"trying \", $some].`"),
        (&[PROMPT], &[17], "Put back the given line `Write[\"Target: \"].`"),
        (&[("%+   Write[\"Target: \"].\n", "")], &[17], "Put back the given line"),
        (&[("is reached", "Is Reached!")], &[19], "Change \" Is Reached!\" to \" is reached\""),
        (
            &[("Define part", "Define subset"), ("part(", "subset("), ("= part", "= subset")],
            &[6],
            "Rename `subset` to `part`",
        ),
        (&[("%+ Execute", "%+ Example reach? 1.\n%+ Execute")], &[16], "Take out `Example reach? 1.`"),
        (&[BRACKET, DEBUGGING, PROMPT], &[7, 12, 17], "Add `)`"),
    ];
    for (edits, expected_lines, told) in cases {
        let row = scratch.graded(edits);
        assert_eq!(
            (lines(&row), &row["mended_score"]),
            (expected_lines.to_vec(), &20.0.into()),
            "{edits:?}: {row:#}"
        );
        assert_eq!(row["score"], 20.0 - expected_lines.len() as f64);
        assert_holds(row["slips"][0]["edit"].as_str().unwrap(), told);
    }
}

#[test]
fn a_slip_is_mended_in_a_page_whose_code_is_not_indented() {
    let code = work(&[("Writeln[$n", "Var b := n.\n%+ Asign b := n.\n%+ Writeln[$n"), DEBUGGING]);
    let lines = code.lines().filter_map(|line| line.strip_prefix("%+"));
    let escaped = |line: &str| line.trim().replace('>', "&gt;").replace('"', "&quot;");
    let page = String::from_iter(lines.map(|line| format!("<p>%+ {}</p>\r\n", escaped(line))));
    let row = exercise().write("work.ast.html", page).grade(&["ex", "work.ast.html"]).remove(0);
    assert_eq!((self::lines(&row), &row["score"]), (vec![9, 17], &18.0.into()), "{row:#}");
}

#[test]
fn without_a_cost_the_score_stands_and_is_in_doubt() {
    let scratch = exercise();
    let row = scratch.edit("ex/exercise.toml", "slip_cost = 1", "").graded(&[DEBUGGING]);
    assert_eq!((&row["score"], &row["mended_score"]), (&5.0.into(), &20.0.into()));
    assert_eq!(
        row["doubts"],
        json!(["With 1 slip mended it would earn 20, and the exercise has no `slip_cost`."])
    );
    // A cost can never take away what the program earns as it is.
    assert_eq!(
        scratch.edit("ex/exercise.toml", "title", "slip_cost = 18\ntitle").graded(&[DEBUGGING])["score"],
        5.0
    );
}

#[test]
fn no_edit_makes_a_wrong_program_right() {
    let scratch = exercise();
    let both = r#"Writeln[$n, " is reached"]. Writeln[$n, " is beyond zebras"]."#;
    let exchanged =
        r#"Writeln[$n, If reach?(n, 1 _upto_ 9) then " is beyond zebras" else " is reached" %If]."#;
    let fourth = ("%+ %Execute", "%+ Writeln[\"done\"].\n%+ %Execute");
    let cases: [Edits; 6] = [
        &[(VERDICT, both)],
        &[(VERDICT, exchanged)],
        &[("== target", "=/= target")],
        // This statement prints, but it fails threads too.
        &[("part xs.\n", "part xs. Write[If nil? some then \"\" else <false> %If].\n")],
        &[("[$(?n)] from bxStdin.", "[$(?m)] from bxStdin. Let n = m + 1.")],
        &[DEBUGGING, PROMPT, ("is reached", "Is reached"), fourth],
    ];
    for edits in cases {
        let row = scratch.graded(edits);
        assert_eq!(row["slips"], json!([]), "{edits:?}");
        assert!(row["score"].as_f64() < Some(15.0), "{edits:?}");
    }
}

#[test]
fn one_of_several_constants_is_no_answer_to_an_only_test() {
    let scratch = exercise();
    let only = "[[test]]\nname = 'large'\npoints = 7\ninput = '40'\nexpected = 'Target: 40 is reached'";
    scratch.write("ex/exercise.toml", format!("{}{only}", MANIFEST.split("[[test]]").next().unwrap()));
    let both = r#"Writeln["40 is reached"]. Writeln["40 is beyond zebras"]."#;
    assert_eq!(
        [scratch.graded(&[(VERDICT, both)]), scratch.graded(&[DEBUGGING])].map(|row| row["score"].clone()),
        [0.0, 6.0]
    );
}

#[test]
fn a_student_is_told_of_slips_and_of_nothing_hidden() {
    let scratch = exercise();
    let edits = [BRACKET, ("beyond zebras", "Beyond Zebra")];
    let feedback = scratch.feedback(&edits, &[]);
    assert_holds(&feedback, "Your program has 2 slips:\n  line 7: Add `)`\n");
    assert_holds(
        &feedback,
        "line 19: Change \" is Beyond Zebra\" to what the task asks for\nMended so, it earns 20 / 20.",
    );
    let results: Value =
        serde_json::from_str(&scratch.feedback(&edits, &["--format", "gradescope"])).unwrap();
    let tests = results["tests"].as_array().unwrap();
    assert_eq!(tests.iter().map(|test| test["score"].as_f64().unwrap()).sum::<f64>(), 18.0);
    let at_once = json!([
        results["output"],
        Vec::from_iter(tests.iter().filter(|test| test["visibility"] == "visible"))
    ]);
    assert!(!at_once.to_string().contains("slip"), "{at_once}");
    for secret in ["zebras", "7391", "giraffe", "maybe"] {
        assert!(!feedback.contains(secret) && !results.to_string().contains(secret), "{secret}");
    }
}

#[test]
fn the_task_at_fault_is_named_to_both() {
    let scratch = exercise();
    let row = scratch.graded(&[WRONG_PART]);
    assert_eq!(row["doubts"][0], "Only `part` is at fault, and that costs 12 of 20.");
    assert_holds(&scratch.feedback(&[WRONG_PART], &[]), "Only `part` needs more work");
    // The student's own `maybe` and `tail` must not be taken for the solution's or the library's.
    let own_names =
        ("%+ Execute", "%+ Define maybe = 1; sum ?xs = lfold(0, (+)) xs + maybe - 1.\n%+ Execute");
    let in_main = ("1 _upto_ 9", "1 _upto_ 5");
    for (edits, task) in [
        (&[WRONG_PART, own_names][..], json!("`part`")),
        (&[("== target", "> target"), BRACKET], json!("`reach?`")),
        (&[in_main], json!("the main program")),
        (&[in_main, DEBUGGING], json!("the main program")),
        (&[WRONG_PART, in_main], json!(null)),
    ] {
        assert_eq!(scratch.graded(edits)["faulty_task"], task, "{edits:?}");
    }
}

#[test]
fn a_hidden_test_can_borrow_a_definition_and_shows_none_of_it() {
    let scratch = exercise();
    scratch.edit("ex/exercise.toml", "name = \"large\"", "name = \"large\"\nborrow = ['part']");
    for broken in [WRONG_PART, ("If nil? xs", "If 1 + true")] {
        assert_eq!(verdicts(&scratch.graded(&[broken]))[4], "passed", "{broken:?}");
    }
    let feedback = scratch.feedback(
        &[("part xs.", "part xs. Ignore head [:<false>:] + 1.")],
        &["--show-hidden", "--test", "large"],
    );
    assert_holds(
        &feedback,
        "--- large: fault\nThis test runs with the solution's `part` in place of yours.\n",
    );
    assert!(!feedback.contains("giraffe") && !feedback.contains("maybe"), "{feedback}");

    let refusal =
        |old, new| scratch.edit("ex/exercise.toml", old, new).run(&["grade", "ex", "work.ast.md"]).refused();
    assert_holds(&refusal("['part']", "['prat']"), "borrows `prat`, which the solution does not define");
    assert_holds(
        &refusal("name = \"yes\"", "name = \"yes\"\nborrow = ['part']"),
        "only a hidden test can `borrow`",
    );
}

#[test]
fn a_table_of_answers_and_a_file_that_no_report_shows_are_in_doubt() {
    let scratch = exercise();
    let table = ("If reach?(n, 1 _upto_ 9)", "If each [n] < 46");
    assert_holds(&scratch.graded(&[table])["doubts"].to_string(), "It may hold a table of answers");
    let public_only = ("If reach?(n, 1 _upto_ 9)", "If reach?(7, 1 _upto_ 9) and n =/= 40");
    assert_holds(&scratch.graded(&[public_only])["doubts"].to_string(), "in no hidden one");
    scratch
        .write("ada/sums.ast.md", RIGHT)
        .write("ada/exercise.toml", "format = 2")
        .write("ada/answers.txt", "Since.")
        .write("ada/more.pdf", "%PDF-1.7\n\0");
    assert_eq!(
        scratch.grade(&["ex", "ada"])[0]["doubts"],
        json!(["Also handed in, and not graded: answers.txt, more.pdf."])
    );
}

#[test]
fn a_fourth_slip_is_left_to_a_person() {
    let renamed = [("Define part", "Define subset"), ("part(", "subset("), ("= part", "= subset")];
    let row = exercise().graded(&[&[DEBUGGING, PROMPT, ("is reached", "Is reached")], &renamed[..]].concat());
    assert_holds(&row["doubts"].to_string(), "still loses points with 3 slips mended");
}

#[test]
fn work_that_replaces_better_or_marked_work_is_in_doubt() {
    let scratch = exercise();
    let doubts_of = |edits: Edits| {
        scratch.write("ada.ast.md", work(edits));
        scratch.grade(&["ex", "ada.ast.md", "--out", "marks"])[0]["doubts"].clone()
    };
    assert_eq!(doubts_of(&[]), json!([]));
    scratch.write("marks/adjustments.csv", "name,adjustment\nada,-2\n");
    let marked = "What is typed for it in adjustments.csv was given to work that has since been replaced.";
    let worse = "The tests give it 19, and gave 20 to the work that it replaced.";
    assert_eq!(doubts_of(&[PROMPT]), json!([marked, worse]));
    assert_eq!(doubts_of(&[("# Subset", "# My subset")]), json!([marked]));
    scratch.write("marks/adjustments.csv", "name,adjustment\nada,-1\n");
    assert_eq!(doubts_of(&[("# Subset", "# My subset")]), json!([]));
}

#[test]
fn the_gradescope_package_mends_and_borrows_as_the_master_does() {
    let scratch = exercise();
    scratch.edit("ex/exercise.toml", "name = \"large\"", "name = \"large\"\nborrow = ['part']");
    scratch.run(&["assign", "ex", "--gradescope", "package.zip"]).succeeded();
    let package = std::fs::File::open(scratch.path("package.zip")).unwrap();
    zip::ZipArchive::new(package).unwrap().extract(scratch.path("package")).unwrap();
    for (edits, score) in [(&[BRACKET, DEBUGGING, PROMPT][..], 17.0), (&[WRONG_PART], 15.0)] {
        let from_master = scratch.graded(edits);
        let from_package = scratch.grade(&["package/exercise", "work.ast.md"]).remove(0);
        assert_eq!([&from_master["score"], &from_package["score"]], [score; 2], "{edits:?}");
    }
}

#[test]
fn feedback_says_what_to_mend() {
    let scratch = exercise();
    let no_else = [("Unique Try", "Unique"), ("then true else false %Try", "true")];
    let feedback = scratch.feedback(&no_else, &[]);
    assert_holds(
        &feedback,
        "But `reach?` failed, and so gave no answer at all. Where the answer is no, it must give `false`.",
    );
    assert_holds(&feedback, "--- hidden tests that were not passed\nHint: Some targets are too large.\n");

    scratch.run(&["grade", "ex", "work.ast.md", "--out", "marks"]).succeeded();
    let sent = scratch.read("marks/feedback/work.txt");
    assert!(sent.contains("press Check in the handout's page") && !sent.contains("--test"), "{sent}");

    scratch.edit("ex/exercise.toml", "slip_cost = 1", "limits.steps = 100_000");
    let slow = scratch.feedback(&[("part xs.", "part xs. Ignore [: each(1 _upto_ 100) :].")], &[]);
    assert_holds(&slow, "the right answer in a hidden test, but takes more steps than are allowed");
}

#[test]
fn assign_shows_the_changes_to_the_solution_that_still_earn_everything() {
    let scratch = exercise();
    let said = || scratch.run(&["assign", "ex", "--out", "release"]).ended(0).1;
    scratch.edit("ex/sums.ast.md", "{sum(part xs) == target}", "{target >= 0} {sum(part xs) == target}");
    let weak = said();
    assert_holds(&weak, "sums.ast.md:17:45: without `{target >= 0}`");
    assert_holds(&weak, "`>` in place of `>=`");
    scratch.edit("ex/sums.ast.md", "{target >= 0} ", "");
    assert_holds(&said(), "The tests catch the");
    assert!(!scratch.read("release/handout/exercise.toml").contains("giraffe"));
}
