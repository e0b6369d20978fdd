//! Turns a file's errors into one message for each slip, by trying edits on a copy of it.
//!
//! Take `let n = len(xs).` The parser stops at the `=`, and every later use of `n` is an unknown name. A
//! [habit](habits) fits `let`, so the copy gets `Let`, and is checked again. Those errors are gone, which shows
//! that the advice works and that they were all one slip. Now `len` is unknown, and another habit fits that.
//!
//! [Suggestions](suggestion) also come from an error's own fix, from names that are spelt alike, and from
//! [repairs](repairs) of one word. All are put to [one test](trials), and the likeliest that passes is advised. If
//! several are as likely and differ in meaning, the message gives each, and has no fix. If none passes, it
//! [points](pointers) at what the library has.
//!
//! The compiler's phases know only this language, and the mender only runs them and reads their errors. All
//! that is known about other languages is in the tables of habits.

mod habits;
mod pointers;
mod repairs;
mod revision;
mod shape;
mod suggestion;
mod trials;

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::limits::{MAX_ERRORS, MAX_MENDING_BYTES};
use crate::load::{Role, Unit};
use crate::names::{BindingKind, Names};
use crate::syntax::lexer::words;
use crate::syntax::token::Token;
use crate::types::Typing;
use crate::{Problem, Sources, catalogue};
use habits::Sighting;
pub use revision::Phase;
use revision::{Mistake, Revision};
use suggestion::{Evidence, with_readings};
use trials::Trial;

/// How many words of a case are looked through for the `=` that makes it a definition's.
const LONGEST_HEAD: usize = 40;
/// A longer list of the ways to mend an error would help nobody.
const MOST_READINGS: usize = 4;

/// Rewrites the errors in the user's own files. The others, and all warnings, stay as they are.
pub fn mend(
    sources: &Sources,
    units: &[Unit],
    names: &Names,
    typing: &Typing,
    found: Vec<(Phase, Problem)>,
) -> Vec<Problem> {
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
            revision: Revision::new(sources, &units[..=index], names, typing, errors),
            budget: &mut budget,
            told: Vec::new(),
            settled: FxHashSet::default(),
            without_sure_habit: FxHashSet::default(),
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
    // An expression at the prompt is defined with an empty name.
    defined.map(|it| &*it.name.text).filter(|it| !it.is_empty()).chain(types).chain(bound).collect()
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
    without_sure_habit: FxHashSet<revision::Key>,
    /// Code in another language, which has had its one message.
    unread: Vec<Range<usize>>,
    /// The words of that code, which it may have been meant to define. They are spelt [`loosely`].
    unread_words: FxHashSet<String>,
}

impl Mender<'_> {
    /// Deals with the errors one at a time. Those near a sure habit come first, because a habit can cause an
    /// error that stands before it. The others are taken in the order of their phases.
    fn run(&mut self) {
        while self.told.len() <= MAX_ERRORS {
            let open = || self.revision.mistakes.iter().filter(|it| self.is_open(it));
            let unseen = open().find(|it| !self.without_sure_habit.contains(&it.key));
            let Some(mistake) = unseen.or_else(|| open().min_by_key(|it| it.phase)).cloned() else { return };
            let mut sightings = habits::near(self.revision.code(), &mistake, &self.own_words);
            sightings.retain(|it| !self.is_unread(self.revision.original(it.range.clone()).start));
            if sightings.iter().any(|it| it.is_sure) || !self.without_sure_habit.insert(mistake.key.clone()) {
                self.settled.insert(mistake.key.clone());
                self.deal_with(&mistake, &sightings);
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
                .is_some_and(|(_, name)| self.unread_words.contains(&loosely(name)))
    }

    fn is_unread(&self, offset: usize) -> bool {
        self.unread.iter().any(|unread| (unread.start..=unread.end).contains(&offset))
    }

    fn deal_with(&mut self, mistake: &Mistake, sightings: &[Sighting]) {
        let sure = sightings.iter().find(|it| it.is_sure);
        let mut working = Vec::new();
        for sighting in sightings {
            let trial =
                self.first_best(sighting.suggestions(mistake, &self.revision, &self.own_words), mistake);
            // To mend one word of another language's construct is no help, unless that is all it takes.
            let is_part = sure.is_some_and(|it| {
                it.range != sighting.range && touch(&it.reach(self.revision.code()), &sighting.range)
            });
            working.extend(trial.filter(|trial| !is_part || self.news(trial).next().is_none()));
        }
        if let Some(sighting) = sure {
            return match working.is_empty() {
                true => self.tell_foreign(sighting, mistake),
                false => self.advise(mistake, working),
            };
        }
        let problem = self.try_own_advice(mistake, &mut working);
        if mistake.phase == Phase::Syntax && working.iter().all(|it| !it.revision.mistakes.is_empty()) {
            for repair in self.repairs(mistake) {
                working.extend(self.first_best(vec![repair], mistake));
            }
        }
        if !working.is_empty() {
            return self.advise(mistake, working);
        }
        let unproven = if problem.help.is_none() { self.unproven_advice(mistake, sightings) } else { None };
        self.tell_unmended(unproven.unwrap_or(problem), mistake)
    }

    /// Tries what the phases themselves suggest. Gives the error's message, less any advice that has proved false.
    fn try_own_advice(&mut self, mistake: &Mistake, working: &mut Vec<Trial>) -> Problem {
        let mut problem = mistake.problem.clone();
        // A procedure's misspelt name is read as a function's, which leaves the call's full stop over.
        let line = line_around(self.code, &mistake.places[0]);
        let may_be_cause = |it: &&Mistake| {
            mistake.phase == Phase::Syntax && it.phase == Phase::Names && touch(&it.places[0], &line)
        };
        let causes = self.revision.mistakes.iter().filter(may_be_cause).flat_map(|it| &it.suggestions);
        for suggestion in Vec::from_iter(mistake.suggestions.iter().chain(causes).cloned()) {
            let Some(trial) = self.attempt(suggestion) else { break };
            let Some(objection) = self.objection(&trial, mistake) else {
                working.push(trial);
                continue;
            };
            if trial.suggestion.problem != mistake.problem {
                continue;
            }
            problem.fix = None;
            // Advice that clears its own place may still be right, in code that has a second slip.
            let is_in_place = touch(&objection.places[0], &mistake.places[0])
                && objection.key.0 >= mistake.key.0
                || trial.revision.starts_in_edit(objection.problem.labels[0].place);
            problem.help.take_if(|_| is_in_place && objection.phase <= mistake.phase);
            let place = problem.labels[0].place.range();
            let respelt = trial.suggestion.edits.iter().find(|it| it.0 == place).map(|it| it.1.as_str());
            if mistake.phase == Phase::Names && (respelt.is_some() || mistake.container.is_some()) {
                problem.help =
                    Some("Use a name that exists, or define this one with `Let` or `Define`.".into());
            }
            if let Some(name) =
                respelt.filter(|it| mistake.phase == Phase::Names && self.own_words.contains(it))
            {
                problem =
                    problem.note(format!("`{name}` is spelt alike, but does not fit: {}.", objection.key.1));
                if objection.phase != Phase::Types {
                    problem = problem.help(
                        "If the two are one name, correct it where it is defined. If not, define this one.",
                    );
                }
            }
        }
        problem
    }

    /// Tells of the likeliest of the edits that work, and goes on from it.
    fn advise(&mut self, mistake: &Mistake, working: Vec<Trial>) {
        let mut likeliest = self.likeliest(working);
        let readings = Vec::from_iter(likeliest.iter().map(|it| &it.suggestion));
        let problem = match readings.iter().find(|it| it.problem.fix.is_none()) {
            Some(in_words) => in_words.problem.clone(),
            None if readings.len() == 1 => readings[0].problem.clone(),
            None if readings.len() > MOST_READINGS => without_advice(mistake.problem.clone()),
            None => with_readings(mistake.problem.clone(), &readings, &self.revision),
        };
        let trial = likeliest.swap_remove(0);
        // The edit may not be what the writer meant, so the errors that it brings to light are not reported.
        // The exceptions are in code that the parser had skipped, and further uses of an unknown name.
        let is_guess = trial.suggestion.evidence != Evidence::Sure || problem.fix.is_none();
        let is_doubtful = |it: &&Mistake| is_guess && (it.phase > mistake.phase || it.phase == Phase::Types);
        let doubtful = Vec::from_iter(self.news(&trial).filter(is_doubtful).map(|it| it.key.clone()));
        self.settled.extend(doubtful);
        // The name that the edit brings in may not do what the writer takes it to.
        let name = &mistake.places[0];
        let is_at_name =
            |it: &Mistake| it.places.iter().any(|place| touch(place, &(name.start..name.end + 1)));
        let is_misused = self.news(&trial).any(is_at_name) && catalogue::has(&self.code[name.clone()]);
        self.tell(if is_misused { self.with_pointers(problem, mistake) } else { problem }, mistake);
        self.revision = trial.revision;
    }

    /// Tells of code in another language, for which there is no edit, and reads no further in it.
    fn tell_foreign(&mut self, sighting: &Sighting, mistake: &Mistake) {
        let unread = self.revision.original(sighting.block(self.revision.code()));
        let code = &self.code[unread.clone()];
        self.unread_words.extend(words(code).map(|(_, word)| loosely(&code[word])));
        self.unread.push(unread);
        let operations = mistake.container.as_deref().and_then(pointers::operations);
        self.tell(
            operations.into_iter().fold(sighting.in_words(mistake, &self.revision), Problem::note),
            mistake,
        );
    }

    fn tell_unmended(&mut self, problem: Problem, mistake: &Mistake) {
        // The types on this line rest on a guess, and so do its names if it does not parse.
        let line = line_around(self.code, &mistake.places[0]);
        let is_guessed = |it: &&Mistake| {
            (it.phase == Phase::Types || it.phase > mistake.phase) && touch(&it.places[0], &line)
        };
        self.settled.extend(self.revision.mistakes.iter().filter(is_guessed).map(|it| it.key.clone()));
        self.tell(self.with_pointers(problem, mistake), mistake);
    }

    /// A slip gets one message for each line, and an unknown name one for the file. Repeats add a label to it.
    fn tell(&mut self, problem: Problem, mistake: &Mistake) {
        let problem = self.revision.locate(problem);
        let line = line_around(self.code, &problem.labels[0].place.range());
        let is_on_line = |it: &Problem| touch(&it.labels[0].place.range(), &line);
        let is_same =
            |it: &Problem| it.message == problem.message && (mistake.phase == Phase::Names || is_on_line(it));
        let Some(first) = self.told.iter_mut().find(|it| is_same(it)) else { return self.told.push(problem) };
        if let Some((fix, more)) = first.fix.as_mut().zip(problem.fix) {
            fix.edits.extend(more.edits);
            // The later help shows the line with both edits made.
            if is_on_line(first) {
                first.help = problem.help;
            }
        }
        first.labels.extend(problem.labels.into_iter().take(1));
    }
}

/// The problem without its fix, and without the help that describes that.
fn without_advice(mut problem: Problem) -> Problem {
    if problem.fix.take().is_some() {
        problem.help = None;
    }
    problem
}

/// Other languages write variants and values with capitals, and a `?` after a name may belong to the next.
fn loosely(name: &str) -> String {
    name.trim_end_matches('?').to_lowercase()
}

fn touch(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}

/// The line on which `place` starts, without its end.
fn line_around(code: &str, place: &Range<usize>) -> Range<usize> {
    let start = code[..place.start].rfind('\n').map_or(0, |at| at + 1);
    start..code[start..].find('\n').map_or(code.len(), |length| start + length)
}
