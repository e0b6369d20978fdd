//! Forking, assigning and failing.

use std::mem::offset_of;

use super::heap::{head, tail};
use super::{Flow, Translator};
use crate::bytecode::{Address, Bytecode, Slot};
use crate::native::assembler::Condition::{Below, Equal, IsApart, Less, NotBelow, NotEqual, Overlaps};
use crate::native::assembler::Operation::{Add, And, Max, Multiply, Or, ShiftLeft, ShiftRight, Subtract};
use crate::native::assembler::{CHOICE, FRAME, HEAP, HEAP_TOP, Label, Place, Register, Source, TEMP, WORDS};
use crate::native::run;
use crate::native::state::state;
use crate::runtime::choices::{Choice, TrailEntry};
use crate::value::{ADDRESS, Value};

const CHOICE_SIZE: usize = size_of::<Choice>();
const ENTRY_SIZE: i64 = size_of::<TrailEntry>() as i64;
const NIL: i64 = Value::NIL.0 as i64;

/// Multiplying a number of choice points' words by this gives their number, as dividing by 5 would.
const FIFTH: i64 = 0xcccc_cccc_cccc_cccd_u64 as i64;
const _: () = assert!(FIFTH.wrapping_mul(CHOICE_SIZE as i64 / 8) == 1);

/// What an `each` over a list forks over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Over {
    Members,
    Suffixes,
    /// The suffixes but for the empty one, unless that is the only one.
    Cells,
}

/// A choice point that is about to be made.
pub struct Fork {
    address: Address,
    /// A register for the top of the frames that older ones need, unless those are known to lie below.
    kept: Option<Register>,
}

/// A field of the newest choice point.
macro_rules! newest {
    ($($field:tt)*) => { CHOICE.at(offset_of!(Choice, $($field)*)) };
}

fn remaining(index: usize) -> Place {
    CHOICE.at(offset_of!(Choice, remaining) + index * size_of::<Value>())
}

impl Translator<'_> {
    /// Stores what a thread will need at `address`, and takes the register that [`Self::fork`] needs.
    pub(super) fn prepare_fork(&mut self, address: Address) -> Fork {
        self.save_for(address);
        Fork { address, kept: self.may_be_kept().then(|| self.temporary()) }
    }

    /// Leaves a thread waiting.
    pub(super) fn fork(&mut self, Fork { address, kept }: Fork, left_to_try: [Source; 2]) {
        self.exit_if(CHOICE, NotBelow, state!(last_choice));
        let asm = &mut self.asm;
        asm.compute(Subtract, TEMP, FRAME, state!(stack));
        asm.compute(ShiftRight, TEMP, TEMP, 3);
        asm.store_half(CHOICE.at(CHOICE_SIZE + offset_of!(Choice, resume.frame)), TEMP);
        asm.compute(Add, TEMP, TEMP, i64::from(self.routine.frame_size));
        if let Some(kept) = kept {
            asm.load_half(kept, newest!(stack_top));
            asm.compute(Max, TEMP, TEMP, kept);
        }
        asm.compute(Add, CHOICE, CHOICE, CHOICE_SIZE as i64);
        asm.store_half(newest!(stack_top), TEMP);
        asm.store_half(newest!(resume.address), i64::from(address));
        asm.compute(ShiftRight, TEMP, HEAP_TOP, 3);
        asm.store_half(newest!(heap_top), TEMP);
        asm.copy(TEMP, state!(trail_top));
        asm.compute(Subtract, TEMP, TEMP, state!(trail));
        asm.compute(ShiftRight, TEMP, TEMP, i64::from(ENTRY_SIZE.ilog2()));
        asm.store_half(newest!(trail_top), TEMP);
        (0..).zip(left_to_try).for_each(|(index, it)| asm.store(remaining(index), it));
    }

    pub(super) fn drop_choice(&mut self) {
        self.asm.compute(Subtract, CHOICE, CHOICE, CHOICE_SIZE as i64);
    }

    pub(super) fn first_of_list(&mut self, to: Slot, list: Slot, over: Over) -> Flow {
        let (list, result, rest) = (self.word(list), self.target(to), self.temporary());
        let fork = self.prepare_fork(self.here.at + 1);
        if over == Over::Members {
            let failing = self.later(Self::fail);
            self.asm.branch(list, Equal, NIL, failing);
        }
        let is_last = self.take_from(list, over, [result, rest]);
        self.fork(fork, [rest.into(), 0.into()]);
        self.asm.bind(is_last);
        self.set(to, result);
        self.jump(self.here.at + 2)
    }

    pub(super) fn next_of_list(&mut self, to: Slot, over: Over) {
        let (list, result) = (self.temporary(), self.target(to));
        self.asm.copy(list, remaining(0));
        // Dropping the choice point first leaves nothing to do for the last result.
        self.drop_choice();
        let is_last = self.take_from(list, over, [result, TEMP]);
        self.asm.compute(Add, CHOICE, CHOICE, CHOICE_SIZE as i64);
        self.asm.store(remaining(0), TEMP);
        self.asm.bind(is_last);
        self.set(to, result);
    }

    /// Gets the next result and what is left after it. If that has no other, it jumps to the label that it gives.
    fn take_from(&mut self, list: Register, over: Over, [result, rest]: [Register; 2]) -> Label {
        let is_last = self.asm.label();
        if over == Over::Members {
            self.asm.copy(result, head(list));
        } else {
            self.asm.copy(result, list);
            self.asm.branch(list, Equal, NIL, is_last);
        }
        self.asm.copy(rest, tail(list));
        if over != Over::Suffixes {
            self.asm.branch(rest, Equal, NIL, is_last);
        }
        is_last
    }

    pub(super) fn first_in_range(&mut self, to: Slot, [first, last]: [Slot; 2]) -> Flow {
        let (first, last, result) = (self.small(first), self.small(last), self.target(to));
        let fork = self.prepare_fork(self.here.at + 1);
        let (failing, is_last) = (self.later(Self::fail), self.asm.label());
        self.asm.branch(last, Less, first, failing);
        self.asm.branch(last, Equal, first, is_last);
        self.fork(fork, [first.into(), last.into()]);
        self.asm.bind(is_last);
        self.asm.copy(result, first);
        self.set_small(to, result);
        self.jump(self.here.at + 2)
    }

    pub(super) fn next_in_range(&mut self, to: Slot) {
        let (next, has_more) = (self.target(to), self.asm.label());
        self.asm.copy(next, remaining(0));
        self.asm.compute(Or, TEMP, next, remaining(1));
        self.exit_if(TEMP, Overlaps, 1);
        self.asm.compute(Add, next, next, Value::index(1).signed());
        self.asm.store(remaining(0), next);
        self.asm.branch(next, NotEqual, remaining(1), has_more);
        self.drop_choice();
        self.asm.bind(has_more);
        self.set_small(to, next);
    }

    pub(super) fn height(&mut self, to: Slot) {
        let height = self.target(to);
        self.asm.compute(Subtract, height, CHOICE, state!(oldest_choice));
        self.asm.compute(ShiftRight, height, height, 2);
        self.asm.compute(Multiply, height, height, FIFTH);
        self.asm.compute(Add, height, height, Value::index(1).signed());
        self.set_small(to, height);
    }

    pub(super) fn cut(&mut self, height: Slot) {
        self.find_choice_above(height);
        self.asm.compute(Add, CHOICE, TEMP, -(CHOICE_SIZE as i64));
    }

    pub(super) fn disarm(&mut self, height: Slot) {
        self.find_choice_above(height);
        let is_covered = self.asm.label();
        self.asm.store_half(TEMP.at(offset_of!(Choice, resume.address)), i64::from(Bytecode::DISARMED));
        self.asm.branch(TEMP, NotEqual, CHOICE, is_covered);
        self.drop_choice();
        self.asm.bind(is_covered);
    }

    /// Leaves in [`TEMP`] the lowest choice point above a height.
    fn find_choice_above(&mut self, height: Slot) {
        let doubled = self.word(height);
        self.asm.compute(Multiply, TEMP, doubled, CHOICE_SIZE as i64 / 2);
        self.asm.compute(Add, TEMP, TEMP, state!(oldest_choice));
    }

    // Assigning

    pub(super) fn assign(&mut self, target: Slot, content: Slot) {
        // A constant lies below all that failure or the collector may free.
        let needs_protection = !self.is_known_small(content) && self.constant(content).is_none();
        let (holder, new, place) = (self.word(target), self.word_or_constant(content), self.temporary());
        let storing = self.asm.label();
        let shared = match new {
            Source::Register(new) if needs_protection => {
                self.later(move |this| this.protect([target, content], [place, new], storing))
            }
            _ => storing,
        };
        self.asm.compute(And, place, holder, ADDRESS as i64);
        self.asm.branch(holder, Less, 0, shared);
        self.asm.copy(TEMP, state!(trail_top));
        self.exit_if(TEMP, NotBelow, state!(trail_end));
        self.asm.store(TEMP.at(offset_of!(TrailEntry, offset)), place);
        self.asm.store(TEMP.at(offset_of!(TrailEntry, old_content)), HEAP.plus(place, 0));
        self.asm.compute(Add, TEMP, TEMP, ENTRY_SIZE);
        self.asm.store(state!(trail_top), TEMP);
        self.asm.bind(storing);
        self.asm.store(HEAP.plus(place, 0), new);
    }

    /// What the interpreter's `protect` does, for the word `new` that is about to go to `place`.
    fn protect(&mut self, [target, content]: [Slot; 2], [place, new]: [Register; 2], done: Label) {
        let [noting, noted] = [(); 2].map(|()| self.asm.label());
        self.branch_unless_young(new, done);
        self.asm.branch(place, NotBelow, state!(young), noted);
        self.asm.copy(TEMP, HEAP.plus(place, 0));
        self.branch_unless_young(TEMP, noting);
        self.asm.bind(noted);
        self.asm.compute(And, TEMP, new, ADDRESS as i64);
        self.asm.branch(TEMP, Below, state!(floor), done);
        self.asm.store(state!(floor), HEAP_TOP);
        self.asm.jump(done);

        self.asm.bind(noting);
        self.call_runtime(run::note_change as *const (), &[place.into()], 0);
        self.asm.copy(new, self.place_of(content));
        self.asm.copy(place, self.place_of(target));
        self.asm.compute(And, place, place, ADDRESS as i64);
        self.asm.jump(noted);
    }

    fn branch_unless_young(&mut self, word: Register, to: Label) {
        self.asm.branch(word, IsApart, 0b001, to);
        self.asm.branch(word, Overlaps, 0b100, to);
        self.asm.compute(And, TEMP, word, ADDRESS as i64);
        self.asm.branch(TEMP, Below, state!(young), to);
    }

    /// The interpreter takes the one cell in each collection that has grown old meanwhile.
    pub(super) fn set_tail(&mut self, cell: Slot, rest: Slot) {
        let (cell, rest, storing) = (self.word(cell), self.word(rest), self.asm.label());
        self.asm.branch(cell, NotBelow, state!(floor), storing);
        self.exit_if(cell, Below, state!(young));
        self.asm.branch(rest, Equal, NIL, storing);
        self.asm.branch(rest, Below, state!(floor), storing);
        self.asm.store(state!(floor), HEAP_TOP);
        self.asm.bind(storing);
        self.asm.store(tail(cell), rest);
    }

    // Failing

    pub(super) fn fail(&mut self) -> Flow {
        self.step();
        self.backtrack_from_here()
    }

    pub(super) fn backtrack_from_here(&mut self) -> Flow {
        self.asm.store(state!(failed_frame), FRAME);
        self.asm.store(state!(failed_address), i64::from(self.here.at));
        self.backtrack()
    }

    /// Puts back what has changed since the newest choice point was made, and resumes there.
    pub(super) fn backtrack(&mut self) -> Flow {
        let [undoing, undone] = [(); 2].map(|()| self.asm.label());
        let (asm, mut free) = (&mut self.asm, Register::all_in(WORDS));
        let [entry, place] = [(); 2].map(|()| free.next().expect("no slot is needed any more"));
        asm.load_half(TEMP, newest!(trail_top));
        asm.compute(ShiftLeft, TEMP, TEMP, i64::from(ENTRY_SIZE.ilog2()));
        asm.compute(Add, TEMP, TEMP, state!(trail));
        asm.copy(entry, state!(trail_top));
        asm.branch(entry, Equal, TEMP, undone);
        asm.store(state!(trail_top), TEMP);
        asm.bind(undoing);
        asm.compute(Subtract, entry, entry, ENTRY_SIZE);
        asm.copy(place, entry.at(offset_of!(TrailEntry, offset)));
        asm.store(HEAP.plus(place, 0), entry.at(offset_of!(TrailEntry, old_content)));
        asm.branch(entry, NotEqual, TEMP, undoing);

        asm.bind(undone);
        asm.load_half(HEAP_TOP, newest!(heap_top));
        asm.compute(ShiftLeft, HEAP_TOP, HEAP_TOP, 3);
        asm.compute(Max, HEAP_TOP, HEAP_TOP, state!(floor));
        asm.load_half(TEMP, newest!(resume.frame));
        asm.add_scaled(FRAME, state!(stack), TEMP, 8);
        asm.load_half(TEMP, newest!(resume.address));
        self.look_up_code(0);
        self.asm.jump_to(TEMP);
        Flow::Leaves
    }
}
