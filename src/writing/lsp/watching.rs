//! Asks the editor to say when files change on disk.

use std::collections::BTreeSet;
use std::path::PathBuf;

use gen_lsp_types::{self as lsp, Notification as _, Request as _};
use lsp_server::Request;
use serde_json::{Value, json};

use super::addresses::uri_of;
use super::workspace::Workspace;

const NOTICE: lsp::LspNotificationMethod = lsp::DidChangeWatchedFilesNotification::METHOD;

#[derive(Default)]
pub struct Watcher {
    can_watch: bool,
    /// Whether the editor can watch a folder that it does not have open.
    can_watch_anywhere: bool,
    /// The folders that are watched on their own. Each one's address is the id of its registration.
    folders: BTreeSet<PathBuf>,
    requests_sent: i32,
}

impl Watcher {
    pub fn for_editor(capabilities: &Value) -> Self {
        let watching = &capabilities["workspace"]["didChangeWatchedFiles"];
        let can_watch = watching["dynamicRegistration"] == true;
        let can_watch_anywhere = can_watch && watching["relativePatternSupport"] == true;
        Self { can_watch, can_watch_anywhere, ..Self::default() }
    }

    /// Watches all files in the editor's own folders, since an import may have any ending.
    pub fn start(&mut self) -> Option<Request> {
        self.can_watch.then(|| self.register("workspace", json!("**/*")))
    }

    /// Watches the folders of the imports that lie elsewhere, and no longer those that none lies in.
    pub fn follow(&mut self, workspace: &Workspace) -> Vec<Request> {
        if !self.can_watch_anywhere {
            return Vec::new();
        }
        let files = workspace.files_relied_on();
        let outside = files.iter().filter(|file| !workspace.folders.iter().any(|it| file.starts_with(it)));
        // A folder that is missing will appear in the nearest one that is there.
        let folders = outside.filter_map(|file| file.ancestors().skip(1).find(|folder| folder.is_dir()));
        let wanted: BTreeSet<PathBuf> = folders.map(PathBuf::from).collect();

        let mut requests = Vec::new();
        let old = std::mem::take(&mut self.folders);
        for uri in wanted.difference(&old).map(|folder| uri_of(folder)) {
            requests.push(self.register(&uri.0, json!({ "baseUri": uri, "pattern": "*" })));
        }
        for uri in old.difference(&wanted).map(|folder| uri_of(folder)) {
            // The protocol spells it so.
            let params = json!({ "unregisterations": [{ "id": uri, "method": NOTICE.to_string() }] });
            requests.push(self.request(lsp::UnregistrationRequest::METHOD.to_string(), params));
        }
        self.folders = wanted;
        requests
    }

    fn register(&mut self, id: &str, pattern: Value) -> Request {
        let options = json!({ "watchers": [{ "globPattern": pattern }] });
        let registration = json!({ "id": id, "method": NOTICE.to_string(), "registerOptions": options });
        self.request(lsp::RegistrationRequest::METHOD.to_string(), json!({ "registrations": [registration] }))
    }

    fn request(&mut self, method: String, params: Value) -> Request {
        self.requests_sent += 1;
        Request::new(self.requests_sent.into(), method, params)
    }
}
