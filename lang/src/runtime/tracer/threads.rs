//! Follows the running thread, and counts: its choices, its end, and the fork at which the next takes over.

use super::{Detail, Ending, How, Watched};
use crate::ir::{Return, Watch};
use crate::runtime::places::PlaceId;
use crate::runtime::{Position, Runtime};
use crate::value::Value;

/// A call's note is a small Integer, with a depth in this many low bits and a place in the others.
const NOTE_BITS: u32 = 30;

#[derive(Clone, Copy, Default)]
pub struct Thread {
    /// How many choices it has made. A thread that comes back to a fork is still the one that made the fork if it
    /// is no deeper.
    pub depth: usize,
    pub level: usize,
    /// Whether it is over, and no other has made a choice since. Failure may go back through several forks to find
    /// one that has a way left.
    pub has_ended: bool,
    /// Since its latest choice.
    pub has_printed: bool,
    /// The innermost call of the library that it is in, of those that may fork.
    pub library_call: Option<PlaceId>,
    /// Whether the library has forked for a result that it has not given yet.
    has_library_fork: bool,
    pub is_trying_case: bool,
    pub is_in_focus: bool,
    /// Whether its latest level is a `[: :]` of the library's.
    is_in_library_collection: bool,
}

/// A thread as it was at a fork, and the time.
#[derive(Clone, Copy, Default)]
pub struct Fork {
    thread: Thread,
    time: u64,
}

impl Thread {
    pub fn first(is_value: bool) -> Self {
        Self { level: 1 + usize::from(is_value), is_in_focus: true, ..Self::default() }
    }

    #[inline(always)]
    fn after_choice(&self, is_in_focus: bool) -> Self {
        let Self { depth, level, library_call, .. } = *self;
        Self { depth: depth + 1, level: level + 1, library_call, is_in_focus, ..Self::default() }
    }

    /// Never 0.
    fn depth_in_note(&self) -> u64 {
        self.depth as u64 % (1 << (NOTE_BITS - 1)) + 1
    }

    /// Collections that the library nests are one to the user, who sees only the call.
    pub fn enter_collection(&mut self, is_library: bool) {
        self.level += usize::from(!(is_library && self.is_in_library_collection));
        self.is_in_library_collection = is_library;
    }
}

impl Runtime {
    /// Gives the height that the fork's choice point will have. No other fork can have it while that is there.
    #[inline(always)]
    pub(super) fn note_fork(&mut self, is_for_case: bool) -> Value {
        let (tracer, height) = (&mut self.tracer, self.choices.len());
        if tracer.forks.len() <= height {
            tracer.forks.resize(height + 1, Fork::default());
        }
        tracer.forks[height] = Fork { thread: tracer.thread, time: tracer.time };
        tracer.thread.is_trying_case |= is_for_case;
        Value::index(height)
    }

    pub(super) fn take_case(&mut self, fork: Value) {
        self.tracer.thread.is_trying_case = self.tracer.forks[fork.as_index()].thread.is_trying_case;
    }

    #[inline(always)]
    pub(super) fn note_way(&mut self, watched: Watched) {
        match (self.tracer.thread.is_trying_case, watched.point.is_librarys) {
            (true, _) => {}
            (false, true) => self.tracer.thread.has_library_fork = true,
            (false, false) => self.choose(watched),
        }
    }

    /// The library may have forked and then called the user's code, which now calls it again. What is known of the outer
    /// call is put aside in the note that this gives.
    pub(super) fn note_library_call(&mut self, at: Position) -> Value {
        let (place, thread) = (self.place_at(at), &mut self.tracer.thread);
        if thread.is_trying_case {
            return Value::ZERO;
        }
        let fork = if std::mem::take(&mut thread.has_library_fork) { thread.depth_in_note() } else { 0 };
        let outer_call = thread.library_call.replace(place).map_or(0, |it| u64::from(it) + 1);
        Value((outer_call << NOTE_BITS | fork) << 1)
    }

    pub(super) fn note_library_result(&mut self, watched: Watched) {
        let (note, thread) = (self.operand(watched, 0).0 >> 1, &mut self.tracer.thread);
        thread.library_call = ((note >> NOTE_BITS) as PlaceId).checked_sub(1);
        if thread.has_library_fork {
            return self.choose(watched);
        }
        // Any choice since has stood for the outer call's fork too.
        thread.has_library_fork = note % (1 << NOTE_BITS) == thread.depth_in_note();
    }

    /// Does what [`Self::resume`] and [`Self::choose`] would, in the case that most of a search consists of: a thread
    /// has failed in the user's code, its `each` has another member, and nothing is to be told.
    #[inline(always)]
    pub(super) fn count_next_member(&mut self, watched: Watched) -> Option<()> {
        let (height, tracer) = (self.operand(watched, 0).as_index(), &mut self.tracer);
        let (fork, running) = (tracer.forks.get(height)?, &mut tracer.thread);
        let is_usual = running.depth > fork.thread.depth && !(running.has_ended | running.has_printed);
        let is_told = tracer.detail > Detail::Counts && fork.thread.is_in_focus;
        if !is_usual || is_told || tracer.probe.is_some() || watched.point.is_librarys {
            return None;
        }
        let failed = tracer.tally.places.of_instruction(self.last_failure)? as usize;
        let chosen = tracer.tally.places.of_instruction(watched.at)? as usize;
        tracer.tally.counts[failed].ended[How::Failed as usize] += 1;
        tracer.tally.counts[chosen].choices += 1;
        tracer.backtracking.ways += 1;
        tracer.backtracking.restore |= tracer.effects.assigned_time > fork.time;
        *running = fork.thread.after_choice(false);
        Some(())
    }

    pub(super) fn choose(&mut self, watched: Watched) {
        let Thread { depth, has_ended, .. } = self.tracer.thread;
        let counts = self.counts_at(watched.at);
        counts.forks += u64::from(!has_ended);
        counts.choices += 1;
        self.tracer.tally.depth = self.tracer.tally.depth.max(depth + 1);
        let is_in_focus = self.tracer.tells() && self.tell_choice(watched);
        self.tracer.thread = self.tracer.thread.after_choice(is_in_focus);
    }

    #[inline(always)]
    pub(super) fn resume(&mut self, watched: Watched, to: Return) {
        let Fork { mut thread, time: fork_time } = self.tracer.forks[self.operand(watched, 0).as_index()];
        let is_way = to == Return::NextWay && !thread.is_trying_case && !self.is_in_probe(watched.at);
        self.tracer.backtracking.ways += u64::from(is_way);
        if to == Return::NextWay && fork_time + 1 == self.tracer.time {
            // This is the fork's first way. An `each` of the user's is a new fork, whatever has ended before it.
            let is_new = matches!(watched.point.watch, Watch::Member(_)) && !watched.point.is_librarys;
            self.tracer.thread.has_ended &= !is_new || thread.is_trying_case;
            return;
        }
        self.tracer.backtracking.restore |= self.tracer.effects.assigned_time > fork_time;
        if self.tracer.tells() {
            self.tracer.effects.forget_new_boxes(fork_time);
            self.tracer.boxes.go_back_to(fork_time);
        }

        let running = self.tracer.thread;
        let is_same_thread = running.depth == thread.depth && running.has_ended == thread.has_ended;
        thread.has_printed |= running.depth == thread.depth && running.has_printed;
        if to == Return::NextCase || thread.is_trying_case {
            self.tracer.thread = thread;
            return;
        } else if is_same_thread {
            self.note_caught_failure(watched, to);
        } else {
            self.note_failure();
            // Until a choice is made, the thread that has ended has no successor.
            thread.has_ended |= to == Return::NextWay;
        }
        self.tracer.thread = thread;
        if self.tracer.tells() {
            self.tell_return(watched, to, fork_time, is_same_thread);
        }
    }

    /// Ends the running thread where it failed, unless it has ended already.
    #[inline(always)]
    pub(super) fn note_failure(&mut self) {
        let Thread { has_ended, has_printed, .. } = self.tracer.thread;
        let how = if has_printed { How::FailedAfterPrinting } else { How::Failed };
        let ending = (!has_ended).then(|| self.end_thread(self.place_at(self.last_failure), how));
        if self.tracer.tells() {
            self.tell_failure(ending);
        }
    }

    /// A result for a `[: :]` or a remembered call.
    pub(super) fn note_result(&mut self, watched: Watched) {
        let (result, start) =
            (self.operand(watched, 0), self.tracer.forks[self.operand(watched, 1).as_index()]);
        let is_users = matches!(watched.point.watch, Watch::Collected) && !watched.point.is_librarys;
        let has_chosen = start.thread.depth != self.tracer.thread.depth;
        if !has_chosen && !is_users {
            self.tracer.has_only_result = self.tracer.tells();
            return;
        }
        self.tracer.latest_node = self.tracer.time;
        let how = if is_users { How::Collected } else { How::CollectedByCall };
        let ending = self.end_thread(self.place_at(watched.at), how);
        if self.tracer.tells() {
            self.tell_success(ending, Some(result), has_chosen);
        }
    }

    /// The thread has got to the end of its entry.
    pub(super) fn finish_thread(&mut self, how: How) {
        let ending = self.end_thread(self.tracer.entry, how);
        if self.tracer.tells() {
            self.tell_success(ending, None, true);
        }
    }

    #[inline(always)]
    fn end_thread(&mut self, place: PlaceId, how: How) -> Ending {
        self.tracer.tally.counts[place as usize].ended[how as usize] += 1;
        self.tracer.thread.has_ended = true;
        Ending::new(place, how)
    }

    pub(super) fn note_recall(&mut self, watched: Watched, function: u32, is_new: bool) {
        let counts = self.counts_at(watched.at);
        *if is_new { &mut counts.calls } else { &mut counts.recalls } += 1;
        if self.tracer.tells() {
            self.tell_recall(watched, function, is_new);
        }
    }
}
