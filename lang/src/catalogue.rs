//! What the library offers, for a reader to look through and for messages to point at.
//!
//! An `export` part states every type, so the pages are only parsed. That is done on first use, so a program with no
//! error does not pay for it.

use std::sync::LazyLock;

use crate::Sources;
use crate::library::{self, PRELUDE, Package};
use crate::syntax::ast::Declaration;
use crate::syntax::lexer::{on_one_line, words};

/// A value in a package's `export` part.
pub struct Offer {
    pub name: String,
    /// Its type, as a program would write it.
    pub signature: String,
    pub description: Option<String>,
    /// What a program imports to get it.
    pub package: &'static str,
    page: &'static str,
}

#[derive(Default)]
struct Catalogue {
    values: Vec<Offer>,
    /// Each with its package.
    types: Vec<(String, &'static str)>,
    /// Each on one line, after the name of its page.
    examples: Vec<(&'static str, String)>,
}

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let mut catalogue = Catalogue::default();
    library::packages().for_each(|page| catalogue.add(page));
    catalogue
});

impl Catalogue {
    fn add(&mut self, page: &'static Package) {
        let mut sources = Sources::default();
        let (file, _) = sources.add_library(page);
        let (code, package) = (sources.code(file), library::owner(page.name));
        let parsed = crate::syntax::parse(file, code, &mut Vec::new());
        let constructs = parsed.constructs.iter().map(|(span, _)| &code[span.range()]);
        self.examples
            .extend(constructs.filter(|it| it.starts_with("Example")).map(|it| (page.name, on_one_line(it))));
        for declaration in parsed.declarations.iter().take(parsed.exported.unwrap_or(usize::MAX)) {
            match declaration {
                Declaration::Type(declared) => self.types.push((declared.name.text.to_string(), package)),
                Declaration::Expect(expect) => self.values.push(Offer {
                    name: expect.name.text.to_string(),
                    signature: on_one_line(&code[expect.expected.span.range()]),
                    description: expect.description.clone(),
                    package,
                    page: page.name,
                }),
                _ => {}
            }
        }
    }
}

impl Offer {
    pub fn needs_import(&self) -> bool {
        self.package != PRELUDE.name
    }

    /// Of the examples on its page, the one that comes to the name soonest is the one that is about it.
    pub fn example(&self) -> Option<&'static str> {
        let position =
            |example: &str| words(example).position(|(_, word)| example[word].trim_matches('_') == self.name);
        let examples = CATALOGUE.examples.iter().filter(|(page, _)| *page == self.page);
        let using = examples.filter_map(|(_, example)| Some((position(example)?, example)));
        using.min_by_key(|&(position, _)| position).map(|(_, example)| example.as_str())
    }
}

/// In the library's order.
pub fn offers() -> impl Iterator<Item = &'static Offer> {
    CATALOGUE.values.iter()
}

/// Whether the library has a value of this name, with or without an `Import`.
pub fn has(name: &str) -> bool {
    offers().any(|offer| offer.name == name)
}

/// The package that must be imported for the value `name`.
pub(crate) fn offering(name: &str) -> Option<&'static str> {
    offers().find(|offer| offer.needs_import() && offer.name == name).map(|offer| offer.package)
}

pub(crate) fn offering_type(name: &str) -> Option<&'static str> {
    CATALOGUE.types.iter().find(|it| it.0 == name && it.1 != PRELUDE.name).map(|it| it.1)
}
