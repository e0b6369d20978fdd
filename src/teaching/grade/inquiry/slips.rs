//! Searches for the few small edits that win a program's lost points back.
//!
//! Take a right program with a missing `]` and a debugging line. Of its `edits`, the compiler's fix leaves fewest
//! errors, so that is made first. Now it runs, but prints too much. Each printing statement is taken out in turn, and
//! the one whose loss brings the output nearest to what is expected is made next. That passes, so there are two slips.
//!
//! Some edits are *guesses*: only the tests speak for them. A program that prints both "yes" and "no" passes half the
//! tests once either statement is gone. So a guess counts only if it leaves no wrong answer in any test that it is for.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use astarte_kit::judge::Verdict;
use serde::{Deserialize, Serialize};

use super::attempt::{Attempt, expected_output};
use super::edits::{self, Edit};
use super::effort::is_effortless;
use crate::exercise::total;

pub const MOST_SLIPS: usize = 3;
/// How many edited programs are compiled for one submission.
const MOST_TRIALS: usize = 80;

#[derive(Clone, Deserialize, Serialize)]
pub struct Slip {
    /// Of the student's document, from 1.
    pub line: usize,
    /// What to do there. It shows nothing that is not in the student's own file, the handout or a public test.
    pub edit: String,
}

pub struct Mending {
    pub slips: Vec<Slip>,
    /// With no slips, it is the program as it was handed in.
    pub mended: Rc<Attempt>,
    /// The program with the most edits that each brought it nearer, if they won nothing more. A real mistake can hide
    /// the worth of taking out a debugging line.
    pub furthest: Option<Rc<Attempt>>,
}

pub fn mend(handed_in: &Rc<Attempt>) -> Mending {
    let best = (Vec::new(), Rc::clone(handed_in));
    let mut search = Search { trials_left: MOST_TRIALS, path: Vec::new(), best, furthest: None };
    search.explore(handed_in);
    let (slips, mended) = search.best;
    let furthest = search.furthest.filter(|(edits, _)| *edits > slips.len()).map(|(_, it)| it);
    Mending { slips, mended, furthest }
}

struct Search {
    trials_left: usize,
    /// The edits that lead to the program that is being looked at.
    path: Vec<Edit>,
    best: (Vec<Slip>, Rc<Attempt>),
    /// With its number of edits.
    furthest: Option<(usize, Rc<Attempt>)>,
}

/// How far a program is from passing. Less is nearer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    PassesMore,
    /// So many characters of a test's output are missing, or too many.
    Characters(usize),
    Errors(usize),
}

impl Search {
    fn explore(&mut self, current: &Attempt) {
        for kind in edits::kinds(current) {
            if self.path.len() == MOST_SLIPS || self.best.1.lost_points() == 0.0 {
                return;
            }
            let Some((edit, distance, next)) = self.best_of(kind(current), current) else { continue };
            self.path.push(edit);
            if !matches!(distance, Distance::Characters(_)) && self.guesses_hold(&next) {
                self.keep_if_best(&next);
            }
            if self.furthest.as_ref().is_none_or(|(edits, _)| *edits < self.path.len()) {
                self.furthest = Some((self.path.len(), Rc::clone(&next)));
            }
            self.explore(&next);
            self.path.pop();
        }
    }

    /// The edit that brings the program nearest to passing, if any brings it nearer.
    fn best_of(&mut self, edits: Vec<Edit>, current: &Attempt) -> Option<(Edit, Distance, Rc<Attempt>)> {
        let mut best: Option<(Edit, Distance, Rc<Attempt>)> = None;
        for edit in edits.into_iter().take(self.trials_left) {
            self.trials_left -= 1;
            let next =
                current.examiner.attempt(current.work.edited(&edit.document, !current.work.compiles()));
            let Some(distance) = progress(current, &next, &edit) else { continue };
            let is_unbeatable = matches!(distance, Distance::PassesMore | Distance::Errors(0));
            if best.as_ref().is_none_or(|(_, least, _)| distance < *least) {
                best = Some((edit, distance, next));
            }
            if is_unbeatable {
                break;
            }
        }
        best
    }

    fn guesses_hold(&self, mended: &Attempt) -> bool {
        let brief = &mended.examiner.brief;
        let answers = BTreeSet::from_iter(brief.automatic().filter_map(|(_, test)| expected_output(test)));
        let holds = |&test: &usize| match mended.verdict(test) {
            // With only one answer to print, it could have been one of several constants.
            Verdict::Passed => answers.len() > 1 || !brief.is_of_output(test) || !is_effortless(mended, test),
            verdict => matches!(verdict, Verdict::WrongMethod | Verdict::StepLimit | Verdict::MemoryLimit),
        };
        self.path.iter().filter(|edit| edit.is_guess).flat_map(|edit| &edit.tests).all(holds)
    }

    fn keep_if_best(&mut self, mended: &Rc<Attempt>) {
        let cost = mended.examiner.brief.slip_cost.unwrap_or(0.0);
        let worth = |slips: usize, attempt: &Attempt| total([attempt.score(), -cost * slips as f64]);
        let (slips, best) = (self.best.0.len(), &self.best.1);
        // The first slip that wins anything is worth telling of, even if it costs as much.
        let is_better = match slips {
            0 => mended.score() > best.score(),
            _ => worth(self.path.len(), mended) > worth(slips, best),
        };
        if is_better {
            let mut slips = Vec::from_iter(self.path.iter().map(|edit| edit.slip.clone()));
            slips.sort_by_key(|slip| slip.line);
            self.best = (slips, Rc::clone(mended));
        }
    }
}

/// How far `next` is from passing, if that is less than `current` is.
fn progress(current: &Attempt, next: &Attempt, edit: &Edit) -> Option<Distance> {
    let errors = |attempt: &Attempt| attempt.work.diagnostics().filter(|it| it.is_error()).count();
    if !current.work.compiles() {
        // A fix that lets the parser go on may bring one more error to light.
        let is_nearer = errors(next) < errors(current) + usize::from(edit.is_fix);
        return is_nearer.then(|| Distance::Errors(errors(next)));
    } else if !next.work.compiles() {
        return None;
    }
    let mut failed = edit.tests.iter().copied().filter(|&test| !current.passes(test));
    // A guess must put all its tests right, so the cheapest is enough to tell whether it helps.
    let mut tried = failed.clone().take(if edit.is_guess { 1 } else { usize::MAX });
    let gives_answer =
        |attempt: &Attempt, test| matches!(attempt.verdict(test), Verdict::Passed | Verdict::WrongMethod);
    if tried.any(|test| next.passes(test) || gives_answer(next, test) && !gives_answer(current, test)) {
        return Some(Distance::PassesMore);
    }
    let test = failed.find(|&test| current.examiner.brief.is_of_output(test))?;
    let expected = current.expected_output(test);
    let [before, after] = [current, next].map(|it| unlike_characters(&it.outcome(test).output, expected));
    (after < before).then_some(Distance::Characters(after))
}

/// How many characters one text has that the other lacks, in any order, since answers may come in any order.
fn unlike_characters(one: &str, other: &str) -> usize {
    let mut surplus: HashMap<char, isize> = HashMap::new();
    for (text, weight) in [(one, 1), (other, -1)] {
        text.chars().for_each(|character| *surplus.entry(character).or_default() += weight);
    }
    surplus.values().map(|count| count.unsigned_abs()).sum()
}
