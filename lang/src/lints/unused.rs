//! Names that nothing uses.

use crate::Problem;
use crate::load::Unit;
use crate::names::{BindingKind, Names};
use crate::syntax::ast::Declaration;

pub fn unused_names(unit: &Unit, names: &Names, problems: &mut Vec<Problem>) {
    // With no `export` part, a package that runs nothing is there to be imported.
    let is_program = unit.package.declarations.iter().any(|it| matches!(it, Declaration::Execute { .. }));
    let is_offered = |is_exported| is_exported && (unit.package.exported.is_some() || !is_program);
    for binding in names.bindings.iter().filter(|it| it.name.span.file == unit.file && !it.is_used) {
        let help = match binding.kind {
            BindingKind::Matched => "To match a value without naming it, write `?` alone.",
            BindingKind::Local(_) => "Remove it. To run something only for its effect, write `Ignore ... .`",
            BindingKind::TopLevel(_) if !is_offered(binding.is_exported) => "Use it, or remove it.",
            _ => continue,
        };
        let problem = Problem::warning(format!("`{}` is never used", binding.name.text));
        problems.push(problem.label(binding.name.span, "defined here").help(help));
    }
}
