//! The n-queens page, run as a reader would run it.

use std::io::Write;
use std::process::{Command, Stdio};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/nqueens/nqueens.ast.html");

fn output_for(size: usize) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_astarte"));
    let mut child = command.args(["run", PAGE]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    writeln!(child.stdin.take().unwrap(), "{size}").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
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
    let output = Command::new(env!("CARGO_BIN_EXE_astarte")).args(["test", PAGE]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
