//! A copy of one file with some edits made, its errors, and the way back to the file as it was written.

use std::ops::Range;

use crate::limits::MAX_ERRORS;
use crate::load::{self, Unit};
use crate::source::Span;
use crate::syntax::ast::Declaration;
use crate::{Problem, Sources, names, types};

/// Several errors may be one slip, so more are looked at than are told.
const MOST_MISTAKES: usize = 4 * MAX_ERRORS;

/// Bytes of a revision's code, and what to put there.
pub type Edit = (Range<usize>, String);

/// Identifies an error across revisions, by where it starts in the original and by its message.
pub type Key = (usize, String);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Syntax,
    Names,
    Types,
}

impl Phase {
    /// Pairs each problem with its phase, given how many there were after parsing and after resolving.
    pub fn of_each(problems: Vec<Problem>, [parsed, resolved]: [usize; 2]) -> Vec<(Phase, Problem)> {
        let phase = |index| match index {
            _ if index < parsed => Phase::Syntax,
            _ if index < resolved => Phase::Names,
            _ => Phase::Types,
        };
        problems.into_iter().enumerate().map(|(index, problem)| (phase(index), problem)).collect()
    }
}

#[derive(Clone)]
pub struct Mistake {
    pub phase: Phase,
    /// Its places are in the revision.
    pub problem: Problem,
    /// Where its labels are in the original. The first is where the mistake is.
    pub places: Vec<Range<usize>>,
    pub key: Key,
}

impl Mistake {
    /// The edits of its own fix.
    pub fn edits(&self) -> Option<Vec<Edit>> {
        let edits = &self.problem.fix.as_ref()?.edits;
        Some(edits.iter().map(|(span, text)| (span.range(), text.clone())).collect())
    }
}

/// Whether this is an error in the unit's code. One about an `Import` is not, since a revision reads no file.
pub fn is_error_of(unit: &Unit, problem: &Problem) -> bool {
    let mut declarations = unit.package.declarations.iter();
    let mut is_import =
        |span| declarations.any(|it| matches!(it, Declaration::Import(to) if to.span == span));
    problem.is_error()
        && problem.labels.first().is_some_and(|it| it.place.file == unit.file && !is_import(it.place))
}

pub struct Revision {
    sources: Sources,
    /// The file's unit is last.
    units: Vec<Unit>,
    /// The edits so far, in order: the bytes that each replaced, and how many it put there.
    splices: Vec<(Range<usize>, usize)>,
    /// Errors past this byte of the original are ignored, since the file has more than can be reported at once.
    horizon: usize,
    /// In reading order.
    pub mistakes: Vec<Mistake>,
}

impl Revision {
    pub fn new(sources: &Sources, units: &[Unit], errors: Vec<(Phase, Problem)>) -> Self {
        let (sources, units) = (sources.clone(), units.to_vec());
        let mut revision =
            Self { sources, units, splices: Vec::new(), horizon: usize::MAX, mistakes: Vec::new() }
                .with(errors);
        revision.horizon = revision.mistakes.get(MOST_MISTAKES).map_or(usize::MAX, |it| it.key.0);
        revision.mistakes.truncate(MOST_MISTAKES + 1);
        revision
    }

    pub fn unit(&self) -> &Unit {
        &self.units[self.units.len() - 1]
    }

    pub fn code(&self) -> &str {
        self.sources.code(self.unit().file)
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span { file: self.unit().file, start: range.start as u32, end: range.end as u32 }
    }

    /// The bytes of code that checking it goes through.
    pub fn size(&self) -> usize {
        self.units.iter().map(|unit| self.sources.code(unit.file).len()).sum()
    }

    pub fn has(&self, key: &Key) -> bool {
        self.mistakes.iter().any(|it| it.key == *key)
    }

    /// Whether the file has the names of this package of the library.
    pub fn imports(&self, package: &str) -> bool {
        let name = |import: &load::Import| self.sources.name(self.units[import.unit].file);
        self.unit().imports.iter().any(|import| name(import).split('.').next() == Some(package))
    }

    /// The revision with some more edits, which do not overlap.
    pub fn edited(&self, edits: &[Edit]) -> Revision {
        let (mut code, mut splices) = (self.code().to_owned(), self.splices.clone());
        let mut edits: Vec<&Edit> = edits.iter().collect();
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        for (range, text) in edits.into_iter().rev() {
            code.replace_range(range.clone(), text);
            splices.push((range.clone(), text.len()));
        }
        let load::Loaded { sources, units, mut problems, .. } =
            load::with_code(&self.sources, &self.units, code);
        let parsed = problems.len();
        let names = names::resolve(&units, &mut problems);
        let resolved = problems.len();
        types::check(&units, &names, &sources, &mut problems);
        let revision = Revision { sources, units, splices, horizon: self.horizon, mistakes: Vec::new() };
        let mut errors = Phase::of_each(problems, [parsed, resolved]);
        errors.retain(|(_, problem)| is_error_of(revision.unit(), problem));
        revision.with(errors)
    }

    fn with(mut self, errors: Vec<(Phase, Problem)>) -> Self {
        let mistake = |(phase, problem): (Phase, Problem)| {
            let labels = problem.labels.iter().filter(|it| it.place.file == self.unit().file);
            let places: Vec<_> = labels.map(|it| self.original(it.place.range())).collect();
            Mistake { phase, key: (places[0].start, problem.message.clone()), places, problem }
        };
        self.mistakes = errors.into_iter().map(mistake).filter(|it| it.key.0 <= self.horizon).collect();
        self.mistakes.sort_by_key(|it| it.key.0);
        self
    }

    /// Where these bytes were in the original. Text that an edit put in stands for all that it replaced.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        self.splices.iter().rfold(range, |range, (old, length)| {
            let new_end = old.start + length;
            let shifted = |offset: usize| offset - new_end + old.end;
            let start =
                if range.start >= new_end { shifted(range.start) } else { range.start.min(old.start) };
            let end = if range.end <= old.start { range.end } else { shifted(range.end.max(new_end)) };
            start..end.max(start)
        })
    }

    /// Moves a problem to the original. A fix is lost if it changes what an earlier one has put in.
    pub fn locate(&self, mut problem: Problem) -> Problem {
        let is_intact = |range: Range<usize>| {
            let mut earlier = self.splices.iter().rev();
            let moved = earlier.try_fold(range, |range, (old, length)| match old.start + length {
                new_end if range.start >= new_end => {
                    Some(range.start - new_end + old.end..range.end - new_end + old.end)
                }
                _ => (range.end <= old.start).then_some(range),
            });
            moved.is_some()
        };
        problem.fix.take_if(|fix| !fix.edits.iter().all(|(span, _)| is_intact(span.range())));
        problem.map_places(|span| {
            if span.file == self.unit().file { self.span(self.original(span.range())) } else { span }
        })
    }
}
