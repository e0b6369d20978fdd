//! A woven document as a page of its own, with its pictures and styles inside it.

use std::cell::{Cell, RefCell};
use std::io;
use std::path::{Path, PathBuf};

use astarte_lang::{Diagnostic, Sources};
use astarte_tangle::MAX_DOCUMENT_BYTES;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::html::{end_tag, media_type, start_tag};
use super::playground::{self, Home, Import, Module, Playground, Route};
use super::{Broken, Manuscript, Origin, Purpose, Report, SCRIPTS, STYLES, Setting, Woven};
use crate::exercise::{Exercise, secrets};
use crate::system::files;
use crate::web;

/// The look of a document that brings no style sheet of its own.
const PAGE_STYLE: &str = "weave/page.css";

/// Stands near the start of a page that runs its programs. Such a page is no source for a book's chapter.
pub const RUNNABLE_TAG: &str = r#"<meta name="astarte-page" content="runnable">"#;

/// The limit on all the files embedded in a page. A file counts each time that it is named.
const MAX_EMBEDDED_MIB: usize = 256;

/// What a page is to be made from.
pub struct Order<'a> {
    pub manuscript: Manuscript<'a>,
    /// The exercise whose document it is.
    pub exercise: Option<&'a Exercise>,
    /// With none, the page only shows its programs.
    pub module: Option<&'a Module>,
    /// Reads each other file that the page needs.
    pub read: &'a dyn Fn(&Path) -> io::Result<Vec<u8>>,
    /// Reads each file that its prose includes.
    pub include: &'a dyn Fn(&Path) -> io::Result<Vec<u8>>,
}

pub struct Page {
    pub html: Markup,
    pub has_programs: bool,
    /// The files that it was made from.
    pub sources: Vec<PathBuf>,
}

/// The page, or `None` after an error.
pub fn weave(order: &Order, report: &mut Report) -> Option<Page> {
    let Manuscript { path, bytes, master, .. } = order.manuscript;
    let mut alone = Alone {
        folder: path.parent().unwrap_or(path),
        order,
        read: RefCell::new(vec![path.to_owned()]),
        bytes_read: Cell::new(0),
    };
    let (mut woven, source) = super::weave(order.manuscript, &mut alone, report)?;
    if !woven.has_code && !woven.has_samples {
        let error = Diagnostic::error(format!("{}: there is no code in this file", path.display()));
        report.add(&source.sources, error.help("Start each line of code with the mark `%+`."));
    }
    if report.has_errors() {
        return None;
    }
    let name = path.file_name().unwrap_or_default().display().to_string();
    let title = woven.title.take().unwrap_or_else(|| name.clone());
    let has_programs = !woven.programs.is_empty();
    // The page holds its own document, and if it runs, all that its programs import.
    let held = RefCell::new(vec![(path.to_owned(), master.unwrap_or(bytes).to_vec())]);
    let playground = order.module.filter(|_| has_programs).map(|module| {
        let import = |file: &Path| {
            let bytes = alone.read(file).map_err(|error| files::cannot_read(file, &error))?;
            let text = playground::text_of(file, &bytes);
            held.borrow_mut().push((file.to_owned(), bytes));
            text.map(Import::Held)
        };
        // Pages on disk share one storage, and each week's document may have the same name and heading.
        let home = match order.exercise.map(Exercise::title) {
            Some(exercise) if exercise != title => format!("{name}: {title}: {exercise}"),
            _ => format!("{name}: {title}"),
        };
        let playground = Playground { path, document: bytes, exercise: order.exercise, import: &import };
        html! {
            (playground.element(&woven.programs, Route::Wasm, Home::Named(&home), report)) "\n"
            @for text in [module.as_script(), web::playground_script()] { script { "\n" (PreEscaped(text)) } "\n" }
        }
    });
    let html =
        frame(woven, &title, solution_tag(&held.into_inner(), report), playground, order.exercise.is_some());
    Some(Page { html, has_programs, sources: alone.read.into_inner() })
}

/// The tag for a page that holds these files, with a warning, if one has a private solution.
fn solution_tag(files: &[(PathBuf, Vec<u8>)], report: &mut Report) -> Option<&'static str> {
    let (path, _) = files.iter().find(|(path, bytes)| secrets::has_private_solution(path, bytes))?;
    let warning = Diagnostic::warning(format!("the page shows the solution that is in {}", path.display()))
        .help("For students, use the handout that `astarte assign` writes.");
    report.add(&Sources::default(), warning);
    Some(secrets::TAG)
}

fn frame(
    woven: Woven,
    title: &str,
    solution_tag: Option<&str>,
    playground: Option<Markup>,
    is_exercise: bool,
) -> Markup {
    let own_styles =
        if woven.styles.is_empty() { vec![web::file(PAGE_STYLE).to_owned()] } else { woven.styles };
    let ours = STYLES.into_iter().chain(playground.iter().flat_map(|_| playground::STYLES));
    let ours = Vec::from_iter(ours.map(web::file)).join("\n");
    let styles = own_styles.iter().chain([&ours]);
    html! {
        (DOCTYPE) "\n"
        // `und` says that the language is not known, so a screen reader keeps its own.
        html lang=(woven.language.as_deref().unwrap_or("und")) {
            head {
                meta charset="utf-8";
                @if playground.is_some() { (PreEscaped(RUNNABLE_TAG)) }
                meta name="viewport" content="width=device-width, initial-scale=1";
                (PreEscaped(solution_tag.unwrap_or_default()))
                title { (title) }
                @for css in styles { style { "\n" (PreEscaped(css)) } }
            }
            (start_tag("body", &woven.body_attributes)) "\n"
            @if is_exercise && playground.is_some() { (notice_of_no_script()) }
            (PreEscaped(woven.body.0.trim())) "\n"
            script { "\n" (PreEscaped(web::script(&SCRIPTS))) } (playground.unwrap_or_default()) (end_tag("body"))
        }
        "\n"
    }
}

/// For a course site's preview of a handout, which runs no script. `<noscript>` would not do, since it stays hidden
/// when a site's security policy is what stops the scripts.
fn notice_of_no_script() -> Markup {
    let withdraw = "document.currentScript.previousElementSibling.remove(); document.currentScript.remove();";
    html! {
        p.play-no-script {
            "Scripts do not run here, so this page has no editor and no buttons. If this is a preview, download the \
             file and open it in your browser."
        }
        script { (PreEscaped(withdraw)) } "\n"
    }
}

/// The setting of a page that has no neighbours.
struct Alone<'a> {
    folder: &'a Path,
    order: &'a Order<'a>,
    read: RefCell<Vec<PathBuf>>,
    bytes_read: Cell<usize>,
}

impl Setting for Alone<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read.borrow_mut().push(path.to_owned());
        if self.bytes_read.get() > MAX_EMBEDDED_MIB << 20 {
            return Err(io::Error::other(format!(
                "the page has reached its limit of {MAX_EMBEDDED_MIB} MiB"
            )));
        }
        (self.order.read)(path).inspect(|bytes| self.bytes_read.update(|sum| sum + bytes.len()))
    }

    fn include(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read.borrow_mut().push(path.to_owned());
        (self.order.include)(path)
    }

    fn address(&mut self, path: &str, _: Option<&str>, purpose: Purpose) -> Result<Option<String>, Broken> {
        if purpose == Purpose::Link {
            return Ok(None);
        }
        let file = self.folder.join(path);
        // Weaving someone else's document must not copy private files into the page.
        let kind =
            media_type(&file).ok_or("only pictures, fonts, scripts, sound and video go into a page")?;
        let bytes = self.read(&file).map_err(|error| files::cannot_read(&file, &error))?;
        if bytes.len() > MAX_DOCUMENT_BYTES {
            return Err(format!("it is larger than the limit of {} MiB", MAX_DOCUMENT_BYTES >> 20).into());
        }
        Ok(Some(format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes))))
    }

    /// A document is often passed on without its pictures, and is still worth reading.
    fn broken(&self, message: &str) -> Diagnostic {
        Diagnostic::warning(message)
    }

    fn page_of(&self, _: Origin) -> Option<String> {
        None
    }
}
