//! Everything that runs in a browser: the scripts and styles of all our pages, and their one bundler.
//!
//! | Folder | Is for |
//! | --- | --- |
//! | `weave/` | any woven page: its listings and its prose |
//! | `playground/` | changing, running, checking and saving a page's programs, and looking names up |
//! | `search/` | the page that `astarte tree` makes of a search |
//! | `book/` | a book's frame: its keys, its search, and reloading while it is served |
//! | `reports/` | the instructor's pages about a class, and marking in them |

mod bundle;
mod sheet;

use include_dir::{Dir, include_dir};
use maud::{DOCTYPE, PreEscaped, html};
use serde_json::json;

pub use bundle::script;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/web");

/// Stands for the data in the search page that a playground carries. No script or style holds it.
const DATA_PLACEHOLDER: &str = "\0";

/// The text of one of our own files, such as `weave/page.css`.
pub fn file(path: &str) -> &'static str {
    let text = FILES.get_file(path).and_then(|file| file.contents_utf8());
    text.unwrap_or_else(|| panic!("src/web has no {path}"))
}

/// The page of a search. `data` comes from [`astarte_kit::search_page::tree`], and `head` is HTML for its head.
pub fn search_page(data: &str, head: &str) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                (PreEscaped(head))
                title { "Search" }
                style { (PreEscaped(file("search/tree.css"))) }
            }
            body {
                (PreEscaped(file("search/tree.html")))
                script #data type="application/json" { (PreEscaped(data)) }
                script { (PreEscaped(script(&["search/main.js"]))) }
            }
        }
    };
    page.into_string()
}

/// The script that lets a reader run a page's programs. It carries the search page too, as the two halves
/// between which `jobs.js` puts the data of a run, and the rows of syntax that `reference.js` shows.
pub fn playground_script() -> String {
    let halves = json!(Vec::from_iter(search_page(DATA_PLACEHOLDER, "").split(DATA_PLACEHOLDER)));
    let data = format!("self.astarteSearchPage = {halves};\nself.astarteSheet = {};\n", json!(sheet::rows()));
    // Without a `<`, nothing in the data can end the element that holds this script.
    data.replace('<', r"\x3c") + &script(&["playground/main.js"])
}
