//! Cuts a program down to the declarations that its probe needs, so that a mistake elsewhere in it
//! does not keep the probe from running. What is left goes through every check again.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::load::{Loaded, Role};
use crate::names::{self, TypeName};
use crate::source::{FileId, Span};
use crate::syntax::ast::{Declaration, DefinitionKind, TypeDeclarationKind};

/// A declaration, by its file and its index there.
type Id = (FileId, usize);

/// Where each declaration of the program's own files stands.
struct Extents(BTreeMap<Span, Id>);

pub fn keep_what_the_probe_needs(loaded: &mut Loaded) {
    let extents = Extents::of(loaded);
    let needed = needed(loaded, &extents);
    let is_needed = |span| extents.around(span).is_some_and(|(_, id)| needed.contains(&id));
    let probe = loaded.sources.probe();
    loaded
        .problems
        .retain(|it| it.labels.iter().any(|it| Some(it.place.file) == probe || is_needed(it.place)));
    loaded.is_sliced = true;
    for unit in loaded.units.iter_mut().filter(|unit| unit.role == Role::Program) {
        let package = Rc::get_mut(&mut unit.package).expect("only the prompt shares a tree");
        let is_kept = |index| needed.contains(&(unit.file, index));
        package.exported = package.exported.map(|count| (0..count).filter(|&it| is_kept(it)).count());
        let mut indices = 0..;
        package.declarations.retain(|_| indices.next().is_some_and(is_kept));
        // What a failed `Import` would have given is now reported as unknown.
        unit.is_incomplete = false;
    }
}

fn needed(loaded: &Loaded, extents: &Extents) -> FxHashSet<Id> {
    let names = names::resolve(&loaded.units, &mut Vec::new());
    let values = names.at.iter().flat_map(|(&span, &id)| {
        let binding = names.binding(id);
        let stated = [binding.expected.map(|it| it.name.span), binding.assumed.map(|it| it.span)];
        stated.into_iter().flatten().chain([binding.name.span]).map(move |target| (span, target))
    });
    let types = names.type_at.iter().filter_map(|(&span, name)| match *name {
        TypeName::Declared(index) => Some((span, names.types[index].name.span)),
        _ => None,
    });
    // Each name, with a place that gives it its meaning or its type.
    let mut references: Vec<(Span, Span)> = values.chain(types).collect();
    references.sort_unstable();

    let mut needed = FxHashSet::default();
    let mut waiting =
        Vec::from_iter(loaded.sources.probe().map(|file| Span { file, start: 0, end: u32::MAX }));
    while let Some(extent) = waiting.pop() {
        let first = references.partition_point(|&(span, _)| span < extent.at_start());
        let inside = references[first..].iter().take_while(|(span, _)| extent.has_start_of(*span));
        let targets = inside.filter_map(|&(_, target)| extents.around(target));
        waiting.extend(targets.filter(|&(_, id)| needed.insert(id)).map(|(extent, _)| extent));
    }
    needed
}

impl Extents {
    fn of(loaded: &Loaded) -> Self {
        let units = loaded.units.iter().filter(|unit| unit.role == Role::Program);
        let extents = units.flat_map(|unit| {
            let declarations = unit.package.declarations.iter().enumerate();
            declarations.flat_map(move |(index, it)| {
                spans(it).into_iter().map(move |span| (span, (unit.file, index)))
            })
        });
        Self(extents.collect())
    }

    fn around(&self, span: Span) -> Option<(Span, Id)> {
        let (&extent, &id) = self.0.range(..=Span { end: u32::MAX, ..span }).next_back()?;
        extent.has_start_of(span).then_some((extent, id))
    }
}

/// The code of a declaration that others can depend on. Of one that could not be parsed, its names.
fn spans(declaration: &Declaration) -> Vec<Span> {
    match declaration {
        Declaration::Definition(definition) => vec![match &definition.kind {
            DefinitionKind::Value(value) => definition.name.span.to(value.span),
            DefinitionKind::Var(var) => definition.name.span.to(var.initial.span),
            DefinitionKind::Function(function) => {
                let parts = function.clauses.iter().flat_map(|it| it.guard.iter().chain([&it.body]));
                parts.fold(definition.name.span, |span, part| span.to(part.span))
            }
        }],
        Declaration::Type(declared) => vec![match &declared.kind {
            TypeDeclarationKind::Abbrev(meaning) => declared.name.span.to(meaning.span),
            TypeDeclarationKind::Species(variants) => variants.iter().fold(declared.name.span, |span, it| {
                span.to(it.parts.last().map_or(it.name.span, |part| part.written.span))
            }),
        }],
        Declaration::Expect(expect) => vec![expect.name.span.to(expect.expected.span)],
        Declaration::Assume(assume) => vec![assume.assumed.span],
        Declaration::Broken(broken) => broken.names.iter().map(|name| name.span).collect(),
        Declaration::Import(_) | Declaration::Example(_) | Declaration::Execute { .. } => Vec::new(),
    }
}
