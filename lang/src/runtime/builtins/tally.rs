//! Counts the equal members of a list.
//!
//! A hash table of the language would not do, since its keys cannot be boxes. No box moves while this runs, so here
//! its address can be its hash.

use rustc_hash::FxHashMap;

use crate::runtime::hash::Identities;
use crate::runtime::trap::Outcome;
use crate::runtime::{Runtime, refusal};
use crate::value::{Kind, Value};

/// A cell and a pair.
const WORDS_PER_GROUP: u64 = 5;

struct Group {
    member: Value,
    count: usize,
    /// The group that had this hash before.
    earlier: Option<usize>,
}

impl Runtime {
    pub(super) fn tally(&mut self, mut list: Value) -> Outcome {
        let (mut groups, mut newest) = (Vec::<Group>::new(), FxHashMap::<u32, usize>::default());
        while let Some(member) = self.heap.next_member(&mut list) {
            let hash = self.hash(member, Identities::Take)?.unwrap_or_default();
            let first = newest.get(&hash).copied();
            let mut found = first;
            while let Some(index) = found
                && !self.are_equal(groups[index].member, member)?
            {
                self.meter.pay(1)?;
                found = groups[index].earlier;
            }
            match found {
                Some(index) => groups[index].count += 1,
                None => {
                    refusal::make_room_to_push(&mut groups, 1)?;
                    if newest.len() == newest.capacity() {
                        refusal::ask(|| newest.try_reserve(1))?;
                    }
                    newest.insert(hash, groups.len());
                    groups.push(Group { member, count: 1, earlier: first });
                }
            }
        }
        self.reserve(groups.len() as u64 * WORDS_PER_GROUP)?;
        Ok(groups.iter().rfold(Value::NIL, |rest, group| {
            let pair = self.heap.object(Kind::Tuple, 0, [group.member, Value::index(group.count)]);
            self.heap.cons(pair, rest)
        }))
    }
}
