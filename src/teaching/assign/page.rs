//! The handout as one page, in which a student does the exercise.

use std::path::Path;
use std::{fs, io};

use crate::exercise::Exercise;
use crate::publishing::weave::html::media_type;
use crate::publishing::weave::page::{Order, Page};
use crate::publishing::weave::playground::{HOW_TO_GET_MODULE, Module};
use crate::publishing::weave::{Manuscript, Outputs, Report, page};
use crate::system::files::{read_regular, same_file};
use crate::system::terminal::{report_warning, say};

/// A page should be small enough to mail, and to fetch on a phone.
const MOST_BYTES: usize = 2_500_000;

/// `None`, with a warning, if the handout cannot be woven. The rest of what `assign` writes is still of use.
pub fn weave(exercise: &Exercise, handout: &[u8], module: &Module) -> Option<Page> {
    let path = exercise.folder.join(exercise.document());
    let read =
        |file: &Path| if same_file(file, &path) { Ok(handout.to_vec()) } else { read_public(exercise, file) };
    let manuscript = Manuscript { path: &path, bytes: handout, master: None, outputs: Outputs::Trust };
    let mut report = Report::default();
    let order =
        Order { manuscript, exercise: Some(exercise), module: Some(module), read: &read, include: &read };
    let page = page::weave(&order, &mut report);
    report.print();
    match &page {
        Some(page) => warn_of_size(page),
        None => report_warning("because of that, the handout is not written as a page"),
    }
    page
}

fn warn_of_size(page: &Page) {
    let bytes = page.html.0.len();
    if bytes > MOST_BYTES {
        let largest = page.sources.iter().max_by_key(|file| fs::metadata(file).map_or(0, |it| it.len()));
        let cause = largest.map(|file| format!("; the largest file in it is {}", file.display()));
        report_warning(format!(
            "the handout's page has {:.1} MB, and one over {:.1} MB may be slow to send{}",
            bytes.div_ceil(100_000) as f64 / 10.0,
            MOST_BYTES as f64 / 1e6,
            cause.unwrap_or_default()
        ));
    }
}

pub fn tell_of(path: &Path, is_written: bool, has_module: bool) {
    if is_written {
        return say(format!("Wrote {} for students too: the same as one page, to work in.", path.display()));
    }
    if !has_module {
        say(format!("The handout is not written as a page to work in, since {HOW_TO_GET_MODULE}."));
    }
}

/// The page holds every file that is read for it, so it may read only what students may see.
fn read_public(exercise: &Exercise, file: &Path) -> io::Result<Vec<u8>> {
    let bytes = read_regular(file)?;
    let is = |name: &Path| same_file(file, &exercise.folder.join(name));
    let is_public = exercise.given.keys().any(|name| is(name)) || media_type(file).is_some();
    if !is_public || exercise.hidden_files().any(is) {
        let reason =
            "a handout holds only its `given` files, and pictures and styles that are no hidden test's";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, reason));
    }
    Ok(bytes)
}
