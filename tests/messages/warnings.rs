//! Good programs get no warning, and a warning's fix gives the program that was meant.

use std::fs;
use std::path::{Path, PathBuf};

use astarte_lang::{Limits, MemoryHost, Options, check};

use crate::support::{self, FolderHost, Mode};
use crate::{after_fix, said_of};

/// Words from each warning that goes by a guess at what was meant.
const GUESSES: [&str; 3] = ["has no case for", "only the first way", "remembers its answers"];

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn none_is_about_our_own_programs() {
    let (folders, mut checked) = (["examples", "lang/library", "book/src", "tests/bench"], 0);
    for path in folders.iter().flat_map(|it| files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join(it))) {
        let (name, mut said) = (support::file_name(&path), Vec::new());
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        if path.components().any(|it| it.as_os_str() == "lang") {
            // With a line more, it is no longer known as the library's, which gets no warnings.
            let mut host = MemoryHost::default();
            host.add_file(name, format!("{text}\n"));
            said.push(check(&mut host, name, &Options::default()).diagnostics);
        } else if name.to_string_lossy().contains(".ast") {
            said.push(check(&mut FolderHost::beside(&path), name, &Options::default()).diagnostics);
        } else {
            let blocks =
                text.split("```astarte").skip(1).filter_map(|it| it.split_once('\n')?.1.split("```").next());
            said.extend(blocks.map(said_of));
        }
        checked += said.iter().filter(|said| !said.iter().any(|it| it.is_error())).count();
        let guess = said.iter().flatten().find(|it| GUESSES.iter().any(|words| it.message.contains(words)));
        assert_eq!(guess, None, "{}", path.display());
    }
    assert!(checked > 120, "{checked}");
}

#[test]
fn none_is_about_what_is_done_on_purpose() {
    for code in include_str!("on-purpose.txt").split("\n\n") {
        assert_eq!(said_of(code), [], "{code}");
    }
}

#[test]
fn a_change_between_two_calls_is_seen_however_it_comes_about() {
    let next = "Var step := 1. Define{memo} next ?n = n + !step. Define Set ?b, ?v. = Assign b := v. %Define";
    for rest in [
        "Execute Let k = each [1, 2]. Assign step := k. {next 1 == 3} %Execute",
        "Execute For ?k from [1, 2] do Set step, k. Ignore next 1. %For %Execute",
        "Let early = next 1. Execute Let same = step. Decrement same. Ignore next early. %Execute",
        "Define Round ?k. = Assign step := k. Ignore next 1. %Define Execute Round 1. Round 2. %Execute",
        "Define solve ?k = Assign step := k. next 1 %Define",
    ] {
        let said = said_of(&format!("{next} {rest}"));
        assert!(
            matches!(&said[..], [only] if only.message.contains("`step` can change")),
            "{rest}\n{said:?}"
        );
    }
}

#[test]
fn a_box_in_a_named_part_or_one_that_a_recursion_changes_counts_too() {
    for code in [
        "Species W = w(step: <:Integer:>). Let one = w(<: 1 :>). Define{memo} next ?n = n + !(step one).
         Execute Ignore next 1. Assign step one := 2. Ignore next 1. %Execute",
        "Var{nonshared} step := 0.
         Define{memo} f ?n = If n < 2 then !step else Increment step. f(n - 1) + f(n - 2) %If.
         Execute Ignore f 5. %Execute",
    ] {
        assert!(matches!(&said_of(code)[..], [only] if only.message.contains("`step` can change")), "{code}");
    }
}

#[test]
fn the_fix_for_a_split_gives_every_way() {
    let cuts = "cuts(?a ++ ?b) = (a, b) when a =/= [] and b =/= []";
    let show = "Execute Writeln[$[: cuts(each [\"a\", \"abc\"]) :]]. %Execute";
    let both = "[(\"a\",\"bc\"),(\"ab\",\"c\")]\n";
    for (code, meant) in [
        (format!("Define {cuts}. {show}"), both),
        (format!("Define case {cuts} else cuts ? = {{false}} %Define {show}"), both),
        (format!("Define cuts by case {cuts}. {show}"), both),
        ("Execute Write[$[: Choose matching [1, 2] case ? ++ [?x] ++ ? => x else => <false> %Choose :]]. %Execute".into(), "[1,2]"),
        ("Execute For ? ++ [?a] ++ ? ++ [?b] ++ ? from [[1, 2, 3]] do Write[$(a, b)]. %For %Execute".into(), "(1,2)(1,3)(2,3)"),
        ("Execute For ? ++ ?x :: ? from [] :: [[1, 2]] do Write[$x]. %For %Execute".into(), "12"),
        ("Execute For ? ++ \"ab\" ++ ? from [\"abab\"] do Write[\"!\"]. %For %Execute".into(), "!!"),
    ] {
        let [warning] = &said_of(&code)[..] else { panic!("{code}\n{:#?}", said_of(&code)) };
        let fixed = after_fix(&code, warning).unwrap();
        assert_eq!(said_of(&fixed), [], "{fixed}");
        assert_eq!(support::run_code(&fixed, Mode::USUAL, Limits::default()).1, meant, "{fixed}");
    }
}
