//! What a book holds so that its programs can be run. The browser tests run them.

use astarte_kit::playground::STAMP;
use serde_json::{Value, json};

use crate::support::{Scratch, attributes, files_under, texts};

const BUILD: [&str; 5] = ["book", "build", "course", "--wasm", "module.wasm"];

/// The command only copies the module, so here its first bytes and its stamp are enough.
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
    scratch.builds();
    assert!(!scratch.read("_book/a.html").contains("data-playground"));
    scratch.run(&BUILD).ended(0);
    assert_eq!(scratch.read("_book/playground/astarte.wasm"), scratch.read("module.wasm"));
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
        ("course/_lib/one.ast", "Import \"two\"."),
        ("course/_lib/two.ast", "Let two = 2."),
        ("course/b.ast", "Import \"../private\"."),
        ("private.ast", "%% zebra\nLet a = 1."),
    ]);
    assert!(scratch.run(&BUILD).ended(0).1.contains("private.ast lies outside the book's folder"));
    let samples = programs(&scratch, "_book/week/a.html");
    assert_eq!(samples.as_array().unwrap().len(), 1);
    assert_eq!(
        samples[0]["imports"],
        json!({ "../_lib/one.ast": "Import \"two\".", "../_lib/two.ast": "Let two = 2." })
    );
    assert_eq!(programs(&scratch, "_book/b.html"), json!([]));
    assert!(files_under(&scratch.path("_book")).values().all(|text| !text.contains("zebra")));
}

#[test]
fn an_exercise_brings_its_public_tests_and_no_secret() {
    let manifest = "format = 1\ntitle = 'T'\ndocument = 'task.ast'\n\
        [[test]]\nname = 'open'\npoints = 1\nexpression = 'twice 1 == 2'\n\
        [[test]]\nname = 'zebra'\npoints = 1\nhidden = true\nexpression = 'twice 4 == 8 %% zebra'\n";
    let task = "Expect twice: Integer -> Integer.\n\
        %% BEGIN SOLUTION\nDefine twice ?zebra = 2 * zebra.\n%% END SOLUTION\n";
    let scratch = course(&[
        ("course/task/exercise.toml", manifest),
        ("course/task/task.ast", task),
        ("course/user.ast", "Import \"task/task\"."),
    ]);
    assert_eq!(scratch.run(&BUILD).ended(0).1, "");
    let tests = programs(&scratch, "_book/task/task.html")[0]["exercise"]["tests"].take();
    assert_eq!((tests.as_array().unwrap().len(), &tests[0]["name"]), (1, &json!("open")));
    assert!(tests[0]["judged"]["limits"]["steps"].is_u64());
    assert!(files_under(&scratch.path("_book")).values().all(|text| !text.contains("zebra")));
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
