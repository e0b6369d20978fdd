//! When to collect, when to grow, and when a run has used too much.
//!
//! An engine only compares each stack with a threshold. Everything else is decided here, from sizes
//! alone, so that a run meets its limit at the same place on every machine.

use super::Runtime;
use super::builtins::OpenCall;
use super::choices::{Choice, TrailEntry};
use super::collector::Extent;
use super::refusal::{self, make_capacity};
use super::settings::Limit;
use super::trap::{Outcome, Trap};
use crate::limits::MAX_MEMORY_BYTES;
use crate::value::Value;

const WORD_BYTES: u64 = 8;
/// The least that the heap may grow between collections, in words: a megabyte stays in the cache.
const LEAST_HEAP_GROWTH: usize = 1 << 17;
/// A program that keeps much gets up to this, so that more of what it makes has died by the next collection.
const ROOMY_HEAP_GROWTH: usize = 1 << 20;
const LEAST_STACK_GROWTH: usize = 1 << 10;
/// num-bigint works on copies outside the heap, which come to at most this many times its result.
const COPIES_OF_DIGITS: u64 = 6;

/// The lengths at which an engine stops to make room.
#[derive(Clone, Copy, Default)]
pub struct Thresholds {
    pub heap: usize,
    pub trail: usize,
    pub choices: usize,
    /// For the list of old words that point to young ones.
    pub changed: usize,
    /// The size of the old generation at which the whole heap is collected.
    old: usize,
}

impl Runtime {
    /// Makes sure that `words` more fit the heap. A built-in operation asks before it has any
    /// effect, since it is run again from its start once there is room.
    #[inline]
    pub fn reserve(&self, words: u64) -> Outcome<()> {
        let fits = (self.heap.top() as u64).saturating_add(words) < self.thresholds.heap as u64;
        if fits { Ok(()) } else { Err(self.lack_of_room(words)) }
    }

    #[cold]
    pub(super) fn lack_of_room(&self, words: u64) -> Trap {
        if words > self.memory_limit() / WORD_BYTES {
            Trap::Limit(Limit::Memory)
        } else {
            Trap::Room(words as usize)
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

    /// Makes sure that the system has the memory for working out an Integer of this many words.
    pub(super) fn reserve_working_space(&self, words: u64) -> Outcome<()> {
        refusal::try_out(words * WORD_BYTES * COPIES_OF_DIGITS)
    }

    /// Makes sure that a few assignments can be noted.
    pub(super) fn reserve_changes(&self) -> Outcome<()> {
        if self.has_room_for_changes() { Ok(()) } else { Err(Trap::Room(0)) }
    }

    fn has_room_for_changes(&self) -> bool {
        self.trail.len() < self.thresholds.trail && self.generations.changed.len() < self.thresholds.changed
    }

    /// Makes what a built-in operation has added from `start` on old at once, if it is too much to be worth
    /// going through. So much needed a collection first, and then there is nothing young for it to point to.
    #[inline]
    pub(super) fn age_if_large(&mut self, start: usize) {
        if self.heap.top() > start + LEAST_HEAP_GROWTH && start == self.generations.young {
            (self.generations.young, self.floor) = (self.heap.top(), self.heap.top());
        }
    }

    pub(super) fn memory_limit(&self) -> u64 {
        self.settings.limits.memory.min(MAX_MEMORY_BYTES).min(usize::MAX as u64 / 4)
    }

    pub fn peak_memory(&self) -> u64 {
        self.peak_memory.max(self.memory_in_use())
    }

    pub(super) fn memory_in_use(&self) -> u64 {
        let bytes = |count: usize, size: usize| count as u64 * size as u64;
        (self.heap.top() + self.stack_top()) as u64 * WORD_BYTES
            + bytes(self.choices.len(), size_of::<Choice>())
            + bytes(self.trail.len(), size_of::<TrailEntry>())
            + bytes(self.open_calls.len(), size_of::<OpenCall>())
    }

    /// The end of the frames that are needed.
    pub(super) fn stack_top(&self) -> usize {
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
        let is_full = self.heap.top() + words >= self.thresholds.heap || !self.has_room_for_changes();
        // Near the limit, old garbage cannot be left to pile up.
        let is_whole = self.generations.young + words >= self.thresholds.old || needed(self) > limit / 2;
        let extent = (is_full && !is_fresh || needed(self) > limit).then_some(if is_whole {
            Extent::Whole
        } else {
            Extent::Young
        });
        if let Some(extent) = extent {
            self.collect(extent)?;
        }
        if needed(self) > limit {
            return Err(Trap::Limit(Limit::Memory));
        }

        let (earlier, next) = (self.thresholds, self.next_thresholds(words));
        self.thresholds = match extent {
            Some(Extent::Young) => Thresholds { old: earlier.old, ..next },
            None if !is_fresh => Thresholds {
                heap: next.heap.min(earlier.heap),
                trail: next.trail.min(earlier.trail),
                choices: next.choices,
                ..earlier
            },
            _ => next,
        };
        self.allocate(words)
    }

    /// Each part may grow by as much as a collection would have to go through, which keeps the cost of
    /// collecting linear.
    fn next_thresholds(&self, words: usize) -> Thresholds {
        let growth = |wanted: usize, size| match self.settings.stress_collector {
            true => 1,
            false => wanted.min(self.share(words, size)),
        };
        let live = (self.memory_in_use() / WORD_BYTES) as usize;
        let is_near_limit = (live + words) as u64 * WORD_BYTES > self.memory_limit() / 4;
        let roots = live - self.heap.top() + self.globals.len();
        let usual = roots.max((live / 2).clamp(LEAST_HEAP_GROWTH, ROOMY_HEAP_GROWTH));
        let young = growth(if is_near_limit { live.max(usual) } else { usual }, size_of::<Value>());
        let choices = self.choices.len().max(LEAST_STACK_GROWTH).min(self.share(words, size_of::<Choice>()));
        Thresholds {
            heap: self.heap.top() + words + young,
            old: self.heap.top() + words + growth((live + words).max(LEAST_HEAP_GROWTH), size_of::<Value>()),
            changed: self.generations.changed.len() + young.div_ceil(2),
            trail: self.trail.len() + young.div_ceil(4),
            choices: self.choices.len() + choices,
        }
    }

    /// How many more things of `size` bytes one part may take, with `words` more on the heap. Near the limit
    /// that is only a share of what is left, but enough that collections stay rare there too.
    fn share(&self, words: usize, size: usize) -> usize {
        let left = self.memory_limit() - self.memory_in_use() - words as u64 * WORD_BYTES;
        (left / 4 + self.memory_limit() / 32) as usize / size + 1
    }

    /// Gets the memory that the thresholds allow, and gives back what is far beyond them.
    fn allocate(&mut self, words: usize) -> Outcome<()> {
        let Thresholds { heap, trail, choices, changed, old } = self.thresholds;
        let heap = heap + LEAST_STACK_GROWTH;
        // Enough until the whole heap is next collected, so that it seldom has to move.
        let ample = heap.max(old);
        if heap > self.heap.words.capacity() {
            make_capacity(&mut self.heap.words, ample)
                .or_else(|_| make_capacity(&mut self.heap.words, heap))?;
        }
        self.heap.words.shrink_to(2 * ample);

        let top = self.stack_top();
        let growth = (top / 2).max(LEAST_STACK_GROWTH).min(self.share(words, size_of::<Value>()));
        let size = top + self.code().room_for_frame() + growth;
        make_capacity(&mut self.stack, size)?;
        self.stack.resize(size, Value::ZERO);
        self.stack.shrink_to(2 * size);
        self.choices.shrink_to(2 * choices);
        make_capacity(&mut self.choices, choices)?;
        make_capacity(&mut self.trail, trail)?;
        make_capacity(&mut self.generations.changed, changed)
    }
}
