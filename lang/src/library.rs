//! The library: literate documents that are embedded here, and are the book's reference too.

use std::sync::LazyLock;

use crate::Sources;
use crate::names::nearest;
use crate::syntax::ast::Declaration;

/// One of the library's packages.
pub struct Package {
    /// What an `Import` calls it.
    pub name: &'static str,
    /// Its Markdown document.
    pub text: &'static str,
    /// A package whose names it offers too.
    pub includes: Option<&'static str>,
}

/// What the names of the library's packages start with.
pub const PREFIX: &str = "collect/";

/// What is there with no `Import`.
pub const PRELUDE: &Package =
    &Package { name: "standard", text: include_str!("../library/standard.ast.md"), includes: None };

macro_rules! package {
    ($name:literal, $includes:expr) => {
        Package {
            name: concat!("collect/", $name),
            text: include_str!(concat!("../library/", $name, ".ast.md")),
            includes: $includes,
        }
    };
}

/// Those that can be imported.
pub const PACKAGES: &[Package] = &[
    package!("search", None),
    package!("listfun", Some("collect/search")),
    package!("sort", None),
    package!("choice", None),
    package!("string", None),
    package!("boxes", None),
    package!("array", None),
    package!("matrix", None),
    package!("table", None),
];

impl Package {
    /// What messages call its document.
    pub fn file_name(&self) -> String {
        format!("{}.ast.md", self.name)
    }

    pub(crate) fn with_included(&'static self) -> impl Iterator<Item = &'static Package> {
        PACKAGES.iter().filter(|it| Some(it.name) == self.includes).chain([self])
    }
}

/// The whole library, the standard package first.
pub fn packages() -> impl Iterator<Item = &'static Package> {
    [PRELUDE].into_iter().chain(PACKAGES)
}

/// The package whose document this is, wherever it was found.
pub fn with_document(document: &[u8]) -> Option<&'static Package> {
    packages().find(|package| package.text.as_bytes() == document)
}

/// Each name that needs an `Import`, with its package. Only an error message makes this be read.
static OFFERS: LazyLock<Vec<(String, &str)>> = LazyLock::new(|| {
    let mut sources = Sources::default();
    let mut offers = Vec::new();
    for package in PACKAGES {
        let (file, _) = sources.add_library(package);
        let parsed = crate::syntax::parse(file, sources.code(file), &mut Vec::new());
        for declaration in parsed.declarations.iter().take(parsed.exported.unwrap_or(usize::MAX)) {
            if let Declaration::Expect(expect) = declaration {
                offers.push((expect.name.text.to_string(), package.name));
            }
        }
    }
    offers
});

/// The package that offers `name`.
pub(crate) fn offering(name: &str) -> Option<&'static str> {
    OFFERS.iter().find(|(offered, _)| offered == name).map(|&(_, package)| package)
}

/// A name that `wanted` may be a misspelling of, and its package.
pub(crate) fn offering_near(wanted: &str) -> Option<(&'static str, &'static str)> {
    let near = nearest(wanted, OFFERS.iter().map(|(name, _)| name.as_str()))?;
    Some((near, offering(near)?))
}
