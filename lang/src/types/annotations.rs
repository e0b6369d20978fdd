//! Written types: `Species`, `Abbrev`, `Expect` and `Assume`.

use rustc_hash::FxHashMap;

use super::arena::{GENERIC_LEVEL, Maker, Node, Type};
use super::{Checker, Scheme};
use crate::Problem;
use crate::limits::MAX_TYPE_DEPTH;
use crate::names::{BindingId, BindingKind, TypeName};
use crate::syntax::ast::{Name, TypeDeclarationKind, TypeExpr, TypeExprKind};

/// How far a `Species` or `Abbrev` has been worked out.
#[derive(Clone)]
pub enum Declared {
    Waiting,
    Expanding,
    /// Its generic parameters, and its meaning in terms of them.
    Ready(Vec<Type>, Type),
}

/// What the variables of a written type stand for.
pub struct Variables<'ast> {
    known: FxHashMap<&'ast str, Type>,
    kind: VariableKind,
}

#[derive(Clone, Copy)]
pub enum VariableKind {
    Fresh,
    Generic,
    Rigid,
    /// Only the parameters of a `Species` or `Abbrev` are allowed.
    Parameter,
}

impl<'ast> Checker<'_, 'ast> {
    pub(super) fn declare_types(&mut self) {
        for index in 0..self.names.types.len() {
            self.declared_type(index, 0);
            self.check_size(self.names.types[index].name.span);
        }
        for &id in &self.names.variants {
            let BindingKind::Variant { species, number, parts } = self.names.binding(id).kind else {
                continue;
            };
            let Declared::Ready(parameters, whole) = self.declared[species].clone() else { continue };
            let mut variables = self.parameters(species, &parameters);
            let (written, is_polymorphic) = (parts, !parameters.is_empty());
            let parts: Vec<Type> =
                written.iter().map(|part| self.translate(&part.written, &mut variables, 0)).collect();
            for (part, &its_type) in written.iter().zip(&parts) {
                if let Some(id) = part.name.as_ref().and_then(|name| self.names.lookup(name)) {
                    let body = self.arena.function(whole, its_type);
                    self.schemes[id.0 as usize] = Some(Scheme { body, is_polymorphic });
                }
            }
            let argument = self.arena.tuple(&parts);
            let body = if parts.is_empty() { whole } else { self.arena.function(argument, whole) };
            self.schemes[id.0 as usize] = Some(Scheme { body, is_polymorphic });
            self.variant_parts[number as usize] = parts;
            self.check_size(self.names.binding(id).name.span);
        }
    }

    pub(super) fn declare_expectations(&mut self) {
        for (index, binding) in self.names.bindings.iter().enumerate() {
            let Some(expect) = binding.expected else { continue };
            let body = self.written(&expect.expected, VariableKind::Generic);
            let is_polymorphic = self.arena.generalise(body);
            self.schemes[index] = Some(Scheme { body, is_polymorphic });
            self.check_size(expect.expected.span);
            self.note_expected_naturals(BindingId(index as u32), body);
        }
    }

    pub(super) fn written(&mut self, written: &'ast TypeExpr, kind: VariableKind) -> Type {
        let translated = self.translate(written, &mut Variables { known: FxHashMap::default(), kind }, 0);
        self.arena.measure(translated);
        translated
    }

    fn parameters(&self, index: usize, parameters: &[Type]) -> Variables<'ast> {
        let names = self.names.types[index].parameters.iter().map(|name| &*name.text);
        Variables { known: names.zip(parameters.iter().copied()).collect(), kind: VariableKind::Parameter }
    }

    fn declared_type(&mut self, index: usize, depth: usize) {
        let Declared::Waiting = self.declared[index] else { return };
        self.declared[index] = Declared::Expanding;
        let declaration = self.names.types[index];
        let parameters: Vec<Type> =
            declaration.parameters.iter().map(|_| self.arena.fresh_at(GENERIC_LEVEL)).collect();
        let meaning = match &declaration.kind {
            TypeDeclarationKind::Species(_) => self.arena.make(Maker::Species(index), &parameters),
            TypeDeclarationKind::Abbrev(meaning) => {
                self.translate(meaning, &mut self.parameters(index, &parameters), depth)
            }
        };
        self.declared[index] = Declared::Ready(parameters, meaning);
    }

    fn translate(&mut self, written: &'ast TypeExpr, variables: &mut Variables<'ast>, depth: usize) -> Type {
        if depth > MAX_TYPE_DEPTH {
            self.arena.exhaust();
            return Type::UNKNOWN;
        }
        let mut translate = |part| self.translate(part, variables, depth + 1);
        let (maker, parts) = match &written.kind {
            TypeExprKind::Variable(name) => return self.variable(name, variables),
            TypeExprKind::Named(name, arguments) => {
                let arguments: Vec<Type> = arguments.iter().map(translate).collect();
                return self.named(name, &arguments, depth);
            }
            TypeExprKind::List(member) => (Maker::Collection, vec![Type::LIST_KIND, translate(member)]),
            TypeExprKind::Box(content) => (Maker::Box, vec![translate(content)]),
            TypeExprKind::Tuple(members) => (Maker::Tuple, members.iter().map(translate).collect()),
            TypeExprKind::Function(from, to) => (Maker::Function, vec![translate(from), translate(to)]),
        };
        self.arena.make(maker, &parts)
    }

    fn variable(&mut self, name: &'ast Name, variables: &mut Variables<'ast>) -> Type {
        if let Some(&known) = variables.known.get(&*name.text) {
            return known;
        }
        let meaning = match variables.kind {
            VariableKind::Fresh => self.arena.fresh(),
            VariableKind::Generic => self.arena.fresh_at(GENERIC_LEVEL),
            VariableKind::Rigid => self.arena.add(Node::Rigid(name.text.clone())),
            VariableKind::Parameter => {
                let problem = Problem::error(format!(
                    "the type variable `{} is not a parameter of this type",
                    name.text
                ))
                .label(name.span, "nothing says what this stands for")
                .help(format!("List it after the type's name, as in Species Tree(`{}) = ...", name.text));
                self.report(problem);
                Type::UNKNOWN
            }
        };
        variables.known.insert(&name.text, meaning);
        meaning
    }

    fn named(&mut self, name: &Name, arguments: &[Type], depth: usize) -> Type {
        let (needed, meaning) = match self.names.type_at.get(&name.span) {
            None | Some(TypeName::Broken) => return Type::UNKNOWN,
            Some(TypeName::Builtin(builtin)) => self.builtin(builtin, arguments),
            Some(&TypeName::Declared(index)) => {
                self.declared_type(index, depth + 1);
                let Declared::Ready(parameters, meaning) = self.declared[index].clone() else {
                    let problem =
                        Problem::error(format!("the abbreviation `{}` stands for itself", name.text))
                            .label(name.span, "expanding this never ends")
                            .help("A type that contains itself must be a `Species`.");
                    self.report(problem);
                    return Type::UNKNOWN;
                };
                let mut replacements = parameters.iter().copied().zip(arguments.iter().copied()).collect();
                (parameters.len(), self.arena.instantiate(meaning, &mut replacements))
            }
        };
        if needed == arguments.len() {
            return meaning;
        }
        let text = &name.text;
        let form = if needed == 0 {
            text.to_string()
        } else {
            format!("{text}({})", vec!["T"; needed.min(9)].join(", "))
        };
        let takes = crate::wording::counted(needed, "type");
        let problem = Problem::error(format!("`{text}` takes {takes} in parentheses"))
            .label(name.span, format!("this gives it {}", arguments.len()))
            .help(format!("Write `{form}`."));
        self.report(problem);
        Type::UNKNOWN
    }

    /// How many arguments a built-in type takes, and the type.
    fn builtin(&mut self, name: &str, arguments: &[Type]) -> (usize, Type) {
        let member = arguments.first().copied().unwrap_or(Type::UNKNOWN);
        match name {
            "Integer" => (0, Type::INTEGER),
            "Natural" => (0, Type::NATURAL),
            "Real" => (0, Type::REAL),
            "Boolean" => (0, Type::BOOLEAN),
            "Char" => (0, Type::CHAR),
            "String" => (0, Type::STRING),
            "Input" => (0, Type::INPUT),
            "Array" => (1, self.arena.make(Maker::Collection, &[Type::ARRAY_KIND, member])),
            "Matrix" => (1, self.arena.make(Maker::Collection, &[Type::MATRIX_KIND, member])),
            "HashTable" => (2, self.arena.make(Maker::HashTable, arguments)),
            _ => (2, self.arena.make(Maker::Table, arguments)),
        }
    }
}
