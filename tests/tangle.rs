//! `astarte tangle`, as its user meets it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::SystemTime;

use tempfile::TempDir;

/// A folder that holds the document `notes.md`.
struct Folder(TempDir);

impl Folder {
    fn with(document: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::write(folder.path("notes.md"), document).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_astarte"));
        command.current_dir(self.0.path()).arg("tangle").args(args.split(' '));
        command
    }

    /// The exit status, standard output and standard error.
    fn run(&self, args: &str) -> (Option<i32>, String, String) {
        let output = self.command(args).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code(), text(output.stdout), text(output.stderr))
    }

    #[track_caller]
    fn prints(&self, args: &str, code: &str) {
        assert_eq!(self.run(args), (Some(0), code.to_owned(), String::new()));
    }

    #[track_caller]
    fn refuses(&self, args: &str, reason: &str) {
        let (status, output, message) = self.run(args);
        assert_eq!((status, output.as_str()), (Some(2), ""), "{message}");
        assert!(message.contains(reason), "no `{reason}` in:\n{message}");
    }
}

#[test]
fn prints_the_program_or_one_chunk() {
    let folder = Folder::with("%+ main\n\n%+ <<other>>=\n%+ root\n");
    folder.prints("notes.md --chunk other", "root\n");
    folder.refuses("notes.md --chunk otter", "Did you mean `<<other>>`?");
    let (status, code, warning) = folder.run("notes.md");
    assert_eq!((status, code.as_str()), (Some(0), "main\n"));
    assert!(warning.contains("notes.md:3:4") && warning.contains("never used"), "{warning}");
}

#[test]
fn says_what_it_cannot_read() {
    let folder = Folder::with("%PDF-1.7");
    folder.refuses("notes.md", "notes.md: this file is a PDF");
    folder.refuses("missing.md", "cannot read missing.md");
    folder.refuses(".", "it is a folder");
}

#[test]
fn a_bad_document_leaves_the_output_alone() {
    let folder = Folder::with("%+ <<missing>>\n");
    fs::write(folder.path("out"), "old").unwrap();
    folder.refuses("notes.md -o out", "no chunk named");
    assert_eq!(folder.read("out"), "old");
}

#[test]
fn writes_only_the_files_that_changed() {
    let folder = Folder::with("%+ <<file: a>>=\n%+ same\n%+ <<file: src\\b>>=\n%+ old\n");
    folder.prints("notes.md --out-dir out", "");
    File::options()
        .write(true)
        .open(folder.path("out/a"))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    fs::write(folder.path("notes.md"), folder.read("notes.md").replace("old", "new")).unwrap();
    folder.prints("notes.md --out-dir out", "");
    assert_eq!(folder.read("out/src/b"), "new\n");
    assert_eq!(fs::metadata(folder.path("out/a")).unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
}

#[test]
fn never_writes_over_the_document() {
    let document = "%+ code\n\n%+ <<file: notes.md>>=\n%+ code\n";
    let folder = Folder::with(document);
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
        let folder = Folder::with(&format!("%+ <<file: a>>=\n%+ x\n%+ <<file: {path}>>=\n%+ y\n"));
        folder.refuses("notes.md --out-dir out", reason);
        assert!(!folder.path("out").exists());
    }
}

#[test]
fn an_absolute_path_is_refused() {
    let folder = Folder::with("");
    fs::write(folder.path("notes.md"), format!("%+ <<file: {}>>=\n%+ x", folder.path("a").display()))
        .unwrap();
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
        let folder = Folder::with(&format!("%+ <<file: {path}>>=\n%+ x\n"));
        fs::write(folder.path("kept"), "kept").unwrap();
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
    let folder = Folder::with("%+ new\n");
    fs::write(folder.path("script"), "old").unwrap();
    fs::set_permissions(folder.path("script"), fs::Permissions::from_mode(0o750)).unwrap();
    folder.prints("notes.md -o script", "");
    assert_eq!(folder.read("script"), "new\n");
    assert_eq!(fs::metadata(folder.path("script")).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::with(&"%+ more than any pipe holds\n".repeat(50_000));
    let mut child = folder.command("notes.md").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
