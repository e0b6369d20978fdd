//! What the commands are given to do.

use serde_json::json;

type Files = Vec<(String, String)>;

pub struct Job {
    pub command: &'static str,
    pub size: usize,
    pub unit: &'static str,
    pub files: fn(usize) -> Files,
}

const fn job(command: &'static str, size: usize, unit: &'static str, files: fn(usize) -> Files) -> Job {
    Job { command, size, unit, files }
}

pub const GROWING: [Job; 14] = [
    job("run p.ast", 10_000, "lines", |lines| one("p.ast", long_program(lines))),
    job("run p.ast", 300_000, "lists kept", |count| one("p.ast", hoarder(count))),
    job("run p.ast", 100_000, "lines of input", |lines| {
        let program =
            "Execute Ignore (readLine bxStdin, atEnd? bxStdin, readLines bxStdin, readAll bxStdin). %Execute";
        [one("p.ast", program.to_owned()), one("input", repeated(lines, "line #\n"))].concat()
    }),
    job("check p.ast", 10_000, "lines", |lines| one("p.ast", long_program(lines))),
    job("test p.ast", 1000, "examples", |count| {
        one("p.ast", repeated(count, "Define f# ?n = n + #. Example f# 0 = #.\n"))
    }),
    job("tangle p.md", 10_000, "lines", |lines| one("p.md", document(lines))),
    job("weave p.md", 2000, "lines", |lines| one("p.md", document(lines))),
    job("tree p.ast --max-nodes 99999", 5000, "nodes", |nodes| one("p.ast", search(nodes))),
    job("book build course --out out", 40, "chapters", course),
    job("assign ex --out out", 40, "tests", exercise),
    job("grade ex class --out out", 300, "students", class),
    job("repl", 100, "expressions", |count| one("input", repeated(count, "# + 1\n"))),
    job("repl", 50, "definitions", |count| one("input", repeated(count, "Define f# ?n = n + #.\n"))),
    job("lsp", 2000, "lines", |lines| one("input", editor_session(lines))),
];

/// Each with its name, its file's name, and how often to run it.
pub const FIXED: [(&str, &str, &str, usize); 3] = [
    (
        "start-up: the n-queens page at n = 4",
        "p.html",
        include_str!("../../../examples/nqueens/nqueens.ast.html"),
        41,
    ),
    (
        "assign a nonshared box 50,000,000 times in a `Try`",
        "p.ast",
        "Execute Var{nonshared} b := 0. Try For ?i from 1 _upto_ 50000000 do Assign b := i. %For %Try %Execute",
        1,
    ),
    (
        "keep a new list in each of 10,000,000 threads",
        "p.ast",
        "Execute Var b := []. Try Let i = each(1 _upto_ 10000000). Assign b := [i, i]. {false} %Try %Execute",
        1,
    ),
];

fn one(name: &str, text: String) -> Files {
    vec![(name.to_owned(), text)]
}

/// `template` once for each number, which stands for its `#`.
fn repeated(count: usize, template: &str) -> String {
    (0..count).map(|number| template.replace('#', &number.to_string())).collect()
}

/// The long program, with a heading and a sentence for each function.
fn document(lines: usize) -> String {
    let part = |code: &str| {
        format!("## A part\n\nIt does more.\n\n```\n%+ {}\n```\n\n", code.replace('\n', "\n%+ "))
    };
    long_program(lines).split("\n\n").map(part).collect()
}

fn search(nodes: usize) -> String {
    format!(
        "Execute Var{{nonshared}} b := 0. Try Assign b := each(1 _upto_ {nodes}). {{!b < 0}} %Try %Execute"
    )
}

fn course(chapters: usize) -> Files {
    let chapter = |number| format!("[Next]({}.ast.md)\n\n{}", (number + 1) % chapters, document(50));
    (0..chapters).map(|number| (format!("course/{number}.ast.md"), chapter(number))).collect()
}

const ECHO: &str = "Execute Extract [$(?n)] from bxStdin. Writeln[$(same n)]. %Execute";

fn exercise(tests: usize) -> Files {
    let pair = "[[test]]\nname = 'run #'\npoints = 1\ninput = '#'\nexpected = '#'\n\
                [[test]]\nname = 'call #'\npoints = 1\nexpression = 'same # == #'\n";
    let manifest = format!("format = 1\ntitle = 'Echo'\ndocument = 'p.ast'\n{}", repeated(tests / 2, pair));
    let master = format!(
        "Expect same: Integer -> Integer.\n%% BEGIN SOLUTION\nDefine same ?n = n.\n%% END SOLUTION\n{ECHO}"
    );
    [one("ex/exercise.toml", manifest), one("ex/p.ast", master)].concat()
}

/// Half of them are wrong.
fn class(students: usize) -> Files {
    let work =
        |id| (format!("class/student_{id}_{id}_p.ast"), format!("Define same ?n = n + {}. {ECHO}", id % 2));
    (0..students).map(work).chain(exercise(4)).collect()
}

/// Opens a document, and asks one question of each kind about a name in it.
fn editor_session(lines: usize) -> String {
    let (uri, text) = ("file:///p.ast", long_program(lines));
    let about_a_name = json!({
        "textDocument": { "uri": uri },
        "position": { "line": 1, "character": 8 },
        "context": { "includeDeclaration": true, "triggerKind": 1 },
    });
    let opened =
        json!({ "textDocument": { "uri": uri, "languageId": "astarte", "version": 1, "text": text } });
    let mut messages = vec![
        json!({ "id": 0, "method": "initialize" }),
        json!({ "method": "textDocument/didOpen", "params": opened }),
    ];
    for question in ["hover", "completion", "references", "documentSymbol", "semanticTokens/full"] {
        messages
            .push(json!({ "id": 1, "method": format!("textDocument/{question}"), "params": about_a_name }));
    }
    messages.extend([json!({ "id": 2, "method": "shutdown" }), json!({ "method": "exit" })]);
    messages.iter().map(|it| format!("Content-Length: {}\r\n\r\n{it}", it.to_string().len())).collect()
}

/// Functions of ten lines each, with cases, a fork, a loop and a lambda.
fn long_program(lines: usize) -> String {
    let function = |index: usize| {
        let previous = index - 1;
        format!(
            "Define
  case f{index}(?n, []) = f{previous}(n, [n])
  case f{index}(?n, ?x :: ?rest) =
    Let k = each(1 _upto_ n).
    {{k * x =/= {index} and not k _in_ rest}}
    Var total := 0.
    For ?y from map (?z => z + k) rest do Assign total := !total + y. %For
    If !total > n then f{index}(n - 1, rest) else sum rest %If
%Define\n\n"
        )
    };
    let functions: String = (1..=lines / 10).map(function).collect();
    let main = format!("Execute Try Ignore f{}(0, []). %Try %Execute", lines / 10);
    format!("Import \"collect/listfun\".\nDefine f0(?n, ?xs) = n + length xs.\n{functions}{main}")
}

/// Keeps `count` short lists, and makes ten times as much garbage meanwhile.
fn hoarder(count: usize) -> String {
    format!(
        "Execute Var kept := []. For ?i from 1 _upto_ {count} do Assign kept := [length(dup 20 i)] :: !kept. %For %Execute"
    )
}
