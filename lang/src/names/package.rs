//! A package's top level: what it imports, defines and offers.

use rustc_hash::FxHashMap;

use super::body::Resolver;
use super::scope::{Nested, Origin, TopLevel};
use super::{BUILTIN_TYPES, Binding, BindingId, BindingKind, Names, TypeName};
use crate::Problem;
use crate::builtin::Builtin;
use crate::load::{Import, Role, Unit};
use crate::source::Span;
use crate::syntax::ast::{Declaration, Expect, Name, TypeDeclaration, TypeDeclarationKind, TypeExpr};

/// What other packages can learn of one.
#[derive(Default)]
pub struct Interface<'ast> {
    own: Vec<Own<'ast>>,
    /// Whether a mistake may have hidden some of its names.
    is_incomplete: bool,
    pub visible: Vec<BindingId>,
}

#[derive(Clone, Copy)]
struct Own<'ast> {
    name: &'ast Name,
    meaning: Meaning,
    is_exported: bool,
}

#[derive(Clone, Copy)]
enum Meaning {
    Value(BindingId),
    Type(TypeName),
}

/// The names that a package's code starts from.
pub struct PackageScope<'ast> {
    pub values: TopLevel<'ast, BindingId>,
    pub types: TopLevel<'ast, TypeName>,
    /// Whether a mistake may have hidden some definitions. If so, an unknown name is not worth reporting.
    pub is_incomplete: bool,
    pub is_probe: bool,
    /// Where an `Import` could be added.
    pub start: Span,
    /// Names that an imported package defines but keeps to itself.
    pub withheld: FxHashMap<&'ast str, Span>,
}

/// The names that one entry at the prompt hands on to the next. Without this, each entry would have to gather
/// them from all the entries before it.
pub struct Inheritance<'ast> {
    pub scope: PackageScope<'ast>,
    pub assumptions: Nested<'ast, &'ast TypeExpr>,
}

pub fn resolve<'ast>(
    unit: &'ast Unit,
    units: &'ast [Unit],
    interfaces: &[Interface<'ast>],
    inheritance: &mut Option<Inheritance<'ast>>,
    names: &mut Names<'ast>,
    problems: &mut Vec<Problem>,
) -> Interface<'ast> {
    let is_entry = matches!(unit.role, Role::Entry { .. });
    let Inheritance { mut scope, assumptions } = inheritance.take_if(|_| is_entry).unwrap_or_else(|| {
        Inheritance { scope: first_scope(unit, units, interfaces), assumptions: Nested::new() }
    });
    scope.start = unit.package.start;
    scope.import(&unit.imports, units, interfaces);
    if let Role::Probe { .. } = unit.role {
        // A probe is a test of a student's function. An exercise may ask for a function that the library also
        // has, so the program's names hide the library's here. They do not hide the names that the test is
        // judged by.
        for import in unit.imports.iter().filter(|it| units[it.unit].role == Role::Program) {
            scope.offer_exports(&interfaces[import.unit], Origin::Own, Role::Program);
        }
    }
    let mut declarer = Declarer {
        unit,
        names,
        problems,
        own: Vec::new(),
        values: FxHashMap::default(),
        types: FxHashMap::default(),
    };
    declarer.declare_all();
    let own = declarer.own;
    if is_entry {
        own.iter().for_each(|own| meet_earlier_expectation(own, &scope, names));
    }
    own.iter().for_each(|own| scope.offer(own, Origin::Own));

    let is_incomplete = unit.is_incomplete
        || unit
            .package
            .declarations
            .iter()
            .any(|it| matches!(it, Declaration::Broken(broken) if broken.may_import));
    scope.is_incomplete |= is_incomplete;
    let is_history = is_entry && interfaces.len() + 1 < units.len();
    let visible = if is_history { Vec::new() } else { scope.values.iter().map(|(_, id)| id).collect() };
    let left = Resolver::new(Inheritance { scope, assumptions }, names, problems)
        .declarations(&unit.package.declarations);
    if is_entry {
        *inheritance = Some(left);
    }
    Interface { own, is_incomplete, visible }
}

/// What a package sees before its own imports.
fn first_scope<'ast>(unit: &Unit, units: &[Unit], interfaces: &[Interface<'ast>]) -> PackageScope<'ast> {
    let mut scope = PackageScope {
        values: TopLevel::new(),
        types: TopLevel::new(),
        is_incomplete: false,
        is_probe: matches!(unit.role, Role::Probe { .. }),
        start: unit.package.start,
        withheld: FxHashMap::default(),
    };
    for name in BUILTIN_TYPES {
        scope.types.offer(name, TypeName::Builtin(name), Origin::Always);
    }
    if let Some(prelude) = interfaces.first() {
        scope.offer_exports(prelude, Origin::Always, Role::Library);
    }
    if let Role::Entry { file: Some(file) } = unit.role {
        scope.import(&units[file].imports, units, interfaces);
    }
    if let Role::Probe { subject: whole } | Role::Entry { file: Some(whole) } = unit.role {
        let seen = interfaces[whole]
            .own
            .iter()
            .filter(|own| !unit.unseen.iter().any(|name| **name == *own.name.text));
        seen.for_each(|own| scope.offer(own, Origin::Own));
        scope.is_incomplete |= interfaces[whole].is_incomplete;
    }
    scope
}

/// At the prompt, an `Expect` that has had no definition holds for the next one.
fn meet_earlier_expectation<'ast>(own: &Own, scope: &PackageScope<'ast>, names: &mut Names<'ast>) {
    if let (Meaning::Value(id), Some(earlier)) = (own.meaning, scope.values.get(&own.name.text))
        && let Binding { kind: BindingKind::Undefined, expected, .. } = *names.binding(earlier.meaning)
        && let Binding { kind: BindingKind::TopLevel(_), expected: stated @ None, .. } = names.binding_mut(id)
    {
        *stated = expected;
    }
}

impl<'ast> PackageScope<'ast> {
    fn import(&mut self, imports: &[Import], units: &[Unit], interfaces: &[Interface<'ast>]) {
        for &Import { unit, span, sees_all } in imports {
            let role = units[unit].role;
            let origin = if role == Role::Library { Origin::Library(span) } else { Origin::File(span) };
            match sees_all {
                true => interfaces[unit].own.iter().for_each(|own| self.offer(own, origin)),
                false => self.offer_exports(&interfaces[unit], origin, role),
            }
        }
    }

    fn offer_exports(&mut self, interface: &Interface<'ast>, origin: Origin, role: Role) {
        self.is_incomplete |= interface.is_incomplete;
        for own in &interface.own {
            if own.is_exported {
                self.offer(own, origin);
            } else if role != Role::Library {
                self.withheld.insert(&own.name.text, own.name.span);
            }
        }
    }

    fn offer(&mut self, own: &Own<'ast>, origin: Origin) {
        match own.meaning {
            Meaning::Value(id) => self.values.offer(&own.name.text, id, origin),
            Meaning::Type(name) => self.types.offer(&own.name.text, name, origin),
        }
    }
}

/// Collects a package's own names, which see each other in any order.
struct Declarer<'run, 'ast> {
    unit: &'ast Unit,
    names: &'run mut Names<'ast>,
    problems: &'run mut Vec<Problem>,
    own: Vec<Own<'ast>>,
    /// Indices of `own`.
    values: FxHashMap<&'ast str, usize>,
    types: FxHashMap<&'ast str, usize>,
}

impl<'ast> Declarer<'_, 'ast> {
    fn declare_all(&mut self) {
        let package = &self.unit.package;
        let exported = package.exported.unwrap_or(usize::MAX);
        let declarations =
            || package.declarations.iter().enumerate().map(|(index, it)| (it, index < exported));
        for (declaration, is_exported) in declarations() {
            match declaration {
                Declaration::Definition(definition) => {
                    self.value(&definition.name, BindingKind::TopLevel(definition), is_exported);
                }
                Declaration::Type(declaration) => self.type_declaration(declaration, is_exported),
                _ => {}
            }
        }
        for (declaration, _) in declarations() {
            if let Declaration::Broken(broken) = declaration {
                broken.names.iter().for_each(|name| self.broken(name));
            }
        }
        for (declaration, is_exported) in declarations() {
            if let Declaration::Expect(expect) = declaration {
                self.expect(expect, is_exported);
            }
        }
        for own in &self.own {
            if let Meaning::Value(id) = own.meaning {
                self.names.binding_mut(id).is_exported = own.is_exported;
            }
        }
    }

    fn value(&mut self, name: &'ast Name, kind: BindingKind<'ast>, is_exported: bool) -> BindingId {
        let id = self.names.declare(name, kind);
        let own = Own { name, meaning: Meaning::Value(id), is_exported };
        if let Some(first) = add(&mut self.own, &mut self.values, own) {
            let is_part = |name| self.names.part(name).is_some();
            let help = match is_part(first) || is_part(name) {
                true => "Rename one. A part's name is a function of the package, which gives that part.",
                false => {
                    "Rename one. To define a function case by case, write `Define case ... case ... %Define`. That \
                     takes the first case that fits; `Define f by all case ...` forks over all that do."
                }
            };
            self.problems.push(defined_twice(first, name).help(help));
        }
        id
    }

    fn type_declaration(&mut self, declaration: &'ast TypeDeclaration, is_exported: bool) {
        let (name, species) = (&declaration.name, self.names.types.len());
        self.names.types.push(declaration);
        self.names.type_at.insert(name.span, TypeName::Declared(species));
        let own = Own { name, meaning: Meaning::Type(TypeName::Declared(species)), is_exported };
        if let Some(first) = add(&mut self.own, &mut self.types, own) {
            self.problems.push(defined_twice(first, name).help("Rename one."));
        }
        if let TypeDeclarationKind::Species(variants) = &declaration.kind {
            // A library package offers the name of a species but not its variants, so that it is free to change
            // them.
            let offers_variants = is_exported && self.unit.role != Role::Library;
            for variant in variants {
                let number = self.names.variants.len() as u32;
                let kind = BindingKind::Variant { species, number, parts: &variant.parts };
                let id = self.value(&variant.name, kind, offers_variants);
                self.names.variants.push(id);
                for (index, part) in (0..).zip(&variant.parts) {
                    if let Some(name) = &part.name {
                        self.value(name, BindingKind::Part { variant: id, index }, offers_variants);
                    }
                }
            }
        }
    }

    fn broken(&mut self, name: &'ast Name) {
        if !self.values.contains_key(&*name.text) {
            self.value(name, BindingKind::Broken, true);
        }
        if !BUILTIN_TYPES.contains(&&*name.text) {
            add(
                &mut self.own,
                &mut self.types,
                Own { name, meaning: Meaning::Type(TypeName::Broken), is_exported: true },
            );
        }
    }

    fn expect(&mut self, expect: &'ast Expect, is_exported: bool) {
        let name = &expect.name;
        let id = match self.values.get(&*name.text).map(|&index| &mut self.own[index]) {
            Some(Own { meaning: Meaning::Value(id), is_exported: was_exported, .. }) => {
                *was_exported |= is_exported;
                *id
            }
            _ if self.unit.role == Role::Library
                && let Some(builtin) = Builtin::named(&name.text) =>
            {
                self.value(name, BindingKind::Builtin(builtin), is_exported)
            }
            _ => {
                let problem = Problem::warning(format!("`{}` is expected, but not defined yet", name.text))
                    .label(name.span, "the program stops with a fault if it uses this")
                    .help("Write its definition, with `Define`.");
                self.problems.push(problem);
                self.value(name, BindingKind::Undefined, is_exported)
            }
        };
        self.names.at.insert(name.span, id);
        let binding = self.names.binding_mut(id);
        let first = match (binding.expected, binding.kind) {
            (Some(first), _) => first.name.span,
            (None, BindingKind::Variant { .. } | BindingKind::Part { .. }) => binding.name.span,
            (None, _) => return binding.expected = Some(expect),
        };
        let problem = Problem::error(format!("the type of `{}` is stated twice", name.text))
            .label(name.span, "stated again here")
            .label(first, "first stated here");
        self.problems.push(problem.help("Remove this one."));
    }
}

/// Adds a name. If the name is already there, this changes nothing and returns the earlier definition.
fn add<'ast>(
    all: &mut Vec<Own<'ast>>,
    index: &mut FxHashMap<&'ast str, usize>,
    own: Own<'ast>,
) -> Option<&'ast Name> {
    let position = *index.entry(&own.name.text).or_insert(all.len());
    let first = all.get(position).map(|first| first.name);
    if first.is_none() {
        all.push(own);
    }
    first
}

fn defined_twice(first: &Name, second: &Name) -> Problem {
    Problem::error(format!("`{}` is defined twice", second.text))
        .label(second.span, "defined again here")
        .label(first.span, "first defined here")
}
