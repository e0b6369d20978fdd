//! Serves a book from memory, so that no request can reach a file, and rebuilds it when its sources change.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::thread;
use std::time::{Duration, SystemTime};

use astarte_kit::playground::{LIMITS, Playground};
use astarte_lang::wording::printable;
use maud::{DOCTYPE, PreEscaped, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use walkdir::WalkDir;

use super::http::{self, Request, Response};
use super::shelf::{Shelf, is_passed_over, on_disk};
use super::{Options, Site, build, tell_of_left_out};
use crate::publishing::weave::Report;
use crate::publishing::weave::html::media_type;
use crate::system::files::{Stamp, stamp};
use crate::system::terminal::Exit;
use crate::web;

const USUAL_PORT: u16 = 3000;
/// How often the sources are looked at. Polling works alike on every system and on network drives.
const POLL: Duration = Duration::from_millis(300);
/// Where a page asks whether it is still current. `reload.js` knows it too.
const STATE_PATH: &str = "/.astarte-state";
/// Where a page has its programs run. `engine.js` knows it too.
const SERVER_PATH: &str = "/.astarte-run";

/// The last book that built, and the errors of any build since.
struct State {
    site: Site,
    /// When `site` was built, which tells it from an earlier server's too.
    edition: String,
    errors: String,
}

/// The time and size of each source.
type Stamps = BTreeMap<PathBuf, Stamp>;

pub fn serve(
    folder: Option<&Path>,
    options: Options,
    port: Option<u16>,
    opens_browser: bool,
) -> Result<Exit, String> {
    let (listener, address) =
        port.map_or_else(|| http::bind(USUAL_PORT).or_else(|_| http::bind(0)), http::bind)?;

    let (outcome, stamps) = rebuild(folder, options, &Stamps::new());
    // The errors have been reported.
    let Ok(site) = outcome else { return Ok(Exit::BadInput) };
    let state = RwLock::new(State { site, edition: edition(), errors: String::new() });

    let _ = writeln!(io::stdout(), "The book is at {address} (Ctrl-C stops serving it)");
    if opens_browser && io::stdout().is_terminal() {
        // With no browser at hand, the address is enough.
        let _ = open::that_detached(&address);
    }
    thread::scope(|scope| {
        if let Some(folder) = folder {
            scope.spawn(|| watch(folder, options, stamps, &state));
        }
        let playground = Playground::new(LIMITS);
        http::listen(&listener, |request| match request {
            Request::Get(path) => {
                state.read().unwrap_or_else(PoisonError::into_inner).answer(path, folder.is_some())
            }
            Request::Post(SERVER_PATH, json) => {
                Response::found("application/json", playground.answer(json).into())
            }
            Request::Post(..) => Response::refusal("405 Method Not Allowed"),
        });
    });
    Ok(Exit::Fine)
}

impl State {
    fn answer(&self, path: &str, may_change: bool) -> Response {
        if path == STATE_PATH {
            let state = serde_json::json!({ "edition": self.edition, "errors": self.errors });
            return Response::found("application/json", state.to_string().into());
        }
        let front_page = if path.ends_with('/') { "index.html" } else { "" };
        let name = format!("{}{front_page}", path.strip_prefix('/').unwrap_or(path));
        let Some(mut body) = self.site.get(&name).cloned() else { return self.missing(&name) };
        if !name.ends_with(".html") {
            let as_text =
                str::from_utf8(&body).is_ok_and(|text| !text.contains('\0')).then_some("text/plain");
            return match media_type(name.as_ref()).or(as_text) {
                Some(kind) => Response::found(kind, body),
                None => Response::download(
                    if name.ends_with(".zip") { "application/zip" } else { "application/octet-stream" },
                    body,
                ),
            };
        }
        if may_change && !name.starts_with(super::chapters::FILES) {
            let script = PreEscaped(web::script(&["book/reload.js"]));
            body.extend(html! { script data-edition=(self.edition) { "\n" (script) } "\n" }.0.bytes());
        }
        Response::found("text/html", body)
    }

    fn missing(&self, name: &str) -> Response {
        // A folder's page has links that start from the folder, so its address needs the slash.
        if self.site.contains_key(&format!("{name}/index.html")) {
            let parts =
                name.split('/').map(|part| format!("/{}", utf8_percent_encode(part, NON_ALPHANUMERIC)));
            return Response::moved(&(String::from_iter(parts) + "/"));
        }
        let page = html! {
            (DOCTYPE) html lang="en" {
                meta name="viewport" content="width=device-width";
                meta name="color-scheme" content="light dark";
                title { "No such page" }
                body style="font-family: sans-serif; margin: 3em" {
                    h1 { "No such page" }
                    p { "This book has no " code { (name) } "." }
                    p { a href="/" { "Go to the start of the book" } }
                }
            }
        };
        Response { status: "404 Not Found", ..Response::found("text/html", page.0.into()) }
    }
}

fn watch(folder: &Path, options: Options, mut known: Stamps, state: &RwLock<State>) {
    loop {
        thread::sleep(POLL);
        if stamps(folder, &known) == known {
            continue;
        }
        let outcome;
        (outcome, known) = rebuild(Some(folder), options, &known);
        let mut state = state.write().unwrap_or_else(PoisonError::into_inner);
        match outcome {
            Ok(site) => {
                *state = State { site, edition: edition(), errors: String::new() };
                let _ = writeln!(io::stdout(), "Rebuilt.");
            }
            Err(errors) => state.errors = errors,
        }
    }
}

/// The book or its errors, and the sources as they stood before, so that a change meanwhile is noticed.
fn rebuild(folder: Option<&Path>, options: Options, known: &Stamps) -> (Result<Site, String>, Stamps) {
    let mut before = folder.map(|folder| stamps(folder, known)).unwrap_or_default();
    let (shelf, mut report) = (Shelf::new(folder, options.has_reference), Report::default());
    let site = build(&shelf, options, &mut report);
    report.print();
    if let (Some(_), Some((_, contents))) = (folder, &site) {
        let _ = write!(io::stderr(), "{}", printable(&tell_of_left_out(contents, &shelf)));
    }
    for path in shelf.files_read() {
        before.entry(path).or_insert_with_key(|path| stamp(path));
    }
    (site.map(|(site, _)| site).ok_or_else(|| report.render()), before)
}

/// Of all that is in the folder, and of the files that are known already.
fn stamps(folder: &Path, known: &Stamps) -> Stamps {
    let walk = WalkDir::new(on_disk(folder)).into_iter();
    let found = walk.filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry.path())).flatten();
    let found = found.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path);
    found.chain(known.keys().cloned()).map(|path| (path.clone(), stamp(&path))).collect()
}

fn edition() -> String {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos().to_string()
}
