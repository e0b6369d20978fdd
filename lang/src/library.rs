//! The library: literate documents that are embedded here, and are the book's reference too.
//!
//! An `Expect` there with no definition names a built-in operation, and gives it its type. A package offers a
//! species without its variants, so that it is free to change them.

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
    package!("set", None),
    package!("hashtable", None),
    package!("queue", None),
    package!("bits", None),
    package!("random", None),
    package!("math", None),
    package!("explore", None),
    package!("constraint", None),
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
