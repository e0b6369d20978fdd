//! Tries suggestions on a copy of the file, and ranks those that work.

use std::cmp::Ordering;

use super::habits::Sighting;
use super::revision::{Mistake, Phase, Revision};
use super::suggestion::{Evidence, Suggestion};
use super::{Mender, habits, line_around, touch};
use crate::Problem;

pub struct Trial {
    pub suggestion: Suggestion,
    /// The file with the suggestion's edits made.
    pub revision: Revision,
}

impl Trial {
    /// Syntax errors count most, because each may hide any number of others, and warnings least.
    fn errors_left(&self) -> [usize; 3] {
        let errors = &self.revision.mistakes;
        [errors.iter().filter(|it| it.phase == Phase::Syntax).count(), errors.len(), self.revision.warnings]
    }
}

impl Mender<'_> {
    /// Makes the edits on a copy, and checks it. The result is `None` if the budget for checking is spent.
    pub(super) fn attempt(&mut self, suggestion: Suggestion) -> Option<Trial> {
        *self.budget = self.budget.checked_sub(self.revision.size())?;
        Some(Trial { revision: self.revision.edited(&suggestion.edits), suggestion })
    }

    /// The one test of an edit. It works if its error is gone, and each error that appears is another slip,
    /// which that one had hidden. If it does not work, this is the error that shows it.
    pub(super) fn objection<'trial>(
        &self,
        trial: &'trial Trial,
        mended: &Mistake,
    ) -> Option<&'trial Mistake> {
        // An unknown name agrees with every type, so an edit that keeps one has not been checked at all.
        let is_kept = |it: &Mistake| {
            it.phase == Phase::Names && trial.revision.starts_in_edit(it.problem.labels[0].place)
        };
        let left = trial.revision.mistakes.iter().find(|it| it.key == mended.key || is_kept(it));
        left.or_else(|| self.news(trial).find(|new| !self.is_another_slip(new, trial, mended)))
    }

    /// The errors that the trial has and the current revision does not.
    pub(super) fn news<'trial>(&self, trial: &'trial Trial) -> impl Iterator<Item = &'trial Mistake> {
        trial.revision.mistakes.iter().filter(|it| !self.revision.has(&it.key))
    }

    fn is_another_slip(&self, new: &Mistake, trial: &Trial, mended: &Mistake) -> bool {
        let (Suggestion { evidence, problem, .. }, trial) = (&trial.suggestion, &trial.revision);
        let evidence = *evidence;
        // A clash of types has two sides, so any of its labels may point at the name that the edit chose.
        let sides = if new.phase == Phase::Types { usize::MAX } else { 1 };
        if new.problem.labels.iter().take(sides).any(|it| trial.starts_in_edit(it.place)) {
            return false;
        }
        // A name that cannot take the container that it is given is not the one that was meant.
        if mended.container.is_some()
            && mended.phase == Phase::Names
            && new.places.contains(&mended.places[0])
        {
            return false;
        }
        let is_later = new.key.0 >= mended.places[0].end;
        // The phases tell of an unknown name, or of a type that keeps clashing, only once.
        let is_repeat = self.revision.has_repeat_at(new.key.0)
            || is_later && new.phase == Phase::Names && new.key.1 == mended.key.1;
        // The parser may skip the rest of a declaration, and a later phase cannot judge what an earlier one refused.
        // But a word that was put in blindly has only those phases to speak for it.
        let was_hidden = match new.phase.cmp(&mended.phase) {
            Ordering::Less => false,
            Ordering::Equal => {
                new.phase == Phase::Syntax
                    && is_later
                    && self.revision.has_in_one_construct(mended.key.0, new.key.0)
            }
            Ordering::Greater => evidence < Evidence::Added,
        };
        // An error on the line of a guess is taken to be its doing, unless the code there is surely wrong, or
        // has the same habit again.
        let place = new.problem.labels[0].place.range();
        let is_apart = evidence == Evidence::Sure && new.phase > mended.phase
            || !trial.has_edit_in(&line_around(trial.code(), &place));
        let is_explained = || {
            let sightings = habits::near(trial.code(), new, &self.own_words);
            sightings
                .iter()
                .any(|it| (it.is_sure || it.message() == problem.message) && touch(&it.range, &place))
        };
        is_repeat || was_hidden && (is_apart || is_explained())
    }

    /// Of the suggestions that work, the first that leaves fewest errors.
    pub(super) fn first_best(&mut self, suggestions: Vec<Suggestion>, mistake: &Mistake) -> Option<Trial> {
        let mut best: Option<Trial> = None;
        for suggestion in suggestions {
            let Some(trial) = self.attempt(suggestion) else { break };
            if self.objection(&trial, mistake).is_none()
                && best.as_ref().is_none_or(|best| trial.errors_left() < best.errors_left())
            {
                best = Some(trial);
            }
            if best.as_ref().is_some_and(|best| best.revision.mistakes.is_empty()) {
                break;
            }
        }
        best
    }

    /// A second slip nearby can fail a good edit. So where there is no other help, an edit that clears the code which
    /// it touches is told of, with no fix.
    pub(super) fn unproven_advice(&mut self, mistake: &Mistake, sightings: &[Sighting]) -> Option<Problem> {
        let error = mistake.problem.labels[0].place.range();
        for sighting in sightings.iter().filter(|it| touch(&it.range, &error)) {
            let place = self.revision.original(sighting.range.clone());
            let is_there =
                |it: &Mistake| it.key == mistake.key || it.places.iter().any(|it| touch(it, &place));
            for suggestion in sighting.suggestions(mistake, &self.revision, &self.own_words) {
                let trial = self.attempt(suggestion)?;
                let parses = self.news(&trial).all(|it| it.phase != Phase::Syntax || it.key.0 > place.end);
                if parses && !trial.revision.mistakes.iter().any(is_there) {
                    let mut problem = trial.suggestion.problem;
                    problem.fix = None;
                    return Some(problem);
                }
            }
        }
        None
    }

    /// Keeps the likeliest trials, one for each meaning. The fewer errors one leaves, the better it agrees with
    /// the types and `Expect`s around it. After that, the evidence counts, and then the smaller edit.
    pub(super) fn likeliest(&self, mut working: Vec<Trial>) -> Vec<Trial> {
        let rank = |it: &Trial| -> (_, Evidence, _) {
            (it.errors_left(), it.suggestion.evidence, it.suggestion.size(self.revision.code()))
        };
        let best = working.iter().map(rank).min();
        working.retain(|it| Some(rank(it)) == best);
        let mut meanings = Vec::new();
        working.retain(|it| {
            let meaning = it.revision.meaning();
            let is_new = !meanings.contains(&meaning);
            meanings.push(meaning);
            is_new
        });
        working
    }
}
