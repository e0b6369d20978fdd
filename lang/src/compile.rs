//! The phases, in order.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::ir::{self, Purpose, Tracing};
use crate::limits::MAX_ERRORS;
use crate::load::{self, Probe, Unit};
use crate::mend::{self, Phase};
use crate::names::{self, Names};
use crate::rules::{Ban, Facts, Rules};
use crate::source::Span;
use crate::types::{self, Typing};
use crate::world::FileSystem;
use crate::{Diagnostic, Host, Problem, Program, Sources, bytecode, idle, lints, slice};

/// How to compile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Leave the optimiser out. The program does the same, in more steps.
    pub unoptimised: bool,
    /// Leaves out the `Example`s, which a plain run would only have to wait for.
    #[doc(hidden)]
    pub skips_examples: bool,
    /// Leaves errors as each phase words them, for a caller that shows none.
    #[doc(hidden)]
    pub skips_advice: bool,
    /// Makes the program report its search, as it is written, to the functions of `search`.
    #[doc(hidden)]
    pub tracing: Tracing,
    /// Leaves out the statements on which the result seems not to depend.
    #[doc(hidden)]
    pub skips_idle: bool,
    #[doc(hidden)]
    pub probe: Option<Probe>,
    #[doc(hidden)]
    pub ban: Ban,
}

impl Options {
    /// The usual options, for a program whose search is to be looked at.
    #[doc(hidden)]
    pub fn traced(tracing: Tracing) -> Self {
        Self { tracing, ..Self::default() }
    }

    pub(crate) fn without_advice() -> Self {
        Self { skips_advice: true, ..Self::default() }
    }

    fn optimises(&self) -> bool {
        !self.unoptimised && self.tracing < Tracing::Calls
    }
}

/// What compiling gives.
#[non_exhaustive]
pub struct Compilation {
    /// The files that were read, with which to [render](Sources::render) diagnostics.
    pub sources: Sources,
    /// Errors and warnings, in the order of their places.
    pub diagnostics: Vec<Diagnostic>,
    /// None if there is an error, or after [`check`].
    pub program: Option<Program>,
    #[doc(hidden)]
    pub facts: Facts,
}

/// Compiles the document at `path` and what it imports. It makes a large stack for itself, so any
/// thread may call it.
pub fn compile(mut host: &mut dyn Host, path: &Path, options: &Options) -> Compilation {
    compile_from(&mut host, path, options)
}

/// [`compile`], for a caller that has only files.
pub fn compile_from(files: &mut dyn FileSystem, path: &Path, options: &Options) -> Compilation {
    let (sources, diagnostics, (facts, program)) = front_end(files, path, options, |mut checked| {
        let rules = Rules { sources: checked.sources, units: checked.units, names: checked.names };
        let breaches = rules.breaches(&options.ban, options.probe.as_ref());
        checked.has_errors |= !breaches.is_empty();
        checked.problems.extend(breaches);
        if options.skips_idle && !checked.has_errors {
            checked.left_out =
                idle::statements(checked.sources, checked.units, checked.names, &checked.typing);
        }
        let (unmarked_lines, has_idle) = (checked.unmarked_lines, !checked.left_out.is_empty());
        (Facts { unmarked_lines, has_idle, ..rules.facts(&checked.typing) }, back_end(checked, options))
    });
    Compilation { sources, diagnostics, program, facts }
}

/// Finds the errors that [`compile`] would, but for a program that grows too large, and makes none.
/// It also warns of unused names.
pub fn check(mut host: &mut dyn Host, path: &Path, options: &Options) -> Compilation {
    check_from(&mut host, path, options)
}

/// [`check`], for a caller that has only files.
pub fn check_from(files: &mut dyn FileSystem, path: &Path, options: &Options) -> Compilation {
    let (sources, diagnostics, ()) = front_end(files, path, options, |checked| {
        // After a mistake, the code that uses a name may be missing.
        if let Some(unit) = checked.units.last().filter(|_| !checked.has_errors) {
            lints::unused_names(unit, checked.names, checked.problems);
        }
    });
    Compilation { sources, diagnostics, program: None, facts: Facts::default() }
}

/// A program that has been through every phase that can find a mistake.
pub(crate) struct Checked<'run> {
    pub sources: &'run Sources,
    /// Each after those that it imports, so the main one is last.
    pub units: &'run [Unit],
    pub names: &'run Names<'run>,
    pub typing: Typing,
    pub has_errors: bool,
    pub unmarked_lines: usize,
    /// The statements for which no code is to be made.
    pub left_out: FxHashSet<Span>,
    pub problems: &'run mut Vec<Problem>,
}

/// Loads, resolves and checks a program, and lets `then` work on the result.
pub(crate) fn front_end<T>(
    files: &mut dyn FileSystem,
    path: &Path,
    options: &Options,
    then: impl FnOnce(Checked) -> T,
) -> (Sources, Vec<Diagnostic>, T) {
    let load = || {
        let mut loaded = load::load(files, path, options.probe.as_ref());
        if options.probe.as_ref().is_some_and(|probe| probe.slices) {
            slice::keep_what_the_probe_needs(&mut loaded);
        }
        loaded
    };
    check_loaded(load, !options.skips_advice, then)
}

/// [`front_end`], for whatever `load` reads.
pub(crate) fn check_loaded<T>(
    load: impl FnOnce() -> load::Loaded,
    advises: bool,
    then: impl FnOnce(Checked) -> T,
) -> (Sources, Vec<Diagnostic>, T) {
    on_large_stack(|| {
        let load::Loaded { sources, units, mut diagnostics, mut problems, is_sliced } = load();
        let parsed = problems.len();
        let names = names::resolve(&units, &mut problems);
        let resolved = problems.len();
        let typing = types::check(&units, &names, &sources, &mut problems);
        let forgotten = lints::forgotten_marks(&units, &names, &sources);
        let unmarked_lines = forgotten.len();
        diagnostics.extend(forgotten);

        let is_reported =
            diagnostics.iter().any(Diagnostic::is_error) || problems.iter().any(Problem::is_error);
        let has_errors = is_reported || !typing.is_sound || units.iter().any(|it| it.package.has_gap());
        debug_assert!(is_sliced || has_errors == is_reported, "a mistake has no message");
        if !has_errors {
            lints::likely_slips(&units, &names, &typing, &sources, &mut problems);
        } else if advises && is_reported && !is_sliced {
            problems =
                mend::mend(&sources, &units, &names, &typing, Phase::of_each(problems, [parsed, resolved]));
        } else if !is_reported {
            // The machine trusts the types, so this must not run whatever became of the message.
            diagnostics.push(Diagnostic::error("this program has a mistake, which a bug in astarte hides"));
        }
        let result = then(Checked {
            sources: &sources,
            units: &units,
            names: &names,
            typing,
            has_errors,
            unmarked_lines,
            left_out: FxHashSet::default(),
            problems: &mut problems,
        });
        diagnostics
            .extend(problems.into_iter().map(|problem| problem.map_places(|span| sources.place(span))));
        (sources, in_reading_order(diagnostics), result)
    })
}

/// Makes the program, unless it has errors.
pub(crate) fn back_end(mut checked: Checked, options: &Options) -> Option<Program> {
    let code = bytecode::generate(intermediate_form(&mut checked, options)?, options.optimises());
    Some(Program::new(code, checked.typing.shapes, checked.sources.clone()))
}

/// The intermediate form as text, unless the program has errors.
pub fn dump_ir(files: &mut dyn FileSystem, path: &Path, options: &Options) -> Option<String> {
    front_end(files, path, options, |mut checked| Some(intermediate_form(&mut checked, options)?.to_string()))
        .2
}

fn intermediate_form(checked: &mut Checked, options: &Options) -> Option<ir::Program> {
    if checked.has_errors {
        return None;
    }
    let lowered = ir::lower(
        checked.sources,
        checked.units,
        checked.names,
        &checked.typing,
        &checked.left_out,
        options.tracing,
    );
    let mut program = lowered.map_err(|it| checked.problems.push(*it)).ok()?;
    program.entries.retain(|entry| entry.purpose != Purpose::Example || !options.skips_examples);
    if options.optimises() {
        ir::optimise(&mut program);
    }
    Some(program)
}

#[cfg(not(target_family = "wasm"))]
pub(crate) fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    use crate::limits::COMPILER_STACK_BYTES;
    stacker::maybe_grow(COMPILER_STACK_BYTES, COMPILER_STACK_BYTES, work)
}

/// A module's stack is sized when it is linked.
#[cfg(target_family = "wasm")]
pub(crate) fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Sorts by place, and keeps no more errors and warnings than anyone would read.
fn in_reading_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|it| it.labels.first().map(|label| (label.place.file, label.place.range.start)));
    diagnostics.dedup();
    let mut counts = [0; 2];
    diagnostics.retain(|it| {
        counts[usize::from(it.is_error())] += 1;
        counts[usize::from(it.is_error())] <= MAX_ERRORS
    });
    for (_, kind) in counts.into_iter().zip(["warnings", "errors"]).filter(|&(count, _)| count > MAX_ERRORS) {
        diagnostics.push(Diagnostic::warning(format!("only the first {MAX_ERRORS} {kind} are shown")));
    }
    diagnostics
}
