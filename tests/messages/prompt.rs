//! The prompt says of an entry what `check` says of the same code in a file.

use std::path::Path;
use std::{fs, io};

use astarte_lang::session::{Console, Outcome, Reply, Session};
use astarte_lang::world::{FileSystem, Streams};
use astarte_lang::{Diagnostic, Input};

use crate::lookalikes::{DECLARATIONS, STATEMENTS, frame, slips};
use crate::support::{self, Mode};
use crate::{LIMITS, said_of};

/// No files, no input, and nobody to press Ctrl-C.
struct Nothing;

impl FileSystem for Nothing {
    fn read_file(&mut self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

impl Streams for Nothing {
    fn write_output(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn read_input(&mut self) -> Input {
        Input::End
    }
}

impl Console for Nothing {
    fn is_interrupted(&mut self) -> bool {
        false
    }
}

/// The reply to the last of some entries.
fn reply_to(entries: &[&str]) -> Reply {
    let mut session = Session::new(Box::new(Nothing), Mode::USUAL.settings(LIMITS));
    entries.iter().map(|entry| session.enter(&mut Nothing, entry)).collect::<Vec<_>>().pop().unwrap()
}

fn wording(said: Vec<Diagnostic>) -> Vec<(String, Option<String>)> {
    said.into_iter().map(|it| (it.message, it.help)).collect()
}

/// How the prompt differs from `check` on some statements, if it does.
fn difference_in_body(statements: &str) -> Option<String> {
    let (before, after) = frame(statements);
    let in_file = wording(said_of(&format!("{before}{statements}{after}")));
    let at_prompt = wording(reply_to(&[DECLARATIONS, STATEMENTS, statements]).diagnostics);
    assert!(!in_file.is_empty(), "{statements}");
    (in_file != at_prompt).then(|| format!("{statements}\n  file:   {in_file:?}\n  prompt: {at_prompt:?}"))
}

#[test]
fn declarations_get_the_same_messages() {
    let groups = ["names", "syntax", "types", "warnings"];
    let files = groups.iter().flat_map(|group| support::programs(&format!("messages/{group}")));
    let plain = files.filter(|path| path.extension().is_some_and(|it| it == "ast"));
    let declared = slips().filter(|it| !it.starts_with(' ')).map(String::from);
    let (mut compared, mut differences) = (0, Vec::new());
    for code in plain.map(|path| fs::read_to_string(path).unwrap()).chain(declared) {
        // Statements are a mistake only in a file, and a change to a box is told of only in the entry that makes it.
        let in_file = wording(said_of(&code));
        if in_file.iter().any(|(message, _)| message.contains("top level") || message.contains("remembers")) {
            continue;
        }
        let at_prompt = wording(reply_to(&[&code]).diagnostics);
        compared += 1;
        if in_file != at_prompt {
            differences.push(format!("{code}\n  file:   {in_file:?}\n  prompt: {at_prompt:?}"));
        }
    }
    assert!(compared > 150 && differences.is_empty(), "{compared}\n{}", differences.join("\n\n"));
}

#[test]
fn statements_get_the_same_messages() {
    let others = [
        "  Show (sort xs).",
        "  If n > 0 than Show n. %If",
        "  Show (length(reverse xs).",
        "  Let y = n\n  Show y.",
        "  Show (lenght xs).",
        "  Show (len(xs)).",
        "  Show (n / 3 == 4 / 3).",
        "  Writeln[$a].",
        "  Writeln[\"{n} boards\"].",
        "  Show [: n + 1 :].",
        "  Show Choose matching int n case other => 0 %Choose.",
        "  For ? ++ [?x] ++ ? from [xs] do Show x. %For",
    ];
    // A definition alone would be a top-level one, so each of these has a statement before it.
    let bodies = slips().filter(|it| it.starts_with(' ') && !it.contains("Example")).chain(others);
    let differences = Vec::from_iter(bodies.filter_map(|it| difference_in_body(&format!("  Show n.\n{it}"))));
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

#[test]
fn a_body_may_start_with_a_definition() {
    assert_eq!(difference_in_body("  Let y = n.\n  Show (y +)."), None);
}

#[test]
fn the_advice_to_import_can_be_followed() {
    let help = reply_to(&["sort"]).diagnostics.remove(0).help.unwrap();
    assert!(help.contains("`Import \"collect/sort\".`"), "{help}");
    let entries =
        ["Import \"collect/random\". Import \"collect/sort\". sort (shuffle [2, 1])", "sort [random 1, 2]"];
    for count in 1..=2 {
        assert!(
            matches!(reply_to(&entries[..count]).outcome, Outcome::Result { value, .. } if value == "[1,2]")
        );
    }
}

#[test]
fn a_change_that_makes_answers_stale_is_told_of_when_it_is_made() {
    let entries = [
        "Var step := 1.",
        "Define{memo} next ?n = n + !step.",
        "Assign step := 2.",
        "next 1",
        "Assign step := 3.",
        "next 1",
    ];
    let counts = (1..=entries.len()).map(|count| reply_to(&entries[..count]).diagnostics.len());
    assert_eq!(Vec::from_iter(counts), [0, 0, 0, 0, 1, 0]);
}
