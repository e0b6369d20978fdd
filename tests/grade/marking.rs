//! `astarte mark`. Each test talks only to the server that it starts.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::thread;

use serde_json::{Value, json};

use crate::review::class;
use crate::support::{Scratch, assert_holds, program};

const SHEET: &str = "marks/adjustments.csv";

struct Server {
    child: Child,
    host: String,
    key: String,
}

impl Server {
    fn start(scratch: &Scratch) -> Self {
        let mut command = scratch.command(&["mark", "ex", "marks"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let [host, key] = [2, 3].map(|part| line.split('/').nth(part).unwrap().to_owned());
        assert!(host.starts_with("127.0.0.1:") && key.len() == 32, "{line}");
        Self { child, host, key }
    }

    fn ask(&self, start: &str, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let head =
            format!("{start} HTTP/1.1\r\n{headers}Host: {}\r\nContent-Length: {}", self.host, body.len());
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn get(&self, name: &str) -> String {
        self.ask(&format!("GET /{}/{name}", self.key), "", "")
    }

    /// What a student's page sends, if it is opened now.
    fn page_of(&self, stem: &'static str) -> impl Fn(Value, &str, &str) -> Value {
        let page = self.get(&format!("students/{stem}.html"));
        let edition = page.split("data-edition=\"").nth(1).unwrap().split('"').next().unwrap();
        let edition: Value = serde_json::from_str(&edition.replace("&quot;", "\"")).unwrap();
        move |field, old, new| {
            let change = json!({ "stem": stem, "edition": edition, "field": field, "old": old, "new": new });
            let response = self.ask(&format!("POST /{}/", self.key), "", &change.to_string());
            serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn only_the_address_that_was_printed_gets_an_answer() {
    let scratch = class();
    let server = Server::start(&scratch);
    assert_holds(&server.get("summary.html"), "reedbo");
    let own = format!("GET /{}/summary.html", server.key);
    for (start, headers) in [
        ("GET /", ""),
        ("GET /summary.html", ""),
        ("POST /00000000000000000000000000000000/", ""),
        (&own, "Origin: http://localhost:1\r\n"),
        (&own, "Sec-Fetch-Site: same-site\r\nSec-Fetch-Dest: iframe\r\n"),
    ] {
        assert!(server.ask(start, headers, "").starts_with("HTTP/1.1 403"), "{start} {headers}");
    }
    assert!(server.get("record/class.json").starts_with("HTTP/1.1 404"));
    assert_holds(&scratch.run(&["mark", "ex", "nowhere"]).refused(), "nowhere holds no class");
}

#[test]
fn a_field_is_written_as_the_sheet_spells_it() {
    let scratch = class();
    scratch.write(SHEET, "Name;ID;mine\nreedbo;102;=A1\n");
    let server = Server::start(&scratch);
    let send = server.page_of("reedbo_102");
    assert_eq!(send(json!({ "test": "small" }), "", "1.50"), json!({ "saved": "1.5" }));
    assert_eq!(send(json!("comment"), "", "=1;\n\"a\""), json!({ "saved": "=1;\n\"a\"" }));
    assert_holds(&scratch.read(SHEET), "reedbo;102;=A1;;1,5;\"'=1;\n\"\"a\"\"\"\r\n");
    assert_holds(&send(json!({ "test": "small" }), "1.5", "3").to_string(), "is not from 0 to 2");
    assert_holds(&send(json!("adjustment"), "", "two").to_string(), "is not a number");
    assert_eq!(send(json!("comment"), "", "Other."), json!({ "theirs": "=1;\n\"a\"" }));
    assert_holds(&server.get("feedback/reedbo_102.txt"), "Score: 1.5 / 7");
    assert_holds(&scratch.read("marks/gradebook.csv"), "reedbo,102,,1.5,7");

    scratch.hand_in(&[("reedbo_102_9003", &program("k * m"))]);
    assert_holds(&send(json!("seen"), "", "ok").to_string(), "work has been replaced");
    // A new comment ends the doubt that the marks are for other work.
    let send = server.page_of("reedbo_102");
    send(json!("comment"), "=1;\n\"a\"", "New.");
    server.get("summary.html");
    assert_eq!(send(json!("seen"), "", "ok"), json!({ "has_other_doubts": true }));
    assert_eq!(send(json!("comment"), "New.", "Newer."), json!({ "saved": "Newer." }));
    scratch.edit(SHEET, "1,5", "lots");
    assert_holds(&server.get("summary.html"), "row 2, column E: &quot;lots&quot; is not a number");
}

#[test]
fn a_spreadsheet_that_saves_an_old_copy_undoes_nothing() {
    let scratch = class();
    let server = Server::start(&scratch);
    let opened = scratch.read(SHEET);
    let (ada, bo) = (server.page_of("quillada_101"), server.page_of("reedbo_102"));
    ada(json!("comment"), "", "From the page.");
    bo(json!("adjustment"), "", "1");
    bo(json!("adjustment"), "1", "2");
    drop((ada, bo));
    drop(server);

    let typed =
        || json!(Vec::from_iter(scratch.rows().iter().map(|row| json!([row["adjustment"], row["comment"]]))));
    scratch.write(SHEET, opened.replace("quillada,101,,", "quillada,101,,-1"));
    assert_eq!(typed(), json!([[-1.0, "From the page."], [2.0, ""]]));
    // Whoever has the page's edit before them, and takes it out, means that.
    scratch.edit(SHEET, "reedbo,102,,2", "reedbo,102,,");
    assert_eq!(typed(), json!([[-1.0, "From the page."], [0.0, ""]]));

    scratch.write(SHEET, opened.replace("quillada,101,,,", "quillada,101,,,From the sheet."));
    assert_eq!(typed()[0], json!([0.0, "From the sheet."]));
    assert_holds(
        scratch.rows()[0]["doubts"][0].as_str().unwrap(),
        "in the page: \"From the page.\" for comment",
    );
}

#[test]
fn typing_goes_on_while_the_class_is_graded_again() {
    let scratch = class();
    let server = Server::start(&scratch);
    thread::scope(|scope| {
        scope.spawn(|| (0..2).for_each(|_| drop(scratch.rows())));
        for stem in ["quillada_101", "reedbo_102"] {
            let server = &server;
            scope.spawn(move || {
                let send = server.page_of(stem);
                for length in 1..=4 {
                    let [old, new] = [length - 1, length].map(|length| "a".repeat(length));
                    assert_eq!(send(json!("comment"), &old, &new), json!({ "saved": new }));
                }
            });
        }
    });
    assert!(scratch.rows().iter().all(|row| row["comment"] == "aaaa"));
}
