//! The counts of what has happened at each place, which `--stats` and the search page both give.

use crate::ir::Role;
use crate::runtime::places::{PlaceId, Places};
use crate::source::Span;

/// How a thread ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum How {
    Failed,
    /// It has printed since its latest choice.
    FailedAfterPrinting,
    /// It gave a result to a `[: :]` of the user's.
    Collected,
    /// It gave one to a remembered call, or to a call of the library.
    CollectedByCall,
    /// It got to the end of its `Execute`.
    Finished,
    /// The same, but it made no choice, or all that it made were taken back.
    FinishedWithNoChoice,
    /// It made a top-level value, after a choice.
    MadeValue,
}

impl How {
    pub const ALL: [How; 7] = {
        use How::*;
        [Failed, FailedAfterPrinting, Collected, CollectedByCall, Finished, FinishedWithNoChoice, MadeValue]
    };

    pub fn is_failure(self) -> bool {
        matches!(self, How::Failed | How::FailedAfterPrinting)
    }
}

/// How and where a thread ends. Its number is small enough to index a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ending(u32);

impl Ending {
    pub(super) fn new(place: PlaceId, how: How) -> Self {
        Self(place * How::ALL.len() as u32 + how as u32)
    }

    pub fn number(self) -> usize {
        self.0 as usize
    }

    pub fn how(self) -> How {
        How::ALL[self.number() % How::ALL.len()]
    }

    pub(super) fn place(self) -> usize {
        self.number() / How::ALL.len()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub forks: u64,
    pub choices: u64,
    /// Tests that were true.
    pub passed: u64,
    /// Failures that a `Try`, a `[: :]` or the library dealt with, with no choice to take back.
    pub caught: u64,
    /// Calls of a remembered function that were worked out, and that were found in its table.
    pub calls: u64,
    pub recalls: u64,
    /// The threads that ended here, by [`How`].
    pub ended: [u64; How::ALL.len()],
}

#[derive(Clone, Default)]
pub struct Tally {
    pub(super) places: Places,
    pub(super) counts: Vec<Counts>,
    /// The most choices that one thread has made.
    pub depth: usize,
}

/// The threads that had one ending.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ended {
    pub ending: Ending,
    pub span: Span,
    /// Whether the place is a `{false}`.
    pub is_outright: bool,
    pub threads: u64,
}

impl Counts {
    pub fn failed(&self) -> u64 {
        self.ended[How::Failed as usize] + self.ended[How::FailedAfterPrinting as usize]
    }
}

impl Tally {
    pub(super) fn new(places: Places) -> Self {
        Self { counts: vec![Counts::default(); places.sites.len()], places, depth: 0 }
    }

    /// The places at which something has happened.
    pub fn places(&self) -> impl Iterator<Item = (Span, Counts)> {
        let all = self.places.sites.iter().map(|site| site.span).zip(self.counts.iter().copied());
        all.filter(|(_, counts)| *counts != Counts::default())
    }

    pub fn total(&self, count: impl Fn(&Counts) -> u64) -> u64 {
        self.counts.iter().map(count).sum()
    }

    /// Each ending that a thread has had, in the order of their numbers.
    pub fn endings(&self) -> impl Iterator<Item = Ended> {
        let threads = self.counts.iter().flat_map(|counts| counts.ended);
        (0..).map(Ending).zip(threads).filter(|&(_, threads)| threads > 0).map(|(ending, threads)| {
            let site = self.places.sites[ending.place()];
            Ended { ending, span: site.span, is_outright: site.role == Role::False, threads }
        })
    }
}
