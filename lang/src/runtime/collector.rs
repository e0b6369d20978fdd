//! A copying collector, after Cheney, with two generations. It is precise, and uses no recursion.
//!
//! What survives a collection is *old*, and lies at the bottom of the heap. Most collections copy only the
//! *young* words above it, so they must know each old word that points there. For a nonshared box the trail
//! says so, and for any other word [`Generations::changed`].
//!
//! Copying loses the order of the heap, so afterwards failure frees nothing that survived: the
//! floor and every choice point's top become the new top.
//!
//! A frame may be shared by many waiting threads. It is visited once, with every address at which one of them can
//! come back to it. The trail's entries are chained to their boxes first, so that an old content is kept only if
//! its box is alive.
//!
//! So that the young collection misses nothing, every change to an older word must be on the trail, or go through
//! `Runtime::store` or the dispatch loop's `protect`, which note it.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::choices::{CONTENT, STAMP, TrailEntry};
use super::refusal::{self, make_capacity};
use super::trap::Outcome;
use super::{Position, Runtime};
use crate::bytecode::{Address, Bytecode, Slot};
use crate::value::{Kind, Value};

/// The most working space, in words, that is kept for the next collection.
const LARGEST_SPARE: usize = 1 << 23;
/// Copying this many words, and dropping those too many, is quicker than a call that copies just enough.
const SHORT_OBJECT: usize = 6;
/// The most that a collection's own tables take for each trail entry and each choice point.
const TABLE_BYTES: u64 = 16;

#[derive(Clone, Default)]
pub struct Generations {
    /// The address of the first young word.
    pub young: usize,
    /// The addresses of old words that have been made to point to young ones. Some may be there twice.
    pub changed: Vec<u32>,
    /// The working space. It is empty, and kept because fresh memory costs several times as much as copying.
    spare: Vec<Value>,
}

impl Generations {
    /// Whether putting `value` in place of `earlier` at `address` must be noted in [`Self::changed`].
    #[inline(always)]
    pub fn must_note(&self, address: usize, earlier: Value, value: Value) -> bool {
        let is_young = |value: Value| value.is_pointer() && value.address() >= self.young;
        is_young(value) && address < self.young && !is_young(earlier)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Young,
    Whole,
}

impl Runtime {
    pub(super) fn collect(&mut self, extent: Extent) -> Outcome<()> {
        let program = self.program.clone();
        let constants = program.code().data.constants.top();
        let start = if extent == Extent::Young { self.generations.young.max(constants) } else { constants };
        // All the memory is asked for first, since a collection cannot be left half done.
        let (mut to, changed) = (std::mem::take(&mut self.generations.spare), &mut self.generations.changed);
        make_capacity(&mut to, self.heap.top() - start + SHORT_OBJECT)?;
        make_capacity(changed, changed.len() + self.trail.len())?;
        refusal::try_out((self.trail.len() + self.choices.len()) as u64 * TABLE_BYTES)?;

        let earlier_entries = self.link_trail();
        let mut copier = Copier { from: std::mem::take(&mut self.heap.words), to, start };

        let waiting = self.choices.iter_mut().flat_map(|choice| &mut choice.remaining);
        self.globals
            .iter_mut()
            .chain(waiting)
            .chain(self.open_calls.iter_mut().map(|call| &mut call.table))
            .chain(self.tracer.roots())
            .for_each(|root| *root = copier.copy(*root));
        self.copy_frames(program.code(), &mut copier);
        let changed = &mut self.generations.changed;
        changed.extend(self.trail.iter().map(|entry| (entry.target.address() + CONTENT) as u32));
        copier.copy_from_old_words(changed);
        let mut trail =
            Trail { is_kept: vec![false; self.trail.len()], entries: &mut self.trail, earlier_entries };
        copier.keep_entries_of_old_boxes(&mut trail);
        copier.scan(&mut trail);
        let is_kept = trail.is_kept;
        self.compact_trail(&is_kept);

        let Copier { mut from, mut to, .. } = copier;
        from.truncate(start);
        from.append(&mut to);
        to.shrink_to(LARGEST_SPARE);
        (self.heap.words, self.generations.spare) = (from, to);
        (self.floor, self.generations.young) = (self.heap.top(), self.heap.top());
        self.choices.iter_mut().for_each(|choice| choice.heap_top = self.floor as u32);
        Ok(())
    }

    /// Chains each box's trail entries from its stamp, so that old contents are only kept for boxes
    /// that turn out to be alive. Of a box's entries for one choice point, only the first matters.
    fn link_trail(&mut self) -> Vec<Option<u32>> {
        let mut earlier_entries = vec![None; self.trail.len()];
        let mut segment_starts = self.choices.iter().map(|choice| choice.trail_top).peekable();
        let mut segment_start = 0;
        for (index, entry) in (0..).zip(&self.trail) {
            while let Some(start) = segment_starts.next_if(|&start| start <= index) {
                segment_start = start;
            }
            let stamp = &mut self.heap.words[entry.target.address() + STAMP];
            let latest = as_link(*stamp);
            if latest.is_none_or(|latest| latest < segment_start) {
                earlier_entries[index as usize] = latest;
                *stamp = link(index);
            }
        }
        earlier_entries
    }

    fn compact_trail(&mut self, is_kept: &[bool]) {
        let (mut seen, mut kept) = (0, 0);
        for choice in &mut self.choices {
            kept += is_kept[seen..choice.trail_top as usize].iter().filter(|&&it| it).count();
            seen = std::mem::replace(&mut choice.trail_top, kept as u32) as usize;
        }
        let mut flags = is_kept.iter();
        self.trail.retain(|_| flags.next() == Some(&true));
    }

    /// A frame may be waiting at several addresses at once, one for each thread that can come back
    /// to it. Callers lie below their callees, so going down the stack finds them all in time.
    fn copy_frames(&mut self, code: &Bytecode, copier: &mut Copier) {
        let resumes = self.choices.iter().map(|choice| choice.resume);
        let mut positions: BinaryHeap<Position> =
            resumes.chain(self.position).filter(|it| it.address > Bytecode::DISARMED).collect();
        let mut known: FxHashMap<Vec<Address>, Vec<Slot>> = FxHashMap::default();
        let (mut addresses, mut previous, mut live) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(Position { frame, address }) = positions.pop() {
            addresses.clear();
            addresses.push(address);
            while let Some(same) = positions.peek().filter(|it| it.frame == frame) {
                addresses.push(same.address);
                positions.pop();
            }
            addresses.dedup();
            // In a deep recursion, frame after frame waits at the same place.
            if addresses != previous {
                previous.clone_from(&addresses);
                if !known.contains_key(&addresses) {
                    known.insert(addresses.clone(), roots_at(code, &addresses));
                }
                live.clone_from(&known[&addresses]);
            }
            let slots = &mut self.stack[frame as usize..];
            for &slot in &live {
                slots[slot as usize] = copier.copy(slots[slot as usize]);
            }
            if frame > 0 {
                positions.push(Position::from_link(slots[0]));
            }
        }
    }
}

/// The slots that hold values which are needed at any of `addresses`, each once.
fn roots_at(code: &Bytecode, addresses: &[Address]) -> Vec<Slot> {
    let mut slots: Vec<Slot> = code.live_at(addresses).filter(|it| !it.is_bare).map(|it| it.slot).collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Stamps are positive, so during a collection a negative one can name a trail entry.
fn link(entry: u32) -> Value {
    Value(!(u64::from(entry) << 1 | 1))
}

fn as_link(stamp: Value) -> Option<u32> {
    (stamp.signed() < 0).then_some((!stamp.0 >> 1) as u32)
}

/// The trail during a collection, with each box's entries chained from its stamp.
struct Trail<'run> {
    entries: &'run mut [TrailEntry],
    earlier_entries: Vec<Option<u32>>,
    is_kept: Vec<bool>,
}

struct Copier {
    from: Vec<Value>,
    /// What will take the place of the words from `start` on.
    to: Vec<Value>,
    /// The words below this do not move: the program's constants, and perhaps the old generation.
    start: usize,
}

impl Copier {
    #[inline(always)]
    fn copy(&mut self, value: Value) -> Value {
        let address = value.address();
        if !value.is_pointer() || address < self.start {
            return value;
        }
        let (first, new_address) = (self.from[address], self.start + self.to.len());
        if first.is_kind(Kind::Moved) {
            return value.with_address(first.new_address());
        }
        if value.is_cell() {
            self.copy_cells(value);
        } else {
            self.copy_words(address, 1 + first.length());
            self.from[address] = Value::moved_to(new_address);
        }
        value.with_address(new_address)
    }

    #[inline(always)]
    fn copy_words(&mut self, address: usize, count: usize) {
        let end = self.to.len() + count;
        match self.from[address..].first_chunk::<SHORT_OBJECT>() {
            Some(words) if count <= SHORT_OBJECT => self.to.extend_from_slice(words),
            _ => self.to.extend_from_slice(&self.from[address..][..count]),
        }
        self.to.truncate(end);
    }

    /// Copies a list's cells side by side, so that walking it later stays in the cache.
    #[inline(always)]
    fn copy_cells(&mut self, mut list: Value) {
        while list.is_cell()
            && list.address() >= self.start
            && let [head, tail, ..] = &mut self.from[list.address()..]
            && !head.is_kind(Kind::Moved)
        {
            list = *tail;
            let moved = Value::moved_to(self.start + self.to.len());
            self.to.extend_from_slice(&[std::mem::replace(head, moved), list]);
        }
    }

    fn copy_from_old_words(&mut self, changed: &mut Vec<u32>) {
        // A word that has its new address cannot be told from one that has not, so none is taken twice.
        changed.retain(|&address| (address as usize) < self.start);
        changed.sort_unstable();
        changed.dedup();
        for address in changed.drain(..) {
            self.from[address as usize] = self.copy(self.from[address as usize]);
        }
    }

    /// A box that does not move is taken to be alive.
    fn keep_entries_of_old_boxes(&mut self, trail: &mut Trail) {
        for index in 0..trail.entries.len() {
            let address = trail.entries[index].target.address();
            if address < self.start
                && let Some(latest) = as_link(std::mem::replace(&mut self.from[address + STAMP], Value::ZERO))
            {
                self.keep_entries(trail, latest, address);
            }
        }
    }

    /// Copies everything that the copies so far lead to.
    fn scan(&mut self, trail: &mut Trail) {
        let mut at = 0;
        let start = self.start;
        let needs_work = |word: &Value| {
            !word.is_small() && (word.is_header() || word.is_pointer() && word.address() >= start)
        };
        while let Some(passed) = self.to[at..].iter().position(needs_work) {
            at += passed;
            let word = self.to[at];
            if word.is_pointer() {
                self.to[at] = self.copy(word);
            } else if word.is_kind(Kind::Real) || word.is_kind(Kind::BigInteger) {
                at += word.length();
            } else if word.is_kind(Kind::NonsharedBox)
                && let Some(latest) = as_link(std::mem::replace(&mut self.to[at + STAMP], Value::ZERO))
            {
                self.keep_entries(trail, latest, self.start + at);
            }
            at += 1;
        }
    }

    /// Keeps the trail's entries for the box that will be at `address`, from its latest back.
    fn keep_entries(&mut self, trail: &mut Trail, latest: u32, address: usize) {
        for index in std::iter::successors(Some(latest), |&index| trail.earlier_entries[index as usize]) {
            let entry = &mut trail.entries[index as usize];
            *entry =
                TrailEntry { target: Value::object_at(address), old_content: self.copy(entry.old_content) };
            trail.is_kept[index as usize] = true;
        }
    }
}
