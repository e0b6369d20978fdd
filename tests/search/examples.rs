//! The page of each example has the counts and the results of a model that shares no code with it.

use std::fs;
use std::path::Path;

use astarte_lang::limits::DEFAULT_TREE_NODES;

use crate::models::{self, Tally};
use crate::page::Page;

type Model = fn(&mut Tally, &str);

/// Each with its input, if that is not its `input.txt`.
const EXAMPLES: [(&str, Option<&str>, Model); 15] = [
    ("alphametic/alphametic.ast.html", None, models::alphametic),
    ("boards/boards.ast.md", Some("<BoardSize>5</BoardSize>"), |tally, _| {
        models::queens(tally, 5, &[], true)
    }),
    ("change/change.ast.md", Some("11 5 2 1"), |tally, _| models::change(tally, 11, &[5, 2, 1], &[])),
    ("common/common.ast.md", Some(""), models::common),
    ("crew/crew.ast.md", Some(""), models::crew),
    ("jugs/jugs.ast.md", Some("3 5 4"), models::jugs),
    ("magic/magic.ast.md", Some(""), models::magic),
    ("nqueens/nqueens.ast.html", Some("6"), |tally, _| models::queens(tally, 6, &[], false)),
    ("parser/parser.ast.md", None, models::parser),
    ("regex/regex.ast.md", None, models::regex),
    ("river/river.ast.md", Some("3 2"), models::river),
    ("sudoku/sudoku.ast.html", None, models::sudoku),
    ("tictactoe/tictactoe.ast.md", Some(""), models::tictactoe),
    ("timetable/timetable.ast.md", Some(""), models::timetable),
    ("tour/tour.ast.md", Some(""), models::tour),
];

#[test]
fn the_page_of_every_example_agrees_with_an_independent_count() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    // The one more is in XSLT.
    assert_eq!(
        fs::read_dir(&folder).unwrap().filter(|it| it.as_ref().unwrap().path().is_dir()).count(),
        EXAMPLES.len() + 1
    );
    for (name, input, model) in EXAMPLES {
        let path = folder.join(name);
        let input =
            input.map_or_else(|| fs::read_to_string(path.with_file_name("input.txt")).unwrap(), String::from);
        let (page, mut tally) = (Page::of_file(&path, &input, DEFAULT_TREE_NODES), Tally::default());
        model(&mut tally, &input);

        let run = &page.nodes[0];
        assert_eq!(
            [run.choices, run.failures, run.results, run.calls],
            [tally.choices, tally.failures, tally.results, tally.calls],
            "{name}"
        );
        let mut answers = page.details("succeed");
        answers.retain(|it| tally.answers.iter().any(|answer| answer == it));
        assert_eq!(answers, tally.answers, "{name}");
        assert!(page.output.contains(&tally.printed), "{name}: {} is not in {}", tally.printed, page.output);
        assert_eq!(page.output, crate::astarte("run", &path, &[], &input).1, "{name}");
    }
}
