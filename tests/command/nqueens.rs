//! The n-queens page, run as a reader would run it.

use crate::scratch::Scratch;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/nqueens/nqueens.ast.html");

fn output_for(size: usize) -> String {
    Scratch::with(&[]).feed(&["run", PAGE], format!("{size}\n")).succeeded()
}

#[test]
fn it_prints_and_counts_every_solution() {
    for (size, solutions) in (1..).zip([1, 0, 0, 2, 10, 4, 40, 92, 352, 724]) {
        let output = output_for(size);
        assert!(output.ends_with(&format!("\n\nThere are {solutions} solutions.\n")), "size {size}");
        assert_eq!(output.matches('Q').count(), size * solutions, "size {size}");
    }
}

#[test]
fn it_prints_what_the_page_shows() {
    let page = std::fs::read_to_string(PAGE).unwrap().replace('\r', "");
    let as_typed = output_for(4).replace("? ", "? <b>4</b>\n");
    assert!(page.contains(&format!("<pre>\n{as_typed}</pre>")), "{as_typed}");
}

#[test]
fn its_examples_hold() {
    assert!(Scratch::with(&[]).run(&["test", PAGE]).succeeded().ends_with(" passed, 0 failed\n"));
}
