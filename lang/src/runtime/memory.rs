//! When to collect, when to grow, and when a run has used too much.
//!
//! An engine only compares each stack with a threshold. Everything else is decided here, from sizes
//! alone, so that a run meets its limit at the same place on every machine.

use super::Runtime;
use super::builtins::OpenCall;
use super::choices::{Choice, TrailEntry};
use super::settings::Limit;
use super::trap::{Outcome, Trap};
use crate::limits::MAX_MEMORY_BYTES;
use crate::value::Value;

const WORD_BYTES: u64 = 8;
/// The least that the heap may grow between collections, in words: a megabyte stays in the cache.
const LEAST_HEAP_GROWTH: usize = 1 << 17;
const LEAST_STACK_GROWTH: usize = 1 << 10;

/// The lengths at which an engine stops to make room.
#[derive(Clone, Copy, Default)]
pub struct Thresholds {
    pub heap: usize,
    pub trail: usize,
    pub choices: usize,
}

impl Runtime {
    /// Makes sure that `words` more fit the heap. A built-in operation asks before it has any
    /// effect, since it is run again from its start once there is room.
    #[inline]
    pub(super) fn reserve(&self, words: u64) -> Outcome<()> {
        if (self.heap.top() as u64).saturating_add(words) < self.thresholds.heap as u64 {
            Ok(())
        } else if words > self.memory_limit() / WORD_BYTES {
            Err(Trap::Limit(Limit::Memory))
        } else {
            Err(Trap::Room(words as usize))
        }
    }

    /// Like [`Self::reserve`], for one object with this many fields.
    pub(super) fn reserve_object(&self, fields: u64) -> Outcome<()> {
        if fields > Value::MAX_LENGTH as u64 {
            Err(Trap::Limit(Limit::Memory))
        } else {
            self.reserve(fields + 1)
        }
    }

    pub(super) fn memory_limit(&self) -> u64 {
        self.settings.limits.memory.min(MAX_MEMORY_BYTES).min(usize::MAX as u64 / 4)
    }

    pub fn peak_memory(&self) -> u64 {
        self.peak_memory.max(self.memory_in_use())
    }

    fn memory_in_use(&self) -> u64 {
        let bytes = |count: usize, size: usize| count as u64 * size as u64;
        (self.heap.top() + self.stack_top()) as u64 * WORD_BYTES
            + bytes(self.choices.len(), size_of::<Choice>())
            + bytes(self.trail.len(), size_of::<TrailEntry>())
            + bytes(self.open_calls.len(), size_of::<OpenCall>())
    }

    /// The end of the frames that are needed.
    fn stack_top(&self) -> usize {
        let running =
            self.position.and_then(|it| Some(it.frame + self.code().routine_at(it.address)?.frame_size));
        running.max(self.choices.last().map(|choice| choice.stack_top)).unwrap_or(0) as usize
    }

    /// Lets the current instruction go on, with `words` more on the heap.
    pub fn make_room(&mut self, words: usize) -> Outcome<()> {
        let limit = self.memory_limit();
        let needed = |machine: &Self| machine.memory_in_use() + words as u64 * WORD_BYTES;
        self.peak_memory = self.peak_memory();
        // Collecting frees no frames, and going through a full stack for nothing takes seconds.
        if self.stack_top() as u64 * WORD_BYTES > limit {
            return Err(Trap::Limit(Limit::Memory));
        }
        let is_fresh = self.thresholds.heap == 0;
        let is_full =
            self.heap.top() + words >= self.thresholds.heap || self.trail.len() >= self.thresholds.trail;
        let collects = is_full && !is_fresh || needed(self) > limit;
        if collects {
            self.collect();
        }
        let needed = needed(self);
        if needed > limit {
            return Err(Trap::Limit(Limit::Memory));
        }

        // Each part may double, which keeps the cost of collecting linear. Near the limit, each may
        // only take a share of what is left, but enough that collections stay rare there too.
        let share = |size: usize| ((limit - needed) / 4 + limit / 32) as usize / size + 1;
        let growth =
            |wanted: usize, size| if self.settings.stress_collector { 1 } else { wanted.min(share(size)) };
        let live_words = (needed / WORD_BYTES) as usize;
        let heap = self.heap.top() + words + growth(live_words.max(LEAST_HEAP_GROWTH), size_of::<Value>());
        let trail =
            self.trail.len() + growth((live_words / 2).max(LEAST_HEAP_GROWTH / 4), size_of::<TrailEntry>());
        let choices =
            self.choices.len() + self.choices.len().max(LEAST_STACK_GROWTH).min(share(size_of::<Choice>()));
        self.thresholds = match collects || is_fresh {
            true => Thresholds { heap, trail, choices },
            false => Thresholds {
                heap: heap.min(self.thresholds.heap),
                trail: trail.min(self.thresholds.trail),
                choices,
            },
        };
        self.heap.words.reserve_exact(self.thresholds.heap - self.heap.top() + LEAST_STACK_GROWTH);

        let top = self.stack_top();
        let size = top
            + self.code().largest_frame
            + (top / 2).max(LEAST_STACK_GROWTH).min(share(size_of::<Value>()));
        if size > self.stack.len() {
            self.stack.reserve_exact(size - self.stack.len());
        }
        self.stack.resize(size, Value::ZERO);
        self.stack.shrink_to(2 * size);
        self.choices.shrink_to(2 * choices);
        self.choices.reserve_exact(choices - self.choices.len());
        self.trail.reserve_exact(self.thresholds.trail - self.trail.len());
        Ok(())
    }
}
