//! A woven document as a page of its own, with its pictures and styles inside it.

use std::cell::{Cell, RefCell};
use std::io;
use std::path::{Path, PathBuf};

use astarte_lang::Diagnostic;
use astarte_tangle::MAX_DOCUMENT_BYTES;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::html::{end_tag, media_type, start_tag};
use super::{Origin, Outputs, Purpose, Report, SCRIPT, STYLE, Setting, solution};
use crate::files;

/// The look of a document that brings no style sheet of its own.
const PAGE_STYLE: &str = include_str!("page.css");

/// The limit on all the files embedded in a page. A file counts each time that it is named.
const MAX_EMBEDDED_MIB: usize = 256;

pub struct Page {
    pub html: Markup,
    /// The files that it was made from.
    pub sources: Vec<PathBuf>,
}

/// The page, or `None` after an error.
pub fn weave(path: &Path, report: &mut Report) -> Option<Page> {
    let mut alone = Alone {
        folder: path.parent().unwrap_or(path),
        read: RefCell::new(vec![path.to_owned()]),
        bytes_read: Cell::new(0),
    };
    let bytes = files::read_document(path).map_err(|error| report.error(files::cannot_read(path, &error)));
    let bytes = bytes.ok()?;
    let (woven, source) = super::weave(path, &bytes, Outputs::Trust, &mut alone, report)?;
    if !woven.has_code && !woven.has_samples {
        let error = Diagnostic::error(format!("{}: there is no code in this file", path.display()));
        report.add(&source.sources, error.help("Start each line of code with the mark `%+`."));
    }
    if report.has_errors() {
        return None;
    }
    let solution_tag = solution::tag(path, &bytes);
    if solution_tag == Some(solution::PRIVATE) {
        let warning =
            Diagnostic::warning(format!("the page shows the solution that is in {}", path.display()))
                .help("For students, weave the handout that `astarte assign` writes.");
        report.add(&source.sources, warning);
    }
    let title = woven.title.unwrap_or_else(|| path.file_name().unwrap_or_default().display().to_string());
    let own_styles = if woven.styles.is_empty() { vec![PAGE_STYLE.to_owned()] } else { woven.styles };
    let styles = own_styles.iter().map(String::as_str).chain([STYLE]);
    let html = html! {
        (DOCTYPE) "\n"
        html lang=[woven.language] {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                (PreEscaped(solution_tag.unwrap_or_default()))
                title { (title) }
                @for css in styles { style { "\n" (PreEscaped(css)) } }
            }
            (start_tag("body", &woven.body_attributes)) "\n" (PreEscaped(woven.body.0.trim())) "\n"
            script { "\n" (PreEscaped(SCRIPT)) } (end_tag("body"))
        }
        "\n"
    };
    Some(Page { html, sources: alone.read.into_inner() })
}

/// The setting of a page that has no neighbours.
struct Alone<'a> {
    folder: &'a Path,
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
        files::read_regular(path).inspect(|bytes| self.bytes_read.update(|sum| sum + bytes.len()))
    }

    fn address(&mut self, path: &str, _: Option<&str>, purpose: Purpose) -> Result<Option<String>, String> {
        if purpose == Purpose::Link {
            return Ok(None);
        }
        let file = self.folder.join(path);
        // Weaving someone else's document must not copy private files into the page.
        let kind =
            media_type(&file).ok_or("only pictures, fonts, scripts, sound and video go into a page")?;
        let bytes = self.read(&file).map_err(|error| files::cannot_read(&file, &error))?;
        if bytes.len() > MAX_DOCUMENT_BYTES {
            return Err(format!("it is larger than the limit of {} MiB", MAX_DOCUMENT_BYTES >> 20));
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
