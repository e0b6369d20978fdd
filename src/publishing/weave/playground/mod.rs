//! Lets a reader change, run and save the programs in a page. The scripts in `src/web/playground` do the
//! work, with what is written into the page here, and [`astarte_kit::playground`] answers them.
//!
//! The scripts call one function with JSON: by a POST to `book serve`, or through the WebAssembly module in a
//! worker. A second worker serves the editor and Save, so that Stop ends neither. The editor is a text area over a
//! copy of its text, which the compiler's own lexer highlights and its `analysis` completes, so no other project's
//! JavaScript is needed.
//!
//! A page on disk can load scripts and nothing else, so the WebAssembly comes gzipped inside a script. With the
//! feature `wasm`, `build.rs` builds the module for the command to carry. Without it, a build needs only Rust.

mod module;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use astarte_kit::playground::{self, Program, Texts};
use astarte_lang::{Diagnostic, Limits, Sources, tidy};
use astarte_tangle::{Document, Format, Strings};
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use serde::Serialize;
use serde_json::{Value, json};

use super::{OutputFormat, Report, Runnable, sample};
use crate::exercise::Exercise;
use crate::system::files::with_slashes;
pub use module::{HOW_TO_GET_MODULE, Module};

pub const STYLES: [&str; 2] = ["playground/playground.css", "playground/lookup.css"];

/// Stands for all the hidden manual tests, whose names are secret.
pub const UNNAMED_QUESTION: &str = "Other questions";

/// What runs a page's programs.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// `astarte book serve`.
    Server,
    /// The [`Module`], in the reader's browser.
    Wasm,
}

/// What a browser stores a page's edits under.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Home<'a> {
    /// A page's path from the root of its book.
    Chapter(&'a str),
    /// A name that stays the same when a page of its own is moved or downloaded again.
    Named(&'a str),
}

/// A woven document, as its programs need it.
pub struct Playground<'a> {
    pub path: &'a Path,
    /// What a reader's edits are saved into.
    pub document: &'a [u8],
    /// The exercise whose document it is. It must have been calibrated.
    pub exercise: Option<&'a Exercise>,
    pub import: &'a dyn Fn(&Path) -> Result<Import, String>,
}

/// How a page gets a file that its programs import.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Import {
    /// It holds the file's text.
    Held(String),
    /// It loads the [`import_script`] with this number, which a book's chapters share.
    Shared(usize),
}

/// The path in a book's site, and the content, of the script that has a file's text. `book/loader.js` loads it.
pub fn import_script(number: usize, text: &str) -> (String, String) {
    (
        format!("playground/imports/{number}.js"),
        format!("(self.astarteImports ??= [])[{number}] = {};\n", json!(text)),
    )
}

impl Playground<'_> {
    /// A hidden element from which `main.js` reads the programs. One that cannot be run gets a warning.
    pub fn element(&self, programs: &[Runnable], route: Route, home: Home, report: &mut Report) -> Markup {
        let mut warn = |why| {
            let message = format!("{}: a reader cannot run a program here: {why}", self.path.display());
            report.add(&Sources::default(), Diagnostic::warning(message));
        };
        let programs =
            Vec::from_iter(programs.iter().filter_map(|it| self.describe(it).map_err(&mut warn).ok()));
        let page = json!({ "route": route, "home": home, "programs": programs });
        html! { div hidden data-playground=(page) {} }
    }

    /// A program as `program.js` takes it.
    fn describe(&self, program: &Runnable) -> Result<Value, String> {
        let is_own = program.number == 0;
        let exercise = self.exercise.filter(|_| is_own);
        let mut imports = BTreeMap::new();
        for import in &program.imports {
            imports.insert(
                with_slashes(&tidy(import)),
                (self.import)(&tidy(&self.path.with_file_name(import)))?,
            );
        }
        let given = exercise.iter().flat_map(|it| &it.given).map(|(path, bytes)| (path.as_path(), &**bytes));
        imports.extend(texts(given)?.into_iter().map(|(name, text)| (name, Import::Held(text))));
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let file = || json!({ "name": name, "bytes": BASE64_STANDARD.encode(self.document) });
        Ok(json!({
            "number": program.number,
            "listings": program.listings,
            "solved": program.solved,
            "imports": imports,
            "isPlain": is_own && Format::of_file(self.path, self.document) == Format::Source,
            "arguments": Vec::from_iter(program.format.map(OutputFormat::name)),
            "frameOpening": program.format.map(|format| format.opening().into_string()),
            "source": is_own.then(|| json!({ "file": file(), "listings": program.lines })),
            "exercise": exercise.map(describe_exercise).transpose()?,
        }))
    }
}

/// What Run will say of a sample that goes wrong, for the page to show until then. `imports` has the path and the
/// bytes of each file that it imports.
pub fn errors_of(
    code: &str,
    imports: &[(PathBuf, Vec<u8>)],
    input: &str,
    format: Option<OutputFormat>,
) -> String {
    let imports = texts(imports.iter().map(|(path, bytes)| (path.as_path(), &bytes[..]))).unwrap_or_default();
    let listings = vec![code.strip_suffix('\n').unwrap_or(code).to_owned()];
    let program = Program { listings, names: Vec::new(), imports, is_plain: false };
    // A build does not wait as long as a reader may.
    let limits = Limits { steps: sample::LIMITS.steps, ..playground::LIMITS };
    playground::errors_of(&program, Vec::from_iter(format.map(|it| it.name().to_owned())), input, limits)
}

/// Decodes files, and spells their paths as a browser's module would.
fn texts<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<Texts, String> {
    files.into_iter().map(|(path, bytes)| Ok((with_slashes(path), text_of(path, bytes)?))).collect()
}

pub fn text_of(path: &Path, bytes: &[u8]) -> Result<String, String> {
    let document = Document::read(bytes, Format::of_path(path), &Strings::NONE);
    Ok(document.map_err(|error| format!("{}: {}", path.display(), error.message))?.text().to_owned())
}

fn describe_exercise(exercise: &Exercise) -> Result<Value, String> {
    let public = || exercise.tests.iter().filter(|test| !test.hidden);
    let tests = public().map(|test| {
        json!({
            "name": test.name,
            "hint": test.hint,
            "points": test.points,
            "judged": test.judged,
        })
    });
    let named = public().filter(|test| test.is_manual()).map(|test| &*test.name);
    let mut questions = Vec::from_iter(named);
    if exercise.has_hidden_question() && !questions.contains(&UNNAMED_QUESTION) {
        questions.push(UNNAMED_QUESTION);
    }
    let checker = match exercise.checker_path() {
        Some(path) => Some((with_slashes(path), texts(exercise.supplied_files())?)),
        None => None,
    };
    Ok(json!({
        "tests": Vec::from_iter(tests),
        "questions": questions,
        "given": Vec::from_iter(exercise.given.keys().map(|path| with_slashes(path))),
        "checker": checker,
        "forbid": exercise.forbidden(),
    }))
}
