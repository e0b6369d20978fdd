//! The n-queens page as students might hand it in. The benchmark uses these too.

/// What to replace in the page, and with what.
pub type Edits = &'static [(&'static str, &'static str)];

pub const RIGHT: &[(&str, Edits)] = &[
    ("unchanged", &[]),
    ("other-names", &[("attacked?", "unsafe?"), ("PlaceQueens", "Solve")]),
    ("other-order", &[("each(1 _upto_ ncols board)", "each(ncols board _downto_ 1)")]),
    ("trailing-space", &[("Writeln[line]", "Writeln[line, \" \\r\"]")]),
];

pub const WRONG: &[(&str, Edits)] = &[
    ("one-diagonal", &[("occupied?(diagRL (i, j) board)", "false")]),
    ("nonshared-count", &[("Var{shared} found", "Var{nonshared} found")]),
    ("shared-squares", &[("Var{nonshared} squares", "Var{shared} squares")]),
    (
        "each-board-twice",
        &[("%+     PrintBoard board.", "%+     Ignore each [1, 2].\n%+     PrintBoard board.")],
    ),
    ("wrong-type", &[("Increment found.", "Assign found := true.")]),
    ("off-the-board", &[("each(1 _upto_ ncols board)", "each(0 _upto_ ncols board)")]),
];

pub const SLIPS: &[(&str, Edits)] = &[
    ("debugging", &[("Increment found.", "Increment found. Writeln[\"found one\"].")]),
    ("no-bracket", &[("Writeln[line]", "Writeln[line")]),
    ("no-mark", &[("%+     PrintBoard board.", "       PrintBoard board.")]),
    ("other-words", &[("There are ", "there are ")]),
];

pub const RUNAWAY: &[(&str, Edits)] = &[
    ("loops", &[("{not attacked?(i, j, board)}", "While true do %While")]),
    ("prints", &[("Increment found.", "While true do PrintBoard board. %While")]),
    ("recurses", &[("occupied?(row i board) or", "attacked?(i, j, board) or")]),
];

pub fn page_with(edits: Edits) -> String {
    let page = include_str!("../../examples/nqueens/nqueens.ast.html").to_owned();
    edits.iter().fold(page, |page, (old, new)| {
        assert!(page.contains(old), "the page does not hold {old:?}");
        page.replace(old, new)
    })
}
