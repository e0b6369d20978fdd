//! Finds out where a run's steps go, by looking now and then at where it is.
//!
//! The place that is seen gets all the steps since the look before. Looks are timed by steps and never by a clock, so a
//! profile is the same on every machine. They get rarer as the run goes on, and a run of any length has thousands.

use super::places::Places;
use super::{Position, Runtime};
use crate::Program;
use crate::ir::Site;

/// The gap between two looks is about this share of the steps so far, until it is [`LONGEST_GAP`].
const LOOKS_PER_RUN: u64 = 4096;
const LONGEST_GAP: u64 = 4096;

#[derive(Clone)]
pub struct Profile {
    places: Places,
    /// By place. What the library does counts for the user's call of it.
    steps: Vec<u64>,
    /// The run's steps at the latest look, and at the next.
    latest: u64,
    next: u64,
    /// The state of a generator that varies the gaps. Even ones could keep pace with a loop, and see only one line.
    random: u64,
}

impl Profile {
    pub fn new(program: &Program) -> Self {
        let places = Places::of(program);
        Self { steps: vec![0; places.sites.len()], places, latest: 0, next: 1, random: 1 }
    }

    pub fn steps(&self) -> impl Iterator<Item = (Site, u64)> {
        self.places.sites.iter().copied().zip(self.steps.iter().copied()).filter(|&(_, steps)| steps > 0)
    }
}

impl Runtime {
    pub fn steps_before_sample(&self) -> i64 {
        self.profile.as_ref().map_or(i64::MAX, |profile| profile.next as i64 - self.meter.steps() as i64)
    }

    #[inline(never)]
    pub fn sample(&mut self, at: Position) {
        let Some(mut profile) = self.profile.take() else { return };
        let (steps, mut frames) = (self.meter.steps(), 0);
        let place =
            self.callers(at).inspect(|_| frames += 1).find_map(|it| profile.places.of_instruction(it));
        if let Some(place) = place {
            profile.steps[place as usize] += steps - profile.latest;
        }
        profile.random = profile.random.wrapping_mul(6364136223846793005).wrapping_add(1);
        let gap = (profile.random >> 33) % (1 + 2 * LONGEST_GAP.min(steps / LOOKS_PER_RUN));
        // A deep recursion in the library is slow to look through, and is looked at less often.
        (profile.latest, profile.next) = (steps, steps + gap.max(frames));
        self.profile = Some(profile);
    }
}
