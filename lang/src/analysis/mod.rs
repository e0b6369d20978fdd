//! What tools need to know of a program: the class of each word, and the meaning of each name.
//!
//! It does no I/O, and gives what it can for a program with mistakes.

mod mutations;
mod occurrences;
mod outline;
mod reading;
mod scope;
mod words;

use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::compile::{Checked, front_end};
use crate::load::Role;
use crate::names::{Binding, BindingId, BindingKind, TypeName};
use crate::source::Span;
use crate::syntax::ast::{self, DefinitionKind};
use crate::world::FileSystem;
use crate::{Diagnostic, FileId, MemoryHost, Options, Place, Sources, library};
pub use mutations::{Mutation, mutations};
pub use occurrences::{Occurrence, Occurrences, occurrences};
pub use outline::{Construct, Outline, Purpose, outline};
pub use reading::{Difference, Reading};
pub use scope::in_scope;
pub use words::{Class, Ending, RESERVED_WORDS, is_plain_name, words};

/// The names of one document.
pub struct Analysis {
    pub sources: Sources,
    /// The document. `None` if it could not be read.
    pub main: Option<FileId>,
    pub diagnostics: Vec<Diagnostic>,
    /// All that the document defines or uses.
    pub definitions: Vec<Definition>,
    /// In the document's order, one for each place.
    pub mentions: Vec<Mention>,
    /// Each file that the document imports, directly or not, with the bytes of the `Import` that leads to it.
    pub imports: Vec<(FileId, Range<usize>)>,
}

pub struct Definition {
    pub name: String,
    pub kind: Kind,
    /// Where its name is first written in its definition, or in its `Expect` if it has none.
    pub place: Place,
    /// Where its definition ends in that document. Never before `place` does.
    pub end: usize,
    /// Whether it is written or expected as a function or a procedure.
    pub is_function: bool,
    /// Its type, as a program would write it.
    pub signature: Option<String>,
    /// The string of its `Expect`.
    pub description: Option<String>,
    /// The library's package that defines it, if one does.
    pub package: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Bound in a body or by a pattern.
    Local,
    /// A top-level value, function or procedure.
    Value,
    Variant,
    Type,
}

/// A name where it is defined or used.
pub struct Mention {
    /// Bytes of the document's text.
    pub range: Range<usize>,
    /// An index of [`Analysis::definitions`].
    pub definition: usize,
}

/// Analyses the document at `path`.
pub fn analyse(files: &mut dyn FileSystem, path: &Path) -> Analysis {
    analyse_unit(files, path, None)
}

/// Analyses a package of the library, in which an `Expect` with no definition is a built-in function.
pub fn analyse_library(package: &library::Package) -> Analysis {
    let mut host = MemoryHost::default();
    host.add_file(package.file_name(), package.text);
    analyse_unit(&mut &mut host, package.file_name().as_ref(), Some(package.name))
}

impl Analysis {
    /// The definition of the name that starts within `range` of the document.
    pub fn definition_in(&self, range: Range<usize>) -> Option<usize> {
        let next = self.mentions.partition_point(|mention| mention.range.start < range.start);
        self.mentions.get(next).filter(|it| it.range.start < range.end).map(|it| it.definition)
    }

    /// Whether the document itself holds the definition.
    pub fn defines(&self, definition: &Definition) -> bool {
        Some(definition.place.file) == self.main
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Meaning {
    Value(BindingId),
    Type(usize),
}

fn analyse_unit(files: &mut dyn FileSystem, path: &Path, package: Option<&str>) -> Analysis {
    let (sources, diagnostics, (main, definitions, mentions, imports)) =
        front_end(files, path, &Options::default(), |checked| {
            let packages = packages_by_file(&checked);
            let mut files = checked.units.iter().rev().map(|unit| unit.file);
            let main = files.find(|file| packages.get(file).copied() == package);
            let (mut definitions, mut mentions) = (Vec::new(), Vec::new());
            let mut indices = FxHashMap::default();
            for (span, meaning) in main.map(|main| named_spans(&checked, main)).unwrap_or_default() {
                let definition = *indices.entry(meaning).or_insert_with(|| {
                    definitions.push(define(meaning, &checked, &packages));
                    definitions.len() - 1
                });
                mentions.push(Mention { range: checked.sources.place(span).range, definition });
            }
            // A chunk that is used twice is compiled twice, so its names occur twice. Only the first of each is
            // kept.
            mentions.sort_by_key(|mention| mention.range.start);
            mentions.dedup_by_key(|mention| mention.range.start);
            (main, definitions, mentions, imports(&checked))
        });
    Analysis { sources, main, diagnostics, definitions, mentions, imports }
}

fn imports(checked: &Checked) -> Vec<(FileId, Range<usize>)> {
    let Some((main, others)) = checked.units.split_last() else { return Vec::new() };
    // Units are loaded depth first. So the `Import` that leads to a unit is the first whose own unit is not
    // before it.
    let leading_to = |index| main.imports.iter().find(|import| import.unit >= index);
    let files = others.iter().enumerate().filter(|(_, unit)| unit.role == Role::Program);
    files
        .filter_map(|(index, unit)| Some((unit.file, checked.sources.place(leading_to(index)?.span).range)))
        .collect()
}

fn packages_by_file(checked: &Checked) -> FxHashMap<FileId, &'static str> {
    let files = checked.units.iter().filter(|unit| unit.role == Role::Library).map(|unit| unit.file);
    let package =
        |file| library::packages().find(|package| package.file_name() == checked.sources.name(file));
    files.filter_map(|file| Some((file, package(file)?.name))).collect()
}

/// Every name of a file that has a definition, in the order of the code.
fn named_spans(checked: &Checked, file: FileId) -> Vec<(Span, Meaning)> {
    let names = checked.names;
    let values = names.at.iter().map(|(&span, &id)| (span, id));
    let heads = (0..).map(BindingId).zip(&names.bindings);
    let heads = heads.flat_map(|(id, binding)| case_heads(binding).map(move |span| (span, id)));
    let sound = values.chain(heads).filter(|&(_, id)| !matches!(names.binding(id).kind, BindingKind::Broken));
    let types = names.type_at.iter().filter_map(|(&span, meaning)| match meaning {
        TypeName::Declared(index) => Some((span, Meaning::Type(*index))),
        TypeName::Builtin(_) | TypeName::Broken => None,
    });
    let all = sound.map(|(span, id)| (span, Meaning::Value(id))).chain(types);
    let mut spans: Vec<_> = all.filter(|(span, _)| span.file == file).collect();
    spans.sort_by_key(|&(span, _)| span);
    spans
}

/// The name at the start of each of a function's cases, which resolving has no need to record.
fn case_heads<'a>(binding: &Binding<'a>) -> impl Iterator<Item = Span> + use<'a> {
    let clauses = match binding.definition() {
        Some(DefinitionKind::Function(function)) => &function.clauses[..],
        _ => &[],
    };
    let length = binding.name.text.len() as u32;
    clauses.iter().map(move |clause| Span { end: clause.head.start + length, ..clause.head })
}

fn define(meaning: Meaning, checked: &Checked, packages: &FxHashMap<FileId, &'static str>) -> Definition {
    let (name, kind, signature, description) = match meaning {
        Meaning::Type(index) => (&checked.names.types[index].name, Kind::Type, None, None),
        Meaning::Value(id) => {
            let binding = checked.names.binding(id);
            let kind = match binding.kind {
                BindingKind::Variant { .. } => Kind::Variant,
                _ if binding.is_local() => Kind::Local,
                _ => Kind::Value,
            };
            // A stated type is shown as the author wrote it, since the inferred one has lost abbreviations and
            // `Natural`.
            let stated = binding.expected.map(|expect| {
                let span = expect.expected.span;
                crate::syntax::lexer::on_one_line(&checked.sources.code(span.file)[span.range()])
            });
            let description = binding.expected.and_then(|expect| expect.description.clone());
            (&binding.name, kind, stated.or_else(|| checked.typing.text(id, checked.names)), description)
        }
    };
    let (place, package) = (checked.sources.place(name.span), packages.get(&name.span.file).copied());
    let (last, is_function) = match meaning {
        Meaning::Value(id) => form(checked.names.binding(id)),
        Meaning::Type(_) => (name.span, false),
    };
    let end = checked.sources.place(last).range.end.max(place.range.end);
    Definition { name: name.text.to_string(), kind, place, end, is_function, signature, description, package }
}

/// The last part of a binding's definition, and whether it is a function.
fn form(binding: &Binding) -> (Span, bool) {
    let is_expected_function =
        binding.expected.is_some_and(|it| matches!(it.expected.kind, ast::TypeExprKind::Function(..)));
    let Some(definition) = binding.definition() else {
        return (binding.name.span, is_expected_function || binding.is_part());
    };
    match definition {
        DefinitionKind::Value(value) => (value.span, is_expected_function),
        DefinitionKind::Var(var) => (var.initial.span, false),
        DefinitionKind::Function(function) => {
            let last = function.clauses.last().map(|it| it.guard.as_ref().unwrap_or(&it.body).span);
            (last.unwrap_or(binding.name.span), true)
        }
    }
}
