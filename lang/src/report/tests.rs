use std::ops::Range;

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::source::{Diagnostic, FileId, Place, Sources};

fn sources_of(files: &[(&str, &str)]) -> Sources {
    let mut sources = Sources::default();
    for (name, text) in files {
        sources.add(&crate::Tangled::new(name, text.as_bytes()));
    }
    sources
}

fn place(file: u32, range: Range<usize>) -> Place {
    Place { file: FileId(file), range }
}

/// From the first `start` in a file to the end of the next `end`.
fn between(sources: &Sources, file: u32, start: &str, end: &str) -> Place {
    let text = sources.text(FileId(file));
    let start = text.find(start).unwrap();
    place(file, start..start + text[start..].find(end).unwrap() + end.len())
}

#[test]
fn labels_in_any_order_and_in_several_files() {
    let main = format!("Let n = 1.\n{}\tWrite[n + \"é♛\" + m].\n", "\n".repeat(98));
    let sources = sources_of(&[("lib.ast", "Let m = true."), ("main.ast", &main)]);
    let error = Diagnostic::error("these cannot be added")
        .label(between(&sources, 1, "m]", "m"), "a Boolean")
        .label(between(&sources, 0, "true", "true"), "made here")
        .label(between(&sources, 1, "n =", "n"), "an Integer")
        .label(between(&sources, 1, "\"é", "♛\""), "a String")
        .note("One line.\n  an indented one\nA third.")
        .help("a long help is wrapped, ".repeat(3) + "but `never in the middle of quoted code` like this");
    assert_snapshot!(sources.render(&error, false));
}

#[test]
fn no_label() {
    let warning = Diagnostic::warning("nothing to run").help("add an `Execute`");
    assert_snapshot!(Sources::default().render(&warning, false));
}

#[test]
fn empty_ranges_and_the_end_of_the_file() {
    let sources = sources_of(&[("a.ast", "f(x\r\ng(\r\n"), ("empty.ast", "")]);
    let error = Diagnostic::error("unfinished")
        .label(place(0, 9..9), "the file ends")
        .label(place(0, 3..3), "the line ends")
        .label(place(1, 0..0), "nothing");
    assert_snapshot!(sources.render(&error, false));
}

#[test]
fn a_label_of_many_lines_shows_its_ends() {
    let sources = sources_of(&[("a.ast", &format!("x\rIf a then\r{}%If\r", "  b\r".repeat(10_000)))]);
    let error = Diagnostic::error("no `else`").label(between(&sources, 0, "If", "%If"), "this `If`");
    assert_snapshot!(sources.render(&error, false));
}

#[test]
fn a_long_line_is_cut() {
    let sources = sources_of(&[("a.ast", &format!("{0}oops{0}", "é ".repeat(1_000_000)))]);
    let error = Diagnostic::error("unknown").label(between(&sources, 0, "oops", "oops"), "this");
    assert_snapshot!(sources.render(&error, false));
}

#[test]
fn text_stays_text() {
    let sources = sources_of(&[("\x1b[2J.ast", "\x0b\x0c\u{85}\u{2028}\n\x1b[1m\u{202e} │ x")]);
    let error = Diagnostic::error("a\x07\r").label(between(&sources, 0, "x", "x"), "b\n\u{9b}").help("\x1b");
    assert_snapshot!(sources.render(&error, false));
}

fn without_colour(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |plain, piece| plain + piece.split_once('m').unwrap().1)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_label_is_shown_and_colour_changes_nothing_else(
        pieces in prop::collection::vec(
            select(&["a", " ", "\t", "é", "字", "e\u{301}", "\n", "\r", "\r\n", "\x0c", "\x1b", "│", "\u{a0}",
                "a stretch that is long enough to have a line cut when it comes two or three times"]),
            0..30,
        ),
        ends in prop::collection::vec(any::<(Index, Index)>(), 1..5),
    ) {
        let text = pieces.concat();
        let sources = sources_of(&[("a.ast", &text)]);
        let mut error = Diagnostic::error("wrong");
        for (number, (start, end)) in ends.iter().enumerate() {
            let range = start.index(text.len() + 2)..end.index(text.len() + 2);
            error = error.label(place(0, range), format!("label {number}"));
        }
        let plain = sources.render(&error, false);
        for label in &error.labels {
            prop_assert_eq!(plain.matches(&label.text).count(), 1, "{}", plain);
        }
        prop_assert_eq!(plain.matches("a.ast").count(), 1, "{}", plain);
        prop_assert!(!plain.contains(" \n") && !plain.contains(['\x1b', '\r', '\x0c']), "{}", plain);
        let coloured = without_colour(&sources.render(&error, true));
        prop_assert_eq!(coloured.lines().map(str::trim_end).collect::<Vec<_>>(), plain.lines().collect::<Vec<_>>());
    }

    #[test]
    fn lines_and_columns_count_characters(
        lines in prop::collection::vec(("[aé♛\u{2028}]{1,300}", select(&["\n", "\r", "\r\n"])), 1..5),
    ) {
        let text: String = lines.iter().map(|(line, end)| format!("{line}{end}")).collect();
        let sources = sources_of(&[("a.ast", &text)]);
        let mut start = 0;
        for (number, (line, end)) in lines.iter().enumerate() {
            for (column, (at, _)) in line.char_indices().enumerate() {
                prop_assert_eq!(sources.line_column(FileId(0), start + at), (number + 1, column + 1));
            }
            start += line.len() + end.len();
        }
    }
}
