//! What the toolchain says about programs with mistakes.
//!
//! Each program in `messages/GROUP/` is checked and, if it compiles, run and tested. Its snapshot
//! holds the program beside all that was said, so that a message can be judged alone.

#[path = "messages/coverage.rs"]
mod coverage;
#[path = "messages/lookalikes.rs"]
mod lookalikes;
#[path = "messages/prompt.rs"]
mod prompt;
mod support;
#[path = "messages/warnings.rs"]
mod warnings;

use std::fs;

use astarte_lang::{Diagnostic, Limits, MemoryHost, Options, Task, check};
use support::{FolderHost, Mode, Outcome};

const LIMITS: Limits = Limits { steps: Some(1_000_000), memory: 1 << 20, output: Some(30) };

#[test]
fn each_mistake_has_its_message() {
    insta::glob!("messages/*/*.ast*", |path| {
        let checked = check(&mut FolderHost::beside(path), support::file_name(path), &Options::default());
        let mut said: Vec<String> =
            checked.diagnostics.iter().map(|it| checked.sources.render(it, false)).collect();
        if !checked.diagnostics.iter().any(|it| it.is_error()) {
            said.extend(stops(path, Mode::USUAL));
        }
        assert!(!said.is_empty(), "nothing was said about {}", path.display());

        let group = path.parent().map(support::file_name).unwrap();
        let name = support::stem(path);
        let settings = format!("messages/{}/snapshots", group.display());
        insta::with_settings!({ snapshot_path => settings, snapshot_suffix => "", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, format!("{}\n-----\n\n{}", fs::read_to_string(path).unwrap().trim_end(), said.join("\n")));
        });
    });
}

#[test]
fn faults_and_failures_read_the_same_without_the_optimiser() {
    // Where a limit is reached depends on how many steps and how much memory the code takes.
    for path in
        support::programs("messages/running").iter().filter(|it| !support::stem(it).starts_with("endless"))
    {
        let unoptimised = stops(path, Mode { optimised: false, ..Mode::USUAL });
        assert_eq!(stops(path, Mode::USUAL), unoptimised, "{}", path.display());
    }
}

#[test]
fn faults_failures_and_limits_read_the_same_in_native_code() {
    for path in support::programs("messages/running") {
        assert_eq!(stops(&path, Mode::USUAL), stops(&path, Mode::USUAL.native()), "{}", path.display());
    }
}

/// What `check` says of plain source, but for names that are never used.
fn said_of(code: &str) -> Vec<Diagnostic> {
    let mut host = MemoryHost::default();
    host.add_file("a.ast", code);
    let mut said = check(&mut host, "a.ast".as_ref(), &Options::default()).diagnostics;
    said.retain(|it| !it.message.ends_with("is never used"));
    said
}

/// `code` after the fix that a message about it carries, if it has one.
fn after_fix(code: &str, message: &Diagnostic) -> Option<String> {
    let mut edits = Vec::from_iter(&message.fix.as_ref()?.edits);
    edits.sort_by_key(|(place, _)| (place.range.start, place.range.end));
    Some(edits.iter().rfold(code.to_owned(), |code, (place, text)| {
        [&code[..place.range.start], text, &code[place.range.end..]].concat()
    }))
}

/// Why the run and each example stopped early.
fn stops(path: &std::path::Path, mode: Mode) -> Vec<String> {
    let mut host = FolderHost::beside(path);
    let compilation = support::compile(&mut host, path, mode);
    let examples = (0..compilation.program.as_ref().unwrap().example_count()).map(Task::Example);
    let outcomes = [Task::Execute]
        .into_iter()
        .chain(examples)
        .map(|task| support::run(&compilation, task, &mut host, mode, LIMITS));
    outcomes.filter_map(|Outcome { message, .. }| message).collect()
}
