//! Orders moves that are meant to happen all at once.

use rustc_hash::FxHashMap;

use super::Slot;

/// Moves `(to, from)`, one after another, with the effect of doing `moves` together. No two of those
/// may have one target. A cycle is broken by way of `spare`.
pub fn in_sequence(moves: &[(Slot, Slot)], spare: Slot) -> Vec<(Slot, Slot)> {
    let moves: Vec<(Slot, Slot)> = moves.iter().copied().filter(|(to, from)| to != from).collect();
    let mut waiting: FxHashMap<Slot, Slot> = moves.iter().copied().collect();
    let mut readers: FxHashMap<Slot, usize> = FxHashMap::default();
    moves.iter().for_each(|&(_, from)| *readers.entry(from).or_default() += 1);

    let mut sequence = Vec::new();
    for &(mut to, _) in &moves {
        while readers.get(&to).is_none_or(|&count| count == 0)
            && let Some(from) = waiting.remove(&to)
        {
            sequence.push((to, from));
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }
    for &(first, _) in &moves {
        let mut to = first;
        if waiting.contains_key(&first) {
            sequence.push((spare, first));
        }
        while let Some(from) = waiting.remove(&to) {
            sequence.push((to, if from == first { spare } else { from }));
            to = from;
        }
    }
    sequence
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn every_slot_gets_its_sources_old_value(sources in proptest::collection::vec(0_u32..8, 0..8)) {
            let moves: Vec<_> = (0..).zip(sources.iter().copied()).collect();
            let mut slots: Vec<u32> = (0..9).collect();
            for (to, from) in super::in_sequence(&moves, 8) {
                slots[to as usize] = slots[from as usize];
            }
            prop_assert_eq!(&slots[..sources.len()], &sources[..]);
        }
    }
}
