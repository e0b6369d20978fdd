//! A set of numbers, such as addresses, with one bit for each.

use std::ops::Range;

use crate::runtime::refusal::make_capacity;
use crate::runtime::trap::Outcome;

const BITS: usize = u64::BITS as usize;

#[derive(Default)]
pub struct Bitmap(Vec<u64>);

/// A bitmap is working space, of which a copy of a machine needs nothing.
impl Clone for Bitmap {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Bitmap {
    /// Empties it, and makes room for the numbers up to `most`, which is never to be a member.
    pub fn reset(&mut self, most: usize) -> Outcome<()> {
        self.0.clear();
        self.extend_to(most)
    }

    /// Makes room for the numbers up to `most`.
    pub fn extend_to(&mut self, most: usize) -> Outcome<()> {
        let length = self.0.len().max(most / BITS + 1);
        make_capacity(&mut self.0, length).map(|()| self.0.resize(length, 0))
    }

    #[inline(always)]
    pub fn has(&self, number: usize) -> bool {
        self.0[number / BITS] >> (number % BITS) & 1 == 1
    }

    /// True if it is new.
    #[inline(always)]
    pub fn add(&mut self, number: usize) -> bool {
        let is_new = !self.has(number);
        // The trail often names one box many times in a row. Writing each time would make the processor wait
        // for the write before.
        if is_new {
            self.0[number / BITS] |= 1 << (number % BITS);
        }
        is_new
    }

    pub fn remove(&mut self, number: usize) {
        self.0[number / BITS] &= !(1 << (number % BITS));
    }

    /// The range must not be empty.
    #[inline(always)]
    pub fn add_range(&mut self, Range { start, end }: Range<usize>) {
        let (first, last) = (start / BITS, (end - 1) / BITS);
        let (from_start, up_to_end) = (u64::MAX << (start % BITS), u64::MAX >> (BITS - 1 - (end - 1) % BITS));
        if first == last {
            self.0[first] |= from_start & up_to_end;
        } else {
            self.0[first] |= from_start;
            self.0[first + 1..last].fill(u64::MAX);
            self.0[last] |= up_to_end;
        }
    }

    /// The runs of members, in order.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = self.next_where(end, true)?;
            end = self.next_where(start, false)?;
            Some(start..end)
        })
    }

    #[inline(always)]
    fn next_where(&self, from: usize, is_member: bool) -> Option<usize> {
        let flip = if is_member { 0 } else { u64::MAX };
        let mut index = from / BITS;
        let mut word = (self.0[index] ^ flip) & u64::MAX << (from % BITS);
        while word == 0 {
            index += 1;
            word = self.0.get(index)? ^ flip;
        }
        Some(index * BITS + word.trailing_zeros() as usize)
    }

    /// Fills the table that [`Self::rank`] needs, and gives the number of members.
    pub fn count(&self, counts: &mut Vec<u32>) -> Outcome<usize> {
        counts.clear();
        make_capacity(counts, self.0.len())?;
        let mut total = 0;
        counts.extend(self.0.iter().map(|word| {
            let earlier = total;
            total += word.count_ones();
            earlier
        }));
        Ok(total as usize)
    }

    /// How many members are less than `number`.
    #[inline(always)]
    pub fn rank(&self, number: usize, counts: &[u32]) -> usize {
        let lower = self.0[number / BITS] & !(u64::MAX << (number % BITS));
        (counts[number / BITS] + lower.count_ones()) as usize
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_has_what_was_added(ranges in proptest::collection::vec((0..200_usize, 1..120_usize), 0..4)) {
            let (mut bitmap, mut counts) = (Bitmap::default(), Vec::new());
            bitmap.reset(320).unwrap();
            ranges.iter().for_each(|&(start, length)| bitmap.add_range(start..start + length));
            let is_added = |number: &usize| ranges.iter().any(|&(start, length)| (start..start + length).contains(number));
            let members = Vec::from_iter((0..320).filter(is_added));
            prop_assert_eq!(&Vec::from_iter(bitmap.runs().flatten()), &members);
            prop_assert_eq!(bitmap.count(&mut counts).unwrap(), members.len());
            prop_assert!(members.iter().enumerate().all(|(rank, &it)| bitmap.rank(it, &counts) == rank));
        }
    }
}
