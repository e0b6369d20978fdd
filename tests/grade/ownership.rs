//! Where it is not clear whose work or whose mark something is, the run stops and names the choices.

use crate::scratch::words;
use crate::support::{MANIFEST, Scratch, assert_holds, program, tree, zip};

fn with_download() -> Scratch {
    let (scratch, wrong) = (Scratch::new(), program("n"));
    let work =
        ["bakerbob_102_9001_double.ast", "quillada_101_9002_double.ast"].map(|it| (it, wrong.as_bytes()));
    scratch.write("all.zip", zip(&work));
    scratch
}

#[test]
fn work_that_may_be_a_known_students_makes_no_new_row() {
    let (scratch, right) = (with_download(), program("2 * n"));
    scratch.regrade(&["all.zip"]);
    let before = tree(&scratch.path("marks"));
    scratch.write("mail.zip", zip(&[("bakerbob.ast", right.as_bytes())]));
    for (file, argument, choice) in [
        ("late/bakerbob.ast", "late", "bakerbob (102), or of a new student called \"late\""),
        ("unused.ast", "mail.zip", "bakerbob (102), or of a new student called \"mail\""),
        ("mail/double.ast", "mail", "someone in the class"),
        ("mail/double.ast", "mail/double.ast", "someone in the class"),
        ("Bob Baker.ast", "Bob Baker.ast", "bakerbob (102), or of a new student"),
        ("102-fixed.ast", "102-fixed.ast", "bakerbob (102), or of a new student"),
    ] {
        let said = scratch.write(file, &right).run(&["grade", "ex", argument, "--out", "marks"]).refused();
        assert_holds(&said, choice);
        assert_eq!(tree(&scratch.path("marks")), before);
    }
    scratch.write("cy.ast", &right).regrade(&["late/bakerbob.ast", "cy.ast"]);
    assert_eq!(scratch.scores(), ["bakerbob 7", "quillada 0", "cy 7"]);
}

#[test]
fn one_student_never_gets_two_rows_in_one_run() {
    let (scratch, right) = (with_download(), program("2 * n"));
    scratch.write("late.zip", zip(&[("bakerbob_102_9003_double.ast", right.as_bytes())]));
    let said = scratch.run(&words("grade ex all.zip late.zip")).refused();
    assert_holds(&said, "bakerbob (102) has work both in all.zip and in late.zip");
    let said = scratch.write("quillada.ast", &right).run(&words("grade ex all.zip quillada.ast")).refused();
    assert_holds(&said, "could have the work of quillada (101)");
    scratch.regrade(&["quillada.ast", "all.zip", "late.zip"]);
    assert_eq!(scratch.scores(), ["bakerbob 7", "quillada 7"]);

    let scratch = with_download();
    scratch.write("mail/bakerbob.ast", &right).write("mail/cy.ast", program("n")).write("cy.ast", &right);
    for line in ["grade ex all.zip mail", "grade ex mail cy.ast"] {
        assert_holds(&scratch.run(&words(line)).refused(), "who has other work in this run");
    }
    scratch.regrade(&["cy.ast", "mail", "all.zip"]);
    assert_eq!(scratch.scores(), ["bakerbob 7", "quillada 0", "cy 7"]);
}

#[test]
fn a_renamed_manual_test_keeps_its_marks() {
    let scratch = Scratch::new();
    scratch.write("ex/exercise.toml", format!("{MANIFEST}[[test]]\nname = 'Why'\npoints = 3\nmanual = true"));
    scratch.write("ada.ast", program("2 * n")).regrade(&["ada.ast"]);
    scratch.edit("marks/adjustments.csv", "ada,,,", "ada,,,2").edit("ex/exercise.toml", "Why", "Reasons");
    let said = scratch.run(&words("grade ex --out marks")).refused();
    assert_holds(
        &said,
        "\"Why\" heads numbers but names no test, and there is no column for the test \"Reasons\"",
    );
    scratch.edit("marks/adjustments.csv", "Why", "Reasons").regrade(&[]);
    assert_eq!(scratch.scores(), ["ada 9"]);
}
