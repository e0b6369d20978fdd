//! What a package of the library offers, for a reader to look through.

use super::words::on_one_line;
use crate::Sources;
use crate::library::Package;
use crate::syntax::ast::Declaration;
use crate::syntax::{self, lexer};

/// A name in a package's `export` part.
pub struct Offer {
    pub name: String,
    /// Its type, as a program would write it.
    pub signature: String,
    pub description: Option<String>,
    /// One of the package's own, on one line.
    pub example: Option<String>,
}

/// In the package's order. An export part states every type, so nothing has to be inferred.
pub fn offers(package: &Package) -> Vec<Offer> {
    let mut sources = Sources::default();
    let (file, _) = sources.add_library(package);
    let code = sources.code(file);
    let parsed = syntax::parse(file, code, &mut Vec::new());
    let constructs = parsed.constructs.iter().map(|(span, _)| on_one_line(&code[span.range()]));
    let examples = Vec::from_iter(constructs.filter(|construct| construct.starts_with("Example")));

    let exported = parsed.declarations.iter().take(parsed.exported.unwrap_or(usize::MAX));
    let offer = |declaration: &Declaration| {
        let Declaration::Expect(expect) = declaration else { return None };
        Some(Offer {
            name: expect.name.text.to_string(),
            signature: on_one_line(&code[expect.expected.span.range()]),
            description: expect.description.clone(),
            example: example_of(&expect.name.text, &examples).cloned(),
        })
    };
    exported.filter_map(offer).collect()
}

/// The example that comes to the name soonest is the one that is about it.
fn example_of<'all>(name: &str, examples: &'all [String]) -> Option<&'all String> {
    let position =
        |example: &str| lexer::words(example).position(|(_, word)| example[word].trim_matches('_') == name);
    let using = examples.iter().filter_map(|example| Some((position(example)?, example)));
    using.min_by_key(|&(position, _)| position).map(|(_, example)| example)
}
