//! Looks into a program once its tests have been run, to learn what a person who read it would see.
//!
//! - `slips` searches for the few small `edits` that win lost points back.
//! - `tasks` puts parts of the `solution` in place of the student's, to find the one that is at fault.
//! - `effort` notices right answers that took too many steps, or too little search.
//!
//! All of it runs in the worker's process, and is bounded by counts alone, so every machine finds the same.

mod attempt;
mod edits;
mod effort;
mod slips;
pub mod solution;
mod tasks;

use std::rc::Rc;

use astarte_kit::judge::Verdict;
use serde::{Deserialize, Serialize};

use crate::exercise::total;
pub use attempt::{Attempt, Brief, Examiner};
pub use effort::{Slow, Thin};
pub use slips::{MOST_SLIPS, Slip};
pub use tasks::FaultyTask;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Findings {
    pub slips: Vec<Slip>,
    /// The points that mending the slips wins.
    pub gain: f64,
    /// This and the rest are about the mended program.
    pub faulty_task: Option<FaultyTask>,
    pub slow: Option<Slow>,
    pub thin: Option<Thin>,
    /// The indexes of the tests that are answered rightly by the wrong method, once the slips are mended.
    pub wrong_methods: Vec<usize>,
}

pub fn inquire(handed_in: &Rc<Attempt>) -> Findings {
    handed_in.examiner.within_budget(|| {
        let slips::Mending { slips, mended, furthest } = slips::mend(handed_in);
        let is_wrong_method = |&test: &usize| mended.verdict(test) == Verdict::WrongMethod;
        Findings {
            slips,
            gain: total([mended.score(), -handed_in.score()]),
            wrong_methods: mended.lost_tests().into_iter().filter(is_wrong_method).collect(),
            thin: effort::thin_search(&mended),
            slow: effort::slow_answer(&mended),
            faulty_task: tasks::at_fault(&mended).or_else(|| {
                let FaultyTask { name, .. } = tasks::at_fault(&*furthest?)?;
                Some(FaultyTask { name, cost: mended.lost_points(), is_only: false })
            }),
        }
    })
}
