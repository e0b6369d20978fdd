//! A collector that marks what is alive, and then slides it down over the garbage. It is precise, uses no
//! recursion, and needs no second heap: only a bit for each word. A word's new address is the number of marked
//! words before it.
//!
//! What survives a collection is *old*, and lies at the bottom of the heap. Most collections go through only the
//! *young* words above it, so they must know each old word that points there. For a nonshared box the trail says
//! so. Any other change to a word goes through `Runtime::store` or an engine's copy of it, which notes it in
//! [`Generations::changed`].
//!
//! Failure frees nothing that is old, so afterwards the floor and every choice point's top are the new top.

mod bitmap;
mod frames;
mod trail;

use std::ops::Range;

use super::Runtime;
use super::refusal::make_room_to_push;
use super::trap::Outcome;
use crate::value::Value;
use bitmap::Bitmap;

#[derive(Clone, Default)]
pub struct Generations {
    /// The address of the first young word.
    pub young: usize,
    /// The addresses of old words that have been made to point to young ones. Some may be there twice.
    pub changed: Vec<u32>,
    /// These are kept only for their memory, since fresh memory costs more than a collection's work on it.
    marks: Marks,
    trailed: Bitmap,
    slots: Bitmap,
}

impl Generations {
    /// The program's constants lie at the bottom of the heap, and are old from the start.
    pub fn above(constants: usize) -> Self {
        Self { young: constants, ..Self::default() }
    }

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
    /// If the system refuses the working space, nothing has moved.
    pub(super) fn collect(&mut self, extent: Extent) -> Outcome<()> {
        let constants = self.code().data.constants.top();
        let mut marks = std::mem::take(&mut self.generations.marks);
        marks.start = if extent == Extent::Young { self.generations.young } else { constants };
        self.mark(&mut marks)?;
        let top = marks.start + marks.live.count(&mut marks.counts)?;
        if top < self.heap.top() {
            self.slide(&marks);
            self.heap.words.truncate(top);
        }
        self.generations.changed.clear();
        (self.floor, self.generations.young, self.generations.marks) = (top, top, marks);
        self.choices.iter_mut().for_each(|choice| choice.heap_top = top as u32);
        Ok(())
    }

    fn mark(&mut self, marks: &mut Marks) -> Outcome<()> {
        marks.live.reset(self.heap.top() - marks.start)?;
        self.drop_repeated_entries()?;
        self.find_slots(marks)?;
        self.find_old_words(marks)?;

        let heap = std::mem::take(&mut self.heap.words);
        let outcome = self.mark_roots(&heap, marks);
        self.heap.words = heap;
        outcome.and_then(|()| self.mark_old_contents(marks))
    }

    fn find_old_words(&self, marks: &mut Marks) -> Outcome<()> {
        let mut found = std::mem::take(&mut marks.old_words);
        found.clear();
        let trailed = self.trail.iter().map(|entry| entry.address() as u32);
        for address in trailed.chain(self.generations.changed.iter().copied()) {
            if (address as usize) < marks.start && marks.may_move(self.heap.words[address as usize]) {
                make_room_to_push(&mut found, 1)?;
                found.push(address);
            }
        }
        // A word that has its new address cannot be told from one that has not, so none is taken twice.
        found.sort_unstable();
        found.dedup();
        marks.old_words = found;
        Ok(())
    }

    fn mark_roots(&mut self, heap: &[Value], marks: &mut Marks) -> Outcome<()> {
        self.generations.slots.runs().flatten().try_for_each(|slot| marks.mark(heap, self.stack[slot]))?;
        for index in 0..marks.old_words.len() {
            marks.mark(heap, heap[marks.old_words[index] as usize])?;
        }
        self.other_roots().try_for_each(|root| marks.mark(heap, *root))
    }

    /// The values outside the heap, the frames and the trail.
    fn other_roots(&mut self) -> impl Iterator<Item = &mut Value> {
        let waiting = self.choices.iter_mut().flat_map(|choice| &mut choice.remaining);
        let tables = self.open_calls.iter_mut().map(|call| &mut call.table);
        self.globals.iter_mut().chain(waiting).chain(tables).chain(self.tracer.roots())
    }

    fn slide(&mut self, marks: &Marks) {
        let update = |value: &mut Value| *value = marks.moved(*value);
        self.other_roots().for_each(update);
        self.generations.slots.runs().flatten().for_each(|slot| update(&mut self.stack[slot]));
        marks.old_words.iter().for_each(|&address| update(&mut self.heap.words[address as usize]));
        for entry in &mut self.trail {
            entry.offset -= marks.distance(entry.address());
            update(&mut entry.old_content);
        }
        let mut to = marks.start;
        for run in marks.live.runs() {
            marks.slide_run(&mut self.heap.words, marks.start + run.start..marks.start + run.end, to);
            to += run.len();
        }
    }
}

#[derive(Clone, Default)]
struct Marks {
    /// The words below this do not move: the program's constants, and perhaps the old generation.
    start: usize,
    /// Every word of each cell and object that is alive, counted from `start`.
    live: Bitmap,
    counts: Vec<u32>,
    /// The addresses of the words below `start` that point above it.
    old_words: Vec<u32>,
    /// Marked words that are still to be followed.
    unfollowed: Vec<Range<u32>>,
}

impl Marks {
    #[inline(always)]
    fn may_move(&self, value: Value) -> bool {
        value.is_pointer() && value.address() >= self.start
    }

    fn is_alive(&self, address: usize) -> bool {
        address < self.start || self.live.has(address - self.start)
    }

    /// Marks all that `root` leads to.
    #[inline]
    fn mark(&mut self, heap: &[Value], root: Value) -> Outcome<()> {
        if self.may_move(root) { self.mark_from(heap, root) } else { Ok(()) }
    }

    fn mark_from(&mut self, heap: &[Value], mut value: Value) -> Outcome<()> {
        let mut rest = 0..0;
        loop {
            if self.may_move(value) && !self.live.has(value.address() - self.start) {
                // Nothing waits behind an object's last word, so a list needs no stack.
                if !rest.is_empty() {
                    make_room_to_push(&mut self.unfollowed, 1)?;
                    self.unfollowed.push(rest.start as u32..rest.end as u32);
                }
                rest = if value.is_cell() {
                    self.mark_cells(heap, value)
                } else {
                    self.mark_object(heap, value)
                };
            }
            value = loop {
                match rest.next() {
                    Some(address) if heap[address].is_small() => {}
                    Some(address) => break heap[address],
                    None => match self.unfollowed.pop() {
                        Some(Range { start, end }) => rest = start as usize..end as usize,
                        None => return Ok(()),
                    },
                }
            };
        }
    }

    /// Marks a cell, and those of its list that lie side by side with it, and gives the words to follow.
    #[inline(always)]
    fn mark_cells(&mut self, heap: &[Value], list: Value) -> Range<usize> {
        let first = list.address();
        let mut last = first;
        while !self.may_move(heap[last])
            && heap[last + 1] == Value::cell_at(last + 2)
            && !self.live.has(last + 2 - self.start)
        {
            last += 2;
        }
        self.live.add_range(first - self.start..last + 2 - self.start);
        last + usize::from(!self.may_move(heap[last]))..last + 2
    }

    #[inline(always)]
    fn mark_object(&mut self, heap: &[Value], pointer: Value) -> Range<usize> {
        let first = pointer.first_address();
        let end = first + 1 + heap[first].length();
        self.live.add_range(first - self.start..end - self.start);
        if heap[first].has_raw_fields() { end..end } else { first + 1..end }
    }

    /// How far down a word that is alive goes, in bytes.
    #[inline(always)]
    fn distance(&self, address: usize) -> u64 {
        let offset = address.checked_sub(self.start);
        offset.map_or(0, |offset| ((offset - self.live.rank(offset, &self.counts)) as u64) << 3)
    }

    #[inline(always)]
    fn moved(&self, value: Value) -> Value {
        if value.is_pointer() { Value(value.0 - self.distance(value.address())) } else { value }
    }

    /// Moves a run of whole cells and objects down to `to`, and gives their pointers the new addresses.
    fn slide_run(&self, heap: &mut [Value], run: Range<usize>, to: usize) {
        let gap = ((run.start - to) as u64) << 3;
        let mut words = heap[run.clone()].iter_mut();
        while let Some(word) = words.next() {
            if word.is_pointer() {
                // Most pointers lead to a neighbour, which goes just as far.
                let address = word.address();
                word.0 -= if run.contains(&address) { gap } else { self.distance(address) };
            } else if word.has_raw_fields() {
                words.nth(word.length() - 1);
            }
        }
        if gap > 0 {
            heap.copy_within(run, to);
        }
    }
}
