//! A minimal HTTP server for a local browser. It takes one request per connection, and refuses other sites.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use astarte_lang::wording::reason;

use crate::publishing::weave::html::path_and_fragment;

const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_BODY_BYTES: usize = 16 << 20;
const MAX_HEADERS: usize = 100;
/// How long a connection may stay silent.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long to wait after a connection could not be taken, as when there are no file descriptors left.
const RESPITE: Duration = Duration::from_millis(100);

/// A request that has passed the guards, with its path decoded.
pub enum Request<'a> {
    Get(&'a str),
    /// With its body.
    Post(&'a str, &'a [u8]),
}

pub struct Response {
    pub status: &'static str,
    pub media_type: &'static str,
    /// Further lines of its head, each with its line end.
    pub headers: String,
    pub body: Vec<u8>,
}

impl Response {
    pub fn found(media_type: &'static str, body: Vec<u8>) -> Self {
        Self { status: "200 OK", media_type, headers: String::new(), body }
    }

    pub fn download(media_type: &'static str, body: Vec<u8>) -> Self {
        Self { headers: "Content-Disposition: attachment\r\n".to_owned(), ..Self::found(media_type, body) }
    }

    /// `path` is percent-encoded.
    pub fn moved(path: &str) -> Self {
        Self { headers: format!("Location: {path}\r\n"), ..Self::refusal("302 Found") }
    }

    pub fn refusal(status: &'static str) -> Self {
        Self { status, ..Self::found("text/plain", format!("{status}\n").into()) }
    }
}

/// Listens on this machine alone, and gives the address. Port 0 is any that is free.
pub fn bind(port: u16) -> Result<(TcpListener, String), String> {
    let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|it| Ok((it.local_addr()?, it)));
    let (address, listener) =
        bound.map_err(|error| format!("cannot listen on port {port}: {}", reason(&error)))?;
    Ok((listener, format!("http://{address}/")))
}

/// Answers for ever.
pub fn listen(listener: &TcpListener, answer: impl Fn(Request) -> Response + Sync) {
    thread::scope(|scope| {
        for stream in listener.incoming() {
            let Ok(stream) = stream else {
                thread::sleep(RESPITE);
                continue;
            };
            // A connection that breaks, or for which there is no thread, troubles no other.
            let _ = thread::Builder::new().spawn_scoped(scope, || attend(stream, &answer));
        }
    });
}

fn attend(stream: TcpStream, answer: &impl Fn(Request) -> Response) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    converse(&stream, &stream, answer)
}

/// Reads one request from `input`, and writes its response to `output`.
pub fn converse(
    mut input: impl Read,
    mut output: impl Write,
    answer: &impl Fn(Request) -> Response,
) -> io::Result<()> {
    let mut head = Vec::new();
    let (response, wants_body) = loop {
        let mut buffer = [0; 4096];
        match input.read(&mut buffer)? {
            0 => return Ok(()),
            length => head.extend(&buffer[..length]),
        }
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&head) {
            Ok(httparse::Status::Partial) if head.len() < MAX_HEAD_BYTES => {}
            Ok(httparse::Status::Complete(length)) => {
                let body = head[length..].chain(&mut input);
                break (respond(&request, body, answer)?, request.method != Some("HEAD"));
            }
            _ => break (Response::refusal("400 Bad Request"), true),
        }
    };
    let Response { status, media_type, headers, body } = response;
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}{charset}\r\nContent-Length: {}\r\n\
         Cache-Control: no-cache\r\nConnection: close\r\nX-Content-Type-Options: nosniff\r\n\
         X-Frame-Options: SAMEORIGIN\r\nCross-Origin-Resource-Policy: same-origin\r\n{headers}\r\n",
        body.len()
    );
    output.write_all(head.as_bytes())?;
    output.write_all(if wants_body { &body } else { &[] })
}

fn respond(
    request: &httparse::Request,
    mut body: impl Read,
    answer: &impl Fn(Request) -> Response,
) -> io::Result<Response> {
    let header = |name: &str| {
        let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(String::from_utf8_lossy(found.value).to_ascii_lowercase())
    };
    // Another site can make its own name lead here, but a browser then sends that name as the host.
    // The port may be any, since it may be forwarded to ours.
    let host = header("Host").unwrap_or_default();
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(&*host, |it| it.0);
    let is_own_host = ["localhost", "127.0.0.1", "[::1]"].contains(&name);
    let is_own_origin = header("Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(&host));
    // A `<script>` on another site sends no origin. A link from there may still be followed.
    let is_borrowed = header("Sec-Fetch-Site")
        .is_some_and(|site| site == "cross-site" || site == "same-site")
        && header("Sec-Fetch-Dest").is_none_or(|purpose| purpose != "document");
    if !is_own_host || !is_own_origin || is_borrowed {
        return Ok(Response::refusal("403 Forbidden"));
    }
    let (path, _) = path_and_fragment(request.path.unwrap_or_default());
    Ok(match (request.method, header("Content-Length").and_then(|length| length.parse().ok())) {
        (Some("GET" | "HEAD"), _) => answer(Request::Get(&path)),
        (Some("POST"), Some(length @ 0..=MAX_BODY_BYTES)) => {
            let mut bytes = vec![0; length];
            body.read_exact(&mut bytes)?;
            answer(Request::Post(&path, &bytes))
        }
        (Some("POST"), Some(_)) => Response::refusal("413 Content Too Large"),
        (Some("POST"), None) => Response::refusal("411 Length Required"),
        _ => Response::refusal("405 Method Not Allowed"),
    })
}
