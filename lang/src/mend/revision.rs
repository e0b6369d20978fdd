//! A copy of one file with some edits made, its errors, and the way back to the file as it was written.

use std::collections::BTreeSet;
use std::ops::Range;

use super::suggestion::{Evidence, Suggestion};
use crate::limits::MAX_ERRORS;
use crate::load::{self, Unit};
use crate::names::{self, Names};
use crate::source::Span;
use crate::syntax::ast::{Declaration, Expr, ExprKind};
use crate::syntax::lexer::words;
use crate::syntax::token::Token;
use crate::types::{self, Typing};
use crate::{Problem, Sources};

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
    /// Its own fix, or for a misspelt name, each that may have been meant.
    pub suggestions: Vec<Suggestion>,
    /// The name of the type, if it is about one of the library's containers.
    pub container: Option<String>,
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
    /// The bytes that the latest edits put in.
    written: Vec<Range<usize>>,
    /// Where, in the original, types clash without a message, because the clash repeats an earlier one.
    repeats: Vec<usize>,
    /// Errors past this byte of the original are ignored, since the file has more than can be reported at once.
    horizon: usize,
    /// In reading order.
    pub mistakes: Vec<Mistake>,
    /// How many there are, once it has been edited.
    pub warnings: usize,
}

impl Revision {
    pub fn new(
        sources: &Sources,
        units: &[Unit],
        names: &Names,
        typing: &Typing,
        errors: Vec<(Phase, Problem)>,
    ) -> Self {
        let mut revision = Self::unchecked(sources.clone(), units.to_vec());
        revision.take_in(names, typing, errors);
        revision.horizon = revision.mistakes.get(MOST_MISTAKES).map_or(usize::MAX, |it| it.key.0);
        revision.mistakes.truncate(MOST_MISTAKES + 1);
        revision
    }

    fn unchecked(sources: Sources, units: Vec<Unit>) -> Self {
        let (splices, written, repeats, mistakes, warnings) = Default::default();
        Self { sources, units, splices, written, repeats, horizon: usize::MAX, mistakes, warnings }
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

    pub fn has_repeat_at(&self, original_offset: usize) -> bool {
        self.repeats.contains(&original_offset)
    }

    /// Whether no top-level construct starts after the one byte of the original and by the other.
    pub fn has_in_one_construct(&self, one: usize, other: usize) -> bool {
        let mut starts =
            self.unit().package.constructs.iter().map(|(span, _)| self.original(span.range()).start);
        !starts.any(|start| one < start && start <= other)
    }

    pub fn has_edit_in(&self, line: &Range<usize>) -> bool {
        self.written.iter().any(|it| it.start <= line.end && line.start < it.end.max(it.start + 1))
    }

    /// Whether the latest edits wrote the first word at `span`. Parentheses before it do not count.
    pub fn starts_in_edit(&self, span: Span) -> bool {
        let code = || self.code()[span.range()].trim_start_matches('(');
        span.file == self.unit().file
            && self.written.iter().any(|it| it.contains(&(span.end as usize - code().len())))
    }

    /// Equal for two revisions that differ only in spaces, in needless parentheses, or in words that mean the
    /// same. It is the other words, and for each expression the first and the last of those that it takes in.
    pub fn meaning(&self) -> (Vec<String>, BTreeSet<[usize; 2]>) {
        let is_kept = |token| !matches!(token, Token::OpenRound | Token::CloseRound);
        let kept = Vec::from_iter(words(self.code()).filter(|(token, _)| is_kept(*token)));
        let mut extents = Vec::new();
        for declaration in &self.unit().package.declarations {
            let position = |offset: u32| kept.partition_point(|(_, word)| word.start < offset as usize);
            let mut note = |it: &Expr| {
                extents.push([it.span.start, it.span.end].map(position));
                // `(f x) y` is `f x y`, so each has an extent for `f x`.
                if let ExprKind::Apply(function, arguments) = &it.kind {
                    extents
                        .extend(arguments.iter().map(|it| [function.span.start, it.span.end].map(position)));
                }
            };
            match declaration {
                Declaration::Example(example) => example.each_within(&mut note),
                _ => declaration.each_part(&mut |part| part.each_within(&mut note)),
            }
        }
        let spelling = |(token, word): &(Token, Range<usize>)| match token {
            Token::Define | Token::Match => "Let".to_owned(),
            Token::Else => "case".to_owned(),
            _ => self.code()[word.clone()].to_owned(),
        };
        (kept.iter().map(spelling).collect(), BTreeSet::from_iter(extents))
    }

    /// Whether the file has the names of this package of the library.
    pub fn imports(&self, package: &str) -> bool {
        let name = |import: &load::Import| self.sources.name(self.units[import.unit].file);
        self.unit().imports.iter().any(|import| name(import).split('.').next() == Some(package))
    }

    /// The revision with some more edits. One that overlaps an earlier one is left out.
    pub fn edited(&self, edits: &[Edit]) -> Revision {
        let (mut code, mut splices, mut written) = (String::new(), self.splices.clone(), Vec::new());
        let mut edits: Vec<&Edit> = edits.iter().collect();
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let mut copied = 0;
        for (range, text) in edits {
            let Some(kept) = self.code().get(copied..range.start) else { continue };
            let start = code.len() + kept.len();
            code.extend([kept, text]);
            splices.push((start..start + range.len(), text.len()));
            written.push(start..code.len());
            copied = range.end;
        }
        code += &self.code()[copied..];
        let load::Loaded { sources, units, mut problems, .. } =
            load::with_code(&self.sources, &self.units, code);
        let parsed = problems.len();
        let names = names::resolve(&units, &mut problems);
        let resolved = problems.len();
        let typing = types::check(&units, &names, &sources, &mut problems);
        let mut revision =
            Self { splices, written, horizon: self.horizon, ..Self::unchecked(sources, units.clone()) };
        revision.warnings = problems.iter().filter(|it| !it.is_error()).count();
        let mut errors = Phase::of_each(problems, [parsed, resolved]);
        errors.retain(|(_, problem)| is_error_of(revision.unit(), problem));
        revision.take_in(&names, &typing, errors);
        revision
    }

    /// Keeps what the phases have found.
    fn take_in(&mut self, names: &Names, typing: &Typing, errors: Vec<(Phase, Problem)>) {
        let is_here = |span: &Span| span.file == self.unit().file;
        let mistake = |(phase, problem): (Phase, Problem)| {
            let places = problem.labels.iter().map(|it| it.place).filter(is_here);
            let places = Vec::from_iter(places.map(|it| self.original(it.range())));
            let respelt = |(difference, it): &(usize, Problem)| {
                Suggestion::of(it.clone(), Evidence::Spelling(*difference))
            };
            let suggestions = match names.respellings.get(&problem.labels[0].place) {
                Some(respellings) if phase == Phase::Names => {
                    respellings.iter().filter_map(respelt).collect()
                }
                _ => Vec::from_iter(Suggestion::of(problem.clone(), Evidence::Known)),
            };
            let (key, container) = (
                (places[0].start, problem.message.clone()),
                typing.containers.get(&problem.labels[0].place).cloned(),
            );
            Mistake { phase, key, places, problem, suggestions, container }
        };
        let mistakes = errors.into_iter().map(mistake).filter(|it| it.key.0 <= self.horizon).collect();
        let repeats =
            typing.repeats.iter().copied().filter(is_here).map(|it| self.original(it.range()).start);
        (self.repeats, self.mistakes) = (repeats.collect(), mistakes);
        self.mistakes.sort_by_key(|it| it.key.0);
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
