//! Takes each message to the code that deals with it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use gen_lsp_types::{self as lsp, Notification as _, Request as _};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, from_value, json};

use super::addresses::path_of;
use super::watching::Watcher;
use super::workspace::Workspace;
use super::{completion, diagnostics, navigation, rename, tokens};
use crate::system::terminal;

#[derive(Default)]
pub struct Server {
    stage: Stage,
    workspace: Workspace,
    publisher: diagnostics::Publisher,
    watcher: Watcher,
    /// The messages that will be sent with the next call of `news`.
    outbox: Vec<Message>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Waiting,
    Serving,
    ShutDown,
}

type Answer = Result<Value, (ErrorCode, String)>;

impl Server {
    pub fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = surviving(|| self.dispatch(&method, params));
        match answer.unwrap_or_else(|| Err((ErrorCode::InternalError, "astarte has a bug".into()))) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    pub fn note(&mut self, Notification { method, params }: Notification) {
        if self.stage == Stage::Serving
            && let Err(error) = self.apply(&method, params)
        {
            terminal::report_error(format!("`{method}` was passed over: {error}"));
        }
    }

    /// A reply means that the editor has begun to watch some files. They may have changed before it began.
    pub fn note_reply(&mut self) {
        self.workspace.notice_disk(&[]);
    }

    /// What the editor has yet to be told: the diagnostics that have changed, and what to watch.
    pub fn news(&mut self) -> Vec<Message> {
        let mut news = std::mem::take(&mut self.outbox);
        if self.stage == Stage::Serving && self.workspace.take_change() {
            let changes = surviving(|| self.publisher.changes(&self.workspace)).unwrap_or_default();
            news.extend(self.watcher.follow(&self.workspace).into_iter().map(Message::from));
            let method = lsp::PublishDiagnosticsNotification::METHOD;
            news.extend(
                changes.into_iter().map(|params| Notification::new(method.to_string(), params).into()),
            );
        }
        news
    }

    pub fn is_shut_down(&self) -> bool {
        self.stage == Stage::ShutDown
    }

    fn dispatch(&mut self, method: &str, params: Value) -> Answer {
        let workspace = &self.workspace;
        match (self.stage, method.into()) {
            (Stage::Waiting, lsp::InitializeRequest::METHOD) => {
                self.stage = Stage::Serving;
                self.watcher = Watcher::for_editor(&params["capabilities"]);
                self.workspace.folders.extend(folders(&params["workspaceFolders"]));
                if self.workspace.folders.is_empty() {
                    self.workspace.folders.extend(params["rootUri"].as_str().map(|uri| path_of(&uri.into())));
                }
                Ok(introduction(&params["capabilities"]))
            }
            (Stage::Waiting, _) => Err((ErrorCode::ServerNotInitialized, "send `initialize` first".into())),
            (Stage::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server has shut down".into())),
            (_, lsp::ShutdownRequest::METHOD) => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (_, lsp::HoverRequest::METHOD) => call(navigation::hover, workspace, params),
            (_, lsp::DefinitionRequest::METHOD) => call(navigation::definition, workspace, params),
            (_, lsp::ReferencesRequest::METHOD) => call(navigation::references, workspace, params),
            (_, lsp::DocumentSymbolRequest::METHOD) => call(navigation::symbols, workspace, params),
            (_, lsp::CompletionRequest::METHOD) => call(completion::complete, workspace, params),
            (_, lsp::SemanticTokensRequest::METHOD) => call(tokens::tokens, workspace, params),
            (_, lsp::CodeActionRequest::METHOD) => call(diagnostics::quick_fixes, workspace, params),
            (_, lsp::PrepareRenameRequest::METHOD) => {
                Ok(json!(rename::prepare(workspace, parse(params)?).map_err(refusal)?))
            }
            (_, lsp::RenameRequest::METHOD) => {
                let (edit, caution) = rename::rename(workspace, parse(params)?).map_err(refusal)?;
                let method = lsp::ShowMessageNotification::METHOD.to_string();
                self.outbox.extend(caution.map(|params| Notification::new(method, params).into()));
                Ok(json!(edit))
            }
            _ => Err((ErrorCode::MethodNotFound, format!("astarte does not offer `{method}`"))),
        }
    }

    fn apply(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        match method.into() {
            lsp::DidOpenTextDocumentNotification::METHOD => {
                let document = from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                self.workspace.open(document.uri, document.version, document.text);
            }
            lsp::DidChangeTextDocumentNotification::METHOD => self.workspace.change(from_value(params)?),
            lsp::DidCloseTextDocumentNotification::METHOD => {
                let params: lsp::DidCloseTextDocumentParams = from_value(params)?;
                self.workspace.close(&params.text_document.uri);
            }
            lsp::InitializedNotification::METHOD => {
                self.outbox.extend(self.watcher.start().map(Message::from))
            }
            lsp::DidSaveTextDocumentNotification::METHOD => self.workspace.notice_disk(&[]),
            lsp::DidChangeWatchedFilesNotification::METHOD => {
                let events = from_value::<lsp::DidChangeWatchedFilesParams>(params)?.changes;
                self.workspace.notice_disk(&events.into_iter().map(|event| event.uri).collect::<Vec<_>>());
            }
            lsp::DidChangeWorkspaceFoldersNotification::METHOD => {
                for folder in folders(&params["event"]["removed"]) {
                    self.workspace.folders.remove(&folder);
                }
                self.workspace.folders.extend(folders(&params["event"]["added"]));
            }
            _ => {}
        }
        Ok(())
    }
}

fn folders(list: &Value) -> impl Iterator<Item = PathBuf> {
    list.as_array().into_iter().flatten().filter_map(|folder| Some(path_of(&folder["uri"].as_str()?.into())))
}

fn introduction(editor: &Value) -> Value {
    // The protocol forbids these options to an editor that has not asked for them.
    let prepares = editor["textDocument"]["rename"]["prepareSupport"] == true;
    json!({
        "serverInfo": { "name": "astarte", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Full, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": if prepares { json!({ "prepareProvider": true }) } else { json!(true) },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            "documentSymbolProvider": true,
            "completionProvider": {},
            "codeActionProvider": { "codeActionKinds": [lsp::CodeActionKind::QuickFix] },
            "semanticTokensProvider": {
                "legend": { "tokenTypes": tokens::LEGEND, "tokenModifiers": [] },
                "full": true,
            },
        },
    })
}

fn call<Params: serde::de::DeserializeOwned, Found: serde::Serialize>(
    handler: fn(&Workspace, Params) -> Option<Found>,
    workspace: &Workspace,
    params: Value,
) -> Answer {
    Ok(json!(handler(workspace, parse(params)?)))
}

fn parse<Params: serde::de::DeserializeOwned>(params: Value) -> Result<Params, (ErrorCode, String)> {
    from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn refusal(why: String) -> (ErrorCode, String) {
    (ErrorCode::RequestFailed, why)
}

/// Catches a panic, so that a bug in the compiler loses one answer and does not end the server. That is safe
/// because `work` only reads the documents.
fn surviving<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
