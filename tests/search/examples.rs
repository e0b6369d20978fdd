//! The page of each example has the counts and the results of a model that shares no code with it.

use std::fs;
use std::path::Path;

use astarte_lang::limits::DEFAULT_TREE_NODES;
use astarte_lang::search::How::{self, *};

use crate::models::{self, Tally};
use crate::page::Page;

type Model = fn(&mut Tally, &str);
type Pick = (How, u64);

/// Each with its input, if that is not its `input.txt`; and the ending that has its answers, with their number.
const EXAMPLES: [(&str, Option<&str>, Model, Pick); 15] = [
    ("alphametic/alphametic.ast.html", None, models::alphametic, (Collected, 2)),
    (
        "boards/boards.ast.md",
        Some("<BoardSize>5</BoardSize>"),
        |it, _| models::queens(it, 5, &[], true),
        (Collected, 10),
    ),
    (
        "change/change.ast.md",
        Some("11 5 2 1"),
        |it, _| models::change(it, 11, &[5, 2, 1], &[]),
        (Collected, 11),
    ),
    ("common/common.ast.md", Some(""), models::common, (FinishedWithNoChoice, 1)),
    ("crew/crew.ast.md", Some(""), models::crew, (Failed, 2)),
    ("jugs/jugs.ast.md", Some("3 5 4"), models::jugs, (Finished, 1)),
    ("magic/magic.ast.md", Some(""), models::magic, (Collected, 16)),
    (
        "nqueens/nqueens.ast.html",
        Some("6"),
        |it, _| models::queens(it, 6, &[], false),
        (FailedAfterPrinting, 4),
    ),
    ("parser/parser.ast.md", None, models::parser, (Collected, 4)),
    ("regex/regex.ast.md", None, models::regex, (Finished, 1)),
    ("river/river.ast.md", Some("3 2"), models::river, (FinishedWithNoChoice, 1)),
    ("sudoku/sudoku.ast.html", None, models::sudoku, (Collected, 1)),
    ("tictactoe/tictactoe.ast.md", Some(""), models::tictactoe, (FinishedWithNoChoice, 1)),
    ("timetable/timetable.ast.md", Some(""), models::timetable, (Finished, 1)),
    ("tour/tour.ast.md", Some(""), models::tour, (Failed, 2)),
];

#[test]
fn the_page_of_every_example_agrees_with_an_independent_count() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    // The one more is in XSLT.
    assert_eq!(
        fs::read_dir(&folder).unwrap().filter(|it| it.as_ref().unwrap().path().is_dir()).count(),
        EXAMPLES.len() + 1
    );
    for (name, input, model, pick) in EXAMPLES {
        let path = folder.join(name);
        let input =
            input.map_or_else(|| fs::read_to_string(path.with_file_name("input.txt")).unwrap(), String::from);
        let (page, mut tally) = (Page::of_file(&path, &input, DEFAULT_TREE_NODES), Tally::default());
        model(&mut tally, &input);

        assert_eq!(page.pick().map(|(how, _, threads)| (how, threads)), Some(pick), "{name}");
        let got_through = |how: How| !how.is_failure() && how != FinishedWithNoChoice;
        assert_eq!(
            [page.choices(), page.threads(How::is_failure), page.threads(got_through), page.calls()],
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
