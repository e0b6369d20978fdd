use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{MOST_RUNS, Playground};
use astarte_lang::Limits;

const SMALL: Limits = Limits { steps: Some(10_000_000), memory: 4 << 20, output: Some(1000) };

struct Page(Playground);

impl Page {
    fn new() -> Self {
        Self(Playground::new(SMALL))
    }

    fn ask(&self, request: Value) -> Value {
        serde_json::from_str(&self.0.answer(request.to_string().as_bytes())).unwrap()
    }

    fn start(&self, run: &str, listings: &[&str]) -> Value {
        let imports =
            json!({ "../lib/one.html": "<meta charset=windows-1252><pre>\n%+ Let one = \"é\".\n</pre>" });
        let program = json!({ "listings": listings, "imports": imports });
        self.ask(json!({ "start": { "run": run, "program": program, "arguments": ["svg"] } }))
    }

    /// Runs until it waits or ends. The last slice has all the output.
    fn resume(&self, run: &str, mut input: &str, ends_input: bool) -> Value {
        let mut output = String::new();
        loop {
            let mut slice =
                self.ask(json!({ "resume": { "run": run, "input": input, "ends_input": ends_input } }));
            output += slice["output"].as_str().unwrap_or_default();
            input = "";
            if slice["state"] != "paused" {
                slice["output"] = output.into();
                return slice;
            }
        }
    }
}

fn run(listings: &[&str]) -> Value {
    let page = Page::new();
    assert_eq!(page.start("a", listings), json!({ "compiles": true, "messages": [] }));
    page.resume("a", "", true)
}

#[test]
fn runs_wait_for_their_own_input() {
    let page = Page::new();
    let echo =
        "Execute Write[\"? \"]. While not atEnd? bxStdin do Writeln[readLine bxStdin]. %While %Execute";
    for name in ["a", "b"] {
        page.start(name, &[echo]);
        let slice = page.resume(name, "", false);
        assert_eq!((&slice["state"], &slice["output"]), (&json!("needs_input"), &json!("? ")));
    }
    assert_eq!(page.resume("a", "one\n", false)["output"], "one\n");
    assert_eq!(page.resume("b", "two\n", false)["output"], "two\n");
    assert_eq!(page.resume("a", "", true)["state"], "finished");
    assert!(page.resume("a", "", true)["refusal"].is_string());
}

#[test]
fn the_longest_idle_run_makes_room() {
    let page = Page::new();
    for name in 0..=MOST_RUNS {
        page.start(&name.to_string(), &["Let a = 1."]);
    }
    assert_eq!(page.ask(json!({ "forget": { "run": "0" } })), false);
    assert_eq!(page.ask(json!({ "forget": { "run": "1" } })), true);
}

#[test]
fn a_program_has_its_chunks_imports_and_arguments() {
    let main = "Import \"../lib/one.html\".\nExecute\n  <<greet>>\n%Execute";
    assert_eq!(run(&[main, "<<greet>>=\nWrite(one :: commandLine).", "Let a = 1."])["output"], "ésvg");
}

#[test]
fn examples_follow_and_print_nothing() {
    let noisy = "Define noisy ?n = n | Write[\"!\"]. %Define Example noisy 1 == 1.";
    let slice = run(&[noisy, "Example true."]);
    assert_eq!(slice, json!({ "state": "finished", "output": "", "message": null, "examples_held": 2 }));
    let slice = run(&[noisy, "\nExample 1 == 2."]);
    assert_eq!((&slice["state"], &slice["examples_held"]), (&json!("stopped"), &json!(1)));
    assert_eq!(slice["message"]["place"]["start"][0], 1);
}

#[test]
fn a_place_is_in_its_listing_and_counts_characters() {
    for first in ["Let a = 1.\r\n\rLet c = 1.", "<<a>>\n<<a>>=\nLet a = 1.", ""] {
        let answer = Page::new().start("a", &[first, "\nLet b = \"😀\" ++ nothing."]);
        assert_eq!(answer["compiles"], false);
        assert_eq!(answer["messages"][0]["place"], json!({ "listing": 1, "start": [1, 15], "end": [1, 22] }));
    }
}

#[test]
fn each_limit_ends_a_run() {
    for (code, word) in [
        ("Execute While true do %While %Execute", "steps"),
        ("Define up ?n = n :: up(n + 1). Execute Ignore length(up 0). %Execute", "memory"),
        ("Execute While true do Writeln. %While %Execute", "output"),
    ] {
        let slice = run(&[code]);
        let message = slice["message"]["text"].as_str().unwrap();
        assert!(message.lines().next().unwrap().contains(word), "{message}");
        assert!(!message.contains("--max"), "{message}");
    }
}

#[test]
fn a_test_cannot_ask_for_more_than_a_page_may_have() {
    let program = json!({ "listings": ["Define spin ?n = spin n."], "imports": {} });
    let kind = json!({ "Expression": { "setup": "", "expression": "spin 1", "can_be_waived": false } });
    let test = json!({ "kind": kind, "limits": { "steps": null, "memory": u64::MAX, "output": null }, "requires": [] });
    let outcome = Page::new()
        .ask(json!({ "judge": { "program": program, "test": test, "checker": null, "forbid": [] } }));
    assert_eq!(outcome["verdict"], "NotGraded");
    assert!(outcome["explanation"].as_str().unwrap().contains("`astarte grade`"));
}

#[test]
fn a_failed_search_is_explained() {
    let page = Page::new();
    page.start(
        "a",
        &["Execute\n  Extract [$(?n)] from bxStdin.\n  Let k = each [1, 2].\n  {k > n}\n%Execute"],
    );
    let slice = page.resume("a", "5\n", true);
    let message = slice["message"]["text"].as_str().unwrap();
    assert!(
        message.contains("The first to get furthest made 1 choice") && message.contains("n = 5"),
        "{message}"
    );
}

#[test]
fn inspecting_finds_a_forbidden_name_outside_the_imports() {
    let imports = json!({ "program.ast": "Let two = length [1, 2]." });
    let program =
        json!({ "listings": ["Import \"program\".", "Let a = two + length []."], "imports": imports });
    let messages = Page::new().ask(json!({ "inspect": { "program": program, "forbid": ["length"] } }));
    assert_eq!(messages.as_array().unwrap().len(), 1, "{messages}");
    assert_eq!(messages[0]["place"], json!({ "listing": 1, "start": [0, 14], "end": [0, 20] }));
}

#[test]
fn a_saved_file_opens_and_another_does_not() {
    let file = |name: &str, text: &str| json!({ "name": name, "bytes": BASE64_STANDARD.encode(text) });
    let handout = file("a.html", "<h1>Task</h1>\n<pre>%+ one</pre>\n<p>Then</p>\n<pre>%+ two</pre>\n");
    let listings = json!([{ "start": 0, "end": 1 }, { "start": 1, "end": 2 }]);
    let document = json!({ "file": handout, "listings": listings, "questions": ["Why?"] });
    let edits = json!({ "listings": ["one", "a < b\nc"], "answers": ["So."] });
    let saved = Page::new().ask(json!({ "save": { "document": document, "edits": edits } }));
    let open = |file| Page::new().ask(json!({ "open": { "document": document, "file": file } }));
    assert_eq!(open(json!({ "name": "b.txt", "bytes": saved })), json!({ "edits": edits, "is_whole": true }));

    let refusal = |text| open(file("b.html", text))["refusal"].take();
    assert_eq!(refusal("<pre>%+ other</pre>"), "it was not saved from a.html, and has too few of its lines");
    assert_eq!(refusal("<p>Hello"), "there is no code in this file");
    assert!(refusal("%PDF-1.4").as_str().unwrap().contains("PDF"));
}

#[test]
fn the_pieces_of_a_line_make_the_line() {
    let words = Page::new().ask(json!({ "words": ["Let é = 1. %% so", ""] }));
    let first =
        json!([["keyword", "Let"], ["", " é = "], ["literal", "1"], ["", ". "], ["comment", "%% so"]]);
    assert_eq!(words, json!([first, []]));
}

#[test]
fn a_bad_request_is_refused() {
    for request in [&b""[..], b"\xff", b"{\"start\":{}}", b"{\"other\":1}", "[".repeat(100_000).as_bytes()] {
        assert!(Playground::new(SMALL).answer(request).starts_with("{\"refusal\":\"bad request"));
    }
    assert_eq!(Page::new().start("a", &[])["compiles"], false);
}
