//! Finds what each name refers to. Nothing here knows a type beyond its name.

mod body;
mod package;
mod scope;
mod unknown;

use rustc_hash::FxHashMap;

use crate::Problem;
use crate::builtin::{Builtin, Primitive};
use crate::load::Unit;
use crate::source::Span;
use crate::syntax::ast::{
    Definition, DefinitionKind, Expect, Function, Name, Part, TypeDeclaration, TypeExpr,
};

/// Resolves the packages, which come in an order in which each follows those that it imports.
pub fn resolve<'ast>(units: &'ast [Unit], problems: &mut Vec<Problem>) -> Names<'ast> {
    let mut names = Names::default();
    let (mut interfaces, mut inheritance) = (Vec::new(), None);
    for unit in units {
        let interface = package::resolve(unit, units, &interfaces, &mut inheritance, &mut names, problems);
        interfaces.push(interface);
    }
    names.visible = interfaces.into_iter().map(|interface| interface.visible).collect();
    names
}

#[derive(Default)]
pub struct Names<'ast> {
    pub bindings: Vec<Binding<'ast>>,
    /// The binding of each name, where it is defined and where it is used. An unknown name has none.
    pub at: FxHashMap<Span, BindingId>,
    pub types: Vec<&'ast TypeDeclaration>,
    pub type_at: FxHashMap<Span, TypeName>,
    /// The outer local names that each local function, lambda and loop uses, by the span of its
    /// name, first head or keyword.
    pub captures: FxHashMap<Span, Vec<BindingId>>,
    /// Every variant, in the order in which values compare.
    pub variants: Vec<BindingId>,
    /// Local names, each with the code at whose end it is forgotten.
    pub scopes: Vec<(BindingId, Span)>,
    /// For each package, the top-level names that its code can use. The list is empty for earlier entries at
    /// the prompt.
    pub visible: Vec<Vec<BindingId>>,
    /// For an unknown name, its error as worded for each name that may have been meant, after the number of
    /// slips between the two. Only the types can tell which fits, so the mender chooses.
    pub respellings: FxHashMap<Span, Vec<(usize, Problem)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BindingId(pub u32);

pub struct Binding<'ast> {
    pub name: Name,
    pub kind: BindingKind<'ast>,
    /// The type that an `Assume` gives it.
    pub assumed: Option<&'ast TypeExpr>,
    pub expected: Option<&'ast Expect>,
    pub is_exported: bool,
    /// Whether anything but its own definition uses it.
    pub is_used: bool,
    /// Whether it is bound by the patterns of a case with a guard, and only the case's body may use it: neither
    /// the patterns nor the guard do.
    pub is_only_for_body: bool,
    /// The binding that its name referred to before this one hid it.
    pub hides: Option<BindingId>,
    /// Whether the hidden binding was made outside the body that makes this one.
    pub hides_outer: bool,
    /// The top-level definitions that this top-level definition uses.
    pub uses: Vec<BindingId>,
}

#[derive(Clone, Copy)]
pub enum BindingKind<'ast> {
    /// Bound by a pattern.
    Matched,
    Local(&'ast Definition),
    TopLevel(&'ast Definition),
    /// `number` is its place in [`Names::variants`].
    Variant {
        species: usize,
        number: u32,
        parts: &'ast [Part],
    },
    /// A named part, by its variant and its place there.
    Part {
        variant: BindingId,
        index: u32,
    },
    /// Expected by the library, and provided by the machine.
    Builtin(Builtin),
    /// Expected by the program, and not defined.
    Undefined,
    /// Defined by code that has a mistake.
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeName {
    /// One of [`BUILTIN_TYPES`].
    Builtin(&'static str),
    /// An index of [`Names::types`].
    Declared(usize),
    Broken,
}

pub const BUILTIN_TYPES: [&str; 11] = [
    "Integer",
    "Natural",
    "Real",
    "Boolean",
    "Char",
    "String",
    "Input",
    "Array",
    "Matrix",
    "Table",
    "HashTable",
];

impl<'ast> Names<'ast> {
    pub fn binding(&self, id: BindingId) -> &Binding<'ast> {
        &self.bindings[id.0 as usize]
    }

    pub fn lookup(&self, name: &Name) -> Option<BindingId> {
        self.at.get(&name.span).copied()
    }

    /// Whether `?name` here repeats an earlier one in its pattern, and so compares instead of binding.
    pub fn is_repeat(&self, name: &Name) -> bool {
        self.lookup(name).is_some_and(|id| self.binding(id).name.span != name.span)
    }

    /// Whether `name` refers to this built-in function.
    pub fn is_builtin(&self, name: &Name, wanted: Primitive) -> bool {
        let kind = self.lookup(name).map(|id| self.binding(id).kind);
        matches!(kind, Some(BindingKind::Builtin(Builtin::Primitive(primitive, _))) if primitive == wanted)
    }

    /// The number and part count of the variant that `name` refers to.
    pub fn variant(&self, name: &Name) -> Option<(u32, usize)> {
        match self.binding(self.lookup(name)?).kind {
            BindingKind::Variant { number, parts, .. } => Some((number, parts.len())),
            _ => None,
        }
    }

    /// The variant that has the part `name`, and the part's place there.
    pub fn part(&self, name: &Name) -> Option<(BindingId, u32)> {
        match self.binding(self.lookup(name)?).kind {
            BindingKind::Part { variant, index } => Some((variant, index)),
            _ => None,
        }
    }

    fn binding_mut(&mut self, id: BindingId) -> &mut Binding<'ast> {
        &mut self.bindings[id.0 as usize]
    }

    fn declare(&mut self, name: &Name, kind: BindingKind<'ast>) -> BindingId {
        let id = BindingId(self.bindings.len() as u32);
        self.bindings.push(Binding {
            name: name.clone(),
            kind,
            assumed: None,
            expected: None,
            is_exported: false,
            is_used: false,
            is_only_for_body: false,
            hides: None,
            hides_outer: false,
            uses: Vec::new(),
        });
        self.at.insert(name.span, id);
        id
    }
}

impl<'ast> Binding<'ast> {
    /// What a `Let`, `Define` or `Var` says of it, wherever that stands.
    pub fn definition(&self) -> Option<&'ast DefinitionKind> {
        match self.kind {
            BindingKind::Local(definition) | BindingKind::TopLevel(definition) => Some(&definition.kind),
            _ => None,
        }
    }

    pub fn is_local(&self) -> bool {
        matches!(self.kind, BindingKind::Matched | BindingKind::Local(_))
    }

    pub fn is_part(&self) -> bool {
        matches!(self.kind, BindingKind::Part { .. })
    }

    pub fn is_remembered(&self) -> bool {
        matches!(self.definition(), Some(DefinitionKind::Function(Function { is_remembered: true, .. })))
    }

    pub fn is_local_function(&self) -> bool {
        matches!(self.kind, BindingKind::Local(Definition { kind: DefinitionKind::Function(_), .. }))
    }
}
