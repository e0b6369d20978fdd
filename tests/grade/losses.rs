//! Nothing in a folder of marks is lost to another program, or to a run that cannot read it.

use std::fs;

use crate::folder::graded;
use crate::scratch::words;
use crate::support::{assert_holds, program, tree};

#[test]
fn a_tool_that_changes_every_line_end_changes_no_mark() {
    for line_end in ["\n", "\r\n", "\r\r\n"] {
        let scratch = graded();
        scratch.write("cy.ast", program("2 * n").replace('\n', "\r\n"));
        scratch.write("di.ast", program("2 * n").replacen('\n', "\r\n", 1)).regrade(&["cy.ast", "di.ast"]);
        for (name, text) in tree(&scratch.path("marks")) {
            scratch.write(&format!("marks/{name}"), text.replace('\n', line_end));
        }
        assert!(!scratch.regrade(&[]).contains("warning"));
        assert_eq!(scratch.scores(), ["ada 7", "bo 2", "cy 7", "di 7"]);
    }
}

#[test]
fn a_run_that_cannot_read_its_record_changes_nothing() {
    for (name, content) in
        [("work/", None), ("work/", Some("x")), ("class.json", None), ("class.json", Some(""))]
    {
        let scratch = graded();
        let (file, _) =
            tree(&scratch.path("marks/record")).into_iter().find(|it| it.0.starts_with(name)).unwrap();
        let path = scratch.path(&format!("marks/record/{file}"));
        content.map_or_else(|| fs::remove_file(&path), |content| fs::write(&path, content)).unwrap();
        let before = tree(&scratch.path("marks"));
        let said = scratch.write("cy.ast", program("n")).run(&words("grade ex cy.ast --out marks")).refused();
        assert_holds(&said, "Nothing has been changed");
        assert_eq!(tree(&scratch.path("marks")), before);
    }
}

#[test]
fn edited_feedback_is_not_replaced() {
    let scratch = graded();
    let said =
        scratch.write("marks/feedback/bo.txt", "Well tried").run(&words("grade ex --out marks")).refused();
    assert_holds(&said, "marks/feedback/bo.txt has been edited");
    assert_eq!(scratch.read("marks/feedback/bo.txt"), "Well tried");
}

/// The run waits for the lock on the folder just before it writes, which is after it has read the sheet.
#[cfg(unix)]
#[test]
fn a_save_while_the_reports_are_written_is_kept_and_counted() {
    let scratch = graded();
    let lock = fs::File::open(scratch.path("marks")).unwrap();
    lock.lock().unwrap();
    let mut run = scratch.write("cy.ast", program("n")).start(&words("grade ex cy.ast --out marks"));
    let copies = || fs::read_dir(scratch.path("marks/record/work")).unwrap().count();
    while copies() < 3 && run.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    scratch.edit("marks/adjustments.csv", "bo,,,,", "bo,,,1.5,");
    drop(lock);
    assert!(run.wait().unwrap().success());
    assert_holds(&scratch.read("marks/adjustments.csv"), "bo,,,1.5,,,,,\r\ncy,");
    assert_eq!(scratch.scores(), ["ada 7", "bo 3.5", "cy 0"]);
}
