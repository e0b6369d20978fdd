//! Which package of the library has a name, for a message about a missing `Import`.

use std::sync::LazyLock;

use crate::library::PACKAGES;
use crate::source::Sources;
use crate::syntax::ast::Declaration;
use crate::wording::nearest;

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
pub fn offering(name: &str) -> Option<&'static str> {
    OFFERS.iter().find(|(offered, _)| offered == name).map(|&(_, package)| package)
}

/// A name that `wanted` may be a misspelling of, and its package.
pub fn offering_near(wanted: &str) -> Option<(&'static str, &'static str)> {
    let near = nearest(wanted, OFFERS.iter().map(|(name, _)| name.as_str()))?;
    Some((near, offering(near)?))
}
