//! The literate stylesheet draws the same boards as the n-queens program. This needs `xsltproc`, so
//! it has a command of its own: `cargo test --test xslt`.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

const PROMPT: &str = "How large a board shall I use? ";

#[test]
fn the_stylesheet_and_the_program_agree() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("input");
    tangle_into(folder.path());
    for size in 1..=8 {
        fs::write(&input, format!("{size}\n")).unwrap();
        let program = output_of(
            astarte().args(["run", "examples/nqueens/nqueens.ast.html"]).stdin(File::open(&input).unwrap()),
        );
        let stylesheet = xsltproc(folder.path(), &["--param", "n", &size.to_string()]);
        assert_eq!(format!("{PROMPT}{stylesheet}"), program, "for size {size}");
    }
}

#[test]
fn the_page_shows_what_the_stylesheet_prints() {
    let folder = tempfile::tempdir().unwrap();
    tangle_into(folder.path());
    let page = include_str!("../examples/xslt-queens/queens.md").replace("\r\n", "\n");
    assert!(page.contains(&format!("size.xml\n{}```", xsltproc(folder.path(), &[]))));
}

fn tangle_into(folder: &Path) {
    output_of(astarte().args(["tangle", "examples/xslt-queens/queens.md", "--out-dir"]).arg(folder));
}

fn xsltproc(folder: &Path, options: &[&str]) -> String {
    output_of(Command::new("xsltproc").current_dir(folder).args(options).args(["queens.xsl", "size.xml"]))
}

fn astarte() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_astarte"));
    command.current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    assert!(output.status.success() && output.stderr.is_empty(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}
