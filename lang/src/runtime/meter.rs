//! Counts steps against the budget of a slice and the limit of the run, with one counter.

use super::settings::Limit;
use super::trap::{Outcome, Trap};

#[derive(Clone, Copy, Default)]
pub struct Meter {
    /// Steps left in this slice. Work that cannot be paused takes it below zero.
    pub fuel: i64,
    /// The number of steps at which the fuel is zero.
    slice_end: i64,
    limit: i64,
}

/// Far enough from overflow that nothing else has to check.
const MOST_STEPS: i64 = i64::MAX / 4;

impl Meter {
    pub fn start_slice(&mut self, budget: u64, limit: Option<u64>) {
        let steps = self.slice_end - self.fuel;
        self.limit = limit.map_or(MOST_STEPS, bounded);
        self.slice_end = (steps + bounded(budget)).min(self.limit);
        self.fuel = self.slice_end - steps;
    }

    pub fn steps(&self) -> u64 {
        (self.slice_end - self.fuel) as u64
    }

    pub fn steps_left(&self) -> u64 {
        (self.limit as u64).saturating_sub(self.steps())
    }

    /// Takes a step, at a place where the machine can pause.
    #[inline(always)]
    pub fn step(&mut self) -> Outcome<()> {
        if self.fuel <= 0 {
            std::hint::cold_path();
            return Err(Trap::OutOfFuel);
        }
        self.fuel -= 1;
        Ok(())
    }

    /// Takes a step, and leaves it to the next [`Self::step`] to notice.
    #[inline(always)]
    pub fn count(&mut self) {
        self.fuel -= 1;
    }

    /// Takes the steps for work that cannot be paused, unless they would go past the limit.
    #[inline]
    pub fn pay(&mut self, steps: u64) -> Outcome<()> {
        let fuel = self.fuel - bounded(steps);
        if self.slice_end - fuel > self.limit {
            return Err(Trap::Limit(Limit::Steps));
        }
        self.fuel = fuel;
        Ok(())
    }
}

/// The steps for work that is quadratic in the digits, of which a processor does many in a step's time.
pub fn product_cost(digits: u64, other_digits: u64) -> u64 {
    digits.saturating_mul(other_digits) / 8 + 1
}

fn bounded(steps: u64) -> i64 {
    steps.min(MOST_STEPS as u64) as i64
}
