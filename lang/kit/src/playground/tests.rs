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
        let program = json!({ "listings": listings, "names": ["Task 1", "Task 2"], "imports": imports });
        self.ask(json!({ "start": { "run": run, "program": program, "arguments": ["svg"] } }))
    }

    /// Runs until it waits or ends. The last slice has all the output, and all the examples.
    fn resume(&self, run: &str, mut input: &str, ends_input: bool) -> Value {
        let (mut output, mut examples) = (String::new(), Vec::new());
        loop {
            let mut slice =
                self.ask(json!({ "resume": { "run": run, "input": input, "ends_input": ends_input } }));
            output += slice["output"].as_str().unwrap_or_default();
            examples.extend(slice["example"].as_object().cloned());
            input = "";
            if slice["state"] != "paused" {
                slice["output"] = output.into();
                slice["examples"] = examples.into();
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
fn a_search_waits_for_input_wherever_it_reads() {
    let read = "Write[\"? \"]. Let line = readLine bxStdin.";
    for body in [
        format!("{read} {{each [1, 2] == 2}}"),
        format!("{{each [1, 2] == 2}} {read}"),
        format!("Let both = [: each [1, 2] :]. {read}"),
    ] {
        let tree = |input: &str| {
            let program =
                json!({ "listings": [format!("Execute {body} %Execute")], "names": [], "imports": {} });
            let request = json!({ "program": program, "arguments": [], "input": input, "ends_input": false });
            Page::new().ask(json!({ "tree": request }))
        };
        assert_eq!(tree(""), json!({ "output": "? " }), "{body}");
        assert!(tree("a\n")["data"].as_str().unwrap().contains("The run finished."), "{body}");
    }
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
fn every_example_is_tried_in_silence_whatever_becomes_of_the_others() {
    let noisy = "Define noisy ?n = n | Write[\"!\"]. %Define Example noisy 1 == 1.";
    let slice = run(&[noisy, "Example 1 == 2.\nExample true.\nExecute {false} %Execute"]);
    assert_eq!((&slice["state"], &slice["output"]), (&json!("stopped"), &json!("")));
    let examples = slice["examples"].as_array().unwrap().iter();
    let examples = examples.map(|it| (it["place"].as_str().unwrap(), it["message"].is_null()));
    assert_eq!(
        Vec::from_iter(examples),
        [("Task 1, line 1", true), ("Task 2, line 3", false), ("Task 2, line 4", true)]
    );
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
        .ask(json!({ "judge": { "attempt": { "program": program, "checker": null, "forbid": [] }, "test": test } }));
    assert_eq!(outcome["verdict"], "NotGraded");
    assert!(outcome["explanation"].as_str().unwrap().contains("all that a page allows"));
}

#[test]
fn each_test_is_put_to_the_code_that_comes_with_it() {
    let page = Page::new();
    let judge = |code: &str| {
        let program = json!({ "listings": ["", code], "names": ["", "Task 2"], "imports": {} });
        let kind = json!({ "Expression": { "setup": "", "expression": "f 1 == 1", "can_be_waived": false } });
        let test = json!({ "kind": kind, "limits": { "steps": 1000, "memory": 1 << 20, "output": null }, "requires": [] });
        page.ask(json!({ "judge": { "attempt": { "program": program, "checker": null, "forbid": [] }, "test": test } }))
    };
    for (code, verdict) in [("n", "Passed"), ("n", "Passed"), ("n + 1", "WrongAnswer"), ("n", "Passed")] {
        assert_eq!(judge(&format!("Define f ?n = {code}."))["verdict"], verdict);
    }
    let explanation = judge("Define f ?n = 1 + g n. Define g ?n = n _div_ 0.")["explanation"].to_string();
    assert!(explanation.contains("Task 2, line 3") && !explanation.contains("program."), "{explanation}");
}

#[test]
fn a_message_names_the_task_and_leaves_wrapping_to_the_page() {
    for first in ["Let found = 1.", "<<a>>\n<<a>>=\nLet found = 1."] {
        let message = Page::new().start("a", &[first, "  Let b = fuond + 1."])["messages"][0].take();
        let lines = Vec::from_iter(message["text"].as_str().unwrap().lines());
        assert!(lines[1].starts_with(&format!("Task 2, line {}: ", first.lines().count() + 2)), "{lines:?}");
        assert_eq!(lines[2..4], ["  Let b = fuond + 1.", "          ^^^^^"]);
        assert!(lines[4].starts_with("help: "), "{lines:?}");
        let place = json!({ "listing": 1, "start": [0, 10], "end": [0, 15] });
        assert_eq!(message["fix"]["edits"], json!([[place, "found"]]));
    }
}

/// What the page is told of the place where the second listing has a `§`.
fn look_up(request: &str, code: &str) -> Value {
    let before = code.split('§').next().unwrap();
    let at = (before.matches('\n').count(), before.rsplit('\n').next().unwrap().chars().count());
    let place = json!({ "listing": 1, "start": at, "end": at });
    let program =
        json!({ "listings": ["Import \"collect/explore\".", code.replace('§', "")], "imports": {} });
    Page::new()
        .ask(json!({ request: { "program": program, "caret": place, "place": place, "forbid": ["length"] } }))
}

#[test]
fn names_are_completed_from_what_is_in_scope() {
    let names = |code| {
        let entries = look_up("complete", code)["entries"].take();
        Vec::from_iter(
            entries.as_array().into_iter().flatten().map(|it| it["name"].as_str().unwrap().to_owned()),
        )
    };
    assert_eq!(names("Define f ?shore =\n  \"é😀\" ++ sho§"), ["shore", "shortest"]);
    assert_eq!(names("<<a>>\n<<a>>=\nLet a = sho§"), ["shortest"]);
    assert_eq!(names("Execute writel§"), ["Writeln"]);
    assert_eq!(names("Import \"collect/so§"), ["collect/sort"]);
    for code in ["Let a = leng§", "%% sho§", "Let a = \"sho§\"."] {
        assert_eq!(names(code), [""; 0], "{code}");
    }
}

#[test]
fn a_name_is_described_by_what_it_means_there() {
    let entry = look_up("describe", "Let a = rea§chable.");
    assert_eq!(
        (&entry["package"], &entry["signature"]),
        (&json!("collect/explore"), &json!("(`s, `s -> `s) -> [`s]"))
    );
    assert_eq!(look_up("describe", "Define f ?rea§chable = reachable + 1.")["signature"], "Integer");
    assert_eq!(look_up("describe", "L§et a = 1."), Value::Null);

    let far = json!({ "listing": 0, "start": [usize::MAX, usize::MAX], "end": [0, 0] });
    let program = json!({ "listings": ["Let a = 1."], "imports": {} });
    assert_eq!(Page::new().ask(json!({ "describe": { "program": program, "place": far } })), Value::Null);
}

#[test]
fn every_package_lists_its_names_with_what_they_do() {
    let library = Page::new().ask(json!({ "library": {} }));
    let packages = library.as_array().unwrap();
    assert_eq!(packages.len(), 1 + astarte_lang::library::PACKAGES.len());
    assert!(packages.iter().all(|package| package["entries"][0]["description"].is_string()));
    let mut entries = packages.iter().flat_map(|package| package["entries"].as_array().unwrap());
    let on_inner_page = entries.clone().find(|entry| entry["name"] == "AllDifferent").unwrap();
    assert_eq!(on_inner_page["package"], "collect/constraint");
    let assoc = entries.find(|entry| entry["name"] == "assoc").unwrap();
    assert_eq!(assoc["example"], "Example assoc 2 [(1, \"one\"), (2, \"two\")] = \"two\".");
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
