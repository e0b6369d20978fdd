//! Compiles a session, and works out what has to run for its newest part.

use rustc_hash::FxHashSet;

use super::files::Remembering;
use super::{History, Step};
use crate::compile::{Checked, back_end, check_loaded};
use crate::ir::Purpose;
use crate::load::{self, Role};
use crate::names::{BUILTIN_TYPES, Binding, BindingId, BindingKind};
use crate::syntax::ast::{Definition, DefinitionKind};
use crate::world::FileSystem;
use crate::{Diagnostic, FileId, Options, Program, Sources};

pub struct Plan {
    pub program: Program,
    /// The new values and `Execute`s, in order.
    pub new: Vec<Step>,
    pub examples: Vec<Step>,
    /// If the entry is an expression, its step and its type.
    pub expression: Option<(Step, String)>,
    /// What the `Expect` of a name in the entry says of it.
    pub description: Option<String>,
    /// Whether the new code imports a package, or can reach a box that outlives it.
    pub leaves_trace: bool,
    pub defined: Vec<Typed>,
}

/// A name and its type.
pub struct Typed {
    pub name: String,
    pub signature: String,
}

/// Brings `history` up to date with its last entry, or with its file if it has none.
pub fn compile(disk: &mut dyn FileSystem, history: &mut History) -> (Sources, Vec<Diagnostic>, Option<Plan>) {
    let first_new = FileId(history.file_count as u32);
    let mut files = std::mem::take(&mut history.files);
    let (file, mut entries) = (history.file.clone(), std::mem::take(&mut history.entries));
    let load =
        || load::load_session(&mut Remembering { files: &mut files, disk }, file.as_deref(), &mut entries);
    let (sources, mut diagnostics, plan) = check_loaded(load, true, |checked| {
        history.file_count = checked.units.len();
        history.names = names_in_scope(&checked);
        plan(checked, first_new)
    });
    (history.files, history.entries) = (files, entries);
    diagnostics.retain(|it| it.is_error() || it.labels.first().is_some_and(|it| it.place.file >= first_new));
    (sources, diagnostics, plan)
}

fn plan(checked: Checked, first_new: FileId) -> Option<Plan> {
    let entry = checked.units.last().filter(|unit| matches!(unit.role, Role::Entry { .. })).map(|it| it.file);
    let used = values_used_from(&checked, first_new);
    let imports = checked.units.last().is_some_and(|unit| !unit.imports.is_empty());
    let leaves_trace = imports || used.iter().any(|&id| checked.typing.may_hold_box(id));
    let mut named = checked
        .names
        .at
        .iter()
        .filter(|(span, _)| Some(span.file) == entry)
        .map(|(_, &id)| checked.names.binding(id));
    let description = named.find_map(|binding| binding.expected?.description.clone());

    let (mut defined, mut expression_type) = (Vec::new(), None);
    for (id, binding) in (0..).map(BindingId).zip(&checked.names.bindings) {
        if Some(binding.name.span.file) != entry {
            continue;
        }
        let signature = || checked.typing.text(id, checked.names).unwrap_or_default();
        match (binding.name.text.is_empty(), binding.is_local()) {
            (true, true) => expression_type = Some(signature()),
            (false, false) => {
                defined.push(Typed { name: binding.name.text.to_string(), signature: signature() })
            }
            _ => {}
        }
    }

    let program = back_end(checked, &Options::default())?;
    let steps = || program.code().entries.iter().copied();
    let of_entry = |purpose| steps().filter(move |it| it.purpose == purpose && Some(it.span.file) == entry);
    let new_values = steps().filter(|it| it.purpose == Purpose::Value && it.span.file >= first_new);
    let new: Vec<Step> = new_values.chain(of_entry(Purpose::Execute)).collect();
    let examples: Vec<Step> = of_entry(Purpose::Example).collect();

    let expression = new.last().copied().zip(expression_type);
    Some(Plan { program, description, new, examples, expression, leaves_trace, defined })
}

/// The top-level values that the files from `first` on use, directly or not. A remembered function
/// counts as one, for its table.
fn values_used_from(checked: &Checked, first: FileId) -> Vec<BindingId> {
    let names = checked.names;
    let mut waiting: Vec<BindingId> =
        names.at.iter().filter(|(span, _)| span.file >= first).map(|(_, &id)| id).collect();
    let mut seen = FxHashSet::default();
    while let Some(id) = waiting.pop() {
        if seen.insert(id) {
            waiting.extend(&names.binding(id).uses);
        }
    }
    seen.into_iter().filter(|&id| is_top_level_value(names.binding(id))).collect()
}

fn is_top_level_value(binding: &Binding) -> bool {
    use DefinitionKind::{Value, Var};
    matches!(binding.kind, BindingKind::TopLevel(Definition { kind: Value(_) | Var(_), .. }))
        || binding.is_remembered() && !binding.is_local()
}

fn names_in_scope(checked: &Checked) -> Vec<String> {
    let names = checked.names;
    let bindings = names.visible.last().into_iter().flatten().map(|&id| names.binding(id));
    let is_private = |it: &Binding| !it.is_exported && checked.sources.is_library(it.name.span.file);
    let values = bindings.filter(|it| !is_private(it)).map(|binding| &*binding.name.text);
    let types = names.types.iter().map(|declaration| &*declaration.name.text).chain(BUILTIN_TYPES);
    values.chain(types).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
