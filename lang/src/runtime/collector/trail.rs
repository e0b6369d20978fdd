//! Keeps only those entries of the trail that failure will need.

use super::Marks;
use crate::runtime::Runtime;
use crate::runtime::choices::TrailEntry;
use crate::runtime::trap::Outcome;

/// The offset of an entry that is to go. No box lies at the start of the heap, since a header comes before it.
const DROPPED: u64 = 0;

fn is_kept(entry: &TrailEntry) -> bool {
    entry.offset != DROPPED
}

impl Runtime {
    /// Of a box's entries between one choice point and the next, only the first matters.
    pub(super) fn drop_repeated_entries(&mut self) -> Outcome<()> {
        if self.trail.is_empty() {
            return Ok(());
        }
        let seen = &mut self.generations.trailed;
        seen.extend_to(self.heap.top())?;
        let mut start = 0;
        for end in self.choices.iter().map(|it| it.trail_top as usize).chain([self.trail.len()]) {
            let entries = &mut self.trail[std::mem::replace(&mut start, end)..end];
            entries.iter_mut().filter(|it| !seen.add(it.address())).for_each(|it| it.offset = DROPPED);
            entries.iter().filter(|it| is_kept(it)).for_each(|it| seen.remove(it.address()));
        }
        self.close_gaps_in_trail();
        Ok(())
    }

    /// Marks what failure would put back in the boxes that are alive, newest first. A box that is not alive by its
    /// turn can only be reached once failure has gone past its entry, so that entry is undone now, and goes.
    pub(super) fn mark_old_contents(&mut self, marks: &mut Marks) -> Outcome<()> {
        let outcome = self.trail.iter_mut().rev().try_for_each(|entry| {
            if marks.is_alive(entry.address()) {
                return marks.mark(&self.heap.words, entry.old_content);
            }
            self.heap.words[entry.address()] = entry.old_content;
            entry.offset = DROPPED;
            Ok(())
        });
        self.close_gaps_in_trail();
        outcome
    }

    fn close_gaps_in_trail(&mut self) {
        let (mut seen, mut kept) = (0, 0);
        for choice in &mut self.choices {
            kept += self.trail[seen..choice.trail_top as usize].iter().filter(|it| is_kept(it)).count();
            seen = std::mem::replace(&mut choice.trail_top, kept as u32) as usize;
        }
        self.trail.retain(is_kept);
    }
}
