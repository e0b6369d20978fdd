//! `astarte tangle`, as its user meets it.

use std::fs::{self, File};
use std::time::SystemTime;

use crate::scratch::{Ran, Scratch, words};

fn notes(document: &str) -> Scratch {
    Scratch::with(&[("notes.md", document)])
}

impl Scratch {
    fn tangle(&self, args: &str) -> Ran {
        self.run(&words(&format!("tangle {args}")))
    }

    #[track_caller]
    fn prints(&self, args: &str, code: &str) {
        assert_eq!(self.tangle(args).ended(0), (code.to_owned(), String::new()));
    }

    #[track_caller]
    fn refuses(&self, args: &str, reason: &str) {
        let (output, message) = self.tangle(args).ended(2);
        assert!(output.is_empty() && message.contains(reason), "no `{reason}` in:\n{output}{message}");
    }
}

#[test]
fn prints_the_program_or_one_chunk() {
    let folder = notes("%+ main\n\n%+ <<other>>=\n%+ root\n");
    folder.prints("notes.md --chunk other", "root\n");
    folder.refuses("notes.md --chunk otter", "Did you mean `<<other>>`?");
    let (code, warning) = folder.tangle("notes.md").ended(0);
    assert_eq!(code, "main\n");
    assert!(warning.contains("notes.md:3:4") && warning.contains("never used"), "{warning}");
}

#[test]
fn a_mistake_in_one_root_stops_only_what_leads_to_it() {
    let folder = notes(
        "%+ <<good>>=\n%+ fine\n%+ <<bad>>=\n%+ <<none>>\n%+ <<loop>>=\n%+ <<loop>>\n%+ <<via>>=\n%+ <<bad>>",
    );
    folder.prints("notes.md --chunk good", "fine\n");
    folder.refuses("notes.md --chunk via", "no chunk named `<<none>>`");
    folder.refuses("notes.md --chunk loop", "contains itself");
}

#[test]
fn what_looks_like_a_chunks_name_is_filled_in_or_warned_of() {
    for (line, code, help) in [
        ("<<the << sign>>", "shift", ""),
        ("f(<<the << sign>>, a <<<greeting>>)", "f(shift, a <hello)", ""),
        (r#"echo "@<<greeting>> @<<other>>""#, r#"echo "<<greeting>> @<<other>>""#, ""),
        ("a<<b>>c; cat <<END >>log %% <<greeting>>", "a<<b>>c; cat <<END >>log %% <<greeting>>", ""),
        ("<< a << b<c<d>>", "<< a << b<c<d>>", ""),
        ("say <<greting>>", "say <<greting>>", "Did you mean `<<greeting>>`?"),
        (r#"echo "<<greeting>>""#, r#"echo "<<greeting>>""#, "inside a string"),
        ("<<the >> sign>>=", "<<the >> sign>>=", "cannot have `>>`"),
    ] {
        let folder =
            notes(&format!("%+ {line}\n\n%+ <<greeting>>=\n%+ hello\n%+ <<the << sign>>=\n%+ shift"));
        let (printed, said) = folder.tangle("notes.md --chunk *").ended(0);
        assert_eq!(printed, format!("{code}\n"));
        assert!(said.contains(help) && said.is_empty() == help.is_empty(), "{line}: {said}");
    }
}

#[test]
fn says_what_it_cannot_read() {
    let folder = notes("%PDF-1.7");
    folder.refuses("notes.md", "notes.md: this file is a PDF");
    folder.refuses("missing.md", "cannot read missing.md");
    folder.refuses(".", "it is a folder");
}

#[test]
fn a_bad_document_leaves_the_output_alone() {
    let folder = notes("%+ <<missing>>\n");
    folder.write("out", "old");
    folder.refuses("notes.md -o out", "no chunk named");
    assert_eq!(folder.read("out"), "old");
}

#[test]
fn only_astarte_loses_its_no_break_spaces() {
    let document = "%+ 'a\u{a0}b'\n%+ <<file: c.py>>=\n%+ 'c\u{202f}d'\n";
    let page = "<p>%+ x&nbsp;=<pre>%+&nbsp;&nbsp;&nbsp;'a&nbsp;b'";
    let folder = Scratch::with(&[("notes.md", document), ("notes.ast.md", document), ("notes.html", page)]);
    folder.prints("notes.md", "'a\u{a0}b'\n");
    folder.prints("notes.html", "x =\n  'a\u{a0}b'\n");
    folder.prints("notes.ast.md", "'a b'\n");
    folder.prints("notes.ast.md --out-dir out", "");
    assert_eq!(folder.read("out/c.py"), "'c\u{202f}d'\n");
}

#[cfg(unix)]
#[test]
fn a_new_script_is_executable() {
    use std::os::unix::fs::PermissionsExt;
    let folder = notes(
        "%+ #!/bin/sh\n%+ <<file: new>>=\n%+ #!/bin/sh\n%+ <<file: old>>=\n%+ #!/bin/sh\n%+ <<file: data>>=\n%+ #",
    );
    folder.write("out/old", "");
    folder.prints("notes.md --out-dir out", "");
    folder.prints("notes.md -o out/main", "");
    let is_executable =
        |name| fs::metadata(folder.path("out").join(name)).unwrap().permissions().mode() & 0o100 != 0;
    assert_eq!(["new", "main", "old", "data"].map(is_executable), [true, true, false, false]);
}

#[test]
fn writes_only_the_files_that_changed() {
    let folder = notes("%+ <<file: a>>=\n%+ same\n%+ <<file: src\\b>>=\n%+ old\n");
    folder.prints("notes.md --out-dir out", "");
    let unchanged = File::options().write(true).open(folder.path("out/a")).unwrap();
    unchanged.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    folder.edit("notes.md", "old", "new");
    folder.prints("notes.md --out-dir out", "");
    assert_eq!(folder.read("out/src/b"), "new\n");
    assert_eq!(fs::metadata(folder.path("out/a")).unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
}

#[test]
fn never_writes_over_the_document() {
    let document = "%+ code\n\n%+ <<file: notes.md>>=\n%+ code\n";
    let folder = notes(document);
    for args in ["notes.md -o ./notes.md", "notes.md -o new/../notes.md", "notes.md --out-dir ."] {
        folder.refuses(args, "would overwrite");
    }
    assert_eq!(folder.read("notes.md"), document);
}

#[test]
fn one_bad_path_stops_every_file() {
    let cases = [
        ("../b", "`..`"),
        ("b\\..\\..\\c", "`..`"),
        ("b:c", "relative"),
        ("b/", "names no file"),
        ("", "names no file"),
        ("./A", "clashes"),
        ("a/b", "clashes"),
    ];
    for (path, reason) in cases {
        let folder = notes(&format!("%+ <<file: a>>=\n%+ x\n%+ <<file: {path}>>=\n%+ y\n"));
        folder.refuses("notes.md --out-dir out", reason);
        assert!(!folder.path("out").exists());
    }
}

#[test]
fn an_absolute_path_is_refused() {
    let folder = notes("");
    folder.write("notes.md", format!("%+ <<file: {}>>=\n%+ x", folder.path("a").display()));
    folder.refuses("notes.md --out-dir out", "relative");
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_the_folder() {
    for (target, path, reason) in [
        ("..", "link/a", "out of the folder"),
        ("../kept", "link", "out of the folder"),
        ("../new", "link", "broken link"),
    ] {
        let folder = notes(&format!("%+ <<file: {path}>>=\n%+ x\n"));
        folder.write("kept", "kept");
        fs::create_dir(folder.path("out")).unwrap();
        std::os::unix::fs::symlink(target, folder.path("out/link")).unwrap();
        folder.refuses("notes.md --out-dir out", reason);
        assert_eq!(
            (fs::read_dir(folder.path("")).unwrap().count(), folder.read("kept")),
            (3, "kept".to_owned())
        );
    }
}

#[cfg(unix)]
#[test]
fn a_script_stays_executable() {
    use std::os::unix::fs::PermissionsExt;
    let folder = notes("%+ new\n");
    folder.write("script", "old");
    fs::set_permissions(folder.path("script"), fs::Permissions::from_mode(0o750)).unwrap();
    folder.prints("notes.md -o script", "");
    assert_eq!(folder.read("script"), "new\n");
    assert_eq!(fs::metadata(folder.path("script")).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_file_that_a_person_made_or_edited_stops_every_file() {
    let folder = notes("%+ <<file: a>>=\n%+ one\n%+ <<file: b>>=\n%+ one\n");
    folder.write("out/b", "mine").refuses("notes.md --out-dir out", "b is not on record as astarte's");
    folder.write("out/b", "one\n").prints("notes.md --out-dir out", "");
    folder.write("out/b", "edited").edit("notes.md", "one", "two");
    folder.refuses("notes.md --out-dir out", "b has been edited");
    folder.edit("notes.md", "file: b", "file: c").refuses("notes.md --out-dir out", "b has been edited");
    assert_eq!([folder.read("out/a"), folder.read("out/b")], ["one\n", "edited"]);
    folder.write("out/a", "one\r\n").write("out/b", "one\r\n").tangle("notes.md --out-dir out").succeeded();
    assert_eq!((folder.read("out/a"), folder.path("out/b").exists()), ("two\n".into(), false));
}

#[test]
fn two_documents_share_a_folder_but_not_a_file() {
    let folder = notes("%+ <<file: src/a>>=\n%+ a\n");
    folder.prints("notes.md --out-dir out", "");
    folder.write("other.md", "%+ <<file: b>>=\n%+ b\n").prints("other.md --out-dir out", "");
    folder
        .edit("other.md", "file: b", "file: src/a")
        .refuses("other.md --out-dir out", "was made from notes.md");

    // The document is renamed, and then its file.
    fs::rename(folder.path("notes.md"), folder.path("new.md")).unwrap();
    folder.edit("new.md", "%+ a", "%+ new").prints("new.md --out-dir out", "");
    folder.edit("new.md", "src/a", "c").tangle("new.md --out-dir out").succeeded();
    assert_eq!(["src", "b", "c"].map(|name| folder.path("out").join(name).exists()), [false, true, true]);

    // A file that has been deleted is anyone's to take, and to keep.
    fs::remove_file(folder.path("out/c")).unwrap();
    folder.edit("other.md", "src/a", "c").tangle("other.md --out-dir out").succeeded();
    folder.edit("other.md", "%+ b", "%+ later").prints("other.md --out-dir out", "");
}

#[test]
fn documents_that_are_tangled_at_once_all_keep_their_files() {
    let folder = notes("");
    let tangle_all = |code: &str| {
        let start = |number| {
            folder.write(&format!("{number}.md"), format!("%+ <<file: {number}>>=\n%+ {code}\n"));
            folder.start(&words(&format!("tangle {number}.md --out-dir out")))
        };
        Vec::from_iter((0..6).map(start)).iter_mut().all(|child| child.wait().unwrap().success())
    };
    assert!(tangle_all("old") && tangle_all("new"));
}

#[test]
fn the_ledger_is_neither_written_over_nor_trusted_when_damaged() {
    let folder = notes("%+ <<file: .astarte-files>>=\n%+ x\n");
    folder.refuses("notes.md --out-dir out", "keeps its list of files there");
    folder.write("out/.astarte-files", "<<<<<<< HEAD").refuses("notes.md --out-dir out", "it is damaged");
}
