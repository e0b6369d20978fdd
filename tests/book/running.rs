//! What a book or a page holds so that its programs can be run. The browser tests run them.

use std::io::{Cursor, Read};

use astarte_kit::playground::STAMP;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Scratch, attributes, files_under, texts};

const BUILD: [&str; 5] = ["book", "build", "course", "--wasm", "module.wasm"];

/// The command only packs the module, so here its first bytes and its stamp are enough.
fn course(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    scratch.write("module.wasm", format!("\0asm{STAMP}"));
    scratch
}

fn programs(scratch: &Scratch, page: &str) -> Value {
    let described = attributes(&scratch.page(page), "[data-playground]", "data-playground");
    serde_json::from_str::<Value>(&described[0]).unwrap()["programs"].take()
}

#[test]
fn only_the_module_of_this_version_is_taken() {
    let scratch = course(&[("course/a.ast", "Let a = 1.")]);
    let carries_one = cfg!(feature = "wasm");
    assert_eq!(scratch.run(&BUILD[..3]).succeeded().contains("`cargo standalone`"), !carries_one);
    assert_eq!(scratch.read("_book/a.html").contains("data-playground"), carries_one);
    scratch.run(&BUILD).ended(0);
    let packed =
        BASE64_STANDARD.decode(scratch.read("_book/playground/module.js").split('"').nth(1).unwrap());
    let mut module = String::new();
    flate2::read::GzDecoder::new(&*packed.unwrap()).read_to_string(&mut module).unwrap();
    assert_eq!(module, scratch.read("module.wasm"));
    for other in ["\0asm[astarte playground 0.0.0]", STAMP, ""] {
        scratch.write("module.wasm", other);
        assert!(scratch.run(&BUILD).ended(2).1.contains("module.wasm is not the WebAssembly module"));
    }
}

#[test]
fn a_listing_of_several_runs_tangles_as_they_did() {
    let page =
        "```\n%+ <<a>>=\n%+ Let a = 1.\n%+\n%+ Let b = 2.\n\n%+ <<a>>\n```\n\nAnd\n\n    %+ Let c = 3.\n";
    let scratch = course(&[("course/a.md", page)]);
    scratch.run(&BUILD).ended(0);
    assert_eq!(
        programs(&scratch, "_book/a.html")[0]["listings"],
        json!(["<<a>>=\nLet a = 1.\n\nLet b = 2.\n\n<<*>>=\n<<a>>", "Let c = 3."])
    );
}

#[test]
fn imports_come_along_unless_they_lie_outside_the_book() {
    let scratch = course(&[
        ("course/week/a.md", "```astarte,run\nImport \"../_lib/one\".\n```\n```astarte\nLet\n```"),
        ("course/week/c.md", "%+ Import \"../_lib/two\"."),
        ("course/_lib/one.ast", "Import \"two\"."),
        ("course/_lib/two.ast", "Let two = 2."),
        ("course/b.ast", "Import \"../private\"."),
        ("private.ast", "%% zebra\nLet a = 1."),
    ]);
    assert!(scratch.run(&BUILD).ended(0).1.contains("private.ast lies outside the book's folder"));
    let samples = programs(&scratch, "_book/week/a.html");
    assert_eq!(samples.as_array().unwrap().len(), 1);
    assert_eq!(samples[0]["imports"], json!({ "../_lib/one.ast": 0, "../_lib/two.ast": 1 }));
    // However many chapters import a file, its text stands in the book once.
    assert_eq!(programs(&scratch, "_book/week/c.html")[0]["imports"], json!({ "../_lib/two.ast": 1 }));
    let site = files_under(&scratch.path("_book"));
    assert_eq!(site.values().filter(|text| text.contains("Let two = 2.")).count(), 1);
    assert_eq!(programs(&scratch, "_book/b.html"), json!([]));
    assert!(files_under(&scratch.path("_book")).values().all(|text| !text.contains("zebra")));
}

const MANIFEST: &str = "format = 2\ntitle = 'T'\ndocument = 'task.md'\n\
    [[test]]\nname = 'open'\npoints = 1\nexpression = 'twice 1 == 2'\n\
    [[test]]\nname = 'zebra'\npoints = 1\nhidden = true\nexpression = 'twice 4 == 8 %% zebra'\n";
const MASTER: &str = "%+ Expect twice: Integer -> Integer.\n\
    %+ %% BEGIN SOLUTION\n%+ Define twice ?zebra = 2 * zebra.\n%+ %% END SOLUTION\n";
const ASSIGN: [&str; 6] = ["assign", "course/task", "--out", "course/release", "--wasm", "module.wasm"];

/// A course with an exercise whose secrets have the word `zebra`.
fn exercise(manifest: &str, master: &str) -> Scratch {
    course(&[("course/task/exercise.toml", manifest), ("course/task/task.md", master)])
}

/// Checks that the page's own program has the one public test, and a document with a hole.
#[track_caller]
fn assert_is_handout(scratch: &Scratch, page: &str) {
    let program = programs(scratch, page).as_array().unwrap().last().unwrap().clone();
    let tests = &program["exercise"]["tests"];
    assert_eq!((tests.as_array().unwrap().len(), &tests[0]["name"]), (1, &json!("open")));
    assert!(tests[0]["judged"]["limits"]["steps"].is_u64());
    let document = BASE64_STANDARD.decode(program["source"]["file"]["bytes"].as_str().unwrap()).unwrap();
    let document = String::from_utf8(document).unwrap();
    assert!(document.contains("YOUR CODE HERE") && !document.contains("zebra"), "{document}");
}

#[test]
fn an_exercise_brings_its_public_tests_and_no_secret() {
    let scratch = exercise(MANIFEST, MASTER);
    scratch.write("course/user.ast", "Import \"task/task.md\".");
    assert_eq!(scratch.run(&BUILD).ended(0).1, "");
    assert_is_handout(&scratch, "_book/task/task.html");
    assert!(files_under(&scratch.path("_book")).values().all(|text| !text.contains("zebra")));
}

#[test]
fn a_book_offers_a_handout_that_grades() {
    let scratch = exercise(&format!("show_solution = true\n{MANIFEST}"), MASTER);
    scratch.builds();
    assert_eq!(texts(&scratch.page("_book/task/task.html"), "a[download]"), ["task.md", "task-handout.zip"]);
    let zip = std::fs::read(scratch.path("_book/files/task/task-handout.zip")).unwrap();
    zip::ZipArchive::new(Cursor::new(zip)).unwrap().extract(scratch.path("got")).unwrap();
    assert!(files_under(&scratch.path("got")).values().all(|text| !text.contains("zebra")));
    let grade = |work| scratch.run(&["grade", "got/task-handout", work]).succeeded();
    assert!(grade("_book/files/task/task.md").contains("Score: 0 / 1 on the public tests"));
    assert!(grade("course/task/task.md").contains("Score: 1 / 1 on the public tests"));
}

#[test]
fn the_handouts_page_has_no_solution_even_where_a_book_may_show_it() {
    let sample = "\n```astarte,run\nImport \"task.md\".\n```\n";
    let scratch = exercise(&format!("show_solution = true\n{MANIFEST}"), &format!("{MASTER}{sample}"));
    scratch.run(&ASSIGN).ended(0);
    assert_is_handout(&scratch, "course/release/task-handout.html");
    assert!(!scratch.read("course/release/task-handout.html").contains("zebra"));

    let handed_in = scratch.run(&["grade", "course/task", "course/release/task-handout.html"]).succeeded();
    assert!(handed_in.contains("Press Save in it, and hand in that file."), "{handed_in}");

    // A book takes it as a file, not as a chapter.
    scratch.write("course/a.md", "[Work here](release/task-handout.html)").run(&BUILD).ended(0);
    assert_eq!(
        scratch.read("_book/files/release/task-handout.html"),
        scratch.read("course/release/task-handout.html")
    );
}

#[test]
fn the_handouts_page_takes_in_no_private_file() {
    let hidden =
        "[[test]]\nname = 'drawn'\npoints = 1\nhidden = true\ninput_file = 'in.svg'\nexpected = ''\n";
    let scratch = exercise(&format!("{MANIFEST}{hidden}"), &format!("![](in.svg)\n\n{MASTER}"));
    scratch.write("course/task/in.svg", "zebra").write("course/task/answer.ast", "Let zebra = 1.");
    assert!(scratch.run(&ASSIGN).ended(0).1.contains("a handout holds only its `given` files"));
    assert!(!scratch.read("course/release/task-handout.html").contains("data:image/svg"));

    scratch.write("course/task/task.md", format!("{MASTER}\n```astarte,run\nImport \"answer\".\n```\n"));
    let said = scratch.run(&ASSIGN).ended(0).1;
    assert!(said.contains("is not written as a page") && said.contains("which is out of date"), "{said}");
    assert!(!scratch.path("course/release/task-handout.html").exists());
}

#[test]
fn a_handouts_page_that_pictures_make_large_gets_a_warning() {
    let scratch = exercise(MANIFEST, &format!("![](a.png) ![](photo.png) ![](z.png)\n\n{MASTER}"));
    for name in ["a", "photo", "z"] {
        scratch.write(&format!("course/task/{name}.png"), "small");
    }
    assert!(!scratch.run(&ASSIGN).ended(0).1.contains("2.5 MB"));
    scratch.write("course/task/photo.png", "x".repeat(2_000_000));
    let said = scratch.run(&ASSIGN).ended(0).1;
    assert!(said.contains("over 2.5 MB") && said.contains("photo.png"), "{said}");
    assert_is_handout(&scratch, "course/release/task-handout.html");
}

#[test]
#[cfg_attr(feature = "wasm", ignore = "this build carries a module")]
fn with_no_module_a_command_does_the_rest_and_says_how_to_get_one() {
    let scratch = exercise(MANIFEST, MASTER);
    let advice = |said: String| said.lines().filter(|line| line.contains("`cargo standalone`")).count();
    assert_eq!(advice(scratch.run(&ASSIGN[..4]).ended(0).1), 1);
    assert!(!scratch.path("course/release/task-handout.html").exists());
    let weave = ["weave", "course/release/handout/task.md", "-o", "page.html"];
    assert_eq!(advice(scratch.run(&weave).ended(0).1), 1);
    assert_eq!(scratch.run(&[&weave[..], &["--static"]].concat()).ended(0).1, "");
    assert_eq!(scratch.run(&[&weave[..], &["--wasm", "module.wasm"]].concat()).ended(0).1, "");
    assert_is_handout(&scratch, "page.html");
}

#[test]
fn a_page_that_imports_a_master_is_private() {
    let scratch = exercise(MANIFEST, MASTER);
    scratch.write("user.ast", "Import \"course/task/task.md\".").write("course/a.md", "[a](user.html)");
    let said =
        scratch.run(&["weave", "user.ast", "--wasm", "module.wasm", "-o", "course/user.html"]).ended(0).1;
    assert!(said.contains("the page shows the solution that is in course/task/task.md"), "{said}");
    scratch.refuses(&["made from a master"]);
}

#[test]
fn output_is_markup_only_where_the_author_says_so() {
    let sample = "```astarte,run\nExecute Writeln[\"<b>\", $commandLine, \"</b>\"]. %Execute\n```\n";
    let scratch = Scratch::with(&[("course/a.md", &format!("{sample}\n{sample}\n```output,html\n```\n"))]);
    scratch.builds();
    let page = scratch.page("_book/a.html");
    assert_eq!(texts(&page, "pre.output"), ["<b>[]</b>"]);
    assert_eq!(attributes(&page, "main iframe", "sandbox"), ["allow-same-origin"]);
    assert!(attributes(&page, "main iframe", "srcdoc")[0].ends_with("<b>[\"html\"]</b>\n"));

    scratch.write("course/a.md", format!("{sample}\n```output,html\n<i></i>\n```\n"));
    scratch.refuses(&["is not what the program prints"]);
}
