//! Lists.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use crate::runtime::Runtime;
use crate::runtime::trap::Outcome;
use crate::value::Value;

impl Runtime {
    #[inline(always)]
    pub(super) fn length(&mut self, list: Value) -> Outcome<usize> {
        let length = self.heap.length(list);
        self.meter.pay(length).map(|()| length as usize)
    }

    #[inline]
    pub(super) fn reverse(&mut self, mut list: Value) -> Outcome {
        self.afford_list(self.heap.length(list))?;
        let mut reversed = Value::NIL;
        while let Some(member) = self.heap.next_member(&mut list) {
            reversed = self.heap.cons(member, reversed);
        }
        Ok(reversed)
    }

    /// The members of `list` that come before its tail `end`, followed by `rest`.
    pub(super) fn copy_front(&mut self, mut list: Value, end: Value, rest: Value) -> Outcome {
        if end == rest {
            return Ok(list);
        }
        // There is nearly always room, so the members are counted only as they are copied.
        let (start, most) = (self.heap.top(), self.thresholds.heap.saturating_sub(2));
        let copy = self.heap.build_list(rest, |heap| {
            (list != end && heap.top() < most).then(|| heap.next_member(&mut list))?
        });
        let copied = (self.heap.top() - start) as u64 / 2;
        if list != end {
            self.heap.words.truncate(start);
            return Err(self.lack_of_room(2 * (copied + self.heap.find_cell(list, |cell, _| cell == end).1)));
        }
        self.meter.pay(copied).map(|()| copy)
    }

    #[inline]
    pub(super) fn after_prefix(&mut self, mut list: Value, mut prefix: Value) -> Outcome {
        while let Some(wanted) = self.heap.next_member(&mut prefix) {
            self.meter.pay(1)?;
            match self.heap.next_member(&mut list) {
                Some(found) if !found.is_pointer() && found == wanted => {}
                Some(found) if found.is_pointer() && self.are_equal(found, wanted)? => {}
                _ => return Ok(Value::ABSENT),
            }
        }
        Ok(list)
    }

    pub(super) fn seek(&mut self, mut list: Value, prefix: Value) -> Outcome {
        if !prefix.is_cell() {
            return Ok(list);
        }
        // Words tell values apart only off the heap. Two members rule out nearly every place.
        let may_be = |member: Value, wanted: Value| member == wanted || wanted.is_pointer();
        let (first, second) = (self.heap.head(prefix), self.heap.members(prefix).nth(1));
        loop {
            let heap = &self.heap;
            let next = |cell| heap.members(heap.tail(cell)).next();
            let passed;
            (list, passed) = heap.find_cell(list, |cell, head| {
                may_be(head, first)
                    && second.is_none_or(|second| next(cell).is_some_and(|it| may_be(it, second)))
            });
            self.meter.pay(passed)?;
            if !list.is_cell() {
                return Ok(Value::ABSENT);
            } else if self.after_prefix(list, prefix)? != Value::ABSENT {
                return Ok(list);
            }
            list = self.heap.tail(list);
        }
    }

    /// The Integers from `first` to `last`, in steps of 1 or -1.
    pub(super) fn range(&mut self, first: Value, last: Value, step: i64) -> Outcome {
        if let (Some(first), Some(last)) = (first.as_small(), last.as_small()) {
            let count = ((last - first) * step).saturating_add(1).max(0);
            self.afford_list(count as u64)?;
            return Ok(self.heap.list((0..count).filter_map(|offset| Value::small(first + offset * step))));
        }
        let words_each = 3 + self.heap.digit_count(first).max(self.heap.digit_count(last));
        let first = self.heap.integer(first);
        let count =
            ((self.heap.integer(last) - &first) * step + 1_u8).max(BigInt::ZERO).to_u64().unwrap_or(u64::MAX);
        self.afford_list(count.saturating_mul(words_each) / 2)?;
        Ok((0..count as i64).rfold(Value::NIL, |rest, offset| {
            let member = self.heap.new_integer(&(&first + offset * step));
            self.heap.cons(member, rest)
        }))
    }

    pub(super) fn duplicate(&mut self, count: Value, member: Value) -> Outcome {
        let count = self.size(count, "the number of copies")?;
        self.afford_list(count)?;
        Ok(self.heap.list(std::iter::repeat_n(member, count as usize)))
    }
}
