//! A copying collector, after Cheney. It is precise, and uses no recursion.
//!
//! Copying loses the order of the heap, so afterwards failure frees nothing that survived: the
//! floor and every choice point's top become the new top.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::choices::{STAMP, TrailEntry};
use super::{Position, Runtime};
use crate::bytecode::{Address, Bytecode, Slot};
use crate::value::{Kind, Value};

/// The largest heap, in words, for which the collector keeps its working space from one time to the next.
const LARGEST_SPARE: usize = 1 << 24;

impl Runtime {
    pub(super) fn collect(&mut self) {
        let program = self.program.clone();
        let constants = program.code().data.constants.top();
        let earlier_entries = self.link_trail();

        let mut to = std::mem::take(&mut self.spare_heap);
        to.reserve_exact(self.heap.top());
        to.extend_from_slice(&self.heap.words[..constants]);
        let mut copier = Copier { from: std::mem::take(&mut self.heap.words), to, constants };

        let waiting = self.choices.iter_mut().flat_map(|choice| &mut choice.remaining);
        self.globals
            .iter_mut()
            .chain(waiting)
            .chain(self.open_calls.iter_mut().map(|call| &mut call.table))
            .chain(&mut self.tracer.boxes.values)
            .for_each(|root| *root = copier.copy(*root));
        self.copy_frames(program.code(), &mut copier);
        let is_kept = copier.scan(&mut self.trail, &earlier_entries);
        self.compact_trail(&is_kept);

        self.adopt(copier);
        self.floor = self.heap.top();
        self.choices.iter_mut().for_each(|choice| choice.heap_top = self.floor as u32);
    }

    /// Makes the copy the heap. Fresh memory from the system costs several times as much as copying, so the
    /// words go back to where they came from, and the working space need only ever hold what is alive.
    fn adopt(&mut self, Copier { mut from, mut to, .. }: Copier) {
        if from.len() > LARGEST_SPARE {
            self.heap.words = to;
        } else {
            from.clear();
            from.append(&mut to);
            (self.heap.words, self.spare_heap) = (from, to);
        }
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
                    known.insert(addresses.clone(), live_slots(code, &addresses));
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

/// The slots that are needed at any of `addresses`, which lie in one routine, latest first.
fn live_slots(code: &Bytecode, addresses: &[Address]) -> Vec<Slot> {
    let moments: Vec<u32> =
        addresses.iter().rev().map(|&address| code.origins[address as usize].moment).collect();
    let lifetimes = code.routine_at(addresses[0]).into_iter().flat_map(|routine| &routine.lifetimes);
    let is_needed =
        |start, end| moments.get(moments.partition_point(|&it| it < start)).is_some_and(|&it| it <= end);
    let mut slots: Vec<Slot> = lifetimes.filter(|it| is_needed(it.start, it.end)).map(|it| it.slot).collect();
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

struct Copier {
    from: Vec<Value>,
    to: Vec<Value>,
    /// The words below this are the program's constants, which do not move.
    constants: usize,
}

impl Copier {
    #[inline(always)]
    fn copy(&mut self, value: Value) -> Value {
        let address = value.address();
        if !value.is_pointer() || address < self.constants {
            return value;
        }
        let (first, new_address) = (self.from[address], self.to.len());
        if first.is_kind(Kind::Moved) {
            return value.with_address(first.new_address());
        }
        if value.is_cell() {
            self.copy_cells(value);
        } else {
            self.to.extend_from_slice(&self.from[address..=address + first.length()]);
            self.from[address] = Value::moved_to(new_address);
        }
        value.with_address(new_address)
    }

    /// Copies a list's cells side by side, so that walking it later stays in the cache.
    #[inline(always)]
    fn copy_cells(&mut self, mut list: Value) {
        while list.is_cell()
            && list.address() >= self.constants
            && let [head, tail, ..] = &mut self.from[list.address()..]
            && !head.is_kind(Kind::Moved)
        {
            list = *tail;
            let moved = Value::moved_to(self.to.len());
            self.to.extend_from_slice(&[std::mem::replace(head, moved), list]);
        }
    }

    /// Copies all that the roots lead to, and says which trail entries are still needed.
    fn scan(&mut self, trail: &mut [TrailEntry], earlier_entries: &[Option<u32>]) -> Vec<bool> {
        let mut is_kept = vec![false; trail.len()];
        let mut at = self.constants;
        while let Some(&word) = self.to.get(at) {
            if !word.is_header() {
                self.to[at] = self.copy(word);
            } else if word.is_kind(Kind::Real) || word.is_kind(Kind::BigInteger) {
                at += word.length();
            } else if word.is_kind(Kind::NonsharedBox) {
                let latest = as_link(std::mem::replace(&mut self.to[at + STAMP], Value::ZERO));
                for index in std::iter::successors(latest, |&index| earlier_entries[index as usize]) {
                    let entry = &mut trail[index as usize];
                    *entry = TrailEntry {
                        target: Value::object_at(at),
                        old_content: self.copy(entry.old_content),
                    };
                    is_kept[index as usize] = true;
                }
            }
            at += 1;
        }
        is_kept
    }
}
