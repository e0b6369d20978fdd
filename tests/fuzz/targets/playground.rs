//! Any bytes as what a page sends: an HTTP request, or the JSON requests in one.
//!
//! Those are one to a line. The input's second part is a program, which stands for each `"CODE"` in them.
#![no_main]

use std::io::Read;

use astarte::publishing::book::http::{self, Request, Response};
use astarte_fuzz::{mutate_code, parts};
use astarte_kit::playground::Playground;
use astarte_lang::Limits;
use scraper::{Html, Selector};
use serde_json::{Value, json};

const LIMITS: Limits = Limits { steps: Some(3000), memory: 1 << 20, output: Some(4000) };

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if !bytes.starts_with(b"{") {
        return check_http(bytes);
    }
    let [requests, code] = parts(bytes).map(String::from_utf8_lossy);
    let playground = Playground::new(LIMITS);
    for request in requests.replace("\"CODE\"", &json!(code).to_string()).lines() {
        let answer: Value = serde_json::from_str(&playground.answer(request.as_bytes())).unwrap();
        if answer.get("refusal").is_none()
            && let Ok(request) = serde_json::from_str(request)
        {
            check_answer(&request, &answer);
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    match data.starts_with(b"{") && seed.is_multiple_of(2) {
        true => mutate_code(data, size, max_size, seed),
        false => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

fn check_answer(request: &Value, answer: &Value) {
    for (line, pieces) in members(&request["words"]).iter().zip(members(answer)) {
        assert_eq!(*line, String::from_iter(members(pieces).iter().filter_map(|piece| piece[1].as_str())));
    }
    for (kind, messages) in [("inspect", answer), ("start", &answer["messages"])] {
        let Some(listings) = request[kind]["program"]["listings"].as_array() else { continue };
        members(messages).iter().for_each(|message| check_place(&message["place"], listings));
    }
    if let Some(compiles) = answer["compiles"].as_bool() {
        assert_eq!(compiles, members(&answer["messages"]).iter().all(|message| message["is_error"] == false));
    }
    if let Some(data) = answer["data"].as_str() {
        check_search_page(&astarte::web::search_page(data, ""));
    }
}

/// The editor can put its cursor where a message starts.
fn check_place(place: &Value, listings: &[Value]) {
    let number = |value: &Value| value.as_u64().map(|it| it as usize);
    let Some(listing) = number(&place["listing"]) else { return };
    let text = listings[listing].as_str().unwrap().replace("\r\n", "\n");
    let line = text.split(['\n', '\r']).nth(number(&place["start"][0]).unwrap());
    assert!(line.is_some_and(|line| number(&place["start"][1]) <= Some(line.chars().count())), "{place}");
}

/// Whatever the program says, a browser finds the page's two scripts, and the data whole.
fn check_search_page(page: &str) {
    let (page, selector) = (Html::parse_document(page), Selector::parse("script").unwrap());
    let scripts = Vec::from_iter(page.select(&selector).map(|script| String::from_iter(script.text())));
    let [data, _] = &scripts[..] else { panic!("the page has {} scripts", scripts.len()) };
    assert!(!members(&serde_json::from_str::<Value>(data).unwrap()["nodes"]).is_empty());
}

fn members(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The response is the same wherever the request is cut into packets, and only this machine's names get one.
fn check_http(request: &[u8]) {
    let echo = |request: Request| match request {
        Request::Get(path) => Response::found("text/plain", path.into()),
        Request::Post(path, body) => Response::found("text/plain", [path.as_bytes(), body].concat()),
    };
    let response = |cut: usize| {
        let mut response = Vec::new();
        http::converse(request[..cut].chain(&request[cut..]), &mut response, &echo).ok().map(|()| response)
    };
    let whole = response(0);
    (1..4).for_each(|quarters| assert_eq!(response(request.len() * quarters / 4), whole));
    if whole.is_some_and(|response| response.starts_with(b"HTTP/1.1 200")) {
        let request = String::from_utf8_lossy(request).to_lowercase();
        assert!(["localhost", "127.0.0.1", "[::1]"].iter().any(|name| request.contains(name)));
    }
}
