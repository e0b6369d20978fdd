//! Making an edit on the revision, and judging by the errors that are left whether it has worked.

use std::ops::Range;

use super::revision::{Edit, Mistake, Phase, Revision};
use super::{Mender, touch};

impl Mender<'_> {
    /// Makes the edits on a copy, and checks it. The result is `None` if the budget for checking is spent.
    pub(super) fn attempt(&mut self, edits: &[Edit]) -> Option<Revision> {
        *self.budget = self.budget.checked_sub(self.revision.size())?;
        Some(self.revision.edited(edits))
    }

    /// The errors that `trial` has and the current revision does not.
    pub(super) fn news<'trial>(&self, trial: &'trial Revision) -> impl Iterator<Item = &'trial Mistake> {
        trial.mistakes.iter().filter(|it| !self.revision.has(&it.key))
    }

    /// Whether the trial has lost this error, and has fewer errors in all. A new error that stands after this
    /// one is not counted if `is_excused` accepts it.
    pub(super) fn is_mended(
        &self,
        trial: &Revision,
        mistake: &Mistake,
        is_excused: impl Fn(&Mistake) -> bool,
    ) -> bool {
        let is_counted = |new: &&Mistake| new.key.0 <= mistake.places[0].end || !is_excused(new);
        let news: Vec<&Mistake> = self.news(trial).filter(is_counted).collect();
        let gone = self.revision.mistakes.iter().filter(|it| !trial.has(&it.key)).count();
        // Code that does not parse gets no errors of names or types, so an edit that broke it would seem to
        // mend it.
        let is_worse = |new: &&Mistake| {
            new.phase == Phase::Syntax
                || new.phase < mistake.phase
                || touch(&new.places[0], &mistake.places[0])
        };
        !trial.has(&mistake.key) && news.len() < gone && !news.iter().any(is_worse)
    }

    /// Whether an edit at `place` lets reading get past it. The line may have further slips.
    pub(super) fn gets_past(&self, trial: &Revision, mistake: &Mistake, place: &Range<usize>) -> bool {
        let is_stuck = trial.has(&mistake.key) && touch(&mistake.places[0], place);
        !is_stuck && !self.news(trial).any(|new| new.phase < mistake.phase || touch(&new.places[0], place))
    }

    /// Whether the edits have removed the error, and put no other in its place.
    pub(super) fn is_gone(&self, trial: &Revision, mistake: &Mistake, edits: &[Edit]) -> bool {
        let edited: Vec<_> = edits.iter().map(|(range, _)| self.revision.original(range.clone())).collect();
        let replaces_it = |new: &Mistake| match mistake.phase {
            Phase::Syntax if new.phase != Phase::Syntax => false,
            // A name may be right although its arguments are not.
            Phase::Names => edited.iter().any(|edit| *edit == new.places[0]) || new.phase == Phase::Syntax,
            _ => edited.iter().chain(&mistake.places[..1]).any(|edit| touch(&new.places[0], edit)),
        };
        !trial.has(&mistake.key) && !self.news(trial).any(replaces_it)
    }
}
