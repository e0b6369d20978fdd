//! Which package of the library has a name, for a message about a missing `Import`.

use std::sync::LazyLock;

use crate::library::{INNER_PAGES, PACKAGES, PRELUDE, Package, owner};
use crate::source::Sources;
use crate::syntax::ast::Declaration;

struct Offer {
    name: String,
    is_type: bool,
    package: &'static str,
}

/// Each name that needs an `Import`. The list is built on first use, so only a program with an error pays for
/// it.
static OFFERS: LazyLock<Vec<Offer>> =
    LazyLock::new(|| PACKAGES.iter().chain(INNER_PAGES).flat_map(offers_of).collect());
static ALWAYS_THERE: LazyLock<Vec<Offer>> = LazyLock::new(|| offers_of(PRELUDE));

fn offers_of(package: &Package) -> Vec<Offer> {
    let mut sources = Sources::default();
    let (file, _) = sources.add_library(package);
    let parsed = crate::syntax::parse(file, sources.code(file), &mut Vec::new());
    let exported = parsed.declarations.iter().take(parsed.exported.unwrap_or(usize::MAX));
    let offer = |declaration: &Declaration| {
        let (name, is_type) = match declaration {
            Declaration::Expect(expect) => (&expect.name, false),
            Declaration::Type(declared) => (&declared.name, true),
            _ => return None,
        };
        Some(Offer { name: name.text.to_string(), is_type, package: owner(package.name) })
    };
    exported.filter_map(offer).collect()
}

/// Whether the library has a value of this name, with or without an `Import`.
pub fn is_in_library(name: &str) -> bool {
    offering(name).is_some() || ALWAYS_THERE.iter().any(|offer| offer.name == name)
}

/// The package that offers the value `name`.
pub fn offering(name: &str) -> Option<&'static str> {
    OFFERS.iter().find(|offer| !offer.is_type && offer.name == name).map(|offer| offer.package)
}

pub fn offering_type(name: &str) -> Option<&'static str> {
    OFFERS.iter().find(|offer| offer.is_type && offer.name == name).map(|offer| offer.package)
}

/// The values that need an `Import`.
pub fn values() -> impl Iterator<Item = &'static str> {
    OFFERS.iter().filter(|offer| !offer.is_type).map(|offer| offer.name.as_str())
}
