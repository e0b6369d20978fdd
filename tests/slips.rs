//! One slip gets one message, and its fix gives the program that was meant.
//!
//! Each paragraph of a file in `slips/` is a program with one slip. One that is indented stands in [`BODY`].
//! Its last lines, which start with [`MEANT`], are what its writer meant it to print. Write those from the
//! program, and never from what a fix makes of it. The file's snapshot has each program with its message.

#[path = "support/fixes.rs"]
mod fixes;
mod support;

use std::ops::Range;
use std::path::Path;
use std::{env, fs};

use astarte_lang::analysis::{self, Class};
use astarte_lang::{Diagnostic, Limits, MemoryHost, Task};
use support::Mode;

const BODY: &str = "Execute\n  Let n = 3; xs = [1, 2, 3]; s = \"text\".\n  Var total := 0.\n";
const MEANT: &str = "\n%% meant: ";
const NAME: &str = "slip.ast";
const INPUT: &str = "7\n";

/// A word, and one that people write in its place.
const MIX_UPS: [(&str, &str); 16] = [
    (":=", "="),
    ("=", ":="),
    ("==", "="),
    ("=>", "->"),
    ("=>", "="),
    (".", ";"),
    (".", ".."),
    (")", "))"),
    ("++", "+"),
    ("++", "::"),
    ("::", "++"),
    ("_div_", "/"),
    ("from", "in"),
    ("then", ""),
    ("do", ""),
    ("Assign", "Let"),
];
/// Every so-manyth slip is tried, unless `ASTARTE_SAMPLE` is `all`.
const SAMPLING_STEP: usize = 13;
const MOST_FIXES: usize = 3;

#[test]
fn each_slip_has_one_message_whose_fix_keeps_the_meaning() {
    let mut wrong = Vec::new();
    insta::glob!("slips/*.txt", |path| {
        let slips = fs::read_to_string(path).unwrap();
        let told = slips.trim_end().split("\n\n").map(|paragraph| {
            let (slip, meant) =
                paragraph.split_once(MEANT).unwrap_or_else(|| panic!("what is meant by {paragraph}"));
            let code =
                if slip.starts_with(' ') { format!("{BODY}{slip}\n%Execute\n") } else { format!("{slip}\n") };
            let errors = errors(&code);
            let told = format!("{slip}\n{}", String::from_iter(errors.iter().map(|it| summary(it, &code))));
            let printed = errors.first().and_then(|it| fixes::applied(&code, it)).map(|it| output(&it));
            if errors.len() != 1
                || printed.as_ref().is_some_and(|it| *it != meant.replace(MEANT, "\n") + "\n")
            {
                wrong.push(format!("{told}    after its fix: {printed:?}\n"));
            }
            told
        });
        let told = told.collect::<Vec<_>>().join("\n");
        insta::with_settings!({ snapshot_path => "slips/snapshots", snapshot_suffix => "", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(support::stem(path), told);
        });
    });
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Each program in `slips/programs/` is right. One word at a time is made wrong, and each fix is made in turn, as
/// the grader would. Whatever compiles after that must print what the right program does.
#[test]
fn following_the_fixes_of_a_longer_program_keeps_its_meaning() {
    let step = if env::var("ASTARTE_SAMPLE").as_deref() == Ok("all") { 1 } else { SAMPLING_STEP };
    let (mut refused, mut mended, mut changed) = (0, 0, Vec::new());
    for path in support::programs("slips/programs") {
        let right = fs::read_to_string(&path).unwrap();
        assert!(errors(&right).is_empty(), "{}", path.display());
        let meant = output(&right);
        for (word, wrong) in slips_in(&right).step_by(step) {
            let code = [&right[..word.start], &wrong, &right[word.end..]].concat();
            if errors(&code).is_empty() {
                continue;
            }
            refused += 1;
            match with_fixes_made(code) {
                Some(fixed) if output(&fixed) == meant => mended += 1,
                Some(fixed) => changed.push(format!("{wrong:?} for {:?} ends as\n{fixed}", &right[word])),
                None => {}
            }
        }
    }
    println!("of {refused} slips, the fixes mend {mended} and change the meaning of {}", changed.len());
    // A slip can leave no trace, as when `Writeln.` loses its name.
    assert!(changed.len() <= 1, "{}", changed.join("\n"));
    assert!(mended * 5 > refused * 4, "{mended} of {refused}");
}

/// The program once it compiles, if making the first error's fix each time gets it there.
fn with_fixes_made(mut code: String) -> Option<String> {
    for _ in 0..=MOST_FIXES {
        let Some(error) = errors(&code).into_iter().next() else { return Some(code) };
        code = fixes::applied(&code, &error)?;
    }
    None
}

/// The likely slips in a right program, each as the bytes to replace and what to put there.
fn slips_in(code: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    analysis::words(code).filter(|(class, _)| *class != Class::Comment).flat_map(move |(_, word)| {
        let text = &code[word.clone()];
        let mut wrong = Vec::from_iter(MIX_UPS.iter().filter(|it| it.0 == text).map(|it| it.1.to_owned()));
        let mut letters = Vec::from_iter(text.chars());
        match letters[..] {
            ['"' | '\'' | '0'..='9', ..] => {}
            ['?' | '_', _, ..] => wrong.push(text.trim_matches(['?', '_']).to_owned()),
            [first, ..] if first.is_alphabetic() => {
                let recased = if first.is_uppercase() {
                    first.to_ascii_lowercase()
                } else {
                    first.to_ascii_uppercase()
                };
                wrong.push(format!("{recased}{}", &text[1..]));
                wrong.extend(first.is_uppercase().then(String::new));
                if letters.len() > 3 {
                    letters.remove(2);
                    wrong.push(String::from_iter(letters));
                }
            }
            _ => wrong.push(String::new()),
        }
        wrong.into_iter().map(move |it| (word.clone(), it))
    })
}

fn errors(code: &str) -> Vec<Diagnostic> {
    let mut files = MemoryHost::default();
    files.add_file(NAME, code);
    fixes::errors(&files, Path::new(NAME))
}

/// What the program prints, or else its errors.
fn output(code: &str) -> String {
    let (compilation, mut host) = support::compile_code(code, Mode::USUAL);
    if compilation.program.is_none() {
        return support::reports(&compilation);
    }
    host.set_input(INPUT);
    let limits = Limits { steps: Some(5_000_000), ..Limits::default() };
    support::run(&compilation, Task::Execute, &mut host, Mode::USUAL, limits);
    host.output().to_owned()
}

fn summary(error: &Diagnostic, code: &str) -> String {
    let places = error.labels.iter().map(|it| format!("«{}» {}", &code[it.place.range.clone()], it.text));
    let mut told = format!("    => {}\n       {}\n", error.message, places.collect::<Vec<_>>().join("; "));
    told.extend(error.notes.iter().map(|note| format!("       note: {note}\n")));
    told.extend(error.help.iter().map(|help| format!("       help: {}\n", help.replace('\n', "\n       "))));
    told.extend(error.fix.iter().map(|fix| format!("       fix: {}\n", fix.title)));
    told
}

#[test]
fn the_fix_of_every_message_works() {
    let mut fixed = 0;
    for path in
        ["names", "syntax", "types"].iter().flat_map(|it| support::programs(&format!("messages/{it}")))
    {
        let (name, code, mut files) =
            (support::file_name(&path), fs::read_to_string(&path).unwrap(), MemoryHost::default());
        files.add_file(name, code.clone());
        fixed += fixes::errors(&files, name)
            .iter()
            .filter_map(|it| fixes::assert_works(&files, name, &code, it))
            .count();
    }
    assert!(fixed > 40, "{fixed}");
}
