//! The n-queens exercise, and the feedback on its usual mistakes.

use crate::support::{Scratch, example, verdicts};
use crate::variants::{RIGHT, RUNAWAY, SLIPS, WRONG, page_with};

#[test]
fn right_output_earns_full_marks() {
    let scratch = Scratch::new();
    for (name, edits) in RIGHT {
        scratch.write(&format!("class/{name}.ast.html"), page_with(edits));
    }
    let class = scratch.grade(&[&example("nqueens"), "class", "--require-full-marks"]);
    assert_eq!(class.iter().map(|row| row["score"].as_f64().unwrap()).collect::<Vec<_>>(), [100.0; 4]);
    assert_eq!(verdicts(&class[0])[..4], ["waived", "waived", "waived", "passed"]);
}

#[test]
fn a_slip_costs_five_points() {
    let scratch = Scratch::new();
    for (name, edits) in SLIPS {
        scratch.write(&format!("class/{name}.ast.html"), page_with(edits));
    }
    let class = scratch.grade(&[&example("nqueens"), "class"]);
    assert_eq!(class.iter().map(|row| row["score"].as_f64().unwrap()).collect::<Vec<_>>(), [95.0; 4]);
}

#[test]
fn the_feedback_says_what_to_mend() {
    let scratch = Scratch::new();
    for (name, edits) in WRONG {
        scratch.write(&format!("class/{name}/nqueens.ast.html"), page_with(edits));
    }
    scratch.run(&["grade", &example("nqueens"), "class", "--out", "marks"]).succeeded();
    for (name, edits) in WRONG {
        insta::assert_snapshot!(
            *name,
            scratch.read(&format!("marks/feedback/{name}.txt")),
            &format!("{edits:?}")
        );
    }
}

#[test]
fn a_runaway_keeps_the_points_that_it_earned() {
    let scratch = Scratch::new();
    for (name, edits) in RUNAWAY {
        scratch.write(&format!("class/{name}.ast.html"), page_with(edits));
    }
    let class = scratch.grade(&[&example("nqueens"), "class", "--public"]);
    assert_eq!(class.iter().map(|row| row["score"].as_f64().unwrap()).collect::<Vec<_>>(), [15.0, 30.0, 0.0]);
}
