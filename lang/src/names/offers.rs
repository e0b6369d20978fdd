//! Which package of the library has a name, for a message about a missing `Import`.

use std::sync::LazyLock;

use crate::library::{PACKAGES, PRELUDE, Package};
use crate::source::Sources;
use crate::syntax::ast::Declaration;
use crate::wording::nearest;

/// Each name that needs an `Import`, with its package. Only an error message makes this be read.
static OFFERS: LazyLock<Vec<(String, &str)>> =
    LazyLock::new(|| PACKAGES.iter().flat_map(offers_of).collect());

fn offers_of(package: &Package) -> Vec<(String, &'static str)> {
    let mut sources = Sources::default();
    let (file, _) = sources.add_library(package);
    let parsed = crate::syntax::parse(file, sources.code(file), &mut Vec::new());
    let exported = parsed.declarations.iter().take(parsed.exported.unwrap_or(usize::MAX));
    let offer = |declaration: &Declaration| match declaration {
        Declaration::Expect(expect) => Some((expect.name.text.to_string(), package.name)),
        _ => None,
    };
    exported.filter_map(offer).collect()
}

/// Whether the library has a value of this name, with or without an `Import`.
pub fn is_in_library(name: &str) -> bool {
    offering(name).is_some() || offers_of(PRELUDE).iter().any(|(offered, _)| offered == name)
}

/// The package that offers `name`.
pub fn offering(name: &str) -> Option<&'static str> {
    OFFERS.iter().find(|(offered, _)| offered == name).map(|&(_, package)| package)
}

/// A name that `wanted` may be a misspelling of, and its package.
pub fn offering_near(wanted: &str) -> Option<(&'static str, &'static str)> {
    let near = nearest(wanted, OFFERS.iter().map(|(name, _)| name.as_str()))?;
    Some((near, offering(near)?))
}
