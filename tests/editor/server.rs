//! The language server, over the real protocol.

use serde_json::{Value, json};

use crate::client::{Client, bytes, position};

const QUEENS: &str = include_str!("../../examples/nqueens/nqueens.ast.html");
const EXPLAIN: &str = include_str!("../../examples/nqueens/explain.ast");

fn each<'json>(list: &'json Value, key: &str) -> Vec<&'json str> {
    list.as_array().unwrap().iter().map(|it| it[key].as_str().unwrap()).collect()
}

fn errors(diagnostics: Vec<Value>) -> Vec<Value> {
    diagnostics.into_iter().filter(|it| it["severity"] == 1).collect()
}

#[test]
fn the_queens_page_is_broken_and_put_right() {
    let mut client = Client::start(&[("explain.ast", EXPLAIN)]);
    assert_eq!(errors(client.edit("queens.ast.html", QUEENS)), [] as [Value; 0]);

    let line = "%+ Define extra(?xs) = \"😀é\" &lt; &quot;&quot; and 0 &lt; length(permutation xs).\n";
    let at = QUEENS.find("%+ Execute").unwrap();
    let broken = [&QUEENS[..at], line, &QUEENS[at..]].concat();
    let found = errors(client.edit("queens.ast.html", &broken));
    assert_eq!(found.len(), 1, "{found:?}");
    let name = broken.find("permutation xs").unwrap();
    assert_eq!(
        found[0]["range"],
        json!({ "start": position(&broken, name), "end": position(&broken, name + 11) })
    );

    let fixed = client.fixed("queens.ast.html", "permutation xs");
    assert_eq!(fixed.lines().filter(|it| it.ends_with(" Import \"collect/choice\".")).count(), 1);
    assert_eq!(errors(client.edit("queens.ast.html", &fixed)), [] as [Value; 0]);
    client.finish();
}

#[test]
fn each_quick_fix_leaves_a_document_with_nothing_to_report() {
    let mut client = Client::start(&[]);
    #[rustfmt::skip]
    let cases = [
        ("a.md", "```\n%+ Example true.\nExample false.\n```", "false", "```\n%+ Example true.\n%+ Example false.\n```"),
        ("b.html", "<pre>Example true.\n%+ Example true.</pre>", "true", "<pre>%+ Example true.\n%+ Example true.</pre>"),
        ("c.ast", "Define f(a, b) = a + b. Example f(1, 2) = 3.", "f(", "Define f(?a, ?b) = a + b. Example f(1, 2) = 3."),
        ("d.html", "<pre>%+ Example (<false>) or true.</pre>", "or", "<pre>%+ Example (&lt;false&gt;) or true.</pre>"),
        ("e.md", "> %+ Example sum [] = 0.\r\n", "sum", "> %+ Import \"collect/listfun\".\r\n> %+ Example sum [] = 0.\r\n"),
        ("f.ast", "Package p Example sum [] = 0. %Package", "sum", "Package p Import \"collect/listfun\". Example sum [] = 0. %Package"),
        ("g.ast", "Example 1 _uptp_ 1 = [1].", "1", "Example 1 _upto_ 1 = [1]."),
        ("h.ast", "Species P = p(x: Char). Var b := p 'a'. Example x !b{x := 'b'} = 'b'.", "!b", "Species P = p(x: Char). Var b := p 'a'. Example x (!b){x := 'b'} = 'b'."),
        ("i.ast", "Species P = p(x: Char). Example x (p 'a'){x = 'b'} = 'b'.", "= 'b'}", "Species P = p(x: Char). Example x (p 'a'){x := 'b'} = 'b'."),
    ];
    for (name, broken, cursor, expected) in cases {
        assert_eq!(client.edit(name, broken).len(), 1, "{name}");
        assert_eq!(client.fixed(name, cursor), expected);
        assert_eq!(client.edit(name, expected), [] as [Value; 0]);
    }
    client.finish();
}

#[test]
fn a_quick_fix_is_offered_only_if_its_kind_is_asked_for() {
    let mut client = Client::start(&[]);
    let range = client.edit("a.ast", "Example 1 _uptp_ 1 = [1].")[0]["range"].take();
    let kinds = [(&["source", "quickfix"][..], 1), (&[""], 1), (&["refactor"], 0), (&["quickfix.other"], 0)];
    for (only, count) in kinds {
        let context = json!({ "diagnostics": [], "only": only });
        let params =
            json!({ "textDocument": { "uri": client.uri("a.ast") }, "range": range, "context": context });
        let actions = client.request("textDocument/codeAction", params).unwrap();
        assert_eq!(actions.as_array().unwrap().len(), count, "{only:?}");
    }
    client.finish();
}

#[test]
fn an_import_is_read_as_the_editor_has_it() {
    let mut client =
        Client::start(&[("the lib.ast", "Let n = 1. Let m = oops."), ("via.ast", "Import \"the lib\".")]);
    let text = "Import \"collect/sort\"; \"via\"; \"the lib\". Example n + 1 = 2.";
    let found = client.edit("a.ast", text);
    assert_eq!(found.iter().map(|it| &text[bytes(text, &it["range"])]).collect::<Vec<_>>(), ["\"via\""]);
    assert_eq!(client.diagnostics("the lib.ast").len(), 1);
    client.edit("the lib.ast", "Let n = true.");
    assert_eq!(errors(client.diagnostics("a.ast")).len(), 1);
    client.edit("the lib.ast", "Let n = 1.");
    assert_eq!(client.diagnostics("a.ast"), [] as [Value; 0]);
    client.finish();
}

#[test]
fn names_lead_to_their_types_definitions_and_uses() {
    let library = "Expect twice: Integer -> Integer \"n <b>+</b> n\".\nDefine twice ?n = n + n.";
    let mut client = Client::start(&[("b.ast", library)]);
    let text = "# é\n\n%+ Import \"b\". Species T = leaf.\n%+ Define f ?x =\n%+   map twice [x, twice x].\n";
    client.edit("a.md", text);
    let hover = client.ask("hover", "a.md", "map tw");
    assert_eq!(
        hover["contents"]["value"],
        "```astarte\ntwice : Integer -> Integer\n```\n\nn \\<b\\>+\\</b\\> n"
    );
    assert_eq!(client.ask("hover", "a.md", "é"), Value::Null);

    let definition = client.ask("definition", "a.md", "map tw");
    assert_eq!(definition["uri"], client.uri("b.ast"));
    assert_eq!(definition["range"]["start"], json!({ "line": 1, "character": 7 }));
    assert!(client.ask("definition", "a.md", "ma")["uri"].as_str().unwrap().ends_with("/standard.ast.md"));

    let [a, b] = ["a.md", "b.ast"].map(|name| client.uri(name));
    assert_eq!(each(&client.ask("references", "a.md", "map tw"), "uri"), [&a, &a, &b, &b]);
    assert_eq!(each(&client.ask("references", "a.md", "[x"), "uri"), [&a, &a, &a]);

    let symbols = client.ask("documentSymbol", "a.md", "");
    assert_eq!(each(&symbols, "name"), ["T", "leaf", "f"]);
    assert_eq!(&text[bytes(text, &symbols[2]["range"])], "f ?x =\n%+   map twice [x, twice x]");
    client.finish();
}

#[test]
fn a_named_part_leads_to_its_species_though_a_local_name_hides_it() {
    let mut client = Client::start(&[]);
    let text = "Species S = s(pc: Integer).\nDefine{memo} jump(?from', ?pc) = from'{pc := pc}.\nExample pc(s 1) = 1.";
    assert_eq!(client.edit("a.ast", text), [] as [Value; 0]);
    assert_eq!(
        client.ask("hover", "a.ast", "from'{p")["contents"]["value"],
        "```astarte\npc : S -> Integer\n```"
    );
    assert_eq!(
        client.ask("definition", "a.ast", "from'{p")["range"]["start"],
        json!({ "line": 0, "character": 14 })
    );
    assert_eq!(client.ask("references", "a.ast", "from'{p").as_array().unwrap().len(), 3);
    assert_eq!(each(&client.ask("documentSymbol", "a.ast", ""), "name"), ["S", "s", "pc", "jump"]);
    client.finish();
}

#[test]
fn completion_offers_what_is_in_scope_in_half_typed_code() {
    let mut client = Client::start(&[]);
    let text = "Prose\n\n%+ Import \"collect/sort\".\n%+ Define other ?zGone = 1. %% note\n%+ Define f ?zArg =\n\
                %+   Let zFirst = (?zInner => 1).\n%+   Let zNext = 1 + z\n%+   Let zLater = 2.\n%+   \n%+ %Define\n";
    client.edit("a.md", text);
    for (cursor, locals) in [("1 + z", &["zArg", "zFirst"][..]), ("2.\n%+   ", &["zArg", "zFirst", "zLater"])]
    {
        let items = client.ask("completion", "a.md", cursor);
        let labels = each(&items, "label");
        assert!(
            ["sort", "map", "other", "While"].iter().chain(locals).all(|it| labels.contains(it)),
            "{labels:?}"
        );
        assert!(["zGone", "zInner", "mergeSort"].iter().all(|it| !labels.contains(it)), "{labels:?}");
    }
    assert!(each(&client.ask("completion", "a.md", "\"coll"), "label").contains(&"collect/table"));
    for cursor in ["Pro", "%% no"] {
        assert_eq!(client.ask("completion", "a.md", cursor), Value::Null);
    }
    client.finish();
}

#[test]
fn only_code_is_coloured() {
    let mut client = Client::start(&[]);
    let text = "<p>Let it be.</p>\n<pre>\n%+ Let <b>f</b> ?x = x &lt; \"😀\" %% é\n%+ .\n</pre>";
    client.edit("a.html", text);
    let data: Vec<u64> =
        serde_json::from_value(client.ask("semanticTokens/full", "a.html", "")["data"].take()).unwrap();
    let legend = &client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let (mut line, mut column, mut seen) = (0, 0, Vec::new());
    for token in data.chunks(5) {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let [start, end] = [column, column + token[2]].map(|it| json!({ "line": line, "character": it }));
        let word = &text[bytes(text, &json!({ "start": start, "end": end }))];
        seen.push(format!("{word} {}", legend[token[3] as usize].as_str().unwrap()));
    }
    assert_eq!(
        seen.join(", "),
        "Let keyword, f function, ?x variable, = operator, x variable, &lt; operator, \"😀\" string, %% é comment, . operator"
    );
    client.finish();
}

#[test]
fn every_request_is_answered_while_the_queens_page_is_typed() {
    let mut client = Client::start(&[("explain.ast", EXPLAIN)]);
    for cut in (0..QUEENS.len()).step_by(211).map(|at| QUEENS.floor_char_boundary(at)) {
        let rest = &QUEENS[QUEENS.ceil_char_boundary(cut + 40)..];
        client.edit("queens.ast.html", &[&QUEENS[..cut], if cut % 2 == 0 { rest } else { "" }].concat());
        for method in ["hover", "definition", "references", "completion"] {
            client.ask_at(method, "queens.ast.html", cut);
        }
        assert_ne!(client.renamed("queens.ast.html", cut, "n"), Err("astarte has a bug".into()));
        for method in ["documentSymbol", "codeAction"] {
            assert!(client.ask_at(method, "queens.ast.html", cut).is_array());
        }
        assert!(client.ask_at("semanticTokens/full", "queens.ast.html", cut)["data"].is_array());
    }
    client.finish();
}

#[test]
fn a_bad_message_does_not_end_the_server() {
    let mut client = Client::start(&[]);
    client.send_raw("{ not json");
    client.notify("textDocument/didOpen", json!(3));
    assert_eq!(client.request("textDocument/hover", json!({})), Err(-32602));
    assert_eq!(client.request("textDocument/formatting", json!({})), Err(-32601));
    assert_eq!(client.edit("a.ast", "\0\0").len(), 1);
    client.finish();
}
