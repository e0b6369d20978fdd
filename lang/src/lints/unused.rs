//! Names that nothing uses.

use rustc_hash::FxHashSet;

use crate::Problem;
use crate::load::Unit;
use crate::names::{Binding, BindingKind, Names};
use crate::source::Span;
use crate::syntax::ast::{Declaration, Definition, DefinitionKind};

pub fn unused_names(unit: &Unit, names: &Names, problems: &mut Vec<Problem>) {
    // With no `export` part, a package that runs nothing is there to be imported.
    let is_program = unit.package.declarations.iter().any(|it| matches!(it, Declaration::Execute { .. }));
    let is_offered = |is_exported| is_exported && (unit.package.exported.is_some() || !is_program);
    // An unfinished handout has helpers that only the missing definitions will use, so they get no warning.
    let is_unfinished = names.bindings.iter().any(|it| matches!(it.kind, BindingKind::Undefined));
    // These names are skipped, because `binders_meant_as_comparisons` gives a more helpful warning about them.
    let compared: FxHashSet<Span> = (names.bindings.iter())
        .filter_map(|new| Some([new.name.span, meant_to_compare(new, names)?.name.span]))
        .flatten()
        .collect();
    for binding in names.bindings.iter().filter(|it| it.name.span.file == unit.file && !it.is_used) {
        let help = match binding.kind {
            _ if meant_to_change(binding, names).is_some() || compared.contains(&binding.name.span) => {
                continue;
            }
            BindingKind::Matched => "To match a value without naming it, write `?` alone.",
            BindingKind::Local(_) => "Remove it. To run something only for its effect, write `Ignore ... .`",
            BindingKind::TopLevel(_) if !is_offered(binding.is_exported) && !is_unfinished => {
                "Use it, or remove it."
            }
            _ => continue,
        };
        let problem = Problem::warning(format!("`{}` is never used", binding.name.text));
        problems.push(problem.label(binding.name.span, "defined here").help(help));
    }
}

/// Warns of `Let total = total + x.` in a loop, which makes a new name and leaves the outer `total` as it was.
pub fn lets_meant_as_assignments(unit: &Unit, names: &Names, problems: &mut Vec<Problem>) {
    for binding in names.bindings.iter().filter(|it| it.name.span.file == unit.file) {
        let Some(old) = meant_to_change(binding, names) else { continue };
        let name = &binding.name.text;
        let problem = Problem::warning(format!("this makes a new `{name}`, and leaves the old one as it is"))
            .label(binding.name.span, "this one is never used, and ends with its body")
            .label(old.name.span, "this one does not change");
        problems.push(problem.help(match old.definition() {
            Some(DefinitionKind::Var(_)) => {
                format!("To change what the box holds, write `Assign {name} := ... .`")
            }
            _ => format!(
                "Keep a changing value in a box: `Var {name} := ... .`, then `Assign {name} := ... .` \
                 Its content is `!{name}`."
            ),
        }));
    }
}

/// The value that an unused `Let` hides.
fn meant_to_change<'names>(binding: &Binding, names: &'names Names) -> Option<&'names Binding<'names>> {
    let is_value =
        matches!(binding.kind, BindingKind::Local(Definition { kind: DefinitionKind::Value(_), .. }));
    let old = names.binding(binding.hides.filter(|_| is_value && binding.hides_outer && !binding.is_used)?);
    let is_function = matches!(old.definition(), Some(DefinitionKind::Function(_)));
    (old.name.span.file == binding.name.span.file && !is_function).then_some(old)
}

/// Warns of `Match (?from, ?to) = each edges.` where an outer `from` is never used. The pattern binds a new
/// `from`, and was probably meant to compare with the outer one.
pub fn binders_meant_as_comparisons(unit: &Unit, names: &Names, problems: &mut Vec<Problem>) {
    for binding in names.bindings.iter().filter(|it| it.name.span.file == unit.file) {
        let Some(old) = meant_to_compare(binding, names) else { continue };
        let name = &binding.name.text;
        let problem =
            Problem::warning(format!("this makes a new `{name}`, and does not compare with the old one"))
                .label(binding.name.span, "this matches any value")
                .label(old.name.span, "this one is never used")
                .help(format!("To match only a value that equals the old `{name}`, leave out the `?`."));
        problems.push(problem);
    }
}

/// The unused local value that a pattern's name hides.
fn meant_to_compare<'names>(binding: &Binding, names: &'names Names) -> Option<&'names Binding<'names>> {
    let old = names.binding(binding.hides.filter(|_| matches!(binding.kind, BindingKind::Matched))?);
    let is_value = matches!(
        old.kind,
        BindingKind::Matched | BindingKind::Local(Definition { kind: DefinitionKind::Value(_), .. })
    );
    (is_value && !old.is_used).then_some(old)
}
