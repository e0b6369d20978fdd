//! `astarte book serve`. Each test talks only to the server that it starts.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use crate::support::Scratch;

struct Server {
    scratch: Scratch,
    child: Child,
    port: u16,
}

impl Server {
    fn start() -> Self {
        let scratch = Scratch::with(&[
            ("course/a.md", "# First\n\n[Data](data.bin)"),
            ("course/data.bin", "\0"),
            ("course/sub é/README.md", "# Sub"),
            ("course/unlinked.txt", "private"),
            ("private.txt", "private"),
        ]);
        let mut command = scratch.command(&["book", "serve", "course", "--port", "0"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let port =
            line.split_once("http://127.0.0.1:").unwrap().1.split('/').next().unwrap().parse().unwrap();
        Self { scratch, child, port }
    }

    /// The whole response. `PORT` in the request stands for the server's.
    fn ask(&self, request: &str) -> String {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        stream
            .write_all(format!("{}\r\n\r\n", request.replace("PORT", &self.port.to_string())).as_bytes())
            .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn get(&self, path: &str) -> String {
        self.ask(&format!("GET {path} HTTP/1.1\r\nHost: localhost:PORT"))
    }

    #[track_caller]
    fn comes_to_serve(&self, path: &str, text: &str) {
        let is_served = (0..1200).any(|_| {
            thread::sleep(Duration::from_millis(100));
            self.get(path).contains(text)
        });
        assert!(is_served, "{}", self.get(path));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn it_serves_the_book_and_nothing_else() {
    let server = Server::start();
    assert!(server.get("/?search=x").contains("<title>First - course</title>"));
    assert!(server.get("/astarte.css").contains("Content-Type: text/css"));
    let absolute = server.scratch.path("private.txt").display().to_string().replace(' ', "%20");
    for path in [
        "/a.md",
        "/unlinked.txt",
        "/../private.txt",
        "/%2e%2e/private.txt",
        "/..%5cprivate.txt",
        &format!("/{absolute}"),
    ] {
        assert!(server.get(path).starts_with("HTTP/1.1 404"), "{path}");
    }
}

#[test]
fn it_finds_a_folder_offers_a_download_and_has_a_way_back() {
    let server = Server::start();
    assert!(server.get("/sub-%C3%A9").contains("Location: /sub%2D%C3%A9/\r\n"));
    assert!(server.get("/sub%2D%C3%A9/").contains("<title>Sub - course</title>"));
    assert!(server.get("/files/data.bin").contains("Content-Disposition: attachment\r\n"));
    let missing = server.get("/%3Cb%3E.html");
    assert!(missing.contains("&lt;b&gt;.html") && missing.contains("<a href=\"/\">"), "{missing}");
}

#[test]
fn it_refuses_other_hosts_and_origins() {
    let server = Server::start();
    for (headers, status) in [
        ("Host: 127.0.0.1:PORT\r\nOrigin: http://127.0.0.1:PORT", 200),
        ("Host: localhost:PORT\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: document", 200),
        ("Accept: */*", 403),
        ("Host: other.example:PORT", 403),
        ("Host: localhost.other.example:PORT", 403),
        ("Host: localhost:8123\r\nOrigin: http://localhost:8123", 200),
        ("Host: [::1]:8123", 200),
        ("Host: localhost", 200),
        ("Host: localhost:x.example", 403),
        ("Host: localhost:PORT\r\nOrigin: http://other.example", 403),
        ("Host: localhost:PORT\r\nOrigin: http://localhost:1", 403),
        ("Host: localhost:PORT\r\nOrigin: null", 403),
        ("Host: localhost:PORT\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: script", 403),
    ] {
        let response = server.ask(&format!("GET / HTTP/1.1\r\n{headers}"));
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{headers}");
    }
    assert!(server.ask("PUT / HTTP/1.1\r\nHost: localhost:PORT").starts_with("HTTP/1.1 405"));
    assert!(server.ask("not http").starts_with("HTTP/1.1 400"));
}

#[test]
fn it_runs_programs_for_its_own_pages_and_gives_them_no_file() {
    let server = Server::start();
    server.scratch.write("course/secret.ast", "Let secret = 1.");
    let head = "POST /.astarte-run HTTP/1.1\r\nHost: localhost:PORT";
    let post = |json: serde_json::Value| {
        // `ask` ends a request with two line ends, which JSON passes over.
        let length = json.to_string().len() + 4;
        server.ask(&format!("{head}\r\nContent-Length: {length}\r\n\r\n{json}"))
    };
    let start = |code: String| {
        let program = serde_json::json!({ "listings": [code], "imports": {} });
        post(serde_json::json!({ "start": { "run": "r", "program": program, "arguments": [] } }))
    };
    assert!(start("Let a = 1.".into()).contains("\"compiles\":true"));
    for path in ["course/secret".into(), server.scratch.path("course/secret.ast")] {
        assert!(start(format!("Import {path:?}.")).contains("there is no such file to import"));
    }
    for (headers, status) in
        [("", 411), ("\r\nContent-Length: 99999999999", 413), ("\r\nOrigin: http://other.example", 403)]
    {
        assert!(server.ask(&format!("{head}{headers}")).starts_with(&format!("HTTP/1.1 {status}")));
    }
}

#[test]
fn it_rebuilds_and_keeps_the_last_good_book() {
    let server = Server::start();
    server.scratch.write("course/a.md", "# Second edition");
    server.comes_to_serve("/a.html", "Second edition");

    server.scratch.write("course/a.md", "# Third\n\n[next](b.md)");
    server.comes_to_serve("/.astarte-state", "this link is broken");
    assert!(server.get("/a.html").contains("Second edition"));

    server.scratch.write("course/b.md", "# New chapter");
    server.comes_to_serve("/b.html", "New chapter");
    assert!(server.get("/.astarte-state").contains("\"errors\":\"\""));
}

#[test]
fn a_port_that_is_taken_is_an_error() {
    let server = Server::start();
    let (_, message) =
        server.scratch.run(&["book", "serve", "course", "--port", &server.port.to_string()]).ended(2);
    assert!(message.contains("cannot listen on port"), "{message}");
}
