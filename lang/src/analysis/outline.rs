//! The parts of a program that a grader may edit. All ranges are of the main file's tangled code.

use std::ops::Range;
use std::path::Path;

use crate::Options;
use crate::compile::front_end;
use crate::deeds::{Deed, Deeds};
use crate::source::Span;
use crate::syntax::ast::{
    Declaration, Expr, ExprKind, Infix, Literal, Package, TypeDeclaration, TypeDeclarationKind,
};
use crate::world::FileSystem;

#[derive(Clone, Default)]
pub struct Outline {
    pub constructs: Vec<Construct>,
    /// The statements that print, and surely do nothing else.
    pub prints: Vec<Range<usize>>,
    /// The strings, with their quotes, but for those that a test or a comparison looks at.
    pub strings: Vec<Range<usize>>,
}

/// What stands at the top level between a word such as `Define` and its closer.
#[derive(Clone)]
pub struct Construct {
    pub range: Range<usize>,
    pub purpose: Purpose,
    /// The names of the values, types and variants that it defines, or that it expects.
    pub names: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Define,
    Expect,
    Import,
    Assume,
    Example,
    Execute,
}

/// The outline of the document at `path`, which may have mistakes.
pub fn outline(files: &mut dyn FileSystem, path: &Path) -> Outline {
    let (_, _, outline) = front_end(files, path, &Options::without_advice(), |checked| {
        let main = checked.units.last().filter(|unit| !checked.sources.is_library(unit.file))?;
        let mut outline = Outline { constructs: constructs(&main.package), ..Outline::default() };
        let mut deeds = Deeds::new(checked.names, &checked.typing);
        for declaration in &main.package.declarations {
            declaration.each_part(&mut |whole| {
                add_strings(whole, &mut outline.strings);
                whole.each_within(&mut |expr| {
                    let only_prints = matches!(expr.kind, ExprKind::Call(..))
                        && !deeds.may_do(expr, &[Deed::Branch, Deed::Read, Deed::Assign])
                        && deeds.may_do(expr, &[Deed::Print]);
                    outline.prints.extend(only_prints.then(|| expr.span.range()));
                });
            });
        }
        Some(outline)
    });
    outline.unwrap_or_default()
}

fn constructs(package: &Package) -> Vec<Construct> {
    let mut declarations = package.declarations.iter();
    let construct = |&(span, count): &(Span, usize)| {
        let mut construct = Construct { range: span.range(), purpose: Purpose::Example, names: Vec::new() };
        for declaration in declarations.by_ref().take(count) {
            let (purpose, names) = match declaration {
                Declaration::Definition(definition) => (Purpose::Define, vec![&definition.name]),
                Declaration::Type(TypeDeclaration { name, kind, .. }) => {
                    let variants = if let TypeDeclarationKind::Species(all) = kind { &all[..] } else { &[] };
                    let parts = variants.iter().flat_map(|it| &it.parts).flat_map(|part| &part.name);
                    (
                        Purpose::Define,
                        [name].into_iter().chain(variants.iter().map(|it| &it.name)).chain(parts).collect(),
                    )
                }
                Declaration::Broken(broken) => (Purpose::Define, broken.names.iter().collect()),
                Declaration::Expect(expect) => (Purpose::Expect, vec![&expect.name]),
                Declaration::Import(_) => (Purpose::Import, Vec::new()),
                Declaration::Assume(_) => (Purpose::Assume, Vec::new()),
                Declaration::Execute { .. } => (Purpose::Execute, Vec::new()),
                // A `Define` may hold examples too.
                Declaration::Example(_) => continue,
            };
            construct.purpose = purpose;
            construct.names.extend(names.iter().map(|name| name.text.to_string()));
        }
        construct
    };
    package.constructs.iter().map(construct).collect()
}

fn add_strings(expr: &Expr, strings: &mut Vec<Range<usize>>) {
    match &expr.kind {
        ExprKind::Literal(Literal::Text(_)) => strings.push(expr.span.range()),
        ExprKind::Test(_) => {}
        ExprKind::Chain(_, links) if matches!(links[0].operator, Infix::Compare(_) | Infix::Named(_)) => {}
        _ => expr.each_part(&mut |part| add_strings(part, strings)),
    }
}
