//! What differs between weaving a single page and weaving a chapter of a book.

use std::io;
use std::path::Path;

use astarte_lang::analysis::{Analysis, Definition};
use astarte_lang::{Diagnostic, Tangled};

/// The address of a page that has been left out on purpose. A link to it becomes plain text.
pub const NOWHERE: &str = "about:blank#left-out";

/// Gives the weaver the files and pages around a document.
pub trait Setting {
    /// Reads a package that a program imports, or a style sheet.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Reads a file that a program imports. Messages call it `name`.
    fn import(&self, path: &Path, name: &str) -> io::Result<Tangled> {
        Ok(Tangled::new(name, &self.read(path)?))
    }

    /// Reads a file for `{{#include}}`, with nothing in it that a reader may not see.
    fn include(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// What to write for a link to the file at `path`, as the author spelt it, or why it is broken.
    /// An empty `path` is this page. `None` leaves the link as it is.
    fn address(
        &mut self,
        path: &str,
        fragment: Option<&str>,
        purpose: Purpose,
    ) -> Result<Option<String>, Broken>;

    /// The diagnostic for a broken link, which is usually an error in a book, and a warning in a single page.
    fn broken(&self, message: &str) -> Diagnostic;

    /// The address of the page that shows a package, if there is one.
    fn page_of(&self, origin: Origin) -> Option<String>;
}

/// Why an address leads nowhere.
pub struct Broken {
    pub why: String,
    /// Whether it leads out of the book, and so may work where the book is published.
    pub leaves_book: bool,
}

impl<Text: Into<String>> From<Text> for Broken {
    fn from(why: Text) -> Self {
        Self { why: why.into(), leaves_book: false }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A reader may follow it.
    Link,
    /// The page loads it: a picture, say.
    Part,
}

/// Where an imported name is defined.
pub enum Origin<'a> {
    Library(&'a str),
    File(&'a Path),
}

impl<'a> Origin<'a> {
    pub fn of(definition: &'a Definition, analysis: &'a Analysis) -> Self {
        match definition.package {
            Some(package) => Self::Library(package),
            None => Self::File(Path::new(analysis.sources.name(definition.place.file))),
        }
    }
}
