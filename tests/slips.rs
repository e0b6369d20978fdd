//! One slip gets one message, and the advice in it works.
//!
//! Each paragraph of a file in `slips/` is a program with one slip. One that is indented stands in [`BODY`].
//! The file's snapshot has each with its message, and with what its fix makes of it.

#[path = "support/fixes.rs"]
mod fixes;
mod support;

use std::fs;
use std::path::Path;

use astarte_lang::MemoryHost;

const BODY: &str = "Execute\n  Let n = 3; xs = [1, 2, 3]; s = \"text\".\n  Var total := 0.\n";

#[test]
fn each_slip_has_one_message() {
    let mut wrong = Vec::new();
    insta::glob!("slips/*.txt", |path| {
        let slips = fs::read_to_string(path).unwrap();
        let told = slips.trim_end().split("\n\n").map(|slip| {
            let (count, told) = told_of(slip);
            wrong.extend((count != 1).then(|| told.clone()));
            told
        });
        let told = told.collect::<Vec<_>>().join("\n");
        insta::with_settings!({ snapshot_path => "slips/snapshots", snapshot_suffix => "", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(support::stem(path), told);
        });
    });
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// How many errors the slip has, and what they say.
fn told_of(slip: &str) -> (usize, String) {
    let code = if slip.starts_with(' ') { format!("{BODY}{slip}\n%Execute\n") } else { format!("{slip}\n") };
    let (name, mut files) = (Path::new("slip.ast"), MemoryHost::default());
    files.add_file(name, code.clone());
    let errors = fixes::errors(&files, name);
    let mut told = format!("{slip}\n");
    for error in &errors {
        let places = error.labels.iter().map(|it| format!("«{}» {}", &code[it.place.range.clone()], it.text));
        told += &format!("    => {}\n       {}\n", error.message, places.collect::<Vec<_>>().join("; "));
        told.extend(error.notes.iter().map(|note| format!("       note: {note}\n")));
        told.extend(error.help.iter().map(|help| format!("       help: {help}\n")));
        if let Some(left) = fixes::assert_works(&files, name, &code, error) {
            told += &format!("       after its fix: {}\n", left.first().map_or("no error", |it| &it.message));
        }
    }
    (errors.len(), told)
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
