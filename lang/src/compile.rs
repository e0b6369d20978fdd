//! The phases, in order.

use std::path::Path;
use std::sync::Arc;

use crate::bytecode::{self, Bytecode};
use crate::ir::{self, Purpose};
use crate::limits::MAX_ERRORS;
use crate::load::{self, Role, Unit};
use crate::names::{self, Names};
use crate::source::Span;
use crate::types::{self, Shapes, Typing};
use crate::{Diagnostic, FileId, Host, Place, Problem, Sources, lints};

/// How to compile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Leave the optimiser out. The program does the same, in more steps.
    pub unoptimised: bool,
    /// Leaves out the `Example`s, which a plain run would only have to wait for.
    #[doc(hidden)]
    pub skips_examples: bool,
    /// Makes the program report its search, as it is written, to the functions of `search`.
    #[doc(hidden)]
    pub traced: bool,
    #[doc(hidden)]
    pub probe: Option<Probe>,
}

/// Plain source that sees every top-level definition of the program, exported or not. Its
/// `Example`s and `Execute`s take the place of the program's own.
#[derive(Clone, Debug)]
pub struct Probe {
    /// What messages call it.
    pub name: String,
    /// Its code.
    pub code: String,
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
}

/// A program that a [`Machine`](crate::Machine) can run. Clones share it.
#[derive(Clone)]
pub struct Program(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    code: Bytecode,
    pub shapes: Shapes,
    pub sources: Sources,
    library_files: Vec<FileId>,
}

/// Compiles the document at `path` and what it imports.
pub fn compile(host: &mut dyn Host, path: &Path, options: &Options) -> Compilation {
    let (sources, diagnostics, program) =
        front_end(host, path, options, |checked| back_end(checked, options));
    Compilation { sources, diagnostics, program }
}

/// Finds the errors that [`compile`] would, and makes no program. It also warns of unused names and
/// of cases that can never be reached.
pub fn check(host: &mut dyn Host, path: &Path, options: &Options) -> Compilation {
    let (sources, diagnostics, ()) = front_end(host, path, options, |checked| {
        // After a mistake, the code that uses a name may be missing.
        if let Some(unit) = checked.units.last().filter(|_| !checked.has_errors) {
            lints::unused_names(unit, checked.names, checked.problems);
            lints::unreachable_cases(checked.names, unit.file, checked.problems);
        }
    });
    Compilation { sources, diagnostics, program: None }
}

impl Program {
    /// How many `Example`s it has, not counting those of its imports.
    pub fn example_count(&self) -> usize {
        self.places(Purpose::Example).count()
    }

    /// Where each `Example` stands.
    pub fn example_places(&self) -> Vec<Place> {
        self.places(Purpose::Example).map(|span| self.0.sources.place(span)).collect()
    }

    /// Whether it has anything to run.
    pub fn has_execute(&self) -> bool {
        self.places(Purpose::Execute).next().is_some()
    }

    /// Its bytecode, as text.
    #[doc(hidden)]
    pub fn listing(&self) -> String {
        self.code().to_string()
    }

    pub(crate) fn code(&self) -> &Bytecode {
        &self.0.code
    }

    pub(crate) fn is_library(&self, file: FileId) -> bool {
        self.0.library_files.contains(&file)
    }

    /// The start of the code at `span`, short enough for a line of a message.
    pub(crate) fn excerpt(&self, span: Span) -> String {
        let code = &self.0.sources.code(span.file)[span.range()];
        let first_line = code[..code.floor_char_boundary(50)].lines().next().unwrap_or_default();
        if first_line.len() < code.len() { format!("{first_line} ...") } else { first_line.to_owned() }
    }

    /// The name of the document that has `span`, and the line in it.
    pub(crate) fn line_of(&self, span: Span) -> (&str, usize) {
        let sources = &self.0.sources;
        (sources.name(span.file), sources.line_column(span.file, sources.place(span).range.start).0)
    }

    fn places(&self, purpose: Purpose) -> impl Iterator<Item = Span> {
        self.code().entries.iter().filter(move |entry| entry.purpose == purpose).map(|entry| entry.span)
    }
}

/// A program that has been through every phase that can find a mistake.
pub(crate) struct Checked<'run> {
    pub sources: &'run Sources,
    /// Each after those that it imports, so the main one is last.
    pub units: &'run [Unit],
    pub names: &'run Names<'run>,
    pub typing: Typing,
    pub has_errors: bool,
    pub problems: &'run mut Vec<Problem>,
}

/// Loads, resolves and checks a program, and lets `then` work on the result.
pub(crate) fn front_end<T>(
    host: &mut dyn Host,
    path: &Path,
    options: &Options,
    then: impl FnOnce(Checked) -> T,
) -> (Sources, Vec<Diagnostic>, T) {
    check_loaded(|| load::load(host, path, options.probe.as_ref()), then)
}

/// [`front_end`], for whatever `load` reads.
pub(crate) fn check_loaded<T>(
    load: impl FnOnce() -> load::Loaded,
    then: impl FnOnce(Checked) -> T,
) -> (Sources, Vec<Diagnostic>, T) {
    on_large_stack(|| {
        let load::Loaded { sources, units, mut diagnostics, mut problems } = load();
        let names = names::resolve(&units, &mut problems);
        let typing = types::check(&units, &names, &sources, &mut problems);
        diagnostics.extend(lints::forgotten_marks(&units, &names, &sources));

        let has_errors =
            diagnostics.iter().any(Diagnostic::is_error) || problems.iter().any(Problem::is_error);
        let result = then(Checked {
            sources: &sources,
            units: &units,
            names: &names,
            typing,
            has_errors,
            problems: &mut problems,
        });
        diagnostics
            .extend(problems.into_iter().map(|problem| problem.map_places(|span| sources.place(span))));
        (sources, in_reading_order(diagnostics), result)
    })
}

/// Makes the program, unless it has errors.
pub(crate) fn back_end(checked: Checked, options: &Options) -> Option<Program> {
    if checked.has_errors {
        return None;
    }
    let mut program = ir::lower(checked.units, checked.names, &checked.typing, options.traced);
    program.entries.retain(|entry| entry.purpose != Purpose::Example || !options.skips_examples);
    let is_optimised = !options.unoptimised && !options.traced;
    if is_optimised {
        ir::optimise(&mut program);
    }
    let library_files =
        checked.units.iter().filter(|unit| unit.role == Role::Library).map(|unit| unit.file).collect();
    let (code, shapes, sources) =
        (bytecode::generate(program, is_optimised), checked.typing.shapes, checked.sources.clone());
    Some(Program(Arc::new(Compiled { code, shapes, sources, library_files })))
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
