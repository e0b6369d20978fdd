//! Takes each message to the code that deals with it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::{self as lsp, Notification as _, Request as _};
use lsp_server::{ErrorCode, Notification, Request, Response};
use serde_json::{Value, from_value, json};

use super::workspace::Workspace;
use super::{completion, diagnostics, navigation, tokens};
use crate::terminal;

#[derive(Default)]
pub struct Server {
    stage: Stage,
    workspace: Workspace,
    publisher: diagnostics::Publisher,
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

    /// The diagnostics that have changed since this was last asked.
    pub fn news(&mut self) -> Vec<Notification> {
        let changes = surviving(|| self.publisher.changes(&mut self.workspace)).unwrap_or_default();
        let method = lsp::PublishDiagnosticsNotification::METHOD;
        changes.into_iter().map(|params| Notification::new(method.to_string(), params)).collect()
    }

    pub fn is_shut_down(&self) -> bool {
        self.stage == Stage::ShutDown
    }

    fn dispatch(&mut self, method: &str, params: Value) -> Answer {
        let workspace = &self.workspace;
        match (self.stage, method.into()) {
            (Stage::Waiting, lsp::InitializeRequest::METHOD) => {
                self.stage = Stage::Serving;
                Ok(introduction())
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
            lsp::DidSaveTextDocumentNotification::METHOD | lsp::DidChangeWatchedFilesNotification::METHOD => {
                self.workspace.forget_all();
            }
            _ => {}
        }
        Ok(())
    }
}

fn introduction() -> Value {
    json!({
        "serverInfo": { "name": "astarte", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Full, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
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
    let params = from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    Ok(json!(handler(workspace, params)))
}

/// A bug in the compiler costs one answer, not the editor's server. Work only reads the documents.
fn surviving<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
