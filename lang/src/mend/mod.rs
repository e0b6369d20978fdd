//! Turns a file's errors into one message for each slip, by trying edits on a copy of it.
//!
//! Take `let n = len(xs).` The parser stops at the `=`, and every later use of `n` is an unknown name. A
//! [habit](habits) fits `let`, so the copy gets `Let`, and is checked again. Those errors are gone, which shows
//! that the advice works and that they were all one slip. Now `len` is unknown, and another habit fits that.
//!
//! An error that fits no habit has its own fix tried, or else a [repair](repairs) of one word. Advice that does
//! not remove its error is not given.
//!
//! The compiler's phases know only this language, and the mender only runs them and reads their errors. All
//! that is known about other languages is in the tables of habits.

mod habits;
mod repairs;
mod revision;
mod shape;
mod trials;

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::limits::{MAX_ERRORS, MAX_MENDING_BYTES};
use crate::load::{Role, Unit};
use crate::names::{BindingKind, Names};
use crate::syntax::lexer::words;
use crate::syntax::token::Token;
use crate::{Problem, Sources};
use habits::Sighting;
pub use revision::Phase;
use revision::{Mistake, Revision};

/// How many words of a case are looked through for the `=` that makes it a definition's.
const LONGEST_HEAD: usize = 40;

/// Rewrites the errors in the user's own files. The others, and all warnings, stay as they are.
pub fn mend(sources: &Sources, units: &[Unit], names: &Names, found: Vec<(Phase, Problem)>) -> Vec<Problem> {
    let (mut left, mut told, mut budget) = (found, Vec::new(), MAX_MENDING_BYTES);
    let is_own = |unit: &Unit| matches!(unit.role, Role::Program | Role::Entry { .. });
    for (index, unit) in units.iter().enumerate().filter(|(_, unit)| is_own(unit)) {
        let errors: Vec<_> =
            left.extract_if(.., |(_, problem)| revision::is_error_of(unit, problem)).collect();
        if errors.is_empty() {
            continue;
        }
        let code = sources.code(unit.file);
        let mut mender = Mender {
            code,
            own_words: own_words(code, names, sources),
            revision: Revision::new(sources, &units[..=index], errors),
            budget: &mut budget,
            told: Vec::new(),
            settled: FxHashSet::default(),
            without_habit: FxHashSet::default(),
            unread: Vec::new(),
            unread_words: FxHashSet::default(),
        };
        mender.run();
        told.extend(mender.told);
    }
    told.extend(left.into_iter().map(|(_, problem)| problem));
    told
}

/// The names that the program gives to things. No habit is about one of these.
fn own_words<'code>(code: &'code str, names: &'code Names, sources: &Sources) -> FxHashSet<&'code str> {
    let defined = names.bindings.iter().filter(|it| {
        !matches!(it.kind, BindingKind::Broken | BindingKind::Matched)
            && !sources.is_library(it.name.span.file)
    });
    // Going by the words too takes in definitions that do not parse.
    let words: Vec<_> = words(code).collect();
    let is_head = |at: usize| {
        let mut later = words[at..].iter().take(LONGEST_HEAD).map(|word| word.0);
        later.find(|it| matches!(it, Token::Equals | Token::FatArrow)) == Some(Token::Equals)
    };
    let bound = (1..words.len()).filter_map(|at| match (words[at - 1].0, &words[at]) {
        (_, (Token::Binder, word)) => Some(&code[word.clone()][1..]),
        (Token::Define | Token::Let | Token::Var | Token::Species, (_, word)) => Some(&code[word.clone()]),
        (Token::Name, (_, word)) if code[words[at - 1].1.clone()] == *"where" => Some(&code[word.clone()]),
        (Token::Case, (_, word)) => is_head(at).then(|| &code[word.clone()]),
        _ => None,
    });
    let types = names.types.iter().map(|it| &*it.name.text);
    defined.map(|it| &*it.name.text).chain(types).chain(bound).collect()
}

/// The work on one file. All the ranges here are of the file as it was written, and not of the revision.
struct Mender<'run> {
    code: &'run str,
    own_words: FxHashSet<&'run str>,
    /// The file with the edits that have worked so far.
    revision: Revision,
    /// How many more bytes of code may be read again.
    budget: &'run mut usize,
    told: Vec<Problem>,
    /// Errors that have been dealt with, though the revision may still have them.
    settled: FxHashSet<revision::Key>,
    without_habit: FxHashSet<revision::Key>,
    /// Code in another language, which has had its one message.
    unread: Vec<Range<usize>>,
    /// The words of that code, which it may have been meant to define. They are kept in lower case, since other
    /// languages write variants and values with capitals.
    unread_words: FxHashSet<String>,
}

impl Mender<'_> {
    /// Deals with the errors one at a time. Habits are tried first for all of them, because a habit can cause
    /// an error that stands before it. The errors that are left are taken in the order of their phases.
    fn run(&mut self) {
        while self.told.len() <= MAX_ERRORS {
            let open = || self.revision.mistakes.iter().filter(|it| self.is_open(it));
            if let Some(mistake) = open().find(|it| !self.without_habit.contains(&it.key)).cloned() {
                if !self.tell_habit(&mistake) {
                    self.without_habit.insert(mistake.key);
                }
            } else if let Some(mistake) = open().min_by_key(|it| it.phase).cloned() {
                self.settled.insert(mistake.key.clone());
                self.tell(&mistake);
            } else {
                return;
            }
        }
    }

    fn is_open(&self, mistake: &Mistake) -> bool {
        let place = &mistake.places[0];
        // The unread code may have been meant to define a name that the error is about. An error at the full
        // stop of a call is about the name that starts its line.
        let is_at_stop = mistake.phase == Phase::Syntax && &self.code[place.clone()] == ".";
        let text = &self.code[if is_at_stop { line_around(self.code, place) } else { place.clone() }];
        let first_word = words(text).next().map(|(token, word)| (token, &text[word]));
        let is_suspect = |&(token, name): &(Token, &str)| match mistake.phase {
            Phase::Syntax if is_at_stop => token == Token::Name && self.own_words.contains(name),
            Phase::Syntax => token == Token::CapitalName && name == text,
            Phase::Names => true,
            Phase::Types => self.own_words.contains(name),
        };
        !self.settled.contains(&mistake.key)
            && !self.is_unread(place.start)
            && !first_word
                .filter(is_suspect)
                .is_some_and(|(_, name)| self.unread_words.contains(&name.to_lowercase()))
    }

    fn is_unread(&self, offset: usize) -> bool {
        self.unread.iter().any(|unread| (unread.start..=unread.end).contains(&offset))
    }

    /// Tells of the habit that best explains the error, if one does.
    fn tell_habit(&mut self, mistake: &Mistake) -> bool {
        let mut sightings = habits::near(self.revision.code(), mistake, &self.own_words);
        sightings.retain(|it| !self.is_unread(self.revision.original(it.range.clone()).start));
        let mut working = Vec::new();
        for sighting in &sightings {
            let Some(trial) = sighting.edits(&self.revision).and_then(|edits| self.attempt(&edits)) else {
                continue;
            };
            let works = if sighting.is_sure {
                self.gets_past(&trial, mistake, &self.revision.original(sighting.range.clone()))
            } else {
                self.is_mended(&trial, mistake, |new| self.is_another_slip(new, &trial, mistake, sighting))
            };
            working.extend(works.then_some((sighting, trial)));
        }
        let first_sure = sightings.iter().find(|it| it.is_sure);
        // If a sure habit covers the whole construct, an edit to a part of it is preferred only if it mends the
        // error fully.
        working.retain(|(sighting, trial)| {
            self.is_mended(trial, mistake, |_| false)
                || first_sure.is_none_or(|first| {
                    first.range == sighting.range || !touch(&first.range, &sighting.range)
                })
        });
        if let Some((sighting, trial)) =
            working.into_iter().min_by_key(|(it, trial)| (trial.mistakes.len(), !it.is_sure))
        {
            return !sighting.is_sure && self.tell_repair(mistake, Some(&trial))
                || self.adopt(sighting, mistake, trial);
        }
        let Some(sighting) = first_sure else { return false };
        let unread = self.revision.original(sighting.block(self.revision.code()));
        let code = &self.code[unread.clone()];
        self.unread_words.extend(words(code).map(|(_, word)| code[word].to_lowercase()));
        self.unread.push(unread);
        self.settled.insert(mistake.key.clone());
        self.told.push(self.revision.locate(sighting.problem(mistake, &self.revision, false)));
        true
    }

    /// Whether an error that an edit has brought to light is the same habit again, or surely another.
    fn is_another_slip(&self, new: &Mistake, trial: &Revision, mistake: &Mistake, mended: &Sighting) -> bool {
        let (reads_alike, was_syntax) = (new.key.1 == mistake.key.1, mistake.phase == Phase::Syntax);
        if !reads_alike && !was_syntax {
            return false;
        }
        let place = new.problem.labels[0].place.range();
        let edited = self.revision.original(mended.range.clone());
        let is_later = |it: &Sighting| trial.original(it.range.clone()).start >= edited.end;
        habits::near(trial.code(), new, &self.own_words).iter().any(|it| {
            reads_alike && it.is_like(mended)
                || was_syntax && it.is_sure && touch(&it.range, &place) && is_later(it)
        })
    }

    fn adopt(&mut self, sighting: &Sighting, mistake: &Mistake, trial: Revision) -> bool {
        let problem = self.revision.locate(sighting.problem(mistake, &self.revision, true));
        let line = line_around(self.code, &problem.labels[0].place.range());
        let is_on_line = |it: &Problem| touch(&it.labels[0].place.range(), &line);
        // A habit gets one message for each line, and an unknown name one for the file. Repeats add a label to
        // it.
        let is_same =
            |it: &Problem| it.message == problem.message && (mistake.phase == Phase::Names || is_on_line(it));
        match self.told.iter_mut().find(|it| is_same(it)) {
            Some(first) => {
                if is_on_line(first) {
                    first.help = problem.help;
                }
                first.labels.extend(problem.labels.into_iter().take(1));
                first.fix.iter_mut().zip(problem.fix).for_each(|(fix, more)| fix.edits.extend(more.edits));
            }
            None => self.told.push(problem),
        }
        self.revision = trial;
        true
    }

    /// Tells of an error in its own words, with its fix if that works.
    fn tell(&mut self, mistake: &Mistake) {
        let (mut problem, mut fixed) = (mistake.problem.clone(), None);
        if let Some(edits) = mistake.edits()
            && let Some(trial) = self.attempt(&edits)
        {
            fixed = Some(trial).filter(|trial| self.is_gone(trial, mistake, &edits));
            if fixed.is_none() {
                (problem.fix, problem.help) = (None, None);
            }
        }
        if self.tell_repair(mistake, fixed.as_ref()) {
            return;
        } else if let Some(trial) = fixed {
            return self.go_on(problem, mistake, trial);
        }
        // The types on this line rest on a guess, and so do its names if it does not parse.
        let line = line_around(self.code, &mistake.places[0]);
        let is_guessed = |it: &&Mistake| {
            (it.phase == Phase::Types || it.phase > mistake.phase) && touch(&it.places[0], &line)
        };
        self.settled.extend(self.revision.mistakes.iter().filter(is_guessed).map(|it| it.key.clone()));
        self.told.push(self.revision.locate(problem));
    }

    /// Tells of a syntax error by its repair, if it has one that leaves fewer errors than the `rival` edit does.
    fn tell_repair(&mut self, mistake: &Mistake, rival: Option<&Revision>) -> bool {
        let to_beat = rival.map_or(usize::MAX, |it| it.mistakes.len());
        let repair = if mistake.phase == Phase::Syntax && to_beat > 0 { self.repair(mistake) } else { None };
        let Some((problem, trial)) = repair.filter(|(_, trial)| trial.mistakes.len() < to_beat) else {
            return false;
        };
        self.go_on(problem, mistake, trial);
        true
    }

    fn go_on(&mut self, problem: Problem, mistake: &Mistake, trial: Revision) {
        self.told.push(self.revision.locate(problem));
        // The edit may not be what the writer meant, so the errors that it brings to light are not reported.
        // The exception is a syntax error in code that the parser had skipped.
        let is_doubtful = |it: &&Mistake| mistake.phase != Phase::Syntax || it.phase != Phase::Syntax;
        let doubtful: Vec<_> = self.news(&trial).filter(is_doubtful).map(|it| it.key.clone()).collect();
        self.settled.extend(doubtful);
        self.revision = trial;
    }
}

fn touch(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}

/// The line on which `place` starts, without its end.
fn line_around(code: &str, place: &Range<usize>) -> Range<usize> {
    let start = code[..place.start].rfind('\n').map_or(0, |at| at + 1);
    start..code[start..].find('\n').map_or(code.len(), |length| start + length)
}

/// The line with `text` in place of `range`, if that is short and plain enough to quote.
fn mended_line(code: &str, range: &Range<usize>, text: &str) -> Option<String> {
    let line = line_around(code, range);
    let mended = [&code[line.start..range.start], text, &code[range.end..line.end]].concat();
    Some(mended.trim().to_owned()).filter(|it| (1..=80).contains(&it.len()) && !it.contains('`'))
}
