//! The language server and the files that are not open.

use serde_json::{Value, json};

use crate::client::Client;

fn watching_client(files: &[(&str, &str)]) -> Client {
    let watching = json!({ "dynamicRegistration": true, "relativePatternSupport": true });
    Client::start_in("work", json!({ "workspace": { "didChangeWatchedFiles": watching } }), files)
}

fn next_pattern(client: &mut Client) -> Value {
    let mut params = client.await_message("client/registerCapability");
    params["registrations"][0]["registerOptions"]["watchers"][0]["globPattern"].take()
}

/// The diagnostics of `work/a.ast`, once the server has heard that `changed` has.
fn after_change_to(client: &mut Client, changed: &str) -> Value {
    client.forget_messages();
    let changes = json!({ "changes": [{ "uri": client.uri(changed), "type": 2 }] });
    client.notify("workspace/didChangeWatchedFiles", changes);
    loop {
        let mut published = client.await_message("textDocument/publishDiagnostics");
        if published["uri"] == client.uri("work/a.ast") {
            return published["diagnostics"].take();
        }
    }
}

#[test]
fn an_import_that_is_mended_on_disk_loses_its_error() {
    let mut client = watching_client(&[("work/b.code", "%+ Let n = x.")]);
    assert_eq!(next_pattern(&mut client), "**/*");
    assert_eq!(client.edit("work/a.ast", "Import \"b.code\". Example n = 1.").len(), 1);
    client.scratch.write("work/b.code", "%+ Let n = 1.");
    assert_eq!(after_change_to(&mut client, "work/b.code"), json!([]));
    client.finish();
}

#[test]
fn a_folder_outside_the_editors_is_watched_while_an_import_leads_there() {
    let mut client = watching_client(&[("work/a.ast", ""), ("course/notes.txt", "")]);
    assert_eq!(next_pattern(&mut client), "**/*");
    assert_eq!(client.edit("work/a.ast", "Import \"../course/lib/b\". Example n = 1.").len(), 1);
    assert_eq!(next_pattern(&mut client), json!({ "baseUri": client.uri("course"), "pattern": "*" }));

    client.scratch.write("course/lib/b.ast", "Let n = 1.");
    assert_eq!(after_change_to(&mut client, "course/lib"), json!([]));
    assert_eq!(next_pattern(&mut client)["baseUri"], client.uri("course/lib"));
    let dropped = client.await_message("client/unregisterCapability");
    assert_eq!(dropped["unregisterations"][0]["id"], client.uri("course"));
    client.finish();
}

#[test]
#[cfg(unix)]
fn an_import_is_addressed_by_the_way_that_the_editor_came() {
    let mut client = Client::start(&[("real/b.ast", "Let n = 1."), ("real/sub/a.ast", "")]);
    std::os::unix::fs::symlink("real", client.scratch.path("link")).unwrap();
    client.edit("link/sub/a.ast", "Import \"../b\". Example n = 1.");
    assert_eq!(client.ask("definition", "link/sub/a.ast", "Example n")["uri"], client.uri("link/b.ast"));
    client.finish();
}
