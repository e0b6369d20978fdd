//! The library: literate documents that are embedded here, and are the book's reference too.
//!
//! An `Expect` there with no definition names a built-in operation, and gives it its type. A package offers a
//! species without its variants, so that it is free to change them. To say how the species is shown, it names one
//! part `shown`: see `ir::Look`.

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
    package!("tabling", None),
    package!("constraint", None),
];

/// The further pages of a package that is too long for one. The package offers what each of them exports.
/// They build on each other, so an `Import` that names a page sees all its names. Only the library may have one.
pub const INNER_PAGES: &[Package] = &[
    package!("constraint/pools", None),
    package!("constraint/unknowns", None),
    package!("constraint/propagation", None),
    package!("constraint/sums", None),
    package!("constraint/differences", None),
    package!("constraint/counting", None),
    package!("constraint/rules", None),
];

impl Package {
    /// What messages call its document.
    pub fn file_name(&self) -> String {
        format!("{}.ast.md", self.name)
    }

    pub(crate) fn is_inner_page(&self) -> bool {
        owner(self.name) != self.name
    }

    pub(crate) fn with_included(&'static self) -> impl Iterator<Item = &'static Package> {
        let included = PACKAGES.iter().filter(|it| Some(it.name) == self.includes);
        included.chain(INNER_PAGES.iter().filter(|it| owner(it.name) == self.name)).chain([self])
    }
}

/// What a program imports to get the names of this package or inner page.
pub fn owner(name: &str) -> &str {
    name.rsplit_once('/').map(|(owner, _)| owner).filter(|owner| owner.starts_with(PREFIX)).unwrap_or(name)
}

/// The whole library, the standard package first.
pub fn packages() -> impl Iterator<Item = &'static Package> {
    [PRELUDE].into_iter().chain(PACKAGES).chain(INNER_PAGES)
}

/// The package whose document this is, wherever it was found.
pub fn with_document(document: &[u8]) -> Option<&'static Package> {
    packages().find(|package| package.text.as_bytes() == document)
}
