//! An editor, as far as the server can tell.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::{iter, thread};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use url::Url;

use crate::support::{PATIENCE, Scratch};

pub struct Client {
    pub scratch: Scratch,
    pub capabilities: Value,
    pub texts: HashMap<String, String>,
    server: Child,
    input: ChildStdin,
    messages: Receiver<Message>,
    version: i32,
    /// The latest that were published, by address.
    published: HashMap<String, Value>,
}

impl Client {
    pub fn start(files: &[(&str, &str)]) -> Self {
        let scratch = Scratch::with(files);
        let mut server =
            scratch.command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = channel();
        thread::spawn(move || {
            iter::from_fn(|| Message::read(&mut output).unwrap()).try_for_each(|it| sender.send(it))
        });
        let (capabilities, texts, version, published) = Default::default();
        let mut client = Self { scratch, capabilities, texts, server, input, messages, version, published };
        client.capabilities =
            client.request("initialize", json!({ "capabilities": {} })).unwrap()["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.scratch.path(name)).unwrap().into()
    }

    /// Opens or changes a document, and gives its diagnostics.
    pub fn edit(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.version += 1;
        let (uri, version) = (self.uri(name), self.version);
        let document = json!({ "uri": uri, "version": version, "languageId": "html", "text": text });
        let is_open = self.texts.insert(name.into(), text.into()).is_some();
        let method = if is_open { "textDocument/didChange" } else { "textDocument/didOpen" };
        self.notify(method, json!({ "textDocument": document, "contentChanges": [{ "text": text }] }));
        while self.published.get(&uri).is_none_or(|it| it["version"] != version) {
            self.receive();
        }
        self.diagnostics(name)
    }

    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        // Its answer comes after all that was being published.
        self.request("astarte/nothing", Value::Null).unwrap_err();
        self.published[&self.uri(name)]["diagnostics"].as_array().unwrap().clone()
    }

    /// Asks `textDocument/{method}`, with the cursor at `offset`.
    pub fn ask_at(&mut self, method: &str, name: &str, offset: usize) -> Value {
        let position = position(&self.texts[name], offset);
        let params = json!({
            "textDocument": { "uri": self.uri(name) },
            "position": position,
            "range": { "start": position, "end": position },
            "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 },
        });
        self.request(&format!("textDocument/{method}"), params).unwrap()
    }

    /// The same, with the cursor just after the first `text`.
    pub fn ask(&mut self, method: &str, name: &str, text: &str) -> Value {
        self.ask_at(method, name, self.texts[name].find(text).unwrap() + text.len())
    }

    /// The document after the only quick fix for the line of `text`.
    pub fn fixed(&mut self, name: &str, text: &str) -> String {
        let actions = self.ask("codeAction", name, text);
        assert_eq!(actions.as_array().unwrap().len(), 1, "{actions}");
        let mut fixed = self.texts[name].clone();
        for edit in actions[0]["edit"]["changes"][self.uri(name)].as_array().unwrap().iter().rev() {
            fixed.replace_range(bytes(&fixed, &edit["range"]), edit["newText"].as_str().unwrap());
        }
        fixed
    }

    /// The result, or the error's code.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        Message::from(Request::new(1.into(), method.into(), params)).write(&mut self.input).unwrap();
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result.map_err(|error| error.code);
            }
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    pub fn send_raw(&mut self, body: &str) {
        write!(self.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn finish(mut self) {
        assert_eq!(self.request("shutdown", Value::Null), Ok(Value::Null));
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }

    fn receive(&mut self) -> Message {
        let message = self.messages.recv_timeout(PATIENCE).unwrap();
        if let Message::Notification(Notification { params, .. }) = &message {
            self.published.insert(params["uri"].as_str().unwrap().into(), params.clone());
        }
        message
    }
}

pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

/// The bytes that a range of the protocol stands for.
pub fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let [start, end] = ["start", "end"].map(|side| {
        let [line, character] = ["line", "character"].map(|it| range[side][it].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        let units: Vec<u16> = text[start..].encode_utf16().take(character).collect();
        start + String::from_utf16(&units).unwrap().len()
    });
    start..end
}
