//! Small programs with their expectations beside them.
//!
//! `NAME.out` is a program's exact output (none, if it is missing), and `NAME.in` its input.
//! Comments in the program may ask for more:
//!
//! ```text
//! %% command: test    run its examples, not its Executes
//! %% exit: 2          the exit status that the command would give, if not 0
//! %% line: 7:12       a message points at that line, and perhaps that column
//! %% says: quot       a message holds that text, in any letter case
//! %% stderr: warning  something is said; `empty` asks that nothing is
//! ```

mod support;

use std::fs;
use std::path::Path;

use astarte_lang::{Limit, Limits, MemoryHost, Task, library};
use support::{End, FolderHost, Mode};

#[test]
fn semantics() {
    check_folder("language/semantics", &Mode::ALL);
}

#[test]
fn engine() {
    check_folder("language/engine", &Mode::ALL);
}

#[test]
fn documents() {
    check_folder("language/documents", &[Mode::USUAL]);
}

#[test]
fn programs() {
    check_folder("language/programs", &Mode::ALL[..2]);
}

/// Collecting at every chance takes quadratic time, so these longer programs run only part of the way.
#[test]
fn programs_under_collector_stress() {
    let limits = Limits { steps: Some(20_000), ..Limits::default() };
    for path in support::programs("language/programs") {
        for mode in Mode::ALL.into_iter().filter(|mode| mode.stressed) {
            let mut host = FolderHost::beside(&path);
            let compilation = support::compile(&mut host, &path, mode);
            let end = support::run(&compilation, Task::Execute, &mut host, mode, limits).end;
            assert!(matches!(end, End::Finished | End::Limit(Limit::Steps)), "{}: {end:?}", path.display());
            assert!(expected_output(&path).starts_with(host.streams.output()), "{}", path.display());
        }
    }
}

#[test]
fn library_examples_hold() {
    for package in library::packages() {
        for mode in Mode::ALL {
            let (compilation, _) = support::compile_code(package.text, mode);
            assert_eq!(support::reports(&compilation), "", "{}", package.name);
            let examples = compilation.program.as_ref().unwrap().example_count();
            assert!(examples > 0, "{} has no examples", package.name);
            for index in 0..examples {
                let outcome = support::run(
                    &compilation,
                    Task::Example(index),
                    &mut MemoryHost::default(),
                    mode,
                    Limits::default(),
                );
                assert_eq!(
                    outcome.end,
                    End::Finished,
                    "{}, example {}: {:?}",
                    package.name,
                    index + 1,
                    outcome.message
                );
            }
        }
    }
}

/// Otherwise a name that is added to one package would break a program that imports both.
#[test]
fn the_whole_library_can_be_imported_at_once() {
    let imports: String = library::PACKAGES.iter().map(|it| format!("Import \"{}\".", it.name)).collect();
    let stated = library::packages().flat_map(|package| {
        let offered = package.text.split("%+ implementation").next().unwrap();
        offered.lines().filter_map(|line| line.strip_prefix("%+   ")?.split_once(':')).map(|(name, _)| name)
    });
    let mut names: Vec<&str> = stated.filter(|name| !name.contains(' ')).collect();
    let uses: String = names.iter().map(|name| format!("Ignore ({name}). ")).collect();
    let code = format!("{imports} Execute {uses} %Execute");
    assert_eq!(support::run_code(&code, Mode::USUAL, Limits::default()).0.message, None);
    names.sort_unstable();
    assert!(names.len() > 150 && names.windows(2).all(|pair| pair[0] != pair[1]), "{names:?}");
}

fn check_folder(folder: &str, modes: &[Mode]) {
    let programs = support::programs(folder);
    let runs = programs.iter().flat_map(|path| modes.iter().map(move |&mode| (path, mode)));
    let shortfalls: Vec<String> = runs
        .filter_map(|(path, mode)| Some(format!("{} ({mode:?}): {}", path.display(), shortfall(path, mode)?)))
        .collect();
    assert!(shortfalls.is_empty(), "{}", shortfalls.join("\n"));
}

/// What is wrong with one run of a program.
fn shortfall(path: &Path, mode: Mode) -> Option<String> {
    let text = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    let wish =
        |key: &str| Some(text.split_once(&format!("%% {key}: "))?.1.split(['\r', '\n', '<']).next()?.trim());

    let mut host = FolderHost::beside(path);
    let compilation = support::compile(&mut host, path, mode);
    let mut said = support::reports(&compilation);
    let mut exit = if compilation.program.is_some() { "0" } else { "2" };
    let tasks: Vec<Task> = match (&compilation.program, wish("command")) {
        (None, _) => Vec::new(),
        (Some(program), Some("test")) => (0..program.example_count()).map(Task::Example).collect(),
        (Some(_), _) => vec![Task::Execute],
    };
    for task in tasks {
        if let Some(message) = support::run(&compilation, task, &mut host, mode, Limits::default()).message {
            said += &message;
            exit = "1";
        }
    }

    let own_words: String = said
        .lines()
        .filter(|line| !line.contains("%% says"))
        .collect::<String>()
        .replace(&support::stem(path), "");
    let points_at = |line| {
        [":", "\n"]
            .iter()
            .any(|end| said.contains(&format!("{}:{line}{end}", support::file_name(path).display())))
    };
    let is_right = exit == wish("exit").unwrap_or("0")
        && host.streams.output() == expected_output(path)
        && wish("line").is_none_or(points_at)
        && wish("says").is_none_or(|words| own_words.to_lowercase().contains(&words.to_lowercase()))
        && wish("stderr").is_none_or(|wanted| said.is_empty() == (wanted == "empty"));
    (!is_right).then(|| format!("exit {exit}, output {:?}\n{said}", host.streams.output()))
}

fn expected_output(program: &Path) -> String {
    fs::read_to_string(support::sibling(program, "out")).unwrap_or_default()
}
