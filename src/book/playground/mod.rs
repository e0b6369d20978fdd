//! Lets a reader change and run the programs in a page. The scripts beside this file do the work, with
//! what is written into the page here, and [`astarte_kit::playground`] answers them.

use std::path::Path;

use astarte_kit::playground::{STAMP, Texts};
use astarte_tangle::{Document, Format, Strings};
use include_dir::{Dir, include_dir};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::Site;
use crate::exercise::{Exercise, handout};
use crate::files::{cannot_read, read_regular, with_slashes};
use crate::weave::{OutputFormat, Runnable};

/// Where `book serve` answers a page. `engine.js` knows it too.
pub const SERVER_PATH: &str = "/.astarte-run";
/// Goes into every page, and fetches the other scripts where there is a program.
pub const LOADER: &str = include_str!("loader.js");
pub const STYLE: &str = include_str!("playground.css");

static MODULES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/book/playground/modules");
const FOLDER: &str = "playground";

/// What runs a page's programs.
pub enum Route {
    Server,
    /// This module, in the reader's browser.
    Wasm(Vec<u8>),
}

impl Route {
    pub fn wasm(path: &Path) -> Result<Self, String> {
        let module = read_regular(path).map_err(|error| cannot_read(path, &error))?;
        if module.starts_with(b"\0asm") && module.windows(STAMP.len()).any(|it| it == STAMP.as_bytes()) {
            return Ok(Self::Wasm(module));
        }
        Err(format!(
            "{} is not the WebAssembly module of astarte {}: book/playground/build.sh in its source builds that",
            path.display(),
            env!("CARGO_PKG_VERSION")
        ))
    }

    /// What the site needs besides its pages.
    pub fn files(&self) -> Site {
        let scripts = MODULES.files().map(|it| (it.path().display().to_string(), it.contents().to_vec()));
        let module = match self {
            Self::Server => None,
            Self::Wasm(module) => Some(("astarte.wasm".to_owned(), module.clone())),
        };
        scripts.chain(module).map(|(name, bytes)| (format!("{FOLDER}/{name}"), bytes)).collect()
    }

    /// A hidden element from which the scripts read the programs of the chapter at `page`.
    pub fn element(&self, page: &str, programs: &[Value]) -> Markup {
        let route = if matches!(self, Self::Server) { "server" } else { "wasm" };
        let chapter = json!({ "route": route, "page": page, "programs": programs });
        html! { div hidden data-playground=(chapter) {} }
    }
}

/// A program as `program.js` takes it. An exercise must have only its public tests left.
pub fn describe(
    program: &Runnable,
    mut imports: Texts,
    exercise: Option<&Exercise>,
) -> Result<Value, String> {
    let mut described = None;
    if let Some(exercise) = exercise {
        imports.extend(texts(exercise.given.iter().map(|(path, bytes)| (path.as_path(), &**bytes)))?);
        described = Some(describe_exercise(exercise, &program.listings)?);
    }
    Ok(json!({
        "number": program.number,
        "listings": program.listings,
        "imports": imports,
        "arguments": Vec::from_iter(program.format.map(OutputFormat::name)),
        "frameOpening": program.format.map(|format| format.opening().into_string()),
        "exercise": described,
    }))
}

/// Decodes files, and spells their paths as a browser's module would.
pub fn texts<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<Texts, String> {
    let decode = |(path, bytes): (&Path, &[u8])| {
        let document = Document::read(bytes, Format::of_path(path), &Strings::NONE)
            .map_err(|error| format!("{}: {}", path.display(), error.message))?;
        Ok((with_slashes(path), document.text().to_owned()))
    };
    files.into_iter().map(decode).collect()
}

fn describe_exercise(exercise: &Exercise, listings: &[String]) -> Result<Value, String> {
    let tests = exercise
        .tests
        .iter()
        .filter(|test| !test.is_manual())
        .map(|test| json!({ "name": test.name, "hint": test.hint, "judged": test.judged }));
    let checker = match exercise.checker_path() {
        Some(path) => Some((with_slashes(path), texts(exercise.supplied_files())?)),
        None => None,
    };
    // A page that shows the solution offers to take it out. A region may span listings, and then it cannot.
    let cut = |listing: &String| String::from_utf8(handout::cut(listing.as_bytes()).ok()?).ok();
    let unsolved = listings.iter().map(cut).collect::<Option<Vec<_>>>().filter(|cut| cut != listings);
    Ok(
        json!({ "tests": Vec::from_iter(tests), "checker": checker, "forbid": exercise.forbidden(), "unsolved": unsolved }),
    )
}
