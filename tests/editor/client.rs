//! An editor, as far as the server can tell.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::{iter, thread};

use lsp_server::{Message, Notification, Request, ResponseError};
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
    /// The method and parameters of what the server has sent of its own accord, and no test has taken.
    unread: Vec<(String, Value)>,
}

impl Client {
    pub fn start(files: &[(&str, &str)]) -> Self {
        Self::start_in("", json!({}), files)
    }

    /// An editor that has `folder` open, and can do what `offers` says.
    pub fn start_in(folder: &str, offers: Value, files: &[(&str, &str)]) -> Self {
        let scratch = Scratch::with(files);
        let mut server =
            scratch.command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = channel();
        thread::spawn(move || {
            iter::from_fn(|| Message::read(&mut output).unwrap()).try_for_each(|it| sender.send(it))
        });
        let (capabilities, texts, version, published, unread) = Default::default();
        let mut client =
            Self { scratch, capabilities, texts, server, input, messages, version, published, unread };
        let folders = json!([{ "uri": client.uri(folder), "name": folder }]);
        let params = json!({ "capabilities": offers, "workspaceFolders": folders });
        client.capabilities = client.request("initialize", params).unwrap()["capabilities"].take();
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
        edited(&self.texts[name], &actions[0]["edit"]["changes"][self.uri(name)])
    }

    /// The name and new text of each file that a rename at `offset` changes, or why it is refused.
    pub fn renamed(&mut self, name: &str, offset: usize, new: &str) -> Result<Vec<(String, String)>, String> {
        let (document, position) = (json!({ "uri": self.uri(name) }), position(&self.texts[name], offset));
        let params = json!({ "textDocument": document, "position": position, "newName": new });
        let edit = self.response("textDocument/rename", params).map_err(|error| error.message)?;
        let files = edit["changes"].as_object().unwrap().iter().map(|(uri, edits)| {
            let path = Url::parse(uri).unwrap().to_file_path().unwrap();
            let name = path.strip_prefix(self.scratch.path("")).unwrap().to_str().unwrap().replace('\\', "/");
            let text = self.texts.get(&name).cloned().unwrap_or_else(|| self.scratch.read(&name));
            (name, edited(text.trim_start_matches('\u{FEFF}'), edits))
        });
        let mut files: Vec<_> = files.collect();
        files.sort();
        Ok(files)
    }

    /// The result, or the error's code.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        self.response(method, params).map_err(|error| error.code)
    }

    /// The parameters of the server's next request or notification of this kind.
    pub fn await_message(&mut self, method: &str) -> Value {
        loop {
            match self.unread.iter().position(|(sent, _)| sent == method) {
                Some(index) => return self.unread.remove(index).1,
                None => drop(self.receive()),
            }
        }
    }

    pub fn forget_messages(&mut self) {
        self.unread.clear();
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

    fn response(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        Message::from(Request::new(1.into(), method.into(), params)).write(&mut self.input).unwrap();
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result;
            }
        }
    }

    fn receive(&mut self) -> Message {
        let message = self.messages.recv_timeout(PATIENCE).unwrap();
        if let Message::Notification(Notification { method, params })
        | Message::Request(Request { method, params, .. }) = &message
        {
            self.published.extend(params["uri"].as_str().map(|uri| (uri.into(), params.clone())));
            self.unread.push((method.clone(), params.clone()));
        }
        message
    }
}

fn edited(text: &str, edits: &Value) -> String {
    let mut text = text.to_owned();
    for edit in edits.as_array().unwrap().iter().rev() {
        text.replace_range(bytes(&text, &edit["range"]), edit["newText"].as_str().unwrap());
    }
    text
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
