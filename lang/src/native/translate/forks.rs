//! Forking, assigning and failing.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;

use super::{Flow, Register, TRUSTED, Translator};
use crate::bytecode::{Address, Bytecode, Slot};
use crate::native::state::State;
use crate::runtime::choices::{CONTENT, Choice, STAMP, TrailEntry};
use crate::value::{Kind, Value};

const CHOICE_SIZE: i64 = size_of::<Choice>() as i64;
const REMAINING: usize = offset_of!(Choice, remaining);

/// What an `each` over a list forks over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Over {
    Members,
    Suffixes,
    /// The suffixes but for the empty one, unless that is the only one.
    Cells,
}

impl Translator<'_> {
    pub(super) fn newest_choice(&mut self) -> Register {
        self.state(offset_of!(State, newest_choice))
    }

    /// Leaves a thread waiting at `address` in this frame.
    pub(super) fn fork(&mut self, address: Address, frame_size: u32, remaining: [Register; 2]) {
        let (older, last) = (self.newest_choice(), self.state(offset_of!(State, last_choice)));
        self.require_that(IntCC::UnsignedLessThan, older, last);
        let (frame, kept) = (self.frame_number(), self.kept_stack());
        let end = self.ins().iadd_imm_s(frame, i64::from(frame_size));
        let choice = self.ins().iadd_imm_s(older, CHOICE_SIZE);
        let halves = [
            (offset_of!(Choice, resume.frame), frame),
            (offset_of!(Choice, resume.address), self.constant(address.into())),
            (offset_of!(Choice, stack_top), self.ins().umax(end, kept)),
            (offset_of!(Choice, heap_top), self.state(offset_of!(State, heap_top))),
            (offset_of!(Choice, trail_top), self.state(offset_of!(State, trail_top))),
        ];
        for (offset, half) in halves {
            self.ins().istore32(TRUSTED, half, choice, offset as i32);
        }
        self.store(choice, REMAINING, remaining[0]);
        self.store(choice, REMAINING + size_of::<Value>(), remaining[1]);
        let made = self.state(offset_of!(State, choices_made));
        let made = self.ins().iadd_imm_s(made, 1);
        self.set_state(offset_of!(State, choices_made), made);
        let stamp = self.ins().ishl_imm_u(made, 1);
        self.store(choice, offset_of!(Choice, stamp), stamp);
        self.set_state(offset_of!(State, newest_choice), choice);
    }

    pub(super) fn drop_choice(&mut self) {
        let newest = self.newest_choice();
        let older = self.ins().iadd_imm_s(newest, -CHOICE_SIZE);
        self.set_state(offset_of!(State, newest_choice), older);
    }

    pub(super) fn first_of_list(&mut self, to: Slot, list: Slot, over: Over, frame_size: u32) -> Flow {
        let list = self.get(list);
        if over == Over::Members {
            let is_empty = self.ins().icmp_imm_s(IntCC::Equal, list, Value::NIL.signed());
            self.fail_if(is_empty);
        }
        let ((result, rest, has_more), zero) = (self.take_from(list, over), self.constant(0));
        self.only_if(has_more, |this| this.fork(this.at + 1, frame_size, [rest, zero]));
        self.set(to, result);
        self.jump(self.at + 2)
    }

    pub(super) fn next_of_list(&mut self, to: Slot, over: Over) {
        let choice = self.newest_choice();
        let list = self.load(choice, REMAINING);
        let (result, rest, has_more) = self.take_from(list, over);
        self.keep_waiting_if(has_more, choice, rest);
        self.set(to, result);
    }

    /// The next result, what is left after it, and whether that has another.
    fn take_from(&mut self, list: Register, over: Over) -> (Register, Register, Register) {
        let is_cell =
            |this: &mut Self, list| this.ins().icmp_imm_s(IntCC::NotEqual, list, Value::NIL.signed());
        if over == Over::Members {
            let rest = self.tail(list);
            return (self.head(list), rest, is_cell(self, rest));
        }
        let has_tail = is_cell(self, list);
        let rest = self.usually(has_tail, I64, |this| this.tail(list), |_| list);
        (list, rest, if over == Over::Cells { is_cell(self, rest) } else { has_tail })
    }

    pub(super) fn first_in_range(&mut self, to: Slot, [first, last]: [Slot; 2], frame_size: u32) -> Flow {
        let (first, last) = (self.small(first), self.small(last));
        let is_empty = self.ins().icmp(IntCC::SignedLessThan, last, first);
        self.fail_if(is_empty);
        let has_more = self.ins().icmp(IntCC::NotEqual, first, last);
        self.only_if(has_more, |this| this.fork(this.at + 1, frame_size, [first, last]));
        self.set_small(to, first);
        self.jump(self.at + 2)
    }

    pub(super) fn next_in_range(&mut self, to: Slot) {
        let choice = self.newest_choice();
        let [latest, last] = [0, size_of::<Value>()].map(|offset| self.load(choice, REMAINING + offset));
        let either = self.ins().bor(latest, last);
        let is_big = self.ins().band_imm_s(either, 1);
        self.refuse(is_big);
        let next = self.ins().iadd_imm_s(latest, Value::index(1).signed());
        let has_more = self.ins().icmp(IntCC::NotEqual, next, last);
        self.keep_waiting_if(has_more, choice, next);
        self.set_small(to, next);
    }

    /// Leaves the newest choice point with what remains, or drops it.
    fn keep_waiting_if(&mut self, has_more: Register, choice: Register, remaining: Register) {
        self.store(choice, REMAINING, remaining);
        let is_last = self.ins().icmp_imm_s(IntCC::Equal, has_more, 0);
        self.only_if(is_last, Self::drop_choice);
    }

    pub(super) fn height(&mut self, to: Slot) {
        let (newest, oldest) = (self.newest_choice(), self.state(offset_of!(State, oldest_choice)));
        let distance = self.ins().isub(newest, oldest);
        let older = self.ins().udiv_imm_s(distance, CHOICE_SIZE);
        let count = self.ins().iadd_imm_s(older, 1);
        self.set_count(to, count);
    }

    pub(super) fn cut(&mut self, height: Slot) {
        let first = self.lowest_choice_above(height);
        let older = self.ins().iadd_imm_s(first, -CHOICE_SIZE);
        self.set_state(offset_of!(State, newest_choice), older);
    }

    pub(super) fn disarm(&mut self, height: Slot) {
        let (first, newest) = (self.lowest_choice_above(height), self.newest_choice());
        let disarmed = self.constant(Bytecode::DISARMED.into());
        self.ins().istore32(TRUSTED, disarmed, first, offset_of!(Choice, resume.address) as i32);
        let is_newest = self.ins().icmp(IntCC::Equal, first, newest);
        self.only_if(is_newest, Self::drop_choice);
    }

    fn lowest_choice_above(&mut self, height: Slot) -> Register {
        let (doubled, oldest) = (self.get(height), self.state(offset_of!(State, oldest_choice)));
        self.element(oldest, doubled, size_of::<Choice>() / 2)
    }

    pub(super) fn assign(&mut self, target: Slot, content: Slot) {
        let is_small = self.is_known_small(content);
        let (target, content) = (self.get(target), self.get(content));
        let [shared, nonshared, after] = [(); 3].map(|()| self.builder.create_block());
        let is_shared = self.is_kind(target, Kind::SharedBox);
        self.ins().brif(is_shared, shared, &[], nonshared, &[]);

        self.builder.switch_to_block(shared);
        if !is_small {
            let is_pointer = self.is_pointer(content);
            self.only_if(is_pointer, |this| this.protect(target, content));
        }
        self.ins().jump(after, &[]);

        self.builder.switch_to_block(nonshared);
        let choice = self.newest_choice();
        let (stamp, latest) = (self.load(choice, offset_of!(Choice, stamp)), self.field(target, STAMP - 1));
        let is_untrailed = self.ins().icmp(IntCC::NotEqual, stamp, latest);
        self.only_if(is_untrailed, |this| this.trail(target, stamp));
        self.ins().jump(after, &[]);

        self.builder.switch_to_block(after);
        self.set_word(target, CONTENT, content);
    }

    /// Raises the floor above a pointer that goes into a shared box. The interpreter takes over if the
    /// collector must be told.
    fn protect(&mut self, target: Register, pointer: Register) {
        let (young, earlier) = (self.state(offset_of!(State, young)), self.field(target, CONTENT - 1));
        let is_at_or_above = |this: &mut Self, pointer, bound| {
            let address = this.ins().ushr_imm_u(pointer, 3);
            this.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, address, bound)
        };
        let [target_is_young, is_young, was_above] =
            [target, pointer, earlier].map(|it| is_at_or_above(self, it, young));
        let was_pointer = self.is_pointer(earlier);
        let was_young = self.ins().band(was_pointer, was_above);
        let needs_no_note = self.ins().bor(target_is_young, was_young);
        let must_note = self.ins().band_not(is_young, needs_no_note);
        self.refuse(must_note);

        let floor = self.state(offset_of!(State, floor));
        let is_unprotected = is_at_or_above(self, pointer, floor);
        self.only_if(is_unprotected, |this| {
            let top = this.state(offset_of!(State, heap_top));
            this.set_state(offset_of!(State, floor), top);
        });
    }

    fn trail(&mut self, target: Register, stamp: Register) {
        let (top, end) = (self.state(offset_of!(State, trail_top)), self.state(offset_of!(State, trail_end)));
        self.require_that(IntCC::UnsignedLessThan, top, end);
        let (entry, old_content) = (self.trail_entry(top), self.field(target, CONTENT - 1));
        self.store(entry, offset_of!(TrailEntry, target), target);
        self.store(entry, offset_of!(TrailEntry, old_content), old_content);
        let top = self.ins().iadd_imm_s(top, 1);
        self.set_state(offset_of!(State, trail_top), top);
        self.set_word(target, STAMP, stamp);
    }

    fn trail_entry(&mut self, index: Register) -> Register {
        let trail = self.state(offset_of!(State, trail));
        self.element(trail, index, size_of::<TrailEntry>())
    }

    pub(super) fn fail(&mut self) -> Flow {
        self.step();
        let (frame, address) = (self.builder.use_var(self.frame), self.constant(self.at.into()));
        self.set_state(offset_of!(State, failed_frame), frame);
        self.set_state(offset_of!(State, failed_address), address);
        self.backtrack()
    }

    fn fail_if(&mut self, condition: Register) {
        let [failing, after] = [(); 2].map(|()| self.builder.create_block());
        self.ins().brif(condition, failing, &[], after, &[]);
        self.builder.switch_to_block(failing);
        self.fail();
        self.builder.switch_to_block(after);
    }

    /// All of a region's failures share one copy of [`Self::resume_newest_choice`].
    pub(super) fn backtrack(&mut self) -> Flow {
        let block = *self.backtracking.get_or_insert_with(|| self.builder.create_block());
        self.ins().jump(block, &[]);
        Flow::Leaves
    }

    /// Puts back what has changed since the newest choice point was made, and resumes there.
    pub(super) fn resume_newest_choice(&mut self) {
        let choice = self.newest_choice();
        let (top, kept) =
            (self.state(offset_of!(State, trail_top)), self.load_half(choice, offset_of!(Choice, trail_top)));
        let has_entries = self.ins().icmp(IntCC::UnsignedGreaterThan, top, kept);
        self.only_if(has_entries, |this| this.unwind_trail(top, kept));

        let (earlier, floor) =
            (self.load_half(choice, offset_of!(Choice, heap_top)), self.state(offset_of!(State, floor)));
        let heap_top = self.ins().umax(earlier, floor);
        self.set_state(offset_of!(State, heap_top), heap_top);
        let frame = self.load_half(choice, offset_of!(Choice, resume.frame));
        self.use_frame(frame);
        let address = self.load_half(choice, offset_of!(Choice, resume.address));
        self.go_to(address, None);
    }

    fn unwind_trail(&mut self, top: Register, kept: Register) {
        self.set_state(offset_of!(State, trail_top), kept);
        let [round, after] = [(); 2].map(|()| self.builder.create_block());
        let above = self.builder.append_block_param(round, I64);
        self.ins().jump(round, &[top.into()]);

        self.builder.switch_to_block(round);
        let index = self.ins().iadd_imm_s(above, -1);
        let (entry, zero) = (self.trail_entry(index), self.constant(0));
        let target = self.load(entry, offset_of!(TrailEntry, target));
        let old_content = self.load(entry, offset_of!(TrailEntry, old_content));
        self.set_word(target, CONTENT, old_content);
        self.set_word(target, STAMP, zero);
        let has_more = self.ins().icmp(IntCC::UnsignedGreaterThan, index, kept);
        self.ins().brif(has_more, round, &[index.into()], after, &[]);
        self.builder.switch_to_block(after);
    }
}
