//! Remembers what the reports last showed of each student. That tells what a typed mark was given to, and what a
//! regrade has changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Entry;
use crate::system::files::digest;
use crate::teaching::grade::assessment::Assessment;
use crate::teaching::grade::intake::listed;
use crate::teaching::grade::sheets::Adjustment;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct History {
    shown: Option<Shown>,
    /// A digest of the points and the comment that are typed, and the version of the work that they were given to.
    marked: Option<(String, usize)>,
    /// What was typed that settles doubts: `seen`, and a digest of any points in place of the tests'.
    settlers: (bool, Option<String>),
    /// What the instructor had before them when they typed that.
    settled: Option<Sight>,
}

/// A student as one run reported them.
#[derive(Clone, Deserialize, Serialize)]
struct Shown {
    sight: Sight,
    score: Option<f64>,
    /// What each automatic test gave, by its name.
    tests: BTreeMap<String, Option<f64>>,
    won_back: f64,
}

#[derive(Clone, Deserialize, Serialize)]
struct Sight {
    /// How much work had been replaced by then.
    version: usize,
    doubts: Vec<String>,
}

/// The record of one student from before a run. Whatever is newly typed was typed with that in view.
pub struct Before {
    version: usize,
    shown: Option<Shown>,
}

/// Tells a page that shows a student as they now stand from one that is out of date.
#[derive(Clone, Deserialize, Serialize)]
pub struct Edition {
    pub work: usize,
    pub doubts: String,
}

/// What a run has found by comparing a student with the record.
pub struct Comparison {
    pub edition: Edition,
    /// Whether `seen` says `ok` of other work or other doubts, and so must be typed again.
    pub is_seen_stale: bool,
    /// From what to what the tests have changed the score, and which tests.
    pub change: Option<String>,
}

impl Entry {
    pub fn before(&self) -> Before {
        Before { version: self.replaced.len(), shown: self.history.shown.clone() }
    }

    /// Counts what is `typed` in `assessment`, and settles the doubts that it was typed for.
    pub fn adjust(&mut self, assessment: &mut Assessment, typed: &Adjustment, before: &Before) -> Comparison {
        let (history, version) = (&mut self.history, self.replaced.len());
        let automatic = assessment.scorecard.results.iter().filter(|it| !it.test.is_manual());
        let tests = BTreeMap::from_iter(automatic.map(|it| (it.test.name.clone(), it.score())));
        let won_back = assessment.scorecard.won_back();

        let has_marks = !typed.tests.is_empty() || typed.points != 0.0 || !typed.comment.is_empty();
        let marks = has_marks.then(|| digest_of(json!([typed.tests, typed.points, typed.comment])));
        if marks.as_ref() != history.marked.as_ref().map(|(marks, _)| marks) {
            history.marked = marks.map(|marks| (marks, before.version));
        }
        assessment.is_marked_for_other_work = history.marked.as_ref().is_some_and(|it| it.1 != version);

        // Taken before the typed points count, since they would change the figures in some doubts.
        let sight = Sight { version, doubts: assessment.doubts_that_can_be_settled() };
        let in_place = Vec::from_iter(typed.tests.iter().filter(|(name, _)| tests.contains_key(*name)));
        let points =
            (typed.points != 0.0 || !in_place.is_empty()).then(|| digest_of(json!([typed.points, in_place])));
        let (was_seen, old_points) =
            std::mem::replace(&mut history.settlers, (typed.is_seen, points.clone()));
        if !typed.is_seen && points.is_none() {
            history.settled = None;
        } else if typed.is_seen && !was_seen || points.is_some() && points != old_points {
            let unrecorded = || Sight { version: before.version, doubts: sight.doubts.clone() };
            history.settled = Some(before.shown.as_ref().map_or_else(unrecorded, |it| it.sight.clone()));
        }
        assessment.is_settled = history.settled.as_ref().is_some_and(|it| it.covers(&sight));
        assessment.adjust(typed);

        let now = Shown { sight, score: assessment.scorecard.score(), tests, won_back };
        let comparison = Comparison {
            edition: Edition { work: version, doubts: digest_of(json!(now.sight.doubts)) },
            is_seen_stale: typed.is_seen && !assessment.is_settled && !now.sight.doubts.is_empty(),
            change: before.shown.as_ref().and_then(|old| now.change_from(old)),
        };
        history.shown = Some(now);
        comparison
    }
}

impl Sight {
    fn covers(&self, later: &Self) -> bool {
        self.version == later.version && later.doubts.iter().all(|doubt| self.doubts.contains(doubt))
    }
}

impl Shown {
    fn change_from(&self, old: &Self) -> Option<String> {
        let figure = |points: Option<f64>| points.map_or("no mark".into(), |points| points.to_string());
        let (mut old_tests, mut causes) = (old.tests.clone(), Vec::new());
        for (name, &now) in &self.tests {
            let was = old_tests.remove(name).unwrap_or(Some(0.0));
            causes.extend((was != now).then(|| format!("{name:?} {} → {}", figure(was), figure(now))));
        }
        let gone = old_tests.into_iter().filter(|(_, was)| *was != Some(0.0));
        causes.extend(gone.map(|(name, was)| format!("{name:?} {} → gone", figure(was))));
        if self.won_back != old.won_back {
            causes.push(format!("mended slips {} → {}", old.won_back, self.won_back));
        }
        let work = if self.sight.version == old.sight.version { "" } else { ", with new work" };
        let (from, to) = (figure(old.score), figure(self.score));
        (!causes.is_empty()).then(|| format!("{from} → {to}{work} ({})", listed(&causes)))
    }
}

fn digest_of(value: serde_json::Value) -> String {
    digest(value.to_string().as_bytes())
}
