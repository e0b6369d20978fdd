//! What an exercise may ask of the compiler: which of the library's names code may use, and some facts.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::Problem;
use crate::load::{Probe, Role, Unit};
use crate::names::{BindingId, BindingKind, Names, TypeName};
use crate::source::{FileId, Sources, Span};
use crate::syntax::ast::{Declaration, DefinitionKind, TypeExpr, TypeExprKind};
use crate::types::Typing;
use crate::world::tidy;

/// Names of the library that a program may use only in its `Example`s.
#[derive(Clone, Debug, Default)]
pub struct Ban {
    pub names: Vec<String>,
    /// Files that may use them all the same.
    pub exempt: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// The library's names that the probe uses, in order.
    pub library_names_in_probe: Vec<String>,
    /// What is expected and not defined, each with its number of curried parameters.
    pub undefined: Vec<(String, usize)>,
    /// How many lines look like code but lack their mark.
    pub unmarked_lines: usize,
    /// Whether `Options::skips_idle` has left anything out.
    pub has_idle: bool,
    /// The program's functions that the probe calls, if each of them gives a Boolean.
    pub predicates_in_probe: Vec<String>,
}

pub(crate) struct Rules<'run> {
    pub sources: &'run Sources,
    pub units: &'run [Unit],
    pub names: &'run Names<'run>,
}

impl Rules<'_> {
    pub fn breaches(&self, ban: &Ban, probe: Option<&Probe>) -> Vec<Problem> {
        let is_exempt = |file| ban.exempt.contains(&tidy(self.sources.name(file).as_ref()));
        let bound =
            |unit: &&Unit| !ban.names.is_empty() && unit.role == Role::Program && !is_exempt(unit.file);
        let mut problems = Vec::new();
        for unit in self.units.iter().filter(bound) {
            let declarations = unit.package.declarations.iter();
            let examples: Vec<Span> = declarations
                .filter_map(|it| if let Declaration::Example(it) = it { Some(it.span) } else { None })
                .collect();
            let is_in_example = |span: Span| {
                examples[..examples.partition_point(|it| it.start <= span.start)]
                    .last()
                    .is_some_and(|it| it.has_start_of(span))
            };
            for (span, name) in self.library_values(unit.file) {
                if ban.names.iter().any(|banned| banned == name) && !is_in_example(span) {
                    let problem =
                        Problem::error(format!("this exercise does not allow the library's `{name}`"));
                    problems
                        .push(problem.label(span, "used here").help("Do without it, or write it yourself."));
                }
            }
        }
        // A test of the student's own `length` must not be passed by the library's.
        if let (Some(file), Some(Probe { library_names: Some(allowed), .. })) = (self.sources.probe(), probe)
        {
            for (span, name) in
                self.library_values(file).filter(|(_, name)| !allowed.iter().any(|it| it == name))
            {
                problems.push(
                    Problem::error(format!("your program does not define `{name}`"))
                        .label(span, "needed here"),
                );
            }
        }
        problems
    }

    pub fn facts(&self, typing: &Typing) -> Facts {
        let mut in_probe = BTreeSet::new();
        if let Some(file) = self.sources.probe() {
            in_probe.extend(self.library_values(file).map(|(_, name)| name));
            for (_, name) in self.names.type_at.iter().filter(|(span, _)| span.file == file) {
                in_probe.extend(match *name {
                    TypeName::Builtin(name) => Some(name),
                    TypeName::Declared(index) => {
                        let name = &self.names.types[index].name;
                        self.sources.is_library(name.span.file).then_some(&*name.text)
                    }
                    TypeName::Broken => None,
                });
            }
        }
        let undefined = self.names.bindings.iter().filter(|it| matches!(it.kind, BindingKind::Undefined));
        let undefined =
            undefined.filter_map(|it| Some((it.name.text.to_string(), arity(&it.expected?.expected))));
        Facts {
            library_names_in_probe: in_probe.into_iter().map(str::to_owned).collect(),
            undefined: undefined.collect(),
            predicates_in_probe: self.predicates_in_probe(typing).unwrap_or_default(),
            ..Facts::default()
        }
    }

    fn predicates_in_probe(&self, typing: &Typing) -> Option<Vec<String>> {
        let probe = self.sources.probe()?;
        let used = self.names.at.iter().filter(|(span, _)| span.file == probe).map(|(_, &id)| id);
        let is_programs_function = |id: &BindingId| {
            let (binding, file) = (self.names.binding(*id), self.names.binding(*id).name.span.file);
            matches!(binding.definition(), Some(DefinitionKind::Function(_)))
                && file != probe
                && !self.sources.is_library(file)
        };
        let predicate = |id| typing.gives_boolean(id).then(|| self.names.binding(id).name.text.to_string());
        BTreeSet::from_iter(used.filter(is_programs_function)).into_iter().map(predicate).collect()
    }

    /// Each place in `file` that names one of the library's values.
    fn library_values(&self, file: FileId) -> impl Iterator<Item = (Span, &str)> {
        let uses = self.names.at.iter().filter(move |(span, _)| span.file == file);
        let uses = uses.map(|(&span, &id)| (span, &self.names.binding(id).name));
        uses.filter(|(_, name)| self.sources.is_library(name.span.file))
            .map(|(span, name)| (span, &*name.text))
    }
}

fn arity(of: &TypeExpr) -> usize {
    match &of.kind {
        TypeExprKind::Function(_, result) => 1 + arity(result),
        _ => 0,
    }
}
